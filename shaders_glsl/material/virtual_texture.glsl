// Samples a virtual texture: finds the pages of two mips, and filters within their borders.
//
// The taps of anisotropic filtering are placed here and not by the sampler. So they are known to stay within the border
// on any device, and can stop at a clamped edge, which lets one bake serve every wrap mode.
#include "material/footprint.glsl"

readonly buffer Directory { uint directory[]; };
readonly buffer Leaves { uint leaves[]; };
uniform sampler2DArray bc7_pool;
uniform sampler2DArray bc7_srgb_pool;
uniform sampler2DArray bc5_pool;
uniform sampler2DArray bc4_pool;
uniform sampler2DArray r16_pool;

// A footprint within one level. It holds for every map of the same layout.
struct Spot {
    int level;
    uvec2 address;
    // The first tap and the step to the next, in the pool's coordinates, from where the page starts inside its border.
    vec2 first;
    vec2 stride;
};

// All that sampling needs and that does not depend on which pages are resident. It is most of the work.
struct Lookup {
    Footprint footprint;
    Spot fine;
    // It is known only if it has any weight.
    Spot coarse;
    float blend;
};

Spot find_spot(Footprint footprint, int level) {
    ivec2 page = page_at(footprint, level);
    vec2 size = vec2(level_size(footprint.tile, level)), corner = vec2(page << page_shift(footprint.tile));
    vec2 middle = fma(footprint.uv, size, -corner), reach = footprint.reach * size;
    if (footprint.is_nearest) middle = floor(middle) + 0.5;
    vec2 first = middle - reach, last = middle + reach;
    if (any(footprint.stops_at_edge)) {
        first = mix(first, clamp(first, 0.5 - corner, size - 0.5 - corner), footprint.stops_at_edge);
        last = mix(last, clamp(last, 0.5 - corner, size - 0.5 - corner), footprint.stops_at_edge);
    }
    return Spot(level, address_of(footprint.tile, level, page), first * texturing.pool_texel,
                (last - first) * (texturing.pool_texel / max(footprint.taps - 1, 1)));
}

Lookup look_up(MapRecord map, Coordinates at) {
    Lookup lookup;
    Footprint footprint = lookup.footprint = find_footprint(map, at);
    // Full pools blur only what streams.
    float lod = max(footprint.lod, min(footprint.lod + texturing.pool_bias, first_pinned_level(footprint.tile)));
    lookup.coarse = lookup.fine = find_spot(footprint, int(lod));
    lookup.blend = lod - lookup.fine.level;
    if (lookup.blend > 0.0) lookup.coarse = find_spot(footprint, lookup.fine.level + 1);
    return lookup;
}

// Its entry of the page table, which is 0 if the page is missing.
uint page_entry(TileRecord tile, Spot spot) {
    return leaves[directory[directory_index(tile, spot.level, spot.address.x)] * BLOCK_PAGES + spot.address.y];
}

// Moves `spot` up to the finest resident level, and returns its entry. The last levels are pinned, so there is one.
uint find_resident(Footprint footprint, inout Spot spot) {
    uint entry;
    while ((entry = page_entry(footprint.tile, spot)) == 0 && spot.level < last_level(footprint.tile)) {
        spot = find_spot(footprint, spot.level + 1);
    }
    return entry;
}

vec4 read_pool(uint pool, vec3 place) {
    if (pool == POOL_BC7_SRGB) return textureLod(bc7_srgb_pool, place, 0.0);
    if (pool == POOL_BC5) return textureLod(bc5_pool, place, 0.0);
    if (pool == POOL_BC7) return textureLod(bc7_pool, place, 0.0);
    if (pool == POOL_BC4) return textureLod(bc4_pool, place, 0.0);
    return textureLod(r16_pool, place, 0.0);
}

vec3 first_tap(uint entry, Spot spot) {
    uvec2 blocks = uvec2(entry, entry >> PLACE_BITS) & (1u << PLACE_BITS) - 1;
    return vec3(fma(vec2(blocks), vec2(4.0 * texturing.pool_texel), spot.first), entry >> 2 * PLACE_BITS);
}

// `pool` is the map's. Where it is a constant, the other pools cost nothing. `in_gap` stands for a missing UDIM tile.
vec4 sample_map(MapRecord map, uint pool, Lookup lookup, vec4 in_gap) {
    Footprint footprint = moved_to(map, lookup.footprint);
    if (footprint.tile.size.x == 0) return in_gap;
    Spot fine = lookup.fine;
    uint coarse_entry = page_entry(footprint.tile, lookup.coarse), fine_entry = find_resident(footprint, fine);
    // A page that stands in for a finer one is coarse enough alone.
    float blend = fine.level == lookup.fine.level && coarse_entry != 0 ? lookup.blend : 0.0;

    vec3 in_fine = first_tap(fine_entry, fine), in_coarse = first_tap(coarse_entry, lookup.coarse);
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (int left = footprint.taps; left > 0; left--) {
        // Neither read waits for the other.
        vec4 coarse_texel = blend > 0.0 ? read_pool(pool, in_coarse) : vec4(0.0);
        sum += mix(read_pool(pool, in_fine), coarse_texel, blend);
        in_fine.xy += fine.stride;
        in_coarse.xy += lookup.coarse.stride;
    }
    return sum / footprint.taps;
}
