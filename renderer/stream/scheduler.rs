//! Decides which pages to load, where they go, and which make room. It touches neither the disk nor the GPU.
//!
//! Each frame's reports make one *round*. A page that the newest round has admitted is never evicted for another
//! streamed page. The rest are idle, and leave in the order in which they became so.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use super::catalog::{Catalog, PageId, PageState, Presence};
use super::pressure::GRADES;
use super::slots::{SLOT_BYTES, Slots};
use crate::shaders::CENTRALITY_BITS;

/// A page that a resting view has had to load this often is left out, which ends any circle of evictions.
const MOST_LOADS_IN_A_REST: u8 = 2;

/// How a new limit or new assets have rearranged the pool.
#[derive(Default)]
pub struct Rearrangement {
    /// The old offset, the new one, and the bytes. No new place overlaps an old one.
    pub moves: Vec<[u64; 3]>,
    /// Pinned pages that must be written, and their offsets.
    pub pinned: Vec<(PageId, u64)>,
}

/// Pages, each with its priority.
pub type Wanted = Vec<(PageId, u16)>;

/// There is one for each pool. Its offsets and bytes are those of [`Slots`].
pub struct Scheduler<C> {
    pub assets: C,
    pub slots: Slots,
    pub evicted_pages: u64,
    pub round: u32,
    /// Changes whenever the view or the scene does.
    rest: u32,
    admitted: Vec<PageId>,
    /// Those of them that are absent, with the most urgent last.
    missing: Wanted,
    /// Each with the last round that wanted it. An entry is void once that has changed.
    idle: VecDeque<(PageId, u32)>,
    unplaced_pinned: Vec<PageId>,
}

impl<C: Catalog> Scheduler<C> {
    pub fn new(assets: C) -> Self {
        Self {
            assets,
            slots: Slots::default(),
            evicted_pages: 0,
            round: 1,
            rest: 0,
            admitted: Vec::new(),
            missing: Vec::new(),
            idle: VecDeque::new(),
            unplaced_pinned: Vec::new(),
        }
    }

    /// Has the next [`Self::arrange`] place the pinned pages of an asset that is new in the catalog.
    pub fn welcome(&mut self, asset: u32) {
        self.unplaced_pinned
            .extend(self.assets.pages_of(asset).filter(|(_, state)| state.kind.is_pinned).map(|(id, _)| id));
    }

    /// Frees the places of an asset that is about to leave the catalog.
    pub fn dismiss(&mut self, asset: u32) {
        let resident = self.assets.pages_of(asset).filter(|(_, state)| state.is_resident());
        Vec::from_iter(resident.map(|(id, _)| id)).into_iter().for_each(|id| self.unplace(id));
    }

    /// Keeps those of `wanted` that can stream, and returns the bytes that they take at each grade.
    pub fn weigh(&mut self, wanted: &mut Wanted) -> [u64; GRADES] {
        let mut bytes_by_grade = [0; GRADES];
        wanted.retain(|&(id, priority)| {
            let state =
                self.assets.state(id).filter(|state| !state.kind.is_pinned && state.presence != Presence::Failed);
            state
                .map(|state| bytes_by_grade[usize::from(priority >> CENTRALITY_BITS) % GRADES] += state.kind.bytes())
                .is_some()
        });
        bytes_by_grade
    }

    /// Whether the last round had this rest too.
    pub fn is_resting(&self, rest: u32) -> bool {
        self.rest == rest
    }

