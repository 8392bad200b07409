//! Spreads copies over a landscape, evenly as seen from above.
//!
//! Darts go round a grid of cells, past those in which the mask is 0, so a painted garden is found in a county. A cell's
//! darts are its own, so an edit moves no copy elsewhere.

use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3Swizzles};
use rayon::prelude::*;

use super::mask::Mask;
use super::{Dice, Hit, Scatter, ScatterMask};
use crate::landscape::places;
use crate::{Error, Landscape, LandscapeLayer, MAX_INSTANCES, Result};

/// Along each side.
const CELLS: u32 = 256;

impl Scatter {
    /// A transform for each copy on a landscape, before its displacement. A density counts its area as seen from above,
    /// and a map lies on it once, as its heights do. The result is the same for any number of threads.
    ///
    /// # Errors
    ///
    /// As [`Self::over`]. A landscape has no vertex colours.
    pub fn over_landscape<M>(&self, landscape: &Landscape<M>) -> Result<Vec<DAffine3>> {
        self.over_landscape_up_to(MAX_INSTANCES.into(), landscape).map(|(copies, _)| copies)
    }

    /// The same with another limit. Also returns how many were wanted.
    pub(crate) fn over_landscape_up_to<M>(&self, limit: u64, landscape: &Landscape<M>) -> Result<(Vec<DAffine3>, u64)> {
        self.check()?;
        landscape.check()?;
        // Its materials may be of a kind that threads cannot share.
        let landscape = landscape.with_materials(|_| Ok(()))?;
        let refuse = |cause: String| Err(Error::InvalidArgument(cause));
        let (layer, map) = match &self.mask {
            None => (None, Mask::None),
            Some(ScatterMask::Map(image, channel)) => (None, Mask::of_image(image, *channel as usize)?),
            Some(ScatterMask::Layer(layer)) if *layer < landscape.layers.len() => (Some(*layer), Mask::None),
            Some(ScatterMask::Layer(layer)) => {
                return refuse(format!("the landscape has layers 0 to {}, not {layer}", landscape.layers.len() - 1));
            }
            Some(ScatterMask::VertexColor(_)) => {
                return refuse("a landscape has no vertex colours for the scatter's mask".into());
            }
        };
        let corner = landscape.origin.xz();
        let low = corner.max(DVec2::new(self.x[0], self.z[0]));
        let size = (corner + landscape.size).min(DVec2::new(self.x[1], self.z[1])) - low;
        if size.min_element() <= 0.0 {
            return refuse("the scatter's x and z leave nothing of the landscape".into());
        }
        let cell_size = size / f64::from(CELLS);
        let cell_corner = |cell: u32| low + cell_size * UVec2::new(cell % CELLS, cell / CELLS).as_dvec2();
        let is_blank = |cell: u32| {
            let corners = [DVec2::ZERO, cell_size].map(|step| (cell_corner(cell) + step - corner) / landscape.size);
            match layer {
                _ if self.invert_mask => false,
                Some(layer @ 1..) => is_wiped_off(&landscape.layers[layer], corners),
                _ => map.is_blank(corners),
            }
        };
        let mut cells: Vec<u32> = (0..CELLS * CELLS).into_par_iter().filter(|&cell| !is_blank(cell)).collect();
        let count = cells.len() as u64;
        cells.sort_by_cached_key(|&cell| Dice::new(self.seed, cell.into()).bits());
        self.throw_darts(limit, cell_size.element_product() * count as f64, &|dart| {
            let cell = cells[dart.checked_rem(count)? as usize];
            let mut dice = Dice::new(self.seed, cell.into()).branch(dart / count);
            let point = cell_corner(cell) + cell_size * DVec2::new(dice.roll(), dice.roll());
            let position = DVec3::new(point.x, landscape.height_at(point), point.y);
            let normal = landscape.normal_at(point).as_dvec3().normalize();
            self.allows(position, normal).then(|| {
                let chance = match layer {
                    Some(layer) => f64::from(landscape.layer_shares(point)[layer]),
                    None => map.at_uv((point - corner) / landscape.size),
                };
                Hit { position, normal, chance, dice }
            })
        })
    }
}

/// Whether its weights are 0 all over a rectangle, whose corners are shares of the landscape's size.
fn is_wiped_off<M>(layer: &LandscapeLayer<M>, [low, high]: [DVec2; 2]) -> bool {
    let Some(weights) = &layer.weights else { return layer.unpainted() == 0 };
    let end = (weights.size() - 1).as_dvec2();
    places((low * end).as_uvec2(), (high * end).ceil().as_uvec2()).all(|at| weights.get(at) == 0)
}
