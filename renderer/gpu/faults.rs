//! For tests: stands between a thread and the driver, makes chosen calls fail, and counts the objects that are alive.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};

use ash::ext::headless_surface;
use ash::prelude::VkResult;
use ash::vk::{self, Handle, Result as Code};

use super::adapter::Adapter;
use super::instance::Instance;
use super::{Device, HostDevice, HostInstance};

/// From its `nth` call on, a function fails `times` times. After a loss, all that can report one do so.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub function: &'static str,
    pub nth: u32,
    pub times: u32,
    pub code: Code,
}

/// The functions that Vulkan allows to report a lost device.
pub const LOSING: [&str; 9] = [
    "vkCreateSwapchainKHR",
    "vkAcquireNextImageKHR",
    "vkQueuePresentKHR",
    "vkCreateDevice",
    "vkQueueSubmit2",
    "vkQueueBindSparse",
    "vkWaitSemaphores",
    "vkGetQueryPoolResults",
    "vkDeviceWaitIdle",
];

#[derive(Default)]
pub struct Spy {
    pub fault: Option<Fault>,
    /// Allocations past so many bytes in all fail.
    pub most_bytes: Option<u64>,
    /// The GPU seems to begin only so many passes from now on.
    pub passes_left: Option<u32>,
    pub calls: HashMap<&'static str, u32>,
    pub has_failed: bool,
    pub objects: i64,
    /// The buffers and images that were destroyed while a bind of theirs may have been running.
    pub destroyed_early: u32,
    /// Those whose binds neither the host nor a submission has waited for, each with the semaphore that tells.
    binding: Vec<(u64, vk::Semaphore)>,
    allocations: HashMap<u64, u64>,
    real: HashMap<&'static str, unsafe extern "system" fn()>,
    loader: Option<ash::Entry>,
}

thread_local! {
    /// While there is one, the instances that this thread makes go through it.
    pub static SPY: RefCell<Option<Spy>> = const { RefCell::new(None) };
}

pub fn spy<T>(action: impl FnOnce(&mut Spy) -> T) -> T {
    SPY.with_borrow_mut(|spy| action(spy.as_mut().expect("this thread has a spy")))
}

pub(super) fn around(loader: ash::Entry) -> ash::Entry {
    if SPY.with_borrow(Option::is_none) {
        return loader;
    }
    spy(|spy| spy.loader = Some(loader));
    // SAFETY: it forwards to the loader, which the spy keeps loaded.
    unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: instance_function }) }
}

/// Counts a call, and says whether it is to fail.
fn failure(function: &'static str) -> Option<Code> {
    spy(|spy| {
        let nth = spy.calls.entry(function).and_modify(|count| *count += 1).or_insert(1).to_owned() - 1;
        let fault = spy.fault?;
        let is_lost = spy.has_failed && fault.code == Code::ERROR_DEVICE_LOST && LOSING.contains(&function);
        let fails = is_lost || (fault.function == function && nth >= fault.nth && nth - fault.nth < fault.times);
        spy.has_failed |= fails;
        fails.then_some(fault.code)
    })
}

/// Does something in which no call fails or counts.
pub fn unwatched<T>(action: impl FnOnce() -> T) -> T {
    let watch = spy(|spy| (spy.fault.take(), spy.calls.clone()));
    let result = action();
    spy(|spy| (spy.fault, spy.calls) = watch);
    result
}

/// A device of our own, as if it were a host's. It must outlive the renderer.
pub fn lend(device: &Device) -> HostDevice {
    let Instance { entry, raw, has_debug_utils, .. } = &device.instance;
    let (get_instance_proc_addr, has_debug_utils) = (entry.static_fn().get_instance_proc_addr, *has_debug_utils);
    HostDevice {
        instance: Instance::of_host(&HostInstance { get_instance_proc_addr, instance: raw.handle(), has_debug_utils }),
        adapter: unwatched(|| Adapter::query(raw, device.adapter.raw, 0)).unwrap(),
        device: device.raw.handle(),
        queue: device.queue,
        transfer_queue: device.transfer_queue,
        lock: None,
        pipeline_cache: vk::PipelineCache::null(),
    }
}

