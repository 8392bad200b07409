#version 460
// Draws one inspection view into a panel: the whole picture, or a part of it for the overview.
#include "shared/prelude.glsl"
#include "shade/lit_pixel.glsl"
#include "shade/palette.glsl"
#include "shade/texture_views.glsl"

layout(local_size_x = 8, local_size_y = 16) in;

readonly buffer Overdraw { uint overdraw[]; };
writeonly uniform image2D picture;

// For the overview's lit panel.
layout(constant_id = 3) const bool IS_LIT = false;

layout(push_constant) uniform Constants {
    ivec2 panel_corner;
    ivec2 panel_size;
    uint show;
    // The alpha where nothing was hit.
    float empty_alpha;
};

vec3 depth_color(float depth) {
    if (shading.is_linear != 0) return vec3(along_axis(depth));
    vec2 range = shading.distance_range;
    return vec3(mix(1.0, 0.1, clamp(log2(along_axis(depth) / range.x) / log2(range.y / range.x), 0.0, 1.0)));
}

vec3 uv_color(Hit hit) {
    if (!has_stream(hit.piece.cluster.record, STREAM_UV0)) return vec3(0.0, 0.0, 0.5);
    return vec3(fract(read_uvs(hit.piece.cluster, hit.corners, 0) * source_weights(hit)), 0.0);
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
    float error = error_in_pixels(view, hit.placement, hit.piece.cluster.record.error, hit.piece.cluster.record.lod_sphere);
    if (error <= view.error * 1.001) return -1.0;
    return max(log2(error / max(view.error, 0.125)), 0.0) / log2(float(RESIDENCY_HOTTEST_RATIO));
}

// Each page of the sun's maps in a shade of its own, darker in shadow.
vec3 shadow_page_color(ivec2 pixel, float depth) {
    if (shading.has_sun_shadow == 0) return vec3(0.5);
    ShadowFace face = shadow_faces[0];
    vec3 position = position_at(pixel, depth), local = on_axes(face, position);
    uint entry, index = resident_map(face, local, pixel_width(position), entry);
    if (index == NO_INDEX) return vec3(0.5);
    ivec2 page = (ivec2(project(face, shadow_maps[index], local).xy) >> SHADOW_PAGE_SHIFT) + shadow_maps[index].origin;
    vec3 tint = id_color(scramble(scramble(floatBitsToUint(shadow_maps[index].scale)) + page.x) + page.y);
    return mix((entry & ENTRY_DRAWN) != 0 ? vec3(1.0, 0.1, 0.05) : vec3(0.1, 0.9, 0.2), tint, 0.35) * (0.55 + 0.45 * sun_share(pixel));
}

vec3 inspect(View view, ivec2 pixel, uvec2 word, Hit hit, Surface surface) {
    uint cluster_id = hit.piece.cluster.record.id ^ scramble(hit.instance.mesh);
    // Each patch shows as a cluster of its own.
    if (is_patch(hit.piece)) {
        uvec2 corners[3] = patch_of(hit.piece).corners, sum = corners[0] + corners[1] + corners[2];
        cluster_id = scramble(scramble(scramble(cluster_id) + source_triangle(hit.piece, 0)) + sum.x) + sum.y;
    }
    switch (show) {
        case SHOW_BASE_COLOR: return stored_color(surface.base_color);
        case SHOW_NORMAL: return surface.normal * 0.5 + 0.5;
        case SHOW_DEPTH: return depth_color(uintBitsToFloat(word.y));
        case SHOW_UV: return uv_color(hit);
        case SHOW_CLUSTERS: return id_color(cluster_id);
        case SHOW_TRIANGLES: return id_color(scramble(cluster_id) + hit.triangle);
        case SHOW_DENSITY: return density_color(hit);
        case SHOW_INSTANCES: return id_color(instance_of(hit.entry.x));
        case SHOW_LOD: return heat_color(level_of(hit.piece.cluster.record) / shading.highest_level);
        case SHOW_RASTER: return path_color(path_of(hit.entry));
        case SHOW_RESIDENCY:
            return residency_color(missing_detail(view, hit)) * (0.6 + 0.4 * abs(dot(surface.normal, normalize(pixel_ray(view, pixel)))));
        case SHOW_ROUGHNESS: return vec3(surface.roughness);
        case SHOW_METALLIC: return vec3(surface.metallic);
        case SHOW_OCCLUSION: return vec3(surface.occlusion);
        case SHOW_SHADOW: return vec3(sun_share(pixel));
        case SHOW_SHADOW_PAGES: return shadow_page_color(pixel, uintBitsToFloat(word.y));
        case SHOW_AMBIENT_OCCLUSION: return vec3(ambient_share(pixel));
        case SHOW_LIGHTS: return heat_color(float(count_lights(pixel)) / HOTTEST_LIGHTS);
        case SHOW_COST:
            return shading.is_linear != 0 ? vec3(surface.samples) : heat_color(log2(max(surface.samples, 1.0)) / log2(float(HOTTEST_SAMPLES)));
        case SHOW_PAGES:
        case SHOW_MIP:
        case SHOW_TEXEL_DENSITY:
        case SHOW_TEXTURE_RESIDENCY: return texture_color(open_facet(hit), pixel, show, surface.base_color);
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
    if (IS_LIT) {
        color = to_stage(STAGE_STORED, lit_pixel(pixel, word), pixel);
    } else if (word.y != 0) {
        Hit hit = find_hit(view, pixel, word.x);
        color = vec4(inspect(view, pixel, word, hit, seen_surface(pixel, word.x, -pixel_ray(view, pixel))), 1.0);
    }
    imageStore(picture, panel_corner + in_panel, color);
}
