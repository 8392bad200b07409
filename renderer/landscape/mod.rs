//! Landscapes as plain data, and the geometry and the maps that are made of them as frames ask.

mod brush;
mod diamond;
mod ground;
mod maps;
mod patch;
mod raster;
mod tree;

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

pub use self::brush::{Brush, Sculpt};
pub(crate) use self::maps::GroundMap;
pub use self::raster::Raster;
pub(crate) use self::raster::{BAND_ROWS, places};
#[cfg(feature = "bake")]
pub(crate) use self::tree::HEIGHT_LIMIT;
pub(crate) use self::tree::{HeightTree, range_of};
use crate::bounds::WORLD_LIMIT;
use crate::material::Limits;
use crate::{
    Displacement, LayerBlend, MAX_MASKS, MAX_RUNTIME_TILES, Mask, MaskSource, MaterialId, Paging, Result,
    RuntimeContent, RuntimeTexture, TextureName, Variation,
};

/// The most columns or rows of a landscape's heights, and of its weights.
pub const MAX_LANDSCAPE_SIDE: u32 = 16385;
/// The most layers of a landscape.
pub const MAX_LANDSCAPE_LAYERS: usize = 16;
/// The [weight](LandscapeLayer::weights) that leaves a layer to its masks.
pub const UNPAINTED: u8 = 128;

/// Ground that has one height at each x and z. It is cached in a [runtime texture](RuntimeTexture) of its own.
///
/// In a renderer it names its materials by handle. In a [`Model`](crate::Model) it does so by index.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landscape<M = MaterialId> {
    /// Where the first of its heights would lie if it were 0. Columns run along +X, and rows along +Z.
    pub origin: DVec3,
    /// From its first column to its last, and from its first row to its last.
    pub size: DVec2,
    /// Above the origin, in the world's units. There are at least 2 x 2.
    pub heights: Raster<f32>,
    /// From the lowest up: 1 to [`MAX_LANDSCAPE_LAYERS`]. The lowest lies everywhere, whatever its masks and weights.
    pub layers: Vec<LandscapeLayer<M>>,
    /// Makes the layers' heights real, along y. Its magnitude is in the world's units.
    pub displacement: Option<Displacement>,
    /// For each layer whose material has none.
    pub variation: Option<Variation>,
    /// The name of its own runtime texture, for imprints and materials. By default, `ground`.
    pub texture: TextureName,
    /// The width of that one's finest texels. By default, 0.001.
    pub texel: f64,
    /// How that is cut into pages.
    pub paging: Paging,
    /// The other runtime textures into which it draws, below all imprints.
    pub draws_into: Vec<TextureName>,
}

/// One material of a landscape, and where it lies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LandscapeLayer<M = MaterialId> {
    /// Of this count its colour, normal, occlusion, roughness, specular strength and height, with their maps, and its
    /// hex tiling, detail and variation. The maps lie from above, and on cliffs from the sides too.
    pub material: M,
    /// The length over which the maps repeat. By default, 2.
    pub size: f32,
    /// Its rules: up to [`MAX_MASKS`] by height, direction, noise or a runtime texture.
    pub masks: Vec<Mask<()>>,
    /// Paint over those, from the landscape's first column and row to its last, in any size. [`UNPAINTED`] leaves the
    /// layer to its masks, 0 wipes it off and 255 puts it on. Without masks, it rises evenly from 0 to 255; and
    /// with neither masks nor weights, the layer lies nowhere until it is painted.
    pub weights: Option<Raster<u8>>,
    /// How it covers what lies below it. By default, by height.
    pub blend: LayerBlend,
    /// As in [`Layer`](crate::Layer::blend_width). By default, 0.2.
    pub blend_width: f32,
    /// What it draws into a runtime texture that is a [mask](RuntimeContent::Mask), 0 to 1.
    pub mask_value: f32,
}

impl<M> LandscapeLayer<M> {
    /// One that lies where its masks say.
    pub fn new(material: M, masks: Vec<Mask<()>>) -> Self {
        Self { material, size: 2.0, masks, weights: None, blend: LayerBlend::Height, blend_width: 0.2, mask_value: 0.0 }
    }

    /// The weight that it has wherever nothing was painted.
    pub fn unpainted(&self) -> u8 {
        if self.masks.is_empty() { 0 } else { UNPAINTED }
    }

    /// Takes the weights of a layer that had `unpainted` for its [own](Self::unpainted). If one of the two has masks
    /// and the other has none, what was painted on stays on, and the rest is left unpainted.
    pub fn take_paint(&mut self, weights: &Raster<u8>, unpainted: u8) {
        let own = self.unpainted();
        let restated = |weight: u8| {
            let share = f32::from(weight.saturating_sub(unpainted)) / f32::from(u8::MAX - unpainted).max(1.0);
            own + (share * f32::from(u8::MAX - own)).round() as u8
        };
        self.weights = Some(if own == unpainted { weights.clone() } else { weights.map(restated) });
    }

    /// Takes a map of shares. Under masks, it scales them.
    #[cfg(feature = "bake")]
    pub(crate) fn take_map(&mut self, map: Raster<u8>) {
        let over_masks = |share: u8| ((u32::from(share) * u32::from(UNPAINTED) + 127) / 255) as u8;
        self.weights = Some(if self.masks.is_empty() { map } else { map.map(over_masks) });
    }

