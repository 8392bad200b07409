//! Lets the renderer present to a winit window. This is the command's only unsafe code.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use grainwork::SurfaceSource;
use winit::raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

pub struct WindowSurface(pub Arc<Window>);

// SAFETY: The surface is made from the instance that is passed in. Its window and that window's display
// connection live as long as this value, which the renderer keeps until it has destroyed the surface.
unsafe impl SurfaceSource for WindowSurface {
    fn instance_extensions(&self) -> VkResult<Vec<&'static CStr>> {
        let names = ash_window::enumerate_required_extensions(self.0.display_handle().map_err(lost)?.as_raw())?;
        // SAFETY: ash-window returns pointers to ash's extension names, which are static C strings.
        Ok(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect())
    }

    fn create_surface(&self, entry: &ash::Entry, instance: &ash::Instance) -> VkResult<vk::SurfaceKHR> {
        let (display, window) = (self.0.display_handle().map_err(lost)?, self.0.window_handle().map_err(lost)?);
        // SAFETY: Both handles come from a live window, and the instance has the extensions named above.
        unsafe { ash_window::create_surface(entry, instance, display.as_raw(), window.as_raw(), None) }
    }
}

fn lost(_: HandleError) -> vk::Result {
    vk::Result::ERROR_SURFACE_LOST_KHR
}
