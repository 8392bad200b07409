// What the two passes that make shapes share: a workgroup takes one, and ends by measuring it.

#extension GL_KHR_shader_subgroup_arithmetic : require

#define MAKES_SHAPES
#include "material/facet.glsl"
#include "shared/dicing.glsl"

layout(local_size_x = 32) in;

layout(constant_id = 2) const uint TARGET = TARGET_VISIBILITY;

readonly buffer Setup { CullSetup setup; };
readonly buffer State { CullState state; };
readonly buffer Coarseness { Coarsening coarsening; };
readonly buffer Bins { uint bins[]; };

#include "shared/shape_lists.glsl"

layout(push_constant) uniform Constants {
    uint batch;
};

// What a view's own pixels ask for comes before what its shadows do.
const uint URGENCY = TARGET == TARGET_SHADOW ? WANT_AHEAD : WANT_RIM;

shared vec3 positions[CLUSTER_MAX_VERTICES];
// For each subgroup: its highest corner and its longest edge squared, and its lowest corner negated and whether it missed a page.
shared vec4 measures[2][gl_WorkGroupSize.x];

// Every thread calls this, once `positions` has the piece's. `has_missed` is as `has_missed_page`.
void measure(Piece piece, bool has_missed) {
    uint lane = gl_LocalInvocationIndex;
    vec4 high = vec4(vec3(-LARGEST_FLOAT), 0.0), low = vec4(vec3(-LARGEST_FLOAT), has_missed);
    barrier();
    for (uint vertex = lane; vertex < vertex_count(piece); vertex += gl_WorkGroupSize.x) {
        high.xyz = max(high.xyz, positions[vertex]), low.xyz = max(low.xyz, -positions[vertex]);
    }
    for (uint triangle = lane; triangle < triangle_count(piece); triangle += gl_WorkGroupSize.x) {
        uvec3 corners = read_triangle(piece, triangle);
        vec3 a = positions[corners.y] - positions[corners.x], b = positions[corners.z] - positions[corners.x];
        high.w = max(max(high.w, dot(a - b, a - b)), max(dot(a, a), dot(b, b)));
    }
    high = subgroupMax(high), low = subgroupMax(low);
    if (subgroupElect()) measures[0][gl_SubgroupID] = high, measures[1][gl_SubgroupID] = low;
    barrier();
    if (lane != 0) return;
    for (uint other = 0; other < gl_NumSubgroups; other++) high = max(high, measures[0][other]), low = max(low, measures[1][other]);
    Box box = box_between(-low.xyz, high.xyz);
    shapes[piece.shape + 1] = floatBitsToUint(vec4(box.center, sqrt(high.w)));
    shapes[piece.shape + 2] = floatBitsToUint(vec4(box.reach, 0.0));
    if (low.w != 0.0) shapes[piece.shape].y = piece.flags | SHAPE_PROVISIONAL;
}
