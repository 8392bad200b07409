//! PNG, a row at a time. An interlaced one has every row spread over the whole file, and is decoded whole.

use png::{BitDepth, Decoder, Reader, Transformations};

use super::layout::{Layout, Sample};
use super::{Bands, CUT_OFF, Decoded, Header, Stream, limits, one_band};

/// Besides a few rows, the decoder holds its tables and a stretch of inflated bytes.
const INFLATER_BYTES: u64 = 1 << 20;
const BUFFERED_ROWS: u32 = 12;

pub(super) fn header(stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let mut decoder = decoder(stream);
    let info = decoder.read_header_info()?;
    let size = limits::checked_size(info.width.into(), info.height.into())?;
    let interlaced = info.interlaced;
    if interlaced {
        limits::check_whole(size, "an interlaced PNG")?;
    }
    limits::check_holds(length, limits::DEFLATE_RATIO, limits::pixels(size) * info.bits_per_pixel() as u64 / 8)?;

    let (color, depth) = decoder.read_info()?.output_color_type();
    let sample = if depth == BitDepth::Sixteen { Sample::BigEndianWord } else { Sample::Byte };
    let layout = Layout::new(color.samples(), sample);
    let whole_bytes = if interlaced { layout.bytes(size.x, size.y) } else { 0 };
    let working_bytes = INFLATER_BYTES + layout.bytes(size.x, BUFFERED_ROWS) + whole_bytes;
    let start = move |stream| {
        let mut reader = self::decoder(stream).read_info()?;
        if !interlaced {
            return Ok(rows(reader, size.y));
        }
        let mut bytes = limits::zeroed(whole_bytes)?;
        reader.next_frame(&mut bytes)?;
        Ok(one_band(bytes))
    };
    Ok(Header { size, layout, working_bytes, start: Box::new(start) })
}

fn decoder(stream: Stream) -> Decoder<Stream> {
    let mut decoder = Decoder::new(stream);
    // Palettes, depths under 8 bits and tRNS become plain channels.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder
}

fn rows(mut reader: Reader<Stream>, mut rows_left: u32) -> Bands {
    Box::new(move || {
        let row = reader.next_row()?.ok_or(CUT_OFF)?.data().to_vec();
        rows_left -= 1;
        if rows_left == 0 {
            // The last chunk's checksum comes after the last row.
            reader.next_row()?;
        }
        Ok(row)
    })
}
