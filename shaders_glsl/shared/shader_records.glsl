// What the CPU tells the passes of users' own shaders.
//
// Their table has words of four numbers. The first has the time, as a `Moment`. A material with a shader has a word with the
// shader's number and the functions that run, and after that a word for each uniform.
#ifndef SHADER_RECORDS_GLSL
#define SHADER_RECORDS_GLSL

const uint FUNCTION_SURFACE = 1;
const uint FUNCTION_OPACITY = 2;
const uint FUNCTION_OFFSET = 4;

#endif
