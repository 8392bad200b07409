//! Puts a model's textures, materials, meshes, instances, paint, lights, decals and ground into a renderer.

use grainwork::glam::{DAffine3, DVec3};
use grainwork::{
    Actor, BakedMesh, BakedTexture, Decal, DecalId, DecalKind, InstanceId, LandscapeId, LightId, LoadedModel,
    MaterialId, Model, PlacedGround, Renderer, Residency, Result,
};

use super::{Grid, grid};
use crate::arguments::StreamingOptions;

/// A model whose meshes and materials are in a renderer.
#[derive(Default)]
pub struct Scenery {
    /// One copy of the model for each time that its meshes were added.
    assets: Vec<LoadedModel>,
    /// What stands in the renderer now.
    placed: Vec<InstanceId>,
    grid: Option<Grid>,
    /// The time of its poses, once it has been given any.
    posed_at: Option<f64>,
    /// The length of the longest clip that plays, in seconds of the clock.
    pub period: Option<f64>,
    /// Whether a clip or a material moves anything.
    pub moves_with_time: bool,
    lights: Vec<LightId>,
    decals: Vec<DecalId>,
    ground: PlacedGround,
    /// Those that were added to the model's, oldest first.
    left: Vec<DecalId>,
    /// The kinds of decal for a model that has none.
    spare_kinds: LoadedModel,
}

impl Scenery {
    /// Adds the model's textures, materials and meshes `distinct` times over, in the place of the last
    /// model's. Nothing is placed yet.
    pub fn replace(
        &mut self,
        renderer: &mut Renderer,
        model: &Model<BakedMesh, BakedTexture>,
        distinct: u32,
        options: &StreamingOptions,
    ) -> Result<()> {
        self.clear(renderer)?;
        self.assets.drain(..).try_for_each(|mut asset| renderer.unload_model(&mut asset))?;
        renderer.unload_model(&mut self.spare_kinds)?;
        let period = |actor: &Actor| {
            let clip = model.armatures.get(actor.armature)?.clips().get(actor.playback.clip?)?;
            Some(clip.seconds() / actor.playback.speed.abs()).filter(|period| period.is_normal())
        };
        self.period = model.actors.iter().filter_map(period).reduce(f64::max);
        self.moves_with_time = self.period.is_some()
            || model.materials.iter().any(|it| it.material.offset.is_some() || it.material.shader.is_some());
        let mut resident = Residency::default();
        (resident.meshes, resident.textures) = (options.resident, options.resident_textures);
        for _ in 0..distinct {
            let asset = self.assets.push_mut(renderer.load_model(model, resident)?);
            // Their lives count from the scene's start, whenever they are placed.
            asset.decals.iter_mut().for_each(|decal| decal.born = decal.born.or(Some(0.0)));
        }
        Ok(())
    }

    /// Copy after copy, each in the model's order.
    pub fn placed(&self) -> &[InstanceId] {
        &self.placed
    }

    /// In the model's order.
    pub fn landscapes(&self) -> &[LandscapeId] {
        &self.ground.landscapes
    }

    /// Whether nothing stands in the renderer.
    pub fn is_empty(&self) -> bool {
        self.placed.is_empty() && self.landscapes().is_empty()
    }

    /// The instances in one copy of the model.
    pub fn instance_count(&self) -> usize {
        self.assets[0].instances.len()
    }

    /// Places the model as it is, or a grid of copies, instead of what was placed before.
    pub fn place(&mut self, renderer: &mut Renderer, grid: Option<&Grid>) -> Result<()> {
        self.clear(renderer)?;
        self.grid = grid.copied();
        let Some(grid) = grid else {
            self.placed = renderer.place_model(&self.assets[0], DAffine3::IDENTITY)?;
            self.lights = renderer.place_lights(&self.assets[0], DAffine3::IDENTITY)?;
            self.decals = renderer.place_decals(&self.assets[0], DAffine3::IDENTITY)?;
            self.ground = renderer.place_ground(&self.assets[0], DVec3::ZERO)?;
            return Ok(());
        };
        let mut later = LoadedModel::default();
        later.lights.extend(self.assets[0].lights.iter().filter(|light| grid::is_copied(light)).cloned());
        for (index, (world_from_input, asset)) in grid.copies().zip(self.assets.iter().cycle()).enumerate() {
            self.placed.extend(renderer.place_model(asset, world_from_input)?);
            self.lights.extend(renderer.place_lights(if index == 0 { asset } else { &later }, world_from_input)?);
            self.decals.extend(renderer.place_decals(asset, world_from_input)?);
        }
        Ok(())
    }

    /// Sets the scene's clock, and poses each copy for that moment.
    pub fn set_time(&mut self, renderer: &mut Renderer, seconds: f64) -> Result<()> {
        renderer.set_time(seconds)?;
        if self.placed.is_empty() || self.assets[0].actors.is_empty() || self.posed_at.replace(seconds) == Some(seconds)
        {
            return Ok(());
        }
        let copies = (0..).zip(self.placed.chunks(self.instance_count())).zip(self.assets.iter().cycle());
        for ((index, instances), asset) in copies {
            let world_from_input = self.grid.map_or(DAffine3::IDENTITY, |grid| grid.copy(index));
            renderer.animate_model(asset, instances, world_from_input, seconds)?;
        }
        Ok(())
    }

    /// The model's, or else the spare ones.
    pub fn decal_kinds(&self) -> &[DecalKind<MaterialId>] {
        let mut lists = self.assets.iter().take(1).chain([&self.spare_kinds]).map(|asset| &asset.decal_kinds[..]);
        lists.find(|kinds| !kinds.is_empty()).unwrap_or_default()
    }

    pub fn load_spare_kinds(&mut self, renderer: &mut Renderer, model: &Model<BakedMesh, BakedTexture>) -> Result<()> {
        renderer.load_model(model, Residency::default()).map(|loaded| self.spare_kinds = loaded)
    }

    /// Adds a decal that goes when the model does.
    pub fn leave_decal(&mut self, renderer: &mut Renderer, decal: &Decal) -> Result<()> {
        renderer.add_decal(decal).map(|id| self.left.push(id))
    }

    /// Removes the last of those that is still there.
    pub fn take_back_decal(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.left.retain(|&id| renderer.decal(id).is_ok());
        self.left.pop().map_or(Ok(()), |id| renderer.remove_decal(id))
    }

    fn clear(&mut self, renderer: &mut Renderer) -> Result<()> {
        self.posed_at = None;
        renderer.remove_ground(&std::mem::take(&mut self.ground))?;
        self.placed.drain(..).try_for_each(|id| renderer.remove_instance(id))?;
        self.decals.append(&mut self.left);
        // One whose life has ended may have made room for another.
        self.decals.retain(|&id| renderer.decal(id).is_ok());
        self.decals.drain(..).try_for_each(|id| renderer.remove_decal(id))?;
        self.lights.drain(..).try_for_each(|id| renderer.remove_light(id))
    }
}
