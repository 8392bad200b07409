// The header of 0.1, without its comments.
#ifndef GRAINWORK_H
#define GRAINWORK_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define GW_MESSAGE_BYTES 1024
#define GW_NO_QUEUE_FAMILY 4294967295
#define GW_MAX_RUNTIME_TEXTURES 16
#define GW_MAX_LAYERS 4
#define GW_MAX_MASKS 4
#define GW_MAX_LANDSCAPE_LAYERS 16
#define GW_UNPAINTED 128
#define GW_RESIDENT_MESHES 1
#define GW_RESIDENT_TEXTURES 2
#define GW_NO_CLIP 4294967295
enum gw_result
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_OK = 0,
    GW_ERROR_INVALID_ARGUMENT = 1,
    GW_ERROR_IO = 2,
    GW_ERROR_BAD_FILE = 3,
    GW_ERROR_LIMIT_EXCEEDED = 4,
    GW_ERROR_UNSUPPORTED = 5,
    GW_ERROR_OUT_OF_MEMORY = 6,
    GW_ERROR_VULKAN = 7,
    GW_ERROR_DEVICE_LOST = 8,
    GW_ERROR_VALIDATION = 9,
    GW_ERROR_INTERNAL = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_result gw_result;
#else
typedef uint32_t gw_result;
#endif
#endif
enum gw_format
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_FORMAT_RGBA8,
    GW_FORMAT_RGBA32_FLOAT,
    GW_FORMAT_RGBA16_FLOAT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_format gw_format;
#else
typedef uint32_t gw_format;
#endif
#endif
enum gw_show
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_SHOW_LIT,
    GW_SHOW_BASE_COLOR,
    GW_SHOW_NORMAL,
    GW_SHOW_DEPTH,
    GW_SHOW_UV,
    GW_SHOW_CLUSTERS,
    GW_SHOW_TRIANGLES,
    GW_SHOW_DENSITY,
    GW_SHOW_INSTANCES,
    GW_SHOW_LOD,
    GW_SHOW_RASTER,
    GW_SHOW_OVERDRAW,
    GW_SHOW_RESIDENCY,
    GW_SHOW_ROUGHNESS,
    GW_SHOW_METALLIC,
    GW_SHOW_OCCLUSION,
    GW_SHOW_PAGES,
    GW_SHOW_MIP,
    GW_SHOW_TEXTURE_RESIDENCY,
    GW_SHOW_TEXEL_DENSITY,
    GW_SHOW_SHADOW,
    GW_SHOW_SHADOW_PAGES,
    GW_SHOW_AMBIENT_OCCLUSION,
    GW_SHOW_LIGHTS,
    GW_SHOW_COST,
    GW_SHOW_POOLS,
    GW_SHOW_OVERVIEW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_show gw_show;
#else
typedef uint32_t gw_show;
#endif
#endif
enum gw_raster
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_RASTER_AUTO,
    GW_RASTER_COMPUTE,
    GW_RASTER_TILED,
    GW_RASTER_MESH,
    GW_RASTER_INDIRECT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_raster gw_raster;
#else
typedef uint32_t gw_raster;
#endif
#endif
enum gw_tone_mapper
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_TONE_MAPPER_NEUTRAL,
    GW_TONE_MAPPER_FILMIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_tone_mapper gw_tone_mapper;
#else
typedef uint32_t gw_tone_mapper;
#endif
#endif
enum gw_pools
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_POOLS_FIXED,
    GW_POOLS_SPARSE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_pools gw_pools;
#else
typedef uint32_t gw_pools;
#endif
#endif
enum gw_anti_aliasing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_ANTI_ALIASING_TAA,
    GW_ANTI_ALIASING_NONE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_anti_aliasing gw_anti_aliasing;
#else
typedef uint32_t gw_anti_aliasing;
#endif
#endif
enum gw_quality
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_QUALITY_HIGH,
    GW_QUALITY_MEDIUM,
    GW_QUALITY_LOW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_quality gw_quality;
#else
typedef uint32_t gw_quality;
#endif
#endif
enum gw_output
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_OUTPUT_COLOR,
    GW_OUTPUT_DEPTH,
    GW_OUTPUT_MOTION,
    GW_OUTPUT_INSTANCE,
    GW_OUTPUT_BASE_COLOR,
    GW_OUTPUT_NORMAL,
    GW_OUTPUT_EMISSIVE,
    GW_OUTPUT_SHADOW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_output gw_output;
#else
typedef uint32_t gw_output;
#endif
#endif
enum gw_up
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_UP_DEFAULT,
    GW_UP_X,
    GW_UP_Y,
    GW_UP_Z,
    GW_UP_NEGATIVE_X,
    GW_UP_NEGATIVE_Y,
    GW_UP_NEGATIVE_Z,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_up gw_up;
#else
typedef uint32_t gw_up;
#endif
#endif
enum gw_preserve_area
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_PRESERVE_AREA_DEFAULT,
    GW_PRESERVE_AREA_AUTO,
    GW_PRESERVE_AREA_ON,
    GW_PRESERVE_AREA_OFF,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_preserve_area gw_preserve_area;
#else
typedef uint32_t gw_preserve_area;
#endif
#endif
enum gw_usage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_USAGE_COLOR,
    GW_USAGE_DATA,
    GW_USAGE_NORMAL,
    GW_USAGE_MASK,
    GW_USAGE_HEIGHT,
    GW_USAGE_LIGHTMAP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_usage gw_usage;
#else
typedef uint32_t gw_usage;
#endif
#endif
enum gw_wrap
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_WRAP_REPEAT,
    GW_WRAP_MIRROR,
    GW_WRAP_CLAMP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_wrap gw_wrap;
#else
typedef uint32_t gw_wrap;
#endif
#endif
enum gw_alpha_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_ALPHA_OPAQUE,
    GW_ALPHA_MASK,
    GW_ALPHA_BLEND,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_alpha_mode gw_alpha_mode;
#else
typedef uint32_t gw_alpha_mode;
#endif
#endif
enum gw_casting
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_CASTING_ON,
    GW_CASTING_OFF,
    GW_CASTING_ONLY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_casting gw_casting;
#else
typedef uint32_t gw_casting;
#endif
#endif
enum gw_light_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_LIGHT_POINT,
    GW_LIGHT_SPOT,
    GW_LIGHT_DIRECTIONAL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_light_kind gw_light_kind;
#else
typedef uint32_t gw_light_kind;
#endif
#endif
enum gw_normal_space
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_NORMAL_SPACE_TANGENT,
    GW_NORMAL_SPACE_OBJECT,
    GW_NORMAL_SPACE_WORLD,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_normal_space gw_normal_space;
#else
typedef uint32_t gw_normal_space;
#endif
#endif
enum gw_space
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_SPACE_WORLD,
    GW_SPACE_OBJECT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_space gw_space;
