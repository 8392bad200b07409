// From a hit to the surface there: its normal, and its material with every map applied.
#include "material/hit.glsl"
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

// The inverse transpose, up to a positive factor. Cofactors exist even for a transform that flattens.
mat3 normal_matrix(Placement placement) {
    mat3 m = placement.world_from_grid / placement.scale;
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (placement.is_mirrored ? -1.0 : 1.0);
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-30 ? v * inversesqrt(length_squared) : fallback;
}

// A material's maps mostly share a UV set, so the last one that was read is kept.
struct UvCache {
    uint set;
    Coordinates at;
};

MapRecord open_map(Hit hit, uint kind, inout UvCache uvs) {
    MapRecord map = maps[hit.material.first_map + kind];
    if (uv_set_of(map) != uvs.set) uvs = UvCache(uv_set_of(map), find_coordinates(hit, uv_set_of(map)));
    return map;
}

vec3 color_map(Hit hit, uint kind, inout UvCache uvs) {
    if (!samples_map(hit.material, kind)) return vec3(1.0);
    MapRecord map = open_map(hit, kind, uvs);
    return sample_map(map, POOL_BC7_SRGB, uvs.at, vec4(1.0)).rgb;
}

// One of the channels of `texel`, which is left as it is where the map shares the sample of the one before.
float scalar_map(Hit hit, uint kind, uint channel, inout vec4 texel, inout UvCache uvs) {
    if (samples_map(hit.material, kind)) {
        MapRecord map = open_map(hit, kind, uvs);
        // Spelled out, so that the compiler can drop the two pools that it cannot be.
        uint pool = pool_of(map) == POOL_BC7 ? POOL_BC7 : pool_of(map) == POOL_BC4 ? POOL_BC4 : POOL_R16;
        texel = sample_map(map, pool, uvs.at, vec4(1.0));
    }
    return (hit.material.features & 1u << FEATURE_HAS_MAP_SHIFT + kind) != 0 ? texel[channel] : 1.0;
}

// As in glTF, in the mesh's space. Where the mesh has none, it follows the triangle's UVs.
vec4 find_tangent(Hit hit, vec3 normal, mat2 uv_edges) {
    if (has_stream(hit.cluster.record, STREAM_TANGENTS)) {
        mat3x4 tangents;
        [[unroll]] for (int corner = 0; corner < 3; corner++) tangents[corner] = read_tangent(hit.cluster, hit.corners[corner]);
        vec4 tangent = tangents * hit.barycentrics;
        if (tangent.w != 0.0) return vec4(tangent.xyz, sign(tangent.w));
    }
    mat2x3 edges = mat2x3(hit.grid_positions[1] - hit.grid_positions[0], hit.grid_positions[2] - hit.grid_positions[0]);
    float winding = sign(determinant(uv_edges));
    vec3 along_u = edges * vec2(uv_edges[1].y, -uv_edges[0].y) * winding;
    vec3 up_the_image = edges * vec2(uv_edges[1].x, -uv_edges[0].x) * winding;
    vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3(0.0));
    return vec4(tangent, sign(dot(cross(normal, tangent), up_the_image)));
}

// In the mesh's space, so that the instance's transform, mirrored or stretched, treats bumps as it does real ones.
// MikkTSpace wants the interpolated vectors as they are, without normalising them.
vec3 apply_normal_map(Hit hit, vec3 normal, inout UvCache uvs) {
    if (!samples_map(hit.material, MAP_NORMAL)) return normal;
    MapRecord map = open_map(hit, MAP_NORMAL, uvs);
    vec4 tangent = find_tangent(hit, normal, uvs.at.edges);
    vec2 stored = sample_map(map, POOL_BC5, uvs.at, vec4(0.5)).xy * 2.0 - 1.0;
    vec2 slopes = mat2(hit.material.normal_axes) * stored;
    float outward = sqrt(max(1.0 - dot(stored, stored), 0.0));
    return tangent.xyz * slopes.x + cross(normal, tangent.xyz) * (tangent.w * slopes.y) + normal * outward;
}

// `to_eye` decides which side of a double-sided triangle is seen.
Surface find_surface(Hit hit, vec3 to_eye) {
    MaterialRecord material = hit.material;
    UvCache uvs;
    uvs.set = 0;
    if ((SCENE_MAPS & material.features) != 0) uvs.at = find_coordinates(hit, 0);

    mat3 grid = hit.grid_positions;
    vec3 face_normal = normalize_or(cross(grid[1] - grid[0], grid[2] - grid[0]), vec3(0.0));
    mat3 normals;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        normals[corner] = read_normal(hit.cluster, hit.corners[corner], face_normal);
    }
    vec3 normal = apply_normal_map(hit, normals * hit.barycentrics, uvs);
    mat3 world_from_normal = normal_matrix(hit.placement);
    bool is_back = material.double_sided != 0 && dot(world_from_normal * face_normal, to_eye) < 0.0;

    Surface surface;
    surface.normal = normalize_or(world_from_normal * normal * (is_back ? -1.0 : 1.0), to_eye);
    surface.base_color = material.base_color * color_map(hit, MAP_BASE_COLOR, uvs);
    if (has_stream(hit.cluster.record, STREAM_COLORS)) {
        mat3 colors;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            colors[corner] = linear_from_srgb(read_color(hit.cluster, hit.corners[corner]).rgb);
        }
        surface.base_color *= colors * hit.barycentrics;
    }
    vec4 texel = vec4(1.0);
    surface.occlusion = mix(1.0, scalar_map(hit, MAP_OCCLUSION, 0, texel, uvs), material.occlusion_strength);
    surface.roughness = material.roughness * scalar_map(hit, MAP_ROUGHNESS, 1, texel, uvs);
    surface.metallic = material.metallic * scalar_map(hit, MAP_METALLIC, 2, texel, uvs);
    surface.specular = material.specular * scalar_map(hit, MAP_SPECULAR, 0, texel, uvs);
    surface.emissive = material.emissive * color_map(hit, MAP_EMISSIVE, uvs);
    surface.specular_color = material.specular_color * color_map(hit, MAP_SPECULAR_COLOR, uvs);
    surface.is_unlit = (material.features & FEATURE_UNLIT) != 0;
    return surface;
}
