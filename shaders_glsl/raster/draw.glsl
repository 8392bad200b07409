// What all four rasterisers share on the way in: a visible cluster, and its vertices on the subpixel grid.
#include "shared/scene.glsl"
#include "shared/piece.glsl"
#include "shared/visibility.glsl"
#include "shared/visible_list.glsl"

layout(constant_id = 4) const uint TARGET = TARGET_VISIBILITY;
// The bins that are drawn.
layout(constant_id = 5) const uint KIND = KIND_OPAQUE;

readonly buffer Work { RasterWork work[KIND_COUNT]; };
readonly buffer Bins { uint bins[]; };

const int SUBPIXEL_BITS = 8;
const int SUBPIXELS = 1 << SUBPIXEL_BITS;

struct Draw {
    uint visible_index;
    View view;
    InstanceRecord instance;
    Placement placement;
    Piece piece;
};

Draw load_draw(uint visible_index) {
    uvec2 entry = visible[visible_index];
    // Only shadows draw several views at once.
    View view = views[TARGET == TARGET_SHADOW ? view_of(entry.x) : 0];
    InstanceRecord instance = instances[instance_of(entry.x)];
    return Draw(visible_index, view, instance, place(view, instance), open_piece(entry));
}

Draw load_draw_from_bin(uint bin, uint slot) { return load_draw(bins[work[KIND].first_word + bin * work[KIND].bin_capacity + slot]); }

vec4 clip_position(Draw draw, uint vertex) {
    return to_clip(draw.view.clip_from_world, to_world(draw.placement, read_position(draw.piece, draw.instance, vertex)));
}

// A bit for each of the near plane and the four sides of the guard band that the vertex lies beyond.
uint clip_code(vec4 clip) {
    float guard = GUARD_BAND * clip.w;
    return uint(clip.z > clip.w) | uint(clip.x > guard) << 1 | uint(-clip.x > guard) << 2 | uint(clip.y > guard) << 3 |
           uint(-clip.y > guard) << 4;
}

struct ScreenVertex {
    // In subpixels from the picture's top left corner.
    ivec2 position;
    float depth;
};

ScreenVertex snap(View view, vec4 clip) {
    precise float reciprocal = 1.0 / clip.w;
    precise vec2 subpixels = clip.xy * (reciprocal * SUBPIXELS);
    precise float depth = clip.z * reciprocal;
    return ScreenVertex(ivec2(roundEven(subpixels)) + view.center * SUBPIXELS, depth);
}

// Edge i runs from corner i to the next.
struct Triangle {
    ivec3 x;
    ivec3 y;
    vec3 depth;
};

Triangle make_triangle(ScreenVertex a, ScreenVertex b, ScreenVertex c) {
    return Triangle(ivec3(a.position.x, b.position.x, c.position.x), ivec3(a.position.y, b.position.y, c.position.y),
                    vec3(a.depth, b.depth, c.depth));
}

// Twice the area in subpixels, positive for a clockwise triangle. The first form holds up to 128 pixels a side.
float small_area(Triangle t) {
    return float((t.x[1] - t.x[0]) * (t.y[2] - t.y[0]) - (t.y[1] - t.y[0]) * (t.x[2] - t.x[0]));
}

float large_area(Triangle t) {
    return float(int64_t(t.x[1] - t.x[0]) * (t.y[2] - t.y[0]) - int64_t(t.y[1] - t.y[0]) * (t.x[2] - t.x[0]));
}

uint drawn_windings(Draw draw, uint triangle) {
    // A wall that faces away from a light must still stop it.
    if (TARGET == TARGET_SHADOW) return DRAW_COUNTER_CLOCKWISE | DRAW_CLOCKWISE;
    uint material = material_index(draw.instance, read_material_slot(draw.piece, triangle));
    if (materials[material].double_sided != 0) return DRAW_COUNTER_CLOCKWISE | DRAW_CLOCKWISE;
    return draw.placement.is_mirrored != (draw.view.is_mirrored != 0) ? DRAW_CLOCKWISE : DRAW_COUNTER_CLOCKWISE;
}

bool is_drawn(float area, uint windings) {
    return area != 0.0 && (windings & (area > 0.0 ? DRAW_CLOCKWISE : DRAW_COUNTER_CLOCKWISE)) != 0;
}
