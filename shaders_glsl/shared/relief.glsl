// What shadows need to know of a pixel with parallax.
#ifndef RELIEF_GLSL
#define RELIEF_GLSL
#include "shared/direction.glsl"
#include "shared/screen.glsl"

// Zero where there is none.
readonly buffer Reliefs { uvec2 reliefs[]; };

struct Relief {
    // How far its depth lies below its triangle, and that one's smooth normal.
    float sink;
    vec3 normal;
    // The share of the sun's light that the relief around it lets by.
    float sun;
};

const Relief NO_RELIEF = Relief(0.0, vec3(0.0), 1.0);

uvec2 pack_relief(Relief relief) {
    return uvec2(floatBitsToUint(relief.sink), pack_direction(relief.normal, 12) | uint(round(255.0 * (1.0 - relief.sun))) << 24);
}

Relief relief_at(ivec2 pixel) {
    uvec2 words = reliefs[pixel_index(drawn_view.size.x, pixel)];
    return Relief(uintBitsToFloat(words.x), unpack_direction(words.y, 12), 1.0 - (words.y >> 24) / 255.0);
}

// Shadow maps hold the flat triangle, which would shade all that lies below it. So a sunk point looks its shadow up
// where its ray to the light has come through that: by as much again, since the mesh need not lie along its smooth normal.
vec3 raised(vec3 position, vec3 normal, float sink, vec3 to_light) {
    if (sink <= 0.0) return position;
    float facing = dot(normal, to_light);
    return position + 2.0 * sink * (normal + (to_light - normal * facing) / max(facing, 0.1));
}

#endif
