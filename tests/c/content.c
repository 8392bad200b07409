// Packs, textures, instances and figures, on a device of Grainwork's own.
#include "test.h"

typedef struct Memory {
    unsigned char bytes[1 << 16];
    int closed;
    bool is_broken;
} Memory;

static bool read_memory(void *memory, uint64_t offset, void *buffer, size_t bytes) {
    memcpy(buffer, ((Memory *)memory)->bytes + offset, bytes);
    return !((Memory *)memory)->is_broken;
}

static void close_memory(void *memory) { ((Memory *)memory)->closed++; }
void keep_message(void *text, const char *message) { snprintf(text, 256, "%s", message); }
static void keep_progress(void *left, uint64_t done, uint64_t total) { *(uint64_t *)left = total - done; }

void write_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    EXPECT(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

void test_packs(void) {
    write_file("Fläche 面.obj", "mtllib lost.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n");
    char warning[256] = "";
    uint64_t left = 1;
    gw_bake_desc desc = {.size = sizeof desc, .unit_scale = 0.5, .no_cache = true};
    desc.log = (gw_log){keep_message, warning};
    desc.progress = keep_progress, desc.user = &left;
    gw_pack *pack;
    OK(gw_bake_file("Fläche 面.obj", &desc, &pack, &error));
    EXPECT(left == 0 && strstr(warning, "lost.mtl"));
    OK(gw_pack_save(pack, "面.grain", &error));
    OK(gw_pack_save_fallback(pack, 100, "面.glb", &error));
    gw_pack_destroy(pack);

    gw_pack_info info = {.size = sizeof info};
    OK(gw_bake_file("面.glb", NULL, &pack, &error));
    OK(gw_pack_get_info(pack, &info, &error));
    EXPECT(info.triangles == 2 && info.instances == 1 && info.bounds_min[0] == -0.5 && info.bounds_max[1] == 0.5);
    gw_mesh_info mesh = {.size = sizeof mesh};
    gw_instance_info instance = {.size = sizeof instance};
    uint32_t in_slot = 9, named = 9;
    OK(gw_pack_get_instance_info(pack, 0, &instance, &error));
    OK(gw_pack_get_mesh_info(pack, instance.mesh, &mesh, &error));
    OK(gw_pack_get_slot(pack, 0, 0, &in_slot, &error));
    EXPECT(mesh.triangles == 2 && mesh.material_slots == 1 && in_slot == 0 && instance.material == UINT32_MAX);
    EXPECT(fabs(mesh.bounds_max[0] * instance.transform.columns[0] + instance.transform.columns[9] - 0.5) < 1e-4);
    INVALID(gw_pack_get_slot(pack, 0, 1, &in_slot, &error), "no slot 1");
    gw_pack_destroy(pack);
    write_file("two.mtl", "newmtl a\nKd 1 0 0\nnewmtl b\nKd 0 1 0\n");
    write_file("two.obj", "mtllib two.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 2 4 3\n");
    OK(gw_bake_file("two.obj", NULL, &pack, &error));
    OK(gw_pack_find_material(pack, "b", &named, &error));
    EXPECT(named == 1);
    INVALID(gw_pack_find_material(pack, "c", &named, &error), "no material 'c'");
    gw_pack_destroy(pack);

    static Memory memory;
    FILE *file = fopen("面.grain", "rb");
    gw_pack_source source = {.size = sizeof source, .name = "in memory", .read = read_memory, .close = close_memory, .user = &memory};
    source.length = fread(memory.bytes, 1, sizeof memory.bytes, file);
    fclose(file);
    Square square;
    square_open(&square, NULL);
    for (int way = 0; way < 2; way++) {
        OK(way == 0 ? gw_pack_open("面.grain", &pack, &error) : gw_pack_read(&source, &pack, &error));
        gw_model model;
        gw_instance copy;
        gw_material material;
        gw_material_desc blue = {.size = sizeof blue, .base_color = {0, 0, 1}};
        OK(gw_load_pack(square.renderer, pack, way * GW_RESIDENT_MESHES, &model, &error));
        gw_pack_destroy(pack);
        OK(gw_model_get_material(square.renderer, model, 0, &material, &error));
        OK(gw_set_material(square.renderer, material, &blue, &error));
        OK(gw_place_model(square.renderer, model, &(gw_transform){{0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0, 0, 1}}, &copy, 1, &error));
        OK(gw_settle(square.renderer, &square.view, 1, &error));
        EXPECT(count_pixels(square.renderer, 0, 0, 0, 255) == 64);
        INVALID(gw_unload_model(square.renderer, model, &error), "still has 1 instances");
        OK(gw_remove_instances(square.renderer, &copy, 1, &error));
        INVALID(gw_model_get_texture(square.renderer, model, 0, &blue.base_color_map.texture, &error), "no texture");
        gw_mesh part;
        OK(gw_model_get_mesh(square.renderer, model, 0, &part, &error));
        if (way) OK(gw_remove_mesh(square.renderer, part, &error));
        OK(gw_unload_model(square.renderer, model, &error));
        INVALID(gw_place_model(square.renderer, model, NULL, NULL, 0, &error), "unloaded");
        square_expect_drawn(&square);
    }
    OK(gw_renderer_destroy(square.renderer, &error));
    EXPECT(memory.closed == 1);

    memory.is_broken = true;
    REFUSED(gw_pack_read(&source, &pack, &error), GW_ERROR_IO, "in memory");
    EXPECT(memory.closed == 2);
    REFUSED(gw_pack_open("none.grain", &pack, &error), GW_ERROR_IO, "none.grain");
    REFUSED(gw_pack_open("Fläche 面.obj", &pack, &error), GW_ERROR_BAD_FILE, "Fläche 面.obj");
    INVALID(gw_pack_open("\xff.grain", &pack, &error), "UTF-8");
}

static void generate_white(void *user, const gw_texel_region *region, float *texels) {
    (void)user;
    for (uint32_t index = 0; index < region->width * region->height * 4; index++) texels[index] = 1;
}

static void count_release(void *count) { ++*(int *)count; }

void test_textures(void) {
    static int releases;
    // White above, and black below.
    static uint8_t texels[256][256][4];
    memset(texels, 255, sizeof texels / 2);
    gw_image_desc image = {.size = sizeof image, .rgba8 = texels[0][0], .width = 256, .height = 256};
    gw_texture_desc descs[] = {
        {.size = sizeof *descs, .images = &image, .image_count = 1},
        {.size = sizeof *descs, .generate = generate_white, .release = count_release, .user = &releases, .width = 65536, .height = 65536},
    };
    Square square;
    square_open(&square, NULL);
    square.settings.format = GW_FORMAT_RGBA32_FLOAT;
    float pixels[SIDE * SIDE][4];
    for (int index = 0; index < 2; index++) {
        gw_baked_texture *baked;
        gw_material_desc painted = {.size = sizeof painted};
        OK(gw_bake_texture(&descs[index], &baked, &error));
        OK(gw_add_texture(square.renderer, baked, false, &painted.base_color_map.texture, &error));
        gw_baked_texture_destroy(baked);
        OK(gw_set_material(square.renderer, square.material, &painted, &error));
        gw_material_desc found = {.size = sizeof found};
        OK(gw_get_material(square.renderer, square.material, &found, &error));
        EXPECT(found.base_color[0] == 1 && found.base_color_map.texture.id == painted.base_color_map.texture.id);
        OK(gw_set_material(square.renderer, square.material, &found, &error));
        OK(gw_settle(square.renderer, &square.view, 1, &error));
        OK(gw_read_output(square.renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
        EXPECT(pixels[MIDDLE - 4 * SIDE][1] > 0.98 && fabs(pixels[MIDDLE + 4 * SIDE][1] - index) < 0.02);
        EXPECT(releases == 0);
        INVALID(gw_remove_texture(square.renderer, painted.base_color_map.texture, &error), "material");
        OK(gw_set_material(square.renderer, square.material, NULL, &error));
        OK(gw_remove_texture(square.renderer, painted.base_color_map.texture, &error));
    }

    // The sky shows a panorama's radiance, times the exposure.
    float panorama[8][16][3];
    for (int index = 0; index < 8 * 16 * 3; index++) (&panorama[0][0][0])[index] = 0.25f * (index % 3 + 1);
    OK(gw_set_panorama(square.renderer, 16, 8, panorama[0][0], &error));
    square.settings.show = GW_SHOW_LIT, square.settings.exposure = 2;
    OK(gw_settle(square.renderer, &square.view, 1, &error));
    OK(gw_read_output(square.renderer, 0, GW_OUTPUT_COLOR, pixels, sizeof pixels, &error));
    for (int channel = 0; channel < 3; channel++) EXPECT(fabs(pixels[0][channel] - (channel + 1)) < 0.02);
    OK(gw_renderer_destroy(square.renderer, &error));
    EXPECT(releases == 1);
}

void test_instances_and_figures(void) {
    Square square;
    square_open(&square, NULL);
    gw_renderer *renderer = square.renderer;
    // A row of squares of 2 x 2 pixels along the top, which then moves to the bottom.
    gw_instance_desc descs[8];
    gw_instance row[8];
    gw_transform moved[8];
    for (int index = 0; index < 8; index++) {
        moved[index] = (gw_transform){{0.125, 0, 0, 0, 0.125, 0, 0, 0, 1, index * 0.5 - 1.75, 1.75, 0}};
        descs[index] = (gw_instance_desc){.size = sizeof *descs, .mesh = square.mesh, .transform = moved[index]};
        moved[index].columns[10] = -1.75;
    }
    OK(gw_add_instances(renderer, descs, 8, row, &error));
    gw_view views[2] = {square.view, square.view};
    views[0].keep = 1 << GW_OUTPUT_COLOR | 1 << GW_OUTPUT_INSTANCE | 1 << GW_OUTPUT_MOTION;
    views[1].only = row[3];
    OK(gw_settle(renderer, views, 2, &error));
    EXPECT(count_pixels(renderer, 0, 255, 0, 0) == 256 + 32 && count_pixels(renderer, 1, 255, 0, 0) == 4);

    OK(gw_move_instances(renderer, row, moved, 8, &error));
    views[0].picks = true, views[0].pick[0] = 13, views[0].pick[1] = 30;
    OK(gw_render(renderer, views, 2, &error));
    uint32_t instances[SIDE][SIDE];
    float motion[SIDE][SIDE][2];
    OK(gw_read_output(renderer, 0, GW_OUTPUT_INSTANCE, instances, sizeof instances, &error));
    OK(gw_read_output(renderer, 0, GW_OUTPUT_MOTION, motion, sizeof motion, &error));
    EXPECT(instances[30][13] == (uint32_t)row[3].id && instances[1][13] == UINT32_MAX);
    EXPECT(fabs(motion[30][13][1] + 28.0 / SIDE) < 1e-4 && fabs(motion[16][16][1]) < 1e-6);
    gw_pick pick = {.size = sizeof pick};
    OK(gw_take_pick(renderer, &pick, &error));
    EXPECT(pick.hit && pick.instance.id == row[3].id && fabs(pick.position[0] + 0.3125) < 1e-3 && pick.normal[2] > 0.999);

    gw_stats stats = {.size = sizeof stats};
    gw_pass pass = {.size = sizeof pass};
    OK(gw_get_stats(renderer, &stats, &error));
    OK(gw_get_pass(renderer, 1, &pass, &error));
    EXPECT(stats.frame == pick.frame && stats.instances == 9 && stats.triangles == 20 && strcmp(pass.name, "place instances") == 0);
    INVALID(gw_get_pass(renderer, stats.pass_count, &pass, &error), "no pass");
    OK(gw_take_pick(renderer, &pick, &error));
    EXPECT(pick.frame == 0);

    OK(gw_remove_instances(renderer, row, 8, &error));
    square.settings.geometry_pool_bytes = 3 << 20;
    square_expect_drawn(&square);
    OK(gw_get_stats(renderer, &stats, &error));
    EXPECT(stats.settled && stats.geometry.budget_bytes == 3 << 20);

    // A point of 2 x 2 pixels above the square, and a line across the picture below it.
    gw_mesh_desc marks = {.size = sizeof marks, .vertex_count = 3, .point_count = 1, .line_count = 1};
    marks.positions = (float[]){0, 1.5, 0, -3, -1.5625, 0, 3, -1.5625, 0};
    marks.line_indices = (uint32_t[]){1, 2};
    gw_baked_mesh *baked;
    OK(gw_bake_mesh(&marks, &baked, &error));
    OK(gw_add_mesh(renderer, baked, &square.material, 1, true, &descs[0].mesh, &error));
    gw_baked_mesh_destroy(baked);
    OK(gw_add_instances(renderer, &(gw_instance_desc){.size = sizeof *descs, .mesh = descs[0].mesh}, 1, row, &error));
    OK(gw_settle(renderer, &square.view, 1, &error));
    EXPECT(count_pixels(renderer, 0, 255, 0, 0) == 256 + 4 + SIDE);

    size_t bytes;
    OK(gw_get_pipeline_cache(renderer, NULL, &bytes, &error));
    void *cache = malloc(bytes);
    OK(gw_get_pipeline_cache(renderer, cache, &bytes, &error));
    OK(gw_renderer_destroy(renderer, &error));
    for (size_t cut = 0; cut < 2; cut++) {
        gw_renderer_desc desc = {.size = sizeof desc, .validate = true, .pipeline_cache = cache, .pipeline_cache_bytes = bytes - cut};
        OK(gw_renderer_create(&desc, &renderer, &error));
        OK(gw_renderer_destroy(renderer, &error));
    }
    free(cache);
}
