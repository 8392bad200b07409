//! A picture of a whole level that is small enough to keep.

use std::ops::{Add, Div};

use glam::UVec2;

pub struct Coarse<T> {
    pub size: UVec2,
    /// Row by row.
    pub cells: Vec<T>,
}

impl<T: Copy + Default + Add<Output = T> + Div<f32, Output = T>> Coarse<T> {
    pub fn new(size: UVec2) -> Self {
        Self { size, cells: vec![T::default(); size.element_product() as usize] }
    }

    /// Adds row `y` of a level that is at least as large. After all rows, each cell has the mean of its texels.
    pub fn add_row(&mut self, row: &[T], y: u32, height: u32) {
        let start = |cell: u32, cells: u32, side: u32| (u64::from(cell) * u64::from(side)).div_ceil(cells.into());
        let cell_y = (u64::from(y) * u64::from(self.size.y) / u64::from(height)) as u32;
        let rows = start(cell_y + 1, self.size.y, height) - start(cell_y, self.size.y, height);
        let mut first = 0;
        for (x, cell) in (0..self.size.x).zip(&mut self.cells[(cell_y * self.size.x) as usize..]) {
            let end = start(x + 1, self.size.x, row.len() as u32) as usize;
            let sum = row[first..end].iter().fold(T::default(), |sum, &texel| sum + texel);
            *cell = *cell + sum / (rows as usize * (end - first)) as f32;
            first = end;
        }
    }

    /// For each x, the cell under the middle of that texel in row `y` of a level of any size.
    pub fn under_row(&self, y: u32, level_size: UVec2) -> impl Fn(usize) -> T {
        let scale = self.size.as_dvec2() / level_size.as_dvec2();
        let row = &self.cells[((f64::from(y) + 0.5) * scale.y) as usize * self.size.x as usize..];
        move |x| row[((x as f64 + 0.5) * scale.x) as usize]
    }
}
