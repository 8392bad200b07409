//! Everything that one frame in flight owns: a command buffer, its descriptors and its timestamps.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::{Commands, Device, During, Signal};
use crate::Result;

/// The most dispatches and draws, and the most timestamps, in one submission. By a count of the passes,
/// a view with every feature takes about 170.
pub const MAX_COMMANDS: u32 = 256 * crate::MAX_VIEWS as u32;

/// How many timestamps are reset at once. Few frames need more, and the validation layer works on each that is reset.
pub(super) const QUERY_BATCH: u32 = 128;
const _: () = assert!(MAX_COMMANDS.is_multiple_of(QUERY_BATCH));

/// What the submission of a command buffer that holds a frame must wait for and signal. All are timeline semaphores.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Handover {
    /// At most four.
    pub waits: Vec<vk::SemaphoreSubmitInfo<'static>>,
    /// It tells Grainwork that the frame has finished.
    pub signal: vk::SemaphoreSubmitInfo<'static>,
}

/// How a frame's commands reach the queue.
pub enum Delivery<'a> {
    /// From a command buffer of our own, between these semaphores.
    Submit { waits: &'a [vk::SemaphoreSubmitInfo<'a>], signals: &'a [vk::SemaphoreSubmitInfo<'a>] },
    /// In the host's, which the host submits.
    Record(vk::CommandBuffer),
}

impl Delivery<'_> {
    pub const PLAIN: Self = Self::Submit { waits: &[], signals: &[] };

    pub fn host_buffer(&self) -> Option<vk::CommandBuffer> {
        if let Self::Record(buffer) = self { Some(*buffer) } else { None }
    }
}

pub struct Submission {
    pub(super) device: Arc<Device>,
    name: String,
    command_pool: vk::CommandPool,
    command_buffer: vk::CommandBuffer,
    /// Whether that buffer was begun, and has not been submitted.
    is_open: bool,
    pub(super) descriptor_pool: vk::DescriptorPool,
    /// Those that the pool has given out.
    pub(super) descriptor_sets: Vec<vk::DescriptorSet>,
    pub(super) query_pool: vk::QueryPool,
    /// The timeline value that its last submission signals.
    signal: u64,
}

