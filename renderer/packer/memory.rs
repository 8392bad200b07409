//! Divides a bake's memory limit among its threads, its bookkeeping and its scratch.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::{Error, Result};

const LEAST_MEMORY: u64 = 128 << 20;
/// Where the system does not say how much it has.
const ASSUMED_MEMORY: u64 = 8 << 30;
/// The program itself, and what the allocator holds on to.
const RESERVED_BYTES: u64 = 16 << 20;
/// One cell of the source, or one thread's share of a batch of groups.
const THREAD_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
pub struct MemoryPlan {
    pub threads: usize,
    asked_threads: usize,
    /// What the scratch may keep in memory.
    pub allowance: u64,
    /// What reading one file may take. Later, the threads and the bookkeeping share it.
    pub working: u64,
}

impl MemoryPlan {
    /// Without a `limit`, half of what the machine or its container has. It takes fewer threads than asked if they
    /// would leave no room.
    pub fn new(limit: Option<u64>, asked_threads: usize) -> Result<Self> {
        let limit = limit.unwrap_or_else(|| (installed_memory() / 2).max(LEAST_MEMORY));
        Self::check_limit(limit)?;
        let working = (limit - RESERVED_BYTES) / 2;
        let threads = asked_threads.min((working / 3 / THREAD_BYTES) as usize);
        // The rest is for fragmentation.
        Ok(Self { threads, asked_threads, allowance: working * 2 / 3, working })
    }

    pub fn check_limit(limit: u64) -> Result<()> {
        if limit >= LEAST_MEMORY {
            return Ok(());
        }
        Err(Error::InvalidArgument(format!("a bake needs a memory limit of at least {} MiB", LEAST_MEMORY >> 20)))
    }

    /// For what stays in memory of the meshes that are in the middle of their bake.
    pub fn room_for_meshes(&self) -> u64 {
        self.working - self.threads as u64 * THREAD_BYTES
    }

    /// Images are baked after the meshes, and so have the scratch's share too.
    pub fn room_for_images(&self) -> u64 {
        self.working + self.allowance
    }

    pub fn check_room_for_image(&self, bytes: u64) -> Result<()> {
        if bytes <= self.room_for_images() {
            return Ok(());
        }
        let working = (bytes / 5 + 1) * 3;
        let needed = working.saturating_mul(2).saturating_add(RESERVED_BYTES).div_ceil(1 << 20);
        Err(Error::LimitExceeded(format!("baking this image needs a memory limit of {needed} MiB")))
    }

    pub fn check_room(&self, triangles: u64, bookkeeping: u64) -> Result<()> {
        if bookkeeping <= self.room_for_meshes() {
            return Ok(());
        }
        // With more memory there may be more threads, but those take a third of it at most.
        let working = (3 * bookkeeping).div_ceil(2).min(bookkeeping + self.asked_threads as u64 * THREAD_BYTES);
        let needed = (2 * working + RESERVED_BYTES).div_ceil(1 << 20);
        Err(Error::LimitExceeded(format!("{triangles} triangles in one mesh need a memory limit of {needed} MiB")))
    }
}

fn installed_memory() -> u64 {
    let system =
        System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()));
    let total = |system: System| {
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
    };
    system.map_or(ASSUMED_MEMORY, total)
}
