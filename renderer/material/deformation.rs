//! How a material moves the surface that it lies on: by its height, and by an offset of each vertex.

use glam::{Affine2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Limits, Map, Material};
use crate::{Result, TextureId};

/// Dices the triangles near the eye to about a pixel, and moves them along the mesh's normal by the material's height.
///
/// UV seams, hard edges and the borders of materials stay shut on a mesh that [closes its seams](crate::Mesh::closes_seams).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Displacement {
    /// From black to white, in the mesh's own units, so that it scales with each instance. A negative one sinks white.
    pub magnitude: f32,
    /// The height that stays on the mesh, 0 to 1.
    pub middle: f32,
    /// The distances from the eye at which it starts to flatten, and is flat and costs nothing. Whatever these are, it
    /// does so where it would be smaller than a pixel. Finite ones make a moving camera redraw the shadows within them.
    pub fade: [f32; 2],
}

impl Default for Displacement {
    fn default() -> Self {
        Self { magnitude: 0.05, middle: 0.5, fade: [f32::INFINITY; 2] }
    }
}

/// Moves each vertex in the world, by the sum of its parts. All lengths are the world's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "T: Deserialize<'de>"))]
#[non_exhaustive]
pub struct Offset<T = TextureId> {
    /// A longer offset is cut to this. Bounds grow by it, so the least that will do is the fastest.
    pub maximum: f32,
    /// The distances from the eye at which it starts to fade, and has stopped. Shadows beyond that stay cached.
    pub fade: [f32; 2],
    /// The width of the smallest bump that it makes, for which a mesh keeps enough of its triangles. `None` takes
    /// that from the waves and the height map.
    pub feature_size: Option<f32>,
    /// For plants.
    pub wind: Option<Wind>,
    /// For water and cloth.
    pub waves: Option<Waves>,
    /// For terrain, and what stands on it.
    pub height: Option<HeightOffset<T>>,
}

impl<T> Default for Offset<T> {
    fn default() -> Self {
        Self { maximum: 1.0, fade: [f32::INFINITY; 2], feature_size: None, wind: None, waves: None, height: None }
    }
}

/// Bends each instance about its origin, in gusts that travel over the world, and shakes its leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Wind {
    /// Where it blows to. Only x and z count.
    pub direction: Vec3,
    /// The farthest that it pushes a point at `height`.
    pub sway: f32,
    /// Above the instance's origin. Below it, the push falls with the square of the height.
    pub height: f32,
    /// How often a gust passes in a second.
    pub frequency: f32,
    /// How far apart gusts are.
    pub gust_size: f32,
    /// The farthest that a point shakes besides.
    pub flutter: f32,
    /// How far apart points are that shake alike.
    pub flutter_size: f32,
    /// How often they do in a second.
    pub flutter_frequency: f32,
}

impl Default for Wind {
    fn default() -> Self {
        Self {
            direction: Vec3::X,
            sway: 0.3,
            height: 10.0,
            frequency: 0.25,
            gust_size: 40.0,
            flutter: 0.0,
            flutter_size: 1.0,
            flutter_frequency: 1.5,
        }
    }
}

/// A sum of Gerstner waves over the world's x and z. Each is shorter and lower than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Waves {
    /// Where the first one travels to. Only x and z count.
    pub direction: Vec3,
    /// How far all together can lift the surface.
    pub amplitude: f32,
    /// Of the first.
    pub wavelength: f32,
    /// Of the first, in units a second. Shorter ones are slower, as in deep water.
    pub speed: f32,
    /// How far points circle sideways, which sharpens the crests: 0 to 1 times as far as they rise.
    pub steepness: f32,
    /// The most by which the others are turned from the first, 0 to 180 degrees.
    pub spread: f32,
    /// 1 to 8.
    pub count: u32,
}

impl Default for Waves {
    fn default() -> Self {
        Self {
            direction: Vec3::X,
            amplitude: 0.15,
            wavelength: 6.0,
            speed: 3.0,
            steepness: 0.7,
            spread: 50.0,
            count: 4,
        }
    }
}

/// Lifts each vertex along the world's y, by a map that lies over the world's x and z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeightOffset<T = TextureId> {
    /// A mask, a height, or the red of data. Its transform takes x and z to its UVs.
    pub map: Map<T>,
    /// From black to white.
    pub scale: f32,
    /// The height that lifts nothing, 0 to 1.
    pub middle: f32,
}

impl<T> HeightOffset<T> {
    /// One in which black lifts nothing.
    pub fn new(map: Map<T>, scale: f32) -> Self {
        Self { map, scale, middle: 0.0 }
    }
}

const LONGEST: f32 = 1e6;
const FASTEST: [f32; 2] = [0.0, 1000.0];

