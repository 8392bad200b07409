//! An array image that has memory behind only its first layers, which can grow and shrink without a copy.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::vk;

use super::image::{SAMPLED_USAGE, extent};
use super::resource::Owner;
use super::sparse::{allocate_block, device_local_type, submit_binds};
use super::{Device, ImageShape, OwnedImage};
use crate::Result;

pub struct SparseImage {
    image: OwnedImage,
    shape: ImageShape,
    name: &'static str,
    memory_type: u32,
    layer_bytes: u64,
    /// One for each layer.
    blocks: Vec<Owner>,
}

impl SparseImage {
    /// It has one level, whose sides are powers of two. `None` if the device cannot bind it layer by layer.
    pub fn new(device: &Arc<Device>, name: &'static str, shape: ImageShape, layer_bytes: u64) -> Result<Option<Self>> {
        let mut info = shape.create_info(SAMPLED_USAGE);
        info.flags |= vk::ImageCreateFlags::SPARSE_BINDING | vk::ImageCreateFlags::SPARSE_RESIDENCY;
        // SAFETY: a query of the device's own adapter.
        let formats = unsafe {
            let vk::ImageCreateInfo { format, image_type, samples, usage, tiling, .. } = info;
            (device.instance.raw).get_physical_device_sparse_image_format_properties(
                device.adapter.raw,
                format,
                image_type,
                samples,
                usage,
                tiling,
            )
        };
        // With the standard blocks, a layer takes just the bytes of its texels.
        let is_standard = |format: &vk::SparseImageFormatProperties| {
            !format.flags.contains(vk::SparseImageFormatFlags::NONSTANDARD_BLOCK_SIZE)
        };
        if !device.info().sparse_residency || !formats.first().is_some_and(is_standard) {
            return Ok(None);
        }
        let image = OwnedImage::create(device, name, &info, shape.formats)?;
        let raw = image.owner.parts.image;
        // SAFETY: queries of the image that was just made.
        let (requirements, aspects) = unsafe {
            (device.raw.get_image_memory_requirements(raw), device.raw.get_image_sparse_memory_requirements(raw))
        };
        // A mip tail or metadata would need binds of another kind.
        let is_plain = matches!(aspects[..], [color] if color.image_mip_tail_first_lod > 0)
            && layer_bytes.is_multiple_of(requirements.alignment);
        let memory_type = device_local_type(device, &requirements).filter(|_| is_plain);
        Ok(memory_type.map(|memory_type| Self { image, shape, name, memory_type, layer_bytes, blocks: Vec::new() }))
    }

    pub fn image(&self) -> &OwnedImage {
        &self.image
    }

    pub fn bound_layers(&self) -> u32 {
        self.blocks.len() as u32
    }

    /// Gives so many layers memory, in one bind and in time for the next submission.
    pub fn grow(&mut self, layers: u32) -> Result<()> {
        assert!(layers <= self.shape.layers);
        let (device, first) = (&self.image.owner.device, self.bound_layers());
        let blocks = (first..layers).map(|_| allocate_block(device, self.name, self.memory_type, self.layer_bytes));
        let mut blocks = blocks.collect::<Result<Vec<Owner>>>()?;
        self.bind((first..).zip(blocks.iter().map(|block| block.parts.memory)), 0)?;
        device.sparse_bytes.fetch_add(blocks.len() as u64 * self.layer_bytes, Relaxed);
        self.blocks.append(&mut blocks);
        Ok(())
    }

    /// Returns the memory of all further layers, once the submissions so far have finished.
    pub fn shrink(&mut self, layers: u32) -> Result<()> {
        let (device, returned) = (&self.image.owner.device, layers..self.bound_layers());
        self.bind(returned.clone().map(|layer| (layer, vk::DeviceMemory::null())), device.submitted.load(Relaxed))?;
        device.sparse_bytes.fetch_sub(returned.len() as u64 * self.layer_bytes, Relaxed);
        // They are freed after the next submission, which waits for this bind.
        self.blocks.truncate(layers as usize);
        Ok(())
    }

    fn bind(&self, layers: impl Iterator<Item = (u32, vk::DeviceMemory)>, after: u64) -> Result<()> {
        let binds = Vec::from_iter(layers.map(|(array_layer, memory)| {
            let subresource =
                vk::ImageSubresource { aspect_mask: vk::ImageAspectFlags::COLOR, mip_level: 0, array_layer };
            vk::SparseImageMemoryBind::default().subresource(subresource).extent(extent(self.shape.size)).memory(memory)
        }));
        if binds.is_empty() {
            return Ok(());
        }
        let Owner { device, parts } = &self.image.owner;
        let images = [vk::SparseImageMemoryBindInfo::default().image(parts.image).binds(&binds)];
        // SAFETY: each bind is a whole layer of the image, with a block of that size or with none.
        unsafe { submit_binds(device, vk::BindSparseInfo::default().image_binds(&images), after) }
    }
}

impl Drop for SparseImage {
    fn drop(&mut self) {
        self.image.owner.device.sparse_bytes.fetch_sub(self.blocks.len() as u64 * self.layer_bytes, Relaxed);
    }
}
