// Triangle set-up for the two compute rasterisers, which give the same pixels and the same depths.
//
// Coverage is decided exactly, by integer edge functions and the top-left rule, so triangles that share an
// edge neither overlap nor leave a gap. (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988.)
#include "raster/draw.glsl"
#include "raster/pen.glsl"

ivec2 pixel_center(ivec2 pixel) { return pixel * SUBPIXELS + SUBPIXELS / 2; }

// The first and last pixel of `scissor` whose centres lie in the triangle's box. Returns false if there is none.
bool bound_triangle(Triangle t, ivec4 scissor, out ivec4 pixels) {
    ivec2 low = ivec2(min(min(t.x[0], t.x[1]), t.x[2]), min(min(t.y[0], t.y[1]), t.y[2]));
    ivec2 high = ivec2(max(max(t.x[0], t.x[1]), t.x[2]), max(max(t.y[0], t.y[1]), t.y[2]));
    pixels.xy = max((low + SUBPIXELS / 2 - 1) >> SUBPIXEL_BITS, scissor.xy);
    pixels.zw = min((high - SUBPIXELS / 2) >> SUBPIXEL_BITS, scissor.zw);
    return all(lessThanEqual(pixels.xy, pixels.zw));
}

// Makes the triangle clockwise, or returns false if it is flat or faces a way that is not drawn.
bool orient(inout Triangle t, inout float area, uint windings) {
    if (!is_drawn(area, windings)) return false;
    if (area < 0.0) t = Triangle(t.x.xzy, t.y.xzy, t.depth.xzy);
    area = abs(area);
    return true;
}

// The three edge functions at one pixel, and their steps to the next. All are >= 0 at a covered pixel.
//
// A step is a whole pixel, so the functions' low SUBPIXEL_BITS never change, and are shifted out.
struct Edges {
    ivec3 value;
    ivec3 step_x;
    ivec3 step_y;
};

// A centre that lies exactly on an edge belongs to the triangle only if that is a top or a left edge.
ivec3 fill_rule_bias(ivec3 dx, ivec3 dy) {
    return (mix(-dy, dx, equal(dy, ivec3(0))) - 1) >> 31;
}

Edges small_edges(Triangle t, ivec2 pixel) {
    ivec3 dx = t.x.yzx - t.x, dy = t.y.yzx - t.y;
    ivec2 center = pixel_center(pixel);
    return Edges((dx * (center.y - t.y) - dy * (center.x - t.x) + fill_rule_bias(dx, dy)) >> SUBPIXEL_BITS, -dy, dx);
}

// Good within a tile of `pixel`: the steps are below 2^22, so they cannot undo or overflow the clamp.
Edges large_edges(Triangle t, ivec2 pixel) {
    ivec3 dx = t.x.yzx - t.x, dy = t.y.yzx - t.y;
    ivec2 center = pixel_center(pixel);
    i64vec3 value = i64vec3(dx) * i64vec3(center.y - t.y) - i64vec3(dy) * i64vec3(center.x - t.x) + i64vec3(fill_rule_bias(dx, dy));
    return Edges(ivec3(clamp(value >> SUBPIXEL_BITS, i64vec3(1 - (1 << 30)), i64vec3((1 << 30) - 1))), -dy, dx);
}

bool is_covered(ivec3 edges) { return (edges.x | edges.y | edges.z) >= 0; }

// Depth over the screen. It is clamped to the corners' range, which is what occlusion culling has tested.
struct DepthPlane {
    ivec2 origin;
    float depth;
    vec2 gradient;
    vec2 range;
};

DepthPlane depth_plane(Triangle t, float area) {
    vec2 dx = vec2(t.x.yz - t.x[0]), dy = vec2(t.y.yz - t.y[0]);
    precise vec2 dz = t.depth.yz - t.depth[0];
    precise vec2 gradient = vec2(fma(dz[0], dy[1], -dz[1] * dy[0]), fma(dz[1], dx[0], -dz[0] * dx[1])) * (1.0 / area);
    // An orthographic view's depth may run out, and a negative float's bits would count as the nearest.
    vec2 range = max(vec2(min_of(t.depth), max_of(t.depth)), 1e-37);
    return DepthPlane(ivec2(t.x[0], t.y[0]), t.depth[0], gradient, range);
}

float depth_at(DepthPlane plane, ivec2 pixel) {
    vec2 offset = vec2(pixel_center(pixel) - plane.origin);
    precise float depth = fma(plane.gradient.x, offset.x, fma(plane.gradient.y, offset.y, plane.depth));
    return clamp(depth, plane.range.x, plane.range.y);
}

// One thread walks the pixels of the box. `edges` are those at its first.
void fill_alone(Edges edges, DepthPlane plane, ivec4 pixels, Pen pen) {
    const int NARROW = 3;
    int width = pixels.z - pixels.x;
    for (int y = pixels.y; y <= pixels.w; y++) {
        ivec2 span = ivec2(0, width);
        // A blade or a twig covers little of its box, so each row of a wide one goes only from edge to edge.
        if (width >= NARROW) {
            vec3 crossings = -vec3(edges.value) / vec3(edges.step_x);
            span.x = int(clamp(max_of(mix(vec3(0.0), crossings, greaterThan(edges.step_x, ivec3(0)))) + 0.99, 0.0, width));
            span.y = min(int(clamp(min_of(mix(vec3(1e3), crossings, lessThan(edges.step_x, ivec3(0)))) + 1.01, 0.0, 1e3)) - 1, width);
        }
        ivec3 value = edges.value + edges.step_x * span.x;
        uint row = pixel_row_index(pen.width, y);
        // As `depth_at`, with the same bits: these offsets are whole numbers.
        vec2 offset = vec2(pixel_center(ivec2(pixels.x + span.x, y)) - plane.origin);
        precise float of_row = fma(plane.gradient.y, offset.y, plane.depth);
        [[dont_unroll]] for (int x = pixels.x + span.x; x <= pixels.x + span.y; x++, offset.x += float(SUBPIXELS), value += edges.step_x) {
            precise float depth = fma(plane.gradient.x, offset.x, of_row);
            if (is_covered(value)) draw_pixel(pen, ivec2(x, y), row + pixel_column_index(x), clamp(depth, plane.range.x, plane.range.y));
        }
        edges.value += edges.step_y;
    }
}
