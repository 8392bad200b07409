//! Files of the project, and of other folders.

use std::path::{Path, PathBuf};

pub const MODEL_ENDINGS: [&str; 5] = ["obj", "ply", "stl", "gltf", "glb"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// At any depth, but for hidden ones, which editors keep beside those that are open.
fn all_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let shown = entries.filter(|path| !path.file_name().unwrap().as_encoded_bytes().starts_with(b"."));
    shown.flat_map(|path| if path.is_dir() { all_files(&path) } else { vec![path] }).collect()
}

/// Those with one of the endings, in any letter case.
pub fn files_under(folder: &Path, endings: &[&str]) -> Vec<PathBuf> {
    let has_ending =
        |path: &PathBuf| endings.iter().any(|it| path.extension().unwrap_or_default().eq_ignore_ascii_case(it));
    all_files(folder).into_iter().filter(has_ending).collect()
}

pub fn sources(folder: &Path) -> Vec<PathBuf> {
    all_files(folder)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end != "jpg" && end != "webp"))
        .collect()
}
