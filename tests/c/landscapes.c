// Landscapes, their edits, runtime textures and imprints.
#include "test.h"

// A landscape from -2 to 2 in x and z, seen from above so that a unit is 8 pixels, with -Z at the top.
typedef struct Field {
    gw_renderer *renderer;
    gw_view view;
    gw_material green, blue;
    gw_landscape landscape;
} Field;

enum { HEIGHTS = 9, ALL = SIDE * SIDE };

// The pixels in which only this channel is bright. Cached pages are compressed, so none need be exact.
static int pixels_of(Field *field, int channel) {
    unsigned char pixels[ALL][4];
    OK(gw_settle(field->renderer, &field->view, 1, &error));
    OK(gw_read_output(field->renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    int count = 0;
    for (int index = 0; index < ALL; index++) {
        const unsigned char *pixel = pixels[index];
        count += pixel[channel] > 200 && pixel[(channel + 1) % 3] < 190 && pixel[(channel + 2) % 3] < 190;
    }
    return count;
}

static gw_landscape_point point_at(Field *field, double x, double z) {
    gw_landscape_point point = {.size = sizeof point};
    OK(gw_get_landscape_point(field->renderer, field->landscape, x, z, &point, &error));
    return point;
}

static gw_runtime_stats figures(Field *field) {
    gw_stats stats = {.size = sizeof stats};
    OK(gw_settle(field->renderer, &field->view, 1, &error));
    OK(gw_wait(field->renderer, &error));
    OK(gw_get_stats(field->renderer, &stats, &error));
    return stats.runtime;
}

static void add(Field *field) {
    // It rises by a quarter along +X.
    float heights[HEIGHTS * HEIGHTS];
    for (int index = 0; index < HEIGHTS * HEIGHTS; index++) heights[index] = index % HEIGHTS * 0.125f;
    gw_landscape_layer layers[2] = {
        {.size = sizeof *layers, .material = field->green},
        {.size = sizeof *layers, .material = field->blue, .weight_columns = 33, .weight_rows = 33},
    };
    const gw_landscape_desc good = {
        .size = sizeof good, .columns = HEIGHTS, .rows = HEIGHTS, .heights = heights, .layers = layers, .layer_count = 2,
        .origin = {-2, -1, -2}, .extent = {4, 4}, .texel = 0.05,
    };
    gw_landscape_desc desc;
#define ADDING(change) (desc = good, change, gw_add_landscape(field->renderer, &desc, &field->landscape, &error))
    INVALID(ADDING(desc.rows = 1), "at least 2 x 2");
    REFUSED(ADDING(desc.columns = 1u << 31), GW_ERROR_LIMIT_EXCEEDED, "sides of 1 to 16385");
    INVALID(ADDING(desc.layer_count = 17), "1 to 16, not 17");
    INVALID(ADDING(desc.layers = NULL), "layers is null");
    INVALID(ADDING(desc.extent[1] = 0), "size");
    INVALID(ADDING(desc.page_size = 100), "128 or 256");
    INVALID(ADDING(memset(desc.texture.text, 'a', sizeof desc.texture.text)), "1 to 32 ASCII");
    INVALID(ADDING(layers[1].mask_count = 1), "cannot read vertex colours");
    INVALID(ADDING(layers[1].mask_count = 5), "entry 1: a layer's masks can be at most 4");
    layers[1].mask_count = 0;
    INVALID(ADDING(heights[0] = NAN), "finite");
    OK(ADDING(heights[0] = 0));

    gw_landscape_info info = {.size = sizeof info};
    OK(gw_get_landscape_info(field->renderer, field->landscape, &info, &error));
    EXPECT(info.rows == HEIGHTS && info.layer_count == 2 && info.origin[1] == -1 && !strcmp(info.texture.text, "ground"));
    gw_landscape_point point = point_at(field, 1.2, 0.3);
    EXPECT(point.inside && fabs(point.height + 0.2) < 1e-6 && fabs(point.normal[0] / point.normal[1] + 0.25) < 1e-5);
    EXPECT(!point_at(field, 1e300, 0).inside && point_at(field, 1e300, 0).height == 0);
    INVALID(gw_get_landscape_point(field->renderer, field->landscape, NAN, 0, &point, &error), "finite");
    EXPECT(pixels_of(field, 1) == ALL);

    gw_pick pick = {.size = sizeof pick};
    gw_view view = field->view;
    view.picks = true, view.pick[0] = view.pick[1] = 16;
    OK(gw_render(field->renderer, &view, 1, &error));
    OK(gw_wait(field->renderer, &error));
    OK(gw_take_pick(field->renderer, &pick, &error));
    EXPECT(pick.landscape.id == field->landscape.id && !pick.instance.id);
    EXPECT(fabs(pick.position[1] - point_at(field, pick.position[0], pick.position[2]).height) < 0.01);
}

static void sculpt(Field *field) {
    gw_renderer *renderer = field->renderer;
    gw_landscape landscape = field->landscape;
    gw_landscape_region two = {4, 4, 2, 1};
    gw_brush brush = {.size = sizeof brush, .radius = 0.4};
    float before[2], heights[2];
    OK(gw_get_landscape_heights(renderer, landscape, two, before, &error));
    OK(gw_raise_landscape(renderer, landscape, &brush, 2, &error));
    OK(gw_get_landscape_heights(renderer, landscape, two, heights, &error));
    EXPECT(before[0] == 0.5f && heights[0] == 2.5f && heights[1] == 0.625f);
    brush.strength = 0.5f;
    OK(gw_flatten_landscape(renderer, landscape, &brush, 0.5, &error));
    EXPECT(point_at(field, 0, 0).height == 1);
    OK(gw_set_landscape_heights(renderer, landscape, two, before, &error));
    EXPECT(point_at(field, 0, 0).height == -0.5);

    gw_landscape_region beyond = {8, 0, 2, 1}, wrapping = {UINT32_MAX, 0, 2, 1}, empty = {0, 0, 0, 1};
    INVALID(gw_get_landscape_heights(renderer, landscape, beyond, heights, &error), "no part of a map of 9 x 9");
    INVALID(gw_set_landscape_heights(renderer, landscape, wrapping, heights, &error), "no part");
    INVALID(gw_set_landscape_heights(renderer, landscape, empty, heights, &error), "no part");
    INVALID(gw_set_landscape_heights(renderer, landscape, two, NULL, &error), "heights is null");
    INVALID(gw_raise_landscape(renderer, landscape, &brush, INFINITY, &error), "finite");
    brush.radius = 0;
    INVALID(gw_flatten_landscape(renderer, landscape, &brush, 0, &error), "radius");
}

static void paint(Field *field) {
    gw_renderer *renderer = field->renderer;
    gw_landscape landscape = field->landscape;
    gw_landscape_region whole = {0, 0, 33, 33};
    gw_brush brush = {.size = sizeof brush, .radius = 1, .hardness = 1};
    uint8_t weights[33 * 33];
    OK(gw_paint_landscape(renderer, landscape, &brush, 1, 255, &error));
    // A disc of 8 pixels' radius has 201.
    int blue = pixels_of(field, 2);
    EXPECT(blue > 150 && blue < 230 && point_at(field, 0, 0).layer_shares[1] == 1);
    INVALID(gw_paint_landscape(renderer, landscape, &brush, 0, 255, &error), "above 0");

    gw_landscape_layer layers[2] = {{.size = sizeof *layers}, {.size = sizeof *layers}};
    for (int index = 0; index < 2; index++) OK(gw_get_landscape_layer(renderer, landscape, index, layers + index, &error));
    INVALID(gw_get_landscape_layer(renderer, landscape, 2, layers, &error), "no layer 2");
    EXPECT(layers[1].weight_rows == 33 && layers[1].repeat_length == 2 && layers[1].material.id == field->blue.id);
    OK(gw_set_landscape_layers(renderer, landscape, layers, 2, &error));
    OK(gw_get_landscape_weights(renderer, landscape, 1, whole, weights, &error));
    EXPECT(weights[0] == 0 && weights[16 * 33 + 16] == 255);
    memset(weights, 0, sizeof weights);
    OK(gw_set_landscape_weights(renderer, landscape, 1, whole, weights, &error));
    EXPECT(pixels_of(field, 1) == ALL);

    gw_runtime_stats resting = figures(field);
    EXPECT(resting.resident_pages > 0 && figures(field).total_drawn_pages == resting.total_drawn_pages);
    OK(gw_invalidate_runtime_textures(renderer, "other", NULL, &error));
    OK(gw_invalidate_runtime_textures(renderer, NULL, (double[]){1000, 1000, 1001, 1001}, &error));
    EXPECT(figures(field).total_drawn_pages == resting.total_drawn_pages);
    OK(gw_invalidate_runtime_textures(renderer, "Ground", NULL, &error));
    EXPECT(figures(field).total_drawn_pages > resting.total_drawn_pages);
    INVALID(gw_invalidate_runtime_textures(renderer, "no spaces", NULL, &error), "1 to 32 ASCII");
}

static void imprints(Field *field) {
    gw_renderer *renderer = field->renderer;
    gw_imprint_desc desc = {.size = sizeof desc, .material = field->blue, .extent = {2, 2}};
    gw_imprint imprint;
    OK(gw_add_imprint(renderer, &desc, &imprint, &error));
    int blue = pixels_of(field, 2);
    EXPECT(blue >= 14 * 14 && blue <= 17 * 17);
    OK(gw_get_imprint(renderer, imprint, &desc, &error));
    EXPECT(desc.opacity == 1 && desc.extent[1] == 2 && !strcmp(desc.into[0].text, "ground") && !desc.into[1].text[0]);

    // It moves into a mask, which then says where the blue layer lies.
    gw_runtime_texture_desc mask = {.size = sizeof mask, .content = GW_RUNTIME_MASK, .corner = {-2, -2}, .extent = {4, 4}, .tile_count = 1};
    gw_runtime_texture texture;
    INVALID(gw_add_runtime_texture(renderer, &mask, &texture, &error), "needs a name");
    mask.name = desc.into[0] = (gw_texture_name){"puddles"};
    OK(gw_add_runtime_texture(renderer, &mask, &texture, &error));
    OK(gw_set_imprint(renderer, imprint, &desc, &error));
    EXPECT(pixels_of(field, 1) == ALL);
    gw_landscape_layer layers[2] = {
        {.size = sizeof *layers, .material = field->green},
        {.size = sizeof *layers, .material = field->blue, .mask_count = 1, .masks = {{.source = GW_MASK_RUNTIME}}},
    };
    INVALID(gw_set_landscape_layers(renderer, field->landscape, layers, 2, &error), "needs the name");
    layers[1].masks[0].runtime_texture = mask.name;
    OK(gw_set_landscape_layers(renderer, field->landscape, layers, 2, &error));
    blue = pixels_of(field, 2);
    EXPECT(blue >= 14 * 14 && blue <= 17 * 17);

    desc.opacity = 2;
    INVALID(gw_set_imprint(renderer, imprint, &desc, &error), "opacity");
    OK(gw_remove_imprint(renderer, imprint, &error));
    OK(gw_remove_runtime_texture(renderer, texture, &error));
    INVALID(gw_get_imprint(renderer, imprint, &desc, &error), "has been removed");
    INVALID(gw_remove_runtime_texture(renderer, texture, &error), "has been removed");
}

// The red square lies level, 0.75 to 1.25 above the ground.
static void ground_blend(Field *field, Square *square) {
    gw_instance_desc level = {.size = sizeof level, .mesh = square->mesh, .transform = {{1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0.5, 0}}};
    gw_material_desc desc = {.size = sizeof desc, .base_color = {1, 0, 0}, .ground = {.enabled = true, .width = 0.1f}};
    OK(gw_add_instances(field->renderer, &level, 1, &square->instance, &error));
    OK(gw_set_material(field->renderer, square->material, &desc, &error));
    EXPECT(pixels_of(field, 0) == 256);
    OK(gw_get_material(field->renderer, square->material, &desc, &error));
    EXPECT(desc.ground.enabled && desc.ground.noise == 0.5f && !strcmp(desc.ground.texture.text, "ground"));
    desc.ground.width = 1000, desc.ground.noise = 0;
    OK(gw_set_material(field->renderer, square->material, &desc, &error));
    EXPECT(pixels_of(field, 1) == ALL);
    desc.ground.width = -1;
    INVALID(gw_set_material(field->renderer, square->material, &desc, &error), "ground blend's width");
}

static void from_a_pack(Field *field) {
    gw_renderer *renderer = field->renderer;
    write_file("level.r16", "~~~~~~~~");
    write_file("level.toml",
               "materials.blue.base_color = [0, 0, 1]\n[landscapes.level]\nheightmap = 'level.r16'\nheights = [0, 1]\n"
               "resolution = false\nsize = 4\ntexel = 0.05\nlayers = [{ material = 'blue' }]\n");
    gw_pack *pack;
    gw_pack_info info = {.size = sizeof info};
    gw_model model;
    gw_ground ground;
    gw_imprint imprint;
    OK(gw_bake_file("level.toml", NULL, &pack, &error));
    OK(gw_pack_get_info(pack, &info, &error));
    EXPECT(info.landscapes == 1 && info.instances == 0);
    OK(gw_load_pack(renderer, pack, 0, &model, &error));
    gw_pack_destroy(pack);
    INVALID(gw_place_model_ground(renderer, model, (double[]){NAN, 0, 0}, &ground, &error), "finite");
    OK(gw_place_model_ground(renderer, model, (double[]){2, 3, 0}, &ground, &error));
    OK(gw_ground_get_landscape(renderer, ground, 0, &field->landscape, &error));
    INVALID(gw_ground_get_imprint(renderer, ground, 0, &imprint, &error), "0 is no imprint");
    EXPECT(fabs(point_at(field, 1, 0).height - (3 + 126 / 255.0)) < 1e-6 && pixels_of(field, 2) == ALL / 2);
    OK(gw_remove_ground(renderer, ground, &error));
    INVALID(gw_remove_ground(renderer, ground, &error), "has been removed");
    EXPECT(pixels_of(field, 2) == 0);
    OK(gw_unload_model(renderer, model, &error));
}

void test_landscapes(void) {
    Square square;
    square_open(&square, NULL);
    square.camera = (gw_camera){.size = sizeof(gw_camera), .eye = {0, 10, 0}, .ortho_width = 4};
    Field field = {.renderer = square.renderer, .view = square.view};
    gw_material_desc green = {.size = sizeof green, .base_color = {0, 1, 0}}, blue = {.size = sizeof blue, .base_color = {0, 0, 1}};
    OK(gw_remove_instances(field.renderer, &square.instance, 1, &error));
    OK(gw_add_material(field.renderer, &green, &field.green, &error));
    OK(gw_add_material(field.renderer, &blue, &field.blue, &error));
    add(&field);
    sculpt(&field);
    paint(&field);
    imprints(&field);
    ground_blend(&field, &square);

    square.settings.runtime_pages = 4, square.settings.runtime_refresh = 5;
    INVALID(gw_render(field.renderer, &field.view, 1, &error), "pages to refresh");
    square.settings.runtime_refresh = 0, square.settings.no_landscape_cache = true;
    EXPECT(pixels_of(&field, 1) == ALL);
    OK(gw_remove_landscape(field.renderer, field.landscape, &error));
    INVALID(gw_remove_landscape(field.renderer, field.landscape, &error), "has been removed");
    OK(gw_remove_material(field.renderer, field.green, &error));
    from_a_pack(&field);
    OK(gw_renderer_destroy(field.renderer, &error));
}
