// Moves the vertices of a cluster that has nothing but wind, wherever they are read. A forest has tens of millions in a
// frame, and storing them would cost several times what this does. Its shape has only these slots after its head:
//
//   3 to 5  the columns from an offset in the world to one on the grid, and in w the instance's origin in its cell
//   6       the camera in that cell
//   7       the moments of this frame and of the last
//   8       its `range_starts`
//
// The head names its anchors and its stand-ins, where others name their vertices.

#include "shared/wind.glsl"

float squared_length(vec3 v) {
    precise float squared = fma(v.x, v.x, fma(v.y, v.y, v.z * v.z));
    return squared;
}

// On the grid, for a vertex that lies at `rest`.
vec3 sway_of(Piece piece, InstanceRecord instance, uint vertex, vec3 rest, bool is_before) {
    uint first = piece.shape + SHAPE_HEAD, slot = read_vertex_slot(piece.cluster, shapes[first + 5], vertex);
    uvec2 parts = shapes[piece.shape].zw;
    uint stand_in = parts.x != NO_INDEX ? stand_in_of(cluster_words[parts.x + vertex]) : 0;
    if (stand_in != 0) slot = cluster_words[parts.y + stand_in * STAND_IN_WORDS - 1];
    uint material = material_index(instance, slot);

    mat3x4 columns = mat3x4(uintBitsToFloat(shapes[first]), uintBitsToFloat(shapes[first + 1]), uintBitsToFloat(shapes[first + 2]));
    uvec2 clock = is_before ? shapes[first + 4].zw : shapes[first + 4].xy;
    precise vec3 position = in_cell(instance, rest);
    precise vec3 offset = wind_offset(material, instance.cell, position, transpose(columns)[3], Moment(int(clock.x), uintBitsToFloat(clock.y)));
    precise float strength = clamp((WIND.fade.x - sqrt(squared_length(position - position_in(first + 3)))) * WIND.fade.y, 0.0, 1.0);
    strength *= min(WIND.maximum * inversesqrt(max(squared_length(offset), 1e-36)), 1.0);
    offset *= strength;
    precise vec3 sway = fma(columns[0].xyz, offset.xxx, fma(columns[1].xyz, offset.yyy, columns[2].xyz * offset.z));
    return sway;
}
