//! Brings the pages that frames ask for from their packs into pools, without ever making a frame wait.
//!
//! A frame writes `reports` of what it wants. On the `planner`'s thread, those become pages, of which as many are
//! admitted as fit (`pressure`). A `scheduler` for each pool orders them, and a `loader` has `workers` read them and
//! `uploads` carry them to the device. A later frame copies them into their pool, and updates the tables.
//!
//! `geometry` and `texture` hold what differs: what a report means, what a pool is, and what its tables say.

mod catalog;
mod geometry;
mod loader;
mod planner;
mod pressure;
mod reports;
mod scheduler;
mod slots;
mod texture;
mod uploads;
mod workers;

use std::sync::Arc;

use tracing::info_span;

pub use self::geometry::StreamBuffers;
pub use self::planner::{FinishedFrame, Planner};
pub use self::texture::{PageDrawing, TextureBuffers};
use crate::gpu::{Device, TransferQueue};
use crate::graph::Graph;
use crate::{Error, Result, Settings, Stats};

const MOST_DEFAULT_BUDGET: u64 = 2 << 30;
const DEFAULT_SHARE_OF_MEMORY: u64 = 8;
const LOWEST_CEILING: u64 = 256 << 10;

/// The frame that is being recorded.
struct Recording<'a, 'b> {
    graph: &'a mut Graph<'b>,
    transfers: Option<&'a mut TransferQueue>,
    settings: &'a Settings,
    /// Counted from 1.
    number: u64,
    /// Whether the frame before it failed, so that its copies never ran.
    follows_failure: bool,
}

pub struct Streamer {
    /// First, so that it waits for its copies before their slots are dropped.
    transfers: Option<TransferQueue>,
    pub geometry: geometry::GeometryStream,
    pub textures: texture::TextureStream,
    /// Frames that have been submitted, and frames that have been planned from.
    submitted: u64,
    finished: u64,
    is_recording: bool,
    /// No pool takes more, since memory has been short. Shadows keep to it too.
    pub ceiling: u64,
    /// That of the last frame that was submitted.
    sound_ceiling: u64,
    /// The budgets of the settings under which memory was short, and the largest that the last frame had.
    asked: [Option<u64>; 3],
    largest_budget: u64,
}

impl Streamer {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Ok(Self {
            transfers: TransferQueue::new(device)?,
            geometry: geometry::GeometryStream::new(),
            textures: texture::TextureStream::new(),
            submitted: 0,
            finished: 0,
            is_recording: false,
            ceiling: u64::MAX,
            sound_ceiling: u64::MAX,
            asked: [None; 3],
            largest_budget: 0,
        })
    }

    /// Comes before each frame's [`Self::update`], and refuses pools that are too small.
    pub fn set_budgets(&mut self, device: &Device, settings: &Settings) -> Result<()> {
        let asked = [settings.geometry_pool, settings.texture_pool, settings.shadow_pool];
        if std::mem::replace(&mut self.asked, asked) != asked {
            (self.ceiling, self.sound_ceiling) = (u64::MAX, u64::MAX);
        }
        let budgets = [
            self.geometry.set_budget(device, settings, self.ceiling)?,
            self.textures.set_budget(device, settings, self.ceiling)?,
        ];
        self.largest_budget = budgets.into_iter().chain(settings.shadow_pool).fold(0, u64::max);
        Ok(())
    }

    /// Gives up the pools, and halves what the next may take. If they cannot be smaller they were not to blame, so
    /// it returns false and lets them be as large as in the last frame.
    pub fn shrink_pools(&mut self) -> bool {
        self.is_recording = true;
        self.geometry.release();
        self.textures.release();
        let half = Some(self.ceiling.min(self.largest_budget) / 2).filter(|&half| half >= LOWEST_CEILING);
        self.ceiling = half.unwrap_or(self.sound_ceiling);
        half.is_some()
    }

    /// Records the copies into the pools and the tables' changes, and sends what the workers have read over the bus.
    pub fn update(&mut self, graph: &mut Graph, settings: &Settings) -> Result<(StreamBuffers, TextureBuffers)> {
        let follows_failure = std::mem::replace(&mut self.is_recording, true);
        let (transfers, number) = (self.transfers.as_mut(), self.submitted + 1);
        let frame = &mut Recording { graph, transfers, settings, number, follows_failure };
        let geometry = info_span!("place geometry pages").in_scope(|| self.geometry.update(frame))?;
        Ok((geometry, info_span!("place texture pages").in_scope(|| self.textures.update(frame))?))
    }

    pub fn submitted(&mut self) {
        (self.is_recording, self.sound_ceiling) = (false, self.ceiling);
        self.submitted += 1;
        self.geometry.submitted();
        self.textures.submitted();
    }

    /// Returns the sparse memory that pools no longer need. Every frame that was recorded must be on the queue.
    pub fn trim(&mut self) -> Result<()> {
        self.geometry.trim().and(self.textures.trim())
    }

    /// Fills in what is known of a frame that was just submitted.
    pub fn describe(&self, stats: &mut Stats) {
        self.geometry.describe(stats);
        self.textures.describe(stats);
    }

    pub fn take_errors(&mut self) -> impl Iterator<Item = Error> {
        self.geometry.loader.errors.drain(..).chain(self.textures.loader.errors.drain(..))
    }

    /// Sets pages on their way from the reports of the next frame in turn, and returns its complete figures.
    fn plan(&mut self, mut frame: FinishedFrame) -> Stats {
        self.finished += 1;
        info_span!("plan geometry", frame = self.finished).in_scope(|| self.geometry.plan(self.finished, &mut frame));
        info_span!("plan textures", frame = self.finished).in_scope(|| self.textures.plan(self.finished, &mut frame));
        frame.stats
    }

    /// Waits until the pages that the workers were given are ready for the next frame.
    pub fn wait_for_pages(&mut self) -> Result<()> {
        let _waiting = info_span!("wait for pages").entered();
        self.geometry.loader.wait_for_workers();
        self.textures.loader.wait_for_workers();
        self.geometry.collect();
        self.textures.collect();
        self.geometry.loader.send(self.transfers.as_mut())?;
        self.textures.loader.send(self.transfers.as_mut())?;
        self.transfers.as_ref().map_or(Ok(()), TransferQueue::wait)
    }
}

/// For a pool whose pinned pages take `needed` bytes.
fn default_budget(device: &Device, needed: u64) -> u64 {
    (device.memory_budget() / DEFAULT_SHARE_OF_MEMORY).min(MOST_DEFAULT_BUDGET).max(2 * needed)
}

/// `allowed` is what the device leaves of what was `asked`.
fn pool_too_small(pool: &str, pinned: &str, needed: u64, allowed: u64, asked: u64) -> Error {
    let whose = if allowed < asked { "that this device allows" } else { "that it was given" };
    Error::LimitExceeded(format!(
        "the {pool} pool needs at least {} MiB ({needed} bytes) for what is always resident, {pinned}, which is more \
         than the {allowed} bytes {whose}",
        needed.div_ceil(1 << 20)
    ))
}
