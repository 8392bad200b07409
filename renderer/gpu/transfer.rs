//! The queue that only copies, and so carries pages over the bus while the main queue draws.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::vk;

use super::{Buffer, Device, During};
use crate::Result;

/// A point on a timeline, for which a submission can wait.
#[derive(Clone, Copy)]
pub struct Signal {
    pub(super) timeline: vk::Semaphore,
    pub(super) value: u64,
}

/// Regions to copy from one buffer to another.
pub struct Copies {
    pub from: Buffer,
    pub to: Buffer,
    pub regions: Vec<vk::BufferCopy>,
}

impl Copies {
    /// Adds a region to `all`, as a part of the last one where it follows that in both buffers.
    pub fn add(all: &mut Vec<Self>, (from, src_offset): (Buffer, u64), (to, dst_offset): (Buffer, u64), size: u64) {
        assert!(src_offset + size <= from.size && dst_offset + size <= to.size);
        let known = all.iter().position(|copies| (copies.from, copies.to) == (from, to));
        let regions = match known {
            Some(index) => &mut all[index].regions,
            None => &mut all.push_mut(Self { from, to, regions: Vec::new() }).regions,
        };
        match regions.last_mut() {
            Some(last)
                if [last.src_offset, last.dst_offset].map(|start| start + last.size) == [src_offset, dst_offset] =>
            {
                last.size += size
            }
            _ => regions.push(vk::BufferCopy { src_offset, dst_offset, size }),
        }
    }
}

pub struct TransferQueue {
    device: Arc<Device>,
    timeline: vk::Semaphore,
    submitted: u64,
    command_pool: vk::CommandPool,
    /// Each with the value that its last submission signals, oldest first.
    command_buffers: VecDeque<(u64, vk::CommandBuffer)>,
}

impl TransferQueue {
    /// `None` if the device has none.
    pub fn new(device: &Arc<Device>) -> Result<Option<Self>> {
        let Some(family) = device.adapter.transfer_family else { return Ok(None) };
        let mut transfers = Self {
            device: device.clone(),
            timeline: device.create_semaphore(vk::SemaphoreType::TIMELINE, "transfers")?,
            submitted: 0,
            command_pool: vk::CommandPool::null(),
            command_buffers: VecDeque::new(),
        };
        transfers.command_pool =
            device.create_command_pool(family, vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER, "transfers")?;
        Ok(Some(transfers))
    }

    /// The buffers must live, and no running frame may use these regions, until the signal is reached.
    pub fn submit(&mut self, all: &[Copies]) -> Result<Signal> {
        let buffer = self.idle_command_buffer()?;
        let (device, signal) = (&self.device, Signal { timeline: self.timeline, value: self.submitted + 1 });
        self.command_buffers.push_back((self.submitted, buffer));
        let (buffers, signals) = ([vk::CommandBufferSubmitInfo::default().command_buffer(buffer)], [signal.info()]);
        let begin = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer is idle, `Copies::add` checked the regions, and the caller keeps the buffers.
        unsafe {
            device.raw.begin_command_buffer(buffer, &begin).during("vkBeginCommandBuffer")?;
            for copies in all {
                device.raw.cmd_copy_buffer(buffer, copies.from.raw, copies.to.raw, &copies.regions);
            }
            device.raw.end_command_buffer(buffer).during("vkEndCommandBuffer")?;
            let info = vk::SubmitInfo2::default().command_buffer_infos(&buffers).signal_semaphore_infos(&signals);
            device
                .with_queue(device.transfer_queue, |queue| device.raw.queue_submit2(queue, &[info], vk::Fence::null()))
                .during("vkQueueSubmit2")?;
        }
        self.submitted = signal.value;
        self.command_buffers.back_mut().expect("one was just added").0 = signal.value;
        Ok(signal)
    }

    pub fn has_reached(&self, signal: Signal) -> Result<bool> {
        self.device.reaches(signal.timeline, signal.value, 0)
    }

    pub fn wait(&self) -> Result<()> {
        self.device.reaches(self.timeline, self.submitted, u64::MAX).map(drop)
    }

    fn idle_command_buffer(&mut self) -> Result<vk::CommandBuffer> {
        if let Some(&(last_use, buffer)) = self.command_buffers.front()
            && self.device.reaches(self.timeline, last_use, 0)?
        {
            self.command_buffers.pop_front();
            return Ok(buffer);
        }
        self.device.allocate_command_buffer(self.command_pool, "transfers")
    }
}

impl Signal {
    /// Both must be on one timeline.
    pub fn or_later(self, other: Self) -> Self {
        Self { value: self.value.max(other.value), ..self }
    }

    pub(super) fn info(self) -> vk::SemaphoreSubmitInfo<'static> {
        vk::SemaphoreSubmitInfo::default()
            .semaphore(self.timeline)
            .value(self.value)
            .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
    }
}

impl Drop for TransferQueue {
    fn drop(&mut self) {
        // A lost device is idle too.
        super::device::insist(|| self.wait());
        self.device.wait_until_idle();
        // SAFETY: the transfers, and the frames that wait for them, have finished. A null handle is ignored.
        unsafe {
            self.device.raw.destroy_command_pool(self.command_pool, None);
            self.device.raw.destroy_semaphore(self.timeline, None);
        }
    }
}
