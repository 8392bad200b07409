//! Files that are missing, of the wrong kind, cut off or corrupted, in every format.

use grainwork::{Error, Model};

use super::{Folder, assert_refused, fbx, gltf_animation, gltf_compression, gltf_geometry, load, obj, ply, stl};

const NAMES: [&str; 7] = ["a.ply", "a.obj", "a.stl", "a.gltf", "a.glb", "a.fbx", "a.toml"];

/// Requires everything that the baker and the renderer take for granted in a model.
pub fn assert_consistent(model: &Model) {
    for entry in &model.meshes {
        let (mesh, count) = (&entry.mesh, entry.mesh.positions.len());
        assert!(mesh.origin.is_finite() && !mesh.triangles.is_empty());
        assert!(mesh.triangles.as_flattened().iter().all(|&vertex| (vertex as usize) < count));
        let streams =
            [mesh.normals.len(), mesh.tangents.len(), mesh.colors.len(), mesh.uvs[0].len(), mesh.uvs[1].len()];
        assert!(streams.iter().all(|length| [0, count].contains(length)));
        assert!([0, mesh.triangles.len()].contains(&mesh.material_slots.len()));
        assert!(mesh.material_slots.iter().chain(&[0]).all(|&slot| usize::from(slot) < entry.materials.len()));
        assert!(entry.materials.iter().all(|&material| material < model.materials.len()));
    }
    assert!(model.instances.iter().all(|it| it.mesh < model.meshes.len() && it.transform.is_finite()));
    model.materials.iter().for_each(|material| material.material.check().unwrap());
    let mut is_named = vec![false; model.textures.len()];
    for entry in &model.materials {
        entry.material.with_textures(|&texture| Some(std::mem::replace(&mut is_named[texture], true)));
    }
    assert!(!is_named.contains(&false));
    model.cameras.iter().for_each(|camera| camera.check().unwrap());
    model.settings.check().unwrap();
    let bounds = model.bounds();
    assert!(!bounds.min.is_nan() && !bounds.max.is_nan());
}

#[test]
fn what_is_not_a_model_is_named_for_what_it_is() {
    let folder = Folder::new();
    for name in NAMES {
        let missing = folder.0.path().join(name);
        assert!(matches!(Model::load(&missing), Err(Error::Io { path, .. }) if path == missing));
        std::fs::create_dir(&missing).unwrap();
        assert!(Model::load(&missing).unwrap_err().to_string().contains("is a directory"));

        assert_refused(load(name, ""), "byte 0", "empty");
        assert_refused(load(name, "version https://git-lfs.github.com/spec/v1\nsize 9\n"), "line 1", "git lfs pull");
        let utf_16: Vec<u8> = "\u{feff}solid a\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_refused(load(name, utf_16), "line 1", "UTF-16");
        assert!(load(name, "<!DOCTYPE html>\n<p>Not found</p>\n").unwrap_err().to_string().contains(name));
    }
    assert_refused(load("a.blend", "BLENDER"), "name", ".ply, .obj");
}

/// Each with its name, and whether its format can tell wherever it was cut off.
fn samples() -> Vec<(&'static str, Vec<u8>, bool)> {
    let pentagon = "5B 0i 1i 2i 3i 1i";
    vec![
        ("a.ply", ply::square(ply::ENCODINGS[0], pentagon), false),
        ("a.ply", ply::square(ply::ENCODINGS[1], pentagon), true),
        ("a.ply", ply::square(ply::ENCODINGS[2], pentagon), true),
        ("a.obj", format!("{}f 1 3 2 4 2 3\nl 1/1 2 3\np 4\n", obj::DETAILED).into(), false),
        ("a.stl", stl::ascii(2).into(), false),
        ("a.stl", stl::binary(2, 2), true),
        ("a.glb", gltf_geometry::detailed().glb(), true),
        ("a.glb", gltf_compression::meshopt_triangle("TRIANGLES").glb(), true),
        ("a.glb", gltf_compression::draco_triangle().glb(), true),
        ("a.glb", gltf_animation::figure().glb(), true),
        ("a.fbx", fbx::small().ascii().into(), false),
        ("a.fbx", fbx::small().binary(), false),
        ("a.toml", crate::scene_file::EVERY_KEY.into(), false),
    ]
}

#[test]
fn a_file_cut_off_at_any_byte_is_refused_or_consistent() {
    let folder = crate::scene_file::folder();
    for (name, bytes, always_noticed) in samples() {
        assert_consistent(&folder.load(name, &bytes).unwrap());
        for length in 0..bytes.len() {
            if let Ok(model) = folder.load(name, &bytes[..length]) {
                assert!(!always_noticed, "{name} was read from {length} of its {} bytes", bytes.len());
                assert_consistent(&model);
            }
        }
    }
}

#[test]
fn a_file_with_any_byte_changed_is_refused_or_consistent() {
    let folder = crate::scene_file::folder();
    for (name, bytes, _) in samples() {
        for (at, &byte) in bytes.iter().enumerate() {
            for replacement in [byte ^ 1, 0xff, b'9', b'-'] {
                let mut changed = bytes.clone();
                changed[at] = replacement;
                folder.load(name, changed).iter().for_each(assert_consistent);
            }
        }
    }
}
