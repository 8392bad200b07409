// What an instance has of a lightmap.
#ifndef LIGHTMAP_RECORDS_GLSL
#define LIGHTMAP_RECORDS_GLSL

struct LightmapRecord {
    // The index of its `MapRecord` plus one, or 0 if it has none.
    uint link;
    float intensity;
};

#endif
