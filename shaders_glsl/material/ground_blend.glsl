// Fades a surface into the ground under it.
//
// No read here follows an early return: lavapipe 26.2 then loses the texture if all lanes have returned, and crashes.

// `gap` is the height above the ground of the texture at `below`, before that is displaced.
void take_on_ground(Locus locus, uint below, float gap, float strength, inout Surface surface) {
    GroundBlendRecord blend = recipes[locus.recipe].ground;
    // The ground is folded up the object's side, where a look from above would give streaks.
    Whereabouts at = whereabouts_of(locus.position - locus.normal * max(gap, 0.0));
    uint place = find_runtime(blend.surface, at);
    if (has_plane(place, SURFACE_PLANES | YCOCG_PLANES)) {
        Soil soil = read_soil(place, at, pixel_width(locus.position), SURFACE_PLANES | YCOCG_PLANES | 1u << PLANE_RELIEF, locus.urgency);
        float width = blend.width * (1.0 - 0.95 * blend.noise * world_noise(locus.position, 1.5 / blend.width, 0x501).x);
        float share = strength * (1.0 - smoothstep(0.0, width, gap - (place == below ? lift_of(place, soil) : 0.0)));
        surface.samples += bitCount(texturing.runtime[place].planes);
        surface.base_color = mix(surface.base_color, soil.color, share);
        surface.emissive *= 1.0 - share, surface.metallic *= 1.0 - share;
        if (!has_plane(place, 1u << PLANE_NORMAL)) share = 0.0;
        surface.normal = normalize_or(mix(surface.normal, soil.normal, share * blend.normal), surface.normal);
        surface.roughness = mix(surface.roughness, soil.roughness, share), surface.occlusion = mix(surface.occlusion, soil.occlusion, share);
        surface.specular = mix(surface.specular, soil.specular, share), surface.specular_color = mix(surface.specular_color, vec3(1.0), share);
    }
}

void blend_into_ground(Locus locus, inout Surface surface) {
    // A blend that is thinner than a pixel is not worth its reads.
    float width = recipes[locus.recipe].ground.width, pixel = pixel_width(locus.position), strength = clamp(2.0 * width / pixel - 1.0, 0.0, 1.0);
    Whereabouts at = whereabouts_of(locus.position);
    uint below = strength > 0.0 ? find_runtime(recipes[locus.recipe].ground.height, at) : NO_INDEX;
    if (is_of_landscape(below) || has_plane(below, 1u << PLANE_HEIGHT)) {
        float gap = world_height(locus.position);
        if (is_of_landscape(below)) gap -= read_landscape(below, at, pixel, locus.urgency).w;
        else gap -= read_soil(below, at, pixel, 1u << PLANE_HEIGHT, locus.urgency).height;
        surface.samples++;
        if (gap <= width + max_of(abs(texturing.runtime[below].relief))) take_on_ground(locus, below, gap, strength, surface);
    }
}
