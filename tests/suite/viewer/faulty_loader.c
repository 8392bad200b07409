// Stands in for the Vulkan loader, and reports each way of losing a swapchain or a surface once. LOADER is the real one.
// It also tells when another thread than the main one looks a function up.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

static PFN_vkGetDeviceProcAddr real_device_function;
static PFN_vkAcquireNextImageKHR real_acquire;
static PFN_vkQueuePresentKHR real_present;
static PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR real_capabilities;
static PFN_vkDestroySurfaceKHR real_destroy;
// A surface stays lost until it is destroyed.
static int is_lost;

static VkResult fault(int *calls, int outdated_at, int lost_at) {
    ++*calls;
    if (*calls == outdated_at || *calls == lost_at) fputs("a fault\n", stderr);
    is_lost |= *calls == lost_at;
    return is_lost ? VK_ERROR_SURFACE_LOST_KHR : *calls == outdated_at ? VK_ERROR_OUT_OF_DATE_KHR : VK_SUCCESS;
}

static VkResult acquire(VkDevice device, VkSwapchainKHR chain, uint64_t timeout, VkSemaphore semaphore, VkFence fence, uint32_t *index) {
    static int calls;
    VkResult result = fault(&calls, 3, 6);
    return result ? result : real_acquire(device, chain, timeout, semaphore, fence, index);
}

static VkResult present(VkQueue queue, const VkPresentInfoKHR *info) {
    static int calls;
    VkResult result = real_present(queue, info);
    return result ? result : fault(&calls, 9, 12);
}

static VkResult capabilities(VkPhysicalDevice gpu, VkSurfaceKHR surface, VkSurfaceCapabilitiesKHR *found) {
    static int calls;
    VkResult result = fault(&calls, 0, 2);
    return result ? result : real_capabilities(gpu, surface, found);
}

static void destroy(VkInstance instance, VkSurfaceKHR surface, const VkAllocationCallbacks *allocator) {
    is_lost = 0;
    real_destroy(instance, surface, allocator);
}

#define REPLACE(wanted, ours) \
    if (found && strcmp(name, #wanted) == 0) return real_##ours = (PFN_##wanted)found, (PFN_vkVoidFunction)ours

static PFN_vkVoidFunction device_function(VkDevice device, const char *name) {
    PFN_vkVoidFunction found = real_device_function(device, name);
    REPLACE(vkAcquireNextImageKHR, acquire);
    REPLACE(vkQueuePresentKHR, present);
    return found;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name) {
    if (gettid() != getpid()) fputs("another thread\n", stderr);
    PFN_vkVoidFunction found = ((PFN_vkGetInstanceProcAddr)dlsym(dlopen(LOADER, RTLD_NOW), "vkGetInstanceProcAddr"))(instance, name);
    REPLACE(vkGetDeviceProcAddr, device_function);
    REPLACE(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, capabilities);
    REPLACE(vkDestroySurfaceKHR, destroy);
    return found;
}
