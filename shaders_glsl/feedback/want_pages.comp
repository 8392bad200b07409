#version 460
// Notes the texture pages that one pixel in each square needs, and those that it is about to need.
//
// It is a pass of its own, so that it costs shading no registers, and its time falls with the share of pixels.
#include "shared/prelude.glsl"
#include "material/hit.glsl"
#include "material/footprint.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

readonly buffer Visibility { uvec2 visibility[]; };
// For each block of the directory and each `WANT_`, a bit for each page.
buffer WantedPages { uint wanted_pages[]; };

layout(push_constant) uniform Constants {
    ivec2 jitter;
    int stride;
    // The view that a moving camera will soon have, or 0.
    uint view_ahead;
};

// A texture is taken to go on beyond the screen's edge for this many pixels: about two pages.
const float FARTHEST_GUESS = 256.0;

void want(Footprint footprint, uint kind) {
    if (footprint.tile.size.x == 0) return;
    int last = min(int(ceil(footprint.lod)), first_pinned_level(footprint.tile) - 1);
    for (int level = int(footprint.lod); level <= last; level++) {
        uvec2 address = address_of(footprint.tile, level, page_at(footprint, level));
        uint block = directory_index(footprint.tile, level, address.x);
        uint word = (block * WANT_KINDS + kind) * 2 + address.y / 32, bit = 1u << address.y % 32;
        // Thousands of pixels want the same page, and the read spares them their turn at the atomic.
        if ((wanted_pages[word] & bit) == 0) atomicOr(wanted_pages[word], bit);
    }
}

// How much wider the pixel's footprint will be, and how far in pixels the point that will be here lies beyond the screen.
vec3 foresee(View view, Hit hit) {
    View ahead = views[view_ahead];
    vec4 clip = to_clip(ahead.clip_from_world, to_world(place(ahead, hit.instance), hit.grid_positions * hit.barycentrics));
    float now = (hit.clip_positions * hit.barycentrics).w, soon = max(clip.w, 0.25 * now);
    vec2 flow = hit.point - clip.xy / soon;
    flow *= min(FARTHEST_GUESS * inversesqrt(dot(flow, flow) + 1e-6), 1.0);
    bool comes_from_outside = any(greaterThan(abs(hit.point + flow), 0.5 * vec2(view.size)));
    return vec3(soon / now, comes_from_outside ? flow : vec2(0.0));
}

void main() {
    View view = views[0];
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) * stride + jitter;
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 word = visibility[pixel_index(view.size.x, pixel)];
    if (word.y == 0) return;
    Hit hit = find_hit(view, pixel, word.x);
    uint kind = all(lessThan(abs(hit.point), 0.25 * vec2(view.size))) ? WANT_MIDDLE : WANT_RIM;
    vec3 coming = view_ahead != 0 ? foresee(view, hit) : vec3(1.0, 0.0, 0.0);

    bool looks_ahead = coming.x < 1.0 || coming.yz != vec2(0.0);
    uint set = NO_INDEX, map_layout = NO_INDEX;
    Coordinates at;
    Footprint now, soon;
    for (uint left = sampled_maps(hit.material); left != 0; left &= left - 1) {
        MapRecord map = maps[hit.material.first_map + findLSB(left)];
        if (first_pinned_level(map.tile) == 0 && !is_udim_set(map)) continue;
        if (layout_of(map) != map_layout) {
            map_layout = layout_of(map);
            if (uv_set_of(map) != set) at = find_coordinates(hit, set = uv_set_of(map));
            now = find_footprint(map, at);
            if (looks_ahead) soon = find_footprint(map, Coordinates(at.uv + at.steps * coming.yz, at.steps * coming.x, at.inward));
        }
        want(moved_to(map, now), kind);
        if (looks_ahead) want(moved_to(map, soon), WANT_AHEAD);
    }
}
