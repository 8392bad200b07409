//! A landscape as it lies in a pack: its values in the contents, and its maps as bands of rows, deflated.

use std::ops::Range;

use glam::{DVec2, DVec3, UVec2};
use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::{Deserialize, Serialize};

use super::source::Store;
use crate::landscape::{BAND_ROWS, places};
use crate::{
    Displacement, Landscape, LandscapeLayer, LayerBlend, MAX_LANDSCAPE_LAYERS, MAX_LANDSCAPE_SIDE, Mask,
    ModelLandscape, Paging, Raster, Result, TextureName, Variation,
};

const DEFLATE_LEVEL: u8 = 2;
const _: () = assert!(BAND_ROWS == 128, "the format has bands of 128 rows");

#[derive(Serialize, Deserialize)]
pub struct LandscapeEntry {
    name: String,
    origin: DVec3,
    size: DVec2,
    heights: MapEntry,
    layers: Vec<LayerEntry>,
    displacement: Option<Displacement>,
    variation: Option<Variation>,
    texture: TextureName,
    texel: f64,
    paging: Paging,
    draws_into: Vec<TextureName>,
}

#[derive(Serialize, Deserialize)]
struct LayerEntry {
    material: usize,
    size: f32,
    /// None of them has a map.
    masks: Vec<Mask<()>>,
    weights: Option<MapEntry>,
    blend: LayerBlend,
    blend_width: f32,
    mask_value: f32,
}

#[derive(Serialize, Deserialize)]
struct MapEntry {
    size: UVec2,
    /// The length and the checksum of each.
    bands: Vec<[u32; 2]>,
}

/// What a map holds. Its bits are coded as a whole number, so nothing is lost.
trait Sample: Copy {
    const BYTES: usize;

    fn code(self) -> u32;

    /// From the lowest [`Self::BYTES`] of `code`, if they are a value that a map may hold.
    fn of_code(code: u32) -> Option<Self>;
}

impl Sample for f32 {
    const BYTES: usize = 4;

    fn code(self) -> u32 {
        self.to_bits()
    }

    fn of_code(code: u32) -> Option<Self> {
        Some(Self::from_bits(code)).filter(|height| height.is_finite())
    }
}

impl Sample for u8 {
    const BYTES: usize = 1;

    fn code(self) -> u32 {
        self.into()
    }

    fn of_code(code: u32) -> Option<Self> {
        Some(code as u8)
    }
}

/// What the codes before it in its band suggest for the one at `index`: left, plus above, less above left.
fn predict(codes: &[u32], index: usize, width: usize) -> u32 {
    let back = |steps: usize| index.checked_sub(steps).map_or(0, |earlier| codes[earlier]);
    back(1).wrapping_add(back(width)).wrapping_sub(back(width + 1))
}

/// Added to every miss, so that a small one of either sign leaves the higher bytes alike.
const BIAS: u32 = 0x8080_8080;

impl MapEntry {
    /// Adds the bands to `bytes`.
    fn new<T: Sample>(map: &Raster<T>, bytes: &mut Vec<u8>) -> Self {
        let (size, mut bands) = (map.size(), Vec::new());
        for top in (0..size.y).step_by(BAND_ROWS as usize) {
            let last = size.with_y(size.y.min(top + BAND_ROWS)) - 1;
            let codes = Vec::from_iter(places(UVec2::new(0, top), last).map(|at| map.get(at).code()));
            let mut planes = vec![0u8; codes.len() * T::BYTES];
            for (index, code) in codes.iter().enumerate() {
                let miss = code.wrapping_sub(predict(&codes, index, size.x as usize)).wrapping_add(BIAS).to_le_bytes();
                (0..T::BYTES).for_each(|plane| planes[plane * codes.len() + index] = miss[plane]);
            }
            let band = compress_to_vec(&planes, DEFLATE_LEVEL);
            bands.push([band.len() as u32, crc32fast::hash(&band)]);
            bytes.extend(band);
        }
        Self { size, bands }
    }

