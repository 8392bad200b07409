//! Chooses the one power-of-two grid that all of a mesh's clusters snap to.

use glam::{DVec3, IVec3, Vec3};

use super::cells::sample;
use super::piece::{Piece, map_blocks};
use super::weld::edges;
use crate::scratch::MeshColumns;
use crate::{Bounds, Error, Result};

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
    /// The same before snapping, relative to the mesh's origin.
    pub bounds: Bounds,
}

impl Grid {
    /// With a `precision`, the step is the largest power of two that is no longer.
    pub fn fit(mesh: &MeshColumns, precision: Option<f64>) -> Result<Self> {
        let widen = |(min, max): (Vec3, Vec3), point: Vec3| (min.min(point), max.max(point));
        let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let boxes = map_blocks(mesh.triangles.len(), |block| {
            Ok(Piece::of_range(mesh, block)?.finite_corners().flatten().fold(empty, widen))
        })?;
        let (min, max) = boxes.into_iter().fold(empty, |a, b| (a.0.min(b.0), a.1.max(b.1)));
        let bounds = Bounds { min: min.as_dvec3(), max: max.as_dvec3() };
        let size = bounds.size().max_element();
        if size <= 0.0 {
            // Every triangle is about to be dropped, so any grid will do.
            return Ok(Self { step: 1.0, center: DVec3::ZERO, min: IVec3::ZERO, max: IVec3::ZERO, bounds });
        }

        let finest = (size / MOST_STEPS_ACROSS).log2().ceil().exp2();
        let wanted = match precision {
            Some(precision) if precision < finest => {
                let times = finest / precision;
                let cause = format!("the precision must be at least {times:.3} times coarser for a mesh this wide");
                return Err(Error::LimitExceeded(cause));
            }
            Some(precision) => precision,
            None => (median_edge(mesh)?.unwrap_or(size) / STEPS_PER_EDGE).min(size / LEAST_STEPS_ACROSS),
        };
        let step = wanted.log2().floor().exp2().max(finest);
        let center = (bounds.center() / step).round() * step;
        let grid = Self { step, center, min: IVec3::ZERO, max: IVec3::ZERO, bounds };
        Ok(Self { min: grid.snap(min), max: grid.snap(max), ..grid })
    }

    pub fn snap(&self, position: Vec3) -> IVec3 {
        nearest((position.as_dvec3() - self.center) * self.step.recip())
    }
}

fn median_edge(mesh: &MeshColumns) -> Result<Option<f64>> {
    let piece = Piece::of_list(mesh, &sample(mesh.triangles.len(), EDGE_SAMPLES))?;
    let lengths = piece.finite_corners().flat_map(edges).map(|(a, b)| a.as_dvec3().distance(b.as_dvec3()));
    let mut lengths: Vec<f64> = lengths.filter(|&length| length > 0.0).collect();
    let count = lengths.len();
    Ok((count > 0).then(|| *lengths.select_nth_unstable_by(count / 2, f64::total_cmp).1))
}

/// The grid point nearest to a position in steps. Unlike `round`, this needs no library call on plain x86-64.
pub fn nearest(steps: DVec3) -> IVec3 {
    (steps + DVec3::splat(0.5).copysign(steps)).as_ivec3()
}
