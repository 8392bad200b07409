#version 460
// The rasteriser for small triangles: a team of threads takes a cluster's vertices, and then its triangles.
//
// A full cluster has the whole workgroup. Those of fewer triangles, as foliage and distant instances are, share one.
// In a scene with wind, so do two full ones.
#pragma user_code
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
#include "shared/prelude.glsl"
#include "raster/triangle.glsl"
#include "raster/rows.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

// What sways is foliage.
bool shares_rows() { return KIND == KIND_OPAQUE && deforms(DEFORMS_BY_WIND); }

shared ScreenVertex vertices[WORKGROUP_VERTICES];

// Culling goes by the edges at rest, and a sudden fade or a seam between two winds can stretch one without bounds.
bool is_stretched(Triangle t) {
    ivec3 extents = max(abs(t.x.yzx - t.x), abs(t.y.yzx - t.y));
    return deforms(DEFORMS_BY_WIND) && (extents.x | extents.y | extents.z) >= SUBPIXELS << TILE_SHIFT;
}

void fill_stretched(Triangle t, DepthPlane plane, ivec4 pixels, Pen pen) {
    for (ivec2 corner = pixels.xy; corner.y <= pixels.w;) {
        fill_alone(large_edges(t, corner), plane, ivec4(corner, min(corner + (1 << TILE_SHIFT) - 1, pixels.zw)), pen);
        corner.x += 1 << TILE_SHIFT;
        if (corner.x > pixels.z) corner = ivec2(pixels.x, corner.y + (1 << TILE_SHIFT));
    }
}

// Without `exists`, the lane only helps with other lanes' rows.
void draw_triangle(Draw draw, uint first_vertex, uint triangle, bool exists) {
    uvec3 corners = first_vertex + read_triangle(draw.piece, triangle);
    Triangle t = make_triangle(vertices[corners.x], vertices[corners.y], vertices[corners.z]);
    uint windings = drawn_windings(draw, triangle);
    bool is_large = is_stretched(t);
    float area = is_large ? large_area(t) : small_area(t);
    ivec4 pixels;
    exists = bound_triangle(t, ivec4(0, 0, draw.view.size - 1), pixels) && orient(t, area, windings) && exists;
    if (shares_rows() ? subgroupBallot(exists) == uvec4(0) : !exists) return;
    Pen pen;
    if (!take_pen(draw, triangle, pen)) return;
    DepthPlane plane = depth_plane(t, area);
    if (exists && is_large) fill_stretched(t, plane, pixels, pen);
    if (shares_rows()) fill_rows(exists && !is_large, Filling(small_edges(t, pixels.xy), plane, pixels, pen));
    else if (!is_large) fill_alone(small_edges(t, pixels.xy), plane, pixels, pen);
}

uint of_bin(uint bin, uvec4 values) { return bin == BIN_SMALL ? values.x : bin == BIN_HALF ? values.y : bin == BIN_EIGHTH ? values.z : values.w; }

void main() {
    uvec4 counts = small_clusters(work[KIND].counts), items = small_workgroups(work[KIND].counts);
    uvec4 starts = uvec4(0, items.x, items.x + items.y, items.x + items.y + items.z);
    uint item_count = starts.w + items.w;
    for (uint item = gl_WorkGroupID.x; item < item_count; item += gl_NumWorkGroups.x) {
        uint bin = item < starts.y ? BIN_SMALL : item < starts.z ? BIN_HALF : item < starts.w ? BIN_EIGHTH : BIN_SIXTEENTH;
        uint shift = of_bin(bin, uvec4(findMSB(CLUSTERS_PER_WORKGROUP))), lanes = gl_WorkGroupSize.x >> shift;
        uint lane = gl_LocalInvocationIndex & lanes - 1, team = (gl_LocalInvocationIndex << shift) / gl_WorkGroupSize.x;
        uint first_vertex = team * WORKGROUP_VERTICES >> shift;

        // Spare teams in the last workgroup load the last cluster, and draw none of it.
        uint slot = (item - of_bin(bin, starts) << shift) + team, last = of_bin(bin, counts) - 1;
        Draw draw = load_draw_from_bin(bin, min(slot, last));

        for (uint vertex = lane; vertex < vertex_count(draw.piece); vertex += lanes) {
            vertices[first_vertex + vertex] = snap(draw.view, clip_position(draw, vertex));
        }
        barrier();
        uint count = slot > last ? 0 : triangle_count(draw.piece);
        for (uint triangle = lane; shares_rows() ? subgroupBallot(triangle < count) != uvec4(0) : triangle < count; triangle += lanes) {
            draw_triangle(draw, first_vertex, triangle < count ? triangle : 0, triangle < count);
        }
        if (item + gl_NumWorkGroups.x < item_count) barrier();
    }
}
