// glTF's metallic-roughness model: GGX with height-correlated masking, over a Lambertian base.

const float DIELECTRIC_REFLECTANCE = 0.04;

vec3 reflectance_head_on(Surface surface) { return mix(vec3(DIELECTRIC_REFLECTANCE), surface.base_color, surface.metallic); }

// Schlick's weight of the reflectance at a grazing angle.
float fresnel_weight(float cosine) {
    float rest = clamp(1.0 - cosine, 0.0, 1.0), squared = rest * rest;
    return squared * squared * rest;
}

// The radiance toward the eye, from a distant light that would make a white surface facing it 1.
vec3 reflect_light(Surface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize_or(to_eye + to_light, surface.normal);
    float n_l = max(dot(surface.normal, to_light), 0.0);
    float n_v = max(dot(surface.normal, to_eye), 1e-4);
    float n_h = clamp(dot(surface.normal, halfway), 0.0, 1.0);
    // The sun has a size, so even a mirror spreads it.
    float alpha = max(surface.roughness * surface.roughness, 0.005), alpha_2 = alpha * alpha;

    float lobe = n_h * n_h * (alpha_2 - 1.0) + 1.0;
    float distribution = alpha_2 / (lobe * lobe);
    float masking = 0.5 / (n_l * sqrt(mix(n_v * n_v, 1.0, alpha_2)) + n_v * sqrt(mix(n_l * n_l, 1.0, alpha_2)));
    float grazing = fresnel_weight(dot(to_eye, halfway));
    vec3 specular = mix(reflectance_head_on(surface), vec3(1.0), grazing) * (distribution * masking);
    vec3 diffuse = surface.base_color * ((1.0 - surface.metallic) * (1.0 - DIELECTRIC_REFLECTANCE) * (1.0 - grazing));
    return (diffuse + specular) * n_l;
}

// The share of light from all around that is reflected specularly. A rough surface shows its microfacets at
// many angles, so it gains less toward the rim, and loses some light between them.
vec3 specular_albedo(Surface surface, float n_v) {
    vec3 head_on = reflectance_head_on(surface);
    vec3 rim = max(vec3(1.0 - surface.roughness), head_on);
    return mix(head_on, rim, fresnel_weight(n_v)) * (1.0 - 0.35 * surface.roughness * surface.roughness);
}
