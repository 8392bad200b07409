//! A buffer that has memory behind only its first part, which can grow and shrink without a copy.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::vk;

use super::resource::{DEVICE_USAGE, Owner};
use super::{Buffer, Device, During};
use crate::{Error, Result};

pub struct SparseBuffer {
    owner: Owner,
    size: u64,
    name: &'static str,
    memory_type: u32,
    /// Each with the offset at which it ends.
    blocks: Vec<(u64, Owner)>,
}

impl SparseBuffer {
    /// As large as a buffer can be. `None` if the device cannot bind it in multiples of `granule` bytes.
    pub fn new(device: &Arc<Device>, name: &'static str, granule: u64) -> Result<Option<Self>> {
        if !device.info().sparse_residency {
            return Ok(None);
        }
        let size = device.largest_buffer().min(device.adapter.limits.sparse_address_space_size / 2) / granule * granule;
        let flags = vk::BufferCreateFlags::SPARSE_BINDING | vk::BufferCreateFlags::SPARSE_RESIDENCY;
        let mut owner = Owner::new(device);
        // SAFETY: both sparse features are enabled on such a device.
        let requirements = unsafe {
            let buffer = device
                .raw
                .create_buffer(&vk::BufferCreateInfo::default().flags(flags).size(size).usage(DEVICE_USAGE), None);
            owner.parts.buffer = device.name(buffer.during("vkCreateBuffer")?, name);
            device.raw.get_buffer_memory_requirements(owner.parts.buffer)
        };
        let memory_type = device_local_type(device, &requirements);
        let memory_type = memory_type.filter(|_| granule.is_multiple_of(requirements.alignment));
        Ok(memory_type.map(|memory_type| Self { owner, size, name, memory_type, blocks: Vec::new() }))
    }

    pub fn handle(&self) -> Buffer {
        Buffer { raw: self.owner.parts.buffer, size: self.size }
    }

    pub fn bound_bytes(&self) -> u64 {
        self.blocks.last().map_or(0, |(end, _)| *end)
    }

    /// Adds a block that reaches to each of `ends` in turn, in one bind and in time for the next submission.
    pub fn grow(&mut self, ends: impl Iterator<Item = u64>) -> Result<()> {
        let device = &self.owner.device;
        let (mut start, mut blocks, mut binds) = (self.bound_bytes(), Vec::new(), Vec::new());
        for end in ends {
            assert!(start < end && end <= self.size);
            let block = allocate_block(device, self.name, self.memory_type, end - start)?;
            binds.push(
                vk::SparseMemoryBind::default().resource_offset(start).size(end - start).memory(block.parts.memory),
            );
            blocks.push((end, block));
            start = end;
        }
        self.bind(&binds, 0)?;
        device.sparse_bytes.fetch_add(start - self.bound_bytes(), Relaxed);
        self.blocks.append(&mut blocks);
        Ok(())
    }

    /// Returns the blocks that start at `bytes` or later, once the submissions so far have finished.
    pub fn shrink(&mut self, bytes: u64) -> Result<()> {
        let kept = (self.blocks.partition_point(|(end, _)| *end < bytes) + 1).min(self.blocks.len());
        let start = self.blocks[..kept].last().map_or(0, |(end, _)| *end);
        let (device, size) = (&self.owner.device, self.bound_bytes() - start);
        if size > 0 {
            self.bind(
                &[vk::SparseMemoryBind::default().resource_offset(start).size(size)],
                device.submitted.load(Relaxed),
            )?;
            device.sparse_bytes.fetch_sub(size, Relaxed);
            // They are freed after the next submission, which waits for this bind.
            self.blocks.truncate(kept);
        }
        Ok(())
    }

    /// It follows the earlier binds, and the submission numbered `after`.
    fn bind(&self, binds: &[vk::SparseMemoryBind], after: u64) -> Result<()> {
        if binds.is_empty() {
            return Ok(());
        }
        let buffers = [vk::SparseBufferMemoryBindInfo::default().buffer(self.owner.parts.buffer).binds(binds)];
        // SAFETY: the ranges lie in the buffer and are whole granules.
        unsafe { submit_binds(&self.owner.device, vk::BindSparseInfo::default().buffer_binds(&buffers), after) }
    }
}

impl Drop for SparseBuffer {
    fn drop(&mut self) {
        self.owner.device.sparse_bytes.fetch_sub(self.bound_bytes(), Relaxed);
    }
}

pub(super) fn device_local_type(device: &Device, requirements: &vk::MemoryRequirements) -> Option<u32> {
    let is_suitable = |(index, kind): &(u32, &vk::MemoryType)| {
        requirements.memory_type_bits >> index & 1 == 1
            && kind.property_flags.contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
    };
    (0..).zip(device.adapter.memory.memory_types_as_slice()).find(is_suitable).map(|(index, _)| index)
}

pub(super) fn allocate_block(device: &Arc<Device>, name: &str, memory_type: u32, bytes: u64) -> Result<Owner> {
    let info = vk::MemoryAllocateInfo::default().allocation_size(bytes).memory_type_index(memory_type);
    // SAFETY: the type is one of the device's.
    let memory = unsafe { device.raw.allocate_memory(&info, None) }.during("vkAllocateMemory");
    let named =
        |error| if let Error::OutOfMemory(_) = error { Error::OutOfMemory(format!("the {name}")) } else { error };
    let mut block = Owner::new(device);
    block.parts.memory = device.name(memory.map_err(named)?, name);
    Ok(block)
}

/// They follow the earlier binds, and the submission numbered `after`.
///
/// # Safety
/// The binds must be valid for their resources.
pub(super) unsafe fn submit_binds(device: &Device, binds: vk::BindSparseInfo, after: u64) -> Result<()> {
    let earlier = device.binds.load(Relaxed);
    let (waits, wait_values) = ([device.bind_timeline, device.timeline], [earlier, after]);
    let (signals, signal_values) = ([device.bind_timeline], [(earlier + 1) | 1]);
    let mut values = vk::TimelineSemaphoreSubmitInfo::default()
        .wait_semaphore_values(&wait_values)
        .signal_semaphore_values(&signal_values);
    let info = binds.wait_semaphores(&waits).signal_semaphores(&signals).push_next(&mut values);
    // SAFETY: the caller's promise. The main queue's family can bind.
    let bind = |queue: vk::Queue| unsafe { device.raw.queue_bind_sparse(queue, &[info], vk::Fence::null()) };
    device.with_queue(device.queue, bind).during("vkQueueBindSparse")?;
    device.binds.store(signal_values[0], Relaxed);
    Ok(())
}

/// Signals the next even value from the host, once the binds so far are done. The validation layer does not see what a
/// bind signals. Without this, it would keep all later submissions as still waiting, and never check them against each other.
pub(super) fn confirm_binds(device: &Device) -> Result<()> {
    let last = device.binds.load(Relaxed);
    if last % 2 == 1 && device.reaches(device.bind_timeline, last, 0)? {
        let info = vk::SemaphoreSignalInfo::default().semaphore(device.bind_timeline).value(last + 1);
        // SAFETY: the timeline has its last value, so no signal of it is pending.
        unsafe { device.raw.signal_semaphore(&info) }.during("vkSignalSemaphore")?;
        device.binds.store(last + 1, Relaxed);
    }
    Ok(())
}
