// The place on a surface at which a composed material is worked out, and how that lies in the world.
#include "material/patterns.glsl"
#include "shared/freedom.glsl"
#include "shared/screen.glsl"

readonly buffer Recipes { Recipe recipes[]; };

struct Locus {
    uint recipe;
    uint instance;
    Coordinates first_uvs;
    Coordinates second_uvs;
    // From the eye, and its changes for a pixel to the right and for one down.
    vec3 position;
    mat2x3 steps;
    // The smooth one, of unit length.
    vec3 normal;
    // To the right and up the image, as long against `normal` as MikkTSpace has them.
    mat2x3 tangents;
    // As in `Composing`.
    float effort;
    // The `WANT_` with which it asks for pages, or NO_INDEX if it does not.
    uint urgency;
    // As in `Reader`.
    float noise;
};

// Along the surface, by as much as it shows in so many pixels.
void slide(inout Locus locus, vec2 pixels) {
    locus.position += locus.steps * pixels;
    locus.first_uvs.uv += locus.first_uvs.steps * pixels;
    locus.second_uvs.uv += locus.second_uvs.steps * pixels;
}

// In steps of ANCHOR_CELLS cells.
ivec3 anchor() { return drawn_view.eye_cell + ANCHOR_CELLS / 2 >> findMSB(ANCHOR_CELLS); }

vec3 from_anchor(vec3 position) {
    return position + (vec3(drawn_view.eye_cell - anchor() * ANCHOR_CELLS) * WORLD_CELL_SIZE + drawn_view.eye_offset);
}

// Its transposed inverse takes normals the other way.
mat3 grid_from_world(Placement placement) { return inverse(placement.world_from_grid / placement.scale) / placement.scale; }
