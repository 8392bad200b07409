#version 460
// Empties the visibility buffer. Unlike a transfer, this can run beside the culling of instances, which mostly waits.
#include "shared/prelude.glsl"

layout(local_size_x = 256) in;

// Two pixels in each.
writeonly buffer Visibility { uvec4 visibility[]; };

layout(push_constant) uniform Constants {
    uint pixel_count;
};

void main() {
    for (uint pair = gl_GlobalInvocationID.x; pair < pixel_count / 2; pair += gl_NumWorkGroups.x * gl_WorkGroupSize.x) visibility[pair] = uvec4(0);
}
