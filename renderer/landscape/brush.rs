//! Round brushes that change a landscape's heights and weights.

use glam::{DVec2, UVec2, Vec3Swizzles};

use super::{Landscape, Raster};
use crate::Result;
use crate::material::Limits;

/// Where an edit of a landscape acts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Brush {
    /// The world's x and z.
    pub center: DVec2,
    /// Above zero.
    pub radius: f64,
    /// The share of the radius within which it has its full strength, 0 to 1. From there it falls smoothly.
    pub hardness: f32,
    /// How much of the edit it makes there, 0 to 1.
    pub strength: f32,
}

/// What a brush does to heights.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Sculpt {
    /// Adds this to them. A negative amount lowers them.
    Raise(f32),
    /// Moves them to this y of the world.
    Flatten(f64),
}

impl Brush {
    /// A soft one at full strength.
    pub fn new(center: DVec2, radius: f64) -> Self {
        Self { center, radius, hardness: 0.25, strength: 1.0 }
    }

    /// The part of one of a landscape's maps that it changes, unless it misses, and where that starts. `change` takes a
    /// value and the brush's strength there.
    pub(crate) fn stroke<M, T: Copy>(
        &self,
        landscape: &Landscape<M>,
        map: &Raster<T>,
        change: impl Fn(T, f32) -> T,
    ) -> Result<Option<(UVec2, Raster<T>)>> {
        let its = Limits("a brush's");
        its.finite("centre", &self.center.as_vec2().to_array())?;
        its.length("radius", &[self.radius as f32])?;
        its.share("hardness and strength", &[self.hardness, self.strength])?;
        let end = (map.size() - 1).as_dvec2();
        let (center, spacing) = (self.center - landscape.origin.xz(), landscape.size / end.max(DVec2::ONE));
        let first = ((center - self.radius) / spacing).ceil().max(DVec2::ZERO);
        let last = ((center + self.radius) / spacing).floor().min(end);
        if first.cmpgt(last).any() {
            return Ok(None);
        }
        let part = Raster::from_fn((last - first).as_uvec2() + 1, |step| {
            let at = first.as_uvec2() + step;
            let inward = 1.0 - ((at.as_dvec2() * spacing).distance(center) / self.radius) as f32;
            let share = (inward / (1.0 - self.hardness).max(1e-6)).clamp(0.0, 1.0);
            change(map.get(at), self.strength * share * share * (3.0 - 2.0 * share))
        })?;
        Ok(Some((first.as_uvec2(), part)))
    }
}
