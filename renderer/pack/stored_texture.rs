//! A texture's pages as they lie in a pack, in the cache or in memory.
//!
//! Every page has a size that follows from the image's, and is followed by its checksum. So there is no table, and a
//! million pages open as fast as one.

use std::sync::Arc;

use glam::UVec2;

use super::source::{DAMAGED, Store};
use super::{BLOCK_SIDE, BakedTexture, PageAddress, PageFormat, TexturePages, Tile, TileLayout};
use crate::{Result, TextureUsage};

type Checksum = [u8; 4];

/// Where the pages of one image lie: end to end, in the order of [`TileLayout::index_of`].
#[derive(Clone, Copy)]
pub struct StoredLayout {
    pub tile: TileLayout,
    pub format: PageFormat,
}

impl StoredLayout {
    /// The texels of a level's pages, laid side by side.
    fn level_extent(&self, level: u32) -> UVec2 {
        let padded = self.tile.level_size(level).map(|side| side.next_multiple_of(BLOCK_SIDE));
        padded + self.tile.pages_at(level) * 2 * self.tile.paging.border
    }

    fn block_bytes_before(&self, level: u32) -> u64 {
        (0..level).map(|finer| self.format.bytes(self.level_extent(finer))).sum()
    }

    /// Of all pages, without their checksums.
    pub fn block_bytes(&self) -> u64 {
        self.block_bytes_before(self.tile.level_count())
    }

    pub fn stored_bytes(&self) -> u64 {
        self.block_bytes() + u64::from(self.tile.page_count()) * size_of::<Checksum>() as u64
    }

    pub fn offset_of(&self, page: PageAddress) -> u64 {
        // Only the last row and the last column have pages that are not full.
        let before = page.position * self.tile.paging.side();
        let above = self.format.bytes(self.level_extent(page.level).with_y(before.y));
        let to_the_left = self.format.bytes(self.tile.extent_of(page).with_x(before.x));
        let checksums = u64::from(self.tile.index_of(page)) * size_of::<Checksum>() as u64;
        self.block_bytes_before(page.level) + above + to_the_left + checksums
    }

    /// It starts from the page's index, so a whole page in another's place fails too.
    pub fn checksum(&self, page: PageAddress, blocks: &[u8]) -> Checksum {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.tile.index_of(page));
        hasher.update(blocks);
        hasher.finalize().to_le_bytes()
    }
}

/// The pages of one image.
#[derive(Clone)]
pub struct StoredImage {
    pub layout: StoredLayout,
    pub store: Store,
    pub offset: u64,
    /// Stands for it in messages.
    pub name: Arc<str>,
}

impl StoredImage {
    pub fn page(&self, page: PageAddress) -> Result<Vec<u8>> {
        let Self { layout, store, offset, name } = self;
        let place = || format!("{name}, level {}, page {}, {}", page.level, page.position.x, page.position.y);
        let length = layout.format.bytes(layout.tile.extent_of(page));
        let mut blocks = store.read(offset + layout.offset_of(page), length + size_of::<Checksum>() as u64, &place)?;
        let checksum = blocks.split_off(length as usize);
        if checksum == layout.checksum(page, &blocks) { Ok(blocks) } else { Err(store.fault(place(), DAMAGED)) }
    }
}

impl TexturePages for Vec<StoredImage> {
    fn page(&self, tile: usize, page: PageAddress) -> Result<Vec<u8>> {
        self[tile].page(page)
    }

    fn is_stored(&self) -> bool {
        true
    }
}

impl BakedTexture {
    /// Each image comes with its UDIM number, as [`Self::new`] wants them.
    pub(crate) fn of_stored(usage: TextureUsage, images: Vec<(Option<u32>, StoredImage)>) -> Self {
        let tiles = images.iter().map(|(udim, image)| Tile { udim: *udim, layout: image.layout.tile }).collect();
        Self::new(usage, tiles, Vec::from_iter(images.into_iter().map(|(_, image)| image)))
    }
}
