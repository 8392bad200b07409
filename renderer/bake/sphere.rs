//! Bounding spheres that still contain their contents after the GPU has rounded its arithmetic to f32.

use glam::{Vec3, Vec4};

const RELATIVE_MARGIN: f32 = 2e-5;
/// A few units in the last place of the centre's coordinates.
const COORDINATE_MARGIN: f32 = 4.0 * f32::EPSILON;

/// A sphere around `spheres`, with a margin. Each is a centre and a radius, and there is at least one.
///
/// LOD spheres nest through every level, so slack compounds, and it pays to refine the centre: it moves by ever
/// smaller steps toward whatever lies farthest (Bădoiu and Clarkson, "Smaller core-sets for balls", 2003).
pub fn around_spheres(spheres: &[Vec4]) -> Vec4 {
    const STEPS: u32 = 24;
    let mut center = box_center(spheres.iter().copied());
    let mut best = center.extend(f32::INFINITY);
    for step in 0..STEPS {
        let reaches = spheres.iter().map(|sphere| (center.distance(sphere.truncate()) + sphere.w, sphere.truncate()));
        let (radius, farthest) = reaches.fold((0.0, center), |a, b| if b.0 > a.0 { b } else { a });
        if radius < best.w {
            best = center.extend(radius);
        }
        center += (farthest - center) / (step + 8) as f32;
    }
    with_margin(best)
}

/// A sphere around at least one point, with a margin.
pub fn around_points(points: impl Iterator<Item = Vec3> + Clone) -> Vec4 {
    let center = box_center(points.clone().map(|point| point.extend(0.0)));
    with_margin(center.extend(points.map(|point| point.distance_squared(center)).fold(0.0, f32::max).sqrt()))
}

fn box_center(spheres: impl Iterator<Item = Vec4>) -> Vec3 {
    let (low, high) = spheres.fold((Vec4::INFINITY, Vec4::NEG_INFINITY), |(low, high), sphere| {
        (low.min(sphere - sphere.w), high.max(sphere + sphere.w))
    });
    (low + high).truncate() / 2.0
}

fn with_margin(sphere: Vec4) -> Vec4 {
    let margin = sphere.w * RELATIVE_MARGIN + sphere.truncate().abs().max_element() * COORDINATE_MARGIN;
    sphere.with_w(sphere.w + margin)
}
