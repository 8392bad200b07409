// Grainwork's C API. It is generated from renderer/capi/, and docs/embedding.md is its guide.
//
// Structs   One that starts with `size` needs that set to its sizeof, also when Grainwork is to fill it, and so does
//           each entry of an array of them. Any other field may be zero, and then has its default. A field called
//           `reserved` only pads: later versions add their fields at a struct's end.
// Errors    A call returns GW_OK, or a code and a message in `error`, which may be null. A call that is refused changes
//           nothing, unless it says so, and the renderer can be used on. Nothing unwinds into the host.
// Pointers  Each must be null, or valid for what its function says. Null is an error unless it is said to be allowed.
//           Grainwork keeps none past the call, except the host's Vulkan objects and callbacks. Text is UTF-8.
// Handles   One whose object was removed, or that is another renderer's, is refused.
// Threads   There are no globals. Calls on one renderer must not overlap, and may come from any thread. Packs, baked
//           meshes and baked textures never change, so any threads may use them at once until they are destroyed.
//           A callback must not call the renderer that called it.
// Baking    The runtime-only library lacks gw_bake_*, gw_pack_save_fallback, gw_set_panorama and gw_set_panorama_file.

#ifndef GRAINWORK_H
#define GRAINWORK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The bytes of an error's message, with its final zero.
#define GW_MESSAGE_BYTES 1024

// Stands for a queue family that there is not.
#define GW_NO_QUEUE_FAMILY 4294967295

// The most runtime textures in one scene, counting one for each landscape.
#define GW_MAX_RUNTIME_TEXTURES 16

// The most layers of a material, counting the material itself; and the most masks of one layer.
#define GW_MAX_LAYERS 4

#define GW_MAX_MASKS 4

// The most layers of a landscape; and the weight that leaves a layer to its masks.
#define GW_MAX_LANDSCAPE_LAYERS 16

#define GW_UNPAINTED 128

// For gw_load_pack: reads and keeps all pages of its meshes, or of its textures, instead of streaming them.
#define GW_RESIDENT_MESHES 1

#define GW_RESIDENT_TEXTURES 2

// For gw_playback: the default pose.
#define GW_NO_CLIP 4294967295

// How a call ended. The values never change, and later versions may add more.
enum gw_result
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_OK = 0,
    // A pointer is null, a struct is short, a value is out of range, or a handle is stale or another renderer's.
    GW_ERROR_INVALID_ARGUMENT = 1,
    // A file could not be read or written.
    GW_ERROR_IO = 2,
    // A file's content is wrong.
    GW_ERROR_BAD_FILE = 3,
    // A limit of Grainwork or of the device would be exceeded.
    GW_ERROR_LIMIT_EXCEEDED = 4,
    // There is no Vulkan driver, or the device or this version of Grainwork lacks something.
    GW_ERROR_UNSUPPORTED = 5,
    GW_ERROR_OUT_OF_MEMORY = 6,
    // A Vulkan call failed in another way.
    GW_ERROR_VULKAN = 7,
    // Every later call on the renderer says so again. Destroying it still works.
    GW_ERROR_DEVICE_LOST = 8,
    // The validation layer was asked for, and reported something.
    GW_ERROR_VALIDATION = 9,
    // A fault in Grainwork. Destroy what the call was given.
    GW_ERROR_INTERNAL = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_result gw_result;
#else
typedef uint32_t gw_result;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How colour is stored. Bytes are tone mapped and sRGB; floats are linear, and exposed but not tone mapped.
enum gw_format
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a picture shows. docs/reference/command.md explains each.
enum gw_show
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which rasterisers a frame may use.
enum gw_raster
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Khronos PBR Neutral, or AgX.
enum gw_tone_mapper
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_TONE_MAPPER_NEUTRAL,
    GW_TONE_MAPPER_FILMIC,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_tone_mapper gw_tone_mapper;
#else
typedef uint32_t gw_tone_mapper;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the pools' memory is bound.
enum gw_pools
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_POOLS_FIXED,
    GW_POOLS_SPARSE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_pools gw_pools;
#else
typedef uint32_t gw_pools;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the lit picture's edges are smoothed. A host that has its own anti-aliasing wants none.
enum gw_anti_aliasing
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_ANTI_ALIASING_TAA,
    GW_ANTI_ALIASING_NONE,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_anti_aliasing gw_anti_aliasing;
#else
typedef uint32_t gw_anti_aliasing;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// That of materials, or a preset for gw_settings_set_quality. High is the defaults.
enum gw_quality
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Something that a view can give for each pixel.
enum gw_output
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // As gw_settings says.
    GW_OUTPUT_COLOR,
    // One float. A camera with matrices has its own depth, and that of its far plane where nothing was hit. Any other
    // has the distance along its axis, and infinity.
    GW_OUTPUT_DEPTH,
    // Two floats: what is added to the pixel's UV to get where its point was in the last frame, without jitter.
    GW_OUTPUT_MOTION,
    // One uint32_t: the low half of a gw_instance, or all ones.
    GW_OUTPUT_INSTANCE,
    // Four half floats: the linear base colour, and metal. This and the next two are zero where nothing was hit.
    GW_OUTPUT_BASE_COLOR,
    // Four half floats: the world-space normal as n / 2 + 0.5, and the perceptual roughness.
    GW_OUTPUT_NORMAL,
    // Four half floats: the radiance given off, and the occlusion. An unlit surface has all its colour here.
    GW_OUTPUT_EMISSIVE,
    // One float: the share of the sun's light that arrives, and 1 where nothing was hit. Where the view's occluder is
    // nearer than the scene, it is the share that arrives there.
    GW_OUTPUT_SHADOW,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_output gw_output;
#else
typedef uint32_t gw_output;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The axis that points up in a file.
enum gw_up
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // What a scene file says, or else Y.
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether a mesh is simplified as foliage, so that it does not thin out with distance (docs/reference/foliage.md).
enum gw_preserve_area
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // What a scene file says, or else as GW_PRESERVE_AREA_AUTO.
    GW_PRESERVE_AREA_DEFAULT,
    // If it is made of small, thin pieces, or is a lattice.
    GW_PRESERVE_AREA_AUTO,
    GW_PRESERVE_AREA_ON,
    GW_PRESERVE_AREA_OFF,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_preserve_area gw_preserve_area;
#else
typedef uint32_t gw_preserve_area;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a texture's texels mean.
enum gw_usage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // sRGB, with linear alpha.
    GW_USAGE_COLOR,
    // Linear red, green and blue, such as glTF's occlusion, roughness and metal.
    GW_USAGE_DATA,
    // Tangent-space normals with green up.
    GW_USAGE_NORMAL,
    // One linear channel.
    GW_USAGE_MASK,
    // The same in 16 bits.
    GW_USAGE_HEIGHT,
    // Baked light. Floats are linear and may exceed 1, also those that a function makes. Integers are sRGB.
    GW_USAGE_LIGHTMAP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_usage gw_usage;
#else
typedef uint32_t gw_usage;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What lies outside the UVs from 0 to 1.
enum gw_wrap
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a material's alpha does, as in glTF.
enum gw_alpha_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Whether an instance casts a shadow.
enum gw_casting
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_CASTING_ON,
    GW_CASTING_OFF,
    // It casts one and is not seen, as suits a stand-in for what the host draws itself.
    GW_CASTING_ONLY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_casting gw_casting;
#else
typedef uint32_t gw_casting;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The shape of a light's beam.
enum gw_light_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What the directions in a normal map are relative to.
enum gw_normal_space
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The surface, with green up the image.
    GW_NORMAL_SPACE_TANGENT,
    // The mesh, with x, y and z in red, green and blue.
    GW_NORMAL_SPACE_OBJECT,
    GW_NORMAL_SPACE_WORLD,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_normal_space gw_normal_space;
#else
typedef uint32_t gw_normal_space;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a projection is fixed to.
enum gw_space
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_SPACE_WORLD,
    GW_SPACE_OBJECT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_space gw_space;
#else
typedef uint32_t gw_space;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the point is found at which the eye's ray meets a height map.
enum gw_parallax_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // By steps, of which the last is halved a few times.
    GW_PARALLAX_OCCLUSION,
    // From one sample.
    GW_PARALLAX_OFFSET,
    // The first step that ends below the relief.
    GW_PARALLAX_STEEP,
    // Between that step and the one before.
    GW_PARALLAX_INTERPOLATED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_parallax_mode gw_parallax_mode;
#else
typedef uint32_t gw_parallax_mode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a detail map changes the colour. Either leaves it as it is at 128 of 255.
enum gw_color_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_COLOR_BLEND_OVERLAY,
    // By twice the map.
    GW_COLOR_BLEND_MULTIPLY,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_color_blend gw_color_blend;
#else
typedef uint32_t gw_color_blend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a detail normal joins the one below it.
enum gw_normal_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a layer covers what lies below it.
enum gw_layer_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_LAYER_BLEND_LERP,
    // First where its height map is highest over that of what lies below.
    GW_LAYER_BLEND_HEIGHT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_layer_blend gw_layer_blend;
#else
typedef uint32_t gw_layer_blend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Where a mask takes its value from.
enum gw_mask_source
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Its `channel` of the vertex colours, which then tint no layer.
    GW_MASK_VERTEX_COLOR,
    // Its `map`, by the mesh's UVs.
    GW_MASK_MAP,
    // The world's y.
    GW_MASK_HEIGHT,
    // The cosine between the mesh's normal and its `direction`.
    GW_MASK_DIRECTION,
    // Noise over the world from 0 to 1, by its `patch_size` and its `seed`.
    GW_MASK_NOISE,
    // Its `runtime_texture`, which is a GW_RUNTIME_MASK. Outside that, 0.
    GW_MASK_RUNTIME,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_mask_source gw_mask_source;
#else
typedef uint32_t gw_mask_source;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a mask joins those before it.
enum gw_combine
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a decal does to a surface.
enum gw_decal_mode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It covers it, as far as its alpha goes.
    GW_DECAL_TRANSLUCENT,
    // Its colour multiplies the surface's, and its normal map adds to the surface's bumps.
    GW_DECAL_STAIN,
    // Its normal map adds to the surface's bumps, and nothing else changes.
    GW_DECAL_NORMAL,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_decal_mode gw_decal_mode;
#else
typedef uint32_t gw_decal_mode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a material can use beyond glTF's factors and maps.
enum gw_technique
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    GW_TECHNIQUE_TRIPLANAR,
    GW_TECHNIQUE_HEX_TILING,
    GW_TECHNIQUE_PARALLAX,
    GW_TECHNIQUE_DETAIL,
    GW_TECHNIQUE_VARIATION,
    GW_TECHNIQUE_LAYERS,
    // A normal map in object or world space.
    GW_TECHNIQUE_NORMAL_SPACE,
    // Its own GLSL, which the other figures leave out.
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
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a runtime texture holds.
enum gw_runtime_content
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The base colour.
    GW_RUNTIME_COLOR,
    // The same as luma and chroma, which takes half as much again and keeps more of each.
    GW_RUNTIME_YCOCG,
    // The base colour, occlusion, normal, roughness and specular strength.
    GW_RUNTIME_SURFACE,
    // The world's y.
    GW_RUNTIME_HEIGHT,
    // One value from 0 to 1, such as puddles or snow.
    GW_RUNTIME_MASK,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_runtime_content gw_runtime_content;
