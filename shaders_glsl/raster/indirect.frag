#version 460

layout(location = 0) flat in uvec2 id_and_windings;

#include "raster/fragment.glsl"
