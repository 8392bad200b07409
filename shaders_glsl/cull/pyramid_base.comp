#version 460
// Reduces 64 x 64 pixels of the visibility buffer to the six finest levels of the depth pyramid.
#include "shared/prelude.glsl"
#include "shared/visibility.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

// Two pixels in each.
readonly buffer Visibility { uvec4 visibility[]; };
writeonly buffer Pyramid { float pyramid[]; };

layout(push_constant) uniform Constants {
    ivec2 size;
    uvec2 pyramid_size;
};

shared float finest[16 * 16 * 4];
shared float farthest[16][17];

// What lies outside the picture counts as nearest, which changes no minimum.
float farthest_of_quad(ivec2 pixel) {
    uint pair = pixel_index(size.x, min(pixel, size - 1) & ~1) / 2;
    vec4 depths = uintBitsToFloat(uvec4(visibility[pair].yw, visibility[pair + VISIBILITY_BLOCK / 2].yw));
    vec2 columns = pixel.y + 1 < size.y ? min(depths.xy, depths.zw) : depths.xy;
    return any(greaterThanEqual(pixel, size)) ? 1.0 : pixel.x + 1 < size.x ? min(columns.x, columns.y) : columns.x;
}

void main() {
    ivec2 local = ivec2(gl_LocalInvocationID.xy), block = ivec2(gl_GlobalInvocationID.xy);
    // Four threads share a block of the visibility buffer, so a subgroup reads whole cache lines.
    uint thread = gl_LocalInvocationIndex;
    ivec2 first = ivec2(gl_WorkGroupID.xy) * 32 + ivec2(thread / 4 % 16 * 2 + thread % 2, thread / 64 * 2 + thread / 2 % 2);
    vec4 depths;
    [[unroll]] for (int turn = 0; turn < 4; turn++) depths[turn] = farthest_of_quad(2 * (first + ivec2(0, 8 * turn)));
    [[unroll]] for (int turn = 0; turn < 4; turn++) {
        pyramid[pyramid_index(pyramid_size, 0, first + ivec2(0, 8 * turn))] = finest[256 * turn + thread] = depths[turn];
    }
    barrier();
    float depth = min(min(finest[4 * thread], finest[4 * thread + 1]), min(finest[4 * thread + 2], finest[4 * thread + 3]));
    pyramid[pyramid_index(pyramid_size, 1, block)] = depth;
    farthest[local.y][local.x] = depth;

    [[unroll]] for (int level = 2; level < 6; level++) {
        barrier();
        int reach = 1 << (level - 2);
        if (((local.x | local.y) & (2 * reach - 1)) == 0) {
            ivec2 other = local + reach;
            depth = min(min(depth, farthest[local.y][other.x]), min(farthest[other.y][local.x], farthest[other.y][other.x]));
            farthest[local.y][local.x] = depth;
            pyramid[pyramid_index(pyramid_size, level, block >> (level - 1))] = depth;
        }
    }
}