#else
typedef uint32_t gw_runtime_content;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a landscape's layer covers what lies below it.
enum gw_landscape_blend
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // First where its height map is highest over that of what lies below.
    GW_LANDSCAPE_BLEND_HEIGHT,
    GW_LANDSCAPE_BLEND_LERP,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum gw_landscape_blend gw_landscape_blend;
#else
typedef uint32_t gw_landscape_blend;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A mesh at every level of detail. Any number of renderers can add it, and it may be destroyed once they have.
typedef struct gw_baked_mesh gw_baked_mesh;

// The same for a texture with all its mips.
typedef struct gw_baked_texture gw_baked_texture;

// A whole baked model or scene. Its pages are read when a renderer needs them, also after it is destroyed.
typedef struct gw_pack gw_pack;

// One scene on a Vulkan device, its own or the host's.
typedef struct gw_renderer gw_renderer;

// The host's instance, and what it has made on it. All must outlive the renderer, which destroys none of it.
typedef struct gw_vulkan {
    uint32_t size;
    // Set it if VK_EXT_debug_utils is enabled. Objects then get names, and passes labels.
    bool debug_utils;
    // vkGetInstanceProcAddr, cast. Grainwork calls Vulkan through nothing else.
    void (*get_instance_proc_addr)(void);
    // A VkInstance for Vulkan 1.3 or later.
    void *instance;
    // A VkPhysicalDevice. gw_vulkan_enable needs nothing past this.
    void *physical_device;
    // A VkDevice.
    void *device;
    // The VkDeviceCreateInfo that it was made with, to see what is enabled. It is read only by gw_renderer_create.
    const void *device_create_info;
    // A VkQueue with graphics and compute.
    void *queue;
    // Optional: a second VkQueue, on which pages cross the bus.
    void *transfer_queue;
    uint32_t queue_family;
    uint32_t transfer_family;
    // Optional, both or neither: called with a VkQueue around each use of it, on the thread that has called Grainwork.
    void (*lock_queue)(void *user, void *queue);
    void (*unlock_queue)(void *user, void *queue);
    void *user;
    // Optional: a VkPipelineCache that is not externally synchronised.
    uint64_t pipeline_cache;
} gw_vulkan;

// What a host needs besides the features to make its device.
typedef struct gw_vulkan_needs {
    uint32_t size;
    // One that suits. Any with graphics, compute and timestamps does.
    uint32_t queue_family;
    // One for transfers alone, or GW_NO_QUEUE_FAMILY.
    uint32_t transfer_family;
    uint32_t extension_count;
    // Device extensions to enable. The strings last as long as the library.
    const char *extensions[8];
} gw_vulkan_needs;

// Written only by a call that fails.
typedef struct gw_error {
    gw_result code;
    // The cause and, where there is one, the remedy.
    char message[GW_MESSAGE_BYTES];
} gw_error;

// A GPU, or a driver that runs on the CPU.
typedef struct gw_device_info {
    uint32_t size;
    bool mesh_shaders;
    bool sparse_residency;
    bool transfer_queue;
    uint64_t memory_bytes;
    char name[256];
    char driver[256];
    // What it lacks of what Grainwork needs. It can be used only if this is empty.
    char missing[512];
} gw_device_info;

// Takes warnings, on the thread that has called Grainwork. Without a function, they are dropped.
typedef struct gw_log {
    void (*warn)(void *user, const char *message);
    void *user;
} gw_log;

typedef struct gw_renderer_desc {
    uint32_t size;
    // The threads that read geometry pages, and as many for textures, up to 255. By default two cores stay free.
    uint32_t workers;
    // The host's device. By default Grainwork makes its own.
    const struct gw_vulkan *vulkan;
    // For a device of its own: an index of gw_get_device, or a part of a name. By default the fastest kind.
    const char *device;
    // What gw_get_pipeline_cache gave in an earlier run. It is ignored if it is damaged, or another driver's.
    const void *pipeline_cache;
    size_t pipeline_cache_bytes;
    // Hears of pages that cannot be read. Frames go on, with coarser ones in their place.
    struct gw_log log;
    // For a device of its own: runs under the validation layer, and fails on any message.
    bool validate;
    uint8_t reserved[7];
} gw_renderer_desc;

// Everything about a view but its camera. Any of it may change from frame to frame.
typedef struct gw_settings {
    uint32_t size;
    // Takes the size, the error, the sun's colour and the sky's intensity as they are, also where they are zero.
    bool literal;
    // Draws the name of what is shown, and the meaning of its colours.
    bool legend;
    // Takes every base colour as the finished colour, as suits a scan.
    bool unlit;
    // Turns off occlusion culling.
    bool no_occlusion;
    bool no_shadows;
    bool no_ambient_occlusion;
    bool no_dither;
    // In pixels; 1280 x 720 if both are zero.
    uint32_t width;
    uint32_t height;
    // A gw_format, a gw_show, a gw_raster and a gw_tone_mapper.
    uint32_t format;
    uint32_t show;
    uint32_t raster;
    uint32_t tone_mapper;
    // A gw_anti_aliasing.
    uint32_t anti_aliasing;
    // With anti-aliasing, how many frames a settled picture is the mean of, up to 1024; 16 by default.
    uint32_t still_samples;
    // The lit picture is drawn at this share of its width and height, 1/4 to 1, and then enlarged. Outputs other than
    // colour, and the occluder, have the size that is drawn, rounded to the nearest pixel.
    float render_scale;
    // The longest side that gw_render_picture draws at once, 64 to 16384; 4096 by default.
    uint32_t tile_side;
    // In pixels, 1 to 16; 2 and 1 by default.
    float point_size;
    float line_width;
    // The allowed geometric error in pixels; 1 by default.
    float error;
    // About how long the edges are into which displaced triangles are diced, 0.5 to 64 pixels; 2 by default.
    float dicing_rate;
    // The edge lengths in pixels above which clusters take the tiled and the hardware path. By default the first frame
    // measures them, with submissions of its own.
    float crossover[2];
    // Toward the sun.
    float sun_direction[3];
    // A white surface that faces a sun of 1 has radiance 1.
    float sun_color[3];
    // The sun's diameter in degrees, up to 90; 0.53 by default.
    float sun_size;
    // How many times as wide as a pixel a shadow's texel is, 1/4 to 64; 1 by default.
    float shadow_texel;
    // The most device memory for this view's shadow pages; 512 MiB by default.
    uint64_t shadow_pool_bytes;
    // Over this distance the built-in sky's air takes two thirds of a surface's light; 20000 by default. INFINITY is no air.
    float haze_distance;
    // 1 by default.
    float sky_intensity;
    // Turns a panorama about Y, in degrees.
    float sky_rotation;
    // In stops.
    float exposure;
    // 1 to 16. A texture's page border limits it too.
    uint32_t anisotropy;
    float mip_bias;
    // The most entries of any GPU list. A frame that needs more is drawn coarser.
    uint32_t list_limit;
    // A gw_quality: how much of their techniques materials use.
    uint32_t material_quality;
    // From here on, only a frame's first view counts. This is a gw_pools.
    uint32_t pools;
    // The share of a moving view's pixels that ask for texture pages; 1/16 by default.
    float feedback;
    bool no_prefetch;
    // By default each is an eighth of the device's memory, up to 2 GiB.
    uint64_t geometry_pool_bytes;
    uint64_t texture_pool_bytes;
    // The most geometry, and the most texture, that reaches the pools in one frame; 64 MiB by default.
    uint64_t upload_budget_bytes;
    // What the pages of runtime textures keep of the texture pools; 248 MiB by default.
    uint64_t runtime_pool_bytes;
    // The most pages of runtime textures that a frame draws, up to 1024; 64 by default.
    uint32_t runtime_pages;
    // How many of those it spends on drawing pages in use again although nothing has changed, oldest first.
    uint32_t runtime_refresh;
    // Works landscapes' layers out for every pixel, instead of reading their runtime textures.
    bool no_landscape_cache;
    uint8_t reserved[7];
} gw_settings;

// The bytes of a pack, wherever the host keeps them. They must not change.
typedef struct gw_pack_source {
    uint32_t size;
    uint32_t reserved;
    // Stands for it in messages.
    const char *name;
    uint64_t length;
    // Fills `buffer` with the bytes from `offset` on, which lie within the length, and returns whether it could.
    // Renderers' workers call it, several at a time.
    bool (*read)(void *user, uint64_t offset, void *buffer, size_t bytes);
    // Optional: called once, on any thread, when nothing will be read any more. That includes a pack that fails to open.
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
    // At full detail, counting instances.
    uint64_t triangles;
    // The box around them, in the world.
    double bounds_min[3];
    double bounds_max[3];
} gw_pack_info;

// Either the host's two matrices, or an eye and a target in a right-handed world. All zeros look along -Z.
typedef struct gw_camera {
    uint32_t size;
    // For matrices: set it if view space looks along +Z. An orthographic one cannot show that this was forgotten.
    bool left_handed;
    // From the world to view space, column by column.
    double view[16];
    // From there to Vulkan's clip space: y runs down, and depth from 0 to 1 either way, with or without a far plane.
    // The far plane clips nothing, though an orthographic view ends at 16 times its range. The near plane may not be
    // oblique, and jitter belongs in gw_view.
    double projection[16];
    double eye[3];
    double target[3];
    // +Y by default.
    double up[3];
    // The vertical angle in degrees; 60 by default.
    double fov;
    // Makes the view orthographic, and this wide.
    double ortho_width;
    // By default one that suits the scene.
    double near_plane;
} gw_camera;

// What is zero is left to a scene file, or else to its default. docs/reference/baking.md explains each.
typedef struct gw_bake_desc {
    uint32_t size;
    // A gw_up.
    uint32_t up;
    double precision;
    // In percent.
    double keep;
    double trim;
    double unit_scale;
    uint32_t page_size;
    uint32_t page_border;
    uint32_t threads;
    // Makes a bad image an error, and not a warning.
    bool strict;
    bool no_cache;
    // Closes the seams of every mesh, and not only of those whose materials deform them.
    bool closes_seams;
    uint64_t memory_bytes;
    uint64_t cache_limit_bytes;
    const char *cache_folder;
    // Called from any thread, one call at a time, with the work that is done and how much there is.
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
    struct gw_log log;
    // A gw_preserve_area.
    uint32_t preserve_area;
    uint32_t reserved;
} gw_bake_desc;

// What is added to each vertex at a weight of 1. Each stream has three floats a vertex, or is null.
typedef struct gw_morph_target {
    uint32_t size;
    const float *positions;
    // To the unit normals and tangents.
    const float *normals;
    const float *tangents;
} gw_morph_target;

// Indexed triangles, or else points and lines, which need not be welded or clean. Each stream but the positions may be null.
typedef struct gw_mesh_desc {
    uint32_t size;
    uint32_t vertex_count;
    uint32_t triangle_count;
    // Where there are no normals, each triangle gets its own. By default they are smooth but for creases.
    bool flat;
    // Makes the missing tangents that a normal map needs, along this UV set.
    bool make_tangents;
    uint8_t tangent_uv_set;
    // Added to every position, so that a survey far from its origin keeps its precision.
    double origin[3];
    // Three floats a vertex.
    const float *positions;
    const float *normals;
    // Four, as in glTF.
    const float *tangents;
    // Two, with V running down.
    const float *uvs[2];
    // Four bytes: sRGB and linear alpha.
    const uint8_t *colors;
    // Three a triangle, so that cross(b - a, c - a) points out of its front.
    const uint32_t *indices;
    // One a triangle; or one a point, and then one a line.
    const uint16_t *material_slots;
    // A mesh that has either has no triangles. They are lit only if they have normals.
    uint32_t point_count;
    uint32_t line_count;
    // One a point. Null stands for 0, 1, 2 and so on.
    const uint32_t *point_indices;
    // Two a line.
    const uint32_t *line_indices;
    // Four a vertex in each of two sets, as in glTF. A joint is below 4,096.
    const uint16_t *joints[2];
    // One for each of those. The baker makes a vertex's weights sum to one.
    const float *weights[2];
    const struct gw_morph_target *morph_targets;
    // At most 4,096.
    uint32_t morph_target_count;
    // A gw_preserve_area.
    uint32_t preserve_area;
    // Keeps UV seams, hard edges and the borders of materials shut under a material with displacement or an offset.
    bool closes_seams;
    uint8_t reserved[7];
} gw_mesh_desc;

