//! Widens pieces, by moving their free points the way in which that gains the most area.
//!
//! That is outward at the rim of a leaf and around a twig, and nowhere inside a flat face.

use glam::Vec3A;

use super::coverage::Gauge;
use super::pieces::Pieces;
use crate::bake::grid::nearest;
use crate::bake::patch::Patch;

/// The most by which lost area is multiplied, to make up for the pieces that cannot grow enough.
const MOST_RESTORED: f32 = 3.0;
/// A loss of less than this share of the coverage is left, so that a solid surface is not roughened for nothing.
const TOLERANCE: f32 = 0.004;
const REFINEMENTS: usize = 2;
/// The greatest coordinate that a pack can hold, with room for rounding.
const FARTHEST: f32 = ((1 << 23) - 2) as f32;

/// Has `patch` cover as much as the `former` triangles of `pieces` did. Each piece grows toward its entry in `due_areas`,
/// and no point moves farther than `most`.
pub fn grow(patch: &mut Patch, pieces: &Pieces, former: &[[u32; 3]], due_areas: &[f32], most: f32, opacity: f32) {
    let triangles = patch.point_triangles();
    let positions = Vec::from_iter(patch.points.iter().map(|&point| (point - pieces.origin).as_vec3a()));
    let (mut gradients, mut lengths) = (vec![Vec3A::ZERO; positions.len()], vec![0.0; positions.len()]);
    for points in &triangles {
        let [a, b, c] = points.map(|point| positions[point as usize]);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for (&point, opposite) in points.iter().zip([c - b, a - c, b - a]) {
            gradients[point as usize] += normal.cross(opposite) / 2.0;
            lengths[point as usize] += opposite.length() / 2.0;
        }
    }
    // Each is of length 1 at a lone corner, and shorter where the triangles around it pull against each other.
    let direction =
        |point: usize| if patch.shared[point] { Vec3A::ZERO } else { gradients[point] / f32::max(lengths[point], 1.0) };
    let directions = Vec::from_iter((0..positions.len()).map(direction));
    let moved = |distances: &[f32]| {
        let moves =
            directions.iter().zip(&pieces.of_point).map(|(&direction, &piece)| direction * distances[piece as usize]);
        Vec::from_iter(positions.iter().zip(moves).map(|(&position, by)| position + by))
    };
    let areas_at = |positions: &[Vec3A]| {
        let mut areas = vec![0.0; due_areas.len()];
        for points in &triangles {
            let [a, b, c] = points.map(|point| positions[point as usize]);
            areas[pieces.of_point[points[0] as usize] as usize] += (b - a).cross(c - a).length() / 2.0;
        }
        areas
    };

    // A piece's area is about a parabola in the distance.
    let most = most.max(1.0);
    let (areas, largest) = (areas_at(&positions), areas_at(&moved(&vec![most; due_areas.len()])));
    let mut slopes = vec![0.0; due_areas.len()];
    for ((gradient, &direction), &piece) in gradients.iter().zip(&directions).zip(&pieces.of_point) {
        slopes[piece as usize] += gradient.dot(direction) * most;
    }
    let restoring = |share: f32| {
        let distance = |piece: usize| {
            let (lost, slope): (f32, f32) = (due_areas[piece] - areas[piece], slopes[piece]);
            let (gain, bend) =
                (lost.min(0.0) + lost.max(0.0) * share, f32::max(largest[piece] - areas[piece] - slope, 0.0));
            let divisor = slope + (slope * slope + 4.0 * bend * gain).max(0.0).sqrt();
            most * (2.0 * gain / divisor.max(1.0)).clamp(-1.0, 1.0)
        };
        moved(&Vec::from_iter((0..due_areas.len()).map(distance)))
    };

    let gauge = Gauge::around(&pieces.positions, most, opacity);
    let share = gauge.coverage(&pieces.positions, former).map_or(1.0, |wanted| {
        solve(|share| Some(gauge.coverage(&restoring(share), &triangles)? / wanted - 1.0)).unwrap_or(1.0)
    });
    for ((point, grown), position) in patch.points.iter_mut().zip(restoring(share)).zip(&positions) {
        if grown != *position {
            *point = nearest(
                (pieces.origin.as_dvec3() + grown.as_dvec3())
                    .clamp(Vec3A::splat(-FARTHEST).as_dvec3(), Vec3A::splat(FARTHEST).as_dvec3()),
            );
        }
    }
}

/// The share of the lost area at which the `excess` of coverage is zero, by secants from a share of zero.
fn solve(excess: impl Fn(f32) -> Option<f32>) -> Option<f32> {
    let shortfall = -excess(0.0)?;
    if shortfall < TOLERANCE {
        return Some(0.0);
    }
    (0..REFINEMENTS).try_fold(1.0, |share, _| {
        Some((share * shortfall / (excess(share)? + shortfall).max(f32::EPSILON)).min(MOST_RESTORED))
    })
}
