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

shared float farthest[16][17];

// What lies outside the picture counts as nearest, which changes no minimum.
float farthest_of_pair(ivec2 pixel) {
    if (any(greaterThanEqual(pixel, size))) return 1.0;
    vec2 depths = uintBitsToFloat(visibility[pixel_index(size.x, pixel) / 2].yw);
    return pixel.x + 1 < size.x ? min(depths.x, depths.y) : depths.x;
}

void main() {
    ivec2 local = ivec2(gl_LocalInvocationID.xy);
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    float depth = 1.0;
    [[unroll]] for (int quad = 0; quad < 4; quad++) {
        ivec2 texel = block * 2 + ivec2(quad & 1, quad >> 1);
        float quad_depth = min(farthest_of_pair(texel * 2), farthest_of_pair(texel * 2 + ivec2(0, 1)));
        pyramid[pyramid_index(pyramid_size, 0, texel)] = quad_depth;
        depth = min(depth, quad_depth);
    }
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
