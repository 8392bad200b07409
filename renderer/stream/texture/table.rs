//! The one virtual address space of all textures, and its page table. `texture_records.glsl` describes both.

use std::collections::BTreeMap;
use std::iter::repeat_n;
use std::ops::Range;

use glam::UVec3;

use super::tiles::Tile;
use crate::graph::Table;
use crate::pack::{BLOCK_SIDE, PageFormat};
use crate::shaders::{BLOCK_PAGES, PLACE_BITS, TileRecord};

pub type Leaf = [u32; BLOCK_PAGES as usize];
pub const EMPTY: Leaf = [0; _];

pub struct PageTable {
    pub tiles: Table<TileRecord>,
    pub levels: Table<u32>,
    pub directory: Table<u32>,
    pub leaves: Table<Leaf>,
    /// By its first entry of the directory, each tile's index and format.
    owners: BTreeMap<u32, (u32, PageFormat)>,
}

/// For a page whose own texels start there, inside its border.
pub fn entry_of(texel: UVec3) -> u32 {
    (texel.x / BLOCK_SIDE) | (texel.y / BLOCK_SIDE) << PLACE_BITS | texel.z << (2 * PLACE_BITS)
}

impl PageTable {
    pub fn new() -> Self {
        let mut leaves = Table::new("texture page table leaves");
        leaves.insert_one(EMPTY);
        Self {
            tiles: Table::new("texture tiles"),
            levels: Table::new("texture levels"),
            directory: Table::new("texture page directory"),
            leaves,
            owners: BTreeMap::new(),
        }
    }

    /// Gives the tile its addresses, and writes its record.
    pub fn add(&mut self, index: u32, tile: &mut Tile) {
        tile.first_block = self.directory.insert(repeat_n(0, tile.block_count() as usize)).start;
        self.owners.insert(tile.first_block, (index, tile.texture.format()));
        let (layout, starts) = (tile.layout, &tile.level_starts[..tile.level_starts.len() - 1]);
        let paging =
            [layout.level_count() - 1, tile.first_pinned_level, layout.paging.size.ilog2(), layout.paging.border];
        *self.tiles.edit(index) = TileRecord {
            size: layout.size.as_ivec2(),
            first_level: self.levels.insert(starts.iter().map(|start| tile.first_block + start)).start,
            paging: u32::from_le_bytes(paging.map(|field| field as u8)),
        };
    }

    /// None of its pages may be in the table.
    pub fn remove(&mut self, index: u32, tile: &Tile) {
        let from = |start: u32, length: u32| -> Range<u32> { start..start + length };
        self.owners.remove(&tile.first_block);
        self.directory.remove(from(tile.first_block, tile.block_count()));
        self.levels.remove(from(self.tiles[index].first_level, tile.layout.level_count()));
    }

    /// The last tile that starts at or before an entry of the directory.
    pub fn owner_of(&self, block: u32) -> Option<(u32, PageFormat)> {
        self.owners.range(..=block).next_back().map(|(_, owner)| *owner)
    }

    /// `texels` is where the page's own start, inside its border. A block has a leaf for as long as it has a page.
    pub fn set(&mut self, block: u32, page: u32, texels: Option<UVec3>) {
        let entry = texels.map_or(0, entry_of);
        if self.directory[block] == 0 {
            *self.directory.edit(block) = self.leaves.insert_one(EMPTY);
        }
        let leaf = self.directory[block];
        self.leaves.edit(leaf)[page as usize] = entry;
        if entry == 0 && self.leaves[leaf] == EMPTY {
            self.leaves.remove(leaf..leaf + 1);
            *self.directory.edit(block) = 0;
        }
    }

    pub fn submitted(&mut self) {
        self.tiles.submitted();
        self.levels.submitted();
        self.directory.submitted();
        self.leaves.submitted();
    }
}