#else
typedef uint32_t gw_space;
#endif
#endif
enum gw_parallax_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_PARALLAX_OCCLUSION,
    GW_PARALLAX_OFFSET,
    GW_PARALLAX_STEEP,
    GW_PARALLAX_INTERPOLATED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_parallax_mode gw_parallax_mode;
#else
typedef uint32_t gw_parallax_mode;
#endif
#endif
enum gw_color_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_COLOR_BLEND_OVERLAY,
    GW_COLOR_BLEND_MULTIPLY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_color_blend gw_color_blend;
#else
typedef uint32_t gw_color_blend;
#endif
#endif
enum gw_normal_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_NORMAL_BLEND_RNM,
    GW_NORMAL_BLEND_WHITEOUT,
    GW_NORMAL_BLEND_PARTIAL_DERIVATIVES,
    GW_NORMAL_BLEND_LERP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_normal_blend gw_normal_blend;
#else
typedef uint32_t gw_normal_blend;
#endif
#endif
enum gw_layer_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_LAYER_BLEND_LERP,
    GW_LAYER_BLEND_HEIGHT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_layer_blend gw_layer_blend;
#else
typedef uint32_t gw_layer_blend;
#endif
#endif
enum gw_mask_source
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_MASK_VERTEX_COLOR,
    GW_MASK_MAP,
    GW_MASK_HEIGHT,
    GW_MASK_DIRECTION,
    GW_MASK_NOISE,
    GW_MASK_RUNTIME,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_mask_source gw_mask_source;
#else
typedef uint32_t gw_mask_source;
#endif
#endif
enum gw_combine
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_COMBINE_MULTIPLY,
    GW_COMBINE_ADD,
    GW_COMBINE_SUBTRACT,
    GW_COMBINE_MIN,
    GW_COMBINE_MAX,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_combine gw_combine;
#else
typedef uint32_t gw_combine;
#endif
#endif
enum gw_decal_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_DECAL_TRANSLUCENT,
    GW_DECAL_STAIN,
    GW_DECAL_NORMAL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_decal_mode gw_decal_mode;
#else
typedef uint32_t gw_decal_mode;
#endif
#endif
enum gw_technique
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_TECHNIQUE_TRIPLANAR,
    GW_TECHNIQUE_HEX_TILING,
    GW_TECHNIQUE_PARALLAX,
    GW_TECHNIQUE_DETAIL,
    GW_TECHNIQUE_VARIATION,
    GW_TECHNIQUE_LAYERS,
    GW_TECHNIQUE_NORMAL_SPACE,
    GW_TECHNIQUE_SHADER,
    GW_TECHNIQUE_DISPLACEMENT,
    GW_TECHNIQUE_OFFSET,
    GW_TECHNIQUE_GROUND,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_technique gw_technique;
#else
typedef uint32_t gw_technique;
#endif
#endif
enum gw_runtime_content
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_RUNTIME_COLOR,
    GW_RUNTIME_YCOCG,
    GW_RUNTIME_SURFACE,
    GW_RUNTIME_HEIGHT,
    GW_RUNTIME_MASK,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_runtime_content gw_runtime_content;
