//! Recording into a command buffer. Nothing here synchronises by itself; `graph/` does that.
//!
//! Every `unsafe` block rests on the same facts: a `Commands` exists only while its buffer is recording, and
//! a [`Buffer`] or an [`Image`] stays alive until the submission in which it was named has finished.

use std::ffi::CStr;

use ash::vk;
use glam::{IVec2, UVec2, UVec3};

use super::image::{WHOLE_IMAGE, extent, layers, offset_of};
use super::pipeline::Pipeline;
use super::submission::{MAX_COMMANDS, QUERY_BATCH};
use super::{
    Arguments, BindingKind, Buffer, Delivery, Device, During, Handover, HostImage, Image, ImageCopies, Resource,
    Signal, Submission, SwapchainImage,
};
use crate::Result;

/// Some pipeline stages, and what they do to memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    pub stages: vk::PipelineStageFlags2,
    pub kinds: vk::AccessFlags2,
}

impl Access {
    pub const fn new(stages: vk::PipelineStageFlags2, kinds: vk::AccessFlags2) -> Self {
        Self { stages, kinds }
    }

    pub const TRANSFER_READ: Self = Self::new(vk::PipelineStageFlags2::ALL_TRANSFER, vk::AccessFlags2::TRANSFER_READ);
    pub const TRANSFER_WRITE: Self = Self::new(vk::PipelineStageFlags2::ALL_TRANSFER, vk::AccessFlags2::TRANSFER_WRITE);
    pub const INDIRECT: Self =
        Self::new(vk::PipelineStageFlags2::DRAW_INDIRECT, vk::AccessFlags2::INDIRECT_COMMAND_READ);
    pub const HOST_READ: Self = Self::new(vk::PipelineStageFlags2::HOST, vk::AccessFlags2::HOST_READ);
    pub const ANYTHING: Self = Self::new(
        vk::PipelineStageFlags2::ALL_COMMANDS,
        vk::AccessFlags2::from_raw(vk::AccessFlags2::MEMORY_READ.as_raw() | vk::AccessFlags2::MEMORY_WRITE.as_raw()),
    );
}

pub struct Commands<'a> {
    submission: &'a mut Submission,
    raw: vk::CommandBuffer,
    timestamps: u32,
    /// The host's images that have been given back, and may be borrowed again.
    returned: Vec<HostImage>,
}

impl<'a> Commands<'a> {
    pub(super) fn new(submission: &'a mut Submission, raw: vk::CommandBuffer) -> Self {
        Self { raw, submission, timestamps: 0, returned: Vec::new() }
    }

    #[cfg(all(test, feature = "bake"))]
    pub fn raw(&self) -> vk::CommandBuffer {
        self.raw
    }

    fn device(&self) -> &Device {
        &self.submission.device
    }

    pub fn deliver(self, delivery: &Delivery, after: Option<Signal>) -> Result<Handover> {
        self.submission.deliver(delivery, after)
    }

    /// Notes the time at which everything so far has finished.
    pub fn timestamp(&mut self) {
        assert!(self.timestamps < MAX_COMMANDS, "a frame has more passes than timestamps");
        let (stage, pool) = (vk::PipelineStageFlags2::ALL_COMMANDS, self.submission.query_pool);
        // SAFETY: see the module. No drawing is under way, and the pool holds whole batches.
        unsafe {
            if self.timestamps.is_multiple_of(QUERY_BATCH) {
                self.device().raw.cmd_reset_query_pool(self.raw, pool, self.timestamps, QUERY_BATCH);
            }
            self.device().raw.cmd_write_timestamp2(self.raw, stage, pool, self.timestamps);
        }
        self.timestamps += 1;
    }

