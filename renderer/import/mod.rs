//! Reads model and scene files into plain meshes, materials and instances.

mod model;

pub use model::{Model, ModelInstance, ModelMaterial, ModelMesh};