#else
typedef uint32_t gw_runtime_content;
#endif
#endif
enum gw_landscape_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif
 {
    GW_LANDSCAPE_BLEND_HEIGHT,
    GW_LANDSCAPE_BLEND_LERP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_landscape_blend gw_landscape_blend;
#else
typedef uint32_t gw_landscape_blend;
#endif
#endif
typedef struct gw_baked_mesh gw_baked_mesh;
typedef struct gw_baked_texture gw_baked_texture;
typedef struct gw_pack gw_pack;
typedef struct gw_renderer gw_renderer;
typedef struct gw_vulkan {
    uint32_t size;
    bool debug_utils;
    void (*get_instance_proc_addr)(void);
    void *instance;
    void *physical_device;
    void *device;
    const void *device_create_info;
    void *queue;
    void *transfer_queue;
    uint32_t queue_family;
    uint32_t transfer_family;
    void (*lock_queue)(void *user, void *queue);
    void (*unlock_queue)(void *user, void *queue);
    void *user;
    uint64_t pipeline_cache;
} gw_vulkan;
typedef struct gw_vulkan_needs {
    uint32_t size;
    uint32_t queue_family;
    uint32_t transfer_family;
    uint32_t extension_count;
    const char *extensions[8];
} gw_vulkan_needs;
typedef struct gw_error {
    gw_result code;
    char message[GW_MESSAGE_BYTES];
} gw_error;
typedef struct gw_device_info {
    uint32_t size;
    bool mesh_shaders;
    bool sparse_residency;
    bool transfer_queue;
    uint64_t memory_bytes;
    char name[256];
    char driver[256];
    char missing[512];
} gw_device_info;
typedef struct gw_log {
    void (*warn)(void *user, const char *message);
    void *user;
} gw_log;
typedef struct gw_renderer_desc {
    uint32_t size;
    uint32_t workers;
    const struct gw_vulkan *vulkan;
    const char *device;
    const void *pipeline_cache;
    size_t pipeline_cache_bytes;
    struct gw_log log;
    bool validate;
    uint8_t reserved[7];
} gw_renderer_desc;
typedef struct gw_settings {
    uint32_t size;
    bool literal;
    bool legend;
    bool unlit;
    bool no_occlusion;
    bool no_shadows;
    bool no_ambient_occlusion;
    bool no_dither;
    uint32_t width;
    uint32_t height;
    uint32_t format;
    uint32_t show;
    uint32_t raster;
    uint32_t tone_mapper;
    uint32_t anti_aliasing;
    uint32_t still_samples;
    float render_scale;
    uint32_t tile_side;
    float point_size;
    float line_width;
    float error;
    float dicing_rate;
    float crossover[2];
    float sun_direction[3];
    float sun_color[3];
    float sun_size;
    float shadow_texel;
    uint64_t shadow_pool_bytes;
    float haze_distance;
    float sky_intensity;
    float sky_rotation;
    float exposure;
    uint32_t anisotropy;
    float mip_bias;
    uint32_t list_limit;
    uint32_t material_quality;
    uint32_t pools;
    float feedback;
    bool no_prefetch;
    uint64_t geometry_pool_bytes;
    uint64_t texture_pool_bytes;
    uint64_t upload_budget_bytes;
    uint64_t runtime_pool_bytes;
    uint32_t runtime_pages;
    uint32_t runtime_refresh;
    bool no_landscape_cache;
    uint8_t reserved[7];
} gw_settings;
typedef struct gw_pack_source {
    uint32_t size;
    uint32_t reserved;
    const char *name;
    uint64_t length;
    bool (*read)(void *user, uint64_t offset, void *buffer, size_t bytes);
    void (*close)(void *user);
    void *user;
} gw_pack_source;
typedef struct gw_pack_info {
    uint32_t size;
    uint32_t meshes;
    uint32_t materials;
    uint32_t textures;
    uint32_t instances;
    uint32_t cameras;
    uint32_t lights;
    uint32_t material_lists;
    uint32_t decals;
    uint32_t decal_kinds;
    uint32_t actors;
    uint32_t landscapes;
    uint32_t runtime_textures;
    uint32_t imprints;
    uint64_t triangles;
    double bounds_min[3];
    double bounds_max[3];
} gw_pack_info;
typedef struct gw_camera {
    uint32_t size;
    bool left_handed;
    double view[16];
    double projection[16];
    double eye[3];
    double target[3];
    double up[3];
    double fov;
    double ortho_width;
    double near_plane;
} gw_camera;
typedef struct gw_bake_desc {
    uint32_t size;
    uint32_t up;
    double precision;
    double keep;
    double trim;
    double unit_scale;
    uint32_t page_size;
    uint32_t page_border;
    uint32_t threads;
    bool strict;
    bool no_cache;
    bool closes_seams;
    uint64_t memory_bytes;
    uint64_t cache_limit_bytes;
    const char *cache_folder;
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
    struct gw_log log;
    uint32_t preserve_area;
    uint32_t reserved;
} gw_bake_desc;
typedef struct gw_morph_target {
    uint32_t size;
    const float *positions;
    const float *normals;
    const float *tangents;
} gw_morph_target;
typedef struct gw_mesh_desc {
    uint32_t size;
    uint32_t vertex_count;
    uint32_t triangle_count;
    bool flat;
    bool make_tangents;
    uint8_t tangent_uv_set;
    double origin[3];
    const float *positions;
    const float *normals;
    const float *tangents;
    const float *uvs[2];
    const uint8_t *colors;
    const uint32_t *indices;
    const uint16_t *material_slots;
    uint32_t point_count;
    uint32_t line_count;
    const uint32_t *point_indices;
    const uint32_t *line_indices;
    const uint16_t *joints[2];
    const float *weights[2];
    const struct gw_morph_target *morph_targets;
    uint32_t morph_target_count;
    uint32_t preserve_area;
    bool closes_seams;
    uint8_t reserved[7];
} gw_mesh_desc;
typedef struct gw_image_desc {
    uint32_t size;
    uint32_t udim;
    const char *path;
    const void *encoded;
    size_t encoded_bytes;
    const uint8_t *rgba8;
    const uint16_t *rgba16;
    uint32_t width;
    uint32_t height;
} gw_image_desc;
typedef struct gw_texel_region {
    uint32_t level;
    uint32_t level_width;
    uint32_t level_height;
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
} gw_texel_region;
typedef struct gw_channel {
    const struct gw_image_desc *images;
    uint32_t image_count;
    uint32_t channel;
    float constant;
    bool has_constant;
    bool invert;
    uint8_t reserved[2];
} gw_channel;
typedef struct gw_texture_desc {
    uint32_t size;
    uint32_t usage;
    const struct gw_image_desc *images;
    uint32_t image_count;
    uint32_t channel;
    uint32_t page_size;
    uint32_t page_border;
    bool has_alpha;
    float alpha_cutoff;
    void (*generate)(void *user, const struct gw_texel_region *region, float *texels);
    void *user;
    uint32_t width;
    uint32_t height;
    struct gw_channel channels[4];
    void (*release)(void *user);
} gw_texture_desc;
typedef struct gw_normal_bake_desc {
    uint32_t size;
    uint32_t space;
    const char *high_path;
    const char *low_path;
    const char *cage_path;
    uint32_t width;
    uint32_t height;
    double distance;
    uint32_t supersampling;
    uint32_t padding;
    bool no_padding;
    bool second_uv_set;
    struct gw_log log;
} gw_normal_bake_desc;
typedef struct gw_normal_bake_info {
    uint32_t size;
    uint32_t reserved;
    uint64_t rays;
    uint64_t missed_rays;
    uint64_t shared_rays;
    double distance;
    double height_range;
    double height_middle;
    double parallax_scale;
} gw_normal_bake_info;
typedef struct gw_texture_name {
    char text[40];
} gw_texture_name;
typedef struct gw_runtime_texture_desc {
    uint32_t size;
    uint32_t content;
    struct gw_texture_name name;
    double corner[2];
    double extent[2];
    float heights[2];
    uint32_t tile_count;
    uint32_t page_size;
    uint32_t page_border;
    uint32_t reserved;
} gw_runtime_texture_desc;
typedef struct gw_runtime_texture {
    uint64_t id;
} gw_runtime_texture;
typedef struct gw_texture {
    uint64_t id;
} gw_texture;
typedef struct gw_map {
    struct gw_texture texture;
    float transform[6];
    uint32_t wrap[2];
    uint32_t uv_set;
    bool magnify_nearest;
    bool minify_nearest;
    bool nearest_mip;
    bool literal;
} gw_map;
typedef struct gw_detail {
    bool enabled;
    bool literal;
    uint8_t reserved[6];
    struct gw_map color_map;
    struct gw_map normal_map;
    uint32_t color_blend;
    uint32_t normal_blend;
    float color_strength;
    float normal_scale;
    float fade[2];
} gw_detail;
typedef struct gw_triplanar {
    bool enabled;
    bool literal;
    bool two_projections;
    uint8_t reserved[1];
    uint32_t space;
    float tiling;
    float offset[3];
    float sharpness;
    float weak_axis_blur;
    float cutoff;
} gw_triplanar;
typedef struct gw_hex_tiling {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float cells;
    float rotation;
    float sharpness;
} gw_hex_tiling;
typedef struct gw_parallax {
    bool enabled;
    bool literal;
    bool self_shadow;
    bool depth_offset;
    bool has_middle;
    uint8_t reserved[3];
    uint32_t mode;
    float scale;
    float middle;
    uint32_t steps[2];
    uint32_t refinements;
    float fade[2];
} gw_parallax;
typedef struct gw_variation {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float patch_size;
    float color;
    float blend_width;
} gw_variation;
typedef struct gw_displacement {
    bool enabled;
    bool literal;
    uint8_t reserved[6];
    float magnitude;
    float middle;
    float fade[2];
} gw_displacement;
typedef struct gw_wind {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float direction[3];
    float sway;
    float height;
    float frequency;
    float gust_size;
    float flutter;
    float flutter_size;
    float flutter_frequency;
} gw_wind;
typedef struct gw_waves {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float direction[3];
    float amplitude;
    float wavelength;
    float speed;
    float steepness;
    float spread;
    uint32_t count;
} gw_waves;
typedef struct gw_offset {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float maximum;
    float fade[2];
    float feature_size;
    struct gw_wind wind;
    struct gw_waves waves;
    struct gw_map height_map;
    float height_scale;
    float height_middle;
} gw_offset;
typedef struct gw_ground_blend {
    bool enabled;
    bool literal;
    uint8_t reserved[2];
    float width;
    float noise;
    float normal;
    struct gw_texture_name texture;
    struct gw_texture_name height_texture;
} gw_ground_blend;
typedef struct gw_material_desc {
    uint32_t size;
    bool literal;
    bool single_sided;
    bool unlit;
    uint8_t reserved;
    float base_color[3];
    float metallic;
    float roughness;
    float emissive[3];
    float specular;
    float specular_color[3];
    float normal_scale;
    float occlusion_strength;
    uint32_t alpha_mode;
    float opacity;
    float alpha_cutoff;
    float translucency;
    struct gw_map base_color_map;
    struct gw_map normal_map;
    struct gw_map occlusion_map;
    struct gw_map roughness_map;
    struct gw_map metallic_map;
    struct gw_map emissive_map;
    struct gw_map specular_map;
    struct gw_map specular_color_map;
    struct gw_map height_map;
    struct gw_detail detail;
    struct gw_triplanar triplanar;
    struct gw_hex_tiling hex_tiling;
    struct gw_parallax parallax;
    struct gw_variation variation;
    uint32_t normal_space;
    struct gw_displacement displacement;
    struct gw_offset offset;
    struct gw_ground_blend ground;
} gw_material_desc;
typedef struct gw_material {
    uint64_t id;
} gw_material;
typedef struct gw_mesh {
    uint64_t id;
} gw_mesh;
typedef struct gw_mask {
    uint32_t source;
    uint32_t combine;
    float threshold;
    float falloff;
    struct gw_map map;
    uint32_t channel;
    float direction[3];
    float patch_size;
    uint32_t seed;
    bool literal;
    bool invert;
    uint8_t reserved[6];
    struct gw_texture_name runtime_texture;
} gw_mask;
typedef struct gw_layer_desc {
    uint32_t size;
    bool literal;
    bool keeps_relief;
    uint8_t reserved[2];
    const struct gw_material_desc *material;
    uint32_t blend;
    float blend_width;
    float amount;
    uint32_t mask_count;
    struct gw_mask masks[GW_MAX_MASKS];
} gw_layer_desc;
typedef struct gw_uniform {
    uint32_t size;
    uint32_t value_count;
    const char *name;
    float values[4];
    struct gw_map map;
} gw_uniform;
typedef struct gw_shader_desc {
    uint32_t size;
    uint32_t uniform_count;
    const char *name;
    const char *source;
    const struct gw_uniform *uniforms;
} gw_shader_desc;
typedef struct gw_material_cost {
    uint32_t size;
    uint32_t least_samples;
    uint32_t most_samples;
    uint32_t techniques;
    uint32_t shader_instructions;
} gw_material_cost;
typedef struct gw_transform {
    double columns[12];
} gw_transform;
typedef struct gw_material_list {
    uint64_t id;
} gw_material_list;
typedef struct gw_instance_desc {
    uint32_t size;
    float draw_distance;
    struct gw_mesh mesh;
    struct gw_material material;
    struct gw_transform transform;
    uint32_t shadow;
    bool no_decals;
    uint8_t reserved[3];
    struct gw_material_list material_list;
} gw_instance_desc;
typedef struct gw_instance {
    uint64_t id;
} gw_instance;
typedef struct gw_dab {
    uint32_t size;
    uint32_t layer;
    double position[3];
    float radius;
    float strength;
    float hardness;
    bool literal;
    uint8_t reserved[3];
} gw_dab;
typedef struct gw_lightmap {
    uint32_t size;
    float intensity;
    struct gw_texture texture;
    float scale[2];
    float offset[2];
    bool literal;
    uint8_t reserved[7];
} gw_lightmap;
typedef struct gw_light_desc {
    uint32_t size;
    uint32_t kind;
    double position[3];
    float direction[3];
    float color[3];
    float intensity;
    float range;
    float diameter;
    float cone[2];
    bool literal;
    bool no_shadows;
    uint8_t reserved[2];
    char name[64];
} gw_light_desc;
typedef struct gw_light {
    uint64_t id;
} gw_light;
typedef struct gw_decal_desc {
    uint32_t size;
    uint32_t mode;
    struct gw_material material;
    double position[3];
    double orientation[4];
    double born;
    float extent[3];
    float opacity;
    int32_t order;
    float angle_fade[2];
    float distance_fade[2];
    float lifetime;
    float spread;
    float fade_out;
    uint32_t atlas[2];
    uint32_t variant;
    float random_turn;
    float random_size;
    uint32_t seed;
    bool literal;
    bool has_born;
    bool has_variant;
    bool has_seed;
    bool no_color;
    bool no_normal;
    bool no_roughness;
    bool no_metallic;
    bool no_emissive;
    uint8_t reserved[7];
} gw_decal_desc;
typedef struct gw_landscape {
    uint64_t id;
} gw_landscape;
typedef struct gw_pick {
    uint32_t size;
    uint32_t view;
    uint64_t frame;
    uint32_t pixel[2];
    struct gw_instance instance;
    double position[3];
    float normal[3];
    bool hit;
    uint8_t reserved[3];
    struct gw_landscape landscape;
} gw_pick;
typedef struct gw_decal {
    uint64_t id;
} gw_decal;
typedef struct gw_landscape_layer {
    uint32_t size;
    bool keeps_weights;
    uint8_t reserved[7];
    uint32_t blend;
    struct gw_material material;
    const uint8_t *weights;
    uint32_t weight_columns;
    uint32_t weight_rows;
    float repeat_length;
    float blend_width;
    float mask_value;
    uint32_t mask_count;
    struct gw_mask masks[GW_MAX_MASKS];
} gw_landscape_layer;
typedef struct gw_landscape_desc {
    uint32_t size;
    uint32_t columns;
    uint32_t rows;
    uint32_t layer_count;
    const float *heights;
    const struct gw_landscape_layer *layers;
    double origin[3];
    double extent[2];
    double texel;
    uint32_t page_size;
    uint32_t page_border;
    struct gw_displacement displacement;
    struct gw_variation variation;
    struct gw_texture_name texture;
    struct gw_texture_name draws_into[GW_MAX_RUNTIME_TEXTURES];
} gw_landscape_desc;
typedef struct gw_landscape_info {
    uint32_t size;
    uint32_t columns;
    uint32_t rows;
    uint32_t layer_count;
    double origin[3];
    double extent[2];
    double texel;
    struct gw_texture_name texture;
} gw_landscape_info;
typedef struct gw_landscape_region {
    uint32_t first_column;
    uint32_t first_row;
    uint32_t columns;
    uint32_t rows;
} gw_landscape_region;
typedef struct gw_brush {
    uint32_t size;
    bool literal;
    uint8_t reserved[3];
    double center[2];
    double radius;
    float hardness;
    float strength;
} gw_brush;
typedef struct gw_landscape_point {
    uint32_t size;
    bool inside;
    uint8_t reserved[7];
    float normal[3];
    double height;
    float layer_shares[GW_MAX_LANDSCAPE_LAYERS];
} gw_landscape_point;
typedef struct gw_imprint_desc {
    uint32_t size;
    bool literal;
    uint8_t reserved[7];
    uint32_t mode;
    struct gw_material material;
    struct gw_mesh mesh;
    struct gw_transform transform;
    double position[3];
    float extent[2];
    float turn;
    int32_t order;
    float opacity;
    uint32_t blend;
    float blend_width;
    float mask_value;
    struct gw_texture_name into[GW_MAX_RUNTIME_TEXTURES];
} gw_imprint_desc;
typedef struct gw_imprint {
    uint64_t id;
} gw_imprint;
typedef struct gw_mesh_info {
    uint32_t size;
    uint32_t material_slots;
    uint64_t triangles;
    double bounds_min[3];
    double bounds_max[3];
    uint32_t joint_count;
    uint32_t morph_target_count;
    char name[256];
} gw_mesh_info;
typedef struct gw_instance_info {
    uint32_t size;
    uint32_t mesh;
    uint32_t material;
    float draw_distance;
    struct gw_transform transform;
    uint32_t shadow;
    uint32_t material_list;
    bool no_decals;
    uint8_t reserved[7];
} gw_instance_info;
typedef struct gw_decal_kind_info {
    uint32_t size;
    uint32_t material;
    char name[256];
} gw_decal_kind_info;
typedef struct gw_model {
    uint64_t id;
} gw_model;
typedef struct gw_ground {
    uint64_t id;
} gw_ground;
typedef struct gw_joint {
    float columns[12];
} gw_joint;
typedef struct gw_playback {
    uint32_t size;
    uint32_t clip;
    double start;
    double speed;
    bool once;
    bool literal;
    uint8_t reserved[6];
} gw_playback;
typedef struct gw_actor_info {
    uint32_t size;
    uint32_t clips;
    uint32_t nodes;
    uint32_t first_instance;
} gw_actor_info;
typedef struct gw_clip_info {
    uint32_t size;
    uint32_t reserved;
    double seconds;
    char name[256];
} gw_clip_info;
typedef struct gw_vulkan_image {
    uint32_t size;
    uint32_t output;
    uint64_t image;
    uint64_t storage_view;
    uint32_t format;
    uint32_t width;
    uint32_t height;
    uint32_t layout_before;
    uint32_t layout_after;
    uint32_t reserved;
} gw_vulkan_image;
typedef struct gw_view {
    uint32_t size;
    uint32_t keep;
    const struct gw_camera *camera;
    const struct gw_settings *settings;
    const struct gw_vulkan_image *images;
    size_t image_count;
    const struct gw_vulkan_image *occluder;
    const struct gw_camera *cull_from;
    struct gw_instance only;
    float jitter[2];
    uint32_t pick[2];
    bool picks;
    bool is_cut;
    uint8_t reserved[6];
} gw_view;
typedef struct gw_vulkan_semaphore {
    uint64_t semaphore;
    uint64_t value;
} gw_vulkan_semaphore;
typedef struct gw_handover {
    uint32_t size;
    uint32_t wait_count;
    struct gw_vulkan_semaphore waits[4];
    struct gw_vulkan_semaphore signal;
} gw_handover;
typedef struct gw_streaming_stats {
    uint64_t budget_bytes;
    uint64_t pool_bytes;
    uint64_t resident_bytes;
    uint64_t wanted_bytes;
    uint64_t uploaded_bytes;
    uint64_t resident_pages;
    uint64_t pending_pages;
    uint64_t evicted_pages;
    uint64_t failed_pages;
} gw_streaming_stats;
typedef struct gw_shadow_stats {
    uint64_t budget_bytes;
    uint64_t pool_bytes;
    uint64_t cached_pages;
    uint64_t drawn_pages;
    uint64_t pending_pages;
    uint64_t triangles;
    uint32_t coarsening;
    uint32_t lights;
    uint32_t lights_left_out;
    uint32_t reserved;
} gw_shadow_stats;
typedef struct gw_runtime_stats {
    uint64_t drawn_pages;
    uint64_t total_drawn_pages;
    uint64_t invalidated_pages;
    uint64_t total_invalidated_pages;
    uint64_t pending_pages;
    uint64_t resident_pages;
    uint64_t resident_bytes;
    uint64_t table_bytes;
    uint64_t sectors;
    double draw_ms;
} gw_runtime_stats;
typedef struct gw_stats {
    uint32_t size;
    bool settled;
    uint64_t frame;
    double cpu_ms;
    double gpu_frame_ms;
    double gpu_visibility_ms;
    double gpu_shadows_ms;
    double gpu_shading_ms;
    double gpu_effects_ms;
    uint64_t device_bytes;
    uint64_t instances;
    uint64_t source_triangles;
    uint64_t triangles;
    uint64_t clusters_compute;
    uint64_t clusters_hardware;
    uint64_t blended_fragments;
    uint64_t dropped_fragments;
    struct gw_streaming_stats geometry;
    struct gw_streaming_stats textures;
    struct gw_shadow_stats shadows;
    float pool_error;
    float mip_bias;
    uint32_t overflows;
    uint32_t pass_count;
    float crossover[2];
    uint64_t deformed_clusters;
    uint64_t patches;
    uint32_t coarser_dicing;
    uint32_t reserved;
    struct gw_runtime_stats runtime;
} gw_stats;
typedef struct gw_pass {
    uint32_t size;
    uint32_t reserved;
    double gpu_ms;
    char name[64];
} gw_pass;
#ifdef __cplusplus
extern "C" {
#endif
const char *gw_version(void);
gw_result gw_vulkan_enable(const struct gw_vulkan *vulkan,
                           void *features2,
                           struct gw_vulkan_needs *needs,
                           struct gw_error *error);
gw_result gw_get_device(uint32_t index, struct gw_device_info *info, uint32_t *count, struct gw_error *error);
gw_result gw_renderer_create(const struct gw_renderer_desc *desc,
                             struct gw_renderer **renderer,
                             struct gw_error *error);
gw_result gw_renderer_destroy(struct gw_renderer *renderer, struct gw_error *error);
gw_result gw_renderer_get_device(struct gw_renderer *renderer, struct gw_device_info *info, struct gw_error *error);
gw_result gw_get_pipeline_cache(struct gw_renderer *renderer, void *data, size_t *bytes, struct gw_error *error);
gw_result gw_get_pipeline_count(struct gw_renderer *renderer, uint32_t *count, struct gw_error *error);
gw_result gw_settings_defaults(struct gw_settings *settings, struct gw_error *error);
gw_result gw_settings_set_quality(struct gw_settings *settings,
                                  uint32_t quality,
                                  struct gw_error *error);
gw_result gw_pack_open(const char *utf8_path, struct gw_pack **pack, struct gw_error *error);
gw_result gw_pack_read(const struct gw_pack_source *source, struct gw_pack **pack, struct gw_error *error);
gw_result gw_pack_save(const struct gw_pack *pack, const char *utf8_path, struct gw_error *error);
gw_result gw_pack_get_info(const struct gw_pack *pack, struct gw_pack_info *info, struct gw_error *error);
gw_result gw_pack_get_camera(const struct gw_pack *pack,
                             uint32_t index,
                             struct gw_camera *camera,
                             struct gw_error *error);
gw_result gw_pack_get_settings(const struct gw_pack *pack, struct gw_settings *settings, struct gw_error *error);
gw_result gw_pack_get_mesh(const struct gw_pack *pack,
                           uint32_t index,
                           struct gw_baked_mesh **mesh,
                           struct gw_error *error);
gw_result gw_pack_get_texture(const struct gw_pack *pack,
                              uint32_t index,
                              struct gw_baked_texture **texture,
                              struct gw_error *error);
void gw_pack_destroy(struct gw_pack *pack);
void gw_baked_mesh_destroy(struct gw_baked_mesh *mesh);
void gw_baked_texture_destroy(struct gw_baked_texture *texture);
gw_result gw_bake_file(const char *utf8_path,
                       const struct gw_bake_desc *desc,
                       struct gw_pack **pack,
                       struct gw_error *error);
gw_result gw_bake_texture_set(const char *utf8_folder,
                              const struct gw_bake_desc *desc,
                              struct gw_pack **pack,
                              struct gw_error *error);
gw_result gw_pack_save_fallback(const struct gw_pack *pack,
                                double percent,
                                const char *utf8_path,
                                struct gw_error *error);
gw_result gw_bake_mesh(const struct gw_mesh_desc *desc, struct gw_baked_mesh **mesh, struct gw_error *error);
gw_result gw_bake_texture(const struct gw_texture_desc *desc,
                          struct gw_baked_texture **texture,
                          struct gw_error *error);
gw_result gw_set_panorama_file(struct gw_renderer *renderer, const char *utf8_path, struct gw_error *error);
gw_result gw_set_panorama(struct gw_renderer *renderer,
                          uint32_t width,
                          uint32_t height,
                          const float *rgb,
                          struct gw_error *error);
gw_result gw_bake_normals(const struct gw_normal_bake_desc *desc,
                          uint8_t *rgba8,
                          uint16_t *heights,
                          struct gw_normal_bake_info *info,
                          struct gw_error *error);
gw_result gw_add_runtime_texture(struct gw_renderer *renderer,
                                 const struct gw_runtime_texture_desc *desc,
                                 struct gw_runtime_texture *texture,
                                 struct gw_error *error);
gw_result gw_remove_runtime_texture(struct gw_renderer *renderer,
                                    struct gw_runtime_texture texture,
                                    struct gw_error *error);
gw_result gw_invalidate_runtime_textures(struct gw_renderer *renderer,
                                         const char *name,
                                         const double *region,
                                         struct gw_error *error);
gw_result gw_material_defaults(struct gw_material_desc *desc, struct gw_error *error);
gw_result gw_add_texture(struct gw_renderer *renderer,
                         const struct gw_baked_texture *baked,
                         bool resident,
                         struct gw_texture *texture,
                         struct gw_error *error);
gw_result gw_remove_texture(struct gw_renderer *renderer, struct gw_texture texture, struct gw_error *error);
gw_result gw_add_material(struct gw_renderer *renderer,
                          const struct gw_material_desc *desc,
                          struct gw_material *material,
                          struct gw_error *error);
gw_result gw_add_material_instance(struct gw_renderer *renderer,
                                   struct gw_material parent,
                                   const struct gw_material_desc *desc,
                                   struct gw_material *material,
                                   struct gw_error *error);
gw_result gw_set_material_parent(struct gw_renderer *renderer,
                                 struct gw_material material,
                                 struct gw_material parent,
                                 struct gw_error *error);
gw_result gw_get_material_parent(struct gw_renderer *renderer,
                                 struct gw_material material,
                                 struct gw_material *parent,
                                 struct gw_error *error);
gw_result gw_get_material(struct gw_renderer *renderer,
                          struct gw_material material,
                          struct gw_material_desc *desc,
                          struct gw_error *error);
gw_result gw_set_material(struct gw_renderer *renderer,
                          struct gw_material material,
                          const struct gw_material_desc *desc,
                          struct gw_error *error);
gw_result gw_remove_material(struct gw_renderer *renderer, struct gw_material material, struct gw_error *error);
gw_result gw_add_mesh(struct gw_renderer *renderer,
                      const struct gw_baked_mesh *baked,
                      const struct gw_material *materials,
                      size_t material_count,
                      bool resident,
                      struct gw_mesh *mesh,
                      struct gw_error *error);
gw_result gw_remove_mesh(struct gw_renderer *renderer, struct gw_mesh mesh, struct gw_error *error);
gw_result gw_set_layers(struct gw_renderer *renderer,
                        struct gw_material material,
                        const struct gw_layer_desc *layers,
                        size_t count,
                        struct gw_error *error);
gw_result gw_get_layer_count(struct gw_renderer *renderer,
                             struct gw_material material,
                             uint32_t *count,
                             struct gw_error *error);
gw_result gw_get_layer(struct gw_renderer *renderer,
                       struct gw_material material,
                       uint32_t index,
                       struct gw_layer_desc *layer,
                       struct gw_material_desc *layer_material,
                       struct gw_error *error);
gw_result gw_set_shader(struct gw_renderer *renderer,
                        struct gw_material material,
                        const struct gw_shader_desc *desc,
                        struct gw_error *error);
gw_result gw_set_uniforms(struct gw_renderer *renderer,
                          struct gw_material material,
                          const struct gw_uniform *uniforms,
                          size_t count,
                          struct gw_error *error);
gw_result gw_get_uniform(struct gw_renderer *renderer,
                         struct gw_material material,
                         const char *name,
                         struct gw_uniform *uniform,
                         struct gw_error *error);
gw_result gw_get_material_cost(struct gw_renderer *renderer,
                               struct gw_material material,
                               struct gw_material_cost *cost,
                               struct gw_error *error);
gw_result gw_pack_get_material_cost(const struct gw_pack *pack,
                                    uint32_t index,
                                    struct gw_material_cost *cost,
                                    struct gw_error *error);
gw_result gw_add_instances(struct gw_renderer *renderer,
                           const struct gw_instance_desc *descs,
                           size_t count,
                           struct gw_instance *instances,
                           struct gw_error *error);
gw_result gw_move_instances(struct gw_renderer *renderer,
                            const struct gw_instance *instances,
                            const struct gw_transform *transforms,
                            size_t count,
                            struct gw_error *error);
gw_result gw_remove_instances(struct gw_renderer *renderer,
                              const struct gw_instance *instances,
                              size_t count,
                              struct gw_error *error);
gw_result gw_add_material_list(struct gw_renderer *renderer,
                               const struct gw_material *materials,
                               size_t count,
                               struct gw_material_list *list,
                               struct gw_error *error);
gw_result gw_remove_material_list(struct gw_renderer *renderer, struct gw_material_list list, struct gw_error *error);
gw_result gw_paint(struct gw_renderer *renderer,
                   struct gw_instance instance,
                   const struct gw_dab *dabs,
                   size_t count,
                   struct gw_error *error);
gw_result gw_get_paint(struct gw_renderer *renderer,
                       struct gw_instance instance,
                       struct gw_dab *dabs,
                       size_t *count,
                       struct gw_error *error);
gw_result gw_pack_get_paint(const struct gw_pack *pack,
                            uint32_t instance,
                            struct gw_dab *dabs,
                            size_t *count,
                            struct gw_error *error);
gw_result gw_clear_paint(struct gw_renderer *renderer, struct gw_instance instance, struct gw_error *error);
gw_result gw_set_lightmap(struct gw_renderer *renderer,
                          struct gw_instance instance,
                          const struct gw_lightmap *lightmap,
                          struct gw_error *error);
gw_result gw_get_lightmap(struct gw_renderer *renderer,
                          struct gw_instance instance,
                          struct gw_lightmap *lightmap,
                          struct gw_error *error);
gw_result gw_add_light(struct gw_renderer *renderer,
                       const struct gw_light_desc *desc,
                       struct gw_light *light,
                       struct gw_error *error);
gw_result gw_get_light(struct gw_renderer *renderer,
                       struct gw_light light,
                       struct gw_light_desc *desc,
                       struct gw_error *error);
gw_result gw_set_light(struct gw_renderer *renderer,
                       struct gw_light light,
                       const struct gw_light_desc *desc,
                       struct gw_error *error);
gw_result gw_remove_light(struct gw_renderer *renderer, struct gw_light light, struct gw_error *error);
gw_result gw_pack_get_light(const struct gw_pack *pack,
                            uint32_t index,
                            struct gw_light_desc *desc,
                            struct gw_error *error);
gw_result gw_decal_facing(struct gw_decal_desc *desc,
                          const double *position,
                          const float *normal,
                          struct gw_error *error);
gw_result gw_decal_at_pick(struct gw_decal_desc *desc, const struct gw_pick *pick, struct gw_error *error);
gw_result gw_add_decal(struct gw_renderer *renderer,
                       const struct gw_decal_desc *desc,
                       struct gw_decal *decal,
                       struct gw_error *error);
gw_result gw_get_decal(struct gw_renderer *renderer,
                       struct gw_decal decal,
                       struct gw_decal_desc *desc,
                       struct gw_error *error);
gw_result gw_set_decal(struct gw_renderer *renderer,
                       struct gw_decal decal,
                       const struct gw_decal_desc *desc,
                       struct gw_error *error);
gw_result gw_remove_decal(struct gw_renderer *renderer, struct gw_decal decal, struct gw_error *error);
gw_result gw_set_time(struct gw_renderer *renderer, double seconds, struct gw_error *error);
gw_result gw_get_time(struct gw_renderer *renderer, double *seconds, struct gw_error *error);
gw_result gw_add_landscape(struct gw_renderer *renderer,
                           const struct gw_landscape_desc *desc,
                           struct gw_landscape *landscape,
                           struct gw_error *error);
gw_result gw_get_landscape_info(struct gw_renderer *renderer,
                                struct gw_landscape landscape,
                                struct gw_landscape_info *info,
                                struct gw_error *error);
gw_result gw_get_landscape_layer(struct gw_renderer *renderer,
                                 struct gw_landscape landscape,
                                 uint32_t index,
                                 struct gw_landscape_layer *layer,
                                 struct gw_error *error);
gw_result gw_set_landscape_layers(struct gw_renderer *renderer,
                                  struct gw_landscape landscape,
                                  const struct gw_landscape_layer *layers,
                                  size_t count,
                                  struct gw_error *error);
gw_result gw_remove_landscape(struct gw_renderer *renderer, struct gw_landscape landscape, struct gw_error *error);
gw_result gw_get_landscape_heights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   struct gw_landscape_region region,
                                   float *heights,
                                   struct gw_error *error);
gw_result gw_set_landscape_heights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   struct gw_landscape_region region,
                                   const float *heights,
                                   struct gw_error *error);
