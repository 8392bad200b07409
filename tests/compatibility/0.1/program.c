// A host that was written against 0.1, and is built with the header beside it: program PACK
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "grainwork.h"

#define EXPECT(condition) ((condition) ? 0 : (fprintf(stderr, "%s is false. %s\n", #condition, error.message), exit(1), 0))
#define OK(call) EXPECT((call) == GW_OK)

enum { SIDE = 32, MIDDLE = SIDE / 2 * SIDE + SIDE / 2 };

static gw_error error;

static void load_pack(gw_renderer *renderer, const char *path) {
    gw_pack *pack;
    gw_pack_info info = {.size = sizeof info};
    gw_settings settings = {.size = sizeof settings};
    gw_camera camera = {.size = sizeof camera};
    gw_model model;
    gw_instance instances[13];
    OK(gw_pack_open(path, &pack, &error));
    OK(gw_pack_get_info(pack, &info, &error));
    EXPECT(info.instances == 13 && info.lights == 3 && info.decals == 1 && info.landscapes == 1 && info.actors == 1);
    OK(gw_pack_get_settings(pack, &settings, &error));
    OK(gw_pack_get_camera(pack, 0, &camera, &error));
    EXPECT(settings.width == 96 && settings.height == 64 && camera.eye[2] == 8);
    OK(gw_load_pack(renderer, pack, 0, &model, &error));
    OK(gw_place_model(renderer, model, NULL, instances, 13, &error));
    OK(gw_remove_instances(renderer, instances, 13, &error));
    OK(gw_unload_model(renderer, model, &error));
    gw_pack_destroy(pack);
}

// A red square, which covers the middle 16 x 16 pixels.
static void draw_square(gw_renderer *renderer) {
    gw_mesh_desc square = {.size = sizeof square, .vertex_count = 4, .triangle_count = 2};
    square.positions = (float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    square.indices = (uint32_t[]){0, 1, 2, 0, 2, 3};
    gw_material_desc red = {.size = sizeof red, .base_color = {1, 0, 0}};
    gw_instance_desc placed = {.size = sizeof placed};
    gw_baked_mesh *baked;
    gw_material material;
    gw_instance instance;
    OK(gw_bake_mesh(&square, &baked, &error));
    OK(gw_add_material(renderer, &red, &material, &error));
    OK(gw_add_mesh(renderer, baked, &material, 1, false, &placed.mesh, &error));
    OK(gw_add_instances(renderer, &placed, 1, &instance, &error));
    gw_baked_mesh_destroy(baked);

    gw_camera camera = {.size = sizeof camera, .eye = {0, 0, 2}, .fov = 90};
    gw_settings settings = {.size = sizeof settings, .width = SIDE, .height = SIDE, .show = GW_SHOW_BASE_COLOR, .crossover = {8, 1e9f}};
    gw_view view = {.size = sizeof view, .camera = &camera, .settings = &settings};
    unsigned char pixels[SIDE * SIDE][4];
    int covered = 0;
    OK(gw_settle(renderer, &view, 1, &error));
    OK(gw_read_output(renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    for (int index = 0; index < SIDE * SIDE; index++) covered += memcmp(pixels[index], "\xff\0\0\xff", 4) == 0;
    EXPECT(covered == 256 && pixels[MIDDLE][0] == 255);

    // A later library fills no more of a struct than this header has.
    struct {
        gw_stats stats;
        char after[64];
    } filled = {.stats.size = sizeof(gw_stats), .after = "kept"};
    OK(gw_get_stats(renderer, &filled.stats, &error));
    EXPECT(filled.stats.settled && strcmp(filled.after, "kept") == 0);
    EXPECT(gw_remove_material(renderer, material, &error) == GW_ERROR_INVALID_ARGUMENT);
}

int main(int count, char **arguments) {
    gw_renderer *renderer;
    gw_renderer_desc desc = {.size = sizeof desc, .validate = true};
    EXPECT(count == 2);
    OK(gw_renderer_create(&desc, &renderer, &error));
    load_pack(renderer, arguments[1]);
    draw_square(renderer);
    OK(gw_renderer_destroy(renderer, &error));
    return 0;
}
