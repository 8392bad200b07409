// Sorts a visible cluster into bins: by its materials, and then by the rasteriser that suits its size.

buffer Bins { uint bins[]; };

// A bit for each `KIND_` that the scene has.
layout(constant_id = 5) const uint SCENE_KINDS = 1;

const uint OPAQUE = 1 << KIND_OPAQUE, MASKED = 1 << KIND_MASKED, BLENDED = 1 << KIND_BLENDED, MARKS = 1 << KIND_MARKS;

// A bit for each kind of bin that the cluster goes into.
uint kinds_of(View view, uint subject, OpenCluster cluster) {
    if ((SCENE_KINDS & MARKS) != 0 && has_stream(cluster.record, STREAM_MARKS)) return TARGET == TARGET_SHADOW ? 0 : MARKS;
    if ((SCENE_KINDS & MASKED) == 0) return OPAQUE;
    InstanceRecord instance = instances[instance_of(subject)];
    uint kinds = materials[material_index(instance, read_material_slot(cluster, 0))].kinds;
    for (uint range = cluster.materials + 1; range < cluster.uvs; range++) {
        kinds |= materials[material_index(instance, cluster_words[range] & 0xffff)].kinds;
    }
    if (kinds == OPAQUE) return OPAQUE;
    if (view.blending != BLEND_LAYERS) return MASKED;
    // The opaque rasterisers draw every triangle, so a mixed cluster's opaque ones go with the masked.
    return kinds & BLENDED | ((kinds & ~BLENDED) != 0 ? MASKED : 0);
}

// The longest that one of a cluster's edges can be on screen. Perspective stretches what is off the axis.
float longest_edge_in_pixels(View view, Placement placement, Piece piece, ScreenBounds bounds) {
    float off_axis = view.is_perspective != 0 ? length(max(abs(bounds.low - view.axis), abs(bounds.high - view.axis))) : 0.0;
    float on_grid = has_vertices(piece) ? uintBitsToFloat(shapes[piece.shape + 1].w) : piece.cluster.record.longest_edge;
    float edge = on_grid * placement.scale * length(vec2(view.focal_length, off_axis)) / bounds.least_w;
    return min(edge, length(bounds.high - bounds.low));
}

uint choose_path(uint kind, View view, Placement placement, Piece piece, ScreenBounds bounds) {
    // A fragment shader has to decode its triangle to find alpha, so it gets masked clusters only when it is forced.
    bool allows_hardware = kind == KIND_OPAQUE || (kind == KIND_MASKED && setup.hardware_clips != 0);
    if (bounds.crosses_near || max_of(max(abs(bounds.low), abs(bounds.high))) > float(GUARD_BAND - 1)) {
        return allows_hardware && setup.hardware_clips != 0 ? PATH_HARDWARE : PATH_TILED;
    }
    float edge = longest_edge_in_pixels(view, placement, piece, bounds);
    return allows_hardware && edge >= setup.hardware_from ? PATH_HARDWARE : edge >= setup.tiled_from ? PATH_TILED : PATH_SMALL;
}

// Returns the lane's place in the bin, which all active lanes must name.
uint append_to_bin(uint counts, uint kind, uint bin, uint visible_index) {
    uvec4 lanes = subgroupBallot(true);
    uint slot = TAKE_PLACE(state.bins[counts][kind].others[bin], lanes);
    bins[setup.kind_starts[kind] + bin * setup.visible_capacity + slot] = visible_index;
    return slot;
}

void append_to_tiled_bin(uint counts, uint kind, uint visible_index, ivec4 pixels) {
    uvec4 tiles = uvec4(pixels >> TILE_SHIFT);
    uvec2 size = tiles.zw - tiles.xy + 1;
    uvec2 before = unpack32(atomicAdd(state.bins[counts][kind].tiled, pack64(uvec2(1, size.x * size.y))));
    uint word = setup.kind_starts[kind] + BIN_TILED * setup.visible_capacity + 3 * before.x;
    bins[word] = visible_index;
    bins[word + 1] = before.y;
    bins[word + 2] = tiles.x | tiles.y << 8 | size.x << 16;
}

// Returns the path that it takes.
uint bin_cluster(uint counts, uint kind, uint visible_index, Piece piece, View view, Placement placement, ScreenBounds bounds) {
    uint path = choose_path(kind, view, placement, piece, bounds);
    if (path == PATH_SMALL) {
        uvec4 fits = uvec4(lessThanEqual(uvec4(triangle_count(piece)), BIN_TRIANGLES));
        fits *= uvec4(lessThanEqual(vertex_count(piece) * CLUSTERS_PER_WORKGROUP, uvec4(WORKGROUP_VERTICES)));
        if (fits[BIN_SIXTEENTH] != 0) append_to_bin(counts, kind, BIN_SIXTEENTH, visible_index);
        else if (fits[BIN_EIGHTH] != 0) append_to_bin(counts, kind, BIN_EIGHTH, visible_index);
        // Swaying takes so many registers that few workgroups fit, and then none should have idle threads.
        else if (fits[BIN_HALF] != 0 || deforms(DEFORMS_BY_WIND)) append_to_bin(counts, kind, BIN_HALF, visible_index);
        else append_to_bin(counts, kind, BIN_SMALL, visible_index);
    } else if (path == PATH_HARDWARE && append_to_bin(counts, kind, BIN_HARDWARE, visible_index) >= MAX_HARDWARE_CLUSTERS) {
        path = PATH_TILED;
    }
    if (path == PATH_TILED) append_to_tiled_bin(counts, kind, visible_index, covered_pixels(view, bounds));
    return path;
}

Box box_of(Cluster cluster) { return Box(vec3(cluster.grid_min) + vec3(cluster.grid_size) * 0.5, vec3(cluster.grid_size) * 0.5); }

// A shape must have been made.
Box box_of(Piece piece) { return is_shaped(piece) ? Box(position_in(piece.shape + 1), position_in(piece.shape + 2)) : box_of(piece.cluster.record); }

// Puts a piece at its place in the visible list, and in its bins.
void list_piece(uint counts, uint visible_index, uint subject, Piece piece, View view, Placement placement, ScreenBounds bounds) {
    uint kinds = kinds_of(view, subject, piece.cluster), path = PATH_SMALL;
    if ((kinds & OPAQUE) != 0) path = bin_cluster(counts, KIND_OPAQUE, visible_index, piece, view, placement, bounds);
    if ((kinds & MASKED) != 0) path = bin_cluster(counts, KIND_MASKED, visible_index, piece, view, placement, bounds);
    if ((kinds & BLENDED) != 0) bin_cluster(counts == PHASE_LATE ? PHASE_EARLY : counts, KIND_BLENDED, visible_index, piece, view, placement, bounds);
    if ((kinds & MARKS) != 0) append_to_bin(counts, KIND_MARKS, BIN_SMALL, visible_index);
    visible[visible_index] = uvec2(subject, (is_shaped(piece) ? SHAPED | piece.shape : piece.cluster_index) | path << PATH_SHIFT);
}
