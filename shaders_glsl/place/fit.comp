#version 460
// Fits the boxes of the cells in which something has changed, a workgroup for each, and derives their members' scales.
#include "shared/prelude.glsl"
#include "shared/freedom.glsl"

layout(local_size_x = CELL_MAX_INSTANCES) in;

readonly buffer StaleCells { uint stale_cells[]; };
readonly buffer CellMembers { uint cell_members[]; };
readonly buffer Materials { MaterialRecord materials[]; };
buffer Instances { InstanceRecord instances[]; };
writeonly buffer Cells { InstanceCell cells[]; };

layout(push_constant) uniform Constants { uint stale_count; };

// What is known of some members. All of it joins by the maximum, so the lowest corner is negated.
struct Reach {
    vec3 below;
    float draw_distance;
    vec3 above;
    float whole_error;
    uint count;
};

shared Reach reaches[CELL_MAX_INSTANCES];

float largest_row_sum(mat3 m) { return max_of(abs(m[0]) + abs(m[1]) + abs(m[2])); }

// At least the most by which a matrix stretches a length, and exactly that unless it shears. The square of it is the
// largest eigenvalue of both products with the transpose, which no row's sum is below.
float signed_scale(mat3 m) {
    // Shaders divide by the result, and the products must not underflow.
    float unit = max(max_of(max(max(abs(m[0]), abs(m[1])), abs(m[2]))), 1e-30);
    m /= unit;
    float stretch = sqrt(min(largest_row_sum(transpose(m) * m), largest_row_sum(m * transpose(m))));
    return unit * max(stretch, 1.0) * (determinant(m) < 0.0 ? -1.0 : 1.0);
}

Reach reach_of(uint member, ivec3 origin) {
    InstanceRecord instance = instances[member];
    MeshRecord mesh = meshes[instance.mesh];
    mat4x3 columns = transpose(mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]));
    float scale = signed_scale(mat3(columns));
    instances[member].scale = scale;

    mat3 lengths = mat3(abs(columns[0]), abs(columns[1]), abs(columns[2]));
    vec3 corner = vec3(instance.cell - origin) * float(WORLD_CELL_SIZE);
    Freedom freedom = freedom_of(member, instance, materials[instance.materials & INSTANCE_MATERIAL_MASK].leeway);
    Box box = whole_box(freedom, mesh);
    vec3 center = corner + columns * vec4(box.center, 1.0);
    vec3 reach = lengths * (box.reach + most_lift(freedom)) + freedom.leeway.offset;
    // Room for rounding, here and in culling.
    reach += max_of(abs(corner) + abs(columns[3]) + lengths * abs(box.center) + reach) * 2e-6;
    return Reach(reach - center, instance.draw_distance, reach + center, mesh.whole_error * abs(scale), gl_LocalInvocationIndex + 1);
}

Reach join(Reach a, Reach b) {
    return Reach(max(a.below, b.below), max(a.draw_distance, b.draw_distance), max(a.above, b.above), max(a.whole_error, b.whole_error), max(a.count, b.count));
}

void main() {
    uint lane = gl_LocalInvocationIndex;
    for (uint item = gl_WorkGroupID.x; item < stale_count; item += gl_NumWorkGroups.x) {
        uint cell = stale_cells[item];
        uint first = cell_members[cell * CELL_MAX_INSTANCES];
        uint member = cell_members[cell * CELL_MAX_INSTANCES + lane];
        ivec3 origin = first != NO_INDEX ? instances[first].cell : ivec3(0);
        Reach reach = Reach(vec3(-LARGEST_FLOAT), 0.0, vec3(-LARGEST_FLOAT), 0.0, 0);
        if (member != NO_INDEX) reach = reach_of(member, origin);
        reaches[lane] = reach;
        for (uint step = CELL_MAX_INSTANCES / 2; step > 0; step /= 2) {
            barrier();
            if (lane < step) reaches[lane] = reach = join(reach, reaches[lane + step]);
        }
        if (lane == 0) {
            if (reach.count == 0) reach.below = reach.above = vec3(0.0);
            vec3 center = (reach.above - reach.below) * 0.5;
            cells[cell] = InstanceCell(origin, reach.count, center, reach.draw_distance, (reach.above + reach.below) * 0.5, reach.whole_error);
        }
        barrier();
    }
}
