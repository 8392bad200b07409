// Finds the imprints over a point, from the lowest up.

readonly buffer Imprints { ImprintRecord imprints[]; };
// The tree over all imprints, and those over the triangles of each.
readonly buffer ImprintTree { BoxNode imprint_tree[]; };
readonly buffer ImprintNodes { BoxNode imprint_nodes[]; };
readonly buffer ImprintTriangles { ImprintTriangle imprint_triangles[]; };

layout(constant_id = 3) const bool HAS_IMPRINTS = false;

// Four points of a pixel decide how much of it an imprint covers.
struct Probe {
    Whereabouts at;
    mat2 steps;
    // From there.
    vec4 x;
    vec4 z;
    // The same point in one float each, and how far that may be off.
    vec2 rough;
    float slack;
};

// What an imprint is like at a probe.
struct Print {
    Coordinates uvs;
    // The ways in which U and V rise, in x and z.
    mat2 axes;
    // With the coverage in its alpha.
    vec4 color;
    float height;
};

Probe probe_at(Whereabouts at, mat2 steps) {
    const vec4 ACROSS = vec4(-0.375, 0.125, 0.375, -0.125), DOWN = vec4(-0.125, -0.375, 0.125, 0.375);
    vec2 rough = vec2(at.cell) * float(WORLD_CELL_SIZE) + at.offset;
    return Probe(at, steps, ACROSS * steps[0].x + DOWN * steps[1].x, ACROSS * steps[0].y + DOWN * steps[1].y, rough, 1e-6 * max_of(abs(rough) + abs(at.offset)));
}

bool touches(Probe probe, BoxNode node) {
    vec2 low = node.low - probe.rough, high = node.high - probe.rough;
    return any(lessThanEqual(max(max(low.x - probe.x, probe.x - high.x), max(low.y - probe.z, probe.z - high.y)), vec4(probe.slack)));
}

// The lowest from `first` on whose box it touches, and that draws into the runtime texture at `place`; or NO_INDEX.
uint next_imprint(Probe probe, uint place, uint first) {
    uint lowest = NO_INDEX;
    for (uint index = 0, end = imprint_tree[0].span; index < end;) {
        BoxNode node = imprint_tree[index];
        bool is_touched = touches(probe, node);
        if (is_touched && node.item >= first && node.item < lowest && (imprints[node.item].into >> place & 1) != 0) lowest = node.item;
        index += is_touched ? 1 : node.span;
    }
    return lowest;
}

// From the way to the probe to the weights of the second and the third corner, and that way.
mat2 open_triangle(Probe probe, ImprintTriangle triangle, out vec2 way) {
    way = vec2(probe.at.cell - triangle.cell) * float(WORLD_CELL_SIZE) + (probe.at.offset - triangle.corners[0]);
    return inverse(mat2(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]));
}

// Returns whether it covers any of the probe. The triangle that covers the most gives all else, and among equals the highest.
bool find_print(Probe probe, ImprintRecord imprint, out Print print) {
    // Rounding must not open a gap between two triangles.
    const float OVERLAP = 1e-4;
    vec4 covered = vec4(0.0);
    vec2 best = vec2(0.5, 0.0), way;
    uint chosen = NO_INDEX;
    for (uint index = imprint.first_node, end = index + imprint_nodes[index].span; index < end;) {
        BoxNode node = imprint_nodes[index];
        bool is_touched = touches(probe, node);
        index += is_touched ? 1 : node.span;
        if (!is_touched || node.item == NO_INDEX) continue;
        ImprintTriangle triangle = imprint_triangles[imprint.first_triangle + node.item];
        mat2 rates = open_triangle(probe, triangle, way);
        vec4 x = way.x + probe.x, z = way.y + probe.z, u = rates[0].x * x + rates[1].x * z, v = rates[0].y * x + rates[1].y * z;
        vec4 own = step(-OVERLAP, min(min(u, v), 1.0 - u - v));
        vec2 claim = vec2(dot(own, vec4(1.0)), sum_of(triangle.heights));
        if (claim.x > best.x || (claim.x == best.x && claim.y > best.y)) best = claim, chosen = imprint.first_triangle + node.item;
        covered = max(covered, own);
    }
    if (chosen == NO_INDEX) return false;

    ImprintTriangle triangle = imprint_triangles[chosen];
    mat2 rates = open_triangle(probe, triangle, way), edges = mat2(triangle.uvs[1] - triangle.uvs[0], triangle.uvs[2] - triangle.uvs[0]);
    vec2 far = rates * way;
    vec3 weights = barycentrics_of(vec3(1.0 - far.x - far.y, far));
    mat2 gradients = edges * rates;
    print.uvs = Coordinates(triangle.uvs[0] + edges * weights.yz, gradients * probe.steps, vec2(0.0));
    print.axes = mat2(gradients[1].y, -gradients[0].y, -gradients[1].x, gradients[0].x) * sign(determinant(gradients));
    print.color = vec4(0.0), print.height = dot(triangle.heights, weights);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        vec4 color = unpackUnorm4x8(triangle.colors[corner]);
        print.color += vec4(linear_from_srgb(color.rgb), color.a) * weights[corner];
    }
    print.color.a *= dot(covered, vec4(0.25));
    return true;
}
