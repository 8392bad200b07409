// Phases of what repeats in space and in time, which are as fine far from the origin as near it.
#ifndef TURNS_GLSL
#define TURNS_GLSL

// The fraction of `rate` times a whole number. Integers wrap, so it is as fine far from zero as near it.
float turns_in(float rate, int count) { return uint(int((rate - roundEven(rate)) * 2147483648.0)) * 2u * uint(count) / 4294967296.0; }

// How far something has come that repeats at `rate` in a unit of the world.
float turns_at(vec3 rate, ivec3 cell, vec3 position) {
    vec3 in_a_cell = rate * float(WORLD_CELL_SIZE);
    return turns_in(in_a_cell.x, cell.x) + turns_in(in_a_cell.y, cell.y) + turns_in(in_a_cell.z, cell.z) + dot(rate, position);
}

float turns_by(float frequency, Moment moment) { return turns_in(frequency, moment.seconds) + frequency * moment.fraction; }

#endif
