//! Measures how much of the picture some triangles cover, on average over all directions.

use glam::{Quat, Vec2, Vec3A};

const VIEWS: usize = 16;
/// Each view has a square of so many rays a side.
const SIDE: usize = 40;
/// With fewer hits than this in all, nothing is known about how the triangles overlap.
const LEAST_HITS: f32 = 256.0;
const GOLDEN_ANGLE: f32 = 2.399_963;

pub struct Gauge {
    views: [View; VIEWS],
    opacity: f32,
}

/// A parallel projection onto the square of rays.
struct View {
    axes: [Vec3A; 2],
    corner: Vec2,
    spacing: Vec2,
}

impl Gauge {
    /// For triangles within `margin` of `positions`, each of which stops the share `opacity` of what reaches it.
    pub fn around(positions: &[Vec3A], margin: f32, opacity: f32) -> Self {
        let view = |index: usize| {
            // They spiral over a half sphere. Each is rolled, so that no row of rays runs along a row of bars.
            let (around, tilt) = (GOLDEN_ANGLE * index as f32, ((index as f32 + 0.5) / VIEWS as f32).asin());
            let turn =
                Quat::from_rotation_y(around) * Quat::from_rotation_x(tilt) * Quat::from_rotation_z(around + 0.3);
            let axes = [turn * Vec3A::X, turn * Vec3A::Y];
            let places = positions.iter().map(|position| Vec2::new(position.dot(axes[0]), position.dot(axes[1])));
            let (low, high) = places.fold((Vec2::MAX, Vec2::MIN), |(low, high), at| (low.min(at), high.max(at)));
            View { axes, corner: low - margin, spacing: (high - low + 2.0 * margin) / (SIDE - 1) as f32 }
        };
        Self { views: std::array::from_fn(view), opacity }
    }

    /// In square steps, or `None` if they are too sparse to tell.
    ///
    /// The areas that they project are exact. Rays only find the share of those that is hidden, which varies far less.
    pub fn coverage(&self, positions: &[Vec3A], triangles: &[[u32; 3]]) -> Option<f32> {
        let (mut projected, mut met, mut stopped, mut all_hits) = (0.0, 0.0, 0.0, 0.0);
        let mut places = Vec::with_capacity(positions.len());
        for View { axes, corner, spacing } in &self.views {
            places.clear();
            places
                .extend(positions.iter().map(|at| (Vec2::new(at.dot(axes[0]), at.dot(axes[1])) - *corner) / *spacing));
            let (mut light, mut hits, mut area) = ([1f32; SIDE * SIDE], 0.0, 0.0);
            for points in triangles {
                let [a, b, c] = [0, 1, 2].map(|at| places[points[at] as usize]);
                area += (b - a).perp_dot(c - a).abs() / 2.0;
                visit_rays([a, b, c], |ray| (light[ray], hits) = (light[ray] * (1.0 - self.opacity), hits + 1.0));
            }
            let cell = spacing.element_product();
            stopped += cell * light.iter().map(|light| 1.0 - light).sum::<f32>();
            (projected, met, all_hits) = (projected + cell * area, met + cell * hits, all_hits + hits);
        }
        (all_hits >= LEAST_HITS).then(|| projected * (stopped / met) / VIEWS as f32)
    }
}

/// Visits the rays that meet a triangle, row by row.
fn visit_rays([a, b, c]: [Vec2; 3], mut visit: impl FnMut(usize)) {
    let next = |coordinate: f32| ((coordinate + 1.0) as usize).min(SIDE);
    for row in next(a.y.min(b.y).min(c.y))..next(a.y.max(b.y).max(c.y)) {
        let (y, mut left, mut right) = (row as f32, f32::MAX, f32::MIN);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            if (from.y < y) != (to.y < y) {
                let x = from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
                (left, right) = (left.min(x), right.max(x));
            }
        }
        (next(left)..next(right)).for_each(|column| visit(row * SIDE + column));
    }
}
