//! The public face of the runtime: a scene on a device, and frames of it.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use glam::DAffine3;

use crate::foresight::Foresight;
use crate::frame::{Frames, History};
use crate::gpu::{Device, Memory, OwnedBuffer, Swapchain};
use crate::graph::{Account, FRAMES_IN_FLIGHT, Runner};
use crate::passes::Paths;
use crate::scene::Scene;
use crate::shaders::CullState;
use crate::stream::FinishedFrame;
use crate::{
    BakedMesh, BakedTexture, Camera, Crossover, DeviceInfo, DeviceSettings, Environment, Error, GeometryStats,
    Instance, InstanceId, Material, MaterialId, MeshId, Picture, RasterMode, Result, Settings, Stats, SurfaceSource,
    TextureId, calibration, figures,
};

/// What the CPU knows of a frame that has not finished.
struct Unfinished {
    stats: Stats,
    history: History,
    rest: u32,
}

/// Owns a Vulkan device and one scene, and draws it.
///
/// Changes to the scene cost the CPU alone, and reach the GPU with the next frame.
pub struct Renderer {
    scene: Scene,
    frames: Frames,
    foresight: Foresight,
    /// Oldest first.
    in_flight: VecDeque<Unfinished>,
    /// What finished frames have cost the CPU since the last was submitted.
    finishing_time: Duration,
    submitted: u64,
    /// Of the frames that were last found complete.
    stats: Vec<Stats>,
    streaming_errors: Vec<Error>,
    calibrated: Option<Crossover>,
    runner: Runner,
    /// Last, so that its window outlives everything else.
    swapchain: Option<Swapchain>,
}

impl Renderer {
    /// A renderer without a window.
    pub fn new(settings: &DeviceSettings) -> Result<Self> {
        Self::on_device(&Device::new(settings, &[])?, None)
    }

    /// A renderer that also presents each frame of [`Self::render`] to a surface, in step with the display.
    pub fn with_surface(settings: &DeviceSettings, surface: Box<dyn SurfaceSource>) -> Result<Self> {
        let swapchain = Swapchain::with_device(settings, surface, FRAMES_IN_FLIGHT)?;
        Self::on_device(&swapchain.device().clone(), Some(swapchain))
    }

    fn on_device(device: &std::sync::Arc<Device>, swapchain: Option<Swapchain>) -> Result<Self> {
        Ok(Self {
            scene: Scene::new(device)?,
            frames: Frames::new(),
            foresight: Foresight::default(),
            in_flight: VecDeque::new(),
            finishing_time: Duration::ZERO,
            submitted: 0,
            stats: Vec::new(),
            streaming_errors: Vec::new(),
            calibrated: None,
            runner: Runner::new(device)?,
            swapchain,
        })
    }

    /// The device that was chosen.
    pub fn device(&self) -> &DeviceInfo {
        self.runner.device().info()
    }

    /// Adds a texture, for materials to name.
    ///
    /// This reads only its smallest mips, or all of one that fits a page. The rest streams in as frames ask for it.
    pub fn add_texture(&mut self, texture: &BakedTexture) -> Result<TextureId> {
        self.scene.materials.textures.add(self.runner.device(), self.scene.planner.streamer(), texture, false)
    }

    /// Adds a texture that is sharp from the first frame on, and needs no feedback. This reads all its pages, which
    /// then stay in the pool and in the CPU's memory.
    pub fn add_resident_texture(&mut self, texture: &BakedTexture) -> Result<TextureId> {
        self.scene.materials.textures.add(self.runner.device(), self.scene.planner.streamer(), texture, true)
    }

