//! The way of a page's bytes from a worker to the frame that copies them into the pool.
//!
//! A slot goes round: free, filled by a worker, carried over the bus by the transfer queue, copied by a frame, and
//! free again once that frame has finished. Without a transfer queue, the frame reads the host's memory itself.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use super::catalog::PageId;
use crate::Result;
use crate::gpu::{Buffer, Copies, Device, Signal, StagingSlot, TransferQueue};
use crate::graph::Graph;

pub type Parcel = (PageId, StagingSlot);

#[derive(Clone, Copy)]
struct Ring {
    host: Buffer,
    count: usize,
    slot_bytes: u64,
}

#[derive(Default)]
pub struct Uploads {
    /// The one that is in use. The slots of an earlier one are dropped as they come back.
    ring: Option<Ring>,
    free: Vec<StagingSlot>,
    filled: VecDeque<Parcel>,
    crossing: VecDeque<(Signal, Vec<Parcel>)>,
    /// Each with the number of the frame that copies from it.
    copied: VecDeque<(u64, StagingSlot)>,
}

impl Uploads {
    /// Makes sure of about `wanted` slots of `slot_bytes`, and at most `most`.
    pub fn reserve(&mut self, device: &Arc<Device>, slot_bytes: u64, wanted: usize, most: usize) -> Result<()> {
        let count = self.ring.filter(|ring| ring.slot_bytes == slot_bytes).map_or(0, |ring| ring.count);
        let wanted = wanted.min(most);
        if !(wanted..=(4 * wanted).min(most)).contains(&count) || (count == 0 && self.ring.is_some()) {
            let count = if wanted > count { wanted.max(2 * count).min(most) } else { wanted };
            self.free = if count == 0 { Vec::new() } else { StagingSlot::ring(device, count, slot_bytes as usize)? };
            self.ring = self.free.first().map(|slot| Ring { host: slot.host(), count, slot_bytes });
        }
        Ok(())
    }

    /// Up to `count` free slots, in the order of their places so that copies can be joined.
    pub fn take_free(&mut self, count: usize) -> Vec<StagingSlot> {
        if count > 0 {
            self.free.sort_by_key(|slot| Reverse(slot.offset));
        }
        self.free.drain(self.free.len().saturating_sub(count)..).rev().collect()
    }

    pub fn release(&mut self, slot: StagingSlot) {
        self.free.extend(self.ring.is_some_and(|ring| ring.host == slot.host()).then_some(slot));
    }

    pub fn add_filled(&mut self, parcel: Parcel) {
        self.filled.push_back(parcel);
    }

    /// Sends up to `budget` filled slots over the bus.
    pub fn send(&mut self, transfers: Option<&mut TransferQueue>, budget: usize) -> Result<()> {
        let count = budget.min(self.filled.len());
        let Some(transfers) = transfers.filter(|_| count > 0) else { return Ok(()) };
        let mut slots: Vec<&StagingSlot> = self.filled.range(..count).map(|(_, slot)| slot).collect();
        slots.sort_unstable_by_key(|slot| slot.offset);
        let mut copies = Vec::new();
        for slot in slots {
            Copies::add(&mut copies, (slot.host(), slot.offset), (slot.for_frames(), slot.offset), slot.bytes());
        }
        let signal = transfers.submit(&copies)?;
        self.crossing.push_back((signal, self.filled.drain(..count).collect()));
        Ok(())
    }

    /// Up to `budget` pages that `graph` can copy without waiting.
    pub fn take_arrived(
        &mut self,
        graph: &mut Graph,
        transfers: Option<&TransferQueue>,
        budget: usize,
    ) -> Result<Vec<Parcel>> {
        let Some(transfers) = transfers else {
            return Ok(self.filled.drain(..budget.min(self.filled.len())).collect());
        };
        // Asked first, so that a failure loses no page.
        let mut reached = 0;
        while reached < self.crossing.len() && transfers.has_reached(self.crossing[reached].0)? {
            reached += 1;
        }
        let (mut arrived, left) = (Vec::new(), self.crossing.len() - reached);
        while self.crossing.len() > left && arrived.len() < budget {
            let (signal, parcels) = &mut self.crossing[0];
            graph.follow(*signal);
            arrived.extend(parcels.drain(..parcels.len().min(budget - arrived.len())));
            self.crossing.pop_front_if(|(_, parcels)| parcels.is_empty());
        }
        Ok(arrived)
    }

    /// Frees the slot once frame `frame` has finished.
    pub fn release_after(&mut self, frame: u64, slot: StagingSlot) {
        self.copied.push_back((frame, slot));
    }

    pub fn frame_finished(&mut self, frame: u64) {
        while let Some((_, slot)) = self.copied.pop_front_if(|(reader, _)| *reader <= frame) {
            self.release(slot);
        }
    }
}
