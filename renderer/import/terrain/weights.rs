//! Reads the maps that say where a landscape's layers lie.

use std::path::Path;

use glam::UVec2;

use super::open_map;
use crate::rows::Texels;
use crate::{Raster, Result};

/// One channel of an image, as it is stored.
pub(in crate::import) fn read_weights(path: &Path, channel: usize) -> Result<Raster<u8>> {
    let mut image = open_map(path, 1)?;
    Raster::from_bands(image.size(), |rows| {
        Ok(match image.read(rows.len() as u32)? {
            Texels::Bytes(band) => band.iter().map(|texel| texel[channel]).collect(),
            Texels::Words(band) => band.iter().map(|texel| ((u32::from(texel[channel]) + 128) / 257) as u8).collect(),
            Texels::Floats(band) => band.iter().map(|texel| (texel[channel] * 255.0 + 0.5) as u8).collect(),
        })
    })
}

/// Turns each layer's share of the ground into how much it covers of the layers below it. Shares count relative to
/// their sum. If the lowest layer has no map, it gets what the others leave.
pub(in crate::import) fn stack_splats(maps: &mut [Option<Raster<u8>>]) -> Result<()> {
    let Some(size) = maps.iter().flatten().map(Raster::size).reduce(UVec2::max) else { return Ok(()) };
    let steps = (size - 1).max(UVec2::ONE).as_dvec2();
    let share = |map: &Raster<u8>, at: UVec2| map.sample(at.as_dvec2() / steps) as f32;
    let mut so_far = Raster::from_fn(size, |at| match &maps[0] {
        Some(lowest) => share(lowest, at),
        None => (255.0 - maps.iter().flatten().map(|map| share(map, at)).sum::<f32>()).max(0.0),
    })?;
    for map in maps.iter_mut().skip(1).flatten() {
        let own: &Raster<u8> = map;
        so_far = Raster::from_fn(size, |at| so_far.get(at) + share(own, at))?;
        *map = Raster::from_fn(size, |at| (share(own, at) / so_far.get(at).max(1e-6) * 255.0).round() as u8)?;
    }
    Ok(())
}
