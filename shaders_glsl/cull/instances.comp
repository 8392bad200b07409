#version 460
// Culls the members of the cells that passed, and deferred instances. Distant ones are drawn from here;
// for the others, the levels that can hold a drawn cluster start the search of the hierarchy.
#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = CELL_MAX_INSTANCES) in;

// A row for each cell, ending in NO_INDEX.
readonly buffer CellMembers { uint cell_members[]; };

layout(push_constant) uniform Constants {
    uint phase;
    uint occlusion;
};

void cull_instance(uint id) {
    Traversal traversal = Traversal(phase, occlusion, 0);
    Subject subject = load_subject(id);
    uint verdict = visit_instance(traversal, subject);
    enqueue(QUEUE_INSTANCES + PHASE_LATE, id, 0, uint(verdict == DEFERRED));
    if (verdict != PASSED) return;

    MeshRecord mesh = meshes[subject.instance.mesh];
    vec2 allowed_range = allowed_error_range(traversal, subject, mesh);
    for (uint index = 0; index < mesh.level_count; index++) {
        Level level = levels[mesh.first_level + index];
        if (level.greatest_parent_error <= allowed_range.x) break;
        enqueue(QUEUE_NODES + phase, id, level.first_node, may_be_drawn(level, allowed_range) ? level.node_count : 0);
    }
}

void main() {
    uint cell_count = queue_length(QUEUE_MEMBERS + phase);
    uint single_count = queue_length(QUEUE_INSTANCES + phase);
    uint item_count = cell_count + divide_up(single_count, CELL_MAX_INSTANCES);
    for (uint item = gl_WorkGroupID.x; item < item_count; item += gl_NumWorkGroups.x) {
        uint id = NO_INDEX;
        if (item < cell_count) {
            uvec2 entry = queue_entry(QUEUE_MEMBERS + phase, item);
            uint member = cell_members[entry.y * CELL_MAX_INSTANCES + gl_LocalInvocationIndex];
            if (member != NO_INDEX) id = make_subject(entry.x, member);
        } else {
            uint single = (item - cell_count) * CELL_MAX_INSTANCES + gl_LocalInvocationIndex;
            if (single < single_count) id = queue_entry(QUEUE_INSTANCES + phase, single).x;
        }
        if (id != NO_INDEX) cull_instance(id);
    }
}
