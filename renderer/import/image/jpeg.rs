//! JPEG, decoded whole. The header is read here, since the decoder would load the whole file for it.

use std::io::{Cursor, Seek};

use image::codecs::jpeg::JpegDecoder;

use super::layout::{Layout, Sample};
use super::{CUT_OFF, Decoded, Header, Stream, encoded, limits, read_array, whole};

const BASELINE: u8 = 0xc0;
const PROGRESSIVE: u8 = 0xc2;
const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

/// A block of 64 pixels takes at least one bit.
const MOST_PIXELS_A_BYTE: u64 = 512;
/// A row of the largest blocks as 16-bit coefficients, and its copies for upsampling.
const BUFFER_BYTES_A_COLUMN: u64 = 1024;

pub(super) fn header(mut stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    stream.seek_relative(2)?;
    let mut frame = None;
    let components_in_scan = loop {
        let marker = next_marker(&mut stream)?;
        let mut bytes_left = i64::from(u16::from_be_bytes(read_array(&mut stream)?)) - 2;
        match marker {
            BASELINE..=PROGRESSIVE => {
                frame = Some((marker, read_array::<6>(&mut stream)?));
                bytes_left -= 6;
            }
            0xc3 | 0xc5..=0xc7 | 0xc9..=0xcb | 0xcd..=0xcf => {
                return Err("lossless and arithmetic-coded JPEGs are not read; save it as a baseline JPEG".into());
            }
            START_OF_SCAN => break read_array::<1>(&mut stream)?[0],
            _ => {}
        }
        stream.seek_relative(bytes_left.max(0))?;
    };
    let first_scan = stream.stream_position()? as usize;

    let (marker, [bits, y0, y1, x0, x1, components]) = frame.ok_or("the JPEG has no frame header")?;
    if bits != 8 {
        return Err(format!("JPEGs of {bits} bits are not read; save it as a PNG of 16 bits").into());
    }
    let size = limits::checked_size(u16::from_be_bytes([x0, x1]).into(), u16::from_be_bytes([y0, y1]).into())?;
    limits::check_whole(size, "a JPEG")?;
    limits::check_holds(length, MOST_PIXELS_A_BYTE, limits::pixels(size))?;

    let layout = Layout::new(if components == 1 { 1 } else { 3 }, Sample::Byte);
    // With several scans, every coefficient is kept until the last of them.
    let several_scans = marker == PROGRESSIVE || components_in_scan < components;
    let coefficient_bytes = if several_scans { 2 * u64::from(components) * limits::pixels(size + 31) } else { 0 };
    let buffer_bytes = BUFFER_BYTES_A_COLUMN * u64::from(size.x);
    let working_bytes = 2 * length + coefficient_bytes + buffer_bytes + layout.bytes(size.x, size.y);
    let start = move |stream| {
        let bytes = encoded::read_all(stream)?;
        // The decoder would fill what is missing with grey.
        memchr::memmem::rfind(&bytes[first_scan..], &END_OF_IMAGE).ok_or(CUT_OFF)?;
        whole::decode(JpegDecoder::new(Cursor::new(bytes))?, layout.bytes(size.x, size.y))
    };
    Ok(Header { size, layout, working_bytes, start: Box::new(start) })
}

/// The next marker that has a length. Padding and stray bytes before it are passed over, as libjpeg does.
fn next_marker(stream: &mut Stream) -> Decoded<u8> {
    let mut previous = 0;
    loop {
        let [byte] = read_array(stream)?;
        if previous == 0xff && !matches!(byte, 0x00 | 0x01 | 0xd0..=0xd9 | 0xff) {
            return Ok(byte);
        }
        previous = byte;
    }
}
