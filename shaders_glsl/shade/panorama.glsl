// A panorama, as background and as light. Its images are equirectangular, with a border that continues the sphere.
#include "shared/sky_records.glsl"

uniform sampler2DArray panorama;
uniform sampler2DArray reflections;
uniform sampler2DArray irradiance;

const vec2 LIGHT_IMAGE_SIZE = vec2(2, 1) * REFLECTION_COARSEST_ROWS + 2.0;

// `direction` may have any length. `size` is the image's, measured in widths of its border.
vec3 panorama_place(vec3 direction, vec2 size) {
    // The tiny term keeps the arc tangent defined at the poles.
    float around = fract(atan(direction.z, direction.x + 1e-15) / (2.0 * PI) + 0.5 + shading.sky_turn);
    float down = 0.5 - atan(direction.y, length(direction.xz) + 1e-15) / PI;
    return vec3((vec2(around, down) * (size - 2.0) + 1.0) / size, 0.0);
}

vec3 panorama_radiance(vec4 texel) { return texel.rgb * (PANORAMA_UNIT * shading.sky_intensity); }

vec3 panorama_background(vec3 direction) {
    return panorama_radiance(textureLod(panorama, panorama_place(direction, vec2(textureSize(panorama, 0).xy)), 0.0));
}

// The radiance that a white diffuse surface takes from it.
vec3 panorama_diffuse(vec3 normal) {
    return panorama_radiance(textureLod(irradiance, panorama_place(normal, LIGHT_IMAGE_SIZE), 0.0));
}

// The mean radiance in a GGX lobe about `direction`. The widest lobe sees `diffuse`.
vec3 panorama_reflection(vec3 direction, float alpha, vec3 diffuse) {
    const float STEP = REFLECTION_ALPHA_TENTHS / 10.0, LAST = REFLECTION_LEVELS - 1.0;
    float of_first = alpha * pow(STEP, LAST);
    float level = of_first < 1.0 ? of_first : 1.0 + log2(of_first) / log2(STEP);
    vec4 texel = textureLod(reflections, panorama_place(direction, LIGHT_IMAGE_SIZE), level);
    return mix(panorama_radiance(texel), diffuse, clamp(level - LAST, 0.0, 1.0));
}
