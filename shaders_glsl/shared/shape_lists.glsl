// The lists through which shapes go from culling to the passes that make them, and back.
#ifndef SHAPE_LISTS_GLSL
#define SHAPE_LISTS_GLSL

uint counts_of(uint batch) { return batch == ANY_RECOVERY ? PHASE_LATE + state.recovery : batch; }
uint recovery_of(uint batch) { return batch == ANY_RECOVERY ? state.recovery : 0; }
uint rung_of(uint batch) { return batch == ANY_RECOVERY ? state.recovery : coarsening.rung; }

uint list_word(uint list, uint item) { return setup.shape_lists + list * setup.visible_capacity + item; }

// A phase that has overflowed is not worth finishing. A recovery whose patches have is drawn without them.
uint list_length(uint batch, uint list) {
    bool is_void = batch == ANY_RECOVERY ? list == LIST_PATCHES && state.is_undiced != 0 : state.recovery != 0;
    return is_void ? 0 : state.shaping[counts_of(batch)].listed[list];
}

bool is_replaced_by_patches(Piece piece) { return (piece.flags & SHAPE_SPLIT) != 0 && state.is_undiced == 0; }

#endif
