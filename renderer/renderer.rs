//! The public face of the runtime: a scene on a device, and frames of it.

use std::sync::Arc;

use glam::DAffine3;

use crate::drawing::Drawing;
use crate::gpu::{Device, Swapchain};
use crate::graph::{FRAMES_IN_FLIGHT, Runner};
use crate::scene::Scene;
use crate::{
    BakedMesh, BakedTexture, Camera, DeviceInfo, DeviceSettings, Environment, Error, HostDevice, Instance, InstanceId,
    Light, LightId, Material, MaterialId, MaterialListId, MeshId, Overlay, Result, SurfaceSource, TextureId,
};

/// Holds one scene on a Vulkan device, its own or the host's, and draws it.
///
/// Changes to the scene cost the CPU alone, and reach the GPU with the next frame.
pub struct Renderer {
    pub(crate) scene: Scene,
    pub(crate) drawing: Drawing,
    pub(crate) runner: Runner,
    /// Last, so that its window outlives everything else.
    pub(crate) swapchain: Option<Swapchain>,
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

    /// A renderer on the host's device. Of `settings`, only the pipeline cache and the workers count.
    pub fn on_host_device(host: HostDevice, settings: &DeviceSettings) -> Result<Self> {
        Self::on_device(&Device::around(host, settings)?, None)
    }

    fn on_device(device: &Arc<Device>, swapchain: Option<Swapchain>) -> Result<Self> {
        Ok(Self { scene: Scene::new(device)?, drawing: Drawing::new(), runner: Runner::new(device)?, swapchain })
    }

    /// The compiled pipelines so far, for [`DeviceSettings::pipeline_cache`] in a later run.
    pub fn pipeline_cache(&self) -> Result<Vec<u8>> {
        self.runner.device().pipeline_cache_bytes()
    }

    /// How many pipelines have been made so far. A frame that raises this has waited for the driver's compiler.
    pub fn pipeline_count(&self) -> usize {
        self.runner.pipeline_count()
    }

    /// The device that was chosen.
    pub fn device(&self) -> &DeviceInfo {
        self.runner.device().info()
    }

    /// Adds a texture, for materials to name.
    ///
    /// This reads only its smallest mips, or all of one that fits a page. The rest streams in as frames ask for it.
    pub fn add_texture(&mut self, texture: &BakedTexture) -> Result<TextureId> {
        self.check_device()?;
        self.scene.materials.textures.add(self.runner.device(), self.scene.planner.streamer(), texture, false)
    }

    /// Adds a texture that is sharp from the first frame on, and needs no feedback. This reads all its pages, which
    /// then stay in the pool and in the CPU's memory.
    pub fn add_resident_texture(&mut self, texture: &BakedTexture) -> Result<TextureId> {
        self.check_device()?;
        self.scene.materials.textures.add(self.runner.device(), self.scene.planner.streamer(), texture, true)
    }

    /// Removes a texture that no material or lightmap uses any more, and frees its pages.
    pub fn remove_texture(&mut self, id: TextureId) -> Result<()> {
        let Scene { materials, planner, .. } = self.change()?;
        materials.textures.remove(planner.streamer(), id)
    }

