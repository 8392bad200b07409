//! Streams the pages of textures. A frame reports blocks of the page `table`, and `demand` turns those into pages.
//! Each format has a `lane`, with its `tiles` and its `pool`, and all lanes have `shares` of one budget. The pages of
//! `runtime` textures lie there too, as `sheets`.

mod demand;
mod lane;
mod plan;
mod pool;
mod runtime;
mod shares;
mod sheets;
mod table;
#[cfg(all(test, feature = "bake"))]
mod tests;
mod tiles;

use std::collections::BTreeSet;
use std::iter::repeat_n;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DVec2, UVec2};

use self::demand::Sources;
use self::lane::Lane;
use self::pool::Grid;
pub use self::runtime::PageDrawing;
use self::runtime::Runtime;
use self::table::PageTable;
use self::tiles::Tile;
use super::catalog::{Catalog, PageId, Presence};
use super::loader::{Load, Loader};
use super::pressure::Pressure;
use super::reports::ReportRing;
use super::{Recording, default_budget, pool_too_small};
use crate::gpu::{Buffer, Device, Image};
use crate::pack::{PageAddress, PageFormat, TileLayout};
use crate::shaders::{MOST_POOL_LAYERS, MOST_TEXTURE_REPORTS, RuntimeRecord, TextureReport, TextureSetup, TileRecord};
use crate::{BakedTexture, Error, Paging, Result, RuntimeTexture, Settings};

/// Levels of up to so many texels a side are pinned, and so are all levels of an image that fits one page.
const TAIL_SIDE: u32 = 32;
const FIRST_UDIM: u32 = 1001;
/// Of the directory. Feedback takes 32 bytes for each, and any device has buffers of 128 MiB.
const MOST_BLOCKS: u32 = 1 << 22;

type Lanes = [Lane; PageFormat::ALL.len()];

/// What passes bind, under the names that shaders use.
#[derive(Clone, Copy)]
pub struct TextureBuffers {
    pub tiles: Buffer,
    pub tile_levels: Buffer,
    pub directory: Buffer,
    pub leaves: Buffer,
    pub bc7_pool: Image,
    pub bc7_srgb_pool: Image,
    pub bc5_pool: Image,
    pub bc4_pool: Image,
    pub r16_pool: Image,
    pub bc6h_pool: Image,
    pub setup: TextureSetup,
    /// This frame's own, in the CPU's memory.
    pub texture_reports: Buffer,
    /// The length of the directory, or 0 if nothing streams.
    pub block_count: u32,
    /// Whether other pages are resident than in the frame before.
    pub has_changed: bool,
}

pub struct TextureStream {
    pub(super) loader: Loader,
    lanes: Lanes,
    table: PageTable,
    reports: ReportRing,
    pressure: Pressure,
    serials: u32,
    /// The side and the bytes of the largest page that there has been since there were none.
    largest_page: (u32, u64),
    /// As the last frame had them.
    budget: u64,
    grid: Grid,
    /// The last frame that changed what is resident or the bias, and the bias that it had.
    last_change: u64,
    bias: u32,
    /// The shares of the pixels that frames in a row have looked at without asking for anything.
    quiet_share: f32,
    runtime: Runtime,
    sources: Sources,
    /// Pages that have changed since they were loaded, or while they were.
    outdated: BTreeSet<PageId>,
    /// What the frame that is being recorded has to draw before it reads any page.
    pub drawing: Option<PageDrawing>,
}

impl TextureStream {
    pub(super) fn new() -> Self {
        Self {
            loader: Loader::default(),
            lanes: PageFormat::ALL.map(Lane::new),
            table: PageTable::new(),
            reports: ReportRing::default(),
            pressure: Pressure::default(),
            serials: 0,
            largest_page: (0, 0),
            budget: 0,
            grid: Grid::new(Paging::default().side(), 0),
            last_change: 0,
            bias: 0,
            quiet_share: 0.0,
            runtime: Runtime::default(),
            sources: Sources::default(),
            outdated: BTreeSet::new(),
            drawing: None,
        }
    }

