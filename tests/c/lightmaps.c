// A lightmap that a function makes, on one instance.
#include "test.h"

static void generate_light(void *user, const gw_texel_region *region, float *texels) {
    for (uint32_t index = 0; index < 4 * region->width * region->height; index++) texels[index] = *(float *)user;
}

void test_lightmaps(void) {
    static float light = 50;
    Square square;
    square_open(&square, NULL);
    gw_renderer *renderer = square.renderer;
    gw_texture_desc desc = {.size = sizeof desc, .usage = GW_USAGE_LIGHTMAP, .generate = generate_light, .user = &light, .width = 512, .height = 512};
    gw_lightmap lightmap = {.size = sizeof lightmap, .offset = {0.25f, 0}}, found = {.size = sizeof found};
    gw_baked_texture *baked;
    INVALID(gw_set_lightmap(renderer, square.instance, &lightmap, &error), "texture");
    OK(gw_bake_texture(&desc, &baked, &error));
    OK(gw_add_texture(renderer, baked, false, &lightmap.texture, &error));
    gw_baked_texture_destroy(baked);
    OK(gw_set_lightmap(renderer, square.instance, &lightmap, &error));
    OK(gw_get_lightmap(renderer, square.instance, &found, &error));
    EXPECT(found.texture.id == lightmap.texture.id && found.intensity == 1 && found.scale[1] == 1 && found.offset[0] == 0.25f);

    gw_material_desc white = {.size = sizeof white, .base_color = {1, 1, 1}};
    float pixels[SIDE * SIDE][4];
    OK(gw_set_material(renderer, square.material, &white, &error));
    square.settings.show = GW_SHOW_LIT, square.settings.format = GW_FORMAT_RGBA32_FLOAT;
    OK(gw_settle(renderer, &square.view, 1, &error));
    OK(gw_read_output(renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    EXPECT(fabs(pixels[MIDDLE][1] - light) < 0.1 * light);

    OK(gw_set_lightmap(renderer, square.instance, NULL, &error));
    OK(gw_get_lightmap(renderer, square.instance, &found, &error));
    EXPECT(found.texture.id == 0);
    OK(gw_renderer_destroy(renderer, &error));
}
