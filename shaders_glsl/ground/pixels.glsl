// Goes through the landscapes' pixels in the tiles of one bin, and keeps their surfaces as composed ones.
#include "material/composed.glsl"

layout(local_size_x = SHADING_TILE_WIDTH * SHADING_TILE_HEIGHT / 4) in;

// As `composed_bits`, for the pixels of BIN_GENTLE and of BIN_STEEP.
readonly buffer GroundBits { uvec2 ground_bits[]; };
readonly buffer VariantBins { VariantBin bins[]; };
readonly buffer BinnedTiles { uint binned_tiles[]; };
layout(rgba32ui) writeonly uniform uimage2D composed;
layout(rg32ui) writeonly uniform uimage2D composed_more;

layout(push_constant) uniform Constants {
    Composing composing;
    uint tile_count;
    uint bin;
    // The place of the only landscape, or NO_INDEX if there are several.
    uint only_landscape;
};

// The shader says what the ground is like there, and its normal without any bumps.
Soil soil_at(uint landscape, ivec2 pixel, float depth, out vec3 smooth_normal, inout uint samples);

const uint BLOCKS = SHADING_TILE_WIDTH * SHADING_TILE_HEIGHT / 32, BLOCKS_ACROSS = SHADING_TILE_WIDTH / 8;
// A bit for each pixel of each block of 8 x 4, and the pixels that have one, block by block.
shared uint block_bits[BLOCKS];
shared uint listed[BLOCKS * 32];

// Ground shows between trees, and gentle triangles lie among steep ones. With a list, no lane idles. Returns its length.
uint list_pixels(ivec2 corner) {
    uint thread = gl_LocalInvocationIndex, block = thread / 8, before = 0, count = 0;
    if (thread < BLOCKS) {
        uint bits = 0, first_row = composed_word(corner) + thread / BLOCKS_ACROSS * 4;
        [[unroll]] for (uint row = 0; row < 4; row++) bits |= (ground_bits[first_row + row][bin - BIN_GENTLE] >> thread % BLOCKS_ACROSS * 8 & 255) << 8 * row;
        block_bits[thread] = bits;
    }
    barrier();
    [[unroll]] for (uint other = 0; other < BLOCKS; other++) count += bitCount(block_bits[other]), before = other < block ? count : before;
    [[unroll]] for (uint row = 0; row < 4; row++) {
        uint bit = 1u << row * 8 + thread % 8, bits = block_bits[block];
        if ((bits & bit) != 0) listed[before + bitCount(bits & bit - 1)] = block % BLOCKS_ACROSS * 8 + thread % 8 | block / BLOCKS_ACROSS * 4 + row << 8;
    }
    barrier();
    return count;
}

void main() {
    uint place = gl_WorkGroupID.y * BIN_ROW + gl_WorkGroupID.x;
    if (place >= bins[bin].tile_count) return;
    uint tile = binned_tiles[bin * tile_count + place];
    ivec2 corner = ivec2(tile & 0xffff, tile >> 16) * ivec2(SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT);
    uint count = list_pixels(corner);
    [[dont_unroll]] for (uint index = gl_LocalInvocationIndex; index < count; index += gl_WorkGroupSize.x) {
        ivec2 pixel = corner + ivec2(listed[index] & 255, listed[index] >> 8);
        if (any(greaterThanEqual(pixel, drawn_view.size))) continue;
        uvec2 word = word_at(pixel);
        uint landscape = only_landscape != NO_INDEX ? only_landscape : materials[material_of(word.x)].landscape, samples = 0;
        vec3 normal;
        Soil soil = soil_at(landscape, pixel, uintBitsToFloat(word.y), normal, samples);
        Surface surface = Surface(soil.normal, normal, soil.color, 0.0, soil.roughness, vec3(0.0), soil.occlusion, soil.specular, vec3(1.0), 1.0, 0.0,
                                  false, true, 0.0, samples);
        imageStore(composed, pixel, pack_surface(surface));
        if (has_more(surface)) imageStore(composed_more, pixel, pack_more(surface).xyxy);
    }
}
