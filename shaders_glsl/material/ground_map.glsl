// Reads a landscape's shape and its weights. Their words are exact, so they are gathered and blended here.
#ifndef GROUND_MAP_GLSL
#define GROUND_MAP_GLSL
#include "material/virtual_texture.glsl"
#include "material/wanted_pages.glsl"

// The four points around a place, row by row.
struct GroundCell {
    uvec4 words[4];
    vec2 within;
    // Whether its diagonal starts at its second point.
    bool is_mirrored;
};

// Exact where both are equal, which `mix` need not be.
vec4 between(vec4 a, vec4 b, float share) { return a + (b - a) * share; }
vec4 between(vec4 corners[4], vec2 within) { return between(between(corners[0], corners[1], within.x), between(corners[2], corners[3], within.x), within.y); }

// For a pixel or a texel that is so wide.
float ground_lod(GroundMapRecord map, float width) { return clamp(log2(max(width * max_of(map.rate), 1.0)), 0.0, last_level(map.tile) - 1); }

// `place` is from the landscape's corner. `urgency` is as in `Locus`.
GroundCell read_ground_cell(GroundMapRecord map, vec2 place, int level, uint urgency) {
    vec2 point = clamp(place * map.rate, vec2(0.0), map.last - 1e-6 * map.last);
    int wanted = level;
    level = max(level, min(level + int(texturing.pool_bias), min(first_pinned_level(map.tile), last_level(map.tile) - 1)));
    if (urgency != NO_INDEX && wanted < first_pinned_level(map.tile)) {
        uvec2 address = address_of(map.tile, wanted, (ivec2(point) >> wanted) * 2 >> page_shift(map.tile));
        want_page(tile_levels[map.tile.first_level + wanted] + address.x, address.y, urgency);
    }
    uint entry;
    // It ends at its head, as in `find_resident`.
    for (bool is_found = false; !is_found; level += int(!is_found)) {
        uvec2 address = address_of(map.tile, level, (ivec2(point) >> level) * 2 >> page_shift(map.tile));
        entry = leaves[directory[tile_levels[map.tile.first_level + level] + address.x] * BLOCK_PAGES + address.y];
        is_found = entry != 0 || level + 1 >= last_level(map.tile);
        has_missed_page = has_missed_page || !is_found;
    }
    GroundCell cell;
    ivec2 corner = ivec2(point) >> level;
    [[unroll]] for (int index = 0; index < 4; index++) {
        ivec2 middle = (2 * corner & (1 << page_shift(map.tile)) - 1) + 2 * ivec2(index & 1, index >> 1) + 1;
        cell.words[index] = uvec4(textureGather(r16_pool, place_in_pool(entry, middle * texturing.pool_texel)).wzxy * 65535.0 + 0.5);
    }
    cell.within = ldexp(point, ivec2(-level)) - corner, cell.is_mirrored = (corner.x + corner.y & 1) == 1;
    return cell;
}

// The normal, and in w the height above the landscape's origin, which is that of its triangles.
vec4 read_shape(GroundMapRecord map, vec2 place, float width, uint urgency) {
    float lod = ground_lod(map, width);
    vec4 shape = vec4(0.0);
    [[dont_unroll]] for (int level = int(lod); level < lod + 1.0; level++) {
        GroundCell cell = read_ground_cell(map, place, level, urgency);
        vec4 corners[4], heights;
        [[unroll]] for (int index = 0; index < 4; index++) {
            vec2 lean = (vec2(cell.words[index].zw) - 32768.0) / 32767.0;
            corners[index] = vec4(lean.x, sqrt(max(1.0 - dot(lean, lean), 1e-6)), lean.y, 0.0);
            heights[index] = uintBitsToFloat(cell.words[index].x | cell.words[index].y << 16);
        }
        vec4 own = between(corners, cell.within);
        if (cell.is_mirrored) heights = heights.yxwz, cell.within.x = 1.0 - cell.within.x;
        float beside = cell.within.x > cell.within.y ? heights.y : heights.z;
        own.w = heights.x + (beside - heights.x) * max_of(cell.within) + (heights.w - beside) * min(cell.within.x, cell.within.y);
        shape = between(shape, own, level == int(lod) ? 1.0 : fract(lod));
    }
    return vec4(normalize(shape.xyz), shape.w);
}

// From 0 to 255: those of the even layers of the map, and of the odd ones.
mat2x4 read_weights(GroundMapRecord map, vec2 place, float width, uint urgency) {
    float lod = ground_lod(map, width);
    mat2x4 weights = mat2x4(0.0);
    [[dont_unroll]] for (int level = int(lod); level < lod + 1.0; level++) {
        GroundCell cell = read_ground_cell(map, place, level, urgency);
        [[unroll]] for (int side = 0; side < 2; side++) {
            vec4 corners[4];
            [[unroll]] for (int index = 0; index < 4; index++) corners[index] = vec4(cell.words[index] >> 8 * side & 255);
            weights[side] = between(weights[side], between(corners, cell.within), level == int(lod) ? 1.0 : fract(lod));
        }
    }
    return weights;
}

#endif