// One image: exactly one of a path, a file's bytes, or texels row by row from the top.
typedef struct gw_image_desc {
    uint32_t size;
    // 1001 to 1999 for a tile of a UDIM set.
    uint32_t udim;
    const char *path;
    const void *encoded;
    size_t encoded_bytes;
    const uint8_t *rgba8;
    const uint16_t *rgba16;
    uint32_t width;
    uint32_t height;
} gw_image_desc;

// The texels that a generated texture asks for. They may reach outside their level, where one that repeats should wrap.
typedef struct gw_texel_region {
    uint32_t level;
    uint32_t level_width;
    uint32_t level_height;
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
} gw_texel_region;

// Where a channel of a texture is taken from. By default that is the same channel of the texture's own image. Values
// are taken as they are stored.
typedef struct gw_channel {
    // Optional: other images, as a texture has them. All are stretched to the widest and the highest.
    const struct gw_image_desc *images;
    uint32_t image_count;
    // Of those: 0 is red and 3 is alpha.
    uint32_t channel;
    // Or else one value, up to 1.
    float constant;
    // Takes that also where it is zero.
    bool has_constant;
    // Takes the value from 1, which makes roughness of gloss, or turns the green of DirectX normals up.
    bool invert;
    uint8_t reserved[2];
} gw_channel;

// Either images, or a function that makes each page when it is wanted.
typedef struct gw_texture_desc {
    uint32_t size;
    // A gw_usage.
    uint32_t usage;
    // One image, or the tiles of a UDIM set in rising order.
    const struct gw_image_desc *images;
    uint32_t image_count;
    // For a mask or a height: 0 is red and 3 is alpha.
    uint32_t channel;
    // 128 and 4 by default.
    uint32_t page_size;
    uint32_t page_border;
    // For a colour whose alpha is its opacity. Mips keep the share of texels that reach the cutoff, if there is one.
    bool has_alpha;
    float alpha_cutoff;
    // Fills a region with four floats a texel, from 0 to 1 as they are stored. Renderers' workers call it, several at a
    // time, until `release` is called.
    void (*generate)(void *user, const struct gw_texel_region *region, float *texels);
    void *user;
    // Of a generated texture.
    uint32_t width;
    uint32_t height;
    // For one of images: its red, green, blue and alpha, which are put together before all else.
    struct gw_channel channels[4];
    // Optional: called once, on any thread, when `generate` will not be called any more. That may be a while after the
    // texture is removed and destroyed. It includes a texture that is refused.
    void (*release)(void *user);
} gw_texture_desc;

// What is zero has its default. docs/reference/normal-baking.md explains each.
typedef struct gw_normal_bake_desc {
    uint32_t size;
    // A gw_normal_space.
    uint32_t space;
    // Model or scene files. The cage may be null.
    const char *high_path;
    const char *low_path;
    const char *cage_path;
    // Of the maps, in texels. They have no default.
    uint32_t width;
    uint32_t height;
    // By default it is measured.
    double distance;
    uint32_t supersampling;
    uint32_t padding;
    bool no_padding;
    // Takes the low mesh's second UV set. By default it is the one that its tangents follow, or else the first.
    bool second_uv_set;
    struct gw_log log;
} gw_normal_bake_desc;

// What a bake of normals found.
typedef struct gw_normal_bake_info {
    uint32_t size;
    uint32_t reserved;
    uint64_t rays;
    uint64_t missed_rays;
    // Those whose place on the map several triangles share.
    uint64_t shared_rays;
    double distance;
    // The high mesh lies (height / 65535 - height_middle) * height_range outside the low one.
    double height_range;
    double height_middle;
    // The range as a share of the map's width on the mesh.
    double parallax_scale;
} gw_normal_bake_info;

// What materials, landscapes and imprints call a runtime texture: up to 32 ASCII letters, digits, `_` and `-`, whose
// case does not count. An empty one is none. Where no texture has it, nothing is drawn or read.
typedef struct gw_texture_name {
    char text[40];
} gw_texture_name;

// A part of the world as it looks from above. Landscapes and imprints draw into it, and materials read it.
typedef struct gw_runtime_texture_desc {
    uint32_t size;
    // A gw_runtime_content.
    uint32_t content;
    // It has no default. Textures in different places may share one.
    struct gw_texture_name name;
    // Its least x and z, and its length along each, which has no default.
    double corner[2];
    double extent[2];
    // The least and the greatest y that it can hold as a height; -256 and 256 if both are zero.
    float heights[2];
    // Its finest pages along its longer side, up to 524288; 256 by default.
    uint32_t tile_count;
    // 128 by default, or 256; and 4 by default, 8 or 16.
    uint32_t page_size;
    uint32_t page_border;
    uint32_t reserved;
} gw_runtime_texture_desc;

// Names a runtime texture of one renderer. Zero is none.
typedef struct gw_runtime_texture {
    uint64_t id;
} gw_runtime_texture;

// Names a texture of one renderer. Zero is none.
typedef struct gw_texture {
    uint64_t id;
} gw_texture;

// A texture, and how it lies on a surface. Without a texture, there is no map.
typedef struct gw_map {
    struct gw_texture texture;
    // From the mesh's UVs to the texture's: two axes and an offset. All zeros are the identity.
    float transform[6];
    // A gw_wrap along U, and one along V.
    uint32_t wrap[2];
    // 0 or 1.
    uint32_t uv_set;
    bool magnify_nearest;
    bool minify_nearest;
    bool nearest_mip;
    // Takes the transform as it is, also where it is all zeros.
    bool literal;
} gw_map;

// Fine maps over all layers. Their transforms give their tiling.
typedef struct gw_detail {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[6];
    // Of GW_USAGE_DATA, or of GW_USAGE_MASK for greys.
    struct gw_map color_map;
    struct gw_map normal_map;
    // A gw_color_blend and a gw_normal_blend.
    uint32_t color_blend;
    uint32_t normal_blend;
    // Both are 1 by default.
    float color_strength;
    float normal_scale;
    // The distances at which it starts to fade, and is gone; 10 and 20 if both are zero. INFINITY is never.
    float fade[2];
} gw_detail;

// Projects the maps along x, y and z, in place of the mesh's UVs.
typedef struct gw_triplanar {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    // Always leaves out the weakest axis.
    bool two_projections;
    uint8_t reserved[1];
    // A gw_space.
    uint32_t space;
    // How often the maps repeat in one unit; 1 by default.
    float tiling;
    // Added to positions before the tiling.
    float offset[3];
    // 1 to 64; 8 by default.
    float sharpness;
    // How many mips coarser an axis is as its weight nears zero, up to 4; 1 by default.
    float weak_axis_blur;
    // An axis with less than this share of the strongest one's weight is not sampled. Up to 0.9; 0.1 by default.
    float cutoff;
} gw_triplanar;

// Shifts and turns the maps at random in each cell of a honeycomb.
typedef struct gw_hex_tiling {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // Across one repeat of the first map, 1/16 to 16; 2 by default.
    float cells;
    // The most degrees that a cell is turned either way; 180 by default.
    float rotation;
    // 1 to 64; 7 by default.
    float sharpness;
} gw_hex_tiling;

// Makes the height map look deep. It is refused without one.
typedef struct gw_parallax {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    // Has the relief shade itself from the sun.
    bool self_shadow;
    // Has shadows, decals and the depth output meet the relief, and not the mesh.
    bool depth_offset;
    // Takes `middle` also where it is zero, which `literal` does not.
    bool has_middle;
    uint8_t reserved[3];
    // A gw_parallax_mode.
    uint32_t mode;
    // From black to white, as a share of the width of one repeat of the height map; 0.05 by default.
    float scale;
    // The height that lies on the mesh. By default it is 0.5 for an offset, and else 1.
    float middle;
    // Head on and edge on, up to 256; 8 and 32 if both are zero.
    uint32_t steps[2];
    // How often occlusion mapping halves the last step, up to 16; 4 by default.
    uint32_t refinements;
    // The distances at which it starts to flatten, and is flat; INFINITY if both are zero.
    float fade[2];
} gw_parallax;

// Slow noise over all layers, which hides from afar that the maps repeat.
typedef struct gw_variation {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // About how wide its patches are; 8 by default.
    float patch_size;
    // The most by which it changes the colour, and the widths of blends by height, up to 1; 0.3 and 0.5 by default.
    float color;
    float blend_width;
} gw_variation;

// Dices near triangles, and moves them along the normal by the heights of all layers. It is refused without any.
typedef struct gw_displacement {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[6];
    // From black to white, in the mesh's own units; 0.05 by default.
    float magnitude;
    // The height that stays on the mesh; 0.5 by default.
    float middle;
    // The distances at which it starts to flatten, and is flat; INFINITY if both are zero.
    float fade[2];
} gw_displacement;

// Bends each instance about its origin, in gusts. docs/reference/deformation.md has the defaults.
typedef struct gw_wind {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // Where it blows to. Only x and z count.
    float direction[3];
    // The farthest that it pushes a point at `height` above the origin.
    float sway;
    float height;
    // How often a gust passes in a second, and how far apart gusts are.
    float frequency;
    float gust_size;
    // The farthest that a point shakes besides, how far apart points are that shake alike, and how often they do.
    float flutter;
    float flutter_size;
    float flutter_frequency;
} gw_wind;

// A sum of Gerstner waves over the world's x and z. docs/reference/deformation.md has the defaults.
typedef struct gw_waves {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // Where the first one travels to.
    float direction[3];
    // Of all together.
    float amplitude;
    // Both are the first one's.
    float wavelength;
    float speed;
    // 0 to 1.
    float steepness;
    // The most degrees by which the others are turned from the first.
    float spread;
    // 1 to 8.
    uint32_t count;
} gw_waves;

// Moves each vertex in the world, by the sum of its parts and of its shader's offset function.
typedef struct gw_offset {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // A longer offset is cut to this, and bounds grow by it; 1 by default.
    float maximum;
    // The distances at which it starts to fade, and has stopped; INFINITY if both are zero.
    float fade[2];
    // The width of its smallest bump. By default that follows from the waves and the height map.
    float feature_size;
    struct gw_wind wind;
    struct gw_waves waves;
    // Lifts along y. Its transform takes the world's x and z to its UVs.
    struct gw_map height_map;
    // From black to white; 1 by default.
    float height_scale;
    // The height that lifts nothing.
    float height_middle;
} gw_offset;

// Fades a material into what a runtime texture holds under it, near the height of the ground and below that.
typedef struct gw_ground_blend {
    bool enabled;
    // Takes each number that can be zero as it is.
    bool literal;
    uint8_t reserved[2];
    // How far above the ground the fade ends; 0.3 by default.
    float width;
    // How much of that it wavers by, and how far the normal fades too, up to 1; 0.5 and 1 by default.
    float noise;
    float normal;
    // One with a colour or a surface; "ground" by default.
    struct gw_texture_name texture;
    // One with a height. By default the height is that of `texture`, which only a landscape's own has.
    struct gw_texture_name height_texture;
} gw_ground_blend;

