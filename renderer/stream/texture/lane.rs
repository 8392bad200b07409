//! All that one format has of its own: its tiles, their scheduler and their pool.

use super::pool::{Grid, Pool};
use super::shares::Claim;
use super::table::PageTable;
use super::tiles::{Change, Tiles};
use crate::Result;
use crate::gpu::{Buffer, ImageCopies};
use crate::graph::Graph;
use crate::pack::PageFormat;
use crate::stream::catalog::{Catalog, PageId};
use crate::stream::scheduler::{Rearrangement, Scheduler};
use crate::stream::slots::SLOT_BYTES;

pub struct Lane {
    pub format: PageFormat,
    pub scheduler: Scheduler<Tiles>,
    pub pool: Pool,
    /// Its share of the budget.
    pub layers: u64,
    /// What the pages of the newest round take of the slots.
    pub admitted: u64,
}

impl Lane {
    pub fn new(format: PageFormat) -> Self {
        Self { format, scheduler: Scheduler::new(Tiles::default()), pool: Pool::new(format), layers: 0, admitted: 0 }
    }

    pub fn claim(&self, grid: Grid) -> Claim {
        let Scheduler { assets, slots, .. } = &self.scheduler;
        let layers = |slots: u64| slots.div_ceil(grid.slots_a_layer());
        let least = layers(assets.pinned_slots());
        let most = layers(assets.pinned_slots() + assets.streamed_pages + assets.sheets.allowance);
        let needed = layers((slots.overhead() + self.admitted).div_ceil(SLOT_BYTES)).clamp(least, most);
        Claim { layer_bytes: grid.layer_bytes(self.format), least, needed, most }
    }

    /// The memory behind so much of the slots.
    pub fn memory_of(&self, grid: Grid, slot_bytes: u64) -> u64 {
        (slot_bytes * grid.layer_bytes(self.format).div_ceil(grid.slots_a_layer())).div_ceil(SLOT_BYTES)
    }

    pub fn used_layers(&self, grid: Grid) -> u32 {
        u64::from(self.scheduler.slots.end()).div_ceil(grid.slots_a_layer()) as u32
    }

    /// Adds the copy of a page to its place, and returns its bytes.
    pub fn add_copy(
        &mut self,
        copies: &mut Vec<ImageCopies>,
        grid: Grid,
        id: PageId,
        from: (Buffer, u64),
        offset: u64,
    ) -> u64 {
        let tiles = &mut self.scheduler.assets;
        let kind = tiles.state(id).expect("it was just placed").kind;
        let extent = tiles.tile_of(id).expect("it was just placed").extent_of(id.page);
        ImageCopies::add(copies, from, self.pool.image().handle(), 0, grid.square(offset, kind.bytes()).0, extent);
        self.format.bytes(extent)
    }

    /// Records the pool's part of a rearrangement, and adds the copies of its pinned pages.
    pub fn carry_out(
        &mut self,
        graph: &mut Graph,
        grid: Grid,
        plan: Rearrangement,
        copies: &mut Vec<ImageCopies>,
    ) -> Result<()> {
        self.pool.prepare(graph, grid, self.used_layers(grid), &plan.moves)?;
        for (id, offset) in plan.pinned.into_iter().filter(|(id, _)| !id.is_drawn()) {
            let from =
                graph.stage(self.scheduler.assets.tile_of(id).expect("it was just placed").pinned_bytes(id.page))?;
            self.add_copy(copies, grid, id, from, offset);
        }
        Ok(())
    }

    /// Returns whether there were any.
    pub fn write_changes(&mut self, grid: Grid, table: &mut PageTable) -> bool {
        let has_changes = !self.scheduler.assets.changes.is_empty();
        for Change { block, page, place } in self.scheduler.assets.changes.drain(..) {
            let texels =
                place.map(|(offset, bytes, border)| grid.square(offset, bytes).0 + glam::uvec3(border, border, 0));
            table.set(block, page, texels);
        }
        has_changes
    }
}
