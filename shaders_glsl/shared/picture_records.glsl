// The records of shading, the inspection views and their legends.
#ifndef PICTURE_RECORDS_GLSL
#define PICTURE_RECORDS_GLSL

struct Shading {
    // From a point as the view's centre measures it, and its depth.
    mat4 world_from_pixel;
    // The direction of the ray through a pixel is `ray_forward + ray_right * x + ray_down * y`, from the view's centre.
    vec3 ray_forward;
    // A factor, not stops.
    float exposure;
    vec3 ray_right;
    float sky_intensity;
    vec3 ray_down;
    // Set for a picture of floats, which is neither tone mapped nor sRGB.
    uint is_linear;
    vec3 sun_direction;
    // The level at the hot end of the LOD view's colours.
    float highest_level;
    vec3 sun_color;
    // How far a panorama is turned, from 0 to 1.
    float sky_turn;
    // The distance along the view axis is `(x * depth + y) / (z * depth + w)`.
    vec4 distance_from_depth;
    // The distances that the depth view shows as white and as black.
    vec2 distance_range;
    // Set for the filmic tone mapper.
    uint is_filmic;
    // Set if every surface counts as unlit.
    uint is_unlit;
    // The most that the picture's floats can hold.
    float brightest;
    // One over the haze distance.
    float haze;
    // The tangent of the sun's radius.
    float sun_radius;
    // From 0 to 1, and another in each frame that is blended with others.
    float noise_shift;
    // The view's axis.
    vec3 forward;
    // In steps of a byte.
    float dither;
    // Where a tile lies in the whole picture.
    ivec2 corner;
    uint light_count;
    uint shadow_face_count;
    // A shadow's texel in pixels, and the samples of a soft edge.
    float shadow_texel;
    uint shadow_taps;
    // Set if the first face is the sun's.
    uint has_sun_shadow;
    // In pixels, or 0 without ambient occlusion.
    float ambient_radius;
    // Those that are alive.
    uint decal_count;
    uvec3 reserved;
};

// How far a pass takes its colours. Exposed radiance, with 0 in alpha for a colour that is finished as it is:
const uint STAGE_RADIANCE = 0;
// After tone mapping, and still linear.
const uint STAGE_DISPLAY = 1;
// As the picture holds them.
const uint STAGE_STORED = 2;

// How one frame joins those before it. "Drawn" pixels are those of the visibility buffer.
struct TemporalSetup {
    // To w times the UV in the last frame, without its jitter: from a drawn point and its depth, and from the world.
    mat4 previous_from_pixel;
    mat4 previous_from_world;
    ivec2 picture_size;
    // In drawn pixels.
    vec2 jitter;
    // The part of the history's image that the last frame has filled, in pixels.
    vec2 history_size;
    // This frame's share of the result. At 1, there is no history.
    float share;
    // Set if nothing has changed since the last frame.
    uint is_resting;
};

// A host's depth is `dot(numerator, vec4(point, depth, 1)) / dot(denominator, vec2(depth, 1))`, from the view's centre.
struct HostDepth {
    vec4 numerator;
    vec2 denominator;
    // Its value where nothing was hit. Unless that is infinite, it runs from 0 to 1.
    float far;
    // Set if it is stored in 24 bits, and not as a float.
    uint has_24_bits;
};

// The pixels that one workgroup of `lit_tiles.comp` shades, or of `compose.comp` composes.
const uint SHADING_TILE_WIDTH = 32;
const uint SHADING_TILE_HEIGHT = 16;

const uint SHOW_LIT = 0;
const uint SHOW_BASE_COLOR = 1;
const uint SHOW_NORMAL = 2;
const uint SHOW_DEPTH = 3;
const uint SHOW_UV = 4;
const uint SHOW_CLUSTERS = 5;
const uint SHOW_TRIANGLES = 6;
const uint SHOW_DENSITY = 7;
const uint SHOW_INSTANCES = 8;
const uint SHOW_LOD = 9;
const uint SHOW_RASTER = 10;
const uint SHOW_OVERDRAW = 11;
const uint SHOW_RESIDENCY = 12;
const uint SHOW_ROUGHNESS = 13;
const uint SHOW_METALLIC = 14;
const uint SHOW_OCCLUSION = 15;
const uint SHOW_PAGES = 16;
const uint SHOW_MIP = 17;
const uint SHOW_TEXTURE_RESIDENCY = 18;
const uint SHOW_SHADOW = 19;
const uint SHOW_SHADOW_PAGES = 20;
const uint SHOW_AMBIENT_OCCLUSION = 21;
const uint SHOW_LIGHTS = 22;
const uint SHOW_COST = 23;
const uint SHOW_TEXEL_DENSITY = 24;

// The density view runs from triangles of this many pixels down to triangles of one.
const uint DENSITY_COLDEST_PIXELS = 1024;
// The overdraw view runs from one write up to this many.
const uint OVERDRAW_HOTTEST_WRITES = 8;
// The residency view runs up to this many times the allowed error.
const uint RESIDENCY_HOTTEST_RATIO = 16;
// The mip view runs from level 0 up to this one.
const uint HOTTEST_MIP = 10;
// The view of texel density runs from one texel in a unit up to this many.
const uint HOTTEST_TEXELS = 1024;
// The view of lights runs up to this many in a tile.
const uint HOTTEST_LIGHTS = 16;
// The cost view runs from one sample up to this many.
const uint HOTTEST_SAMPLES = 64;

// The raster path is kept in the top bits of a visible entry's cluster index.
const uint PATH_SHIFT = 30;
const uint PATH_SMALL = 0;
const uint PATH_TILED = 1;
const uint PATH_HARDWARE = 2;

const uint PALETTE_GREY = 0;
const uint PALETTE_HEAT = 1;
const uint PALETTE_PATH = 2;
// Values 0, 1 and 2 are the colours of the normals along x, y and z.
const uint PALETTE_AXIS = 3;
// Negative values are the colour of full detail, and 0 to 1 those of ever more missing detail.
const uint PALETTE_RESIDENCY = 4;

const uint GLYPH_WIDTH = 8;
const uint GLYPH_HEIGHT = 12;

// One character cell of a legend.
struct Glyph {
    ivec2 position;
    // Eight rows of eight bits, from the top left.
    uvec2 bitmap;
    uint palette;
    float value;
};

#endif