// glTF's metallic-roughness material, and the techniques that build on it. Colours are linear, and each map multiplies
// its factor. Layers and shaders have calls of their own, such as gw_set_layers and gw_set_shader.
typedef struct gw_material_desc {
    uint32_t size;
    // Takes each factor as it is, also where that is zero.
    bool literal;
    // Leaves out back faces.
    bool single_sided;
    // Takes the base colour as the finished colour.
    bool unlit;
    uint8_t reserved;
    // 0.6 by default. This, the next two and the emissive colour are 1 by default where they have a map.
    float base_color[3];
    float metallic;
    // 0.6 by default.
    float roughness;
    float emissive[3];
    // This and the next three are 1 by default.
    float specular;
    float specular_color[3];
    float normal_scale;
    float occlusion_strength;
    // A gw_alpha_mode. Alpha is the opacity times that of the vertex colour and of the base colour's map, whose texture
    // must have been baked with `has_alpha`.
    uint32_t alpha_mode;
    // 1 by default.
    float opacity;
    // The least alpha at which a masked surface is there, and at which a blended one casts a shadow; 0.5 by default.
    float alpha_cutoff;
    // The share of light that comes through a double-sided surface that is masked or blended; 0.35 by default.
    float translucency;
    struct gw_map base_color_map;
    struct gw_map normal_map;
    // Of GW_USAGE_DATA, these three take red, green and blue.
    struct gw_map occlusion_map;
    struct gw_map roughness_map;
    struct gw_map metallic_map;
    struct gw_map emissive_map;
    struct gw_map specular_map;
    struct gw_map specular_color_map;
    // White is high. Parallax, displacement and blending by height read it.
    struct gw_map height_map;
    // Each of these five counts only if it is `enabled`.
    struct gw_detail detail;
    struct gw_triplanar triplanar;
    struct gw_hex_tiling hex_tiling;
    struct gw_parallax parallax;
    struct gw_variation variation;
    // The normal map's gw_normal_space. Outside tangent space, its texture is of GW_USAGE_DATA.
    uint32_t normal_space;
    // These two count only if they are `enabled`, too. Their mesh should have been baked with `closes_seams`.
    struct gw_displacement displacement;
    struct gw_offset offset;
    // Fades all its layers into the ground, if it is `enabled`.
    struct gw_ground_blend ground;
} gw_material_desc;

// The same for a material.
typedef struct gw_material {
    uint64_t id;
} gw_material;

// The same for a mesh.
typedef struct gw_mesh {
    uint64_t id;
} gw_mesh;

// A value that is 0 on one side of a threshold, and 1 on the other.
typedef struct gw_mask {
    // A gw_mask_source and a gw_combine.
    uint32_t source;
    uint32_t combine;
    // The source's value at which the mask is a half; 0.5 by default.
    float threshold;
    // The range of values over which it rises; 1 by default.
    float falloff;
    struct gw_map map;
    // 0 is red and 3 is alpha.
    uint32_t channel;
    // Up by default.
    float direction[3];
    // 1 by default.
    float patch_size;
    uint32_t seed;
    // Takes the threshold and the falloff as they are. A falloff of zero makes a hard edge.
    bool literal;
    // Has it fall instead.
    bool invert;
    uint8_t reserved[6];
    struct gw_texture_name runtime_texture;
} gw_mask;

// One material on another.
typedef struct gw_layer_desc {
    uint32_t size;
    // Takes the amount as it is, also where it is zero, as suits a layer that only paint shows.
    bool literal;
    // It is thin, like rust, and follows the parallax below it instead of filling that relief.
    bool keeps_relief;
    uint8_t reserved[2];
    // It may be null. Its sides, alpha, parallax, detail and variation do not count: the lowest layer's hold for all.
    const struct gw_material_desc *material;
    // A gw_layer_blend.
    uint32_t blend;
    // For a blend by height, the difference in height over which the two mix, up to 1; 0.1 by default.
    float blend_width;
    // Multiplies the masks, up to 1; 1 by default. Paint goes over the result.
    float amount;
    // Without any, it lies everywhere.
    uint32_t mask_count;
    struct gw_mask masks[GW_MAX_MASKS];
} gw_layer_desc;

// What a material gives one of its shader's uniforms: a map, or else numbers. With neither, it has its default.
typedef struct gw_uniform {
    uint32_t size;
    // As many as the uniform has components. A `bool` is 0 or 1.
    uint32_t value_count;
    const char *name;
    float values[4];
    struct gw_map map;
} gw_uniform;

// GLSL with a `surface` function, an `opacity` function, an `offset` function or several (docs/reference/shaders.md).
typedef struct gw_shader_desc {
    uint32_t size;
    uint32_t uniform_count;
    // That of its file, for messages. It may be null.
    const char *name;
    // It cannot `#include` anything.
    const char *source;
    const struct gw_uniform *uniforms;
} gw_shader_desc;

// At high quality, as `grainwork info` gives it.
typedef struct gw_material_cost {
    uint32_t size;
    // Bounds on the samples of textures that one of its pixels takes, which GW_SHOW_COST shows.
    uint32_t least_samples;
    uint32_t most_samples;
    // 1 shifted left by each gw_technique that it uses.
    uint32_t techniques;
    // The SPIR-V instructions that do work in the shaders that work out its surface and light it, once those are
    // specialised for it alone.
    uint32_t shader_instructions;
} gw_material_cost;

// Three axes and then a translation. It may mirror, shear and scale unevenly. All zeros are the identity.
typedef struct gw_transform {
    double columns[12];
} gw_transform;

// Names a list of materials of one renderer. Zero is none.
typedef struct gw_material_list {
    uint64_t id;
} gw_material_list;

// A placed copy of a mesh.
typedef struct gw_instance_desc {
    uint32_t size;
    // Farther from the camera than this, it is not drawn. By default it always is.
    float draw_distance;
    struct gw_mesh mesh;
    // Optional: replaces all of the mesh's own.
    struct gw_material material;
    // From the mesh's space to the world.
    struct gw_transform transform;
    // A gw_casting.
    uint32_t shadow;
    // Keeps decals off it.
    bool no_decals;
    uint8_t reserved[3];
    // Optional, where there is no `material`: replaces the mesh's own slot by slot, and has at least as many.
    struct gw_material_list material_list;
} gw_instance_desc;

// Names an instance of one renderer. Zero is none. Its low 32 bits are what GW_OUTPUT_INSTANCE has for it.
typedef struct gw_instance {
    uint64_t id;
} gw_instance;

// One touch of a round brush. It lies in the mesh's space, so it needs no UVs and moves with its instance.
typedef struct gw_dab {
    uint32_t size;
    // An index as for gw_get_layer.
    uint32_t layer;
    double position[3];
    // In the mesh's units. It has no default.
    float radius;
    // How far it takes the layer's mask toward 1, or if negative toward 0: -1 to 1; 1 by default.
    float strength;
    // The share of the radius within which it has all of that strength; 0.5 by default.
    float hardness;
    // Takes those two as they are, also where they are zero.
    bool literal;
    uint8_t reserved[3];
} gw_dab;

// A rectangle of a texture, whose light replaces the sky's diffuse light on one instance. It lies on the mesh's second
// UV set, or on the only one. A white diffuse surface shows a texel's value as its radiance.
typedef struct gw_lightmap {
    uint32_t size;
    // Multiplies the texels; 1 by default.
    float intensity;
    // One image of GW_USAGE_LIGHTMAP.
    struct gw_texture texture;
    // The texture's UVs are the mesh's times the scale, plus the offset. The scale is 1, 1 by default.
    float scale[2];
    float offset[2];
    // Takes the intensity and the scale as they are, also where they are zero.
    bool literal;
    uint8_t reserved[7];
} gw_lightmap;

// A light, in the units of KHR_lights_punctual. A white surface under pi lux has a radiance of 1.
typedef struct gw_light_desc {
    uint32_t size;
    // A gw_light_kind.
    uint32_t kind;
    // Of a point or a spot light.
    double position[3];
    // The way that a spot or a directional light shines; straight down by default.
    float direction[3];
    // Linear, and white by default.
    float color[3];
    // Lux for a directional light, and candela for the others; 1 by default.
    float intensity;
    // Where a point or a spot light has faded out. By default that is where it no longer shows.
    float range;
    // Its size, which softens shadows: in degrees for a directional light, and else in world units.
    float diameter;
    // The degrees from a spot light's axis at which it starts to fade and has faded out; 0 and 45 if both are zero.
    float cone[2];
    // Takes the direction, the colour and the intensity as they are, also where they are zero.
    bool literal;
    bool no_shadows;
    uint8_t reserved[2];
    // Stands for it in messages. A longer one is cut short.
    char name[64];
} gw_light_desc;

// Names a light of one renderer. Zero is none.
typedef struct gw_light {
    uint64_t id;
} gw_light;

// A box that projects a material along its -Z onto what is opaque or masked, with the top of its image toward its +Y.
typedef struct gw_decal_desc {
    uint32_t size;
    // A gw_decal_mode.
    uint32_t mode;
    // Its factors and maps count, and not its techniques. Its opacity, times the alpha of its base colour's map, is the
    // decal's shape. That texture must have been baked with `has_alpha`.
    struct gw_material material;
    // The box's middle.
    double position[3];
    // A quaternion's x, y, z and w, from the box to the world. All zeros are the identity.
    double orientation[4];
    // The clock's time at which it appears. By default that is when it is added.
    double born;
    // The box's width, height and depth; 1 if all are zero.
    float extent[3];
    // 1 by default.
    float opacity;
    // A higher one lies on top. Among equals, the one that was added later does.
    int32_t order;
    // The degrees between its +Z and a surface's normal at which it starts to fade and is gone; 60 and 80 if both are zero.
    float angle_fade[2];
    // The same for its distance from the eye; INFINITY if both are zero.
    float distance_fade[2];
    // In seconds; INFINITY by default.
    float lifetime;
    // The first seconds of its life, in which it grows to its size, and the last, in which it fades out.
    float spread;
    float fade_out;
    // The columns and rows of variants in its maps, up to 256; 1 by default.
    uint32_t atlas[2];
    // Which it shows, row by row from the top left. By default it is one at random.
    uint32_t variant;
    // The most degrees by which it is turned at random, and the largest share by which it shrinks or grows, up to 0.9.
    float random_turn;
    float random_size;
    // What those three go by. By default it is the number of decals that the renderer was given before.
    uint32_t seed;
    // Takes the opacity, the fades and the lifetime as they are, also where they are zero.
    bool literal;
    // The same for these three.
    bool has_born;
    bool has_variant;
    bool has_seed;
    // Each leaves that value of the surface as it is.
    bool no_color;
    bool no_normal;
    bool no_roughness;
    bool no_metallic;
    bool no_emissive;
    uint8_t reserved[7];
} gw_decal_desc;

// Names a landscape of one renderer. Zero is none.
typedef struct gw_landscape {
    uint64_t id;
} gw_landscape;

// The answer to a view's pick.
typedef struct gw_pick {
    uint32_t size;
    // The view's place in its frame.
    uint32_t view;
    // The frame that asked, or 0 if no answer was waiting.
    uint64_t frame;
    uint32_t pixel[2];
    // None over the background or a landscape, and if it has been removed since.
    struct gw_instance instance;
    // In the world.
    double position[3];
    // On the side that is seen, without its map.
    float normal[3];
    // Whether there was a surface.
    bool hit;
    uint8_t reserved[3];
    // None unless it has met one that is still there.
    struct gw_landscape landscape;
} gw_pick;