/// A surface without a window.
pub struct Headless;

impl Headless {
    pub fn is_offered() -> bool {
        // SAFETY: the system's loader is trusted, and this only asks it.
        let offered = unsafe { ash::Entry::load().unwrap().enumerate_instance_extension_properties(None) };
        offered.unwrap().iter().any(|it| it.extension_name_as_c_str() == Ok(headless_surface::NAME))
    }
}

// SAFETY: each surface is new, and has no window to outlive.
unsafe impl crate::SurfaceSource for Headless {
    fn instance_extensions(&self) -> VkResult<Vec<&'static CStr>> {
        Ok(vec![ash::khr::surface::NAME, headless_surface::NAME])
    }

    fn create_surface(&self, entry: &ash::Entry, instance: &ash::Instance) -> VkResult<vk::SurfaceKHR> {
        // SAFETY: the instance has those extensions.
        unsafe { headless_surface::Instance::new(entry, instance).create_headless_surface(&Default::default(), None) }
    }
}

type Pointer = *mut c_void;

/// Each gets a stand-in of the same signature, whose body can `real` it with the same arguments.
macro_rules! stand_ins {
    ($([$($name:ident),+] $arguments:tt $(-> $result:ty)? = $body:expr;)*) => {
        fn stand_in(name: &CStr, found: vk::PFN_vkVoidFunction) -> vk::PFN_vkVoidFunction {
            let (name, real) = (name.to_str().ok()?, found?);
            $(stand_ins!(@group name, real, [$($name),+] $arguments ($($result)?), $body);)*
            found
        }
    };
    (@group $asked:ident, $real:ident, [$($name:ident),+] $arguments:tt $result:tt, $body:expr) => {
        $(if $asked == stringify!($name) {
            spy(|spy| spy.real.insert(stringify!($name), $real));
            return Some(stand_ins!(@one $name $arguments $result, $body));
        })+
    };
    (@one $name:ident ($($argument:ident: $kind:ty),*) ($($result:ty)?), $body:expr) => {{
        type Function = extern "system" fn($($kind),*) $(-> $result)?;
        extern "system" fn function($($argument: $kind),*) $(-> $result)? {
            // SAFETY: the list gives each function its signature, with all pointers and handles as plain ones.
            let real: Function = unsafe { std::mem::transmute(spy(|spy| spy.real[stringify!($name)])) };
            let body: fn(&'static str, &dyn Fn() $(-> $result)?, ($($kind,)*)) $(-> $result)? = $body;
            body(stringify!($name), &|| real($($argument),*), ($($argument,)*))
        }
        // SAFETY: whoever asked for it by name calls it with that signature.
        unsafe { std::mem::transmute::<Function, unsafe extern "system" fn()>(function) }
    }};
}

fn fallible<T>(name: &'static str, real: &dyn Fn() -> Code, _: T) -> Code {
    failure(name).unwrap_or_else(real)
}

fn creating<T>(name: &'static str, real: &dyn Fn() -> Code, arguments: T) -> Code {
    let code = fallible(name, real, arguments);
    spy(|spy| spy.objects += i64::from(code == Code::SUCCESS));
    code
}

/// A lost device runs nothing any more, so this one has to finish first.
fn waiting<T>(name: &'static str, real: &dyn Fn() -> Code, _: T) -> Code {
    match failure(name) {
        Some(Code::ERROR_DEVICE_LOST) => [real(), Code::ERROR_DEVICE_LOST][1],
        other => other.unwrap_or_else(real),
    }
}

fn binding(name: &'static str, real: &dyn Fn() -> Code, (_, _, info, _): (u64, u32, Pointer, u64)) -> Code {
    let code = fallible(name, real, ());
    // SAFETY: the renderer binds one buffer or one image at a time, and signals one semaphore.
    let bind = unsafe {
        let info = &*info.cast::<vk::BindSparseInfo>();
        let buffer = info.p_buffer_binds.as_ref().map(|binds| binds.buffer.as_raw());
        (buffer.unwrap_or_else(|| (*info.p_image_binds).image.as_raw()), *info.p_signal_semaphores)
    };
    spy(|spy| spy.binding.extend((code == Code::SUCCESS).then_some(bind)));
    code
}

/// Notes that a call has waited for a semaphore's last value, if it has worked.
fn awaited(code: Code, semaphore: vk::Semaphore) -> Code {
    spy(|spy| spy.binding.retain(|&(_, signal)| code != Code::SUCCESS || signal != semaphore));
    code
}

fn submitting(name: &'static str, real: &dyn Fn() -> Code, (_, _, info, _): (u64, u32, Pointer, u64)) -> Code {
    // SAFETY: the renderer submits one batch at a time.
    let info = unsafe { &*info.cast::<vk::SubmitInfo2>() };
    // SAFETY: it has so many waits.
    let semaphore = |index: u32| unsafe { (*info.p_wait_semaphore_infos.add(index as usize)).semaphore };
    (0..info.wait_semaphore_info_count).map(semaphore).fold(fallible(name, real, ()), awaited)
}

fn destroying(real: &dyn Fn(), exists: bool) {
    spy(|spy| spy.objects -= i64::from(exists));
    real();
}

fn allocating(
    name: &'static str,
    real: &dyn Fn() -> Code,
    (_, info, _, memory): (u64, Pointer, Pointer, Pointer),
) -> Code {
    // SAFETY: the second argument of `vkAllocateMemory`.
    let bytes = unsafe { (*info.cast::<vk::MemoryAllocateInfo>()).allocation_size };
    if spy(|spy| spy.most_bytes.is_some_and(|most| spy.allocations.values().sum::<u64>() + bytes > most)) {
        return Code::ERROR_OUT_OF_DEVICE_MEMORY;
    }
    let code = creating(name, real, ());
    if code == Code::SUCCESS {
        // SAFETY: its last argument, which it has just written.
        spy(|spy| spy.allocations.insert(unsafe { *memory.cast() }, bytes));
    }
    code
}

stand_ins! {
    [vkCreateInstance](a: Pointer, b: Pointer, c: Pointer) -> Code = creating;
    [vkCreateDevice, vkCreateBuffer, vkCreateImage, vkCreateImageView, vkCreateSampler, vkCreateSemaphore,
        vkCreateCommandPool, vkCreateDescriptorPool, vkCreateQueryPool, vkCreatePipelineCache, vkCreateShaderModule,
        vkCreateDescriptorSetLayout, vkCreatePipelineLayout, vkCreateDebugUtilsMessengerEXT,
        vkCreateHeadlessSurfaceEXT, vkCreateSwapchainKHR]
        (a: u64, b: Pointer, c: Pointer, d: Pointer) -> Code = creating;
    [vkCreateComputePipelines, vkCreateGraphicsPipelines](a: u64, b: u64, c: u32, d: Pointer, e: Pointer, f: Pointer) -> Code = creating;
    [vkAllocateMemory](a: u64, b: Pointer, c: Pointer, d: Pointer) -> Code = allocating;
    [vkDestroyInstance, vkDestroyDevice](a: u64, b: Pointer) = |_, real, _| destroying(real, true);
    [vkDestroyBuffer, vkDestroyImage, vkDestroyImageView, vkDestroySampler, vkDestroySemaphore, vkDestroyCommandPool,
        vkDestroyDescriptorPool, vkDestroyQueryPool, vkDestroyPipelineCache, vkDestroyShaderModule, vkDestroyPipeline,
        vkDestroyDescriptorSetLayout, vkDestroyPipelineLayout, vkDestroyDebugUtilsMessengerEXT,
        vkDestroySurfaceKHR, vkDestroySwapchainKHR]
        (a: u64, b: u64, c: Pointer) = |_, real, (_, object, _)| {
            spy(|spy| spy.destroyed_early += u32::from(spy.binding.iter().any(|&(bound, _)| bound == object)));
            destroying(real, object != 0);
        };
    [vkFreeMemory](a: u64, b: u64, c: Pointer) =
        |_, real, (_, memory, _)| destroying(real, spy(|spy| spy.allocations.remove(&memory).is_some()));
    // Even one that fails ends the recording.
    [vkEndCommandBuffer](a: u64) -> Code = |name, real, _| {
        let code = real();
        failure(name).unwrap_or(code)
    };
    [vkBeginCommandBuffer, vkSetDebugUtilsObjectNameEXT](a: u64, b: Pointer) -> Code = fallible;
    [vkResetCommandPool](a: u64, b: u64, c: u32) -> Code = fallible;
    [vkEnumeratePhysicalDevices, vkAllocateCommandBuffers, vkAllocateDescriptorSets](a: u64, b: Pointer, c: Pointer) -> Code = fallible;
    [vkEnumerateDeviceExtensionProperties, vkGetPipelineCacheData, vkBindBufferMemory, vkBindImageMemory]
        (a: u64, b: u64, c: u64, d: u64) -> Code = fallible;
    [vkMapMemory](a: u64, b: u64, c: u64, d: u64, e: u32, f: Pointer) -> Code = fallible;
    [vkQueueSubmit2](a: u64, b: u32, c: Pointer, d: u64) -> Code = submitting;
    [vkQueueBindSparse](a: u64, b: u32, c: Pointer, d: u64) -> Code = binding;
    [vkGetQueryPoolResults](a: u64, b: u64, c: u32, d: u32, e: usize, f: Pointer, g: u64, h: u32) -> Code = fallible;
    [vkGetPhysicalDeviceSurfaceSupportKHR](a: u64, b: u32, c: u64, d: Pointer) -> Code = fallible;
    [vkGetPhysicalDeviceSurfaceCapabilitiesKHR](a: u64, b: u64, c: Pointer) -> Code = fallible;
    [vkGetPhysicalDeviceSurfaceFormatsKHR, vkGetSwapchainImagesKHR](a: u64, b: u64, c: Pointer, d: Pointer) -> Code = fallible;
    [vkAcquireNextImageKHR](a: u64, b: u64, c: u64, d: u64, e: u64, f: Pointer) -> Code = fallible;
    [vkQueuePresentKHR, vkSignalSemaphore](a: u64, b: Pointer) -> Code = fallible;
    [vkWaitSemaphores](a: u64, b: Pointer, c: u64) -> Code = |name, real, (_, info, _)| {
        // SAFETY: the renderer waits for one semaphore at a time.
        let semaphore = unsafe { *(*info.cast::<vk::SemaphoreWaitInfo>()).p_semaphores };
        waiting(name, &|| awaited(real(), semaphore), ())
    };
    [vkDeviceWaitIdle](a: u64) -> Code = |name, real, _| waiting(name, &|| (spy(|spy| spy.binding.clear()), real()).1, ());
    [vkCmdUpdateBuffer](a: u64, b: u64, c: u64, d: u64, e: Pointer) = |_, real, (.., bytes, _)| {
        // Only a pass's mark is a single word.
        let left = spy(|spy| spy.passes_left.as_mut().filter(|_| bytes == 4).map(|left| std::mem::replace(left, left.saturating_sub(1))));
        if left != Some(0) {
            real();
        }
    };
    [vkGetDeviceProcAddr](a: u64, b: *const c_char) -> vk::PFN_vkVoidFunction =
        // SAFETY: Vulkan's names end with a zero.
        |_, real, (_, name)| stand_in(unsafe { CStr::from_ptr(name) }, real());
}

unsafe extern "system" fn instance_function(instance: vk::Instance, name: *const c_char) -> vk::PFN_vkVoidFunction {
    let real = spy(|spy| spy.loader.as_ref().expect("`around` has set it").static_fn().get_instance_proc_addr);
    // SAFETY: the arguments are those of `vkGetInstanceProcAddr`.
    unsafe { stand_in(CStr::from_ptr(name), real(instance, name)) }
}
