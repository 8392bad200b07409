// Lights, and the other fields of a finished picture: handles, defaults, and what is refused.
#include "test.h"

enum { MOST_LIGHTS = 4096 };

static void handles(Square *square) {
    gw_renderer *renderer = square->renderer;
    gw_light light, later;
    gw_light_desc found = {.size = sizeof found};
    OK(gw_add_light(renderer, NULL, &light, &error));
    OK(gw_get_light(renderer, light, &found, &error));
    EXPECT(found.kind == GW_LIGHT_POINT && found.intensity == 1 && found.color[2] == 1 && found.range == 0);
    EXPECT(found.direction[1] == -1 && found.cone[1] == 45 && found.literal && !found.no_shadows);

    gw_light_desc spot = found;
    spot.kind = GW_LIGHT_SPOT, spot.position[0] = 5000000.01, spot.intensity = 0, spot.diameter = 2, spot.no_shadows = true;
    strcpy(spot.name, "lamp");
    OK(gw_set_light(renderer, light, &spot, &error));
    OK(gw_get_light(renderer, light, &found, &error));
    EXPECT(memcmp(&found, &spot, sizeof spot) == 0);

    // Also once its place has been taken.
    OK(gw_remove_light(renderer, light, &error));
    OK(gw_add_light(renderer, NULL, &later, &error));
    INVALID(gw_get_light(renderer, light, &found, &error), "this light has been removed");
    INVALID(gw_set_light(renderer, light, NULL, &error), "this light");
    INVALID(gw_remove_light(renderer, (gw_light){square->instance.id}, &error), "this light");
    INVALID(gw_add_light(renderer, NULL, NULL, &error), "light is null");
    OK(gw_remove_light(renderer, later, &error));
}

static void bad_lights(gw_renderer *renderer) {
    const gw_light_desc good = {.size = sizeof good, .kind = GW_LIGHT_SPOT, .name = "lamp"};
    const float wrong[] = {-1, NAN, INFINITY};
    gw_light light, none;
    gw_light_desc bad;
    OK(gw_add_light(renderer, &good, &light, &error));
    for (int index = 0; index < 3; index++) {
        bad = good, bad.range = wrong[index];
        INVALID(gw_add_light(renderer, &bad, &none, &error), "'lamp': its range");
        bad = good, bad.diameter = wrong[index];
        INVALID(gw_set_light(renderer, light, &bad, &error), "'lamp': its size");
    }
    bad = good, bad.literal = true;
    INVALID(gw_add_light(renderer, &bad, &none, &error), "'lamp': its direction");
    bad = good, bad.kind = 3;
    INVALID(gw_add_light(renderer, &bad, &none, &error), "3 is no gw_light_kind");
    OK(gw_get_light(renderer, light, &bad, &error));
    EXPECT(bad.diameter == 0);
    OK(gw_remove_light(renderer, light, &error));
}

static void lights_of_a_pack(gw_renderer *renderer) {
    FILE *file = fopen("lit.toml", "w");
    EXPECT(file != NULL);
    fputs("[models]\nbox = 'box.obj'\n[[instances]]\nmodel = 'box'\nshadow = 'off'\n"
          "[lights.bulb]\nrange = 3\nrepeat = { count = [3, 1, 1], spacing = 1 }\n", file);
    EXPECT(fclose(file) == 0);
    gw_pack *pack;
    gw_pack_info info = {.size = sizeof info};
    gw_instance_info instance = {.size = sizeof instance};
    gw_light_desc found = {.size = sizeof found};
    OK(gw_bake_file("lit.toml", NULL, &pack, &error));
    OK(gw_pack_get_info(pack, &info, &error));
    OK(gw_pack_get_instance_info(pack, 0, &instance, &error));
    OK(gw_pack_get_light(pack, 2, &found, &error));
    EXPECT(info.lights == 3 && instance.shadow == GW_CASTING_OFF && found.position[0] == 2 && !strcmp(found.name, "bulb"));
    INVALID(gw_pack_get_light(pack, 3, &found, &error), "no light 3");

    gw_model model;
    gw_light lights[3];
    gw_transform doubled = {{2, 0, 0, 0, 2, 0, 0, 0, 2}};
    OK(gw_load_pack(renderer, pack, 0, &model, &error));
    gw_pack_destroy(pack);
    INVALID(gw_place_model_lights(renderer, model, NULL, lights, 2, &error), "room for 2 lights");
    OK(gw_place_model_lights(renderer, model, &doubled, lights, 3, &error));
    OK(gw_get_light(renderer, lights[2], &found, &error));
    EXPECT(found.position[0] == 4 && found.range == 6 && found.intensity == 4);

    // With room for two more, it places none of its three.
    for (int count = 3; count < MOST_LIGHTS - 2; count++) OK(gw_add_light(renderer, NULL, lights, &error));
    REFUSED(gw_place_model_lights(renderer, model, NULL, NULL, 0, &error), GW_ERROR_LIMIT_EXCEEDED, "4096 lights");
    for (int count = 0; count < 2; count++) OK(gw_add_light(renderer, NULL, lights, &error));
    REFUSED(gw_add_light(renderer, NULL, lights, &error), GW_ERROR_LIMIT_EXCEEDED, "4096 lights");
}

static void other_fields(Square *square) {
    gw_renderer *renderer = square->renderer;
    gw_material material;
    gw_material_desc leaf = {.size = sizeof leaf, .alpha_mode = GW_ALPHA_MASK, .alpha_cutoff = 0.25f};
    OK(gw_add_material(renderer, &leaf, &material, &error));
    OK(gw_get_material(renderer, material, &leaf, &error));
    EXPECT(leaf.alpha_mode == GW_ALPHA_MASK && leaf.opacity == 1 && leaf.alpha_cutoff == 0.25f && leaf.translucency == 0.35f);
    leaf.opacity = 2;
    INVALID(gw_set_material(renderer, material, &leaf, &error), "opacity");
    gw_instance_desc placed = {.size = sizeof placed, .mesh = square->mesh, .shadow = 3};
    INVALID(gw_add_instances(renderer, &placed, 1, &(gw_instance){0}, &error), "3 is no gw_casting");

    gw_settings settings = square->settings;
    OK(gw_settings_set_quality(&settings, GW_QUALITY_LOW, &error));
    EXPECT(settings.render_scale == 0.5f && settings.no_ambient_occlusion && settings.width == SIDE && !settings.literal);
    EXPECT(settings.material_quality == GW_QUALITY_LOW);
    INVALID(gw_settings_set_quality(&settings, 3, &error), "3 is no gw_quality");

    unsigned char pixels[SIDE * SIDE][4];
    OK(gw_render_picture(renderer, &square->camera, &square->settings, pixels, sizeof pixels, &error));
    EXPECT(pixels[MIDDLE][0] == 255 && pixels[0][3] == 0);
    gw_settings huge = {.size = sizeof huge, .width = 32768, .height = 32768};
    INVALID(gw_render_picture(renderer, &square->camera, &huge, pixels, sizeof pixels, &error), "4294967296 are needed");
    settings.sun_size = -1;
    INVALID(gw_render_picture(renderer, &square->camera, &settings, pixels, sizeof pixels, &error), "sun's size");
}

void test_lights(void) {
    Square square;
    square_open(&square, NULL);
    other_fields(&square);
    handles(&square);
    bad_lights(square.renderer);
    square_expect_drawn(&square);
    lights_of_a_pack(square.renderer);
    OK(gw_renderer_destroy(square.renderer, &error));
}
