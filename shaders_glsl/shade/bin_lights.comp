#version 460
// Finds the lights that can reach each tile's surfaces, a workgroup for each tile.
//
// A tile's range of distances is cut into 32 slices, so that the gap behind an outline catches no lights.
// (Harada, "A 2.5D Culling for Forward+", 2012.)
#include "shared/prelude.glsl"
#include "shared/screen.glsl"
#include "shared/layers.glsl"
#include "shade/light_tiles.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

readonly buffer Lights { LightRecord lights[]; };
writeonly buffer LightTiles { uint light_tiles[]; };

const ivec2 THREADS = ivec2(gl_WorkGroupSize.xy), TURNS = int(LIGHT_TILE) / THREADS;

// The depths' bits.
shared uint nearest, farthest;
shared uint slices;
shared uint words[MOST_LIGHTS / 32];

uint slice_of(float distance, vec2 range) { return uint(clamp((distance - range.x) / max(range.y - range.x, 1e-30) * 32.0, 0.0, 31.0)); }

// Returns the least and the greatest bits of a thread's surfaces, and their slices in `range`.
uvec3 survey(ivec2 corner, vec2 range) {
    uvec3 found = uvec3(~0u, 0, 0);
    for (int turn = 0; turn < TURNS.x * TURNS.y; turn++) {
        ivec2 pixel = min(corner + ivec2(gl_LocalInvocationID.xy) + THREADS * ivec2(turn % TURNS.x, turn / TURNS.x), drawn_view.size - 1);
        for (uvec3 layer = uvec3(word_at(pixel), first_link(pixel));; layer = layers[layer.z - 1]) {
            if (layer.y != 0) found = uvec3(min(found.x, layer.y), max(found.y, layer.y), found.z | 1u << slice_of(along_axis(uintBitsToFloat(layer.y)), range));
            if (layer.z == 0) break;
        }
    }
    return found;
}

bool reaches(vec4 sphere, ivec2 corner, vec2 range) {
    mat4 rows = transpose(drawn_view.clip_from_world);
    [[unroll]] for (int side = 0; side < 4; side++) {
        float edge = corner[side & 1] - drawn_view.center[side & 1] + (side < 2 ? 0 : int(LIGHT_TILE));
        vec4 plane = (rows[side & 1] - edge * rows[3]) * (side < 2 ? 1.0 : -1.0);
        if (dot(plane, vec4(sphere.xyz, 1.0)) < -sphere.w * length(plane.xyz)) return false;
    }
    vec2 span = dot(sphere.xyz, shading.forward) + vec2(-sphere.w, sphere.w);
    return span.x <= range.y && span.y >= range.x && (~0u << slice_of(span.x, range) & ~0u >> 31 - slice_of(span.y, range) & slices) != 0;
}

void main() {
    uint thread = gl_LocalInvocationIndex;
    ivec2 tile = ivec2(gl_WorkGroupID.xy), corner = tile * int(LIGHT_TILE);
    if (thread == 0) nearest = 0, farthest = ~0u, slices = 0;
    words[thread] = 0;
    barrier();
    uvec2 own = survey(corner, vec2(0.0)).xy;
    atomicMin(farthest, own.x), atomicMax(nearest, own.y);
    barrier();
    vec2 range = vec2(along_axis(uintBitsToFloat(nearest)), along_axis(uintBitsToFloat(farthest)));
    if (nearest != 0) atomicOr(slices, survey(corner, range).z);
    barrier();
    // Read before the loop. On Mesa 22's lavapipe, a thread that leaves it before others loses what its head has loaded.
    uint light_count = nearest != 0 ? shading.light_count : 0;
    for (uint light = thread; light < light_count; light += THREADS.x * THREADS.y) {
        if (lights[light].range == 0.0 || reaches(lights[light].sphere, corner, range)) atomicOr(words[light / 32], 1u << light % 32);
    }
    barrier();
    uint first = first_light_word(tile);
    if (thread < light_words()) light_tiles[first + LIGHT_SUMMARY_WORDS + thread] = words[thread];
    if (thread < LIGHT_SUMMARY_WORDS) {
        uint summary = 0;
        for (uint word = 0; word < 32; word++) summary |= uint(words[thread * 32 + word] != 0) << word;
        light_tiles[first + thread] = summary;
    }
}
