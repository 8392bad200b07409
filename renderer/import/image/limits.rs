//! What is refused from a header, before memory or time is spent on it.

use glam::UVec2;

use super::Decoded;
use crate::MAX_TEXTURE_SIDE;

/// No more pixels than this squared are decoded at once.
const MAX_WHOLE_SIDE: u64 = 32768;

/// The most bytes that one byte of a deflate stream can become.
pub(super) const DEFLATE_RATIO: u64 = 1032;

pub(super) fn pixels(size: UVec2) -> u64 {
    size.as_u64vec2().element_product()
}

pub(super) fn checked_size(width: u64, height: u64) -> Decoded<UVec2> {
    if width.min(height) == 0 {
        return Err(format!("an image of {width} x {height} has no pixels").into());
    }
    if width.max(height) > MAX_TEXTURE_SIDE.into() {
        return Err(format!("{width} x {height} pixels are past the limit of {MAX_TEXTURE_SIDE} a side").into());
    }
    Ok(UVec2::new(width as u32, height as u32))
}

/// Checks the size of `what`, which has to be decoded at once.
pub(super) fn check_whole(size: UVec2, what: &str) -> Decoded<()> {
    if pixels(size) > MAX_WHOLE_SIDE.pow(2) {
        let UVec2 { x, y } = size;
        return Err(format!(
            "{what} is decoded whole, and {x} x {y} pixels are past the limit of {MAX_WHOLE_SIDE} x {MAX_WHOLE_SIDE} \
             in all; save it as a PNG without interlacing or as a tiled TIFF"
        )
        .into());
    }
    Ok(())
}

/// Checks that `stored_bytes` can become `promised` bytes or pixels, if each becomes at most `ratio` of them.
pub(super) fn check_holds(stored_bytes: u64, ratio: u64, promised: u64) -> Decoded<()> {
    if promised > stored_bytes.saturating_mul(ratio) {
        let cause = "cannot hold as many pixels as the header says; the file is cut off or damaged";
        return Err(format!("{stored_bytes} bytes {cause}").into());
    }
    Ok(())
}

/// Zeros, which take no memory until they are written.
pub(super) fn zeroed(bytes: u64) -> Decoded<Vec<u8>> {
    bytemuck::try_zeroed_vec(bytes.try_into()?).map_err(|()| format!("there is no memory for {bytes} bytes").into())
}
