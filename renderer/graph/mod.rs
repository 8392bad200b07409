//! The pass graph: commands say what they read and write, and barriers, labels and timers follow.
//!
//! Commands are recorded at once, in the order in which they are given. What a shader reads and writes comes
//! from the `readonly` and `writeonly` in its source, so a pass only names its resources.

mod canvas;
mod hazards;
mod lasting;
mod outbox;
mod persistent;
mod ranges;
mod runner;
mod staging;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use glam::{IVec2, UVec2, UVec3};

use crate::Result;
use crate::gpu::{
    Access, Arguments, Binding, BindingKind, Buffer, Commands, Copies, Device, HostImage, Image, ImageCopies,
    Pipelines, Program, Recompile, Resource, Signal, SwapchainImage,
};
pub use canvas::Canvas;
use hazards::Hazards;
pub use lasting::LastingBuffer;
pub use outbox::Outbox;
pub use persistent::PersistentBuffers;
pub use ranges::Ranges;
pub use runner::{FRAMES_IN_FLIGHT, PassTime, Runner};
use staging::Staging;
pub use table::Table;

/// The part of a frame's figures that a pass's time counts toward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Account {
    /// All that leads to the visibility buffer and the depth pyramid, but for the rasterisers.
    Culling,
    RasterCompute,
    RasterHardware,
    Shadows,
    Shading,
    /// Ambient occlusion and anti-aliasing.
    Effects,
    /// Copying results out.
    Output,
}

/// So much goes into the command buffer itself, which spares the GPU a wait for the bus.
const MOST_INLINE_BYTES: u64 = 4096;

/// The place of an indirect command: a buffer, and the offset in it.
pub type Indirect = (Buffer, usize);

/// Records one frame.
pub struct Graph<'a> {
    device: &'a Arc<Device>,
    commands: Commands<'a>,
    pipelines: &'a mut Pipelines,
    staging: &'a mut Staging,
    readback: Buffer,
    hazards: Hazards,
    passes: Vec<(&'static CStr, Account)>,
    after: Option<Signal>,
    /// Where each pass writes the graph's number when it begins, and how many have done so.
    trail: (Buffer, u32),
    marked: usize,
}

