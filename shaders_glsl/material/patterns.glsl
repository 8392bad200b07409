// The arithmetic of noise, triplanar weights and the blend by height, which built-in materials share with users' shaders.
#ifndef PATTERNS_GLSL
#define PATTERNS_GLSL
#include "material/facet.glsl"

// Patterns that are fixed to the world take positions from an anchor near the eye, and the anchor's own share in fixed
// point. So they are as fine 5,000 km from the origin as at it.
const int ANCHOR_CELLS = 16;

// How often something that repeats at `rate` in a unit has done so within so many steps, with 32 bits of fraction.
int64_t phase_of(float rate, int steps) { return int64_t(rate * (ANCHOR_CELLS * WORLD_CELL_SIZE * 4294967296.0)) * steps; }
int64_t phase_of(vec2 rates, ivec2 steps) { return phase_of(rates.x, steps.x) + phase_of(rates.y, steps.y); }
int whole_of(int64_t phase) { return int(phase >> 32); }
float fraction_of(int64_t phase) { return uint(phase) / 4294967296.0; }

// Its high bits are the good ones.
uint hash_of(ivec3 cell, uint seed) {
    uint bits = uint(cell.x) * 0x8da6b343u + uint(cell.y) * 0xd8163841u + uint(cell.z) * 0xcb1ab31fu + seed * 0x9e3779b9u;
    return (bits ^ bits >> 15) * 0x2c1b3c6du;
}

// Two values from 0 to 1 that are random at the corners of a lattice with `rate` cells in a unit, and smooth between.
// `position` is from an anchor.
vec2 value_noise(ivec3 anchor, vec3 position, float rate, uint seed) {
    vec3 point = position * rate + 0.37;
    ivec3 cell = ivec3(0);
    if (anchor != ivec3(0)) {
        [[unroll]] for (int axis = 0; axis < 3; axis++) {
            int64_t phase = phase_of(rate, anchor[axis]);
            point[axis] += fraction_of(phase), cell[axis] = whole_of(phase);
        }
    }
    cell += ivec3(floor(point));
    vec3 far = smoothstep(0.0, 1.0, fract(point));
    vec2 values[8];
    [[unroll]] for (int corner = 0; corner < 8; corner++) {
        uint bits = hash_of(cell + (ivec3(corner, corner >> 1, corner >> 2) & 1), seed);
        // From 1 to 2, without a conversion.
        values[corner] = uintBitsToFloat(uvec2(bits, bits << 10) >> 9 | 0x3f800000u);
    }
    [[unroll]] for (int axis = 2; axis >= 0; axis--) {
        [[unroll]] for (int corner = 0; corner < 4; corner++) if (corner < 1 << axis) values[corner] = mix(values[corner], values[corner + (1 << axis)], far[axis]);
    }
    return values[0] - 1.0;
}

// A finer octave hides the lattice. Their sum keeps near a half, so it is stretched.
vec2 layered_noise(ivec3 anchor, vec3 position, float rate, uint seed) {
    return clamp(1.1 * value_noise(anchor, position, rate, seed) + 0.5 * value_noise(anchor, position, rate * 2.625, ~seed) - 0.3, 0.0, 1.0);
}

// Each falls to zero before it is left out, so no seam shows.
vec3 sharpened(vec3 weights, float sharpness, float cutoff, bool keeps_two) {
    weights = pow(max(weights / max_of(weights), 1e-6), vec3(sharpness));
    // Where all three are equal, the first two stay.
    weights *= vec3(1.0002, 1.0001, 1.0);
    float least = max(cutoff, keeps_two ? min_of(weights) : 1e-4);
    // A fused subtraction would leave the weakest a trace of weight.
    weights = mix(vec3(0.0), weights - least, greaterThan(weights, vec3(least)));
    float sum = sum_of(weights);
    return sum > 0.0 ? weights / sum : vec3(1.0, 0.0, 0.0);
}

// The first of three that has any weight, which is then taken from them.
uint take_weight(inout vec3 weights, out float weight) {
    uint index = weights.x > 0.0 ? 0 : weights.y > 0.0 ? 1 : 2;
    weight = index == 0 ? weights.x : index == 1 ? weights.y : weights.z;
    weights = vec3(0.0, index == 0 ? weights.y : 0.0, index == 2 ? 0.0 : weights.z);
    return index;
}

// To the right and down the image of an axis. Seen from outside, none of the six is mirrored.
mat2x3 image_axes(vec3 normal, uint axis) {
    vec3 sides = mix(vec3(1.0), vec3(-1.0), lessThan(normal, vec3(0.0)));
    if (axis == 1) return mat2x3(1.0, 0.0, 0.0, 0.0, 0.0, sides.y);
    return mat2x3(axis == 0 ? vec3(0.0, 0.0, -sides.x) : vec3(sides.z, 0.0, 0.0), 0.0, -1.0, 0.0);
}

// The upper one's share. The mask lifts it and lowers the other, and what lies within `width` of the top shows. Each is
// weighed by its mask too, so a mask of 0 or 1 gives exactly that, whatever the heights.
float share_by_height(float lower, float upper, float mask, float width) {
    vec2 masks = vec2(1.0 - mask, mask), heights = vec2(lower, upper) + masks;
    vec2 weights = max(heights - max_of(heights) + width, 0.0) * masks;
    return weights.y / max(weights.x + weights.y, 1e-30);
}

#endif
