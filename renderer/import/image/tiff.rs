//! TIFF and BigTIFF, a strip or a row of tiles at a time: the first image of the file.

use std::io::Seek;

use glam::UVec2;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::encoded::read_range;
use super::layout::{Layout, Sample};
use super::{Bands, Decoded, Header, Stream, limits};

/// Values of the tags, from the TIFF 6.0 specification.
const WHITE_IS_ZERO: u8 = 0;
const BLACK_IS_ZERO: u8 = 1;
const RGB: u8 = 2;
const PALETTE: u8 = 3;
const CMYK: u8 = 5;
const YCBCR: u8 = 6;
const UNCOMPRESSED: u16 = 1;
const JPEG: u16 = 7;
const PLANAR: u16 = 2;
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;

/// Above what LZW and deflate can reach.
const MOST_RATIO: u64 = 4096;
const DECOMPRESSOR_BYTES: u64 = 1 << 20;
/// Offsets and lengths are parsed into wide values before they are stored.
const TABLE_BYTES_A_CHUNK: u64 = 64;

/// What is left to do to a band of bytes once it is put together.
enum Colors {
    Plain,
    /// Indices into these.
    Palette(Vec<[u8; 3]>),
    Cmyk,
    YCbCr,
}

/// How strips or tiles make up the image.
struct Chunks {
    size: UVec2,
    chunk_size: UVec2,
    bits: usize,
    /// In one chunk, of one pixel.
    samples: usize,
    planar: bool,
    /// The samples that are kept.
    stored: Layout,
    colors: Colors,
}

pub(super) fn header(mut stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let position = find_photometric(&mut stream)?;
    let photometric = read_range(&mut stream, position, 1)?[0];
    // The decoder refuses palettes, and undoes the predictor wrongly where it drops a sample. Told that the image is
    // grey, it hands over every sample as it is.
    let patch = matches!(photometric, RGB | PALETTE | CMYK).then_some((position, BLACK_IS_ZERO));
    let mut decoder = open(stream, patch)?;
    let (width, height) = decoder.dimensions()?;
    let size = limits::checked_size(width.into(), height.into())?;

    let mut first_of = |tag: Tag| -> Decoded<u16> {
        Ok(decoder.find_tag_unsigned_vec(tag)?.and_then(|values| values.first().copied()).unwrap_or(1))
    };
    let (bits, samples) = (usize::from(first_of(Tag::BitsPerSample)?), usize::from(first_of(Tag::SamplesPerPixel)?));
    let (compression, planar) = (first_of(Tag::Compression)?, first_of(Tag::PlanarConfiguration)? == PLANAR);
    let sample = match (first_of(Tag::SampleFormat)?, bits) {
        (UNSIGNED, 8) => Sample::Byte,
        (UNSIGNED, 1 | 2 | 4) if samples == 1 => Sample::Byte,
        (UNSIGNED, 16) => Sample::Word,
        (UNSIGNED, 32) => Sample::Long,
        (SIGNED, 16) => Sample::SignedWord,
        (SIGNED, 32) => Sample::SignedLong,
        (FLOAT, 64) => Sample::Double,
        (FLOAT, 16) => Sample::Half,
        (FLOAT, 32) => Sample::Float,
        _ => return Err(format!("these {bits}-bit samples are not read; save it as 16-bit unsigned or float").into()),
    };
    let (channels, colors) = match (photometric, sample, samples) {
        (WHITE_IS_ZERO | BLACK_IS_ZERO, Sample::Byte, 1) if bits < 8 => (1, Colors::Palette(greys(bits))),
        (WHITE_IS_ZERO | BLACK_IS_ZERO, _, 1..) | (RGB, _, 3..) => (samples.min(4), Colors::Plain),
        (PALETTE, Sample::Byte, 1) => (1, Colors::Palette(palette(&decoder.get_tag_u16_vec(Tag::ColorMap)?, bits)?)),
        (CMYK, Sample::Byte, 4..) => (4, Colors::Cmyk),
        (YCBCR, Sample::Byte, 3) => (3, Colors::YCbCr),
        _ => return Err(format!("photometric interpretation {photometric} is not read; save it as RGB").into()),
    };
    let stored = Layout::new(channels, sample);
    let layout = if matches!(colors, Colors::Plain) { stored } else { Layout::new(3, Sample::Byte) };

    let (chunk_width, chunk_rows) = decoder.chunk_dimensions();
    let chunk_size = limits::checked_size(chunk_width.into(), chunk_rows.min(height).into())?;
    limits::check_whole(size.with_y(chunk_size.y), "a strip or a row of tiles")?;
    let ratio = if compression == UNCOMPRESSED { 1 } else { MOST_RATIO };
    limits::check_holds(length, ratio, limits::pixels(size.max(chunk_size)) * (samples * bits) as u64 / 8)?;

    let (planes, samples) = if planar { (samples as u64, 1) } else { (1, samples) };
    let chunk_bytes = limits::pixels(chunk_size) * (samples * sample.bytes()) as u64;
    let chunk_count = planes * limits::pixels((size + chunk_size - 1) / chunk_size);
    let band_bytes = stored.bytes(width, chunk_size.y);
    let converted_bytes = if matches!(colors, Colors::Plain) { 0 } else { layout.bytes(width, chunk_size.y) };
    let copies_of_a_chunk = if compression == JPEG { 5 } else { 1 };
    let table_bytes = DECOMPRESSOR_BYTES + TABLE_BYTES_A_CHUNK * chunk_count;
    let working_bytes = band_bytes + converted_bytes + copies_of_a_chunk * chunk_bytes + table_bytes;
    let chunks = Chunks { size, chunk_size, bits, samples, planar, stored, colors };
    let start = move |stream| -> Decoded<Bands> {
        let mut decoder = open(stream, patch)?;
        let mut next_band = 0;
        Ok(Box::new(move || {
            next_band += 1;
            Ok(chunks.colors.convert(chunks.band(&mut decoder, next_band - 1)?))
        }))
    };
    Ok(Header { size, layout, working_bytes, start: Box::new(start) })
}