    pub fn begin_label(&mut self, name: &CStr) {
        if let Some(debug_utils) = &self.device().debug_utils {
            // SAFETY: see the module.
            unsafe {
                debug_utils.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(name))
            };
        }
    }

    pub fn end_label(&mut self) {
        if let Some(debug_utils) = &self.device().debug_utils {
            // SAFETY: see the module. The graph ends only labels that it began.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.raw) };
        }
    }

    pub fn barrier(&mut self, before: Access, after: Access) {
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(before.stages)
            .src_access_mask(before.kinds)
            .dst_stage_mask(after.stages)
            .dst_access_mask(after.kinds)];
        // SAFETY: see the module.
        unsafe {
            self.device().raw.cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&barriers))
        };
    }

    fn transition(&mut self, image: vk::Image, before: (Access, vk::ImageLayout), after: (Access, vk::ImageLayout)) {
        self.transition_aspects(image, vk::ImageAspectFlags::COLOR, before, after);
    }

    fn transition_aspects(
        &mut self,
        image: vk::Image,
        aspects: vk::ImageAspectFlags,
        before: (Access, vk::ImageLayout),
        after: (Access, vk::ImageLayout),
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .image(image)
            .subresource_range(WHOLE_IMAGE.aspect_mask(aspects))
            .src_stage_mask(before.0.stages)
            .src_access_mask(before.0.kinds)
            .old_layout(before.1)
            .dst_stage_mask(after.0.stages)
            .dst_access_mask(after.0.kinds)
            .new_layout(after.1)];
        // SAFETY: see the module.
        unsafe {
            self.device()
                .raw
                .cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().image_memory_barriers(&barriers))
        };
    }

    /// Brings an image into the general layout, after all earlier work and without its content.
    pub fn discard_image(&mut self, image: Image) {
        self.transition(
            image.raw,
            (Access::ANYTHING, vk::ImageLayout::UNDEFINED),
            (Access::ANYTHING, vk::ImageLayout::GENERAL),
        );
    }

    /// Brings a host's image into the general layout, after all earlier work.
    pub fn borrow_image(&mut self, host: &HostImage) {
        let layout =
            self.returned.iter().rfind(|it| it.image == host.image).map_or(host.layouts[0], |it| it.layouts[1]);
        let (before, after) = ((Access::ANYTHING, layout), (Access::ANYTHING, vk::ImageLayout::GENERAL));
        self.transition_aspects(host.image, host.aspects(), before, after);
    }

    /// Leaves it as the host asked, for all later work.
    pub fn return_image(&mut self, host: &HostImage) {
        let (before, after) = ((Access::ANYTHING, vk::ImageLayout::GENERAL), (Access::ANYTHING, host.layouts[1]));
        self.transition_aspects(host.image, host.aspects(), before, after);
        self.returned.push(*host);
    }

    /// Copies a word for each pixel of a borrowed image's corner, row by row, into the buffer or out of it.
    pub fn copy_depth(&mut self, host: &HostImage, size: UVec2, buffer: Buffer, is_to_host: bool) {
        assert!(size.as_u64vec2().element_product() * 4 <= buffer.size);
        let aspect = layers(0, 1).aspect_mask(host.aspects() & !vk::ImageAspectFlags::STENCIL);
        let regions = [vk::BufferImageCopy::default().image_subresource(aspect).image_extent(extent(size))];
        let (device, layout) = (&self.device().raw, vk::ImageLayout::GENERAL);
        // SAFETY: see the module. The buffer's size was just checked, and `HostImage::check` saw to the image's.
        unsafe {
            match is_to_host {
                true => device.cmd_copy_buffer_to_image(self.raw, buffer.raw, host.image, layout, &regions),
                false => device.cmd_copy_image_to_buffer(self.raw, host.image, layout, buffer.raw, &regions),
            }
        }
    }

    /// Stretches one image over another, and converts its format.
    pub fn blit(&mut self, from: Image, to: Image) {
        let whole = |size: UVec2| [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }];
        let (src_offsets, dst_offsets, layout) = (whole(from.size), whole(to.size), vk::ImageLayout::GENERAL);
        let region =
            vk::ImageBlit { src_subresource: layers(0, 1), src_offsets, dst_subresource: layers(0, 1), dst_offsets };
        // SAFETY: see the module. A handle's size lies within its image.
        unsafe {
            self.device().raw.cmd_blit_image(self.raw, from.raw, layout, to.raw, layout, &[region], vk::Filter::NEAREST)
        };
    }

    pub fn clear_buffer(&mut self, buffer: Buffer, size: u64) {
        assert!(size <= buffer.size);
        // SAFETY: see the module. The size was just checked.
        unsafe { self.device().raw.cmd_fill_buffer(self.raw, buffer.raw, 0, size, 0) };
    }

    /// For whole words, and at most 64 KiB.
    pub fn update_buffer(&mut self, buffer: Buffer, offset: u64, bytes: &[u8]) {
        let size = bytes.len() as u64;
        assert!(offset + size <= buffer.size && (offset | size).is_multiple_of(4) && size <= 1 << 16);
        // SAFETY: see the module. The range was just checked.
        unsafe { self.device().raw.cmd_update_buffer(self.raw, buffer.raw, offset, bytes) };
    }

    pub fn copy_buffer(&mut self, from: Buffer, to: Buffer, regions: &[vk::BufferCopy]) {
        assert!(
            regions.iter().all(
                |region| region.src_offset + region.size <= from.size && region.dst_offset + region.size <= to.size
            )
        );
        // SAFETY: see the module. The regions were just checked.
        unsafe { self.device().raw.cmd_copy_buffer(self.raw, from.raw, to.raw, regions) };
    }

    pub fn copy_buffer_to_image(&mut self, ImageCopies { from, to, regions }: &ImageCopies) {
        // SAFETY: see the module. `ImageCopies::add` checked the rectangles, and callers size the buffer by them.
        unsafe {
            self.device().raw.cmd_copy_buffer_to_image(self.raw, from.raw, to.raw, vk::ImageLayout::GENERAL, regions)
        };
    }

    /// Each box is a corner in `from`, one in `to` and an extent, all in texels and layers.
    pub fn copy_image(&mut self, from: Image, to: Image, boxes: &[[UVec3; 3]]) {
        let region = |&[source, destination, size]: &[UVec3; 3]| {
            assert!((source + size).truncate().cmple(from.size).all());
            assert!((destination + size).truncate().cmple(to.size).all());
            vk::ImageCopy {
                src_subresource: layers(source.z, size.z),
                src_offset: offset_of(source),
                dst_subresource: layers(destination.z, size.z),
                dst_offset: offset_of(destination),
                extent: extent(size.truncate()),
            }
        };
        let (regions, layout) = (Vec::from_iter(boxes.iter().map(region)), vk::ImageLayout::GENERAL);
        // SAFETY: see the module. The rectangles were just checked.
        unsafe { self.device().raw.cmd_copy_image(self.raw, from.raw, layout, to.raw, layout, &regions) };
    }

    /// Copies the pixels row by row, without gaps.
    pub fn copy_image_to_buffer(&mut self, from: Image, to: Buffer, bytes_a_pixel: u64) {
        assert!(from.size.as_u64vec2().element_product() * bytes_a_pixel <= to.size);
        let region = vk::BufferImageCopy::default().image_subresource(layers(0, 1)).image_extent(extent(from.size));
        // SAFETY: see the module. The size was just checked.
        unsafe {
            self.device().raw.cmd_copy_image_to_buffer(self.raw, from.raw, vk::ImageLayout::GENERAL, to.raw, &[region])
        };
    }

    /// Stretches an image over a swapchain image, and leaves that ready to present.
    pub fn copy_to_swapchain(&mut self, from: Image, to: &SwapchainImage) {
        // The submission waits for the image at the transfer stage, and this chains to that wait.
        let acquired = Access::new(vk::PipelineStageFlags2::ALL_TRANSFER, vk::AccessFlags2::NONE);
        let written = (Access::TRANSFER_WRITE, vk::ImageLayout::GENERAL);
        self.transition(to.raw, (acquired, vk::ImageLayout::UNDEFINED), written);
        self.blit(from, Image { raw: to.raw, view: vk::ImageView::null(), size: to.size });
        let presented = Access::new(vk::PipelineStageFlags2::ALL_COMMANDS, vk::AccessFlags2::NONE);
        self.transition(to.raw, written, (presented, vk::ImageLayout::PRESENT_SRC_KHR));
    }

    /// Binds a pipeline, a fresh descriptor set with `arguments`, and its push constants.
    pub fn bind(&mut self, pipeline: &Pipeline, arguments: &Arguments) -> Result<()> {
        let device = &self.submission.device.raw;
        let layouts = [pipeline.set_layout];
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.submission.descriptor_pool)
            .set_layouts(&layouts);
        // SAFETY: the pool is this submission's own.
        let sets = unsafe { device.allocate_descriptor_sets(&info) }.during("vkAllocateDescriptorSets")?;
        self.submission.descriptor_sets.push(self.submission.device.name(sets[0], pipeline.program.name));

        let infos: Vec<([vk::DescriptorBufferInfo; 1], [vk::DescriptorImageInfo; 1])> = (arguments.resources.iter())
            .map(|resource| match resource {
                Resource::Buffer(buffer) => (
                    [vk::DescriptorBufferInfo { buffer: buffer.raw, offset: 0, range: buffer.size }],
                    Default::default(),
                ),
                Resource::Image(image) => (
                    Default::default(),
                    [vk::DescriptorImageInfo {
                        sampler: self.device().sampler,
                        image_view: image.view,
                        image_layout: vk::ImageLayout::GENERAL,
                    }],
                ),
            })
            .collect();
        let writes: Vec<_> = (pipeline.program.bindings.iter().zip(&infos))
            .map(|(binding, (buffer, image))| {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[0])
                    .dst_binding(binding.number)
                    .descriptor_type(binding.descriptor_type(self.device()));
                let is_buffer = matches!(binding.kind, BindingKind::Buffer | BindingKind::UniformBuffer);
                if is_buffer { write.buffer_info(buffer) } else { write.image_info(image) }
            })
            .collect();
        let point =
            if pipeline.is_compute() { vk::PipelineBindPoint::COMPUTE } else { vk::PipelineBindPoint::GRAPHICS };
        // SAFETY: see the module. The arguments and the layout were generated from the same reflection.
        unsafe {
            device.update_descriptor_sets(&writes, &[]);
            device.cmd_bind_pipeline(self.raw, point, pipeline.raw);
            device.cmd_bind_descriptor_sets(self.raw, point, pipeline.layout, 0, &sets, &[]);
            device.cmd_push_constants(self.raw, pipeline.layout, pipeline.stages, 0, &arguments.push_constants);
        }
        Ok(())
    }

    pub fn dispatch(&mut self, groups: UVec2) {
        // SAFETY: see the module. The graph binds a compute pipeline first.
        unsafe { self.device().raw.cmd_dispatch(self.raw, groups.x, groups.y, 1) };
    }

    pub fn dispatch_indirect(&mut self, command: Buffer, offset: usize) {
        // SAFETY: see the module. The graph binds a compute pipeline first.
        unsafe { self.device().raw.cmd_dispatch_indirect(self.raw, command.raw, offset as u64) };
    }

    /// One indirect draw with the bound pipeline, over `size` pixels without attachments.
    pub fn draw_indirect(
        &mut self,
        pipeline: &Pipeline,
        command: Buffer,
        offset: usize,
        size: UVec2,
        viewport: [IVec2; 2],
    ) {
        let device = self.device();
        let area =
            vk::Rect2D { offset: vk::Offset2D::default(), extent: vk::Extent2D { width: size.x, height: size.y } };
        let [corner, extent] = viewport.map(|vector| vector.as_vec2());
        let viewport = vk::Viewport {
            x: corner.x,
            y: corner.y,
            width: extent.x,
            height: extent.y,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        // SAFETY: see the module. A mesh pipeline exists only on a device with the extension.
        unsafe {
            device.raw.cmd_begin_rendering(self.raw, &vk::RenderingInfo::default().render_area(area).layer_count(1));
            device.raw.cmd_set_viewport(self.raw, 0, &[viewport]);
            device.raw.cmd_set_scissor(self.raw, 0, &[area]);
            if pipeline.stages.contains(vk::ShaderStageFlags::MESH_EXT) {
                device.mesh_shader.cmd_draw_mesh_tasks_indirect(self.raw, command.raw, offset as u64, 1, 0);
            } else {
                device.raw.cmd_draw_indirect(self.raw, command.raw, offset as u64, 1, 0);
            }
            device.raw.cmd_end_rendering(self.raw);
        }
    }
}
