//! A whole baked model in a renderer, and its copies.

use std::collections::BTreeMap;

use glam::DAffine3;

use crate::animation::Cast;
use crate::scene::Extent;
use crate::{
    Actor, Armature, BakedMesh, BakedTexture, Decal, DecalId, DecalKind, Error, Imprint, ImprintShape, Instance,
    InstanceId, Landscape, Light, LightId, Lightmap, MaterialId, MaterialListId, MeshId, Model, ModelPaint, Renderer,
    Result, RuntimeTexture, TextureId,
};

/// The handles of a model's parts, in the model's order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LoadedModel {
    /// Its textures.
    pub textures: Vec<TextureId>,
    /// Its materials.
    pub materials: Vec<MaterialId>,
    /// Its lists of materials.
    pub material_lists: Vec<MaterialListId>,
    /// Its meshes.
    pub meshes: Vec<MeshId>,
    /// Its instances, of which none is placed yet.
    pub instances: Vec<Instance>,
    /// What moves or deforms some of them.
    pub armatures: Vec<Armature>,
    /// The copies of those, which [`Renderer::animate_model`] poses.
    pub actors: Vec<Actor>,
    /// Its lights, of which none is placed yet either.
    pub lights: Vec<Light>,
    /// Its decals, likewise.
    pub decals: Vec<Decal>,
    /// The decals that it offers for placing at run time.
    pub decal_kinds: Vec<DecalKind<MaterialId>>,
    /// Its landscapes, which [`Renderer::place_ground`] places.
    pub landscapes: Vec<Landscape>,
    /// Its runtime textures, likewise.
    pub runtime_textures: Vec<RuntimeTexture>,
    /// Its imprints, likewise.
    pub imprints: Vec<Imprint>,
    /// The paint that copies of its instances get.
    pub paint: Vec<ModelPaint>,
    /// Their lightmaps, by index into [`Self::instances`].
    pub lightmaps: BTreeMap<usize, Lightmap>,
}

/// Which of a model's parts are loaded whole instead of streamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Residency {
    /// All its meshes.
    pub meshes: bool,
    /// All its textures, besides those that ask for it.
    pub textures: bool,
}

fn pick<T: Copy>(handles: &[T], index: usize) -> Result<T> {
    handles
        .get(index)
        .copied()
        .ok_or_else(|| Error::InvalidArgument(format!("the model names a part {index} that it lacks")))
}

impl Renderer {
    /// Adds a model's textures, materials and meshes. A failure leaves none of them behind.
    pub fn load_model(&mut self, model: &Model<BakedMesh, BakedTexture>, resident: Residency) -> Result<LoadedModel> {
        let mut loaded =
            LoadedModel { lights: model.lights.clone(), paint: model.paint.clone(), ..LoadedModel::default() };
        match self.add_parts(model, resident, &mut loaded) {
            Ok(()) => Ok(loaded),
            Err(error) => self.unload_model(&mut loaded).and(Err(error)),
        }
    }

    /// Places a copy of each of its instances, with its paint and lightmap, in the default pose. A failure places none.
    pub fn place_model(&mut self, model: &LoadedModel, world_from_model: DAffine3) -> Result<Vec<InstanceId>> {
        let scale = world_from_model.matrix3.determinant().abs().cbrt() as f32;
        let extent = self.scene.instances.extent;
        let ids = self.add_instances(model.instances.iter().map(|instance| {
            let draw_distance =
                if instance.draw_distance.is_finite() { instance.draw_distance * scale } else { f32::INFINITY };
            Ok(Instance { transform: world_from_model * instance.transform, draw_distance, ..*instance })
        }))?;
        let painted = model.paint.iter().try_for_each(|paint| self.paint(pick(&ids, paint.instance)?, &paint.dabs));
        let lit = painted.and_then(|()| {
            model.lightmaps.iter().try_for_each(|(&index, it)| self.set_lightmap(pick(&ids, index)?, Some(it)))
        });
        match lit.and_then(|()| Cast::new(model, &ids, world_from_model)?.give_default_pose(self)) {
            Ok(()) => Ok(ids),
            Err(error) => self.take_back(ids, extent).and(Err(error)),
        }
    }

    /// Adds a copy of each of its decals, [placed](Decal::placed) as the model is. A failure adds none.
    pub fn place_decals(&mut self, model: &LoadedModel, world_from_model: DAffine3) -> Result<Vec<DecalId>> {
        let placed = model.decals.iter().map(|decal| decal.placed(world_from_model));
        self.add_all(placed, Self::add_decal, Self::remove_decal)
    }

    /// Adds a copy of each of its lights, [placed](Light::placed) as the model is. A failure adds none.
    pub fn place_lights(&mut self, model: &LoadedModel, world_from_model: DAffine3) -> Result<Vec<LightId>> {
        let placed = model.lights.iter().map(|light| light.placed(world_from_model));
        self.add_all(placed, Self::add_light, Self::remove_light)
    }

