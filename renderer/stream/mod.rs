//! Brings the pages that frames ask for from their packs into a pool, without ever making a frame wait.
//!
//! A frame reports the groups that it wants. On the `planner`'s thread, the `scheduler` turns those into pages (`demand`), admits as many as fit
//! (`pressure`) and orders them. `workers` read and decode them, and `uploads` carries them to the device. A later
//! frame copies them into the `pool`, and updates the tables that say which groups can be drawn (`residency`).

mod assets;
mod demand;
mod planner;
mod pool;
mod pressure;
mod residency;
mod scheduler;
mod slots;
#[cfg(all(test, feature = "bake"))]
mod tests;
mod uploads;
mod workers;

use std::ops::Range;
use std::sync::Arc;

use self::assets::Presence;
pub use self::planner::{FinishedFrame, Planner};
use self::pool::Pool;
use self::scheduler::Scheduler;
use self::slots::SLOT_BYTES;
use self::uploads::Uploads;
use self::workers::{Job, Workers};
use crate::gpu::{Buffer, Copies, Device, Memory, OwnedBuffer};
use crate::graph::{FRAMES_IN_FLIGHT, Graph};
use crate::pack::Page;
use crate::shaders::Report;
use crate::{BakedMesh, Error, Result, Settings, Stats};

const MOST_DEFAULT_BUDGET: u64 = 2 << 30;
const DEFAULT_SHARE_OF_MEMORY: u64 = 8;
/// A staging slot is busy for about this many frames: being filled, crossing the bus, and being copied.
const FRAMES_A_SLOT_IS_BUSY: usize = 3;
/// One for each frame in flight, and one that is being planned from.
const REPORT_BUFFERS: usize = FRAMES_IN_FLIGHT + 1;
/// Whatever the upload budget is.
const MOST_STAGING_BYTES: u64 = 384 << 20;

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
}

pub struct Streamer {
    /// First, so that no thread holds a slot when the rest is dropped.
    workers: Workers,
    uploads: Uploads,
    scheduler: Scheduler,
    pool: Pool,
    reports: [Option<OwnedBuffer>; REPORT_BUFFERS],
    /// Frames that have been submitted, frames that have been planned from, and the last one that changed what is resident.
    submitted: u64,
    finished: u64,
    last_change: u64,
    /// Set while a frame is being recorded. If it is found set, that frame failed, and its copies never ran.
    is_recording: bool,
    /// In bytes, and in pages a frame, as the last frame had them.
    budget: u64,
    upload_budget: usize,
    /// Pages between being handed to a worker and being placed.
    loading: usize,
    uploaded_bytes: u64,
    total_uploaded_bytes: u64,
    failed_pages: u64,
    pub errors: Vec<Error>,
}

