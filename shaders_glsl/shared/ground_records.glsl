// The records of what is drawn into runtime textures: landscapes' layers and imprints.
#ifndef GROUND_RECORDS_GLSL
#define GROUND_RECORDS_GLSL

const uint MOST_GROUND_LAYERS = 16;
// Each map of weights has a byte for so many layers, from the second up.
const uint WEIGHTS_IN_A_MAP = 8;

const uint COAT_BLENDS_BY_HEIGHT = 1;
// Its colour multiplies, and its normal adds.
const uint COAT_STAINS = 2;
const uint COAT_ONLY_NORMAL = 4;

// A layer, or an imprint.
struct CoatRecord {
    // Its recipe has two layers. The second has the masks and the width of the blend, and is never sampled.
    uint material;
    uint flags;
    float opacity;
    float mask_value;
};

// It has the place of its runtime texture.
struct LandscapeRecord {
    // A bit for each runtime texture into which it draws.
    uint into;
    uint layer_count;
    GroundMapRecord weights[2];
    CoatRecord layers[MOST_GROUND_LAYERS];
};

// A layer from so far away that its maps repeat within a pixel or two. The GPU makes these in each frame.
struct LayerMean {
    vec3 color;
    float specular;
    // As in `Coat`.
    vec4 values;
    // The texel of its detail.
    vec3 detail;
    uint reserved;
    // How often its maps repeat in a unit, and those of its detail.
    vec2 rates;
    // These spare each pixel a chain of loads.
    uint recipe;
    uint mask_count;
};

// A node of a tree of boxes in the world's x and z. An inner node's children follow it.
struct BoxNode {
    vec2 low;
    vec2 high;
    // How many nodes on the next one lies that is not under it.
    uint span;
    // NO_INDEX in an inner node.
    uint item;
};

// They are sorted from the lowest up.
struct ImprintRecord {
    CoatRecord coat;
    uint into;
    uint first_node;
    uint first_triangle;
};

struct ImprintTriangle {
    ivec2 cell;
    vec2 corners[3];
    vec2 uvs[3];
    uvec3 colors;
    vec3 heights;
};

// A page that is to be drawn.
struct PageJob {
    // The middle of its border's first texel.
    ivec2 cell;
    vec2 offset;
    float texel;
    // Where its planes are written, one after the other.
    uint first_word;
};

// The texels that a workgroup draws, along each side.
const uint PAGE_PART = 8;

#endif
