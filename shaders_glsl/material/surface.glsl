// From a pixel of the visibility buffer back to the surface under it.
#include "shared/scene.glsl"
#include "shared/cluster.glsl"
#include "shared/visibility.glsl"
#include "shared/color.glsl"

readonly buffer Visible { uvec2 visible[]; };

// The triangle under a pixel, and the place on it.
struct Hit {
    uvec2 entry;
    uint triangle;
    InstanceRecord instance;
    Placement placement;
    OpenCluster cluster;
    uvec3 corners;
    mat3 grid_positions;
    mat3x4 clip_positions;
    vec3 barycentrics;
};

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

float cross_2d(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }

// A pixel's centre, measured from the view's.
vec2 from_center(View view, ivec2 pixel) { return vec2(pixel - view.center) + 0.5; }

// Seen along the pixel's ray, each corner's weight is the area opposite to it. Staying homogeneous makes that
// perspective-correct, and right for corners behind the eye. (Olano and Greer, 1997.)
vec3 barycentrics_at(mat3x4 clip, vec2 point) {
    vec2 a = clip[0].xy - point * clip[0].w, b = clip[1].xy - point * clip[1].w, c = clip[2].xy - point * clip[2].w;
    vec3 areas = vec3(cross_2d(b, c), cross_2d(c, a), cross_2d(a, b));
    // Snapping lets a pixel lie just outside its triangle, and a sliver would extrapolate wildly.
    vec3 weights = max(areas.x + areas.y + areas.z < 0.0 ? -areas : areas, 1e-30);
    return weights / (weights.x + weights.y + weights.z);
}

Hit find_hit(View view, ivec2 pixel, uint triangle_id) {
    Hit hit;
    hit.entry = visible[visible_index_of(triangle_id)];
    hit.triangle = triangle_of(triangle_id);
    hit.instance = instances[instance_of(hit.entry.x)];
    hit.placement = place(view, hit.instance);
    hit.cluster = open_cluster(cluster_of(hit.entry));
    hit.corners = read_triangle(hit.cluster, hit.triangle);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        hit.grid_positions[corner] = read_position(hit.cluster, hit.corners[corner]);
        hit.clip_positions[corner] = to_clip(view.clip_from_world, to_world(hit.placement, hit.grid_positions[corner]));
    }
    hit.barycentrics = barycentrics_at(hit.clip_positions, from_center(view, pixel));
    return hit;
}

// The inverse transpose, up to a positive factor. Cofactors exist even for a transform that flattens.
mat3 normal_matrix(Placement placement) {
    mat3 m = placement.world_from_grid / placement.scale;
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (placement.is_mirrored ? -1.0 : 1.0);
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-30 ? v * inversesqrt(length_squared) : fallback;
}

// `to_eye` decides which side of a double-sided triangle is seen.
Surface find_surface(Hit hit, vec3 to_eye) {
    mat3 grid = hit.grid_positions;
    vec3 face_normal = normalize_or(cross(grid[1] - grid[0], grid[2] - grid[0]), vec3(0.0));
    mat3 normals;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        normals[corner] = read_normal(hit.cluster, hit.corners[corner], face_normal);
    }
    mat3 world_from_normal = normal_matrix(hit.placement);
    MaterialRecord material = materials[material_index(hit.instance, read_material_slot(hit.cluster, hit.triangle))];
    bool is_back = material.double_sided != 0 && dot(world_from_normal * face_normal, to_eye) < 0.0;
    vec3 normal = normalize_or(world_from_normal * (normals * hit.barycentrics) * (is_back ? -1.0 : 1.0), to_eye);

    vec3 base_color = material.base_color;
    if (has_stream(hit.cluster.record, STREAM_COLORS)) {
        mat3 colors;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            colors[corner] = linear_from_srgb(read_color(hit.cluster, hit.corners[corner]).rgb);
        }
        base_color *= colors * hit.barycentrics;
    }
    return Surface(normal, base_color, material.metallic, material.roughness, material.emissive, 1.0, 1.0, vec3(1.0), false);
}
