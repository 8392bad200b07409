#version 460
// Draws one inspection view into a panel: the whole picture, or a part of it for the overview.
#include "shared/prelude.glsl"
#include "shade/lighting.glsl"
#include "shade/palette.glsl"
#include "shade/texture_views.glsl"

layout(local_size_x = 8, local_size_y = 16) in;

readonly buffer Visibility { uvec2 visibility[]; };
readonly buffer Overdraw { uint overdraw[]; };
writeonly uniform image2D picture;

layout(push_constant) uniform Constants {
    ivec2 panel_corner;
    ivec2 panel_size;
    uint show;
    // The alpha where nothing was hit.
    float empty_alpha;
};

vec3 depth_color(float depth) {
    vec4 terms = shading.distance_from_depth;
    float along_axis = (terms.x * depth + terms.y) / (terms.z * depth + terms.w);
    if (shading.is_linear != 0) return vec3(along_axis);
    vec2 range = shading.distance_range;
    return vec3(mix(1.0, 0.1, clamp(log2(along_axis / range.x) / log2(range.y / range.x), 0.0, 1.0)));
}

vec3 uv_color(Hit hit) {
    if (!has_stream(hit.cluster.record, STREAM_UV0)) return vec3(0.0, 0.0, 0.5);
    return vec3(fract(read_uvs(hit.cluster, hit.corners, 0) * hit.barycentrics), 0.0);
}

vec3 density_color(Hit hit) {
    mat3x4 clip = hit.clip_positions;
    if (min(min(clip[0].w, clip[1].w), clip[2].w) <= 0.0) return heat_color(0.0);
    vec2 first = clip[0].xy / clip[0].w;
    float pixels = 0.5 * abs(cross_2d(clip[1].xy / clip[1].w - first, clip[2].xy / clip[2].w - first));
    return heat_color(1.0 - log2(max(pixels, 1.0)) / log2(float(DENSITY_COLDEST_PIXELS)));
}

// Negative where the cluster has the detail that was asked for.
float missing_detail(View view, Hit hit) {
    float error = error_in_pixels(view, hit.placement, hit.cluster.record.error, hit.cluster.record.lod_sphere);
    if (error <= view.error * 1.001) return -1.0;
    return max(log2(error / max(view.error, 0.125)), 0.0) / log2(float(RESIDENCY_HOTTEST_RATIO));
}

vec3 inspect(View view, ivec2 pixel, uvec2 word, Hit hit, Surface surface) {
    uint cluster_id = hit.cluster.record.id ^ scramble(hit.instance.mesh);
    switch (show) {
        case SHOW_BASE_COLOR: return stored_color(surface.base_color);
        case SHOW_NORMAL: return surface.normal * 0.5 + 0.5;
        case SHOW_DEPTH: return depth_color(uintBitsToFloat(word.y));
        case SHOW_UV: return uv_color(hit);
        case SHOW_CLUSTERS: return id_color(cluster_id);
        case SHOW_TRIANGLES: return id_color(scramble(cluster_id) + hit.triangle);
        case SHOW_DENSITY: return density_color(hit);
        case SHOW_INSTANCES: return id_color(instance_of(hit.entry.x));
        case SHOW_LOD: return heat_color(level_of(hit.cluster.record) / shading.highest_level);
        case SHOW_RASTER: return path_color(path_of(hit.entry));
        case SHOW_RESIDENCY:
            return residency_color(missing_detail(view, hit)) * (0.6 + 0.4 * abs(dot(surface.normal, normalize(pixel_ray(view, pixel)))));
        case SHOW_ROUGHNESS: return vec3(surface.roughness);
        case SHOW_METALLIC: return vec3(surface.metallic);
        case SHOW_OCCLUSION: return vec3(surface.occlusion);
        case SHOW_PAGES:
        case SHOW_MIP:
        case SHOW_TEXTURE_RESIDENCY: return texture_color(open_facet(hit), show, surface.base_color);
        default: return heat_color(float(overdraw[pixel_index(view.size.x, pixel)] - 1) / (OVERDRAW_HOTTEST_WRITES - 1));
    }
}

void main() {
    View view = drawn_view;
    ivec2 in_panel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(in_panel, panel_size))) return;
    ivec2 pixel = (2 * in_panel + 1) * view.size / (2 * panel_size);
    uvec2 word = visibility[pixel_index(view.size.x, pixel)];

    vec4 color = vec4(0.0, 0.0, 0.0, empty_alpha);
    vec3 ray = pixel_ray(view, pixel);
    if (word.y != 0) {
        Hit hit = find_hit(view, pixel, word.x);
        Surface surface = find_surface(open_facet(hit), -ray);
        color = vec4(show == SHOW_LIT ? lit_surface(surface, -ray) : inspect(view, pixel, word, hit, surface), 1.0);
    } else if (show == SHOW_LIT) {
        color = vec4(expose(background(ray)), 1.0);
    }
    imageStore(picture, panel_corner + in_panel, color);
}
