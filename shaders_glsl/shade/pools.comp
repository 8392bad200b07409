#version 460
// Draws the texture pools themselves: the layers that are in use, one format after the other, in rows.
#include "shared/prelude.glsl"
#include "material/facet.glsl"
#include "material/virtual_texture.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

uniform sampler2DArray bc6h_pool;
writeonly uniform image2D picture;

layout(push_constant) uniform Constants {
    ivec2 size;
    // Each layer takes a square of so many pixels, with a line of them to spare.
    int layer_pixels;
};

vec4 pool_color(ivec2 pixel) {
    ivec2 square = pixel / layer_pixels;
    uint across = texturing.slots_across;
    vec2 texel = (vec2(pixel % layer_pixels) + 0.5) / (layer_pixels - 1) * (across * texturing.slot_side);
    uvec2 cell = uvec2(texel) / texturing.slot_side;
    if (square.x >= size.x / layer_pixels || max(cell.x, cell.y) >= across) return vec4(0.0);

    uint layer = square.y * (size.x / layer_pixels) + square.x;
    for (uint pool = POOL_BC7; pool < POOL_FORMATS; pool++) {
        uint layers = divide_up(texturing.used_slots[pool], across * across);
        if (layer < layers) {
            if ((layer * across + cell.y) * across + cell.x >= texturing.used_slots[pool]) return vec4(vec3(0.1), 1.0);
            vec3 at = vec3(texel * texturing.pool_texel, layer);
            vec3 color = pool == POOL_BC6H ? sqrt(min(textureLod(bc6h_pool, at, 0.0).rgb, 1.0)) : read_pool(pool, at).rgb;
            return vec4(color.rg, pool == POOL_BC5 ? 1.0 : color.b, 1.0);
        }
        layer -= layers;
    }
    return vec4(0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(pixel, size))) imageStore(picture, pixel, pool_color(pixel));
}
