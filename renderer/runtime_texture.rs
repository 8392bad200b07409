//! Runtime virtual textures: what the ground looks like from above, drawn into cached pages as frames ask for them.

use std::fmt;
use std::str::FromStr;

use glam::{DAffine3, DVec2, DVec3, Vec2};
use serde::{Deserialize, Serialize};

use crate::bounds::WORLD_LIMIT;
use crate::material::Limits;
use crate::named_enum::named_enum;
use crate::{DecalMode, Error, LayerBlend, MaterialId, MeshId, Paging, Result};

/// The most runtime textures in one scene, counting one for each landscape.
pub const MAX_RUNTIME_TEXTURES: usize = 16;
/// The most pages along a side of one.
pub const MAX_RUNTIME_TILES: u32 = 1 << 19;
/// The most imprints in one scene.
pub const MAX_IMPRINTS: usize = 1 << 14;
/// A mesh is imprinted at the finest of its levels of detail that has at most so many triangles.
pub const MAX_IMPRINT_TRIANGLES: usize = 1 << 16;

const NAME_BYTES: usize = 32;

/// What materials, landscapes and imprints call a runtime texture: 1 to 32 ASCII letters, digits, `_` and `-`, whose case
/// does not count. Textures in different places may share one. Where none has it, nothing is drawn or read.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TextureName([u8; NAME_BYTES]);

impl TextureName {
    /// `ground`, which a landscape's own has by default.
    pub const GROUND: Self = {
        let mut bytes = [0; NAME_BYTES];
        bytes.split_at_mut(6).0.copy_from_slice(b"ground");
        Self(bytes)
    };

    /// In lower case.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("it is ASCII").trim_end_matches('\0')
    }

    /// What shaders know it by: its FNV-1a hash.
    pub(crate) fn code(&self) -> u32 {
        self.as_str().bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }
}

impl FromStr for TextureName {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=NAME_BYTES).contains(&text.len()) || !text.bytes().all(is_allowed) {
            return Limits("a runtime texture's").refuse(format_args!(
                "name has 1 to {NAME_BYTES} ASCII letters, digits, '_' and '-', unlike '{text}'"
            ));
        }
        Ok(Self(std::array::from_fn(|index| text.as_bytes().get(index).map_or(0, u8::to_ascii_lowercase))))
    }
}

impl TryFrom<String> for TextureName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<TextureName> for String {
    fn from(name: TextureName) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for TextureName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl fmt::Debug for TextureName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

named_enum! {
    /// What a runtime texture holds.
    RuntimeContent {
        /// The base colour, in BC7.
        Color = "color",
        /// The same as luma in BC4 and chroma in BC5, which takes half as much again and keeps more of each.
        YCoCg = "ycocg",
        /// The base colour and occlusion in BC7, the normal in BC5, and roughness and specular strength in BC5.
        Surface = "surface",
        /// The world's y, in 16 bits.
        Height = "height",
        /// One value from 0 to 1, such as puddles or snow, in BC4.
        Mask = "mask",
    }
}

/// A part of the world as it looks from above. [Landscapes](crate::Landscape::draws_into) and [imprints](Imprint) draw
/// into it, and [masks](crate::MaskSource::Runtime), [ground blends](GroundBlend) and users' shaders read it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuntimeTexture {
    /// What others call it.
    pub name: TextureName,
    /// What it holds.
    pub content: RuntimeContent,
    /// Its least x and z.
    pub corner: DVec2,
    /// Its length along each.
    pub size: DVec2,
    /// The least and the greatest y that it can hold as a height. Where nothing is drawn, it has the first.
    pub heights: [f32; 2],
    /// Its finest pages along its longer side, 1 to [`MAX_RUNTIME_TILES`]. By default, 256.
    pub tile_count: u32,
    /// The size of those, and their border.
    pub paging: Paging,
}

impl RuntimeTexture {
    /// One for heights of -256 to 256.
    pub fn new(name: TextureName, content: RuntimeContent, corner: DVec2, size: DVec2) -> Self {
        Self { name, content, corner, size, heights: [-256.0, 256.0], tile_count: 256, paging: Paging::default() }
    }

    /// The width of its finest texels.
    pub fn texel(&self) -> f64 {
        self.size.max_element() / f64::from(self.tile_count) / f64::from(self.paging.size)
    }

    /// Checks that every value is in range, as adding it to a renderer does.
    pub fn check(&self) -> Result<()> {
        let (its, [low, high]) = (Limits("a runtime texture's"), self.heights);
        its.within("corner", &self.corner.as_vec2().to_array(), [-WORLD_LIMIT as f32, WORLD_LIMIT as f32])?;
        its.within("size", &self.size.as_vec2().to_array(), [0.001, 1e7])?;
        its.within("tile count", &[self.tile_count as f32], [1.0, MAX_RUNTIME_TILES as f32])?;
        Paging::new(self.paging.size, self.paging.border)?;
        its.within("texel", &[self.texel() as f32], [1e-6, 1e7])?;
        match low < high && (high - low).is_finite() {
            true => Ok(()),
            false => its.refuse(format_args!("heights must be two finite numbers that rise, not {low} and {high}")),
        }
    }
}

