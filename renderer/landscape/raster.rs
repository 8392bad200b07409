//! A grid of values that is cheap to clone and to change in part.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::MAX_LANDSCAPE_SIDE;
use crate::{Error, Result};

const TILE: u32 = 128;
/// The rows that [`Raster::from_bands`] asks for at a time.
pub(crate) const BAND_ROWS: u32 = TILE;

/// Values in columns and rows, with 1 to [`MAX_LANDSCAPE_SIDE`] of each. A clone shares all that neither has changed.
#[derive(Clone)]
pub struct Raster<T> {
    size: UVec2,
    /// Squares of `TILE` values a side. Past the raster's edge, they repeat what it had there when it was made.
    tiles: Vec<Arc<[T]>>,
}

fn check_size(size: UVec2) -> Result<()> {
    let cause = || format!("a landscape's maps have sides of 1 to {MAX_LANDSCAPE_SIDE}, not {} x {}", size.x, size.y);
    match size {
        size if size.min_element() == 0 => Err(Error::InvalidArgument(cause())),
        size if size.max_element() > MAX_LANDSCAPE_SIDE => Err(Error::LimitExceeded(cause())),
        _ => Ok(()),
    }
}

/// Row by row, from `first` to `last`.
pub(crate) fn places(first: UVec2, last: UVec2) -> impl Iterator<Item = UVec2> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| UVec2::new(x, y)))
}

impl<T: Copy> Raster<T> {
    /// From its values, row by row.
    pub fn new(size: UVec2, values: &[T]) -> Result<Self> {
        check_size(size)?;
        if values.len() != size.element_product() as usize {
            let cause = format!("a map of {} x {} cannot have {} values", size.x, size.y, values.len());
            return Err(Error::InvalidArgument(cause));
        }
        Self::from_fn(size, |at| values[(at.y * size.x + at.x) as usize])
    }

    /// From the value at each column and row.
    pub fn from_fn(size: UVec2, mut value_at: impl FnMut(UVec2) -> T) -> Result<Self> {
        check_size(size)?;
        let tile = |tile: UVec2| {
            let place = |index: u32| (tile * TILE + UVec2::new(index % TILE, index / TILE)).min(size - 1);
            (0..TILE * TILE).map(|index| value_at(place(index))).collect()
        };
        Ok(Self { size, tiles: places(UVec2::ZERO, (size - 1) / TILE).map(tile).collect() })
    }

    /// From bands of rows, which `read` gives from the top down.
    pub(crate) fn from_bands(size: UVec2, mut read: impl FnMut(Range<u32>) -> Result<Vec<T>>) -> Result<Self> {
        check_size(size)?;
        let mut tiles = Vec::new();
        for top in (0..size.y).step_by(BAND_ROWS as usize) {
            let rows = BAND_ROWS.min(size.y - top);
            tiles.extend(Self::new(size.with_y(rows), &read(top..top + rows)?)?.tiles);
        }
        Ok(Self { size, tiles })
    }

    /// One value throughout, which takes next to no memory.
    pub fn filled(size: UVec2, value: T) -> Result<Self> {
        check_size(size)?;
        let tile: Arc<[T]> = vec![value; (TILE * TILE) as usize].into();
        Ok(Self { size, tiles: vec![tile; ((size - 1) / TILE + 1).element_product() as usize] })
    }

    /// Its columns and rows.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Beyond its edge, the value at the edge.
    #[inline]
    pub fn get(&self, at: UVec2) -> T {
        let (tile, index) = self.locate(at);
        self.tiles[tile][index]
    }

    /// Beyond its edge, this does nothing.
    pub fn set(&mut self, at: UVec2, value: T) {
        if at.cmplt(self.size).all() {
            let (tile, index) = self.locate(at);
            Arc::make_mut(&mut self.tiles[tile])[index] = value;
        }
    }

    /// Its values, row by row.
    pub fn values(&self) -> impl Iterator<Item = T> {
        places(UVec2::ZERO, self.size - 1).map(|at| self.get(at))
    }

    pub(crate) fn map(&self, change: impl Fn(T) -> T) -> Self {
        let changed = |tile: &Arc<[T]>| tile.iter().copied().map(&change).collect();
        Self { size: self.size, tiles: self.tiles.iter().map(changed).collect() }
    }

    /// The same as [`Self::get`], on all four sides.
    #[inline]
    pub(crate) fn near(&self, at: IVec2) -> T {
        self.get(at.max(IVec2::ZERO).as_uvec2())
    }

    #[inline]
    fn locate(&self, at: UVec2) -> (usize, usize) {
        let at = at.min(self.size - 1);
        let (tile, inside) = (at / TILE, at % TILE);
        ((tile.y * self.size.x.div_ceil(TILE) + tile.x) as usize, (inside.y * TILE + inside.x) as usize)
    }
}

impl<T: Copy + Into<f64>> Raster<T> {
    /// Blends the four values around a place that runs from 0 at the first column and row to 1 at the last.
    pub fn sample(&self, place: DVec2) -> f64 {
        let point = place.clamp(DVec2::ZERO, DVec2::ONE) * (self.size - 1).as_dvec2();
        let (corner, far) = (point.as_uvec2(), point.fract());
        let row = |y: u32| {
            let [left, right]: [f64; 2] = [0, 1].map(|x| self.get(corner + UVec2::new(x, y)).into());
            left + (right - left) * far.x
        };
        let top = row(0);
        top + (row(1) - top) * far.y
    }
}

impl<T: Copy + PartialEq> PartialEq for Raster<T> {
    fn eq(&self, other: &Self) -> bool {
        let is_shared = || self.tiles.iter().zip(&other.tiles).all(|(own, other)| Arc::ptr_eq(own, other));
        self.size == other.size && (is_shared() || self.values().eq(other.values()))
    }
}

impl<T> fmt::Debug for Raster<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Raster({} x {})", self.size.x, self.size.y)
    }
}
