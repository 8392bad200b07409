// Bumps as slopes, and the ways of joining two bumpy normals.
//
// A slope is the vector along the surface that, added to its unit normal, points the way that the bump faces: the
// negative of the surface gradient. Slopes of any projection can be weighed and summed, and a flat map has none.
// (Mikkelsen, "Surface Gradient-Based Bump Mapping Framework", 2020.)
#ifndef NORMAL_BLEND_GLSL
#define NORMAL_BLEND_GLSL

const float STEEPEST_SLOPE = 128.0;

// Along the right and the top of the image, for a tangent-space normal.
vec2 slope_of(vec3 bump) { return bump.xy / max(bump.z, max(max_of(abs(bump.xy)) / STEEPEST_SLOPE, 1e-6)); }

// For a unit direction in the world.
vec3 slope_toward(vec3 direction, vec3 normal) {
    float height = dot(direction, normal);
    return (direction - normal * height) / max(height, 1.0 / STEEPEST_SLOPE);
}

// Puts the unit normal `detail` on `base`, on a surface whose own is `normal`. No form here depends on how x and y are
// turned about z, so none needs tangents. (Barre-Brisebois and Hill, "Blending in Detail", 2012.)
// `share` matters only to a lerp: the others do nothing where the detail is flat.
vec3 blend_normals(uint blend, vec3 normal, vec3 base, vec3 detail, float share) {
    float base_z = dot(base, normal), detail_z = dot(detail, normal);
    vec3 base_xy = base - normal * base_z, detail_xy = detail - normal * detail_z;
    vec3 sum = mix(base, detail, 0.5 * share);
    if (blend == NORMALS_REORIENTED) {
        vec3 halfway = base + normal, mirrored = normal * detail_z - detail_xy;
        sum = halfway * dot(halfway, mirrored) - mirrored * (1.0 + base_z);
    }
    if (blend == NORMALS_WHITEOUT) sum = base_xy + detail_xy + normal * (base_z * detail_z);
    if (blend == NORMALS_PARTIAL_DERIVATIVES) sum = base_xy * detail_z + detail_xy * base_z + normal * (base_z * detail_z);
    return normalize_or(sum, normal);
}

#endif
