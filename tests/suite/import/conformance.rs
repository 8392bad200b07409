//! Third-party files, against the triangle counts that their `SOURCES.md` lists.

use grainwork::glam::DVec3;
use grainwork::{ImageSource, Model};

use super::{areas, at_corners};
use crate::support;
use crate::support::files::{MODEL_ENDINGS, files_under};

#[test]
fn every_file_has_its_listed_triangles() {
    let Some(assets) = support::assets() else { return };
    let mut checked = 0;
    for row in std::fs::read_to_string(assets.join("SOURCES.md")).unwrap().lines() {
        let [_, name, _, size, ..] = row.split('|').map(str::trim).collect::<Vec<_>>()[..] else { continue };
        let Some(triangles) = size.strip_suffix(" tris") else { continue };
        let model = Model::load(assets.join(name.trim_matches('`'))).unwrap();
        checked += 1;
        assert_eq!(model.triangle_count().to_string(), triangles.replace(',', ""), "{name}");
        assert!(model.bounds().size().max_element() > 0.0, "{name}");
        super::damage::assert_consistent(&model);
    }
    assert_eq!(checked, files_under(&assets, &MODEL_ENDINGS).len());
}

#[test]
fn a_quantised_file_has_the_shape_of_its_original() {
    let Some(assets) = support::assets() else { return };
    let bounds = |name| Model::load(assets.join("gltf-tests/AnimatedMorphCube").join(name)).unwrap().bounds();
    let (plain, quantised) = (bounds("AnimatedMorphCube.glb"), bounds("glTF-Quantized/AnimatedMorphCube.gltf"));
    assert!(plain.min.abs_diff_eq(quantised.min, 1e-3) && plain.max.abs_diff_eq(quantised.max, 1e-3));
}

/// The world-space position and normal at each corner of each triangle.
fn world_triangles(model: &Model) -> Vec<[(DVec3, DVec3); 3]> {
    let mut corners = Vec::new();
    for instance in &model.instances {
        let (mesh, transform) = (&model.meshes[instance.mesh].mesh, instance.transform);
        let normal_transform = transform.matrix3.inverse().transpose();
        for (position, normal) in at_corners(mesh, &mesh.positions).into_iter().zip(at_corners(mesh, &mesh.normals)) {
            let position = transform.transform_point3(mesh.origin + position.as_dvec3());
            corners.push((position, (normal_transform * normal.as_dvec3()).normalize()));
        }
    }
    corners.as_chunks().0.to_vec()
}

#[test]
fn a_meshopt_file_has_the_triangles_of_its_original() {
    let Some(assets) = support::assets() else { return };
    let triangles = |name| world_triangles(&Model::load(assets.join("gltf-tests/OrientationTest").join(name)).unwrap());
    let mut packed = triangles("meshopt/OrientationTest.glb");
    // The file has 14 bits for a span of 10.7, and 8 for normals.
    let is_near = |a: (DVec3, DVec3), b: (DVec3, DVec3)| a.0.distance(b.0) < 1e-3 && a.1.distance(b.1) < 0.03;
    for plain in triangles("OrientationTest.glb") {
        let is_twin = |other: &[_; 3]| (0..3).any(|turn| (0..3).all(|at| is_near(plain[at], other[(at + turn) % 3])));
        packed.swap_remove(packed.iter().position(is_twin).unwrap_or_else(|| panic!("{plain:?} has no twin")));
    }
    assert!(packed.is_empty());
}

#[test]
fn the_draco_box_is_a_unit_cube_that_faces_out() {
    let Some(assets) = support::assets() else { return };
    let model = Model::load(assets.join("gltf-tests/Box/glTF-Draco/Box.gltf")).unwrap();
    assert_eq!(model.meshes[0].mesh.positions.len(), 24);
    let mut volume = 0.0;
    for corners @ [(a, _), (b, _), (c, _)] in world_triangles(&model) {
        let facing = (b - a).cross(c - a).normalize();
        for (position, normal) in corners {
            assert!(position.abs().abs_diff_eq(DVec3::splat(0.5), 1e-3) && normal.abs_diff_eq(facing, 0.01));
        }
        volume += a.dot(b.cross(c)) / 6.0;
    }
    assert!((volume - 1.0).abs() < 1e-3, "{volume}");
}

#[test]
fn every_image_that_a_file_names_is_found() {
    let Some(assets) = support::assets() else { return };
    let sources = std::fs::read_to_string(assets.join("SOURCES.md")).unwrap();
    let mut found = 0;
    for name in sources.lines().filter(|row| row.contains(" tris |")).filter_map(|row| row.split('`').nth(1)) {
        for entry in Model::load(assets.join(name)).unwrap().textures {
            let start = match &entry.texture.images[0].1 {
                ImageSource::File(path) => std::fs::read(path).unwrap(),
                ImageSource::PartOfFile(path, range) => std::fs::read(path).unwrap().split_off(range.start as usize),
                ImageSource::Encoded(bytes) => bytes.to_vec(),
                other => panic!("{other:?} was decoded"),
            };
            let signatures: [&[u8]; 4] = [b"\x89PNG", b"\xff\xd8", b"\xabKTX 20", b"RIFF"];
            assert!(signatures.iter().any(|signature| start.starts_with(signature)), "{name}: {}", entry.name);
            found += 1;
        }
    }
    assert!(found > 20, "{found}");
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
