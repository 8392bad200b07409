// The alpha test, which is the same on every path and in shadows.
#include "material/facet.glsl"
#include "material/virtual_texture.glsl"
#include "material/wanted_pages.glsl"
#ifdef USER_CODE
#include "raster/user_opacity.glsl"
#endif

// What the test needs of a triangle.
struct Cutout {
    mat3x4 clip_positions;
    // As in `Hit`.
    mat3 spread;
    // Without its areas and its directions.
    Facet facet;
    // The least alpha of its map and its vertices that passes.
    float threshold;
    bool is_mask;
#ifdef USER_CODE
    UserCutout user;
#endif
};

float least_alpha(MaterialRecord material, uint blending) {
    const float FAINTEST = 0.5 / 255.0;
    bool is_blended = (material.kinds & 1 << KIND_BLENDED) != 0;
    if (TARGET == TARGET_LAYERS) return is_blended ? FAINTEST : LARGEST_FLOAT;
    if (material.kinds == 1 << KIND_OPAQUE) return 0.0;
    if (!is_blended || blending == BLEND_CUTOFF) return material.alpha_cutoff;
    return blending == BLEND_SOLID ? FAINTEST : (material.features & FEATURE_PROJECTED_ALPHA) != 0 ? LARGEST_FLOAT : COVERING_ALPHA / 255.0;
}

// Returns false if no pixel of it can pass.
bool open_cutout(Draw draw, uint triangle, out Cutout cutout) {
    cutout.facet.material = material_index(draw.instance, read_material_slot(draw.piece, triangle));
    MaterialRecord material = materials[cutout.facet.material];
    float least = least_alpha(material, draw.view.blending);
#ifdef USER_CODE
    // The function takes the opacity into its result, and may raise that.
    if (open_user_cutout(draw, triangle, material, cutout.user)) material.opacity = 1.0;
#endif
    if (least > material.opacity) return false;
    // Interpolation may leave an alpha of 1 a little short.
    cutout.threshold = least / max(material.opacity, 1e-30) * 0.99999;
    cutout.is_mask = (material.kinds & 1 << KIND_BLENDED) == 0;

    OpenCluster cluster = draw.piece.cluster;
    uvec3 drawn = read_triangle(draw.piece, triangle), corners = read_triangle(cluster, source_triangle(draw.piece, triangle));
    cutout.spread = is_patch(draw.piece) ? spread_of(draw.piece, drawn) : mat3(1.0);
    cutout.facet.features = (material.features & FEATURE_PROJECTED_ALPHA) != 0 ? 0 : material.features & 1 << MAP_BASE_COLOR;
    cutout.facet.first_map = material.first_map;
    cutout.facet.first_uvs = read_uvs(cluster, corners, 0);
    cutout.facet.second_uvs = has_second_uvs() ? read_uvs(cluster, corners, 1) : mat3x2(0.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        cutout.clip_positions[corner] = clip_position(draw, drawn[corner]);
        cutout.facet.colors[corner] = has_stream(cluster.record, STREAM_COLORS) ? read_color(cluster, corners[corner]) : WHITE;
    }
    return true;
}

// What fails the test never reaches feedback, so this asks for its own pages.
float sample_alpha(Facet facet, bool is_mask, out bool is_too_coarse) {
    const uint BASE_COLOR = 1 << MAP_BASE_COLOR;
    MapRecord map = maps[facet.first_map + MAP_BASE_COLOR];
    Footprint footprint = find_footprint(map, find_coordinates(facet, map));
    is_too_coarse = false;
    if (footprint.tile.size.x == 0) return 1.0;
    want(BASE_COLOR, facet.first_map, BASE_COLOR, footprint, TARGET == TARGET_SHADOW ? WANT_AHEAD : WANT_RIM);

    // A mask's mips have the right share of texels above the cutoff, which any filter would change.
    int level = int(biased_lod(footprint) + 0.5);
    footprint.is_nearest = footprint.is_nearest || (is_mask && footprint.lod >= 0.5);
    footprint.reach = vec2(0.0);
    uint entry;
    Spot spot = find_resident(map, footprint, level, entry);
    is_too_coarse = spot.level != level;
    return tap(POOL_BC7_SRGB, entry, spot.first).a;
}

// `point` is the pixel, from the view's centre.
bool passes(Cutout cutout, vec2 point, out bool is_too_coarse) {
    is_too_coarse = false;
    if (cutout.threshold == 0.0) return true;
    cutout.facet.areas = areas_at(cutout.clip_positions, point);
    if (deforms(DEFORMS_BY_HEIGHT)) cutout.facet.areas = cutout.spread * cutout.facet.areas;
    float alpha = vertex_alpha(cutout.facet, barycentrics_of(cutout.facet.areas[0]));
    if (has_map(cutout.facet.features, MAP_BASE_COLOR)) alpha *= sample_alpha(cutout.facet, cutout.is_mask, is_too_coarse);
#ifdef USER_CODE
    if (cutout.user.shader != 0) alpha = user_alpha(cutout.user, cutout.facet.areas, alpha, is_too_coarse);
#endif
    return alpha >= cutout.threshold;
}
