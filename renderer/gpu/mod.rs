//! A thin, safe layer over Vulkan: the device, memory, pipelines, commands and presentation.
//!
//! It knows nothing of geometry or passes. Three rules make it sound:
//! - Every object is made from one [`Device`], which outlives it.
//! - Buffers and images are destroyed only when every frame that could name them has finished.
//! - Robust buffer access is on, so no shader can reach outside its bindings.
#![allow(unsafe_code)]

mod adapter;
mod commands;
mod device;
#[cfg(test)]
pub(crate) mod faults;
mod host;
mod host_features;
mod host_image;
mod image;
mod instance;
mod pipeline;
mod pipeline_cache;
mod program;
mod resource;
mod sparse;
mod sparse_image;
mod staging_slot;
mod submission;
mod swapchain;
mod transfer;
mod uniforms;

use ash::vk;

pub use adapter::{DeviceInfo, devices};
pub(crate) use commands::{Access, Commands};
pub(crate) use device::Device;
pub use device::DeviceSettings;
pub use host::{DeviceNeeds, HostDevice, HostInstance, QueueLock};
pub use host_image::HostImage;
pub(crate) use image::{Image, ImageCopies, ImageShape, OwnedImage};
pub(crate) use pipeline::Pipelines;
pub(crate) use program::{Arguments, Binding, BindingKind, Program, ProgramLayout, Recompile, Resource};
pub(crate) use resource::{Buffer, Memory, OwnedBuffer};
pub(crate) use sparse::SparseBuffer;
pub(crate) use sparse_image::SparseImage;
pub(crate) use staging_slot::StagingSlot;
pub use submission::Handover;
pub(crate) use submission::{Delivery, MAX_COMMANDS, Submission};
pub use swapchain::SurfaceSource;
pub(crate) use swapchain::{Swapchain, SwapchainImage};
pub(crate) use transfer::{Copies, Signal, TransferQueue};

use crate::{Error, Result};

/// Turns a Vulkan result into ours, naming the call.
trait During<T> {
    fn during(self, call: &'static str) -> Result<T>;
}

impl<T> During<T> for std::result::Result<T, vk::Result> {
    fn during(self, call: &'static str) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory(call.into())
            }
            vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { last_pass: None },
            _ => Error::Vulkan { call, cause: format!("{code:?}") },
        })
    }
}
