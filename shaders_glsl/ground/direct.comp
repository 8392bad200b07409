#version 460
// Works the landscapes' layers out for each pixel: on cliffs, or everywhere if the cache is off.
#include "shared/prelude.glsl"
#define COMPOSES
// The sides join in from 45 degrees on, so up to there this shows what the cache holds.
#define UPWARD 1.34
#define DRAWS_LOTS DITHERS_MIPS
#include "ground/soil.glsl"
#include "ground/pixels.glsl"

Soil soil_at(uint landscape, ivec2 pixel, float depth, out vec3 smooth_normal, inout uint samples) {
    Locus locus;
    locus.position = position_at(pixel, depth), locus.steps = steps_along(normal_at(pixel, depth), depth, -pixel_ray(drawn_view, pixel));
    locus.instance = 0, locus.effort = composing.effort, locus.urgency = urgency_of(composing, pixel), locus.noise = frame_noise(pixel);
    // About the texel of the page that would be read.
    float width = max(pixel_width(locus.position), max(length(locus.steps[0]), length(locus.steps[1])) / texturing.runtime[landscape].border);
    vec4 shape = read_landscape(landscape, whereabouts_of(locus.position), width, locus.urgency);
    smooth_normal = locus.normal = shape.xyz, samples += 4;
    // A page knows nothing of displacement or of the level of detail. A cliff's maps need the true height.
    locus.position.y += (shape.w - world_height(locus.position)) * smoothstep(0.65, 0.707, shape.y);
    return find_soil(locus, landscape, landscape, width, samples);
}
