// Draws a model, a scene file or a pack on a device of Grainwork's own.
//
//   cc picture.c $(pkg-config --cflags --libs grainwork) -o picture
//   ./picture MODEL OUT.ppm [--validate]
#include <grainwork.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 360 };

static gw_error error;

static void check(gw_result result) {
    if (result == GW_OK) return;
    fprintf(stderr, "error: %s\n", error.message);
    exit(1);
}

static void warn(void *user, const char *message) { fprintf(user, "warning: %s\n", message); }

int main(int count, char **arguments) {
    bool validate = count == 4 && strcmp(arguments[3], "--validate") == 0;
    if (count != 3 && !validate) return fputs("usage: picture MODEL OUT.ppm [--validate]\n", stderr), 2;

    // Each struct starts with its size, and what is left at zero has its default.
    gw_pack *pack;
    gw_bake_desc baking = {.size = sizeof baking, .log = {warn, stderr}};
    gw_pack_info info = {.size = sizeof info};
    check(gw_bake_file(arguments[1], &baking, &pack, &error));
    check(gw_pack_get_info(pack, &info, &error));

    gw_renderer *renderer;
    gw_renderer_desc desc = {.size = sizeof desc, .log = {warn, stderr}, .validate = validate};
    gw_model model;
    gw_ground ground;
    check(gw_renderer_create(&desc, &renderer, &error));
    check(gw_load_pack(renderer, pack, 0, &model, &error));
    check(gw_place_model(renderer, model, NULL, NULL, 0, &error));
    check(gw_place_model_lights(renderer, model, NULL, NULL, 0, &error));
    check(gw_place_model_decals(renderer, model, NULL, NULL, 0, &error));
    check(gw_place_model_ground(renderer, model, NULL, &ground, &error));
    check(gw_set_panorama_of_pack(renderer, pack, &error));

    gw_camera camera = {.size = sizeof camera};
    double reach = 0, side[3] = {0.3, 0.2, 0.6};
    for (int axis = 0; axis < 3; axis++) reach += info.bounds_max[axis] - info.bounds_min[axis];
    for (int axis = 0; axis < 3; axis++) {
        camera.target[axis] = (info.bounds_min[axis] + info.bounds_max[axis]) / 2;
        camera.eye[axis] = camera.target[axis] + side[axis] * reach;
    }
    gw_settings settings = {.size = sizeof settings, .width = WIDTH, .height = HEIGHT};
    gw_view view = {.size = sizeof view, .camera = &camera, .settings = &settings};

    // An application calls gw_render for each frame instead, which never waits for a page.
    static unsigned char pixels[WIDTH * HEIGHT][4];
    check(gw_settle(renderer, &view, 1, &error));
    check(gw_read_output(renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    check(gw_renderer_destroy(renderer, &error));
    gw_pack_destroy(pack);

    FILE *file = fopen(arguments[2], "wb");
    if (!file) return perror(arguments[2]), 1;
    fprintf(file, "P6\n%d %d\n255\n", WIDTH, HEIGHT);
    for (int index = 0; index < WIDTH * HEIGHT; index++) fwrite(pixels[index], 3, 1, file);
    return fclose(file) == 0 ? 0 : (perror(arguments[2]), 1);
}