fn open(mut stream: Stream, patch: Option<(u64, u8)>) -> Decoded<Decoder<Stream>> {
    stream.get_mut().patch = patch;
    stream.rewind()?;
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = stream.get_ref().length().try_into()?;
    Ok(Decoder::new(stream)?.with_limits(limits))
}

/// Where the low byte of the first image's photometric interpretation is.
fn find_photometric(stream: &mut Stream) -> Decoded<u64> {
    let big_endian = read_range(stream, 0, 1)? == b"M";
    let mut number = |position: u64, length: u64| -> Decoded<u64> {
        let mut bytes = read_range(stream, position, length)?;
        if !big_endian {
            bytes.reverse();
        }
        Ok(bytes.into_iter().fold(0, |number, byte| number << 8 | u64::from(byte)))
    };
    let (offset_bytes, count_bytes) = if number(2, 2)? == 43 { (8, 8) } else { (4, 2) };
    let directory = number(offset_bytes, offset_bytes)?;
    // An entry is a tag and a type of two bytes each, a count, and a value.
    for index in 0..number(directory, count_bytes)?.min(u16::MAX.into()) {
        let entry = directory + count_bytes + index * (4 + 2 * offset_bytes);
        if number(entry, 2)? == u64::from(Tag::PhotometricInterpretation.to_u16()) {
            return Ok(entry + 4 + offset_bytes + u64::from(big_endian));
        }
    }
    Err("the TIFF has no photometric interpretation".into())
}

fn greys(bits: usize) -> Vec<[u8; 3]> {
    let white = (1 << bits) - 1;
    (0..=white).map(|level: u8| [level * (255 / white); 3]).collect()
}

