#version 460
// Makes a patch of each triangle of a displaced cluster, unless all are small enough as they are.

#include "shared/prelude.glsl"
#include "cull/patches.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

shared uint cluster_count;
shared bool is_split;

void main() {
    uint triangle = gl_LocalInvocationIndex;
    // Other workgroups may overflow meanwhile, and this one must stay in step with itself.
    if (triangle == 0) cluster_count = rung_of(batch) == RUNG_COUNT - 1 ? 0 : list_length(batch, LIST_CLUSTERS);
    barrier();
    for (uint item = gl_WorkGroupID.x; item < cluster_count; item += gl_NumWorkGroups.x) {
        uint visible_index = bins[list_word(LIST_CLUSTERS, item)];
        Piece piece = open_piece(listed[visible_index]);
        if (!is_displaced(piece)) continue;
        if (triangle == 0) is_split = false;
        barrier();

        uint own = min(triangle, triangle_count(piece) - 1);
        Source source = open_source(visible_index, own);
        Patch part = Patch(uvec2[](uvec2(0), uvec2(WHOLE_WEIGHT, 0), uvec2(0, WHOLE_WEIGHT)), visible_index, own);
        uvec3 segments = count_segments(source, part);
        // A vertex without a direction takes its triangle's normal, so no other triangle can share it.
        bool lacks_direction = source.directions[0] == vec3(0.0) || source.directions[1] == vec3(0.0) || source.directions[2] == vec3(0.0);
        if (segments != uvec3(1) || lacks_direction) is_split = true;
        barrier();

        if (is_split && triangle == 0) shapes[piece.shape].y = piece.flags | SHAPE_SPLIT;
        if (is_split && triangle == own) sort_out(source, part, segments, 0);
        barrier();
    }
}
