// Lists a cluster that has passed every test, and gives it a shape if it needs one.

// As `sway.glsl` has it. The vertices of all clusters must come out alike, whichever shader has written this.
void write_sway(Subject subject, Piece piece, Box box) {
    InstanceRecord instance = subject.instance;
    Parts parts = open_parts(piece.cluster);
    vec4 grid = meshes[instance.mesh].grid;
    precise vec3 origin = in_cell(instance, -grid.xyz / grid.w);
    precise vec3 camera = vec3(deforming.eye_cell - instance.cell) * float(WORLD_CELL_SIZE) + deforming.eye_offset;
    mat3 to_grid = grid_from_offset(subject.placement.world_from_grid, subject.placement.scale);
    uint first = piece.shape + SHAPE_HEAD;
    shapes[piece.shape] = uvec4(piece.cluster_index, SHAPE_SWAYS, parts.anchors, parts.stand_ins);
    shapes[piece.shape + 1] = floatBitsToUint(vec4(box.center, 0.0));
    shapes[piece.shape + 2] = floatBitsToUint(vec4(box.reach, 0.0));
    [[unroll]] for (int axis = 0; axis < 3; axis++) shapes[first + axis] = floatBitsToUint(vec4(to_grid[axis], origin[axis]));
    shapes[first + 3] = floatBitsToUint(vec4(camera, 0.0));
    shapes[first + 4] = uvec4(deforming.now.seconds, floatBitsToUint(deforming.now.fraction), deforming.before.seconds, floatBitsToUint(deforming.before.fraction));
    shapes[first + 5] = range_starts(piece.cluster);
}

// One whose vertices are still to be made is binned only after that.
void draw_cluster(Traversal traversal, Subject subject, uint index, Reach reach, ScreenBounds bounds) {
    Piece piece = open_piece(uvec2(subject.id, index));
    uint recovery = traversal.recovery, counts = recovery == 0 ? traversal.phase : PHASE_LATE + recovery;
    uint flags = reach.flags, vertices = vertex_count(piece), arrays = 1;
    if (has_stream(piece.cluster.record, STREAM_MARKS)) flags &= ~SHAPE_DISPLACED;
    if (DEFORMATIONS != 0 && flags != 0) {
        // A shadow needs neither normals nor motion.
        piece.flags = TARGET == TARGET_SHADOW ? flags & ~SHAPE_MOVES : flags;
        arrays += ((piece.flags & SHAPE_MOVES) != 0 ? 1 : 0) + (is_displaced(piece) ? 2 : 0);
        piece.shape = take_slots(recovery, sways(piece) ? SWAY_SLOTS : SHAPE_HEAD + arrays * vertices);
        // If not even the roots fit, the rest of them are drawn at rest.
        if (piece.shape == NO_INDEX) report_overflow(recovery, FULL_SHAPES), piece.flags = 0;
    }
    uint visible_index = take_entry(recovery, has_vertices(piece) ? 0 : triangle_count(piece));
    if (visible_index == NO_INDEX) {
        report_overflow(recovery, FULL_LISTS);
    } else if (has_vertices(piece)) {
        shapes[piece.shape] = uvec4(index, piece.flags, piece.shape, piece.shape + SHAPE_HEAD + (is_displaced(piece) ? (arrays - 1) * vertices : 0));
        visible[visible_index] = uvec2(subject.id, SHAPED | piece.shape);
        list_shape(counts, LIST_CLUSTERS, visible_index);
    } else {
        if (sways(piece)) {
            write_sway(subject, piece, reach.box);
            uint count = subgroupBallotBitCount(subgroupBallot(true));
            if (subgroupElect()) atomicAdd(state.shaping[counts].swaying, count);
        }
        list_piece(counts, visible_index, subject.id, piece, subject.view, subject.placement, bounds);
    }
}
