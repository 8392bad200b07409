//! Buffers and images: owners that free them late enough, and the plain handles that passes name.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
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

/// Names a 2D image, which is always in the general layout, within the frame that is being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    pub(super) raw: vk::Image,
    pub(super) view: vk::ImageView,
    pub size: UVec2,
}

/// Where a buffer lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    Upload,
    Readback,
}

/// The parts of a dropped buffer or image. Those that it never had are null.
#[derive(Default)]
pub(super) struct Garbage {
    buffer: vk::Buffer,
    image: vk::Image,
    view: vk::ImageView,
    allocation: Allocation,
}

impl Garbage {
    /// # Safety
    /// The GPU must be done with it.
    pub unsafe fn destroy(self, device: &ash::Device, allocator: &mut Allocator) {
        // SAFETY: the caller's promise. Destroying a null handle does nothing.
        unsafe {
            device.destroy_buffer(self.buffer, None);
            device.destroy_image_view(self.view, None);
            device.destroy_image(self.image, None);
        }
        // This fails only for another allocator's allocation.
        let _ = allocator.free(self.allocation);
    }
}

/// Holds the parts from the first one on, so that a failure halfway leaks nothing.
struct Owner {
    device: Arc<Device>,
    parts: Garbage,
}

impl Owner {
    fn allocate(
        &mut self,
        name: &str,
        requirements: vk::MemoryRequirements,
        memory: Memory,
    ) -> Result<(vk::DeviceMemory, u64)> {
        let description = AllocationCreateDesc {
            name,
            requirements,
            location: match memory {
                Memory::Device => MemoryLocation::GpuOnly,
                Memory::Upload => MemoryLocation::CpuToGpu,
                Memory::Readback => MemoryLocation::GpuToCpu,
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
            AllocationError::OutOfMemory => Error::OutOfMemory(format!("the {name} ({} MiB)", requirements.size >> 20)),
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
            Memory::Device => {
                Usage::STORAGE_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST
            }
            Memory::Upload => Usage::TRANSFER_SRC,
            Memory::Readback => Usage::TRANSFER_DST,
        };
        // An empty table is still bound, and Vulkan has no empty buffers.
        let size = size.max(1).next_multiple_of(16);
        let mut owner = Owner { device: device.clone(), parts: Garbage::default() };
        // SAFETY: the buffer is new, and is bound to memory that was allocated for its requirements.
        unsafe {
            let buffer = device.raw.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None);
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
    pub fn mapped(&mut self) -> &mut [u8] {
        self.owner.parts.allocation.mapped_slice_mut().map_or(&mut [], |bytes| &mut bytes[..self.size as usize])
    }
}

pub struct OwnedImage {
    owner: Owner,
    size: UVec2,
}

pub(super) const WHOLE_IMAGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

impl OwnedImage {
    /// An image that shaders write and transfers read.
    pub fn new(device: &Arc<Device>, name: &str, size: UVec2, format: vk::Format) -> Result<Self> {
        let limits = &device.adapter.limits;
        let longest =
            limits.max_image_dimension2_d.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        if size.max_element() > longest {
            return Err(Error::LimitExceeded(format!(
                "{} allows pictures of {longest} pixels a side",
                device.info().name
            )));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::TRANSFER_SRC);
        let mut owner = Owner { device: device.clone(), parts: Garbage::default() };
        // SAFETY: the image is new, and is bound to memory that was allocated for it before its view is made.
        unsafe {
            let image = device.name(device.raw.create_image(&info, None).during("vkCreateImage")?, name);
            owner.parts.image = image;
            let (block, offset) =
                owner.allocate(name, device.raw.get_image_memory_requirements(image), Memory::Device)?;
            device.raw.bind_image_memory(image, block, offset).during("vkBindImageMemory")?;
            let view = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(WHOLE_IMAGE);
            owner.parts.view =
                device.name(device.raw.create_image_view(&view, None).during("vkCreateImageView")?, name);
        }
        Ok(Self { owner, size })
    }

    pub fn handle(&self) -> Image {
        Image { raw: self.owner.parts.image, view: self.owner.parts.view, size: self.size }
    }
}
