// Samples runtime textures, and asks for their pages.
#ifndef RUNTIME_TEXTURE_GLSL
#define RUNTIME_TEXTURE_GLSL
#include "material/runtime_pages.glsl"
#include "material/ground_map.glsl"

const uint SURFACE_PLANES = 1 << PLANE_COLOR | 1 << PLANE_NORMAL | 1 << PLANE_GLOSS;
const uint YCOCG_PLANES = 1 << PLANE_LUMA | 1 << PLANE_CHROMA;

// What a runtime texture holds at a point.
struct Soil {
    vec3 color;
    vec3 normal;
    float roughness;
    float specular;
    float occlusion;
    // 0 to 1.
    float relief;
    float mask;
    // The world's y.
    float height;
};

// Where nothing is drawn, and for what a texture lacks.
const Soil BARE = Soil(vec3(0.0), vec3(0.0, 1.0, 0.0), 1.0, 1.0, 1.0, 0.5, 0.0, 0.0);

// So that a byte can hold 0.
vec2 signed_to_stored(vec2 value) { return (value * 127.0 + 128.0) / 255.0; }
vec2 signed_from_stored(vec2 stored) { return (stored * 255.0 - 128.0) / 127.0; }

// Reads those of `planes` that it has. Those and `dithers` are known when the pipeline is compiled. `urgency` is as in
// `Locus`, and the rest as in `Reader`.
Soil read_soil(Plot plot, uint planes, uint urgency, bool dithers, float noise) {
    // A sector grows when its finest level is wanted.
    if (urgency != NO_INDEX && plot.lod < RUNTIME.depth) {
        uvec2 address = address_of(plot, max(int(plot.lod), finest_level(plot)));
        want_page(address.x, address.y, urgency);
    }
    float lod = biased_lod(plot);
    uint fine_pages[PLANE_COUNT], coarse_pages[PLANE_COUNT];
    int fine = find_resident(plot, planes, int(dithers ? lod + 0.999 * noise : lod), fine_pages), coarse = min(fine + 1, int(RUNTIME.depth));
    float blend = !dithers && find_planes(plot, planes, coarse, coarse_pages) ? max(lod - fine, 0.0) : 0.0;
    vec2 first = -plot.reach, stride = 2.0 * plot.reach / max(plot.taps - 1, 1);
    if (dithers) first += stride * floor(fract(noise * 13.0) * plot.taps), plot.taps = 1;

    vec4 middles = vec4(in_page(plot, fine), in_page(plot, coarse)) * texturing.pool_texel, sums[PLANE_COUNT];
    vec2 scales = ldexp(vec2(texturing.pool_texel), -ivec2(fine, coarse)), weights = vec2(1.0 - blend, blend) / plot.taps;
    [[unroll]] for (uint plane = 0; plane < PLANE_COUNT; plane++) sums[plane] = vec4(0.0);
    [[dont_unroll]] for (int left = plot.taps; left > 0; left--, first += stride) {
        [[unroll]] for (uint plane = 0; plane < PLANE_COUNT; plane++) {
            if ((planes >> plane & 1) != 0) {
                uint pool = plane == PLANE_COLOR ? POOL_BC7_SRGB : PLANE_POOLS >> 4 * plane & 15;
                sums[plane] += tap(pool, fine_pages[plane], middles.xy + first * scales.x) * weights.x;
                if (!dithers) sums[plane] += tap(pool, coarse_pages[plane], middles.zw + first * scales.y) * weights.y;
            }
        }
    }

    Soil soil = BARE;
    planes &= RUNTIME.planes;
    if ((planes >> PLANE_COLOR & 1) != 0) soil.color = sums[PLANE_COLOR].rgb, soil.occlusion = sums[PLANE_COLOR].a;
    if ((planes >> PLANE_LUMA & 1) != 0) {
        vec2 chroma = 0.5 * signed_from_stored(sums[PLANE_CHROMA].xy);
        soil.color = linear_from_srgb(clamp(sums[PLANE_LUMA].x + vec3(chroma.x - chroma.y, chroma.y, -chroma.x - chroma.y), 0.0, 1.0));
    }
    if ((planes >> PLANE_NORMAL & 1) != 0) {
        vec2 lean = signed_from_stored(sums[PLANE_NORMAL].xy);
        soil.normal = normalize(vec3(lean.x, sqrt(max(1.0 - dot(lean, lean), 1e-4)), lean.y));
    }
    if ((planes >> PLANE_GLOSS & 1) != 0) soil.roughness = sums[PLANE_GLOSS].x, soil.specular = sums[PLANE_GLOSS].y;
    if ((planes >> PLANE_RELIEF & 1) != 0) soil.relief = sums[PLANE_RELIEF].x;
    if ((planes >> PLANE_MASK & 1) != 0) soil.mask = sums[PLANE_MASK].x;
    if ((planes >> PLANE_HEIGHT & 1) != 0) soil.height = RUNTIME.heights.x + RUNTIME.heights.y * sums[PLANE_HEIGHT].x;
    return soil;
}

bool has_plane(uint place, uint planes) { return place != NO_INDEX && (texturing.runtime[place].planes & planes) != 0; }
bool is_of_landscape(uint place) { return place != NO_INDEX && texturing.runtime[place].shape.tile.size.x != 0; }

// For a pixel that is so wide.
Soil read_soil(uint place, Whereabouts at, float width, uint planes, uint urgency) {
    return read_soil(find_plot(place, at, mat2(width), false), planes, urgency, false, 0.0);
}

// The normal of a landscape, and the world's y before displacement.
vec4 read_landscape(uint place, Whereabouts at, float width, uint urgency) {
    return read_shape(texturing.runtime[place].shape, from_corner(place, at), width, urgency) + vec4(0.0, 0.0, 0.0, texturing.runtime[place].heights.x);
}

// What displacement adds to a landscape's height.
float lift_of(uint place, Soil soil) { return texturing.runtime[place].relief.x + texturing.runtime[place].relief.y * soil.relief; }

// The width of a square with the area of a pixel.
float width_of(mat2x3 steps) { return sqrt(length(cross(steps[0], steps[1]))); }

#endif
