#version 460
// Ends a phase's traversal by writing the rasterisers' indirect commands.
//
// After a recovery these draw the whole frame anew, so what the early phase drew is wiped: clusters of
// two different cuts would not meet.
#include "shared/prelude.glsl"
#include "shared/visibility.glsl"

layout(local_size_x = 256) in;

buffer State { CullState state; };
buffer Coarseness { Coarsening coarsening; };
readonly buffer Setup { CullSetup setup; };
writeonly buffer Work { RasterWork work[KIND_COUNT]; };
writeonly buffer Visibility { uint64_t visibility[]; };
writeonly buffer Overdraw { uint overdraw[]; };

layout(constant_id = 0) const bool COUNT_OVERDRAW = false;

layout(push_constant) uniform Constants {
    uint phase;
    uint pixel_count;
    // Set if the early phase has no late one after it, as for shadows.
    uint is_only_phase;
};

// A probe that fails draws the same picture, so this only limits how often a view on the brink can change.
const uint HOLD_FRAMES = 120;

void write_commands(uint kind, BinCounts counts) {
    counts.others[BIN_HARDWARE] = min(counts.others[BIN_HARDWARE], MAX_HARDWARE_CLUSTERS);
    uvec4 groups = small_workgroups(counts);
    uint small = groups.x + groups.y + groups.z + groups.w;
    uint hardware = counts.others[BIN_HARDWARE], tiles = unpack32(counts.tiled).y;
    work[kind].counts = counts;
    work[kind].small_groups = uvec3(min(small, MAX_WORKGROUPS), 1, 1);
    work[kind].tiled_groups = uvec3(min(tiles, MAX_WORKGROUPS), uvec2(tile_parts(kind, tiles)));
    work[kind].mesh_groups = uvec3(min(hardware, MESH_GROUPS_PER_ROW), divide_up(hardware, MESH_GROUPS_PER_ROW), 1);
    work[kind].draw = uvec4(3 * CLUSTER_MAX_TRIANGLES, hardware, 0, 0);
    work[kind].bin_capacity = setup.visible_capacity;
    work[kind].first_word = setup.kind_starts[kind];
}

void update_coarsening(uint recovery) {
    state.drawn_rung = max(recovery, coarsening.rung);
    if (recovery != 0) {
        coarsening = Coarsening(recovery, HOLD_FRAMES);
    } else if (coarsening.rung != 0 && --coarsening.hold == 0) {
        coarsening = Coarsening(coarsening.rung - 1, HOLD_FRAMES);
    }
}

void main() {
    uint recovery = state.recovery;
    uint kind = gl_GlobalInvocationID.x;
    if (kind < KIND_COUNT) {
        // What is drawn once, at the end, has all been counted for the early phase.
        bool is_drawn_once = is_only_phase != 0 || kind == KIND_BLENDED;
        BinCounts counts = state.bins[recovery != 0 ? PHASE_LATE + recovery : is_drawn_once ? PHASE_EARLY : phase][kind];
        if (recovery != 0 && phase == PHASE_EARLY && !is_drawn_once) counts = BinCounts(0, uint[](0, 0, 0, 0, 0), 0);
        write_commands(kind, counts);
    }
    if (kind == 0 && (phase == PHASE_LATE || is_only_phase != 0)) update_coarsening(recovery);
    if (phase == PHASE_EARLY || recovery == 0) return;
    for (uint pixel = gl_GlobalInvocationID.x; pixel < pixel_count; pixel += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        visibility[pixel] = 0;
        if (COUNT_OVERDRAW) overdraw[pixel] = 0;
    }
}
