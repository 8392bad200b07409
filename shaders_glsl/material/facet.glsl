// A triangle, decoded and ready to be interpolated. That is half the work of shading, and the same for all its pixels.
#ifndef FACET_GLSL
#define FACET_GLSL
#include "material/hit.glsl"
#include "shared/color.glsl"

// Those of all the scene's materials. What none of them has costs neither code nor registers.
layout(constant_id = 1) const uint SCENE_TRAITS = 0;

// A shader that composes materials says so before it includes this, and is compiled for their techniques.
#ifdef COMPOSES
layout(constant_id = 4) const uint TECHNIQUES = 0;
#else
const uint TECHNIQUES = 0;
#endif

readonly buffer Maps { MapRecord maps[]; };

const uint WHITE = 0xffffffff;

struct Facet {
    // As from `areas_at`.
    mat3 areas;
    // In the world, on the side that is seen.
    mat3 normals;
    mat3 tangents;
    // `cross(normal, tangent)` times this points up the image.
    float handedness;
    // As the cluster has them, and white where it has none.
    uvec3 colors;
    mat3x2 first_uvs;
    mat3x2 second_uvs;
    // Its factors are read only when they are needed, so that they hold no registers until then.
    uint material;
    uint features;
    uint first_map;
};

// One UV set at a pixel.
struct Coordinates {
    vec2 uv;
    // The changes for a pixel to the right, and for one down.
    mat2 steps;
    // From `uv` to the triangle's middle.
    vec2 inward;
};

bool has_trait(uint trait) { return (SCENE_TRAITS & trait) != 0; }
bool uses(uint technique) { return (TECHNIQUES & technique) != 0; }
bool has_map(uint set_of_maps, uint map) { return has_trait(set_of_maps & 1u << map); }
uint sampled_maps(Facet facet) { return SCENE_TRAITS & facet.features & (1u << MAP_COUNT) - 1; }
bool has_flag(MapRecord map, uint flag) { return has_trait((map.sampling & flag) << TRAIT_FLAGS_SHIFT); }
bool is_mark(Hit hit) { return has_trait(TRAIT_MARKS) && has_stream(hit.piece.cluster.record, STREAM_MARKS); }
bool has_second_uvs() { return has_trait(SAMPLE_SECOND_UV_SET << TRAIT_FLAGS_SHIFT); }

// As in glTF, in the mesh's space. Where the mesh has none, it follows the triangle's UVs.
vec4 find_tangent(Hit hit, mat3 grid, int corner, vec3 normal, mat3x2 uvs) {
    vec4 stored = has_stream(hit.piece.cluster.record, STREAM_TANGENTS) ? read_tangent(hit.piece.cluster, hit.corners[corner]) : vec4(0.0);
    if (has_moved(hit.piece)) stored = unpack_vector(shapes[moved_slots(hit.piece) + hit.corners[corner]].w);
    if (stored.w != 0.0) return stored;
    mat2 uv_edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    mat2x3 edges = mat2x3(grid[1] - grid[0], grid[2] - grid[0]);
    float winding = sign(determinant(uv_edges));
    vec3 along_u = edges * vec2(uv_edges[1].y, -uv_edges[0].y) * winding;
    vec3 up_the_image = edges * vec2(uv_edges[1].x, -uv_edges[0].x) * winding;
    vec3 tangent = along_u - normal * dot(normal, along_u);
    return vec4(tangent, sign(dot(cross(normal, tangent), up_the_image)));
}

vec3 find_normal(Hit hit, int corner, vec3 face_normal) {
    if (!has_moved(hit.piece)) return read_normal(hit.piece.cluster, hit.corners[corner], face_normal);
    vec4 posed = unpack_vector(shapes[hit.piece.posed + hit.corners[corner]].w);
    return posed.w != 0.0 ? posed.xyz : face_normal;
}

