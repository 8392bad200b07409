//! OpenEXR, a row of blocks at a time: the data window of the first part, at its finest level.

use std::io::{Seek, SeekFrom};

use exr::block::UncompressedBlock;
use exr::block::chunk::Chunk;
use exr::compression::Compression;
use exr::math::Vec2;
use exr::meta::MetaData;
use exr::meta::attribute::{ChannelList, SampleType};
use glam::UVec2;

use super::encoded::read_range;
use super::layout::{Layout, Sample, half_to_float};
use super::{Bands, Decoded, Header, Stream, limits};

/// A block is held compressed, decompressed, and in the forms between.
const COPIES_OF_A_BLOCK: u64 = 6;
const TABLE_BYTES: u64 = 2 << 20;

struct Blocks {
    meta: MetaData,
    /// Where the blocks' offsets are. They are listed from the top left, whatever order the blocks are stored in.
    table: u64,
    size: UVec2,
    block_size: UVec2,
    /// For each channel of a band, the file's.
    channels: Vec<usize>,
}

pub(super) fn header(mut stream: Stream) -> Decoded<Header> {
    let length = stream.get_ref().length();
    let meta = exr::block::read(&mut stream, false)?.into_meta_data();
    let table = stream.stream_position()?;
    let part = meta.headers.first().ok_or("the EXR has no parts")?;
    if part.deep {
        return Err("deep EXRs are not read; save it flattened".into());
    }
    let size = limits::checked_size(part.layer_size.0 as u64, part.layer_size.1 as u64)?;
    let ratio = match part.compression {
        Compression::HTJ2K32 | Compression::HTJ2K256 => {
            return Err("HTJ2K compression is not read; save it with ZIP, PIZ or DWAB".into());
        }
        Compression::Uncompressed => 1,
        // These deflate what is left of runs, or of blocks of 8 x 8.
        Compression::DWAA(_) | Compression::DWAB(_) => 128 * limits::DEFLATE_RATIO,
        _ => 2 * limits::DEFLATE_RATIO,
    };
    let pixel_bytes = part.channels.bytes_per_pixel as u64;
    limits::check_holds(length, ratio, limits::pixels(size).saturating_mul(pixel_bytes))?;
    let Vec2(block_width, block_rows) = part.max_block_pixel_size();
    let block_size = UVec2::new(block_width.min(size.x as usize) as u32, block_rows.min(size.y as usize) as u32);
    limits::check_whole(size.with_y(block_size.y), "a row of tiles")?;

    let channels = color_channels(&part.channels)?;
    let layout = Layout::new(channels.len(), Sample::Float);
    let block_bytes = limits::pixels(block_size) * pixel_bytes;
    let working_bytes = layout.bytes(size.x, block_size.y) + COPIES_OF_A_BLOCK * block_bytes + TABLE_BYTES;
    let blocks = Blocks { meta, table, size, block_size, channels };
    let start = |mut stream| -> Decoded<Bands> {
        let mut next_band = 0;
        Ok(Box::new(move || {
            next_band += 1;
            blocks.band(&mut stream, next_band - 1)
        }))
    };
    Ok(Header { size, layout, working_bytes, start: Box::new(start) })
}

/// The channels that make grey or RGB, and then alpha if there is any. Those of no layer come before a layer's.
fn color_channels(channels: &ChannelList) -> Decoded<Vec<usize>> {
    let names: Vec<String> = channels.list.iter().map(|channel| channel.name.to_string().to_uppercase()).collect();
    let layers = names.iter().filter_map(|name| Some(&name[..=name.rfind('.')?]));
    // Blender calls the finished picture of a file with many layers `Combined`.
    let finished = layers.clone().filter(|layer| layer.ends_with("COMBINED."));
    for layer in [""].into_iter().chain(finished).chain(layers) {
        let find = |channel: &str| names.iter().position(|name| name.strip_prefix(layer) == Some(channel));
        for wanted in [&["R", "G", "B"][..], &["X", "Y", "Z"], &["Y"]] {
            if let Some(mut found) = wanted.iter().map(|channel| find(channel)).collect::<Option<Vec<usize>>>() {
                found.extend(find("A"));
                return Ok(found);
            }
        }
    }
    if names.len() == 1 {
        return Ok(vec![0]);
    }
    Err(format!("the channels {} are neither RGB nor Y", names.join(", ")).into())
}

impl Blocks {
    fn band(&self, stream: &mut Stream, band_index: u32) -> Decoded<Vec<u8>> {
        let top = band_index * self.block_size.y;
        let rows = self.block_size.y.min(self.size.y - top);
        let mut band = limits::zeroed(Layout::new(self.channels.len(), Sample::Float).bytes(self.size.x, rows))?;
        let table_row_bytes = 8 * u64::from(self.size.x.div_ceil(self.block_size.x));
        let offsets = read_range(stream, self.table + u64::from(band_index) * table_row_bytes, table_row_bytes)?;
        for (column, offset) in offsets.as_chunks().0.iter().enumerate() {
            stream.seek(SeekFrom::Start(u64::from_le_bytes(*offset)))?;
            let block = UncompressedBlock::decompress_chunk(Chunk::read(stream, &self.meta)?, &self.meta, false)?;
            let corner = Vec2(column * self.block_size.x as usize, top as usize);
            if (block.index.layer, block.index.level, block.index.pixel_position) != (0, Vec2(0, 0), corner) {
                return Err("a block is not where the table of offsets says".into());
            }
            self.copy(&block, band.as_chunks_mut().0);
        }
        Ok(band)
    }

    fn copy(&self, block: &UncompressedBlock, band: &mut [[u8; 4]]) {
        let channels = &self.meta.headers[0].channels;
        for line in block.lines(channels) {
            let Some(place) = self.channels.iter().position(|&channel| channel == line.location.channel) else {
                continue;
            };
            let Vec2(x, y) = line.location.position;
            let pixel = (y - block.index.pixel_position.1) * self.size.x as usize + x;
            let targets = band[pixel * self.channels.len() + place..].iter_mut().step_by(self.channels.len());
            match channels.list[line.location.channel].sample_type {
                SampleType::F16 => fill(targets, line.value, |bytes| half_to_float(u16::from_ne_bytes(bytes))),
                SampleType::F32 => fill(targets, line.value, f32::from_ne_bytes),
                SampleType::U32 => fill(targets, line.value, |bytes| u32::from_ne_bytes(bytes) as f32),
            }
        }
    }
}

fn fill<'a, const N: usize>(
    targets: impl Iterator<Item = &'a mut [u8; 4]>,
    samples: &[u8],
    to_float: impl Fn([u8; N]) -> f32,
) {
    targets.zip(samples.as_chunks().0).for_each(|(target, sample)| *target = to_float(*sample).to_ne_bytes());
}
