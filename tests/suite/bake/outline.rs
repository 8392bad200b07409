//! Outlines of triangles under a parallel projection, from a brute-force rasteriser.

use grainwork::Bounds;
use grainwork::glam::{DQuat, DVec2, IVec2};

use super::distance::Triangle;

/// Distances are looked for up to this many pixels, and pictures have a border as wide.
const SEARCH_RADIUS: i32 = 40;

pub struct Silhouette {
    side: i32,
    covered: Vec<bool>,
}

impl Silhouette {
    /// Draws `triangles`, which lie within `bounds`, with square pixels of side `pixel`.
    pub fn new(triangles: &[Triangle], bounds: Bounds, rotation: DQuat, pixel: f64) -> Self {
        let side = (bounds.size().length() / pixel) as i32 + 2 * SEARCH_RADIUS + 6;
        let mut covered = vec![false; (side * side) as usize];
        for triangle in triangles {
            let [a, b, c] =
                triangle.map(|p| (rotation * (p - bounds.center())).truncate() / pixel + f64::from(side) / 2.0);
            let (low, high) = (a.min(b).min(c).as_ivec2(), a.max(b).max(c).as_ivec2());
            for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
                let center = DVec2::new(x.into(), y.into()) + 0.5;
                let [u, v, w] = [(a, b), (b, c), (c, a)].map(|(from, to)| (from - center).perp_dot(to - center));
                covered[(y * side + x) as usize] |=
                    u + v + w != 0.0 && (u.min(v).min(w) >= 0.0 || u.max(v).max(w) <= 0.0);
            }
        }
        Self { side, covered }
    }

    fn covers(&self, pixel: IVec2) -> bool {
        self.covered[(pixel.y * self.side + pixel.x) as usize]
    }

    /// Whether a pixel is covered and has a neighbour that is not. The rims of holes count too.
    fn is_outline(&self, pixel: IVec2) -> bool {
        self.covers(pixel)
            && [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].iter().any(|step| !self.covers(pixel + step))
    }

    /// For each pixel of this outline, how far away the nearest pixel of the other is.
    pub fn distances_to(&self, other: &Self) -> Vec<f64> {
        let square = |low: i32, high: i32| (low..=high).flat_map(move |y| (low..=high).map(move |x| IVec2::new(x, y)));
        let mut offsets: Vec<IVec2> = square(-SEARCH_RADIUS, SEARCH_RADIUS).collect();
        offsets.sort_by_key(|offset| offset.length_squared());
        let distance = |pixel: IVec2| {
            let nearest = offsets.iter().find(|&offset| other.is_outline(pixel + offset));
            nearest.map_or(f64::INFINITY, |offset| offset.as_dvec2().length())
        };
        square(0, self.side - 1).filter(|&pixel| self.is_outline(pixel)).map(distance).collect()
    }
}
