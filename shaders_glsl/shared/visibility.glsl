// The layout of the visibility buffer, the visible list, the bins and the depth pyramid.
#ifndef VISIBILITY_GLSL
#define VISIBILITY_GLSL

// Blocks keep a small triangle's pixels in one cache line. A pixel's index is the sum of these two parts.
uint pixel_row_index(int width, int y) {
    uint padded_width = divide_up(width, VISIBILITY_BLOCK) * VISIBILITY_BLOCK;
    return (uint(y) & ~(VISIBILITY_BLOCK - 1)) * padded_width + (uint(y) & (VISIBILITY_BLOCK - 1)) * VISIBILITY_BLOCK;
}

uint pixel_column_index(int x) {
    return (uint(x) & ~(VISIBILITY_BLOCK - 1)) * (VISIBILITY_BLOCK - 1) + uint(x);
}

uint pixel_index(int width, ivec2 pixel) { return pixel_row_index(width, pixel.y) + pixel_column_index(pixel.x); }

uint make_triangle_id(uint visible_index, uint triangle) { return visible_index << TRIANGLE_BITS | triangle; }
uint visible_index_of(uint triangle_id) { return triangle_id >> TRIANGLE_BITS; }
uint triangle_of(uint triangle_id) { return triangle_id & ((1u << TRIANGLE_BITS) - 1); }

uint path_of(uvec2 visible_entry) { return visible_entry.y >> PATH_SHIFT; }

// The windings, as seen on the screen, with which a triangle is drawn.
const uint DRAW_COUNTER_CLOCKWISE = 1;
const uint DRAW_CLOCKWISE = 2;

// What BIN_TINY takes: clusters with at most this many triangles, and as many vertices.
const uint TINY_CLUSTER_SIZE = 32;
// For BIN_SMALL, BIN_HALF and BIN_TINY.
const uvec3 CLUSTERS_PER_WORKGROUP = uvec3(1, 2, 16);
uvec3 small_workgroups(uvec3 clusters) { return (clusters + CLUSTERS_PER_WORKGROUP - 1) / CLUSTERS_PER_WORKGROUP; }

// A tile of the tiled rasteriser is 128 pixels a side.
const int TILE_SHIFT = 7;
// An alpha test waits for a chain of loads, so a tile with those is shared out among this many workgroups a side.
int tile_parts(uint kind) { return kind == KIND_OPAQUE ? 1 : 4; }

// Where a shadow map's texel lies in the pool, given its page's entry.
uint pool_index(uint entry, ivec2 texel) {
    const int SIDE = 1 << SHADOW_PAGE_SHIFT;
    return ((entry & ENTRY_PLACE_MASK) - 1) * SHADOW_PAGE_TEXELS + pixel_index(SIDE, texel & SIDE - 1);
}

// Mesh workgroups are launched in rows of this many.
const uint MESH_GROUPS_PER_ROW = 128;

// A texel of level n holds the farthest depth of 2^(n+1) pixels a side. The levels lie one below the other.
uint pyramid_index(uvec2 pyramid_size, int level, ivec2 texel) {
    uint first_row = 2 * pyramid_size.y - (2 * pyramid_size.y >> level) + level;
    return (first_row + texel.y) * pyramid_size.x + texel.x;
}

#endif
