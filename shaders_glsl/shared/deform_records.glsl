// The records of geometry that is posed, offset or displaced.
//
// Culling gives each visible cluster of such an instance a shape: room in one buffer for its vertices as this frame has
// them. A displaced triangle is split into patches, and each of those has a shape too. All that follows reads shapes, so
// a vertex is worked out once, and no rasteriser or shading pass knows of joints or heights. Wind alone is the exception.
#ifndef DEFORM_RECORDS_GLSL
#define DEFORM_RECORDS_GLSL

// What a scene has. Shaders are compiled for no more.
const uint DEFORMS_BY_POSE = 1;
const uint DEFORMS_BY_OFFSET = 2;
const uint DEFORMS_BY_HEIGHT = 4;
// An offset that is nothing but wind has this flag instead.
const uint DEFORMS_BY_WIND = 8;
const uint DEFORMS_IN_WORLD = DEFORMS_BY_OFFSET | DEFORMS_BY_WIND;

// The scene's clock, which is as fine after years as at the start.
struct Moment {
    int seconds;
    float fraction;
};

// What one view and its shadows deform by.
struct Deforming {
    // The camera, which fades go by.
    ivec3 eye_cell;
    // The length of a diced edge, in pixels.
    float dicing_rate;
    vec3 eye_offset;
    uint paint_count;
    Moment now;
    // That of the last frame.
    Moment before;
    // Set if anything will ask where vertices were in the last frame.
    uint wants_motion;
};

struct PoseRecord {
    // Around the mesh in this pose, on its grid.
    vec3 box_center;
    // At least 1, and at least the most by which the pose stretches a length.
    float stretch;
    vec3 box_reach;
    // The farthest that its morph targets move a vertex.
    float morph_reach;
    // Around this pose and the last frame's.
    vec3 swept_center;
    uint joint_count;
    vec3 swept_reach;
    uint target_count;
    // The mesh's joints and then its targets, in the table of influences.
    uint first_influence;
    uint first_delta;
    // In the table of pose values: three rows for each joint, and then the targets' weights, four in each.
    uint values;
    uint previous_values;
    // The same for an error, which a weight above 1 makes greater too.
    float error_stretch;
};

const uint OFFSET_WIND = 1;
const uint OFFSET_WAVES = 2;
const uint OFFSET_HEIGHT = 4;
const uint OFFSET_FUNCTION = 8;
const uint MOST_WAVES = 8;

struct WaveRecord {
    // Its cycles in a unit along x and z.
    vec2 rate;
    // How far it moves points along those.
    vec2 reach;
    float amplitude;
    float frequency;
};

struct OffsetRecord {
    // Its `OFFSET_` flags.
    uint parts;
    float maximum;
    // As in `ParallaxRecord`.
    vec2 fade;
    // Normals follow from the offsets at this distance. At zero they stay as they are.
    float normal_step;
    // An index into the map table, and the lift for black and from there to white.
    uint height_map;
    vec2 heights;
    uint wave_count;
    WaveRecord waves[MOST_WAVES];
};

// A visible entry has this in place of a cluster's index if it names a shape, by its first slot.
const uint SHAPED = 1 << 29;

// A shape is a run of slots of 16 bytes. It starts with these:
//
//   0     its cluster, its flags, the cluster's own shape, and the slot of its first drawn position
//   1, 2  the middle of its box and its longest edge, and the box's reach
//
// A cluster's goes on with a slot for each vertex in each of these arrays:
//
//   posed       its position on the grid, and its normal
//   moved       with SHAPE_MOVES: its position in the last frame, and its tangent
//   directions  with SHAPE_DISPLACED: the way that it is displaced, and its material slot
//   displaced   with SHAPE_DISPLACED: its position after that, and how far it has gone
//
// A patch's goes on with its `Patch`, and then its displaced vertices. One with SHAPE_SWAYS has no vertices, but what
// `sway.glsl` needs to move them.
const uint SHAPE_HEAD = 3;
const uint SWAY_SLOTS = 9;
const uint PATCH_HEAD = 5;
const uint SHAPE_MOVES = 1;
const uint SHAPE_DISPLACED = 2;
// Its patches are drawn in its place.
const uint SHAPE_SPLIT = 4;
// It was made from coarser mips than it wanted.
const uint SHAPE_PROVISIONAL = 8;
const uint SHAPE_SWAYS = 16;
// In a patch's flags: the segments along its longest side, and above those its cluster's triangle.
const uint SHAPE_SIDE_SHIFT = 8;
const uint SHAPE_TRIANGLE_SHIFT = 16;

// That many give 121 triangles, which a cluster can hold.
const uint MOST_SEGMENTS = 11;
// A patch's corners are weights of its triangle's, which sum to this.
const uint WHOLE_WEIGHT = 1 << 24;
const uint SPLIT_PASSES = 6;
const uint SPLITS_IN_A_PASS = 3;

// A part of a displaced triangle.
struct Patch {
    // The weights of the triangle's second and third corner.
    uvec2 corners[3];
    // That of its cluster, in the visible list.
    uint visible_index;
    // `triangle | times split << 8` while it waits, and in its shape a byte for each edge's segments.
    uint details;
};

// These lists hold indices of the visible list. Each is as long as that, so none can overflow.
const uint LIST_CLUSTERS = 0;
const uint LIST_PATCHES = 1;
// Shapes that were hidden in the last frame.
const uint LIST_DEFERRED = 2;
const uint SHAPE_LISTS = 3;

// The work of one phase, or of one recovery.
struct ShapeCounts {
    uint listed[SHAPE_LISTS];
    // The patches that wait for each pass of splitting. They go on counting past the capacity.
    uint waiting[SPLIT_PASSES];
    // Clusters that only the wind moves, which are in no list.
    uint swaying;
};

#endif
