//! A tree of boxes over a mesh's vertices, which finds the farthest one in a direction without visiting the rest.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Reach;
use crate::{Bounds, Mesh};

const POINTS_PER_LEAF: usize = 64;

/// Sorting vertices costs about as much as this many instances that each visit all of them.
const USES_WORTH_SORTING: usize = 16;

/// Holds the finite vertices that triangles use, relative to the mesh's origin.
pub(super) struct BoxTree {
    origin: DVec3,
    points: Vec<Vec3>,
    /// The lowest and highest corners. Level 0 has a box for each leaf, and each further level one for two below.
    levels: Vec<Vec<[Vec3; 2]>>,
}

impl BoxTree {
    /// A tree for a mesh that `uses` instances place.
    pub fn new(mesh: &Mesh, uses: usize) -> Self {
        let is_used: Vec<_> = mesh.positions.par_iter().map(|_| AtomicBool::new(false)).collect();
        mesh.triangles.par_iter().for_each(|triangle| {
            triangle.iter().for_each(|&vertex| is_used[vertex as usize].store(true, Relaxed));
        });
        let vertices = mesh.positions.par_iter().zip(is_used);
        let mut points: Vec<Vec3> =
            vertices.filter_map(|(&point, used)| (used.into_inner() && point.is_finite()).then_some(point)).collect();
        if uses >= USES_WORTH_SORTING {
            sort_spatially(&mut points);
        }

        let mut levels: Vec<Vec<_>> = vec![points.par_chunks(POINTS_PER_LEAF).map(enclose).collect()];
        while let Some(level) = levels.last().filter(|level| level.len() > 1) {
            levels.push(level.chunks(2).map(|pair| enclose(pair.as_flattened())).collect());
        }
        Self { origin: mesh.origin, points, levels }
    }

    fn descend(&self, level: usize, node: usize, direction: DVec3, offset: f64, mut best: f64) -> f64 {
        if level == 0 {
            let leaf = self.points[node * POINTS_PER_LEAF..].iter().take(POINTS_PER_LEAF);
            return leaf.map(|point| offset + point.as_dvec3().dot(direction)).fold(best, f64::max);
        }
        let mut children = [2 * node, 2 * node + 1].map(|child| (child, self.box_limit(level - 1, child, direction)));
        if children[1].1 > children[0].1 {
            children.swap(0, 1);
        }
        for (child, limit) in children {
            if offset + limit > best {
                best = self.descend(level - 1, child, direction, offset, best);
            }
        }
        best
    }

    fn box_limit(&self, level: usize, node: usize, direction: DVec3) -> f64 {
        self.levels[level].get(node).map_or(f64::NEG_INFINITY, |[low, high]| {
            Bounds { min: low.as_dvec3(), max: high.as_dvec3() }.reach(direction)
        })
    }
}

impl Reach for BoxTree {
    fn origin(&self) -> DVec3 {
        self.origin
    }

    fn limit(&self, direction: DVec3) -> f64 {
        self.box_limit(self.levels.len() - 1, 0, direction)
    }

    fn reach(&self, direction: DVec3, offset: f64, best: f64) -> f64 {
        self.descend(self.levels.len() - 1, 0, direction, offset, best)
    }
}

fn enclose(points: &[Vec3]) -> [Vec3; 2] {
    points.iter().fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], &point| [low.min(point), high.max(point)])
}

/// Splits along the longest side wherever the tree does, so that its boxes are small.
fn sort_spatially(points: &mut [Vec3]) {
    if points.len() > POINTS_PER_LEAF {
        let [low, high] = enclose(points);
        let (axis, middle) = ((high - low).max_position(), points.len().next_power_of_two() / 2);
        points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
        let (left, right) = points.split_at_mut(middle);
        rayon::join(|| sort_spatially(left), || sort_spatially(right));
    }
}