fn check_direction(whose: Limits, direction: Vec3) -> Result<()> {
    match direction.with_y(0.0).try_normalize().filter(|_| direction.is_finite()) {
        Some(_) => Ok(()),
        None => whose.refuse(format_args!("direction must be finite and have an x or a z, not {direction}")),
    }
}

impl Displacement {
    pub(crate) fn check(&self) -> Result<()> {
        let its = Limits("a displacement's");
        its.within("magnitude", &[self.magnitude], [-LONGEST, LONGEST])?;
        its.share("middle height", &[self.middle])?;
        its.fade("fade", self.fade)
    }
}

impl<T> Material<T> {
    /// Suits its offset and the fade of its displacement to a model that is placed `factor` times as large, which
    /// must be above zero. Each length stays within its limits. What a shader computes is not scaled.
    pub fn scale_deformation(&mut self, factor: f64) {
        let factor = factor.clamp(1e-30, 1e30) as f32;
        if let Some(displacement) = &mut self.displacement {
            displacement.fade = displacement.fade.map(|distance| distance * factor);
        }
        if let Some(offset) = &mut self.offset {
            offset.scale(factor);
        }
    }
}

impl<T> Offset<T> {
    fn scale(&mut self, factor: f32) {
        let scaled = |length: f32, least: f32| (length * factor).clamp(least, LONGEST);
        self.maximum = scaled(self.maximum, 0.0);
        self.fade = self.fade.map(|distance| distance * factor);
        self.feature_size = self.feature_size.map(|size| scaled(size, 1e-9));
        if let Some(wind) = &mut self.wind {
            (wind.sway, wind.flutter) = (scaled(wind.sway, 0.0), scaled(wind.flutter, 0.0));
            (wind.gust_size, wind.flutter_size) = (scaled(wind.gust_size, 1e-3), scaled(wind.flutter_size, 1e-3));
            wind.height = scaled(wind.height, 1e-6);
        }
        if let Some(waves) = &mut self.waves {
            // Crests pass as often as before.
            let wavelength = scaled(waves.wavelength, 1e-3);
            waves.speed = (waves.speed * (wavelength / waves.wavelength)).min(FASTEST[1]);
            (waves.amplitude, waves.wavelength) = (scaled(waves.amplitude, 0.0), wavelength);
        }
        if let Some(height) = &mut self.height {
            height.scale = scaled(height.scale, -LONGEST);
            height.map.transform *= Affine2::from_scale(Vec2::splat(factor.recip()));
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let its = Limits("an offset's");
        its.within("maximum", &[self.maximum], [0.0, LONGEST])?;
        its.fade("fade", self.fade)?;
        its.length("feature size", self.feature_size.as_slice())?;
        if let Some(wind) = self.wind {
            let its = Limits("the wind's");
            check_direction(its, wind.direction)?;
            its.within("sway", &[wind.sway], [0.0, LONGEST])?;
            its.within("flutter", &[wind.flutter], [0.0, LONGEST])?;
            its.within("height", &[wind.height], [1e-6, LONGEST])?;
            its.within("gust size", &[wind.gust_size], [1e-3, LONGEST])?;
            its.within("flutter size", &[wind.flutter_size], [1e-3, LONGEST])?;
            its.within("frequency", &[wind.frequency], FASTEST)?;
            its.within("flutter frequency", &[wind.flutter_frequency], FASTEST)?;
        }
        if let Some(waves) = self.waves {
            let its = Limits("the waves'");
            check_direction(its, waves.direction)?;
            its.within("amplitude", &[waves.amplitude], [0.0, LONGEST])?;
            its.within("wavelength", &[waves.wavelength], [1e-3, LONGEST])?;
            its.within("speed", &[waves.speed], FASTEST)?;
            its.share("steepness", &[waves.steepness])?;
            its.within("spread", &[waves.spread], [0.0, 180.0])?;
            its.within("count", &[waves.count as f32], [1.0, 8.0])?;
        }
        self.height.as_ref().map_or(Ok(()), |height| {
            let its = Limits("a height offset's");
            its.within("scale", &[height.scale], [-LONGEST, LONGEST])?;
            its.share("middle height", &[height.middle])
        })
    }

    pub(super) fn renamed<U>(&self, rename: &mut dyn FnMut(&T) -> Option<U>) -> Offset<U> {
        let Self { maximum, fade, feature_size, wind, waves, .. } = *self;
        let height = self.height.as_ref().and_then(|&HeightOffset { ref map, scale, middle }| {
            Some(HeightOffset { map: map.with_texture(rename)?, scale, middle })
        });
        Offset { maximum, fade, feature_size, wind, waves, height }
    }
}
