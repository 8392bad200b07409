//! The public face of the runtime: a scene on a device, and frames of it.

use std::collections::VecDeque;
use std::time::Instant;

use glam::DAffine3;

use crate::frame::Frames;
use crate::gpu::{Device, Image, Memory, OwnedBuffer, Swapchain};
use crate::graph::{Account, FRAMES_IN_FLIGHT, Runner};
use crate::passes::Paths;
use crate::passes::cull::ListSizes;
use crate::scene::Scene;
use crate::shaders::CullState;
use crate::{
    BakedMesh, Camera, Crossover, DeviceInfo, DeviceSettings, GeometryStats, Instance, InstanceId, Material,
    MaterialId, MeshId, Picture, RasterMode, Result, Settings, Stats, SurfaceSource, calibration, figures,
};

/// Owns a Vulkan device and one scene, and draws it.
///
/// Changes to the scene cost the CPU alone, and reach the GPU with the next frame.
pub struct Renderer {
    scene: Scene,
    frames: Frames,
    /// For each unfinished frame, oldest first: the figures that the CPU knows, and the room that its lists had.
    in_flight: VecDeque<(Stats, ListSizes)>,
    submitted: u64,
    stats: Option<Stats>,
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
            scene: Scene::new(device),
            frames: Frames::new(),
            in_flight: VecDeque::new(),
            submitted: 0,
            stats: None,
            calibrated: None,
            runner: Runner::new(device)?,
            swapchain,
        })
    }

    /// The device that was chosen.
    pub fn device(&self) -> &DeviceInfo {
        self.runner.device().info()
    }

    /// Adds a material, for meshes and instances to name.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        self.scene.materials.add(material)
    }

    /// Changes a material wherever it is used.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        self.scene.materials.set(id, material)
    }

    /// Adds a mesh, with a material for each of its slots. It shows once it has an instance.
    pub fn add_mesh(&mut self, mesh: &BakedMesh, materials: &[MaterialId]) -> Result<MeshId> {
        self.scene.meshes.add(mesh, materials, &mut self.scene.materials)
    }

    /// Removes a mesh that has no instances left.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        self.scene.meshes.remove(id, &mut self.scene.materials)
    }

    /// Places a copy of a mesh.
    pub fn add_instance(&mut self, instance: &Instance) -> Result<InstanceId> {
        self.scene.instances.add(instance, &mut self.scene.meshes, &self.scene.materials)
    }

    /// Gives an instance a new transform from its mesh's space to the world.
    pub fn move_instance(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        self.scene.instances.relocate(id, transform, &self.scene.meshes)
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.scene.instances.remove(id, &mut self.scene.meshes)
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

    /// Submits one frame, and presents it if there is a surface. It waits only while two frames are unfinished.
    pub fn render(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.submit(camera, settings, true).map(drop)
    }

    /// Draws frames until one has all the detail that it can have, and returns its pixels.
    pub fn render_picture(&mut self, camera: &Camera, settings: &Settings) -> Result<Picture> {
        let image = loop {
            let image = self.submit(camera, settings, false)?;
            self.wait()?;
            if self.stats.as_ref().is_some_and(|stats| stats.settled) {
                break image;
            }
        };
        let pixel_bytes = settings.format.bytes_per_pixel() as u64;
        let length = image.size.as_u64vec2().element_product() * pixel_bytes;
        let mut buffer = OwnedBuffer::new(self.runner.device(), "picture readback", length, Memory::Readback)?;
        self.runner.run(None, |graph| {
            graph.pass(c"read picture", Account::Output);
            graph.read_back_image(image, buffer.handle(), pixel_bytes);
            Ok(())
        })?;
        self.runner.finish_oldest()?;
        self.runner.device().validation_log().check()?;
        Ok(Picture { size: image.size, format: settings.format, bytes: buffer.mapped()[..length as usize].to_vec() })
    }

    /// Waits until every submitted frame has finished.
    pub fn wait(&mut self) -> Result<()> {
        self.finish_all_but(0)?;
        self.runner.device().validation_log().check()
    }

    /// The figures of the newest frame that is known to have finished.
    pub fn stats(&self) -> Option<&Stats> {
        self.stats.as_ref()
    }

    /// Destroys the renderer as dropping it does, and also reports what validation says of that.
    pub fn close(self) -> Result<()> {
        let log = self.runner.device().validation_log().clone();
        drop(self);
        log.check()
    }

    fn submit(&mut self, camera: &Camera, settings: &Settings, presents: bool) -> Result<Image> {
        settings.check()?;
        camera.check()?;
        let crossover = match (settings.raster, settings.crossover.or(self.calibrated)) {
            (RasterMode::Auto | RasterMode::Compute, None) => Some(self.calibrate()?),
            (RasterMode::Auto | RasterMode::Compute, known) => known,
            _ => None,
        };
        let paths = Paths::new(self.runner.device(), settings.raster, crossover)?;
        self.finish_all_but(FRAMES_IN_FLIGHT - 1)?;
        let swapchain = self.swapchain.as_mut().filter(|_| presents);
        let target = swapchain.map(|swapchain| swapchain.acquire(settings.size)).transpose()?.flatten();

        let start = Instant::now();
        let recorded = self.runner.run(target.as_ref(), |graph| {
            let (picture, history) = self.frames.record(graph, &mut self.scene, camera, settings, &paths)?;
            if let Some(target) = &target {
                graph.copy_to_swapchain(picture, target);
            }
            Ok((picture, history))
        });
        if let (Err(_), Some(swapchain)) = (&recorded, &mut self.swapchain) {
            swapchain.abandon_image();
        }
        let (picture, history) = recorded?;
        self.frames.history = Some(history);
        self.scene.submitted();
        self.submitted += 1;
        let stats = self.known_figures(crossover, start);
        self.in_flight.push_back((stats, history.lists));

        if let (Some(swapchain), Some(target)) = (&mut self.swapchain, target) {
            swapchain.present(target)?;
        }
        self.runner.device().validation_log().check()?;
        Ok(picture)
    }

    fn known_figures(&self, crossover: Option<Crossover>, start: Instant) -> Stats {
        let Scene { meshes, instances, .. } = &self.scene;
        Stats {
            frame: self.submitted,
            device_bytes: self.runner.device().allocated_bytes(),
            geometry: GeometryStats {
                instances: instances.count.into(),
                source_triangles: instances.source_triangles,
                resident_bytes: meshes.pool.used_bytes(),
                pool_bytes: meshes.pool.size(),
                ..GeometryStats::default()
            },
            crossover,
            cpu_ms: start.elapsed().as_secs_f64() * 1e3,
            ..Stats::default()
        }
    }

    /// Waits for the oldest frames, and lets what they report steer the next ones.
    fn finish_all_but(&mut self, unfinished: usize) -> Result<()> {
        for (mut stats, lists) in self.in_flight.drain(..self.in_flight.len().saturating_sub(unfinished)) {
            let finished = self.runner.finish_oldest()?;
            let state: CullState = bytemuck::pod_read_unaligned(&finished.readback[..size_of::<CullState>()]);
            self.frames.list_capacity = self.frames.list_capacity.max(lists.wanted_after(&state));
            stats.gpu_ms = figures::gpu_times(&finished.times);
            figures::count_drawn(&mut stats.geometry, &state);
            stats.settled = state.drawn_rung == 0 || lists.is_at_limit;
            self.stats = Some(stats);
        }
        Ok(())
    }
}
