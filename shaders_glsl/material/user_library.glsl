// What the interface of users' shaders does, and the calls into them. Only a program that has such code includes this.
#include "shared/shader_records.glsl"
#include "shared/turns.glsl"
#include "material/surface.glsl"
#include "material/normal_blend.glsl"
#include "material/patterns.glsl"
#include "material/runtime_texture.glsl"
#include "material/user_interface.glsl"

readonly buffer ShaderValues { uvec4 shader_values[]; };

// The call that is under way.
struct UserCall {
    // Its material's first word.
    uint shader;
    // As in `Locus`.
    uint urgency;
    Moment moment;
    uint samples;
};

UserCall user_call;

uvec4 user_word(uint uniform_index) { return shader_values[user_call.shader + 1 + uniform_index]; }

// `shader` is as in `MaterialRecord`.
bool has_function(uint shader, uint function) { return shader != 0 && (shader_values[shader].y & function) != 0; }

Moment present_moment() { return Moment(int(shader_values[0].x), uintBitsToFloat(shader_values[0].y)); }

vec3 in_world(ivec3 cell, vec3 offset) { return vec3(cell) * float(WORLD_CELL_SIZE) + offset; }

// A driver may take `isnan` for always false, so this goes by the bits.
vec4 finite_or(vec4 value, vec4 otherwise) { return mix(value, otherwise, equal(floatBitsToUint(value) & 0x7f800000u, uvec4(0x7f800000u))); }
vec3 finite_or(vec3 value, vec3 otherwise) { return finite_or(value.xyzz, otherwise.xyzz).xyz; }
float finite_or(float value, float otherwise) { return finite_or(vec4(value), vec4(otherwise)).x; }

float gw_time() { return float(user_call.moment.seconds) + user_call.moment.fraction; }
float gw_cycle(float frequency) { return fract(turns_by(frequency, user_call.moment)); }

// Reads the map at `index` as if it were the `slot` of a run. `pools` is as in `Reader`.
vec4 user_texel(uint index, uint slot, uint pools, vec2 uv, mat2 steps) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    texels[MAP_EXTRA] = vec4(1.0);
    if (index == NO_INDEX) return texels[slot];
    // Any other number could make the search for a mip endless.
    const float LIMIT = 1e9;
    vec4 place = clamp(finite_or(uv.xyxy, vec4(0.0)), -LIMIT, LIMIT), both = clamp(finite_or(vec4(steps), vec4(LIMIT)), -LIMIT, LIMIT);
    Footprint footprint = find_footprint(maps[index], Coordinates(place.xy, mat2(both), vec2(0.0)));
    if (user_call.urgency != NO_INDEX) want(1u << slot, index - slot, 1u << slot, footprint, user_call.urgency);
    sample_unless_gap(Reader(1u << slot, pools, false, 0.0), index - slot, 1u << slot, footprint, texels);
    user_call.samples++;
    return texels[slot];
}

vec4 gw_sample(gw_color_map map, vec2 uv, mat2 steps) { return user_texel(map.gw_index, MAP_BASE_COLOR, 0, uv, steps); }
vec3 gw_sample(gw_data_map map, vec2 uv, mat2 steps) { return user_texel(map.gw_index, MAP_EXTRA, 1, uv, steps).rgb; }
float gw_sample(gw_value_map map, vec2 uv, mat2 steps) { return user_texel(map.gw_index, MAP_EXTRA, 7, uv, steps).r; }

// A map that is turned or mirrored has its slopes turned with it. Their y points against V.
vec3 gw_sample(gw_normal_map map, vec2 uv, mat2 steps) {
    if (map.gw_index == NO_INDEX) return vec3(0.0, 0.0, 1.0);
    vec4 axes = maps[map.gw_index].axes;
    mat2 turn = mat2(normalize_or(vec3(axes.x, -axes.z, 0.0), vec3(0.0)).xy, normalize_or(vec3(-axes.y, axes.w, 0.0), vec3(0.0)).xy);
    return unpack_normal(user_texel(map.gw_index, MAP_NORMAL, 0, uv, steps).xy, turn);
}

#define SAMPLE_AT_POINT(TEXEL, MAP) \
    TEXEL gw_sample(MAP map, gw_point point) { \
        bool is_second = map.gw_index != NO_INDEX && has_flag(maps[map.gw_index], SAMPLE_SECOND_UV_SET); \
        return gw_sample(map, is_second ? point.second_uv : point.uv, is_second ? point.second_uv_steps : point.uv_steps); \
    }
SAMPLE_AT_POINT(vec4, gw_color_map)
SAMPLE_AT_POINT(vec3, gw_data_map)
SAMPLE_AT_POINT(vec3, gw_normal_map)
SAMPLE_AT_POINT(float, gw_value_map)

