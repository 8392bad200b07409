//! Frames: their views, the three ways to the queue, and pixels.

use std::ffi::c_void;

use ash::vk::{self, Handle};

use super::camera::gw_camera;
use super::error::{gw_error, gw_result};
use super::input::{Out, choice, invalid, sized, sized_array, sized_or_zero, slice};
use super::instances::gw_instance;
use super::renderer::{gw_renderer, on};
use super::settings::gw_settings;
use super::vulkan::{gw_vulkan_image, gw_vulkan_semaphore};
use crate::{HostImage, InstanceId, MAX_VIEWS, Output, Result, View};

/// Something that a view can give for each pixel.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_output {
    /// As gw_settings says.
    GW_OUTPUT_COLOR,
    /// One float. A camera with matrices has its own depth, and that of its far plane where nothing was hit. Any other
    /// has the distance along its axis, and infinity.
    GW_OUTPUT_DEPTH,
    /// Two floats: what is added to the pixel's UV to get where its point was in the last frame, without jitter.
    GW_OUTPUT_MOTION,
    /// One uint32_t: the low half of a gw_instance, or all ones.
    GW_OUTPUT_INSTANCE,
    /// Four half floats: the linear base colour, and metal. This and the next two are zero where nothing was hit.
    GW_OUTPUT_BASE_COLOR,
    /// Four half floats: the world-space normal as n / 2 + 0.5, and the perceptual roughness.
    GW_OUTPUT_NORMAL,
    /// Four half floats: the radiance given off, and the occlusion. An unlit surface has all its colour here.
    GW_OUTPUT_EMISSIVE,
    /// One float: the share of the sun's light that arrives, and 1 where nothing was hit. Where the view's occluder is
    /// nearer than the scene, it is the share that arrives there.
    GW_OUTPUT_SHADOW,
}

/// One picture of a frame, which has 1 to 8. Its place among them is what makes it the same as one of the last frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_view {
    pub size: u32,
    /// 1 << GW_OUTPUT_... for each that is kept for gw_read_output. Without any, and without images, it is the colour.
    pub keep: u32,
    /// Either may be null.
    pub camera: *const gw_camera,
    pub settings: *const gw_settings,
    /// The outputs that go to the host's images instead.
    pub images: *const gw_vulkan_image,
    pub image_count: usize,
    /// Optional: the host's depth, as GW_OUTPUT_DEPTH has it. What lies behind it is culled, and counts as not hit.
    pub occluder: *const gw_vulkan_image,
    /// Optional: freezes culling and detail. The picture shows only the clusters that this other camera would draw.
    pub cull_from: *const gw_camera,
    /// Optional: draws no instance but this.
    pub only: gw_instance,
    /// How many pixels the picture is moved to the right and down, at most 1 each way.
    pub jitter: [f32; 2],
    /// With `picks`, a pixel to look under. The answer comes through gw_take_pick.
    pub pick: [u32; 2],
    pub picks: bool,
    /// Says that it does not go on from the last frame's view, so that anti-aliasing takes nothing from that.
    pub is_cut: bool,
    pub reserved: [u8; 6],
}

/// The timeline semaphores for the submission of a command buffer that holds a frame.
#[repr(C)]
pub struct gw_handover {
    pub size: u32,
    pub wait_count: u32,
    pub waits: [gw_vulkan_semaphore; 4],
    pub signal: gw_vulkan_semaphore,
}

impl gw_view {
    fn view(&self) -> Result<View> {
        if self.keep >> Output::ALL.len() != 0 {
            return invalid(format!("keep is {:#x}, which is no set of outputs", self.keep));
        }
        let image = |host: gw_vulkan_image| -> Result<(Output, HostImage)> {
            Ok((choice(Output::ALL, host.output, "gw_output")?, host.into()))
        };
        let keep = if self.keep == 0 && self.image_count == 0 { 1 << Output::Color as u32 } else { self.keep };
        Ok(View {
            camera: sized_or_zero(self.camera, "camera")?.camera()?,
            settings: sized_or_zero(self.settings, "settings")?.settings()?,
            jitter: self.jitter.into(),
            outputs: Output::ALL.iter().copied().filter(|&output| keep >> output as u32 & 1 == 1).collect(),
            images: sized_array(self.images, self.image_count, "images")?
                .map(|host| image(host?))
                .collect::<Result<_>>()?,
            occluder: (!self.occluder.is_null())
                .then(|| sized(self.occluder, "occluder").map(Into::into))
                .transpose()?,
            pick: self.picks.then_some(self.pick.into()),
            cull_from: gw_camera::optional(self.cull_from, "cull_from")?,
            only: (self.only.id != 0).then(|| InstanceId::from_bits(self.only.id)),
            is_cut: self.is_cut,
        })
    }
}

