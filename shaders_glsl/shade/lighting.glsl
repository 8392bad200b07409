// The sun and the sky, as light and as background, and the way from radiance to a stored pixel.
#include "material/surface.glsl"
#include "material/metallic_roughness.glsl"

readonly buffer ShadingSetup { Shading shading; };

const vec3 ZENITH = vec3(0.13, 0.26, 0.56);
const vec3 HORIZON = vec3(0.62, 0.68, 0.76);
// The mean of the sky over a level surface.
const vec3 SKY_MEAN = vec3(0.23, 0.32, 0.50);
const vec3 GROUND_ALBEDO = vec3(0.22, 0.19, 0.16);

// An endless plain below the horizon, which bounces sun and sky back up.
vec3 ground_radiance() {
    return GROUND_ALBEDO * (SKY_MEAN * shading.sky_intensity + shading.sun_color * max(shading.sun_direction.y, 0.0));
}

// The radiance that a white diffuse surface takes from sky and ground.
vec3 sky_diffuse(vec3 normal) { return mix(ground_radiance(), SKY_MEAN * shading.sky_intensity, normal.y * 0.5 + 0.5); }

// Sky and ground in one direction, without the sun's disc.
vec3 sky_radiance(vec3 direction) {
    float haze = exp2(-abs(direction.y) * (direction.y > 0.0 ? 6.0 : 14.0));
    vec3 clear = direction.y > 0.0 ? ZENITH * shading.sky_intensity : ground_radiance();
    float glow = 0.25 * exp2(14.0 * (dot(direction, shading.sun_direction) - 1.0));
    return mix(clear, HORIZON * shading.sky_intensity, haze) + shading.sun_color * (glow * shading.sky_intensity);
}

vec3 background(vec3 direction) {
    const float SUN_RADIUS = 0.0047;
    float disc = 1.0 - smoothstep(SUN_RADIUS, 2.0 * SUN_RADIUS, distance(direction, shading.sun_direction));
    return sky_radiance(direction) + shading.sun_color * (direction.y > 0.0 ? 40.0 * disc : 0.0);
}

vec3 light_surface(Surface surface, vec3 to_eye) {
    vec3 mirrored = reflect(-to_eye, surface.normal);
    // A rough lobe leans toward the normal, and sees the sky blurred.
    vec3 blurred = sky_diffuse(mix(mirrored, surface.normal, surface.roughness * surface.roughness));
    vec3 reflected = mix(sky_radiance(mirrored), blurred, smoothstep(0.0, 0.8, surface.roughness));
    vec3 specular = specular_albedo(surface, abs(dot(surface.normal, to_eye)));
    vec3 diffuse = surface.base_color * (1.0 - surface.metallic) * (1.0 - specular);
    vec3 from_sky = specular * reflected + diffuse * sky_diffuse(surface.normal);
    return from_sky + shading.sun_color * reflect_light(surface, to_eye, shading.sun_direction) + surface.emissive;
}

vec3 pixel_ray(View view, ivec2 pixel) {
    vec2 point = from_center(view, pixel);
    return normalize(shading.ray_forward + shading.ray_right * point.x + shading.ray_down * point.y);
}

// The curve of Khronos PBR Neutral: base colours come through unchanged, and highlights roll off to white.
vec3 tone_map(vec3 color) {
    const float KNEE = 0.76, DESATURATION = 0.15;
    float darkest = min(min_of(color), 2.0 * DIELECTRIC_REFLECTANCE);
    color -= darkest - darkest * darkest / (4.0 * DIELECTRIC_REFLECTANCE);
    float peak = max_of(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// The finished colour of a pixel whose visibility word is `word`.
vec3 lit_pixel(View view, ivec2 pixel, uvec2 word) {
    vec3 ray = pixel_ray(view, pixel);
    vec3 radiance = word.y == 0 ? background(ray) : light_surface(find_surface(find_hit(view, pixel, word.x), -ray), -ray);
    radiance = min(radiance * shading.exposure, 1e30);
    return shading.is_linear != 0 ? radiance : srgb_from_linear(tone_map(radiance));
}
