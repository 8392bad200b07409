//! Turns a function over a rectangle into triangles, on all cores.

use grainwork::Mesh;
use grainwork::glam::Vec3;
use rayon::prelude::*;

/// A lattice of quads. Seen from the front, columns count to the right and rows upward.
pub struct Sheet {
    pub columns: usize,
    pub rows: usize,
    /// Whether the last column of quads joins the first, as on a cylinder.
    pub wrap_columns: bool,
    /// Whether the last row joins the first. With both, the sheet is a closed tube.
    pub wrap_rows: bool,
}

impl Sheet {
    /// Appends the sheet to `mesh`. `surface` gives the position and the linear colour at a column and a row.
    pub fn append_to(&self, mesh: &mut Mesh, surface: impl Fn(usize, usize) -> (Vec3, Vec3) + Sync) {
        let (width, height) =
            (self.columns + usize::from(!self.wrap_columns), self.rows + usize::from(!self.wrap_rows));
        let first = mesh.positions.len();
        let (positions, colors): (Vec<_>, Vec<_>) = (0..width * height)
            .into_par_iter()
            .map(|index| surface(index % width, index / width))
            .map(|(position, color)| (position, srgb(color)))
            .unzip();

        mesh.normals.par_extend((0..width * height).into_par_iter().map(|index| {
            let (column, row) = (index % width, index / width);
            let [left, right] = neighbours(column, width, self.wrap_columns).map(|at| positions[row * width + at]);
            let [below, above] = neighbours(row, height, self.wrap_rows).map(|at| positions[at * width + column]);
            (right - left).cross(above - below).normalize_or_zero()
        }));
        mesh.triangles.par_extend((0..self.columns * self.rows * 2).into_par_iter().map(|index| {
            let (column, row) = (index / 2 % self.columns, index / 2 / self.columns);
            let corners = if index % 2 == 0 { [(0, 0), (1, 0), (1, 1)] } else { [(0, 0), (1, 1), (0, 1)] };
            corners.map(|(right, up)| (first + (row + up) % height * width + (column + right) % width) as u32)
        }));
        mesh.positions.extend(positions);
        mesh.colors.extend(colors);
    }
}

fn neighbours(index: usize, count: usize, wrap: bool) -> [usize; 2] {
    if wrap {
        [(index + count - 1) % count, (index + 1) % count]
    } else {
        [index.saturating_sub(1), (index + 1).min(count - 1)]
    }
}

/// A plain gamma is close enough to sRGB for shades that were chosen by eye.
pub fn srgb(color: Vec3) -> [u8; 4] {
    color.extend(1.0).to_array().map(|channel| (channel.clamp(0.0, 1.0).powf(1.0 / 2.2) * 255.0).round() as u8)
}
