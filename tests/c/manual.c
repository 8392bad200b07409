// The examples of docs/embedding.md, word for word.
#include "test.h"

static void dress(gw_renderer *renderer, gw_material stone) {
    gw_material_desc moss = {.size = sizeof moss, .base_color = {0.1f, 0.3f, 0.05f}};
    gw_layer_desc on_top = {.size = sizeof on_top, .material = &moss, .mask_count = 1, .masks = {{.source = GW_MASK_DIRECTION}}};
    gw_material_desc desc = {.size = sizeof desc};
    gw_get_material(renderer, stone, &desc, &error);
    desc.triplanar = (gw_triplanar){.enabled = true, .tiling = 0.5f};
    gw_set_material(renderer, stone, &desc, &error);
    gw_set_layers(renderer, stone, &on_top, 1, &error);

    uint32_t layers;
    OK(gw_get_layer_count(renderer, stone, &layers, &error));
    OK(gw_get_material(renderer, stone, &desc, &error));
    EXPECT(layers == 1 && desc.triplanar.tiling == 0.5f);
}

static void shoot(gw_renderer *renderer) {
    gw_pack *pack;
    gw_model model;
    gw_decal decal = {0};
    uint32_t kind;
    gw_pick pick = {.size = sizeof pick, .hit = true, .position = {1, 2, 3}, .normal = {0, 1, 0}};
    write_file("range.toml", "models.box = 'box.obj'\nmaterials.hole = {}\ninstances = [{ model = 'box' }]\n"
                             "decal_kinds.bullet_hole.material = 'hole'");
    OK(gw_bake_file("range.toml", NULL, &pack, &error));
    OK(gw_load_pack(renderer, pack, 0, &model, &error));

    gw_decal_desc desc = {.size = sizeof desc};
    gw_pack_find_decal_kind(pack, "bullet_hole", &kind, &error);
    gw_model_get_decal_kind(renderer, model, kind, &desc, &error);
    if (gw_decal_at_pick(&desc, &pick, &error) == GW_OK) gw_add_decal(renderer, &desc, &decal, &error);

    OK(gw_get_decal(renderer, decal, &desc, &error));
    EXPECT(desc.position[2] == 3);
    gw_pack_destroy(pack);
}

static void dig(gw_renderer *renderer, gw_material grass, gw_material rock) {
    static float heights[1025 * 1025];
    gw_landscape landscape = {0};

    gw_landscape_layer layers[2] = {
        {.size = sizeof *layers, .material = grass},
        {.size = sizeof *layers, .material = rock, .mask_count = 1,
         .masks = {{.source = GW_MASK_DIRECTION, .threshold = 0.8f, .falloff = 0.1f, .invert = true}}},
    };
    gw_landscape_desc desc = {.size = sizeof desc, .columns = 1025, .rows = 1025, .heights = heights, .extent = {2000, 2000},
                              .layers = layers, .layer_count = 2};
    gw_add_landscape(renderer, &desc, &landscape, &error);
    gw_brush brush = {.size = sizeof brush, .center = {700, 900}, .radius = 12};
    gw_raise_landscape(renderer, landscape, &brush, -4, &error);

    gw_landscape_point point = {.size = sizeof point};
    OK(gw_get_landscape_point(renderer, landscape, 700, 900, &point, &error));
    EXPECT(fabs(point.height + 4) < 0.2);
}

void test_manual(void) {
    Square square;
    square_open(&square, NULL);
    dig(square.renderer, square.material, square.material);
    dress(square.renderer, square.material);
    shoot(square.renderer);
    OK(gw_renderer_destroy(square.renderer, &error));
}
