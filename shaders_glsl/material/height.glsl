// A displaced material's height at a locus, and the slopes that it gives a layer which has no normal map.
#ifndef HEIGHT_GLSL
#define HEIGHT_GLSL

#include "material/projection.glsl"
#include "material/masks.glsl"

// In one projection of a layer that has a height map.
float sample_height(Locus locus, uint layer, ProjectionWalk walk, Projection projection) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    Footprint footprint = find_footprint(locus, walk, projection, maps[LAYER.first_map + MAP_EXTRA], false);
    sample_and_want(locus, Reader(EXTRA_MAP, HEIGHT_POOLS, false, 0.0), LAYER.first_map, EXTRA_MAP, footprint, texels);
    return texels[MAP_EXTRA].r;
}

float layer_height(Locus locus, uint layer) {
    if ((LAYER.flags & LAYER_HAS_HEIGHT) == 0) return 0.5;
    float height = 0.0;
    ProjectionWalk walk = begin_projections(locus, layer, true);
    for (Projection projection; next_projection(locus, layer, walk, projection);) height += sample_height(locus, layer, walk, projection) * projection.weight;
    return height;
}

// The layers' heights are blended as their colours are.
float find_height(Locus locus, vec4 color, uint paint_count) {
    uint samples = 0;
    vec4 masks = uses(TECHNIQUE_LAYERS) ? layer_masks(locus, color, paint_count, samples) : vec4(1.0, 0.0, 0.0, 0.0);
    float height = 0.0, widening = uses(TECHNIQUE_HEIGHT_BLEND) ? find_variation(locus).y : 1.0;
    for (uint left = shown_layers(masks); left != 0; left &= left - 1) {
        uint layer = findLSB(left);
        float own = layer_height(locus, layer), mask = dot(masks, vec4(equal(uvec4(layer), uvec4(0, 1, 2, 3))));
        height = mix(height, own, layer_share(locus, layer, vec2(height, own), mask, widening));
    }
    return clamp(height, 0.0, 1.0);
}

// Along the right and the top of the image. It compares heights a texel apart, or a pixel where that is more.
vec2 height_slope(Locus locus, uint layer, ProjectionWalk walk, Projection projection) {
    MapRecord map = maps[LAYER.first_map + MAP_EXTRA];
    InstanceRecord instance = instances[locus.instance];
    MeshRecord mesh = meshes[instance.mesh];
    vec2 texel = 1.0 / max(vec2(length(map.axes.xy), length(map.axes.zw)) * side_of(map), 1e-20), uv = projection.at.uv;
    vec2 apart = max(texel, 0.5 * (abs(projection.at.steps[0]) + abs(projection.at.steps[1]))), rise = vec2(0.0);
    [[dont_unroll]] for (int side = 0; side < 4; side++) {
        vec2 way = vec2(side < 2, side >= 2) * (side % 2 * 2 - 1);
        projection.at.uv = uv + 0.5 * apart * way;
        rise += way * sample_height(locus, layer, walk, projection);
    }
    // How far the projection's coordinates go in a unit of the mesh.
    float rate = is_on_second_set(walk.flags) ? mesh.uv_rates.y : mesh.uv_rates.x;
    if (is_triplanar(walk.flags)) rate = is_in_object_space(walk.flags) ? mesh.grid.w : abs(instance.scale);
    return rotation_by(projection.turn) * (vec2(-rise.x, rise.y) / apart) * (recipes[locus.recipe].displacement.magnitude * rate / mesh.grid.w);
}

#endif