impl Graph<'_> {
    pub fn device(&self) -> &Arc<Device> {
        self.device
    }

    /// Starts a pass, which lasts until the next. It has a label in profilers, and a time in the figures.
    pub fn pass(&mut self, name: &'static CStr, account: Account) {
        self.end_pass();
        self.commands.begin_label(name);
        self.passes.push((name, account));
    }

    fn end_pass(&mut self) {
        if !self.passes.is_empty() {
            self.commands.end_label();
        }
        self.commands.timestamp();
    }

    /// Says what each `user_code` of this frame's programs stands for, before any has one.
    pub fn set_user_code(&mut self, user_code: HashMap<u32, Arc<dyn Recompile>>) -> Result<()> {
        self.pipelines.set_user_code(user_code)
    }

    pub fn dispatch(&mut self, program: impl Program, groups: UVec2) -> Result<()> {
        self.bind(&program, None)?;
        self.commands.dispatch(groups);
        Ok(())
    }

    /// Dispatches at least a thread for each of `threads`.
    pub fn dispatch_over<P: Program>(&mut self, program: P, threads: UVec2) -> Result<()> {
        let workgroup = UVec2::from(P::layout().workgroup_size);
        self.dispatch(program, tiles_over(threads, workgroup))
    }

    pub fn dispatch_indirect(&mut self, program: impl Program, (command, offset): Indirect) -> Result<()> {
        self.bind(&program, Some(command))?;
        self.commands.dispatch_indirect(command, offset);
        Ok(())
    }

    /// Draws over `size` pixels, without attachments. The viewport is a corner and an extent.
    pub fn draw_indirect<P: Program>(
        &mut self,
        program: P,
        (command, offset): Indirect,
        size: UVec2,
        viewport: [IVec2; 2],
    ) -> Result<()> {
        let arguments = self.bind(&program, Some(command))?;
        self.commands.draw_indirect(self.pipelines.get(P::layout(), &arguments)?, command, offset, size, viewport);
        Ok(())
    }

    /// Sets the first `size` bytes to zero.
    pub fn clear(&mut self, buffer: Buffer, size: u64) {
        self.synchronize(&[(Resource::Buffer(buffer), Access::TRANSFER_WRITE)]);
        self.commands.clear_buffer(buffer, size);
    }

    /// Readies an image that is about to be written whole.
    pub fn discard(&mut self, image: Image) {
        self.commands.discard_image(image);
    }

    /// Writes each piece at its offset. Pieces must not overlap.
    pub fn upload_pieces(&mut self, to: Buffer, pieces: &[(u64, &[u8])]) -> Result<()> {
        let total: u64 = pieces.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        if total == 0 {
            return Ok(());
        }
        if let [(offset, bytes)] = *pieces
            && total <= MOST_INLINE_BYTES
            && (offset | total).is_multiple_of(4)
        {
            self.synchronize(&[(Resource::Buffer(to), Access::TRANSFER_WRITE)]);
            self.commands.update_buffer(to, offset, bytes);
            return Ok(());
        }
        let (from, mut src_offset, mut room) = self.staging.allocate(self.device, total)?;
        let mut regions: Vec<vk::BufferCopy> = Vec::new();
        for &(dst_offset, bytes) in pieces.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let (filled, rest) = room.split_at_mut(bytes.len());
            filled.copy_from_slice(bytes);
            room = rest;
            let size = bytes.len() as u64;
            match regions.last_mut() {
                Some(last) if last.dst_offset + last.size == dst_offset => last.size += size,
                _ => regions.push(vk::BufferCopy { src_offset, dst_offset, size }),
            }
            src_offset += size;
        }
        self.synchronize(&[(Resource::Buffer(to), Access::TRANSFER_WRITE)]);
        self.commands.copy_buffer(from, to, &regions);
        Ok(())
    }

    pub fn copy(&mut self, &Copies { from, to, ref regions }: &Copies) {
        self.synchronize(&[
            (Resource::Buffer(from), Access::TRANSFER_READ),
            (Resource::Buffer(to), Access::TRANSFER_WRITE),
        ]);
        self.commands.copy_buffer(from, to, regions);
    }

    /// Puts bytes where a copy of this frame can read them.
    pub fn stage(&mut self, bytes: &[u8]) -> Result<(Buffer, u64)> {
        let (buffer, offset, room) = self.staging.allocate(self.device, bytes.len() as u64)?;
        room.copy_from_slice(bytes);
        Ok((buffer, offset))
    }

    pub fn copy_to_image(&mut self, copies: &ImageCopies) {
        self.synchronize(&[
            (Resource::Buffer(copies.from), Access::TRANSFER_READ),
            (Resource::Image(copies.to), Access::TRANSFER_WRITE),
        ]);
        self.commands.copy_buffer_to_image(copies);
    }

    /// Each box is a corner in `from`, one in `to` and an extent, all in texels and layers.
    pub fn copy_image(&mut self, from: Image, to: Image, boxes: &[[UVec3; 3]]) {
        if !boxes.is_empty() {
            self.synchronize(&[
                (Resource::Image(from), Access::TRANSFER_READ),
                (Resource::Image(to), Access::TRANSFER_WRITE),
            ]);
            self.commands.copy_image(from, to, boxes);
        }
    }

    /// Makes the whole submission follow a transfer, and every earlier one.
    pub fn follow(&mut self, transfer: Signal) {
        self.after = Some(self.after.map_or(transfer, |earlier| earlier.or_later(transfer)));
    }

    /// Lets the CPU read what has been written to a readback buffer, once the submission has finished.
    pub fn hand_to_host(&mut self, buffer: Buffer) {
        self.synchronize(&[(Resource::Buffer(buffer), Access::HOST_READ)]);
    }

    /// Returns the first `size` bytes of each buffer with the frame's times, once it has finished.
    pub fn read_back(&mut self, buffers: &[Buffer], size: u64) {
        for (index, &from) in (0..).zip(buffers) {
            self.copy(&Copies {
                from,
                to: self.readback,
                regions: vec![vk::BufferCopy::default().dst_offset(index * size).size(size)],
            });
        }
        self.hand_to_host(self.readback);
    }

    /// Copies an image's pixels into a readback buffer.
    pub fn read_back_image(&mut self, from: Image, to: Buffer, bytes_a_pixel: u64) {
        self.synchronize(&[
            (Resource::Image(from), Access::TRANSFER_READ),
            (Resource::Buffer(to), Access::TRANSFER_WRITE),
        ]);
        self.commands.copy_image_to_buffer(from, to, bytes_a_pixel);
        self.hand_to_host(to);
    }

    /// Readies a host's image, until [`Self::return_image`].
    pub fn borrow_image(&mut self, host: &HostImage) {
        self.commands.borrow_image(host);
    }

    pub fn return_image(&mut self, host: &HostImage) {
        self.commands.return_image(host);
    }

    /// Into the top left corner of an image that is borrowed.
    pub fn copy_to_host(&mut self, from: Image, to: &HostImage) {
        self.synchronize(&[(Resource::Image(from), Access::TRANSFER_READ)]);
        self.commands.blit(from, to.part(from.size));
    }

    /// Between a buffer and the top left corner of an image that is borrowed.
    pub fn copy_depth(&mut self, host: &HostImage, size: UVec2, buffer: Buffer, is_to_host: bool) {
        self.synchronize(&[(
            Resource::Buffer(buffer),
            if is_to_host { Access::TRANSFER_READ } else { Access::TRANSFER_WRITE },
        )]);
        self.commands.copy_depth(host, size, buffer, is_to_host);
    }

    pub fn copy_to_swapchain(&mut self, from: Image, to: &SwapchainImage) {
        self.synchronize(&[(Resource::Image(from), Access::TRANSFER_READ)]);
        self.commands.copy_to_swapchain(from, to);
    }

    fn bind<P: Program>(&mut self, program: &P, command: Option<Buffer>) -> Result<Arguments> {
        let arguments = Arguments::of(program);
        let bound = arguments.resources.iter().copied().zip(P::layout().bindings.iter().map(shader_access));
        let uses: Vec<_> = bound.chain(command.map(|buffer| (Resource::Buffer(buffer), Access::INDIRECT))).collect();
        self.synchronize(&uses);
        self.commands.bind(self.pipelines.get(P::layout(), &arguments)?, &arguments)?;
        Ok(arguments)
    }

    fn synchronize(&mut self, uses: &[(Resource, Access)]) {
        if let Some((before, after)) = self.hazards.before_command(uses) {
            self.commands.barrier(before, after);
        }
        // Behind the barrier, or a pass would seem to have begun while the one before it hangs.
        if std::mem::replace(&mut self.marked, self.passes.len()) < self.passes.len() {
            self.commands.update_buffer(self.trail.0, 4 * (self.marked as u64 - 1), &self.trail.1.to_ne_bytes());
        }
    }
}

