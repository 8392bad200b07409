// Works the ground out at one point: a landscape's layers, and then the imprints. Pages and pixels both go by this.
#include "shared/ground_records.glsl"
#include "material/coat.glsl"
#include "ground/imprints.glsl"

readonly buffer Landscapes { LandscapeRecord landscapes[]; };
readonly buffer LayerMeans { LayerMean layer_means[]; };

// Sets the mask of each layer, and returns a bit for each that shows. `width` is that of a pixel.
uint find_layers(Locus locus, uint landscape, float width, out float masks[MOST_GROUND_LAYERS + 1], inout uint samples) {
    uint layer = landscapes[landscape].layer_count - 1, shown = 0;
    vec2 place = from_corner(landscape, whereabouts_of(locus.position));
    [[dont_unroll]] for (uint first = 1; first <= layer; first += WEIGHTS_IN_A_MAP) {
        GroundMapRecord map = landscapes[landscape].weights[first / WEIGHTS_IN_A_MAP];
        mat2x4 weights = mat2x4(vec4(-1.0), vec4(-1.0));
        if (map.tile.size.x != 0) weights = read_weights(map, place, width, locus.urgency), samples += 4;
        [[unroll]] for (uint index = 0; index < WEIGHTS_IN_A_MAP; index++) masks[first + index] = weights[index % 2][index / 2];
    }
    for (; layer > 0; layer--) {
        float weight = masks[layer], mask = max(weight, 0.0) / 255.0;
        if (weight != 0.0 && layer_means[landscape * MOST_GROUND_LAYERS + layer].mask_count != 0) {
            locus.recipe = layer_means[landscape * MOST_GROUND_LAYERS + layer].recipe;
            mask = layer_mask(locus, 1, vec4(1.0), samples);
            if (weight > 0.0) mask = weight < 128.0 ? mask * weight / 128.0 : mask + (1.0 - mask) * (weight - 128.0) / 127.0;
        }
        if (mask > 0.9999) break;
        masks[layer] = mask, shown |= uint(mask > 1e-3) << layer;
    }
    masks[layer] = 1.0;
    return shown | 1u << layer;
}

// The ground so far. Its normal is still a slope.
struct Stack {
    Soil soil;
    vec3 slope;
    // As `find_variation` keeps it.
    vec3 noise;
};

// Lays a layer or an imprint on it. The locus has its recipe and its UVs.
void add_coat(Locus locus, CoatRecord record, Print print, bool is_layer, LayerMean mean, float width, inout Stack stack, inout uint samples) {
    // The shares of its maps and of its detail that their means stand for: from a repeat every four pixels, to every two.
    vec2 far = clamp(4.0 * width * mean.rates - 1.0, 0.0, 1.0);
    Coat coat = Coat(vec4(mean.color, 1.0) * far.x, mean.values * far.x, vec3(0.0));
    float specular = mean.specular * far.x;
    if (far.x < 1.0) {
        Gloss gloss;
        Coat near = sample_layer(locus, 0, true, gloss, samples);
        coat = Coat(coat.color + near.color * (1.0 - far.x), coat.values + near.values * (1.0 - far.x), near.slope * (1.0 - far.x));
        specular += gloss.specular.a * (1.0 - far.x);
    }
    if (uses(TECHNIQUE_DETAIL) && recipes[locus.recipe].detail.sampled != 0) {
        vec3 normal = normalize(locus.normal + coat.slope);
        add_detail(locus, 0.0, vec4(mean.detail, far.y), coat.color.rgb, normal, samples);
        coat.slope = slope_toward(normal, locus.normal);
    }
    vec2 variation = find_variation(locus, stack.noise);
    vec3 color = min(coat.color.rgb * print.color.rgb * variation.x, 1.0);
    float share = print.color.a * (is_layer ? 1.0 : record.opacity * coat.color.a * materials[record.material].opacity);
    if ((record.flags & COAT_BLENDS_BY_HEIGHT) != 0) share = layer_share(locus, 1, vec2(stack.soil.relief, coat.values.w), share, variation.y);

    bool stains = (record.flags & COAT_STAINS) != 0;
    stack.slope = stains ? stack.slope + coat.slope * share : mix(stack.slope, coat.slope, share);
    if ((record.flags & COAT_ONLY_NORMAL) != 0) return;
    Soil soil = stack.soil;
    soil.color = mix(soil.color, stains ? color * soil.color : color, share), soil.mask = mix(soil.mask, record.mask_value, share);
    soil.roughness = mix(soil.roughness, coat.values.x, share), soil.specular = mix(soil.specular, specular, share);
    soil.occlusion = mix(soil.occlusion, stains ? coat.values.z * soil.occlusion : coat.values.z, share);
    if (!stains) soil.relief = mix(soil.relief, coat.values.w, share), soil.height = share >= 0.5 ? print.height : soil.height;
    stack.soil = soil;
}

// For the runtime texture at `place`, over a `landscape` or none. The locus has the ground's position, steps and normal.
Soil find_soil(Locus locus, uint place, uint landscape, float width, inout uint samples) {
    float masks[MOST_GROUND_LAYERS + 1];
    uint shown = landscape != NO_INDEX ? find_layers(locus, landscape, width, masks, samples) : 0, imprint = 0;
    Stack stack = Stack(BARE, vec3(0.0), vec3(-1.0));
    stack.soil.height = world_height(locus.position);
    locus.first_uvs = locus.second_uvs = Coordinates(vec2(0.0), mat2(0.0), vec2(0.0)), locus.tangents = mat2x3(0.0);
    // One loop takes both, so that the code which samples a material is there once.
    for (;;) {
        CoatRecord record;
        Print print = Print(locus.first_uvs, mat2(0.0), vec4(1.0), stack.soil.height);
        LayerMean mean = LayerMean(vec3(0.0), 0.0, vec4(0.0), vec3(0.0), 0, vec2(0.0), 0, 0);
        bool is_layer = shown != 0;
        if (is_layer) {
            uint layer = findLSB(shown);
            record = landscapes[landscape].layers[layer], mean = layer_means[landscape * MOST_GROUND_LAYERS + layer];
            print.color.a = masks[layer], locus.recipe = mean.recipe, shown &= shown - 1;
        } else {
            Probe probe = probe_at(whereabouts_of(locus.position), mat2(locus.steps[0].xz, locus.steps[1].xz));
            if (!HAS_IMPRINTS || (imprint = next_imprint(probe, place, imprint)) == NO_INDEX) break;
            record = imprints[imprint].coat, locus.recipe = materials[record.material].recipe;
            if (!find_print(probe, imprints[imprint++], print) || print.color.a == 0.0) continue;
            [[unroll]] for (int axis = 0; axis < 2; axis++) {
                vec2 way = axis == 0 ? print.axes[0] : -print.axes[1];
                locus.tangents[axis] = normalize_or(vec3(way.x, -dot(way, locus.normal.xz) / locus.normal.y, way.y), vec3(0.0));
            }
        }
        locus.first_uvs = locus.second_uvs = print.uvs;
        add_coat(locus, record, print, is_layer, mean, width, stack, samples);
    }
    stack.soil.normal = normalize(locus.normal + stack.slope);
    return stack.soil;
}
