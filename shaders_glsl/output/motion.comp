#version 460
// Writes how far each pixel's point has to go, in UV, to where it was in the last frame. Jitter does not count.
#include "shared/prelude.glsl"
#include "material/hit.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

readonly buffer Visibility { uvec2 visibility[]; };
readonly buffer PreviousInstances { InstanceRecord previous_instances[]; };
uniform ShadingSetup { Shading shading; };
writeonly uniform image2D motion;

layout(push_constant) uniform Constants {
    mat4 uv_from_world;
    mat4 previous_uv_from_world;
};

void main() {
    View view = drawn_view;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 word = visibility[pixel_index(view.size.x, pixel)];
    // The sky is infinitely far away.
    vec2 point = from_center(view, pixel);
    vec4 now = vec4(shading.ray_forward + shading.ray_right * point.x + shading.ray_down * point.y, 0.0), before = now;
    if (word.y != 0) {
        Hit hit = find_hit(view, pixel, word.x);
        vec3 grid = hit.grid_positions * hit.barycentrics;
        before = now = vec4(to_world(hit.placement, grid), 1.0);
        if (has_moved(hit.piece) || sways(hit.piece)) grid += way_back(hit), before.xyz = to_world(hit.placement, grid);
        if (hit.instance.previous != NO_INDEX) before.xyz = to_world(place(view, previous_instances[hit.instance.previous]), grid);
    }
    now = uv_from_world * now;
    before = previous_uv_from_world * before;
    imageStore(motion, pixel, vec4(min(now.w, before.w) > 0.0 ? before.xy / before.w - now.xy / now.w : vec2(0.0), 0.0, 0.0));
}