    /// Reads its pinned pages. Returns its range of the tile table, and the first record there.
    pub fn add(
        &mut self,
        device: &Device,
        texture: &BakedTexture,
        is_resident: bool,
    ) -> Result<(Range<u32>, TileRecord)> {
        if is_resident && texture.memory_bytes() > device.largest_allocation() {
            let (needed, allowed) = (texture.memory_bytes() >> 20, device.largest_allocation() >> 20);
            return Err(Error::LimitExceeded(format!("a texture of {needed} MiB cannot be resident in {allowed} MiB")));
        }
        let read = |index: usize| -> Result<Tile> {
            let layout = texture.tiles()[index].layout;
            let first_pinned = if is_resident { 0 } else { first_level_of_tail(&layout) };
            let pinned = layout.pages_from(first_pinned).map(|page| texture.page(index, page));
            Ok(Tile::new(texture, index, first_pinned, pinned.collect::<Result<_>>()?))
        };
        let tiles = (0..texture.tiles().len()).map(read).collect::<Result<Vec<Tile>>>()?;
        if self.table.directory.end() + tiles.iter().map(Tile::block_count).sum::<u32>() > MOST_BLOCKS {
            return Err(too_many_blocks());
        }

        let place = |index: usize| texture.tiles()[index].udim.map_or(0, |number| number - FIRST_UDIM);
        let range = self.table.tiles.insert(repeat_n(TileRecord::zeroed(), place(tiles.len() - 1) as usize + 1));
        let (side, scheduler) = (texture.paging().side(), &mut self.lanes[texture.format() as usize].scheduler);
        let (longest, most_bytes) = self.largest_page;
        self.largest_page = (longest.max(side), most_bytes.max(texture.format().bytes(UVec2::splat(side))));
        for mut tile in tiles {
            let index = range.start + place(tile.index);
            self.serials = self.serials.wrapping_add(1);
            tile.serial = self.serials;
            self.table.add(index, &mut tile);
            scheduler.assets.add(index, tile);
            scheduler.welcome(index);
        }
        Ok((range.clone(), self.table.tiles[range.start]))
    }

    /// `tiles` is what [`Self::add`] returned.
    pub fn remove(&mut self, tiles: Range<u32>) {
        self.loader.recall(|id| tiles.contains(&id.asset), |id, presence| abandon(&mut self.lanes, id, presence));
        for lane in &mut self.lanes {
            tiles.clone().for_each(|index| lane.scheduler.dismiss(index));
            lane.write_changes(self.grid, &mut self.table);
            for index in tiles.clone() {
                lane.scheduler.assets.remove(index).inspect(|tile| self.table.remove(index, tile));
            }
        }
        self.table.tiles.remove(tiles);
        if self.table.tiles.end() == 0 {
            self.largest_page = (0, 0);
        }
    }

    /// Has the next frame make these pages of a generated texture anew. `index` is its place in the tile table.
    pub fn refresh(&mut self, index: u32, pages: &[PageAddress]) -> Result<()> {
        let Some(tile) = self.lanes.iter_mut().find_map(|lane| lane.scheduler.assets.get_mut(index)) else {
            return Ok(());
        };
        self.outdated.extend(pages.iter().map(|&page| PageId {
            asset: index,
            serial: tile.serial,
            page: tile.number(page),
        }));
        pages.iter().try_for_each(|&page| tile.refresh(page))
    }

    /// `record` has all but its addresses.
    pub fn add_runtime(&mut self, place: usize, texture: &RuntimeTexture, record: RuntimeRecord) -> Result<()> {
        self.runtime.add(place, texture, record, (&mut self.lanes, &mut self.table))
    }

    pub fn remove_runtime(&mut self, place: usize) {
        self.runtime.remove(place, &mut self.lanes, &mut self.table);
    }

    /// Has the pages between two corners drawn again, in the runtime textures that have a bit in `places`.
    pub fn invalidate(&mut self, places: u32, region: [DVec2; 2]) {
        self.runtime.invalidate(places, region);
    }

    fn slot_side(&self) -> u32 {
        self.largest_page.0.max(self.runtime.largest_side()).max(Paging::default().side())
    }

