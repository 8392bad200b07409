// The part of a user's point that the rasterisers and shading find in the same way.
#include "shared/freedom.glsl"
#include "material/user_library.glsl"

// What all pixels of a triangle share, besides its facet.
struct UserTriangle {
    // As the mesh was modelled, in its own space.
    mat3 local_positions;
    vec3 origin;
    uint instance;
};

UserTriangle open_user_triangle(View view, Hit hit) {
    vec4 grid = meshes[hit.instance.mesh].grid;
    mat3 positions;
    [[unroll]] for (int corner = 0; corner < 3; corner++) positions[corner] = grid.xyz + read_position(hit.piece.cluster, hit.corners[corner]) * grid.w;
    // It leaves out the eye, so that it has the same bits in every view, and can seed a hash.
    InstanceRecord instance = hit.instance;
    precise vec3 origin = vec4(-grid.xyz / grid.w, 1.0) * mat3x4(instance.rows[0], instance.rows[1], instance.rows[2]);
    return UserTriangle(positions, in_world(instance.cell, origin), instance_of(hit.entry.x));
}

// All but its position, its directions and its UVs.
gw_point begin_point(UserTriangle triangle, Facet facet) {
    vec3 weights = barycentrics_of(facet.areas[0]);
    gw_point point;
    point.local_position = triangle.local_positions * weights, point.origin = triangle.origin, point.instance = triangle.instance;
    point.color = vec4(vertex_color(facet, weights), vertex_alpha(facet, weights));
    return point;
}

void set_uvs(inout gw_point point, Coordinates first, Coordinates second) {
    point.uv = first.uv, point.uv_steps = first.steps, point.second_uv = second.uv, point.second_uv_steps = second.steps;
}
