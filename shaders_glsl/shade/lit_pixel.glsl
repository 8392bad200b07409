// Lights the surface in the visibility buffer, which the passes over the screen have judged.
#include "shade/lighting.glsl"
#include "material/seen_surface.glsl"

readonly buffer SunMask { float sun_mask[]; };
// A byte for each pixel, and a word for each 2 x 2.
readonly buffer Ambient { uint ambient[]; };

float sun_share(ivec2 pixel) { return shading.has_sun_shadow != 0 ? sun_mask[pixel_index(drawn_view.size.x, pixel)] : 1.0; }

float ambient_share(ivec2 pixel) {
    if (shading.ambient_radius == 0.0) return 1.0;
    return (ambient[pixel.y / 2 * ((drawn_view.size.x + 1) / 2) + pixel.x / 2] >> 8 * (pixel.y % 2 * 2 + pixel.x % 2) & 0xff) / 255.0;
}

layout(constant_id = 20) const bool HAS_LIGHTMAPS = false;

// From `sample_lightmaps.comp`.
readonly buffer BakedLight { uvec2 baked_light[]; };

vec4 baked_at(ivec2 pixel) {
    if (!HAS_LIGHTMAPS) return vec4(0.0);
    uvec2 halves = baked_light[pixel_index(drawn_view.size.x, pixel)];
    return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y));
}

// These give a colour at STAGE_RADIANCE.
vec4 lit_background(ivec2 pixel) { return expose(background(pixel_ray(drawn_view, pixel))); }

vec4 lit_pixel(Surface surface, ivec2 pixel, vec3 to_eye) {
    surface.occlusion = min(surface.occlusion, ambient_share(pixel));
    float depth = uintBitsToFloat(word_at(pixel).y);
    // Only haze needs it otherwise, which only a perspective view has.
    vec3 position = HAS_LIGHTS ? position_at(pixel, depth) : to_eye * (drawn_view.near / (depth * dot(to_eye, shading.forward)));
    return lit_surface(surface, position, to_eye, pixel, sun_share(pixel), baked_at(pixel));
}

vec4 lit_pixel(ivec2 pixel, uvec2 word) {
    if (word.y == 0) return lit_background(pixel);
    vec3 to_eye = -pixel_ray(drawn_view, pixel);
    return lit_pixel(seen_surface(pixel, word.x, to_eye), pixel, to_eye);
}
