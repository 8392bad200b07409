//! Values all over the sphere, in rows of latitude from the top down.

use std::f32::consts::PI;

use glam::{IVec2, UVec2};
use rayon::prelude::*;

pub struct Globe<T> {
    pub size: UVec2,
    pub texels: Vec<T>,
}

impl<T: Copy + Send + Sync> Globe<T> {
    pub fn from_fn(size: UVec2, texel: impl Fn(IVec2) -> T + Sync) -> Self {
        let at_index = |index: u32| texel(UVec2::new(index % size.x, index / size.x).as_ivec2());
        Self { size, texels: (0..size.element_product()).into_par_iter().map(at_index).collect() }
    }

    pub fn row(&self, y: u32) -> &[T] {
        &self.texels[(y * self.size.x) as usize..][..self.size.x as usize]
    }

    /// Columns go on around the sphere, and rows go over the poles and down the far side.
    pub fn at(&self, place: IVec2) -> T {
        let size = self.size.as_ivec2();
        let (x, y) = match place.y {
            y if y < 0 => (place.x + size.x / 2, -1 - y),
            y if y >= size.y => (place.x + size.x / 2, 2 * size.y - 1 - y),
            y => (place.x, y),
        };
        self.texels[(y * size.x + x.rem_euclid(size.x)) as usize]
    }

    /// Row by row, with `border` more texels on each side.
    pub fn bordered(&self, border: u32) -> impl Iterator<Item = T> {
        let (start, end) = (-(border as i32), (self.size + border).as_ivec2());
        (start..end.y).flat_map(move |y| (start..end.x).map(move |x| self.at(IVec2::new(x, y))))
    }

    /// The angle from the top to the middle of a row.
    pub fn polar_angle(&self, y: u32) -> f32 {
        (y as f32 + 0.5) * PI / self.size.y as f32
    }
}
