// Samples a virtual texture: finds the pages of two mips, and filters within their borders.
//
// The taps of anisotropic filtering are placed here and not by the sampler. So they are known to stay within the border
// on any device, and can stop at a clamped edge, which lets one bake serve every wrap mode.
//
// The loops over maps have no `continue`. The optimiser would not unroll them, and their arrays would leave the registers.
#ifndef VIRTUAL_TEXTURE_GLSL
#define VIRTUAL_TEXTURE_GLSL
#include "material/footprint.glsl"

readonly buffer Directory { uint directory[]; };
readonly buffer Leaves { uint leaves[]; };
uniform sampler2DArray bc7_pool;
uniform sampler2DArray bc7_srgb_pool;
uniform sampler2DArray bc5_pool;
uniform sampler2DArray bc4_pool;
uniform sampler2DArray r16_pool;

// How maps are sampled together. All but the noise is known when the pipeline is compiled.
struct Reader {
    // A bit for each map that there can be.
    uint slots;
    // Those in which MAP_EXTRA can lie, as at TRAIT_POOLS_SHIFT.
    uint extra_pools;
    // Whether it takes only one tap in one mip, by the noise, which runs from 0 to 1. The frames that anti-aliasing blends
    // then have the mean that all taps in both mips would give.
    bool dithers;
    float noise;
};

#define PLAIN_READER Reader(SCENE_TRAITS & USUAL_MAPS, 0, false, 0.0)

