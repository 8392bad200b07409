// An instance in a view, which is what a list entry names: how its errors and its boxes appear there.

#include "shared/dicing.glsl"
#include "cull/posed_bounds.glsl"

struct Traversal {
    uint phase;
    uint occlusion;
    // The rung, in a recovery. Otherwise 0.
    uint recovery;
};

struct Subject {
    uint id;
    View view;
    InstanceRecord instance;
    Placement placement;
    Freedom freedom;
};

Subject load_subject(uint id) {
    View view = views[view_of(id)];
    InstanceRecord instance = instances[instance_of(id)];
    return Subject(id, view, instance, place(view, instance), freedom_of(instance_of(id), instance, leeway_of(instance)));
}

uint rung_of(Traversal traversal) { return traversal.recovery != 0 ? traversal.recovery : coarsening.rung; }

// The error, in grid steps, that is too small to see anywhere in `sphere`.
float allowed_error(Traversal traversal, Subject subject, vec4 sphere) {
    View view = subject.view;
    Freedom freedom = subject.freedom;
    uint rung = rung_of(traversal);
    if (rung == RUNG_COUNT - 1) return LARGEST_FLOAT;
    precise float pixels = rung == 0 ? view.error : max(view.error, 0.25) * (rung == 1 ? 4.0 : 32.0), scale = subject.placement.scale;
    precise vec2 distances = vec2(eye_distance(subject.placement, sphere.xyz), has_offset(freedom) ? camera_distance(subject.instance, sphere.xyz) : 0.0);
    distances = fma(-sphere.ww, vec2(scale), distances);
    if (is_posed(freedom)) {
        distances = posed_distances(poses[freedom.pose], subject.instance, subject.placement, sphere);
        scale *= poses[freedom.pose].error_stretch;
    }
    bool is_offset = has_offset(freedom) && distances.y < freedom.leeway.offset_end;
    if (is_offset && sphere.w >= 0.0) distances.x -= freedom.leeway.offset;
    precise float allowed = pixels * error_divisor(view, distances.x) / view.focal_length;
    if (is_offset && sphere.w >= 0.0) {
        // An offset bends what the baker has found flat. A group's edges are at most about an eighth of its radius, and
        // they miss a bend by the square of that. Edges of 8 pixels are taken to be short enough for any.
        precise float edge = 0.125 * sphere.w * scale;
        allowed = max(allowed - min(edge * min(freedom.leeway.bend * edge, 0.125), 2.0 * freedom.leeway.offset), 0.0);
    }
    allowed /= scale;
    return allowed;
}

// Where a box has gone, and why.
struct Reach {
    Box box;
    // The flags of the shape that a cluster in it needs. SHAPE_MOVES is set for shadows too.
    uint flags;
};

// For a box that is posed already.
Reach reach_of(Subject subject, Box box) {
    Freedom freedom = subject.freedom;
    Placement placement = subject.placement;
    uint flags = is_posed(freedom) ? SHAPE_MOVES : 0;
    if (!deforms(DEFORMS_IN_WORLD | DEFORMS_BY_HEIGHT)) return Reach(box, flags);
    // What counts as out of reach here must be so for the shaders that move vertices, however they round.
    vec2 distances = vec2(eye_distance(placement, box.center), camera_distance(subject.instance, box.center)) * 0.999;
    if (has_offset(freedom) && distances.y - length(box.reach) * placement.scale < freedom.leeway.offset_end) {
        mat3 rows = transpose(grid_from_offset(placement.world_from_grid, placement.scale));
        box.reach += vec3(length(rows[0]), length(rows[1]), length(rows[2])) * (1.001 * freedom.leeway.offset);
        flags |= flags == 0 && freedom.leeway.needs_vertices == 0 ? SHAPE_SWAYS : SHAPE_MOVES;
    }
    // An edge is diced if its own length reaches what is displaced, and it may be twice as long as the box's radius.
    Dicing dicing = dicing_of(subject.view, placement, freedom, 0);
    if (deforms(DEFORMS_BY_HEIGHT) && may_be_lifted(subject.view, dicing, freedom, distances, 3.003 * length(box.reach) * placement.scale)) {
        box.reach += 1.001 * most_lift(freedom);
        flags |= SHAPE_DISPLACED;
    }
    return Reach(box, flags);
}

Reach reach_from_rest(Subject subject, Box box) {
    return reach_of(subject, is_posed(subject.freedom) ? posed_box(poses[subject.freedom.pose], box) : box);
}

uint test_box_of(Traversal traversal, Subject subject, Box box, out ScreenBounds bounds) {
    return test_box(subject.view, traversal.occlusion, subject.placement, subject.instance.previous, box.center, box.reach, bounds);
}

// Has the shadow pages under something that lacks detail drawn again when more has arrived.
void note_missing(View view, ScreenBounds bounds) {
    if (TARGET == TARGET_SHADOW) mark_pages(view.first_row, ROW_PROVISIONAL, covered_pixels(view, bounds) >> SHADOW_PAGE_SHIFT);
}