gw_result gw_get_landscape_weights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   uint32_t layer,
                                   struct gw_landscape_region region,
                                   uint8_t *weights,
                                   struct gw_error *error);
gw_result gw_set_landscape_weights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   uint32_t layer,
                                   struct gw_landscape_region region,
                                   const uint8_t *weights,
                                   struct gw_error *error);
gw_result gw_raise_landscape(struct gw_renderer *renderer,
                             struct gw_landscape landscape,
                             const struct gw_brush *brush,
                             float amount,
                             struct gw_error *error);
gw_result gw_flatten_landscape(struct gw_renderer *renderer,
                               struct gw_landscape landscape,
                               const struct gw_brush *brush,
                               double level,
                               struct gw_error *error);
gw_result gw_paint_landscape(struct gw_renderer *renderer,
                             struct gw_landscape landscape,
                             const struct gw_brush *brush,
                             uint32_t layer,
                             uint8_t weight,
                             struct gw_error *error);
gw_result gw_get_landscape_point(struct gw_renderer *renderer,
                                 struct gw_landscape landscape,
                                 double x,
                                 double z,
                                 struct gw_landscape_point *point,
                                 struct gw_error *error);
gw_result gw_add_imprint(struct gw_renderer *renderer,
                         const struct gw_imprint_desc *desc,
                         struct gw_imprint *imprint,
                         struct gw_error *error);
