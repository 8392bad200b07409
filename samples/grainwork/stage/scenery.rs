//! Puts a model's textures, materials, meshes and instances into a renderer.

use grainwork::{BakedMesh, BakedTexture, Instance, InstanceId, MaterialId, Model, ModelMesh, Renderer, Result};

use super::Grid;
use crate::arguments::StreamingOptions;

/// A model whose meshes and materials are in a renderer.
pub struct Scenery {
    /// One copy of the model for each time that its meshes were added. There is at least one.
    assets: Vec<Vec<Instance>>,
    /// What stands in the renderer now.
    placed: Vec<InstanceId>,
}

impl Scenery {
    /// Adds the model's textures, materials and meshes `distinct` times over. Nothing is placed yet.
    pub fn upload(
        renderer: &mut Renderer,
        model: &Model<BakedMesh, BakedTexture>,
        distinct: u32,
        options: &StreamingOptions,
    ) -> Result<Self> {
        let add = if options.resident { Renderer::add_resident_mesh } else { Renderer::add_mesh };
        let mut assets = Vec::new();
        for _ in 0..distinct {
            let materials = add_materials(renderer, model, options.resident_textures)?;
            let add_mesh = |part: &ModelMesh<BakedMesh>| {
                add(renderer, &part.mesh, &Vec::from_iter(part.materials.iter().map(|&index| materials[index])))
            };
            let meshes = model.meshes.iter().map(add_mesh).collect::<Result<Vec<_>>>()?;
            assets.push(Vec::from_iter(model.instances.iter().map(|source| {
                let mut instance = Instance::new(meshes[source.mesh], source.transform);
                instance.material = source.material.map(|index| materials[index]);
                instance.draw_distance = source.draw_distance;
                instance
            })));
        }
        Ok(Self { assets, placed: Vec::new() })
    }

    /// The instances in one copy of the model.
    pub fn instance_count(&self) -> usize {
        self.assets[0].len()
    }

    /// Places the model as it is, or a grid of copies, instead of what was placed before.
    pub fn place(&mut self, renderer: &mut Renderer, grid: Option<&Grid>) -> Result<()> {
        self.placed.drain(..).try_for_each(|id| renderer.remove_instance(id))?;
        let Some(grid) = grid else {
            self.placed =
                self.assets[0].iter().map(|instance| renderer.add_instance(instance)).collect::<Result<_>>()?;
            return Ok(());
        };
        for (world_from_input, asset) in grid.copies().zip(self.assets.iter().cycle()) {
            for original in asset {
                let mut copy = *original;
                copy.transform = world_from_input * original.transform;
                copy.draw_distance = (f64::from(original.draw_distance) * grid.scale()) as f32;
                self.placed.push(renderer.add_instance(&copy)?);
            }
        }
        Ok(())
    }
}

fn add_materials(
    renderer: &mut Renderer,
    model: &Model<BakedMesh, BakedTexture>,
    resident: bool,
) -> Result<Vec<MaterialId>> {
    let textures = model.textures.iter().map(|named| match resident || named.is_resident {
        true => renderer.add_resident_texture(&named.texture),
        false => renderer.add_texture(&named.texture),
    });
    let textures = textures.collect::<Result<Vec<_>>>()?;
    let materials = model.materials.iter().map(|named| named.material.with_textures(|&index| Some(textures[index])));
    materials.map(|material| renderer.add_material(&material)).collect()
}
