//! glTF with meshopt and Draco compression.

use grainwork::glam::{DVec3, Vec2, Vec3};
use serde_json::json;

use super::gltf_builder::{F32, Gltf, I8, I16, U8, U16};
use super::{assert_near, assert_refused, at_corners};

const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.5, 0.0, 0.0], [0.0, -2.25, 0.0]];

/// Moves a view to buffer 1, which has no data, and gives it `compressed` in buffer 0 instead.
fn compress(gltf: &mut Gltf, view: usize, compressed: &[u8], mode: &str, filter: &str) {
    let (length, count) = (&gltf.json["bufferViews"][view]["byteLength"], &gltf.json["accessors"][view]["count"]);
    let packed = json!({
        "buffer": 0, "byteOffset": gltf.buffer.len(), "byteLength": compressed.len(), "count": count,
        "byteStride": length.as_u64().unwrap() / count.as_u64().unwrap(), "mode": mode, "filter": filter,
    });
    let name = if filter == "COLOR" { "KHR_meshopt_compression" } else { "EXT_meshopt_compression" };
    gltf.json["bufferViews"][view] =
        json!({"buffer": 1, "byteLength": length, "byteStride": packed["byteStride"], "extensions": {name: packed}});
    gltf.buffer.extend(compressed);
    gltf.json["buffers"] = json!([{"byteLength": gltf.buffer.len()}, {"byteLength": 1000}]);
}

/// Adds an accessor whose elements exist only in compressed form.
fn filtered<T: bytemuck::Pod>(gltf: &mut Gltf, component: u32, shape: &str, elements: &[T], filter: &str) -> usize {
    let index = gltf.accessor(component, shape, &vec![T::zeroed(); elements.len()]);
    compress(gltf, index, &meshopt::encode_vertex_buffer(elements).unwrap(), "ATTRIBUTES", filter);
    index
}

/// A triangle with every filter, which one instance turns a quarter about Z. View 5 holds the indices.
pub fn meshopt_triangle(index_mode: &str) -> Gltf {
    let mut gltf = Gltf::triangle();
    let positions = meshopt::encode_filter_exp(&CORNERS, 16, meshopt::EncodeExpMode::Separate);
    let normals = meshopt::encode_filter_oct::<i8>(&[[0.6, 0.0, -0.8, 0.0]; 3], 8);
    let colors = meshopt::encode_filter_color::<i16>(&[[1.0, 0.0, 0.214, 1.0]; 3], 16);
    let rotations = meshopt::encode_filter_quat(&[[0.0, 0.0, 0.5f32.sqrt(), 0.5f32.sqrt()]], 16);
    let attributes = json!({
        "POSITION": filtered(&mut gltf, F32, "VEC3", &positions, "EXPONENTIAL"),
        "NORMAL": filtered(&mut gltf, I8, "VEC3", &normals, "OCTAHEDRAL"),
        "COLOR_0": filtered(&mut gltf, U16, "VEC4", &colors, "COLOR"),
    });
    let instancing = json!({"attributes": {"ROTATION": filtered(&mut gltf, I16, "VEC4", &rotations, "QUATERNION")}});
    let indices = gltf.accessor(U16, "SCALAR", &[0u16; 3]);
    let encode = if index_mode == "INDICES" { meshopt::encode_index_sequence } else { meshopt::encode_index_buffer };
    compress(&mut gltf, indices, &encode(&[0, 2, 1], 3).unwrap(), index_mode, "NONE");
    gltf.with("/meshes/0/primitives", json!([{"attributes": attributes, "indices": indices}]))
        .with("/nodes/0/extensions", json!({"EXT_mesh_gpu_instancing": instancing}))
        .with("/extensionsRequired", json!(["EXT_meshopt_compression", "KHR_meshopt_compression"]))
}

#[test]
fn every_meshopt_mode_and_filter_gives_back_what_was_encoded() {
    for mode in ["TRIANGLES", "INDICES"] {
        let model = meshopt_triangle(mode).load().unwrap();
        let mesh = &model.meshes[0].mesh;
        assert_eq!(at_corners(mesh, &mesh.positions), [0, 2, 1].map(|at| Vec3::from(CORNERS[at])));
        assert!(mesh.normals[2].abs_diff_eq(Vec3::new(0.6, 0.0, -0.8), 0.02), "{}", mesh.normals[2]);
        assert!(matches!(mesh.colors[2], [255, 0, 127 | 128, 255]), "{:?}", mesh.colors);
        assert!(model.instances[0].transform.transform_point3(DVec3::X).abs_diff_eq(DVec3::Y, 1e-4));
    }
}

