//! From a landscape's patches to clusters, and to how far those lie from the patch that they refine.

use glam::{DVec2, IVec2, IVec3, Vec3, Vec3Swizzles};

use super::Raster;
use super::diamond::{PATCH_STEPS, Patch, PatchPage, span_of};
use super::ground::normal_among;
use crate::pack::{ClusterCodes, ClusterGeometry};

/// A patch is halved so often into clusters, and each of those so often into triangles.
pub const CLUSTER_HALVINGS: [u32; 2] = [3, 7];
/// A cluster's points lie on a lattice with so many steps a side.
const LATTICE: i32 = 16;
/// A triangle gets the second material slot if its normal, or that of a corner, has a smaller y.
const STEEP: f32 = std::f32::consts::FRAC_1_SQRT_2;

/// Heights, and how they lie on a mesh's grid.
pub struct Terrain {
    pub heights: Raster<f32>,
    pub spacing: DVec2,
    pub grid_step: f64,
}

/// Of one page, in the world's units.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Measure {
    pub low: f32,
    pub high: f32,
    /// The farthest that one of its points lies above or below the patch that it refines.
    pub deviation: f32,
}

impl Terrain {
    pub fn last(&self) -> IVec2 {
        self.heights.size().as_ivec2() - 1
    }

    /// The grid's middle is the landscape's.
    pub fn on_grid(&self, at: IVec2, height: f32) -> IVec3 {
        let point = (at.min(self.last()).as_dvec2() - self.last().as_dvec2() / 2.0) * self.spacing;
        (point.extend(height.into()) / self.grid_step).round().as_ivec3().xzy()
    }

    pub fn measure(&self, page: &PatchPage) -> Measure {
        const ROW: usize = PATCH_STEPS as usize + 1;
        let (apex, ends, last) =
            (page.patches[0].ends[0], [page.patches[0].ends[1], page.patches[1].ends[0]], self.last());
        let [across, down] = ends.map(|end| (end - apex) / PATCH_STEPS);
        let mut measure = Measure { low: f32::INFINITY, high: f32::NEG_INFINITY, deviation: 0.0 };
        let mut above = [(IVec2::ZERO, 0.0); ROW];
        for row in 0..=PATCH_STEPS {
            let mut points = above;
            for column in 0..=PATCH_STEPS - row {
                let at = (apex + across * column + down * row).min(last);
                let height = self.heights.near(at);
                points[column as usize] = (at, height);
                (measure.low, measure.high) = (measure.low.min(height), measure.high.max(height));
            }
            // Each cell of the patch gains a point in the middle of its diagonal.
            for column in 0..if row > 0 { PATCH_STEPS - row + 1 } else { 0 } {
                let side = ((column + row - 1) % 2) as usize;
                let ((from, start), (to, end)) = (above[column as usize + side], points[column as usize + 1 - side]);
                let at = (apex + across * column + down * row + (across - down) / 2).min(last);
                let (height, way) = (self.heights.near(at), (to - from).as_vec2());
                let share = if at * 2 == from + to {
                    0.5
                } else {
                    (at - from).as_vec2().dot(way) / way.length_squared().max(1.0)
                };
                measure.deviation = measure.deviation.max((start + (end - start) * share - height).abs());
                (measure.low, measure.high) = (measure.low.min(height), measure.high.max(height));
            }
            above = points;
        }
        measure
    }

    /// Of at most 128 triangles that fill their box's lattice. It has no normals, since shading reads them from a map.
    pub fn cluster(&self, triangles: &[Patch]) -> ClusterCodes {
        let ([low, high], last, spacing) = (span_of(triangles), self.last(), self.spacing.as_vec2());
        let step = (high - low).max_element() / LATTICE;
        let index_of = |at: IVec2| ((at - low) / step).dot(IVec2::new(1, LATTICE + 1)) as usize;
        let mut points = [None::<(IVec3, bool)>; (LATTICE as usize + 1).pow(2)];
        let mut point = |at: IVec2| {
            *points[index_of(at)].get_or_insert_with(|| {
                (self.on_grid(at, self.heights.near(at)), normal_among(&self.heights, spacing, at, step).y < STEEP)
            })
        };
        let mut kept = Vec::with_capacity(triangles.len());
        for triangle in triangles {
            let [a, b, c] = triangle.corners().map(|corner| corner.min(last));
            if (b - a).perp_dot(c - a) != 0 {
                let corners = triangle.corners().map(&mut point);
                let [a, b, c]: [Vec3; 3] = corners.map(|(position, _)| position.as_vec3());
                let is_steep =
                    corners.iter().any(|corner| corner.1) || (b - a).cross(c - a).normalize_or_zero().y < STEEP;
                kept.push((is_steep, triangle.corners()));
            }
        }
        if kept.is_empty() {
            kept.push((false, [triangles[0].apex; 3]));
        }
        kept.sort_by_key(|(is_steep, _)| *is_steep);

        let (mut geometry, mut numbers) = (ClusterGeometry::default(), [None::<u8>; (LATTICE as usize + 1).pow(2)]);
        for (is_steep, corners) in kept {
            geometry.material_slots.push(is_steep.into());
            geometry.triangles.push(corners.map(|corner| {
                *numbers[index_of(corner)].get_or_insert_with(|| {
                    geometry.positions.push(point(corner).0);
                    geometry.positions.len() as u8 - 1
                })
            }));
        }
        geometry.quantize()
    }
}
