// The directions in the world that a normal map's red, green and blue stand for at a hit.

// The inverse transpose, up to a positive factor. Cofactors exist even for a transform that flattens.
mat3 normal_matrix(Placement placement) {
    mat3 m = placement.world_from_grid / placement.scale;
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * (placement.is_mirrored ? -1.0 : 1.0);
}

vec3 normalize_or(vec3 v, vec3 fallback) {
    float length_squared = dot(v, v);
    return length_squared > 1e-30 ? v * inversesqrt(length_squared) : fallback;
}

// As in glTF, in the mesh's space. Where the mesh has none, it follows the triangle's UVs.
vec4 find_tangent(Hit hit, vec3 normal, uint uv_set) {
    if (has_stream(hit.cluster.record, STREAM_TANGENTS)) {
        mat3x4 tangents;
        [[unroll]] for (int corner = 0; corner < 3; corner++) tangents[corner] = read_tangent(hit.cluster, hit.corners[corner]);
        vec4 tangent = tangents * hit.barycentrics;
        if (tangent.w != 0.0) return vec4(tangent.xyz, sign(tangent.w));
    }
    mat3x2 uvs = read_uvs(hit.cluster, hit.corners, uv_set);
    mat2 uv_edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    mat2x3 edges = mat2x3(hit.grid_positions[1] - hit.grid_positions[0], hit.grid_positions[2] - hit.grid_positions[0]);
    float winding = sign(determinant(uv_edges));
    vec3 along_u = edges * vec2(uv_edges[1].y, -uv_edges[0].y) * winding;
    vec3 up_the_image = edges * vec2(uv_edges[1].x, -uv_edges[0].x) * winding;
    vec3 tangent = normalize_or(along_u - normal * dot(normal, along_u), vec3(0.0));
    return vec4(tangent, sign(dot(cross(normal, tangent), up_the_image)));
}

// Tangent, bitangent and normal, on the side that `to_eye` sees. Without `has_tangents`, the first two are zero.
//
// All three are transformed as normals are, so that a mirrored or stretched instance treats bumps as it does real
// ones. MikkTSpace wants the interpolated vectors as they are, without normalising them.
mat3 tangent_frame(Hit hit, vec3 to_eye, bool has_tangents, uint uv_set) {
    mat3 grid = hit.grid_positions;
    vec3 face_normal = normalize_or(cross(grid[1] - grid[0], grid[2] - grid[0]), vec3(0.0));
    mat3 normals;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        normals[corner] = read_normal(hit.cluster, hit.corners[corner], face_normal);
    }
    vec3 normal = normals * hit.barycentrics;
    mat3 world_from_normal = normal_matrix(hit.placement);
    float side = materials[hit.material].double_sided != 0 && dot(world_from_normal * face_normal, to_eye) < 0.0 ? -1.0 : 1.0;
    mat3 frame = mat3(vec3(0.0), vec3(0.0), world_from_normal * normal * side);
    if (has_tangents) {
        vec4 tangent = find_tangent(hit, normal, uv_set);
        frame[0] = world_from_normal * tangent.xyz * side;
        frame[1] = world_from_normal * cross(normal, tangent.xyz) * (tangent.w * side);
    }
    return frame;
}
