// Unit vectors.
#ifndef DIRECTION_GLSL
#define DIRECTION_GLSL

vec3 normalize_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-30 ? v * inversesqrt(length_squared) : fallback;
}

// Two unit vectors that make a right-handed frame with this one. (Duff et al., "Building an Orthonormal Basis, Revisited", 2017.)
mat2x3 axes_across(vec3 n) {
    float side = n.z < 0.0 ? -1.0 : 1.0, a = -1.0 / (side + n.z), b = n.x * n.y * a;
    return mat2x3(1.0 + side * n.x * n.x * a, side * b, -side * n.x, b, side + n.y * n.y * a, -n.y);
}

// On an octahedron, with so many bits for each of its two coordinates. The axes are exact.
uint pack_direction(vec3 direction, uint bits) {
    vec2 point = direction.xy / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    if (direction.z < 0.0) point = (1.0 - abs(point.yx)) * mix(vec2(1.0), vec2(-1.0), lessThan(point, vec2(0.0)));
    uvec2 code = uvec2(round((point + 1.0) * ((1u << bits - 1) - 1)));
    return code.x | code.y << bits;
}

vec3 unpack_direction(uint code, uint bits) {
    vec2 point = vec2(uvec2(code, code >> bits) & (1u << bits) - 1) / ((1u << bits - 1) - 1) - 1.0;
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(point - max(-z, 0.0) * sign(point), z));
}

#endif
