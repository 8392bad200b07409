// The records of virtual textures, and of the maps through which materials use them.
#ifndef TEXTURE_RECORDS_GLSL
#define TEXTURE_RECORDS_GLSL

// The page table has two levels. The directory has an entry for each block of 8 x 8 pages, level by level and row by
// row, which names a leaf with an entry for each of those pages. Blocks without a resident page share the empty leaf 0.
const uint BLOCK_SHIFT = 3;
const uint BLOCK_PAGES = 64;

// A leaf's entry is 0 for a missing page. Otherwise it is where the page's texels start in their pool, after the
// border: `x / 4 | y / 4 << PLACE_BITS | layer << 2 * PLACE_BITS`.
const uint PLACE_BITS = 10;
const uint MOST_POOL_LAYERS = 2048;

// The views of the pools. The first POOL_FORMATS are in the order of `PageFormat`.
const uint POOL_BC7 = 0;
const uint POOL_BC5 = 1;
const uint POOL_BC4 = 2;
const uint POOL_R16 = 3;
const uint POOL_BC6H = 4;
const uint POOL_BC7_SRGB = 5;
const uint POOL_FORMATS = 5;

// A texture, or one image of a UDIM set.
struct TileRecord {
    // Zero for a gap in a set.
    ivec2 size;
    // Its row of the level table, which has each level's first entry of the directory.
    uint first_level;
    // `last level | first pinned level << 8 | log2(page size) << 16 | border << 24`
    uint paging;
};

// A material with maps has a record for each of these.
const uint MAP_BASE_COLOR = 0;
const uint MAP_NORMAL = 1;
const uint MAP_OCCLUSION = 2;
const uint MAP_ROUGHNESS = 3;
const uint MAP_METALLIC = 4;
const uint MAP_EMISSIVE = 5;
const uint MAP_SPECULAR = 6;
const uint MAP_SPECULAR_COLOR = 7;
const uint MAP_COUNT = 8;
// A composed material's layer has one more for its height, and its detail has its colour there.
const uint MAP_EXTRA = 8;
const uint SLOT_COUNT = 9;

// The bits of `MapRecord::sampling`. Those for V are one above those for U.
const uint SAMPLE_CLAMP_U = 1;
const uint SAMPLE_MIRROR_U = 4;
const uint SAMPLE_MAGNIFY_NEAREST = 16;
const uint SAMPLE_MINIFY_NEAREST = 32;
const uint SAMPLE_NEAREST_MIP = 64;
const uint SAMPLE_SECOND_UV_SET = 128;
// Above them are the texture's `POOL_` in four bits, a bit for each `MAP_` of the material with this map's layout, and
// then the length of a UDIM set or 0. Maps have the same layout if a pixel covers the same texels of the same pages.
const uint SAMPLE_POOL_SHIFT = 8;
const uint SAMPLE_LAYOUT_SHIFT = 12;
const uint SAMPLE_UDIM_SHIFT = 20;
const uint UDIM_COLUMNS = 10;

// A material's traits are all that it asks of the shaders, which are compiled for those of the whole scene.
// The lowest bits are one for each `MAP_` that it samples, and the next ones are its maps' flags.
const uint TRAIT_FLAGS_SHIFT = 8;
const uint TRAIT_UDIM = 1 << 16;
// Not all of its maps have the same layout.
const uint TRAIT_MIXED_LAYOUTS = 1 << 17;
// For each of the four maps of one channel, a bit each for POOL_BC7, POOL_BC4 and POOL_R16.
const uint TRAIT_POOLS_SHIFT = 18;
// It lets light through.
const uint TRAIT_TRANSLUCENT = 1 << 30;
// Not a material's: the scene has points or lines.
const uint TRAIT_MARKS = 0x80000000;

struct MapRecord {
    // The columns of the UV transform.
    vec4 axes;
    vec2 offset;
    uint sampling;
    // Where the tiles of a UDIM set start in the tile table.
    uint first_tile;
    // A copy, which spares any other texture that load.
    TileRecord tile;
};

// A runtime texture has some of these planes. A page is drawn in all of them at once.
const uint PLANE_COLOR = 0;
const uint PLANE_NORMAL = 1;
// Roughness, and specular strength.
const uint PLANE_GLOSS = 2;
// The layers' height, for displacement.
const uint PLANE_RELIEF = 3;
const uint PLANE_LUMA = 4;
const uint PLANE_CHROMA = 5;
const uint PLANE_MASK = 6;
const uint PLANE_HEIGHT = 7;
const uint PLANE_COUNT = 8;
// The `POOL_` of each, in four bits.
const uint PLANE_POOLS = 0x32122110;

const uint MOST_RUNTIME_TEXTURES = 16;
// Set in a leaf's entry while its page is out of date, or may have been drawn from sources that were too coarse.
const uint PAGE_UNSURE = 0x80000000;
// A sector is 4 x 4 pages of the base's finest level. Its word is `first entry of the directory | levels << 24`.
const uint SECTOR_SHIFT = 2;
const uint SECTOR_LEVELS_SHIFT = 24;

// A virtual texture of 16 bits in which each 2 x 2 texels are four words about one point of a landscape. Level n has
// every 2^n-th point.
struct GroundMapRecord {
    // Its size is zero if there is none.
    TileRecord tile;
    // Its points in a unit of the world, and the last of them.
    vec2 rate;
    vec2 last;
};

// Its pages form a quadtree, whose one page at depth 0 is pinned. Down to `base_depth`, the directory has all its blocks,
// depth by depth. Below that, each sector has as many depths there as it needs. An entry names the leaf of the first
// plane, and those of the others follow it.
struct RuntimeRecord {
    // Its least x and z.
    ivec2 cell;
    vec2 offset;
    // Zero in a free place.
    vec2 size;
    // Its finest texels in a unit; and in a cell, with 32 bits of fraction.
    float rate;
    uint name;
    uvec2 cell_rate;
    uint first_block;
    // Its row of the level table, which has the word of each sector.
    uint first_sector;
    uint depth;
    uint base_depth;
    uint page_shift;
    uint border;
    // A bit for each.
    uint planes;
    // The y of a height of 0, and what one of 1 adds to that in PLANE_HEIGHT. The same for PLANE_RELIEF.
    vec2 heights;
    vec2 relief;
    uvec3 reserved;
    // For a landscape's own: the two halves of a height, and the normal's x and z.
    GroundMapRecord shape;
};

struct TextureSetup {
    // One over the side of the pools' layers.
    float pool_texel;
    float mip_bias;
    // Whole levels, which are added because the pools are full.
    float pool_bias;
    float anisotropy;
    // For the view of the pools.
    uint used_slots[POOL_FORMATS];
    uint slot_side;
    uint slots_across;
    // One more than the last place in use.
    uint runtime_count;
    RuntimeRecord runtime[MOST_RUNTIME_TEXTURES];
};

// Why a page is wanted, from the most to the least urgent.
const uint WANT_MIDDLE = 0;
const uint WANT_RIM = 1;
const uint WANT_AHEAD = 2;
// A page of a runtime texture has been drawn from it. That happens in one frame, so the wish holds for some more.
const uint WANT_SOURCE = 3;
const uint WANT_KINDS = 4;

// A block of which pages were wanted, with a bit for each.
struct TextureReport {
    uint64_t pages[WANT_KINDS];
    uint block;
    uint reserved;
};

// A frame that wants pages of more blocks wants more than any pool holds.
const uint MOST_TEXTURE_REPORTS = 1 << 17;

#endif