gw_result gw_get_imprint(struct gw_renderer *renderer,
                         struct gw_imprint imprint,
                         struct gw_imprint_desc *desc,
                         struct gw_error *error);
gw_result gw_set_imprint(struct gw_renderer *renderer,
                         struct gw_imprint imprint,
                         const struct gw_imprint_desc *desc,
                         struct gw_error *error);
gw_result gw_remove_imprint(struct gw_renderer *renderer, struct gw_imprint imprint, struct gw_error *error);
gw_result gw_pack_get_mesh_info(const struct gw_pack *pack,
                                uint32_t index,
                                struct gw_mesh_info *info,
                                struct gw_error *error);
gw_result gw_baked_mesh_get_info(const struct gw_baked_mesh *mesh, struct gw_mesh_info *info, struct gw_error *error);
gw_result gw_pack_get_slot(const struct gw_pack *pack,
                           uint32_t mesh,
                           uint32_t slot,
                           uint32_t *material,
                           struct gw_error *error);
gw_result gw_pack_get_list_slot(const struct gw_pack *pack,
                                uint32_t list,
                                uint32_t slot,
                                uint32_t *material,
                                struct gw_error *error);
gw_result gw_pack_get_instance_info(const struct gw_pack *pack,
                                    uint32_t index,
                                    struct gw_instance_info *info,
                                    struct gw_error *error);
