#version 460
// Marks as stale the pages under each instance that has moved or has a new pose, where it was and where it is, or that
// has been added or removed.

#include "shared/prelude.glsl"
#include "shadow/stale.glsl"

layout(local_size_x = 64) in;

readonly buffer Moves { InstanceMove moves[]; };
readonly buffer PreviousInstances { InstanceRecord previous_instances[]; };
readonly buffer ChangedInstances { InstanceRecord changed_instances[]; };
readonly buffer ChangedBoxes { ChangedBox changed_boxes[]; };
readonly buffer Reposed { uint reposed[]; };

layout(push_constant) uniform Constants {
    uint move_count;
    uint change_count;
    uint reposed_count;
    uint face_count;
};

// Around an instance's mesh, in this frame and in the last.
Box swept_box(uint index, InstanceRecord instance) {
    Freedom freedom = freedom_of(index, instance, leeway_of(instance));
    return is_posed(freedom) ? Box(poses[freedom.pose].swept_center, poses[freedom.pose].swept_reach) : whole_box(freedom, meshes[instance.mesh]);
}

void main() {
    uint first_move = change_count + reposed_count;
    for (uint item = gl_GlobalInvocationID.x; item < first_move + 2 * move_count; item += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
        InstanceRecord instance;
        Box box;
        if (item < change_count) {
            instance = changed_instances[item], box = Box(changed_boxes[item].center, changed_boxes[item].reach);
        } else if (item < first_move) {
            instance = instances[reposed[item - change_count]], box = swept_box(reposed[item - change_count], instance);
        } else {
            uint move = (item - first_move) / 2;
            if (moves[move].instance == NO_INDEX) continue;
            InstanceRecord now = instances[moves[move].instance], before = previous_instances[move];
            // A host may send every transform in every frame.
            if (now.rows == before.rows && now.cell == before.cell) continue;
            if (item % 2 == 0) instance = now; else instance = before;
            box = swept_box(moves[move].instance, now);
        }
        mark_stale(face_count, instance, box);
    }
}
