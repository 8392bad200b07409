//! Turns polygons and strips into triangles, keeping their winding.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3};

use super::fault::{Checked, Parsed};
use crate::scratch::Column;

/// Ear clipping takes quadratic time or worse on an outline that crosses itself: about a second at this size.
const MAX_CORNERS: usize = 1 << 14;

/// Faces of more than three corners, which wait so that the positions of all can be gathered at once.
///
/// Each corner has a `Value` that stays with it, such as a UV.
#[derive(Default)]
pub(super) struct Polygons<Value> {
    /// The index that each one's first triangle will have, and its number of corners.
    faces: Vec<(usize, usize)>,
    corners: Vec<u32>,
    values: Vec<Value>,
}

impl<Value: Copy> Polygons<Value> {
    /// Adds a face, for which the caller reserves `corners.len() - 2` triangles from `first_triangle` on.
    ///
    /// Either every face has values, or none has.
    pub fn add(&mut self, first_triangle: usize, corners: &[u32], values: &[Value]) -> Checked<()> {
        if corners.len() > MAX_CORNERS {
            return Err(format!("a face has {} corners, and the limit is {MAX_CORNERS}", corners.len()));
        }
        self.faces.push((first_triangle, corners.len()));
        self.corners.extend_from_slice(corners);
        self.values.extend_from_slice(values);
        Ok(())
    }

    /// Fills in the reserved triangles. Every edge of a polygon is an edge of one of them, so a closed mesh stays closed.
    pub fn triangulate(
        self,
        positions: &Column<Vec3>,
        triangles: &mut [[u32; 3]],
        values: &mut [[Value; 3]],
    ) -> Parsed<()> {
        let (points, mut start) = (positions.gather(&self.corners)?, 0);
        for (mut triangle, count) in self.faces {
            let emit = |corners: [usize; 3]| {
                triangles[triangle] = corners.map(|corner| self.corners[start + corner]);
                if !self.values.is_empty() {
                    values[triangle] = corners.map(|corner| self.values[start + corner]);
                }
                triangle += 1;
            };
            match points[start..start + count] {
                [a, b, c, d] => split_quad([a, b, c, d]).into_iter().for_each(emit),
                ref points => split_polygon(points).into_iter().for_each(emit),
            }
            start += count;
        }
        Ok(())
    }
}

/// Cuts from the first corner, unless that diagonal runs outside the quad or along its edge.
fn split_quad(points: [Vec3; 4]) -> [[usize; 3]; 2] {
    let [a, b, c, d] = points.map(|point| point.as_dvec3());
    let normal = (c - a).cross(d - b);
    if (b - a).cross(c - a).dot(normal) > 0.0 && (c - a).cross(d - a).dot(normal) > 0.0 {
        [[0, 1, 2], [0, 2, 3]]
    } else {
        [[1, 2, 3], [1, 3, 0]]
    }
}

fn split_polygon(corners: &[Vec3]) -> Vec<[usize; 3]> {
    let clipped = flatten(corners).filter(|outline| !is_convex(outline)).and_then(|outline| clip_ears(&outline));
    let whole = clipped.map(|ears| fill_gaps(ears, corners.len())).filter(|all| all.len() == corners.len() - 2);
    whole.unwrap_or_else(|| (2..corners.len()).map(|last| [0, last - 1, last]).collect())
}

/// The polygon in its own plane, where it runs counter-clockwise. `None` if it has no area or is not finite.
fn flatten(corners: &[Vec3]) -> Option<Vec<DVec2>> {
    let point = |corner: Vec3| corner.as_dvec3() - corners[0].as_dvec3();
    let area: DVec3 = corners.windows(2).map(|edge| point(edge[0]).cross(point(edge[1]))).sum();
    area.try_normalize()?;
    // Dropping an axis, unlike rotating, keeps collinear corners exactly collinear.
    let axis = area.abs().max_position();
    let project = |point: DVec3| DVec2::new(point[(axis + 1) % 3], point[(axis + 2) % 3] * area[axis].signum());
    Some(corners.iter().map(|&corner| project(point(corner))).collect())
}

/// Twice the signed area of a triangle.
fn turn(outline: &[DVec2], [a, b, c]: [usize; 3]) -> f64 {
    (outline[b] - outline[a]).perp_dot(outline[c] - outline[a])
}

fn is_convex(outline: &[DVec2]) -> bool {
    let count = outline.len();
    (0..count).all(|corner| turn(outline, [corner, (corner + 1) % count, (corner + 2) % count]) > 0.0)
}

fn clip_ears(outline: &[DVec2]) -> Option<Vec<[usize; 3]>> {
    let indices = earcutr::earcut::<f64>(bytemuck::cast_slice(outline), &[], 2).ok()?;
    // Ear clipping winds its triangles its own way.
    let mut triangles: Vec<[usize; 3]> = indices.as_chunks().0.to_vec();
    triangles.iter_mut().for_each(|triangle| triangle.sort_unstable());
    Some(triangles)
}

/// Ear clipping skips corners that lie on a line, and gives up on parts of a bent polygon whose outline crosses itself.
fn fill_gaps(mut triangles: Vec<[usize; 3]>, corner_count: usize) -> Vec<[usize; 3]> {
    // The edges that a triangle has yet to run along. They always form loops.
    let mut open: BTreeSet<(usize, usize)> = (0..corner_count).map(|from| (from, (from + 1) % corner_count)).collect();
    let cover = |open: &mut BTreeSet<_>, [a, b, c]: [usize; 3]| {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if !open.remove(&(from, to)) {
                open.insert((to, from));
            }
        }
    };
    triangles.iter().for_each(|&triangle| cover(&mut open, triangle));
    while let Some(&(a, b)) = open.first().filter(|_| triangles.len() < corner_count) {
        let Some(&(_, c)) = open.range((b, 0)..(b + 1, 0)).next() else { break };
        cover(&mut open, [a, b, c]);
        triangles.push([a, b, c]);
    }
    triangles
}

/// The triangles of a strip, in which every second one is listed backward.
pub(super) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
}
