// Marks as stale the pages under an instance.

#include "shared/scene.glsl"
#include "shared/freedom.glsl"
#include "shared/drawn_view.glsl"
#include "shared/page_rows.glsl"
#include "shared/shadow_maps.glsl"

// In texels, for rounding.
const float MARGIN = 2.0;

// The least and the greatest point of a box on the face's plane. Returns false if the light does not reach the box.
bool bound_on_plane(ShadowFace face, vec3 center, vec3 reach, out vec4 bounds) {
    bounds = vec4(center.xy - reach.xy, center.xy + reach.xy);
    if (is_directional(face)) return true;
    vec2 range = max(vec2(center.z - reach.z, center.z + reach.z), face.near);
    bounds = vec4(min(bounds.xy / range.x, bounds.xy / range.y), max(bounds.zw / range.x, bounds.zw / range.y));
    return range.y > face.near && range.x <= face.reach;
}

// For a box from the eye, given by its middle and the vectors from there to its faces, and all within `margin` of it.
void mark_stale(uint face_count, vec3 center, mat3 axes, float margin) {
    for (uint index = 0; index < face_count; index++) {
        ShadowFace face = shadow_faces[index];
        vec3 reach = vec3(margin + 1e-6 * (max_of(abs(center)) + max_of(abs(face.position))));
        [[unroll]] for (int axis = 0; axis < 3; axis++) reach += abs(on_axes(face, axes[axis]));
        vec4 bounds;
        if (!bound_on_plane(face, on_axes(face, center - face.position), reach, bounds)) continue;
        // A tree covers every row of the finest maps, so each row of workgroups takes only some of them.
        for (uint level = face.first_map + gl_WorkGroupID.y; level <= last_map(face); level += gl_NumWorkGroups.y) {
            ShadowMap map = shadow_maps[level];
            vec4 pages = floor((bounds * map.scale + map.offset.xyxy + MARGIN * vec4(-1, -1, 1, 1)) / (1 << SHADOW_PAGE_SHIFT));
            pages = vec4(max(pages.xy, 0.0), min(pages.zw, map.across - 1));
            if (all(lessThanEqual(pages.xy, pages.zw))) mark_pages(map.first_row, ROW_STALE, ivec4(pages));
        }
    }
}

// The farthest that its materials move its vertices in the world.
float margin_of(InstanceRecord instance) {
    if (!deforms(DEFORMS_IN_WORLD | DEFORMS_BY_HEIGHT)) return 0.0;
    // One that has just been added has no scale yet.
    float scale = sqrt(dot(instance.rows[0].xyz, instance.rows[0].xyz) + dot(instance.rows[1].xyz, instance.rows[1].xyz) + dot(instance.rows[2].xyz, instance.rows[2].xyz));
    Freedom freedom = freedom_of(NO_INDEX, instance, leeway_of(instance));
    return freedom.leeway.offset + most_lift(freedom) * scale;
}

// `box` is on its grid, and posed.
void mark_stale(uint face_count, InstanceRecord instance, Box box) {
    if ((instance.materials & INSTANCE_NO_SHADOW) != 0) return;
    Placement placement = place(drawn_view, instance);
    mat3 m = placement.world_from_grid;
    mark_stale(face_count, to_world(placement, box.center), mat3(m[0] * box.reach.x, m[1] * box.reach.y, m[2] * box.reach.z), margin_of(instance));
}