/// What an imprint covers, as seen from above.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ImprintShape<G = MeshId> {
    /// A mesh, such as a road, and its transform to the world. Its maps lie by its first UVs, and its vertex colours
    /// and their alpha count. It needs no instance.
    Mesh(G, DAffine3),
    /// A level rectangle.
    Decal {
        /// Its middle.
        position: DVec3,
        /// Its width and length.
        size: Vec2,
        /// About y, in degrees. At 0, the top of its image is toward -Z.
        turn: f32,
    },
}

/// A mesh or a decal that is drawn into runtime textures. It costs nothing once its pages are cached.
///
/// In a renderer it names its material and its mesh by handle. In a [`Model`](crate::Model) it does so by index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Imprint<M = MaterialId, G = MeshId> {
    /// Where it lies.
    pub shape: ImprintShape<G>,
    /// Of this counts what does of a [landscape's](crate::LandscapeLayer::material), and whether it is triplanar. Its
    /// alpha is the imprint's, as a [decal's](crate::Decal::material) is.
    pub material: M,
    /// The runtime textures into which it draws. By default, `ground`.
    pub into: Vec<TextureName>,
    /// A higher one lies on top. Among equals, the one that was added later does.
    pub order: i32,
    /// What it does to what lies below it.
    pub mode: DecalMode,
    /// Multiplies its alpha, 0 to 1.
    pub opacity: f32,
    /// How it covers what lies below it, with its alpha as the mask. By default, evenly.
    pub blend: LayerBlend,
    /// As in [`Layer`](crate::Layer::blend_width). By default, 0.2.
    pub blend_width: f32,
    /// What it draws into a [mask](RuntimeContent::Mask), 0 to 1. By default, 1.
    pub mask_value: f32,
}

impl<M, G> Imprint<M, G> {
    /// One that covers the ground.
    pub fn new(shape: ImprintShape<G>, material: M) -> Self {
        let (into, mode, blend) = (vec![TextureName::GROUND], DecalMode::Translucent, LayerBlend::Lerp);
        Self { shape, material, into, order: 0, mode, opacity: 1.0, blend, blend_width: 0.2, mask_value: 1.0 }
    }

    /// The same imprint with another shape and material, which may be named in another way.
    pub(crate) fn with_parts<N, H>(&self, shape: ImprintShape<H>, material: N) -> Imprint<N, H> {
        let Self { order, mode, opacity, blend, blend_width, mask_value, .. } = *self;
        Imprint { shape, material, into: self.into.clone(), order, mode, opacity, blend, blend_width, mask_value }
    }

    /// Checks that every value is in range, as adding it to a renderer does.
    pub fn check(&self) -> Result<()> {
        let (its, world) = (Limits("an imprint's"), [-WORLD_LIMIT as f32, WORLD_LIMIT as f32]);
        match self.shape {
            ImprintShape::Mesh(_, transform) => {
                its.within("transform", &transform.to_cols_array().map(|it| it as f32), world)?
            }
            ImprintShape::Decal { position, size, turn } => {
                its.within("position", &position.as_vec3().to_array(), world)?;
                its.length("size", &size.to_array())?;
                its.finite("turn", &[turn])?;
            }
        }
        its.share("opacity", &[self.opacity])?;
        its.blend_width(self.blend_width)?;
        its.share("mask value", &[self.mask_value])
    }
}

/// Fades a material into what a runtime texture holds under it, near the height of the ground and below that.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GroundBlend {
    /// A runtime texture with a colour or a surface. By default, `ground`.
    pub texture: TextureName,
    /// One with a height. `None` takes that of `texture`, which only a landscape's own has.
    pub height_texture: Option<TextureName>,
    /// How far above the ground the fade ends, above zero. By default, 0.3.
    pub width: f32,
    /// How much of that it wavers by, 0 to 1. By default, 0.5.
    pub noise: f32,
    /// How far the normal fades to the ground's too, 0 to 1. By default, 1.
    pub normal: f32,
}

impl Default for GroundBlend {
    fn default() -> Self {
        Self { texture: TextureName::GROUND, height_texture: None, width: 0.3, noise: 0.5, normal: 1.0 }
    }
}

impl GroundBlend {
    pub(crate) fn check(&self) -> Result<()> {
        let its = Limits("a ground blend's");
        its.length("width", &[self.width])?;
        its.share("noise", &[self.noise])?;
        its.share("share of the normal", &[self.normal])
    }
}
