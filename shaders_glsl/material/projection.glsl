// How a layer's maps lie on a surface: by its UVs or along three axes, and in either case perhaps in hexagonal tiles.
// That makes up to nine projections, of which a pixel samples those that have weight.
#ifndef PROJECTION_GLSL
#define PROJECTION_GLSL

#include "material/locus.glsl"
#include "material/normal_blend.glsl"
#include "material/dithered_mips.glsl"
#include "material/wanted_pages.glsl"

#define LAYER recipes[locus.recipe].layers[layer]

// A shader for the ground favours the projection from above by this factor.
#ifndef UPWARD
#define UPWARD 1.0
#endif
// It may also take only one projection, by lot, and leave the blending to anti-aliasing.
#ifndef DRAWS_LOTS
#define DRAWS_LOTS false
#endif

const uint HEIGHT_POOLS = TECHNIQUES >> TECHNIQUE_HEIGHT_POOLS_SHIFT & 7;
// A corner of the honeycomb with less than this share of the strongest one's weight is left out.
const float HEX_CUTOFF = 0.02;

// Goes through the projections of one layer.
struct ProjectionWalk {
    uint flags;
    // For a triplanar layer, in its space.
    vec3 position;
    mat2x3 steps;
    vec3 normal;
    // Of the axes that are still to come.
    vec3 axis_weights;
    // Of the corners that are still to come on this axis.
    vec3 corner_weights;
    uint axis;
    float axis_weight;
    // From 0 to 1.
    float lot;
};

struct Projection {
    Coordinates at;
    // What `at` leaves out of the world, in anchors.
    ivec2 anchor;
    // Widens the footprint.
    float blur;
    float weight;
    // The cosine and the sine of the turn of its hexagon.
    vec2 turn;
};

bool is_triplanar(uint flags) { return uses(TECHNIQUE_TRIPLANAR) && (!uses(TECHNIQUE_UVS) || (flags & LAYER_TRIPLANAR) != 0); }
bool is_in_object_space(uint flags) { return uses(TECHNIQUE_OBJECT_SPACE) && (flags & LAYER_OBJECT_SPACE) != 0; }
bool is_hex_tiled(uint flags) { return uses(TECHNIQUE_HEX) && (flags & LAYER_HEX) != 0; }
bool is_on_second_set(uint flags) { return has_second_uvs() && (flags & LAYER_SECOND_UV_SET) != 0; }

ProjectionWalk begin_projections(Locus locus, uint layer, bool may_be_hex) {
    uint flags = LAYER.flags & (may_be_hex ? ~0u : ~LAYER_HEX);
    ProjectionWalk walk = ProjectionWalk(flags, from_anchor(locus.position), locus.steps, locus.normal, vec3(1.0, 0.0, 0.0), vec3(0.0), 0, 0.0, fract(2.0 * locus.noise));
    if (!is_triplanar(flags)) return walk;
    if (is_in_object_space(flags)) {
        Placement placement = place(drawn_view, instances[locus.instance]);
        vec4 grid = meshes[instances[locus.instance].mesh].grid;
        mat3 mesh_from_world = grid_from_world(placement) * grid.w;
        walk.position = mesh_from_world * (locus.position - placement.translation) + grid.xyz;
        walk.steps = mesh_from_world * locus.steps;
        walk.normal = normalize(locus.normal * placement.world_from_grid / placement.scale);
    }
    vec3 facing = abs(walk.normal) * vec3(1.0, UPWARD, 1.0);
    walk.axis_weights = vec3(greaterThanEqual(facing, vec3(max_of(facing) * LAYER.least_facing)));
    if (sum_of(walk.axis_weights) != 1.0) {
        walk.axis_weights = sharpened(facing, LAYER.sharpness, LAYER.cutoff, (flags & LAYER_TWO_PROJECTIONS) != 0 || locus.effort < 1.0);
    }
    return walk;
}

