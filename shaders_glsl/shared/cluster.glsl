// Reads clusters straight from their packed pages. `geometry_records.glsl` describes the streams.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL

// Two views of the one geometry pool.
readonly buffer Clusters { Cluster clusters[]; };
readonly buffer ClusterWords { uint cluster_words[]; };

uint vertex_count(Cluster cluster) { return cluster.counts & 0xff; }
uint triangle_count(Cluster cluster) { return cluster.counts >> 8 & 0xff; }
uint level_of(Cluster cluster) { return cluster.counts >> LEVEL_SHIFT; }
bool has_stream(Cluster cluster, uint stream) { return (cluster.counts >> 16 & stream) != 0; }

// A cluster, and the word at which each of its streams starts.
struct OpenCluster {
    Cluster record;
    uvec3 position_bits;
    uint triangles;
    uint positions;
    uint normals;
    uint tangents;
    uint colors;
    uint materials;
    uint uvs;
};

OpenCluster open_cluster(uint index) {
    OpenCluster cluster;
    Cluster record = clusters[index];
    uint vertices = vertex_count(record);
    uvec3 bits = uvec3(findMSB(record.grid_size) + 1);
    cluster.record = record;
    cluster.position_bits = bits;
    cluster.triangles = index * CLUSTER_WORDS + (record.data_and_material & 0xffff);
    cluster.positions = cluster.triangles + divide_up(triangle_count(record) * 3 * INDEX_BITS, 32);
    cluster.normals = cluster.positions + divide_up(vertices * (bits.x + bits.y + bits.z), 32);
    cluster.tangents =
        cluster.normals + (has_stream(record, STREAM_NORMALS) ? divide_up(vertices * 2 * NORMAL_BITS, 32) : 0);
    cluster.colors =
        cluster.tangents + (has_stream(record, STREAM_TANGENTS) ? divide_up(vertices * TANGENT_BITS, 32) : 0);
    cluster.materials = cluster.colors + (has_stream(record, STREAM_COLORS) ? vertices : 0);
    cluster.uvs = cluster.materials + (has_stream(record, STREAM_MATERIALS) ? record.data_and_material >> 16 : 0);
    return cluster;
}

// The 32 bits from `bit` on. The pool has a spare word at its end for this.
uint read_bits(uint stream, uint bit) {
    uint word = stream + (bit >> 5);
    return uint(pack64(uvec2(cluster_words[word], cluster_words[word + 1])) >> (bit & 31));
}

uvec3 read_triangle(OpenCluster cluster, uint triangle) {
    uint bits = read_bits(cluster.triangles, triangle * 3 * INDEX_BITS);
    return uvec3(bits, bits >> INDEX_BITS, bits >> 2 * INDEX_BITS) & (1u << INDEX_BITS) - 1;
}

vec3 read_position(OpenCluster cluster, uint vertex) {
    uvec3 widths = cluster.position_bits;
    uvec3 starts = uvec3(0, widths.x, widths.x + widths.y);
    uint width = starts.z + widths.z;
    uint bit = vertex * width;
    uvec3 fields = uvec3(read_bits(cluster.positions, bit));
    if (width <= 32) {
        fields >>= starts & 31;
    } else {
        fields.yz = uvec2(read_bits(cluster.positions, bit + starts.y), read_bits(cluster.positions, bit + starts.z));
    }
    return vec3(cluster.record.grid_min + ivec3(fields & (uvec3(1) << widths) - 1));
}

// The direction in the lowest 2 * NORMAL_BITS of `bits`, which must not be zero.
vec3 decode_direction(uint bits) {
    uvec2 code = uvec2(bits, bits >> NORMAL_BITS) & (1u << NORMAL_BITS) - 1;
    vec2 point = (vec2(code) - NORMAL_ZERO) / (NORMAL_ZERO - 1);
    float z = 1.0 - abs(point.x) - abs(point.y);
    point -= max(-z, 0.0) * sign(point);
    return normalize(vec3(point, z));
}

bool has_direction(uint bits) { return (bits & (1u << 2 * NORMAL_BITS) - 1) != 0; }

// A unit vector, or `face_normal` where the vertex has none of its own.
vec3 read_normal(OpenCluster cluster, uint vertex, vec3 face_normal) {
    if (!has_stream(cluster.record, STREAM_NORMALS)) return face_normal;
    uint bits = read_bits(cluster.normals, vertex * 2 * NORMAL_BITS);
    return has_direction(bits) ? decode_direction(bits) : face_normal;
}

// A unit vector and the sign as in glTF, or all zero where the vertex has none. The cluster must have STREAM_TANGENTS.
vec4 read_tangent(OpenCluster cluster, uint vertex) {
    uint bits = read_bits(cluster.tangents, vertex * TANGENT_BITS);
    vec4 tangent = vec4(decode_direction(bits), (bits & 1u << 2 * NORMAL_BITS) != 0 ? -1.0 : 1.0);
    return has_direction(bits) ? tangent : vec4(0.0);
}

// A byte each of sRGB and linear alpha. The cluster must have STREAM_COLORS.
uint read_color(OpenCluster cluster, uint vertex) { return cluster_words[cluster.colors + vertex]; }

uint read_material_slot(OpenCluster cluster, uint triangle) {
    if (!has_stream(cluster.record, STREAM_MATERIALS)) return cluster.record.data_and_material >> 16;
    // By bisection, since a scan's cluster may have a range for each of its images.
    uint first = cluster.materials, last = cluster.uvs - 1;
    while (first < last) {
        uint middle = (first + last) >> 1;
        if (cluster_words[middle] >> 16 <= triangle) first = middle + 1;
        else last = middle;
    }
    return cluster_words[first] & 0xffff;
}

// The word after the UV set that starts at `header`.
uint after_uvs(OpenCluster cluster, uint header) {
    uint format = cluster_words[header + 2];
    return header + 3 + divide_up(vertex_count(cluster.record) * ((format & 0xff) + (format >> 8 & 0xff)), 32);
}

// The UVs of three vertices in set 0 or 1, or zeros if the cluster lacks that set.
mat3x2 read_uvs(OpenCluster cluster, uvec3 corners, uint set) {
    if (!has_stream(cluster.record, STREAM_UV0 << set)) return mat3x2(0.0);
    uint header = cluster.uvs;
    if (set != 0 && has_stream(cluster.record, STREAM_UV0)) header = after_uvs(cluster, header);
    ivec2 least = ivec2(cluster_words[header], cluster_words[header + 1]);
    uint format = cluster_words[header + 2];
    uvec2 widths = uvec2(format, format >> 8) & 0xff;
    uvec2 masks = (uvec2(1) << widths) - 1;
    uint width = widths.x + widths.y;
    float unit = ldexp(1.0, int(format >> 16) - 128);
    mat3x2 uvs;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        uint bit = corners[corner] * width;
        uint low = read_bits(header + 3, bit);
        uint high = low >> widths.x;
        if (width > 32) high = read_bits(header + 3, bit + widths.x);
        uvs[corner] = vec2(least + ivec2(uvec2(low, high) & masks)) * unit;
    }
    return uvs;
}

#endif
