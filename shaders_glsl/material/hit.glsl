// From a pixel of the visibility buffer back to the triangle under it, and its UVs.
#include "shared/scene.glsl"
#include "shared/cluster.glsl"
#include "shared/visibility.glsl"

readonly buffer Visible { uvec2 visible[]; };
// The first of the views.
uniform DrawnView { View drawn_view; };

// The triangle under a pixel, and the place on it.
struct Hit {
    uvec2 entry;
    uint triangle;
    InstanceRecord instance;
    Placement placement;
    OpenCluster cluster;
    uvec3 corners;
    mat3 grid_positions;
    mat3x4 clip_positions;
    // The pixel, from the view's centre.
    vec2 point;
    vec3 barycentrics;
    // Its factors are read only when they are needed, so that they hold no registers until then.
    uint material;
    uint features;
    uint first_map;
};

float cross_2d(vec2 a, vec2 b) { return a.x * b.y - a.y * b.x; }

// A pixel's centre, measured from the view's.
vec2 from_center(View view, ivec2 pixel) { return vec2(pixel - view.center) + 0.5; }

// Seen along the pixel's ray, each corner's weight is the area opposite to it. Staying homogeneous makes that
// perspective-correct, and right for corners behind the eye. (Olano and Greer, 1997.)
vec3 barycentrics_at(mat3x4 clip, vec2 point) {
    vec2 a = clip[0].xy - point * clip[0].w, b = clip[1].xy - point * clip[1].w, c = clip[2].xy - point * clip[2].w;
    vec3 areas = vec3(cross_2d(b, c), cross_2d(c, a), cross_2d(a, b));
    // Snapping lets a pixel lie just outside its triangle, and a sliver would extrapolate wildly.
    vec3 weights = max(areas.x + areas.y + areas.z < 0.0 ? -areas : areas, 1e-30);
    return weights / (weights.x + weights.y + weights.z);
}

Hit find_hit(View view, ivec2 pixel, uint triangle_id) {
    Hit hit;
    hit.entry = visible[visible_index_of(triangle_id)];
    hit.triangle = triangle_of(triangle_id);
    hit.instance = instances[instance_of(hit.entry.x)];
    hit.placement = place(view, hit.instance);
    hit.cluster = open_cluster(cluster_of(hit.entry));
    hit.corners = read_triangle(hit.cluster, hit.triangle);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        hit.grid_positions[corner] = read_position(hit.cluster, hit.corners[corner]);
        hit.clip_positions[corner] = to_clip(view.clip_from_world, to_world(hit.placement, hit.grid_positions[corner]));
    }
    hit.point = from_center(view, pixel);
    hit.barycentrics = barycentrics_at(hit.clip_positions, hit.point);
    hit.material = material_index(hit.instance, read_material_slot(hit.cluster, hit.triangle));
    hit.features = materials[hit.material].features;
    hit.first_map = materials[hit.material].first_map;
    return hit;
}

// One UV set at a pixel.
struct Coordinates {
    vec2 uv;
    // The changes for a pixel to the right, and for one down.
    mat2 steps;
    // From `uv` to the triangle's middle.
    vec2 inward;
};

// The areas of `barycentrics_at` are linear in the point, so the quotient rule gives exact derivatives.
Coordinates find_coordinates(Hit hit, uint set) {
    mat3x4 clip = hit.clip_positions;
    vec3 w = vec3(clip[0].w, clip[1].w, clip[2].w);
    vec3 x = vec3(clip[0].x, clip[1].x, clip[2].x) - hit.point.x * w;
    vec3 y = vec3(clip[0].y, clip[1].y, clip[2].y) - hit.point.y * w;
    vec3 across = cross(y, w), down = cross(w, x);
    float area = dot(cross(x, y), vec3(1.0));
    vec2 weights = hit.barycentrics.yz;
    mat2 weight_steps = mat2(across.yz - weights * dot(across, vec3(1.0)), down.yz - weights * dot(down, vec3(1.0)));

    mat3x2 uvs = read_uvs(hit.cluster, hit.corners, set);
    mat2 edges = mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]);
    // A triangle that is seen edge on gets the coarsest mip.
    mat2 steps = edges * weight_steps * (abs(area) > 1e-30 ? 1.0 / area : 1e30);
    return Coordinates(uvs[0] + edges * weights, steps, edges * (1.0 / 3.0 - weights));
}