// The next of three that has any weight. By lot it is the only one, and comes as often as it is heavy.
uint take_weight(inout vec3 weights, out float weight, inout float lot) {
    if (!DRAWS_LOTS) return take_weight(weights, weight);
    uint index = lot < weights.x ? 0 : lot < weights.x + weights.y || weights.z == 0.0 ? uint(weights.y > 0.0) : 2;
    weight = index == 0 ? weights.x : index == 1 ? weights.y : weights.z;
    // Its place within that share is as good as a new one.
    lot = max(lot - (index == 0 ? 0.0 : index == 1 ? weights.x : 1.0 - weights.z), 0.0) / weight, weights = vec3(0.0);
    return index;
}

mat2x3 image_axes(ProjectionWalk walk) { return image_axes(walk.normal, walk.axis); }

mat2 rotation_by(vec2 turn) { return mat2(turn.x, turn.y, -turn.y, turn.x); }

// The middles of the hexagons are the corners of a lattice of triangles. Each shows the texture from a place and at an
// angle of its own. (Mikkelsen, "Practical Real-Time Hex-Tiling", 2022.)
void enter_hexagon(Locus locus, uint layer, inout ProjectionWalk walk, inout Projection projection) {
    const mat2 SKEW = mat2(1.0, 0.0, -0.57735027, 1.15470054), UNSKEW = mat2(1.0, 0.0, 0.5, 0.8660254);
    mat2 axes = mat2(LAYER.axes), lattice = SKEW * axes * LAYER.hex_cells;
    vec2 point = lattice * projection.at.uv;
    ivec2 cell = ivec2(0);
    if (projection.anchor != ivec2(0)) {
        int64_t x = phase_of(transpose(lattice)[0], projection.anchor), y = phase_of(transpose(lattice)[1], projection.anchor);
        point += vec2(fraction_of(x), fraction_of(y)), cell = ivec2(whole_of(x), whole_of(y));
    }
    cell += ivec2(floor(point)), point = fract(point);
    float rest = 1.0 - point.x - point.y;
    if (walk.corner_weights == vec3(0.0)) {
        walk.corner_weights = sharpened(vec3(abs(rest), rest < 0.0 ? 1.0 - point.yx : point), LAYER.hex_sharpness, HEX_CUTOFF, false);
    }
    float weight;
    uint index = take_weight(walk.corner_weights, weight, walk.lot);
    ivec2 corner = index == 0 ? ivec2(rest < 0.0) : ivec2(index == 1, index == 2);
    uint bits = hash_of(ivec3(cell + corner, walk.axis), layer);
    bits ^= bits >> 16;
    vec3 random = vec3(uvec3(bits >> 22, bits >> 12, bits >> 2) & 1023) / 1023.0;
    float angle = (2.0 * random.z - 1.0) * LAYER.hex_rotation;
    projection.turn = vec2(cos(angle), sin(angle));
    mat2 back = inverse(axes), turn = rotation_by(projection.turn);
    projection.at.uv = back * (turn * (UNSKEW * (point - corner) / LAYER.hex_cells) + random.xy);
    projection.at.steps = back * turn * axes * projection.at.steps;
    projection.anchor = ivec2(0);
    projection.weight *= weight;
}

// Returns false after the last.
bool next_projection(Locus locus, uint layer, inout ProjectionWalk walk, out Projection projection) {
    if (!uses(TECHNIQUE_HEX) || walk.corner_weights == vec3(0.0)) {
        if (walk.axis_weights == vec3(0.0)) return false;
        walk.axis = take_weight(walk.axis_weights, walk.axis_weight, walk.lot);
    }
    projection = Projection(is_on_second_set(walk.flags) ? locus.second_uvs : locus.first_uvs, ivec2(0), 1.0, walk.axis_weight, vec2(1.0, 0.0));
    if (is_triplanar(walk.flags)) {
        mat2x3 axes = image_axes(walk);
        projection.at = Coordinates((walk.position + LAYER.offset) * axes, mat2(walk.steps[0] * axes, walk.steps[1] * axes), vec2(0.0));
        if (!is_in_object_space(walk.flags) && anchor() != ivec3(0)) projection.anchor = ivec2(vec3(anchor()) * axes);
        projection.blur = exp2(LAYER.weak_axis_blur * max(1.0 - 2.0 * walk.axis_weight, 0.0));
    }
    if (is_hex_tiled(walk.flags)) enter_hexagon(locus, layer, walk, projection);
    if (DRAWS_LOTS) projection.weight = 1.0;
    return true;
}

