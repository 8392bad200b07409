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

// For the four bins from BIN_SMALL on: the clusters in one workgroup, and the most triangles that each has without wind.
// Their vertices fill 3 KiB of shared memory at most. With twice that, an H200 takes a quarter longer.
const uvec4 CLUSTERS_PER_WORKGROUP = uvec4(1, 2, 8, 16), BIN_TRIANGLES = uvec4(CLUSTER_MAX_TRIANGLES, 64, 32, 32);
const uint WORKGROUP_VERTICES = 2 * CLUSTER_MAX_VERTICES;

uvec4 small_clusters(BinCounts counts) { return uvec4(counts.others[BIN_SMALL], counts.others[BIN_HALF], counts.others[BIN_EIGHTH], counts.others[BIN_SIXTEENTH]); }
uvec4 small_workgroups(BinCounts counts) { return (small_clusters(counts) + CLUSTERS_PER_WORKGROUP - 1) / CLUSTERS_PER_WORKGROUP; }

// A tile of the tiled rasteriser is 128 pixels a side.
const int TILE_SHIFT = 7;
// A tile is shared out among this many workgroups a side if it has alpha tests, which wait for a chain of loads, or if
// there are too few tiles to keep a GPU busy.
uint tile_parts(uint kind, uint tile_count) { return kind == KIND_OPAQUE && tile_count > 64 ? 1 : 4; }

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