/// A colour map lists all reds, then all greens, then all blues.
fn palette(map: &[u16], bits: usize) -> Decoded<Vec<[u8; 3]>> {
    let count = 1 << bits;
    if map.len() != 3 * count {
        return Err(format!("the colour map does not have {count} colours").into());
    }
    Ok((0..count).map(|index| [0, 1, 2].map(|channel| (map[channel * count + index] >> 8) as u8)).collect())
}

impl Chunks {
    fn band(&self, decoder: &mut Decoder<Stream>, band_index: u32) -> Decoded<Vec<u8>> {
        let counts = (self.size + self.chunk_size - 1) / self.chunk_size;
        let rows = self.chunk_size.y.min(self.size.y - band_index * self.chunk_size.y);
        let mut band = limits::zeroed(self.stored.bytes(self.size.x, rows))?;
        let pixel_bytes = self.stored.pixel_bytes();
        for plane in 0..if self.planar { self.stored.channels } else { 1 } {
            for column in 0..counts.x {
                let index = (plane as u32 * counts.y + band_index) * counts.x + column;
                let (width, chunk_rows) = decoder.chunk_data_dimensions(index);
                let row_bytes = (width as usize * self.samples * self.bits).div_ceil(8);
                let mut chunk = limits::zeroed(row_bytes as u64 * u64::from(chunk_rows))?;
                decoder.read_chunk_bytes(index, &mut chunk)?;
                let left = (column * self.chunk_size.x) as usize * pixel_bytes;
                let band_rows = band.chunks_exact_mut(self.size.x as usize * pixel_bytes);
                for (target, row) in band_rows.zip(chunk.chunks_exact(row_bytes)) {
                    self.copy_row(row, plane, &mut target[left..][..width as usize * pixel_bytes]);
                }
            }
        }
        Ok(band)
    }

    fn copy_row(&self, row: &[u8], plane: usize, target: &mut [u8]) {
        let (sample_bytes, pixel_bytes) = (self.stored.sample.bytes(), self.stored.pixel_bytes());
        if self.bits < 8 {
            for (x, value) in target.iter_mut().enumerate() {
                *value = row[x * self.bits / 8] << (x * self.bits % 8) >> (8 - self.bits);
            }
        } else if self.samples == self.stored.channels {
            target.copy_from_slice(row);
        } else {
            let kept_bytes = if self.planar { sample_bytes } else { pixel_bytes };
            let pixels = row.chunks_exact(self.samples * sample_bytes);
            for (target, pixel) in target.chunks_exact_mut(pixel_bytes).zip(pixels) {
                target[plane * sample_bytes..][..kept_bytes].copy_from_slice(&pixel[..kept_bytes]);
            }
        }
    }
}

impl Colors {
    fn convert(&self, band: Vec<u8>) -> Vec<u8> {
        let pixels: Vec<[u8; 3]> = match self {
            Self::Plain => return band,
            Self::Palette(colors) => band.iter().map(|&index| colors[usize::from(index)]).collect(),
            Self::Cmyk => band.as_chunks().0.iter().map(rgb_from_cmyk).collect(),
            Self::YCbCr => band.as_chunks().0.iter().map(rgb_from_ycbcr).collect(),
        };
        pixels.into_flattened()
    }
}

fn rgb_from_cmyk(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 3] {
    [cyan, magenta, yellow].map(|ink| ((u16::from(!ink) * u16::from(!black) + 127) / 255) as u8)
}

/// As JFIF defines it.
fn rgb_from_ycbcr(&[luma, blue, red]: &[u8; 3]) -> [u8; 3] {
    let (blue, red) = (f32::from(blue) - 128.0, f32::from(red) - 128.0);
    [1.402 * red, -0.344_136 * blue - 0.714_136 * red, 1.772 * blue].map(|step| (f32::from(luma) + step + 0.5) as u8)
}
