// Clips a triangle to the near plane and the guard band. (Sutherland and Hodgman, 1974.)

const int CLIP_PLANES = 5;
// Each plane can add one corner.
const int POLYGON_MAX_CORNERS = 3 + CLIP_PLANES;

struct Polygon {
    vec4 corners[POLYGON_MAX_CORNERS];
    int count;
};

// Negative beyond the plane. The planes are in the order of `clip_code`'s bits.
float plane_distance(int plane, vec4 clip) {
    float along = plane <= 2 ? clip.x : clip.y;
    precise float inside = plane == 0 ? clip.w - clip.z : GUARD_BAND * clip.w - ((plane & 1) != 0 ? along : -along);
    return inside;
}

// Always from the inside out, so that both triangles of an edge get the same bits.
vec4 plane_crossing(int plane, vec4 inside, vec4 outside) {
    precise float from_inside = plane_distance(plane, inside);
    precise float along = from_inside / (from_inside - plane_distance(plane, outside));
    precise vec4 crossing = fma(outside - inside, vec4(along), inside);
    // Rounding must not leave it behind the eye.
    return vec4(crossing.xyz, max(crossing.w, crossing.z));
}

Polygon clip_triangle(vec4 a, vec4 b, vec4 c) {
    Polygon polygon;
    polygon.corners[0] = a;
    polygon.corners[1] = b;
    polygon.corners[2] = c;
    polygon.count = 3;
    [[dont_unroll]] for (int plane = 0; plane < CLIP_PLANES && polygon.count > 0; plane++) {
        Polygon kept;
        kept.count = 0;
        vec4 last = polygon.corners[polygon.count - 1];
        [[dont_unroll]] for (int index = 0; index < polygon.count; index++) {
            vec4 next = polygon.corners[index];
            bool last_is_inside = plane_distance(plane, last) >= 0.0, next_is_inside = plane_distance(plane, next) >= 0.0;
            if (last_is_inside != next_is_inside && kept.count < POLYGON_MAX_CORNERS) {
                kept.corners[kept.count++] = plane_crossing(plane, last_is_inside ? last : next, last_is_inside ? next : last);
            }
            if (next_is_inside && kept.count < POLYGON_MAX_CORNERS) kept.corners[kept.count++] = next;
            last = next;
        }
        polygon = kept;
    }
    return polygon;
}

// A crossing can miss its plane by a rounding error, which must not carry it out of fixed-point range.
ScreenVertex snap_clipped(View view, vec4 clip) {
    return snap(view, vec4(clamp(clip.xy, -float(GUARD_BAND) * clip.w, float(GUARD_BAND) * clip.w), clip.zw));
}