// Names a decal of one renderer. Zero is none.
typedef struct gw_decal {
    uint64_t id;
} gw_decal;

// One material of a landscape, and where it lies. The lowest lies everywhere. Any other that has neither masks nor
// weights lies nowhere until it is painted.
typedef struct gw_landscape_layer {
    uint32_t size;
    // For gw_set_landscape_layers: keeps the weights of the layer that had this place, whatever `weights` is.
    bool keeps_weights;
    uint8_t reserved[7];
    // A gw_landscape_blend.
    uint32_t blend;
    // Of this count its colour, normal, occlusion, roughness, specular strength and height, with their maps, and its
    // hex tiling, detail and variation.
    struct gw_material material;
    // Row by row, from the landscape's first column and row to its last, in any size. GW_UNPAINTED leaves the layer to
    // its masks, 0 wipes it off and 255 puts it on. Without masks, it rises evenly from 0 to 255. It may be null, and
    // the layer is then unpainted, in that size if one is given.
    const uint8_t *weights;
    uint32_t weight_columns;
    uint32_t weight_rows;
    // The length over which its maps repeat; 2 by default.
    float repeat_length;
    // As in gw_layer_desc; 0.2 by default.
    float blend_width;
    // What it draws into a GW_RUNTIME_MASK, 0 to 1.
    float mask_value;
    // Its rules: by height, direction, noise or a runtime texture.
    uint32_t mask_count;
    struct gw_mask masks[GW_MAX_MASKS];
} gw_landscape_layer;

// Ground that has one height at each x and z. It is cached in a runtime texture of its own.
typedef struct gw_landscape_desc {
    uint32_t size;
    // Of its heights, 2 to 16385 each. Columns run along +X, and rows along +Z.
    uint32_t columns;
    uint32_t rows;
    // 1 to 16.
    uint32_t layer_count;
    // Row by row, above the origin. With null, all are zero.
    const float *heights;
    // From the lowest up.
    const struct gw_landscape_layer *layers;
    // Where the first of its heights would lie if it were 0.
    double origin[3];
    // From its first column to its last, and from its first row to its last. It has no default.
    double extent[2];
    // The width of its runtime texture's finest texels; 0.001 by default.
    double texel;
    // As in gw_runtime_texture_desc.
    uint32_t page_size;
    uint32_t page_border;
    // Makes the layers' heights real, along y and in the world's units.
    struct gw_displacement displacement;
    // For each layer whose material has none.
    struct gw_variation variation;
    // The name of its own runtime texture; "ground" by default.
    struct gw_texture_name texture;
    // The other runtime textures into which it draws, below all imprints.
    struct gw_texture_name draws_into[GW_MAX_RUNTIME_TEXTURES];
} gw_landscape_desc;

// As in gw_landscape_desc.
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

// A part of a landscape's heights, or of a layer's weights. It is not empty, and all of it lies within them.
typedef struct gw_landscape_region {
    uint32_t first_column;
    uint32_t first_row;
    uint32_t columns;
    uint32_t rows;
} gw_landscape_region;

// Where an edit of a landscape acts.
typedef struct gw_brush {
    uint32_t size;
    // Takes the hardness and the strength as they are, also where they are zero.
    bool literal;
    uint8_t reserved[3];
    // The world's x and z.
    double center[2];
    // It has no default.
    double radius;
    // The share of the radius within which it has its full strength; 0.25 by default.
    float hardness;
    // How much of the edit it makes there, up to 1; 1 by default.
    float strength;
} gw_brush;

// What a landscape is like at one x and z.
typedef struct gw_landscape_point {
    uint32_t size;
    // Whether the landscape lies under or over it. Beyond its edge, the rest is as at the edge.
    bool inside;
    uint8_t reserved[7];
    // The smooth one by which it is shaded.
    float normal[3];
    // The world's y of its finest triangles, before displacement.
    double height;
    // How much of the ground each layer covers, as if all were blended evenly and every runtime texture were 0.
    float layer_shares[GW_MAX_LANDSCAPE_LAYERS];
} gw_landscape_point;

// A mesh or a level rectangle, as seen from above. It costs nothing once its pages are cached.
typedef struct gw_imprint_desc {
    uint32_t size;
    // Takes the opacity, the mask value and `into` as they are, also where they are zero.
    bool literal;
    uint8_t reserved[7];
    // A gw_decal_mode.
    uint32_t mode;
    // Of this counts what does of a landscape's, and whether it is triplanar. Its alpha is the imprint's.
    struct gw_material material;
    // Such as a road. Its first UVs, its vertex colours and their alpha count. It needs no instance.
    struct gw_mesh mesh;
    struct gw_transform transform;
    // Without a mesh: the rectangle's middle; its width and length, 1 if both are zero; and its turn about y in degrees.
    // Unturned, the top of its image is toward -Z.
    double position[3];
    float extent[2];
    float turn;
    // A higher one lies on top. Among equals, the one that was added later does.
    int32_t order;
    // 1 by default.
    float opacity;
    // A gw_layer_blend, with its alpha as the mask, and as in gw_layer_desc its width; 0.2 by default.
    uint32_t blend;
    float blend_width;
    // What it draws into a GW_RUNTIME_MASK, up to 1; 1 by default.
    float mask_value;
    // The runtime textures into which it draws; "ground" if all are empty.
    struct gw_texture_name into[GW_MAX_RUNTIME_TEXTURES];
} gw_imprint_desc;

// Names an imprint of one renderer. Zero is none.
typedef struct gw_imprint {
    uint64_t id;
} gw_imprint;

typedef struct gw_mesh_info {
    uint32_t size;
    // How many materials gw_add_mesh needs for it.
    uint32_t material_slots;
    uint64_t triangles;
    // In its own space.
    double bounds_min[3];
    double bounds_max[3];
    // How many joints and weights a pose has for it.
    uint32_t joint_count;
    uint32_t morph_target_count;
    // Cut short if need be.
    char name[256];
} gw_mesh_info;

typedef struct gw_instance_info {
    uint32_t size;
    // Indices of the pack's. The material replaces all of the mesh's own, unless it is all ones.
    uint32_t mesh;
    uint32_t material;
    float draw_distance;
    // From the mesh's space to the model's.
    struct gw_transform transform;
    // A gw_casting.
    uint32_t shadow;
    // Where there is no `material`, the index of a list that replaces them slot by slot; or all ones.
    uint32_t material_list;
    bool no_decals;
    uint8_t reserved[7];
} gw_instance_info;

typedef struct gw_decal_kind_info {
    uint32_t size;
    // An index of the pack's.
    uint32_t material;
    // Cut short if need be.
    char name[256];
} gw_decal_kind_info;

// Names a pack's textures, materials and meshes in one renderer. Zero is none.
typedef struct gw_model {
    uint64_t id;
} gw_model;

// Names a copy of a model's ground in one renderer. Zero is none.
typedef struct gw_ground {
    uint64_t id;
} gw_ground;

// Three axes and then a translation. It takes the mesh's space at rest to that space in the pose, so it includes the
// inverse bind matrix.
typedef struct gw_joint {
    float columns[12];
} gw_joint;

// How a clip follows a clock. By default the first one loops at its own pace.
typedef struct gw_playback {
    uint32_t size;
    // One of its actor's, or GW_NO_CLIP.
    uint32_t clip;
    // The second of the clip at which the clock reads 0.
    double start;
    // Seconds of the clip in one of the clock; 1 by default. A negative one plays backward.
    double speed;
    // It holds its first and its last pose, instead of looping.
    bool once;
    // A speed of zero means that.
    bool literal;
    uint8_t reserved[6];
} gw_playback;

// A placed copy of a tree of nodes, which moves or deforms some of a pack's instances. A glTF file has one at most.
typedef struct gw_actor_info {
    uint32_t size;
    uint32_t clips;
    uint32_t nodes;
    // None of its instances comes before this one of the pack's.
    uint32_t first_instance;
} gw_actor_info;

typedef struct gw_clip_info {
    uint32_t size;
    uint32_t reserved;
    // From 0 to its last key.
    double seconds;
    char name[256];
} gw_clip_info;

// A 2D image of the host's, with one sample, layer and level. A view that is smaller takes its top left corner.
// Grainwork synchronises with all that comes before and after on the same queue.
typedef struct gw_vulkan_image {
    uint32_t size;
    // The gw_output that it takes. It does not count for an occluder.
    uint32_t output;
    // A VkImage that allows transfers to it, or from it for an occluder.
    uint64_t image;
    // Optional, and not for depth: a VkImageView of an image that allows storage. Shaders then write it without a copy.
    uint64_t storage_view;
    // A VkFormat. Depth is D32_SFLOAT or D24_UNORM, with or without stencil, or R32_SFLOAT. Instances are R32_UINT.
    // The others may be any that their values convert to, but tone-mapped colour cannot be _SRGB.
    uint32_t format;
    uint32_t width;
    uint32_t height;
    // The VkImageLayout that it has before the frame, and the one to leave it in.
    uint32_t layout_before;
    uint32_t layout_after;
    uint32_t reserved;
} gw_vulkan_image;

// One picture of a frame, which has 1 to 8. Its place among them is what makes it the same as one of the last frame.
typedef struct gw_view {
    uint32_t size;
    // 1 << GW_OUTPUT_... for each that is kept for gw_read_output. Without any, and without images, it is the colour.
    uint32_t keep;
    // Either may be null.
    const struct gw_camera *camera;
    const struct gw_settings *settings;
    // The outputs that go to the host's images instead.
    const struct gw_vulkan_image *images;
    size_t image_count;
    // Optional: the host's depth, as GW_OUTPUT_DEPTH has it. What lies behind it is culled, and counts as not hit.
    const struct gw_vulkan_image *occluder;
    // Optional: freezes culling and detail. The picture shows only the clusters that this other camera would draw.
    const struct gw_camera *cull_from;
    // Optional: draws no instance but this.
    struct gw_instance only;
    // How many pixels the picture is moved to the right and down, at most 1 each way.
    float jitter[2];
    // With `picks`, a pixel to look under. The answer comes through gw_take_pick.
    uint32_t pick[2];
    bool picks;
    // Says that it does not go on from the last frame's view, so that anti-aliasing takes nothing from that.
    bool is_cut;
    uint8_t reserved[6];
} gw_view;

// A VkSemaphore, and for a timeline its value. Waits and signals are for all stages.
typedef struct gw_vulkan_semaphore {
    uint64_t semaphore;
    uint64_t value;
} gw_vulkan_semaphore;

// The timeline semaphores for the submission of a command buffer that holds a frame.
typedef struct gw_handover {
    uint32_t size;
    uint32_t wait_count;
    struct gw_vulkan_semaphore waits[4];
    struct gw_vulkan_semaphore signal;
} gw_handover;

// The state of one kind of streaming.
typedef struct gw_streaming_stats {
    // The most that the pools may take, the memory that they have, and the pages in them.
    uint64_t budget_bytes;
    uint64_t pool_bytes;
    uint64_t resident_bytes;
    // What the frame wanted, whether it fits or not.
    uint64_t wanted_bytes;
    // In this frame.
    uint64_t uploaded_bytes;
    uint64_t resident_pages;
    uint64_t pending_pages;
    // In all frames so far.
    uint64_t evicted_pages;
    uint64_t failed_pages;
} gw_streaming_stats;

