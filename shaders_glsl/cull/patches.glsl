// Splits displaced triangles until each part can be diced into one cluster's worth. (After Reyes: Cook et al., 1987.)
//
// All that is decided about an edge follows from its two ends alone, in `precise` arithmetic that is the same in either
// order. So the triangles on its two sides split it and dice it alike, whichever clusters and levels they belong to.

#include "cull/traversal.glsl"

// Two that the passes take turns with, and the late phase's first, which fills up all through the early one.
buffer WaitingPatches { Patch waiting_patches[]; };

layout(push_constant) uniform Constants {
    uint batch;
    uint occlusion;
    uint pass;
};

// A cluster's triangle.
struct Source {
    Subject subject;
    Piece piece;
    Dicing dicing;
    mat3 positions;
    mat3 directions;
};

Source open_source(uint visible_index, uint triangle) {
    Source source;
    uvec2 entry = listed[visible_index];
    source.subject = load_subject(entry.x);
    source.piece = open_piece(entry);
    source.dicing = dicing_of(source.subject.view, source.subject.placement, source.subject.freedom, rung_of(batch));
    uvec3 corners = read_triangle(source.piece.cluster, triangle);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        source.positions[corner] = position_in(source.piece.posed + corners[corner]);
        source.directions[corner] = position_in(direction_slots(source.piece) + corners[corner]);
    }
    return source;
}

uint first_waiting(uint counts, uint pass) { return (counts == PHASE_LATE && pass == 0 ? 2 : pass % 2) * setup.patch_capacity; }

mat3 blend_corners(mat3 values, Patch part) {
    mat3 blended;
    [[unroll]] for (int corner = 0; corner < 3; corner++) blended[corner] = blend(values, vec3(all_weights(part.corners[corner])) * (1.0 / WHOLE_WEIGHT));
    return blended;
}

uint count_segments(Source source, vec3 a, vec3 b) {
    Subject subject = source.subject;
    precise vec3 middle = (a + b) * 0.5;
    precise float span = eye_distance(Placement(subject.placement.world_from_grid, vec3(0.0), 1.0, false), a - b);
    precise vec2 distances = vec2(eye_distance(subject.placement, middle), camera_distance(subject.instance, middle));
    if (!may_be_lifted(subject.view, source.dicing, subject.freedom, distances, span)) return 1;
    precise float nearest = distances.x - 0.5 * span;
    precise float segments = span / spacing_at(source.dicing, pixel_at(subject.view, source.dicing, nearest));
    return uint(clamp(segments + 0.5, 1.0, MOST_SEGMENTS + 1));
}

// For the edge from each corner to the next. One that has more than MOST_SEGMENTS is to be split.
uvec3 count_segments(Source source, Patch part) {
    mat3 points = blend_corners(source.positions, part);
    uvec3 segments;
    [[unroll]] for (int edge = 0; edge < 3; edge++) segments[edge] = count_segments(source, points[edge], points[(edge + 1) % 3]);
    // An edge has been split as often on both its sides, so this opens no crack either.
    return part.details >> 8 < SPLIT_PASSES * SPLITS_IN_A_PASS ? segments : min(segments, MOST_SEGMENTS);
}

// Halves the edges that are too long, which gives one more part than there are of those. Returns false if it has no such part.
bool take_child(inout Patch part, bvec3 is_long, uint child) {
    uint long_count = uint(is_long.x) + uint(is_long.y) + uint(is_long.z);
    uvec2 a = part.corners[0], b = part.corners[1], c = part.corners[2], first = a;
    // Turned so that the long edges come first.
    if (is_long.y && !is_long.x) a = b, b = c, c = first;
    else if (is_long.z && !is_long.y) a = c, c = b, b = first;
    uvec2 ab = (a + b) / 2, bc = (b + c) / 2, ca = (c + a) / 2;
    if (child == 0) part.corners = uvec2[](a, ab, long_count == 3 ? ca : c);
    if (child == 1) part.corners = uvec2[](ab, b, long_count == 1 ? c : bc);
    if (child == 2) part.corners = uvec2[](long_count == 3 ? ca : ab, bc, c);
    if (child == 3) part.corners = uvec2[](ab, bc, ca);
    part.details += 1 << 8;
    return child <= long_count;
}

