//! A texel's two forms: the linear one that mips average, and the stored one that blocks are made of.
//!
//! | Usage | Linear | Stored |
//! |---|---|---|
//! | Colour | Linear light times alpha, and alpha | sRGB, and alpha |
//! | Data | Red, green, blue, 1 | The same |
//! | Normal | The mean of unit vectors, which is shorter the more they differ | x and y of its direction |
//! | Mask | The value, in x | The same |
//! | Height | The value, in x | Its low byte and its high byte |
//! | Lightmap | Linear light, also above 1 | Three mantissas under one exponent |

use std::ops::Range;
use std::sync::LazyLock;

use glam::{Vec3, Vec3A, Vec4};

use super::Recipe;
use crate::rows::Texels;
use crate::shared_exponent::{LARGEST_VALUE, from_word, to_word};
use crate::{Alpha, TextureUsage};

pub type Stored = [u8; 4];

/// Even in the darkest colours a step is a fifth of an sRGB code, so every code comes back as itself.
const LINEAR_STEPS: usize = 1 << 14;

static LINEAR_OF_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| linear_of_srgb(code as f32 / 255.0)));
static LINEAR_OF_WORD: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|code| linear_of_srgb(f32::from(code) / 65535.0)).collect());
static SRGB_OF_STEP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS).map(|step| byte_of(srgb_of_linear(step as f32 / LINEAR_STEPS as f32))).collect()
});

fn linear_of_srgb(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn srgb_of_linear(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// The cast clamps, and turns NaN to 0.
#[inline]
pub fn byte_of(share: f32) -> u8 {
    (share * 255.0 + 0.5) as u8
}

#[inline]
pub fn stored_height(share: f32) -> Stored {
    u32::from((share * 65535.0 + 0.5) as u16).to_le_bytes()
}

/// What is negative or NaN is no light.
fn usable_light([red, green, blue, _]: [f32; 4]) -> Vec3 {
    Vec3::new(red, green, blue).map(|value| if value > 0.0 { value.min(LARGEST_VALUE) } else { 0.0 })
}

pub fn stored_light(texel: [f32; 4]) -> Stored {
    to_word(usable_light(texel)).to_le_bytes()
}

pub fn light_of(texel: Stored) -> Vec3 {
    from_word(u32::from_le_bytes(texel))
}

/// A `range` of `texels` as they are stored, from 0 to 1.
pub fn shares(texels: &Texels, range: Range<usize>) -> Vec<Vec4> {
    match texels {
        Texels::Bytes(all) => all[range].iter().map(|texel| Vec4::from(texel.map(f32::from)) / 255.0).collect(),
        Texels::Words(all) => all[range].iter().map(|texel| Vec4::from(texel.map(f32::from)) / 65535.0).collect(),
        Texels::Floats(all) => {
            let clamp = |value: f32| if value > 0.0 { value.min(1.0) } else { 0.0 };
            all[range].iter().map(|texel| texel.map(clamp).into()).collect()
        }
    }
}

/// The linear form of a `range` of `texels`.
pub fn linear_row(texels: &Texels, range: Range<usize>, recipe: &Recipe) -> Vec<Vec4> {
    let mut row: Vec<Vec4> = match (texels, recipe.usage) {
        (Texels::Bytes(all), TextureUsage::Color | TextureUsage::Lightmap) => {
            decode_srgb(&all[range], &*LINEAR_OF_BYTE)
        }
        (Texels::Words(all), TextureUsage::Color | TextureUsage::Lightmap) => decode_srgb(&all[range], &LINEAR_OF_WORD),
        (Texels::Floats(all), TextureUsage::Lightmap) => {
            all[range].iter().map(|&texel| usable_light(texel).extend(1.0)).collect()
        }
        _ => shares(texels, range),
    };
    let texels = row.iter_mut();
    match (recipe.usage, recipe.alpha) {
        (TextureUsage::Color | TextureUsage::Data, Alpha::Ignored) => texels.for_each(|texel| texel.w = 1.0),
        (TextureUsage::Color | TextureUsage::Data, _) => texels.for_each(|texel| *texel = texel.with_w(1.0) * texel.w),
        (TextureUsage::Normal, _) => texels.for_each(|texel| *texel = unit_normal(*texel).extend(0.0)),
        (TextureUsage::Mask | TextureUsage::Height, _) => texels.for_each(|texel| texel.x = texel[recipe.channel]),
        (TextureUsage::Lightmap, _) => {}
    }
    row
}

/// `linear` has an entry for each code.
fn decode_srgb<T: Copy + Into<usize> + Into<f32>>(texels: &[[T; 4]], linear: &[f32]) -> Vec<Vec4> {
    let (of, opaque) = (|code: T| linear[Into::<usize>::into(code)], (linear.len() - 1) as f32);
    let decode = |&[red, green, blue, alpha]: &[T; 4]| {
        Vec4::new(of(red), of(green), of(blue), Into::<f32>::into(alpha) / opaque)
    };
    texels.iter().map(decode).collect()
}

#[inline]
fn unit_normal(texel: Vec4) -> Vec3A {
    let normal = Vec3A::from_vec4(texel) * 2.0 - 1.0;
    // A blue of 0 would point straight into the surface, so it comes from a file with two channels.
    let z = if texel.z == 0.0 { (1.0 - normal.truncate().length_squared()).max(0.0).sqrt() } else { normal.z };
    // The shader finds z from x and y, and so knows only the upper half of the sphere.
    normal.with_z(z.max(0.0)).normalize_or(Vec3A::Z)
}

/// The stored form of linear texels, whose colours are no longer multiplied by alpha.
pub fn stored_row(row: &[Vec4], usage: TextureUsage) -> Vec<Stored> {
    let texels = row.iter();
    match usage {
        TextureUsage::Color => {
            let table = &SRGB_OF_STEP[..=LINEAR_STEPS];
            let srgb = |value: f32| table[((value * LINEAR_STEPS as f32 + 0.5) as u32 as usize).min(LINEAR_STEPS)];
            texels.map(|texel| [srgb(texel.x), srgb(texel.y), srgb(texel.z), byte_of(texel.w)]).collect()
        }
        TextureUsage::Data => texels.map(|texel| [byte_of(texel.x), byte_of(texel.y), byte_of(texel.z), 255]).collect(),
        TextureUsage::Normal => {
            let shares = texels.map(|&mean| Vec3A::from_vec4(mean).normalize_or(Vec3A::Z) * 0.5 + 0.5);
            shares.map(|share| [byte_of(share.x), byte_of(share.y), 0, 0]).collect()
        }
        TextureUsage::Mask => texels.map(|texel| [byte_of(texel.x), 0, 0, 0]).collect(),
        TextureUsage::Height => texels.map(|texel| stored_height(texel.x)).collect(),
        TextureUsage::Lightmap => texels.map(|texel| stored_light(texel.to_array())).collect(),
    }
}