// The state of the shadow maps.
typedef struct gw_shadow_stats {
    // The most that a view's pool may take, and the memory that the pools have.
    uint64_t budget_bytes;
    uint64_t pool_bytes;
    // Pages that an earlier frame had drawn, that this one drew, and that it left for the next.
    uint64_t cached_pages;
    uint64_t drawn_pages;
    uint64_t pending_pages;
    // Drawn into pages.
    uint64_t triangles;
    // How many levels coarser than asked the shadows are so that they fit the pool.
    uint32_t coarsening;
    // Lights that have shadows, counting the sun, and those in sight that are past the limit for that.
    uint32_t lights;
    uint32_t lights_left_out;
    uint32_t reserved;
} gw_shadow_stats;

// The state of all runtime textures. A page counts once, however many formats it has.
typedef struct gw_runtime_stats {
    // In this frame, and in all frames so far.
    uint64_t drawn_pages;
    uint64_t total_drawn_pages;
    // The same for resident pages that went out of date.
    uint64_t invalidated_pages;
    uint64_t total_invalidated_pages;
    // Wanted by this frame, and still to be drawn.
    uint64_t pending_pages;
    // In the texture pools, whose figures include them.
    uint64_t resident_pages;
    uint64_t resident_bytes;
    uint64_t table_bytes;
    // Those that have finer levels than the whole texture has.
    uint64_t sectors;
    // The part of gpu_shading_ms that drew, compressed and copied pages.
    double draw_ms;
} gw_runtime_stats;

// The figures of one finished frame, for all its views together. docs/reference/command.md explains each.
typedef struct gw_stats {
    uint32_t size;
    // Whether another frame of the same views would show no more detail.
    bool settled;
    // Counts from 1. It is 0, like all else, until a frame has finished.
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
    // Pixels of blended surfaces, counting each layer, and those of them for which there was no room yet.
    uint64_t blended_fragments;
    uint64_t dropped_fragments;
    struct gw_streaming_stats geometry;
    struct gw_streaming_stats textures;
    struct gw_shadow_stats shadows;
    // These three are zero unless a full pool or a full list made the frame coarser than asked.
    float pool_error;
    float mip_bias;
    uint32_t overflows;
    // For gw_get_pass.
    uint32_t pass_count;
    // As in gw_settings, to spare a later run the measuring.
    float crossover[2];
    // Clusters that were posed, offset or displaced, and parts of displaced triangles that were diced.
    uint64_t deformed_clusters;
    uint64_t patches;
    // How often the diced triangles were halved in number so that they fit.
    uint32_t coarser_dicing;
    uint32_t reserved;
    struct gw_runtime_stats runtime;
} gw_stats;

typedef struct gw_pass {
    uint32_t size;
    uint32_t reserved;
    double gpu_ms;
    // Also its label in profilers.
    char name[64];
} gw_pass;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *gw_version(void);

// Sets the features that Grainwork needs or can use in a VkPhysicalDeviceFeatures2, and leaves the others as they are.
// Its chain must have the structs of Vulkan 1.1, 1.2 and 1.3, or those of the single features. Mesh shaders are used
// only if it has their struct too. Fails, naming what it lacks, if the GPU cannot be used.
gw_result gw_vulkan_enable(const struct gw_vulkan *vulkan,
                           void *features2,
                           struct gw_vulkan_needs *needs,
                           struct gw_error *error);

// Describes the device at `index`, and gives how many there are. With a null `info`, it only counts them.
gw_result gw_get_device(uint32_t index, struct gw_device_info *info, uint32_t *count, struct gw_error *error);

// `desc` may be null.
gw_result gw_renderer_create(const struct gw_renderer_desc *desc,
                             struct gw_renderer **renderer,
                             struct gw_error *error);

// Waits for its frames, and frees it with all that is in it, whatever the result is. Null is ignored.
gw_result gw_renderer_destroy(struct gw_renderer *renderer, struct gw_error *error);

// Describes the device that it draws on, as far as that is enabled.
gw_result gw_renderer_get_device(struct gw_renderer *renderer, struct gw_device_info *info, struct gw_error *error);

// Writes the compiled pipelines so far. `bytes` holds the room in `data`, and gets their length. With a null `data`,
// it gets only that.
gw_result gw_get_pipeline_cache(struct gw_renderer *renderer, void *data, size_t *bytes, struct gw_error *error);

// How many pipelines it has made so far. A frame that raises this has waited for the driver's compiler.
gw_result gw_get_pipeline_count(struct gw_renderer *renderer, uint32_t *count, struct gw_error *error);

// Writes out the defaults and sets `literal`, so that the error, the sun and the sky can then be set to zero.
gw_result gw_settings_defaults(struct gw_settings *settings, struct gw_error *error);

// Sets the error, the dicing rate, the render scale, the shadow texel, ambient occlusion, the anisotropy and the materials' quality
// by a gw_quality.
gw_result gw_settings_set_quality(struct gw_settings *settings,
                                  uint32_t quality,
                                  struct gw_error *error);

// Opens a .grain file.
gw_result gw_pack_open(const char *utf8_path, struct gw_pack **pack, struct gw_error *error);

// Opens one through the host's functions.
gw_result gw_pack_read(const struct gw_pack_source *source, struct gw_pack **pack, struct gw_error *error);

// If that fails or is interrupted, what was there before is untouched.
gw_result gw_pack_save(const struct gw_pack *pack, const char *utf8_path, struct gw_error *error);

gw_result gw_pack_get_info(const struct gw_pack *pack, struct gw_pack_info *info, struct gw_error *error);

gw_result gw_pack_get_camera(const struct gw_pack *pack,
                             uint32_t index,
                             struct gw_camera *camera,
                             struct gw_error *error);

// The defaults, changed by what its scene file said.
gw_result gw_pack_get_settings(const struct gw_pack *pack, struct gw_settings *settings, struct gw_error *error);

// One of its meshes, to add with materials of the host's choice. The host destroys it.
gw_result gw_pack_get_mesh(const struct gw_pack *pack,
                           uint32_t index,
                           struct gw_baked_mesh **mesh,
                           struct gw_error *error);

// The same for a texture.
gw_result gw_pack_get_texture(const struct gw_pack *pack,
                              uint32_t index,
                              struct gw_baked_texture **texture,
                              struct gw_error *error);

// Null is ignored, here and in the next two.
void gw_pack_destroy(struct gw_pack *pack);

void gw_baked_mesh_destroy(struct gw_baked_mesh *mesh);

void gw_baked_texture_destroy(struct gw_baked_texture *texture);

// Reads a model, an asset's folder, a scene file or a pack, and bakes what the cache lacks. `desc` may be null.
gw_result gw_bake_file(const char *utf8_path,
                       const struct gw_bake_desc *desc,
                       struct gw_pack **pack,
                       struct gw_error *error);

// The same for a folder of maps as ambientCG, Poly Haven and Megascans name them. The pack has one material, its
// textures, and nothing else, so gw_load_pack and gw_model_get_material with index 0 give a material for any mesh.
gw_result gw_bake_texture_set(const char *utf8_folder,
                              const struct gw_bake_desc *desc,
                              struct gw_pack **pack,
                              struct gw_error *error);

// Writes a .glb of the whole pack with at most `percent` of its triangles, for collision or for other renderers.
gw_result gw_pack_save_fallback(const struct gw_pack *pack,
                                double percent,
                                const char *utf8_path,
                                struct gw_error *error);

// In memory, on all cores.
gw_result gw_bake_mesh(const struct gw_mesh_desc *desc, struct gw_baked_mesh **mesh, struct gw_error *error);

// The same for a texture.
gw_result gw_bake_texture(const struct gw_texture_desc *desc,
                          struct gw_baked_texture **texture,
                          struct gw_error *error);

// Has an equirectangular image, such as an HDR or EXR file, light the scene and stand behind it.
gw_result gw_set_panorama_file(struct gw_renderer *renderer, const char *utf8_path, struct gw_error *error);

// The same with three floats of radiance a texel, row by row from the top.
gw_result gw_set_panorama(struct gw_renderer *renderer,
                          uint32_t width,
                          uint32_t height,
                          const float *rgb,
                          struct gw_error *error);

// Bakes maps for a simple mesh from a detailed one, on all cores. For each texel, row by row from the top, `rgba8`
// takes four bytes of a normal and `heights` one value. `heights` and `info` may be null.
gw_result gw_bake_normals(const struct gw_normal_bake_desc *desc,
                          uint8_t *rgba8,
                          uint16_t *heights,
                          struct gw_normal_bake_info *info,
                          struct gw_error *error);

// Its pages are drawn as frames ask for them, and then cached.
gw_result gw_add_runtime_texture(struct gw_renderer *renderer,
                                 const struct gw_runtime_texture_desc *desc,
                                 struct gw_runtime_texture *texture,
                                 struct gw_error *error);

// What names it may stay.
gw_result gw_remove_runtime_texture(struct gw_renderer *renderer,
                                    struct gw_runtime_texture texture,
                                    struct gw_error *error);

// Has pages drawn again, as they are needed: those of the runtime textures with this name, or with null of all.
// `region` has four numbers, the least x and z and then the greatest, or is null for everywhere. Edits, imprints and
// materials see to this themselves.
gw_result gw_invalidate_runtime_textures(struct gw_renderer *renderer,
                                         const char *name,
                                         const double *region,
                                         struct gw_error *error);

// Writes out the defaults, also of the techniques, and sets `literal`, so that any factor can then be set to zero.
gw_result gw_material_defaults(struct gw_material_desc *desc, struct gw_error *error);

// Reads only its smallest mips, and streams the rest. With `resident`, it reads and keeps all.
gw_result gw_add_texture(struct gw_renderer *renderer,
                         const struct gw_baked_texture *baked,
                         bool resident,
                         struct gw_texture *texture,
                         struct gw_error *error);

// No material may use it any more.
gw_result gw_remove_texture(struct gw_renderer *renderer, struct gw_texture texture, struct gw_error *error);

// `desc` may be null.
gw_result gw_add_material(struct gw_renderer *renderer,
                          const struct gw_material_desc *desc,
                          struct gw_material *material,
                          struct gw_error *error);

// Adds a material with its parent's layers and shader. It follows the parent in each field in which they are equal now.
// So `desc` is best the parent's own with a few changes, or null for none. Each map and each technique counts as one
// field, and so do the layers and the shader. A field that is changed later is the instance's own, until it is set to
// the parent's value.
gw_result gw_add_material_instance(struct gw_renderer *renderer,
                                   struct gw_material parent,
                                   const struct gw_material_desc *desc,
                                   struct gw_material *material,
                                   struct gw_error *error);

// Makes a material an instance of another, or with zero of none. It keeps its values. A cycle is refused.
gw_result gw_set_material_parent(struct gw_renderer *renderer,
                                 struct gw_material material,
                                 struct gw_material parent,
                                 struct gw_error *error);

// Zero for one that is no instance.
gw_result gw_get_material_parent(struct gw_renderer *renderer,
                                 struct gw_material material,
                                 struct gw_material *parent,
                                 struct gw_error *error);

// Writes out what it is now, with `literal` set, so that a part of it can be changed.
gw_result gw_get_material(struct gw_renderer *renderer,
                          struct gw_material material,
                          struct gw_material_desc *desc,
                          struct gw_error *error);

// Changes all but its layers and its shader, wherever it is used and in its instances. Changing numbers never
// compiles a pipeline.
gw_result gw_set_material(struct gw_renderer *renderer,
                          struct gw_material material,
                          const struct gw_material_desc *desc,
                          struct gw_error *error);

