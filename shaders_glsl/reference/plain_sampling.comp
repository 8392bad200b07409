#version 460
// Ordinary sampling of an ordinary image, which tests hold virtual sampling against. No frame runs it.
#include "shared/prelude.glsl"

layout(local_size_x = 64) in;

// A UV, and its changes for a pixel to the right and for one down.
readonly buffer Probes { mat3x2 probes[]; };
writeonly buffer Texels { vec4 texels[]; };
uniform sampler2DArray image;

layout(push_constant) uniform Constants {
    // Negative to go by the gradients.
    float lod;
    uint count;
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= count) return;
    mat3x2 probe = probes[index];
    vec3 place = vec3(probe[0], 0.0);
    texels[index] = lod >= 0.0 ? textureLod(image, place, lod) : textureGrad(image, place, probe[1], probe[2]);
}
