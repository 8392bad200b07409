//! WebP, TGA and Radiance HDR, which the `image` crate decodes whole.

use std::io::Seek;

use image::codecs::{hdr::HdrDecoder, tga::TgaDecoder, webp::WebPDecoder};
use image::{ColorType, ImageDecoder, ImageResult};

use super::layout::{Layout, Sample};
use super::{Bands, CUT_OFF, Decoded, Header, Stream, limits, one_band, read_array};

/// What a format's decoder needs, and what its files can hold.
struct Format<D> {
    name: &'static str,
    open: fn(Stream) -> ImageResult<D>,
    most_pixels_a_byte: u64,
    /// What the decoder takes besides its result.
    scratch_bytes_a_pixel: u64,
}

pub(super) fn webp_header(mut stream: Stream) -> Decoded<Header> {
    let [_, riff_length] = bytemuck::cast::<[u8; 8], [u32; 2]>(read_array(&mut stream)?).map(u32::from_le);
    if u64::from(riff_length) > stream.get_ref().length() {
        return Err(CUT_OFF.into());
    }
    stream.rewind()?;
    // Lossless WebP spends no bits at all on pixels of one colour.
    let open = WebPDecoder::new;
    header(stream, Format { name: "a WebP", open, most_pixels_a_byte: u64::MAX, scratch_bytes_a_pixel: 8 })
}

pub(super) fn tga_header(stream: Stream) -> Decoded<Header> {
    // A run of 128 pixels takes two bytes or more. Palette indices are read before they are looked up.
    header(stream, Format { name: "a TGA", open: TgaDecoder::new, most_pixels_a_byte: 64, scratch_bytes_a_pixel: 2 })
}

pub(super) fn radiance_header(stream: Stream) -> Decoded<Header> {
    // The strict decoder refuses the signature `#?RGBE`. A run of 255 pixels takes four bytes or more.
    let open = HdrDecoder::new_nonstrict;
    header(stream, Format { name: "a Radiance HDR", open, most_pixels_a_byte: 64, scratch_bytes_a_pixel: 0 })
}

fn header<D: ImageDecoder + 'static>(stream: Stream, format: Format<D>) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let decoder = (format.open)(stream)?;
    let (width, height) = decoder.dimensions();
    let size = limits::checked_size(width.into(), height.into())?;
    limits::check_whole(size, format.name)?;
    limits::check_holds(length, format.most_pixels_a_byte, limits::pixels(size))?;

    let color = decoder.color_type();
    let sample = if color == ColorType::Rgb32F { Sample::Float } else { Sample::Byte };
    let layout = Layout::new(color.channel_count().into(), sample);
    let bytes = layout.bytes(width, height);
    let working_bytes = bytes + length + format.scratch_bytes_a_pixel * limits::pixels(size);
    Ok(Header { size, layout, working_bytes, start: Box::new(move |stream| decode((format.open)(stream)?, bytes)) })
}

/// Decodes an image whose header came to `bytes`.
pub(super) fn decode(decoder: impl ImageDecoder, bytes: u64) -> Decoded<Bands> {
    if decoder.total_bytes() != bytes {
        return Err("the pixels are not what the header says".into());
    }
    let mut band = limits::zeroed(bytes)?;
    decoder.read_image(&mut band)?;
    Ok(one_band(band))
}
