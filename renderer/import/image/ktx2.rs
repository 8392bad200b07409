//! KTX2. The top mip of the first layer is held as the GPU would hold it, and decoded a row of blocks at a time.

use std::io::Read;

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use glam::UVec2;
use ktx2::{ColorModel, Format, KeyValueDataIterator, LevelIndex, SupercompressionScheme, dfd};

use super::encoded::{self, read_range};
use super::layout::{Layout, ONE, Sample, Swizzle, ZERO};
use super::{Bands, CUT_OFF, Decoded, Header, Stream, dds, limits, read_array};

const BAND_ROWS: u32 = 4;
/// A descriptor's total length and its first block's header, which come before the colour model.
const DESCRIPTOR_PREFIX_BYTES: usize = 12;
/// Channel numbers, from the Khronos Data Format Specification.
const ETC1S_RRR_GGG: [u8; 2] = [3, 4];
const UASTC_RRRG: [u8; 1] = [5];
/// A block of 128 KiB of one value takes four bytes.
const ZSTD_RATIO: u64 = 1 << 15;
/// Runs of equal blocks cost almost nothing, so this is only far above what an encoder makes of one colour.
const MOST_ETC1S_PIXELS_A_BYTE: u64 = 1 << 20;
/// Codebooks and Huffman tables at their largest.
const TABLE_BYTES: u64 = 4 << 20;

enum Codec {
    /// The stored bytes are pixels. ETC1S becomes this at once, as it can be decoded only from its start.
    Plain(Layout),
    Dds(::dds::Format),
    /// With the file's data format descriptor.
    Uastc(Vec<u8>),
}

struct Level {
    header: ktx2::Header,
    index: LevelIndex,
    size: UVec2,
    codec: Codec,
    is_etc1s: bool,
    right_to_left: bool,
    bottom_up: bool,
}

