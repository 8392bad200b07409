//! Chooses the one power-of-two grid that all of a mesh's clusters snap to.

use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::cells::sample;
use super::weld::edges;
use crate::{Bounds, Mesh};

/// The grid is at least this much finer than the median edge.
const STEPS_PER_EDGE: f64 = 16.0;
/// And at least this much finer than the mesh's longest side.
const LEAST_STEPS_ACROSS: f64 = 65536.0;
/// But coordinates must stay within +-2^23, with room for rounding the centre.
const MOST_STEPS_ACROSS: f64 = ((1 << 24) - 4) as f64;
const EDGE_SAMPLES: usize = 16384;

pub struct Grid {
    /// The length of a step, in the mesh's units.
    pub step: f64,
    /// The grid's origin, relative to the mesh's. It is a whole number of steps, so round numbers stay exact.
    pub center: DVec3,
    /// The corners of the mesh's box.
    pub min: IVec3,
    pub max: IVec3,
}

impl Grid {
    pub fn fit(mesh: &Mesh) -> Self {
        let corners = |triangle: &[u32; 3]| {
            Some(triangle.map(|vertex| mesh.positions[vertex as usize])).filter(|p| p.iter().all(|p| p.is_finite()))
        };
        let (min, max) = (mesh.triangles.par_iter().with_min_len(EDGE_SAMPLES).filter_map(corners))
            .map(|[a, b, c]| (a.min(b).min(c), a.max(b).max(c)))
            .reduce(|| (Vec3::INFINITY, Vec3::NEG_INFINITY), |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let bounds = Bounds { min: min.as_dvec3(), max: max.as_dvec3() };
        let size = bounds.size().max_element();
        if size <= 0.0 {
            // Every triangle is about to be dropped, so any grid will do.
            return Self { step: 1.0, center: DVec3::ZERO, min: IVec3::ZERO, max: IVec3::ZERO };
        }

        let mut lengths: Vec<f64> = (sample(mesh.triangles.len(), EDGE_SAMPLES).with_min_len(EDGE_SAMPLES))
            .filter_map(|triangle| corners(&mesh.triangles[triangle]))
            .flat_map_iter(|corners| edges(corners).map(|(a, b)| a.as_dvec3().distance(b.as_dvec3())))
            .filter(|&length| length > 0.0)
            .collect();
        let median_edge = match lengths.len() {
            0 => size,
            count => *lengths.select_nth_unstable_by(count / 2, f64::total_cmp).1,
        };

        let wanted = (median_edge / STEPS_PER_EDGE).min(size / LEAST_STEPS_ACROSS).log2().floor();
        let step = wanted.max((size / MOST_STEPS_ACROSS).log2().ceil()).exp2();
        let mut grid =
            Self { step, center: (bounds.center() / step).round() * step, min: IVec3::ZERO, max: IVec3::ZERO };
        (grid.min, grid.max) = (grid.snap(min), grid.snap(max));
        grid
    }

    pub fn snap(&self, position: Vec3) -> IVec3 {
        nearest((position.as_dvec3() - self.center) * self.step.recip())
    }
}

/// The grid point nearest to a position in steps. Unlike `round`, this needs no library call on plain x86-64.
pub fn nearest(steps: DVec3) -> IVec3 {
    (steps + DVec3::splat(0.5).copysign(steps)).as_ivec3()
}
