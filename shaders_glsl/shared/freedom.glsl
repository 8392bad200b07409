// How far an instance's vertices can be from where they were baked, and so where a box on its grid can have gone.
#ifndef FREEDOM_GLSL
#define FREEDOM_GLSL

#include "shared/deformations.glsl"

readonly buffer Meshes { MeshRecord meshes[]; };
// For each instance, its pose's index plus one, or 0. It is as long as the table of instances if any has a pose.
readonly buffer PoseIndices { uint pose_indices[]; };
readonly buffer Poses { PoseRecord poses[]; };
uniform DeformSetup { Deforming deforming; };

struct Freedom {
    // NO_INDEX at rest.
    uint pose;
    // With its lift in steps of the grid.
    Leeway leeway;
};

// Its middle, and how far it reaches from there.
struct Box {
    vec3 center;
    vec3 reach;
};

Box box_between(vec3 low, vec3 high) { return Box((low + high) * 0.5, (high - low) * 0.5); }

// `leeway` is that of the instance's first material.
Freedom freedom_of(uint index, InstanceRecord instance, Leeway leeway) {
    bool may_be_posed = deforms(DEFORMS_BY_POSE) && index != NO_INDEX;
    if (!deforms(DEFORMS_IN_WORLD)) leeway.offset = 0.0;
    leeway.lift = deforms(DEFORMS_BY_HEIGHT) ? leeway.lift / meshes[instance.mesh].grid.w : vec2(0.0);
    return Freedom(may_be_posed ? pose_indices[index] - 1 : NO_INDEX, leeway);
}

bool is_posed(Freedom freedom) { return deforms(DEFORMS_BY_POSE) && freedom.pose != NO_INDEX; }
bool has_offset(Freedom freedom) { return deforms(DEFORMS_IN_WORLD) && freedom.leeway.offset > 0.0; }
float most_lift(Freedom freedom) { return max_of(abs(freedom.leeway.lift)); }

// Around the whole mesh in its pose.
Box whole_box(Freedom freedom, MeshRecord mesh) {
    return is_posed(freedom) ? Box(poses[freedom.pose].box_center, poses[freedom.pose].box_reach) : Box(mesh.box_center, mesh.box_reach);
}

// From an offset in the world to one on the grid. An instance that has been flattened takes none.
mat3 grid_from_offset(mat3 world_from_grid, float scale) {
    precise mat3 m = world_from_grid * (1.0 / scale), rows;
    [[unroll]] for (int row = 0; row < 3; row++) rows[row] = m[(row + 1) % 3].yzx * m[(row + 2) % 3].zxy - m[(row + 1) % 3].zxy * m[(row + 2) % 3].yzx;
    precise float volume = m[0].x * rows[0].x + m[0].y * rows[0].y + m[0].z * rows[0].z;
    rows *= abs(volume) > 1e-12 ? 1.0 / (volume * scale) : 0.0;
    return transpose(rows);
}

// Shadows fade what they draw by the camera too, and not by their own eye.
float camera_distance(InstanceRecord instance, vec3 grid) {
    precise vec3 position = vec3(instance.cell - deforming.eye_cell) * float(WORLD_CELL_SIZE) - deforming.eye_offset;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        vec4 row = instance.rows[axis];
        position[axis] = fma(row.x, grid.x, fma(row.y, grid.y, fma(row.z, grid.z, row.w + position[axis])));
    }
    precise float distance = sqrt(fma(position.x, position.x, fma(position.y, position.y, position.z * position.z)));
    return distance;
}

#endif
