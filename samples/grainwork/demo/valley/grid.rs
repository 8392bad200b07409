//! Values over the whole of the valley's square, worked out on all cores.

use grainwork::Raster;
use grainwork::glam::{FloatExt, IVec2, UVec2, Vec2};
use rayon::prelude::*;

/// In metres. The square's middle is the world's origin.
pub const SIDE: f32 = 16_000.0;

/// A value at each corner of so many cells a side.
#[derive(Clone)]
pub struct Grid {
    pub cells: i32,
    values: Vec<f32>,
}

impl Grid {
    /// `value` is given the column and the row, and the world's x and z there.
    pub fn from_fn(cells: i32, value: impl Fn(IVec2, Vec2) -> f32 + Sync) -> Self {
        let corners = (0..(cells + 1).pow(2)).into_par_iter().map(|index| {
            let corner = IVec2::new(index % (cells + 1), index / (cells + 1));
            value(corner, corner.as_vec2() * (SIDE / cells as f32) - SIDE / 2.0)
        });
        Self { cells, values: corners.collect() }
    }

    pub fn spacing(&self) -> f32 {
        SIDE / self.cells as f32
    }

    /// Beyond its edge, the value at the edge.
    pub fn get(&self, corner: IVec2) -> f32 {
        self.values[(corner.y.clamp(0, self.cells) * (self.cells + 1) + corner.x.clamp(0, self.cells)) as usize]
    }

    /// Blends the four values around an x and z of the world.
    pub fn sample(&self, at: Vec2) -> f32 {
        let point = (at + SIDE / 2.0) / self.spacing();
        let (corner, far) = (point.floor().as_ivec2(), point - point.floor());
        let row = |y: i32| self.get(corner + IVec2::new(0, y)).lerp(self.get(corner + IVec2::new(1, y)), far.x);
        row(0).lerp(row(1), far.y)
    }

    /// The rise for each metre along x and z, between the values that lie `reach` columns and rows away.
    pub fn gradient(&self, corner: IVec2, reach: i32) -> Vec2 {
        let rise = |axis: IVec2| self.get(corner + axis * reach) - self.get(corner - axis * reach);
        Vec2::new(rise(IVec2::X), rise(IVec2::Y)) / (2.0 * reach as f32 * self.spacing())
    }

    /// With twice the cells a side, along Catmull-Rom splines.
    pub fn doubled(&self) -> Self {
        fn spline(place: i32, value: impl Fn(i32) -> f32) -> f32 {
            let before = place / 2;
            match place % 2 {
                0 => value(before),
                _ => (9.0 * (value(before) + value(before + 1)) - value(before - 1) - value(before + 2)) / 16.0,
            }
        }
        Self::from_fn(2 * self.cells, |corner, _| {
            spline(corner.y, |y| spline(corner.x, |x| self.get(IVec2::new(x, y))))
        })
    }

    pub fn to_raster<T: Copy>(&self, convert: impl Fn(f32) -> T) -> Raster<T> {
        let size = UVec2::splat(self.cells as u32 + 1);
        Raster::from_fn(size, |corner| convert(self.get(corner.as_ivec2()))).expect("its size is in range")
    }
}
