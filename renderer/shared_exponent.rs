//! Light as E5B9G9R9: three mantissas of nine bits under one exponent.

use glam::{UVec3, Vec3};

const LARGEST_MANTISSA: u32 = 511;
pub const LARGEST_VALUE: f32 = LARGEST_MANTISSA as f32 * step(31);

/// The value of a mantissa of 1, which is two to the power of `exponent - 24`.
const fn step(exponent: u32) -> f32 {
    f32::from_bits((exponent + 127 - 24) << 23)
}

pub fn to_word(light: Vec3) -> u32 {
    let light = light.clamp(Vec3::ZERO, Vec3::splat(LARGEST_VALUE));
    // The least exponent at which the largest mantissa still rounds to nine bits.
    let excess = light.max_element() / ((LARGEST_MANTISSA as f32 + 0.5) * step(0));
    let exponent = (excess.to_bits() >> 23).saturating_sub(126);
    let mantissas = (light / step(exponent) + 0.5).as_uvec3().min(UVec3::splat(LARGEST_MANTISSA));
    exponent << 27 | mantissas.z << 18 | mantissas.y << 9 | mantissas.x
}

pub fn from_word(word: u32) -> Vec3 {
    (UVec3::new(word, word >> 9, word >> 18) & LARGEST_MANTISSA).as_vec3() * step(word >> 27)
}
