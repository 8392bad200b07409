//! Gives heights another number of columns and rows, by Catmull-Rom splines, so that coarse data shows no facets.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::{Raster, Result};

/// Heights are made finer by default up to this side, and down to this spacing.
const FINE_SIDE: u32 = 4097;
const FINE_SPACING: f64 = 1.0;

/// The columns and rows that a map of `size` gets by default, if it covers `extent`.
pub(in crate::import) fn fine_size(size: UVec2, extent: DVec2) -> UVec2 {
    let mut steps = size - 1;
    while steps.max_element() * 2 < FINE_SIDE && (extent / steps.as_dvec2()).max_element() > FINE_SPACING {
        steps *= 2;
    }
    steps + 1
}

/// Which four of `from` samples make the one at `index` of `to`, each with its share.
fn taps(index: u32, from: u32, to: u32) -> [(u32, f64); 4] {
    let point = f64::from(index) * f64::from(from - 1) / f64::from(to - 1);
    let cell = (point as u32).min(from - 2);
    let (far, near) = (point - f64::from(cell), f64::from(cell + 1) - point);
    let (before, after) = (-0.5 * far * near * near, -0.5 * near * far * far);
    let rise = far * far * (3.0 - 2.0 * far);
    let mut shares = [before, 1.0 - rise - after, rise - before, after];
    // Past an edge, the ground goes on as it came.
    if cell == 0 {
        shares = [0.0, shares[1] + 2.0 * before, shares[2] - before, shares[3]];
    }
    if cell == from - 2 {
        shares = [shares[0], shares[1] - after, shares[2] + 2.0 * after, 0.0];
    }
    [0u32, 1, 2, 3].map(|tap| ((cell + tap).saturating_sub(1).min(from - 1), shares[tap as usize]))
}

/// Both sizes are at least 2 x 2. The corners stay where they are.
pub(in crate::import) fn resampled(heights: Raster<f32>, size: UVec2) -> Result<Raster<f32>> {
    let from = heights.size();
    if from == size {
        return Ok(heights);
    }
    let columns = Vec::from_iter((0..size.x).map(|x| taps(x, from.x, size.x)));
    let row = |y: u32| -> Vec<f32> {
        let down = taps(y, from.y, size.y);
        let between =
            |x: u32| down.iter().map(|&(y, share)| f64::from(heights.get(UVec2::new(x, y))) * share).sum::<f64>();
        let line = Vec::from_iter((0..from.x).map(between));
        let across = |taps: &[(u32, f64); 4]| taps.iter().map(|&(x, share)| line[x as usize] * share).sum::<f64>();
        columns.iter().map(|taps| across(taps) as f32).collect()
    };
    Raster::from_bands(size, |rows| Ok(rows.into_par_iter().map(&row).collect::<Vec<_>>().concat()))
}
