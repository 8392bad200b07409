//! The addresses of one runtime texture's pages: its base, and its sectors. `RuntimeRecord` describes them.
//!
//! A page is named by its depth and its position in the whole texture, whatever size its sector has. So a sector that
//! grows or shrinks only gets another part of the directory, with the same leaves in it, and no texel changes.

use std::collections::{BTreeMap, HashMap};
use std::iter::repeat_n;
use std::ops::Range;

use glam::UVec2;

use super::super::MOST_BLOCKS;
use super::super::table::PageTable;
use crate::shaders::{BLOCK_SHIFT, SECTOR_LEVELS_SHIFT, SECTOR_SHIFT};

/// A sector has so many levels more than its pages in use, so that feedback can ask for finer ones.
const SPARE_LEVELS: u32 = 2;
/// A part of the directory is kept for so many rounds after it was replaced, for the reports that are on their way.
const ROUNDS_KEPT: u32 = 8;

/// 8 x 8 pages of one depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockKey {
    pub depth: u32,
    pub position: UVec2,
}

/// The base, or one sector.
struct Part {
    sector: Option<UVec2>,
    end: u32,
    /// The rounds that it has left, once it has been replaced.
    rounds_left: Option<u32>,
}

pub struct Quadtree {
    /// Of its finest level, and of the finest that is not in sectors.
    pub depth: u32,
    pub base_depth: u32,
    pub first_block: u32,
    pub sector_words: Range<u32>,
    /// By its first entry of the directory.
    parts: BTreeMap<u32, Part>,
    /// The first entry and the levels of each.
    sectors: HashMap<UVec2, (u32, u32)>,
    /// The first leaf of each block that has any.
    leaves: HashMap<BlockKey, u32>,
}

/// 1 + 4 + 16 + ..., in so many terms.
fn blocks_in(levels: u32) -> u32 {
    ((1 << (2 * levels)) - 1) / 3
}

impl Quadtree {
    /// The base and a sector have about as many blocks, unless the whole texture has few.
    pub fn base_depth(depth: u32) -> u32 {
        (depth + BLOCK_SHIFT).div_ceil(2).max(9).min(depth)
    }

    pub fn base_blocks(depth: u32) -> u32 {
        BLOCK_SHIFT + blocks_in(Self::base_depth(depth).max(BLOCK_SHIFT) - BLOCK_SHIFT + 1)
    }

    pub fn new(depth: u32, table: &mut PageTable) -> Self {
        let (base_depth, base) =
            (Self::base_depth(depth), table.directory.insert(repeat_n(0, Self::base_blocks(depth) as usize)));
        let words = if depth > base_depth { 1 << (2 * (base_depth - SECTOR_SHIFT)) } else { 0 };
        Self {
            depth,
            base_depth,
            first_block: base.start,
            sector_words: table.levels.insert(repeat_n(0, words)),
            parts: BTreeMap::from([(base.start, Part { sector: None, end: base.end, rounds_left: None })]),
            sectors: HashMap::new(),
            leaves: HashMap::new(),
        }
    }

    pub fn remove(self, table: &mut PageTable) {
        self.parts.into_iter().for_each(|(start, part)| table.directory.remove(start..part.end));
        table.levels.remove(self.sector_words);
    }

    pub fn sector_count(&self) -> usize {
        self.sectors.len()
    }

    /// The words of the directory and of the level table that it has.
    pub fn words(&self) -> u64 {
        self.parts.iter().map(|(start, part)| u64::from(part.end - start)).sum::<u64>() + self.sector_words.len() as u64
    }

    /// What an entry of the directory stands for, or did so of late, if it is this texture's.
    pub fn key_of(&self, entry: u32) -> Option<BlockKey> {
        let (start, part) = self.parts.range(..=entry).next_back().filter(|(_, part)| entry < part.end)?;
        let (index, first_depth) = match (part.sector, entry - start) {
            (Some(_), index) => (index, self.base_depth + 1),
            (None, depth @ ..BLOCK_SHIFT) => return Some(BlockKey { depth, position: UVec2::ZERO }),
            (None, index) => (index - BLOCK_SHIFT, BLOCK_SHIFT),
        };
        let level = (3 * index + 1).ilog2() / 2;
        let inside = index - blocks_in(level);
        let position = (part.sector.unwrap_or_default() << level) + UVec2::new(inside % (1 << level), inside >> level);
        Some(BlockKey { depth: first_depth + level, position }).filter(|key| key.depth <= self.depth)
    }

    fn entry_of(&self, BlockKey { depth, position }: BlockKey) -> Option<u32> {
        let (first, level) = match depth.checked_sub(self.base_depth + 1) {
            Some(level) => (self.sectors.get(&(position >> level)).filter(|(_, levels)| level < *levels)?.0, level),
            None => (self.first_block + depth.min(BLOCK_SHIFT), depth.saturating_sub(BLOCK_SHIFT)),
        };
        let inside = position % (1 << level);
        Some(first + blocks_in(level) + (inside.y << level) + inside.x)
    }

