#version 460
#extension GL_EXT_mesh_shader : require

layout(location = 0) perprimitiveEXT flat in uvec2 id_and_windings;

#pragma user_code
#include "raster/fragment.glsl"
