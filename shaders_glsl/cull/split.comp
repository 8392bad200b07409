#version 460
// Splits each waiting patch up to three times. A thread takes one of the 64 ways down, so none waits for another.

#include "shared/prelude.glsl"
#include "cull/patches.glsl"

layout(local_size_x = 64) in;

void main() {
    uint counts = counts_of(batch), count = min(state.shaping[counts].waiting[pass], setup.patch_capacity);
    for (uint item = gl_WorkGroupID.x; item < count; item += gl_NumWorkGroups.x) {
        if (batch == ANY_RECOVERY ? state.is_undiced != 0 : state.recovery != 0) return;
        Patch part = waiting_patches[first_waiting(counts, pass) + item];
        Source source = open_source(part.visible_index, part.details & 0xff);
        // Two bits for each step. A patch that needs fewer steps belongs to the thread that has no more.
        uint way = gl_LocalInvocationIndex;
        uvec3 segments;
        [[dont_unroll]] for (uint step = 0;; step++) {
            segments = count_segments(source, part);
            bvec3 is_long = greaterThan(segments, uvec3(MOST_SEGMENTS));
            if (step == SPLITS_IN_A_PASS || !any(is_long) || !take_child(part, is_long, way % 4)) break;
            way /= 4;
        }
        if (way == 0) sort_out(source, part, segments, pass + 1);
    }
}