#[test]
fn bad_meshopt_views_are_refused_before_the_decoder_sees_them() {
    let cases = [
        (1, "byteStride", json!(6), "ATTRIBUTES has no stride of 6"),
        (1, "byteStride", json!(260), "ATTRIBUTES has no stride of 260"),
        (1, "byteStride", json!(0), "ATTRIBUTES has no stride of 0"),
        (1, "filter", json!("OCTAHEDRAL"), "OCTAHEDRAL has no stride of 12"),
        (2, "filter", json!("QUATERNION"), "QUATERNION has no stride of 4"),
        (1, "filter", json!("SMOOTH"), "not a meshopt filter"),
        (1, "mode", json!("POINTS"), "not a meshopt mode"),
        (1, "count", json!(5000), "does not hold 5000 elements"),
        (1, "byteLength", json!(1e9), "runs past"),
        (1, "byteLength", json!(0), "damaged"),
        (5, "count", json!(4), "whole triangles"),
        (5, "byteStride", json!(1), "TRIANGLES has no stride of 1"),
        (5, "filter", json!("EXPONENTIAL"), "indices cannot have"),
    ];
    let with = |view: usize, key: &str, value| {
        meshopt_triangle("TRIANGLES")
            .with(&format!("/bufferViews/{view}/extensions/EXT_meshopt_compression/{key}"), value)
            .load()
    };
    for (view, key, value, cause) in cases {
        assert_refused(with(view, key, value), &format!("buffer view {view}"), cause);
    }
    assert_refused(with(1, "count", json!(1e8)), "buffers", "would unpack to");
    assert_refused(with(1, "count", json!(1e30)), "buffers", "would unpack to");
    assert_refused(with(1, "count", json!(2)), "buffer view 1", "does not hold 2 elements");
}

/// A triangle in Draco's plainest form, written by hand: 16-bit positions, and UVs that glTF normalises.
pub fn draco_triangle() -> Gltf {
    let header = b"DRACO\x02\x02\x01\x00\x00\x00";
    // Counts of faces and points, "not compressed", and the corners.
    let faces = [1, 3, 1, 0, 2, 1];
    // One decoder of two attributes. Each has a kind, a type, a width, "not normalised" and an id. Both are raw.
    let attributes = [1, 2, 0, 3, 3, 0, 7, 3, 2, 2, 0, 4, 0, 0];
    let positions: [i16; 9] = [0, 0, 0, 300, 0, 0, 0, -2, 0];
    let uvs = [0, 0, 255, 0, 0, 51];
    let mut gltf = Gltf::triangle();
    let view = gltf.accessor(
        U8,
        "SCALAR",
        &[header, &faces[..], &attributes, bytemuck::cast_slice(&positions), &uvs].concat(),
    );
    let accessors = json!([
        {"componentType": I16, "type": "VEC3", "count": 3},
        {"componentType": U8, "type": "VEC2", "count": 3, "normalized": true},
        {"componentType": U16, "type": "SCALAR", "count": 3},
    ]);
    let draco = json!({"bufferView": view, "attributes": {"POSITION": 7, "TEXCOORD_0": 4}});
    let primitive = json!({
        "attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2,
        "extensions": {"KHR_draco_mesh_compression": draco},
    });
    gltf.with("/accessors", accessors).with("/meshes/0/primitives", json!([primitive]))
}

#[test]
fn draco_attributes_are_quantised_and_normalised_as_their_accessors_say() {
    let mesh = draco_triangle().load().unwrap().meshes.remove(0).mesh;
    assert_eq!(at_corners(&mesh, &mesh.positions), [Vec3::ZERO, Vec3::Y * -2.0, Vec3::X * 300.0]);
    assert_eq!(at_corners(&mesh, &mesh.uvs[0]), [Vec2::ZERO, Vec2::Y * 0.2, Vec2::X]);
    assert_near(mesh.origin, [0.0; 3]);
}

#[test]
fn bad_draco_data_is_refused_with_place_and_cause() {
    let draco = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
    let cases = [
        (format!("{draco}/bufferView"), json!(0), "damaged"),
        (format!("{draco}/bufferView"), json!(2), "out of range"),
        (format!("{draco}/attributes/POSITION"), json!(0), "no attribute 0 for POSITION"),
        ("/bufferViews/1/byteLength".into(), json!(40), "damaged"),
        ("/accessors".into(), json!([]), "unlike its accessors"),
    ];
    for (pointer, value, cause) in cases {
        assert_refused(draco_triangle().with(&pointer, value).load(), "mesh 0, primitive 0", cause);
    }
    assert_refused(draco_triangle().with("/accessors/0/count", json!(1e9)).load(), "buffers", "would unpack to");
}
