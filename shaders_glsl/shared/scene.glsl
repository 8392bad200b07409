// Views and instances, and the one function through which every path takes a vertex to the screen.
//
// Neighbouring clusters may be drawn by different shaders, and must still agree on a shared vertex to the
// bit. So that arithmetic is `precise`, with its fused operations spelled out.
#ifndef SCENE_GLSL
#define SCENE_GLSL

readonly buffer Views { View views[]; };
readonly buffer Instances { InstanceRecord instances[]; };
readonly buffer Materials { MaterialRecord materials[]; };

// An instance as one view sees it.
struct Placement {
    mat3 world_from_grid;
    // Relative to the eye.
    vec3 translation;
    float scale;
    bool is_mirrored;
};

uint make_subject(uint view, uint instance) { return instance | view << INSTANCE_BITS; }
uint view_of(uint subject) { return subject >> INSTANCE_BITS; }
uint instance_of(uint subject) { return subject & ((1u << INSTANCE_BITS) - 1); }

vec3 relative_to_eye(View view, ivec3 cell, vec3 offset) {
    precise vec3 position = fma(vec3(cell - view.eye_cell), vec3(WORLD_CELL_SIZE), offset - view.eye_offset);
    return position;
}

Placement place(View view, InstanceRecord instance) {
    mat4x3 columns = transpose(mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]));
    return Placement(mat3(columns), relative_to_eye(view, instance.cell, columns[3]), abs(instance.scale), instance.scale < 0.0);
}

vec3 to_world(Placement placement, vec3 grid) {
    mat3 m = placement.world_from_grid;
    precise vec3 world = fma(m[0], grid.xxx, fma(m[1], grid.yyy, fma(m[2], grid.zzz, placement.translation)));
    return world;
}

// Relative to the instance's cell.
vec3 in_cell(InstanceRecord instance, vec3 grid) {
    precise vec3 position;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        vec4 row = instance.rows[axis];
        position[axis] = fma(row.x, grid.x, fma(row.y, grid.y, fma(row.z, grid.z, row.w)));
    }
    return position;
}

vec4 to_clip(mat4 clip_from_world, vec3 world) {
    mat4 m = clip_from_world;
    precise vec4 clip = fma(m[0], world.xxxx, fma(m[1], world.yyyy, fma(m[2], world.zzzz, m[3])));
    return clip;
}

float eye_distance(Placement placement, vec3 grid) {
    precise vec3 position = to_world(placement, grid);
    precise float distance = sqrt(fma(position.x, position.x, fma(position.y, position.y, position.z * position.z)));
    return distance;
}

// What a length at this distance is divided by on its way to the screen.
float error_divisor(View view, float distance) { return view.is_perspective != 0 ? max(distance, view.near) : 1.0; }

// For an error anywhere in `sphere`.
float error_in_pixels(View view, Placement placement, float error, vec4 sphere) {
    return error * placement.scale * view.focal_length / error_divisor(view, eye_distance(placement, sphere.xyz) - sphere.w * placement.scale);
}

uint material_index(InstanceRecord instance, uint slot) {
    return (instance.materials & INSTANCE_MATERIAL_MASK) + ((instance.materials & ONE_MATERIAL) != 0 ? 0 : slot);
}

Leeway leeway_of(InstanceRecord instance) { return materials[material_index(instance, 0)].leeway; }

#endif
