//! The logical device, its queues, and the timelines that tell what the GPU has finished.

use std::ffi::{CStr, CString};
use std::num::NonZeroU8;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{ext, khr, vk};
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::adapter::{Adapter, DeviceInfo, Features};
use super::instance::{Instance, ValidationLog};
use super::resource::Garbage;
use super::{During, HostDevice, QueueLock};
use crate::{Error, Result};

/// Which GPU to use, and how.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DeviceSettings {
    /// An index from [`devices`](crate::devices), or part of a name in any letter case. `None` takes the fastest kind.
    pub device: Option<String>,
    /// Runs under the validation layer, with synchronisation checks. Any message becomes [`Error::Validation`].
    pub validate: bool,
    /// What [`Renderer::pipeline_cache`](crate::Renderer::pipeline_cache) gave in an earlier run. It is ignored if it
    /// is damaged, or another driver's.
    pub pipeline_cache: Vec<u8>,
    /// The threads that read geometry pages, and as many for textures. `None` leaves two cores free, up to 14 threads.
    pub workers: Option<NonZeroU8>,
}

/// What is allocated, and what waits for the GPU before it is freed.
pub(super) struct Heap {
    /// `None` only before it is made and after it is dropped, both of which need the device.
    pub allocator: Option<Allocator>,
    /// Each with the timeline value from which the GPU no longer uses it.
    pub garbage: Vec<(u64, Garbage)>,
}

pub struct Device {
    pub(super) raw: ash::Device,
    pub(super) adapter: Adapter,
    pub(super) queue: vk::Queue,
    /// Null if there is none.
    pub(super) transfer_queue: vk::Queue,
    lock: Option<Arc<dyn QueueLock>>,
    pub(super) pipeline_cache: vk::PipelineCache,
    owns_pipeline_cache: bool,
    pub workers: Option<NonZeroU8>,
    pub(super) debug_utils: Option<ext::debug_utils::Device>,
    pub(super) mesh_shader: ext::mesh_shader::Device,
    /// Submission n signals value n.
    pub(super) timeline: vk::Semaphore,
    pub(super) submitted: AtomicU64,
    /// Changes to sparse bindings signal odd values of this. Every submission waits for its last value.
    pub(super) bind_timeline: vk::Semaphore,
    pub(super) binds: AtomicU64,
    /// Memory that is bound sparsely, which the allocator does not know of.
    pub(super) sparse_bytes: AtomicU64,
    pub(super) sampler: vk::Sampler,
    heap: Mutex<Heap>,
    pub(super) instance: Instance,
}

impl Device {
    /// With `surface_extensions`, the device can also make a swapchain.
    pub fn new(settings: &DeviceSettings, surface_extensions: &[&CStr]) -> Result<Arc<Self>> {
        let instance = Instance::new(settings.validate, surface_extensions)?;
        let adapter = Adapter::choose(&instance, settings.device.as_deref())?;
        let raw = create_device(&instance, &adapter, !surface_extensions.is_empty())?;
        // SAFETY: the device was made with one queue of each of these families.
        let first_of = |family: u32| unsafe { raw.get_device_queue(family, 0) };
        let (queue, transfer_queue) =
            (first_of(adapter.queue_family), adapter.transfer_family.map(first_of).unwrap_or_default());
        let (device, pipeline_cache) = (raw.handle(), vk::PipelineCache::null());
        Self::around(
            HostDevice { instance, adapter, device, queue, transfer_queue, lock: None, pipeline_cache },
            settings,
        )
    }

