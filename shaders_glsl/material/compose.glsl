// From a facet to the surface of a composed material: parallax, then the layers that show, then detail and variation.
#include "material/surface.glsl"
#include "material/parallax.glsl"
#include "material/coat.glsl"
#include "material/ground_blend.glsl"
#ifdef USER_CODE
#include "material/user_surface.glsl"
#endif

const uint GLOSS_AND_GLOW_MAPS = 1 << MAP_EMISSIVE | 1 << MAP_SPECULAR | 1 << MAP_SPECULAR_COLOR;

// How far the triangle has been displaced, in the world.
vec3 lift_of(uint triangle_id) {
    uvec2 entry = visible[visible_index_of(triangle_id)];
    Piece piece = open_piece(entry);
    if (!is_displaced(piece)) return vec3(0.0);
    InstanceRecord instance = instances[instance_of(entry.x)];
    uvec3 slots = piece.drawn + read_triangle(piece, triangle_of(triangle_id));
    vec3 sum = unpack_lift(shapes[slots.x].w) + unpack_lift(shapes[slots.y].w) + unpack_lift(shapes[slots.z].w);
    return place(drawn_view, instance).world_from_grid * sum * (max_of(abs(leeway_of(instance).lift)) / (3.0 * meshes[instance.mesh].grid.w));
}

// `word` is as in the visibility buffer.
Locus find_locus(Composing composing, Facet facet, ivec2 pixel, uvec2 word, vec3 to_eye) {
    Locus locus;
    vec3 weights = barycentrics_of(facet.areas[0]), normal = facet.normals * weights, tangent = facet.tangents * weights;
    locus.recipe = materials[facet.material].recipe;
    locus.instance = instance_of(visible[visible_index_of(word.x)].x);
    // Parallax measures the relief by the UVs' true steps.
    bool has_islands = !uses(TECHNIQUE_PARALLAX) && (facet.features & FEATURE_SMALL_ISLANDS) != 0 && sampled_maps(facet) != 0;
    if (!has_islands) facet.features &= ~FEATURE_SMALL_ISLANDS;
    locus.first_uvs = find_coordinates(facet, false, has_islands ? side_of(maps[facet.first_map + findLSB(facet.features)]) : 0.0);
    locus.second_uvs = find_coordinates(facet, true, 0.0);
    locus.normal = normalize_or(normal, to_eye);
    locus.tangents = mat2x3(tangent * inversesqrt(max(dot(normal, normal), 1e-30)), cross(locus.normal, tangent) * facet.handedness);
    locus.position = position_at(pixel, uintBitsToFloat(word.y));
    // Colours are read where the height was.
    if (uses(TECHNIQUE_DISPLACEMENT)) locus.position -= lift_of(word.x);
    locus.steps = steps_along(locus.normal, uintBitsToFloat(word.y), to_eye);
    locus.effort = composing.effort;
    locus.urgency = urgency_of(composing, pixel);
    locus.noise = frame_noise(pixel);
    return locus;
}

// At half precision, what lies below holds few registers while the next layer is sampled.
uvec2 halved(vec4 values) { return uvec2(packHalf2x16(values.xy), packHalf2x16(values.zw)); }
vec4 widened(uvec2 halves) { return vec4(unpackHalf2x16(halves.x), unpackHalf2x16(halves.y)); }

float of_layer(uvec2 halves, uint layer) { return unpackHalf2x16((layer < 2 ? halves.x : halves.y) >> layer % 2 * 16).x; }

