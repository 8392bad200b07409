// Every shader starts with this.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(scalar) buffer;
layout(scalar) uniform;

#include "shared/geometry_records.glsl"
#include "shared/scene_records.glsl"
#include "shared/deform_records.glsl"
#include "shared/frame_records.glsl"
#include "shared/light_records.glsl"
#include "shared/picture_records.glsl"
#include "shared/stream_records.glsl"
#include "shared/texture_records.glsl"
#include "shared/recipe_records.glsl"
#include "shared/decal_records.glsl"

const float PI = 3.14159265;
const float LARGEST_FLOAT = 3.4e38;

float max_of(vec2 v) { return max(v.x, v.y); }
float max_of(vec3 v) { return max(max(v.x, v.y), v.z); }
float min_of(vec3 v) { return min(min(v.x, v.y), v.z); }

// As `ParallaxRecord` describes it.
float faded(vec2 fade, float distance) { return clamp((fade.x - distance) * fade.y, 0.0, 1.0); }

uint divide_up(uint count, uint size) { return (count + size - 1) / size; }
