//! Converts the colours of files: vertex colours become sRGB bytes, and those of materials linear.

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

/// The sRGB encoding of a linear channel.
pub(super) fn srgb_from_linear(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// The linear value of an sRGB channel.
pub(crate) fn linear_from_srgb(srgb: f64) -> f64 {
    if srgb <= 0.040_45 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}
