//! Everything that one input file holds, as plain data.

use glam::DAffine3;
use serde::{Deserialize, Serialize};

use crate::{Camera, Material, Mesh, Settings};

/// The content of a model or scene file. In a pack, the meshes are [`BakedMesh`](crate::BakedMesh)es.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model<M = Mesh> {
    /// The meshes that instances use. Each has at least one triangle.
    pub meshes: Vec<ModelMesh<M>>,
    /// The materials that meshes and instances name.
    pub materials: Vec<ModelMaterial>,
    /// The scene graph, flattened.
    pub instances: Vec<ModelInstance>,
    /// The file's cameras, in world space. The first is the default.
    pub cameras: Vec<Camera>,
    /// The default settings, changed by what a scene file says.
    pub settings: Settings,
    /// What was missing or ignored, each naming its file. The model can still be drawn.
    pub warnings: Vec<String>,
}

impl<M> Default for Model<M> {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            materials: Vec::new(),
            instances: Vec::new(),
            cameras: Vec::new(),
            settings: Settings::default(),
            warnings: Vec::new(),
        }
    }
}

impl<M> Model<M> {
    /// The same model, with each mesh in another form.
    #[cfg(feature = "bake")]
    pub(crate) fn convert<N>(self, mut convert: impl FnMut(M) -> crate::Result<N>) -> crate::Result<Model<N>> {
        let Self { meshes, materials, instances, cameras, settings, warnings } = self;
        let meshes = meshes
            .into_iter()
            .map(|ModelMesh { name, mesh, materials }| convert(mesh).map(|mesh| ModelMesh { name, mesh, materials }));
        Ok(Model { meshes: meshes.collect::<crate::Result<_>>()?, materials, instances, cameras, settings, warnings })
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
    /// Its factors.
    pub material: Material,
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
    /// Farther from the camera than this, it is not drawn. Infinity means always.
    pub draw_distance: f32,
}

impl ModelInstance {
    /// A copy of `mesh` with its own materials, drawn at any distance.
    pub fn new(mesh: usize, transform: DAffine3) -> Self {
        Self { mesh, transform, material: None, draw_distance: f32::INFINITY }
    }
}