gw_result gw_pack_find_material(const struct gw_pack *pack, const char *name, uint32_t *index, struct gw_error *error);
gw_result gw_pack_find_decal_kind(const struct gw_pack *pack,
                                  const char *name,
                                  uint32_t *index,
                                  struct gw_error *error);
gw_result gw_pack_get_decal_kind_info(const struct gw_pack *pack,
                                      uint32_t index,
                                      struct gw_decal_kind_info *info,
                                      struct gw_error *error);
gw_result gw_load_pack(struct gw_renderer *renderer,
                       const struct gw_pack *pack,
                       uint32_t flags,
                       struct gw_model *model,
                       struct gw_error *error);
gw_result gw_place_model(struct gw_renderer *renderer,
                         struct gw_model model,
                         const struct gw_transform *world_from_model,
                         struct gw_instance *instances,
                         size_t count,
                         struct gw_error *error);
gw_result gw_place_model_lights(struct gw_renderer *renderer,
                                struct gw_model model,
                                const struct gw_transform *world_from_model,
                                struct gw_light *lights,
                                size_t count,
                                struct gw_error *error);
gw_result gw_place_model_decals(struct gw_renderer *renderer,
                                struct gw_model model,
                                const struct gw_transform *world_from_model,
                                struct gw_decal *decals,
                                size_t count,
                                struct gw_error *error);
