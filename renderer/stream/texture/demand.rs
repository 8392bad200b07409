//! From the blocks that a frame reports to the pages that it needs, with all their ancestors.
//!
//! A page's grade is how many levels it lies above the finest page that is wanted under it: the blur that would show
//! without it. So coarse comes before fine, and leaving out the lowest n grades is exactly a mip bias of n.

use std::collections::BTreeMap;

use glam::UVec2;

use super::tiles::{BLOCK_ACROSS, Tile};
use crate::pack::{PageAddress, PageFormat};
use crate::shaders::{BLOCK_PAGES, CENTRALITY_BITS, GRADE_DRAWN, TextureReport, WANT_KINDS, WANT_SOURCE};
use crate::stream::catalog::PageId;
use crate::stream::scheduler::Wanted;

/// The priority of each `WANT_`.
const PRIORITIES: [u16; WANT_KINDS as usize] = {
    let drawn = (GRADE_DRAWN << CENTRALITY_BITS) as u16;
    [drawn + 2, drawn + 1, 1, drawn + 1]
};

/// Zero for the pages that are not wanted.
pub fn priorities_of(by_kind: &[u64; WANT_KINDS as usize]) -> [u16; BLOCK_PAGES as usize] {
    let mut priorities = [0; _];
    for (mut pages, priority) in by_kind.iter().copied().zip(PRIORITIES) {
        while pages != 0 {
            let own = &mut priorities[pages.trailing_zeros() as usize];
            (*own, pages) = (priority.max(*own), pages & (pages - 1));
        }
    }
    priorities
}

/// The pages that runtime pages were drawn from. They stay wanted for a while, until they have had time to arrive.
#[derive(Default)]
pub struct Sources {
    /// By block: those of this period, and of the last.
    periods: [BTreeMap<u32, u64>; 2],
    rounds: u32,
}

impl Sources {
    /// A period lasts so many rounds; or while there is cause to hold them, up to so many.
    const ROUNDS: [u32; 2] = [16, 1024];

    /// Takes in a frame's reports, and returns them with all the sources that are held.
    pub fn join(&mut self, reports: &[TextureReport], holds: bool) -> Vec<TextureReport> {
        const KIND: usize = WANT_SOURCE as usize;
        self.rounds += 1;
        if self.rounds > Self::ROUNDS[usize::from(holds)] {
            (self.periods, self.rounds) = ([BTreeMap::new(), std::mem::take(&mut self.periods[0])], 0);
        }
        for report in reports.iter().filter(|report| report.pages[KIND] != 0) {
            *self.periods[0].entry(report.block).or_default() |= report.pages[KIND];
        }
        let mut held = self.periods[1].clone();
        self.periods[0].iter().for_each(|(&block, pages)| *held.entry(block).or_default() |= pages);
        let mut joined = reports.to_vec();
        joined.iter_mut().for_each(|report| report.pages[KIND] = held.remove(&report.block).unwrap_or(0));
        joined.extend(held.into_iter().map(|(block, pages)| TextureReport {
            pages: [0, 0, 0, pages],
            block,
            reserved: 0,
        }));
        joined
    }
}

/// Each page once, by format. `owner_of` gives the last tile that starts at or before a block, and its index.
pub fn pages<'a>(
    reports: &[TextureReport],
    owner_of: impl Fn(u32) -> Option<(u32, &'a Tile)>,
) -> [Wanted; PageFormat::ALL.len()] {
    let mut blocks: BTreeMap<u32, Box<[u16; BLOCK_PAGES as usize]>> = BTreeMap::new();
    for report in reports {
        if owner_of(report.block).is_some_and(|(_, tile)| report.block - tile.first_block < tile.block_count()) {
            blocks.insert(report.block, Box::new(priorities_of(&report.pages)));
        }
    }

    // Coarser levels come later in the directory, so one sweep passes every priority on.
    let mut wanted = [const { Vec::new() }; _];
    while let Some((block, priorities)) = blocks.pop_first() {
        // A report is a few frames old, so its tile may have gone. At worst it asks for pages of another.
        let Some((asset, tile)) = owner_of(block).filter(|(_, tile)| block - tile.first_block < tile.block_count())
        else {
            continue;
        };
        let first = (block - tile.first_block) * BLOCK_PAGES;
        let PageAddress { level, position: corner } = tile.address(first);
        if level >= tile.first_pinned_level {
            continue;
        }
        // Where sides are odd, a last sliver of a page can lie past the coarser level's pages.
        let above = (corner / 2).min(tile.layout.pages_at(level + 1) - 1);
        let first_parent = tile.number(PageAddress { level: level + 1, position: above });
        let parents = blocks.entry(tile.first_block + first_parent / BLOCK_PAGES).or_insert_with(|| Box::new([0; _]));
        let (pages, last_parent) = (tile.layout.pages_at(level), tile.layout.pages_at(level + 1) - 1);
        for (inside, &priority) in (0..).zip(&priorities[..]).filter(|(_, priority)| **priority != 0) {
            let position = corner + UVec2::new(inside % BLOCK_ACROSS, inside / BLOCK_ACROSS);
            if position.cmplt(pages).all() {
                let id = PageId { asset, serial: tile.serial, page: first + inside };
                wanted[tile.texture.format() as usize].push((id, priority));
                let step = (position / 2).min(last_parent) - above;
                let parent = &mut parents[(first_parent % BLOCK_PAGES + step.y * BLOCK_ACROSS + step.x) as usize];
                *parent = (priority + (1 << CENTRALITY_BITS)).max(*parent);
            }
        }
    }
    wanted
}
