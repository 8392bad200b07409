//! Presenting to a surface that someone else's window provides.

use std::ffi::CStr;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::{khr, vk};
use glam::UVec2;

use super::{Device, DeviceInfo, DeviceSettings, During};
use crate::{Error, Result};

/// Makes a Vulkan surface for a window. `ash-window` has both functions.
///
/// # Safety
/// The surface must be a new one of the given instance, and its window must live as long as this value.
pub unsafe trait SurfaceSource: Send {
    /// The instance extensions that the surface needs.
    fn instance_extensions(&self) -> VkResult<Vec<&'static CStr>>;
    /// Makes the surface, which the renderer will destroy.
    fn create_surface(&self, entry: &ash::Entry, instance: &ash::Instance) -> VkResult<vk::SurfaceKHR>;
}

/// An acquired image, and the semaphores that a submission to it waits for and signals.
pub struct SwapchainImage {
    index: u32,
    pub(super) raw: vk::Image,
    pub(super) size: UVec2,
    acquired: vk::Semaphore,
    drawn: vk::Semaphore,
}

impl SwapchainImage {
    /// What the submission that draws it waits for, and what it signals.
    pub fn semaphores(&self) -> [vk::SemaphoreSubmitInfo<'static>; 2] {
        [(self.acquired, vk::PipelineStageFlags2::ALL_TRANSFER), (self.drawn, vk::PipelineStageFlags2::ALL_COMMANDS)]
            .map(|(semaphore, stage)| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage))
    }
}

pub struct Swapchain {
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    is_surface_lost: bool,
    raw: vk::SwapchainKHR,
    size: UVec2,
    /// The size that it was made for, which the window system may have overruled. `None` when it is stale.
    made_for: Option<UVec2>,
    /// Each with the semaphore that presenting it waits for.
    images: Vec<(vk::Image, vk::Semaphore)>,
    /// One for each frame in flight, used in turn.
    acquired: Vec<vk::Semaphore>,
    frames_in_flight: usize,
    device: Arc<Device>,
    /// Last, because drivers talk to the window's display until the instance is gone.
    source: Box<dyn SurfaceSource>,
}

pub(super) fn cannot_present(device: &DeviceInfo) -> Error {
    Error::Unsupported(format!(
        "{} cannot draw to this window. Choose another device, or render to a file",
        device.name
    ))
}

impl Swapchain {
    /// Makes a device that can present to the source's surface.
    pub fn with_device(
        settings: &DeviceSettings,
        source: Box<dyn SurfaceSource>,
        frames_in_flight: usize,
    ) -> Result<Self> {
        let device = Device::new(settings, &source.instance_extensions().during("listing a surface's extensions")?)?;
        let instance = &device.instance;
        let mut swapchain = Self {
            surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
            swapchains: khr::swapchain::Device::new(&instance.raw, &device.raw),
            surface: vk::SurfaceKHR::null(),
            is_surface_lost: true,
            raw: vk::SwapchainKHR::null(),
            size: UVec2::ZERO,
            made_for: None,
            images: Vec::new(),
            acquired: Vec::new(),
            frames_in_flight,
            device: device.clone(),
            source,
        };
        swapchain.replace_surface().map(|()| swapchain)
    }

    fn replace_surface(&mut self) -> Result<()> {
        self.destroy_swapchain();
        let Device { instance, adapter, .. } = &*self.device;
        // SAFETY: nothing uses the surface, and a null one is ignored.
        unsafe { self.surfaces.destroy_surface(std::mem::take(&mut self.surface), None) };
        self.surface = self.source.create_surface(&instance.entry, &instance.raw).during("creating a surface")?;
        // SAFETY: the source promises a live surface of this instance.
        let supported = unsafe {
            self.surfaces.get_physical_device_surface_support(adapter.raw, adapter.queue_family, self.surface)
        };
        if !supported.during("vkGetPhysicalDeviceSurfaceSupportKHR")? {
            return Err(cannot_present(&adapter.info));
        }
        self.is_surface_lost = false;
        Ok(())
    }