// No mesh, instance, list, living decal, landscape, imprint or material instance may use it any more.
gw_result gw_remove_material(struct gw_renderer *renderer, struct gw_material material, struct gw_error *error);

// With a material for each of its slots. It reads only its root, and streams the rest, unless it is `resident`.
gw_result gw_add_mesh(struct gw_renderer *renderer,
                      const struct gw_baked_mesh *baked,
                      const struct gw_material *materials,
                      size_t material_count,
                      bool resident,
                      struct gw_mesh *mesh,
                      struct gw_error *error);

// It may have no instances left.
gw_result gw_remove_mesh(struct gw_renderer *renderer, struct gw_mesh mesh, struct gw_error *error);

// Replaces all that lies on a material by up to three layers, from the lowest up.
gw_result gw_set_layers(struct gw_renderer *renderer,
                        struct gw_material material,
                        const struct gw_layer_desc *layers,
                        size_t count,
                        struct gw_error *error);

// How many lie on a material, which does not count itself.
gw_result gw_get_layer_count(struct gw_renderer *renderer,
                             struct gw_material material,
                             uint32_t *count,
                             struct gw_error *error);

// Writes out one of those, with `literal` set. Its material goes into `layer_material`, to which `layer` then points.
gw_result gw_get_layer(struct gw_renderer *renderer,
                       struct gw_material material,
                       uint32_t index,
                       struct gw_layer_desc *layer,
                       struct gw_material_desc *layer_material,
                       struct gw_error *error);

// Gives a material a shader, or with null takes it away. One that does not compile is a GW_ERROR_BAD_FILE with its
// name and line, and the material keeps the one that it had. The runtime-only library gives GW_ERROR_UNSUPPORTED.
gw_result gw_set_shader(struct gw_renderer *renderer,
                        struct gw_material material,
                        const struct gw_shader_desc *desc,
                        struct gw_error *error);

// Changes these uniforms of a material's shader, and keeps the others. Changing numbers never compiles anything.
gw_result gw_set_uniforms(struct gw_renderer *renderer,
                          struct gw_material material,
                          const struct gw_uniform *uniforms,
                          size_t count,
                          struct gw_error *error);

// Writes out what a material gives the uniform with this name, which may be nothing.
gw_result gw_get_uniform(struct gw_renderer *renderer,
                         struct gw_material material,
                         const char *name,
                         struct gw_uniform *uniform,
                         struct gw_error *error);

// It takes some milliseconds.
gw_result gw_get_material_cost(struct gw_renderer *renderer,
                               struct gw_material material,
                               struct gw_material_cost *cost,
                               struct gw_error *error);

// The same for one of a pack's, without a GPU.
gw_result gw_pack_get_material_cost(const struct gw_pack *pack,
                                    uint32_t index,
                                    struct gw_material_cost *cost,
                                    struct gw_error *error);

// Places all of them or none, and writes a handle for each.
gw_result gw_add_instances(struct gw_renderer *renderer,
                           const struct gw_instance_desc *descs,
                           size_t count,
                           struct gw_instance *instances,
                           struct gw_error *error);

// Gives each a new transform. It stops at the first that is wrong, whose index the message has.
gw_result gw_move_instances(struct gw_renderer *renderer,
                            const struct gw_instance *instances,
                            const struct gw_transform *transforms,
                            size_t count,
                            struct gw_error *error);

// It stops at the first that is wrong too.
gw_result gw_remove_instances(struct gw_renderer *renderer,
                              const struct gw_instance *instances,
                              size_t count,
                              struct gw_error *error);

// With a material for each slot.
gw_result gw_add_material_list(struct gw_renderer *renderer,
                               const struct gw_material *materials,
                               size_t count,
                               struct gw_material_list *list,
                               struct gw_error *error);

// No instance may have it any more.
gw_result gw_remove_material_list(struct gw_renderer *renderer, struct gw_material_list list, struct gw_error *error);

// Adds all these dabs or none, over the paint that it has. Up to 256 instances have paint, and each up to 65536 dabs.
gw_result gw_paint(struct gw_renderer *renderer,
                   struct gw_instance instance,
                   const struct gw_dab *dabs,
                   size_t count,
                   struct gw_error *error);

// Writes all its dabs, which give the same masks again. `count` holds the room in `dabs`, and gets their number, also
// where the room is too small. With a null `dabs`, it gets only that.
gw_result gw_get_paint(struct gw_renderer *renderer,
                       struct gw_instance instance,
                       struct gw_dab *dabs,
                       size_t *count,
                       struct gw_error *error);

// The same for one of a pack's instances. gw_place_model paints its copies itself.
gw_result gw_pack_get_paint(const struct gw_pack *pack,
                            uint32_t instance,
                            struct gw_dab *dabs,
                            size_t *count,
                            struct gw_error *error);

gw_result gw_clear_paint(struct gw_renderer *renderer, struct gw_instance instance, struct gw_error *error);

// Gives an instance a lightmap in place of the one that it has, or with null none. gw_place_model does so itself.
gw_result gw_set_lightmap(struct gw_renderer *renderer,
                          struct gw_instance instance,
                          const struct gw_lightmap *lightmap,
                          struct gw_error *error);

// Its texture is zero if the instance has none.
gw_result gw_get_lightmap(struct gw_renderer *renderer,
                          struct gw_instance instance,
                          struct gw_lightmap *lightmap,
                          struct gw_error *error);

// `desc` may be null. A scene holds at most 4096 lights.
gw_result gw_add_light(struct gw_renderer *renderer,
                       const struct gw_light_desc *desc,
                       struct gw_light *light,
                       struct gw_error *error);

// Writes out what it is now, with `literal` set, so that a part of it can be changed.
gw_result gw_get_light(struct gw_renderer *renderer,
                       struct gw_light light,
                       struct gw_light_desc *desc,
                       struct gw_error *error);

// Changes or moves it.
gw_result gw_set_light(struct gw_renderer *renderer,
                       struct gw_light light,
                       const struct gw_light_desc *desc,
                       struct gw_error *error);

gw_result gw_remove_light(struct gw_renderer *renderer, struct gw_light light, struct gw_error *error);

// In the model's space. They are in the order in which gw_place_model_lights gives their handles.
gw_result gw_pack_get_light(const struct gw_pack *pack,
                            uint32_t index,
                            struct gw_light_desc *desc,
                            struct gw_error *error);

// Sets a description's position and orientation, to lie on a surface with this normal. Each has three numbers. Its top
// is toward +Y, or on a floor or a ceiling toward -Z.
gw_result gw_decal_facing(struct gw_decal_desc *desc,
                          const double *position,
                          const float *normal,
                          struct gw_error *error);

// The same where a pick has met a surface.
gw_result gw_decal_at_pick(struct gw_decal_desc *desc, const struct gw_pick *pick, struct gw_error *error);

// A scene holds at most 32768. One whose life has ended need not be removed: it goes when its room is needed, or with
// its material, and its handle is then refused.
gw_result gw_add_decal(struct gw_renderer *renderer,
                       const struct gw_decal_desc *desc,
                       struct gw_decal *decal,
                       struct gw_error *error);

// Writes out what it is now, with its time of birth and its seed, and with `literal` set.
gw_result gw_get_decal(struct gw_renderer *renderer,
                       struct gw_decal decal,
                       struct gw_decal_desc *desc,
                       struct gw_error *error);

// Changes or moves it. Without a time of birth or a seed, it keeps those that it had.
gw_result gw_set_decal(struct gw_renderer *renderer,
                       struct gw_decal decal,
                       const struct gw_decal_desc *desc,
                       struct gw_error *error);

gw_result gw_remove_decal(struct gw_renderer *renderer, struct gw_decal decal, struct gw_error *error);

// Sets the scene's clock, by which decals live. It starts at 0, stands still until it is set, and may also go back.
gw_result gw_set_time(struct gw_renderer *renderer, double seconds, struct gw_error *error);

gw_result gw_get_time(struct gw_renderer *renderer, double *seconds, struct gw_error *error);

// Adds it with its own runtime texture. Its heights and its weights are copied.
gw_result gw_add_landscape(struct gw_renderer *renderer,
                           const struct gw_landscape_desc *desc,
                           struct gw_landscape *landscape,
                           struct gw_error *error);

gw_result gw_get_landscape_info(struct gw_renderer *renderer,
                                struct gw_landscape landscape,
                                struct gw_landscape_info *info,
                                struct gw_error *error);

// Writes out one of its layers, with `keeps_weights` set in the place of the weights. Above the lowest layer, their
// size is the one that gw_get_landscape_weights and gw_set_landscape_weights go by.
gw_result gw_get_landscape_layer(struct gw_renderer *renderer,
                                 struct gw_landscape landscape,
                                 uint32_t index,
                                 struct gw_landscape_layer *layer,
                                 struct gw_error *error);

// Replaces all its layers. All its pages are drawn again.
gw_result gw_set_landscape_layers(struct gw_renderer *renderer,
                                  struct gw_landscape landscape,
                                  const struct gw_landscape_layer *layers,
                                  size_t count,
                                  struct gw_error *error);

// Removes it with its own runtime texture.
gw_result gw_remove_landscape(struct gw_renderer *renderer, struct gw_landscape landscape, struct gw_error *error);

// Writes out a part of its heights, row by row.
gw_result gw_get_landscape_heights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   struct gw_landscape_region region,
                                   float *heights,
                                   struct gw_error *error);

// Replaces them. Its geometry and its shadows follow in the next frame, and its pages there are drawn again.
gw_result gw_set_landscape_heights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   struct gw_landscape_region region,
                                   const float *heights,
                                   struct gw_error *error);

// Writes out a part of the weights of a layer above the lowest, row by row. gw_get_landscape_layer gives their size.
gw_result gw_get_landscape_weights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   uint32_t layer,
                                   struct gw_landscape_region region,
                                   uint8_t *weights,
                                   struct gw_error *error);

// Replaces them. The pages there are drawn again.
gw_result gw_set_landscape_weights(struct gw_renderer *renderer,
                                   struct gw_landscape landscape,
                                   uint32_t layer,
                                   struct gw_landscape_region region,
                                   const uint8_t *weights,
                                   struct gw_error *error);

// Adds `amount` to the heights under a brush. A negative one lowers them.
gw_result gw_raise_landscape(struct gw_renderer *renderer,
                             struct gw_landscape landscape,
                             const struct gw_brush *brush,
                             float amount,
                             struct gw_error *error);

// Moves them to the world's y of `level`.
gw_result gw_flatten_landscape(struct gw_renderer *renderer,
                               struct gw_landscape landscape,
                               const struct gw_brush *brush,
                               double level,
                               struct gw_error *error);

// Moves a layer's weights under a brush toward `weight`.
gw_result gw_paint_landscape(struct gw_renderer *renderer,
                             struct gw_landscape landscape,
                             const struct gw_brush *brush,
                             uint32_t layer,
                             uint8_t weight,
                             struct gw_error *error);

// For placing things, and for walking. It needs no frame, and has every edit so far.
gw_result gw_get_landscape_point(struct gw_renderer *renderer,
                                 struct gw_landscape landscape,
                                 double x,
                                 double z,
                                 struct gw_landscape_point *point,
                                 struct gw_error *error);

// It reads its mesh. A scene holds at most 16384.
gw_result gw_add_imprint(struct gw_renderer *renderer,
                         const struct gw_imprint_desc *desc,
                         struct gw_imprint *imprint,
                         struct gw_error *error);

