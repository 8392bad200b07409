// Reads clusters straight from their packed pages. `geometry_records.glsl` describes the streams.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL

// Two views of the one geometry pool.
readonly buffer Clusters { Cluster clusters[]; };
readonly buffer ClusterWords { uint cluster_words[]; };

uint vertex_count(Cluster cluster) { return cluster.counts & 0xff; }
uint triangle_count(Cluster cluster) { return cluster.counts >> 8 & 0xff; }
uint level_of(Cluster cluster) { return cluster.counts >> 24; }
bool has_stream(Cluster cluster, uint stream) { return (cluster.counts >> 16 & stream) != 0; }

// A cluster, and the word at which each of its streams starts.
struct OpenCluster {
    Cluster record;
    uvec3 position_bits;
    uint triangles;
    uint positions;
    uint normals;
    uint colors;
    uint materials;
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
    cluster.colors = cluster.normals + (has_stream(record, STREAM_NORMALS) ? divide_up(vertices * 2 * NORMAL_BITS, 32) : 0);
    cluster.materials = cluster.colors + (has_stream(record, STREAM_COLORS) ? vertices : 0);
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

// A unit vector, or `face_normal` where the vertex has none of its own.
vec3 read_normal(OpenCluster cluster, uint vertex, vec3 face_normal) {
    if (!has_stream(cluster.record, STREAM_NORMALS)) return face_normal;
    uint bits = read_bits(cluster.normals, vertex * 2 * NORMAL_BITS);
    uvec2 code = uvec2(bits, bits >> NORMAL_BITS) & (1u << NORMAL_BITS) - 1;
    vec2 point = (vec2(code) - NORMAL_ZERO) / (NORMAL_ZERO - 1);
    float z = 1.0 - abs(point.x) - abs(point.y);
    point -= max(-z, 0.0) * sign(point);
    return code == uvec2(0) ? face_normal : normalize(vec3(point, z));
}

// sRGB, with linear alpha. The cluster must have STREAM_COLORS.
vec4 read_color(OpenCluster cluster, uint vertex) {
    return unpackUnorm4x8(cluster_words[cluster.colors + vertex]);
}

// The word of the material range that holds `triangle`. The cluster must have STREAM_MATERIALS.
uint find_material_range(OpenCluster cluster, uint triangle) {
    uint range = 0;
    while (range < triangle && cluster_words[cluster.materials + range] >> 16 <= triangle) range++;
    return cluster.materials + range;
}

uint read_material_slot(OpenCluster cluster, uint triangle) {
    if (!has_stream(cluster.record, STREAM_MATERIALS)) return cluster.record.data_and_material >> 16;
    return cluster_words[find_material_range(cluster, triangle)] & 0xffff;
}

// The first UV set. The cluster must have STREAM_UV0.
vec2 read_uv(OpenCluster cluster, uint vertex) {
    uint header = cluster.materials;
    if (has_stream(cluster.record, STREAM_MATERIALS)) {
        header = find_material_range(cluster, triangle_count(cluster.record) - 1) + 1;
    }
    ivec2 least = ivec2(cluster_words[header], cluster_words[header + 1]);
    uint format = cluster_words[header + 2];
    uvec2 widths = uvec2(format, format >> 8) & 0xff;
    uint bit = vertex * (widths.x + widths.y);
    uvec2 fields = uvec2(read_bits(header + 3, bit), read_bits(header + 3, bit + widths.x));
    return ldexp(vec2(least + ivec2(fields & (uvec2(1) << widths) - 1)), ivec2(int(format >> 16) - 128));
}

#endif
