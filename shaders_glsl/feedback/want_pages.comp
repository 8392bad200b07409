#version 460
// Notes the texture pages that one pixel in each square needs, and those that it is about to need.
//
// It is a pass of its own, so that it costs shading no registers, and its time falls with the share of pixels.
#include "shared/prelude.glsl"
#include "material/facet.glsl"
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

// For each of the maps in `alike`, which have the footprint's layout.
void want(Facet facet, uint alike, Footprint footprint, uint kind) {
    if (footprint.tile.size.x == 0) return;
    int last = min(int(ceil(footprint.lod)), first_pinned_level(footprint.tile) - 1);
    for (int level = int(footprint.lod); level <= last; level++) {
        uvec2 address = address_of(footprint.tile, level, page_at(footprint, level));
        uint bit = 1u << address.y % 32;
        [[unroll]] for (uint map = 0; map < MAP_COUNT; map++) {
            if (has_map(alike, map)) {
                uint block = tile_levels[first_level_of(maps[facet.first_map + map], footprint) + level] + address.x;
                uint word = (block * WANT_KINDS + kind) * 2 + address.y / 32;
                // Thousands of pixels want the same page, and the read spares them their turn at the atomic.
                if ((wanted_pages[word] & bit) == 0) atomicOr(wanted_pages[word], bit);
            }
        }
    }
}

bool is_on_screen(View view, vec2 point) { return all(lessThanEqual(abs(point), 0.5 * vec2(view.size))); }

// How much wider the pixel's footprint will be, and how far in pixels the point that will be here lies beyond the screen.
vec3 foresee(View view, Hit hit) {
    View ahead = views[view_ahead];
    vec4 clip = to_clip(ahead.clip_from_world, to_world(place(ahead, hit.instance), hit.grid_positions * hit.barycentrics));
    float now = (hit.clip_positions * hit.barycentrics).w, soon = max(clip.w, 0.25 * now);
    vec2 flow = hit.point - clip.xy / soon;
    // What is about to leave the screen needs no finer mip.
    float widening = is_on_screen(view, clip.xy / soon) ? soon / now : 1.0;
    flow *= min(FARTHEST_GUESS * inversesqrt(dot(flow, flow) + 1e-6), 1.0);
    return vec3(widening, is_on_screen(view, hit.point + flow) ? vec2(0.0) : flow);
}

void main() {
    View view = drawn_view;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy) * stride + jitter;
    if (any(greaterThanEqual(pixel, view.size))) return;
    uvec2 word = visibility[pixel_index(view.size.x, pixel)];
    if (word.y == 0) return;
    Hit hit = find_hit(view, pixel, word.x);
    Facet facet = open_facet(hit);
    uint kind = all(lessThan(abs(hit.point), 0.25 * vec2(view.size))) ? WANT_MIDDLE : WANT_RIM;
    vec3 coming = view_ahead != 0 ? foresee(view, hit) : vec3(1.0, 0.0, 0.0);

    for (uint left = sampled_maps(facet); left != 0;) {
        MapRecord first = maps[facet.first_map + findLSB(left)];
        left &= ~maps_like(first);
        if (first_pinned_level(first.tile) == 0 && !is_udim_set(first)) continue;
        Coordinates at = find_coordinates(facet, first);
        want(facet, maps_like(first), find_footprint(first, at), kind);
        if (coming.x < 1.0 || coming.yz != vec2(0.0)) {
            Coordinates soon = Coordinates(at.uv + at.steps * coming.yz, at.steps * coming.x, at.inward);
            want(facet, maps_like(first), find_footprint(first, soon), WANT_AHEAD);
        }
    }
}
