#version 460
// Shades each pixel's blended surfaces from front to back, and lays them over its opaque one.
//
// It picks the nearest layer that is left until nothing more shows. So the order is right at every pixel, also where
// surfaces cross, and no array limits their number.
#pragma user_code
#include "shared/prelude.glsl"
#define COMPOSES
#include "shade/lighting.glsl"
#include "material/compose.glsl"
#include "shared/layers.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// At STAGE_RADIANCE.
uniform sampler2D opaque;
writeonly uniform image2D picture;

layout(push_constant) uniform Constants {
    uint stage;
    Composing composing;
};

const float LEAST_SHOWING = 1.0 / 1024.0;
// The search is quadratic, so this bounds a pixel's time.
const uint MOST_LAYERS = 128;

// The nearest that lies behind `last`, as the visibility buffer would have it, or 0.
uint64_t next_layer(uint link, uint64_t last) {
    uint64_t nearest = 0;
    for (; link != 0; link = layers[link - 1].z) {
        uint64_t layer = pack64(layers[link - 1].xy);
        if (layer < last) nearest = max(nearest, layer);
    }
    return nearest;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, drawn_view.size))) return;
    vec3 to_eye = -pixel_ray(drawn_view, pixel);
    vec4 color = vec4(0.0);
    float showing = 1.0;
    uint64_t layer = ~0ul;
    for (uint count = 0; count < MOST_LAYERS && showing > LEAST_SHOWING; count++) {
        layer = next_layer(first_link(pixel), layer);
        if (layer == 0) break;
        Facet facet = open_facet(find_hit(drawn_view, pixel, uint(layer)));
        float depth = uintBitsToFloat(unpack32(layer).y), sun = 1.0;
        bool is_composed = uses(TECHNIQUE_ANY) && (facet.features & FEATURE_COMPOSED) != 0;
        Surface surface = is_composed ? compose(composing, facet, pixel, unpack32(layer), to_eye, sun) : find_surface(facet, to_eye);
        // Its shadow's pages were asked for at its triangle.
        surface.sink = 0.0;
        vec3 position = position_at(pixel, depth);
        if (shading.has_sun_shadow != 0) sun *= shadow_on(surface, 0, position, shading.sun_direction, pixel);
        color += lit_surface(surface, position, to_eye, pixel, sun, vec4(0.0)) * (surface.alpha * showing);
        showing *= 1.0 - surface.alpha;
    }
    imageStore(picture, pixel, to_stage(stage, color + texelFetch(opaque, pixel, 0) * showing, pixel));
}