    /// Reads the bands from `offset` on, and moves that past them. Memory is taken only as they turn out to be sound.
    fn open<T: Sample>(&self, store: &Store, offset: &mut u64, place: &dyn Fn() -> String) -> Result<Raster<T>> {
        let (size, width) = (self.size, self.size.x as usize);
        let is_within = size.min_element() > 0 && size.max_element() <= MAX_LANDSCAPE_SIDE;
        if !is_within || self.bands.len() != size.y.div_ceil(BAND_ROWS) as usize {
            let cause = format!("a map of {} x {} is past the limit, or lacks bands", size.x, size.y);
            return Err(store.fault(place(), cause));
        }
        Raster::from_bands(size, |rows: Range<u32>| {
            let ([length, checksum], count) = (self.bands[(rows.start / BAND_ROWS) as usize], rows.len() * width);
            let band = store.read_checked(*offset, length.into(), checksum, place)?;
            *offset += u64::from(length);
            // One byte of room more lets a band of just the right length come to its end.
            let planes = decompress_to_vec_with_limit(&band, count * T::BYTES + 1).ok();
            let planes = planes.filter(|planes| planes.len() == count * T::BYTES);
            let planes = planes.ok_or_else(|| store.fault(place(), "a band does not hold its rows"))?;
            let mut codes = Vec::with_capacity(count);
            for index in 0..count {
                let miss =
                    (0..T::BYTES).fold(0u32, |miss, it| miss | u32::from(planes[it * count + index]) << (8 * it));
                codes.push(miss.wrapping_sub(BIAS).wrapping_add(predict(&codes, index, width)));
            }
            let values = codes.into_iter().map(T::of_code).collect::<Option<Vec<T>>>();
            values.ok_or_else(|| store.fault(place(), "a height is not finite"))
        })
    }
}

impl LandscapeEntry {
    /// Adds its maps to `bytes`: the heights, and then the weights from the lowest layer up.
    pub fn new(ModelLandscape { name, landscape, .. }: &ModelLandscape, bytes: &mut Vec<u8>) -> Self {
        let heights = MapEntry::new(&landscape.heights, bytes);
        let layer = |layer: &LandscapeLayer<usize>| {
            let LandscapeLayer { material, size, blend, blend_width, mask_value, .. } = *layer;
            let weights = layer.weights.as_ref().map(|weights| MapEntry::new(weights, bytes));
            LayerEntry { material, size, masks: layer.masks.clone(), weights, blend, blend_width, mask_value }
        };
        let layers = landscape.layers.iter().map(layer).collect();
        let Landscape { origin, size, displacement, variation, texture, texel, paging, .. } = *landscape;
        let (name, draws_into) = (name.clone(), landscape.draws_into.clone());
        Self { name, origin, size, heights, layers, displacement, variation, texture, texel, paging, draws_into }
    }

    /// Of all its maps.
    pub fn stored_bytes(&self) -> u64 {
        let maps = self.layers.iter().filter_map(|layer| layer.weights.as_ref()).chain([&self.heights]);
        maps.flat_map(|map| &map.bands).map(|band| u64::from(band[0])).sum()
    }

    /// Reads its maps from `offset` on, and moves that past them.
    pub fn open(self, store: &Store, offset: &mut u64, index: usize) -> Result<ModelLandscape> {
        let Self { name, origin, size, heights, layers, displacement, variation, texture, texel, paging, draws_into } =
            self;
        let place = || format!("landscape {index}");
        if layers.len() > MAX_LANDSCAPE_LAYERS {
            let cause = format!("it has {} layers, and the limit is {MAX_LANDSCAPE_LAYERS}", layers.len());
            return Err(store.fault(place(), cause));
        }
        let heights = heights.open::<f32>(store, offset, &place)?;
        let layer = |entry: LayerEntry| -> Result<LandscapeLayer<usize>> {
            let LayerEntry { material, size, masks, weights, blend, blend_width, mask_value } = entry;
            let weights = weights.map(|map| map.open::<u8>(store, offset, &place)).transpose()?;
            Ok(LandscapeLayer { material, size, masks, weights, blend, blend_width, mask_value })
        };
        let layers = layers.into_iter().map(layer).collect::<Result<_>>()?;
        let landscape =
            Landscape { origin, size, heights, layers, displacement, variation, texture, texel, paging, draws_into };
        Ok(ModelLandscape::new(name, landscape))
    }
}
