#ifndef DEFORMATIONS_GLSL
#define DEFORMATIONS_GLSL

// The `DEFORMS_` flags of the scene. One that has none pays nothing for them.
layout(constant_id = 9) const uint DEFORMATIONS = 0;

bool deforms(uint ways) { return (DEFORMATIONS & ways) != 0; }

#endif
