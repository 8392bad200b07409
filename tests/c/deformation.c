// Poses, clips, offsets and displacement.
#include "test.h"

static int red_pixels(Square *square) {
    OK(gw_settle(square->renderer, &square->view, 1, &error));
    return count_pixels(square->renderer, 0, 255, 0, 0);
}

static void poses(Square *square) {
    gw_renderer *renderer = square->renderer;
    gw_morph_target taller = {.size = sizeof taller, .positions = (float[]){0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0}};
    gw_mesh_desc desc = {.size = sizeof desc, .vertex_count = 4, .triangle_count = 2, .morph_targets = &taller, .morph_target_count = 1};
    desc.positions = (float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    desc.indices = (uint32_t[]){0, 1, 2, 0, 2, 3};
    desc.joints[0] = (uint16_t[16]){[4] = 1, [8] = 1};
    desc.weights[0] = (float[16]){[0] = 1, [4] = 2, [8] = 0.5, [12] = 1};
    gw_baked_mesh *baked;
    gw_mesh_info info = {.size = sizeof info};
    gw_instance_desc placed = {.size = sizeof placed};
    gw_instance instance;
    OK(gw_bake_mesh(&desc, &baked, &error));
    OK(gw_baked_mesh_get_info(baked, &info, &error));
    EXPECT(info.joint_count == 2 && info.morph_target_count == 1);
    OK(gw_add_mesh(renderer, baked, &square->material, 1, false, &placed.mesh, &error));
    OK(gw_add_instances(renderer, &placed, 1, &instance, &error));
    gw_baked_mesh_destroy(baked);

    gw_joint joints[2] = {{{1, 0, 0, 0, 1, 0, 0, 0, 1}}, {{1, 0, 0, 0, 1, 0, 0, 0, 1, 0.5}}};
    OK(gw_set_pose(renderer, instance, joints, 2, (float[]){0.25}, 1, &error));
    INVALID(gw_set_pose(renderer, instance, joints, 1, NULL, 0, &error), "2 joints");
    EXPECT(red_pixels(square) == 20 * 18);
    OK(gw_remove_instances(renderer, &instance, 1, &error));
}

// Its node grows from 1 to 2 in a second.
static void clips(Square *square) {
    write_file("grow.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"name\":\"all\",\"mesh\":0}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"mode\":6,\"material\":0}]}],"
        "\"materials\":[{\"pbrMetallicRoughness\":{\"baseColorFactor\":[1,0,0,1]}}],"
        "\"animations\":[{\"name\":\"grow\",\"samplers\":[{\"input\":1,\"output\":2}],"
        "\"channels\":[{\"sampler\":0,\"target\":{\"node\":0,\"path\":\"scale\"}}]}],"
        "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5126,\"count\":2,\"type\":\"SCALAR\"},"
        "{\"bufferView\":0,\"byteOffset\":56,\"componentType\":5126,\"count\":2,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":80}],\"buffers\":[{\"byteLength\":80,\"uri\":\"grow.bin\"}]}");
    FILE *file = fopen("grow.bin", "wb");
    EXPECT(file && fwrite((float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0, 0, 1, 1, 1, 1, 2, 2, 2}, 80, 1, file) && !fclose(file));
    gw_pack *pack;
    gw_actor_info actor = {.size = sizeof actor};
    gw_clip_info clip = {.size = sizeof clip};
    gw_playback playback = {.size = sizeof playback};
    gw_transform node;
    uint32_t index;
    OK(gw_bake_file("grow.gltf", NULL, &pack, &error));
    OK(gw_pack_get_actor_info(pack, 0, &actor, &error));
    OK(gw_pack_get_playback(pack, 0, &playback, &error));
    OK(gw_pack_find_clip(pack, 0, "grow", &index, &error));
    OK(gw_pack_get_clip_info(pack, 0, index, &clip, &error));
    OK(gw_pack_find_node(pack, 0, "all", &index, &error));
    OK(gw_pack_get_node_transforms(pack, 0, &playback, 2.25, &node, 1, &error));
    EXPECT(actor.clips == 1 && actor.nodes == 1 && clip.seconds == 1 && index == 0 && node.columns[0] == 1.25);

    gw_renderer *renderer = square->renderer;
    gw_model model;
    gw_instance instance;
    OK(gw_load_pack(renderer, pack, 0, &model, &error));
    OK(gw_place_model(renderer, model, NULL, &instance, 1, &error));
    gw_pack_destroy(pack);
    OK(gw_animate_model(renderer, model, NULL, &instance, 1, 1.5, &error));
    EXPECT(red_pixels(square) == 24 * 24);
    playback.once = true;
    OK(gw_animate_actor(renderer, model, NULL, &instance, 1, 0, &playback, 1.5, &error));
    EXPECT(red_pixels(square) == 32 * 32);
    playback.clip = 1;
    INVALID(gw_animate_actor(renderer, model, NULL, &instance, 1, 0, &playback, 0, &error), "no clip 1");
    OK(gw_remove_instances(renderer, &instance, 1, &error));
}

static void materials(Square *square) {
    gw_renderer *renderer = square->renderer;
    gw_image_desc white = {.size = sizeof white, .rgba8 = (uint8_t[]){255, 255, 255, 255}, .width = 1, .height = 1};
    gw_baked_texture *baked;
    gw_material_desc red = {.size = sizeof red, .base_color = {1, 0, 0}, .displacement = {.enabled = true, .magnitude = 0.8f}};
    INVALID(gw_set_material(renderer, square->material, &red, &error), "height");
    OK(gw_bake_texture(&(gw_texture_desc){.size = sizeof(gw_texture_desc), .usage = GW_USAGE_HEIGHT, .images = &white, .image_count = 1}, &baked, &error));
    OK(gw_add_texture(renderer, baked, true, &red.height_map.texture, &error));
    gw_baked_texture_destroy(baked);
    OK(gw_set_material(renderer, square->material, &red, &error));
    gw_stats stats = {.size = sizeof stats};
    EXPECT(red_pixels(square) == 20 * 20);
    OK(gw_get_stats(renderer, &stats, &error));
    EXPECT(stats.deformed_clusters == 1 && stats.patches > 0);

    // It leaves the picture but for two rows.
    red.displacement.enabled = false;
    red.offset = (gw_offset){.enabled = true, .maximum = 2.75, .height_map = red.height_map, .height_scale = 9};
    OK(gw_set_material(renderer, square->material, &red, &error));
    EXPECT(red_pixels(square) == 16 * 2);
    OK(gw_get_material(renderer, square->material, &red, &error));
    EXPECT(red.offset.enabled && red.offset.height_scale == 9 && !red.offset.wind.enabled && red.offset.wind.sway == 0.3f);
}

void test_deformation(void) {
    Square square;
    square_open(&square, NULL);
    poses(&square);
    clips(&square);
    materials(&square);
    OK(gw_renderer_destroy(square.renderer, &error));
}
