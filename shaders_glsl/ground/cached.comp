#version 460
// Reads the landscapes' surfaces from their runtime textures. It goes by depth alone, and decodes no triangle.
#include "shared/prelude.glsl"
#include "material/dithered_mips.glsl"
#include "material/runtime_texture.glsl"
#include "ground/pixels.glsl"

Soil soil_at(uint landscape, ivec2 pixel, float depth, out vec3 smooth_normal, inout uint samples) {
    smooth_normal = normal_at(pixel, depth);
    mat2x3 steps = steps_along(smooth_normal, depth, -pixel_ray(drawn_view, pixel));
    vec3 position = position_at(pixel, depth);
    Plot plot = find_ground_plot(landscape, position, steps, pixel_width(position));
    samples += bitCount(SURFACE_PLANES);
    return read_soil(plot, SURFACE_PLANES, urgency_of(composing, pixel), DITHERS_MIPS, frame_noise(pixel));
}
