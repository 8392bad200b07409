//! glTF's buffers, accessors, primitives and materials.

use base64::Engine;
use grainwork::glam::{Vec2, Vec3};
use grainwork::{Mesh, MissingNormals};
use serde_json::json;

use super::gltf_builder::{Gltf, I8, I16, U8, U16};
use super::{Folder, areas, assert_refused, assert_warnings, at_corners, load};

fn mesh(gltf: &Gltf) -> Mesh {
    gltf.load().unwrap().meshes.remove(0).mesh
}

/// Two primitives that between them use every kind of accessor.
pub fn detailed() -> Gltf {
    let mut gltf = Gltf::triangle();
    let positions = gltf.accessor(I16, "VEC3", &[[-5i16, 0, 0, 9], [5, 0, 0, 9], [0, 300, 0, 9]]);
    gltf.json["accessors"][positions]["normalized"] = json!(false);
    let normals = gltf.accessor(I8, "VEC3", &[[127i8, 0, 0, 9], [0, -128, 0, 9], [0, 0, -127, 9]]);
    gltf.json["bufferViews"][positions]["byteStride"] = json!(8);
    gltf.json["bufferViews"][normals]["byteStride"] = json!(4);
    let attributes = json!({
        "POSITION": positions,
        "NORMAL": normals,
        "TEXCOORD_0": gltf.accessor(U16, "VEC2", &[[0u16, 65535]; 3]),
        "TEXCOORD_1": gltf.floats("VEC2", &[[2.0, 0.25]; 3]),
        "COLOR_0": gltf.floats("VEC4", &[[1.0, 0.5, 0.0, 0.5]; 3]),
    });
    let indices = gltf.accessor(U8, "SCALAR", &[2u8, 0, 1]);
    let (changed, value) = (gltf.accessor(U16, "SCALAR", &[2u16]), gltf.floats("VEC3", &[[0.0, 7.0, 0.0]]));
    gltf.json["accessors"][0]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": changed, "componentType": U16}, "values": {"bufferView": value}});
    gltf.json["meshes"][0]["primitives"] =
        json!([{"attributes": {"POSITION": 0}}, {"attributes": attributes, "indices": indices, "material": 0}]);
    gltf.json["materials"] = json!([{
        "name": "lamp", "doubleSided": true, "emissiveFactor": [1, 0, 0.5],
        "pbrMetallicRoughness": {"baseColorFactor": [0.25, 0.5, 1.01, 1], "metallicFactor": 0, "roughnessFactor": 0.5},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }]);
    gltf.with("/extensionsRequired", json!(["KHR_mesh_quantization"]))
}

#[test]
fn primitives_merge_into_one_mesh_whatever_their_accessors() {
    let mesh = mesh(&detailed());
    let quantised = [Vec3::X * -5.0, Vec3::X * 5.0, Vec3::Y * 300.0];
    assert_eq!(mesh.positions, [[Vec3::ZERO, Vec3::X, Vec3::Y * 7.0], quantised].concat());
    assert_eq!(mesh.normals, [[Vec3::ZERO; 3], [Vec3::X, Vec3::NEG_Y, Vec3::NEG_Z]].concat());
    assert_eq!(mesh.uvs, [Vec2::Y, Vec2::new(2.0, 0.25)].map(|uv| [[Vec2::ZERO; 3], [uv; 3]].concat()));
    assert_eq!(mesh.colors, [[[255; 4]; 3], [[255, 188, 0, 128]; 3]].concat());
    assert_eq!(mesh.triangles, [[0, 1, 2], [5, 3, 4]]);
    assert_eq!((&mesh.material_slots[..], mesh.missing_normals), (&[0, 1][..], MissingNormals::Flat));
}

#[test]
fn materials_have_their_factors_or_gltf_defaults() {
    let model = detailed().load().unwrap();
    let factors = |slot: usize| {
        let found = &model.materials[model.meshes[0].materials[slot]].material;
        (found.base_color, found.metallic, found.roughness, found.emissive, found.double_sided)
    };
    assert_eq!(factors(0), (Vec3::ONE, 1.0, 1.0, Vec3::ZERO, false));
    assert_eq!(factors(1), (Vec3::new(0.25, 0.5, 1.0), 0.0, 0.5, Vec3::new(4.0, 0.0, 2.0), true));
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, order) in [(5, [0u16, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut gltf = Gltf::triangle();
        let square = gltf.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        let indices = gltf.accessor(U16, "SCALAR", &order);
        gltf.json["meshes"][0]["primitives"][0] =
            json!({"attributes": {"POSITION": square}, "indices": indices, "mode": mode});
        assert_eq!(areas(&mesh(&gltf)), [Vec3::Z / 2.0; 2]);
    }
}

#[test]
fn a_primitive_takes_only_its_part_of_shared_vertices() {
    let mut gltf = Gltf::triangle();
    let positions = gltf.floats("VEC3", &(0..100).map(|at| [at as f32, 0.0, 0.0]).collect::<Vec<_>>());
    let indices = gltf.accessor(U8, "SCALAR", &[90u8, 7, 30]);
    gltf.json["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": positions}, "indices": indices});
    let mesh = mesh(&gltf);
    assert_eq!(mesh.positions.len(), 3);
    assert_eq!(at_corners(&mesh, &mesh.positions), [90.0, 7.0, 30.0].map(|x| Vec3::X * x));
}

