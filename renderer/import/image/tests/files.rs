//! Writes the files that the tests read.

use std::io::Cursor;

use exr::prelude::*;
use glam::UVec2;
use ktx2::{LevelIndex, SupercompressionScheme};
use miniz_oxide::deflate::compress_to_vec_zlib;

use crate::import::image::ktx2::plain_file;

pub const WIDTH: u32 = 19;
pub const HEIGHT: u32 = 13;
pub const SIZE: UVec2 = UVec2::new(WIDTH, HEIGHT);

pub fn positions() -> impl Iterator<Item = (u32, u32)> {
    (0..HEIGHT).flat_map(|y| (0..WIDTH).map(move |x| (x, y)))
}

fn ramp_at((x, y): (u32, u32)) -> [u8; 4] {
    [40 + 8 * x, 30 + 10 * y, 200 - 4 * x - 4 * y, 255 - 6 * x].map(|value| value as u8)
}

/// No two pixels are alike, and it is smooth enough for the lossy formats.
pub fn ramp() -> impl Iterator<Item = [u8; 4]> {
    positions().map(ramp_at)
}

/// The first `channels` of each pixel.
pub fn ramp_bytes<const N: usize>(channels: usize, store: impl Fn(u8) -> [u8; N]) -> Vec<u8> {
    ramp().flat_map(|pixel| pixel.into_iter().take(channels)).flat_map(store).collect()
}

/// One bit a pixel, set in the odd columns.
pub fn stripes() -> Vec<u8> {
    vec![0b0101_0101; (WIDTH.div_ceil(8) * HEIGHT) as usize]
}

pub fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

pub fn png(color: png::ColorType, depth: png::BitDepth, data: &[u8], palette: &[u8], transparency: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH, HEIGHT);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
    }
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    file
}

/// The ramp in the seven passes of Adam7, under a header that says `size`.
pub fn interlaced_png(size: UVec2) -> Vec<u8> {
    let passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)];
    let mut lines = Vec::new();
    for (left, top, across, down) in passes {
        for y in (top..HEIGHT).step_by(down) {
            lines.push(0);
            lines.extend((left..WIDTH).step_by(across).flat_map(|x| ramp_at((x, y))));
        }
    }
    png_of_scan_lines(size, true, &lines)
}

pub fn png_of_scan_lines(size: UVec2, interlaced: bool, lines: &[u8]) -> Vec<u8> {
    let header = [&size.x.to_be_bytes()[..], &size.y.to_be_bytes(), &[8, 6, 0, 0, interlaced.into()]].concat();
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    for (kind, data) in [(b"IHDR", header), (b"IDAT", compress_to_vec_zlib(lines, 6)), (b"IEND", Vec::new())] {
        let body = [kind, &data[..]].concat();
        file.extend([&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()].concat());
    }
    file
}

/// A big-endian TIFF without compression. The chunks are tiles if a tag gives their width, or else strips.
pub fn tiff(tags: &[(u16, &[u16])], chunks: &[&[u8]]) -> Vec<u8> {
    let mut file = b"MM\0*\0\0\0\0".to_vec();
    let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
    for chunk in chunks {
        offsets.push(file.len() as u16);
        lengths.push(chunk.len() as u16);
        file.extend(*chunk);
    }
    let [offsets_tag, lengths_tag] = if tags.iter().any(|tag| tag.0 == 322) { [324, 325] } else { [273, 279] };
    let size = [WIDTH as u16, HEIGHT as u16];
    let mut tags =
        [tags, &[(256, &size[..1]), (257, &size[1..]), (offsets_tag, &offsets), (lengths_tag, &lengths)]].concat();
    tags.sort();
    let mut directory = (tags.len() as u16).to_be_bytes().to_vec();
    for (tag, values) in tags {
        let in_entry = if values.len() > 2 { [0, file.len() as u16] } else { [values[0], values[values.len() - 1]] };
        file.extend(values.iter().flat_map(|value| value.to_be_bytes()));
        directory.extend([tag, 3, 0, values.len() as u16, in_entry[0], in_entry[1]].map(u16::to_be_bytes).concat());
    }
    let directory_offset = file.len() as u32;
    file[4..8].copy_from_slice(&directory_offset.to_be_bytes());
    [file, directory, vec![0; 4]].concat()
}

pub fn planar_tiled_tiff() -> Vec<u8> {
    let mut tiles = Vec::new();
    for plane in 0..3 {
        for (left, top) in [(0, 0), (16, 0), (0, 8), (16, 8)] {
            tiles.extend((0..128).map(|index| ramp_at((left + index % 16, top + index / 16))[plane]));
        }
    }
    let tags = [(258, &[8; 3][..]), (262, &[2]), (277, &[3]), (284, &[2]), (322, &[16]), (323, &[8])];
    tiff(&tags, &tiles.chunks(128).collect::<Vec<_>>())
}

/// The ramp's channels under these names, in a data window that is not at the origin.
pub fn exr(names: &[&str], half: bool, encoding: Encoding) -> Vec<u8> {
    let channels = names.iter().enumerate().map(|(channel, name)| {
        let values = ramp().map(|pixel| pixel[channel]);
        let samples = match half {
            true => FlatSamples::F16(values.map(f16::from).collect()),
            false => FlatSamples::F32(values.map(f32::from).collect()),
        };
        AnyChannel::new(*name, samples)
    });
    let attributes = LayerAttributes::default().with_position(Vec2(-3, 7));
    let size = (WIDTH as usize, HEIGHT as usize);
    let mut file = Cursor::new(Vec::new());
    let layer = Layer::new(size, attributes, encoding, AnyChannels::sort(channels.collect()));
    Image::from_layer(layer).write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

pub fn dds(format: dds::Format, data: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    dds::header::Header::new_image(WIDTH, HEIGHT, format).write(&mut file).unwrap();
    [&file, data].concat()
}

/// Each of `pairs` is a key and its value.
pub fn ktx2(format: ktx2::Format, pairs: &[&str], scheme: Option<SupercompressionScheme>, data: &[u8]) -> Vec<u8> {
    let mut keys = Vec::new();
    for pair in pairs {
        keys.extend([&(pair.len() as u32).to_le_bytes(), pair.as_bytes()].concat());
        keys.resize(keys.len().next_multiple_of(4), 0);
    }
    let block = ktx2::dfd::Block::Basic(ktx2::dfd::Basic::from_format(format).unwrap().0).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes(), &block[..]].concat();
    let packed = match scheme {
        None => data.to_vec(),
        Some(SupercompressionScheme::ZLIB) => compress_to_vec_zlib(data, 6),
        Some(_) => ruzstd::encoding::compress_to_vec(data, ruzstd::encoding::CompressionLevel::Fastest),
    };
    let mut file = plain_file(Some(format), SIZE, &descriptor, &keys, &packed);
    file[44..48].copy_from_slice(&scheme.map_or(0, |scheme| scheme.value()).to_le_bytes());
    file[ktx2::Header::LENGTH..][16..LevelIndex::LENGTH].copy_from_slice(&(data.len() as u64).to_le_bytes());
    file
}
