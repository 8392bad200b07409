//! Texture sets that are worked out texel by texel, in place of a download.

pub mod ground;
pub mod growth;
pub mod marks;
pub mod metal;
pub mod nature;
mod noise;

use std::sync::Arc;

use grainwork::glam::{UVec2, Vec2, Vec3};
use grainwork::{Alpha, ImageSource, Map, Material, Model, ModelTexture, Texture, TextureUsage};
use rayon::prelude::*;

/// One point of a surface.
#[derive(Clone, Copy)]
pub struct Texel {
    /// Linear.
    pub color: Vec3,
    pub alpha: f32,
    pub height: f32,
    pub roughness: f32,
    pub metallic: f32,
    pub occlusion: f32,
}

/// What a set is for, which decides its maps.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Surface,
    Decal,
    /// Its colours are stored as they are, around a half.
    Detail,
}

#[derive(Clone, Copy)]
pub struct Swatch {
    pub name: &'static str,
    pub purpose: Purpose,
    /// From the lowest height to the highest, as a share of its width.
    pub depth: f32,
    /// At a UV from 0 to 1.
    pub texel: fn(Vec2) -> Texel,
}

impl Texel {
    const PLAIN: Self =
        Self { color: Vec3::ONE, alpha: 1.0, height: 0.5, roughness: 0.8, metallic: 0.0, occlusion: 1.0 };

    fn mix(self, other: Self, share: f32) -> Self {
        let mix = |own: f32, others: f32| own + (others - own) * share;
        Self {
            color: self.color.lerp(other.color, share),
            alpha: mix(self.alpha, other.alpha),
            height: mix(self.height, other.height),
            roughness: mix(self.roughness, other.roughness),
            metallic: mix(self.metallic, other.metallic),
            occlusion: mix(self.occlusion, other.occlusion),
        }
    }
}

fn bytes(values: Vec3, alpha: f32) -> [u8; 4] {
    values.extend(alpha).to_array().map(|value| (value * 255.0).round() as u8)
}

impl Swatch {
    /// Adds its textures to the model, and returns a material that has them.
    pub fn add_to(&self, model: &mut Model, side: u32) -> Material<usize> {
        let (size, indices) = (UVec2::splat(side), || (0..side * side).into_par_iter());
        let uv = |index: u32| (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
        let texels = Vec::from_par_iter(indices().map(|index| (self.texel)(uv(index))));
        let image = |pixel: &(dyn Fn(u32, &Texel) -> [u8; 4] + Sync)| {
            let pixels = Vec::from_par_iter(indices().map(|index| pixel(index, &texels[index as usize])));
            ImageSource::Rgba8(size, pixels.into())
        };
        let mut add = |kind: &str, image: ImageSource, usage: TextureUsage, alpha: Alpha| {
            let mut texture = Texture::new(image, usage);
            texture.alpha = alpha;
            model.textures.push(ModelTexture::new(format!("{} {kind}", self.name), texture));
            Some(Map::new(model.textures.len() - 1))
        };

        let mut material = Material::default();
        (material.base_color, material.roughness, material.metallic) = (Vec3::ONE, 1.0, 1.0);
        let height = |x: u32, y: u32| texels[(y % side * side + x % side) as usize].height * self.depth * side as f32;
        let normals = image(&|index, _| {
            let (x, y) = (index % side + side, index / side + side);
            let normal = Vec3::new(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1), 2.0);
            bytes(normal.normalize() * 0.5 + 0.5, 1.0)
        });
        material.normal_map = add("normal", normals, TextureUsage::Normal, Alpha::Ignored);
        if self.purpose == Purpose::Detail {
            material.base_color_map =
                add("colour", image(&|_, it| bytes(it.color, 1.0)), TextureUsage::Data, Alpha::Ignored);
            return material;
        }
        // A plain gamma is close enough to sRGB for shades that were chosen by eye.
        let colors = image(&|_, it| bytes(it.color.max(Vec3::ZERO).powf(1.0 / 2.2), it.alpha));
        let alpha = if self.purpose == Purpose::Decal { Alpha::Blend } else { Alpha::Ignored };
        material.base_color_map = add("colour", colors, TextureUsage::Color, alpha);
        let packed = image(&|_, it| bytes(Vec3::new(it.occlusion, it.roughness, it.metallic), 1.0));
        let packed = add("occlusion, roughness and metal", packed, TextureUsage::Data, Alpha::Ignored);
        (material.occlusion_map, material.roughness_map, material.metallic_map) = (packed, packed, packed);
        if self.purpose == Purpose::Surface {
            let heights = Arc::from_iter(texels.iter().map(|it| [(it.height * f32::from(u16::MAX)) as u16; 4]));
            material.height_map =
                add("height", ImageSource::Rgba16(size, heights), TextureUsage::Height, Alpha::Ignored);
        }
        material
    }
}
