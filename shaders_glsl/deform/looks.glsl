// Reads what a material goes by to move a vertex.

// What an offset or a height goes by, besides the place.
struct Looks {
    vec2 first_uv;
    vec2 second_uv;
    uint color;
    uint slot;
};

// Those of the vertex in a triangle with this slot, unless `stand_in` names others.
Looks read_looks(OpenCluster cluster, Parts parts, uint vertex, uint slot, uint stand_in) {
    if (stand_in != 0) {
        uint first = parts.stand_ins + (stand_in - 1) * STAND_IN_WORDS;
        vec4 uvs = uintBitsToFloat(uvec4(cluster_words[first], cluster_words[first + 1], cluster_words[first + 2], cluster_words[first + 3]));
        return Looks(uvs.xy, uvs.zw, cluster_words[first + 4], cluster_words[first + 5]);
    }
    uint color = has_stream(cluster.record, STREAM_COLORS) ? read_color(cluster, vertex) : WHITE;
    return Looks(read_uvs(cluster, uvec3(vertex), 0)[0], has_second_uvs() ? read_uvs(cluster, uvec3(vertex), 1)[0] : vec2(0.0), color, slot);
}

// Linear, with its alpha.
vec4 color_of(Looks looks) {
    vec4 color = unpackUnorm4x8(looks.color);
    return vec4(linear_from_srgb(color.rgb), color.a);
}
