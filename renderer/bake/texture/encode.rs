//! Compresses texels into blocks: BC7 through Basis Universal's `bc7f`, BC6H through `bc6h`, and BC4 and BC5 here.

use ctt_bc7f::bindings::cPackBC7FlagDefault;
use glam::UVec2;
use rayon::prelude::*;

use super::bc6h;
use super::texel::{Stored, light_of};
use crate::pack::{BLOCK_SIDE, PageFormat};

/// A strip that is wider is shared among threads. No page is, so making one never waits for rayon's pool.
const TASK_BLOCKS: usize = 256;

/// An encoded strip is this many lines, one after the other, each from its left end to its right.
pub fn lines_of_strip(format: PageFormat) -> usize {
    if format == PageFormat::R16 { BLOCK_SIDE as usize } else { 1 }
}

/// Encodes four rows of whole blocks. Equal blocks give equal bytes, wherever they are.
pub fn encode_strip(format: PageFormat, rows: [&[Stored]; 4]) -> Vec<u8> {
    let encode_blocks: fn(&[[Stored; 16]], &mut [u8]) = match format {
        PageFormat::Bc7 => |blocks, output| {
            ctt_bc7f::compress_blocks_into(bytemuck::cast_slice(blocks), output, cPackBC7FlagDefault);
        },
        PageFormat::Bc5 => encode_channels::<2>,
        PageFormat::Bc4 => encode_channels::<1>,
        PageFormat::Bc6h => encode_light,
        PageFormat::R16 => return rows.into_iter().flatten().flat_map(|texel| [texel[0], texel[1]]).collect(),
    };
    let [first, second, third, fourth] = rows.map(|row| row.as_chunks::<4>().0);
    let blocks: Vec<[Stored; 16]> =
        (0..first.len()).map(|x| bytemuck::cast([first[x], second[x], third[x], fourth[x]])).collect();
    let block_bytes = format.bytes(UVec2::splat(BLOCK_SIDE)) as usize;
    let mut output = vec![0; blocks.len() * block_bytes];
    if blocks.len() <= TASK_BLOCKS {
        encode_blocks(&blocks, &mut output);
    } else {
        let tasks = blocks.par_chunks(TASK_BLOCKS).zip(output.par_chunks_mut(TASK_BLOCKS * block_bytes));
        tasks.for_each(|(blocks, output)| encode_blocks(blocks, output));
    }
    output
}

fn encode_light(blocks: &[[Stored; 16]], output: &mut [u8]) {
    for (block, output) in blocks.iter().zip(output.as_chunks_mut::<16>().0) {
        *output = bc6h::encode_block(&block.map(light_of));
    }
}

/// A BC5 block is two BC4 blocks.
fn encode_channels<const CHANNELS: usize>(blocks: &[[Stored; 16]], output: &mut [u8]) {
    for (index, output) in output.as_chunks_mut().0.iter_mut().enumerate() {
        *output = encode_bc4(&blocks[index / CHANNELS].map(|texel| f32::from(texel[index % CHANNELS])));
    }
}

/// Eight even steps between two ends, and the nearest of them for each of a block's values.
struct Ramp {
    ends: [u8; 2],
    /// 0 at the low end, and 7 at the high one.
    steps: [u8; 16],
    squared_error: f32,
}

impl Ramp {
    fn new(values: &[f32; 16], ends: [u8; 2]) -> Self {
        let (low, spacing) = (f32::from(ends[0]), f32::from(ends[1] - ends[0]) / 7.0);
        let (mut steps, mut squared_error, density) = ([0; 16], 0.0, spacing.recip());
        for (step, value) in steps.iter_mut().zip(values) {
            *step = (((value - low) * density + 0.5) as u8).min(7);
            let miss = low + f32::from(*step) * spacing - value;
            squared_error += miss * miss;
        }
        Self { ends, steps, squared_error }
    }

    /// The ends that suit these steps best, by least squares. The steps must not all be the same.
    fn fitted_ends(&self, values: &[f32; 16]) -> [u8; 2] {
        let [mut steps, mut squares, mut sum, mut products] = [0.0; 4];
        for (&step, value) in self.steps.iter().zip(values) {
            let step = f32::from(step);
            (steps, squares, sum, products) =
                (steps + step, squares + step * step, sum + value, products + step * value);
        }
        let spacing = (16.0 * products - steps * sum) / (16.0 * squares - steps * steps);
        let low = (sum - spacing * steps) / 16.0;
        [(low + 0.5) as u8, (low + 7.0 * spacing + 0.5) as u8]
    }
}

/// `values` are whole numbers from 0 to 255.
fn encode_bc4(values: &[f32; 16]) -> [u8; 8] {
    let (low, high) = values.iter().fold((255, 0), |(low, high), &value| (low.min(value as u8), high.max(value as u8)));
    if low == high {
        return [low, low, 0, 0, 0, 0, 0, 0];
    }
    let mut ramp = Ramp::new(values, [low, high]);
    let ends = ramp.fitted_ends(values);
    if ends[0] < ends[1] && ends != ramp.ends {
        let fitted = Ramp::new(values, ends);
        if fitted.squared_error < ramp.squared_error {
            ramp = fitted;
        }
    }
    // The high end comes first, which selects eight steps. Codes 0 and 1 are the ends, and the rest run downwards.
    const CODE_OF_STEP: [u64; 8] = [1, 7, 6, 5, 4, 3, 2, 0];
    let codes = ramp.steps.iter().rev().fold(0, |codes, &step| codes << 3 | CODE_OF_STEP[usize::from(step)]);
    (codes << 16 | u64::from(u16::from_be_bytes(ramp.ends))).to_le_bytes()
}
