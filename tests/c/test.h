// What the tests of the C API share. They run on the samples' engine, against an installed Grainwork.
#ifndef TEST_H
#define TEST_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"

#define EXPECT(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) EXPECT((call) == GW_OK)
// With this code, and with these words in its message.
#define REFUSED(call, kind, words) \
    (error.message[0] = 0, EXPECT((call) == (kind) && error.code == (kind) && strstr(error.message, words)))
#define INVALID(call, words) REFUSED(call, GW_ERROR_INVALID_ARGUMENT, words)

enum { SIDE = 32, MIDDLE = SIDE / 2 * SIDE + SIDE / 2 };

// The square from (-1, -1, 0) to (1, 1, 0), unlit and red, seen from z = 2 so that it covers the middle 16 x 16 pixels.
typedef struct Square {
    gw_renderer *renderer;
    gw_material material;
    gw_mesh mesh;
    gw_instance instance;
    gw_camera camera;
    gw_settings settings;
    gw_view view;
} Square;

void fail(const char *file, int line, const char *condition);
gw_baked_mesh *bake_square(void);
void write_file(const char *name, const char *text);
// For a gw_log whose user is 256 bytes of text.
void keep_message(void *text, const char *message);
// Without an engine, it has a device of its own, under validation.
void square_open(Square *square, const gw_vulkan *vulkan);
// Draws it, and checks the picture.
void square_expect_drawn(Square *square);
// The pixels of the first view's kept colour that are exactly this.
int count_pixels(gw_renderer *renderer, uint32_t view, int red, int green, int blue);

void test_packs(void);
void test_textures(void);
void test_instances_and_figures(void);
void test_lights(void);
void test_lightmaps(void);
void test_materials(void);
void test_shaders(void);
void test_deformation(void);
void test_decals_and_paint(void);
void test_landscapes(void);
void test_normal_baking(void);
void test_manual(void);
void test_bad_input(void);
void test_host_images(void);
void test_semaphores_and_lock(void);
void test_unfit_devices(void);
void test_device_loss(void);
void test_cycles(int count);

#endif
