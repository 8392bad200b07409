// The wind's offset. Rasterisers work it out on their own, and must agree to the bit, so all of it is `precise`.
#ifndef WIND_GLSL
#define WIND_GLSL

#include "shared/scene.glsl"

// Devices give a sine to full precision only within half a turn of zero.
float swing(float turns) {
    precise float angle = 2.0 * PI * (turns - roundEven(turns));
    return sin(angle);
}

float swing(PlaneWave wave, ivec3 cell, vec3 position, Moment moment) {
    uvec4 wholes = wave.whole * uvec4(cell, moment.seconds);
    precise float turns = int(wholes.x + wholes.y + wholes.z + wholes.w) * (1.0 / 4294967296.0);
    turns = fma(wave.rate.x, position.x, fma(wave.rate.y, position.y, fma(wave.rate.z, position.z, fma(wave.rate.w, moment.fraction, turns))));
    return swing(turns);
}

#define WIND materials[material].wind

// The point and its instance's origin are given from `cell`.
vec3 wind_offset(uint material, ivec3 cell, vec3 position, vec3 origin, Moment moment) {
    float gust = swing(WIND.swings[0], cell, origin, moment);
    precise float along = fma(0.15, swing(WIND.swings[1], cell, origin, moment), fma(0.3, gust, 0.53));
    precise float across = 0.18 * swing(WIND.swings[2], cell, origin, moment);
    precise float height = max(position.y - origin.y, 0.0) * WIND.height_rate;
    precise vec2 push = fma(WIND.push, vec2(along), WIND.push.yx * vec2(-across, across)) * (height * height);
    precise vec3 offset = vec3(push.x, 0.0, push.y);
    if (WIND.flutter == 0.0) return offset;
    precise float flutter = WIND.flutter * fma(0.17, gust, 0.4) * min(4.0 * height, 1.0);
    [[unroll]] for (int axis = 0; axis < 3; axis++) offset[axis] = fma(swing(WIND.flutters[axis], cell, position, moment), flutter, offset[axis]);
    return offset;
}

#endif
