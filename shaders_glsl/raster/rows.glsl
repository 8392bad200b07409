// Fills a subgroup's triangles row by row. A blade of grass has fifty rows where its neighbour has two, and with a
// thread for each triangle most lanes would wait for the longest.

// A triangle that is ready to be filled.
struct Filling {
    Edges edges;
    DepthPlane plane;
    ivec4 pixels;
    Pen pen;
};

// Of an opaque one, whose pen has no cutout.
Filling filling_of(Filling own, uint lane) {
    Filling other = own;
    other.edges = Edges(subgroupShuffle(own.edges.value, lane), subgroupShuffle(own.edges.step_x, lane), subgroupShuffle(own.edges.step_y, lane));
    other.plane = DepthPlane(subgroupShuffle(own.plane.origin, lane), subgroupShuffle(own.plane.depth, lane),
                             subgroupShuffle(own.plane.gradient, lane), subgroupShuffle(own.plane.range, lane));
    ivec2 corners = subgroupShuffle(own.pixels.xy | own.pixels.zw << 16, lane);
    other.pixels = ivec4(corners & 0xffff, corners >> 16);
    // Only shadows have several views in one bin, and only they have no use for the triangle.
    if (TARGET == TARGET_SHADOW) other.pen.width = subgroupShuffle(own.pen.width, lane), other.pen.first_entry = subgroupShuffle(own.pen.first_entry, lane);
    else other.pen.triangle_id = subgroupShuffle(own.pen.triangle_id, lane);
    return other;
}

// All lanes must come here together.
void fill_rows(bool exists, Filling own) {
    // Up to so many pixels in a box, sharing out costs more than it saves.
    const int ALONE_PIXELS = 32;
    ivec2 size = exists ? own.pixels.zw - own.pixels.xy + 1 : ivec2(0);
    if (subgroupBallot(size.x * size.y > ALONE_PIXELS) == uvec4(0)) {
        if (exists) fill_alone(own.edges, own.plane, own.pixels, own.pen);
        return;
    }
    int end = subgroupInclusiveAdd(size.y), row_count = subgroupShuffle(end, gl_SubgroupSize - 1);
    for (int first = 0; first < row_count; first += int(gl_SubgroupSize)) {
        int row = first + int(gl_SubgroupInvocationID);
        uint lane = 0;
        for (uint step = gl_SubgroupSize / 2; step > 0; step /= 2) lane += subgroupShuffle(end, lane + step - 1) <= row ? step : 0;
        Filling other = filling_of(own, lane);
        int y = other.pixels.w + 1 + row - subgroupShuffle(end, lane);
        other.edges.value += other.edges.step_y * (y - other.pixels.y);
        if (row < row_count) fill_alone(other.edges, other.plane, ivec4(other.pixels.x, y, other.pixels.z, y), other.pen);
    }
}
