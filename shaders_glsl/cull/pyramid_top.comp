#version 460
// Builds the depth pyramid above its sixth level. That is so few texels that one workgroup does it all.
#include "shared/prelude.glsl"
#include "shared/visibility.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

coherent buffer Pyramid { float pyramid[]; };

layout(push_constant) uniform Constants {
    ivec2 size;
    uvec2 pyramid_size;
};

void main() {
    // The occlusion test reads 4 x 4 texels, so it needs no level beyond the first that small.
    ivec2 last_below = (size - 1) >> 6;
    for (int level = 6; max(last_below.x, last_below.y) > 3; level++) {
        ivec2 last = last_below >> 1;
        for (int y = int(gl_LocalInvocationID.y); y <= last.y; y += 16) {
            for (int x = int(gl_LocalInvocationID.x); x <= last.x; x += 16) {
                float depth = 1.0;
                [[unroll]] for (int quad = 0; quad < 4; quad++) {
                    ivec2 below = min(ivec2(x, y) * 2 + ivec2(quad & 1, quad >> 1), last_below);
                    depth = min(depth, pyramid[pyramid_index(pyramid_size, level - 1, below)]);
                }
                pyramid[pyramid_index(pyramid_size, level, ivec2(x, y))] = depth;
            }
        }
        last_below = last;
        memoryBarrierBuffer();
        barrier();
    }
}
