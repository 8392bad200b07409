// Where each layer lies: masks, paint, and the blend by height.

#include "material/runtime_texture.glsl"

readonly buffer Paints { PaintRecord paints[]; };
readonly buffer PaintCells { int paint_cells[]; };

vec2 world_noise(vec3 position, float rate, uint seed) { return layered_noise(anchor(), from_anchor(position), rate, seed); }

// For each layer but the lowest: from -1, where it is wiped off, to 1, where it is painted on.
vec3 paint_at(Locus locus, uint paint_count) {
    if (paint_count == 0) return vec3(0.0);
    uint first = 0;
    for (uint last = paint_count - 1; first < last;) {
        uint middle = (first + last) / 2;
        if (paints[middle].instance < locus.instance) first = middle + 1;
        else last = middle;
    }
    PaintRecord paint = paints[first];
    if (paint.instance != locus.instance) return vec3(0.0);
    Placement placement = place(drawn_view, instances[locus.instance]);
    vec3 point = (grid_from_world(placement) * (locus.position - placement.translation) - paint.origin) * paint.cells_a_step;
    point = clamp(point, vec3(0.0), vec3(paint.size - 1));
    vec3 sum = vec3(0.0);
    [[dont_unroll]] for (int corner = 0; corner < 8; corner++) {
        ivec3 side = ivec3(corner, corner >> 1, corner >> 2) & 1, cell = min(ivec3(point) + side, paint.size - 1);
        vec3 weights = mix(1.0 - fract(point), fract(point), bvec3(side));
        int bits = paint_cells[paint.first_cell + (cell.z * paint.size.y + cell.y) * paint.size.x + cell.x];
        sum += vec3(ivec3(bits) << 32 - ivec3(1, 2, 3) * PAINT_BITS >> 32 - PAINT_BITS) * (weights.x * weights.y * weights.z);
    }
    return clamp(sum * (1.0001 / ((1 << PAINT_BITS - 1) - 1)), -1.0, 1.0);
}

// Cleared while a mask is being drawn, whose pages are not there yet.
bool reads_runtime_masks = true;

float runtime_mask(Locus locus, uint name) {
    Whereabouts at = whereabouts_of(locus.position);
    uint place = find_runtime(name, at);
    return reads_runtime_masks && has_plane(place, 1u << PLANE_MASK) ? read_soil(place, at, width_of(locus.steps), 1u << PLANE_MASK, locus.urgency).mask : 0.0;
}

float mask_value(Locus locus, MaskRecord mask, vec4 color, inout uint samples) {
    if (mask.source == SOURCE_VERTEX_COLOR) return dot(color, vec4(equal(uvec4(mask.index), uvec4(0, 1, 2, 3))));
    if (mask.source == SOURCE_HEIGHT) return from_anchor(locus.position).y + float(anchor().y) * (ANCHOR_CELLS * WORLD_CELL_SIZE);
    if (mask.source == SOURCE_NOISE) return world_noise(locus.position, mask.vector.x, mask.index).x;
    if (uses(TECHNIQUE_RUNTIME_MASK) && mask.source == SOURCE_RUNTIME) return samples++, runtime_mask(locus, mask.index);
    if (mask.source == SOURCE_DIRECTION || !uses(TECHNIQUE_MASK_MAP)) return dot(locus.normal, mask.vector);
    samples++;
    return sample_by_uvs(locus, mask.index, 7).r;
}

float layer_mask(Locus locus, uint layer, vec4 color, inout uint samples) {
    float result = 1.0;
    for (uint index = 0; index < LAYER.mask_count; index++) {
        MaskRecord mask = LAYER.masks[index];
        if (result == 0.0 && mask.combine == COMBINE_MULTIPLY) continue;
        float own = clamp((mask_value(locus, mask, color, samples) - mask.threshold) * mask.slope + 0.5, 0.0, 1.0);
        if (mask.combine == COMBINE_MULTIPLY) result *= own;
        else if (mask.combine == COMBINE_ADD) result = min(result + own, 1.0);
        else if (mask.combine == COMBINE_SUBTRACT) result = max(result - own, 0.0);
        else result = mask.combine == COMBINE_MIN ? min(result, own) : max(result, own);
    }
    return result * LAYER.amount;
}

// `heights` are those below the layer and of it. `widening` multiplies the width of its blend.
float layer_share(Locus locus, uint layer, vec2 heights, float mask, float widening) {
    if (!uses(TECHNIQUE_HEIGHT_BLEND) || (LAYER.flags & LAYER_BLENDS_BY_HEIGHT) == 0) return mask;
    return share_by_height(heights.x, heights.y, mask, max(LAYER.blend_width * widening, 1e-4));
}

// Factors for the colour, and for the widths of blends. `known` keeps a noise and its rate for the next call at this point.
vec2 find_variation(Locus locus, inout vec3 known) {
    vec2 amounts = recipes[locus.recipe].variation;
    float rate = recipes[locus.recipe].variation_rate;
    if (!uses(TECHNIQUE_VARIATION) || amounts == vec2(0.0)) return vec2(1.0);
    if (known.z != rate) known = vec3(2.0 * world_noise(locus.position, rate, 0x5eed) - 1.0, rate);
    return 1.0 + amounts * known.xy;
}

vec2 find_variation(Locus locus) {
    vec3 known = vec3(-1.0);
    return find_variation(locus, known);
}

// A bit for each.
uint shown_layers(vec4 masks) { return uint(dot(vec4(greaterThan(masks, vec4(0.0))), vec4(1.0, 2.0, 4.0, 8.0))); }

// That of each layer. The highest that covers everything has 1, and those below it have 0.
vec4 layer_masks(Locus locus, vec4 color, uint paint_count, inout uint samples) {
    vec4 masks = vec4(0.0);
    vec3 paint = paint_at(locus, paint_count);
    uint layer = recipes[locus.recipe].layer_count - 1;
    for (; layer > 0; layer--) {
        float painted = layer == 1 ? paint.x : layer == 2 ? paint.y : paint.z;
        float mask = mix(layer_mask(locus, layer, color, samples), float(painted > 0.0), abs(painted));
        if (mask > 0.9999) break;
        masks = mix(masks, vec4(mask), equal(uvec4(layer), uvec4(0, 1, 2, 3)));
    }
    return mix(masks, vec4(1.0), equal(uvec4(layer), uvec4(0, 1, 2, 3)));
}
