#version 460
// Traverses the whole scene again, coarser, after a list has overflowed.
//
// Every frame dispatches this once for each rung, normally with no workgroups, so it is a single dispatch:
// a workgroup searches depth first, on a stack that cannot overflow. It culls by the frustum alone, because
// the pyramid holds the depth of surfaces that will now be replaced.
#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = NODE_MAX_CHILDREN) in;

layout(push_constant) uniform Constants {
    uint rung;
    uint instance_count;
};

// Nodes or clusters that lie side by side.
struct Range {
    uint first;
    uint count;
    bool is_clusters;
};

shared Range stack[HIERARCHY_MAX_DEPTH * NODE_MAX_CHILDREN];
shared uint stack_size;
// The instance that each lane found to need a search, or NO_INDEX.
shared uint searches[NODE_MAX_CHILDREN];

void search_level(Traversal traversal, Subject subject, Level level) {
    uint lane = gl_LocalInvocationIndex;
    Range range = Range(level.first_node, level.node_count, false);
    while (true) {
        if (lane < range.count) {
            if (range.is_clusters) {
                visit_cluster(traversal, subject, range.first + lane);
            } else {
                Node node = nodes[range.first + lane];
                if (visit_node(traversal, subject, node) == PASSED) {
                    stack[atomicAdd(stack_size, 1)] = Range(first_child(node), node.count, node.page != NODE_INNER);
                }
            }
        }
        barrier();
        uint size = stack_size;
        if (size > 0) range = stack[size - 1];
        barrier();
        if (size == 0) return;
        // Once this rung has overflowed too, the rest of it would be wasted.
        if (lane == 0) stack_size = atomicOr(state.recovery, 0) == rung ? size - 1 : 0;
        barrier();
    }
}

void main() {
    Traversal traversal = Traversal(PHASE_LATE, OCCLUSION_NONE, rung);
    uint lane = gl_LocalInvocationIndex;
    if (lane == 0) stack_size = 0;
    for (uint view = 0; view < count_views(1); view++) {
        // Neighbouring instances are equally expensive, so they go to different workgroups.
        for (uint first = gl_WorkGroupID.x; first < instance_count; first += gl_NumWorkGroups.x * NODE_MAX_CHILDREN) {
            uint instance = first + lane * gl_NumWorkGroups.x;
            uint id = make_subject(view, instance);
            bool exists = instance < instance_count && instances[instance].mesh != NO_INDEX;
            searches[lane] = exists && visit_instance(traversal, load_subject(id)) == PASSED ? id : NO_INDEX;
            barrier();

            for (uint search = 0; search < NODE_MAX_CHILDREN; search++) {
                if (searches[search] == NO_INDEX) continue;
                Subject subject = load_subject(searches[search]);
                MeshRecord mesh = meshes[subject.instance.mesh];
                vec2 allowed_range = allowed_error_range(traversal, subject, mesh);
                for (uint index = 0; index < mesh.level_count; index++) {
                    Level level = levels[mesh.first_level + index];
                    if (may_be_drawn(level, allowed_range)) search_level(traversal, subject, level);
                }
            }
            barrier();
        }
    }
}
