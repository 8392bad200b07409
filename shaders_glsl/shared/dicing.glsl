// How finely a view dices an instance, and where it stops. Culling, splitting and dicing all go by this, so they agree.
#ifndef DICING_GLSL
#define DICING_GLSL

#include "shared/freedom.glsl"

// A relief that stands less than this many pixels high is diced more coarsely by as much.
const float FULL_RELIEF = 6.0;

struct Dicing {
    // In the world: the most that anything is lifted.
    float lift;
    // The width of a pixel at which that has flattened. It starts to at half of it.
    float flat_pixel;
    // In pixels.
    float rate;
};

// `rung` is as for traversal.
Dicing dicing_of(View view, Placement placement, Freedom freedom, uint rung) {
    precise float lift = most_lift(freedom) * placement.scale;
    precise float flat_pixel = 2.0 * lift / max(view.error, 0.25), rate = deforming.dicing_rate * (rung == 0 ? 1.0 : rung == 1 ? 4.0 : 32.0);
    return Dicing(lift, flat_pixel, rate);
}

// For a point that lies so far from the view's eye before it is displaced.
float pixel_at(View view, Dicing dicing, float distance) {
    precise float w = view.is_perspective != 0 ? max(max(distance - 0.5 * dicing.lift, 0.5 * dicing.lift), view.near) : 1.0;
    precise float pixel = w / view.focal_length;
    return pixel;
}

float spacing_at(Dicing dicing, float pixel) {
    precise float spacing = dicing.rate * pixel * max(1.0, FULL_RELIEF * pixel / dicing.lift);
    return spacing;
}

// Whether anything may be displaced that lies within `reach` of a point, given that one's distances from the view's eye
// and from the camera.
bool may_be_lifted(View view, Dicing dicing, Freedom freedom, vec2 distances, float reach) {
    precise vec2 nearest = distances - reach;
    return dicing.lift > 0.0 && pixel_at(view, dicing, nearest.x) < dicing.flat_pixel && nearest.y < freedom.leeway.lift_end;
}

#endif
