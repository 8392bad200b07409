#version 460
// Marks as stale the pages under what its material has moved: because time has passed, or because it fades with the
// distance from a camera that has moved. A workgroup takes a cell of instances.

#include "shared/prelude.glsl"
#include "shadow/stale.glsl"

layout(local_size_x = CELL_MAX_INSTANCES) in;

readonly buffer Cells { InstanceCell cells[]; };
readonly buffer CellMembers { uint cell_members[]; };

layout(push_constant) uniform Constants {
    uint cell_count;
    uint face_count;
    uint has_time_passed;
    // How far the camera has gone.
    float travel;
    // The greatest `stirred_within` of any instance.
    float farthest;
};

// The distance from the camera, or zero.
float stirred_within(Leeway leeway) {
    float end = max(has_time_passed != 0 ? leeway.timed_end : 0.0, travel > 0.0 ? leeway.eye_end : 0.0);
    return end > 0.0 ? 1.001 * (end + travel) : 0.0;
}

void main() {
    vec3 camera = relative_to_eye(drawn_view, deforming.eye_cell, deforming.eye_offset);
    for (uint index = gl_WorkGroupID.x; index < cell_count; index += gl_NumWorkGroups.x) {
        InstanceCell cell = cells[index];
        float gap = length(max(abs(relative_to_eye(drawn_view, cell.cell, cell.box_center) - camera) - cell.box_reach, 0.0));
        uint member = cell_members[index * CELL_MAX_INSTANCES + gl_LocalInvocationIndex];
        if (cell.count == 0 || gap > 1.001 * (farthest + travel) || member == NO_INDEX) continue;

        InstanceRecord instance = instances[member];
        Freedom freedom = freedom_of(member, instance, leeway_of(instance));
        Box box = whole_box(freedom, meshes[instance.mesh]);
        Placement placement = place(drawn_view, instance);
        // A displaced point fades by where its offset has taken it.
        float within = stirred_within(freedom.leeway), reach = within + freedom.leeway.offset, radius = length(box.reach) * placement.scale;
        if (within == 0.0 || (instance.materials & INSTANCE_NO_SHADOW) != 0 || camera_distance(instance, box.center) - radius > reach) continue;
        // Of something as large as a sea, only the part around the camera has moved.
        if (radius < reach) mark_stale(face_count, instance, box);
        else mark_stale(face_count, camera, mat3(0.0), reach + margin_of(instance));
    }
}
