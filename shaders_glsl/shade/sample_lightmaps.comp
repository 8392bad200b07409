#version 460
// Finds the baked light on each pixel's opaque surface, and notes the pages that it needs.
//
// It is a pass of its own, so that shading pays no registers for it. `maps` are those of the lightmaps here.
#include "shared/prelude.glsl"
#include "shared/lightmap_records.glsl"
#include "material/facet.glsl"
#include "material/virtual_texture.glsl"
#include "material/wanted_pages.glsl"
#include "shared/screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

readonly buffer Lightmaps { LightmapRecord lightmaps[]; };
// Four half floats for each pixel: the light, and 1 if there is a lightmap.
writeonly buffer BakedLight { uvec2 baked_light[]; };
uniform sampler2DArray bc6h_pool;

layout(push_constant) uniform Constants {
    // In each square of `stride` pixels a side, the one at `jitter` gives feedback. None does at 0.
    ivec2 jitter;
    int stride;
    uint record_count;
};

const float LARGEST_HALF = 65504.0;

// On the second UV set, or on the only one.
Coordinates lightmap_coordinates(Hit hit) {
    Facet facet;
    facet.areas = is_mark(hit) ? mark_areas(hit) : areas_at(hit.clip_positions, hit.point);
    if (is_patch(hit.piece)) facet.areas = hit.spread * facet.areas;
    facet.second_uvs = read_uvs(hit.piece.cluster, hit.corners, uint(has_stream(hit.piece.cluster.record, STREAM_UV1)));
    facet.first_uvs = facet.second_uvs;
    facet.features = 0;
    return find_coordinates(facet, true, 0.0);
}

// The mean of the footprint's taps, in the finest level from `level` on that is resident.
vec3 read_level(MapRecord map, Footprint footprint, int level) {
    uint entry;
    Spot spot = find_resident(map, footprint, level, entry);
    vec3 sum = vec3(0.0);
    for (int index = 0; index < footprint.taps; index++) {
        sum += textureLod(bc6h_pool, place_in_pool(entry, spot.first + spot.stride * index), 0.0).rgb;
    }
    return sum / footprint.taps;
}

vec4 light_at(ivec2 pixel) {
    uvec2 word = word_at(pixel);
    if (word.y == 0) return vec4(0.0);
    uint instance = instance_of(visible[visible_index_of(word.x)].x);
    if (instance >= record_count || lightmaps[instance].link == 0) return vec4(0.0);

    uint index = lightmaps[instance].link - 1;
    MapRecord map = maps[index];
    Hit hit = find_hit(drawn_view, pixel, word.x);
    Footprint footprint = find_footprint(map, lightmap_coordinates(hit));
    if (stride != 0 && pixel % stride == jitter) want(1, index, 1, footprint, urgency_at(hit.point));

    float lod = biased_lod(footprint);
    vec3 light = read_level(map, footprint, int(lod));
    if (fract(lod) > 0.0) light = mix(light, read_level(map, footprint, int(lod) + 1), fract(lod));
    return vec4(min(light * lightmaps[instance].intensity, LARGEST_HALF), 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, drawn_view.size))) return;
    vec4 light = light_at(pixel);
    baked_light[pixel_index(drawn_view.size.x, pixel)] = uvec2(packHalf2x16(light.rg), packHalf2x16(light.ba));
}