fn shader_access(binding: &Binding) -> Access {
    let stage = match binding.stage {
        vk::ShaderStageFlags::VERTEX => vk::PipelineStageFlags2::VERTEX_SHADER,
        vk::ShaderStageFlags::MESH_EXT => vk::PipelineStageFlags2::MESH_SHADER_EXT,
        vk::ShaderStageFlags::FRAGMENT => vk::PipelineStageFlags2::FRAGMENT_SHADER,
        _ => vk::PipelineStageFlags2::COMPUTE_SHADER,
    };
    match binding.kind {
        BindingKind::SampledImage => return Access::new(stage, vk::AccessFlags2::SHADER_SAMPLED_READ),
        BindingKind::UniformBuffer => return Access::new(stage, vk::AccessFlags2::UNIFORM_READ),
        BindingKind::Buffer | BindingKind::StorageImage => {}
    }
    let only_if = |is_so: bool, kind: vk::AccessFlags2| if is_so { kind } else { vk::AccessFlags2::NONE };
    let reads = only_if(binding.reads, vk::AccessFlags2::SHADER_STORAGE_READ);
    Access::new(stage, reads | only_if(binding.writes, vk::AccessFlags2::SHADER_STORAGE_WRITE))
}

/// How many tiles it takes to cover `size`.
pub fn tiles_over(size: UVec2, tile: impl Into<UVec2>) -> UVec2 {
    let tile = tile.into();
    (size + tile - 1) / tile
}
