// The records of baked geometry. The baker writes them through the Rust types generated from this file.
//
// Every position, radius, length and error here is in steps of the mesh's grid. Grid coordinates lie
// within +-2^23, so they are exact as floats, and clusters that share a vertex agree on it to the bit.
#ifndef GEOMETRY_RECORDS_GLSL
#define GEOMETRY_RECORDS_GLSL

const uint CLUSTER_MAX_VERTICES = 128;
const uint CLUSTER_MAX_TRIANGLES = 128;
const uint GROUP_MAX_CLUSTERS = 32;
const uint NODE_MAX_CHILDREN = 32;
// Enough for 32^6 groups under one level.
const uint HIERARCHY_MAX_DEPTH = 6;

// A page is an array of `Cluster` followed by those clusters' data, padded to a whole number of
// `Cluster`s. It holds no address, so it may lie anywhere in the pool.
const uint PAGE_MAX_BYTES = 32768;
const uint CLUSTER_WORDS = 16;

// A cluster's data is these streams in this order. Each starts on a 32-bit word, and packs its
// fields from the lowest bit up, across word boundaries.
//
//   triangles   three vertex indices of INDEX_BITS each
//   positions   x, y, z minus `grid_min`, each in as many bits as its part of `grid_size` needs (0 needs none)
//   normals     octahedral x, y in NORMAL_BITS each: code c stands for (c - NORMAL_ZERO) / (NORMAL_ZERO - 1),
//               with +z in the middle. Code 0, 0 means "use the triangle's own normal", as a missing stream does
//   tangents    TANGENT_BITS each: a direction coded like a normal, then a bit that is set for a negative sign.
//               Code 0, 0 means "derive one from the triangle", as a missing stream does
//   colours     one word a vertex: sRGB red in the lowest byte, then green, blue and linear alpha
//   materials   one word a range of triangles: `slot | end << 16`. The last range ends at the triangle count
//   UV sets     three words: the least u, the least v (both signed), and `u_bits | v_bits << 8 | (exponent + 128) << 16`.
//               Then u, v minus the least, in at most 24 bits each. A coordinate is that integer times 2^exponent
//   deformation a word of `influences | PART_ flags`, and then those of these parts that the cluster has:
//     skin      for each vertex, 0 to 8 `influences` of `joint | weight << 16`. They fall by weight and then by joint,
//               those without weight are 0, and a vertex's weights sum to 65535
//     morphs    a word a vertex: the first of its `MorphDelta`s among the mesh's, or NO_MORPHS
//     anchors   a word a vertex: `direction | stand_in << 2 * NORMAL_BITS`. The direction is coded like a normal, and is
//               the same for all vertices at one place. 0, 0 means the vertex's normal, as a missing part does
//     seams     three words a triangle, for the edges from each corner to the next: `stand_in | stand_in << 16` at the
//               edge's start and end. Both are 0, or neither is
//     stand-ins STAND_IN_WORDS each, counted from 1: the two UV sets as floats, the colour (white without any), and the
//               material slot. What is displaced or offset there goes by these in place of its own, so that both sides
//               of a seam move alike. 0 names none
const uint INDEX_BITS = 7;
const uint NORMAL_BITS = 10;
const uint NORMAL_ZERO = 512;
const uint TANGENT_BITS = 21;

const uint STREAM_NORMALS = 1;
const uint STREAM_COLORS = 2;
const uint STREAM_MATERIALS = 4;
const uint STREAM_UV0 = 8;
const uint STREAM_UV1 = 16;
const uint STREAM_TANGENTS = 32;
// No data, but a note that the first UV set falls into many islands of a few triangles each.
const uint STREAM_SMALL_ISLANDS = 64;
// No data either: the cluster holds marks, which have a size in pixels. (a, a, a) is a point, and (a, b, b) a line.
// All of a mesh's clusters have this or none has. A mark without a normal has none of its own to fall back on.
const uint STREAM_MARKS = 128;
const uint STREAM_DEFORMATION = 256;
const uint LEVEL_SHIFT = 25;

const uint PART_MORPHS = 256;
const uint PART_ANCHORS = 512;
const uint PART_SEAMS = 1024;
const uint STAND_IN_WORDS = 6;
const uint NO_MORPHS = 0xffffffff;

const uint NO_GROUP = 0xffffffff;

struct Cluster {
    // The sphere and the error of the group that was simplified to make this cluster, to the bit.
    // The finest clusters have zero for both.
    vec4 lod_sphere;
    ivec3 grid_min;
    float error;
    uvec3 grid_size;
    // `vertex_count | triangle_count << 8 | streams << 16 | level << LEVEL_SHIFT`
    uint counts;
    // `words from this record to its data | material slot << 16`. With STREAM_MATERIALS, the number of ranges
    // takes the slot's place.
    uint data_and_material;
    float longest_edge;
    // The cluster's index in its mesh, wherever its page lies.
    uint id;
    // The group that was simplified to make this cluster, or NO_GROUP.
    uint source_group;
};

const uint NODE_INNER = 0xffffffff;

// A node of the hierarchy over one level's groups. A leaf is the part of one group that lies in one page.
struct Node {
    // A leaf has its group's sphere and error, to the bit: its clusters are drawn only while that error is
    // too large. An inner node bounds the spheres and errors below it.
    vec4 lod_sphere;
    // Bounds the triangles below.
    vec3 box_min;
    float parent_error;
    vec3 box_max;
    // The mesh's page that holds a leaf's clusters, or NODE_INNER.
    uint page;
    // A leaf's clusters within the page, or an inner node's children among the mesh's nodes.
    uint first;
    uint count;
    // A leaf's group, or NO_GROUP.
    uint group;
    uint reserved;
};

// The top of one level's hierarchy. A mesh lists its levels from coarse to fine.
struct Level {
    // At most NODE_MAX_CHILDREN nodes.
    uint first_node;
    uint node_count;
    // The least `Cluster::error` in this level.
    float least_error;
    // The greatest `Node::parent_error` in this level and all finer ones.
    float greatest_parent_error;
};

// A cluster that stands for the whole mesh. A mesh lists these from coarse to fine, and they are in no
// `Level`, so a distant instance picks one without any traversal. Their errors go with the mesh's LOD sphere.
struct WholeCluster {
    float error;
    uint page;
    // Its index within the page.
    uint cluster;
    uint reserved;
};

// The box around the vertices, of all levels and at rest, that one joint or one morph target moves. It is inside out if
// there are none.
struct Influence {
    vec3 box_min;
    vec3 box_max;
    // For a morph target, the farthest that it moves any along each axis.
    vec3 reach;
};

const uint LAST_DELTA = 0x80000000;

// What one morph target adds to one vertex. A vertex's lie side by side, by rising target.
struct MorphDelta {
    vec3 position;
    // With LAST_DELTA, if the vertex has no more.
    uint target;
    // For each axis two half floats: the normal's change in the low one, and the tangent's.
    uvec3 directions;
};

#endif
