//! Chooses the pages that a frame draws, and gives them their places.
//!
//! A page that is out of date keeps its place and its texels until the frame that draws it again.

use std::ops::Range;

use glam::{DVec2, UVec2, UVec3};

use super::super::pool::Grid;
use super::super::table::{PageTable, entry_of};
use super::{Block, Lanes, Page, Runtime, bits, resident_bytes};
use crate::Result;
use crate::gpu::{Buffer, Image};
use crate::shaders::{PAGE_UNSURE, PLANE_MASK, PageJob, WORLD_CELL_SIZE};
use crate::stream::Recording;
use crate::stream::catalog::{Catalog, PageId, Presence};
use crate::stream::slots::SLOT_BYTES;

/// While sources are loading, a page that lacked some waits so many frames for more of them.
const PATIENCE: u64 = 16;

/// The pages that one frame draws.
pub struct PageDrawing {
    pub jobs: Vec<PageJob>,
    /// Masks come first, since the others may read them.
    pub batches: Vec<Batch>,
    /// Of all their planes.
    pub bytes: u64,
    /// In the CPU's memory, and what to write there for a job that lacks a source.
    pub misses: Buffer,
    pub frame: u32,
}

/// Those of one texture.
pub struct Batch {
    pub place: u32,
    pub jobs: Range<u32>,
    /// Of a page with its border.
    pub extent: UVec2,
    /// For each plane of each: where it is written, and its pool with the texel and the layer there.
    pub copies: Vec<(u64, Image, UVec3)>,
}

/// Why a page is drawn, from the most to the least pressing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Blank,
    Wanted,
    Sharper,
    Refresh,
}

fn place_of(lanes: &mut Lanes, grid: Grid, (lane, id): (usize, PageId)) -> Option<UVec3> {
    let Presence::Resident(offset) = lanes[lane].scheduler.assets.state(id)?.presence else { return None };
    Some(grid.square(offset, SLOT_BYTES).0)
}

impl Runtime {
    /// Tells each pool how many pages to have room for: a texture's share of `pool` bytes, or more if it wants more.
    pub fn set_allowances(&self, pool: u64, lanes: &mut Lanes) {
        lanes.iter_mut().for_each(|lane| lane.scheduler.assets.sheets.allowance = 0);
        let count = self.textures.iter().flatten().count() as u64;
        for texture in self.textures.iter().flatten() {
            let (share, all) = (pool / count / texture.page_bytes(), (4 << (2 * texture.tree.depth)) / 3u64);
            let pages = if texture.wanted > share { texture.wanted.next_multiple_of(512) } else { share };
            texture
                .formats()
                .for_each(|format| lanes[format as usize].scheduler.assets.sheets.allowance += pages.min(all));
        }
    }

    /// How many wanted pages are to be drawn.
    pub fn pending(&self, lanes: &mut Lanes) -> u64 {
        self.candidates()
            .filter(|&page| self.reason(page, lanes).is_some_and(|reason| reason < Reason::Refresh))
            .count() as u64
    }

    fn candidates(&self) -> impl Iterator<Item = Page> {
        let roots = (0..).zip(&self.blocks).filter(|(_, block)| block.as_ref().is_some_and(|it| it.key.depth == 0));
        roots.map(|(index, _)| (index, 0)).chain(self.wanted.iter().map(|(page, _)| *page))
    }

    fn reason(&self, (index, page): Page, lanes: &mut Lanes) -> Option<Reason> {
        let (block, bit) = (self.block(index), 1 << page);
        if block.resident & bit == 0 {
            return block.planes(page).all(|(lane, id)| lanes[lane].scheduler.is_missing(id)).then_some(Reason::Wanted);
        }
        if block.stale & bit != 0 {
            return Some(Reason::Wanted);
        }
        let is_sharper = block.provisional & bit != 0 && self.last_arrival > block.drawn_in[page as usize];
        if is_sharper { Some(Reason::Sharper) } else { (block.unconfirmed & bit == 0).then_some(Reason::Refresh) }
    }

