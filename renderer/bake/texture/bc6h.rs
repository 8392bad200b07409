//! Compresses light into unsigned BC6H blocks, in the four modes that have one pair of ends.
//!
//! A decoder blends the ends as whole numbers, and takes 31/64 of the result for the bits of a half float. Those
//! *levels* run from 0 to 65,535 and go about with the logarithm, so a line that is fitted among them keeps the
//! relative error even. (Khronos Data Format Specification, "BPTC Compressed Texture Image Formats".)

use glam::{IVec3, Vec3};
use half::f16;

/// The second end's share at each step, in 64ths.
const WEIGHTS: [f32; 16] = [0., 4., 9., 13., 17., 21., 26., 30., 34., 38., 43., 47., 51., 55., 60., 64.];
/// Black is far away among the levels, and would take all the steps. So a channel that varies is raised to this share
/// of the block's brightest value.
const DARKEST_SHARE: f32 = 1.0 / 1024.0;
/// Each mode has this many bits of the first end in one place, and as many for the rest of both ends.
const FIELD_BITS: u32 = 10;

/// Each mode's code and the bits of its ends, from the finest.
const MODES: [(u32, u32); 4] = [(0b01111, 16), (0b01011, 12), (0b00111, 11), (0b00011, FIELD_BITS)];

struct Block {
    levels: [Vec3; 16],
    /// What an error counts for in each channel, since one in a weak channel hardly shows.
    emphasis: Vec3,
}

impl Block {
    fn new(texels: &[Vec3; 16]) -> Self {
        let peaks = texels.iter().copied().fold(Vec3::ZERO, Vec3::max);
        let brightest = peaks.max_element().max(1e-20);
        let floor = peaks.min(Vec3::splat(brightest * DARKEST_SHARE));
        let level = |value: f32| (f32::from(f16::from_f32(value).to_bits()) + 0.5) * (64.0 / 31.0);
        Self { levels: texels.map(|texel| texel.max(floor).map(level)), emphasis: peaks / brightest }
    }

    fn mean(&self) -> Vec3 {
        self.levels.iter().sum::<Vec3>() / 16.0
    }

    /// The extremes along the direction in which it varies most, which power iteration finds.
    fn extremes(&self) -> [Vec3; 2] {
        let mean = self.mean();
        let offsets = self.levels.map(|level| level - mean);
        let along = |axis: Vec3, offset: Vec3| (axis * self.emphasis).dot(offset);
        let farthest = offsets.into_iter().max_by(|a, b| along(*a, *a).total_cmp(&along(*b, *b)));
        let mut axis = farthest.unwrap_or_default().normalize_or_zero();
        for _ in 0..3 {
            axis = offsets.iter().map(|&offset| offset * along(axis, offset)).sum::<Vec3>().normalize_or_zero();
        }
        let places = offsets.map(|offset| along(axis, offset) / along(axis, axis).max(1e-20));
        [places.into_iter().fold(0.0, f32::min), places.into_iter().fold(0.0, f32::max)].map(|at| mean + axis * at)
    }

    /// For each texel, the nearest step from the first end to the second.
    fn steps(&self, [first, second]: [Vec3; 2]) -> [usize; 16] {
        let direction = (second - first) * self.emphasis;
        let density = 15.0 / direction.dot(second - first).max(1e-6);
        self.levels.map(|level| ((direction.dot(level - first) * density + 0.5) as usize).min(15))
    }

    /// The ends that suit these steps best, by least squares, within the range of the texels.
    fn fitted_ends(&self, steps: [usize; 16]) -> [Vec3; 2] {
        let shares = steps.map(|step| WEIGHTS[step] / 64.0);
        let (mean, mean_share) = (self.mean(), shares.iter().sum::<f32>() / 16.0);
        let (mut products, mut squares, mut least, mut most) = (Vec3::ZERO, 0.0_f32, Vec3::MAX, Vec3::MIN);
        for (share, level) in shares.into_iter().zip(self.levels) {
            products += (level - mean) * (share - mean_share);
            squares += (share - mean_share) * (share - mean_share);
            (least, most) = (least.min(level), most.max(level));
        }
        let slope = products / squares.max(1e-6);
        [mean - slope * mean_share, mean + slope * (1.0 - mean_share)].map(|end| end.clamp(least, most))
    }
}

fn quantize(level: Vec3, bits: u32) -> IVec3 {
    (level / (1u32 << (16 - bits)) as f32).as_ivec3().min(IVec3::splat((1 << bits) - 1))
}

