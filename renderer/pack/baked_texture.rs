//! A texture in pages, wherever those come from.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use super::{PageAddress, PageFormat, TileLayout};
use crate::{Paging, Result, TextureUsage};

/// A texture with all its mips, ready for a renderer. Its pages are read when they are needed, and a clone shares them.
#[derive(Clone)]
pub struct BakedTexture(Arc<Parts>);

struct Parts {
    usage: TextureUsage,
    tiles: Vec<Tile>,
    pages: Box<dyn TexturePages>,
}

/// One image of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// 1001 to 1999 in a UDIM set.
    pub udim: Option<u32>,
    pub layout: TileLayout,
}

/// Reads or makes pages. Many threads call it at once.
pub trait TexturePages: Send + Sync {
    /// The blocks of [`TileLayout::extent_of`] the page, row by row.
    fn page(&self, tile: usize, page: PageAddress) -> Result<Vec<u8>>;
}

impl BakedTexture {
    /// `tiles` are one image without a number, or a UDIM set in rising order. All have the same paging.
    pub(crate) fn new(usage: TextureUsage, tiles: Vec<Tile>, pages: impl TexturePages + 'static) -> Self {
        Self(Arc::new(Parts { usage, tiles, pages: Box::new(pages) }))
    }

    /// What its texels mean.
    pub fn usage(&self) -> TextureUsage {
        self.0.usage
    }

    /// Its size in texels; of a UDIM set, that of the first tile.
    pub fn size(&self) -> UVec2 {
        self.0.tiles[0].layout.size
    }

    /// How it is cut into pages.
    pub fn paging(&self) -> Paging {
        self.0.tiles[0].layout.paging
    }

    /// The pages of all its tiles and levels.
    pub fn page_count(&self) -> u64 {
        self.0.tiles.iter().map(|tile| u64::from(tile.layout.page_count())).sum()
    }

    pub(crate) fn format(&self) -> PageFormat {
        PageFormat::of(self.0.usage)
    }

    pub(crate) fn tiles(&self) -> &[Tile] {
        &self.0.tiles
    }

    pub(crate) fn page(&self, tile: usize, page: PageAddress) -> Result<Vec<u8>> {
        self.0.pages.page(tile, page)
    }
}

impl fmt::Debug for BakedTexture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "BakedTexture({} in {} pages)", self.usage(), self.page_count())
    }
}
