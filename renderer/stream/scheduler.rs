//! Decides which pages to load, where they go, and which make room. It touches neither the disk nor the GPU.
//!
//! Each frame's reports make one *round*. A page that the newest round has admitted is never evicted for another
//! streamed page. The rest are idle, and leave in the order in which they became so.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use super::assets::{Asset, Assets, PageId, Presence};
use super::demand::Demand;
use super::pressure::{GRADES, Pressure};
use super::slots::{SLOT_BYTES, Slots};
use crate::BakedMesh;
use crate::pack::Page;
use crate::shaders::{CENTRALITY_BITS, GRADE_DRAWN, Report};

/// A page that a resting view has had to load this often is left out, which ends any circle of evictions.
const MOST_LOADS_IN_A_REST: u8 = 2;

/// How a new limit or new meshes have rearranged the pool.
#[derive(Default)]
pub struct Rearrangement {
    /// The old offset, the new one, and the bytes. No new place overlaps an old one.
    pub moves: Vec<[u64; 3]>,
    /// Pinned pages that must be written, and their offsets.
    pub pinned: Vec<(PageId, u64)>,
}

pub struct Scheduler {
    pub assets: Assets,
    pub slots: Slots,
    pub pressure: Pressure,
    /// What drawn views wanted in the newest round, whether it fits or not.
    pub wanted_bytes: u64,
    pub evicted_pages: u64,
    demand: Demand,
    round: u32,
    /// Changes whenever the view or the scene does.
    rest: u32,
    admitted: Vec<PageId>,
    /// Those of them that are absent, with the most urgent last.
    missing: Vec<PageId>,
    /// Each with the last round that wanted it. An entry is void once that has changed.
    idle: VecDeque<(PageId, u32)>,
    unplaced_pinned: Vec<PageId>,
}

impl Scheduler {
    pub fn new() -> Self {
        Self {
            assets: Assets::new(),
            slots: Slots::default(),
            pressure: Pressure::default(),
            wanted_bytes: 0,
            evicted_pages: 0,
            demand: Demand::default(),
            round: 1,
            rest: 0,
            admitted: Vec::new(),
            missing: Vec::new(),
            idle: VecDeque::new(),
            unplaced_pinned: Vec::new(),
        }
    }

    pub fn add(&mut self, index: u32, mesh: &BakedMesh, pinned: Vec<Page>) -> &Asset {
        self.assets.add(index, mesh, pinned);
        self.unplaced_pinned
            .extend(self.assets.pages_of(index).filter(|(_, state)| state.kind.is_pinned).map(|(id, _)| id));
        self.assets.get(index).expect("it was just added")
    }

    pub fn remove(&mut self, index: u32) {
        let resident = self.assets.pages_of(index).filter(|(_, state)| matches!(state.presence, Presence::Resident(_)));
        Vec::from_iter(resident.map(|(id, _)| id)).into_iter().for_each(|id| self.unplace(id));
        self.assets.remove(index);
    }

    /// Starts a round. `budget` is in slots.
    pub fn plan(&mut self, reports: &[Report], budget: u32, rest: u32) {
        let mut wanted = self.demand.pages(reports, &self.assets);
        let mut bytes_by_grade = [0; GRADES];
        wanted.retain(|&(id, priority)| {
            let state =
                self.assets.state(id).filter(|state| !state.kind.is_pinned && state.presence != Presence::Failed);
            state
                .map(|state| bytes_by_grade[usize::from(priority >> CENTRALITY_BITS) % GRADES] += state.kind.bytes())
                .is_some()
        });
        self.wanted_bytes = bytes_by_grade[GRADE_DRAWN as usize..].iter().sum();
        let capacity = (u64::from(budget) * SLOT_BYTES).saturating_sub(self.slots.overhead());
        let floor = self.pressure.admit(&bytes_by_grade, capacity, std::mem::replace(&mut self.rest, rest) == rest);
        wanted.retain(|&(_, priority)| u32::from(priority >> CENTRALITY_BITS) >= floor);

        let last_round = self.round;
        self.round = last_round.wrapping_add(1);
        let mut missing = Vec::new();
        for &(id, priority) in &wanted {
            let Some(state) = self.assets.state(id) else { continue };
            if state.wanted_until != last_round {
                state.wanted_since = self.round;
            }
            (state.wanted_until, state.priority) = (self.round, priority);
            if state.presence == Presence::Absent && state.loads != (rest, MOST_LOADS_IN_A_REST) {
                missing.push((priority, self.round.wrapping_sub(state.wanted_since), id));
            }
        }
        // Among equals the oldest goes first, and then the coarsest.
        missing.sort_unstable();
        self.missing = missing.into_iter().map(|(.., id)| id).collect();

        let before = std::mem::replace(&mut self.admitted, wanted.into_iter().map(|(id, _)| id).collect());
        self.idle
            .extend(before.into_iter().map(|id| (id, last_round)).filter(|&entry| is_idle(&mut self.assets, entry)));
        if self.idle.len() as u64 > 2 * self.assets.resident_pages {
            self.idle.retain(|&entry| is_idle(&mut self.assets, entry));
        }
    }

    /// How many admitted pages are neither resident nor on their way.
    pub fn missing_count(&self) -> usize {
        self.missing.len()
    }

    /// The most urgent missing page, which now counts as loading.
    pub fn next_load(&mut self) -> Option<(PageId, BakedMesh)> {
        let id = std::iter::from_fn(|| self.missing.pop()).find(|&id| self.assets.asset_of(id).is_some())?;
        self.assets.set_presence(id, Presence::Loading);
        Some((id, self.assets.asset_of(id)?.mesh.clone()))
    }

