//! What runtime textures make of a finished frame: which of its pages were sharp, and which it wants.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use glam::UVec2;

use super::super::demand::priorities_of;
use super::super::table::PageTable;
use super::super::tiles::BLOCK_ACROSS;
use super::{BlockKey, Lanes, Runtime, Texture};
use crate::shaders::{BLOCK_PAGES, CENTRALITY_BITS, PLANE_MASK, TextureReport, WANT_AHEAD};
use crate::stream::FinishedFrame;
use crate::stream::scheduler::Wanted;

/// Blocks without a page, and the levels of sectors that only they needed, are dropped every so many rounds.
const ROUNDS_TO_SWEEP: u32 = 32;
/// A period is a whole cycle of feedback, and at least so many rounds.
const ROUNDS_IN_A_PERIOD: f32 = 16.0;

impl Runtime {
    /// Takes in which of the pages that frame `number` drew have lacked a source.
    pub fn confirm(&mut self, number: u64) {
        let Some((_, pages)) = self.flights.pop_front_if(|(frame, _)| *frame <= number) else { return };
        let misses: &[u32] = self.misses.read(number, pages.len() as u32);
        for ((index, page), &miss) in pages.into_iter().zip(misses) {
            let block = self.blocks[index as usize].as_mut().filter(|block| block.drawn_in[page as usize] == number);
            let Some(block) = block else { continue };
            let (bit, has_missed) = (1 << page, miss == number as u32);
            if block.unconfirmed & bit != 0 || has_missed && block.provisional & bit == 0 {
                self.touched.push((index, page));
                let planes = self.textures[block.texture].as_ref().map_or(0, |texture| texture.record.planes);
                self.has_confirmed_mask |= !has_missed && planes >> PLANE_MASK & 1 == 1;
            }
            block.unconfirmed &= !bit;
            block.provisional |= if has_missed { bit } else { 0 };
        }
    }

    /// Whether the frame's view is that of the last round.
    pub fn stands(&self, frame: &FinishedFrame) -> bool {
        self.stand == frame.stand
    }

    /// While anything moves, a round hears from only some pixels. So a view that stands adds up the reports of two
    /// periods, or it would draw the pages that few pixels show again and again.
    pub fn listen(&mut self, reports: &[TextureReport], frame: &FinishedFrame) {
        let stands = self.stands(frame);
        let (forgets, turns) = (!stands || frame.feedback_share == 1.0, self.period > 0.999);
        self.period =
            if forgets || turns { 0.0 } else { self.period } + frame.feedback_share.min(ROUNDS_IN_A_PERIOD.recip());
        (self.stand, self.sharpenings) = (frame.stand, if stands { self.sharpenings } else { 0 });
        for Texture { tree, heard, .. } in self.textures.iter_mut().flatten() {
            if forgets {
                heard.iter_mut().for_each(HashMap::clear);
            } else if turns {
                heard[1] = std::mem::take(&mut heard[0]);
            }
            // A prefetch lasts for one round.
            heard.iter_mut().flat_map(HashMap::values_mut).for_each(|pages| pages[WANT_AHEAD as usize] = 0);
            let own = reports.iter().filter_map(|report| Some((tree.key_of(report.block)?, report.pages)));
            for (key, pages) in own.filter(|(key, _)| key.depth > 0) {
                heard[0].entry(key).or_default().iter_mut().zip(pages).for_each(|(known, own)| *known |= own);
            }
        }
    }

    /// Adds the pages that are in view, and their ancestors, to those of each format. Priorities are as in `demand`.
    pub fn follow(&mut self, wanted: &mut [Wanted], lanes: &mut Lanes, table: &mut PageTable) {
        type Order = (usize, Reverse<u32>, [u32; 2]);
        let order = |place: usize, key: BlockKey| -> Order { (place, Reverse(key.depth), key.position.into()) };
        let mut waiting: BTreeMap<Order, Box<[u16; BLOCK_PAGES as usize]>> = BTreeMap::new();
        for (place, texture) in self.textures.iter().enumerate().filter_map(|(place, it)| Some((place, it.as_ref()?))) {
            for (&key, pages) in texture.heard.iter().flatten().filter(|(_, pages)| **pages != [0; _]) {
                let known = waiting.entry(order(place, key)).or_insert_with(|| Box::new([0; _]));
                known.iter_mut().zip(priorities_of(pages)).for_each(|(known, own)| *known = own.max(*known));
            }
        }

        self.wanted.clear();
        self.blocks.iter_mut().flatten().for_each(|block| block.is_wanted = block.key.depth == 0);
        while let Some(((place, Reverse(depth), position), priorities)) = waiting.pop_first() {
            let (key, above) = (BlockKey { depth, position: position.into() }, UVec2::from(position) / 2);
            let index = self.block_at(place, key, lanes, table);
            let block = self.blocks[index as usize].as_mut().expect("it was just found");
            let mut parents = [0; BLOCK_PAGES as usize];
            for (page, &priority) in (0..).zip(&priorities[..]).filter(|(_, priority)| **priority != 0) {
                // A report that is out of date may name anything.
                if block.position_of(page).max_element() < 1 << depth {
                    block.is_wanted = true;
                    self.wanted.push(((index, page), priority));
                    block.planes(page).for_each(|(lane, id)| wanted[lane].push((id, priority)));
                    let step = block.position_of(page) / 2 % BLOCK_ACROSS;
                    let parent = &mut parents[(step.y * BLOCK_ACROSS + step.x) as usize];
                    *parent = (priority + (1 << CENTRALITY_BITS)).max(*parent);
                }
            }
            if depth > 1 {
                let known = waiting
                    .entry(order(place, BlockKey { depth: depth - 1, position: above }))
                    .or_insert_with(|| Box::new([0; _]));
                known.iter_mut().zip(parents).for_each(|(known, own)| *known = own.max(*known));
            }
        }
    }

    /// Keeps the pages whose grade is at least `floor`, as the schedulers have.
    pub fn admit(&mut self, floor: u32, lanes: &mut Lanes, table: &mut PageTable) {
        self.wanted.retain(|(_, priority)| u32::from(priority >> CENTRALITY_BITS) >= floor);
        self.wanted.sort_by_key(|(_, priority)| Reverse(*priority));
        let mut counts = self.textures.each_ref().map(|_| 0);
        self.wanted.iter().for_each(|((block, _), _)| counts[self.block(*block).texture] += 1);

        self.rounds = self.rounds.wrapping_add(1);
        let sweeps = self.rounds.is_multiple_of(ROUNDS_TO_SWEEP);
        for index in 0..if sweeps { self.blocks.len() } else { 0 } {
            if self.blocks[index].as_ref().is_some_and(|block| block.resident == 0 && !block.is_wanted) {
                self.drop_block(index as u32, lanes, table);
            }
        }
        for (texture, count) in
            self.textures.iter_mut().zip(counts).filter_map(|(it, count)| Some((it.as_mut()?, count)))
        {
            texture.wanted = count;
            texture.tree.end_round(table);
            self.has_other_sectors |= sweeps && texture.tree.shrink(table);
        }
    }

    /// Whether the tables are about to change, or a frame has yet to say what it has drawn.
    pub fn is_busy(&self) -> bool {
        self.has_other_sectors
            || !self.touched.is_empty()
            || self.blocks.iter().flatten().any(|block| block.unconfirmed != 0)
    }
}
