// One layer of a composed material, with all its projections, and the detail over it.
#include "material/height.glsl"

// The slope that a normal map in object or world space gives.
vec3 direction_slope(Locus locus, uint layer) {
    vec3 direction = sample_by_uvs(locus, LAYER.direction_map, 1).rgb * 2.0 - 1.0;
    if (is_in_object_space(LAYER.flags)) {
        Placement placement = place(drawn_view, instances[locus.instance]);
        direction = direction * grid_from_world(placement) * placement.scale;
    }
    // From behind, the normal has been turned over.
    direction = normalize_or(dot(direction, locus.normal) < 0.0 ? -direction : direction, locus.normal);
    return slope_toward(direction, locus.normal) * LAYER.direction_scale;
}

// What one layer is, or several together.
struct Coat {
    vec4 color;
    // Roughness, metal, occlusion and height.
    vec4 values;
    vec3 slope;
};

struct Gloss {
    vec3 emissive;
    // The colour, and the strength.
    vec4 specular;
};

void add_gloss(Surface part, float weight, inout Gloss sum) {
    sum.emissive += part.emissive * weight;
    sum.specular += vec4(part.specular_color, part.specular) * weight;
}

// A layer's height is sampled along with its other maps, since a look-up of its own would cost nearly as much as all those.
Reader layer_reader(float noise) { return dithering_reader(SCENE_TRAITS & USUAL_MAPS | (uses(TECHNIQUE_HEIGHT_BLEND) ? EXTRA_MAP : 0), HEIGHT_POOLS, noise); }

Reader detail_reader(float noise) {
    const uint POOLS = TECHNIQUES >> TECHNIQUE_DETAIL_POOLS_SHIFT & 7;
    return dithering_reader((uses(TECHNIQUE_DETAIL_NORMAL) ? 1u << MAP_NORMAL : 0) | (POOLS != 0 ? EXTRA_MAP : 0), POOLS, noise);
}

Coat sample_layer(Locus locus, uint layer, bool needs_height, out Gloss gloss, inout uint samples) {
    Reader reader = layer_reader(locus.noise);
    uint sampled = LAYER.sampled & (needs_height ? ~0u : USUAL_MAPS);
    Coat coat = Coat(vec4(0.0), vec4(0.0), vec3(0.0));
    gloss = Gloss(vec3(0.0), vec4(0.0));
    ProjectionWalk walk = begin_projections(locus, layer, true);
    for (Projection projection; next_projection(locus, layer, walk, projection);) {
        vec4 texels[SLOT_COUNT] = sample_projected(locus, walk, projection, reader, LAYER.first_map, sampled, true);
        MaterialRecord material = materials[LAYER.material];
        if (has_map(sampled, MAP_NORMAL)) add_slope(walk, projection, texels[MAP_NORMAL].xy, mat2(material.normal_axes), coat.slope);
        if (uses(TECHNIQUE_BUMPS) && (LAYER.flags & LAYER_BUMPS) != 0) add_slope(walk, projection, height_slope(locus, layer, walk, projection), coat.slope), samples += 4;
        Surface part = textured(material, material.features, texels);
        coat.color += vec4(part.base_color, layer == 0 ? texels[MAP_BASE_COLOR].a : 1.0) * projection.weight;
        coat.values += vec4(part.roughness, part.metallic, part.occlusion, texels[MAP_EXTRA].r) * projection.weight;
        add_gloss(part, projection.weight, gloss);
        samples += bitCount(sampled);
        // Saying so frees the walk's registers.
        if (DRAWS_LOTS) break;
    }
    coat.slope = slope_in_world(locus, walk, coat.slope);
    if (uses(TECHNIQUE_DIRECTION_MAP) && LAYER.direction_map != NO_INDEX) coat.slope = direction_slope(locus, layer), samples++;
    return coat;
}

// It fades by `distance`. `mean` has a texel that is known already, and in w the share that this stands for.
void add_detail(Locus locus, float distance, vec4 mean, inout vec3 base_color, inout vec3 normal, inout uint samples) {
    DetailRecord detail = recipes[locus.recipe].detail;
    float strength = faded(detail.fade, distance);
    if (strength == 0.0) return;
    Reader reader = detail_reader(locus.noise);
    vec3 color = mean.rgb * mean.w, slope = vec3(0.0);
    if (mean.w < 1.0) {
        ProjectionWalk walk = begin_projections(locus, 0, false);
        for (Projection projection; next_projection(locus, 0, walk, projection);) {
            vec4 texels[SLOT_COUNT] = sample_projected(locus, walk, projection, reader, detail.first_map, detail.sampled, false);
            projection.weight *= 1.0 - mean.w, samples += bitCount(detail.sampled);
            color += texels[MAP_EXTRA].rgb * projection.weight;
            add_slope(walk, projection, texels[MAP_NORMAL].xy, mat2(detail.normal_axes), slope);
            if (DRAWS_LOTS) break;
        }
        slope = slope_in_world(locus, walk, slope);
    }
    if ((detail.sampled & reader.slots & EXTRA_MAP) != 0) {
        if (pool_among(reader.extra_pools, maps[detail.first_map + MAP_EXTRA]) != POOL_BC7) color = color.rrr;
        // So that 128 of 255 changes nothing.
        vec3 twice = mix(vec3(1.0), color * (255.0 / 128.0), detail.color_strength * strength);
        base_color = mix(base_color * twice, 1.0 - (1.0 - base_color) * (2.0 - twice), greaterThan(base_color * detail.is_overlay, vec3(0.5)));
    }
    if ((detail.sampled & reader.slots & 1u << MAP_NORMAL) != 0) {
        vec3 fine = normalize(locus.normal + slope * strength);
        normal = blend_normals(detail.normal_blend, locus.normal, normal, fine, strength);
    }
}
