//! Reading model files: the right values from good ones, and a clear error from bad ones.

mod bounds;
mod conformance;
mod damage;
mod deformation;
mod fbx;
pub mod fbx_builder;
mod fbx_materials;
pub mod gltf_animation;
pub mod gltf_builder;
mod gltf_compression;
mod gltf_geometry;
mod gltf_lights;
mod gltf_materials;
mod gltf_scene;
mod heightmaps;
mod marks;
mod material_keys;
mod mtl;
mod obj;
mod ply;
mod shaders;
mod stl;
mod texture_sets;

use std::path::PathBuf;

use grainwork::glam::{DVec3, Vec3};
use grainwork::{Error, Map, Mesh, Model, Result, TextureUsage};

/// A temporary folder of input files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        // On ext4, writing over a file waits for the disk.
        _ = std::fs::remove_file(&path);
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn load(&self, name: &str, content: impl AsRef<[u8]>) -> Result<Model> {
        Model::load(self.write(name, content))
    }
}

fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Model> {
    Folder::new().load(name, content)
}

/// The mesh of a file that has one, and gives no warning.
#[track_caller]
fn load_mesh(name: &str, content: impl AsRef<[u8]>) -> Mesh {
    let mut model = load(name, content).unwrap();
    assert_eq!((model.meshes.len(), &model.warnings[..]), (1, &[][..]));
    model.meshes.remove(0).mesh
}

/// Requires an error at `place` whose cause contains `cause`.
#[track_caller]
pub fn assert_refused(result: Result<Model>, place: &str, cause: &str) {
    match result {
        Err(Error::BadFile { place: found_place, cause: found_cause, .. }) => {
            assert!(found_place == place && found_cause.contains(cause), "{found_place}: {found_cause}");
        }
        other => panic!("expected '{place}: {cause}', got {:?}", other.map(|model| model.triangle_count())),
    }
}

/// Requires exactly one warning for each of `phrases`, and no other.
#[track_caller]
pub fn assert_warnings(model: &Model, phrases: &[&str]) {
    let count = |phrase: &str| model.warnings.iter().filter(|warning| warning.contains(phrase)).count();
    let matches = model.warnings.len() == phrases.len() && phrases.iter().all(|phrase| count(phrase) == 1);
    assert!(matches, "{:#?}", model.warnings);
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} is not {expected:?}");
}

/// The name, usage and channel of a map's texture.
#[track_caller]
pub fn texture_of(model: &Model, map: Option<Map<usize>>) -> (&str, TextureUsage, u32) {
    let entry = &model.textures[map.unwrap().texture];
    (&entry.name, entry.texture.usage, entry.texture.channel)
}

/// A stream's value at every corner of every triangle.
fn at_corners<T: Copy>(mesh: &Mesh, stream: &[T]) -> Vec<T> {
    mesh.triangles.as_flattened().iter().map(|&vertex| stream[vertex as usize]).collect()
}

/// Each triangle's normal times its area.
fn areas(mesh: &Mesh) -> Vec<Vec3> {
    at_corners(mesh, &mesh.positions).as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// The same ASCII text as different editors and systems save it.
pub fn as_users_save(text: &str) -> Vec<Vec<u8>> {
    let forms = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace('\n', " \n\n\t"),
        text.replace(' ', " \t"),
        text.to_uppercase(),
        text.trim_end().to_owned(),
        format!("\u{feff}{text}"),
        format!("{text}\u{1a}"),
    ];
    forms.map(String::into_bytes).into()
}
