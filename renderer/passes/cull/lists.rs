//! How much room the GPU's lists get, and how they grow from what frames report.

use bytemuck::Zeroable;
use glam::{UVec2, UVec3};

use crate::passes::Paths;
use crate::scene::SceneSize;
use crate::shaders::{
    BIN_WORDS, CullSetup, CullState, DEFORMS_BY_HEIGHT, FULL_LISTS, FULL_SHAPES, HIERARCHY_MAX_DEPTH, KIND_COUNT,
    KIND_MARKS, PHASE_EARLY, PHASE_LATE, Patch, QUEUE_CELLS, QUEUE_CLUSTERS, QUEUE_COUNT, QUEUE_INSTANCES,
    QUEUE_MEMBERS, QUEUE_NODES, SHAPE_LISTS, VISIBLE_INDEX_BITS,
};

/// Enough for a 4K frame at the default error, also before occlusion culling has a pyramid to go by.
const FIRST_CAPACITY: u32 = 1 << 19;
/// The queues whose length follows the view: three of nodes, two of clusters, and for shadows three of cells.
const OPEN_QUEUES: u64 = 8;
/// There is always room for their cells, so that no list is made anew when a camera starts to move.
const PREFETCH_VIEWS: u32 = 2;
pub const ENTRY_BYTES: u64 = size_of::<UVec2>() as u64;

/// The room for shapes starts with this many slots, and more in a large picture.
const FIRST_SLOTS: u32 = 1 << 18;
const SLOT_BYTES: u64 = 16;
/// It grows to 1 GiB, or to so many slots for each entry that the lists may have.
const MOST_SLOTS: u32 = 1 << 26;
const SLOTS_AN_ENTRY: u32 = 64;
/// Each step of coarser dicing halves the triangles.
const MOST_DICING_STEPS: u32 = 12;
const PATCH_QUEUES: u64 = 3;

/// What the lists should hold, as finished frames have found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListRoom {
    entries: u32,
    slots: u32,
    /// How much more coarsely patches are diced, because those two may not grow.
    pub dicing_steps: u32,
    /// One more than the most steps that have overflowed, and the largest share of the limit that a frame has then used
    /// at that, or 0. A step finer can take any amount more, so it is not tried again until that share has halved.
    fewest_steps: (u32, f32),
}

/// The sizes of all lists. Those of cells and instances hold all there are, and the rest follow `room`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListSizes {
    cells: u32,
    instances: u32,
    /// A bit for each kind of bin, and the scene's `DEFORMS_` flags.
    kinds: u32,
    deformations: u32,
    pub room: ListRoom,
    /// What the device and the settings allow.
    most: ListRoom,
}

impl ListRoom {
    pub const FIRST: Self =
        Self { entries: FIRST_CAPACITY, slots: FIRST_SLOTS, dicing_steps: 0, fewest_steps: (0, 0.0) };

    fn within(self, most: Self) -> Self {
        Self {
            entries: self.entries.min(most.entries),
            slots: self.slots.min(most.slots),
            dicing_steps: self.dicing_steps.min(most.dicing_steps),
            ..Self::FIRST
        }
    }

    /// A view of so many pixels will want this much, so it need not overflow to find out.
    pub fn for_pixels(self, pixels: u32, deformations: u32) -> Self {
        let slots = if deformations & DEFORMS_BY_HEIGHT != 0 { pixels.saturating_mul(2) } else { pixels / 2 };
        Self { slots: self.slots.max(slots), ..self }
    }
}

/// Room for half as much again as was used. What has overflowed has hidden from all after it how much that needs.
fn grown(capacity: u32, used: u32, has_overflowed: bool) -> u32 {
    let at_least = if has_overflowed { capacity.saturating_mul(4) } else { capacity };
    match used > capacity / 3 * 2 {
        true => used.saturating_add(used / 2).checked_next_power_of_two().unwrap_or(u32::MAX).max(at_least),
        false => at_least,
    }
}

impl ListSizes {
    /// `limit` is that of the settings.
    pub fn new(
        (scene, kinds, deformations): (SceneSize, u32, u32),
        wanted: ListRoom,
        limit: u32,
        largest_buffer: u64,
    ) -> Self {
        let (cells, instances) = (scene.cells * (1 + PREFETCH_VIEWS), scene.instances);
        let visible_room = (largest_buffer / (4 * u64::from(bin_words(kinds, deformations))))
            .min((1 << VISIBLE_INDEX_BITS) - 1)
            .saturating_sub(instances.into());
        let queue_room = (largest_buffer / ENTRY_BYTES).saturating_sub(u64::from(3 * cells + instances)) / OPEN_QUEUES;
        let slots = limit.saturating_mul(SLOTS_AN_ENTRY).clamp(FIRST_SLOTS, MOST_SLOTS);
        let most = ListRoom {
            entries: visible_room.min(queue_room).min(limit.into()) as u32,
            slots: if deformations == 0 { 0 } else { (largest_buffer / SLOT_BYTES).min(slots.into()) as u32 },
            dicing_steps: if deformations & DEFORMS_BY_HEIGHT == 0 { 0 } else { MOST_DICING_STEPS },
            ..ListRoom::FIRST
        };
        Self { cells, instances, kinds, deformations, room: wanted.within(most), most }
    }

