//! DDS, a few rows of blocks at a time. The top mip of the first layer comes first in the file.

use std::cmp::Ordering;
use std::io::{Read, Seek, SeekFrom};

use dds::header::ParseOptions;
use dds::{Channels, ColorFormat, DecodeOptions, Format, ImageViewMut, PixelInfo, Precision, Size};
use glam::UVec2;

use super::layout::{Layout, Sample, ZERO};
use super::{Bands, Decoded, Header, Stream, limits};

pub(super) fn header(mut stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let header = dds::header::Header::read(&mut stream, &ParseOptions::new_permissive(Some(length)))?;
    let format = Format::from_header(&header)?;
    let size = limits::checked_size(header.width().into(), header.height().into())?;
    let band_rows = match PixelInfo::from(format) {
        PixelInfo::Fixed { .. } => 1,
        PixelInfo::Block(block) => block.size().1.into(),
        PixelInfo::BiPlanar(_) => return Err(format!("the video format {format:?} is not read").into()),
    };
    let first_byte = stream.stream_position()?;
    limits::check_holds(length - first_byte, 1, stored_bytes(format, size))?;

    let layout = layout_of(format);
    let start = move |mut stream: Stream| -> Decoded<Bands> {
        stream.seek(SeekFrom::Start(first_byte))?;
        let mut rows_left = size.y;
        Ok(Box::new(move || {
            let rows = rows_left.min(band_rows);
            rows_left -= rows;
            decode(&mut stream, format, size.with_y(rows))
        }))
    };
    Ok(Header { size, layout, working_bytes: 3 * layout.bytes(size.x, band_rows), start: Box::new(start) })
}

/// What [`decode`] gives.
pub(super) fn layout_of(format: Format) -> Layout {
    let sample = match format.precision() {
        Precision::U8 => Sample::Byte,
        Precision::U16 => Sample::Word,
        Precision::F32 => Sample::Float,
    };
    let mut layout = Layout::new(4, sample);
    // The decoder fills in a signed zero, which is mid grey. A missing blue is 0, as in every other format.
    if matches!(format, Format::BC5_SNORM | Format::R8G8_SNORM | Format::R16G16_SNORM) {
        layout.swizzle[2] = ZERO;
    }
    layout
}

pub(super) fn stored_bytes(format: Format, size: UVec2) -> u64 {
    PixelInfo::from(format).surface_bytes(Size::new(size.x, size.y)).unwrap_or(u64::MAX)
}

pub(super) fn decode(stored: &mut dyn Read, format: Format, size: UVec2) -> Decoded<Vec<u8>> {
    let mut band = limits::zeroed(layout_of(format).bytes(size.x, size.y))?;
    let color = ColorFormat::new(Channels::Rgba, format.precision());
    let view = ImageViewMut::new(&mut band, Size::new(size.x, size.y), color).expect("the band has this size");
    let mut blocks = limits::zeroed(stored_bytes(format, size))?;
    stored.read_exact(&mut blocks)?;
    if matches!(format, Format::BC3_UNORM | Format::BC3_UNORM_PREMULTIPLIED_ALPHA | Format::BC3_UNORM_RXGB) {
        blocks.as_chunks_mut().0.iter_mut().for_each(order_bc3_endpoints);
    }
    dds::decode(&mut &blocks[..], view, format, &DecodeOptions::default())?;
    Ok(band)
}

/// BC3 always has four colours, but the decoder takes rising endpoints to mean three and black, as in BC1.
fn order_bc3_endpoints(block: &mut [u8; 16]) {
    let (endpoints, indices) = block[8..].split_at_mut(4);
    match [endpoints[1], endpoints[0]].cmp(&[endpoints[3], endpoints[2]]) {
        Ordering::Less => {
            endpoints.rotate_left(2);
            indices.iter_mut().for_each(|row| *row ^= 0b0101_0101);
        }
        Ordering::Equal => indices.fill(0),
        Ordering::Greater => {}
    }
}