pub(super) fn header(mut stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let header = ktx2::Header::from_bytes(&read_array(&mut stream)?)?;
    let index = LevelIndex::from_bytes(&read_array(&mut stream)?);
    let size = limits::checked_size(header.pixel_width.into(), header.pixel_height.max(1).into())?;
    limits::check_whole(size, "a KTX2")?;
    if index.byte_offset.saturating_add(index.byte_length) > length {
        return Err(CUT_OFF.into());
    }

    let descriptor = read_range(&mut stream, header.index.dfd_byte_offset.into(), header.index.dfd_byte_length.into())?;
    let basic = descriptor.get(DESCRIPTOR_PREFIX_BYTES..).ok_or("the data format descriptor is missing")?;
    let (model, channels) = match header.format {
        Some(_) => (None, Vec::new()),
        // The sides of a block are stored less one, and the parser adds that in a byte.
        None if basic.get(4..8).is_some_and(|sides| sides.contains(&u8::MAX)) => {
            return Err("its blocks are 256 texels wide, which no Basis format's are".into());
        }
        None => {
            let basic = dfd::Basic::parse(basic)?;
            (basic.color_model, basic.sample_information.iter().map(|sample| sample.channel_type).collect())
        }
    };
    let (codec, y_in_alpha) = match (header.format, model) {
        (Some(format), _) => (codec_of(format)?, false),
        (_, Some(ColorModel::ETC1S)) => (Codec::Plain(Layout::new(4, Sample::Byte)), channels == ETC1S_RRR_GGG),
        (_, Some(ColorModel::UASTC)) => (Codec::Uastc(descriptor), channels == UASTC_RRRG),
        _ => return Err("of the Basis formats, only ETC1S and UASTC LDR are read".into()),
    };

    let keys = read_range(&mut stream, header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
    let value_of = |wanted: &str| KeyValueDataIterator::new(&keys).find(|(key, _)| *key == wanted).map(|pair| pair.1);
    let mut layout = codec.layout();
    if y_in_alpha {
        layout.swizzle = [0, 3, ZERO, 3];
    } else if matches!(header.format, Some(Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK)) {
        layout.swizzle[3] = ONE;
    }
    let letters = value_of("KTXswizzle").unwrap_or(if y_in_alpha { b"rg01" } else { b"rgba" });
    layout.swizzle = swizzled(layout.swizzle, letters)?;
    let orientation = value_of("KTXorientation").unwrap_or_default();
    let (right_to_left, bottom_up) = (orientation.first() == Some(&b'l'), orientation.get(1) == Some(&b'u'));

    let is_etc1s = model == Some(ColorModel::ETC1S);
    let held_bytes = codec.stored_bytes(size);
    let (ratio, promised, scratch_bytes) = match header.supercompression_scheme {
        _ if is_etc1s => (MOST_ETC1S_PIXELS_A_BYTE, limits::pixels(size), length + limits::pixels(size)),
        None => (1, held_bytes, 0),
        // Zstandard keeps a window of what it has inflated, which may be all of it.
        Some(SupercompressionScheme::Zstandard) => (ZSTD_RATIO, held_bytes, index.byte_length + 2 * held_bytes),
        Some(SupercompressionScheme::ZLIB) => (limits::DEFLATE_RATIO, held_bytes, index.byte_length),
        Some(scheme) => return Err(format!("the supercompression {scheme:?} is not read").into()),
    };
    limits::check_holds(index.byte_length, ratio, promised)?;
    let working_bytes = held_bytes + scratch_bytes + TABLE_BYTES + 3 * layout.bytes(size.x, BAND_ROWS);
    let level = Level { header, index, size, codec, is_etc1s, right_to_left, bottom_up };
    Ok(Header { size, layout, working_bytes, start: Box::new(|stream| level.bands(stream)) })
}

/// Applies the letters of a `KTXswizzle` to the channels as the format has them.
fn swizzled([red, green, blue, alpha]: Swizzle, letters: &[u8]) -> Decoded<Swizzle> {
    let place = |channel: usize| match letters.get(channel) {
        Some(b'r') => Ok(red),
        Some(b'g') => Ok(green),
        Some(b'b') => Ok(blue),
        Some(b'a') => Ok(alpha),
        Some(b'0') => Ok(ZERO),
        Some(b'1') => Ok(ONE),
        _ => Err("KTXswizzle is not four of `rgba01`"),
    };
    Ok([place(0)?, place(1)?, place(2)?, place(3)?])
}

fn codec_of(format: Format) -> Decoded<Codec> {
    use ::dds::Format as Dds;
    Ok(Codec::Dds(match format {
        Format::R16G16B16_UNORM => return Ok(Codec::Plain(Layout::new(3, Sample::Word))),
        Format::R16G16B16_SFLOAT => return Ok(Codec::Plain(Layout::new(3, Sample::Half))),
        Format::R8_UNORM | Format::R8_SRGB => Dds::R8_UNORM,
        Format::R8G8_UNORM | Format::R8G8_SRGB => Dds::R8G8_UNORM,
        Format::R8G8B8_UNORM | Format::R8G8B8_SRGB => Dds::R8G8B8_UNORM,
        Format::B8G8R8_UNORM | Format::B8G8R8_SRGB => Dds::B8G8R8_UNORM,
        Format::R8G8B8A8_UNORM | Format::R8G8B8A8_SRGB => Dds::R8G8B8A8_UNORM,
        Format::B8G8R8A8_UNORM | Format::B8G8R8A8_SRGB => Dds::B8G8R8A8_UNORM,
        Format::R16_UNORM => Dds::R16_UNORM,
        Format::R16G16_UNORM => Dds::R16G16_UNORM,
        Format::R16G16B16A16_UNORM => Dds::R16G16B16A16_UNORM,
        Format::R16_SFLOAT => Dds::R16_FLOAT,
        Format::R16G16_SFLOAT => Dds::R16G16_FLOAT,
        Format::R16G16B16A16_SFLOAT => Dds::R16G16B16A16_FLOAT,
        Format::R32_SFLOAT => Dds::R32_FLOAT,
        Format::R32G32_SFLOAT => Dds::R32G32_FLOAT,
        Format::R32G32B32_SFLOAT => Dds::R32G32B32_FLOAT,
        Format::R32G32B32A32_SFLOAT => Dds::R32G32B32A32_FLOAT,
        Format::B10G11R11_UFLOAT_PACK32 => Dds::R11G11B10_FLOAT,
        Format::E5B9G9R9_UFLOAT_PACK32 => Dds::R9G9B9E5_SHAREDEXP,
        Format::BC1_RGB_UNORM_BLOCK | Format::BC1_RGB_SRGB_BLOCK => Dds::BC1_UNORM,
        Format::BC1_RGBA_UNORM_BLOCK | Format::BC1_RGBA_SRGB_BLOCK => Dds::BC1_UNORM,
        Format::BC2_UNORM_BLOCK | Format::BC2_SRGB_BLOCK => Dds::BC2_UNORM,
        Format::BC3_UNORM_BLOCK | Format::BC3_SRGB_BLOCK => Dds::BC3_UNORM,
        Format::BC4_UNORM_BLOCK => Dds::BC4_UNORM,
        Format::BC4_SNORM_BLOCK => Dds::BC4_SNORM,
        Format::BC5_UNORM_BLOCK => Dds::BC5_UNORM,
        Format::BC5_SNORM_BLOCK => Dds::BC5_SNORM,
        Format::BC6H_UFLOAT_BLOCK => Dds::BC6H_UF16,
        Format::BC6H_SFLOAT_BLOCK => Dds::BC6H_SF16,
        Format::BC7_UNORM_BLOCK | Format::BC7_SRGB_BLOCK => Dds::BC7_UNORM,
        _ => return Err(format!("the format {format:?} is not read; save it as UASTC, BC7 or R8G8B8A8").into()),
    }))
}

impl Codec {
    fn layout(&self) -> Layout {
        match self {
            Self::Plain(layout) => *layout,
            Self::Dds(format) => dds::layout_of(*format),
            Self::Uastc(_) => Layout::new(4, Sample::Byte),
        }
    }

    fn stored_bytes(&self, size: UVec2) -> u64 {
        match self {
            Self::Plain(layout) => layout.bytes(size.x, size.y),
            Self::Dds(format) => dds::stored_bytes(*format, size),
            Self::Uastc(_) => 16 * limits::pixels((size + 3) / 4),
        }
    }

    fn decode(&self, mut stored: &[u8], size: UVec2) -> Decoded<Vec<u8>> {
        match self {
            Self::Plain(_) => Ok(stored.to_vec()),
            Self::Dds(format) => dds::decode(&mut stored, *format, size),
            // The transcoder takes only whole files, so each band is made into one.
            Self::Uastc(descriptor) => transcode(&plain_file(None, size, descriptor, &[], stored)),
        }
    }
}

impl Level {
    fn bands(self, stream: Stream) -> Decoded<Bands> {
        let stored = self.load(stream)?;
        let mut tops = (0..self.size.y).step_by(BAND_ROWS as usize);
        Ok(Box::new(move || {
            let top = if self.bottom_up { tops.next_back() } else { tops.next() }.ok_or(CUT_OFF)?;
            let size = self.size.with_y(BAND_ROWS.min(self.size.y - top));
            let start = self.codec.stored_bytes(self.size.with_y(top)) as usize;
            let mut band = self.codec.decode(&stored[start..][..self.codec.stored_bytes(size) as usize], size)?;
            let pixel_bytes = self.codec.layout().pixel_bytes();
            let row_bytes = pixel_bytes * size.x as usize;
            if self.bottom_up {
                reverse_chunks(&mut band, row_bytes);
            }
            if self.right_to_left {
                band.chunks_exact_mut(row_bytes).for_each(|row| reverse_chunks(row, pixel_bytes));
            }
            Ok(band)
        }))
    }

    /// The first image of the level, without its supercompression.
    fn load(&self, mut stream: Stream) -> Decoded<Vec<u8>> {
        if self.is_etc1s {
            return transcode(&encoded::read_all(stream)?);
        }
        let length = self.codec.stored_bytes(self.size);
        let Some(scheme) = self.header.supercompression_scheme else {
            return read_range(&mut stream, self.index.byte_offset, length);
        };
        let packed = read_range(&mut stream, self.index.byte_offset, self.index.byte_length)?;
        let mut stored = limits::zeroed(length)?;
        if scheme == SupercompressionScheme::Zstandard {
            ruzstd::decoding::StreamingDecoder::new(&packed[..])?.read_exact(&mut stored)?;
            return Ok(stored);
        }
        use miniz_oxide::inflate::{TINFLStatus, decompress_slice_iter_to_slice};
        match decompress_slice_iter_to_slice(&mut stored, [&packed[..]].into_iter(), true, false) {
            Ok(count) if count == stored.len() => Ok(stored),
            // Further layers follow.
            Err(TINFLStatus::HasMoreOutput) => Ok(stored),
            _ => Err("the zlib data is damaged".into()),
        }
    }
}

fn reverse_chunks(bytes: &mut [u8], chunk_bytes: usize) {
    bytes.reverse();
    bytes.chunks_exact_mut(chunk_bytes).for_each(<[u8]>::reverse);
}

fn transcode(file: &[u8]) -> Decoded<Vec<u8>> {
    let pixels = Transcoder::new(file).and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
    pixels.map_err(|error| format!("the Basis data cannot be transcoded ({error:?})").into())
}

/// A KTX2 file of one image, without supercompression.
pub(super) fn plain_file(format: Option<Format>, size: UVec2, descriptor: &[u8], keys: &[u8], image: &[u8]) -> Vec<u8> {
    let dfd_byte_offset = (ktx2::Header::LENGTH + LevelIndex::LENGTH) as u32;
    let kvd_byte_offset = dfd_byte_offset + descriptor.len() as u32;
    let header = ktx2::Header {
        format,
        type_size: 1,
        pixel_width: size.x,
        pixel_height: size.y,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: 1,
        supercompression_scheme: None,
        index: ktx2::Index {
            dfd_byte_offset,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset,
            kvd_byte_length: keys.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let (byte_offset, byte_length) = (u64::from(kvd_byte_offset) + keys.len() as u64, image.len() as u64);
    let index = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length };
    [&header.as_bytes()[..], &index.as_bytes(), descriptor, keys, image].concat()
}