gw_result gw_model_get_decal(struct gw_renderer *renderer,
                             struct gw_model model,
                             uint32_t index,
                             struct gw_decal_desc *desc,
                             struct gw_error *error);
gw_result gw_model_get_decal_kind(struct gw_renderer *renderer,
                                  struct gw_model model,
                                  uint32_t index,
                                  struct gw_decal_desc *desc,
                                  struct gw_error *error);
gw_result gw_model_get_mesh(struct gw_renderer *renderer,
                            struct gw_model model,
                            uint32_t index,
                            struct gw_mesh *mesh,
                            struct gw_error *error);
gw_result gw_model_get_material(struct gw_renderer *renderer,
                                struct gw_model model,
                                uint32_t index,
                                struct gw_material *material,
                                struct gw_error *error);
gw_result gw_model_get_texture(struct gw_renderer *renderer,
                               struct gw_model model,
                               uint32_t index,
                               struct gw_texture *texture,
                               struct gw_error *error);
gw_result gw_model_get_material_list(struct gw_renderer *renderer,
                                     struct gw_model model,
                                     uint32_t index,
                                     struct gw_material_list *list,
                                     struct gw_error *error);
gw_result gw_unload_model(struct gw_renderer *renderer, struct gw_model model, struct gw_error *error);
gw_result gw_set_panorama_of_pack(struct gw_renderer *renderer, const struct gw_pack *pack, struct gw_error *error);
gw_result gw_place_model_ground(struct gw_renderer *renderer,
                                struct gw_model model,
                                const double *offset,
                                struct gw_ground *ground,
                                struct gw_error *error);
