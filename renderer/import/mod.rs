//! Reads model and scene files into plain meshes, materials and instances.
//!
//! Import only translates. Welding, cleaning and making normals are the baker's work.

mod box_tree;
mod color;
mod fault;
mod file;
mod measure;
mod model;
mod obj;
mod origin;
mod parts;
mod ply;
mod polygon;
mod seams;
mod stl;
mod text;

use std::path::Path;

use glam::{DAffine3, Vec3};

use crate::{Material, Mesh, Result};
use fault::{Checked, Fault};
pub use model::{Model, ModelInstance, ModelMaterial, ModelMesh};

const TEXTURES_IGNORED: &str = "textures are ignored; materials are drawn with their factors alone";
const DRAWN_OPAQUE: &str = "transparent and masked materials are drawn opaque";
const POINTS_AND_LINES_IGNORED: &str = "points and lines are left out; only triangles are drawn";

impl Model {
    /// Reads a PLY, OBJ or STL file, going by its extension in any letter case.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = file::read(path)?;
        let in_file = |fault: Fault| fault.in_file(path, &bytes);
        let with_plain_material = |mesh: Mesh| {
            let material = plain_material(&mesh);
            single_mesh(path, mesh, vec![material])
        };
        let mut warnings = Vec::new();
        let mut model = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("ply") => ply::parse(&bytes, &mut warnings).map(with_plain_material).map_err(in_file)?,
            Some("stl") => stl::parse(&bytes, &mut warnings).map(with_plain_material).map_err(in_file)?,
            Some("obj") => obj::load(path, &bytes, &mut warnings)?,
            _ => return Err(in_file(Fault::new("name", "the extension is not .ply, .obj or .stl"))),
        };
        if model.meshes.iter().all(|mesh| mesh.mesh.triangles.is_empty()) {
            return Err(in_file(Fault::new("whole file", "there are no triangles to draw")));
        }
        model.warnings.extend(warnings.iter().map(|warning| format!("{}: {warning}", path.display())));
        Ok(model)
    }
}

/// The material of a mesh whose file gives none. It is white under vertex colours, which it multiplies.
fn plain_material(mesh: &Mesh) -> ModelMaterial {
    let mut material = Material::default();
    if !mesh.colors.is_empty() {
        material.base_color = Vec3::ONE;
    }
    ModelMaterial { name: "default".into(), material }
}

/// A model of one mesh, placed once, with one of `materials` for each slot.
fn single_mesh(path: &Path, mesh: Mesh, materials: Vec<ModelMaterial>) -> Model {
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Model {
        meshes: vec![ModelMesh { name, mesh, materials: (0..materials.len()).collect() }],
        materials,
        instances: vec![ModelInstance::new(0, DAffine3::IDENTITY)],
        ..Model::default()
    }
}

fn material_slot(index: usize) -> Checked<u16> {
    u16::try_from(index).map_err(|_| "one mesh can have at most 65,536 materials".into())
}