impl Streamer {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            workers: Workers::default(),
            uploads: Uploads::new(device)?,
            scheduler: Scheduler::new(),
            pool: Pool::new(device)?,
            reports: Default::default(),
            submitted: 0,
            finished: 0,
            last_change: 0,
            is_recording: false,
            budget: 0,
            upload_budget: 0,
            loading: 0,
            uploaded_bytes: 0,
            total_uploaded_bytes: 0,
            failed_pages: 0,
            errors: Vec::new(),
        })
    }

    /// `pinned` are the mesh's last pages. Returns its ranges of the page table and of the group table.
    pub fn add(&mut self, index: u32, mesh: &BakedMesh, pinned: Vec<Page>) -> [Range<u32>; 2] {
        let asset = self.scheduler.add(index, mesh, pinned);
        [asset.page_range.clone(), asset.group_range.clone()]
    }

    pub fn remove(&mut self, index: u32) {
        self.recall(|job| job.id.mesh == index);
        self.scheduler.remove(index);
    }

    /// Records the copies into the pool and the tables' changes, and sends what the workers have read over the bus.
    pub fn update(&mut self, graph: &mut Graph, settings: &Settings) -> Result<StreamBuffers> {
        let device = graph.device().clone();
        self.budget = self.check_budget(&device, settings)?;
        if std::mem::replace(&mut self.is_recording, true) {
            self.scheduler.empty_pool();
        }
        let census = &self.scheduler.assets.census;
        let (pinned, streamed) = (census.slots(true), census.slots(false));
        let content = (pinned + streamed + self.scheduler.slots.shared_count()) * SLOT_BYTES;
        let limit = self.pool.resize(&device, settings.pools, self.budget, content)?;
        let most_slots = (MOST_STAGING_BYTES.min(self.budget) / SLOT_BYTES) as usize;
        self.upload_budget = ((settings.upload_budget / SLOT_BYTES) as usize).clamp(1, most_slots.max(1));
        let staging_slots = (self.upload_budget * FRAMES_A_SLOT_IS_BUSY).min(most_slots);
        self.uploads.reserve(&device, self.scheduler.assets.census.pages(false) as usize, staging_slots)?;
        if streamed > 0 {
            self.workers.start()?;
        }

        let rearrangement = self.scheduler.arrange((limit / SLOT_BYTES) as u32);
        self.collect();
        let copies = self.install(graph)?;
        self.pool.prepare(graph, self.used_bytes(), &rearrangement.moves)?;
        let assets = &self.scheduler.assets;
        let pinned = rearrangement.pinned.iter().filter_map(|&(id, offset)| {
            assets.asset_of(id).map(|asset| (offset, asset.pinned[(id.page - asset.first_pinned()) as usize].bytes()))
        });
        graph.upload_pieces(self.pool.handle(), &Vec::from_iter(pinned))?;
        copies.iter().for_each(|copies| graph.copy(copies));
        self.uploads.send(self.upload_budget)?;
        self.buffers(graph)
    }

    /// Each mesh whose usable groups have changed, and the error above which all are usable.
    pub fn take_changes(&mut self) -> impl Iterator<Item = (u32, f32)> {
        let assets = &mut self.scheduler.assets;
        let changed = std::mem::take(&mut assets.changed);
        if !changed.is_empty() {
            self.last_change = self.submitted + 1;
        }
        changed
            .into_iter()
            .filter_map(|index| assets.get(index).map(|it| (index, it.residency.missing_error(it.mesh.tables()))))
    }

    pub fn submitted(&mut self) -> Result<()> {
        self.is_recording = false;
        self.submitted += 1;
        self.scheduler.assets.page_table.submitted();
        self.scheduler.assets.group_table.submitted();
        self.pool.trim(self.budget, self.used_bytes())
    }

    /// Fills in what is known of a frame that was just submitted.
    pub fn describe(&self, Stats { geometry, streaming, .. }: &mut Stats) {
        (geometry.resident_bytes, geometry.pool_bytes) = (self.scheduler.assets.resident_bytes, self.pool.bytes());
        streaming.budget_bytes = self.budget;
        streaming.is_sparse = self.pool.is_sparse();
        streaming.resident_pages = self.scheduler.assets.resident_pages;
        streaming.uploaded_bytes = self.uploaded_bytes;
        streaming.total_uploaded_bytes = self.total_uploaded_bytes;
        streaming.evicted_pages = self.scheduler.evicted_pages;
    }

    /// Sets pages on their way from the reports of the next frame in turn, and returns its complete figures.
    fn plan(&mut self, FinishedFrame { mut stats, report_count, rest }: FinishedFrame) -> Stats {
        // What has not begun takes its turn by the new priorities, if it is still wanted.
        self.recall(|_| true);
        self.collect();
        let bytes = self.reports[self.finished as usize % REPORT_BUFFERS].as_mut().map_or(&[][..], |it| it.mapped());
        let reports: &[Report] = bytemuck::cast_slice(bytes);
        let reports = &reports[..reports.len().min(report_count as usize)];
        self.scheduler.plan(reports, (self.budget / SLOT_BYTES) as u32, rest);
        self.finished += 1;
        self.uploads.frame_finished(self.finished);
        self.dispatch();

        let streaming = &mut stats.streaming;
        streaming.wanted_bytes = self.scheduler.wanted_bytes;
        streaming.pending_pages = (self.scheduler.missing_count() + self.loading) as u64;
        streaming.failed_pages = self.failed_pages;
        streaming.pool_error = self.scheduler.pressure.error();
        stats.settled &=
            streaming.pending_pages == 0 && self.last_change <= self.finished && self.scheduler.pressure.is_steady;
        stats
    }

    /// Waits until the pages that the workers were given are ready for the next frame.
    pub fn wait_for_pages(&mut self) -> Result<()> {
        self.workers.wait();
        self.collect();
        self.uploads.send(self.upload_budget)?;
        self.uploads.wait_for_transfers()
    }

    /// The budget in bytes, rounded down to what the pool can be.
    fn check_budget(&self, device: &Device, settings: &Settings) -> Result<u64> {
        let roots = self.scheduler.assets.census.slots(true) * SLOT_BYTES;
        let needed = roots.next_multiple_of(Pool::granule(device, settings.pools, roots));
        let default = || (device.memory_budget() / DEFAULT_SHARE_OF_MEMORY).min(MOST_DEFAULT_BUDGET).max(2 * needed);
        let asked = settings.geometry_pool.unwrap_or_else(default);
        let allowed = asked.min(device.largest_buffer() - SLOT_BYTES);
        let budget = allowed - allowed % Pool::granule(device, settings.pools, allowed);
        if needed <= budget {
            return Ok(budget);
        }
        let whose = if allowed < asked { "that this device allows" } else { "that it was given" };
        Err(Error::LimitExceeded(format!(
            "the geometry pool needs at least {} MiB ({needed} bytes) for what is always resident, the roots of the \
             meshes, which is more than the {allowed} bytes {whose}",
            needed.div_ceil(1 << 20)
        )))
    }

    fn used_bytes(&self) -> u64 {
        u64::from(self.scheduler.slots.end()) * SLOT_BYTES
    }

    fn recall(&mut self, is_recalled: impl Fn(&Job) -> bool) {
        for Job { id, slot, .. } in self.workers.recall(is_recalled) {
            self.scheduler.abandon(id, Presence::Absent);
            self.uploads.release(slot);
            self.loading -= 1;
        }
    }

    /// Takes over what the workers have finished.
    fn collect(&mut self) {
        for (id, slot, result) in self.workers.take_ended() {
            let Err(error) = result else {
                self.uploads.add_filled((id, slot));
                continue;
            };
            self.uploads.release(slot);
            self.loading -= 1;
            if self.scheduler.abandon(id, Presence::Failed) {
                self.failed_pages += 1;
                self.errors.push(error);
            }
        }
    }

    /// Places the pages that have arrived, and returns their copies.
    fn install(&mut self, graph: &mut Graph) -> Result<Vec<Copies>> {
        let mut arrived = self.uploads.take_arrived(graph, self.upload_budget)?;
        // Those that are no longer wanted come last, or another could take their place within this frame.
        arrived.sort_by_cached_key(|(id, slot)| (!self.scheduler.is_admitted(*id), slot.offset));
        self.loading -= arrived.len();
        self.uploaded_bytes = 0;
        let mut copies = Vec::new();
        for (id, slot) in arrived {
            if let Some(place) = self.scheduler.install(id) {
                let bytes = place.end - place.start;
                Copies::add(&mut copies, (slot.for_frames(), slot.offset), (self.pool.handle(), place.start), bytes);
                self.uploaded_bytes += bytes;
            }
            self.uploads.release_after(self.submitted + 1, slot);
        }
        self.total_uploaded_bytes += self.uploaded_bytes;
        Ok(copies)
    }

    /// Hands the most urgent missing pages to the workers.
    fn dispatch(&mut self) {
        let count = self.scheduler.missing_count().min(self.upload_budget);
        let mut jobs = Vec::with_capacity(count);
        for slot in self.uploads.take_free(count) {
            match self.scheduler.next_load() {
                Some((id, mesh)) => jobs.push(Job { id, mesh, slot }),
                None => self.uploads.release(slot),
            }
        }
        self.loading += jobs.len();
        self.workers.add(jobs);
    }

    fn buffers(&mut self, graph: &mut Graph) -> Result<StreamBuffers> {
        let assets = &mut self.scheduler.assets;
        let group_count = assets.group_table.end();
        let (reports, needed) = (
            &mut self.reports[self.submitted as usize % REPORT_BUFFERS],
            size_of::<Report>() as u64 * u64::from(group_count),
        );
        let reports = match reports.take().filter(|buffer| buffer.handle().size >= needed) {
            Some(buffer) => reports.insert(buffer),
            None => reports.insert(OwnedBuffer::new(
                graph.device(),
                "streaming reports",
                needed + needed / 2,
                Memory::Readback,
            )?),
        };
        Ok(StreamBuffers {
            clusters: self.pool.handle(),
            page_table: assets.page_table.upload(graph)?,
            group_table: assets.group_table.upload(graph)?,
            reports: reports.handle(),
            group_count,
        })
    }
}
