#version 460
// Shades each pixel once, from the visibility buffer.
#include "shared/prelude.glsl"
#include "shade/lighting.glsl"

layout(local_size_x = 8, local_size_y = 16) in;

readonly buffer Visibility { uvec2 visibility[]; };
writeonly uniform image2D picture;

void main() {
    View view = drawn_view;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 word = visibility[pixel_index(view.size.x, pixel)];
    vec3 ray = pixel_ray(view, pixel);
    vec3 color = word.y == 0 ? expose(background(ray)) : lit_surface(find_surface(find_hit(view, pixel, word.x), -ray), -ray);
    imageStore(picture, pixel, vec4(color, 1.0));
}
