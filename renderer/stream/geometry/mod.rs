//! Streams the pages of meshes. A frame reports the groups that it wants, and `demand` turns those into pages for the
//! `plan`. They go into one buffer, the `pool`, and `residency` says which groups can then be drawn.

mod assets;
mod demand;
mod plan;
mod pool;
mod residency;
#[cfg(all(test, feature = "bake"))]
mod tests;

use std::collections::BTreeSet;
use std::ops::Range;

use self::plan::Plan;
use self::pool::Pool;
use super::catalog::{Catalog, PageId, Presence};
use super::loader::{Load, Loader};
use super::reports::ReportRing;
use super::slots::SLOT_BYTES;
use super::workers::Producer;
use super::{FinishedFrame, Recording, default_budget, pool_too_small};
use crate::gpu::{Buffer, Copies, Device};
use crate::pack::Page;
use crate::shaders::Report;
use crate::{BakedMesh, Result, Settings, Stats};

/// What passes bind, under the names that shaders use.
#[derive(Clone, Copy)]
pub struct StreamBuffers {
    /// The pool.
    pub clusters: Buffer,
    pub page_table: Buffer,
    pub group_table: Buffer,
    /// This frame's own, in the CPU's memory, with room for `group_count`.
    pub reports: Buffer,
    pub group_count: u32,
    /// Whether other groups can be drawn than in the frame before.
    pub has_changed: bool,
}

pub struct GeometryStream {
    pub(super) loader: Loader,
    plan: Plan,
    pool: Pool,
    reports: ReportRing,
    /// The last frame that changed what is resident.
    last_change: u64,
    /// In bytes, as the last frame had it.
    budget: u64,
    /// Pages that have changed since they were loaded, or while they were.
    outdated: BTreeSet<PageId>,
}

impl GeometryStream {
    pub(super) fn new() -> Self {
        let (loader, reports, outdated) = Default::default();
        Self { loader, plan: Plan::new(), pool: Pool::default(), reports, last_change: 0, budget: 0, outdated }
    }

    /// `pinned` are the mesh's last pages. Returns its ranges of the page table and of the group table.
    pub fn add(&mut self, index: u32, mesh: &BakedMesh, pinned: Vec<Page>) -> [Range<u32>; 2] {
        let asset = self.plan.add(index, mesh, pinned);
        [asset.page_range.clone(), asset.group_range.clone()]
    }

    pub fn remove(&mut self, index: u32) {
        self.loader.recall(|id| id.asset == index, |id, presence| self.plan.scheduler.abandon(id, presence));
        self.plan.remove(index);
    }

    pub fn mesh(&self, index: u32) -> Option<&BakedMesh> {
        self.plan.scheduler.assets.get(index).map(|asset| &asset.mesh)
    }

    /// Has the next frame make these pages of a generated mesh anew, all at once so that no crack opens.
    pub fn refresh(&mut self, index: u32, pages: impl Iterator<Item = u32>) {
        let serial = self.plan.scheduler.assets.get(index).map_or(0, |asset| asset.serial);
        self.outdated.extend(pages.map(|page| PageId { asset: index, serial, page }));
    }

