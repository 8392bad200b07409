//! A texture in pages, wherever those come from.

use std::fmt;
use std::sync::Arc;

use glam::UVec2;

use super::{PageAddress, PageFormat, StoredLayout, TileLayout};
use crate::{Error, Paging, Result, TextureUsage};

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

    /// Whether the pages lie somewhere, and so can be saved.
    fn is_stored(&self) -> bool {
        false
    }
}

/// Checks that these are the numbers of a texture's images.
pub fn check_udims(udims: impl Iterator<Item = Option<u32>>) -> Result<()> {
    let udims: Vec<Option<u32>> = udims.collect();
    let is_tile = |udim: &Option<u32>| matches!(udim, Some(1001..=1999));
    if udims == [None] || (!udims.is_empty() && udims.iter().all(is_tile) && udims.is_sorted_by(|a, b| a < b)) {
        return Ok(());
    }
    let cause = "a texture needs one image without a number, or UDIM tiles whose numbers rise from 1001 to 1999";
    Err(Error::InvalidArgument(cause.into()))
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

    /// Its mips, the finest included; of a UDIM set, those of the largest tile.
    pub fn level_count(&self) -> u32 {
        self.0.tiles.iter().map(|tile| tile.layout.level_count()).fold(0, u32::max)
    }

    /// The bytes of all its pages on a GPU, with their borders.
    pub fn memory_bytes(&self) -> u64 {
        self.stored_layouts().map(|layout| layout.block_bytes()).sum()
    }

    /// The bytes that its pages take in a pack, or 0 if they are generated.
    pub fn disk_bytes(&self) -> u64 {
        if self.is_stored() { self.stored_layouts().map(|layout| layout.stored_bytes()).sum() } else { 0 }
    }

    /// One page's extent in texels, border and padding included, and its blocks row by row, as a pack holds them.
    pub fn page_bytes(&self, tile: usize, level: u32, position: UVec2) -> Result<(UVec2, Vec<u8>)> {
        let has_page =
            |layout: &TileLayout| level < layout.level_count() && position.cmplt(layout.pages_at(level)).all();
        let Some(layout) = self.0.tiles.get(tile).map(|tile| tile.layout).filter(has_page) else {
            return Err(Error::InvalidArgument(format!("there is no page {position} in level {level} of tile {tile}")));
        };
        let page = PageAddress { level, position };
        Ok((layout.extent_of(page), self.page(tile, page)?))
    }

    pub(crate) fn is_stored(&self) -> bool {
        self.0.pages.is_stored()
    }

    /// For each tile.
    pub(crate) fn stored_layouts(&self) -> impl Iterator<Item = StoredLayout> {
        self.0.tiles.iter().map(|tile| StoredLayout { tile: tile.layout, format: self.format() })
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
