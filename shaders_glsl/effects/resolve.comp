#version 460
// Temporal anti-aliasing and upscaling: blends a frame into the last result, taken from where each point was.
// (Karis, "High Quality Temporal Supersampling", 2014; Salvi, "An Excursion in Temporal Supersampling", 2016.)
//
// Points are followed by their depth and their instance, so a change of detail does not show. Only what a pose or an
// offset has moved asks its triangle how far.
#include "shared/prelude.glsl"
#include "material/hit.glsl"
#include "effects/samples.glsl"

layout(local_size_x = 8, local_size_y = 16) in;

layout(constant_id = 0) const bool HAS_MOVES = false;

readonly buffer PreviousInstances { InstanceRecord previous_instances[]; };
// In alpha, how many pixels a frame each point's own instance was moving.
uniform sampler2D history;
writeonly uniform image2D next_history;

// The narrow filter's mean weight, at one sample a pixel.
const float MEAN_WEIGHT = 0.567;
// A history may lie so many standard deviations from the mean of its neighbours.
const float LEEWAY = 1.25;

// Brightness and two chromas. Floats have not been tone mapped, and one bright sample must not outweigh all others.
vec3 to_blending(vec3 color) {
    if (shading.is_linear != 0) color /= 1.0 + min(max_of(color), 1000.0);
    return color * mat3(0.25, 0.5, 0.25, 0.5, 0.0, -0.5, -0.25, 0.5, -0.25);
}

vec3 from_blending(vec3 blended) {
    vec3 color = max(mat3(1.0, 1.0, 1.0, 1.0, 0.0, -1.0, -1.0, 1.0, -1.0) * blended, 0.0);
    return min(shading.is_linear != 0 ? color / max(1.0 - max_of(color), 1.0 / 1001.0) : color, 65504.0);
}

// Outside the picture for what was behind the eye.
vec2 divided(vec4 uv) { return uv.w > 0.0 ? uv.xy / uv.w : vec2(-4.0); }

// The UV to add to get to the last frame, and the speed of the instance. The nearest neighbour decides, so outlines go along.
vec3 find_motion(Samples samples) {
    ivec2 pixel;
    uvec2 word = uvec2(0);
    [[unroll]] for (int index = 0; index < 9; index += 2) {
        ivec2 other = drawn_pixel(samples, index % 3, index / 3);
        uvec2 other_word = word_at(other);
        if (other_word.y >= word.y) pixel = other, word = other_word;
    }
    float depth = uintBitsToFloat(word.y);
    vec2 now = (pixel + 0.5 - temporal.jitter) / vec2(drawn_view.size);
    vec2 at_rest = divided(temporal.previous_from_pixel * vec4(from_center(drawn_view, pixel), depth, 1.0)), before = at_rest;
    if (word.y != 0 && (HAS_MOVES || (DEFORMATIONS != 0 && (visible[visible_index_of(word.x)].y & SHAPED) != 0))) {
        Hit hit = find_hit(drawn_view, pixel, word.x);
        bool has_gone = HAS_MOVES && hit.instance.previous != NO_INDEX;
        if (has_gone || has_moved(hit.piece) || sways(hit.piece)) {
            vec3 position = position_at(pixel, depth) + hit.placement.world_from_grid * way_back(hit);
            mat3 axes = hit.placement.world_from_grid / hit.placement.scale;
            // One that has been flattened cannot be followed.
            if (has_gone && abs(determinant(axes)) > 1e-12) {
                vec3 grid = inverse(axes) * (position - hit.placement.translation) / hit.placement.scale;
                position = to_world(place(drawn_view, previous_instances[hit.instance.previous]), grid);
            }
            before = divided(temporal.previous_from_world * vec4(position, 1.0));
        }
    }
    return vec3(before - now, min(length((before - at_rest) * temporal.picture_size), 1000.0));
}

vec4 history_at(vec2 place) { return textureLod(history, clamp(place, vec2(0.5), temporal.history_size - 0.5) / vec2(textureSize(history, 0)), 0.0); }

// Catmull-Rom in five bilinear taps, which blurs far less than one. (Jimenez, "Filmic SMAA", 2016.)
vec4 read_history(vec2 uv) {
    vec2 place = uv * temporal.history_size, first = floor(place - 0.5) + 0.5, f = place - first;
    vec2 before = f * (f * (1.0 - 0.5 * f) - 0.5), after = f * f * (0.5 * f - 0.5), inner = 1.0 - before - after;
    vec2 middle = first + f * (0.5 + f * (2.0 - 1.5 * f)) / inner;
    vec4 weights = vec4(before * inner.yx, after * inner.yx), center = history_at(middle);
    vec3 sum = center.rgb * (inner.x * inner.y)
        + history_at(vec2(first.x - 1.0, middle.y)).rgb * weights.x + history_at(vec2(middle.x, first.y - 1.0)).rgb * weights.y
        + history_at(vec2(first.x + 2.0, middle.y)).rgb * weights.z + history_at(vec2(middle.x, first.y + 2.0)).rgb * weights.w;
    return vec4(max(sum / (inner.x * inner.y + dot(weights, vec4(1.0))), 0.0), center.a);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, temporal.picture_size))) return;
    Samples samples = samples_around(pixel);
    vec4 narrow = vec4(0.0), wide = vec4(0.0);
    vec3 sum = vec3(0.0), squares = vec3(0.0), low = vec3(LARGEST_FLOAT), high = vec3(-LARGEST_FLOAT);
    [[unroll]] for (int index = 0; index < 9; index++) {
        int x = index % 3, y = index / 3;
        vec3 color = to_blending(texelFetch(drawn, drawn_pixel(samples, x, y), 0).rgb);
        narrow += vec4(color, 1.0) * (samples.narrow[x].x * samples.narrow[y].y);
        wide += vec4(color, 1.0) * (samples.wide[x].x * samples.wide[y].y);
        sum += color, squares += color * color, low = min(low, color), high = max(high, color);
    }

    vec3 motion = find_motion(samples), color = wide.rgb / wide.a;
    vec2 uv = (pixel + 0.5) / vec2(temporal.picture_size) + motion.xy;
    if (temporal.share < 1.0 && uv == clamp(uv, 0.0, 1.0)) {
        vec4 past = read_history(uv);
        vec3 earlier = to_blending(past.rgb);
        if (temporal.is_resting == 0) {
            vec3 mean = sum / 9.0, reach = LEEWAY * sqrt(max(squares / 9.0 - mean * mean, 0.0));
            earlier = clamp(earlier, min(max(low, mean - reach), color), max(min(high, mean + reach), color));
        }
        float weight = temporal.share / MEAN_WEIGHT;
        vec3 blended = (earlier * (1.0 - temporal.share) + narrow.rgb * weight) / (1.0 - temporal.share + narrow.a * weight);
        // What moved at another speed was another object, which has just uncovered this one.
        color = mix(blended, color, clamp(2.0 * abs(past.a - motion.z) - 0.5 - motion.z, 0.0, 1.0));
    }
    color = from_blending(color);
    imageStore(next_history, pixel, vec4(color, motion.z));
    imageStore(picture, pixel, stored_pixel(color, pixel));
}
