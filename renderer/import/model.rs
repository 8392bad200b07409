//! Everything that one input file holds, as plain data.

use glam::DAffine3;

use crate::{Camera, Material, Mesh, Settings};

/// The content of a model or scene file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// The meshes that instances use. Each has at least one triangle.
    pub meshes: Vec<ModelMesh>,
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

/// A mesh of a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelMesh {
    /// Its name in the file, for messages.
    pub name: String,
    /// Its geometry.
    pub mesh: Mesh,
    /// For each material slot, an index into [`Model::materials`]. There is at least one.
    pub materials: Vec<usize>,
}

/// A material of a model.
#[derive(Clone, Debug, Default)]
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
