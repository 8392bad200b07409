//! Chooses [`Mesh::origin`](crate::Mesh::origin), so that f32 positions keep the precision of a far-away survey.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::fault::Parsed;
use super::workspace::Workspace;
use crate::scratch::Column;

/// About this many vertices decide a mesh's origin.
pub(super) const SAMPLE_SIZE: usize = 4096;

/// A mesh within this many radii of zero keeps its origin there, and loses at most six bits by it.
const NEAR_RADII: f64 = 64.0;

/// An origin amid the sample. It goes by ranks, so stray and non-finite vertices do not move it.
pub(super) fn choose(sample: impl Iterator<Item = DVec3>) -> DVec3 {
    let points: Vec<DVec3> = sample.filter(|point| point.as_vec3().is_finite()).collect();
    if points.is_empty() {
        return DVec3::ZERO;
    }
    let percentile = |percent: usize, measure: &dyn Fn(DVec3) -> f64| {
        let mut values: Vec<f64> = points.iter().map(|&point| measure(point)).collect();
        *values.select_nth_unstable_by((points.len() - 1) * percent / 100, f64::total_cmp).1
    };
    let center = DVec3::from_array([0, 1, 2].map(|axis| percentile(50, &|point| point[axis])));
    let radius = percentile(90, &|point| (point - center).abs().max_element());
    if center.abs().max_element() <= NEAR_RADII * radius {
        return DVec3::ZERO;
    }
    // On a power-of-two grid, subtracting the origin is exact.
    let step = radius.log2().ceil().exp2();
    let snapped = (center / step).round() * step;
    if snapped.is_finite() { snapped } else { center }
}

/// The sample of `count` vertices is those whose index is a multiple of this, however the file is read.
pub(super) fn sample_step(count: usize) -> usize {
    count / SAMPLE_SIZE + 1
}

/// An origin for fewer than 2^32 `points`, and their positions relative to it.
pub(super) fn rebase(points: Column<'static, DVec3>, workspace: Workspace) -> Parsed<(DVec3, Column<'static, Vec3>)> {
    let sample: Vec<u32> = (0..points.len() as u32).step_by(sample_step(points.len())).collect();
    let (origin, mut positions) = (choose(points.gather(&sample)?.into_iter()), Column::default());
    for parcel in points.into_parcels() {
        let relative = parcel.into_vec()?.into_par_iter().map(|point| (point - origin).as_vec3());
        workspace.append(&mut positions, relative.collect())?;
    }
    Ok((origin, positions))
}
