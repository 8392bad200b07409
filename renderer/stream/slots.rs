//! Hands out places in a pool. A full page takes a slot, and small ones share one in equal parts.
//!
//! Pinned pages never share with others, so evicting can always free a whole slot. Low places go first, so a sparse
//! pool needs memory only for its start.
//!
//! Offsets and sizes are bytes in the geometry pool. A texture pool takes them as shares of its square slots.

use std::collections::{BTreeMap, BTreeSet};

use crate::shaders::PAGE_MAX_BYTES;

pub const SLOT_BYTES: u64 = PAGE_MAX_BYTES as u64;

/// What a page needs of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind {
    pub is_pinned: bool,
    /// How many such pages a slot holds: a power of two, up to 64.
    parts: u8,
}

impl Kind {
    pub fn new(bytes: u32, is_pinned: bool) -> Self {
        Self { is_pinned, parts: (PAGE_MAX_BYTES / bytes.next_power_of_two()).min(u64::BITS) as u8 }
    }

    pub fn bytes(self) -> u64 {
        SLOT_BYTES >> self.parts.ilog2()
    }
}

/// Counts pages by kind.
#[derive(Default)]
pub struct Census(BTreeMap<Kind, u64>);

impl Census {
    pub fn change(&mut self, kind: Kind, by: i64) {
        let count = self.0.entry(kind).or_default();
        *count = count.wrapping_add_signed(by);
    }

    pub fn pages(&self, are_pinned: bool) -> u64 {
        self.0.iter().filter(|(kind, _)| kind.is_pinned == are_pinned).map(|(_, count)| count).sum()
    }

    /// The fewest slots that hold all those that are pinned, or all others.
    pub fn slots(&self, are_pinned: bool) -> u64 {
        let counts = self.0.iter().filter(|(kind, _)| kind.is_pinned == are_pinned);
        counts.map(|(kind, count)| count.div_ceil(kind.parts.into())).sum()
    }
}

#[derive(Default)]
pub struct Slots {
    /// No place at this slot or beyond is handed out.
    pub limit: u32,
    /// For each slot up to the last that is in use, a bit for each part that is taken.
    taken: Vec<u64>,
    empty: BTreeSet<u32>,
    /// Those that are neither empty nor full.
    shared: BTreeSet<(Kind, u32)>,
    /// The bytes of all slots in use, but for the parts that unpinned pages take.
    overhead: u64,
}

impl Slots {
    /// One more than the highest slot in use.
    pub fn end(&self) -> u32 {
        self.taken.len() as u32
    }

    /// The bytes that pinned pages take, or that only pages of a certain size could.
    pub fn overhead(&self) -> u64 {
        self.overhead
    }

    pub fn shared_count(&self) -> u64 {
        self.shared.len() as u64
    }

    /// Returns the offset in bytes.
    pub fn allocate(&mut self, kind: Kind) -> Option<u64> {
        let slot = match self.shared.range((kind, 0)..(kind, self.limit)).next() {
            Some(&(_, slot)) => slot,
            None => {
                let slot = Some(self.empty.first().copied().unwrap_or(self.end())).filter(|&slot| slot < self.limit)?;
                if !self.empty.remove(&slot) {
                    self.taken.push(0);
                }
                self.overhead += SLOT_BYTES;
                slot
            }
        };
        let part = self.taken[slot as usize].trailing_ones();
        self.toggle(kind, slot, part);
        self.overhead -= if kind.is_pinned { 0 } else { kind.bytes() };
        Some(u64::from(slot) * SLOT_BYTES + u64::from(part) * kind.bytes())
    }

    pub fn free(&mut self, kind: Kind, offset: u64) {
        let slot = (offset / SLOT_BYTES) as u32;
        self.toggle(kind, slot, (offset % SLOT_BYTES / kind.bytes()) as u32);
        self.overhead += if kind.is_pinned { 0 } else { kind.bytes() };
        if self.taken[slot as usize] == 0 {
            self.overhead -= SLOT_BYTES;
            self.empty.insert(slot);
        }
        while self.taken.pop_if(|taken| *taken == 0).is_some() {
            self.empty.pop_last();
        }
    }

    fn toggle(&mut self, kind: Kind, slot: u32, part: u32) {
        let taken = &mut self.taken[slot as usize];
        *taken ^= 1 << part;
        if (1..kind.parts.into()).contains(&taken.count_ones()) {
            self.shared.insert((kind, slot));
        } else {
            self.shared.remove(&(kind, slot));
        }
    }
}
