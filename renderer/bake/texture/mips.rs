//! Makes all of an image's mips in one pass from the top down, keeping only the newest rows of each.

use std::ops::Range;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use super::{Recipe, texel};
use crate::Result;
use crate::rows::{Rows, Texels};

/// Enough to keep many threads busy between two reads.
const BAND_TEXELS: u32 = 1 << 19;
/// Less than this is not worth handing to another thread.
const TASK_TEXELS: u32 = 1 << 13;
/// What a level keeps from one band to the next: a filter has three taps, of which one at least is new.
const KEPT_ROWS: usize = 2;

/// The newest rows of one level, in their linear form.
pub struct Window {
    pub level: u32,
    pub size: UVec2,
    first_row: u32,
    rows: Vec<Vec<Vec4>>,
}

/// Takes the next rows of a level. The window also has the row above them and the row below, if the level does.
pub type Visitor<'a> = dyn FnMut(&Window, Range<u32>) -> Result<()> + Send + 'a;

impl Window {
    pub fn row(&self, y: u32) -> &[Vec4] {
        &self.rows[(y - self.first_row) as usize]
    }

    fn end(&self) -> u32 {
        self.first_row + self.rows.len() as u32
    }

    /// How many rows have had the one below them arrive.
    fn rows_to_visit(&self) -> u32 {
        if self.end() == self.size.y { self.size.y } else { self.end().saturating_sub(1) }
    }

    /// How many rows of the next level have had all their taps arrive.
    fn rows_to_halve(&self) -> u32 {
        if self.end() == self.size.y { half(self.size.y) } else { self.end().saturating_sub(self.size.y % 2) / 2 }
    }

    fn halved_row(&self, y: u32) -> Vec<Vec4> {
        let UVec2 { x: width, y: height } = self.size;
        if width.is_multiple_of(2) && height.is_multiple_of(2) {
            let pairs = self.row(2 * y).as_chunks().0.iter().zip(self.row(2 * y + 1).as_chunks().0);
            return pairs.map(|(&[a, b], &[c, d])| ((a + b) + (c + d)) * 0.25).collect();
        }
        let mut blend = vec![Vec4::ZERO; width as usize];
        for (row, weight) in taps(y, height) {
            blend.iter_mut().zip(self.row(row)).for_each(|(sum, &texel)| *sum += texel * weight);
        }
        (0..half(width)).map(|x| taps(x, width).map(|(column, weight)| blend[column as usize] * weight).sum()).collect()
    }
}

fn half(side: u32) -> u32 {
    (side / 2).max(1)
}

/// The texels along a `side` that lie under texel `index` of the next level, and the share of it that each covers.
#[inline]
fn taps(index: u32, side: u32) -> impl Iterator<Item = (u32, f32)> {
    let (weights, count) = match side {
        1 => ([1.0; 3], 1),
        _ if side.is_multiple_of(2) => ([0.5; 3], 2),
        _ => ([side / 2 - index, side / 2, index + 1].map(|part| part as f32 / side as f32), 3),
    };
    (2 * index..).zip(weights).take(count)
}

/// Makes `rows` of this `width` in parallel.
pub fn map_rows<T: Send>(rows: Range<u32>, width: u32, make: impl Fn(u32) -> T + Sync) -> Vec<T> {
    rows.into_par_iter().with_min_len(TASK_TEXELS.div_ceil(width) as usize).map(&make).collect()
}

fn band_rows(size: UVec2) -> u32 {
    (BAND_TEXELS / size.x).clamp(4, 1024).min(size.y)
}

/// The most memory that a [`walk`] takes, with a visitor that copies its rows.
pub fn working_bytes(size: UVec2) -> u64 {
    // Two bands as read, one in linear form, and one for the next level and the visitor. Widths halve, so all levels
    // together keep twice what the first does.
    u64::from(size.x) * size_of::<Vec4>() as u64 * (4 * u64::from(band_rows(size)) + 2 * KEPT_ROWS as u64)
}

/// Shows `visit` every row of every level once, each level from the top down.
pub fn walk(image: &mut dyn Rows, recipe: &Recipe, visit: &mut Visitor) -> Result<()> {
    let size = image.size();
    let layout = recipe.layout(size).tile;
    let window = |level| Window { level, size: layout.level_size(level), first_row: 0, rows: Vec::new() };
    let mut windows: Vec<Window> = (0..layout.level_count()).map(window).collect();
    let step = band_rows(size);
    let mut counts = (0..size.y).step_by(step as usize).map(|first| step.min(size.y - first));
    let mut read = || counts.next().map(|count| Ok((image.read(count)?, count))).transpose();
    let mut next: Result<Option<(Texels, u32)>> = read();
    while let Some((texels, count)) = next? {
        let filter = || {
            let start = |y: u32| (y * size.x) as usize;
            let rows = map_rows(0..count, size.x, |y| texel::linear_row(&texels, start(y)..start(y + 1), recipe));
            descend(&mut windows, rows, visit)
        };
        // Decoders use one thread, so the next band is read beside this one's work.
        let filtered;
        (next, filtered) = rayon::join(&mut read, filter);
        filtered?;
    }
    Ok(())
}

/// Adds `rows` to the finest level, and what follows from them to the others.
fn descend(windows: &mut [Window], mut rows: Vec<Vec<Vec4>>, visit: &mut Visitor) -> Result<()> {
    for window in windows {
        if rows.is_empty() {
            break;
        }
        let (visited, halved) = (window.rows_to_visit(), window.rows_to_halve());
        window.rows.append(&mut rows);
        visit(window, visited..window.rows_to_visit())?;
        rows = map_rows(halved..window.rows_to_halve(), window.size.x, |y| window.halved_row(y));
        let spent = window.rows.len().saturating_sub(KEPT_ROWS);
        window.rows.drain(..spent);
        window.first_row += spent as u32;
    }
    Ok(())
}
