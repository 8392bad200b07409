// World position offset: wind, waves and a height map.

#include "shared/turns.glsl"
#include "material/virtual_texture.glsl"
#include "material/wanted_pages.glsl"

// The `OFFSET_` flags of all the scene's materials.
layout(constant_id = 6) const uint OFFSETS = 0;

readonly buffer OffsetRecords { OffsetRecord offset_records[]; };

// A posed vertex, as an offset sees it. All vertices at one place have the same site, so they move alike.
struct Site {
    uint instance;
    uint material;
    // Its index in the table of offsets.
    uint offset;
    // The vertex and its instance's origin are given from this cell of the world.
    ivec3 cell;
    vec3 position;
    vec3 origin;
    // On the grid, before its pose.
    vec3 rest;
    // A unit vector in the world, or zero.
    vec3 normal;
    Looks looks;
    Moment moment;
    // The width of a pixel there.
    float pixel;
};

#define OFFSET offset_records[site.offset]

// (Gerstner, 1802. Fournier and Reeves, "A Simple Model of Ocean Waves", 1986.)
vec3 waves_offset(Site site) {
    vec3 offset = vec3(0.0);
    for (uint index = 0; index < OFFSET.wave_count; index++) {
        WaveRecord wave = OFFSET.waves[index];
        float turns = turns_at(vec3(wave.rate.x, 0.0, wave.rate.y), site.cell, site.position) - turns_by(wave.frequency, site.moment);
        offset.xz -= wave.reach * swing(turns);
        offset.y += wave.amplitude * swing(turns + 0.25);
    }
    return offset;
}

vec3 height_offset(Site site) {
    vec2 place = vec2(site.cell.xz) * float(WORLD_CELL_SIZE) + site.position.xz;
    Footprint footprint = find_footprint(maps[OFFSET.height_map], Coordinates(place, mat2(2.0 * site.pixel), vec2(0.0)), false);
    vec4 texels[SLOT_COUNT] = neutral_texels();
    // It is read as the extra map of a run that would end with it.
    want(EXTRA_MAP, OFFSET.height_map - MAP_EXTRA, EXTRA_MAP, footprint, URGENCY);
    sample_unless_gap(Reader(EXTRA_MAP, 7, false, 0.0), OFFSET.height_map - MAP_EXTRA, EXTRA_MAP, footprint, texels);
    return vec3(0.0, OFFSET.heights.x + OFFSET.heights.y * texels[MAP_EXTRA].r, 0.0);
}

#ifdef USER_CODE
#include "deform/user_offset.glsl"
#endif

// The sum of the material's parts, within its maximum.
vec3 find_offset(Site site) {
    vec3 offset = vec3(0.0);
    if ((OFFSETS & OFFSET.parts & OFFSET_WIND) != 0) offset += wind_offset(site.material, site.cell, site.position, site.origin, site.moment);
    if ((OFFSETS & OFFSET.parts & OFFSET_WAVES) != 0) offset += waves_offset(site);
    if ((OFFSETS & OFFSET.parts & OFFSET_HEIGHT) != 0) offset += height_offset(site);
#ifdef USER_CODE
    offset = user_offset_at(site, offset);
#endif
    float squared = dot(offset, offset);
    return squared < LARGEST_FLOAT ? offset * min(OFFSET.maximum * inversesqrt(max(squared, 1e-36)), 1.0) : vec3(0.0);
}
