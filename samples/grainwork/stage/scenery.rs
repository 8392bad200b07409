//! Puts a model's materials, meshes and instances into a renderer.

use grainwork::{Instance, InstanceId, Model, Renderer, Result};

use super::Grid;
use super::baking::BakedPart;

/// A model whose meshes and materials are in a renderer.
pub struct Scenery {
    /// One copy of the model.
    instances: Vec<Instance>,
    /// What stands in the renderer now.
    placed: Vec<InstanceId>,
}

impl Scenery {
    /// Uploads the model's materials, and `parts` in place of its meshes. Nothing is placed yet.
    pub fn upload(renderer: &mut Renderer, model: &Model, parts: &[Option<BakedPart>]) -> Result<Self> {
        let materials =
            model.materials.iter().map(|named| renderer.add_material(&named.material)).collect::<Result<Vec<_>>>()?;
        let mut add_mesh = |part: &BakedPart| {
            let slots: Vec<_> = part.materials.iter().map(|&index| materials[index]).collect();
            renderer.add_mesh(&part.mesh, &slots)
        };
        let meshes =
            parts.iter().map(|part| part.as_ref().map(&mut add_mesh).transpose()).collect::<Result<Vec<_>>>()?;
        let instances = model.instances.iter().filter_map(|source| {
            let mut instance = Instance::new(meshes[source.mesh]?, source.transform);
            instance.material = source.material.map(|index| materials[index]);
            instance.draw_distance = source.draw_distance;
            Some(instance)
        });
        Ok(Self { instances: instances.collect(), placed: Vec::new() })
    }

    /// The instances in one copy of the model.
    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    /// Places the model as it is, or a grid of copies, instead of what was placed before.
    pub fn place(&mut self, renderer: &mut Renderer, grid: Option<&Grid>) -> Result<()> {
        self.placed.drain(..).try_for_each(|id| renderer.remove_instance(id))?;
        let Some(grid) = grid else {
            self.placed =
                self.instances.iter().map(|instance| renderer.add_instance(instance)).collect::<Result<_>>()?;
            return Ok(());
        };
        for world_from_input in grid.copies() {
            for original in &self.instances {
                let mut copy = *original;
                copy.transform = world_from_input * original.transform;
                copy.draw_distance = (f64::from(original.draw_distance) * grid.scale()) as f32;
                self.placed.push(renderer.add_instance(&copy)?);
            }
        }
        Ok(())
    }
}