// They are those of the surface before it is displaced. Its maps, or else its heights, then tilt the normal.
void find_directions(Hit hit, inout Facet facet) {
    mat3 grid = is_displaced(hit.piece) ? positions_in(hit, hit.piece.posed) : hit.grid_positions, m = hit.placement.world_from_grid / hit.placement.scale;
    float mirror = hit.placement.is_mirrored ? -1.0 : 1.0;
    // With y down, a triangle whose front is seen has a negative area.
    vec3 w = vec3(hit.clip_positions[0].w, hit.clip_positions[1].w, hit.clip_positions[2].w);
    bool is_back = dot(facet.areas[0], w) * mirror > 0.0 != (drawn_view.is_mirrored != 0);
    float side = materials[facet.material].double_sided != 0 && is_back && !is_mark(hit) ? -1.0 : 1.0;
    // The inverse transpose, up to a positive factor. Cofactors exist even for a transform that flattens.
    mat3 world_from_normal = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (mirror * side);

    vec3 face_normal = normalize_or(cross(grid[1] - grid[0], grid[2] - grid[0]), vec3(0.0));
    mat3 normals;
    [[unroll]] for (int corner = 0; corner < 3; corner++) normals[corner] = find_normal(hit, corner, face_normal);
    facet.normals = world_from_normal * normals;
    facet.tangents = mat3(0.0);
    facet.handedness = 0.0;
    bool is_composed = uses(TECHNIQUE_ANY) && (facet.features & FEATURE_COMPOSED) != 0;
    if (is_composed ? !uses(TECHNIQUE_UVS) || (facet.features & FEATURE_TANGENTS) == 0 : !has_map(facet.features, MAP_NORMAL)) return;

    bool is_second = is_composed ? has_second_uvs() && (facet.features & FEATURE_TANGENTS_OF_SECOND_SET) != 0
                                 : has_flag(maps[facet.first_map + MAP_NORMAL], SAMPLE_SECOND_UV_SET);
    mat3x2 uvs = is_second ? facet.second_uvs : facet.first_uvs;
    // From behind, a bump is a dent. But parallax sinks below the side that is seen, so its normals must not be turned over.
    bool has_relief = uses(TECHNIQUE_PARALLAX) && (facet.features >> FEATURE_VARIANT_SHIFT & TECHNIQUE_PARALLAX) != 0;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        vec4 tangent = find_tangent(hit, grid, corner, normals[corner], uvs);
        // MikkTSpace wants unit vectors at the corners, and the interpolated ones as they are.
        facet.normals[corner] = normalize_or(facet.normals[corner], vec3(0.0));
        facet.tangents[corner] = normalize_or(m * tangent.xyz, vec3(0.0)) * (has_relief ? 1.0 : side);
        facet.handedness += tangent.w;
    }
    facet.handedness = sign(facet.handedness) * mirror * side;
}

// As `areas_at`, for a point or a line. A line is the edge of a triangle whose third corner lies infinitely far to its side.
mat3 mark_areas(Hit hit) {
    mat3x4 clip = hit.clip_positions;
    vec2 side = cross(clip[0].xyw, clip[1].xyw).xy;
    if (hit.corners.x == hit.corners.y || side == vec2(0.0)) return mat3(vec3(1.0, 0.0, 0.0), vec3(0.0), vec3(0.0));
    clip[2] = vec4(side / max_of(abs(side)), 0.0, 0.0);
    return mat3(vec3(1.0, 0.0, 0.0), vec3(0.0, 1.0, 0.0), vec3(0.0)) * areas_at(clip, hit.point);
}

// For the hit's pixel. `moved` gives it for any other nearby.
Facet open_facet(Hit hit) {
    Facet facet;
    facet.areas = is_mark(hit) ? mark_areas(hit) : areas_at(hit.clip_positions, hit.point);
    facet.material = material_index(hit.instance, read_material_slot(hit.piece, hit.triangle));
    facet.features = materials[facet.material].features | (has_stream(hit.piece.cluster.record, STREAM_SMALL_ISLANDS) ? FEATURE_SMALL_ISLANDS : 0);
    facet.features |= (hit.instance.materials & INSTANCE_NO_DECALS) != 0 ? FEATURE_NO_DECALS : 0;
    facet.first_map = materials[facet.material].first_map;
    facet.first_uvs = uses(TECHNIQUE_UVS) || sampled_maps(facet) != 0 ? read_uvs(hit.piece.cluster, hit.corners, 0) : mat3x2(0.0);
    facet.second_uvs = has_second_uvs() ? read_uvs(hit.piece.cluster, hit.corners, 1) : mat3x2(0.0);
    facet.colors = uvec3(WHITE);
    if (has_stream(hit.piece.cluster.record, STREAM_COLORS)) {
        [[unroll]] for (int corner = 0; corner < 3; corner++) facet.colors[corner] = read_color(hit.piece.cluster, hit.corners[corner]);
    }
    find_directions(hit, facet);
    if (is_patch(hit.piece)) facet.areas = hit.spread * facet.areas;
    // As glTF has it, a mark without a normal is unlit.
    if (is_mark(hit) && facet.normals[0] == vec3(0.0)) facet.features |= FEATURE_UNLIT;
    return facet;
}

