#version 460
// Notes what lies under one pixel, among the figures that the frame brings back.
#include "shared/prelude.glsl"
#include "material/facet.glsl"

layout(local_size_x = 1) in;

readonly buffer Visibility { uvec2 visibility[]; };
buffer State { CullState state; };

layout(push_constant) uniform Constants {
    ivec2 pixel;
};

void main() {
    uvec2 word = visibility[pixel_index(drawn_view.size.x, pixel)];
    if (word.y == 0) return;
    Hit hit = find_hit(drawn_view, pixel, word.x);
    Facet facet = open_facet(hit);
    vec3 weights = barycentrics_of(facet.areas[0]);
    state.pick = PickRecord(to_world(hit.placement, hit.grid_positions * (is_patch(hit.piece) ? hit.barycentrics : weights)), instance_of(hit.entry.x) + 1,
                            normalize_or(facet.normals * weights, vec3(0.0, 1.0, 0.0)), 0);
}