// For a layer's map that lies on another UV set than its first, that set as it is.
Coordinates coordinates_for(Locus locus, ProjectionWalk walk, Projection projection, inout MapRecord map) {
    if (projection.anchor != ivec2(0)) {
        // A mirrored map repeats every second time.
        mat2 rates = transpose(mat2(map.axes)) * 0.5;
        map.offset += 2.0 * vec2(fraction_of(phase_of(rates[0], projection.anchor)), fraction_of(phase_of(rates[1], projection.anchor)));
    }
    bool is_second = has_flag(map, SAMPLE_SECOND_UV_SET);
    if (is_triplanar(walk.flags) || is_second == is_on_second_set(walk.flags)) return projection.at;
    return is_second ? locus.second_uvs : locus.first_uvs;
}

Footprint find_footprint(Locus locus, ProjectionWalk walk, Projection projection, MapRecord map, bool is_anisotropic) {
    Coordinates at = coordinates_for(locus, walk, projection, map);
    at.steps *= projection.blur;
    return find_footprint(map, at, is_anisotropic);
}

// Samples maps of one layout, and asks for their pages.
void sample_and_want(Locus locus, Reader reader, uint first_map, uint alike, Footprint footprint, inout vec4 texels[SLOT_COUNT]) {
    if (locus.urgency != NO_INDEX) want(reader.slots, first_map, alike, footprint, locus.urgency);
    sample_unless_gap(reader, first_map, alike, footprint, texels);
}

// A texel of each of the maps that are `sampled`, in one projection.
vec4[SLOT_COUNT] sample_projected(Locus locus, ProjectionWalk walk, Projection projection, Reader reader, uint first_map, uint sampled, bool is_anisotropic) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    for (uint left = sampled & reader.slots; left != 0;) {
        MapRecord first;
        uint alike = take_alike(first_map, left, first);
        sample_and_want(locus, reader, first_map, alike, find_footprint(locus, walk, projection, first, is_anisotropic), texels);
        if (!has_trait(TRAIT_MIXED_LAYOUTS)) break;
    }
    return texels;
}

// For the map at `index` in the table, by the mesh's UVs. It is read as the extra one of a run that would end with it.
vec4 sample_by_uvs(Locus locus, uint index, uint pools) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    Footprint footprint = find_footprint(maps[index], has_flag(maps[index], SAMPLE_SECOND_UV_SET) ? locus.second_uvs : locus.first_uvs);
    sample_and_want(locus, dithering_reader(EXTRA_MAP, pools, locus.noise), index - MAP_EXTRA, EXTRA_MAP, footprint, texels);
    return texels[MAP_EXTRA];
}

// Adds a projection's share of its `own` slope to `slope`, which is in the walk's space.
void add_slope(ProjectionWalk walk, Projection projection, vec2 own, inout vec3 slope) {
    own *= projection.weight;
    slope += is_triplanar(walk.flags) ? image_axes(walk) * vec2(own.x, -own.y) : vec3(own, 0.0);
}

// The same for a normal map's texel.
void add_slope(ProjectionWalk walk, Projection projection, vec2 texel, mat2 normal_axes, inout vec3 slope) {
    if (uses(TECHNIQUE_HEX)) normal_axes *= rotation_by(projection.turn);
    add_slope(walk, projection, slope_of(unpack_normal(texel, normal_axes)), slope);
}

vec3 slope_in_world(Locus locus, ProjectionWalk walk, vec3 slope) {
    if (!is_triplanar(walk.flags)) return locus.tangents * slope.xy;
    slope -= walk.normal * dot(walk.normal, slope);
    if (!is_in_object_space(walk.flags)) return slope;
    Placement placement = place(drawn_view, instances[locus.instance]);
    return slope_toward(normalize((walk.normal + slope) * grid_from_world(placement) * placement.scale), locus.normal);
}

#endif
