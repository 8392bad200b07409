// All that a user's shader sees of Grainwork. It is a promise, which docs/reference/shaders.md spells out.
//
// A user's file is checked against this text alone, with a body made up for each line that declares a function.

// A place on a surface. Directions are the world's, and steps are the changes for a pixel to the right and for one down.
struct gw_point {
    vec3 position;
    mat2x3 position_steps;
    // In the mesh's own space.
    vec3 local_position;
    // The instance's, in the world.
    vec3 origin;
    vec3 normal;
    // To the right and up the image of the first UV set.
    vec3 tangent;
    vec3 bitangent;
    vec3 to_eye;
    vec2 uv;
    mat2 uv_steps;
    vec2 second_uv;
    mat2 second_uv_steps;
    vec4 color;
    uint instance;
};

struct gw_surface {
    vec3 base_color;
    vec3 normal;
    float roughness;
    float metallic;
    float occlusion;
    vec3 emissive;
    float specular;
    vec3 specular_color;
};

struct gw_color_map { uint gw_index; };
struct gw_data_map { uint gw_index; };
struct gw_normal_map { uint gw_index; };
struct gw_value_map { uint gw_index; };

// It reads the runtime texture that has its name.
struct gw_runtime_map { uint gw_name; };

// What a runtime texture holds under a point. The flags say which of the values it has there.
struct gw_ground {
    vec3 base_color;
    vec3 normal;
    float roughness;
    float specular;
    float occlusion;
    float height;
    float mask;
    bool has_color;
    bool has_height;
};

float gw_time();
float gw_cycle(float frequency);

vec4 gw_sample(gw_color_map map, gw_point point);
vec3 gw_sample(gw_data_map map, gw_point point);
vec3 gw_sample(gw_normal_map map, gw_point point);
float gw_sample(gw_value_map map, gw_point point);

gw_ground gw_sample(gw_runtime_map map, gw_point point);

vec4 gw_sample(gw_color_map map, vec2 uv, mat2 steps);
vec3 gw_sample(gw_data_map map, vec2 uv, mat2 steps);
vec3 gw_sample(gw_normal_map map, vec2 uv, mat2 steps);
float gw_sample(gw_value_map map, vec2 uv, mat2 steps);

vec4 gw_triplanar(gw_color_map map, gw_point point, float tiling, float sharpness);
vec3 gw_triplanar(gw_data_map map, gw_point point, float tiling, float sharpness);
vec3 gw_triplanar(gw_normal_map map, gw_point point, float tiling, float sharpness);
float gw_triplanar(gw_value_map map, gw_point point, float tiling, float sharpness);

vec3 gw_world_normal(gw_point point, vec3 tangent_normal);
vec3 gw_add_normals(gw_point point, vec3 base, vec3 detail);
vec3 gw_mix_normals(gw_point point, vec3 lower, vec3 upper, float share);
float gw_height_blend(float lower, float upper, float mask, float width);
float gw_noise(vec3 position, uint seed);