    pub(super) fn release(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.pool.drop_storage());
    }

    /// Returns it. The `ceiling` leaves room for what is pinned.
    pub(super) fn set_budget(&mut self, device: &Device, settings: &Settings, ceiling: u64) -> Result<u64> {
        let slot_side = self.slot_side();
        let needed_at = |budget: u64| -> u64 {
            let claims = self.lanes.iter().map(|lane| lane.claim(Grid::new(slot_side, budget)));
            claims.map(|claim| claim.least * claim.layer_bytes).sum()
        };
        let asked = settings.texture_pool.unwrap_or_else(|| default_budget(device, needed_at(u64::MAX)));
        let asked = asked.min(ceiling.max(2 * needed_at(u64::MAX)));
        let smallest_layer = Grid::new(slot_side, asked).layer_bytes(PageFormat::Bc4);
        let allowed = asked.min(device.largest_allocation()).min(u64::from(most_layers(device)) * smallest_layer);
        if needed_at(allowed) > allowed {
            // A larger budget has layers of another size, so the figure has to hold for itself.
            let mut budgets =
                std::iter::successors(Some(allowed), |&budget| Some(needed_at(budget).next_multiple_of(1 << 20)));
            let needed = budgets.find(|&budget| needed_at(budget) <= budget).expect("layers come in three sizes");
            return Err(pool_too_small("texture", "small textures and the smallest mips", needed, allowed, asked));
        }
        self.budget = allowed;
        Ok(allowed)
    }

    pub(super) fn update(&mut self, frame: &mut Recording) -> Result<TextureBuffers> {
        let device = frame.graph.device().clone();
        let grid = Grid::new(self.slot_side(), self.budget);
        if std::mem::replace(&mut self.grid, grid) != grid || frame.follows_failure {
            self.lanes.iter_mut().for_each(|lane| lane.scheduler.empty_pool());
            self.release();
        }
        let pages = self.lanes.iter().map(|lane| lane.scheduler.assets.streamed_pages).sum();
        let (page_bytes, upload_budget) = (self.largest_page.1.max(1), frame.settings.upload_budget);
        self.loader.prepare(&device, Load { page_bytes, pages, pool_budget: self.budget, upload_budget })?;
        self.collect();
        self.runtime.set_allowances(frame.settings.runtime_pool, &mut self.lanes);
        self.runtime.sharpen(self.pressure.raised_by());
        self.place_pages(frame)?;
        self.loader.send(frame.transfers.as_deref_mut())?;

        let changed_lanes = self.lanes.iter_mut().map(|lane| lane.write_changes(grid, &mut self.table));
        let has_changes = changed_lanes.filter(|&has_changes| has_changes).count() > 0;
        let has_changes = self.runtime.write_changes(&mut self.lanes, grid, &mut self.table) || has_changes;
        if std::mem::replace(&mut self.bias, self.pressure.raised_by()) != self.bias || has_changes {
            self.last_change = frame.number;
        }
        let (runtime, runtime_count) = self.runtime.records();
        let block_count = if pages > 0 || runtime_count > 0 { self.table.directory.end() } else { 0 };
        let (reports, graph) = (block_count.min(MOST_TEXTURE_REPORTS), &mut *frame.graph);
        let [bc7, bc5, bc4, r16, bc6h] = self.lanes.each_ref().map(|lane| lane.pool.image());
        Ok(TextureBuffers {
            tiles: self.table.tiles.upload(graph)?,
            tile_levels: self.table.levels.upload(graph)?,
            directory: self.table.directory.upload(graph)?,
            leaves: self.table.leaves.upload(graph)?,
            bc7_pool: bc7.handle(),
            bc7_srgb_pool: bc7.view(1),
            bc5_pool: bc5.handle(),
            bc4_pool: bc4.handle(),
            r16_pool: r16.handle(),
            bc6h_pool: bc6h.handle(),
            setup: TextureSetup {
                pool_texel: 1.0 / grid.layer_side as f32,
                mip_bias: frame.settings.mip_bias,
                pool_bias: self.bias as f32,
                anisotropy: frame.settings.anisotropy as f32,
                used_slots: self.lanes.each_ref().map(|lane| lane.scheduler.slots.end()),
                slot_side: grid.slot_side,
                slots_across: grid.slots_across(),
                runtime_count,
                runtime,
            },
            texture_reports: self.reports.buffer::<TextureReport>(&device, "texture reports", frame.number, reports)?,
            block_count,
            has_changed: self.last_change == frame.number,
        })
    }

    /// Gives each pool its share, and records the copies of all pages that move, are pinned or have arrived.
    fn place_pages(&mut self, frame: &mut Recording) -> Result<()> {
        let (grid, lanes, device) = (self.grid, &mut self.lanes, frame.graph.device().clone());
        let claims = lanes.each_ref().map(|lane| lane.claim(grid));
        let shares = shares::divide(&claims, self.budget, lanes.each_ref().map(|lane| lane.layers));
        let mut rearrangements = Vec::new();
        for (lane, layers) in lanes.iter_mut().zip(shares) {
            let most = most_layers(&device).min((device.largest_allocation() / grid.layer_bytes(lane.format)) as u32);
            lane.layers = layers;
            lane.pool.resize(frame.graph, grid, frame.settings.pools, layers as u32, most)?;
            rearrangements.push(lane.scheduler.arrange((layers * grid.slots_a_layer()) as u32));
        }

        let is_admitted = |id: PageId| lane_of(lanes, id).is_some_and(|lane| lane.scheduler.is_admitted(id));
        let mut copies = Vec::new();
        for (id, slot) in self.loader.take_arrived(frame.graph, frame.transfers.as_deref(), is_admitted)? {
            let bytes = lane_of(lanes, id).and_then(|lane| {
                let place = lane.scheduler.install(id)?;
                Some(lane.add_copy(&mut copies, grid, id, (slot.for_frames(), slot.offset), place.start))
            });
            self.loader.copied(frame.number, slot, bytes.unwrap_or(0));
            self.runtime.last_arrival = frame.number;
        }
        let mut blank = Vec::new();
        for (lane, plan) in lanes.iter_mut().zip(&rearrangements) {
            let drawn = plan.pinned.iter().filter(|(id, _)| id.is_drawn());
            blank.extend(drawn.filter_map(|(id, _)| Some(lane.scheduler.assets.sheets.get(*id)?.block)));
        }
        let is_loading = self.loader.loading > 0 || lanes.iter().any(|lane| lane.scheduler.missing_count() > 0);
        self.drawing = self.runtime.choose(frame, (lanes, grid), &blank, (is_loading, self.pressure.raised_by()))?;
        for (lane, rearrangement) in lanes.iter_mut().zip(rearrangements) {
            lane.carry_out(frame.graph, grid, rearrangement, &mut copies)?;
        }
        copies.iter().for_each(|copies| frame.graph.copy_to_image(copies));
        self.rewrite(frame)
    }

    /// Writes the outdated pages that are resident. One that is still on its way waits until it is.
    fn rewrite(&mut self, frame: &mut Recording) -> Result<()> {
        let mut copies = Vec::new();
        let mut loading = BTreeSet::new();
        for &id in &self.outdated {
            let Some(lane) = lane_of(&mut self.lanes, id) else { continue };
            let tiles = &mut lane.scheduler.assets;
            match tiles.state(id).map(|state| state.presence).zip(tiles.tile_of(id)) {
                Some((Presence::Resident(offset), tile)) => {
                    let from = frame.graph.stage(&tile.texture.page(tile.index, tile.address(id.page))?)?;
                    lane.add_copy(&mut copies, self.grid, id, from, offset);
                    self.last_change = frame.number;
                }
                Some((Presence::Loading, _)) => _ = loading.insert(id),
                _ => {}
            }
        }
        self.outdated = loading;
        copies.iter().for_each(|copies| frame.graph.copy_to_image(copies));
        Ok(())
    }

    pub(super) fn submitted(&mut self) {
        self.table.submitted();
    }

    pub(super) fn trim(&mut self) -> Result<()> {
        let grid = self.grid;
        self.lanes.iter_mut().try_for_each(|lane| lane.pool.trim((lane.layers as u32).min(2 * lane.used_layers(grid))))
    }

    pub(super) fn collect(&mut self) {
        self.loader.collect(|id, presence| abandon(&mut self.lanes, id, presence));
    }
}

fn too_many_blocks() -> Error {
    Error::LimitExceeded(format!("all textures together may have {MOST_BLOCKS} blocks of 8 x 8 pages"))
}

fn first_level_of_tail(layout: &TileLayout) -> u32 {
    let longest = layout.size.max_element();
    if longest <= layout.paging.size { 0 } else { (1..).find(|level| longest >> level <= TAIL_SIDE).unwrap_or(0) }
}

fn most_layers(device: &Device) -> u32 {
    device.most_image_layers().min(MOST_POOL_LAYERS)
}

fn lane_of(lanes: &mut Lanes, id: PageId) -> Option<&mut Lane> {
    lanes.iter_mut().find(|lane| lane.scheduler.assets.tile_of(id).is_some())
}

fn abandon(lanes: &mut Lanes, id: PageId, presence: Presence) -> bool {
    lane_of(lanes, id).is_some_and(|lane| lane.scheduler.abandon(id, presence))
}
