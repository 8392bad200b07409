#version 460
// Culls the clusters of the leaves that passed, a thread for each, and lists the rest for the rasterisers.
#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = CULL_WORKGROUP_SIZE) in;

layout(push_constant) uniform Constants {
    uint phase;
    uint occlusion;
};

void main() {
    uint count = queue_length(QUEUE_CLUSTERS + phase);
    for (uint item = gl_GlobalInvocationID.x; item < count; item += gl_NumWorkGroups.x * CULL_WORKGROUP_SIZE) {
        uvec2 entry = queue_entry(QUEUE_CLUSTERS + phase, item);
        uint verdict = visit_cluster(Traversal(phase, occlusion, 0), load_subject(entry.x), entry.y);
        enqueue(QUEUE_CLUSTERS + PHASE_LATE, entry.x, entry.y, uint(verdict == DEFERRED));
    }
}
