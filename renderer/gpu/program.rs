//! The interface between Rust and a shader. `build.rs` implements it for each program, from reflection.

use ash::vk;
use bytemuck::Pod;

use super::{Buffer, Image};

/// The least that Vulkan guarantees.
pub(super) const PUSH_CONSTANT_BYTES: usize = 128;

/// A compute shader, or the stages of a draw, with a value for everything that it takes.
pub trait Program {
    fn layout() -> &'static ProgramLayout;
    /// Binds resources in the order of [`ProgramLayout::bindings`].
    fn write(&self, arguments: &mut Arguments);
}

pub struct ProgramLayout {
    /// The path of its first stage.
    pub name: &'static str,
    pub workgroup_size: [u32; 2],
    pub stages: &'static [(vk::ShaderStageFlags, &'static [u8])],
    pub bindings: &'static [Binding],
}

/// A storage buffer or storage image, and what the shader may do to it.
pub struct Binding {
    pub number: u32,
    pub stage: vk::ShaderStageFlags,
    pub is_image: bool,
    pub reads: bool,
    pub writes: bool,
}

impl Binding {
    pub(super) fn descriptor_type(&self) -> vk::DescriptorType {
        if self.is_image { vk::DescriptorType::STORAGE_IMAGE } else { vk::DescriptorType::STORAGE_BUFFER }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Buffer(Buffer),
    Image(Image),
}

/// The values of one dispatch or draw.
pub struct Arguments {
    pub resources: Vec<Resource>,
    pub(super) push_constants: [u8; PUSH_CONSTANT_BYTES],
    /// Each constant's ID and value.
    pub(super) specializations: Vec<(u32, u32)>,
}

impl Arguments {
    pub fn of(program: &impl Program) -> Self {
        let mut arguments =
            Self { resources: Vec::new(), push_constants: [0; PUSH_CONSTANT_BYTES], specializations: Vec::new() };
        program.write(&mut arguments);
        arguments
    }

    pub fn bind(&mut self, resource: Resource) {
        self.resources.push(resource);
    }

    pub fn push_constant<T: Pod>(&mut self, offset: usize, value: &T) {
        self.push_constants[offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(value));
    }

    pub fn specialize(&mut self, id: u32, value: u32) {
        self.specializations.push((id, value));
    }
}