    /// It destroys the device in the end if it owns the instance.
    pub fn around(host: HostDevice, settings: &DeviceSettings) -> Result<Arc<Self>> {
        let HostDevice { instance, adapter, device, queue, transfer_queue, lock, pipeline_cache } = host;
        // SAFETY: `HostDevice` has the promise that this is a live device of the instance.
        let raw = unsafe { ash::Device::load(instance.raw.fp_v1_0(), device) };
        let mut device = Self {
            queue,
            transfer_queue,
            lock,
            pipeline_cache,
            owns_pipeline_cache: pipeline_cache == vk::PipelineCache::null(),
            workers: settings.workers,
            debug_utils: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            mesh_shader: ext::mesh_shader::Device::new(&instance.raw, &raw),
            timeline: vk::Semaphore::null(),
            submitted: AtomicU64::new(0),
            bind_timeline: vk::Semaphore::null(),
            binds: AtomicU64::new(0),
            sparse_bytes: AtomicU64::new(0),
            sampler: vk::Sampler::null(),
            heap: Mutex::new(Heap { allocator: None, garbage: Vec::new() }),
            raw,
            adapter,
            instance,
        };
        device.timeline = device.create_semaphore(vk::SemaphoreType::TIMELINE, "frames")?;
        device.bind_timeline = device.create_semaphore(vk::SemaphoreType::TIMELINE, "sparse binds")?;
        device.sampler = super::image::create_sampler(&device)?;
        if device.owns_pipeline_cache {
            device.pipeline_cache = super::pipeline_cache::create(&device, &settings.pipeline_cache)?;
        }
        if device.instance.is_owned {
            device.name(queue, "main queue");
            device.adapter.transfer_family.map(|_| device.name(transfer_queue, "transfer queue"));
        }
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: device.instance.raw.clone(),
            device: device.raw.clone(),
            physical_device: device.adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: gpu_allocator::AllocationSizes::new(64 << 20, 16 << 20),
        });
        device.heap().allocator =
            Some(allocator.map_err(|cause| Error::Vulkan { call: "Allocator::new", cause: cause.to_string() })?);
        Ok(Arc::new(device))
    }

    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    pub fn largest_buffer(&self) -> u64 {
        self.adapter.largest_buffer
    }

    /// With room for an image's padding.
    pub fn largest_allocation(&self) -> u64 {
        self.adapter.largest_allocation.min(self.adapter.memory_budget) / 16 * 15
    }

    pub fn most_image_layers(&self) -> u32 {
        self.adapter.limits.max_image_array_layers
    }

    /// The bits below the pixel to which the hardware rasteriser snaps vertices.
    pub fn subpixel_bits(&self) -> u32 {
        self.adapter.limits.sub_pixel_precision_bits
    }

    pub fn allocated_bytes(&self) -> u64 {
        self.heap().allocator.as_ref().map_or(0, Allocator::capacity) + self.sparse_bytes.load(Ordering::Relaxed)
    }

    /// How much device memory this process could expect when the device was opened.
    pub fn memory_budget(&self) -> u64 {
        self.adapter.memory_budget
    }

    pub fn validation_log(&self) -> &ValidationLog {
        &self.instance.log
    }

    /// Waits for a submission, and frees what only it and earlier ones were using.
    pub(super) fn wait_for(&self, value: u64) -> Result<()> {
        self.reaches(self.timeline, value, u64::MAX)?;
        self.free_garbage(value);
        Ok(())
    }

    /// Whether a timeline reaches `value` within so many nanoseconds.
    pub(super) fn reaches(&self, timeline: vk::Semaphore, value: u64, timeout: u64) -> Result<bool> {
        let (semaphores, values) = ([timeline], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: callers pass timelines of this device.
        match unsafe { self.raw.wait_semaphores(&info, timeout) } {
            Err(vk::Result::TIMEOUT) => Ok(false),
            other => other.map(|()| true).during("vkWaitSemaphores"),
        }
    }

    /// The last frame will never reach the queue, so teardown must not wait for it.
    pub fn forget_last_submission(&self) {
        self.submitted.fetch_sub(1, Ordering::Relaxed);
    }

    /// For teardown. A lost device is idle too, so there is no failure to report.
    pub(super) fn wait_until_idle(&self) {
        if self.instance.is_owned {
            // SAFETY: the queues are used only through `&mut Renderer`, so nothing submits meanwhile.
            insist(|| unsafe { self.raw.device_wait_idle() }.during("vkDeviceWaitIdle"));
            return;
        }
        // The host's own work is no concern of ours, and may wait for something that it has yet to do.
        for (timeline, value) in [(self.timeline, &self.submitted), (self.bind_timeline, &self.binds)] {
            let value = value.load(Ordering::Relaxed);
            if value > 0 {
                insist(|| self.reaches(timeline, value, u64::MAX));
            }
        }
    }

    /// Waits for the GPU, and frees all that has been dropped. No frame may be in the making.
    pub fn free_all_garbage(&self) {
        self.wait_until_idle();
        self.free_garbage(u64::MAX);
    }

    /// Every use of a queue goes through this.
    pub(super) fn with_queue<T>(&self, queue: vk::Queue, action: impl FnOnce(vk::Queue) -> T) -> T {
        self.lock.iter().for_each(|lock| lock.lock(queue));
        let result = action(queue);
        self.lock.iter().for_each(|lock| lock.unlock(queue));
        result
    }

    /// Frees a buffer or an image once the submission that is being recorded, which may name it, has finished.
    pub(super) fn discard(&self, garbage: Garbage) {
        self.heap().garbage.push((self.submitted.load(Ordering::Relaxed) + 1, garbage));
    }

    fn free_garbage(&self, finished: u64) {
        let Heap { allocator: Some(allocator), garbage } = &mut *self.heap() else { return };
        for (_, garbage) in garbage.extract_if(.., |(last_use, _)| *last_use <= finished) {
            // SAFETY: every submission that could name it has finished.
            unsafe { garbage.destroy(&self.raw, allocator) };
        }
    }

    pub(super) fn heap(&self) -> MutexGuard<'_, Heap> {
        self.heap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn create_semaphore(&self, kind: vk::SemaphoreType, name: &str) -> Result<vk::Semaphore> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
        // SAFETY: timeline semaphores are enabled.
        let semaphore =
            unsafe { self.raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) };
        Ok(self.name(semaphore.during("vkCreateSemaphore")?, name))
    }

    pub(super) fn create_command_pool(
        &self,
        family: u32,
        flags: vk::CommandPoolCreateFlags,
        name: &str,
    ) -> Result<vk::CommandPool> {
        let info = vk::CommandPoolCreateInfo::default().flags(flags).queue_family_index(family);
        // SAFETY: callers pass the family of one of the device's queues.
        let pool = unsafe { self.raw.create_command_pool(&info, None) };
        Ok(self.name(pool.during("vkCreateCommandPool")?, name))
    }

    pub(super) fn allocate_command_buffer(&self, pool: vk::CommandPool, name: &str) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: callers pass a pool of their own.
        let buffers = unsafe { self.raw.allocate_command_buffers(&info) };
        Ok(self.name(buffers.during("vkAllocateCommandBuffers")?[0], name))
    }

    /// Gives an object the name that RenderDoc, Nsight and validation messages show, and hands it back.
    pub(super) fn name<T: vk::Handle + Copy>(&self, object: T, name: &str) -> T {
        CString::new(name).into_iter().for_each(|name| self.set_name(object, Some(&name)));
        object
    }

    pub(super) fn set_name(&self, object: impl vk::Handle, name: Option<&CStr>) {
        if let Some(debug_utils) = &self.debug_utils {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object);
            // SAFETY: callers pass live objects of this device. A name that cannot be stored is no loss.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&name.map_or(info, |it| info.object_name(it))) };
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.free_all_garbage();
        self.heap().allocator = None;
        // SAFETY: the device is idle, and every other object held an `Arc` of it until it was destroyed.
        unsafe {
            self.raw.destroy_semaphore(self.timeline, None);
            self.raw.destroy_semaphore(self.bind_timeline, None);
            self.raw.destroy_sampler(self.sampler, None);
            if self.owns_pipeline_cache {
                self.raw.destroy_pipeline_cache(self.pipeline_cache, None);
            }
            if self.instance.is_owned {
                self.raw.destroy_device(None);
            }
        }
    }
}

