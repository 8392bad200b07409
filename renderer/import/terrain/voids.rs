//! Finds the holes in a survey, and fills them. A void is NaN here.

use std::collections::VecDeque;

use glam::{IVec2, UVec2};

use crate::landscape::places;
use crate::{Raster, Result};

const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];
/// All around a hole, the ground drops by so many times its own mean step, and by so many stored levels.
const STEEPER: f64 = 6.0;
const LEAST_LEVELS: f32 = 16.0;
/// Smoothing makes about so many visits at each size, in up to so many sweeps.
const VISITS: usize = 1 << 24;
const MOST_SWEEPS: usize = 64;

fn inside(size: UVec2, at: IVec2) -> Option<UVec2> {
    (at.cmpge(IVec2::ZERO).all() && at.cmplt(size.as_ivec2()).all()).then(|| at.as_uvec2())
}

/// Visits what is joined to `start`. `claim` tells whether a place belongs, and does so once for each.
fn flood(size: UVec2, start: UVec2, mut claim: impl FnMut(UVec2) -> bool) {
    let mut waiting = VecDeque::from([start]);
    while let Some(at) = waiting.pop_front() {
        if claim(at) {
            waiting.extend(SIDES.into_iter().filter_map(|side| inside(size, at.as_ivec2() + side)));
        }
    }
}

/// Makes a void of each patch that has one of the `suspects` for its height, covers at most a quarter of the map, and
/// stands far off all its rim. A sea or a clipped peak has a gentle shore somewhere, and stays. `level` is the height
/// from one stored value to the next.
pub fn mark_holes(heights: &mut Raster<f32>, suspects: &[f32], level: f32) {
    let size = heights.size();
    let mut is_seen = vec![false; size.element_product() as usize];
    let index = |at: UVec2| (at.y * size.x + at.x) as usize;
    for start in places(UVec2::ZERO, size - 1) {
        let own = heights.get(start);
        if !suspects.contains(&own) || is_seen[index(start)] {
            continue;
        }
        let ground = |at: IVec2| {
            inside(size, at).map(|at| heights.get(at)).filter(|height| !height.is_nan() && !suspects.contains(height))
        };
        let (mut area, mut least_drop, mut steps, mut step_count) = (0u32, f32::INFINITY, 0f64, 0f64);
        flood(size, start, |at| {
            if heights.get(at) != own || std::mem::replace(&mut is_seen[index(at)], true) {
                return false;
            }
            area += 1;
            for side in SIDES {
                let Some(rim) = ground(at.as_ivec2() + side) else { continue };
                least_drop = least_drop.min((rim - own).abs());
                if let Some(beyond) = ground(at.as_ivec2() + side * 2) {
                    (steps, step_count) = (steps + f64::from((beyond - rim).abs()), step_count + 1.0);
                }
            }
            true
        });
        let stands_off = least_drop > LEAST_LEVELS * level && f64::from(least_drop) * step_count > STEEPER * steps;
        if step_count > 0.0 && stands_off && area <= size.element_product() / 4 {
            flood(size, start, |at| {
                let belongs = heights.get(at) == own;
                if belongs {
                    heights.set(at, f32::NAN);
                }
                belongs
            });
        }
    }
}

/// Stretches a membrane over the voids, from coarse to fine (the pull and push of Gortler and others, "The Lumigraph",
/// 1996). Every new height is a mean of known ones. Returns how many there were, or `None` if nothing else is there.
pub fn fill(heights: &mut Raster<f32>) -> Result<Option<usize>> {
    let size = heights.size();
    let voids = Vec::from_iter(places(UVec2::ZERO, size - 1).filter(|&at| heights.get(at).is_nan()));
    if voids.is_empty() {
        return Ok(Some(0));
    }
    if voids.len() == size.element_product() as usize {
        return Ok(None);
    }
    let mut coarse = Raster::from_fn((size + 1) / 2, |at| {
        let known = places(at * 2, at * 2 + 1).map(|at| heights.get(at)).filter(|height| !height.is_nan());
        let (sum, count) = known.fold((0f32, 0f32), |(sum, count), height| (sum + height, count + 1.0));
        sum / count
    })?;
    fill(&mut coarse)?;
    let coarse_steps = (coarse.size() - 1).max(UVec2::ONE).as_dvec2();
    for &at in &voids {
        heights.set(at, coarse.sample((at.as_dvec2() - 0.5) / 2.0 / coarse_steps) as f32);
    }
    for _ in 0..(VISITS / voids.len()).min(MOST_SWEEPS) {
        for &at in &voids {
            let around: f32 = SIDES.into_iter().map(|side| heights.near(at.as_ivec2() + side)).sum();
            heights.set(at, around / 4.0);
        }
    }
    Ok(Some(voids.len()))
}
