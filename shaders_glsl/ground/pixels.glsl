// Goes through the landscapes' pixels in the tiles of one bin, and keeps their surfaces as composed ones.
#include "material/composed.glsl"

layout(local_size_x = 128) in;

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

void main() {
    uint place = gl_WorkGroupID.y * BIN_ROW + gl_WorkGroupID.x;
    if (place >= bins[bin].tile_count) return;
    uint tile = binned_tiles[bin * tile_count + place];
    ivec2 corner = ivec2(tile & 0xffff, tile >> 16) * ivec2(SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT);
    // Each 32 threads take 8 x 4 pixels.
    uint thread = gl_LocalInvocationIndex;
    [[dont_unroll]] for (uint row = thread / 8 % 4; row < SHADING_TILE_HEIGHT; row += 4) {
        ivec2 pixel = corner + ivec2(thread / 32 * 8 + thread % 8, row);
        if (any(greaterThanEqual(pixel, drawn_view.size)) || (ground_bits[composed_word(pixel)][bin - BIN_GENTLE] & composed_bit(pixel)) == 0) continue;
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