impl Submission {
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        // Filled in step by step, so that dropping it undoes a failure halfway.
        let mut submission = Self {
            device: device.clone(),
            name: name.to_owned(),
            command_pool: vk::CommandPool::null(),
            command_buffer: vk::CommandBuffer::null(),
            is_open: false,
            descriptor_pool: vk::DescriptorPool::null(),
            descriptor_sets: Vec::new(),
            query_pool: vk::QueryPool::null(),
            signal: 0,
        };
        let sizes = [
            (vk::DescriptorType::STORAGE_BUFFER, 32),
            (vk::DescriptorType::UNIFORM_BUFFER, 4),
            (vk::DescriptorType::STORAGE_IMAGE, 1),
            (vk::DescriptorType::COMBINED_IMAGE_SAMPLER, 8),
        ]
        .map(|(ty, each)| vk::DescriptorPoolSize { ty, descriptor_count: each * MAX_COMMANDS });
        submission.replace_command_pool()?;
        // SAFETY: each info points only at locals.
        unsafe {
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(MAX_COMMANDS).pool_sizes(&sizes);
            submission.descriptor_pool =
                device.name(device.raw.create_descriptor_pool(&info, None).during("vkCreateDescriptorPool")?, name);
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(MAX_COMMANDS);
            submission.query_pool =
                device.name(device.raw.create_query_pool(&info, None).during("vkCreateQueryPool")?, name);
        }
        Ok(submission)
    }

    fn replace_command_pool(&mut self) -> Result<()> {
        let Self { device, name, command_pool, command_buffer, .. } = self;
        // SAFETY: the old pool is null, or its buffer is not on the queue.
        unsafe { device.raw.destroy_command_pool(std::mem::take(command_pool), None) };
        *command_pool =
            device.create_command_pool(device.adapter.queue_family, vk::CommandPoolCreateFlags::TRANSIENT, name)?;
        *command_buffer = device.allocate_command_buffer(*command_pool, name)?;
        Ok(())
    }

    pub fn wait(&self) -> Result<()> {
        self.device.wait_for(self.signal)
    }

    pub fn is_finished(&self) -> Result<bool> {
        self.device.reaches(self.device.timeline, self.signal, 0)
    }

    /// Waits for its last use, and starts recording anew.
    pub fn begin(&mut self, delivery: &Delivery) -> Result<Commands<'_>> {
        self.wait()?;
        super::sparse::confirm_binds(&self.device)?;
        // The validation layer keeps a name after its set is gone, which would cost it 5 KiB in every frame.
        // A host or the environment may have turned it on without our knowing.
        self.descriptor_sets.drain(..).for_each(|set| self.device.set_name(set, None));
        // A recording that broke off may name buffers that are gone. With its pool only reset, an H200 has met page faults.
        if self.is_open {
            self.replace_command_pool()?;
        }
        self.is_open = delivery.host_buffer().is_none();
        let (device, buffer) = (&self.device.raw, delivery.host_buffer().unwrap_or(self.command_buffer));
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the GPU is done with all three pools. The host has promised that its buffer is recording.
        unsafe {
            device
                .reset_descriptor_pool(self.descriptor_pool, vk::DescriptorPoolResetFlags::empty())
                .during("vkResetDescriptorPool")?;
            if delivery.host_buffer().is_none() {
                device
                    .reset_command_pool(self.command_pool, vk::CommandPoolResetFlags::empty())
                    .during("vkResetCommandPool")?;
                device.begin_command_buffer(buffer, &info).during("vkBeginCommandBuffer")?;
            }
        }
        Ok(Commands::new(self, buffer))
    }

    /// Submits what was recorded, unless the host is to.
    pub(super) fn deliver(&mut self, delivery: &Delivery, after: Option<Signal>) -> Result<Handover> {
        let device = &self.device;
        let signal = device.submitted.load(Ordering::Relaxed) + 1;
        let binds = Signal { timeline: device.bind_timeline, value: device.binds.load(Ordering::Relaxed) };
        let waits = Vec::from_iter(after.into_iter().chain((binds.value > 0).then_some(binds)).map(Signal::info));
        let handover = Handover { waits, signal: Signal { timeline: device.timeline, value: signal }.info() };
        if let Delivery::Submit { waits, signals } = delivery {
            let (waits, signals) = ([&handover.waits[..], waits].concat(), [&[handover.signal], *signals].concat());
            let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(self.command_buffer)];
            let info = vk::SubmitInfo2::default()
                .wait_semaphore_infos(&waits)
                .command_buffer_infos(&buffers)
                .signal_semaphore_infos(&signals);
            // SAFETY: only `Commands` calls this, so the buffer is recording. The semaphores are ours, or vouched for.
            unsafe {
                device.raw.end_command_buffer(self.command_buffer).during("vkEndCommandBuffer")?;
                let submit = |queue: vk::Queue| device.raw.queue_submit2(queue, &[info], vk::Fence::null());
                device.with_queue(device.queue, submit).during("vkQueueSubmit2")?;
            }
        }
        device.submitted.store(signal, Ordering::Relaxed);
        (self.signal, self.is_open) = (signal, false);
        Ok(handover)
    }

    /// Waits, and returns the milliseconds from each of the first `count` timestamps to the next.
    pub fn intervals(&self, count: usize) -> Result<Vec<f64>> {
        self.wait()?;
        let mut ticks = vec![0u64; count.min(MAX_COMMANDS as usize)];
        // SAFETY: the range lies in the pool, and the submission has written that many queries.
        unsafe {
            self.device.raw.get_query_pool_results(self.query_pool, 0, &mut ticks, vk::QueryResultFlags::TYPE_64)
        }
        .during("vkGetQueryPoolResults")?;
        let mask = u64::MAX >> (64 - self.device.adapter.main_family().timestamp_valid_bits);
        let milliseconds_a_tick = f64::from(self.device.adapter.limits.timestamp_period) * 1e-6;
        Ok(ticks.windows(2).map(|pair| (pair[1].wrapping_sub(pair[0]) & mask) as f64 * milliseconds_a_tick).collect())
    }
}

impl Drop for Submission {
    fn drop(&mut self) {
        self.device.wait_until_idle();
        // SAFETY: the device is idle. Null handles are ignored.
        unsafe {
            self.device.raw.destroy_command_pool(self.command_pool, None);
            self.device.raw.destroy_descriptor_pool(self.descriptor_pool, None);
            self.device.raw.destroy_query_pool(self.query_pool, None);
        }
    }
}