    /// Comes after all else that moves pages in this frame. `blank` are the blocks whose pinned pages were just placed.
    pub fn choose(
        &mut self,
        frame: &mut Recording,
        (lanes, grid): (&mut Lanes, Grid),
        blank: &[u32],
        (is_loading, bias): (bool, u32),
    ) -> Result<Option<PageDrawing>> {
        let (settings, number) = (frame.settings, frame.number);
        self.flights.retain(|(earlier, _)| *earlier < number);
        if std::mem::take(&mut self.has_confirmed_mask) {
            self.last_arrival = number;
        }
        self.trim(settings.runtime_pool, lanes);
        self.note_changes(lanes, grid);

        let mut candidates = Vec::from_iter(self.candidates().filter_map(|page| {
            let age = number - self.block(page.0).drawn_in[page.1 as usize].min(number);
            match if blank.contains(&page.0) { Reason::Blank } else { self.reason(page, lanes)? } {
                Reason::Sharper if is_loading && age < PATIENCE => None,
                Reason::Refresh => (settings.runtime_refresh > 0).then_some((Reason::Refresh, !age, page)),
                reason => Some((reason, 0, page)),
            }
        }));
        candidates.sort_by_key(|&(reason, youth, _)| (reason, youth));
        let (mut chosen, mut bytes, mut refreshed) = (Vec::new(), 0, 0);
        for (reason, _, (index, page)) in candidates {
            let block = self.block(index);
            bytes += self.texture(block.texture).page_bytes();
            refreshed += u32::from(reason == Reason::Refresh);
            let is_full =
                chosen.len() >= settings.runtime_pages as usize || bytes > frame.graph.device().largest_buffer();
            if (is_full && reason != Reason::Blank) || refreshed > settings.runtime_refresh {
                break;
            }
            if install(block, page, lanes) {
                let (block, bit) = (self.blocks[index as usize].as_mut().expect("it is in use"), 1 << page);
                if reason != Reason::Refresh {
                    (block.stale, block.provisional, block.unconfirmed) =
                        (block.stale & !bit, block.provisional & !bit, block.unconfirmed | bit);
                    self.touched.push((index, page));
                }
                (block.drawn_in[page as usize], block.biases[page as usize]) = (number, bias as u8);
                chosen.push((index, page));
            }
        }

        let figures = &mut self.figures;
        (figures.drawn_pages, figures.invalidated_pages) =
            (chosen.len() as u64, std::mem::take(&mut self.invalidated_pages));
        figures.total_drawn_pages += figures.drawn_pages;
        figures.total_invalidated_pages += figures.invalidated_pages;
        if chosen.is_empty() {
            return Ok(None);
        }
        chosen.sort_by_key(|&(index, _)| self.block(index).texture);
        chosen.sort_by_key(|&(index, _)| self.texture(self.block(index).texture).record.planes >> PLANE_MASK & 1 == 0);
        let misses =
            self.misses.buffer::<u32>(frame.graph.device(), "runtime page misses", number, chosen.len() as u32)?;
        let mut drawing = PageDrawing { jobs: Vec::new(), batches: Vec::new(), bytes: 0, misses, frame: number as u32 };
        chosen.iter().for_each(|&page| self.add_job(&mut drawing, page, lanes, grid));
        self.flights.push_back((number, chosen));
        Ok(Some(drawing))
    }

    fn add_job(&self, drawing: &mut PageDrawing, (index, page): Page, lanes: &mut Lanes, grid: Grid) {
        let (block, count) = (self.block(index), drawing.jobs.len() as u32);
        let (texture, place) = (self.texture(block.texture), block.texture as u32);
        if drawing.batches.last().is_none_or(|batch| batch.place != place) {
            drawing.batches.push(Batch { place, jobs: count..count, extent: texture.extent(), copies: Vec::new() });
        }
        let (texel, paging) = (texture.texel_at(block.key.depth), texture.shape.paging);
        let first = (block.position_of(page) * paging.size).as_dvec2() - f64::from(paging.border) + 0.5;
        let (point, cell_size): (DVec2, f64) = (texture.shape.corner + first * texel, WORLD_CELL_SIZE.into());
        let (cell, first_word) = ((point / cell_size).round(), (drawing.bytes / 4) as u32);
        drawing.jobs.push(PageJob {
            cell: cell.as_ivec2(),
            offset: (point - cell * cell_size).as_vec2(),
            texel: texel as f32,
            first_word,
        });

        let batch = drawing.batches.last_mut().expect("there is one by now");
        batch.jobs.end += 1;
        for (lane, id) in block.planes(page) {
            let corner = place_of(lanes, grid, (lane, id)).expect("it was just placed");
            batch.copies.push((drawing.bytes, lanes[lane].pool.image().handle(), corner));
            drawing.bytes += lanes[lane].format.bytes(batch.extent);
        }
    }