    /// Adds a material, for meshes and instances to name.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId> {
        self.check_device()?;
        self.scene.materials.add(material)
    }

    /// A material as it was last given, to change a part of it.
    pub fn material(&self, id: MaterialId) -> Result<&Material> {
        self.scene.materials.get(id)
    }

    /// Changes a material wherever it is used, and its instances with it. Changing numbers never compiles a pipeline.
    pub fn set_material(&mut self, id: MaterialId, material: &Material) -> Result<()> {
        self.change()?.set_material(id, material)
    }

    /// Adds a mesh, with a material for each of its slots. It shows once it has an instance.
    ///
    /// This reads only its root. The rest streams in as frames ask for it.
    pub fn add_mesh(&mut self, mesh: &BakedMesh, materials: &[MaterialId]) -> Result<MeshId> {
        self.check_device()?;
        self.scene.add_mesh(mesh, false, materials)
    }

    /// Adds a mesh that has all its detail from the first frame on. This reads all its pages, which then stay in
    /// the pool and in the CPU's memory.
    pub fn add_resident_mesh(&mut self, mesh: &BakedMesh, materials: &[MaterialId]) -> Result<MeshId> {
        self.check_device()?;
        self.scene.add_mesh(mesh, true, materials)
    }

    /// Removes a material that no mesh, instance, living decal or material instance uses any more.
    pub fn remove_material(&mut self, id: MaterialId) -> Result<()> {
        self.check_device()?;
        let Scene { materials, decals, .. } = &mut self.scene;
        decals.remove_ended(materials.index_of(id)?, materials);
        materials.remove(id)
    }

    /// Removes a mesh that has no instances left, and frees its pages.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        self.check_device()?;
        self.scene.meshes.remove(id, &mut self.scene.materials, self.scene.planner.streamer())
    }

    /// Adds a list with a material for each slot, which instances can have in place of their mesh's own.
    pub fn add_material_list(&mut self, materials: &[MaterialId]) -> Result<MaterialListId> {
        self.check_device()?;
        self.scene.instances.material_lists.add(materials, &mut self.scene.materials)
    }

    /// Removes a list that no instance has any more. Until then, its materials cannot be removed.
    pub fn remove_material_list(&mut self, id: MaterialListId) -> Result<()> {
        self.check_device()?;
        self.scene.instances.material_lists.remove(id, &mut self.scene.materials)
    }

    /// Places a copy of a mesh.
    pub fn add_instance(&mut self, instance: &Instance) -> Result<InstanceId> {
        let Scene { instances, meshes, materials, .. } = self.change()?;
        instances.add(instance, meshes, materials)
    }

    /// Gives an instance a new transform from its mesh's space to the world.
    pub fn move_instance(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        let Scene { instances, meshes, .. } = self.change()?;
        instances.relocate([(id, transform)].into_iter(), meshes).map_err(|(_, error)| error)
    }

    /// The same for many, and faster. It stops at the first that is wrong, whose place the message has.
    pub fn move_instances(&mut self, moves: impl IntoIterator<Item = (InstanceId, DAffine3)>) -> Result<()> {
        let Scene { instances, meshes, .. } = self.change()?;
        instances.relocate(moves.into_iter(), meshes).map_err(|(place, error)| error.at_entry(place))
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        let Scene { instances, meshes, materials, .. } = self.change()?;
        instances.remove(id, meshes, materials)
    }

    /// Adds a light. A scene holds at most [`MAX_LIGHTS`](crate::MAX_LIGHTS).
    pub fn add_light(&mut self, light: &Light) -> Result<LightId> {
        self.change()?.lights.add(light)
    }

    /// A light as it was last given.
    pub fn light(&self, id: LightId) -> Result<&Light> {
        self.scene.lights.get(id)
    }

    /// Changes or moves a light.
    pub fn set_light(&mut self, id: LightId, light: &Light) -> Result<()> {
        self.change()?.lights.set(id, light)
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.change()?.lights.remove(id)
    }

    /// Has a panorama light the scene and stand behind it, in place of the built-in sky and of the sun, since it holds
    /// its own. `None` brings both back.
    pub fn set_environment(&mut self, environment: Option<&Environment>) -> Result<()> {
        self.change().map(|scene| scene.sky.set(environment))
    }

    /// Has frames also ask for what `camera` would see, such as the view after a coming cut, until this is called
    /// again. Its geometry takes only room that the drawn view leaves, and
    /// [`Stats::settled`](crate::Stats::settled) waits for it too.
    pub fn announce_view(&mut self, camera: Option<&Camera>) -> Result<()> {
        self.check_device().and(camera.map_or(Ok(()), Camera::check))?;
        self.drawing.announced = camera.copied();
        Ok(())
    }

    /// What is drawn over the picture that a surface shows, until it is changed.
    pub fn overlay(&mut self) -> &mut Overlay {
        &mut self.drawing.overlay
    }

    /// The most instances that this device's buffers can hold.
    pub fn instance_limit(&self) -> u32 {
        self.scene.instances.limit
    }

    /// Empties the scene and forgets all frames, as for another level. The device, its pipelines, its calibration and
    /// the overlay stay. It waits for the frames that are unfinished, and reports what validation has said.
    pub fn clear(&mut self) -> Result<()> {
        self.wait()?;
        self.scene = Scene::new(self.runner.device())?;
        self.drawing.restart();
        self.runner.forget_user_code()?;
        self.runner.device().validation_log().check()
    }

    /// Destroys the renderer as dropping it does, and also reports what validation says of that.
    pub fn close(self) -> Result<()> {
        let log = self.runner.device().validation_log().clone();
        drop(self);
        log.check()
    }

    /// The scene, about to be changed in a way that may show.
    pub(crate) fn change(&mut self) -> Result<&mut Scene> {
        self.drawing.note_change();
        self.check_device().map(|()| &mut self.scene)
    }

    /// Fails once the device has been lost.
    pub fn check_device(&self) -> Result<()> {
        self.drawing.loss.clone().map_or(Ok(()), |last_pass| Err(Error::DeviceLost { last_pass }))
    }
}
