// From a pixel of the visibility buffer back to the triangle under it.
#include "shared/scene.glsl"
#include "shared/piece.glsl"
#include "shared/visibility.glsl"
#include "shared/visible_list.glsl"
#include "shared/drawn_view.glsl"

// The triangle under a pixel, and the place on it.
struct Hit {
    uvec2 entry;
    uint triangle;
    InstanceRecord instance;
    Placement placement;
    Piece piece;
    // Those of the cluster's triangle. In a patch, the one that is drawn is only a part of that.
    uvec3 corners;
    // Of the one that is drawn.
    mat3 grid_positions;
    mat3x4 clip_positions;
    // From its barycentrics to those of the cluster's.
    mat3 spread;
    // The pixel, from the view's centre.
    vec2 point;
    vec3 barycentrics;
};

float cross_2d(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }

// Seen along a pixel's ray, each corner's weight is the area opposite to it. Staying homogeneous makes that
// perspective-correct, and right for corners behind the eye. (Olano and Greer, 1997.) The areas are linear in the
// pixel: the columns are their values at `point`, and their changes for a pixel to the right and for one down.
mat3 areas_at(mat3x4 clip, vec2 point) {
    vec3 w = vec3(clip[0].w, clip[1].w, clip[2].w);
    vec3 x = vec3(clip[0].x, clip[1].x, clip[2].x) - point.x * w, y = vec3(clip[0].y, clip[1].y, clip[2].y) - point.y * w;
    return mat3(cross(x, y), cross(y, w), cross(w, x));
}

float sum_of(vec3 v) { return v.x + v.y + v.z; }

vec3 barycentrics_of(vec3 areas) {
    // Snapping lets a pixel lie just outside its triangle, and a sliver would extrapolate wildly.
    vec3 weights = max(sum_of(areas) < 0.0 ? -areas : areas, 1e-30);
    return weights / sum_of(weights);
}

Hit find_hit(View view, ivec2 pixel, uint triangle_id) {
    Hit hit;
    hit.entry = visible[visible_index_of(triangle_id)];
    hit.triangle = triangle_of(triangle_id);
    hit.instance = instances[instance_of(hit.entry.x)];
    hit.placement = place(view, hit.instance);
    hit.piece = open_piece(hit.entry);
    hit.corners = read_triangle(hit.piece.cluster, source_triangle(hit.piece, hit.triangle));
    uvec3 drawn = read_triangle(hit.piece, hit.triangle);
    hit.spread = is_patch(hit.piece) ? spread_of(hit.piece, drawn) : mat3(1.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        hit.grid_positions[corner] = read_position(hit.piece, hit.instance, drawn[corner]);
        hit.clip_positions[corner] = to_clip(view.clip_from_world, to_world(hit.placement, hit.grid_positions[corner]));
    }
    hit.point = from_center(view, pixel);
    hit.barycentrics = barycentrics_of(areas_at(hit.clip_positions, hit.point)[0]);
    return hit;
}

vec3 source_weights(Hit hit) { return is_patch(hit.piece) ? hit.spread * hit.barycentrics : hit.barycentrics; }

// Of the cluster's triangle, from an array of its shape.
mat3 positions_in(Hit hit, uint first_slot) {
    return mat3(position_in(first_slot + hit.corners.x), position_in(first_slot + hit.corners.y), position_in(first_slot + hit.corners.z));
}

// From the point to where its pose and its offset had it in the last frame, on the grid.
vec3 way_back(Hit hit) {
    if (sways(hit.piece)) {
        mat3 before;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            vec3 rest = read_position(hit.piece.cluster, hit.corners[corner]);
            before[corner] = rest + sway_of(hit.piece, hit.instance, hit.corners[corner], rest, true);
        }
        return (before - hit.grid_positions) * hit.barycentrics;
    }
    if (!has_moved(hit.piece)) return vec3(0.0);
    return (positions_in(hit, moved_slots(hit.piece)) - positions_in(hit, hit.piece.posed)) * source_weights(hit);
}
