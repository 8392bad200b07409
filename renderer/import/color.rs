//! Turns the colours of files into the sRGB bytes of [`Mesh::colors`](crate::Mesh::colors).

/// A channel from 0 to 1 as a byte. Values outside are clamped.
pub(super) fn to_byte(channel: f64) -> u8 {
    (channel * 255.0 + 0.5) as u8
}

/// The value that means white, in a file whose decimal channels go up to `brightest`.
///
/// Most programs write 0 to 1, some 0 to 255. Filtering may overshoot 1 a little, but never reaches 2.
pub(super) fn white_level(brightest: f64) -> f64 {
    if brightest >= 2.0 { 255.0 } else { 1.0 }
}
