//! Shorthands for the tests of surface techniques.

use grainwork::glam::{DAffine3, Vec2, Vec3};
use grainwork::{Camera, Map, Material, MaterialId, Paging, PixelFormat, Settings, Show, TextureUsage};

use super::stage::{Stage, with};
use super::textures::{canvas, generated, head_on, shown, uv_at, white};

pub const SIDE: u32 = 64;

pub fn floats(show: Show) -> Settings {
    with(&shown(show, SIDE), |settings| settings.format = PixelFormat::Rgba32Float)
}

/// Where a pixel lies on the canvas, seen head on.
pub fn point_at(pixel: usize) -> Vec2 {
    (uv_at(pixel, SIDE) * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
}

pub fn pixel_at(x: f32, y: f32) -> usize {
    (((1.0 - y) / 2.0 * SIDE as f32) as u32 * SIDE + ((1.0 + x) / 2.0 * SIDE as f32) as u32) as usize
}

pub fn flat(color: Vec3) -> Material {
    white(|material| (material.base_color, material.metallic) = (color, 0.0))
}

pub fn degrees(a: Vec3, b: Vec3) -> f32 {
    a.cross(b).length().atan2(a.dot(b)).to_degrees()
}

/// The mean and the greatest.
pub fn spread(values: impl IntoIterator<Item = f32>) -> (f32, f32) {
    let values = Vec::from_iter(values);
    assert!(!values.is_empty() && values.iter().all(|value| value.is_finite()));
    (values.iter().sum::<f32>() / values.len() as f32, values.into_iter().fold(0.0, f32::max))
}

/// Between the normals of two pictures, where both have a surface.
pub fn mean_degrees_between(stages: [&mut Stage; 2], camera: &Camera, settings: &Settings) -> f32 {
    let [one, other] = stages.map(|stage| stage.pixels(camera, &with(settings, |it| it.show = Show::Normal)));
    let both = one.into_iter().zip(other).filter(|(a, b)| a.w * b.w > 0.0);
    spread(both.map(|(a, b)| degrees(a.truncate() * 2.0 - 1.0, b.truncate() * 2.0 - 1.0))).0
}

impl Stage {
    /// With the canvas, whose material can then be set.
    pub fn easel() -> (Self, MaterialId) {
        let mut stage = Self::new();
        let material = stage.hang(&canvas(), &flat(Vec3::ONE), DAffine3::IDENTITY);
        (stage, material)
    }

    /// It has several pages, so it streams.
    pub fn map(&mut self, usage: TextureUsage, value: impl Fn(Vec2) -> Vec3 + Send + Sync + 'static) -> Map {
        Map::new(self.add_texture(&generated(256, usage, Paging::default(), move |_, _, uv| value(uv))))
    }

    pub fn normal_map(&mut self, normal: impl Fn(Vec2) -> Vec3 + Send + Sync + 'static) -> Map {
        self.map(TextureUsage::Normal, move |uv| normal(uv).normalize() * 0.5 + 0.5)
    }

    pub fn height_map(&mut self, height: impl Fn(Vec2) -> f32 + Send + Sync + 'static) -> Map {
        self.map(TextureUsage::Height, move |uv| Vec3::splat(height(uv)))
    }

    pub fn values(&mut self, camera: &Camera, show: Show) -> Vec<Vec3> {
        self.pixels(camera, &floats(show)).into_iter().map(|pixel| pixel.truncate()).collect()
    }

    pub fn normals(&mut self, camera: &Camera) -> Vec<Vec3> {
        self.values(camera, Show::Normal).into_iter().map(|value| value * 2.0 - 1.0).collect()
    }

    /// Head on, once a material has been set.
    pub fn values_with(&mut self, id: MaterialId, material: &Material, show: Show) -> Vec<Vec3> {
        self.renderer.set_material(id, material).unwrap();
        self.values(&head_on(), show)
    }
}
