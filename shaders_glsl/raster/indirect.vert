#version 460
// The path for devices without mesh shaders: one indirect draw, with an instance for each cluster.
#pragma fragment(raster/indirect.frag)
#include "shared/prelude.glsl"
#include "raster/hardware.glsl"

layout(location = 0) flat out uvec2 id_and_windings;

void main() {
    Draw draw = load_draw_from_bin(BIN_HARDWARE, gl_InstanceIndex);
    uint triangle = gl_VertexIndex / 3;
    // Every instance has room for a full cluster. The triangles left over collapse to a point.
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    id_and_windings = uvec2(0);
    if (triangle >= triangle_count(draw.piece)) return;

    uint vertex = read_triangle(draw.piece, triangle)[gl_VertexIndex % 3];
    gl_Position = hardware_position(draw.view, clip_position(draw, vertex));
    id_and_windings = uvec2(make_triangle_id(draw.visible_index, triangle), drawn_windings(draw, triangle));
}
