//! Finds the triangle of a patch that is nearest to a point.

use std::cell::Cell;

use glam::{IVec3, Vec3A};

use crate::bake::patch::Patch;
use crate::bake::weld::Fans;

/// Triangles come in the order of their clusters, so a run of them is compact enough to share a box.
const RUN: usize = 16;
/// A point with more triangles than this, such as a cone's tip, is no hint: every search would go through them all.
const CROWDED: usize = 64;

pub struct Surface<'a> {
    /// Relative to an origin nearby, for precision.
    pub positions: Vec<Vec3A>,
    pub triangles: &'a [[u32; 3]],
    pub fans: &'a Fans,
    run_boxes: Vec<(Vec3A, Vec3A)>,
}

/// The point of a triangle that is nearest to some other point.
pub struct Foot {
    pub triangle: usize,
    pub barycentrics: Vec3A,
    pub distance_squared: f32,
}

impl Foot {
    /// The corners are from the other point.
    fn at(triangle: usize, [a, b, c]: [Vec3A; 3], barycentrics: Vec3A) -> Self {
        let offset = a * barycentrics.x + b * barycentrics.y + c * barycentrics.z;
        Self { triangle, barycentrics, distance_squared: offset.length_squared() }
    }
}

impl<'a> Surface<'a> {
    pub fn new(patch: &Patch, triangles: &'a [[u32; 3]], fans: &'a Fans, origin: IVec3) -> Self {
        Self::of_positions(patch.points.iter().map(|&point| (point - origin).as_vec3a()).collect(), triangles, fans)
    }

    pub fn of_positions(positions: Vec<Vec3A>, triangles: &'a [[u32; 3]], fans: &'a Fans) -> Self {
        let run_boxes = triangles.chunks(RUN).map(|run| bounding_box(&positions, run.as_flattened())).collect();
        Self { positions, triangles, fans, run_boxes }
    }

    /// The least `score` that any triangle gives `point`, or the first that is no more than `enough`.
    ///
    /// A score is at least the squared distance. The triangles around the `hints` are tried first, and nearly
    /// always settle it, because the callers want only the greatest result over many points.
    pub fn least(&self, point: Vec3A, hints: &[u32], enough: f32, score: impl Fn(Foot) -> f32) -> f32 {
        let mut near = hints.iter().map(|&hint| self.fans.around(hint)).filter(|fan| fan.len() <= CROWDED).flatten();
        // Mostly the point lies over one of them, which is much quicker to find than the nearest edge of each.
        let mut over = near.clone().filter_map(|&triangle| self.foot_inside(triangle as usize, point));
        if let Some(least) = over.find(|foot| foot.distance_squared <= enough).map(&score).filter(|it| *it <= enough) {
            return least;
        }
        let mut best = f32::INFINITY;
        let is_settled_by = |triangle: usize, best: &mut f32| {
            let foot = self.foot(triangle, point);
            if foot.distance_squared < *best {
                *best = best.min(score(foot));
            }
            *best <= enough
        };
        if near.any(|&triangle| is_settled_by(triangle as usize, &mut best)) {
            return best;
        }
        let distance_squared = |(low, high): (Vec3A, Vec3A)| point.distance_squared(point.max(low).min(high));
        for (run, &run_box) in self.run_boxes.iter().enumerate() {
            if distance_squared(run_box) >= best {
                continue;
            }
            for triangle in run * RUN..self.triangles.len().min((run + 1) * RUN) {
                let is_near = distance_squared(bounding_box(&self.positions, &self.triangles[triangle])) < best;
                if is_near && is_settled_by(triangle, &mut best) {
                    return best;
                }
            }
        }
        best
    }

    /// The foot that is nearest to `point`, or `None` if there is one within `reach`.
    pub fn nearest_beyond(&self, point: Vec3A, hints: &[u32], reach: f32) -> Option<Foot> {
        let nearest = Cell::new(None);
        // Only a foot that is nearer than all before it is scored.
        let least = self.least(point, hints, reach * reach, |foot| {
            let distance_squared = foot.distance_squared;
            nearest.set(Some(foot));
            distance_squared
        });
        nearest.into_inner().filter(|_| least > reach * reach)
    }

    #[inline(always)]
    fn corners_from(&self, triangle: usize, point: Vec3A) -> [Vec3A; 3] {
        let ([a, b, c], at) = (self.triangles[triangle], |corner: u32| self.positions[corner as usize] - point);
        [at(a), at(b), at(c)]
    }

    /// `None` unless the point lies over the triangle.
    #[inline(always)]
    fn foot_inside(&self, triangle: usize, point: Vec3A) -> Option<Foot> {
        let corners @ [a, b, c] = self.corners_from(triangle, point);
        let normal = (b - a).cross(c - a);
        let areas = glam::Mat3A::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose() * normal;
        areas.cmpgt(Vec3A::ZERO).all().then(|| Foot::at(triangle, corners, areas / areas.element_sum()))
    }

    pub fn foot(&self, triangle: usize, point: Vec3A) -> Foot {
        if let Some(foot) = self.foot_inside(triangle, point) {
            return foot;
        }
        let corners @ [a, b, c] = self.corners_from(triangle, point);
        // The three edges at once, one in each lane.
        let starts = glam::Mat3A::from_cols(a, b, c).transpose();
        let sides = glam::Mat3A::from_cols(b - a, c - b, a - c).transpose();
        let dots = |u: glam::Mat3A, v: glam::Mat3A| u.x_axis * v.x_axis + u.y_axis * v.y_axis + u.z_axis * v.z_axis;
        let (toward, lengths) = (-dots(starts, sides), dots(sides, sides).max(Vec3A::splat(f32::MIN_POSITIVE)));
        let along = (toward / lengths).clamp(Vec3A::ZERO, Vec3A::ONE);
        let edge = (dots(starts, starts) + along * (along * lengths - 2.0 * toward)).min_position();
        Foot::at(triangle, corners, Vec3A::AXES[edge].lerp(Vec3A::AXES[(edge + 1) % 3], along[edge]))
    }
}

fn bounding_box(positions: &[Vec3A], points: &[u32]) -> (Vec3A, Vec3A) {
    let corners = points.iter().map(|&point| positions[point as usize]);
    corners.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(low, high), corner| (low.min(corner), high.max(corner)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bake::tests::shapes::noise;

    #[test]
    fn a_search_from_a_cones_tip_finds_what_trying_every_triangle_finds() {
        let rim = (0..500).map(|at| glam::Vec2::from_angle(at as f32 * std::f32::consts::TAU / 500.0).extend(0.0));
        let triangles = Vec::from_iter((0..500).map(|at| [500, at, (at + 1) % 500]));
        let fans = Fans::new(501, &triangles);
        let cone = Surface::of_positions(rim.map(Vec3A::from).chain([Vec3A::Z]).collect(), &triangles, &fans);
        for seed in 0..100 {
            let point = Vec3A::from([0, 1, 2].map(|axis| 2.0 * noise(seed, axis) - 1.0));
            let all = (0..500).map(|triangle| cone.foot(triangle, point).distance_squared);
            let least = all.min_by(f32::total_cmp).unwrap();
            for hints in [&[500][..], &[500, seed]] {
                assert!((cone.least(point, hints, 0.0, |foot| foot.distance_squared) - least).abs() < 1e-6);
            }
        }
    }
}
