// Morph targets, and then linear blend skinning, as glTF has them.

readonly buffer PoseValues { vec4 pose_values[]; };
readonly buffer MorphDeltas { MorphDelta morph_deltas[]; };

// On the grid. A vector that it lacks is zero.
struct Vertex {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    // The way that it is displaced. Only joints turn that, since they do so alike on both sides of a hard edge.
    vec3 direction;
};

// Takes normals where `m` takes positions, up to their length.
mat3 for_normals(mat3 m) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return dot(m[0], cofactors[0]) < 0.0 ? -cofactors : cofactors;
}

void morph(PoseRecord pose, uint values, uint first, inout Vertex vertex) {
    // A damaged list cannot go on for longer than a sound one.
    for (uint index = 0; first != NO_MORPHS && index < pose.target_count; index++) {
        MorphDelta delta = morph_deltas[pose.first_delta + first + index];
        uint target = delta.target & ~LAST_DELTA;
        float weight = pose_values[values + 3 * pose.joint_count + target / 4][target % 4];
        mat2x3 turns = transpose(mat3x2(unpackHalf2x16(delta.directions.x), unpackHalf2x16(delta.directions.y), unpackHalf2x16(delta.directions.z)));
        vertex.position += delta.position * weight;
        vertex.normal += turns[0] * weight, vertex.tangent += turns[1] * weight;
        if ((delta.target & LAST_DELTA) != 0) break;
    }
}

// `values` are the pose's own, or those of the last frame.
Vertex pose_vertex(PoseRecord pose, uint values, Parts parts, uint index, Vertex vertex) {
    if (parts.morphs != NO_INDEX) morph(pose, values, cluster_words[parts.morphs + index], vertex);
    if (parts.influences == 0) return vertex;
    // The first joint has the weight that the others leave, so joints that agree give just what they say.
    uint words = parts.skin + index * parts.influences, first = values + 3 * (cluster_words[words] & 0xffff);
    mat3x4 strongest = mat3x4(pose_values[first], pose_values[first + 1], pose_values[first + 2]), rows = strongest;
    for (uint influence = 1; influence < parts.influences; influence++) {
        uint word = cluster_words[words + influence];
        if (word >> 16 == 0) break;
        // Fused whatever the compiler does with the loop, so that clusters with more influences agree with those with fewer.
        [[unroll]] for (int row = 0; row < 3; row++) {
            precise vec4 sum = fma(pose_values[values + 3 * (word & 0xffff) + row] - strongest[row], vec4((word >> 16) * (1.0 / 65535.0)), rows[row]);
            rows[row] = sum;
        }
    }
    mat3 turn = transpose(mat3(rows)), normal_turn = for_normals(turn);
    return Vertex(vec4(vertex.position, 1.0) * rows, normal_turn * vertex.normal, turn * vertex.tangent, normal_turn * vertex.direction);
}
