//! The images of one format that stream, and the states of their pages.
//!
//! A page's number is its block's place among its tile's entries of the directory, times 64, plus its place in the block.
//! An image may have millions of pages, so a block has states only from when one of them is wanted.

use glam::UVec2;

use super::sheets::Sheets;
use crate::BakedTexture;
use crate::pack::{BLOCK_SIDE, PageAddress, TileLayout};
use crate::shaders::{BLOCK_PAGES, BLOCK_SHIFT};
use crate::stream::catalog::{Catalog, PageId, PageState, Presence};
use crate::stream::slots::{Census, Kind, SLOT_BYTES};

pub const BLOCK_ACROSS: u32 = 1 << BLOCK_SHIFT;
/// Unused states are dropped when there are twice as many blocks of them as last time, and at least so many.
const LEAST_BLOCKS_TO_SWEEP: usize = 2048;

pub struct Tile {
    pub texture: BakedTexture,
    /// Its index in the texture.
    pub index: usize,
    pub layout: TileLayout,
    pub serial: u32,
    /// Its first entry of the directory.
    pub first_block: u32,
    /// For each level and the end, the blocks before it.
    pub level_starts: Vec<u32>,
    pub first_pinned_level: u32,
    /// The pages from that level on. They are kept here, so that the pool can be rearranged at any time.
    pinned: Vec<Vec<u8>>,
    states: Vec<Option<Box<[PageState]>>>,
}

/// A page that has come, gone or moved.
pub struct Change {
    /// Its entry of the directory, and its place in the leaf.
    pub block: u32,
    pub page: u32,
    /// Its offset and its bytes in the pool's slots, and its border.
    pub place: Option<(u64, u64, u32)>,
}

#[derive(Default)]
pub struct Tiles {
    /// By the index in the tile table.
    list: Vec<Option<Box<Tile>>>,
    /// Of the pinned pages.
    pub census: Census,
    pub streamed_pages: u64,
    pub resident_pages: u64,
    pub resident_bytes: u64,
    /// In order, for the page table.
    pub changes: Vec<Change>,
    pub sheets: Sheets,
    blocks_with_states: usize,
    blocks_after_sweep: usize,
}

impl Tile {
    /// `pinned` are the pages from `first_pinned_level` on.
    pub fn new(texture: &BakedTexture, index: usize, first_pinned_level: u32, pinned: Vec<Vec<u8>>) -> Self {
        let layout = texture.tiles()[index].layout;
        let mut level_starts = vec![0];
        for level in 0..layout.level_count() {
            level_starts.push(level_starts[level as usize] + blocks_at(&layout, level).element_product());
        }
        let (texture, states) = (texture.clone(), vec![None; level_starts[level_starts.len() - 1] as usize]);
        Self { texture, index, layout, serial: 0, first_block: 0, level_starts, first_pinned_level, pinned, states }
    }

    pub fn block_count(&self) -> u32 {
        self.states.len() as u32
    }

    /// It may lie outside its level, if the block does in part.
    pub fn address(&self, page: u32) -> PageAddress {
        let (block, inside) = (page / BLOCK_PAGES, page % BLOCK_PAGES);
        let level = self.level_starts.partition_point(|&start| start <= block) as u32 - 1;
        let (in_level, across) = (block - self.level_starts[level as usize], blocks_at(&self.layout, level).x);
        let corner = UVec2::new(in_level % across, in_level / across) * BLOCK_ACROSS;
        PageAddress { level, position: corner + UVec2::new(inside % BLOCK_ACROSS, inside / BLOCK_ACROSS) }
    }

    pub fn number(&self, PageAddress { level, position }: PageAddress) -> u32 {
        let (block, inside) = (position / BLOCK_ACROSS, position % BLOCK_ACROSS);
        let block = self.level_starts[level as usize] + block.y * blocks_at(&self.layout, level).x + block.x;
        block * BLOCK_PAGES + inside.y * BLOCK_ACROSS + inside.x
    }

