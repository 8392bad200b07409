//! Measures how far a simplified patch is from what it was made of.
//!
//! Quadrics only rank collapses. They give a mean distance to planes, which says little about the worst point
//! and nothing about a tip that slid along its own planes or a part that vanished.

use glam::{Vec3A, Vec4};

use super::channels::{COLOR_WEIGHT, NORMAL_WEIGHT, uv_scales};
use super::collapse::Collapsed;
use super::nearest::{Foot, Surface};
use crate::bake::patch::{Attributes, Normal, Patch, Streams};
use crate::bake::weld::{Fans, edges};

/// However wrong its attributes are, a triangle counts as off by no more than this share of its size.
/// So noise and tiny UV islands cannot keep triangles that are smaller than a pixel.
const APPEARANCE_CAP: f32 = 0.5;

/// The greatest distance between the two surfaces, in either direction, with attributes counted as lengths.
pub fn deviation(before: &Patch, triangles: &[[u32; 3]], fans: &Fans, after: &Collapsed, streams: Streams) -> f32 {
    let Collapsed { patch: after, successors } = after;
    let new_triangles = after.point_triangles();
    let new_fans = Fans::new(after.points.len(), &new_triangles);
    let old = Surface::new(before, triangles, fans, before.points[0]);
    let new = Surface::new(after, &new_triangles, &new_fans, before.points[0]);
    let uv_scales = uv_scales(before, streams);
    let mut worst = 0f32;

    for wedge in &before.wedges {
        let (point, successor) = (wedge.point as usize, successors[wedge.point as usize]);
        // The group next door still draws a shared point, even if this one has no triangle left there.
        if !before.shared[point] {
            let score = |foot: Foot| {
                foot.distance_squared.max(appearance_error(&wedge.attributes, after, &foot, streams, uv_scales).powi(2))
            };
            worst = worst.max(new.least(old.positions[point], &[successor], worst, score));
        }
    }

    // New vertices may stand off the old surface, and new triangles may bridge a valley or a hole.
    let mut probe = |position: Vec3A, hints: &[u32]| {
        worst = worst.max(old.least(position, hints, worst, |foot| foot.distance_squared));
    };
    for point in 0..after.points.len() {
        if after.points[point] != before.points[point] && !new_fans.around(point as u32).is_empty() {
            probe(new.positions[point], &[point as u32]);
        }
    }
    for &points in &new_triangles {
        probe(points.iter().map(|&point| new.positions[point as usize]).sum::<Vec3A>() / 3.0, &points);
        for (a, b) in edges(points) {
            if a < b || new_fans.along(a, b, &new_triangles).nth(1).is_none() {
                probe(new.positions[a as usize].midpoint(new.positions[b as usize]), &[a, b]);
            }
        }
    }
    worst.sqrt()
}

/// How different `patch` looks from `wanted` at `foot`, as a length.
fn appearance_error(wanted: &Attributes, patch: &Patch, foot: &Foot, streams: Streams, uv_scales: [f32; 2]) -> f32 {
    let triangle = patch.triangles[foot.triangle];
    let [a, b, c] = triangle.map(|wedge| &patch.wedges[wedge as usize].attributes);
    let [at_a, at_b, at_c] = foot.barycentrics.to_array();
    let size = patch.area_normal(triangle).length().sqrt();
    if a.material != wanted.material {
        return APPEARANCE_CAP * size;
    }

    let mut error = 0f32;
    if wanted.normal != Normal::FLAT {
        let normal = (a.normal.get() * at_a + b.normal.get() * at_b + c.normal.get() * at_c).normalize_or_zero();
        error = NORMAL_WEIGHT * size * normal.distance(wanted.normal.get());
    }
    if streams.colors {
        let color = |attributes: &Attributes| Vec4::from(attributes.color.map(f32::from)) / 255.0;
        let difference = color(a) * at_a + color(b) * at_b + color(c) * at_c - color(wanted);
        error = error.max(COLOR_WEIGHT * size * difference.abs().max_element());
    }
    for set in (0..2).filter(|&set| streams.uvs[set]) {
        let [a, b, c] = [a, b, c].map(|corner| corner.uvs[set] - wanted.uvs[set]);
        error = error.max(uv_scales[set] * (a * at_a + b * at_b + c * at_c).length());
    }
    error.min(APPEARANCE_CAP * size)
}
