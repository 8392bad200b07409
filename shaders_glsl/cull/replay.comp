#version 460
// For frozen culling: sorts what one camera found visible into bins again, as another sees it.
#include "shared/prelude.glsl"
#include "cull/traversal.glsl"

layout(local_size_x = CULL_WORKGROUP_SIZE) in;

readonly buffer Frozen { CullState frozen; };

void main() {
    uint count = min(uint(frozen.visible[frozen.recovery]), setup.visible_capacity);
    for (uint item = gl_GlobalInvocationID.x; item < count; item += gl_NumWorkGroups.x * CULL_WORKGROUP_SIZE) {
        Subject subject = load_subject(listed[item].x);
        Piece piece = open_piece(listed[item]);
        if (frozen.is_undiced != 0 ? is_patch(piece) : (piece.flags & SHAPE_SPLIT) != 0) continue;
        Box box = box_of(piece);
        ScreenBounds bounds = project_box(clip_box(subject.view.clip_from_world, subject.placement, box.center, box.reach));
        if (is_empty(covered_pixels(subject.view, bounds))) continue;
        list_piece(PHASE_EARLY, item, subject.id, piece, subject.view, subject.placement, bounds);
    }
}
