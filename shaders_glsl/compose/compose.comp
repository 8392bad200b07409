#version 460
// Works out the surfaces of one variant's materials, in the tiles of its bin, and keeps them for the passes that follow.
//
// It comes before shadows, which then see the depth that parallax gives. Lighting needs none of its registers, and a
// plain material none of its code.
#pragma user_code
#include "shared/prelude.glsl"
#define COMPOSES
#include "material/compose.glsl"
#include "material/composed.glsl"
#include "material/facet_tile.glsl"

readonly buffer ComposedBits { uint composed_bits[]; };
readonly buffer VariantBins { VariantBin bins[]; };
readonly buffer BinnedTiles { uint binned_tiles[]; };
// The visibility buffer and the reliefs, to be written.
writeonly buffer NewVisibility { uvec2 new_visibility[]; };
writeonly buffer NewReliefs { uvec2 new_reliefs[]; };
layout(rgba32ui) writeonly uniform uimage2D composed;
layout(rg32ui) writeonly uniform uimage2D composed_more;

layout(push_constant) uniform Constants {
    Composing composing;
    uint tile_count;
};

const uint VARIANT = TECHNIQUES % VARIANT_COUNT;

uint triangle_at(ivec2 pixel) { return (composed_bits[composed_word(pixel)] & composed_bit(pixel)) != 0 ? word_at(pixel).x : NO_TRIANGLE; }

void keep_relief(ivec2 pixel, float depth, vec3 to_eye, Surface surface, float sun) {
    uint index = pixel_index(drawn_view.size.x, pixel);
    new_reliefs[index] = pack_relief(Relief(surface.sink, surface.smooth_normal, sun));
    if (surface.sink == 0.0) return;
    vec3 position = position_at(pixel, depth);
    // What rises above its triangle stays before the eye.
    float farther = max(surface.sink / max(dot(surface.smooth_normal, to_eye), FLATTEST_RAY), -0.5 * dot(position, -to_eye));
    vec4 clip = drawn_view.clip_from_world * vec4(position - to_eye * farther, 1.0);
    new_visibility[index].y = floatBitsToUint(clamp(clip.z / clip.w, 1e-30, 1.0));
}

void main() {
    uint place = gl_WorkGroupID.y * BIN_ROW + gl_WorkGroupID.x;
    if (place >= bins[VARIANT].tile_count) return;
    uint tile = binned_tiles[VARIANT * tile_count + place];
    ivec2 corner = ivec2(tile & 0xffff, tile >> 16) * TILE_SIZE;
    bool shares = open_tile(corner);

    [[dont_unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        ivec2 pixel = corner + offset_of(turn);
        if (any(greaterThanEqual(pixel, drawn_view.size)) || triangle_at(pixel) == NO_TRIANGLE) continue;
        uvec2 word = word_at(pixel);
        Facet facet = facet_at(corner, shares, pixel, word.x);
        if (facet.features >> FEATURE_VARIANT_SHIFT != VARIANT) continue;
        vec3 to_eye = -pixel_ray(drawn_view, pixel);
        float sun;
        Surface surface = compose(composing, facet, pixel, word, to_eye, sun);
        imageStore(composed, pixel, pack_surface(surface));
        if (has_more(surface)) imageStore(composed_more, pixel, pack_more(surface).xyxy);
        if (uses(TECHNIQUE_PARALLAX)) keep_relief(pixel, uintBitsToFloat(word.y), to_eye, surface, sun);
    }
}
