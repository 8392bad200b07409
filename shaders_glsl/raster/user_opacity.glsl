// Hands the alpha test's value to its material's own shader.
#include "material/user_point.glsl"

// What all pixels of a triangle share. The driver drops whatever no shader reads.
struct UserCutout {
    // As in `MaterialRecord`, but zero unless its opacity function is to run.
    uint shader;
    UserTriangle triangle;
    Facet facet;
    // From the eye, before any displacement.
    mat3 positions;
    vec3 eye;
    // For an orthographic view, or else zero.
    vec3 to_eye;
};

// Returns whether the function runs.
bool open_user_cutout(Draw draw, uint triangle, MaterialRecord material, out UserCutout cutout) {
    // Only shading knows the alpha that it would start from.
    bool is_unknown = TARGET == TARGET_LAYERS && (material.features & FEATURE_PROJECTED_ALPHA) != 0;
    cutout.shader = has_function(material.shader, FUNCTION_OPACITY) && !is_unknown ? material.shader : 0;
    if (cutout.shader == 0) return false;
    View view = draw.view;
    Hit hit = find_hit(view, view.center, make_triangle_id(draw.visible_index, triangle));
    cutout.triangle = open_user_triangle(view, hit);
    cutout.facet = open_facet(hit);
    cutout.facet.first_uvs = read_uvs(hit.piece.cluster, hit.corners, 0);
    mat3 grid = is_displaced(hit.piece) ? positions_in(hit, hit.piece.posed) : hit.grid_positions;
    [[unroll]] for (int corner = 0; corner < 3; corner++) cutout.positions[corner] = to_world(hit.placement, grid[corner]);
    cutout.eye = in_world(view.eye_cell, view.eye_offset);
    // Depth rises toward the eye.
    vec3 rise = transpose(view.clip_from_world)[2].xyz;
    cutout.to_eye = view.is_perspective != 0 ? vec3(0.0) : normalize(rise / max_of(abs(rise)));
    return true;
}

// `areas` are the facet's at the pixel. `alpha` is that of its map and its vertices.
float user_alpha(UserCutout cutout, mat3 areas, float alpha, inout bool is_too_coarse) {
    Facet facet = cutout.facet;
    facet.areas = areas;
    vec3 weights = barycentrics_of(areas[0]), position = cutout.positions * weights;
    mat2x3 edges = mat2x3(cutout.positions[1] - cutout.positions[0], cutout.positions[2] - cutout.positions[0]);
    gw_point point = begin_point(cutout.triangle, facet);
    point.position = cutout.eye + position, point.position_steps = edges * weight_steps_of(areas, weights.yz);
    point.to_eye = cutout.to_eye != vec3(0.0) ? cutout.to_eye : normalize_or(-position, vec3(0.0));
    point.normal = normalize_or(facet.normals * weights, point.to_eye);
    point.tangent = point.bitangent = vec3(0.0);
    facet.features &= ~FEATURE_SMALL_ISLANDS;
    set_uvs(point, find_coordinates(facet, false, 0.0), find_coordinates(facet, true, 0.0));

    user_call = UserCall(cutout.shader, TARGET == TARGET_SHADOW ? WANT_AHEAD : WANT_RIM, present_moment(), 0);
    has_missed_page = false;
    alpha = run_opacity(point, alpha * materials[facet.material].opacity);
    is_too_coarse = is_too_coarse || has_missed_page;
    return alpha;
}