    /// Whether an overflow may be for good, since nothing that would mend it can change.
    pub fn is_at_limit(&self) -> bool {
        let (room, most) = (self.room, self.most);
        room.dicing_steps == most.dicing_steps
            && (room.entries == most.entries || (1..=room.slots).contains(&most.slots))
    }

    pub fn may_grow(&self) -> bool {
        self.room.entries < self.most.entries
    }

    pub fn shape_bytes(&self) -> u64 {
        u64::from(self.room.slots) * SLOT_BYTES
    }

    fn patch_capacity(&self) -> u32 {
        if self.deformations & DEFORMS_BY_HEIGHT == 0 { 0 } else { self.room.entries / 4 }
    }

    pub fn patch_bytes(&self) -> u64 {
        PATCH_QUEUES * u64::from(self.patch_capacity()) * size_of::<Patch>() as u64
    }

    /// Shadows have too many views to keep room for all their cells, so those queues grow like the others.
    pub fn for_shadows(self) -> Self {
        Self { cells: self.cells + self.room.entries / 4, ..self }
    }

    pub fn bin_bytes(&self) -> u64 {
        4 * u64::from(bin_words(self.kinds, self.deformations)) * u64::from(self.visible())
    }

    /// Every instance has one root, and there is always room for those.
    pub fn visible(&self) -> u32 {
        self.instances + self.room.entries
    }

    /// What culling reads, and the length of the candidate buffer.
    pub fn setup(&self, paths: &Paths) -> (CullSetup, u32) {
        let mut end = 0;
        let mut take = |capacity: u32| {
            end += capacity;
            UVec2::new(end - capacity, capacity)
        };
        let mut queue_ranges = [UVec2::ZERO; QUEUE_COUNT as usize];
        let mut assign = |queue: u32, range: UVec2| queue_ranges[queue as usize] = range;
        // A step down the hierarchy reads one of these and writes the other.
        let turns = [take(self.room.entries), take(self.room.entries)];
        for phase in [PHASE_EARLY, PHASE_LATE] {
            assign(QUEUE_MEMBERS + phase, take(self.cells));
            assign(QUEUE_CLUSTERS + phase, take(self.room.entries));
            for depth in 0..HIERARCHY_MAX_DEPTH {
                assign(QUEUE_NODES + 2 * depth + phase, turns[depth as usize % 2]);
            }
        }
        // These fill up all through the early phase, so they need room of their own.
        assign(QUEUE_CELLS + PHASE_LATE, take(self.cells));
        assign(QUEUE_INSTANCES + PHASE_LATE, take(self.instances));
        assign(QUEUE_NODES + PHASE_LATE, take(self.room.entries));

        let setup = CullSetup {
            queue_ranges,
            visible_capacity: self.visible(),
            kind_starts: std::array::from_fn(|kind| words_before(kind as u32, self.kinds) * self.visible()),
            tiled_from: paths.tiled_from,
            hardware_from: paths.hardware_from,
            hardware_clips: paths.hardware_clips.into(),
            shape_lists: words_before(KIND_COUNT, self.kinds) * self.visible(),
            slot_capacity: self.room.slots,
            patch_capacity: self.patch_capacity(),
        };
        (setup, end)
    }