    /// Has the next `acquire` make anew what `fault` says is gone.
    fn outdate(&mut self, fault: vk::Result) {
        self.made_for = None;
        self.is_surface_lost |= fault == vk::Result::ERROR_SURFACE_LOST_KHR;
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// The next image, or `None` while the window has no area or is changing size.
    /// Fewer than `frames_in_flight` submissions to earlier images may still be running.
    pub fn acquire(&mut self, size: UVec2) -> Result<Option<SwapchainImage>> {
        if self.made_for != Some(size) {
            // Any step of it can be the first to find the surface lost. A new surface gets no second try.
            let was_lost = std::mem::replace(&mut self.is_surface_lost, true);
            let first_try = if was_lost { None } else { self.recreate(size).ok() };
            let exists = first_try.map_or_else(|| self.replace_surface().and_then(|()| self.recreate(size)), Ok)?;
            self.is_surface_lost = false;
            if !exists {
                return Ok(None);
            }
        }
        let acquired = self.acquired[0];
        // SAFETY: the submission that last waited for this semaphore has finished.
        let index = match unsafe { self.swapchains.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) }
        {
            Err(fault @ (vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_SURFACE_LOST_KHR)) => {
                self.outdate(fault);
                return Ok(None);
            }
            other => other.during("vkAcquireNextImageKHR")?.0,
        };
        self.acquired.rotate_left(1);
        let (raw, drawn) = self.images[index as usize];
        Ok(Some(SwapchainImage { index, raw, size: self.size, acquired, drawn }))
    }

    /// Gives up the acquired image, when its frame could not be submitted. The next `acquire` starts afresh.
    pub fn abandon_image(&mut self) {
        self.made_for = None;
    }

    pub fn present(&mut self, image: SwapchainImage) -> Result<()> {
        let (waits, swapchains, indices) = ([image.drawn], [self.raw], [image.index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the image was acquired, and a submission that signals `drawn` has made it ready.
        match self.device.with_queue(self.device.queue, |queue| unsafe { self.swapchains.queue_present(queue, &info) })
        {
            Ok(true) => self.made_for = None,
            Ok(false) => {}
            Err(fault @ (vk::Result::ERROR_OUT_OF_DATE_KHR | vk::Result::ERROR_SURFACE_LOST_KHR)) => {
                self.outdate(fault)
            }
            Err(fault) => {
                // The image is still ours. After a few such, `acquire` would wait for ever.
                self.abandon_image();
                return Err(fault).during("vkQueuePresentKHR");
            }
        }
        Ok(())
    }

    /// Returns whether there is a swapchain now.
    fn recreate(&mut self, wanted: UVec2) -> Result<bool> {
        self.destroy_swapchain();
        let adapter = &self.device.adapter;
        // SAFETY: queries of a live surface, which this device supports.
        let (capabilities, formats) = unsafe {
            (
                (self.surfaces.get_physical_device_surface_capabilities(adapter.raw, self.surface))
                    .during("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?,
                (self.surfaces.get_physical_device_surface_formats(adapter.raw, self.surface))
                    .during("vkGetPhysicalDeviceSurfaceFormatsKHR")?,
            )
        };
        let vector = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
        self.size = match vector(capabilities.current_extent) {
            UVec2::MAX => wanted.max(vector(capabilities.min_image_extent)).min(vector(capabilities.max_image_extent)),
            current => current,
        };
        if self.size.min_element() == 0 {
            return Ok(false);
        }
        // Pictures are sRGB already, so the copy must not encode them again.
        let is_plain = |format: &&vk::SurfaceFormatKHR| {
            [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM].contains(&format.format)
                && format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR
        };
        let takes_copies = capabilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST);
        let format =
            formats.iter().find(is_plain).filter(|_| takes_copies).ok_or_else(|| cannot_present(&adapter.info))?;
        // The lowest bit is "opaque", where the surface has it.
        let alpha = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count((capabilities.min_image_count + 1).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(vk::Extent2D { width: self.size.x, height: self.size.y })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(vk::PresentModeKHR::FIFO)
            .clipped(true);
        // SAFETY: the surface has no other swapchain, and every value comes from its capabilities.
        let images = unsafe {
            let raw = self.swapchains.create_swapchain(&info, None).during("vkCreateSwapchainKHR")?;
            self.raw = self.device.name(raw, "swapchain");
            self.swapchains.get_swapchain_images(self.raw).during("vkGetSwapchainImagesKHR")?
        };
        for image in images {
            let drawn = self.device.create_semaphore(vk::SemaphoreType::BINARY, "swapchain image drawn")?;
            self.images.push((self.device.name(image, "swapchain image"), drawn));
        }
        for _ in 0..self.frames_in_flight {
            self.acquired.push(self.device.create_semaphore(vk::SemaphoreType::BINARY, "swapchain image acquired")?);
        }
        self.made_for = Some(wanted);
        Ok(true)
    }

    fn destroy_swapchain(&mut self) {
        self.device.wait_until_idle();
        self.made_for = None;
        // SAFETY: the device is idle. A null swapchain is ignored.
        unsafe {
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.raw), None);
            for semaphore in self.images.drain(..).map(|(_, drawn)| drawn).chain(self.acquired.drain(..)) {
                self.device.raw.destroy_semaphore(semaphore, None);
            }
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_swapchain();
        // SAFETY: the device is idle, and the surface's swapchain is gone.
        unsafe { self.surfaces.destroy_surface(self.surface, None) };
    }
}
