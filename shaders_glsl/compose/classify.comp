#version 460
// Finds the pixels whose materials are composed, and lists each tile in the bin of each variant that it shows.
#include "shared/prelude.glsl"
#include "material/composed.glsl"

layout(local_size_x = 32, local_size_y = 4) in;

writeonly buffer ComposedBits { uint composed_bits[]; };
writeonly buffer GroundBits { uvec2 ground_bits[]; };
buffer VariantBins { VariantBin bins[]; };
writeonly buffer BinnedTiles { uint binned_tiles[]; };

layout(constant_id = 5) const bool HAS_LANDSCAPES = false;

const uint TURNS = SHADING_TILE_HEIGHT / gl_WorkGroupSize.y;

shared uint rows[TILE_WORDS];
// The same for BIN_GENTLE and BIN_STEEP.
shared uint ground_rows[2][TILE_WORDS];
shared uint variants[2];

void main() {
    uint thread = gl_LocalInvocationIndex, tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
    if (thread < TILE_WORDS) rows[thread] = ground_rows[0][thread] = ground_rows[1][thread] = 0;
    if (thread < 2) variants[thread] = 0;
    barrier();
    uvec2 words[TURNS];
    uint first_row = gl_LocalInvocationID.y * TURNS, features = 0;
    uvec2 own = uvec2(0);
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        ivec2 pixel = ivec2(gl_GlobalInvocationID.x, gl_WorkGroupID.y * SHADING_TILE_HEIGHT + first_row + turn);
        words[turn] = word_at(min(pixel, drawn_view.size - 1));
    }
    // A host's own surface has no triangle.
    uint last = NO_INDEX;
    [[unroll]] for (uint turn = 0; turn < TURNS; turn++) {
        if (words[turn].y != 0 && words[turn].x != NO_INDEX) {
            if (words[turn].x != last) last = words[turn].x, features = materials[material_of(last)].features;
            uint bin = features >> FEATURE_VARIANT_SHIFT;
            if (HAS_LANDSCAPES && bin >= BIN_GENTLE) {
                atomicOr(ground_rows[bin - BIN_GENTLE][first_row + turn], 1u << gl_LocalInvocationID.x);
                own.y |= 1u << bin - BIN_GENTLE;
            } else if ((features & FEATURE_COMPOSED) != 0) {
                atomicOr(rows[first_row + turn], 1u << gl_LocalInvocationID.x);
                own.x |= 1u << bin;
            }
        }
    }
    if (own.x != 0) atomicOr(variants[0], own.x);
    if (own.y != 0) atomicOr(variants[1], own.y);
    barrier();
    if (thread < TILE_WORDS) {
        composed_bits[tile * TILE_WORDS + thread] = rows[thread] | ground_rows[0][thread] | ground_rows[1][thread];
        if (HAS_LANDSCAPES) ground_bits[tile * TILE_WORDS + thread] = uvec2(ground_rows[0][thread], ground_rows[1][thread]);
    }
    if (thread < SURFACE_BINS && (variants[thread / 32] >> thread % 32 & 1) != 0) {
        uint place = atomicAdd(bins[thread].tile_count, 1);
        binned_tiles[thread * gl_NumWorkGroups.x * gl_NumWorkGroups.y + place] = gl_WorkGroupID.x | gl_WorkGroupID.y << 16;
        if (place < BIN_ROW) atomicMax(bins[thread].groups.x, place + 1);
        if (place % BIN_ROW == 0) atomicMax(bins[thread].groups.y, place / BIN_ROW + 1);
        if (place == 0) bins[thread].groups.z = 1;
    }
}