    fn add_all<T, Id>(
        &mut self,
        mut parts: impl Iterator<Item = T>,
        add: fn(&mut Self, &T) -> Result<Id>,
        remove: fn(&mut Self, Id) -> Result<()>,
    ) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        match parts.try_for_each(|part| add(self, &part).map(|id| ids.push(id))) {
            Ok(()) => Ok(ids),
            Err(error) => ids.into_iter().try_for_each(|id| remove(self, id)).and(Err(error)),
        }
    }

    /// Removes its parts, once its copies and their decals are gone. After a failure, `model` has those that are left.
    pub fn unload_model(&mut self, model: &mut LoadedModel) -> Result<()> {
        // The host may have removed some itself.
        model.meshes.retain(|&mesh| self.scene.meshes.index_of(mesh).is_ok());
        model.material_lists.retain(|&list| self.scene.instances.material_lists.index_of(list).is_ok());
        model.materials.retain(|&material| self.scene.materials.index_of(material).is_ok());
        model.textures.retain(|&texture| self.scene.materials.textures.usage_of(texture).is_ok());
        while let Some(&mesh) = model.meshes.last() {
            self.remove_mesh(mesh).map(|()| model.meshes.pop())?;
        }
        while let Some(&list) = model.material_lists.last() {
            self.remove_material_list(list).map(|()| model.material_lists.pop())?;
        }
        model.materials.iter().try_for_each(|&material| self.set_material_parent(material, None))?;
        while let Some(&material) = model.materials.last() {
            self.remove_material(material).map(|()| model.materials.pop())?;
        }
        while let Some(&texture) = model.textures.last() {
            self.remove_texture(texture).map(|()| model.textures.pop())?;
        }
        *model = LoadedModel::default();
        Ok(())
    }

    /// All or none.
    pub(crate) fn add_instances(
        &mut self,
        mut instances: impl Iterator<Item = Result<Instance>>,
    ) -> Result<Vec<InstanceId>> {
        let mut ids = Vec::with_capacity(instances.size_hint().0.min(self.instance_limit() as usize));
        let extent = self.scene.instances.extent;
        match instances.try_for_each(|instance| self.add_instance(&instance?).map(|id| ids.push(id))) {
            Ok(()) => Ok(ids),
            Err(error) => self.take_back(ids, extent).and(Err(error)),
        }
    }

    /// Removes instances that were added when the scene had this extent.
    fn take_back(&mut self, ids: Vec<InstanceId>, extent: Extent) -> Result<()> {
        self.scene.instances.extent = extent;
        ids.into_iter().try_for_each(|id| self.remove_instance(id))
    }

    fn add_parts(
        &mut self,
        model: &Model<BakedMesh, BakedTexture>,
        resident: Residency,
        loaded: &mut LoadedModel,
    ) -> Result<()> {
        model.check_baked_actors()?;
        (loaded.armatures, loaded.actors) = (model.armatures.clone(), model.actors.clone());
        for named in &model.textures {
            let add =
                if resident.textures || named.is_resident { Self::add_resident_texture } else { Self::add_texture };
            loaded.textures.push(add(self, &named.texture)?);
        }
        for (&instance, lightmap) in &model.lightmaps {
            loaded.lightmaps.insert(instance, lightmap.with_texture(pick(&loaded.textures, lightmap.texture)?));
        }
        for named in &model.materials {
            named.material.check_textures(|&index| {
                pick(&loaded.textures, index).map(|_| model.textures[index].texture.usage())
            })?;
            loaded
                .materials
                .push(self.add_material(&named.material.with_textures(|&index| Some(loaded.textures[index])))?);
        }
        let materials = loaded.materials.clone();
        for (named, &id) in model.materials.iter().zip(&materials) {
            self.set_material_parent(id, named.parent.map(|parent| pick(&materials, parent)).transpose()?)?;
        }
        let slots = |list: &[usize]| list.iter().map(|&index| pick(&materials, index)).collect::<Result<Vec<_>>>();
        for list in &model.material_lists {
            loaded.material_lists.push(self.add_material_list(&slots(list)?)?);
        }
        let handled = |decal: &Decal<usize>| pick(&materials, decal.material).map(|id| decal.with_material(id));
        loaded.decals = model.decals.iter().map(handled).collect::<Result<_>>()?;
        for kind in &model.decal_kinds {
            loaded.decal_kinds.push(DecalKind::new(&kind.name, handled(&kind.decal)?));
        }
        for part in &model.meshes {
            let add = if resident.meshes { Self::add_resident_mesh } else { Self::add_mesh };
            loaded.meshes.push(add(self, &part.mesh, &slots(&part.materials)?)?);
        }
        let handled = |named: &crate::ModelLandscape| named.landscape.with_materials(|&index| pick(&materials, index));
        loaded.landscapes = model.landscapes.iter().map(handled).collect::<Result<_>>()?;
        loaded.runtime_textures = model.runtime_textures.clone();
        for imprint in &model.imprints {
            let shape = match imprint.shape {
                ImprintShape::Mesh(mesh, transform) => ImprintShape::Mesh(pick(&loaded.meshes, mesh)?, transform),
                ImprintShape::Decal { position, size, turn } => ImprintShape::Decal { position, size, turn },
            };
            loaded.imprints.push(imprint.with_parts(shape, pick(&materials, imprint.material)?));
        }
        for source in &model.instances {
            let (mesh, material) = (
                pick(&loaded.meshes, source.mesh)?,
                source.material.map(|index| pick(&loaded.materials, index)).transpose()?,
            );
            loaded.instances.push(Instance {
                mesh,
                transform: source.transform,
                material,
                material_list: source.material_list.map(|list| pick(&loaded.material_lists, list)).transpose()?,
                draw_distance: source.draw_distance,
                shadow: source.shadow,
                receives_decals: source.receives_decals,
            });
        }
        Ok(())
    }
}