    /// The sectors that a block lies over, and the levels that they should then have.
    fn needs_of(&self, BlockKey { depth, position }: BlockKey) -> impl Iterator<Item = (UVec2, u32)> + use<> {
        let levels =
            depth.checked_sub(self.base_depth).map_or(0, |own| (own + SPARE_LEVELS).min(self.depth - self.base_depth));
        let (first, count) = match depth.checked_sub(self.base_depth + 1) {
            Some(level) => (position >> level, 1),
            None => (position * 2, if levels > 0 { 4 } else { 0 }),
        };
        (0..count).map(move |index| (first + UVec2::new(index % 2, index / 2), levels))
    }

    /// Enters a block's first leaf. Returns whether a sector has grown for it.
    pub fn link(&mut self, key: BlockKey, leaf: u32, table: &mut PageTable) -> bool {
        self.leaves.insert(key, leaf);
        self.entry_of(key).inspect(|&entry| *table.directory.edit(entry) = leaf);
        let mut has_grown = false;
        for (sector, levels) in self.needs_of(key) {
            let has_room = table.directory.end() + blocks_in(levels) <= MOST_BLOCKS;
            if has_room && self.sectors.get(&sector).is_none_or(|(_, own)| *own < levels) {
                self.resize(sector, levels, table);
                has_grown = true;
            }
        }
        has_grown
    }

    pub fn unlink(&mut self, key: BlockKey, table: &mut PageTable) {
        self.leaves.remove(&key);
        self.entry_of(key).inspect(|&entry| *table.directory.edit(entry) = 0);
    }

    /// Takes from each sector the levels that it no longer needs. Returns whether any has shrunk.
    pub fn shrink(&mut self, table: &mut PageTable) -> bool {
        let mut needs: HashMap<UVec2, u32> = self.sectors.keys().map(|&sector| (sector, 0)).collect();
        for (sector, levels) in self.leaves.keys().flat_map(|&key| self.needs_of(key)) {
            needs.entry(sector).and_modify(|own| *own = levels.max(*own));
        }
        needs.retain(|sector, levels| *levels < self.sectors[sector].1);
        needs.iter().for_each(|(&sector, &levels)| self.resize(sector, levels, table));
        !needs.is_empty()
    }

    /// Frees the parts that were replaced long enough ago.
    pub fn end_round(&mut self, table: &mut PageTable) {
        self.parts.retain(|&start, part| {
            part.rounds_left = part.rounds_left.map(|rounds| rounds - 1);
            if part.rounds_left == Some(0) {
                table.directory.remove(start..part.end);
            }
            part.rounds_left != Some(0)
        });
    }

    fn resize(&mut self, sector: UVec2, levels: u32, table: &mut PageTable) {
        if let Some((first, _)) = self.sectors.remove(&sector) {
            self.parts.entry(first).and_modify(|part| part.rounds_left = Some(ROUNDS_KEPT));
        }
        let range = table.directory.insert(repeat_n(0, blocks_in(levels) as usize));
        let word = self.sector_words.start + (sector.y << (self.base_depth - SECTOR_SHIFT)) + sector.x;
        *table.levels.edit(word) = if levels > 0 { range.start | levels << SECTOR_LEVELS_SHIFT } else { 0 };
        if levels > 0 {
            self.parts.insert(range.start, Part { sector: Some(sector), end: range.end, rounds_left: None });
            self.sectors.insert(sector, (range.start, levels));
            let entries = self.leaves.iter().filter_map(|(&key, &leaf)| Some((self.entry_of(key)?, leaf)));
            entries
                .filter(|(entry, _)| range.contains(entry))
                .for_each(|(entry, leaf)| *table.directory.edit(entry) = leaf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sector_that_grows_and_shrinks_keeps_its_leaves_and_understands_late_reports() {
        let mut table = PageTable::new();
        let mut tree = Quadtree::new(17, &mut table);
        let key = |depth: u32| BlockKey { depth, position: UVec2::new(12_345, 6789) >> (17 - depth) };
        let mut earlier = Vec::new();
        for depth in 0..=17 {
            // Feedback can only name what the directory has.
            earlier.push(tree.entry_of(key(depth)).unwrap());
            assert_eq!(tree.link(key(depth), 100 + depth, &mut table), (10..=15).contains(&depth));
            assert!((0..=depth).all(|own| table.directory[tree.entry_of(key(own)).unwrap()] == 100 + own));
        }
        assert!((0..=17).all(|depth| tree.key_of(earlier[depth as usize]) == Some(key(depth))));

        (12..=17).for_each(|depth| tree.unlink(key(depth), &mut table));
        assert!(tree.shrink(&mut table) && tree.entry_of(key(14)).is_none());
        assert_eq!(table.directory[tree.entry_of(key(11)).unwrap()], 111);
        (0..ROUNDS_KEPT).for_each(|_| tree.end_round(&mut table));
        assert_eq!(tree.words(), u64::from(Quadtree::base_blocks(17)) + 256 * 256 + 3 * 5 + 21);
    }
}
