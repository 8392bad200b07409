#version 460
// Finds what each layer of each landscape is like from afar: the last mip of each of its maps.
#include "shared/prelude.glsl"
#include "shared/ground_records.glsl"
#define COMPOSES
#include "material/coat.glsl"

layout(local_size_x = MOST_GROUND_LAYERS) in;

readonly buffer Landscapes { LandscapeRecord landscapes[]; };
writeonly buffer LayerMeans { LayerMean layer_means[]; };

// `rate` is how often the largest of the maps repeats in a unit.
vec4[SLOT_COUNT] mean_texels(Reader reader, uint first_map, uint sampled, out float rate) {
    vec4 texels[SLOT_COUNT] = neutral_texels();
    rate = 1e20;
    [[unroll]] for (uint slot = 0; slot < SLOT_COUNT; slot++) {
        if (((sampled & reader.slots) >> slot & 1) != 0) {
            MapRecord map = maps[first_map + slot];
            Footprint footprint = Footprint(map.tile, vec2(0.5), bvec2(false), 0.0, false, vec2(0.0), 1);
            Spot spot = find_spot(footprint, last_level(map.tile));
            texels[slot] = tap(pool_of(reader, first_map, slot), find_page(map, footprint, spot), spot.first);
            bool repeats = !has_flag(map, 3 * SAMPLE_CLAMP_U | 3 * SAMPLE_MIRROR_U);
            rate = repeats ? min(rate, min(length(map.axes.xy), length(map.axes.zw))) : 0.0;
        }
    }
    return texels;
}

void main() {
    uint landscape = gl_WorkGroupID.x, layer = gl_LocalInvocationIndex;
    if (layer >= landscapes[landscape].layer_count) return;
    LayerMean mean;
    mean.recipe = materials[landscapes[landscape].layers[layer].material].recipe;
    LayerRecord own = recipes[mean.recipe].layers[0];
    DetailRecord detail = recipes[mean.recipe].detail;
    vec4 texels[SLOT_COUNT] = mean_texels(layer_reader(0.0), own.first_map, own.sampled, mean.rates.x);
    Surface surface = textured(materials[own.material], materials[own.material].features, texels);
    mean.color = surface.base_color, mean.specular = surface.specular;
    mean.values = vec4(surface.roughness, surface.metallic, surface.occlusion, texels[MAP_EXTRA].r);
    mean.detail = mean_texels(detail_reader(0.0), detail.first_map, detail.sampled, mean.rates.y)[MAP_EXTRA].rgb;
    mean.mask_count = recipes[mean.recipe].layers[1].mask_count, mean.reserved = 0;
    layer_means[gl_GlobalInvocationID.x] = mean;
}
