//! A texture's entry in a pack's contents, and its pages on their way in and out of the file.

use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::source::Store;
use super::{BakedTexture, PageFormat, StoredImage, StoredLayout, TileLayout, check_udims};
use crate::{ModelTexture, Paging, Result, TextureUsage};

#[derive(Serialize, Deserialize)]
pub struct TextureEntry {
    name: String,
    is_resident: bool,
    usage: TextureUsage,
    paging: Paging,
    tiles: Vec<TileEntry>,
}

#[derive(Serialize, Deserialize)]
struct TileEntry {
    udim: Option<u32>,
    size: UVec2,
}

impl TextureEntry {
    pub fn new(ModelTexture { name, texture, is_resident }: &ModelTexture<BakedTexture>) -> Self {
        let tiles = texture.tiles().iter().map(|tile| TileEntry { udim: tile.udim, size: tile.layout.size }).collect();
        Self { name: name.clone(), is_resident: *is_resident, usage: texture.usage(), paging: texture.paging(), tiles }
    }

    fn layout_of(&self, tile: &TileEntry) -> StoredLayout {
        StoredLayout { tile: TileLayout { size: tile.size, paging: self.paging }, format: PageFormat::of(self.usage) }
    }

    /// Checks the entry, and returns the bytes that its pages take.
    pub fn checked_bytes(&self) -> Result<u64> {
        check_udims(self.tiles.iter().map(|tile| tile.udim))?;
        let layouts = self.tiles.iter().map(|tile| self.layout_of(tile));
        layouts.map(|layout| layout.tile.check().map(|()| layout.stored_bytes())).sum()
    }

    /// The texture of an entry that has been checked. Its pages start at `offset`, which is moved past them.
    pub fn open(self, store: &Store, offset: &mut u64, index: usize) -> ModelTexture<BakedTexture> {
        let open_tile = |tile: &TileEntry| {
            let name = tile.udim.map_or(format!("texture {index}"), |udim| format!("texture {index}, tile {udim}"));
            let (layout, start) = (self.layout_of(tile), *offset);
            *offset += layout.stored_bytes();
            (tile.udim, StoredImage { layout, store: store.clone(), offset: start, name: name.into() })
        };
        let texture = BakedTexture::of_stored(self.usage, self.tiles.iter().map(open_tile).collect());
        ModelTexture { name: self.name, texture, is_resident: self.is_resident }
    }
}

impl BakedTexture {
    /// Gives `put` its [`Self::disk_bytes`].
    pub(super) fn write_pages(&self, put: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        for (tile, layout) in self.stored_layouts().enumerate() {
            for page in layout.tile.pages_from(0) {
                let blocks = self.page(tile, page)?;
                put(&blocks)?;
                put(&layout.checksum(page, &blocks))?;
            }
        }
        Ok(())
    }
}
