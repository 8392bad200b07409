//! A renderer's life.

use std::collections::{HashMap, VecDeque};
use std::ffi::{c_char, c_void};
use std::num::NonZeroU8;

use super::error::{call, fixed_text, gw_error, gw_log, gw_result};
use super::input::{Out, invalid, object_mut, sized, sized_or_zero, slice, take, text};
use super::vulkan::gw_vulkan;
use crate::{DeviceInfo, DeviceSettings, LoadedModel, Pick, PlacedGround, Renderer, Result};

/// One scene on a Vulkan device, its own or the host's.
pub struct gw_renderer {
    pub(super) renderer: Renderer,
    log: gw_log,
    pub(super) models: HashMap<u64, LoadedModel>,
    pub(super) grounds: HashMap<u64, PlacedGround>,
    pub(super) picks: VecDeque<Pick>,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_renderer_desc {
    pub size: u32,
    /// The threads that read geometry pages, and as many for textures, up to 255. By default two cores stay free.
    pub workers: u32,
    /// The host's device. By default Grainwork makes its own.
    pub vulkan: *const gw_vulkan,
    /// For a device of its own: an index of gw_get_device, or a part of a name. By default the fastest kind.
    pub device: *const c_char,
    /// What gw_get_pipeline_cache gave in an earlier run. It is ignored if it is damaged, or another driver's.
    pub pipeline_cache: *const c_void,
    pub pipeline_cache_bytes: usize,
    /// Hears of pages that cannot be read. Frames go on, with coarser ones in their place.
    pub log: gw_log,
    /// For a device of its own: runs under the validation layer, and fails on any message.
    pub validate: bool,
    pub reserved: [u8; 7],
}

/// A GPU, or a driver that runs on the CPU.
#[repr(C)]
pub struct gw_device_info {
    pub size: u32,
    pub mesh_shaders: bool,
    pub sparse_residency: bool,
    pub transfer_queue: bool,
    pub memory_bytes: u64,
    pub name: [c_char; 256],
    pub driver: [c_char; 256],
    /// What it lacks of what Grainwork needs. It can be used only if this is empty.
    pub missing: [c_char; 512],
}

impl gw_device_info {
    fn of(info: &DeviceInfo, size: u32) -> Self {
        let DeviceInfo { mesh_shaders, sparse_residency, transfer_queue, memory_bytes, .. } = *info;
        let (name, driver, missing) =
            (fixed_text(&info.name), fixed_text(&info.driver), fixed_text(&info.missing.join(", ")));
        Self { size, mesh_shaders, sparse_residency, transfer_queue, memory_bytes, name, driver, missing }
    }
}

/// [`call`] for a function of a renderer.
pub(super) fn on(
    renderer: *mut gw_renderer,
    error: *mut gw_error,
    body: impl FnOnce(&mut gw_renderer) -> Result<()>,
) -> gw_result {
    call(error, || {
        let host = object_mut(renderer, "renderer")?;
        let result = host.renderer.check_device().and_then(|()| body(host));
        host.renderer.take_streaming_errors().into_iter().for_each(|failure| host.log.send(failure));
        result
    })
}

/// Describes the device at `index`, and gives how many there are. With a null `info`, it only counts them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_device(
    index: u32,
    info: *mut gw_device_info,
    count: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (count, devices) = (Out::new(count, "count")?, crate::devices()?);
        count.set(devices.len() as u32);
        if !info.is_null() {
            let ((out, size), found) = (Out::sized(info, "info")?, devices.get(index as usize));
            out.set(found.map_or_else(
                || invalid(format!("there is no device {index}")),
                |found| Ok(gw_device_info::of(found, size)),
            )?);
        }
        Ok(())
    })
}

/// `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_renderer_create(
    desc: *const gw_renderer_desc,
    renderer: *mut *mut gw_renderer,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (desc, out) = (sized_or_zero(desc, "desc")?, Out::new(renderer, "renderer")?);
        let settings = DeviceSettings {
            device: text(desc.device, "the device's name")?.map(str::to_owned),
            validate: desc.validate,
            pipeline_cache: slice(desc.pipeline_cache.cast(), desc.pipeline_cache_bytes, "pipeline_cache")?.to_vec(),
            workers: NonZeroU8::new(desc.workers.try_into().or_else(|_| invalid("there may be at most 255 workers"))?),
        };
        let renderer = match desc.vulkan.is_null() {
            true => Renderer::new(&settings)?,
            false if settings.validate || settings.device.is_some() => {
                return invalid("device and validate are not for a host's device");
            }
            false => Renderer::on_host_device(sized(desc.vulkan, "vulkan")?.device()?, &settings)?,
        };
        out.give(gw_renderer {
            renderer,
            log: desc.log,
            models: HashMap::new(),
            grounds: HashMap::new(),
            picks: VecDeque::new(),
        });
        Ok(())
    })
}

/// Waits for its frames, and frees it with all that is in it, whatever the result is. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_renderer_destroy(renderer: *mut gw_renderer, error: *mut gw_error) -> gw_result {
    call(error, || take(renderer).map_or(Ok(()), |host| host.renderer.close()))
}

/// Describes the device that it draws on, as far as that is enabled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_renderer_get_device(
    renderer: *mut gw_renderer,
    info: *mut gw_device_info,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        Out::sized(info, "info").map(|(out, size)| out.set(gw_device_info::of(host.renderer.device(), size)))
    })
}

/// Writes the compiled pipelines so far. `bytes` holds the room in `data`, and gets their length. With a null `data`,
/// it gets only that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_pipeline_cache(
    renderer: *mut gw_renderer,
    data: *mut c_void,
    bytes: *mut usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (bytes, cache) = (object_mut(bytes, "bytes")?, host.renderer.pipeline_cache()?);
        let room = std::mem::replace(bytes, cache.len());
        if data.is_null() { Ok(()) } else { Out::bytes(data, room, cache.len()).map(|out| out.fill(cache)) }
    })
}

/// How many pipelines it has made so far. A frame that raises this has waited for the driver's compiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_pipeline_count(
    renderer: *mut gw_renderer,
    count: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| Out::new(count, "count").map(|out| out.set(host.renderer.pipeline_count() as u32)))
}
