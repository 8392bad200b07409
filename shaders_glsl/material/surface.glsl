// From a hit to the surface there: its normal, and its material with every map applied.
#include "material/hit.glsl"
#include "material/tangent_frame.glsl"
#include "material/virtual_texture.glsl"
#include "shared/color.glsl"

struct Surface {
    vec3 normal;
    vec3 base_color;
    float metallic;
    float roughness;
    vec3 emissive;
    // The share of the sky's light that arrives.
    float occlusion;
    // As in KHR_materials_specular.
    float specular;
    vec3 specular_color;
    bool is_unlit;
};

// A material's maps mostly share a UV set and a layout, so the last of each that was worked out is kept.
struct MapCache {
    uint set;
    Coordinates at;
    uint map_layout;
    Lookup lookup;
};

MapCache open_first_map(Hit hit) {
    MapRecord map = maps[hit.material.first_map + findLSB(sampled_maps(hit.material))];
    Coordinates at = find_coordinates(hit, uv_set_of(map));
    return MapCache(uv_set_of(map), at, layout_of(map), look_up(map, at));
}

MapRecord open_map(Hit hit, uint kind, inout MapCache cache) {
    MapRecord map = maps[hit.material.first_map + kind];
    if ((SCENE_MAPS & FEATURE_MIXED_LAYOUTS) != 0 && layout_of(map) != cache.map_layout) {
        if (uv_set_of(map) != cache.set) cache.at = find_coordinates(hit, cache.set = uv_set_of(map));
        cache.map_layout = layout_of(map);
        cache.lookup = look_up(map, cache.at);
    }
    return map;
}

vec3 color_map(Hit hit, uint kind, inout MapCache cache) {
    if (!samples_map(hit.material, kind)) return vec3(1.0);
    MapRecord map = open_map(hit, kind, cache);
    return sample_map(map, POOL_BC7_SRGB, cache.lookup, vec4(1.0)).rgb;
}

// One of the channels of `texel`, which is left as it is where the map shares the sample of the one before.
float scalar_map(Hit hit, uint kind, uint channel, inout vec4 texel, inout MapCache cache) {
    if (samples_map(hit.material, kind)) {
        MapRecord map = open_map(hit, kind, cache);
        // Spelled out, so that the compiler can drop the two pools that it cannot be.
        uint pool = pool_of(map) == POOL_BC7 ? POOL_BC7 : pool_of(map) == POOL_BC4 ? POOL_BC4 : POOL_R16;
        texel = sample_map(map, pool, cache.lookup, vec4(1.0));
    }
    return (hit.material.features & 1u << FEATURE_HAS_MAP_SHIFT + kind) != 0 ? texel[channel] : 1.0;
}

// In tangent space.
vec3 normal_map(Hit hit, inout MapCache cache) {
    MapRecord map = open_map(hit, MAP_NORMAL, cache);
    vec2 stored = sample_map(map, POOL_BC5, cache.lookup, vec4(0.5)).xy * 2.0 - 1.0;
    return vec3(mat2(hit.material.normal_axes) * stored, sqrt(max(1.0 - dot(stored, stored), 0.0)));
}

// `to_eye` decides which side of a double-sided triangle is seen.
Surface find_surface(Hit hit, vec3 to_eye) {
    MaterialRecord material = hit.material;
    Surface surface;
    // The vertices are read before any map, so that the triangle's registers are free by then.
    bool has_normal_map = samples_map(material, MAP_NORMAL);
    mat3 frame = tangent_frame(hit, to_eye, has_normal_map, has_normal_map ? uv_set_of(maps[material.first_map + MAP_NORMAL]) : 0);
    surface.base_color = vec3(1.0);
    if (has_stream(hit.cluster.record, STREAM_COLORS)) {
        mat3 colors;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            colors[corner] = linear_from_srgb(read_color(hit.cluster, hit.corners[corner]).rgb);
        }
        surface.base_color = colors * hit.barycentrics;
    }

    MapCache cache;
    if (sampled_maps(material) != 0) cache = open_first_map(hit);
    surface.base_color *= material.base_color * color_map(hit, MAP_BASE_COLOR, cache);
    surface.normal = normalize_or(has_normal_map ? frame * normal_map(hit, cache) : frame[2], to_eye);
    vec4 texel = vec4(1.0);
    surface.occlusion = mix(1.0, scalar_map(hit, MAP_OCCLUSION, 0, texel, cache), material.occlusion_strength);
    surface.roughness = material.roughness * scalar_map(hit, MAP_ROUGHNESS, 1, texel, cache);
    surface.metallic = material.metallic * scalar_map(hit, MAP_METALLIC, 2, texel, cache);
    surface.specular = material.specular * scalar_map(hit, MAP_SPECULAR, 0, texel, cache);
    surface.emissive = material.emissive * color_map(hit, MAP_EMISSIVE, cache);
    surface.specular_color = material.specular_color * color_map(hit, MAP_SPECULAR_COLOR, cache);
    surface.is_unlit = (material.features & FEATURE_UNLIT) != 0;
    return surface;
}