    /// Each mesh whose usable groups have changed, and the error above which all are usable.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let assets = &mut self.plan.scheduler.assets;
        std::mem::take(&mut assets.changed)
            .into_iter()
            .filter_map(|index| assets.get(index).map(|it| (index, it.residency.missing_error(it.mesh.tables()))))
    }

    pub(super) fn release(&mut self) {
        self.pool = Pool::default();
    }

    /// Rounds it down to what the pool can be, and returns it. The `ceiling` leaves room for the roots.
    pub(super) fn set_budget(&mut self, device: &Device, settings: &Settings, ceiling: u64) -> Result<u64> {
        let roots = self.plan.scheduler.assets.census.slots(true) * SLOT_BYTES;
        let needed = roots.next_multiple_of(Pool::granule(device, settings.pools, roots));
        let asked = settings.geometry_pool.unwrap_or_else(|| default_budget(device, needed));
        let allowed = asked.min(device.largest_buffer() - SLOT_BYTES).min(ceiling.max(2 * needed));
        let budget = allowed - allowed % Pool::granule(device, settings.pools, allowed);
        if needed > budget {
            return Err(pool_too_small("geometry", "the roots of the meshes", needed, allowed, asked));
        }
        self.budget = budget;
        Ok(budget)
    }

    pub(super) fn update(&mut self, frame: &mut Recording) -> Result<StreamBuffers> {
        let (device, scheduler) = (frame.graph.device().clone(), &mut self.plan.scheduler);
        if frame.follows_failure {
            scheduler.empty_pool();
        }
        let census = &scheduler.assets.census;
        let content = (census.slots(true) + census.slots(false) + scheduler.slots.shared_count()) * SLOT_BYTES;
        let limit = self.pool.resize(&device, frame.settings.pools, self.budget, content)?;
        let (pages, upload_budget) = (census.pages(false), frame.settings.upload_budget);
        self.loader
            .prepare(&device, Load { page_bytes: SLOT_BYTES, pages, pool_budget: self.budget, upload_budget })?;

        let rearrangement = scheduler.arrange((limit / SLOT_BYTES) as u32);
        self.collect();
        let copies = self.install(frame)?;
        self.pool.prepare(frame.graph, self.used_bytes(), &rearrangement.moves)?;
        let assets = &self.plan.scheduler.assets;
        let pinned = rearrangement.pinned.iter().filter_map(|&(id, offset)| {
            assets.asset_of(id).map(|asset| (offset, asset.pinned[(id.page - asset.first_pinned()) as usize].bytes()))
        });
        frame.graph.upload_pieces(self.pool.handle(), &Vec::from_iter(pinned))?;
        copies.iter().for_each(|copies| frame.graph.copy(copies));
        self.rewrite(frame)?;
        self.loader.send(frame.transfers.as_deref_mut())?;

        let assets = &mut self.plan.scheduler.assets;
        let (group_count, has_changed) = (assets.group_table.end(), !assets.changed.is_empty());
        self.last_change = if has_changed { frame.number } else { self.last_change };
        Ok(StreamBuffers {
            clusters: self.pool.handle(),
            page_table: assets.page_table.upload(frame.graph)?,
            group_table: assets.group_table.upload(frame.graph)?,
            reports: self.reports.buffer::<Report>(&device, "geometry reports", frame.number, group_count)?,
            group_count,
            has_changed,
        })
    }

    pub(super) fn submitted(&mut self) {
        self.plan.scheduler.assets.page_table.submitted();
        self.plan.scheduler.assets.group_table.submitted();
    }

    pub(super) fn trim(&mut self) -> Result<()> {
        self.pool.trim(self.budget, self.used_bytes())
    }

    pub(super) fn describe(&self, Stats { geometry, streaming, .. }: &mut Stats) {
        let scheduler = &self.plan.scheduler;
        (geometry.resident_bytes, geometry.pool_bytes) = (scheduler.assets.resident_bytes, self.pool.bytes());
        streaming.budget_bytes = self.budget;
        streaming.is_sparse = self.pool.is_sparse();
        streaming.resident_pages = scheduler.assets.resident_pages;
        streaming.uploaded_bytes = self.loader.uploaded_bytes;
        streaming.total_uploaded_bytes = self.loader.total_uploaded_bytes;
        streaming.evicted_pages = scheduler.evicted_pages;
    }

    pub(super) fn plan(&mut self, number: u64, FinishedFrame { stats, report_count, rest, .. }: &mut FinishedFrame) {
        // What has not begun takes its turn by the new priorities, if it is still wanted.
        self.loader.recall(|_| true, |id, presence| self.plan.scheduler.abandon(id, presence));
        self.collect();
        self.plan.follow(self.reports.read(number, *report_count), (self.budget / SLOT_BYTES) as u32, *rest);
        self.loader.frame_finished(number);
        let Plan { scheduler, pressure, wanted_bytes, .. } = &mut self.plan;
        self.loader.dispatch(scheduler.missing_count(), || {
            let id = scheduler.next_load()?;
            Some((id, Producer::Mesh(scheduler.assets.asset_of(id)?.mesh.clone(), id.page)))
        });

        let streaming = &mut stats.streaming;
        streaming.wanted_bytes = *wanted_bytes;
        streaming.pending_pages = (scheduler.missing_count() + self.loader.loading) as u64;
        streaming.failed_pages = self.loader.failed_pages;
        streaming.pool_error = pressure.error();
        stats.settled &= streaming.pending_pages == 0 && self.last_change <= number && pressure.is_steady;
    }

    pub(super) fn collect(&mut self) {
        self.loader.collect(|id, presence| self.plan.scheduler.abandon(id, presence));
    }

    /// Writes the outdated pages that are resident. One that is still on its way waits until it is.
    fn rewrite(&mut self, frame: &mut Recording) -> Result<()> {
        let (assets, mut pages) = (&mut self.plan.scheduler.assets, Vec::new());
        let mut loading = BTreeSet::new();
        for &id in &self.outdated {
            match assets.state(id).map(|state| state.presence).zip(assets.asset_of(id)) {
                Some((Presence::Resident(offset), asset)) => {
                    let page = pages.push_mut((offset, asset.mesh.page(id.page)?));
                    assets.replace_pinned(id, &page.1);
                    assets.changed.insert(id.asset);
                }
                Some((Presence::Loading, _)) => _ = loading.insert(id),
                _ => {}
            }
        }
        self.outdated = loading;
        frame
            .graph
            .upload_pieces(self.pool.handle(), &Vec::from_iter(pages.iter().map(|(at, page)| (*at, page.bytes()))))
    }

    fn used_bytes(&self) -> u64 {
        u64::from(self.plan.scheduler.slots.end()) * SLOT_BYTES
    }

    /// Places the pages that have arrived, and returns their copies.
    fn install(&mut self, frame: &mut Recording) -> Result<Vec<Copies>> {
        let (scheduler, mut copies) = (&mut self.plan.scheduler, Vec::new());
        let arrived = self.loader.take_arrived(frame.graph, frame.transfers.as_deref(), |id| scheduler.is_admitted(id));
        for (id, slot) in arrived? {
            let place = scheduler.install(id).unwrap_or_default();
            let bytes = place.end - place.start;
            if bytes > 0 {
                Copies::add(&mut copies, (slot.for_frames(), slot.offset), (self.pool.handle(), place.start), bytes);
            }
            self.loader.copied(frame.number, slot, bytes);
        }
        Ok(copies)
    }
}
