#version 460
// The rasteriser for points and lines, which have their size in pixels: a workgroup for each cluster, a thread for each mark.
#include "shared/prelude.glsl"
#include "raster/draw.glsl"
#include "raster/write_pixel.glsl"

layout(local_size_x = CLUSTER_MAX_TRIANGLES) in;

layout(push_constant) uniform Constants {
    float point_size;
    float line_width;
};

// In pixels from the picture's corner, with its depth.
vec3 on_screen(View view, vec4 clip) { return clip.xyz / clip.w + vec3(view.center, 0.0); }

void plot(View view, ivec2 pixel, float depth, uint triangle_id) {
    if (all(lessThan(uvec2(pixel), uvec2(view.size)))) write_pixel(pixel_index(view.size.x, pixel), max(depth, 1e-37), triangle_id);
}

// A disc, which always covers the pixel that it lies in.
void draw_point(View view, vec3 point, uint triangle_id) {
    float radius = 0.5 * point_size;
    ivec2 first = ivec2(floor(point.xy - radius)), last = ivec2(floor(point.xy + radius));
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            if (distance(vec2(x, y) + 0.5, point.xy) < radius || ivec2(x, y) == ivec2(floor(point.xy))) plot(view, ivec2(x, y), point.z, triangle_id);
        }
    }
}

// A run of pixels for each step along its longer side. One that is shorter than a step still has one.
void draw_line(View view, vec3 a, vec3 b, uint triangle_id) {
    bool is_steep = abs(b.y - a.y) > abs(b.x - a.x);
    if (is_steep) a = a.yxz, b = b.yxz;
    float run = b.x != a.x ? b.x - a.x : 1.0, reach = 0.5 * line_width * length(vec2(1.0, (b.y - a.y) / run));
    int first = int(ceil(min(a.x, b.x) - 0.5)), last = max(int(floor(max(a.x, b.x) - 0.5)), first);
    for (int x = first; x <= last; x++) {
        vec3 point = mix(a, b, clamp((x + 0.5 - a.x) / run, 0.0, 1.0));
        for (int y = int(ceil(point.y - reach - 0.5)); y + 0.5 < point.y + reach; y++) plot(view, is_steep ? ivec2(y, x) : ivec2(x, y), point.z, triangle_id);
    }
}

// To the near plane, and to a little beyond the picture. Returns false if nothing is left. (Liang and Barsky, 1984.)
bool clip_mark(View view, inout vec4 a, inout vec4 b) {
    vec2 reach = 0.5 * vec2(view.size) + view.mark_reach + 1.0;
    for (int side = 0; side < 5; side++) {
        vec4 plane = side == 0 ? vec4(0.0, 0.0, -1.0, 1.0) : side < 3 ? vec4(2 * side - 3, 0.0, 0.0, reach.x) : vec4(0.0, 2 * side - 7, 0.0, reach.y);
        vec2 inside = vec2(dot(plane, a), dot(plane, b));
        if (max_of(inside) < 0.0) return false;
        if (inside.x < 0.0) a = mix(b, a, inside.y / (inside.y - inside.x));
        if (inside.y < 0.0) b = mix(a, b, inside.x / (inside.x - inside.y));
        // Rounding must not leave an end behind the eye.
        a.w = max(a.w, a.z), b.w = max(b.w, b.z);
    }
    return true;
}

void main() {
    uint mark = gl_LocalInvocationIndex;
    for (uint item = gl_WorkGroupID.x; item < work[KIND].counts.others[BIN_SMALL]; item += gl_NumWorkGroups.x) {
        Draw draw = load_draw_from_bin(BIN_SMALL, item);
        if (mark >= triangle_count(draw.piece)) continue;
        uvec3 ends = read_triangle(draw.piece, mark);
        vec4 a = clip_position(draw, ends.x), b = clip_position(draw, ends.y);
        if (!clip_mark(draw.view, a, b)) continue;
        // What rounding has left far outside must not make a long loop.
        vec3 limit = vec3(draw.view.size + 64, 1.0), from = clamp(on_screen(draw.view, a), -limit, limit);
        uint triangle_id = make_triangle_id(draw.visible_index, mark);
        if (ends.x == ends.y) draw_point(draw.view, from, triangle_id);
        else draw_line(draw.view, from, clamp(on_screen(draw.view, b), -limit, limit), triangle_id);
    }
}