    pub fn extent_of(&self, page: u32) -> UVec2 {
        self.layout.extent_of(self.address(page))
    }

    pub fn pinned_bytes(&self, page: u32) -> &[u8] {
        &self.pinned[self.pinned_index(self.address(page))]
    }

    /// Reads a page anew if it is pinned.
    pub fn refresh(&mut self, page: PageAddress) -> crate::Result<()> {
        if page.level >= self.first_pinned_level {
            let index = self.pinned_index(page);
            self.pinned[index] = self.texture.page(self.index, page)?;
        }
        Ok(())
    }

    fn pinned_index(&self, page: PageAddress) -> usize {
        (self.layout.index_of(page) - self.layout.pages_before(self.first_pinned_level)) as usize
    }

    fn pinned_pages(&self) -> impl Iterator<Item = PageAddress> + use<> {
        self.layout.pages_from(self.first_pinned_level)
    }

    /// Small pages share a slot in squares of 2, 4 or 8 a side.
    fn kind_of(&self, page: PageAddress) -> Kind {
        let (side, longest) = (self.layout.paging.side(), self.layout.extent_of(page).max_element());
        let across = [8, 4, 2].into_iter().find(|&across| longest <= cell_side(side, across)).unwrap_or(1);
        Kind::new(SLOT_BYTES as u32 / (across * across), page.level >= self.first_pinned_level)
    }

    /// They end with the block's last page. Places beyond the level's right edge get a neighbour's, and are never used.
    fn new_states(&self, block: u32) -> Box<[PageState]> {
        let PageAddress { level, position: corner } = self.address(block * BLOCK_PAGES);
        let last = (self.layout.pages_at(level) - corner).min(UVec2::splat(BLOCK_ACROSS)) - 1;
        let state = |inside: u32| {
            let step = UVec2::new(inside % BLOCK_ACROSS, inside / BLOCK_ACROSS);
            let mut kind = self.kind_of(PageAddress { level, position: corner + step.min(last) });
            kind.is_pinned &= step.x <= last.x;
            PageState::absent(kind)
        };
        (0..=last.y * BLOCK_ACROSS + last.x).map(state).collect()
    }
}

fn blocks_at(layout: &TileLayout, level: u32) -> UVec2 {
    layout.pages_at(level).map(|pages| pages.div_ceil(BLOCK_ACROSS))
}

/// The side of the squares of which a slot has `across` in a row.
pub fn cell_side(slot_side: u32, across: u32) -> u32 {
    slot_side / across / BLOCK_SIDE * BLOCK_SIDE
}

impl Tiles {
    pub fn add(&mut self, index: u32, tile: Tile) {
        let pinned = Vec::from_iter(tile.pinned_pages().map(|page| tile.number(page)));
        let serial = tile.serial;
        self.streamed_pages += u64::from(tile.layout.pages_before(tile.first_pinned_level));
        self.list.resize_with(self.list.len().max(index as usize + 1), || None);
        self.list[index as usize] = Some(Box::new(tile));
        for page in pinned {
            let kind = self.state(PageId { asset: index, serial, page }).expect("it was just added").kind;
            self.census.change(kind, 1);
        }
    }

    /// None of its pages may be resident.
    pub fn remove(&mut self, index: u32) -> Option<Box<Tile>> {
        let tile = self.list.get_mut(index as usize)?.take()?;
        tile.pinned_pages().for_each(|page| self.census.change(tile.kind_of(page), -1));
        self.streamed_pages -= u64::from(tile.layout.pages_before(tile.first_pinned_level));
        self.blocks_with_states -= tile.states.iter().flatten().count();
        Some(tile)
    }

    pub fn get(&self, index: u32) -> Option<&Tile> {
        self.list.get(index as usize)?.as_deref()
    }

    pub fn get_mut(&mut self, index: u32) -> Option<&mut Tile> {
        self.list.get_mut(index as usize)?.as_deref_mut()
    }

    pub fn tile_of(&self, id: PageId) -> Option<&Tile> {
        self.get(id.asset).filter(|tile| tile.serial == id.serial)
    }

