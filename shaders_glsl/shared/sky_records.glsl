// The shapes of the images that a panorama is prepared into.
#ifndef SKY_RECORDS_GLSL
#define SKY_RECORDS_GLSL

// The radiance that a texel of 1 stands for. A sun is too bright for the images' format as it is.
const uint PANORAMA_UNIT = 256;

// The rows of the coarsest level of reflections, without its border of one texel. It has twice as many columns.
// The finer levels and the irradiance have borders of the same angle, so that one UV serves them all.
const uint REFLECTION_COARSEST_ROWS = 32;
const uint REFLECTION_LEVELS = 5;
// Level 0 is a mirror. From level 1 on, each has this many tenths of the GGX alpha before it, which would be 1 at
// the level after the last. That lobe is a cosine, so the irradiance stands in for it.
const uint REFLECTION_ALPHA_TENTHS = 25;

#endif