// Writes out what it is now, with `literal` set.
gw_result gw_get_imprint(struct gw_renderer *renderer,
                         struct gw_imprint imprint,
                         struct gw_imprint_desc *desc,
                         struct gw_error *error);

// Changes or moves it. The pages where it was and where it is are drawn again.
gw_result gw_set_imprint(struct gw_renderer *renderer,
                         struct gw_imprint imprint,
                         const struct gw_imprint_desc *desc,
                         struct gw_error *error);

gw_result gw_remove_imprint(struct gw_renderer *renderer, struct gw_imprint imprint, struct gw_error *error);

gw_result gw_pack_get_mesh_info(const struct gw_pack *pack,
                                uint32_t index,
                                struct gw_mesh_info *info,
                                struct gw_error *error);

// The same for a mesh on its own, which has no name.
gw_result gw_baked_mesh_get_info(const struct gw_baked_mesh *mesh, struct gw_mesh_info *info, struct gw_error *error);

// The index of the material in one of a mesh's slots.
gw_result gw_pack_get_slot(const struct gw_pack *pack,
                           uint32_t mesh,
                           uint32_t slot,
                           uint32_t *material,
                           struct gw_error *error);

// The same in a list of materials.
gw_result gw_pack_get_list_slot(const struct gw_pack *pack,
                                uint32_t list,
                                uint32_t slot,
                                uint32_t *material,
                                struct gw_error *error);

// They are in the order in which gw_place_model gives their handles.
gw_result gw_pack_get_instance_info(const struct gw_pack *pack,
                                    uint32_t index,
                                    struct gw_instance_info *info,
                                    struct gw_error *error);

// The index of the first material with this name.
gw_result gw_pack_find_material(const struct gw_pack *pack, const char *name, uint32_t *index, struct gw_error *error);

// The same for a kind of decal, which gw_model_get_decal_kind then gives.
gw_result gw_pack_find_decal_kind(const struct gw_pack *pack,
                                  const char *name,
                                  uint32_t *index,
                                  struct gw_error *error);

gw_result gw_pack_get_decal_kind_info(const struct gw_pack *pack,
                                      uint32_t index,
                                      struct gw_decal_kind_info *info,
                                      struct gw_error *error);

// Adds all its parts or none. Nothing shows until it is placed.
gw_result gw_load_pack(struct gw_renderer *renderer,
                       const struct gw_pack *pack,
                       uint32_t flags,
                       struct gw_model *model,
                       struct gw_error *error);

// Places a copy of each of the pack's instances with its paint, or of none. `world_from_model` may be null. `instances`
// has room for `count` handles, at least as many as gw_pack_info says; or it is null, for copies that stay for good.
gw_result gw_place_model(struct gw_renderer *renderer,
                         struct gw_model model,
                         const struct gw_transform *world_from_model,
                         struct gw_instance *instances,
                         size_t count,
                         struct gw_error *error);

// The same for the pack's lights. Their ranges, sizes and intensities follow the scale, so the model looks as it did.
gw_result gw_place_model_lights(struct gw_renderer *renderer,
                                struct gw_model model,
                                const struct gw_transform *world_from_model,
                                struct gw_light *lights,
                                size_t count,
                                struct gw_error *error);

// The same for the pack's decals, which must be removed, or have ended, before the model is unloaded.
gw_result gw_place_model_decals(struct gw_renderer *renderer,
                                struct gw_model model,
                                const struct gw_transform *world_from_model,
                                struct gw_decal *decals,
                                size_t count,
                                struct gw_error *error);

// One of those, in the model's space, to place on its own.
gw_result gw_model_get_decal(struct gw_renderer *renderer,
                             struct gw_model model,
                             uint32_t index,
                             struct gw_decal_desc *desc,
                             struct gw_error *error);

// One of the decals that its scene file offers for placing at run time, as with gw_decal_at_pick.
gw_result gw_model_get_decal_kind(struct gw_renderer *renderer,
                                  struct gw_model model,
                                  uint32_t index,
                                  struct gw_decal_desc *desc,
                                  struct gw_error *error);

// The handle of one of its meshes, to place on its own.
gw_result gw_model_get_mesh(struct gw_renderer *renderer,
                            struct gw_model model,
                            uint32_t index,
                            struct gw_mesh *mesh,
                            struct gw_error *error);

// The handle of one of its materials, to change or to use elsewhere.
gw_result gw_model_get_material(struct gw_renderer *renderer,
                                struct gw_model model,
                                uint32_t index,
                                struct gw_material *material,
                                struct gw_error *error);

// The same for a texture.
gw_result gw_model_get_texture(struct gw_renderer *renderer,
                               struct gw_model model,
                               uint32_t index,
                               struct gw_texture *texture,
                               struct gw_error *error);

// The same for a list of materials.
gw_result gw_model_get_material_list(struct gw_renderer *renderer,
                                     struct gw_model model,
                                     uint32_t index,
                                     struct gw_material_list *list,
                                     struct gw_error *error);

// Removes its parts, once nothing uses them. After a failure it has those that are left, and can be unloaded again.
gw_result gw_unload_model(struct gw_renderer *renderer, struct gw_model model, struct gw_error *error);

// Has a pack's panorama light the scene. With a null pack, or one without a panorama, the built-in sky and sun do.
gw_result gw_set_panorama_of_pack(struct gw_renderer *renderer, const struct gw_pack *pack, struct gw_error *error);

// Places a copy of each of the pack's landscapes, runtime textures and imprints, or of none. They can be moved, by an
// `offset` of three numbers that may be null, but not turned or scaled. Remove them before the model is unloaded.
gw_result gw_place_model_ground(struct gw_renderer *renderer,
                                struct gw_model model,
                                const double *offset,
                                struct gw_ground *ground,
                                struct gw_error *error);

// The handle of one of its landscapes, in the pack's order.
gw_result gw_ground_get_landscape(struct gw_renderer *renderer,
                                  struct gw_ground ground,
                                  uint32_t index,
                                  struct gw_landscape *landscape,
                                  struct gw_error *error);

// The same for an imprint.
gw_result gw_ground_get_imprint(struct gw_renderer *renderer,
                                struct gw_ground ground,
                                uint32_t index,
                                struct gw_imprint *imprint,
                                struct gw_error *error);

// Removes those of its parts that are still there.
gw_result gw_remove_ground(struct gw_renderer *renderer, struct gw_ground ground, struct gw_error *error);

// Gives an instance of a skinned or morphed mesh a pose, which it keeps until the next. There are at least as many
// joints as the mesh has, or none, which leaves its skin at rest. Morph targets beyond `weights` have no weight.
gw_result gw_set_pose(struct gw_renderer *renderer,
                      struct gw_instance instance,
                      const struct gw_joint *joints,
                      size_t joint_count,
                      const float *weights,
                      size_t weight_count,
                      struct gw_error *error);

// Poses each actor of a placed model that has a clip, as its playback says when the clock reads `seconds`. The
// arguments before that are those of gw_place_model.
gw_result gw_animate_model(struct gw_renderer *renderer,
                           struct gw_model model,
                           const struct gw_transform *world_from_model,
                           const struct gw_instance *instances,
                           size_t count,
                           double seconds,
                           struct gw_error *error);

// The same for one actor, with another playback than its own.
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

// What gw_animate_model has an actor play.
gw_result gw_pack_get_playback(const struct gw_pack *pack,
                               uint32_t actor,
                               struct gw_playback *playback,
                               struct gw_error *error);

gw_result gw_pack_get_clip_info(const struct gw_pack *pack,
                                uint32_t actor,
                                uint32_t clip,
                                struct gw_clip_info *info,
                                struct gw_error *error);

// The index of an actor's first clip with this name.
gw_result gw_pack_find_clip(const struct gw_pack *pack,
                            uint32_t actor,
                            const char *name,
                            uint32_t *index,
                            struct gw_error *error);

// The same for a node.
gw_result gw_pack_find_node(const struct gw_pack *pack,
                            uint32_t actor,
                            const char *name,
                            uint32_t *index,
                            struct gw_error *error);

// For each of an actor's nodes, the transform from its space to the model's when the clock reads `seconds`. With
// that a host has a light, a camera or a prop follow one. `nodes` has room for `count`, as many as there are or more.
gw_result gw_pack_get_node_transforms(const struct gw_pack *pack,
                                      uint32_t actor,
                                      const struct gw_playback *playback,
                                      double seconds,
                                      struct gw_transform *nodes,
                                      size_t count,
                                      struct gw_error *error);

// Submits one frame. It waits only while two frames are unfinished, and never for streaming.
gw_result gw_render(struct gw_renderer *renderer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_error *error);

// The same, between the host's semaphores. After an error, none of them has been waited for or signalled.
gw_result gw_render_between(struct gw_renderer *renderer,
                            const struct gw_view *views,
                            size_t view_count,
                            const struct gw_vulkan_semaphore *waits,
                            size_t wait_count,
                            const struct gw_vulkan_semaphore *signals,
                            size_t signal_count,
                            struct gw_error *error);

// Records a frame into a primary VkCommandBuffer for the renderer's queue, outside a render pass. After it, the host must
// bind its pipelines and descriptor sets, and set its push constants and dynamic state, anew. Before the renderer is called
// again, the host must submit the buffer once to that queue, with the handover's semaphores, or call gw_abandon_frame.
// After an error here, it must not submit it, and had best free it, since it may name resources that are gone.
gw_result gw_record(struct gw_renderer *renderer,
                    void *command_buffer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_handover *handover,
                    struct gw_error *error);

// Says that the frame just recorded has not been submitted, and never will be. Its uploads are gone with it, so the
// renderer then acts as after a device loss, and destroying it does not wait for that frame.
gw_result gw_abandon_frame(struct gw_renderer *renderer, struct gw_error *error);

// Submits frames, and waits for their pages, until one has all the detail that it can have.
gw_result gw_settle(struct gw_renderer *renderer,
                    const struct gw_view *views,
                    size_t view_count,
                    struct gw_error *error);

// Settles one view and copies its colour, as gw_read_output does. A picture with a side above the settings' `tile_side`
// is drawn in tiles, and may be up to 65536 pixels a side. The camera and the settings may be null.
gw_result gw_render_picture(struct gw_renderer *renderer,
                            const struct gw_camera *camera,
                            const struct gw_settings *settings,
                            void *data,
                            size_t bytes,
                            struct gw_error *error);

// Waits until every frame has finished.
gw_result gw_wait(struct gw_renderer *renderer, struct gw_error *error);

// Waits for the last frame, and copies a gw_output that one of its views has kept: the rows from the top, without gaps.
gw_result gw_read_output(struct gw_renderer *renderer,
                         uint32_t view,
                         uint32_t output,
                         void *data,
                         size_t bytes,
                         struct gw_error *error);

// Has frames also ask for the geometry that a camera would see, as after a coming cut. Null ends that.
gw_result gw_announce_view(struct gw_renderer *renderer, const struct gw_camera *camera, struct gw_error *error);

// Of the newest frame that is known to have finished: two or three back, or after gw_wait the last.
gw_result gw_get_stats(struct gw_renderer *renderer, struct gw_stats *stats, struct gw_error *error);

// One of the same frame's passes, in the order in which they first ran.
gw_result gw_get_pass(struct gw_renderer *renderer, uint32_t index, struct gw_pass *pass, struct gw_error *error);

// Takes the oldest answer whose frame has finished.
gw_result gw_take_pick(struct gw_renderer *renderer, struct gw_pick *pick, struct gw_error *error);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* GRAINWORK_H */
