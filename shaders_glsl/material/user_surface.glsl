// Hands a composed surface to its material's own shader.
#include "material/user_point.glsl"

void apply_user_shader(Locus locus, Facet facet, ivec2 pixel, uint triangle_id, vec3 to_eye, inout Surface surface) {
    uint shader = materials[facet.material].shader;
    if (!has_function(shader, FUNCTION_SURFACE | FUNCTION_OPACITY)) return;
    gw_point point = begin_point(open_user_triangle(drawn_view, find_hit(drawn_view, pixel, triangle_id)), facet);
    point.position = in_world(drawn_view.eye_cell, drawn_view.eye_offset + locus.position), point.position_steps = locus.steps;
    point.normal = locus.normal, point.tangent = locus.tangents[0], point.bitangent = locus.tangents[1], point.to_eye = to_eye;
    set_uvs(point, locus.first_uvs, locus.second_uvs);

    user_call = UserCall(shader, locus.urgency, present_moment(), 0);
    run_surface(point, surface);
    // Only the program for blended surfaces has any opacity functions in it.
    surface.alpha = run_opacity(point, surface.alpha);
    surface.samples += user_call.samples;
}
