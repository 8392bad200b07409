//! Where a model's landscapes lie: for framing them, and for cameras that keep to the ground.

use grainwork::glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use grainwork::{Camera, Landscape, ModelLandscape};

/// The most heights along a side that an outline takes.
const OUTLINE_SIDE: u32 = 129;
/// Each step along a line of sight is so many times as far out as the last.
const STEP_GROWTH: f64 = 1.02;

/// Points spread evenly over each of them, edges included.
pub fn outline(landscapes: &[ModelLandscape]) -> Vec<DVec3> {
    let mut points = Vec::new();
    for ModelLandscape { landscape, .. } in landscapes {
        let counts = landscape.heights.size().clamp(UVec2::splat(2), UVec2::splat(OUTLINE_SIDE));
        points.extend((0..counts.element_product()).map(|index| {
            let share = UVec2::new(index % counts.x, index / counts.x).as_dvec2() / (counts - 1).as_dvec2();
            on_ground(landscape, landscape.origin.xz() + share * landscape.size)
        }));
    }
    points
}

/// The point of a landscape at this x and z.
pub fn on_ground<M>(landscape: &Landscape<M>, point: DVec2) -> DVec3 {
    DVec3::new(point.x, landscape.height_at(point), point.y)
}

/// About how far ahead a camera's axis meets any of them, if it does so from above and within `reach`.
pub fn distance_ahead(landscapes: &[ModelLandscape], camera: &Camera, reach: f64) -> Option<f64> {
    let is_buried = |distance: f64| {
        let point = camera.position + camera.forward() * distance;
        let mut all = landscapes.iter().map(|named| &named.landscape);
        all.any(|landscape| landscape.contains(point.xz()) && point.y <= landscape.height_at(point.xz()))
    };
    // From a hundred-thousandth of the reach.
    let mut steps = (0..=580).rev().map(|step: i32| reach / STEP_GROWTH.powi(step));
    steps.find(|&distance| is_buried(distance)).filter(|_| !is_buried(0.0))
}
