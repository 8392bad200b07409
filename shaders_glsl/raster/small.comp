#version 460
// The rasteriser for small triangles: a thread for each vertex, then a thread for each triangle.
//
// A full cluster takes a whole workgroup. Clusters of a few triangles, which is what distant instances
// are, share one.
#pragma user_code
#include "shared/prelude.glsl"
#include "raster/triangle.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

shared ScreenVertex vertices[SHARED_CLUSTERS_PER_WORKGROUP * SHARED_CLUSTER_SIZE];

void draw_triangle(Draw draw, uint first_vertex, uint triangle, uvec3 corners, uint windings) {
    corners += first_vertex;
    Triangle t = make_triangle(vertices[corners.x], vertices[corners.y], vertices[corners.z]);
    ivec4 pixels;
    // Culling goes by the edges at rest, and a sudden fade or a seam between two winds can stretch one without bounds.
    ivec3 extents = max(abs(t.x.yzx - t.x), abs(t.y.yzx - t.y));
    bool is_stretched = deforms(DEFORMS_BY_WIND) && (extents.x | extents.y | extents.z) >= SUBPIXELS << TILE_SHIFT;
    float area = is_stretched ? large_area(t) : small_area(t);
    if (!bound_triangle(t, ivec4(0, 0, draw.view.size - 1), pixels) || !orient(t, area, windings)) return;
    Pen pen;
    if (!take_pen(draw, triangle, pen)) return;
    if (!is_stretched) {
        fill_alone(small_edges(t, pixels.xy), depth_plane(t, area), pixels, pen);
        return;
    }
    for (ivec2 corner = pixels.xy; corner.y <= pixels.w;) {
        fill_alone(large_edges(t, corner), depth_plane(t, area), ivec4(corner, min(corner + (1 << TILE_SHIFT) - 1, pixels.zw)), pen);
        corner.x += 1 << TILE_SHIFT;
        if (corner.x > pixels.z) corner = ivec2(pixels.x, corner.y + (1 << TILE_SHIFT));
    }
}

void main() {
    uint full_count = work[KIND].counts.others[BIN_SMALL];
    uint shared_count = work[KIND].counts.others[BIN_SMALL_SHARED];
    uint item_count = full_count + divide_up(shared_count, SHARED_CLUSTERS_PER_WORKGROUP);
    for (uint item = gl_WorkGroupID.x; item < item_count; item += gl_NumWorkGroups.x) {
        bool is_shared = item >= full_count;
        const uint SHARED_LANES = gl_WorkGroupSize.x / SHARED_CLUSTERS_PER_WORKGROUP;
        uint lanes = is_shared ? SHARED_LANES : gl_WorkGroupSize.x;
        uint team = is_shared ? gl_LocalInvocationIndex / SHARED_LANES : 0;
        uint lane = gl_LocalInvocationIndex & (lanes - 1);
        uint first_vertex = team * SHARED_CLUSTER_SIZE;

        // Spare teams in the last workgroup load the last cluster, and draw none of it.
        uint slot = is_shared ? (item - full_count) * SHARED_CLUSTERS_PER_WORKGROUP + team : item;
        bool is_spare = is_shared && slot >= shared_count;
        Draw draw = load_draw_from_bin(is_shared ? BIN_SMALL_SHARED : BIN_SMALL, is_spare ? shared_count - 1 : slot);

        for (uint vertex = lane; vertex < vertex_count(draw.piece); vertex += lanes) {
            vertices[first_vertex + vertex] = snap(draw.view, clip_position(draw, vertex));
        }
        barrier();
        uint count = is_spare ? 0 : triangle_count(draw.piece);
        for (uint triangle = lane; triangle < count; triangle += lanes) {
            draw_triangle(draw, first_vertex, triangle, read_triangle(draw.piece, triangle), drawn_windings(draw, triangle));
        }
        if (item + gl_NumWorkGroups.x < item_count) barrier();
    }
}