/// The level that a decoder makes of it.
fn unquantize(codes: IVec3, bits: u32) -> Vec3 {
    let level = |code: i32| match code {
        _ if bits == 16 || code == 0 => code,
        _ if code == (1 << bits) - 1 => 0xffff,
        _ => ((code << 16) + 0x8000) >> bits,
    };
    codes.map(level).as_vec3()
}

/// The texels lie row by row, with values from 0 to the largest half float.
pub fn encode_block(texels: &[Vec3; 16]) -> [u8; 16] {
    let block = Block::new(texels);
    let fitted = block.fitted_ends(block.steps(block.extremes()));
    // All modes but the last have the second end as a difference, with the bits that the first one leaves.
    let fits = |&(_, bits): &(u32, u32)| {
        let difference = quantize(fitted[1], bits) - quantize(fitted[0], bits);
        difference.abs().max_element() < 1 << (2 * FIELD_BITS - bits - 1)
    };
    let (mode, bits) = MODES.into_iter().find(fits).unwrap_or(MODES[3]);
    let mut ends = fitted.map(|end| quantize(end, bits));
    let mut steps = block.steps(ends.map(|end| unquantize(end, bits)));
    // The first texel's step is stored without its top bit.
    if steps[0] > 7 {
        ends.swap(0, 1);
        steps = steps.map(|step| 15 - step);
    }

    let (mut packed, mut length) = (0_u128, 0_u32);
    let mut put = |value: u32, count: u32| {
        packed |= u128::from(value & ((1 << count) - 1)) << length;
        length += count;
    };
    let second = if bits == FIELD_BITS { ends[1] } else { ends[1] - ends[0] };
    put(mode, 5);
    ends[0].to_array().into_iter().for_each(|code| put(code as u32, FIELD_BITS));
    for (first, second) in ends[0].to_array().into_iter().zip(second.to_array()) {
        put(second as u32, 2 * FIELD_BITS - bits);
        // The rest of the first end follows, from its top bit down.
        (FIELD_BITS..bits).rev().for_each(|bit| put(first as u32 >> bit, 1));
    }
    put(steps[0] as u32, 3);
    steps[1..].iter().for_each(|&step| put(step as u32, 4));
    packed.to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::collections::BTreeSet;

    use super::*;

    /// Its mode, and what an independent decoder makes of it.
    fn round_trip(texels: &[Vec3; 16]) -> (u8, [Vec3; 16]) {
        let (block, mut floats) = (encode_block(texels), [0.0; 48]);
        bcdec_rs::bc6h_float(&block, &mut floats, 12, false);
        (block[0] & 31, from_fn(|index| Vec3::from_slice(&floats[3 * index..])))
    }

    #[test]
    fn one_colour_comes_back_as_the_same_half_floats() {
        for color in [Vec3::ZERO, Vec3::ONE, Vec3::new(37.5, 0.0, 0.003), Vec3::new(65504.0, 1e-6, 900.0)] {
            assert_eq!(round_trip(&[color; 16]).1, [color.map(|value| f16::from_f32(value).to_f32()); 16]);
        }
    }

    #[test]
    fn ramps_either_way_take_every_mode_and_stay_within_a_part_of_their_range() {
        let mut modes = BTreeSet::new();
        for stops in [0.001_f32, 0.1, 0.6, 2.5, 6.0, -0.001, -0.1, -0.6, -2.5, -6.0] {
            for color in [Vec3::new(0.02, 0.03, 0.05), Vec3::new(300.0, 210.0, 90.0)] {
                let texels: [Vec3; 16] = from_fn(|index| color * (stops * index as f32 / 15.0).exp2());
                let (mode, decoded) = round_trip(&texels);
                modes.insert(mode);
                for (found, wanted) in decoded.into_iter().zip(texels) {
                    let miss = (found / wanted).map(f32::log2).abs().max_element();
                    assert!(miss < (0.01 + stops.abs() / 8.0).min(0.15), "{found} for {wanted}, over {stops} stops");
                }
            }
        }
        assert_eq!(Vec::from_iter(modes), [0b00011, 0b00111, 0b01011, 0b01111]);
    }

    #[test]
    fn edges_to_black_and_between_hues_keep_both_sides() {
        let (warm, cool) = (Vec3::new(8.0, 4.0, 1.0), Vec3::new(1.0, 4.0, 8.0));
        for sides in [[warm, Vec3::ZERO], [Vec3::ZERO, warm], [warm, cool]] {
            let texels: [Vec3; 16] = from_fn(|index| sides[index % 4 / 2]);
            for (found, wanted) in round_trip(&texels).1.into_iter().zip(texels) {
                assert!((found - wanted).abs().cmple(wanted * 0.03 + 0.01).all(), "{found} for {wanted}");
            }
        }
    }
}