/// For a wait before things are destroyed. Even that can run out of memory.
pub(super) fn insist<T>(mut wait: impl FnMut() -> Result<T>) {
    const TRIES: usize = 8;
    let _ = (0..TRIES).any(|_| !matches!(wait(), Err(Error::OutOfMemory(_))));
}

fn create_device(instance: &Instance, adapter: &Adapter, presents: bool) -> Result<ash::Device> {
    let mut features = Features::default();
    for (_, enabled) in features.required() {
        *enabled = vk::TRUE;
    }
    features.core = features
        .core
        .sparse_binding(adapter.info.sparse_residency)
        .sparse_residency_buffer(adapter.info.sparse_residency)
        .sparse_residency_image2_d(adapter.info.sparse_residency);
    let queue = |family: u32| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
    let queues = Vec::from_iter([adapter.queue_family].into_iter().chain(adapter.transfer_family).map(queue));
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features.core)
        .push_next(&mut features.v11)
        .push_next(&mut features.v12)
        .push_next(&mut features.v13);
    let mut extensions = Vec::from_iter(presents.then_some(khr::swapchain::NAME.as_ptr()));
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().mesh_shader(true);
    if adapter.info.mesh_shaders {
        extensions.push(ext::mesh_shader::NAME.as_ptr());
        info = info.push_next(&mut mesh);
    }
    // SAFETY: the adapter was checked for every feature here, and `info` points only at locals.
    match unsafe { instance.raw.create_device(adapter.raw, &info.enabled_extension_names(&extensions), None) } {
        Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) => Err(super::swapchain::cannot_present(&adapter.info)),
        other => other.during("vkCreateDevice"),
    }
}
