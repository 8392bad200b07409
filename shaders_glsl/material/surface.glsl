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

// One of the channels of `texel`, which is left as it is where the map shares the sample of the one before.
float scalar_map(Hit hit, vec4 texels[MAP_COUNT], uint map, uint channel, inout vec4 texel) {
    if (has_map(hit.features, map)) texel = texels[map];
    return (hit.features & 1u << FEATURE_HAS_MAP_SHIFT + map) != 0 ? texel[channel] : 1.0;
}

// `to_eye` decides which side of a double-sided triangle is seen.
Surface find_surface(Hit hit, vec3 to_eye) {
    // The vertices are read before any map, so that the triangle's registers are free by then.
    bool has_normal_map = has_map(hit.features, MAP_NORMAL);
    mat3 frame = tangent_frame(hit, to_eye, has_normal_map, has_normal_map ? uv_set_of(maps[hit.first_map + MAP_NORMAL]) : 0);
    vec3 vertex_color = vec3(1.0);
    if (has_stream(hit.cluster.record, STREAM_COLORS)) {
        mat3 colors;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            colors[corner] = linear_from_srgb(read_color(hit.cluster, hit.corners[corner]).rgb);
        }
        vertex_color = colors * hit.barycentrics;
    }
    vec4 texels[MAP_COUNT] = sample_maps(hit);

    MaterialRecord material = materials[hit.material];
    Surface surface;
    vec2 stored = texels[MAP_NORMAL].xy * 2.0 - 1.0;
    vec3 bump = vec3(mat2(material.normal_axes) * stored, sqrt(max(1.0 - dot(stored, stored), 0.0)));
    surface.normal = normalize_or(has_normal_map ? frame * bump : frame[2], to_eye);
    surface.base_color = material.base_color * vertex_color * texels[MAP_BASE_COLOR].rgb;
    vec4 texel = vec4(1.0);
    surface.occlusion = mix(1.0, scalar_map(hit, texels, MAP_OCCLUSION, 0, texel), material.occlusion_strength);
    surface.roughness = material.roughness * scalar_map(hit, texels, MAP_ROUGHNESS, 1, texel);
    surface.metallic = material.metallic * scalar_map(hit, texels, MAP_METALLIC, 2, texel);
    surface.specular = material.specular * texels[MAP_SPECULAR].r;
    surface.emissive = material.emissive * texels[MAP_EMISSIVE].rgb;
    surface.specular_color = material.specular_color * texels[MAP_SPECULAR_COLOR].rgb;
    surface.is_unlit = (hit.features & FEATURE_UNLIT) != 0;
    return surface;
}