    /// Removes a texture that no material uses any more, and frees its pages.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        self.foresight.note_change();
        self.scene.materials.textures.remove(self.scene.planner.streamer(), id)
    }

    /// Adds a material, for meshes and instances to name.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        self.scene.materials.add(material)
    }

    /// Changes a material wherever it is used.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        self.foresight.note_change();
        self.scene.materials.set(id, material)
    }

    /// Adds a mesh, with a material for each of its slots. It shows once it has an instance.
    ///
    /// This reads only its root. The rest streams in as frames ask for it.
    pub fn add_mesh(&mut self, mesh: &BakedMesh, materials: &[MaterialId]) -> Result<MeshId> {
        self.scene.add_mesh(mesh, false, materials)
    }

    /// Adds a mesh that has all its detail from the first frame on. This reads all its pages, which then stay in
    /// the pool and in the CPU's memory.
    pub fn add_resident_mesh(&mut self, mesh: &BakedMesh, materials: &[MaterialId]) -> Result<MeshId> {
        self.scene.add_mesh(mesh, true, materials)
    }

    /// Removes a material that no mesh and no instance uses any more.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        self.scene.materials.remove(id)
    }

    /// Removes a mesh that has no instances left, and frees its pages.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        self.scene.meshes.remove(id, &mut self.scene.materials, self.scene.planner.streamer())
    }

    /// Places a copy of a mesh.
    pub fn add_instance(&mut self, instance: &Instance) -> Result<InstanceId> {
        self.foresight.note_change();
        self.scene.instances.add(instance, &mut self.scene.meshes, &mut self.scene.materials)
    }

    /// Gives an instance a new transform from its mesh's space to the world.
    pub fn move_instance(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        self.foresight.note_change();
        self.scene.instances.relocate(id, transform, &self.scene.meshes)
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.foresight.note_change();
        self.scene.instances.remove(id, &mut self.scene.meshes, &mut self.scene.materials)
    }

    /// Has a panorama light the scene and stand behind it, in place of the built-in sky and of the sun, since it holds
    /// its own. `None` brings both back.
    pub fn set_environment(&mut self, environment: Option<&Environment>) {
        self.scene.sky.set(environment);
    }

    /// Has frames also ask for what `camera` would see, such as the view after a coming cut, until this is called
    /// again. Its geometry takes only room that the drawn view leaves, and [`Stats::settled`] waits for it too.
    pub fn announce_view(&mut self, camera: Option<&Camera>) -> Result<()> {
        camera.map_or(Ok(()), Camera::check)?;
        self.foresight.announced = camera.copied();
        Ok(())
    }

    /// The errors of pages that could not be read since the last call. Each is reported once, and not tried again.
    /// Frames go on, with the page's parents or a coarser mip in its place.
    pub fn take_streaming_errors(&mut self) -> Vec<Error> {
        std::mem::take(&mut self.streaming_errors)
    }

    /// The most instances that this device's buffers can hold.
    pub fn instance_limit(&self) -> u32 {
        self.scene.instances.limit
    }

    /// Times the rasterisers against each other. Frames use the result unless [`Settings::crossover`] is set,
    /// which is also the way to reuse it in a later run.
    pub fn calibrate(&mut self) -> Result<Crossover> {
        self.wait()?;
        Ok(*self.calibrated.insert(calibration::calibrate(&mut self.runner)?))
    }

    /// Submits one frame, and presents it if there is a surface. It waits only while two frames are unfinished,
    /// and never for streaming.
    pub fn render(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.submit(camera, settings, true)
    }

    /// Draws frames, and waits for their pages, until one is [settled](Stats::settled). None is presented.
    pub fn settle(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        loop {
            self.submit(camera, settings, false)?;
            self.wait()?;
            if self.stats().is_some_and(|stats| stats.settled) {
                return Ok(());
            }
            self.scene.planner.streamer().wait_for_pages()?;
        }
    }

    /// Draws frames until one has all the detail that it can have, and returns its pixels.
    pub fn render_picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture> {
        self.settle(camera, settings)?;
        self.read_picture()
    }

    /// Waits for the last frame that was submitted, and returns its pixels.
    pub fn read_picture(&mut self) -> Result<Picture> {
        self.wait()?;
        let (image, format) =
            self.frames.last_picture().ok_or_else(|| Error::InvalidArgument("no frame has been drawn".into()))?;
        let pixel_bytes = format.bytes_per_pixel() as u64;
        let length = image.size.as_u64vec2().element_product() * pixel_bytes;
        let mut buffer = OwnedBuffer::new(self.runner.device(), "picture readback", length, Memory::Readback)?;
        self.runner.run(None, |graph| {
            graph.pass(c"read picture", Account::Output);
            graph.read_back_image(image, buffer.handle(), pixel_bytes);
            Ok(())
        })?;
        self.runner.finish_oldest()?;
        self.runner.device().validation_log().check()?;
        Ok(Picture { size: image.size, format, bytes: buffer.mapped()[..length as usize].to_vec() })
    }

    /// Waits until every submitted frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.finish_all_but(0)?;
        let start = Instant::now();
        self.scene.planner.plan_now();
        self.take_planned();
        self.finishing_time += start.elapsed();
        self.runner.device().validation_log().check()
    }

    /// The figures of the newest frame that is known to have finished. After [`Self::render`] that is two or
    /// three frames back, and after [`Self::wait`] it is the last.
    pub fn stats(&self) -> Option<&Stats> {
        self.stats.last()
    }

    /// The same with the frames that finished along with it, oldest first. A host that looks here after every call
    /// of [`Self::render`] and [`Self::wait`] misses none.
    pub fn recent_stats(&self) -> &[Stats] {
        &self.stats
    }

    /// Destroys the renderer as dropping it does, and also reports what validation says of that.
    pub fn close(self) -> Result<()> {
        let log = self.runner.device().validation_log().clone();
        drop(self);
        log.check()
    }

    /// A live frame is presented, and its camera may be moving.
    fn submit(&mut self, camera: &Camera, settings: &Settings, is_live: bool) -> Result<()> {
        settings.check()?;
        camera.check()?;
        let crossover = match (settings.raster, settings.crossover.or(self.calibrated)) {
            (RasterMode::Auto | RasterMode::Compute, None) => Some(self.calibrate()?),
            (RasterMode::Auto | RasterMode::Compute, known) => known,
            _ => None,
        };
        let paths = Paths::new(self.runner.device(), settings.raster, crossover)?;
        self.finish_all_but(FRAMES_IN_FLIGHT - 1)?;
        let swapchain = self.swapchain.as_mut().filter(|_| is_live);
        let target = swapchain.map(|swapchain| swapchain.acquire(settings.size)).transpose()?.flatten();

        let start = Instant::now();
        self.take_planned();
        let cameras = self.foresight.next_frame(camera, settings, is_live);
        let recorded = self.runner.run(target.as_ref(), |graph| {
            let (picture, history) = self.frames.record(graph, &mut self.scene, &cameras, settings, &paths)?;
            if let Some(target) = &target {
                graph.copy_to_swapchain(picture, target);
            }
            Ok(history)
        });
        if let (Err(_), Some(swapchain)) = (&recorded, &mut self.swapchain) {
            swapchain.abandon_image();
        }
        let history = recorded?;
        self.frames.history = Some(history);
        let tidied = self.scene.submitted();
        self.submitted += 1;
        let mut stats = self.known_figures(crossover);
        self.scene.planner.plan_in_background();
        stats.cpu_ms = (std::mem::take(&mut self.finishing_time) + start.elapsed()).as_secs_f64() * 1e3;
        self.in_flight.push_back(Unfinished { stats, history, rest: self.foresight.rest });

        if let (Some(swapchain), Some(target)) = (&mut self.swapchain, target) {
            swapchain.present(target)?;
        }
        tidied.and_then(|()| self.runner.device().validation_log().check())
    }

    fn known_figures(&mut self, crossover: Option<Crossover>) -> Stats {
        let Scene { planner, instances, .. } = &mut self.scene;
        let mut stats = Stats {
            frame: self.submitted,
            device_bytes: self.runner.device().allocated_bytes(),
            geometry: GeometryStats {
                instances: instances.count.into(),
                source_triangles: instances.source_triangles,
                ..GeometryStats::default()
            },
            crossover,
            ..Stats::default()
        };
        planner.streamer().describe(&mut stats);
        stats
    }

    /// Waits for the oldest frames, and lets what they and any other finished ones report steer the next.
    fn finish_all_but(&mut self, unfinished: usize) -> Result<()> {
        while self.in_flight.len() > unfinished || (!self.in_flight.is_empty() && self.runner.oldest_is_finished()?) {
            let Unfinished { mut stats, history: History { lists, survey, .. }, rest } =
                self.in_flight.pop_front().expect("it is not empty");
            let finished = self.runner.finish_oldest()?;
            let start = Instant::now();
            let state: CullState = bytemuck::pod_read_unaligned(&finished.readback[..size_of::<CullState>()]);
            self.frames.list_capacity = self.frames.list_capacity.max(lists.wanted_after(&state));
            stats.gpu_ms = figures::gpu_times(&finished.times);
            figures::count_drawn(&mut stats.geometry, &state);
            stats.settled = state.drawn_rung == 0 || lists.is_at_limit;
            let CullState { report_count, texture_report_count, .. } = state;
            self.scene.planner.add(FinishedFrame {
                stats,
                report_count,
                texture_report_count,
                feedback_share: survey.share(),
                rest,
            });
            self.finishing_time += start.elapsed();
        }
        Ok(())
    }

    fn take_planned(&mut self) {
        let planner = &mut self.scene.planner;
        self.streaming_errors.extend(planner.streamer().take_errors());
        let planned = planner.take_planned();
        if !planned.is_empty() {
            self.stats = planned;
        }
    }
}
