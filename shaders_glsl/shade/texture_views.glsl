// The inspection views of virtual textures.
#include "material/runtime_pages.glsl"

// A surface without a map, or in a gap of a UDIM set.
const vec3 UNMAPPED = vec3(0.35);

// What a pixel reads of a texture.
struct Reading {
    float lod;
    int level;
    // In texels of that level: its place in its page, and the page's side.
    vec2 in_page;
    float side;
    // Those of the finest level along a unit of the world.
    float texels;
};

vec3 missing_color(float levels) { return residency_color(levels > 0.0 ? levels / log2(float(RESIDENCY_HOTTEST_RATIO)) : -1.0); }

vec3 reading_color(Reading reading, uint show, vec3 base_color) {
    float texels = ldexp(reading.texels, -reading.level), texels_a_pixel = min(exp2(reading.lod - reading.level), 2.0);
    if (show == SHOW_TEXEL_DENSITY) return shading.is_linear != 0 ? vec3(texels) : heat_color(log2(max(texels, 1.0)) / log2(float(HOTTEST_TEXELS)));
    if (show == SHOW_TEXTURE_RESIDENCY) return missing_color(reading.level - floor(reading.lod));
    vec2 to_edge = min(abs(reading.in_page), abs(reading.side - reading.in_page));
    bool is_marked = show == SHOW_MIP || min(to_edge.x, to_edge.y) < 1.5 * texels_a_pixel;
    return is_marked ? heat_color(float(reading.level) / HOTTEST_MIP) : srgb_from_linear(base_color) * 0.7;
}

// The pages and the mip are those of the material's first map, and what is missing is the worst of all its maps.
vec3 texture_color(Facet facet, ivec2 pixel, uint show, vec3 base_color) {
    float missing = -1.0, depth = depth_at(pixel);
    mat2x3 steps = steps_along(normal_at(pixel, depth), depth, -pixel_ray(drawn_view, pixel));
    uint bin = facet.features >> FEATURE_VARIANT_SHIFT;
    if (bin == BIN_GENTLE) {
        vec3 position = position_at(pixel, depth);
        Plot plot = find_ground_plot(materials[facet.material].landscape, position, steps, pixel_width(position));
        uint entries[PLANE_COUNT];
        int level = find_resident(plot, 1u << PLANE_COLOR, int(biased_lod(plot)), entries);
        return reading_color(Reading(plot.lod, level, in_page(plot, level), 1 << RUNTIME.page_shift, RUNTIME.rate), show, base_color);
    }
    for (uint left = sampled_maps(facet); left != 0; left &= left - 1) {
        MapRecord map = maps[facet.first_map + findLSB(left)];
        Coordinates at = find_coordinates(facet, map);
        Footprint footprint = find_footprint(map, at);
        if (footprint.tile.size.x == 0) continue;
        uint entries[SLOT_COUNT];
        Spot found = find_resident(PLAIN_READER, facet.first_map, maps_like(map), footprint, int(biased_lod(footprint)), entries);
        missing = max(missing, found.level - floor(footprint.lod));
        if (show == SHOW_TEXTURE_RESIDENCY) continue;
        vec2 middle = (found.first + found.stride * 0.5 * (footprint.taps - 1)) / texturing.pool_texel, size = vec2(footprint.tile.size);
        float texels = sqrt(abs(determinant(mat2(map.axes) * at.steps)) * size.x * size.y / length(cross(steps[0], steps[1])));
        return reading_color(Reading(footprint.lod, found.level, middle, 1 << page_shift(footprint.tile), texels), show, base_color);
    }
    return missing < 0.0 ? UNMAPPED : missing_color(missing);
}
