#version 460
// Draws the character cells of legends over the picture, a workgroup for each.
#include "shared/prelude.glsl"
#include "shade/palette.glsl"

layout(local_size_x = GLYPH_WIDTH, local_size_y = GLYPH_HEIGHT) in;

readonly buffer Glyphs { Glyph glyphs[]; };
writeonly uniform image2D picture;

layout(push_constant) uniform Constants {
    // Pixels a side for each bit of a glyph.
    int scale;
};

vec3 ink(Glyph glyph) {
    switch (glyph.palette) {
        case PALETTE_HEAT: return heat_color(glyph.value);
        case PALETTE_PATH: return path_color(uint(glyph.value));
        case PALETTE_RESIDENCY: return residency_color(glyph.value);
        case PALETTE_AXIS: return vec3(equal(vec3(glyph.value), vec3(0.0, 1.0, 2.0))) * 0.5 + 0.5;
        default: return vec3(glyph.value);
    }
}

void main() {
    Glyph glyph = glyphs[gl_WorkGroupID.x];
    uvec2 cell = gl_LocalInvocationID.xy;
    uint row = cell.y - (GLYPH_HEIGHT - 8) / 2;
    bool is_set = row < 8 && (glyph.bitmap[row / 4 & 1] >> (row % 4 * 8 + cell.x) & 1) != 0;
    vec4 color = vec4(is_set ? ink(glyph) : vec3(0.06), 1.0);
    for (int part = 0; part < scale * scale; part++) {
        ivec2 pixel = glyph.position + ivec2(cell) * scale + ivec2(part % scale, part / scale);
        imageStore(picture, pixel, color);
    }
}
