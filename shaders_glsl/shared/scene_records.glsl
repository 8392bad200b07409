// The records that describe a scene. They change only when the scene does.
#ifndef SCENE_RECORDS_GLSL
#define SCENE_RECORDS_GLSL

// A world position is `cell * WORLD_CELL_SIZE + offset`. Shaders subtract the camera's cell as an integer,
// so precision follows the distance from the camera and not from the origin.
const uint WORLD_CELL_SIZE = 16;

const uint NO_INDEX = 0xffffffff;

struct MeshRecord {
    vec4 lod_sphere;
    vec3 box_center;
    uint first_level;
    vec3 box_reach;
    uint level_count;
    uint first_whole_cluster;
    uint whole_cluster_count;
    // Its range of the group table. The last group is the one that its finest whole cluster was made from.
    uint first_group;
    uint group_count;
    // That cluster's error.
    float whole_error;
    // Every group with a larger error than this can be drawn.
    float missing_error;
    // For each UV set, about how far it goes in a step of the grid.
    vec2 uv_rates;
    // A point of its grid lies at `xyz + point * w` in its own space.
    vec4 grid;
};

// Set in `InstanceRecord::materials` when that one material stands for every slot.
const uint ONE_MATERIAL = 0x80000000;
// So are these.
const uint INSTANCE_NO_SHADOW = 0x40000000;
const uint INSTANCE_ONLY_SHADOW = 0x20000000;
const uint INSTANCE_NO_DECALS = 0x10000000;
const uint INSTANCE_MATERIAL_MASK = 0x0fffffff;

struct InstanceRecord {
    // From the mesh's grid to the world, relative to `cell`. The translation is in w.
    vec4 rows[3];
    ivec3 cell;
    // NO_INDEX in a free slot.
    uint mesh;
    // At least the most by which the transform stretches any length. Negative when it mirrors. The GPU derives it.
    float scale;
    float draw_distance;
    // Where the last frame's record is, if the instance has moved since; otherwise NO_INDEX.
    uint previous;
    // The material of slot 0. Those of the other slots follow it.
    uint materials;
};

// An instance's new transform: the columns of its record's rows, which the CPU is spared from transposing.
struct InstanceMove {
    float axes[9];
    vec3 offset;
    ivec3 cell;
    // NO_INDEX if it has been removed since.
    uint instance;
};

const uint CELL_MAX_INSTANCES = 64;

// Neighbouring instances that are culled together. Their indices are in the cell's row of the member table.
struct InstanceCell {
    ivec3 cell;
    uint count;
    vec3 box_center;
    float draw_distance;
    vec3 box_reach;
    // The greatest `whole_error` of a member, in world units.
    float whole_error;
};

// The most that some materials do to the vertices of a mesh. An end is a distance from the camera.
struct Leeway {
    // In the world.
    float offset;
    float offset_end;
    // An edge misses the offset surface by about this times the square of its length.
    float bend;
    // The lowest and the highest that they displace, in the mesh's units. Zero lies between those.
    vec2 lift;
    float lift_end;
    // Within these, their shadows change as time passes, and as the camera moves.
    float timed_end;
    float eye_end;
    // Set if they do more than let the wind blow.
    uint needs_vertices;
};

// A sine that runs through the world's x, y and z, and through time.
struct PlaneWave {
    // The fraction of a turn that it gains over a cell and in a second, in units of 2^-32. Sums of those wrap as turns do.
    uvec4 whole;
    // Its turns in a unit and in a second.
    vec4 rate;
};

// All zero in a material without wind.
struct WindRecord {
    // The first is the gusts. In the others each plant rocks in a rhythm of its own, along the wind and across it.
    PlaneWave swings[3];
    // For each axis.
    PlaneWave flutters[3];
    // As long as the sway, in x and z.
    vec2 push;
    // One over the height.
    float height_rate;
    float flutter;
    // Those of its offset.
    vec2 fade;
    float maximum;
    uint reserved;
};

struct MaterialRecord {
    vec3 base_color;
    float metallic;
    vec3 emissive;
    float roughness;
    vec3 specular_color;
    float specular;
    // The columns of the matrix from the normal map's x and y to slopes along the mesh's tangent and bitangent.
    vec4 normal_axes;
    uint double_sided;
    float occlusion_strength;
    // A bit for each `MAP_` that needs a sample of its own, and the flags below.
    uint features;
    // Where its MAP_COUNT records start in the map table, if it has any map.
    uint first_map;
    float opacity;
    float alpha_cutoff;
    // Zero unless it is thin.
    float translucency;
    // A bit for each `KIND_` of bin that draws it.
    uint kinds;
    // Its place in the recipe table, if it is composed.
    uint recipe;
    // The triplanar tiling that is in its maps' transforms, or 1.
    float tiling;
    // Its place in the table of offsets plus one, or 0.
    uint offset;
    // Its first word in the table of shaders' values, or 0.
    uint shader;
    // The first of a run has that of the whole run.
    Leeway leeway;
    // For a landscape's, the place of its runtime texture.
    uint landscape;
    uvec2 reserved;
    WindRecord wind;
};

// Shifted by these, a bit for each `MAP_` that the material has. One without a sample shares that of the map before.
const uint FEATURE_HAS_MAP_SHIFT = 8;
const uint FEATURE_UNLIT = 1 << 16;
// A facet adds this to its material's features if its cluster has STREAM_SMALL_ISLANDS.
const uint FEATURE_SMALL_ISLANDS = 1 << 17;
// And this if its instance has INSTANCE_NO_DECALS.
const uint FEATURE_NO_DECALS = 1 << 18;
const uint FEATURE_COMPOSED = 1 << 19;
// The rest is for a composed material: whether it needs tangents, of which UV set, and its variant.
const uint FEATURE_TANGENTS = 1 << 20;
const uint FEATURE_TANGENTS_OF_SECOND_SET = 1 << 21;
// Its colour map is triplanar or hex tiled, so the rasterisers cannot read its alpha.
const uint FEATURE_PROJECTED_ALPHA = 1 << 22;
const uint FEATURE_VARIANT_SHIFT = 24;

// A blended surface with this many 255ths of alpha hides all behind it.
const uint COVERING_ALPHA = 254;

#endif
