// The facets of one tile of the picture, for a workgroup.
//
// It finds the triangles that the tile shows and has a thread decode each of them. In a tile with too many triangles for
// that, each pixel decodes its own.
#include "material/facet.glsl"

layout(local_size_x = 128) in;

const ivec2 TILE_SIZE = ivec2(SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT);
const uint THREADS = gl_WorkGroupSize.x;
const uint TURNS = SHADING_TILE_WIDTH * SHADING_TILE_HEIGHT / THREADS;
// NVIDIA's driver runs only as many workgroups at once as fit in 64 KiB of shared memory, and saves registers to suit
// them. Below 8 KiB that is 80 registers instead of 92.
const uint MOST_FACETS = 28;
const uint BUCKETS = 512;
// No triangle has this ID, since the visible list is never quite full.
const uint NO_TRIANGLE = NO_INDEX;

// By its hash, a triangle of the tile; and in the end, that triangle's facet.
shared uint buckets[BUCKETS];
shared bool has_collision;
shared uint facet_count;
shared uint facet_triangles[MOST_FACETS];
shared uvec4 facets[10][MOST_FACETS];
shared vec2 second_uvs[3][MOST_FACETS];

// From the tile's corner. Each 32 threads take 8 x 4 pixels.
ivec2 offset_of(uint turn) {
    uint index = turn * THREADS + gl_LocalInvocationIndex, across = SHADING_TILE_WIDTH / 8;
    return ivec2(index / 32 % across * 8 + index % 8, index / 32 / across * 4 + index / 8 % 4);
}

// The shader says which triangle it wants at a pixel of the picture, if any.
uint triangle_at(ivec2 pixel);

// The triangles of one cluster never collide.
uint hash_of(uint triangle) { return (triangle + (visible_index_of(triangle) * 0x9e3779b9u >> 22)) % BUCKETS; }

// Returns whether they fit.
bool list_triangles(ivec2 corner) {
    uint thread = gl_LocalInvocationIndex, own[TURNS];
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) own[turn] = triangle_at(min(corner + offset_of(turn), drawn_view.size - 1));
    for (uint bucket = thread; bucket < BUCKETS; bucket += THREADS) buckets[bucket] = NO_TRIANGLE;
    if (thread == 0) has_collision = false, facet_count = 0;
    barrier();
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) if (own[turn] != NO_TRIANGLE) buckets[hash_of(own[turn])] = own[turn];
    barrier();
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        if (own[turn] != NO_TRIANGLE && buckets[hash_of(own[turn])] != own[turn]) has_collision = true;
    }
    barrier();
    for (uint bucket = thread; bucket < BUCKETS; bucket += THREADS) {
        if (buckets[bucket] == NO_TRIANGLE) continue;
        uint facet = atomicAdd(facet_count, 1);
        if (facet < MOST_FACETS) facet_triangles[facet] = buckets[bucket];
        buckets[bucket] = facet;
    }
    barrier();
    return !has_collision && facet_count <= MOST_FACETS;
}

void store_facet(uint index, Facet facet) {
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        facets[corner][index] = uvec4(floatBitsToUint(facet.areas[corner]), facet.colors[corner]);
        facets[3 + corner][index] = floatBitsToUint(vec4(facet.normals[corner], facet.first_uvs[corner].x));
        facets[6 + corner][index] = floatBitsToUint(vec4(facet.tangents[corner], facet.first_uvs[corner].y));
        if (has_second_uvs()) second_uvs[corner][index] = facet.second_uvs[corner];
    }
    facets[9][index] = uvec4(facet.material, facet.features, facet.first_map, floatBitsToUint(facet.handedness));
}

Facet load_facet(uint index) {
    Facet facet;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        uvec4 areas = facets[corner][index];
        vec4 normal = uintBitsToFloat(facets[3 + corner][index]), tangent = uintBitsToFloat(facets[6 + corner][index]);
        facet.areas[corner] = uintBitsToFloat(areas.xyz), facet.normals[corner] = normal.xyz, facet.tangents[corner] = tangent.xyz;
        facet.colors[corner] = areas.w;
        facet.first_uvs[corner] = vec2(normal.w, tangent.w);
        facet.second_uvs[corner] = has_second_uvs() ? second_uvs[corner][index] : vec2(0.0);
    }
    uvec4 words = facets[9][index];
    facet.material = words.x, facet.features = words.y, facet.first_map = words.z, facet.handedness = uintBitsToFloat(words.w);
    return facet;
}

// Returns whether the pixels share them.
bool open_tile(ivec2 corner) {
    bool shares = list_triangles(corner);
    uint thread = gl_LocalInvocationIndex;
    if (shares && thread < facet_count) store_facet(thread, open_facet(find_hit(drawn_view, corner + TILE_SIZE / 2, facet_triangles[thread])));
    barrier();
    return shares;
}

// A pixel's own is decoded from the tile's middle too, so that both ways round alike.
Facet facet_at(ivec2 corner, bool shares, ivec2 pixel, uint triangle) {
    ivec2 middle = corner + TILE_SIZE / 2;
    return moved(shares ? load_facet(buckets[hash_of(triangle)]) : open_facet(find_hit(drawn_view, middle, triangle)), pixel - middle);
}