    /// Changes `wanted` by what a frame with these sizes has used. Returns whether a later frame will show more.
    pub fn adapt(&self, wanted: &mut ListRoom, state: &CullState) -> bool {
        let (room, most) = (self.room, self.most);
        let queued = state.queues[QUEUE_CLUSTERS as usize..].iter().map(|queue| queue.count);
        let waiting = state.shaping.iter().flat_map(|counts| counts.waiting).map(|count| count.saturating_mul(4));
        let entries = queued.chain(waiting).fold((state.visible[0] as u32).saturating_sub(self.instances), u32::max);
        let (slots, is_full) = (state.slot_counts[0], |flag: u32| state.overflowed & flag != 0);
        wanted.entries = wanted.entries.max(grown(room.entries, entries, is_full(FULL_LISTS)));
        wanted.slots = wanted.slots.max(grown(room.slots, slots, is_full(FULL_SHAPES)));

        let is_stuck =
            (is_full(FULL_LISTS) && room.entries == most.entries) || (is_full(FULL_SHAPES) && room.slots == most.slots);
        // A step finer mostly takes twice the room, and must leave some to spare.
        let has_room = state.drawn_rung == 0 && entries <= most.entries / 3 && slots <= most.slots / 3;
        if is_stuck {
            wanted.dicing_steps = wanted.dicing_steps.max(room.dicing_steps + 1 + 2 * state.is_undiced);
            wanted.fewest_steps = (wanted.fewest_steps.0.max(room.dicing_steps + 1).min(most.dicing_steps), 0.0);
        } else if wanted.dicing_steps.min(most.dicing_steps) == room.dicing_steps {
            let (fewest, most_used) = &mut wanted.fewest_steps;
            let used = entries as f32 / most.entries.max(1) as f32 + slots as f32 / most.slots.max(1) as f32;
            if *fewest >= room.dicing_steps {
                *most_used = used.max(*most_used);
                if 2.0 * used <= *most_used {
                    (*fewest, *most_used) = (0, 0.0);
                }
            }
            wanted.dicing_steps = room.dicing_steps.saturating_sub((has_room && *fewest < room.dicing_steps).into());
        }
        let next = wanted.within(most);
        let has_grown = next.entries > room.entries || next.slots > room.slots;
        next.dicing_steps != room.dicing_steps || (state.drawn_rung != 0 && (has_grown || !self.is_at_limit()))
    }
}

fn bin_words(kinds: u32, deformations: u32) -> u32 {
    words_before(KIND_COUNT, kinds) + if deformations == 0 { 0 } else { SHAPE_LISTS }
}

/// The words that an entry of the visible list takes in the bins of the kinds below `kind`.
fn words_before(kind: u32, kinds: u32) -> u32 {
    (0..kind).map(|kind| (kinds >> kind & 1) * if kind == KIND_MARKS { 1 } else { BIN_WORDS }).sum()
}

/// Empty lists, whose dispatches have no workgroups.
pub fn empty_state() -> CullState {
    let mut state = CullState::zeroed();
    for queue in &mut state.queues {
        queue.groups = UVec3::new(0, 1, 1);
    }
    state.pages.drawn_groups = UVec3::new(0, 1, 1);
    state
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: SceneSize = SceneSize { instances: 16_777_216, cells: 400_000, hierarchy_depth: 3, level_count: 20 };

    fn sizes(deformations: u32, wanted: ListRoom, limit: u32) -> ListSizes {
        ListSizes::new((SCENE, 1, deformations), wanted, limit, 1 << 31)
    }

    #[test]
    fn lists_grow_past_what_an_overflowing_frame_asked_for() {
        let (mut room, mut state) = (ListRoom { entries: 1024, ..ListRoom::FIRST }, empty_state());
        let sizes = sizes(0, room, u32::MAX);
        assert_eq!((sizes.adapt(&mut room, &state), room.entries), (false, 1024));
        (state.drawn_rung, state.overflowed) = (1, FULL_LISTS);
        assert_eq!((sizes.adapt(&mut room, &state), room.entries), (true, 4096));
        state.queues[QUEUE_NODES as usize].count = 100_000;
        assert_eq!((sizes.adapt(&mut room, &state), room.entries), (true, 262_144));
    }

    #[test]
    fn dicing_coarsens_only_where_room_cannot_grow_and_returns_when_there_is_some() {
        let (mut room, mut state) = (ListRoom::FIRST, empty_state());
        let mut frame = |state: &CullState| (sizes(DEFORMS_BY_HEIGHT, room, 16_384).adapt(&mut room, state), room);
        (state.drawn_rung, state.overflowed) = (1, FULL_SHAPES);
        assert_eq!(frame(&state), (true, ListRoom { slots: 1 << 20, ..ListRoom::FIRST }));
        assert_eq!(frame(&state).1.dicing_steps, 1);
        (state.drawn_rung, state.overflowed, state.slot_counts[0]) = (0, 0, 600_000);
        assert!(matches!(frame(&state), (false, ListRoom { dicing_steps: 1, .. })));
        state.slot_counts[0] = 320_000;
        assert!(matches!(frame(&state), (false, ListRoom { dicing_steps: 1, .. })), "that step has just overflowed");
        state.slot_counts[0] = 290_000;
        assert!(matches!(frame(&state), (true, ListRoom { dicing_steps: 0, .. })));
    }

    #[test]
    fn the_visible_list_holds_every_root_and_fits_its_index() {
        let smallest = sizes(0, ListRoom::FIRST, 0);
        assert_eq!((smallest.visible(), smallest.is_at_limit()), (SCENE.instances, true));
        let largest = sizes(0, ListRoom { entries: u32::MAX, ..ListRoom::FIRST }, u32::MAX);
        assert_eq!((largest.visible(), largest.is_at_limit()), ((1 << 25) - 1, true));
    }
}
