// The records of composed materials: those with any technique beyond glTF's. A recipe says how one is put together.
#ifndef RECIPE_RECORDS_GLSL
#define RECIPE_RECORDS_GLSL

// The techniques that cost registers. Each choice of them is a variant of the shader, with a bin of its own.
const uint TECHNIQUE_TRIPLANAR = 1;
const uint TECHNIQUE_HEX = 2;
const uint TECHNIQUE_PARALLAX = 4;
const uint TECHNIQUE_LAYERS = 8;
const uint TECHNIQUE_DETAIL = 16;
const uint VARIANT_COUNT = 32;
// A variant is compiled with these if any of its materials needs them. Every composed material needs the first.
const uint TECHNIQUE_ANY = 32;
const uint TECHNIQUE_UVS = 64;
const uint TECHNIQUE_OBJECT_SPACE = 128;
const uint TECHNIQUE_DIRECTION_MAP = 256;
const uint TECHNIQUE_MASK_MAP = 512;
const uint TECHNIQUE_VARIATION = 1024;
const uint TECHNIQUE_HEIGHT_BLEND = 2048;
const uint TECHNIQUE_DETAIL_NORMAL = 4096;
// Three bits each, as at TRAIT_POOLS_SHIFT: for heights, and for the colours of detail.
const uint TECHNIQUE_HEIGHT_POOLS_SHIFT = 13;
const uint TECHNIQUE_DETAIL_POOLS_SHIFT = 16;

const uint TECHNIQUE_DISPLACEMENT = 1 << 19;
// A displaced layer has a height map and no normal map.
const uint TECHNIQUE_BUMPS = 1 << 20;
const uint TECHNIQUE_GROUND_BLEND = 1 << 21;
const uint TECHNIQUE_RUNTIME_MASK = 1 << 22;
// It stands for all layers of a landscape. Those have two bins after the variants': for gentle and for steep triangles.
const uint TECHNIQUE_LANDSCAPE = 1 << 23;
const uint BIN_GENTLE = 32;
const uint BIN_STEEP = 33;
const uint SURFACE_BINS = 34;

const uint MOST_MATERIAL_LAYERS = 4;
const uint MOST_MASKS = 4;

const uint SOURCE_VERTEX_COLOR = 0;
const uint SOURCE_MAP = 1;
const uint SOURCE_HEIGHT = 2;
const uint SOURCE_DIRECTION = 3;
const uint SOURCE_NOISE = 4;
const uint SOURCE_RUNTIME = 5;

// In the order of `Combine`, `ParallaxMode` and `NormalBlend`.
const uint COMBINE_MULTIPLY = 0;
const uint COMBINE_ADD = 1;
const uint COMBINE_SUBTRACT = 2;
const uint COMBINE_MIN = 3;
const uint PARALLAX_OFFSET = 0;
const uint PARALLAX_STEEP = 1;
const uint NORMALS_REORIENTED = 0;
const uint NORMALS_WHITEOUT = 1;
const uint NORMALS_PARTIAL_DERIVATIVES = 2;

struct MaskRecord {
    // A unit direction; or in x, the cells of noise in a unit.
    vec3 vector;
    uint source;
    // A channel, an index into the map table, a seed, or the name of a runtime texture.
    uint index;
    uint combine;
    float threshold;
    // One over the falloff, and negative if it is inverted.
    float slope;
};

const uint LAYER_TRIPLANAR = 1;
// Of its triplanar axes, or of the directions in its normal map.
const uint LAYER_OBJECT_SPACE = 2;
const uint LAYER_TWO_PROJECTIONS = 4;
const uint LAYER_HEX = 8;
const uint LAYER_BLENDS_BY_HEIGHT = 16;
// Its first map lies on the second UV set.
const uint LAYER_SECOND_UV_SET = 32;
// These are only for a displaced material.
const uint LAYER_HAS_HEIGHT = 64;
const uint LAYER_BUMPS = 128;

struct LayerRecord {
    // The columns of its first map's transform. A triplanar layer's maps have its tiling in theirs.
    vec4 axes;
    vec3 offset;
    // It has the factors.
    uint material;
    uint flags;
    // Its SLOT_COUNT records in the map table, and a bit for each that it samples.
    uint first_map;
    uint sampled;
    // For a normal map that is not in tangent space: an index into the map table, or NO_INDEX.
    uint direction_map;
    // An axis that the normal faces less than this share of the most has no weight.
    float least_facing;
    float weak_axis_blur;
    float sharpness;
    float cutoff;
    float hex_cells;
    // In radians.
    float hex_rotation;
    float hex_sharpness;
    float amount;
    float blend_width;
    uint mask_count;
    float direction_scale;
    uint reserved;
    MaskRecord masks[MOST_MASKS];
};

// What fades with distance has the strength `clamp((end - distance) * steepness)`. `fade` has those two.
struct ParallaxRecord {
    uint mode;
    // Zero without parallax.
    float scale;
    // How much of the relief lies above the mesh.
    float lift;
    uint refinements;
    vec2 steps;
    vec2 fade;
    uint has_self_shadow;
    uint has_depth_offset;
    uvec2 reserved;
};

struct DisplacementRecord {
    // Zero without displacement.
    float magnitude;
    float middle;
    vec2 fade;
};

struct DetailRecord {
    // As in `MaterialRecord`.
    vec4 normal_axes;
    // As in `LayerRecord`.
    uint first_map;
    uint sampled;
    vec2 fade;
    float color_strength;
    uint is_overlay;
    uint normal_blend;
    uint reserved;
};

struct GroundBlendRecord {
    // The names of two runtime textures.
    uint surface;
    uint height;
    // Zero without a blend.
    float width;
    float noise;
    float normal;
    uvec3 reserved;
};

struct Recipe {
    uint layer_count;
    // Set unless a mask reads the vertex colours.
    uint is_tinted;
    // How much the colour and the blends' widths vary, and that noise's cells in a unit.
    vec2 variation;
    float variation_rate;
    // For each layer but the lowest, 1 if it fills the relief of parallax.
    vec3 fills;
    ParallaxRecord parallax;
    DisplacementRecord displacement;
    DetailRecord detail;
    GroundBlendRecord ground;
    LayerRecord layers[MOST_MATERIAL_LAYERS];
};

// An instance's paint is a grid of cells, with a signed share of this many bits for each layer but the lowest.
const uint PAINT_BITS = 10;

struct PaintRecord {
    // The middle of its first cell, on the mesh's grid.
    vec3 origin;
    // The records are sorted by this.
    uint instance;
    ivec3 size;
    uint first_cell;
    float cells_a_step;
};

// What a view's composed surfaces go by.
struct Composing {
    // 1 at high quality, a half at medium and a quarter at low.
    float effort;
    uint paint_count;
    // In each square of so many blocks of pixels a side, the one at `jitter` gives feedback. None does at 0.
    int stride;
    ivec2 jitter;
};

// A bin's tiles are dispatched in rows of this many.
const uint BIN_ROW = 256;

// It starts with an indirect dispatch.
struct VariantBin {
    uvec3 groups;
    uint tile_count;
};

#endif
