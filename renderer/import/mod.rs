//! Reads model and scene files into plain meshes, materials and instances.
//!
//! Import only translates. Welding, cleaning and making normals are the baker's work.

mod box_tree;
mod color;
mod fault;
mod file;
mod gltf;
mod measure;
mod model;
mod obj;
mod origin;
mod parts;
mod ply;
mod polygon;
mod scene_file;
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

/// The most instances that a file may make.
const MAX_INSTANCES: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Ply,
    Obj,
    Stl,
    Gltf,
    Scene,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ply" => Some(Self::Ply),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "gltf" | "glb" => Some(Self::Gltf),
            "toml" => Some(Self::Scene),
            _ => None,
        }
    }
}

impl Model {
    /// Reads a PLY, OBJ, STL, glTF or GLB model or a TOML scene file, going by the extension in any letter case.
    ///
    /// A file that is damaged or has no triangles is an error. What can be drawn without is one of the
    /// [warnings](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let Some(format) = Format::of(path) else {
            file::check_is_regular(path)?;
            let cause = "the extension is not one of .ply, .obj, .stl, .gltf, .glb and .toml";
            return Err(Fault::new("name", cause).in_file(path, &[]));
        };
        let bytes = file::read(path)?;
        let in_file = |fault: Fault| fault.in_file(path, &bytes);
        let with_plain_material = |mesh: Mesh| {
            let material = plain_material(&mesh);
            single_mesh(path, mesh, vec![material])
        };
        let mut warnings = Vec::new();
        let mut model = match format {
            Format::Ply => ply::parse(&bytes, &mut warnings).map(with_plain_material).map_err(in_file)?,
            Format::Stl => stl::parse(&bytes, &mut warnings).map(with_plain_material).map_err(in_file)?,
            Format::Gltf => gltf::parse(&bytes, file::folder_of(path), &mut warnings).map_err(in_file)?,
            Format::Obj => obj::load(path, &bytes, &mut warnings)?,
            Format::Scene => scene_file::load(path, &bytes)?,
        };
        if model.triangle_count() == 0 {
            // What was left out is then the likely reason.
            warnings.insert(0, "there are no triangles to draw".into());
            return Err(in_file(Fault::new("whole file", warnings.join("; "))));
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
