//! What dresses a scene at run time: material instances, decals and paint.

use crate::scene::Scene;
use crate::shaders::TECHNIQUE_LAYERS;
use crate::{Dab, Decal, DecalId, Error, InstanceId, Material, MaterialId, Renderer, Result};

impl Renderer {
    /// Adds a material that follows its parent in every field in which `material` equals it now.
    ///
    /// [`Self::set_material`] makes a field the instance's own, until it is set back to the parent's value. Each of
    /// [`Material`]'s fields counts as a whole, such as its parallax or its list of layers.
    pub fn add_material_instance(&mut self, parent: MaterialId, material: &Material) -> Result<MaterialId> {
        self.material(parent)?;
        let id = self.add_material(material)?;
        self.set_material_parent(id, Some(parent)).map(|()| id)
    }

    /// Makes a material an instance of another, or of none. It keeps its values, and from now on follows those that the
    /// parent shares.
    pub fn set_material_parent(&mut self, id: MaterialId, parent: Option<MaterialId>) -> Result<()> {
        self.check_device()?;
        self.scene.materials.set_parent(id, parent)
    }

    /// The material of which this one is an instance.
    pub fn material_parent(&self, id: MaterialId) -> Result<Option<MaterialId>> {
        self.scene.materials.parent(id)
    }

    /// Adds a decal. A scene holds at most [`MAX_DECALS`](crate::MAX_DECALS).
    ///
    /// One whose life has ended need not be removed: it goes when its room is needed, or with its material.
    pub fn add_decal(&mut self, decal: &Decal) -> Result<DecalId> {
        let Scene { decals, materials, .. } = self.change()?;
        decals.add(decal, materials)
    }

    /// A decal as it was last given, with its time of birth and its seed.
    pub fn decal(&self, id: DecalId) -> Result<&Decal> {
        self.scene.decals.get(id)
    }

    /// Changes or moves a decal. Without a time of birth or a seed, it keeps those that it had.
    pub fn set_decal(&mut self, id: DecalId, decal: &Decal) -> Result<()> {
        let Scene { decals, materials, .. } = self.change()?;
        decals.set(id, decal, materials)
    }

    /// Removes a decal.
    pub fn remove_decal(&mut self, id: DecalId) -> Result<()> {
        let Scene { decals, materials, .. } = self.change()?;
        decals.remove(id, materials)
    }

    /// Sets the scene's clock, by which decals live and [offsets](crate::Offset) move, in seconds. It starts at 0, and may also go back.
    pub fn set_time(&mut self, seconds: f64) -> Result<()> {
        self.check_device()?;
        if !seconds.is_finite() {
            return Err(Error::InvalidArgument(format!("the time must be finite, not {seconds}")));
        }
        let stirs = seconds != self.time() && self.scene.materials.deformers.sum().timed_end > 0.0;
        if self.scene.decals.set_time(seconds) || stirs {
            self.drawing.note_change();
        }
        Ok(())
    }

    /// The scene's clock.
    pub fn time(&self) -> f64 {
        self.scene.decals.time
    }

    /// Paints the masks of one instance's layers, over the paint that it has. A failure adds none of the dabs.
    pub fn paint(&mut self, id: InstanceId, dabs: &[Dab]) -> Result<()> {
        let Scene { instances, meshes, .. } = self.repaint()?;
        let index = instances.index_of(id)?;
        let mesh = &meshes.entries[instances.moves.mesh_of(index) as usize].footprint;
        instances.paint.add(index, mesh, dabs)
    }

    /// All of an instance's paint. The same dabs give the same masks again, however they are split between calls.
    pub fn dabs(&self, id: InstanceId) -> Result<&[Dab]> {
        Ok(self.scene.instances.paint.dabs(self.scene.instances.index_of(id)?))
    }

    /// Removes all of an instance's paint.
    pub fn clear_paint(&mut self, id: InstanceId) -> Result<()> {
        let instances = &mut self.repaint()?.instances;
        instances.index_of(id).map(|index| _ = instances.paint.clear(index))
    }

    /// The scene, about to get other paint. That moves a displaced surface, and so its shadow.
    fn repaint(&mut self) -> Result<&mut Scene> {
        let scene = self.change()?;
        scene.materials.has_other_cutouts |= scene.materials.tally.sum().displaced.techniques & TECHNIQUE_LAYERS != 0;
        Ok(scene)
    }
}
