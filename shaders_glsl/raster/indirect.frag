#version 460

layout(location = 0) flat in uvec2 id_and_windings;

#pragma user_code
#include "raster/fragment.glsl"
