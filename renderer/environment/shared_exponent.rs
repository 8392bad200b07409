//! Radiance as E5B9G9R9, which every device filters. It is counted in a unit that leaves room for a sun.

use glam::Vec3;

use crate::shaders::PANORAMA_UNIT;
use crate::shared_exponent::{LARGEST_VALUE, from_word, to_word};

pub const LARGEST_RADIANCE: f32 = LARGEST_VALUE * PANORAMA_UNIT as f32;

pub fn encode(radiance: Vec3) -> u32 {
    to_word(radiance / PANORAMA_UNIT as f32)
}

pub fn decode(word: u32) -> Vec3 {
    from_word(word) * PANORAMA_UNIT as f32
}