// Lays each layer that has any mask on those below it. `widening` multiplies the widths of the blends.
Coat stack_layers(Locus locus, uvec2 masks, float widening, out Gloss gloss, inout uint samples) {
    uint shown = shown_layers(widened(masks));
    uvec2 shares = uvec2(0), color = uvec2(0), values = uvec2(0), slope = uvec2(0);
    gloss = Gloss(vec3(0.0), vec4(0.0));
    // Each pixel takes its own layers in turn, so neighbours that show different ones still work in step.
    for (uint left = shown; left != 0; left &= left - 1) {
        uint layer = findLSB(left);
        Gloss own;
        Coat coat = sample_layer(locus, layer, bitCount(shown) > 1, own, samples);
        float share = layer_share(locus, layer, vec2(widened(values).w, coat.values.w), of_layer(masks, layer), widening);
        color = halved(mix(widened(color), coat.color, share));
        values = halved(mix(widened(values), coat.values, share));
        slope = halved(mix(widened(slope), vec4(coat.slope, 0.0), share));
        shares = halved(mix(widened(shares), vec4(equal(uvec4(layer), uvec4(0, 1, 2, 3))), share));
        if (has_trait(GLOSS_AND_GLOW_MAPS)) gloss = Gloss(mix(gloss.emissive, own.emissive, share), mix(gloss.specular, own.specular, share));
    }
    // Without their maps, these hold no registers until now.
    for (uint left = has_trait(GLOSS_AND_GLOW_MAPS) ? 0 : shown; left != 0; left &= left - 1) {
        uint layer = findLSB(left);
        add_gloss(textured(materials[LAYER.material], 0, neutral_texels()), of_layer(shares, layer), gloss);
    }
    return Coat(widened(color), widened(values), widened(slope).xyz);
}

// `sun` is the share of the sun's light that the relief lets by.
Surface compose(Composing composing, Facet facet, ivec2 pixel, uvec2 word, vec3 to_eye, out float sun) {
    Locus locus = find_locus(composing, facet, pixel, word, to_eye);
    vec3 weights = barycentrics_of(facet.areas[0]);
    vec4 color = vec4(vertex_color(facet, weights), vertex_alpha(facet, weights));
    uint samples = 0;
    vec2 relief = vec2(0.0, 1.0);
    vec4 masks = vec4(1.0, 0.0, 0.0, 0.0);
    // Masks lie on the relief. Those of layers that fill it are read at the mesh first, since they decide its depth.
    vec3 fills = uses(TECHNIQUE_PARALLAX) && uses(TECHNIQUE_LAYERS) ? recipes[locus.recipe].fills : vec3(0.0);
    [[dont_unroll]] for (bool is_last = fills == vec3(0.0);; is_last = true) {
        if (uses(TECHNIQUE_PARALLAX) && is_last) relief = apply_parallax(locus, to_eye, 1.0 - smoothstep(0.5, 1.0, max_of(masks.yzw * fills)), samples);
        if (uses(TECHNIQUE_LAYERS)) masks = layer_masks(locus, color, composing.paint_count, samples);
        if (is_last || max_of(masks.yzw * fills) == 1.0) break;
    }
    vec2 variation = find_variation(locus);
    uvec2 tint = halved((recipes[locus.recipe].is_tinted != 0 ? color : vec4(1.0)) * vec4(variation.xxx, 1.0));

    Gloss gloss;
    Coat coat = uses(TECHNIQUE_LAYERS) ? stack_layers(locus, halved(masks), variation.y, gloss, samples) : sample_layer(locus, 0, false, gloss, samples);
    vec3 normal = normalize_or(locus.normal + coat.slope, locus.normal), base_color = coat.color.rgb;
    if (uses(TECHNIQUE_DETAIL)) add_detail(locus, distance_of(locus.position) / locus.effort, vec4(0.0), base_color, normal, samples);
    color = vec4(base_color, coat.color.a * materials[facet.material].opacity) * widened(tint);
    sun = relief.y;
    Surface surface = Surface(normal, locus.normal, min(color.rgb, 1.0), coat.values.y, coat.values.x, gloss.emissive, coat.values.z, gloss.specular.a,
                              gloss.specular.rgb, color.a, has_trait(TRAIT_TRANSLUCENT) ? materials[facet.material].translucency : 0.0,
                              (facet.features & FEATURE_UNLIT) != 0, (facet.features & FEATURE_NO_DECALS) == 0, relief.x, samples);
    if (uses(TECHNIQUE_GROUND_BLEND)) blend_into_ground(locus, surface);
#ifdef USER_CODE
    apply_user_shader(locus, facet, pixel, word.x, to_eye, surface);
#endif
    return surface;
}
