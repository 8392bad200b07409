// The records through which the CPU, the culling passes and the rasterisers talk within a frame.
#ifndef FRAME_RECORDS_GLSL
#define FRAME_RECORDS_GLSL
#include "shared/geometry_records.glsl"

// Triangles are clipped this many pixels from the picture's centre, which keeps fixed point in range.
const uint GUARD_BAND = 8192;

// What a view is for. Those that are not drawn only ask for pages, and come after those that are.
const uint VIEW_DRAWN = 0;
// Where a moving camera will soon be. The last frame's depth still says much of what is hidden there.
const uint VIEW_AHEAD = 1;
// Where the host says that it will cut to.
const uint VIEW_ANNOUNCED = 2;

// "World" here is relative to the eye. In clip space, x / w and y / w are pixels from `center` with y down,
// and z / w is depth: 1 at the near plane, falling toward 0.
struct View {
    mat4 clip_from_world;
    // From this frame's world to the clip space in which the depth pyramid was last built.
    mat4 previous_clip_from_world;
    ivec3 eye_cell;
    float near;
    vec3 eye_offset;
    // Pixels that a length of 1 covers at w = 1.
    float focal_length;
    ivec2 size;
    ivec2 center;
    // The allowed geometric error, in pixels.
    float error;
    uint is_perspective;
    // The depth pyramid's layout: its row length, and its finest level's height rounded up to a power of two.
    uvec2 pyramid_size;
    // The picture's size and that layout when the pyramid was last built.
    ivec2 previous_size;
    uvec2 previous_pyramid_size;
    uint purpose;
    // Set if it shows the world mirrored, as a left-handed host's does.
    uint is_mirrored;
    // The one instance that it shows, or NO_INDEX for all.
    uint only_instance;
    // It leaves out the instances that have this `INSTANCE_` flag.
    uint hidden_flag;
    // Where its axis meets the picture, from `center`.
    vec2 axis;
    // How far points and lines reach beyond their bounds, in pixels.
    float mark_reach;
    // One of the `BLEND_` constants.
    uint blending;
    // The rest is for a shadow map's view: its part of the page table and of the rows, and the texels that it may draw.
    uint first_entry;
    uint first_row;
    ivec4 scissor;
    // What has less depth is beyond the light's reach.
    float far_depth;
    float least_draw_distance;
};

// What a view does with blended surfaces. It keeps them as layers, but for the parts that cover all behind them.
const uint BLEND_LAYERS = 0;
// It takes them for masked.
const uint BLEND_CUTOFF = 1;
// It takes all that shows of them for opaque.
const uint BLEND_SOLID = 2;

// What culling and the rasterisers work for.
const uint TARGET_VISIBILITY = 0;
const uint TARGET_SHADOW = 1;
const uint TARGET_LAYERS = 2;

// A list entry is `instance | view << INSTANCE_BITS`, and the index of a node or a cluster.
const uint INSTANCE_BITS = 24;
// A pixel of the visibility buffer is depth, an index into the visible list, and a triangle, from high to low.
const uint VISIBLE_INDEX_BITS = 25;
const uint TRIANGLE_BITS = 7;
// The visibility buffer is stored in square blocks of this many pixels a side.
const uint VISIBILITY_BLOCK = 4;

// What bounds are tested against, besides the frustum.
const uint OCCLUSION_NONE = 0;
const uint OCCLUSION_PREVIOUS = 1;
const uint OCCLUSION_CURRENT = 2;

// Things that wait to be tested, and the indirect dispatch that tests them.
struct Queue {
    uvec3 groups;
    // Goes on counting past the capacity, which tells the CPU how much room was wanted.
    uint count;
};

// Queues come in pairs: add PHASE_EARLY or PHASE_LATE. The early phase defers its rejects to late queues.
const uint PHASE_EARLY = 0;
const uint PHASE_LATE = 1;
// Shapes are made in batches: for each phase, and then for whichever recovery has been the last.
const uint ANY_RECOVERY = 2;
// Cells to test. The early phase takes every cell instead.
const uint QUEUE_CELLS = 0;
// Cells that passed, whose members are to be tested.
const uint QUEUE_MEMBERS = 2;
// Single instances to test. They share the dispatch of QUEUE_MEMBERS.
const uint QUEUE_INSTANCES = 4;
const uint QUEUE_CLUSTERS = 6;
// A pair for each depth of the hierarchy.
const uint QUEUE_NODES = 8;
const uint QUEUE_COUNT = QUEUE_NODES + 2 * HIERARCHY_MAX_DEPTH;

const uint CULL_WORKGROUP_SIZE = 64;
// Indirect dispatches stop at the least limit that Vulkan guarantees, and their shaders loop over the rest.
const uint MAX_WORKGROUPS = 65535;

