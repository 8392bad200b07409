// Grainwork on the host's device: its images, its semaphores and its queue.
#include "test.h"

static gw_vulkan_image lend(Image image, gw_output output, VkImageLayout before) {
    return (gw_vulkan_image){sizeof(gw_vulkan_image), output, (uint64_t)image.image, 0, image.format,
                             image.width, image.height, before, VK_IMAGE_LAYOUT_GENERAL, 0};
}

static void clear_depth(VkCommandBuffer commands, Image image, float depth) {
    image_barrier(commands, image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdClearDepthStencilImage(commands, image.image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &(VkClearDepthStencilValue){depth, 0},
                                1, &(VkImageSubresourceRange){image.aspect, 0, 1, 0, 1});
}

static void depth_both_ways(Engine *engine, Square *square, VkFormat format) {
    // Reversed and infinite, so the square lies at a depth of 0.5 / 2.
    square->camera = (gw_camera){
        .size = sizeof(gw_camera),
        .view = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1},
        .projection = {1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 0, -1, 0, 0, 0.5, 0},
    };
    Image depth = image_create(engine, format, SIDE, SIDE, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    gw_vulkan_image lent = lend(depth, GW_OUTPUT_DEPTH, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    gw_view view = square->view;
    view.keep = 1 << GW_OUTPUT_COLOR, view.images = view.occluder = &lent, view.image_count = 1;
    // A wall behind the square, and one before it. The second frame of each has a pyramid with the wall in it.
    for (int frame = 0; frame < 4; frame++) {
        float wall = frame < 2 ? 0.24f : 0.26f;
        VkCommandBuffer commands = commands_begin(engine);
        clear_depth(commands, depth, wall);
        gw_handover handover = {.size = sizeof handover};
        OK(gw_record(square->renderer, commands, &view, 1, &handover, &error));
        commands_submit(engine, commands, &handover);
        EXPECT(count_pixels(square->renderer, 0, 255, 0, 0) == (frame < 2 ? 256 : 0));
        gw_stats stats = {.size = sizeof stats};
        OK(gw_get_stats(square->renderer, &stats, &error));
        EXPECT(frame == 2 || stats.triangles == (frame < 2 ? 2 : 0));

        union { float number; uint32_t bits; } words[SIDE * SIDE];
        image_read(engine, depth, words, sizeof words);
        for (int index = 0; index < SIDE * SIDE; index++) {
            bool is_square = abs(index % SIDE * 2 + 1 - SIDE) < 16 && abs(index / SIDE * 2 + 1 - SIDE) < 16;
            double found = format == VK_FORMAT_D32_SFLOAT ? words[index].number : (words[index].bits & 0xffffff) / 16777215.0;
            EXPECT(fabs(found - (is_square ? fmax(wall, 0.25) : wall)) < 1e-6);
        }
    }
    // Frozen culling draws into an empty buffer, and the wall must still hide what is blended.
    gw_material_desc solid = {.size = sizeof solid}, glass;
    gw_settings lit = square->settings;
    gw_stats stats = {.size = sizeof stats};
    OK(gw_get_material(square->renderer, square->material, &solid, &error));
    glass = solid, glass.alpha_mode = GW_ALPHA_BLEND, glass.opacity = 0.5f;
    lit.show = GW_SHOW_LIT, view.settings = &lit, view.cull_from = &square->camera;
    OK(gw_set_material(square->renderer, square->material, &glass, &error));
    for (int frame = 0; frame < 2; frame++) {
        VkCommandBuffer commands = commands_begin(engine);
        clear_depth(commands, depth, frame ? 0.26f : 0.24f);
        gw_handover handover = {.size = sizeof handover};
        OK(gw_record(square->renderer, commands, &view, 1, &handover, &error));
        commands_submit(engine, commands, &handover);
        OK(gw_wait(square->renderer, &error));
        OK(gw_get_stats(square->renderer, &stats, &error));
        EXPECT(frame ? stats.blended_fragments == 0 : stats.blended_fragments > 200);
    }
    OK(gw_set_material(square->renderer, square->material, &solid, &error));

    lent.layout_before = VK_IMAGE_LAYOUT_UNDEFINED;
    INVALID(gw_render(square->renderer, &view, 1, &error), "needs the layout");
    image_destroy(engine, depth);
}

void test_host_images(void) {
    Engine engine;
    engine_open(&engine, true);
    VkPipelineCache cache;
    check_vulkan(vkCreatePipelineCache(engine.device, &(VkPipelineCacheCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO}, NULL, &cache));
    engine.vulkan.pipeline_cache = (uint64_t)cache;
    Square square;
    square_open(&square, &engine.vulkan);

    // Colour is copied with a change of format, and instances are written directly. Both are larger than the view.
    Image color = image_create(&engine, VK_FORMAT_B8G8R8A8_UNORM, 48, 40, VK_IMAGE_USAGE_SAMPLED_BIT);
    Image ids = image_create(&engine, VK_FORMAT_R32_UINT, 48, 40, VK_IMAGE_USAGE_STORAGE_BIT);
    gw_vulkan_image images[] = {lend(color, GW_OUTPUT_COLOR, VK_IMAGE_LAYOUT_UNDEFINED), lend(ids, GW_OUTPUT_INSTANCE, VK_IMAGE_LAYOUT_UNDEFINED)};
    images[1].storage_view = (uint64_t)ids.view;
    gw_view view = square.view;
    view.images = images, view.image_count = 2;
    for (uint32_t side = 40; side >= 16; side -= 8) {
        square.settings.width = square.settings.height = side;
        OK(gw_render(square.renderer, &view, 1, &error));
        uint32_t colors[40][48], instances[40][48];
        image_read(&engine, color, colors, sizeof colors);
        image_read(&engine, ids, instances, sizeof instances);
        for (uint32_t index = 0; index < side * side; index++) {
            uint32_t x = index % side, y = index / side;
            bool is_square = x - side / 4 < side / 2 && y - side / 4 < side / 2;
            EXPECT((colors[y][x] == 0xffff0000) == is_square);
            EXPECT(instances[y][x] == (is_square ? (uint32_t)square.instance.id : UINT32_MAX));
        }
    }
    square.settings.width = 49;
    INVALID(gw_render(square.renderer, &view, 1, &error), "smaller than its view");
    square.settings.width = square.settings.height = SIDE;
    images[0].output = GW_OUTPUT_MOTION;
    INVALID(gw_render(square.renderer, &view, 1, &error), "signed");
    images[0].output = GW_OUTPUT_COLOR;
    images[1] = images[0], images[1].output = GW_OUTPUT_NORMAL;
    INVALID(gw_render(square.renderer, &view, 1, &error), "another output's too");
    images[0].format = VK_FORMAT_B8G8R8A8_SRGB;
    INVALID(gw_render(square.renderer, &view, 1, &error), "UNORM");

    depth_both_ways(&engine, &square, VK_FORMAT_D32_SFLOAT);
    depth_both_ways(&engine, &square, VK_FORMAT_X8_D24_UNORM_PACK32);
    OK(gw_renderer_destroy(square.renderer, &error));
    image_destroy(&engine, color);
    image_destroy(&engine, ids);
    vkDestroyPipelineCache(engine.device, cache, NULL);
    EXPECT(engine_close(&engine) == 0);
}

// The host's vkGetInstanceProcAddr leads to these, which watch the queue and can lose the device.
static struct { bool is_locked, needs_lock, is_lost, hides_atomics; int submissions; } spy;

static VKAPI_ATTR VkResult VKAPI_CALL spy_submit(VkQueue queue, uint32_t count, const VkSubmitInfo2 *infos, VkFence fence) {
    EXPECT(spy.is_locked == spy.needs_lock);
    spy.submissions++;
    return spy.is_lost ? VK_ERROR_DEVICE_LOST : vkQueueSubmit2(queue, count, infos, fence);
}

static VKAPI_ATTR VkResult VKAPI_CALL spy_wait(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout) {
    VkResult result = vkWaitSemaphores(device, info, spy.is_lost ? UINT64_MAX : timeout);
    return spy.is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VKAPI_ATTR void VKAPI_CALL spy_features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features) {
    vkGetPhysicalDeviceFeatures2(gpu, features);
    features->features.fragmentStoresAndAtomics &= !spy.hides_atomics;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL spy_device_function(VkDevice device, const char *name) {
    if (strcmp(name, "vkQueueSubmit2") == 0) return (PFN_vkVoidFunction)spy_submit;
    if (strcmp(name, "vkWaitSemaphores") == 0) return (PFN_vkVoidFunction)spy_wait;
    // A guest may not wait for all of the host's work.
    if (strstr(name, "WaitIdle")) return (PFN_vkVoidFunction)abort;
    return vkGetDeviceProcAddr(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL spy_instance_function(VkInstance instance, const char *name) {
    if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)spy_device_function;
    if (strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0) return (PFN_vkVoidFunction)spy_features;
    return vkGetInstanceProcAddr(instance, name);
}

static void open_spied(Engine *engine) {
    memset(&spy, 0, sizeof spy);
    engine_open(engine, true);
    engine->vulkan.get_instance_proc_addr = (void (*)(void))spy_instance_function;
}

static void lock(void *engine, void *queue) {
    EXPECT(!spy.is_locked && queue == ((Engine *)engine)->queue);
    spy.is_locked = true;
}

static void unlock(void *engine, void *queue) {
    EXPECT(spy.is_locked && queue == ((Engine *)engine)->queue);
    spy.is_locked = false;
}

void test_semaphores_and_lock(void) {
    Engine engine;
    open_spied(&engine);
    engine.vulkan.lock_queue = lock, engine.vulkan.unlock_queue = unlock, engine.vulkan.user = &engine;
    spy.needs_lock = true;
    Square square;
    square_open(&square, &engine.vulkan);
    square_expect_drawn(&square);

    VkSemaphoreTypeCreateInfo kind = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE, 0};
    VkSemaphore timeline;
    check_vulkan(vkCreateSemaphore(engine.device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &kind, 0}, NULL, &timeline));
    gw_vulkan_semaphore before = {(uint64_t)timeline, 1}, after = {(uint64_t)timeline, 2};
    int submissions = spy.submissions;
    OK(gw_render_between(square.renderer, &square.view, 1, &before, 1, &after, 1, &error));
    VkSemaphoreWaitInfo finished = {VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline, &after.value};
    EXPECT(spy.submissions == submissions + 1 && vkWaitSemaphores(engine.device, &finished, 200000000) == VK_TIMEOUT);
    check_vulkan(vkSignalSemaphore(engine.device, &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1}));
    EXPECT(vkWaitSemaphores(engine.device, &finished, UINT64_MAX) == VK_SUCCESS);
    EXPECT(count_pixels(square.renderer, 0, 255, 0, 0) == 256 && !spy.is_locked);
    OK(gw_renderer_destroy(square.renderer, &error));
    vkDestroySemaphore(engine.device, timeline, NULL);
    EXPECT(engine_close(&engine) == 0);
}

void test_unfit_devices(void) {
    Engine engine;
    open_spied(&engine);
    gw_renderer *renderer;
    gw_renderer_desc desc = {.size = sizeof desc, .vulkan = &engine.vulkan};
    spy.hides_atomics = true;
    REFUSED(gw_vulkan_enable(&engine.vulkan, &engine.features, &engine.needs, &error), GW_ERROR_UNSUPPORTED, "lacks fragmentStoresAndAtomics");
    REFUSED(gw_renderer_create(&desc, &renderer, &error), GW_ERROR_UNSUPPORTED, "lacks fragmentStoresAndAtomics");
    spy.hides_atomics = false;
    engine.features12.shaderBufferInt64Atomics = VK_FALSE;
    REFUSED(gw_renderer_create(&desc, &renderer, &error), GW_ERROR_UNSUPPORTED, "created without shaderBufferInt64Atomics");
    engine.features12.shaderBufferInt64Atomics = VK_TRUE;
    VkPhysicalDeviceFeatures2 bare = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    INVALID(gw_vulkan_enable(&engine.vulkan, &bare, &engine.needs, &error), "has no struct for");
    engine.vulkan.queue = NULL;
    INVALID(gw_renderer_create(&desc, &renderer, &error), "queue is null");
    engine.vulkan.queue = engine.queue;

    Square square;
    square_open(&square, &engine.vulkan);
    square.settings.raster = GW_RASTER_MESH;
    REFUSED(gw_render(square.renderer, &square.view, 1, &error), GW_ERROR_UNSUPPORTED, "mesh shaders");
    square.settings.raster = GW_RASTER_INDIRECT;
    square_expect_drawn(&square);
    OK(gw_renderer_destroy(square.renderer, &error));
    EXPECT(engine_close(&engine) == 0);
}

void test_device_loss(void) {
    Engine engine;
    open_spied(&engine);
    // A frame finds it out, and then a wait.
    for (int way = 0; way < 2; way++) {
        Square square;
        square_open(&square, &engine.vulkan);
        gw_renderer *renderer = square.renderer;
        OK(gw_render(renderer, &square.view, 1, &error));
        spy.is_lost = true;
        REFUSED(way ? gw_wait(renderer, &error) : gw_render(renderer, &square.view, 1, &error), GW_ERROR_DEVICE_LOST, "lost");
        // It is remembered, whatever the driver says from now on.
        spy.is_lost = way;
        REFUSED(gw_render(renderer, &square.view, 1, &error), GW_ERROR_DEVICE_LOST, "lost");
        REFUSED(gw_add_material(renderer, NULL, &square.material, &error), GW_ERROR_DEVICE_LOST, "lost");
        REFUSED(gw_remove_instances(renderer, &square.instance, 1, &error), GW_ERROR_DEVICE_LOST, "lost");
        REFUSED(gw_get_stats(renderer, &(gw_stats){.size = sizeof(gw_stats)}, &error), GW_ERROR_DEVICE_LOST, "lost");
        OK(gw_renderer_destroy(renderer, &error));
        spy.is_lost = false;
    }
    // So does a frame that the host could not submit, and nothing waits for that.
    Square square;
    square_open(&square, &engine.vulkan);
    INVALID(gw_abandon_frame(square.renderer, &error), "no recorded frame");
    VkCommandBuffer commands = commands_begin(&engine);
    OK(gw_record(square.renderer, commands, &square.view, 1, &(gw_handover){.size = sizeof(gw_handover)}, &error));
    OK(gw_abandon_frame(square.renderer, &error));
    REFUSED(gw_wait(square.renderer, &error), GW_ERROR_DEVICE_LOST, "lost");
    OK(gw_renderer_destroy(square.renderer, &error));
    // Validation names any object that was left behind.
    EXPECT(engine_close(&engine) == 0);
}
