//! Turns polygons and strips into triangles, keeping their winding.

use glam::{DVec2, DVec3, Vec3};

use super::fault::Checked;

/// Ear clipping takes quadratic time or worse on an outline that crosses itself: about a second at this size.
const MAX_CORNERS: usize = 1 << 14;

/// Emits the `corners.len() - 2` triangles of a polygon, as indices into `corners`.
///
/// Callers rely on that count. Where a polygon needs fewer, the rest have no area, and the baker drops them.
#[inline]
pub(super) fn triangulate(corners: &[u32], positions: &[Vec3], mut emit: impl FnMut([usize; 3])) -> Checked<()> {
    match *corners {
        [] | [_] | [_, _] => {}
        [_, _, _] => emit([0, 1, 2]),
        [a, b, c, d] => split_quad([a, b, c, d].map(|corner| positions[corner as usize])).into_iter().for_each(emit),
        _ if corners.len() <= MAX_CORNERS => split_polygon(corners, positions).into_iter().for_each(emit),
        _ => return Err(format!("a face has {} corners, and the limit is {MAX_CORNERS}", corners.len())),
    }
    Ok(())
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

fn split_polygon(corners: &[u32], positions: &[Vec3]) -> Vec<[usize; 3]> {
    let clipped = flatten(corners, positions).filter(|outline| !is_convex(outline)).and_then(|at| clip_ears(&at));
    let mut triangles = clipped.unwrap_or_else(|| (2..corners.len()).map(|last| [0, last - 1, last]).collect());
    triangles.resize(corners.len() - 2, [0; 3]);
    triangles
}

/// The polygon in its own plane, where it runs counter-clockwise. `None` if it has no area or is not finite.
fn flatten(corners: &[u32], positions: &[Vec3]) -> Option<Vec<DVec2>> {
    let point = |corner: u32| positions[corner as usize].as_dvec3() - positions[corners[0] as usize].as_dvec3();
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
    let wind = |&[a, b, c]: &[usize; 3]| if turn(outline, [a, b, c]) < 0.0 { [a, c, b] } else { [a, b, c] };
    Some(indices.as_chunks().0.iter().map(wind).collect())
}

/// The triangles of a strip, in which every second one is listed backward.
pub(super) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(3).enumerate().map(|(index, three)| [three[0], three[1 + index % 2], three[2 - index % 2]])
}