// Around all that the patch can become.
Box patch_box(Source source, Patch part) {
    mat3 points = blend_corners(source.positions, part), ways = blend_corners(source.directions, part);
    vec2 lift = source.subject.freedom.leeway.lift;
    vec3 low = vec3(0.0), high = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        ways[corner] = normalize_or(ways[corner], vec3(0.0));
        low = min(low, min(ways[corner] * lift.x, ways[corner] * lift.y)), high = max(high, max(ways[corner] * lift.x, ways[corner] * lift.y));
    }
    // A blend of unit vectors is shorter than they are, and is then made as long again.
    float shortest = sqrt(max(min(min(dot(ways[0], ways[1]), dot(ways[1], ways[2])), dot(ways[2], ways[0])), 0.0));
    Box box = box_between(low + min(min(points[0], points[1]), points[2]), high + max(max(points[0], points[1]), points[2]));
    box.reach += most_lift(source.subject.freedom) * (1.001 - shortest);
    return box;
}

// After a recovery, no further traversal can follow.
void report_full(uint cause) {
    if (batch != ANY_RECOVERY) {
        report_overflow(0, cause);
        return;
    }
    atomicOr(state.overflowed, cause);
    state.is_undiced = 1;
}

// All active lanes must name the same queue.
void let_wait(Patch part, uint counts, uint pass) {
    uvec4 lanes = subgroupBallot(true);
    uint item = TAKE_PLACE(state.shaping[counts].waiting[pass], lanes);
    if (item < setup.patch_capacity) waiting_patches[first_waiting(counts, pass) + item] = part;
    else report_full(FULL_LISTS);
}

void give_shape(Source source, Patch part, uvec3 segments) {
    uint side = max(max(segments.x, segments.y), segments.z), recovery = recovery_of(batch);
    uint shape = take_slots(recovery, PATCH_HEAD + lattice_size(side + 1));
    if (shape == NO_INDEX) {
        report_full(FULL_SHAPES);
        return;
    }
    uint visible_index = take_entry(recovery, 0);
    if (visible_index == NO_INDEX) {
        report_full(FULL_LISTS);
        return;
    }
    uint flags = source.piece.flags & ~SHAPE_SPLIT | side << SHAPE_SIDE_SHIFT | (part.details & 0xff) << SHAPE_TRIANGLE_SHIFT;
    shapes[shape] = uvec4(source.piece.cluster_index, flags, source.piece.shape, shape + PATCH_HEAD);
    shapes[shape + SHAPE_HEAD] = uvec4(part.corners[0], part.corners[1]);
    shapes[shape + SHAPE_HEAD + 1] = uvec4(part.corners[2], part.visible_index, segments.x | segments.y << 8 | segments.z << 16);
    visible[visible_index] = uvec2(source.subject.id, SHAPED | shape);
    list_shape(counts_of(batch), LIST_PATCHES, visible_index);
}

// Culls the patch, defers it, leaves it for the pass `next` to split, or has it diced.
void sort_out(Source source, Patch part, uvec3 segments, uint next) {
    ScreenBounds bounds;
    uint verdict = test_box_of(Traversal(0, occlusion, 0), source.subject, patch_box(source, part), bounds);
    if (verdict == DEFERRED) let_wait(part, PHASE_LATE, 0);
    else if (verdict == PASSED && any(greaterThan(segments, uvec3(MOST_SEGMENTS)))) let_wait(part, counts_of(batch), next);
    else if (verdict == PASSED) give_shape(source, part, segments);
}