    /// The same layer with its material named in another way.
    pub(crate) fn with_material<N>(&self, material: N) -> LandscapeLayer<N> {
        let Self { size, blend, blend_width, mask_value, .. } = *self;
        let (masks, weights) = (self.masks.clone(), self.weights.clone());
        LandscapeLayer { material, size, masks, weights, blend, blend_width, mask_value }
    }

    /// Checks that every value is in range, as adding its landscape to a renderer does.
    pub fn check(&self) -> Result<()> {
        let its = Limits("a landscape layer's");
        if self.masks.len() > MAX_MASKS {
            return its.refuse(format_args!("masks can be at most {MAX_MASKS}, not {}", self.masks.len()));
        }
        if self.masks.iter().any(|mask| matches!(mask.source, MaskSource::VertexColor(_) | MaskSource::Texture(_))) {
            return its.refuse("masks cannot read vertex colours or a map; give it weights instead");
        }
        its.length("size", &[self.size])?;
        its.blend_width(self.blend_width)?;
        its.share("mask value", &[self.mask_value])?;
        self.masks.iter().try_for_each(Mask::check)
    }
}

impl<M> Landscape<M> {
    /// One of a single material, whose middle lies at the world's origin.
    pub fn new(size: DVec2, heights: Raster<f32>, material: M) -> Self {
        Self {
            origin: DVec3::new(-size.x, 0.0, -size.y) / 2.0,
            size,
            heights,
            layers: vec![LandscapeLayer::new(material, Vec::new())],
            displacement: None,
            variation: None,
            texture: TextureName::GROUND,
            texel: 0.001,
            paging: Paging::default(),
            draws_into: Vec::new(),
        }
    }

    /// The same landscape with its materials named in another way. It fails as soon as `rename` does.
    pub fn with_materials<N>(&self, mut rename: impl FnMut(&M) -> Result<N>) -> Result<Landscape<N>> {
        let Self { origin, size, displacement, variation, texture, texel, paging, .. } = *self;
        let layers = self.layers.iter().map(|layer| Ok(layer.with_material(rename(&layer.material)?)));
        let (layers, heights, draws_into) =
            (layers.collect::<Result<_>>()?, self.heights.clone(), self.draws_into.clone());
        Ok(Landscape { origin, size, heights, layers, displacement, variation, texture, texel, paging, draws_into })
    }

    /// Checks that every value is in range, as adding it to a renderer does. That also refuses heights that are not
    /// finite, which this does not look for.
    pub fn check(&self) -> Result<()> {
        let (its, samples) = (Limits("a landscape's"), self.heights.size());
        if !self.origin.abs().cmple(DVec3::splat(WORLD_LIMIT)).all() {
            return its
                .refuse(format_args!("origin must be finite and within {WORLD_LIMIT:e} of 0, not {}", self.origin));
        }
        its.within("size", &self.size.as_vec2().to_array(), [0.001, 1e7])?;
        if samples.min_element() < 2 {
            return its.refuse(format_args!("heights must be at least 2 x 2, not {} x {}", samples.x, samples.y));
        }
        if !(1..=MAX_LANDSCAPE_LAYERS).contains(&self.layers.len()) {
            return its.refuse(format_args!("layers must be 1 to {MAX_LANDSCAPE_LAYERS}, not {}", self.layers.len()));
        }
        Paging::new(self.paging.size, self.paging.border)?;
        let finest = self.size.max_element() / f64::from(MAX_RUNTIME_TILES) / f64::from(self.paging.size);
        if !(finest..=1e7).contains(&self.texel) {
            return its.refuse(format_args!("texel must be {finest} or more at this size, not {}", self.texel));
        }
        self.displacement.as_ref().map_or(Ok(()), Displacement::check)?;
        self.variation.as_ref().map_or(Ok(()), Variation::check)?;
        self.layers.iter().try_for_each(LandscapeLayer::check)
    }

    /// A layer's weights. For one that has none, they are unpainted, and as large as the heights with their steps
    /// halved until a side has more than 1,024, or as any other layer's if that is more.
    pub fn weights_of(&self, layer: usize) -> Result<Raster<u8>> {
        let Some(own) = self.layers.get(layer).filter(|_| layer > 0) else {
            let last = self.layers.len().saturating_sub(1);
            return Limits("a landscape's")
                .refuse(format_args!("layers that have weights are those above 0 and up to {last}, not {layer}"));
        };
        let steps = self.heights.size() - 1;
        let finer = steps * 1024u32.div_ceil(steps.max_element().max(1)).next_power_of_two() + 1;
        let size = finer.max(self.weight_size().unwrap_or_default());
        own.weights.clone().map_or_else(|| Raster::filled(size, own.unpainted()), Ok)
    }

    /// The most columns, and the most rows, of any layer's weights.
    pub(crate) fn weight_size(&self) -> Option<UVec2> {
        self.layers.iter().skip(1).filter_map(|layer| Some(layer.weights.as_ref()?.size())).reduce(UVec2::max)
    }

    /// Its own.
    pub(crate) fn runtime_texture(&self) -> RuntimeTexture {
        let tile_count = (self.size.max_element() / self.texel / f64::from(self.paging.size)).ceil() as u32;
        RuntimeTexture {
            tile_count: tile_count.clamp(1, MAX_RUNTIME_TILES),
            paging: self.paging,
            ..RuntimeTexture::new(self.texture, RuntimeContent::Surface, self.origin.xz(), self.size)
        }
    }

    /// From one of its heights to the next.
    pub(crate) fn spacing(&self) -> DVec2 {
        self.size / (self.heights.size() - 1).as_dvec2()
    }
}
