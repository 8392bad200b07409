//! The interface between Rust and a shader. `build.rs` implements it for each program, from reflection.

use ash::vk;
use bytemuck::Pod;

use super::{Buffer, Device, Image};
use crate::Result;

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
    /// The path of its last stage, if that can have users' code in it.
    pub programmable: Option<&'static str>,
}

/// Some of the users' code.
pub trait Recompile: Send + Sync {
    /// The SPIR-V of a program's last stage, whose path this is, with the code in it. It must keep to the program's layout.
    fn recompile(&self, program: &ProgramLayout, path: &'static str) -> Result<Vec<u32>>;
}

/// A buffer or an image, and what the shader may do to it.
pub struct Binding {
    /// That of its block, or of the image.
    #[cfg_attr(not(feature = "shaders"), allow(dead_code))]
    pub name: &'static str,
    pub number: u32,
    pub stage: vk::ShaderStageFlags,
    pub kind: BindingKind,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindingKind {
    Buffer,
    /// For the few bytes that all threads read, which then cost them no load.
    UniformBuffer,
    StorageImage,
    /// With the device's one sampler, which filters linearly within and between levels, and clamps.
    SampledImage,
}

impl Binding {
    pub(super) fn descriptor_type(&self, device: &Device) -> vk::DescriptorType {
        match self.kind {
            BindingKind::Buffer => vk::DescriptorType::STORAGE_BUFFER,
            BindingKind::UniformBuffer if device.binds_uniforms_as_storage() => vk::DescriptorType::STORAGE_BUFFER,
            BindingKind::UniformBuffer => vk::DescriptorType::UNIFORM_BUFFER,
            BindingKind::StorageImage => vk::DescriptorType::STORAGE_IMAGE,
            BindingKind::SampledImage => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    Buffer(Buffer),
    Image(Image),
}

impl Resource {
    /// Whether both name the same memory, as two views of one image do.
    pub fn is_same_as(self, other: Self) -> bool {
        match (self, other) {
            (Self::Image(image), Self::Image(other)) => image.raw == other.raw,
            _ => self == other,
        }
    }
}

/// The values of one dispatch or draw.
pub struct Arguments {
    pub resources: Vec<Resource>,
    pub(super) push_constants: [u8; PUSH_CONSTANT_BYTES],
    /// Each constant's ID and value.
    pub(super) specializations: Vec<(u32, u32)>,
    /// The number of the users' code that the program has in it, or 0.
    pub user_code: u32,
}

impl Arguments {
    pub fn of(program: &impl Program) -> Self {
        let mut arguments = Self {
            resources: Vec::new(),
            push_constants: [0; PUSH_CONSTANT_BYTES],
            specializations: Vec::new(),
            user_code: 0,
        };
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
