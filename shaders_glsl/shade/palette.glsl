// The colours of the inspection views and their legends, as they are shown.

// From dark blue at 0, through teal, green and yellow, to red at 1.
vec3 heat_color(float value) {
    const vec3 STOPS[6] = vec3[](vec3(0.10, 0.10, 0.45), vec3(0.10, 0.45, 0.85), vec3(0.10, 0.75, 0.60),
                                 vec3(0.65, 0.85, 0.20), vec3(0.98, 0.65, 0.10), vec3(0.85, 0.10, 0.10));
    float along = clamp(value, 0.0, 1.0) * 5.0;
    int stop = min(int(along), 4);
    return mix(STOPS[stop], STOPS[stop + 1], along - stop);
}

vec3 path_color(uint path) {
    return path == PATH_SMALL ? vec3(0.15, 0.45, 0.95) : path == PATH_TILED ? vec3(0.20, 0.80, 0.35) : vec3(0.95, 0.30, 0.15);
}

vec3 residency_color(float value) { return value < 0.0 ? vec3(0.25, 0.65, 0.55) : heat_color(0.7 + 0.3 * value); }

uint scramble(uint bits) {
    bits = (bits + 1) * 0x9e3779b1u;
    bits = (bits ^ bits >> 15) * 0x85ebca6bu;
    return bits ^ bits >> 13;
}

// An arbitrary colour for each number, never near black.
vec3 id_color(uint id) { return 0.15 + 0.85 * unpackUnorm4x8(scramble(id)).rgb; }