gw_result gw_ground_get_landscape(struct gw_renderer *renderer,
                                  struct gw_ground ground,
                                  uint32_t index,
                                  struct gw_landscape *landscape,
                                  struct gw_error *error);
gw_result gw_ground_get_imprint(struct gw_renderer *renderer,
                                struct gw_ground ground,
                                uint32_t index,
                                struct gw_imprint *imprint,
                                struct gw_error *error);
gw_result gw_remove_ground(struct gw_renderer *renderer, struct gw_ground ground, struct gw_error *error);
gw_result gw_set_pose(struct gw_renderer *renderer,
                      struct gw_instance instance,
                      const struct gw_joint *joints,
                      size_t joint_count,
                      const float *weights,
                      size_t weight_count,
                      struct gw_error *error);
gw_result gw_animate_model(struct gw_renderer *renderer,
                           struct gw_model model,
                           const struct gw_transform *world_from_model,
                           const struct gw_instance *instances,
                           size_t count,
                           double seconds,
                           struct gw_error *error);
gw_result gw_animate_actor(struct gw_renderer *renderer,
                           struct gw_model model,
                           const struct gw_transform *world_from_model,
                           const struct gw_instance *instances,
                           size_t count,
                           uint32_t actor,
                           const struct gw_playback *playback,
                           double seconds,
                           struct gw_error *error);
gw_result gw_pack_get_actor_info(const struct gw_pack *pack,
                                 uint32_t actor,
                                 struct gw_actor_info *info,
                                 struct gw_error *error);
gw_result gw_pack_get_playback(const struct gw_pack *pack,
                               uint32_t actor,
                               struct gw_playback *playback,
                               struct gw_error *error);
gw_result gw_pack_get_clip_info(const struct gw_pack *pack,
                                uint32_t actor,
                                uint32_t clip,
                                struct gw_clip_info *info,
                                struct gw_error *error);
gw_result gw_pack_find_clip(const struct gw_pack *pack,
                            uint32_t actor,
                            const char *name,
                            uint32_t *index,
                            struct gw_error *error);
gw_result gw_pack_find_node(const struct gw_pack *pack,
                            uint32_t actor,
                            const char *name,
                            uint32_t *index,
                            struct gw_error *error);
gw_result gw_pack_get_node_transforms(const struct gw_pack *pack,
                                      uint32_t actor,
                                      const struct gw_playback *playback,
                                      double seconds,
                                      struct gw_transform *nodes,
                                      size_t count,
                                      struct gw_error *error);
gw_result gw_render(struct gw_renderer *renderer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_error *error);
gw_result gw_render_between(struct gw_renderer *renderer,
                            const struct gw_view *views,
                            size_t view_count,
                            const struct gw_vulkan_semaphore *waits,
                            size_t wait_count,
                            const struct gw_vulkan_semaphore *signals,
                            size_t signal_count,
                            struct gw_error *error);
gw_result gw_record(struct gw_renderer *renderer,
                    void *command_buffer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_handover *handover,
                    struct gw_error *error);
gw_result gw_abandon_frame(struct gw_renderer *renderer, struct gw_error *error);
gw_result gw_settle(struct gw_renderer *renderer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_error *error);
gw_result gw_render_picture(struct gw_renderer *renderer,
                            const struct gw_camera *camera,
                            const struct gw_settings *settings,
                            void *data,
                            size_t bytes,
                            struct gw_error *error);
gw_result gw_wait(struct gw_renderer *renderer, struct gw_error *error);
gw_result gw_read_output(struct gw_renderer *renderer,
                         uint32_t view,
                         uint32_t output,
                         void *data,
                         size_t bytes,
                         struct gw_error *error);
gw_result gw_announce_view(struct gw_renderer *renderer, const struct gw_camera *camera, struct gw_error *error);
gw_result gw_get_stats(struct gw_renderer *renderer, struct gw_stats *stats, struct gw_error *error);
gw_result gw_get_pass(struct gw_renderer *renderer, uint32_t index, struct gw_pass *pass, struct gw_error *error);
gw_result gw_take_pick(struct gw_renderer *renderer, struct gw_pick *pick, struct gw_error *error);
#ifdef __cplusplus
}
#endif
#endif  /* GRAINWORK_H */