    /// Starts a round that admits those of `wanted` whose grade is at least `floor`.
    pub fn admit(&mut self, mut wanted: Wanted, floor: u32, rest: u32) {
        wanted.retain(|&(_, priority)| u32::from(priority >> CENTRALITY_BITS) >= floor);
        self.rest = rest;
        let last_round = self.round;
        self.round = last_round.wrapping_add(1);
        let mut missing = Vec::new();
        for &(id, priority) in &wanted {
            let Some(state) = self.assets.state(id) else { continue };
            if state.wanted_until != last_round {
                state.wanted_since = self.round;
            }
            (state.wanted_until, state.priority) = (self.round, priority);
            if is_missing(state, rest) && !id.is_drawn() {
                missing.push((priority, self.round.wrapping_sub(state.wanted_since), id));
            }
        }
        // Among equals the oldest goes first, and then the coarsest.
        missing.sort_unstable();
        self.missing = missing.into_iter().map(|(priority, _, id)| (id, priority)).collect();

        let before = std::mem::replace(&mut self.admitted, wanted.into_iter().map(|(id, _)| id).collect());
        self.idle
            .extend(before.into_iter().map(|id| (id, last_round)).filter(|&entry| is_idle(&mut self.assets, entry)));
        if self.idle.len() as u64 > 2 * self.assets.resident_pages() {
            self.idle.retain(|&entry| is_idle(&mut self.assets, entry));
        }
    }

    /// How many admitted pages are neither resident nor on their way.
    pub fn missing_count(&self) -> usize {
        self.missing.len()
    }

    /// The priority of the most urgent of them.
    pub fn urgency(&self) -> Option<u16> {
        self.missing.last().map(|(_, priority)| *priority)
    }

    /// The most urgent missing page, which now counts as loading.
    pub fn next_load(&mut self) -> Option<PageId> {
        let mut missing = std::iter::from_fn(|| self.missing.pop()).map(|(id, _)| id);
        missing.find(|&id| self.assets.set_presence(id, Presence::Loading).is_some())
    }

    /// For a page whose load was given up before it began, or has failed. Returns whether its asset is still there.
    pub fn abandon(&mut self, id: PageId, presence: Presence) -> bool {
        self.assets.set_presence(id, presence).is_some()
    }

    pub fn is_admitted(&mut self, id: PageId) -> bool {
        self.assets.state(id).is_some_and(|state| state.wanted_until == self.round)
    }

    /// For a page that is drawn: whether it is absent, and may be placed.
    pub fn is_missing(&mut self, id: PageId) -> bool {
        self.assets.state(id).is_some_and(|state| is_missing(state, self.rest))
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
        self.assets.set_presence(id, offset.map_or(Presence::Absent, Presence::Resident));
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
            let mut room = (u64::from(limit) - self.assets.pinned_slots()) * SLOT_BYTES;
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
                self.assets.set_presence(id, Presence::Resident(offset));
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
        if from / SLOT_BYTES < self.slots.limit.into() {
            return None;
        }
        let Some(to) = self.slots.allocate(state.kind) else {
            self.evict(id);
            return None;
        };
        self.slots.free(state.kind, from);
        self.assets.set_presence(id, Presence::Resident(to));
        Some([from, to, state.kind.bytes()])
    }

    /// The resident pages that are not pinned, from the most to the least needed.
    fn ranked(&self) -> Vec<PageId> {
        let resident = self.assets.all_pages().filter(|(_, it)| !it.kind.is_pinned && it.is_resident());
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

    pub fn evict(&mut self, id: PageId) {
        self.unplace(id);
        self.evicted_pages += 1;
    }

    fn unplace_where(&mut self, is_pinned: bool) {
        let pages = self.assets.all_pages().filter(|(_, it)| it.kind.is_pinned == is_pinned && it.is_resident());
        for id in Vec::from_iter(pages.map(|(id, _)| id)) {
            self.unplace(id);
            self.unplaced_pinned.extend(is_pinned.then_some(id));
        }
    }

    fn unplace(&mut self, id: PageId) {
        let kind = self.assets.state(id).map(|state| state.kind);
        if let (Some(kind), Some(Presence::Resident(offset))) = (kind, self.assets.set_presence(id, Presence::Absent)) {
            self.slots.free(kind, offset);
        }
    }
}

fn is_missing(state: &PageState, rest: u32) -> bool {
    state.presence == Presence::Absent && state.loads != (rest, MOST_LOADS_IN_A_REST)
}

fn is_idle(assets: &mut impl Catalog, (id, last_round): (PageId, u32)) -> bool {
    assets.state(id).is_some_and(|state| state.wanted_until == last_round && state.is_resident())
}
