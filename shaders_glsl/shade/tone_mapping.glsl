// The curves from exposed radiance to the linear light of a display, 0 to 1.

// Khronos PBR Neutral: base colours come through unchanged, and highlights roll off to white.
vec3 tone_map_neutral(vec3 color) {
    const float GLOSS = 0.04, KNEE = 0.8 - GLOSS, DESATURATION = 0.15;
    float darkest = min(min_of(color), 2.0 * GLOSS);
    color -= darkest - darkest * darkest / (4.0 * GLOSS);
    float peak = max_of(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its curve ("Minimal AgX Implementation", 2023).
// Each primary takes in a little of the others before the curve, so that bright colours end in white.
vec3 tone_map_filmic(vec3 color) {
    const mat3 INSET = mat3(0.8424791, 0.0423282, 0.0423757,
                            0.0784336, 0.8784686, 0.0784336,
                            0.0792237, 0.0791661, 0.8791430);
    const mat3 OUTSET = mat3( 1.1968790, -0.0528969, -0.0529716,
                             -0.0980209,  1.1519031, -0.0980435,
                             -0.0990297, -0.0989612,  1.1510737);
    // Ten stops below middle grey, and six and a half above.
    const float DARKEST = -12.47393, BRIGHTEST = 4.026069;
    vec3 x = clamp((log2(max(INSET * color, 1e-10)) - DARKEST) / (BRIGHTEST - DARKEST), 0.0, 1.0);
    vec3 curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(clamp(OUTSET * curved, 0.0, 1.0), vec3(2.2));
}
