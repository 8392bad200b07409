//! Reads model and scene files into plain meshes, materials and instances.
//!
//! Import only translates. Welding, cleaning and making normals are the baker's work.

mod box_tree;
mod camera_path;
mod chunks;
pub(crate) mod color;
mod draft;
mod fault;
mod fbx;
mod file;
mod gltf;
mod image;
mod input;
mod large;
mod listing;
mod measure;
mod obj;
mod origin;
mod paint_file;
mod parts;
mod ply;
mod polygon;
mod scene_file;
mod seams;
mod shader_file;
mod stl;
mod terrain;
mod text;
mod texture_set;
mod textures;
mod uv_needs;
mod workspace;

use std::ops::Deref;
use std::path::Path;

use glam::{DAffine3, Vec3};

use crate::scratch::{MeshColumns, Scratch};
use crate::{BakeSettings, Error, Material, Model, ModelInstance, ModelMaterial, ModelMesh, Result, Texture};
pub use camera_path::CameraPath;
use fault::{Checked, Fault};
pub(crate) use image::open_image;
use large::load_columns;
pub(crate) use measure::{Reach, bounds_of, reach_of_mesh};
pub use paint_file::PaintFile;
pub use terrain::LandscapeFiles;
use uv_needs::UvNeeds;

/// The most instances that a file may make.
const MAX_INSTANCES: usize = crate::MAX_INSTANCES as usize;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Ply,
    Obj,
    Stl,
    Gltf,
    Fbx,
    Scene,
    Pack,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "ply" => Some(Self::Ply),
            "obj" => Some(Self::Obj),
            "stl" => Some(Self::Stl),
            "gltf" | "glb" => Some(Self::Gltf),
            "fbx" => Some(Self::Fbx),
            "toml" => Some(Self::Scene),
            "grain" => Some(Self::Pack),
            _ => None,
        }
    }
}

pub(crate) fn is_pack(path: &Path) -> bool {
    Format::of(path) == Some(Format::Pack)
}

/// Why a pack cannot take these settings, which would change its pages.
fn already_baked(settings: &BakeSettings) -> &'static str {
    match settings.closes_seams {
        Some(_) => "a pack is baked already, so its seams cannot be changed; give --closes-seams when it is baked",
        None => "a pack is baked already, so its precision and its triangles cannot be changed",
    }
}

/// What is asked of one file: its bake settings, and what a scene's own materials need of its meshes.
#[derive(Clone, PartialEq)]
pub(crate) struct Request {
    settings: BakeSettings,
    /// For a scene, the `[bake]` tables of those around it. Its own table goes first.
    inherited: BakeSettings,
    /// Of the materials that a scene lays on it.
    needs: UvNeeds,
}

impl Deref for Request {
    type Target = BakeSettings;

    fn deref(&self) -> &BakeSettings {
        &self.settings
    }
}

impl Request {
    /// [`load_columns`], with the tangents and the closed seams asked for that the scene needs.
    pub fn load_columns(
        &self,
        path: &Path,
        scratch: &Scratch,
        working_bytes: u64,
    ) -> Result<Model<MeshColumns<'static>>> {
        let mut model = load_columns(path, scratch, working_bytes)?;
        model.meshes.iter_mut().for_each(|entry| ask_for_tangents(&mut entry.mesh, self.needs.tangent_set));
        self.needs.close_seams(&mut model, self.settings.closes_seams);
        let warnings = self.needs.warnings(path, &model)?;
        model.warnings.extend(warnings);
        Ok(model)
    }
}

/// A mesh has one set of tangents, so the first of `uv_sets` that it has decides, unless one did before.
fn ask_for_tangents(mesh: &mut MeshColumns, uv_sets: impl IntoIterator<Item = u32>) {
    let present = uv_sets.into_iter().find(|&set| !mesh.uvs[set as usize].is_empty());
    mesh.tangent_uv_set = mesh.tangent_uv_set.or(present);
}

