#version 460
// Takes one step down the hierarchies, a thread for each node.
#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = CULL_WORKGROUP_SIZE) in;

layout(push_constant) uniform Constants {
    uint phase;
    uint occlusion;
    uint depth;
};

void main() {
    uint queue = QUEUE_NODES + 2 * depth + phase;
    uint count = queue_length(queue);
    for (uint item = gl_GlobalInvocationID.x; item < count; item += gl_NumWorkGroups.x * CULL_WORKGROUP_SIZE) {
        uvec2 entry = queue_entry(queue, item);
        Node node = nodes[entry.y];
        uint verdict = visit_node(Traversal(phase, occlusion, 0), load_subject(entry.x), node);

        uint children = verdict == PASSED ? node.count : 0;
        bool is_inner = node.page == NODE_INNER;
        enqueue(queue + 2, entry.x, node.first, is_inner ? children : 0);
        enqueue(QUEUE_CLUSTERS + phase, entry.x, first_child(node), is_inner ? 0 : children);
        // A deferred node starts again at depth 0, which leaves enough steps for all that is below it.
        enqueue(QUEUE_NODES + PHASE_LATE, entry.x, entry.y, uint(verdict == DEFERRED));
    }
}