Facet moved(Facet facet, vec2 pixels) {
    facet.areas[0] += facet.areas[1] * pixels.x + facet.areas[2] * pixels.y;
    return facet;
}

// Blended in linear light.
vec3 vertex_color(Facet facet, vec3 weights) {
    if ((facet.colors.x & facet.colors.y & facet.colors.z) == WHITE) return vec3(1.0);
    mat3 colors;
    [[unroll]] for (int corner = 0; corner < 3; corner++) colors[corner] = linear_from_srgb(unpackUnorm4x8(facet.colors[corner]).rgb);
    return colors * weights;
}

float vertex_alpha(Facet facet, vec3 weights) { return dot(vec3(facet.colors >> 24), weights) / 255.0; }

// Coarse mips blend an atlas's small islands with their neighbours, which lie anywhere on the surface. So a triangle
// of a few pixels samples a copy of itself that is shrunk about its incentre, until the filter stays inside it.
void keep_within_island(inout vec2 weights, inout mat2 weight_steps, float texels_a_pixel) {
    // In pixels: how far a trilinear sample reaches, and the inradius from which a triangle is left as it is.
    const float REACH = 1.5, LARGE = 8.0;
    mat2 gradients = transpose(weight_steps);
    vec3 steepness = vec3(length(gradients[0] + gradients[1]), length(gradients[0]), length(gradients[1]));
    float inradius = 1.0 / max(sum_of(steepness), 1e-20);
    // A texture that is magnified has the padding for its filter.
    float need = clamp(texels_a_pixel - 1.0, 0.0, 1.0) * clamp(2.0 - 2.0 * inradius / LARGE, 0.0, 1.0);
    weights = mix(weights, steepness.yz * inradius, need * min(REACH / inradius, 1.0));
    weight_steps *= mix(1.0, clamp(inradius / REACH, 1.0 / 64.0, 1.0), need);
}

// How the `weights` of the second and the third corner change for a pixel. The quotient rule gives that exactly.
mat2 weight_steps_of(mat3 areas, vec2 weights) {
    float area = sum_of(areas[0]);
    // A triangle that is seen edge on gets the coarsest mip.
    return mat2(areas[1].yz - weights * sum_of(areas[1]), areas[2].yz - weights * sum_of(areas[2])) * (abs(area) > 1e-30 ? 1.0 / area : 1e30);
}

// `side` is that of the image, in texels.
Coordinates find_coordinates(Facet facet, bool is_second, float side) {
    vec2 weights = barycentrics_of(facet.areas[0]).yz;
    mat2 weight_steps = weight_steps_of(facet.areas, weights);

    mat3x2 uvs = is_second ? facet.second_uvs : facet.first_uvs;
    mat2 edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    if ((facet.features & FEATURE_SMALL_ISLANDS) != 0 && !is_second) {
        mat2 steps = edges * weight_steps;
        keep_within_island(weights, weight_steps, max(length(steps[0]), length(steps[1])) * side);
    }
    return Coordinates(uvs[0] + edges * weights, edges * weight_steps, edges * (1.0 / 3.0 - weights));
}

// A UDIM set that starts with a gap has no size here.
float side_of(MapRecord map) { return map.tile.size.x > 0 ? map.tile.size.x : 4096; }

Coordinates find_coordinates(Facet facet, MapRecord map) { return find_coordinates(facet, has_flag(map, SAMPLE_SECOND_UV_SET), side_of(map)); }

uint material_of(uint triangle_id) {
    uvec2 entry = visible[visible_index_of(triangle_id)];
    return material_index(instances[instance_of(entry.x)], read_material_slot(open_piece(entry), triangle_of(triangle_id)));
}

#endif
