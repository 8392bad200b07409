//! Textures whose pages the host makes when they are wanted.

use glam::{IVec2, UVec2};

use super::encode::encode_strip;
use super::texel::{Stored, byte_of, stored_height, stored_light};
use crate::pack::{BLOCK_SIDE, PageAddress, PageFormat, TexturePages, Tile, TileLayout};
use crate::{BakedTexture, Paging, Result, TextureUsage};

/// The texels that a [generated](BakedTexture::generated) texture asks for: one page with its border.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TexelRegion {
    /// The mip; 0 is the finest.
    pub level: u32,
    /// The size of that mip, which covers the UVs from 0 to 1.
    pub level_size: UVec2,
    /// The region's top left texel. The region may reach outside the level, where a texture that repeats should wrap.
    pub corner: IVec2,
    /// Its columns and rows.
    pub size: UVec2,
}

type Producer = dyn Fn(TexelRegion, &mut [[f32; 4]]) + Send + Sync;

struct GeneratedPages {
    layout: TileLayout,
    usage: TextureUsage,
    producer: Box<Producer>,
}

impl BakedTexture {
    /// A texture that is stored nowhere, with sides up to [`MAX_TEXTURE_SIDE`](crate::MAX_TEXTURE_SIDE). It cannot be
    /// saved in a pack.
    ///
    /// `producer` fills a region row by row, on many threads at once, and should always give a texel the same value.
    /// Values run from 0 to 1 and are stored as they are: sRGB for a colour, `normal / 2 + 0.5` for a normal, and in
    /// red for a mask or a height. A lightmap's are linear, and may exceed 1. Filtering the coarser levels is its own work.
    pub fn generated(
        size: UVec2,
        usage: TextureUsage,
        paging: Paging,
        producer: impl Fn(TexelRegion, &mut [[f32; 4]]) + Send + Sync + 'static,
    ) -> Result<Self> {
        let layout = TileLayout { size, paging };
        layout.check()?;
        let pages = GeneratedPages { layout, usage, producer: Box::new(producer) };
        Ok(Self::new(usage, vec![Tile { udim: None, layout }], pages))
    }
}

impl TexturePages for GeneratedPages {
    fn page(&self, _tile: usize, page: PageAddress) -> Result<Vec<u8>> {
        let (level, corner, size) = (page.level, self.layout.corner_of(page), self.layout.extent_of(page));
        let mut texels = vec![[0.0, 0.0, 0.0, 1.0]; size.element_product() as usize];
        (self.producer)(TexelRegion { level, level_size: self.layout.level_size(level), corner, size }, &mut texels);
        let store = |[red, green, blue, alpha]: [f32; 4]| match self.usage {
            TextureUsage::Height => stored_height(red),
            TextureUsage::Lightmap => stored_light([red, green, blue, alpha]),
            TextureUsage::Color => [byte_of(red), byte_of(green), byte_of(blue), byte_of(alpha)],
            _ => [byte_of(red), byte_of(green), byte_of(blue), 255],
        };
        let stored: Vec<Stored> = texels.into_iter().map(store).collect();
        let (format, width) = (PageFormat::of(self.usage), size.x as usize);
        let encode = |strip: &[Stored]| encode_strip(format, [0, 1, 2, 3].map(|line| &strip[line * width..][..width]));
        Ok(Vec::from_iter(stored.chunks(width * BLOCK_SIDE as usize).map(encode)).concat())
    }
}
