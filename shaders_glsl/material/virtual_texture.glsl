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

// A footprint in the texels of a resident page, measured from where the page starts inside its border.
struct Found {
    int level;
    vec2 middle;
    vec2 reach;
    // Where taps stop.
    vec2 least;
    vec2 most;
    // The page's start in its pool, in texels, and its layer.
    vec3 start;
};

// The finest resident level from `level` on. The last ones are pinned, so there always is one.
Found find_page(Footprint footprint, int level) {
    ivec2 page;
    uint entry;
    for (;; level++) {
        page = page_at(footprint, level);
        uvec2 address = address_of(footprint.tile, level, page);
        entry = leaves[directory[address.x] * BLOCK_PAGES + address.y];
        if (entry != 0 || level >= last_level(footprint.tile)) break;
    }
    vec2 size = vec2(level_size(footprint.tile, level)), corner = vec2(page << page_shift(footprint.tile));
    uvec2 blocks = uvec2(entry, entry >> PLACE_BITS) & (1u << PLACE_BITS) - 1;
    vec2 middle = fma(footprint.uv, size, -corner);
    return Found(level, footprint.is_nearest ? floor(middle) + 0.5 : middle, footprint.reach * size,
                 mix(vec2(-LARGEST_FLOAT), 0.5 - corner, footprint.stops_at_edge),
                 mix(vec2(LARGEST_FLOAT), size - 0.5 - corner, footprint.stops_at_edge),
                 vec3(4 * blocks, entry >> 2 * PLACE_BITS));
}

vec4 read_pool(uint pool, vec3 texel) {
    vec3 place = vec3(texel.xy * texturing.pool_texel, texel.z);
    if (pool == POOL_BC7_SRGB) return textureLod(bc7_srgb_pool, place, 0.0);
    if (pool == POOL_BC5) return textureLod(bc5_pool, place, 0.0);
    if (pool == POOL_BC7) return textureLod(bc7_pool, place, 0.0);
    if (pool == POOL_BC4) return textureLod(bc4_pool, place, 0.0);
    return textureLod(r16_pool, place, 0.0);
}

// `along` is from -1 to 1.
vec4 tap(uint pool, Found found, float along) {
    vec2 texel = clamp(found.middle + found.reach * along, found.least, found.most);
    return read_pool(pool, vec3(found.start.xy + texel, found.start.z));
}

// Full pools blur only what streams.
float biased_lod(Footprint footprint) {
    return max(footprint.lod, min(footprint.lod + texturing.pool_bias, first_pinned_level(footprint.tile)));
}

// `pool` is the map's. Where it is a constant, the other pools cost nothing. `in_gap` stands for a missing UDIM tile.
vec4 sample_map(MapRecord map, uint pool, Coordinates at, vec4 in_gap) {
    Footprint footprint = find_footprint(map, at);
    if (footprint.tile.size.x == 0) return in_gap;
    float lod = biased_lod(footprint);
    Found fine = find_page(footprint, int(lod)), coarse = fine;
    // A page that stands in for a finer one is coarse enough alone.
    float blend = lod - fine.level;
    if (blend > 0.0) coarse = find_page(footprint, fine.level + 1);

    vec4 sum = vec4(0.0);
    float step = 2.0 / max(footprint.taps - 1, 1);
    for (int index = 0; index < footprint.taps; index++) {
        float along = index * step - 1.0;
        vec4 texel = tap(pool, fine, along);
        if (blend > 0.0) texel = mix(texel, tap(pool, coarse, along), blend);
        sum += texel;
    }
    return sum / footprint.taps;
}
