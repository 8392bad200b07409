// api: runs the tests of the C API in a folder that has box.obj. api CYCLES: only creates and destroys so many renderers.
#include "test.h"

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: %s\nThe last error: %s\n", file, line, condition, error.message);
    exit(1);
}

gw_baked_mesh *bake_square(void) {
    gw_mesh_desc desc = {.size = sizeof desc, .vertex_count = 4, .triangle_count = 2};
    desc.positions = (float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    desc.uvs[0] = (float[]){0, 1, 1, 1, 1, 0, 0, 0};
    desc.indices = (uint32_t[]){0, 1, 2, 0, 2, 3};
    gw_baked_mesh *baked;
    OK(gw_bake_mesh(&desc, &baked, &error));
    return baked;
}

void square_open(Square *square, const gw_vulkan *vulkan) {
    *square = (Square){
        .camera = {.size = sizeof(gw_camera), .eye = {0, 0, 2}, .fov = 90},
        .settings = {.size = sizeof(gw_settings), .width = SIDE, .height = SIDE, .show = GW_SHOW_BASE_COLOR, .crossover = {8, INFINITY}},
        .view = {.size = sizeof(gw_view), .camera = &square->camera, .settings = &square->settings},
    };
    gw_renderer_desc desc = {.size = sizeof desc, .vulkan = vulkan, .validate = !vulkan, .workers = 1};
    gw_material_desc red = {.size = sizeof red, .base_color = {1, 0, 0}, .unlit = true};
    gw_baked_mesh *baked = bake_square();
    OK(gw_renderer_create(&desc, &square->renderer, &error));
    OK(gw_add_material(square->renderer, &red, &square->material, &error));
    OK(gw_add_mesh(square->renderer, baked, &square->material, 1, false, &square->mesh, &error));
    gw_baked_mesh_destroy(baked);
    gw_instance_desc placed = {.size = sizeof placed, .mesh = square->mesh};
    OK(gw_add_instances(square->renderer, &placed, 1, &square->instance, &error));
}

int count_pixels(gw_renderer *renderer, uint32_t view, int red, int green, int blue) {
    unsigned char pixels[SIDE * SIDE][4], wanted[4] = {red, green, blue, 255};
    OK(gw_read_output(renderer, view, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    int count = 0;
    for (int index = 0; index < SIDE * SIDE; index++) count += memcmp(pixels[index], wanted, 4) == 0;
    return count;
}

void square_expect_drawn(Square *square) {
    OK(gw_settle(square->renderer, &square->view, 1, &error));
    EXPECT(count_pixels(square->renderer, 0, 255, 0, 0) == 256);
}

#define RUN(test) (printf("%s\n", #test), fflush(stdout), test)

int main(int count, char **arguments) {
    if (count > 1) return test_cycles(atoi(arguments[1])), 0;
    RUN(test_packs());
    RUN(test_textures());
    RUN(test_instances_and_figures());
    RUN(test_lights());
    RUN(test_lightmaps());
    RUN(test_materials());
    RUN(test_shaders());
    RUN(test_deformation());
    RUN(test_decals_and_paint());
    RUN(test_landscapes());
    RUN(test_normal_baking());
    RUN(test_manual());
    RUN(test_bad_input());
    RUN(test_host_images());
    RUN(test_semaphores_and_lock());
    RUN(test_unfit_devices());
    RUN(test_device_loss());
    return 0;
}