/// Reads one file that is no scene.
pub(crate) type LoadFile<'a, M, T> = dyn FnMut(&Path, &Request) -> Result<Model<M, T>> + 'a;

/// Reads one file that is no scene as plain meshes, for a scene to scatter things over.
pub(crate) type LoadSurface = fn(&Path) -> Result<Model>;

pub(crate) fn load_surface(path: &Path) -> Result<Model> {
    load_columns(path, &Scratch::in_memory(), u64::MAX)?.convert(MeshColumns::into_mesh)
}

/// Reads a model, or a scene and all its models, through `load_file`, and turns and scales each as its settings say.
/// Also returns `settings`, completed by a scene's own.
pub(crate) fn load_input<M, T: From<Texture>>(
    path: &Path,
    settings: &BakeSettings,
    load_surface: LoadSurface,
    load_file: &mut LoadFile<M, T>,
) -> Result<(Model<M, T>, BakeSettings)> {
    let _folders = listing::Memory::begin();
    let mut load_upright = |path: &Path, request: &Request| {
        let mut model = load_file(path, request)?;
        if is_pack(path) && request.changes_pages() {
            model.warnings.push(format!("{}: {}", path.display(), already_baked(request)));
        }
        model.check_ground_stays(request).map_err(|cause| Fault::new("settings", cause).in_file(path, &[]))?;
        request.orient(&mut model);
        Ok(model)
    };
    let request = Request { settings: settings.clone(), inherited: BakeSettings::default(), needs: UvNeeds::default() };
    match Format::of(path) {
        Some(Format::Scene) => scene_file::load(path, &request, load_surface, &mut load_upright),
        Some(Format::Pack) if settings.changes_pages() => {
            Err(Fault::new("settings", already_baked(settings)).in_file(path, &[]))
        }
        _ => Ok((load_upright(path, &request)?, request.settings)),
    }
}

impl Model {
    /// Reads a PLY, OBJ, STL, glTF, GLB or FBX model or a TOML scene file, going by the extension in any letter case.
    /// A folder is read as a downloaded asset: its finest mesh, or else a sphere on a plane, with
    /// [its maps](Self::load_texture_set).
    ///
    /// A file that is damaged or has nothing to draw is an error. What can be drawn without is one of the
    /// [warnings](Self::warnings).
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut load_file = |path: &Path, request: &Request| {
            request.load_columns(path, &Scratch::in_memory(), u64::MAX)?.convert(MeshColumns::into_mesh)
        };
        Ok(load_input(path.as_ref(), &BakeSettings::default(), load_surface, &mut load_file)?.0)
    }
}

/// The error for a file with nothing to draw. What its `warnings` say was left out is the likely reason.
fn nothing_to_draw(path: &Path, mut warnings: Vec<String>) -> Error {
    warnings.insert(0, "there are no triangles, points or lines to draw".into());
    Fault::new("whole file", warnings.join("; ")).in_file(path, &[])
}

/// The material of a mesh whose file gives none. It is white under vertex colours, which it multiplies.
fn plain_material(mesh: &MeshColumns) -> ModelMaterial {
    let mut material = Material::default();
    if !mesh.colors.is_empty() {
        material.base_color = Vec3::ONE;
    }
    ModelMaterial::new("default".into(), material)
}

/// A model of one mesh, placed once, with one of `materials` for each slot.
fn single_mesh<M>(mesh: M, materials: Vec<ModelMaterial>) -> Model<M> {
    Model {
        meshes: vec![ModelMesh::new(mesh, (0..materials.len()).collect())],
        materials,
        instances: vec![ModelInstance::new(0, DAffine3::IDENTITY)],
        ..Model::default()
    }
}

fn material_slot(index: usize) -> Checked<u16> {
    u16::try_from(index).map_err(|_| "one mesh can have at most 65,536 materials".into())
}
