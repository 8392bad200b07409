//! Everything that one input file holds, as plain data.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::DAffine3;
use serde::{Deserialize, Serialize};

use crate::{
    Actor, Armature, Camera, Casting, Dab, Decal, Environment, Imprint, Landscape, Light, Lightmap, Material, Mesh,
    RuntimeTexture, Settings, Texture,
};

/// The content of a model or scene file. In a pack, the meshes and the textures are baked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model<M = Mesh, T = Texture> {
    /// The meshes that instances and imprints use. Each has at least one triangle, point or line.
    pub meshes: Vec<ModelMesh<M>>,
    /// The materials that meshes, instances, decals, landscapes and imprints name.
    pub materials: Vec<ModelMaterial>,
    /// What instances have in place of their meshes' materials: for each slot, an index into [`Self::materials`].
    pub material_lists: Vec<Vec<usize>>,
    /// The textures that materials and lightmaps name.
    pub textures: Vec<ModelTexture<T>>,
    /// The scene graph, flattened in its default pose.
    pub instances: Vec<ModelInstance>,
    /// What moves or deforms some of them.
    pub armatures: Vec<Armature>,
    /// The placed copies of those, in the order of their instances. There are at most [`MAX_ACTORS`](crate::MAX_ACTORS).
    pub actors: Vec<Actor>,
    /// The paint of at most [`MAX_PAINTED_INSTANCES`](crate::MAX_PAINTED_INSTANCES) of them.
    pub paint: Vec<ModelPaint>,
    /// By index into [`Self::instances`], with indices into [`Self::textures`].
    pub lightmaps: BTreeMap<usize, Lightmap<usize>>,
    /// In world space, with indices into [`Self::materials`]. There are at most [`MAX_DECALS`](crate::MAX_DECALS).
    pub decals: Vec<Decal<usize>>,
    /// The decals that a scene file offers for placing at run time.
    pub decal_kinds: Vec<DecalKind>,
    /// In world space, with indices into [`Self::materials`].
    pub landscapes: Vec<ModelLandscape>,
    /// Besides those that the landscapes have of their own.
    pub runtime_textures: Vec<RuntimeTexture>,
    /// In world space, with indices into [`Self::materials`] and [`Self::meshes`].
    pub imprints: Vec<Imprint<usize, usize>>,
    /// The file's cameras, in world space. The first is the default.
    pub cameras: Vec<Camera>,
    /// The file's lights, in world space. There are at most [`MAX_LIGHTS`](crate::MAX_LIGHTS).
    pub lights: Vec<Light>,
    /// The default settings, changed by what a scene file says.
    pub settings: Settings,
    /// The panorama that a scene file names.
    pub environment: Option<Environment>,
    /// The tables of scene files that [`ModelInstance::origin`] names. A pack keeps none.
    pub placements: Vec<ModelPlacement>,
    /// The scene files, includes, shaders, paint files and landscapes' maps that were read or looked for. A pack keeps
    /// none either.
    pub scene_files: Vec<PathBuf>,
    /// What was missing or ignored, each naming its file. The model can still be drawn.
    pub warnings: Vec<String>,
}

impl<M, T> Default for Model<M, T> {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            materials: Vec::new(),
            textures: Vec::new(),
            material_lists: Vec::new(),
            instances: Vec::new(),
            armatures: Vec::new(),
            actors: Vec::new(),
            paint: Vec::new(),
            lightmaps: BTreeMap::new(),
            decals: Vec::new(),
            decal_kinds: Vec::new(),
            landscapes: Vec::new(),
            runtime_textures: Vec::new(),
            imprints: Vec::new(),
            cameras: Vec::new(),
            lights: Vec::new(),
            settings: Settings::default(),
            environment: None,
            placements: Vec::new(),
            scene_files: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

impl<M, T> Model<M, T> {
    /// For each slot of one of its instances, the index of the material that is drawn. It panics at a wrong index.
    pub fn materials_of(&self, instance: &ModelInstance) -> Vec<usize> {
        let own = &self.meshes[instance.mesh].materials;
        match (instance.material, instance.material_list) {
            (Some(material), _) => vec![material; own.len()],
            (None, Some(list)) => self.material_lists[list][..own.len()].to_vec(),
            (None, None) => own.clone(),
        }
    }
}

#[cfg(feature = "bake")]
impl<M, T> Model<M, T> {
    /// The same model, with each mesh in another form.
    pub(crate) fn convert<N>(mut self, mut convert: impl FnMut(M) -> crate::Result<N>) -> crate::Result<Model<N, T>> {
        let meshes = std::mem::take(&mut self.meshes)
            .into_iter()
            .map(|ModelMesh { name, mesh, materials }| convert(mesh).map(|mesh| ModelMesh { name, mesh, materials }));
        let (meshes, textures) = (meshes.collect::<crate::Result<_>>()?, std::mem::take(&mut self.textures));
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
    pub(crate) fn check_ground_stays(&self, settings: &crate::BakeSettings) -> Result<(), &'static str> {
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

/// A mesh of a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelMesh<M = Mesh> {
    /// Its name in the file. It is empty in the formats that hold one mesh.
    pub name: String,
    /// Its geometry.
    pub mesh: M,
    /// For each material slot, an index into [`Model::materials`]. There is at least one.
    pub materials: Vec<usize>,
}

impl<M> ModelMesh<M> {
    /// One without a name.
    pub fn new(mesh: M, materials: Vec<usize>) -> Self {
        Self { name: String::new(), mesh, materials }
    }
}

/// A material of a model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelMaterial {
    /// Its name in the file.
    pub name: String,
    /// Its factors, and its maps with indices into [`Model::textures`].
    pub material: Material<usize>,
    /// An index into [`Model::materials`], for the material that it inherits. It holds all its values itself.
    #[serde(default)]
    pub parent: Option<usize>,
    /// The factors of each layer for a map that turns out to be missing, where the file meant that map to stand alone.
    #[cfg(feature = "bake")]
    #[serde(skip)]
    pub(crate) without_maps: Option<Box<Material<usize>>>,
}

#[cfg(feature = "bake")]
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
#[cfg(feature = "bake")]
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

/// A texture of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelTexture<T = Texture> {
    /// Its image's name as the file has it, with no folder of this machine.
    pub name: String,
    /// Its image and its usage.
    pub texture: T,
    /// Whether all its pages are to be loaded at the start, and kept.
    pub is_resident: bool,
}

