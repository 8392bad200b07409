#version 460
// The rasteriser for large and clipped triangles: a workgroup for each tile that a cluster's bounds touch, or for
// each of its `tile_parts`.
//
// Each thread sorts out one triangle. Those that cover much of the tile are then filled by teams of 32 threads,
// a block of 8 x 4 pixels at a time. There is no list of tiles that could overflow: a workgroup finds its
// cluster by searching the bin's running count of them.
#pragma user_code
#include "shared/prelude.glsl"
#include "raster/triangle.glsl"
#include "raster/clip.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

const ivec2 BLOCK = ivec2(8, 4);
const uint TEAM_SIZE = BLOCK.x * BLOCK.y;
const uint TEAM_COUNT = CLUSTER_MAX_TRIANGLES / TEAM_SIZE;
// Boxes of up to this many pixels are not worth a team.
const int ALONE_PIXELS = 32;

// These are kept small, since they limit how many workgroups run at once.
shared ScreenVertex vertices[CLUSTER_MAX_VERTICES];
shared uint clip_codes[CLUSTER_MAX_VERTICES];
// Four fields of INDEX_BITS for the corners and the triangle, its windings, and whether it needs clipping.
shared uint team_triangles[CLUSTER_MAX_TRIANGLES];
shared uint team_triangle_count;

const uvec4 FIELDS = uvec4(0, 1, 2, 3) * INDEX_BITS;
const uint WINDINGS_SHIFT = 4 * INDEX_BITS, NEEDS_CLIPPING = 1u << 31;

// The first word of the last entry that starts at or before `tile`.
uint find_entry(uint tile) {
    uint first_word = work[KIND].first_word + BIN_TILED * work[KIND].bin_capacity;
    uint low = 0, high = unpack32(work[KIND].counts.tiled).x;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (bins[first_word + 3 * middle + 1] <= tile) low = middle; else high = middle;
    }
    return first_word + 3 * low;
}

void fill_as_team(Triangle t, uint windings, ivec4 scissor, Pen pen) {
    ivec4 pixels;
    float area = large_area(t);
    if (!bound_triangle(t, scissor, pixels) || !orient(t, area, windings)) return;
    // Blocks line up with those of the visibility buffer, so that their atomics touch few cache lines.
    ivec2 first = pixels.xy & -int(VISIBILITY_BLOCK);
    Edges edges = large_edges(t, first);
    ivec2 extent = pixels.zw - first;
    if (!is_covered(edges.value + max(edges.step_x, 0) * extent.x + max(edges.step_y, 0) * extent.y)) return;

    DepthPlane plane = depth_plane(t, area);
    ivec2 lane = ivec2(gl_LocalInvocationIndex % BLOCK.x, gl_LocalInvocationIndex % TEAM_SIZE / BLOCK.x);
    ivec3 row_value = edges.value + edges.step_x * lane.x + edges.step_y * lane.y;
    for (int y = first.y + lane.y; y <= pixels.w; y += BLOCK.y) {
        ivec3 value = row_value;
        uint row = pixel_row_index(pen.width, y);
        for (int x = first.x + lane.x; x <= pixels.z; x += BLOCK.x) {
            if (is_covered(value)) draw_pixel(pen, ivec2(x, y), row + pixel_column_index(x), depth_at(plane, ivec2(x, y)));
            value += edges.step_x * BLOCK.x;
        }
        row_value += edges.step_y * BLOCK.y;
    }
}

// Fills the triangle at once, leaves it to a team, or drops it.
void sort_out(Draw draw, uint triangle, ivec4 scissor) {
    uvec3 corners = read_triangle(draw.piece, triangle);
    uvec3 codes = uvec3(clip_codes[corners.x], clip_codes[corners.y], clip_codes[corners.z]);
    if ((codes.x & codes.y & codes.z) != 0) return;
    bool needs_clipping = codes != uvec3(0);
    uint windings = drawn_windings(draw, triangle);

    if (!needs_clipping) {
        Triangle t = make_triangle(vertices[corners.x], vertices[corners.y], vertices[corners.z]);
        ivec4 pixels;
        float area = large_area(t);
        if (!bound_triangle(t, scissor, pixels) || !orient(t, area, windings)) return;
        ivec2 size = pixels.zw - pixels.xy + 1;
        if (size.x * size.y <= ALONE_PIXELS) {
            Pen pen;
            if (take_pen(draw, triangle, pen)) fill_alone(large_edges(t, pixels.xy), depth_plane(t, area), pixels, pen);
            return;
        }
    }
    uvec4 fields = uvec4(corners, triangle) << FIELDS;
    uint entry = fields.x | fields.y | fields.z | fields.w | windings << WINDINGS_SHIFT | (needs_clipping ? NEEDS_CLIPPING : 0);
    team_triangles[atomicAdd(team_triangle_count, 1)] = entry;
}

void draw_as_team(Draw draw, uint entry, ivec4 scissor) {
    View view = draw.view;
    uvec4 fields = uvec4(entry) >> FIELDS & (1u << INDEX_BITS) - 1;
    uint windings = entry >> WINDINGS_SHIFT & 3;
    Pen pen;
    if (!take_pen(draw, fields.w, pen)) return;
    if ((entry & NEEDS_CLIPPING) == 0) {
        fill_as_team(make_triangle(vertices[fields.x], vertices[fields.y], vertices[fields.z]), windings, scissor, pen);
        return;
    }
    vec4 corners[3];
    [[dont_unroll]] for (int corner = 0; corner < 3; corner++) corners[corner] = clip_position(draw, fields[corner]);
    Polygon polygon = clip_triangle(corners[0], corners[1], corners[2]);
    for (int corner = 2; corner < polygon.count; corner++) {
        Triangle t = make_triangle(snap_clipped(view, polygon.corners[0]), snap_clipped(view, polygon.corners[corner - 1]),
                                   snap_clipped(view, polygon.corners[corner]));
        fill_as_team(t, windings, scissor, pen);
    }
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    uint tile_count = unpack32(work[KIND].counts.tiled).y;
    for (uint item = gl_WorkGroupID.x; item < tile_count; item += gl_NumWorkGroups.x) {
        uint entry = find_entry(item);
        Draw draw = load_draw(bins[entry]);
        uint within = item - bins[entry + 1], rectangle = bins[entry + 2], columns = rectangle >> 16;
        ivec2 corner = ivec2((uvec2(rectangle, rectangle >> 8) & 0xff) + uvec2(within % columns, within / columns)) << TILE_SHIFT;
        int side = (1 << TILE_SHIFT) / int(gl_NumWorkGroups.y);
        corner += ivec2(gl_WorkGroupID.yz) * side;
        ivec4 scissor = ivec4(corner, min(corner + side, draw.view.size) - 1);
        // The whole workgroup has the same page.
        if (TARGET == TARGET_SHADOW && (shadow_entry(draw.view.first_entry, draw.view.size.x, corner) & ENTRY_DRAWN) == 0) continue;

        if (thread == 0) team_triangle_count = 0;
        if (thread < vertex_count(draw.piece)) {
            vec4 clip = clip_position(draw, thread);
            clip_codes[thread] = clip_code(clip);
            if (clip_code(clip) == 0) vertices[thread] = snap(draw.view, clip);
        }
        barrier();
        if (thread < triangle_count(draw.piece)) sort_out(draw, thread, scissor);
        barrier();
        for (uint index = thread / TEAM_SIZE; index < team_triangle_count; index += TEAM_COUNT) {
            draw_as_team(draw, team_triangles[index], scissor);
        }
        if (item + gl_NumWorkGroups.x < tile_count) barrier();
    }
}
