// A material's own GLSL, and its uniforms.
#include "test.h"

static int pixels(Square *square, int green, int blue) {
    OK(gw_settle(square->renderer, &square->view, 1, &error));
    return count_pixels(square->renderer, 0, 0, green, blue);
}

void test_shaders(void) {
    Square square;
    square_open(&square, NULL);
    gw_renderer *renderer = square.renderer;
    gw_uniform tint = {.size = sizeof tint, .name = "tint", .value_count = 3, .values = {0, 1, 0}}, found = {.size = sizeof found};
    gw_shader_desc desc = {.size = sizeof desc, .name = "tint.glsl", .uniforms = &tint, .uniform_count = 1};
    INVALID(gw_set_uniforms(renderer, square.material, &tint, 1, &error), "has no shader");
    INVALID(gw_set_shader(renderer, square.material, &desc, &error), "source is null");
    desc.source = "uniform vec3 tint = vec3(0, 0, 1);\nvoid surface(gw_point p, inout gw_surface s) { s.base_color = tint; }";
    OK(gw_set_shader(renderer, square.material, &desc, &error));
    EXPECT(pixels(&square, 255, 0) == 256);

    desc.source = "void surface(gw_point p, inout gw_surface s) {\n    s.base_color = tint;\n}";
    REFUSED(gw_set_shader(renderer, square.material, &desc, &error), GW_ERROR_BAD_FILE, "tint.glsl: line 2: 'tint'");
    tint.value_count = 2;
    INVALID(gw_set_uniforms(renderer, square.material, &tint, 1, &error), "needs 3 numbers");
    tint.value_count = 5;
    INVALID(gw_set_uniforms(renderer, square.material, &tint, 1, &error), "at most 4");
    // This keeps the shader.
    OK(gw_set_material(renderer, square.material, &(gw_material_desc){.size = sizeof(gw_material_desc), .base_color = {1, 0, 0}}, &error));
    OK(gw_get_uniform(renderer, square.material, "tint", &found, &error));
    EXPECT(found.value_count == 3 && found.values[1] == 1 && pixels(&square, 255, 0) == 256);

    tint.value_count = 0;
    OK(gw_set_uniforms(renderer, square.material, &tint, 1, &error));
    EXPECT(pixels(&square, 0, 255) == 256);
    OK(gw_set_shader(renderer, square.material, NULL, &error));
    square_expect_drawn(&square);
    OK(gw_renderer_destroy(renderer, &error));
}
