//! What a pack may hold, whether it is read or about to be written.

use std::collections::HashSet;

use super::{BakedMesh, Checked, Pack};
use crate::{
    Dab, Error, Imprint, ImprintShape, Light, MAX_DABS, MAX_DECALS, MAX_IMPRINTS, MAX_LIGHTMAPS, MAX_LIGHTS,
    MAX_PAINTED_INSTANCES, MAX_RUNTIME_TEXTURES, Model, ModelInstance, ModelMaterial, ModelMesh, Result,
    RuntimeTexture,
};

impl Pack {
    /// Whether every index and every value is in range.
    pub(crate) fn check(&self) -> Checked<()> {
        self.check_indices()?;
        self.check_ground()?;
        self.check_lightmaps()?;
        let Model { materials, textures, paint, decals, decal_kinds, cameras, lights, settings, .. } = &self.model;
        for (things, count, limit) in [
            ("lights", lights.len(), MAX_LIGHTS),
            ("decals", decals.len(), MAX_DECALS),
            ("lightmaps", self.model.lightmaps.len(), MAX_LIGHTMAPS),
            ("painted instances", paint.len(), MAX_PAINTED_INSTANCES),
            ("dabs on one instance", paint.iter().map(|it| it.dabs.len()).fold(0, usize::max), MAX_DABS),
        ] {
            if count > limit as usize {
                return Err(format!("there are {count} {things}, and the limit is {limit}"));
            }
        }
        let usage_of = |&index: &usize| match textures.get(index) {
            Some(named) => Ok(named.texture.usage()),
            None => Err(Error::InvalidArgument(format!("a material names texture {index}, which does not exist"))),
        };
        let checks = materials.iter().map(|it| it.material.check().and_then(|()| it.material.check_textures(usage_of)));
        let checks = checks.chain(cameras.iter().map(|it| it.check())).chain(lights.iter().map(Light::check));
        let checks = checks.chain(decals.iter().chain(decal_kinds.iter().map(|kind| &kind.decal)).map(|it| it.check()));
        let checks = checks.chain(paint.iter().flat_map(|paint| &paint.dabs).map(Dab::check));
        checks
            .chain([settings.check(), self.model.check_baked_actors()])
            .collect::<Result<()>>()
            .map_err(|error| error.to_string())
    }

    fn check_ground(&self) -> Checked<()> {
        let Model { meshes, materials, landscapes, runtime_textures, imprints, .. } = &self.model;
        for (things, count, limit) in [
            ("landscapes and runtime textures", landscapes.len() + runtime_textures.len(), MAX_RUNTIME_TEXTURES),
            ("imprints", imprints.len(), MAX_IMPRINTS),
        ] {
            if count > limit {
                return Err(format!("there are {count} {things}, and the limit is {limit}"));
            }
        }
        let of_layers = landscapes.iter().flat_map(|named| &named.landscape.layers).map(|layer| layer.material);
        if of_layers.chain(imprints.iter().map(|imprint| imprint.material)).any(|index| index >= materials.len()) {
            return Err("a landscape or an imprint names a material that does not exist".into());
        }
        if imprints.iter().any(|imprint| matches!(imprint.shape, ImprintShape::Mesh(mesh, _) if mesh >= meshes.len())) {
            return Err("an imprint names a mesh that does not exist".into());
        }
        let checks = landscapes.iter().map(|named| named.landscape.check());
        let checks = checks.chain(runtime_textures.iter().map(RuntimeTexture::check));
        checks.chain(imprints.iter().map(Imprint::check)).collect::<Result<()>>().map_err(|error| error.to_string())
    }

    fn check_lightmaps(&self) -> Checked<()> {
        let Model { instances, textures, lightmaps, .. } = &self.model;
        lightmaps.iter().try_for_each(|(&instance, lightmap)| match textures.get(lightmap.texture) {
            Some(named) if instance < instances.len() => lightmap.check(&named.texture).map_err(|it| it.to_string()),
            _ => Err(format!("the lightmap of instance {instance} names what does not exist")),
        })
    }

    fn check_indices(&self) -> Checked<()> {
        let Model { meshes, materials, material_lists, instances, paint, decals, decal_kinds, .. } = &self.model;
        let exist = |list: &[usize]| list.iter().all(|&material| material < materials.len());
        let has_materials = |part: &ModelMesh<BakedMesh>| {
            part.materials.len() >= part.mesh.tables().head.material_slots as usize && exist(&part.materials)
        };
        let is_sound = |instance: &ModelInstance| {
            let fits = |list: &Vec<usize>| list.len() >= meshes[instance.mesh].materials.len();
            instance.mesh < meshes.len()
                && exist(instance.material.as_slice())
                && instance.material_list.is_none_or(|list| material_lists.get(list).is_some_and(fits))
                && instance.transform.is_finite()
        };
        if let Some(mesh) = meshes.iter().position(|part| !has_materials(part)) {
            return Err(format!("mesh {mesh} lacks a material"));
        }
        if let Some(list) = material_lists.iter().position(|list| list.is_empty() || !exist(list)) {
            return Err(format!("list {list} lacks a material"));
        }
        if let Some(instance) = instances.iter().position(|instance| !is_sound(instance)) {
            return Err(format!("instance {instance} names what does not exist, or is not finite"));
        }
        if !decals.iter().chain(decal_kinds.iter().map(|kind| &kind.decal)).all(|decal| exist(&[decal.material])) {
            return Err("a decal names a material that does not exist".into());
        }
        check_parents(materials)?;
        let mut painted = HashSet::new();
        match paint.iter().find(|paint| paint.instance >= instances.len() || !painted.insert(paint.instance)) {
            Some(paint) => Err(format!("the painted instance {} does not exist, or comes twice", paint.instance)),
            None => Ok(()),
        }
    }
}

/// Whether each chain of parents ends. Every material is visited once.
fn check_parents(materials: &[ModelMaterial]) -> Checked<()> {
    let mut reached_from = vec![None; materials.len()];
    for first in 0..materials.len() {
        let mut next = Some(first);
        while let Some(material) = next {
            match reached_from.get_mut(material).ok_or("a material's parent does not exist")?.replace(first) {
                Some(earlier) if earlier == first => return Err(format!("material {material} is its own parent")),
                Some(_) => break,
                None => next = materials[material].parent,
            }
        }
    }
    Ok(())
}
