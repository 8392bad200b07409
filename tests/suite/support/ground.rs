//! Small landscapes, and views of them.

use grainwork::glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec4};
use grainwork::{
    Camera, Landscape, LandscapeLayer, Mask, MaskSource, Projection, Raster, Settings, Show, TextureUsage,
};

use super::stage::{Stage, camera, depth_settings, with};
use super::surfaces::flat;

pub const SIDE: usize = 96;

pub fn shown(show: Show) -> Settings {
    with(&depth_settings(SIDE as u32, SIDE as u32, 1.0), |it| it.show = show)
}

/// Looks down on so wide a piece around a point, with +x to the right and +z down.
pub fn above(middle: DVec2, width: f64) -> Camera {
    with(&camera([0.0, 200.0, 0.0], [0.0; 3]), |it| {
        (it.position, it.projection) = (DVec3::new(middle.x, 200.0, middle.y), Projection::Orthographic(width));
    })
}

/// Where a pixel of that view lies, from its middle.
pub fn offset_of(pixel: usize, width: f64) -> DVec2 {
    ((DVec2::new((pixel % SIDE) as f64, (pixel / SIDE) as f64) + 0.5) / SIDE as f64 - 0.5) * width
}

pub fn pixel_at(x: f64, z: f64, width: f64) -> usize {
    ((z / width + 0.5) * SIDE as f64) as usize * SIDE + ((x / width + 0.5) * SIDE as f64) as usize
}

/// The mean and the greatest difference of any channel.
pub fn gap(one: &[Vec4], other: &[Vec4]) -> (f32, f32) {
    super::surfaces::spread(one.iter().zip(other).map(|(a, b)| (a - b).abs().max_element()))
}

pub fn hills(size: UVec2) -> Raster<f32> {
    Raster::from_fn(size, |at| {
        3.0 * (at.x as f32 * 0.09).sin() * (at.y as f32 * 0.07).cos() + 0.05 * (at.x * at.y % 3) as f32
    })
    .unwrap()
}

impl Stage {
    /// Hills of 150 x 96 units: striped and bumpy, red on their tops, and blue wherever a third layer is painted.
    pub fn meadow(&mut self) -> Landscape {
        let wave = |uv: Vec2| (uv * std::f32::consts::TAU).map(f32::sin);
        let color = self.map(TextureUsage::Color, move |uv| (0.5 + 0.3 * wave(uv)).extend(0.3));
        let bumps = self.normal_map(move |uv| (0.3 * wave(uv)).extend(1.0));
        let height = self.height_map(move |uv| 0.5 + 0.4 * wave(uv).x);
        let grass = with(&flat(Vec3::ONE), |it| {
            (it.base_color_map, it.normal_map, it.height_map) = (Some(color), Some(bumps), Some(height))
        });
        let [grass, red, blue] =
            [grass, flat(Vec3::X * 0.8), flat(Vec3::Z)].map(|it| self.renderer.add_material(&it).unwrap());
        let high = with(&Mask::new(MaskSource::Height), |it| (it.threshold, it.falloff) = (2.0, 2.0));
        with(&Landscape::new(DVec2::new(150.0, 96.0), hills(UVec2::new(151, 97)), grass), |it| {
            it.layers[0].size = 16.0;
            it.layers.extend([LandscapeLayer::new(red, vec![high]), LandscapeLayer::new(blue, Vec::new())]);
            it.texel = 0.01;
        })
    }

    /// What a renderer shows that has had this landscape from the start.
    pub fn fresh(
        edited: &Landscape,
        camera: &Camera,
        settings: &Settings,
        prepare: impl FnOnce(&mut Self, &Landscape),
    ) -> Vec<Vec4> {
        let mut stage = Self::new();
        let own = stage.meadow();
        let mut materials = own.layers.iter().map(|layer| layer.material);
        stage.renderer.add_landscape(&edited.with_materials(|_| Ok(materials.next().unwrap())).unwrap()).unwrap();
        prepare(&mut stage, &own);
        let pixels = stage.pixels(camera, settings);
        stage.close();
        pixels
    }
}

/// A sampler rounds its weights by a page's place in its pool, so a rare pixel may differ by a step.
#[track_caller]
pub fn assert_same(one: &[Vec4], other: &[Vec4]) {
    let (count, gap) = (super::stage::differences(one, other), gap(one, other));
    assert!(count <= one.len() / 500 && gap.1 < 0.01, "{count} pixels differ, by {gap:?}");
}
