//! Third-party files, against the triangle counts that their `SOURCES.md` lists.

use std::path::Path;

use grainwork::Model;

use super::{areas, assert_refused};
use crate::support;

fn count_models(folder: &Path) -> usize {
    let count = |path: std::path::PathBuf| match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        _ if path.is_dir() => count_models(&path),
        Some("ply" | "obj" | "stl" | "gltf" | "glb") => 1,
        _ => 0,
    };
    folder.read_dir().unwrap().map(|entry| count(entry.unwrap().path())).sum()
}

#[test]
fn every_file_has_its_listed_triangles_or_is_refused_by_extension() {
    let Some(assets) = support::assets() else { return };
    let mut checked = 0;
    for row in std::fs::read_to_string(assets.join("SOURCES.md")).unwrap().lines() {
        let [_, name, purpose, size, ..] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else { continue };
        let Some(triangles) = size.strip_suffix(" tris") else { continue };
        let result = Model::load(assets.join(name.trim_matches('`')));
        checked += 1;
        if let Some(extension) = purpose.split(' ').find(|word| word.ends_with("_compression")) {
            assert_refused(result, "extensionsRequired", extension);
            continue;
        }
        let model = result.unwrap();
        assert_eq!(model.triangle_count().to_string(), triangles.replace(',', ""), "{name}");
        assert!(model.bounds().size().max_element() > 0.0, "{name}");
        super::damage::assert_consistent(&model);
    }
    assert_eq!(checked, count_models(&assets));
}

#[test]
fn a_quantised_file_has_the_shape_of_its_original() {
    let Some(assets) = support::assets() else { return };
    let bounds = |name| Model::load(assets.join("gltf-tests/AnimatedMorphCube").join(name)).unwrap().bounds();
    let (plain, quantised) = (bounds("AnimatedMorphCube.glb"), bounds("glTF-Quantized/AnimatedMorphCube.gltf"));
    assert!(plain.min.abs_diff_eq(quantised.min, 1e-3) && plain.max.abs_diff_eq(quantised.max, 1e-3));
}

#[test]
fn a_ring_written_as_one_polygon_keeps_its_hole() {
    let Some(assets) = support::assets() else { return };
    let model = Model::load(assets.join("formats/obj/space_in_material_name/space_in_material_name.obj")).unwrap();
    assert_eq!(model.materials[0].name, "Hard Shiny Plastic White");
    // Covering the hole would take triangles that face both ways.
    let areas = areas(&model.meshes[0].mesh);
    assert!(areas.iter().all(|area| area.x > 0.0) || areas.iter().all(|area| area.x < 0.0), "{areas:?}");
}