// A footprint within one level. It holds for every map of the same layout.
struct Spot {
    int level;
    uvec2 address;
    // The first tap and the step to the next, in the pool's coordinates, from where the page starts inside its border.
    vec2 first;
    vec2 stride;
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

// Full pools blur only what streams.
float biased_lod(Footprint footprint) {
    return max(footprint.lod, min(footprint.lod + texturing.pool_bias, first_pinned_level(footprint.tile)));
}

// A branch would make each map wait for the one before. So the usual maps are read even for a material that lacks them.
bool reads_map(Reader reader, uint alike, uint map) {
    bool is_usual = (map < MAP_EMISSIVE || map == MAP_EXTRA) && !has_trait(TRAIT_MIXED_LAYOUTS);
    return ((is_usual ? ~0u : alike) & reader.slots & 1u << map) != 0;
}

// The page table's entry for one map.
uint find_page(MapRecord map, Footprint footprint, Spot spot) {
    uint block = tile_levels[first_level_of(map, footprint) + spot.level] + spot.address.x;
    return leaves[directory[block] * BLOCK_PAGES + spot.address.y];
}

// The same for each of the maps in `alike`. Returns whether all their pages are resident.
bool find_pages(Reader reader, uint first_map, uint alike, Footprint footprint, Spot spot, out uint entries[SLOT_COUNT]) {
    bool has_all = true;
    [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) {
        entries[map] = 0;
        if (reads_map(reader, alike, map)) {
            uint entry = find_page(maps[first_map + map], footprint, spot);
            entries[map] = (alike >> map & 1) != 0 ? entry : 0;
            has_all = has_all && (entry != 0 || (alike >> map & 1) == 0);
        }
    }
    return has_all;
}

// Set once a coarser mip has stood in. It costs nothing in a shader that does not ask.
bool has_missed_page = false;

// The finest level from `level` on that all those maps have. The last levels are pinned, so there is one.
Spot find_resident(Reader reader, uint first_map, uint alike, Footprint footprint, int level, out uint entries[SLOT_COUNT]) {
    Spot spot;
    // A thread that left in the middle of a round would lose that round's loads on Mesa 22's lavapipe, if others went on.
    for (bool is_found = false; !is_found; level++) {
        spot = find_spot(footprint, level);
        is_found = find_pages(reader, first_map, alike, footprint, spot, entries) || level >= last_level(footprint.tile);
        has_missed_page = has_missed_page || !is_found;
    }
    return spot;
}

// The same for one map.
Spot find_resident(MapRecord map, Footprint footprint, int level, out uint entry) {
    Spot spot;
    for (bool is_found = false; !is_found; level++) {
        spot = find_spot(footprint, level);
        entry = find_page(map, footprint, spot);
        is_found = entry != 0 || level >= last_level(footprint.tile);
    }
    return spot;
}

vec4 read_pool(uint pool, vec3 place) {
    if (pool == POOL_BC7_SRGB) return textureLod(bc7_srgb_pool, place, 0.0);
    if (pool == POOL_BC5) return textureLod(bc5_pool, place, 0.0);
    if (pool == POOL_BC7) return textureLod(bc7_pool, place, 0.0);
    if (pool == POOL_BC4) return textureLod(bc4_pool, place, 0.0);
    return textureLod(r16_pool, place, 0.0);
}

// For a map that lies in one of the pools that are `used`, as at TRAIT_POOLS_SHIFT. A choice at run time is slow.
uint pool_among(uint used, MapRecord map) {
    uint pool = pool_of(map);
    if ((used & 1) != 0 && ((used & 6) == 0 || pool == POOL_BC7)) return POOL_BC7;
    return (used & 2) != 0 && ((used & 4) == 0 || pool == POOL_BC4) ? POOL_BC4 : POOL_R16;
}

// Mostly a constant, by the kind of map or by the scene's traits.
uint pool_of(Reader reader, uint first_map, uint map) {
    if (map == MAP_NORMAL) return POOL_BC5;
    if (map == MAP_BASE_COLOR || map == MAP_EMISSIVE || map == MAP_SPECULAR_COLOR) return POOL_BC7_SRGB;
    uint used = map == MAP_EXTRA ? reader.extra_pools : SCENE_TRAITS >> TRAIT_POOLS_SHIFT + 3 * (map - MAP_OCCLUSION - uint(map == MAP_SPECULAR));
    return pool_among(used, maps[first_map + map]);
}

vec3 place_in_pool(uint entry, vec2 in_page) {
    uvec2 blocks = uvec2(entry, entry >> PLACE_BITS) & (1u << PLACE_BITS) - 1;
    return vec3(fma(vec2(blocks), vec2(4.0 * texturing.pool_texel), in_page), entry >> 2 * PLACE_BITS);
}

vec4 tap(uint pool, uint entry, vec2 in_page) { return read_pool(pool, place_in_pool(entry, in_page)); }

// Samples maps of one layout together: they share nearly all the arithmetic, and their reads wait for memory at once.
void sample_alike(Reader reader, uint first_map, uint alike, Footprint footprint, inout vec4 texels[SLOT_COUNT]) {
    float lod = biased_lod(footprint);
    uint fine_pages[SLOT_COUNT], coarse_pages[SLOT_COUNT];
    Spot coarse = find_spot(footprint, int(ceil(lod)));
    bool has_coarse = find_pages(reader, first_map, alike, footprint, coarse, coarse_pages);
    Spot fine = find_resident(reader, first_map, alike, footprint, int(reader.dithers ? lod + 0.999 * reader.noise : lod), fine_pages);
    // A page that stands in for a finer one is coarse enough alone.
    float blend = has_coarse && !reader.dithers ? max(lod - fine.level, 0.0) : 0.0;
    if (reader.dithers) fine.first += fine.stride * floor(fract(reader.noise * 13.0) * footprint.taps), footprint.taps = 1;

    vec2 weights = vec2(1.0 - blend, blend) / footprint.taps;
    vec4 sums[SLOT_COUNT];
    [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) sums[map] = vec4(0.0);
    [[dont_unroll]] for (int left = footprint.taps; left > 0; left--) {
        [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) {
            if (reads_map(reader, alike, map)) {
                uint pool = pool_of(reader, first_map, map);
                sums[map] += tap(pool, fine_pages[map], fine.first) * weights.x;
                // A missing page's entry points at texels too, which then have no weight.
                if (!reader.dithers) sums[map] += tap(pool, coarse_pages[map], coarse.first) * weights.y;
            }
        }
        fine.first += fine.stride;
        coarse.first += coarse.stride;
    }
    [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) if ((alike & reader.slots & 1u << map) != 0) texels[map] = sums[map];
}

// What changes nothing, for each map that a material lacks.
vec4[SLOT_COUNT] neutral_texels() {
    vec4 texels[SLOT_COUNT];
    [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) texels[map] = vec4(map == MAP_NORMAL || map == MAP_EXTRA ? 0.5 : 1.0);
    return texels;
}

// Takes the next maps of one layout from those that are `left`.
uint take_alike(uint first_map, inout uint left, out MapRecord first) {
    first = maps[first_map + findLSB(left)];
    uint alike = has_trait(TRAIT_MIXED_LAYOUTS) ? maps_like(first) : left;
    if ((left & EXTRA_MAP) != 0 && has_trait(TRAIT_MIXED_LAYOUTS) && maps_like(maps[first_map + MAP_EXTRA]) == alike) alike |= EXTRA_MAP;
    left &= ~alike;
    return alike;
}

// A gap in a UDIM set changes nothing either, except that nothing glows there.
void sample_unless_gap(Reader reader, uint first_map, uint alike, Footprint footprint, inout vec4 texels[SLOT_COUNT]) {
    if (footprint.tile.size.x != 0) sample_alike(reader, first_map, alike, footprint, texels);
    else if (has_map(alike, MAP_EMISSIVE)) texels[MAP_EMISSIVE] = vec4(0.0);
}

// A texel of each map that the material samples.
vec4[SLOT_COUNT] sample_maps(Facet facet) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    for (uint left = sampled_maps(facet); left != 0;) {
        MapRecord first;
        uint alike = take_alike(facet.first_map, left, first);
        sample_unless_gap(PLAIN_READER, facet.first_map, alike, find_footprint(first, find_coordinates(facet, first)), texels);
        // Saying so lets the compiler free the triangle's registers before it samples.
        if (!has_trait(TRAIT_MIXED_LAYOUTS)) break;
    }
    return texels;
}

#endif
