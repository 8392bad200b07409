// Appends to the queues and to the visible list, with one atomic for a whole subgroup.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

readonly buffer Setup { CullSetup setup; };
buffer State { CullState state; };
readonly buffer Coarseness { Coarsening coarsening; };
buffer Candidates { uvec2 candidates[]; };
writeonly buffer Visible { uvec2 visible[]; };
// The same, to read.
readonly buffer Listed { uvec2 listed[]; };

const uint RECOVERY_WORKGROUPS = 1024;

// Starts the next traversal. `recovery` is the rung of the one that failed, or 0 for the normal one.
void report_overflow(uint recovery, uint cause) {
    atomicOr(state.overflowed, cause);
    uint next = recovery == 0 ? max(coarsening.rung, 1) : recovery + 1;
    if (next >= RUNG_COUNT) return;
    state.recovery_groups[0] = state.recovery_groups[next] = uvec3(RECOVERY_WORKGROUPS, 1, 1);
    atomicMax(state.recovery, next);
}

// Counts the active `lanes`, which must all name the same counter, and gives each a place of its own.
#define TAKE_PLACE(counter, lanes) \
    (subgroupBroadcastFirst(subgroupElect() ? atomicAdd(counter, subgroupBallotBitCount(lanes)) : 0) + subgroupBallotExclusiveBitCount(lanes))

uint queue_length(uint queue) { return min(state.queues[queue].count, setup.queue_ranges[queue].y); }
uvec2 queue_entry(uint queue, uint index) { return candidates[setup.queue_ranges[queue].x + index]; }

// Appends `count` entries for `subject`, numbered from `first`. All active lanes must name the same queue.
void enqueue(uint queue, uint subject, uint first, uint count) {
    uint total = subgroupAdd(count);
    if (total == 0) return;
    uint capacity = setup.queue_ranges[queue].y;
    uint start = 0;
    if (subgroupElect()) {
        start = atomicAdd(state.queues[queue].count, total);
        if (start + total > capacity) report_overflow(0, FULL_LISTS);
        uint pair = queue & ~1u;
        uint per_group = pair == QUEUE_MEMBERS ? 1 : CULL_WORKGROUP_SIZE;
        uint groups = divide_up(min(start + total, capacity), per_group);
        uint dispatch = pair == QUEUE_INSTANCES ? queue - QUEUE_INSTANCES + QUEUE_MEMBERS : queue;
        uint groups_before = divide_up(start, per_group);
        if (groups > groups_before && groups_before < MAX_WORKGROUPS) {
            atomicMax(state.queues[dispatch].groups.x, min(groups, MAX_WORKGROUPS));
        }
    }
    start = subgroupBroadcastFirst(start) + subgroupExclusiveAdd(count);
    count = min(count, capacity - min(start, capacity));
    start += setup.queue_ranges[queue].x;
    for (uint index = 0; index < count; index++) candidates[start + index] = uvec2(subject, first + index);
}

#include "cull/bins.glsl"

#include "shared/shape_lists.glsl"

// A place in the visible list, or NO_INDEX if that is full. `recovery` is 0 in the normal traversal.
uint take_entry(uint recovery, uint triangles) {
    uvec4 lanes = subgroupBallot(true);
    uvec2 totals = uvec2(subgroupBallotBitCount(lanes), subgroupAdd(triangles));
    uint start = 0;
    if (subgroupElect()) start = uint(atomicAdd(state.visible[recovery], pack64(totals)));
    uint visible_index = subgroupBroadcastFirst(start) + subgroupBallotExclusiveBitCount(lanes);
    return visible_index < setup.visible_capacity ? visible_index : NO_INDEX;
}

// The first of so many slots for a shape, or NO_INDEX.
uint take_slots(uint recovery, uint count) {
    uint total = subgroupAdd(count), start = 0;
    if (subgroupElect()) {
        start = atomicAdd(state.slot_counts[recovery], total);
        // The count must not wrap.
        if (start > 2 * SHAPED) atomicAdd(state.slot_counts[recovery], -total);
    }
    start = subgroupBroadcastFirst(start) + subgroupExclusiveAdd(count);
    return start + count <= setup.slot_capacity ? start : NO_INDEX;
}

// All active lanes must name the same list.
void list_shape(uint counts, uint list, uint visible_index) {
    uvec4 lanes = subgroupBallot(true);
    bins[list_word(list, TAKE_PLACE(state.shaping[counts].listed[list], lanes))] = visible_index;
}
