//! What it costs to move each point of a patch away from where it is.

use glam::DVec3;

use super::quadric::{Quadric, plane_through};
use crate::bake::patch::Patch;
use crate::bake::weld::{Fans, border_points, edges};

/// A weak pull toward where a point began. It makes every quadric solvable, and on a plane, where nothing else
/// has a cost, it takes the short edges first and keeps triangles well shaped.
const ANCHOR_WEIGHT: f64 = 1e-6;
/// Faces that meet at more than 120 degrees fold back on themselves. Their edge is an outline, like an open one.
const FOLD_COSINE: f64 = -0.5;
/// How much the plane across a sharp tip counts, beside all its other planes.
const TIP_WEIGHT: f64 = 4.0;
/// Two edges within 8 degrees of opposite are one line.
const STRAIGHT_COSINE: f64 = -0.99;
/// Bounds the work at the apex of a cone.
const MAX_SPOKES: usize = 64;

/// For each point, its quadric and the weight in that quadric.
pub fn surface_quadrics(
    patch: &Patch,
    positions: &[DVec3],
    triangles: &[[u32; 3]],
    fans: &Fans,
) -> (Vec<Quadric>, Vec<f64>) {
    // The weight starts above zero for points that have only slivers around them.
    let mut sums = vec![(Quadric::default(), 0.5); positions.len()];
    let mut add_plane = |points: &[u32], normal: DVec3, weight: f64| {
        let quadric = Quadric::of_plane(plane_through(positions[points[0] as usize], normal), weight);
        for &point in points {
            sums[point as usize].0 += quadric;
            sums[point as usize].1 += weight;
        }
    };

    let mut normals = Vec::with_capacity(triangles.len());
    for points in triangles {
        let [a, b, c] = points.map(|point| positions[point as usize]);
        let area_normal = (b - a).cross(c - a);
        normals.push(area_normal.normalize_or_zero());
        add_plane(points, normals[normals.len() - 1], area_normal.length() / 2.0);
    }

    // Most points are far from any outline or seam, and their edges need no closer look.
    let mut is_special = border_points(positions.len(), triangles);
    let mut has_wedge = vec![false; positions.len()];
    for point in patch.wedges.iter().map(|wedge| wedge.point as usize) {
        is_special[point] |= std::mem::replace(&mut has_wedge[point], true);
    }
    for (point, is_special) in is_special.iter_mut().enumerate() {
        let fan = fans.around(point as u32);
        // Two faces that are within 60 degrees of a third are no fold.
        *is_special |= fan.iter().any(|&face| normals[face as usize].dot(normals[fan[0] as usize]) < -FOLD_COSINE);
    }

    // A plane that stands upright on an outline or a seam lets points slide along it, but not leave it.
    for (triangle, &points) in triangles.iter().enumerate() {
        for (a, b) in edges(points) {
            let is_locked = patch.shared[a as usize] && patch.shared[b as usize];
            if is_locked || !(is_special[a as usize] || is_special[b as usize]) {
                continue;
            }
            let attributes = |triangle: usize, point: u32| {
                let corner =
                    usize::from(triangles[triangle][1] == point) + 2 * usize::from(triangles[triangle][2] == point);
                let attributes = &patch.wedges[patch.triangles[triangle][corner] as usize].attributes;
                (attributes.material, attributes.color, attributes.uvs, attributes.tangent.sign(), attributes.binding)
            };
            let continues_in = |other: usize| {
                other != triangle
                    && normals[triangle].dot(normals[other]) > FOLD_COSINE
                    && [a, b].iter().all(|&point| attributes(triangle, point) == attributes(other, point))
            };
            if !fans.along(a, b, triangles).any(|other| continues_in(other as usize)) {
                let along = positions[b as usize] - positions[a as usize];
                add_plane(&[a, b], along.cross(normals[triangle]).normalize_or_zero(), along.length_squared());
            }
        }
    }

    let mut spokes = Vec::new();
    for (point, sum) in sums.iter_mut().enumerate().filter(|&(point, _)| is_special[point] && !patch.shared[point]) {
        let neighbors = fans.around(point as u32).iter().flat_map(|&face| triangles[face as usize]);
        let neighbors = neighbors.filter(|&other| other as usize != point).take(MAX_SPOKES);
        spokes.clear();
        spokes.extend(neighbors.map(|other| (positions[other as usize] - positions[point]).normalize()));
        sum.0 += tip_quadric(positions[point], &spokes, sum.1);
    }

    let anchored = sums.into_iter().zip(positions);
    anchored
        .map(|((sum, weight), &position)| (sum + Quadric::of_point(position, weight * ANCHOR_WEIGHT), weight))
        .unzip()
}

/// A tip can sink along its own planes almost for free, so it gets one more, across it. `spokes` are the directions
/// of its edges, whose mean is near zero on a surface and of length 1 at the point of a needle.
fn tip_quadric(position: DVec3, spokes: &[DVec3], weight: f64) -> Quadric {
    // A straight border or crease runs through the point, and it must stay free to slide along that.
    if spokes.iter().any(|a| spokes.iter().any(|b| a.dot(*b) < STRAIGHT_COSINE)) {
        return Quadric::default();
    }
    let inward = spokes.iter().sum::<DVec3>() / spokes.len().max(1) as f64;
    Quadric::of_plane(plane_through(position, inward), weight * TIP_WEIGHT * inward.length_squared())
}
