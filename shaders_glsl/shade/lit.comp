#version 460
// Shades each pixel once, from the visibility buffer.
//
// A workgroup takes a tile. It finds the triangles that the tile shows, has a thread decode each of them, and then shades
// the pixels from those. In a tile with too many triangles for that, each pixel decodes its own.
#include "shared/prelude.glsl"
#include "shade/lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

readonly buffer Visibility { uvec2 visibility[]; };
writeonly uniform image2D picture;

const uint THREADS = 64;
// In each turn, the workgroup shades one square of the tile.
const uint TURNS = 4;
const uint PIXELS = TURNS * THREADS;
const uint MOST_FACETS = 48;
// No triangle has this ID, since the visible list is never quite full.
const uint NO_TRIANGLE = NO_INDEX;

// Each pixel's triangle, by turn and thread.
shared uint triangles[PIXELS];
// First, for each hash of a triangle, some pixel that has it. Then, for each pixel that leads, its facet.
shared uint table[PIXELS];
shared uint facet_count;
shared uint facet_triangles[MOST_FACETS];
shared Facet facets[MOST_FACETS];

// From the tile's corner.
ivec2 offset_of(uint turn) { return ivec2(uvec2(turn % 2, turn / 2) * 8 + gl_LocalInvocationID.xy); }

// The triangles of one cluster never collide.
uint hash_of(uint triangle) { return (triangle + (visible_index_of(triangle) * 0x9e3779b9u >> 24)) % PIXELS; }

// Has one pixel of each triangle lead the others, and lists those. Returns the leader of each turn, in a byte.
uint list_triangles(View view, ivec2 corner) {
    uint thread = gl_LocalInvocationIndex, own[TURNS], leaders = 0;
    if (thread == 0) facet_count = 0;
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        uvec2 word = visibility[pixel_index(view.size.x, min(corner + offset_of(turn), view.size - 1))];
        own[turn] = word.y == 0 ? NO_TRIANGLE : word.x;
    }
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        triangles[turn * THREADS + thread] = own[turn];
        table[hash_of(own[turn])] = turn * THREADS + thread;
    }
    barrier();
    // Whichever write won will do. A pixel whose hash went to another triangle leads itself.
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        uint winner = table[hash_of(own[turn])] % PIXELS;
        leaders |= (triangles[winner] == own[turn] ? winner : turn * THREADS + thread) << 8 * turn;
    }
    barrier();
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        if (own[turn] == NO_TRIANGLE || (leaders >> 8 * turn & 0xff) != turn * THREADS + thread) continue;
        uint facet = table[turn * THREADS + thread] = atomicAdd(facet_count, 1);
        if (facet < MOST_FACETS) facet_triangles[facet] = own[turn];
    }
    barrier();
    return leaders;
}

void main() {
    View view = drawn_view;
    uint thread = gl_LocalInvocationIndex;
    ivec2 corner = ivec2(gl_WorkGroupID.xy * SHADING_TILE);
    uint leaders = list_triangles(view, corner);
    bool shares = facet_count <= MOST_FACETS;

    // Both ways run through the same code, so that they give the same bits.
    [[dont_unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        uint own = triangles[turn * THREADS + thread];
        uint decoded = !shares ? own : turn == 0 && thread < facet_count ? facet_triangles[thread] : NO_TRIANGLE;
        Facet facet;
        if (decoded != NO_TRIANGLE) {
            facet = open_facet(find_hit(view, corner + int(SHADING_TILE / 2), decoded));
            if (shares) facets[thread] = facet;
        }
        if (shares) {
            if (turn == 0) barrier();
            facet = facets[min(table[leaders >> 8 * turn & 0xff], MOST_FACETS - 1)];
        }

        ivec2 pixel = corner + offset_of(turn);
        if (any(greaterThanEqual(pixel, view.size))) continue;
        vec3 ray = pixel_ray(view, pixel), color;
        if (own == NO_TRIANGLE) color = expose(background(ray));
        else color = lit_surface(find_surface(moved(facet, vec2(offset_of(turn)) - SHADING_TILE / 2), -ray), -ray);
        imageStore(picture, pixel, vec4(color, 1.0));
    }
}
