// Finds the pages of a runtime texture that a pixel covers. `texture_records.glsl` describes its tables.
#ifndef RUNTIME_PAGES_GLSL
#define RUNTIME_PAGES_GLSL
#include "material/virtual_texture.glsl"

#define RUNTIME texturing.runtime[plot.place]

// A point in the world's x and z.
struct Whereabouts {
    ivec2 cell;
    vec2 offset;
};

// A footprint on a runtime texture. A float would step by more than half a texel over 10 km.
struct Plot {
    uint place;
    // Of the finest level, and the way into that.
    ivec2 texel;
    vec2 within;
    // As in `Footprint`, with the reach in those texels.
    float lod;
    vec2 reach;
    int taps;
    uint sector;
};

// `position` is from the eye.
Whereabouts whereabouts_of(vec3 position) { return Whereabouts(drawn_view.eye_cell.xz, drawn_view.eye_offset.xz + position.xz); }
float world_height(vec3 position) { return float(drawn_view.eye_cell.y) * WORLD_CELL_SIZE + drawn_view.eye_offset.y + position.y; }

vec2 from_corner(uint place, Whereabouts at) {
    return vec2(at.cell - texturing.runtime[place].cell) * float(WORLD_CELL_SIZE) + (at.offset - texturing.runtime[place].offset);
}

bool lies_in(uint place, Whereabouts at) {
    vec2 point = from_corner(place, at);
    return all(greaterThanEqual(point, vec2(0.0))) && all(lessThan(point, texturing.runtime[place].size));
}

// The place of the first with this name that holds the point, or NO_INDEX.
uint find_runtime(uint name, Whereabouts at) {
    for (uint place = 0; place < texturing.runtime_count; place++) {
        if (texturing.runtime[place].name == name && lies_in(place, at)) return place;
    }
    return NO_INDEX;
}

// Only its mip and its taps count. `steps` are in the world's x and z.
Footprint runtime_footprint(uint place, mat2 steps, bool is_anisotropic) {
    float rate = texturing.runtime[place].rate;
    TileRecord tile = TileRecord(ivec2(1), 0, 0xff | texturing.runtime[place].border << 24);
    return find_footprint(MapRecord(vec4(rate, 0.0, 0.0, rate), vec2(0.0), 0, 0, tile), Coordinates(vec2(0.0), steps, vec2(0.0)), is_anisotropic);
}

Plot find_plot(uint place, Whereabouts at, mat2 steps, bool is_anisotropic) {
    Footprint footprint = runtime_footprint(place, steps, is_anisotropic);
    Plot plot = Plot(place, ivec2(0), vec2(0.0), footprint.lod, footprint.reach, footprint.taps, 0);
    if (plot.lod >= RUNTIME.depth) plot.lod = RUNTIME.depth, plot.taps = 1, plot.reach = vec2(0.0);

    i64vec2 cells = i64vec2(at.cell - RUNTIME.cell) * int64_t(pack64(RUNTIME.cell_rate));
    vec2 rest = fma(at.offset - RUNTIME.offset, vec2(RUNTIME.rate), vec2(uvec2(cells)) / 4294967296.0);
    plot.texel = clamp(ivec2(cells >> 32) + ivec2(floor(rest)), 0, (1 << RUNTIME.depth + RUNTIME.page_shift) - 1), plot.within = fract(rest);
    if (RUNTIME.depth > RUNTIME.base_depth) {
        uint across = RUNTIME.base_depth - SECTOR_SHIFT;
        ivec2 sector = plot.texel >> RUNTIME.depth + RUNTIME.page_shift - across;
        plot.sector = tile_levels[RUNTIME.first_sector + (sector.y << across) + sector.x];
    }
    return plot;
}

// For a pixel of a landscape that is so wide. From above, the sides of bumps are much narrower than that, and their few
// pixels would ask for finer pages all over the ground. Its gentle slopes are not.
//
// A finer level takes four times the pages, so it is read only where it has the greater share.
Plot find_ground_plot(uint place, vec3 position, mat2x3 steps, float width) {
    Plot plot = find_plot(place, whereabouts_of(position), mat2(steps[0].xz, steps[1].xz), true);
    plot.lod = clamp(log2(0.6 * width * RUNTIME.rate) + texturing.mip_bias, plot.lod, RUNTIME.depth);
    plot.lod = floor(plot.lod) + clamp(4.0 * fract(plot.lod) - 1.0, 0.0, 1.0);
    return plot;
}

// The finest level that the tables have there.
int finest_level(Plot plot) { return int(RUNTIME.depth - RUNTIME.base_depth - (plot.sector >> SECTOR_LEVELS_SHIFT)); }

// Its page's entry of the directory, and its place in that block.
uvec2 address_of(Plot plot, int level) {
    uint depth = RUNTIME.depth - level, first = RUNTIME.first_block + min(depth, BLOCK_SHIFT), across = max(depth, BLOCK_SHIFT) - BLOCK_SHIFT;
    if (depth > RUNTIME.base_depth) first = plot.sector & (1u << SECTOR_LEVELS_SHIFT) - 1, across = depth - RUNTIME.base_depth - 1;
    uvec2 page = uvec2(plot.texel) >> level + RUNTIME.page_shift, block = page >> BLOCK_SHIFT & (1u << across) - 1, inside = page & (1u << BLOCK_SHIFT) - 1;
    // The depths above have 1 + 4 + 16 + ... blocks.
    return uvec2(first + (0x55555555u & (1u << 2 * across) - 1) + (block.y << across) + block.x, inside.y << BLOCK_SHIFT | inside.x);
}

// Returns whether the page is resident in all those `planes` that the texture has.
bool find_planes(Plot plot, uint planes, int level, out uint entries[PLANE_COUNT]) {
    uvec2 address = address_of(plot, level);
    uint leaf = directory[address.x];
    bool has_all = true;
    [[unroll]] for (uint plane = 0; plane < PLANE_COUNT; plane++) {
        entries[plane] = 0;
        if ((planes >> plane & 1) != 0) {
            bool is_there = (RUNTIME.planes >> plane & 1) != 0;
            uint own = leaf != 0 && is_there ? leaf + bitCount(RUNTIME.planes & (1u << plane) - 1) : 0, entry = leaves[own * BLOCK_PAGES + address.y];
            has_all = has_all && (entry != 0 || !is_there);
            has_missed_page = has_missed_page || entry >= PAGE_UNSURE;
            entries[plane] = entry & ~PAGE_UNSURE;
        }
    }
    return has_all;
}

// The finest level from `level` on that has them all.
int find_resident(Plot plot, uint planes, int level, out uint entries[PLANE_COUNT]) {
    has_missed_page = has_missed_page || level < finest_level(plot);
    level = max(level, finest_level(plot));
    // Its head loads nothing, for the reason that `virtual_texture.glsl` gives.
    for (bool is_found = false; !is_found; level += int(!is_found)) {
        is_found = find_planes(plot, planes, level, entries) || level >= RUNTIME.depth;
        has_missed_page = has_missed_page || !is_found;
    }
    return level;
}

float biased_lod(Plot plot) { return min(plot.lod + texturing.pool_bias, RUNTIME.depth); }

// In texels of that level, from where its page starts inside the border.
vec2 in_page(Plot plot, int level) { return ldexp(vec2(plot.texel & (1 << level + RUNTIME.page_shift) - 1) + plot.within, ivec2(-level)); }

#endif
