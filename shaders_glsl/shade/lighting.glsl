// Lights a surface, and leads the way from radiance to a pixel.
#include "material/surface.glsl"
#include "material/metallic_roughness.glsl"
#include "shared/store.glsl"

// A panorama replaces both the built-in sky and the sun.
layout(constant_id = 0) const bool HAS_PANORAMA = false;
layout(constant_id = 2) const bool HAS_LIGHTS = false;

#include "shade/built_in_sky.glsl"
#include "shade/lights.glsl"
#include "shade/panorama.glsl"
#include "shade/tone_mapping.glsl"

vec3 background(vec3 direction) { return HAS_PANORAMA ? panorama_background(direction) : sky_background(direction); }

// Where `baked` has an alpha, it replaces the sky's diffuse light. What hid the sky from the bake hides its reflection too.
vec3 light_from_sky(Surface surface, vec3 to_eye, vec3 diffuse, vec3 reflected, vec4 baked) {
    if (baked.a != 0.0) {
        reflected *= min(max_of(baked.rgb) / max(max_of(diffuse), 1e-20), 1.0);
        diffuse = baked.rgb;
    }
    return reflect_sky(surface, to_eye, diffuse, reflected);
}

// `sun` is the share of the sun's light that arrives.
vec3 light_surface(Surface surface, vec3 position, vec3 to_eye, ivec2 pixel, float sun, vec4 baked) {
    float alpha = surface.roughness * surface.roughness;
    // A rough lobe leans toward the normal.
    vec3 lobe = normalize_or(mix(reflect(-to_eye, surface.normal), surface.normal, alpha), surface.normal);
    vec3 radiance = surface.emissive;
    if (HAS_PANORAMA) {
        vec3 diffuse = panorama_diffuse(surface.normal);
        radiance += light_from_sky(surface, to_eye, diffuse, panorama_reflection(lobe, alpha, diffuse), baked);
    } else {
        radiance += light_from_sky(surface, to_eye, sky_diffuse(surface.normal), sky_reflection(lobe, surface.roughness), baked);
        radiance += shading.sun_color * sun * reflect_light(surface, to_eye, shading.sun_direction, shading.sun_radius);
    }
    if (HAS_LIGHTS) radiance += light_from_lights(surface, position, to_eye, pixel);
    return HAS_PANORAMA || shading.haze == 0.0 ? radiance : through_air(radiance, -to_eye, length(position));
}

// This and the next give a colour at STAGE_RADIANCE.
vec4 expose(vec3 radiance) { return vec4(min(radiance * shading.exposure, shading.brightest), 1.0); }

vec4 lit_surface(Surface surface, vec3 position, vec3 to_eye, ivec2 pixel, float sun, vec4 baked) {
    if (surface.is_unlit || shading.is_unlit != 0) return vec4(surface.base_color, 0.0);
    return expose(light_surface(surface, position, to_eye, pixel, sun, baked));
}

// From there to one of the `STAGE_` constants.
vec4 to_stage(uint stage, vec4 color, ivec2 pixel) {
    if (stage == STAGE_RADIANCE) return color;
    if (shading.is_linear == 0 && color.a > 0.0) {
        color.rgb = mix(min(color.rgb, 1.0), shading.is_filmic != 0 ? tone_map_filmic(color.rgb) : tone_map_neutral(color.rgb), color.a);
    }
    return stage == STAGE_DISPLAY ? color : stored_pixel(color.rgb, pixel);
}