    /// Now and then, forgets the blocks of which no page is in the pool, on its way, or wanted in `round`.
    pub fn sweep(&mut self, round: u32) {
        if self.blocks_with_states < LEAST_BLOCKS_TO_SWEEP.max(2 * self.blocks_after_sweep) {
            return;
        }
        let is_unused = |state: &PageState| {
            state.presence == Presence::Absent && state.wanted_until != round && !state.kind.is_pinned
        };
        let blocks = self.list.iter_mut().flatten().flat_map(|tile| &mut tile.states);
        self.blocks_with_states -= blocks.filter_map(|block| block.take_if(|it| it.iter().all(is_unused))).count();
        self.blocks_after_sweep = self.blocks_with_states;
    }
}

impl Catalog for Tiles {
    fn state(&mut self, id: PageId) -> Option<&mut PageState> {
        if id.is_drawn() {
            return Some(&mut self.sheets.get(id)?.states[id.page as usize]);
        }
        let tile = self.list.get_mut(id.asset as usize)?.as_mut().filter(|tile| tile.serial == id.serial)?;
        let block = id.page / BLOCK_PAGES;
        if tile.states[block as usize].is_none() {
            tile.states[block as usize] = Some(tile.new_states(block));
            self.blocks_with_states += 1;
        }
        tile.states[block as usize].as_mut()?.get_mut((id.page % BLOCK_PAGES) as usize)
    }

    fn set_presence(&mut self, id: PageId, presence: Presence) -> Option<Presence> {
        let state = self.state(id)?;
        let (was_resident, before) = (state.is_resident(), std::mem::replace(&mut state.presence, presence));
        let (sign, kind) = (i64::from(state.is_resident()) - i64::from(was_resident), state.kind);
        if id.is_drawn() {
            let sheet = self.sheets.get(id)?;
            let (block, bytes) = (sheet.block, sign * sheet.page_bytes as i64);
            self.sheets.changes.push((block, id.page));
            self.sheets.resident_bytes = self.sheets.resident_bytes.wrapping_add_signed(bytes);
            self.resident_pages = self.resident_pages.wrapping_add_signed(sign);
            self.resident_bytes = self.resident_bytes.wrapping_add_signed(bytes);
        } else if was_resident || sign != 0 {
            let tile = self.tile_of(id)?;
            let (block, bytes) =
                (tile.first_block + id.page / BLOCK_PAGES, tile.texture.format().bytes(tile.extent_of(id.page)));
            let border = tile.layout.paging.border;
            let place =
                if let Presence::Resident(offset) = presence { Some((offset, kind.bytes(), border)) } else { None };
            self.changes.push(Change { block, page: id.page % BLOCK_PAGES, place });
            self.resident_pages = self.resident_pages.wrapping_add_signed(sign);
            self.resident_bytes = self.resident_bytes.wrapping_add_signed(sign * bytes as i64);
        }
        Some(before)
    }

    fn pages_of(&self, asset: u32) -> impl Iterator<Item = (PageId, &PageState)> {
        let read = self.get(asset).into_iter().flat_map(move |tile| {
            let blocks = (0..).step_by(BLOCK_PAGES as usize).zip(&tile.states);
            let pages = blocks.filter_map(|(first, states)| Some((first..).zip(states.as_deref()?))).flatten();
            pages.map(move |(page, state)| (PageId { asset, serial: tile.serial, page }, state))
        });
        read.chain(self.sheets.pages_of(asset))
    }

    fn all_pages(&self) -> impl Iterator<Item = (PageId, &PageState)> {
        (0..self.asset_end()).chain(self.sheets.assets()).flat_map(|asset| self.pages_of(asset))
    }

    fn asset_end(&self) -> u32 {
        self.list.len() as u32
    }

    fn pinned_slots(&self) -> u64 {
        self.census.slots(true)
    }

    fn resident_pages(&self) -> u64 {
        self.resident_pages
    }
}