fn views_of(first: *const gw_view, count: usize) -> Result<Vec<View>> {
    if count > MAX_VIEWS {
        return invalid(format!("a frame has 1 to {MAX_VIEWS} views, not {count}"));
    }
    sized_array(first, count, "views")?.map(|view| view?.view()).collect()
}

/// Submits one frame. It waits only while two frames are unfinished, and never for streaming.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_render(
    renderer: *mut gw_renderer,
    views: *const gw_view,
    view_count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.render_views(&views_of(views, view_count)?))
}

/// The same, between the host's semaphores. After an error, none of them has been waited for or signalled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_render_between(
    renderer: *mut gw_renderer,
    views: *const gw_view,
    view_count: usize,
    waits: *const gw_vulkan_semaphore,
    wait_count: usize,
    signals: *const gw_vulkan_semaphore,
    signal_count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let infos = |all: &[gw_vulkan_semaphore]| all.iter().map(gw_vulkan_semaphore::info).collect::<Result<Vec<_>>>();
        let (waits, signals) =
            (infos(slice(waits, wait_count, "waits")?)?, infos(slice(signals, signal_count, "signals")?)?);
        // SAFETY: the header's contract.
        unsafe { host.renderer.render_between(&views_of(views, view_count)?, &waits, &signals) }
    })
}

/// Records a frame into a primary VkCommandBuffer for the renderer's queue, outside a render pass. After it, the host must
/// bind its pipelines and descriptor sets, and set its push constants and dynamic state, anew. Before the renderer is called
/// again, the host must submit the buffer once to that queue, with the handover's semaphores, or call gw_abandon_frame.
/// After an error here, it must not submit it, and had best free it, since it may name resources that are gone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_record(
    renderer: *mut gw_renderer,
    command_buffer: *mut c_void,
    views: *const gw_view,
    view_count: usize,
    handover: *mut gw_handover,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(handover, "handover")?;
        // SAFETY: the function's contract.
        let given = unsafe {
            host.renderer.record(vk::CommandBuffer::from_raw(command_buffer as u64), &views_of(views, view_count)?)
        }?;
        let waits =
            std::array::from_fn(|index| given.waits.get(index).map(gw_vulkan_semaphore::of).unwrap_or_default());
        out.set(gw_handover {
            size,
            wait_count: given.waits.len() as u32,
            waits,
            signal: gw_vulkan_semaphore::of(&given.signal),
        });
        Ok(())
    })
}

/// Says that the frame just recorded has not been submitted, and never will be. Its uploads are gone with it, so the
/// renderer then acts as after a device loss, and destroying it does not wait for that frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_abandon_frame(renderer: *mut gw_renderer, error: *mut gw_error) -> gw_result {
    // SAFETY: the function's contract.
    on(renderer, error, |host| unsafe { host.renderer.abandon_frame() })
}

/// Submits frames, and waits for their pages, until one has all the detail that it can have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_settle(
    renderer: *mut gw_renderer,
    views: *const gw_view,
    view_count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.settle_views(&views_of(views, view_count)?))
}

/// Settles one view and copies its colour, as gw_read_output does. A picture with a side above the settings' `tile_side`
/// is drawn in tiles, and may be up to 65536 pixels a side. The camera and the settings may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_render_picture(
    renderer: *mut gw_renderer,
    camera: *const gw_camera,
    settings: *const gw_settings,
    data: *mut c_void,
    bytes: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (camera, settings) =
            (sized_or_zero(camera, "camera")?.camera()?, sized_or_zero(settings, "settings")?.settings()?);
        settings.check()?;
        let needed = settings.size.as_usizevec2().element_product() * settings.format.bytes_per_pixel();
        let out = Out::bytes(data, bytes, needed)?;
        host.renderer.render_picture(&camera, &settings).map(|picture| out.fill(picture.bytes))
    })
}

/// Waits until every frame has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_wait(renderer: *mut gw_renderer, error: *mut gw_error) -> gw_result {
    on(renderer, error, |host| host.renderer.wait())
}

/// Waits for the last frame, and copies a gw_output that one of its views has kept: the rows from the top, without gaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_read_output(
    renderer: *mut gw_renderer,
    view: u32,
    output: u32,
    data: *mut c_void,
    bytes: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let pixels = host.renderer.read_output(view as usize, choice(Output::ALL, output, "gw_output")?)?;
        Out::bytes(data, bytes, pixels.len()).map(|out| out.fill(pixels))
    })
}

/// Has frames also ask for the geometry that a camera would see, as after a coming cut. Null ends that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_announce_view(
    renderer: *mut gw_renderer,
    camera: *const gw_camera,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.announce_view(gw_camera::optional(camera, "camera")?.as_ref()))
}
