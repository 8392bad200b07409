//! The layers of a material, and the masks that say where each lies.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Map, Material};
use crate::named_enum::named_enum;
use crate::{TextureId, TextureName};

/// The most layers of a material, counting the material itself.
pub const MAX_LAYERS: usize = 4;
/// The most masks of one layer.
pub const MAX_MASKS: usize = 4;

named_enum! {
    /// How a layer covers what lies below it. Either way, a mask of 0 shows none of it, and one of 1 nothing else.
    LayerBlend {
        /// Evenly.
        Lerp = "lerp",
        /// First where its height map is highest over that of what lies below. Without a map, a height is 0.5.
        Height = "height",
    }
}

named_enum! {
    /// How a mask joins the result of those before it.
    Combine {
        /// Where both are.
        Multiply = "multiply",
        /// Their sum, up to 1.
        Add = "add",
        /// It takes away, down to 0.
        Subtract = "subtract",
        /// The lesser.
        Min = "min",
        /// The greater.
        Max = "max",
    }
}

/// One material on another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "T: Deserialize<'de>"))]
#[non_exhaustive]
pub struct Layer<T = TextureId> {
    /// Its factors, its maps and how they are projected and tiled. It can have no layers itself. Its sides, its alpha,
    /// its parallax, displacement, offset, detail and variation do not count: those of the lowest layer hold for all.
    pub material: Material<T>,
    /// Where it lies. Without any, that is everywhere.
    pub masks: Vec<Mask<T>>,
    /// Multiplies the masks, 0 to 1. [Paint](crate::Dab) goes over the result.
    pub amount: f32,
    /// How it covers what lies below it.
    pub blend: LayerBlend,
    /// For a blend by height, the difference in height over which the two mix, above zero and up to 1.
    pub blend_width: f32,
    /// Whether it is thin, like rust, and follows the parallax below it. Otherwise it fills that relief, like sand, as its
    /// mask rises from a half to 1.
    pub keeps_relief: bool,
}

impl<T> Default for Layer<T> {
    fn default() -> Self {
        Self::new(Material::default(), Vec::new())
    }
}

impl<T> Layer<T> {
    /// One that is blended evenly.
    pub fn new(material: Material<T>, masks: Vec<Mask<T>>) -> Self {
        Self { material, masks, amount: 1.0, blend: LayerBlend::Lerp, blend_width: 0.1, keeps_relief: false }
    }

    pub(super) fn renamed<U>(&self, rename: &mut dyn FnMut(&T) -> Option<U>) -> Layer<U> {
        let Self { amount, blend, blend_width, keeps_relief, .. } = *self;
        let masks = Vec::from_iter(self.masks.iter().filter_map(|mask| mask.renamed(rename)));
        // A layer that has lost its only mask would cover everything.
        let amount = if masks.is_empty() && !self.masks.is_empty() { 0.0 } else { amount };
        Layer { material: self.material.renamed(rename), masks, amount, blend, blend_width, keeps_relief }
    }
}

/// Where a mask takes its value from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum MaskSource<T = TextureId> {
    /// A linear channel of the vertex colours, from 0 for red to 3 for alpha. They then tint no layer of the material.
    VertexColor(u32),
    /// A mask, a height, or the red of data, by the mesh's UVs.
    Texture(Map<T>),
    /// The world's y.
    Height,
    /// The cosine between the mesh's normal and this direction in the world, of any length above zero.
    Direction(Vec3),
    /// Noise over the world, from 0 to 1.
    Noise {
        /// About how wide its patches are.
        size: f32,
        /// Each gives other patches.
        seed: u32,
    },
    /// A [runtime texture](crate::RuntimeTexture) that is a mask. Outside it, 0.
    Runtime(TextureName),
}

/// A value that is 0 on one side of a threshold, and 1 on the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mask<T = TextureId> {
    /// The value.
    pub source: MaskSource<T>,
    /// The value at which the mask is a half.
    pub threshold: f32,
    /// The range of values over which it rises evenly from 0 to 1. Zero makes a hard edge.
    pub falloff: f32,
    /// Whether it falls instead.
    pub invert: bool,
    /// How it joins the masks before it. The first joins none.
    pub combine: Combine,
}

impl<T> Mask<T> {
    /// One that rises from a value of 0 to one of 1.
    pub fn new(source: MaskSource<T>) -> Self {
        Self { source, threshold: 0.5, falloff: 1.0, invert: false, combine: Combine::Multiply }
    }

    pub(crate) fn map(&self) -> Option<&Map<T>> {
        if let MaskSource::Texture(map) = &self.source { Some(map) } else { None }
    }

    /// How much it gains as its value does by 1.
    pub(crate) fn slope(&self) -> f32 {
        (if self.invert { -1.0 } else { 1.0 }) / self.falloff.max(1e-9)
    }

    pub(crate) fn renamed<U>(&self, rename: &mut dyn FnMut(&T) -> Option<U>) -> Option<Mask<U>> {
        let Self { threshold, falloff, invert, combine, .. } = *self;
        let source = match self.source {
            MaskSource::VertexColor(channel) => MaskSource::VertexColor(channel),
            MaskSource::Texture(ref map) => MaskSource::Texture(map.with_texture(rename)?),
            MaskSource::Height => MaskSource::Height,
            MaskSource::Runtime(name) => MaskSource::Runtime(name),
            MaskSource::Direction(direction) => MaskSource::Direction(direction),
            MaskSource::Noise { size, seed } => MaskSource::Noise { size, seed },
        };
        Some(Mask { source, threshold, falloff, invert, combine })
    }
}
