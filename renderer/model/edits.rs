//! What import and baking do to a model, while they keep its indices true.

use glam::DAffine3;

use super::{Model, ModelInstance, ModelMaterial, ModelMesh, ModelTexture};
use crate::{BakeSettings, Material, Result};

impl<M, T> Model<M, T> {
    /// The same model, with each mesh in another form.
    pub(crate) fn convert<N>(mut self, mut convert: impl FnMut(M) -> Result<N>) -> Result<Model<N, T>> {
        let meshes = std::mem::take(&mut self.meshes)
            .into_iter()
            .map(|ModelMesh { name, mesh, materials }| convert(mesh).map(|mesh| ModelMesh { name, mesh, materials }));
        let (meshes, textures) = (meshes.collect::<Result<_>>()?, std::mem::take(&mut self.textures));
        Ok(self.with_parts(meshes, textures))
    }

    /// The same model, with each texture in another form. One that has none is left out, with the maps that name it.
    pub(crate) fn convert_textures<U>(mut self, mut convert: impl FnMut(&str, T) -> Option<U>) -> Model<M, U> {
        let (mut textures, mut new_indices) = (Vec::new(), Vec::new());
        for ModelTexture { name, texture, is_resident } in std::mem::take(&mut self.textures) {
            let converted = convert(&name, texture);
            new_indices.push(converted.is_some().then_some(textures.len()));
            textures.extend(converted.map(|texture| ModelTexture { name, texture, is_resident }));
        }
        for named in &mut self.materials {
            // An index that is out of range stays so, for a later check to refuse.
            named.rename_textures(|&index| new_indices.get(index).copied().unwrap_or(Some(index)));
        }
        self.lightmaps.retain(|_, lightmap| {
            let index = new_indices.get(lightmap.texture).copied().unwrap_or(Some(lightmap.texture));
            index.map(|index| lightmap.texture = index).is_some()
        });
        let meshes = std::mem::take(&mut self.meshes);
        self.with_parts(meshes, textures)
    }

    fn with_parts<N, U>(self, meshes: Vec<ModelMesh<N>>, textures: Vec<ModelTexture<U>>) -> Model<N, U> {
        Model {
            meshes,
            materials: self.materials,
            material_lists: self.material_lists,
            textures,
            instances: self.instances,
            armatures: self.armatures,
            actors: self.actors,
            paint: self.paint,
            lightmaps: self.lightmaps,
            decals: self.decals,
            decal_kinds: self.decal_kinds,
            landscapes: self.landscapes,
            runtime_textures: self.runtime_textures,
            imprints: self.imprints,
            cameras: self.cameras,
            lights: self.lights,
            settings: self.settings,
            environment: self.environment,
            placements: self.placements,
            scene_files: self.scene_files,
            warnings: self.warnings,
        }
    }

    /// Refuses settings that would turn or scale its ground.
    pub(crate) fn check_ground_stays(&self, settings: &BakeSettings) -> std::result::Result<(), &'static str> {
        let has_ground = !(self.landscapes.is_empty() && self.runtime_textures.is_empty() && self.imprints.is_empty());
        match has_ground && settings.upright_from_file() != DAffine3::IDENTITY {
            true => Err("landscapes, runtime textures and imprints cannot take another up axis or unit"),
            false => Ok(()),
        }
    }

    /// Keeps the instances for which `keep` holds, with their paint, their lightmaps and their parts in armatures.
    pub(crate) fn retain_instances(&mut self, keep: impl FnMut(&mut ModelInstance) -> bool) {
        let is_kept = Vec::from_iter(self.instances.iter_mut().map(keep));
        self.retain_parts(&is_kept);
        let mut flags = is_kept.iter();
        self.instances.retain(|_| flags.next() == Some(&true));
        let dropped = Vec::from_iter((0..is_kept.len()).filter(|&index| !is_kept[index]));
        let lightmaps = std::mem::take(&mut self.lightmaps).into_iter();
        let moved = lightmaps.filter_map(|(index, it)| Some((index - dropped.binary_search(&index).err()?, it)));
        self.lightmaps = moved.collect();
        // An index that is out of range stays so, as above.
        self.paint.retain(|paint| is_kept.get(paint.instance) != Some(&false));
        for paint in &mut self.paint {
            paint.instance -= is_kept.iter().take(paint.instance).filter(|is_kept| !**is_kept).count();
        }
    }
}

impl Model {
    /// Has each mesh close its seams if a material that moves vertices is drawn on it. Indices may be out of range.
    pub(crate) fn close_seams_of_deformed(&mut self) {
        let deforms = |&index: &usize| self.materials.get(index).is_some_and(|named| named.material.deforms());
        for part in &mut self.meshes {
            part.mesh.closes_seams |= part.materials.iter().any(deforms);
        }
        for instance in &self.instances {
            let list = instance.material_list.and_then(|list| self.material_lists.get(list));
            if let Some(part) = self.meshes.get_mut(instance.mesh) {
                part.mesh.closes_seams |= list.into_iter().flatten().chain(&instance.material).any(deforms);
            }
        }
    }
}

impl ModelMaterial {
    pub(crate) fn new(name: String, material: Material<usize>) -> Self {
        Self { name, material, parent: None, without_maps: None }
    }

    /// Leaves out the maps whose textures get no new index.
    fn rename_textures(&mut self, rename: impl FnMut(&usize) -> Option<usize>) {
        let new = self.material.with_textures(rename);
        let old = std::mem::replace(&mut self.material, new);
        let Some(plain) = &self.without_maps else { return };
        restore_factors(&mut self.material, &old, plain);
        for ((new, old), plain) in self.material.layers.iter_mut().zip(&old.layers).zip(&plain.layers) {
            restore_factors(&mut new.material, &old.material, &plain.material);
        }
    }
}

/// Gives `new` the `plain` factors of the maps that it has lost.
fn restore_factors(new: &mut Material<usize>, old: &Material<usize>, plain: &Material<usize>) {
    if old.base_color_map.is_some() && new.base_color_map.is_none() {
        new.base_color = plain.base_color;
    }
    if old.emissive_map.is_some() && new.emissive_map.is_none() {
        new.emissive = plain.emissive;
    }
    if old.metallic_map.is_some() && new.metallic_map.is_none() {
        new.metallic = plain.metallic;
    }
    if old.roughness_map.is_some() && new.roughness_map.is_none() {
        new.roughness = plain.roughness;
    }
}
