//! Spreads copies over a landscape, evenly as seen from above.

use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

use super::mask::Mask;
use super::{Hit, Scatter, ScatterMask};
use crate::{Error, Landscape, MAX_INSTANCES, Result};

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
        self.throw_darts(limit, size.element_product(), &|dice| {
            let point = low + size * DVec2::new(dice.roll(), dice.roll());
            let position = DVec3::new(point.x, landscape.height_at(point), point.y);
            let normal = landscape.normal_at(point).as_dvec3().normalize();
            self.allows(position, normal).then(|| {
                let chance = match layer {
                    Some(layer) => f64::from(landscape.layer_shares(point)[layer]),
                    None => map.at_uv((point - corner) / landscape.size),
                };
                Hit { position, normal, chance }
            })
        })
    }
}
