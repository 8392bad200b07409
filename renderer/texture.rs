//! A texture before it is baked: where its image is, and what its texels mean.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::named_enum::named_enum;
use crate::{Error, Result};

/// The longest side of a texture, or of one tile of a UDIM set, in texels.
pub const MAX_TEXTURE_SIDE: u32 = 1 << 18;

named_enum! {
    /// What a texture's texels mean. It decides the format of its pages, and how its mips are filtered.
    TextureUsage {
        /// An sRGB colour with linear alpha, in BC7.
        Color = "color",
        /// Linear values in red, green and blue, such as glTF's occlusion, roughness and metal, in BC7.
        Data = "data",
        /// Tangent-space normals with green up, in BC5.
        Normal = "normal",
        /// One linear channel, in BC4.
        Mask = "mask",
        /// One linear channel in 16 bits, uncompressed.
        Height = "height",
        /// Baked light for a [`Lightmap`](crate::Lightmap), in BC6H. Floats are linear and may exceed 1, and integers are sRGB.
        Lightmap = "lightmap",
    }
}

/// How a texture is cut into pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Paging {
    /// The texels along a page's side, without its border: 128 or 256.
    pub size: u32,
    /// The neighbours' texels that a page repeats on each side: 4, 8 or 16. It is also the most anisotropy.
    pub border: u32,
}

impl Default for Paging {
    fn default() -> Self {
        Self { size: 128, border: 4 }
    }
}

impl Paging {
    /// Checks both values.
    pub fn new(size: u32, border: u32) -> Result<Self> {
        match (size, border) {
            (128 | 256, 4 | 8 | 16) => Ok(Self { size, border }),
            (128 | 256, _) => Err(Error::InvalidArgument(format!("the page border must be 4, 8 or 16, not {border}"))),
            _ => Err(Error::InvalidArgument(format!("the page size must be 128 or 256, not {size}"))),
        }
    }

    /// The side of a full page with its border.
    pub(crate) fn side(self) -> u32 {
        self.size + 2 * self.border
    }
}

/// Where an image is. Encoded ones are told apart by their content, and TGA, which has no signature, by its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageSource {
    /// A file.
    File(PathBuf),
    /// These bytes of a file, as in a GLB.
    PartOfFile(PathBuf, Range<u64>),
    /// A file's bytes in memory.
    Encoded(Arc<[u8]>),
    /// A size, and its texels row by row from the top.
    Rgba8(UVec2, Arc<[[u8; 4]]>),
    /// A size, and its texels row by row from the top.
    Rgba16(UVec2, Arc<[[u16; 4]]>),
}

/// What a colour texture's alpha is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    /// Nothing: the texture is opaque, and the colours under it stay as they are.
    #[default]
    Ignored,
    /// Opacity. Colours are weighted by it in mips, and bleed under transparent texels.
    Blend,
    /// The same, and every mip has as large a share of its texels at or above this cutoff as the image has.
    Mask(f32),
}

/// A normal map whose detail becomes roughness in the mips that are too coarse to show it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Roughening {
    /// The images of a normal map that lies on the surface as the roughness map does, as in [`Texture::images`].
    pub normals: Vec<(Option<u32>, ImageSource)>,
    /// The material's [`normal_scale`](crate::Material::normal_scale).
    pub normal_scale: f32,
    /// The material's [`roughness`](crate::Material::roughness), which will multiply the texture.
    pub roughness: f32,
}

/// Where a channel of a texture is taken from.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum ChannelSource {
    /// The same channel of the texture's own image.
    #[default]
    Own,
    /// Images as in [`Texture::images`], and their channel, from 0 for red to 3 for alpha. An image without a number
    /// serves every tile, and a tile that has none keeps its own channel.
    Image(Vec<(Option<u32>, ImageSource)>, u32),
    /// One value, 0 to 1.
    Constant(f32),
}

/// One channel of a texture. Values are taken as they are stored, and then mean what the texture's own would.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// Where it is taken from.
    pub source: ChannelSource,
    /// Whether it is taken from 1, as makes roughness of gloss, or turns the green of DirectX normals up.
    pub invert: bool,
}

/// An image or a UDIM set, and how it is to be baked.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// One image without a number, or the tiles of a UDIM set with their numbers, which rise from 1001 to 1999.
    pub images: Vec<(Option<u32>, ImageSource)>,
    /// What its texels mean.
    pub usage: TextureUsage,
    /// For a mask or a height, the image's channel: 0 is red and 3 is alpha.
    pub channel: u32,
    /// Red, green, blue and alpha, which are put together before all else. The texture is as wide as the widest of its
    /// images and as high as the highest, and the others are stretched to that.
    pub channels: [Channel; 4],
    /// For a colour.
    pub alpha: Alpha,
    /// For a mask that is a roughness, or for data whose green is.
    pub roughening: Option<Roughening>,
}

impl Texture {
    /// One image. A mask or a height takes its red channel.
    pub fn new(image: ImageSource, usage: TextureUsage) -> Self {
        let (images, channels) = (vec![(None, image)], Default::default());
        Self { images, usage, channel: 0, channels, alpha: Alpha::Ignored, roughening: None }
    }
}
