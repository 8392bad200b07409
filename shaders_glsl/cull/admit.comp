#version 460
// Tests each finished shape again, now by the very box of its vertices, and bins it for the rasterisers.

#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = CULL_WORKGROUP_SIZE) in;

layout(push_constant) uniform Constants {
    uint batch;
    uint occlusion;
};

void admit(uint visible_index) {
    Piece piece = open_piece(listed[visible_index]);
    if (is_replaced_by_patches(piece)) return;
    Subject subject = load_subject(listed[visible_index].x);
    Traversal traversal = Traversal(0, occlusion, 0);
    Box box = box_of(piece);
    ScreenBounds bounds;
    if (TARGET == TARGET_SHADOW && (piece.flags & SHAPE_PROVISIONAL) != 0) {
        // Finer mips may take it from one end of its leeway to the other.
        if (test_box_of(traversal, subject, reach_of(subject, reach_of(subject, box).box).box, bounds) == PASSED) note_missing(subject.view, bounds);
    }
    uint verdict = test_box_of(traversal, subject, box, bounds);
    if (verdict == DEFERRED) list_shape(PHASE_LATE, LIST_DEFERRED, visible_index);
    if (verdict != PASSED) return;
    uint triangles = subgroupAdd(triangle_count(piece));
    if (subgroupElect()) atomicAdd(state.visible[recovery_of(batch)], pack64(uvec2(0, triangles)));
    list_piece(counts_of(batch), visible_index, subject.id, piece, subject.view, subject.placement, bounds);
}

void main() {
    [[dont_unroll]] for (uint list = 0; list < SHAPE_LISTS; list++) {
        uint count = list_length(batch, list);
        for (uint item = gl_GlobalInvocationID.x; item < count; item += gl_NumWorkGroups.x * CULL_WORKGROUP_SIZE) admit(bins[list_word(list, item)]);
    }
}
