// Hands the sum of the built-in offsets to its material's own shader.
#include "material/user_library.glsl"

// It has only what all vertices at one place share, so that no seam opens.
vec3 user_offset_at(Site site, vec3 built_in) {
    uint shader = materials[site.material].shader;
    if (!has_function(shader, FUNCTION_OFFSET)) return built_in;
    InstanceRecord instance = instances[site.instance];
    MeshRecord mesh = meshes[instance.mesh];
    // A sample covers two pixels, as that of a height offset does.
    float width = 2.0 * site.pixel;
    vec2 uv_widths = mesh.uv_rates * (width / abs(instance.scale));

    gw_point point;
    point.position = in_world(site.cell, site.position), point.position_steps = axes_across(normalize_or(site.normal, vec3(0.0, 1.0, 0.0))) * width;
    point.local_position = mesh.grid.xyz + site.rest * mesh.grid.w, point.origin = in_world(site.cell, site.origin);
    point.normal = point.to_eye = site.normal, point.tangent = point.bitangent = vec3(0.0);
    point.uv = site.looks.first_uv, point.uv_steps = mat2(uv_widths.x);
    point.second_uv = site.looks.second_uv, point.second_uv_steps = mat2(uv_widths.y);
    point.color = color_of(site.looks), point.instance = site.instance;
    user_call = UserCall(shader, URGENCY, site.moment, 0);
    return run_offset(point, built_in);
}