gw_ground gw_sample(gw_runtime_map map, gw_point point) {
    Whereabouts at = Whereabouts(ivec2(0), finite_or(point.position, vec3(LARGEST_FLOAT)).xz);
    uint place = find_runtime(map.gw_name, at);
    Soil soil = BARE;
    if (place != NO_INDEX) {
        float width = clamp(finite_or(width_of(point.position_steps), 1e9), 1e-9, 1e9);
        soil = read_soil(place, at, width, (1u << PLANE_COUNT) - 1, user_call.urgency);
        if (is_of_landscape(place)) soil.height = read_landscape(place, at, width, user_call.urgency).w + lift_of(place, soil);
        user_call.samples += bitCount(texturing.runtime[place].planes);
    }
    return gw_ground(soil.color, soil.normal, soil.roughness, soil.specular, soil.occlusion, soil.height, soil.mask,
                     has_plane(place, SURFACE_PLANES | YCOCG_PLANES), is_of_landscape(place) || has_plane(place, 1u << PLANE_HEIGHT));
}

// The cutoff and the blur are the defaults of a material's own triplanar maps. `PART` has a `texel` and its `axes`.
#define SUM_OVER_AXES(TEXEL, PART) \
    TEXEL sum = TEXEL(0.0); \
    vec3 weights = finite_or(sharpened(abs(point.normal), sharpness, 0.1, false), vec3(1.0, 0.0, 0.0)); \
    [[dont_unroll]] while (weights != vec3(0.0)) { \
        float weight; \
        mat2x3 axes = image_axes(point.normal, take_weight(weights, weight)); \
        mat2 steps = transpose(axes) * point.position_steps * (tiling * exp2(max(1.0 - 2.0 * weight, 0.0))); \
        TEXEL texel = gw_sample(map, point.position * axes * tiling, steps); \
        sum += (PART) * weight; \
    }

vec4 gw_triplanar(gw_color_map map, gw_point point, float tiling, float sharpness) { SUM_OVER_AXES(vec4, texel) return sum; }
vec3 gw_triplanar(gw_data_map map, gw_point point, float tiling, float sharpness) { SUM_OVER_AXES(vec3, texel) return sum; }
float gw_triplanar(gw_value_map map, gw_point point, float tiling, float sharpness) { SUM_OVER_AXES(float, texel) return sum; }

vec3 gw_triplanar(gw_normal_map map, gw_point point, float tiling, float sharpness) {
    SUM_OVER_AXES(vec3, axes * (slope_of(texel) * vec2(1.0, -1.0)))
    return normalize(point.normal + sum - point.normal * dot(point.normal, sum));
}

vec3 gw_world_normal(gw_point point, vec3 tangent_normal) {
    return normalize_or(mat3(point.tangent, point.bitangent, point.normal) * tangent_normal, point.normal);
}

vec3 gw_add_normals(gw_point point, vec3 base, vec3 detail) { return blend_normals(NORMALS_REORIENTED, point.normal, base, detail, 1.0); }

vec3 gw_mix_normals(gw_point point, vec3 lower, vec3 upper, float share) {
    return normalize(point.normal + mix(slope_toward(lower, point.normal), slope_toward(upper, point.normal), share));
}

float gw_height_blend(float lower, float upper, float mask, float width) {
    return share_by_height(lower, upper, clamp(mask, 0.0, 1.0), max(width, 1e-4));
}

float gw_noise(vec3 position, uint seed) { return layered_noise(ivec3(0), position, 1.0, seed).x; }

#include "material/user_code.glsl"

// In these three, a result that is no number leaves what the material gave.
void run_surface(gw_point point, inout Surface surface) {
    gw_surface result = gw_surface(surface.base_color, surface.normal, surface.roughness, surface.metallic, surface.occlusion, surface.emissive,
                                   surface.specular, surface.specular_color);
    user_surface(shader_values[user_call.shader].x, point, result);
    vec4 shares = vec4(result.roughness, result.metallic, result.occlusion, result.specular);
    shares = clamp(finite_or(shares, vec4(surface.roughness, surface.metallic, surface.occlusion, surface.specular)), 0.0, 1.0);
    surface.roughness = shares.x, surface.metallic = shares.y, surface.occlusion = shares.z, surface.specular = shares.w;
    surface.base_color = clamp(finite_or(result.base_color, surface.base_color), 0.0, 1.0);
    surface.normal = normalize_or(clamp(finite_or(result.normal, surface.normal), -1e18, 1e18), surface.normal);
    surface.emissive = max(finite_or(result.emissive, surface.emissive), 0.0);
    surface.specular_color = max(finite_or(result.specular_color, surface.specular_color), 0.0);
}

float run_opacity(gw_point point, float alpha) { return clamp(finite_or(user_opacity(shader_values[user_call.shader].x, point, alpha), alpha), 0.0, 1.0); }

vec3 run_offset(gw_point point, vec3 built_in) {
    return clamp(finite_or(user_offset(shader_values[user_call.shader].x, point, built_in), built_in), -1e18, 1e18);
}