#[test]
fn morph_weights_come_from_the_node_or_else_the_mesh() {
    let mut gltf = Gltf::triangle();
    let target = gltf.floats("VEC3", &[[0.0, 0.0, 4.0]; 3]);
    gltf.json["meshes"][0]["primitives"][0]["targets"] = json!([{"POSITION": target}]);
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.json["nodes"] = json!([{"mesh": 0, "children": [1, 2]}, {"mesh": 0, "weights": [1]}, {"mesh": 0}]);
    let model = gltf.load().unwrap();
    let (armature, mesh) = (&model.armatures[0], &model.meshes[0].mesh);
    let pose = grainwork::Pose::new(armature, &Default::default(), 0.0).unwrap();
    let heights = armature.parts().iter().map(|part| mesh.posed(&[], pose.weights(part)).positions[0].z);
    assert_eq!((heights.collect::<Vec<_>>(), model.meshes.len()), (vec![2.0, 4.0, 2.0], 1));
}

#[test]
fn buffers_come_from_data_uris_and_files() {
    let (folder, gltf) = (Folder::new(), detailed());
    folder.write("my data/bück.bin", &gltf.buffer);
    let text = |uri: &str| format!("\u{feff}{:#}", gltf.with("/buffers/0/uri", json!(uri)).json);
    let data = base64::engine::general_purpose::STANDARD.encode(&gltf.buffer);
    for uri in ["my%20data/b%C3%BCck.bin", "my data\\bück.BIN", &format!("data:application/gltf-buffer;base64,{data}")]
    {
        assert_eq!(folder.load("a.gltf", text(uri)).unwrap().meshes[0].mesh, mesh(&gltf));
    }
    assert_refused(folder.load("a.gltf", text("gone.bin")), "buffer 0", "gone.bin");
    assert_refused(folder.load("a.gltf", text("data:;base64,*")), "buffer 0", "base64");
    assert_refused(folder.load("a.gltf", text("file:///a.bin")), "buffer 0", "only paths and data URIs");
}

#[test]
fn what_is_ignored_gives_one_warning_each() {
    let primitives = [(4, 0), (4, 1)]
        .map(|(mode, material)| json!({"attributes": {"POSITION": 0}, "mode": mode, "material": material}));
    let gltf = Gltf::triangle()
        .with("/meshes/0/primitives", json!(primitives))
        .with("/materials", json!([{"alphaMode": "BLEND"}, {"alphaMode": "MASK"}]))
        .with("/extensionsUsed", json!(["KHR_materials_sheen", "KHR_mesh_quantization"]));
    let model = gltf.load().unwrap();
    assert_warnings(&model, &["ignored: KHR_materials_sheen"]);
    assert_eq!(model.triangle_count(), 2);
}

#[test]
fn bad_files_are_refused_with_place_and_cause() {
    let cases = [
        ("/extensionsRequired", json!(["EXT_texture_avif"]), "extensionsRequired", "EXT_texture_avif"),
        ("/asset/version", json!("1.0"), "asset", "glTF 1.0"),
        ("/buffers/0/byteLength", json!(1e12), "buffer 0", "claims 1000000000000 bytes"),
        ("/bufferViews/1/byteOffset", json!(1e30), "node 0", "buffer view 1 runs past"),
        ("/bufferViews/1/byteStride", json!(4), "node 0", "stride of 4"),
        ("/accessors/1/count", json!(1e18), "node 0", "mesh 0, primitive 1: accessor 1: it claims"),
        ("/accessors/2/count", json!(2), "node 0", "NORMAL has 2 elements"),
        ("/accessors/1/type", json!("VEC2"), "node 0", "it is VEC2, not VEC3"),
        ("/accessors/6/count", json!(2), "node 0", "whole triangles"),
        ("/accessors/6/componentType", json!(I8), "node 0", "not unsigned"),
        ("/accessors/6/bufferView", json!(2), "mesh 0, primitive 1", "index 127 is out of range"),
        ("/accessors/0/sparse/indices/bufferView", json!(1), "node 0", "sparse indices"),
        ("/meshes/0/primitives/1/material", json!(1), "node 0", "'materials' has 1"),
        ("/meshes/0/primitives/1/indices", json!(99), "node 0", "index 99 is out of range"),
    ];
    for (pointer, value, place, cause) in cases {
        assert_refused(detailed().with(pointer, value).load(), place, cause);
    }
    assert_refused(load("a.gltf", "{\n\"asset\": {"), "line 2, column 10", "cut off");
    assert_refused(load("a.gltf", r#"{"nodes": {"a": {}}, "asset": {"version": "1.0"}}"#), "asset", "glTF 1.0");
    assert_refused(load("a.glb", &detailed().glb()[..100]), "header", "cut off");
}

#[test]
fn a_small_file_cannot_claim_a_huge_mesh() {
    let mut gltf = Gltf::triangle();
    let zeros = gltf.with("/accessors/0/bufferView", json!(null)).with("/accessors/0/count", json!(3e9));
    assert_refused(zeros.load(), "node 0", "no buffer view");

    let indices = gltf.accessor(U8, "SCALAR", &[0u8; 300_000]);
    let primitives = vec![json!({"attributes": {"POSITION": 0}, "indices": indices}); 10_000];
    assert_refused(gltf.with("/meshes/0/primitives", json!(primitives)).load(), "node 0", "would unpack");
}
