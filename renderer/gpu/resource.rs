//! Owners that free buffers and images late enough, and the plain handles by which passes name buffers.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator};
use gpu_allocator::{AllocationError, MemoryLocation};

use super::{Device, During};
use crate::{Error, Result};

/// Names a buffer within the frame that is being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub(super) raw: vk::Buffer,
    pub size: u64,
}

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    Upload,
    Readback,
    /// The CPU's own memory, from which a queue copies.
    HostStaging,
    /// On the device, for the transfer queue to write and the main queue to read.
    DeviceStaging,
}

/// The parts of a dropped buffer or image. Those that it never had are null.
#[derive(Default)]
pub(super) struct Garbage {
    pub buffer: vk::Buffer,
    /// A block of a sparse buffer or image.
    pub memory: vk::DeviceMemory,
    pub image: vk::Image,
    pub views: Vec<vk::ImageView>,
    allocation: Allocation,
}

impl Garbage {
    /// # Safety
    /// The GPU must be done with it.
    pub unsafe fn destroy(self, device: &ash::Device, allocator: &mut Allocator) {
        // SAFETY: the caller's promise. Destroying a null handle does nothing.
        unsafe {
            device.destroy_buffer(self.buffer, None);
            self.views.iter().for_each(|view| device.destroy_image_view(*view, None));
            device.destroy_image(self.image, None);
            device.free_memory(self.memory, None);
        }
        // This fails only for another allocator's allocation.
        let _ = allocator.free(self.allocation);
    }
}

/// Holds the parts from the first one on, so that a failure halfway leaks nothing.
pub(super) struct Owner {
    pub device: Arc<Device>,
    pub parts: Garbage,
}

impl Owner {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), parts: Garbage::default() }
    }

    pub fn allocate(
        &mut self,
        name: &str,
        requirements: vk::MemoryRequirements,
        memory: Memory,
    ) -> Result<(vk::DeviceMemory, u64)> {
        let description = AllocationCreateDesc {
            name,
            requirements,
            location: match memory {
                Memory::Device | Memory::DeviceStaging => MemoryLocation::GpuOnly,
                Memory::Upload => MemoryLocation::CpuToGpu,
                Memory::Readback | Memory::HostStaging => MemoryLocation::GpuToCpu,
            },
            linear: self.parts.image == vk::Image::null(),
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let allocation = self
            .device
            .heap()
            .allocator
            .as_mut()
            .map_or(Err(AllocationError::OutOfMemory), |allocator| allocator.allocate(&description));
        self.parts.allocation = allocation.map_err(|cause| match cause {
            // The other two are how the allocator passes on a lack of the host's memory, or of addresses.
            AllocationError::OutOfMemory | AllocationError::Internal(_) | AllocationError::FailedToMap(_) => {
                Error::OutOfMemory(format!("the {name} ({} MiB)", requirements.size >> 20))
            }
            other => Error::Vulkan { call: "vkAllocateMemory", cause: other.to_string() },
        })?;
        // SAFETY: the memory is only bound to, at the allocation's own offset, and never freed or mapped.
        Ok((unsafe { self.parts.allocation.memory() }, self.parts.allocation.offset()))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.device.discard(std::mem::take(&mut self.parts));
    }
}

pub(super) const DEVICE_USAGE: vk::BufferUsageFlags = {
    use vk::BufferUsageFlags as Usage;
    let shaders = Usage::STORAGE_BUFFER.as_raw() | Usage::UNIFORM_BUFFER.as_raw() | Usage::INDIRECT_BUFFER.as_raw();
    Usage::from_raw(shaders | Usage::TRANSFER_SRC.as_raw() | Usage::TRANSFER_DST.as_raw())
};

pub struct OwnedBuffer {
    owner: Owner,
    size: u64,
}

impl OwnedBuffer {
    pub fn new(device: &Arc<Device>, name: &str, size: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        if memory == Memory::Device && size > device.largest_buffer() {
            return Err(Error::LimitExceeded(format!(
                "the {name} would take {} MiB, and {} allows {} MiB in one buffer",
                size.div_ceil(1 << 20),
                device.info().name,
                device.largest_buffer() >> 20
            )));
        }
        let usage = match memory {
            Memory::Device => DEVICE_USAGE,
            Memory::Upload | Memory::HostStaging => Usage::TRANSFER_SRC,
            Memory::Readback => Usage::TRANSFER_DST | Usage::STORAGE_BUFFER,
            Memory::DeviceStaging => Usage::TRANSFER_SRC | Usage::TRANSFER_DST,
        };
        // An empty table is still bound, and Vulkan has no empty buffers.
        let size = size.max(1).next_multiple_of(16);
        let mut info = vk::BufferCreateInfo::default().size(size).usage(usage);
        let families = Vec::from_iter([device.adapter.queue_family].into_iter().chain(device.adapter.transfer_family));
        if memory == Memory::DeviceStaging && families.iter().any(|family| *family != families[0]) {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&families);
        }
        let mut owner = Owner::new(device);
        // SAFETY: the buffer is new, and is bound to memory that was allocated for its requirements.
        unsafe {
            let buffer = device.raw.create_buffer(&info, None);
            let buffer = device.name(buffer.during("vkCreateBuffer")?, name);
            owner.parts.buffer = buffer;
            let (block, offset) = owner.allocate(name, device.raw.get_buffer_memory_requirements(buffer), memory)?;
            device.raw.bind_buffer_memory(buffer, block, offset).during("vkBindBufferMemory")?;
        }
        Ok(Self { owner, size })
    }

    pub fn handle(&self) -> Buffer {
        Buffer { raw: self.owner.parts.buffer, size: self.size }
    }

    /// The bytes of an upload or readback buffer, which no running submission may be using.
    #[inline]
    pub fn mapped(&mut self) -> &mut [u8] {
        self.owner.parts.allocation.mapped_slice_mut().map_or(&mut [], |bytes| &mut bytes[..self.size as usize])
    }
}