    /// For a page whose load was given up before it began, or has failed. Returns whether its mesh is still there.
    pub fn abandon(&mut self, id: PageId, presence: Presence) -> bool {
        self.assets.set_presence(id, presence).is_some()
    }

    pub fn is_admitted(&mut self, id: PageId) -> bool {
        self.assets.state(id).is_some_and(|state| state.wanted_until == self.round)
    }

    /// Finds a place for a page that has been loaded. One that is no longer admitted takes only free room.
    pub fn install(&mut self, id: PageId) -> Option<Range<u64>> {
        let state = self.assets.state(id)?;
        state.loads = (self.rest, if state.loads.0 == self.rest { MOST_LOADS_IN_A_REST } else { 1 });
        let (kind, wanted_until) = (state.kind, state.wanted_until);
        let mut offset = self.slots.allocate(kind);
        while offset.is_none() && wanted_until == self.round && self.evict_idle() {
            offset = self.slots.allocate(kind);
        }
        self.assets.set_presence(id, offset.map_or(Presence::Absent, |offset| Presence::Resident(offset as u32)));
        self.idle.extend(offset.filter(|_| wanted_until != self.round).map(|_| (id, wanted_until)));
        offset.map(|offset| offset..offset + kind.bytes())
    }

    /// Fits everything into `limit` slots, which must be enough for the pinned pages, and places those.
    pub fn arrange(&mut self, limit: u32) -> Rearrangement {
        self.slots.limit = limit;
        let (mut rearrangement, mut victims) = (Rearrangement::default(), None);
        let must_move = self.slots.end() > limit;
        if must_move {
            self.unplace_where(true);
            let mut room = (u64::from(limit) - self.assets.census.slots(true)) * SLOT_BYTES;
            let mut ranked = self.ranked();
            let fits = |id: &&PageId| {
                let bytes = self.assets.state(**id).map_or(0, |state| state.kind.bytes());
                room.checked_sub(bytes).map(|left| room = left).is_some()
            };
            ranked.split_off(ranked.iter().take_while(fits).count()).into_iter().for_each(|id| self.evict(id));
        }

        while let Some(id) = self.unplaced_pinned.pop() {
            let Some(kind) = self.assets.state(id).map(|state| state.kind) else { continue };
            if let Some(offset) = self.slots.allocate(kind) {
                self.assets.set_presence(id, Presence::Resident(offset as u32));
                rearrangement.pinned.push((id, offset));
                continue;
            }
            self.unplaced_pinned.push(id);
            if !self.evict_idle() {
                match victims.get_or_insert_with(|| self.ranked()).pop() {
                    Some(victim) => self.evict(victim),
                    // Only gaps among the pinned pages are left, and placing those anew closes them.
                    None => {
                        self.unplace_where(true);
                        rearrangement.pinned.clear();
                    }
                }
            }
        }

        for id in if must_move { self.ranked() } else { Vec::new() } {
            rearrangement.moves.extend(self.move_below_limit(id));
        }
        rearrangement
    }

    /// For when it is unknown what the pool holds.
    pub fn empty_pool(&mut self) {
        self.unplace_where(false);
        self.unplace_where(true);
    }

    fn move_below_limit(&mut self, id: PageId) -> Option<[u64; 3]> {
        let state = *self.assets.state(id)?;
        let Presence::Resident(from) = state.presence else { return None };
        if u64::from(from) / SLOT_BYTES < self.slots.limit.into() {
            return None;
        }
        let Some(to) = self.slots.allocate(state.kind) else {
            self.evict(id);
            return None;
        };
        self.slots.free(state.kind, from.into());
        self.assets.set_presence(id, Presence::Resident(to as u32));
        Some([from.into(), to, state.kind.bytes()])
    }

    /// The resident pages that are not pinned, from the most to the least needed.
    fn ranked(&self) -> Vec<PageId> {
        let resident = self
            .assets
            .all_pages()
            .filter(|(_, it)| !it.kind.is_pinned && matches!(it.presence, Presence::Resident(_)));
        let mut ranked = Vec::from_iter(
            resident.map(|(id, it)| (self.round.wrapping_sub(it.wanted_until), Reverse((it.priority, id)))),
        );
        ranked.sort_unstable();
        ranked.into_iter().map(|(_, Reverse((_, id)))| id).collect()
    }

    /// Returns whether there was one.
    fn evict_idle(&mut self) -> bool {
        let victim = std::iter::from_fn(|| self.idle.pop_front()).find(|&entry| is_idle(&mut self.assets, entry));
        victim.map(|(id, _)| self.evict(id)).is_some()
    }

    fn evict(&mut self, id: PageId) {
        self.unplace(id);
        self.evicted_pages += 1;
    }

    fn unplace_where(&mut self, is_pinned: bool) {
        let pages = self
            .assets
            .all_pages()
            .filter(|(_, it)| it.kind.is_pinned == is_pinned && matches!(it.presence, Presence::Resident(_)));
        for id in Vec::from_iter(pages.map(|(id, _)| id)) {
            self.unplace(id);
            self.unplaced_pinned.extend(is_pinned.then_some(id));
        }
    }

    fn unplace(&mut self, id: PageId) {
        let kind = self.assets.state(id).map(|state| state.kind);
        if let (Some(kind), Some(Presence::Resident(offset))) = (kind, self.assets.set_presence(id, Presence::Absent)) {
            self.slots.free(kind, offset.into());
        }
    }
}

fn is_idle(assets: &mut Assets, (id, last_round): (PageId, u32)) -> bool {
    assets
        .state(id)
        .is_some_and(|state| state.wanted_until == last_round && matches!(state.presence, Presence::Resident(_)))
}
