// Notes the texture pages that a footprint needs.
#ifndef WANTED_PAGES_GLSL
#define WANTED_PAGES_GLSL

// For each block of the directory and each `WANT_`, a bit for each page.
buffer WantedPages { uint wanted_pages[]; };

// `page` is its place in that block of the directory.
void want_page(uint block, uint page, uint kind) {
    uint word = (block * WANT_KINDS + kind) * 2 + page / 32, bit = 1u << page % 32;
    if ((wanted_pages[word] & bit) == 0) atomicOr(wanted_pages[word], bit);
}

// For each map from `first_map` on that has a bit in `alike`. They have the footprint's layout. `slots` has all that
// `alike` can have, and is known when the pipeline is compiled.
void want(uint slots, uint first_map, uint alike, Footprint footprint, uint kind) {
    if (footprint.tile.size.x == 0) return;
    int last = min(int(ceil(footprint.lod)), first_pinned_level(footprint.tile) - 1);
    for (int level = int(footprint.lod); level <= last; level++) {
        uvec2 address = address_of(footprint.tile, level, page_at(footprint, level));
        uint words[SLOT_COUNT], missing = 0, bit = 1u << address.y % 32;
        // Thousands of pixels want the same page, and a read spares them their turn at the atomic. Without a branch
        // for a map that is not among them, all reads wait for memory at once.
        [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) {
            if ((slots >> map & 1) != 0) {
                uint index = first_map + ((alike >> map & 1) != 0 ? map : findLSB(alike));
                uint block = tile_levels[first_level_of(maps[index], footprint) + level] + address.x;
                words[map] = (block * WANT_KINDS + kind) * 2 + address.y / 32;
                missing |= ~wanted_pages[words[map]] & bit;
            }
        }
        if (missing != 0) [[unroll]] for (uint map = 0; map < SLOT_COUNT; map++) if ((slots >> map & 1) != 0) atomicOr(wanted_pages[words[map]], bit);
    }
}

// `point` is measured from the view's centre.
uint urgency_at(vec2 point) { return all(lessThan(abs(point), 0.25 * vec2(drawn_view.size))) ? WANT_MIDDLE : WANT_RIM; }

// Whole blocks of 8 x 4 pixels give feedback, so that the other subgroups skip it.
uint urgency_of(Composing composing, ivec2 pixel) {
    bool notes = composing.stride != 0 && uvec2(pixel) / uvec2(8, 4) % composing.stride == composing.jitter;
    return notes ? urgency_at(from_center(drawn_view, pixel)) : NO_INDEX;
}

#endif