// Each kind of cluster has bins of its own, so that opaque ones pay nothing for the others.
const uint KIND_OPAQUE = 0;
// It has a triangle whose alpha must be tested.
const uint KIND_MASKED = 1;
// It has one that adds layers. These wait until both phases have drawn the rest.
const uint KIND_BLENDED = 2;
// Points and lines, which have only BIN_SMALL.
const uint KIND_MARKS = 3;
const uint KIND_COUNT = 4;

// Bins list visible clusters by rasteriser. Each is as long as the visible list, so none can overflow.
const uint BIN_SMALL = 0;
// The same rasteriser, for ever smaller clusters, of which ever more share a workgroup.
const uint BIN_HALF = 1;
const uint BIN_EIGHTH = 2;
const uint BIN_SIXTEENTH = 3;
const uint BIN_HARDWARE = 4;
// Its entries take three words: the visible index, the tiles of all entries before it, and its rectangle of tiles.
const uint BIN_TILED = 5;
const uint BIN_WORDS = 8;
// The least number of mesh workgroups in one draw that Vulkan guarantees. Further clusters take the tiled path.
const uint MAX_HARDWARE_CLUSTERS = 1 << 22;

// The small-triangle rasteriser's edge functions fit 32 bits up to twice this many pixels.
const uint SMALL_EDGE_LIMIT = 64;

struct BinCounts {
    // `entries | tiles << 32`, so that one atomic keeps the entries sorted by first tile.
    uint64_t tiled;
    uint others[BIN_TILED];
    uint reserved;
};

// When a list overflows, the frame is traversed again at the next coarser rung. Rung 0 is the error that
// was asked for, and the last one draws only roots, for which there is always room.
const uint RUNG_COUNT = 4;

// What culling only reads. It lies apart from the counters, so that it stays cached.
struct CullSetup {
    // Each queue's first entry in the candidate buffer, and its capacity.
    uvec2 queue_ranges[QUEUE_COUNT];
    uint visible_capacity;
    // Where each kind's bins start.
    uint kind_starts[KIND_COUNT];
    // Clusters whose edges may be this long, in pixels, take the path.
    float tiled_from;
    float hardware_from;
    // Those that need clipping take the hardware path if this is set, and otherwise the tiled one.
    uint hardware_clips;
    // Where the `LIST_`s of shapes start among the bins.
    uint shape_lists;
    uint slot_capacity;
    // Of each queue of patches.
    uint patch_capacity;
};

// What lies under one pixel.
struct PickRecord {
    // From the eye.
    vec3 position;
    // Its index plus one, or 0 if nothing does.
    uint instance;
    vec3 normal;
    uint reserved;
};

// When the shadow pool is full, a frame takes its pages so many levels coarser. The last step takes the coarsest.
const uint SHADOW_STEPS = 8;
// Places in that pool that a frame does not use are empty, unused for long, or used of late.
const uint SHADOW_AGES = 3;

struct ShadowCounts {
    // At each step. They go on counting past the pool's size.
    uint wanted[SHADOW_STEPS];
    uint spare[SHADOW_AGES];
    uint cached;
    // A workgroup for each page that has been given a place.
    uvec3 drawn_groups;
    // Those of them whose maps got no view.
    uint pending;
    uint view_count;
    uint step;
};

// What a frame has run out of.
const uint FULL_LISTS = 1;
const uint FULL_SHAPES = 2;

// Every count is zero when a frame begins.
struct CullState {
    // `clusters | triangles << 32`, for the normal traversal and then for the recovery at each rung.
    uint64_t visible[RUNG_COUNT];
    // For the two phases, and then for the recovery at each rung from 1.
    BinCounts bins[RUNG_COUNT + 1][KIND_COUNT];
    Queue queues[QUEUE_COUNT];
    // The first has workgroups if any other does.
    uvec3 recovery_groups[RUNG_COUNT];
    // The rung of the last recovery that was started, or 0.
    uint recovery;
    // The rung that the finished frame shows.
    uint drawn_rung;
    uint report_count;
    uint texture_report_count;
    PickRecord pick;
    ShadowCounts pages;
    // It goes on counting past the room that there is.
    uint layer_count;
    // As `bins` and `visible` are counted.
    ShapeCounts shaping[RUNG_COUNT + 1];
    uint slot_counts[RUNG_COUNT];
    // Its `FULL_` flags.
    uint overflowed;
    // Set if not even a recovery's patches fit, so that only the vertices of clusters are displaced.
    uint is_undiced;
    uint reserved;
};

// Carried from frame to frame, so that a view that overflows stays steady instead of flickering.
struct Coarsening {
    // The rung at which the normal traversal runs.
    uint rung;
    // Frames until a finer one is tried.
    uint hold;
};

// The indirect commands of one phase's rasterisers, for one kind.
struct RasterWork {
    BinCounts counts;
    uvec3 small_groups;
    uvec3 tiled_groups;
    uvec3 mesh_groups;
    uvec4 draw;
    uint bin_capacity;
    uint first_word;
    uint reserved;
};

#endif
