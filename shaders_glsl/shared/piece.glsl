// What a visible entry names: a cluster as it was baked, a cluster's shape, or a patch's. `deform_records.glsl` has their layout.
#ifndef PIECE_GLSL
#define PIECE_GLSL

#include "shared/cluster.glsl"
#include "shared/deformations.glsl"
#include "shared/direction.glsl"
#include "shared/parts.glsl"

// A shader that makes shapes says so before it includes this.
#ifdef MAKES_SHAPES
buffer Shapes { uvec4 shapes[]; };
#else
readonly buffer Shapes { uvec4 shapes[]; };
#endif

struct Piece {
    OpenCluster cluster;
    uint cluster_index;
    // Its first slot, or NO_INDEX if it has no shape.
    uint shape;
    uint flags;
    // The first slots of its cluster's posed vertices, and of its own as they are drawn.
    uint posed;
    uint drawn;
};

Piece open_piece(uvec2 visible_entry) {
    uint name = visible_entry.y & SHAPED - 1;
    bool is_shaped = DEFORMATIONS != 0 && (visible_entry.y & SHAPED) != 0;
    uvec4 head = uvec4(name, 0, 0, 0);
    if (is_shaped) head = shapes[name];
    return Piece(open_cluster(head.x), head.x, is_shaped ? name : NO_INDEX, head.y, head.z + SHAPE_HEAD, head.w);
}

bool is_shaped(Piece piece) { return DEFORMATIONS != 0 && piece.shape != NO_INDEX; }
bool sways(Piece piece) { return deforms(DEFORMS_BY_WIND) && (piece.flags & SHAPE_SWAYS) != 0; }
bool has_vertices(Piece piece) { return deforms(~DEFORMS_BY_WIND) && is_shaped(piece) && !sways(piece); }
bool has_moved(Piece piece) { return has_vertices(piece) && (piece.flags & SHAPE_MOVES) != 0; }
bool is_displaced(Piece piece) { return deforms(DEFORMS_BY_HEIGHT) && (piece.flags & SHAPE_DISPLACED) != 0; }
uint segments_of(Piece piece) { return piece.flags >> SHAPE_SIDE_SHIFT & 0xff; }
bool is_patch(Piece piece) { return deforms(DEFORMS_BY_HEIGHT) && segments_of(piece) != 0; }

uint moved_slots(Piece piece) { return piece.posed + vertex_count(piece.cluster.record); }
uint direction_slots(Piece piece) { return piece.posed + vertex_count(piece.cluster.record) * (has_moved(piece) ? 2 : 1); }

vec3 position_in(uint slot) { return uintBitsToFloat(shapes[slot].xyz); }

// A vertex's normal or tangent has a bit that says that there is one, and a tangent one for its sign.
uint pack_vector(vec4 vector) { return vector.w == 0.0 ? 0 : pack_direction(vector.xyz, 15) | (vector.w < 0.0 ? 3u : 2u) << 30; }
vec4 unpack_vector(uint word) { return word == 0 ? vec4(0.0) : vec4(unpack_direction(word, 15), word >> 30 == 3 ? -1.0 : 1.0); }

// A patch is a triangular lattice, numbered row by row from its first corner.
uint lattice_size(uint rows) { return rows * (rows + 1) / 2; }

uint vertex_count(Piece piece) { return is_patch(piece) ? lattice_size(segments_of(piece) + 1) : vertex_count(piece.cluster.record); }
uint triangle_count(Piece piece) { return is_patch(piece) ? segments_of(piece) * segments_of(piece) : triangle_count(piece.cluster.record); }

uvec3 read_triangle(Piece piece, uint triangle) {
    if (!is_patch(piece)) return read_triangle(piece.cluster, triangle);
    uint row = uint(sqrt(triangle + 0.5)), along = triangle - row * row;
    uint above = lattice_size(row) + along / 2, below = above + row + 1;
    return along % 2 == 0 ? uvec3(above, below, below + 1) : uvec3(above, below + 1, above + 1);
}

#include "shared/sway.glsl"

// As it is drawn.
vec3 read_position(Piece piece, InstanceRecord instance, uint vertex) {
    if (has_vertices(piece)) return position_in(piece.drawn + vertex);
    precise vec3 position = read_position(piece.cluster, vertex);
    if (sways(piece)) position += sway_of(piece, instance, vertex, position, false);
    return position;
}

// The cluster's triangle, of which one of the piece's is all or a part.
uint source_triangle(Piece piece, uint triangle) { return is_patch(piece) ? piece.flags >> SHAPE_TRIANGLE_SHIFT : triangle; }

uint read_material_slot(Piece piece, uint triangle) { return read_material_slot(piece.cluster, source_triangle(piece, triangle)); }

Patch patch_of(Piece piece) {
    uvec4 first = shapes[piece.shape + SHAPE_HEAD], second = shapes[piece.shape + SHAPE_HEAD + 1];
    return Patch(uvec2[](first.xy, first.zw, second.xy), second.z, second.w);
}

uvec3 all_weights(uvec2 corner) { return uvec3(WHOLE_WEIGHT - corner.x - corner.y, corner); }

// Where a vertex of a patch lies in its triangle. An edge with fewer segments than the lattice has its vertices snap to
// those. The sums are whole numbers, so the patch on its other side gets the same bits.
vec3 lattice_weights(Patch part, uint segments, uint vertex) {
    uint row = uint(sqrt(2.0 * vertex + 0.5) - 0.5), column = vertex - lattice_size(row);
    uvec3 shares = uvec3(segments - row, row - column, column);
    if (shares.x * shares.y * shares.z == 0) {
        uint edge = shares.z == 0 ? 0 : shares.x == 0 ? 1 : 2, own = part.details >> 8 * edge & 0xff;
        uint far = uint((edge == 0 ? shares.y : edge == 1 ? shares.z : shares.x) * own / float(segments) + 0.5);
        uvec2 ends = uvec2(own - far, far);
        if (ends.x * ends.y == 0) ends = min(ends, 1);
        shares = edge == 0 ? uvec3(ends, 0) : edge == 1 ? uvec3(0, ends) : uvec3(ends.y, 0, ends.x);
    }
    uvec3 sum = all_weights(part.corners[0]) * shares.x + all_weights(part.corners[1]) * shares.y + all_weights(part.corners[2]) * shares.z;
    precise vec3 weights = vec3(sum) * (1.0 / float((shares.x + shares.y + shares.z) * WHOLE_WEIGHT));
    return weights;
}

// With one weight at zero, this gives the same bits for the other two in either order.
vec4 blend(mat3x4 values, vec3 weights) {
    precise vec4 sum = values[0] * weights.x + values[1] * weights.y + values[2] * weights.z;
    return sum;
}

vec3 blend(mat3 values, vec3 weights) { return blend(mat3x4(values), weights).xyz; }

// From the weights of the corners of a patch's triangle to those of its cluster's.
mat3 spread_of(Piece piece, uvec3 corners) {
    Patch part = patch_of(piece);
    uint segments = segments_of(piece);
    return mat3(lattice_weights(part, segments, corners.x), lattice_weights(part, segments, corners.y), lattice_weights(part, segments, corners.z));
}

// How far a vertex has been displaced, as a share of the most that its instance allows.
uint pack_lift(vec3 lift) {
    uvec3 code = uvec3(round(clamp(lift, -1.0, 1.0) * 511.0) + 511.0);
    return code.x | code.y << 10 | code.z << 20;
}

vec3 unpack_lift(uint word) { return vec3(uvec3(word, word >> 10, word >> 20) & 1023) / 511.0 - 1.0; }

#endif
