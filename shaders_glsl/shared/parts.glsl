// Finds the parts of a cluster's deformation stream, which `geometry_records.glsl` describes.

// The word at which each starts, or NO_INDEX.
struct Parts {
    uint influences;
    uint skin;
    uint morphs;
    uint anchors;
    uint seams;
    uint stand_ins;
};

Parts open_parts(OpenCluster cluster) {
    if (!has_stream(cluster.record, STREAM_DEFORMATION)) return Parts(0, NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX);
    uint word = cluster.uvs, vertices = vertex_count(cluster.record);
    [[unroll]] for (uint set = 0; set < 2; set++) if (has_stream(cluster.record, STREAM_UV0 << set)) word = after_uvs(cluster, word);
    uint head = cluster_words[word], influences = min(head & 0xff, 8), skin = word + 1;
    bvec3 has = notEqual(head & uvec3(PART_MORPHS, PART_ANCHORS, PART_SEAMS), uvec3(0));
    uint morphs = skin + influences * vertices, anchors = morphs + (has.x ? vertices : 0), seams = anchors + (has.y ? vertices : 0);
    uvec3 starts = mix(uvec3(NO_INDEX), uvec3(morphs, anchors, seams), has);
    return Parts(influences, skin, starts.x, starts.y, starts.z, seams + (has.z ? 3 * triangle_count(cluster.record) : 0));
}

uint read_anchor(Parts parts, uint vertex) { return parts.anchors != NO_INDEX ? cluster_words[parts.anchors + vertex] : 0; }
uint stand_in_of(uint anchor) { return anchor >> 2 * NORMAL_BITS; }

// A bit for the first vertex of each range of materials but the first. No two ranges share a vertex, and vertices are
// numbered as triangles first use them.
uvec4 range_starts(OpenCluster cluster) {
    uvec4 starts = uvec4(0);
    for (uint range = cluster.materials; range + 1 < cluster.uvs; range++) {
        uvec3 corners = read_triangle(cluster, cluster_words[range] >> 16);
        uint first = min(min(corners.x, corners.y), corners.z);
        starts |= uvec4(equal(uvec4(first >> 5), uvec4(0, 1, 2, 3))) << (first & 31);
    }
    return starts;
}

uint read_vertex_slot(OpenCluster cluster, uvec4 starts, uint vertex) {
    if (!has_stream(cluster.record, STREAM_MATERIALS)) return cluster.record.data_and_material >> 16;
    ivec4 counts = bitCount(starts & uvec4(0xffffffff) >> clamp(ivec4(31, 63, 95, 127) - int(vertex), 0, 31));
    counts *= ivec4(greaterThanEqual(uvec4(vertex), uvec4(0, 32, 64, 96)));
    return cluster_words[cluster.materials + counts.x + counts.y + counts.z + counts.w] & 0xffff;
}
