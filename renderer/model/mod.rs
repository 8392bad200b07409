//! Everything that one input file holds, as plain data.

#[cfg(feature = "bake")]
mod edits;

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
    /// The scene files, includes, shaders, paint files, panorama and landscapes' maps that were read or looked for.
    /// A pack keeps none either.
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