impl<T> ModelTexture<T> {
    /// One that streams.
    pub fn new(name: impl Into<String>, texture: T) -> Self {
        Self { name: name.into(), texture, is_resident: false }
    }
}

/// One placed copy of a mesh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ModelInstance {
    /// An index into [`Model::meshes`].
    pub mesh: usize,
    /// From the mesh's space, in which [`Mesh::origin`] lies, to the world.
    pub transform: DAffine3,
    /// An index into [`Model::materials`], for a material that replaces all of the mesh's own.
    pub material: Option<usize>,
    /// Or else an index into [`Model::material_lists`], for a list that does so slot by slot.
    pub material_list: Option<usize>,
    /// Farther from the camera than this, it is not drawn. Infinity means always.
    pub draw_distance: f32,
    /// Whether it casts a shadow, and whether it is seen.
    pub shadow: Casting,
    /// Whether decals land on it.
    pub receives_decals: bool,
    /// Where its paint belongs, if a scene file places it. A pack does not keep this.
    pub origin: Option<InstanceOrigin>,
}

impl ModelInstance {
    /// A copy of `mesh` with its own materials, drawn at any distance.
    pub fn new(mesh: usize, transform: DAffine3) -> Self {
        Self {
            mesh,
            transform,
            material: None,
            material_list: None,
            draw_distance: f32::INFINITY,
            shadow: Casting::On,
            receives_decals: true,
            origin: None,
        }
    }
}

/// The outermost placement of an instance that names a paint file, or if none does, the outermost of all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct InstanceOrigin {
    /// An index into [`Model::placements`].
    pub placement: u32,
    /// Which it is of the instances that the placement makes, counting repeats.
    pub index: u32,
}

/// An `[[instances]]` table of a scene file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModelPlacement {
    /// The file that has it.
    pub file: PathBuf,
    /// Its first line, counted from 1.
    pub line: usize,
    /// The paint file that it names, which may not exist yet.
    pub paint: Option<PathBuf>,
    /// Where it starts in the file's text, and that text's checksum.
    pub(crate) offset: usize,
    pub(crate) checksum: u32,
}

/// The paint of one instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ModelPaint {
    /// An index into [`Model::instances`].
    pub instance: usize,
    /// In the order in which they were made.
    pub dabs: Vec<Dab>,
}

impl ModelPaint {
    /// These dabs on that instance.
    pub fn new(instance: usize, dabs: Vec<Dab>) -> Self {
        Self { instance, dabs }
    }
}

/// A landscape of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelLandscape {
    /// Its name in the file.
    pub name: String,
    /// With indices into [`Model::materials`].
    pub landscape: Landscape<usize>,
    /// Where its edits are saved, if a scene file describes it. A pack does not keep this.
    #[cfg(feature = "bake")]
    pub files: Option<crate::LandscapeFiles>,
}

impl ModelLandscape {
    /// That landscape under this name.
    pub fn new(name: impl Into<String>, landscape: Landscape<usize>) -> Self {
        Self {
            name: name.into(),
            landscape,
            #[cfg(feature = "bake")]
            files: None,
        }
    }
}

/// A decal that has no place yet. [`Decal::at_hit`] gives it one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DecalKind<M = usize> {
    /// Its name in the file.
    pub name: String,
    /// Its position and its orientation mean nothing.
    pub decal: Decal<M>,
}

impl<M> DecalKind<M> {
    /// That decal under this name.
    pub fn new(name: impl Into<String>, decal: Decal<M>) -> Self {
        Self { name: name.into(), decal }
    }
}

#[cfg(feature = "bake")]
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
