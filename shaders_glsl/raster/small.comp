#version 460
// The rasteriser for small triangles: a team of threads takes a cluster's vertices, and then its triangles.
//
// Clusters of a few triangles, which is what distant instances are, have smaller teams.
#pragma user_code
#include "shared/prelude.glsl"
#include "raster/triangle.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

// One more than a team needs, so that teams use different banks.
const uvec2 TEAM_VERTICES = uvec2(CLUSTER_MAX_VERTICES, SHARED_CLUSTER_SIZE) + 1, ALL_VERTICES = CLUSTERS_PER_WORKGROUP * TEAM_VERTICES;
shared ScreenVertex vertices[max(ALL_VERTICES.x, ALL_VERTICES.y)];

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
    uvec2 counts = uvec2(work[KIND].counts.others[BIN_SMALL], work[KIND].counts.others[BIN_SMALL_SHARED]);
    uvec2 items = (counts + CLUSTERS_PER_WORKGROUP - 1) / CLUSTERS_PER_WORKGROUP;
    uint item_count = items.x + items.y;
    for (uint item = gl_WorkGroupID.x; item < item_count; item += gl_NumWorkGroups.x) {
        const uvec2 LANES = gl_WorkGroupSize.x / CLUSTERS_PER_WORKGROUP;
        bool is_shared = item >= items.x;
        uvec2 teams = gl_LocalInvocationIndex / LANES, slots = uvec2(item, item - items.x) * CLUSTERS_PER_WORKGROUP + teams;
        uint lanes = is_shared ? LANES.y : LANES.x, lane = gl_LocalInvocationIndex & (lanes - 1);
        uint first_vertex = is_shared ? teams.y * TEAM_VERTICES.y : teams.x * TEAM_VERTICES.x;

        // Spare teams in the last workgroup load the last cluster, and draw none of it.
        uint slot = is_shared ? slots.y : slots.x, last = (is_shared ? counts.y : counts.x) - 1;
        Draw draw = load_draw_from_bin(is_shared ? BIN_SMALL_SHARED : BIN_SMALL, min(slot, last));

        for (uint vertex = lane; vertex < vertex_count(draw.piece); vertex += lanes) {
            vertices[first_vertex + vertex] = snap(draw.view, clip_position(draw, vertex));
        }
        barrier();
        uint count = slot > last ? 0 : triangle_count(draw.piece);
        for (uint triangle = lane; triangle < count; triangle += lanes) {
            draw_triangle(draw, first_vertex, triangle, read_triangle(draw.piece, triangle), drawn_windings(draw, triangle));
        }
        if (item + gl_NumWorkGroups.x < item_count) barrier();
    }
}
