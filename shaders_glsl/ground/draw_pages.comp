#version 460
// Draws pages of one runtime texture, and compresses them. A workgroup takes 8 x 8 texels of one.
#include "shared/prelude.glsl"
#define COMPOSES
#define UPWARD 1e6

// A page stands in for the eye, so that it has the same texels wherever the camera is.
#define DRAWN_VIEW_GLSL
View drawn_view;
vec2 from_center(View view, ivec2 pixel) { return vec2(pixel); }

#include "ground/soil.glsl"
#include "ground/encode.glsl"

layout(local_size_x = PAGE_PART, local_size_y = PAGE_PART) in;

readonly buffer Jobs { PageJob jobs[]; };
writeonly buffer Encoded { uint encoded[]; };
// For each job, the last frame in which it lacked a page of a source.
writeonly buffer Misses { uint misses[]; };

layout(push_constant) uniform Constants {
    uint place;
    uint first_job;
    uint frame;
};

// Reading a page filters it once more, so its sources are sampled sharper than its texels. That is one tap in the nearest
// mip, as dithering takes it at a noise of a half.
const float SHARPNESS = 0.7;
// The channels that become BC4: the plane of each, in four bits, and a bit for those that are the second of theirs.
const uint CHANNELS = 9, SECOND_CHANNELS = 0x8a;
const uvec2 CHANNEL_PLANES = uvec2(0x55432211, 0x6);
const uint THREADS = PAGE_PART * PAGE_PART;

shared vec4 colors[THREADS];
shared float channels[CHANNELS + 1][THREADS];

uint block_words(uint plane) {
    uint pool = PLANE_POOLS >> 4 * plane & 15;
    return pool == POOL_BC4 ? 2 : pool == POOL_R16 ? 8 : 4;
}

// Where a plane starts, in words for each block of the page.
uint words_before(uint plane) {
    uint words = 0;
    [[unroll]] for (uint other = 0; other < PLANE_COUNT; other++) words += other < plane && has_plane(place, 1u << other) ? block_words(other) : 0;
    return words;
}

Soil draw_texel(PageJob job, uvec2 texel) {
    drawn_view.eye_cell = ivec3(job.cell.x, 0, job.cell.y), drawn_view.eye_offset = vec3(0.0);
    Whereabouts at = Whereabouts(job.cell, job.offset + vec2(texel) * job.texel);
    uint landscape = NO_INDEX, samples = 0;
    float width = job.texel * SHARPNESS;
    vec4 shape = vec4(0.0, 1.0, 0.0, texturing.runtime[place].heights.x);
    for (uint other = 0, count = texturing.runtime_count; other < count; other++) {
        if (!is_of_landscape(other) || (landscapes[other].into >> place & 1) == 0) continue;
        // A border has to go on beyond the edge.
        vec2 point = from_corner(other, at), beyond = max(-point, point - texturing.runtime[other].size);
        if (other != place && max_of(beyond) > job.texel) continue;
        vec4 own = read_landscape(other, at, width, WANT_SOURCE);
        if (landscape == NO_INDEX || own.w > shape.w) landscape = other, shape = own;
    }

    Locus locus;
    locus.position = vec3(at.offset.x, shape.w, at.offset.y), locus.normal = shape.xyz, locus.steps = mat2x3(width, 0.0, 0.0, 0.0, 0.0, width);
    locus.instance = 0, locus.effort = 1.0, locus.urgency = WANT_SOURCE, locus.noise = 0.5;
    reads_runtime_masks = !has_plane(place, 1u << PLANE_MASK);
    Soil soil = find_soil(locus, place, landscape, job.texel, samples);
    // A cliff would stretch its relief, so it stays where it is.
    vec2 relief = texturing.runtime[place].relief;
    if (relief.y != 0.0) soil.relief = mix(-relief.x / relief.y, soil.relief, smoothstep(0.55, 0.7, shape.y));
    return soil;
}

void main() {
    uint thread = gl_LocalInvocationIndex, side = (1u << texturing.runtime[place].page_shift) + 2 * texturing.runtime[place].border;
    uvec2 corner = uvec2(gl_WorkGroupID.x % (side / PAGE_PART), gl_WorkGroupID.x / (side / PAGE_PART)) * PAGE_PART;
    PageJob job = jobs[first_job + gl_WorkGroupID.y];
    Soil soil = draw_texel(job, corner + gl_LocalInvocationID.xy);
    if (has_missed_page) misses[first_job + gl_WorkGroupID.y] = frame;

    vec3 color = srgb_from_linear(soil.color);
    vec2 lean = signed_to_stored(soil.normal.xz), heights = texturing.runtime[place].heights;
    vec2 chroma = signed_to_stored(vec2(color.r - color.b, color.g - 0.5 * (color.r + color.b)));
    float values[] = float[](lean.x, lean.y, soil.roughness, soil.specular, soil.relief, dot(color, vec3(0.25, 0.5, 0.25)), chroma.x, chroma.y, soil.mask,
                             (soil.height - heights.x) / heights.y);
    colors[thread] = clamp(vec4(color, soil.occlusion), 0.0, 1.0) * 255.0;
    [[unroll]] for (uint channel = 0; channel <= CHANNELS; channel++) channels[channel][thread] = clamp(values[channel], 0.0, 1.0);
    barrier();

    // Each four threads take the four blocks of one channel, and the last four those of the colour.
    uvec2 within = uvec2(thread & 1, thread >> 1 & 1) * 4, block = (corner + within) / 4;
    uint channel = thread / 4, first = within.y * PAGE_PART + within.x, blocks = side * side / 16;
    uint plane = channel < CHANNELS ? CHANNEL_PLANES[channel / 8] >> 4 * (channel % 8) & 15 : channel == THREADS / 4 - 1 ? PLANE_COLOR : PLANE_COUNT;
    uint word = job.first_word + words_before(plane) * blocks + (block.y * side / 4 + block.x) * block_words(plane % PLANE_COUNT);
    if (plane == PLANE_COLOR && has_plane(place, 1u << plane)) {
        vec4 texels[16];
        [[unroll]] for (uint index = 0; index < 16; index++) texels[index] = colors[first + index / 4 * PAGE_PART + index % 4];
        uvec4 words = encode_bc7(texels);
        [[unroll]] for (uint index = 0; index < 4; index++) encoded[word + index] = words[index];
    } else if (has_plane(place, 1u << plane)) {
        float texels[16];
        [[unroll]] for (uint index = 0; index < 16; index++) texels[index] = channels[channel][first + index / 4 * PAGE_PART + index % 4];
        uvec2 words = encode_bc4(texels);
        word += 2 * (SECOND_CHANNELS >> channel & 1);
        encoded[word] = words.x, encoded[word + 1] = words.y;
    }
    if (thread % 2 == 0 && has_plane(place, 1u << PLANE_HEIGHT)) {
        uvec2 texel = corner + gl_LocalInvocationID.xy;
        word = job.first_word + words_before(PLANE_HEIGHT) * blocks + (texel.y * side + texel.x) / 2;
        encoded[word] = packUnorm2x16(vec2(channels[CHANNELS][thread], channels[CHANNELS][thread + 1]));
    }
}