    /// Evicts the pages that have been idle the longest, until all take somewhat less than `pool` bytes.
    fn trim(&mut self, pool: u64, lanes: &mut Lanes) {
        if resident_bytes(lanes) <= pool {
            return;
        }
        let mut idle = Vec::new();
        for block in self.blocks.iter().flatten().filter(|block| block.key.depth > 0) {
            for (lane, id) in bits(block.resident).flat_map(|page| block.planes(page)) {
                let scheduler = &mut lanes[lane].scheduler;
                let age = scheduler.assets.state(id).map_or(0, |state| state.wanted_until);
                idle.extend(
                    Some((scheduler.round.wrapping_sub(age), block.key.depth, lane, id)).filter(|(age, ..)| *age > 0),
                );
            }
        }
        idle.sort_by_key(|&(age, depth, ..)| (age, depth));
        while resident_bytes(lanes) > pool - pool / 32
            && let Some((.., lane, id)) = idle.pop()
        {
            lanes[lane].scheduler.evict(id);
        }
    }

    /// Follows the schedulers. A page that has lost one plane is of no use, and gives up the others.
    fn note_changes(&mut self, lanes: &mut Lanes, grid: Grid) {
        let changes = Vec::from_iter(lanes.iter_mut().flat_map(|lane| lane.scheduler.assets.sheets.changes.drain(..)));
        for (index, page) in changes {
            let Some(block) = &mut self.blocks[index as usize] else { continue };
            if block.planes(page).all(|plane| place_of(lanes, grid, plane).is_some()) {
                block.resident |= 1 << page;
            } else {
                evict(block, page, lanes);
                for mask in [&mut block.resident, &mut block.stale, &mut block.unconfirmed, &mut block.provisional] {
                    *mask &= !(1 << page);
                }
            }
            self.touched.push((index, page));
        }
        lanes.iter_mut().for_each(|lane| lane.scheduler.assets.sheets.changes.clear());
    }

    /// Brings the page table up to date. Returns whether anything has changed.
    pub fn write_changes(&mut self, lanes: &mut Lanes, grid: Grid, table: &mut PageTable) -> bool {
        self.note_changes(lanes, grid);
        let has_changes = std::mem::take(&mut self.has_other_sectors) || !self.touched.is_empty();
        for (index, page) in std::mem::take(&mut self.touched) {
            let Some(block) = &self.blocks[index as usize] else { continue };
            let border = UVec2::splat(self.texture(block.texture).shape.paging.border).extend(0);
            let flag =
                if (block.stale | block.unconfirmed | block.provisional) >> page & 1 == 1 { PAGE_UNSURE } else { 0 };
            for (leaf, plane) in block.leaves.clone().zip(block.planes(page)) {
                table.leaves.edit(leaf)[page as usize] =
                    place_of(lanes, grid, plane).map_or(0, |at| entry_of(at + border) | flag);
            }
        }
        has_changes
    }
}

/// Finds room for those of its planes that have none, or for none of them.
fn install(block: &Block, page: u32, lanes: &mut Lanes) -> bool {
    let has_room = block.planes(page).all(|(lane, id)| {
        let scheduler = &mut lanes[lane].scheduler;
        scheduler.assets.state(id).is_some_and(|state| state.is_resident()) || scheduler.install(id).is_some()
    });
    if !has_room {
        evict(block, page, lanes);
    }
    has_room
}

fn evict(block: &Block, page: u32, lanes: &mut Lanes) {
    for (lane, id) in block.planes(page) {
        if lanes[lane].scheduler.assets.state(id).is_some_and(|state| state.is_resident()) {
            lanes[lane].scheduler.evict(id);
        }
    }
}
