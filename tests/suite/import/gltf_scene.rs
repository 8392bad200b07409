//! glTF's scenes, nodes, instancing, skins and cameras.

use grainwork::glam::{DVec3, Mat4, Vec3};
use grainwork::{Model, Projection};
use serde_json::json;

use super::gltf_builder::{Gltf, I16};
use super::{assert_near, assert_refused, assert_warnings};

/// Where an instance puts the unit point on X.
fn tip(model: &Model, instance: usize) -> DVec3 {
    model.instances[instance].transform.transform_point3(DVec3::X)
}

#[test]
fn the_default_scene_is_flattened_in_double_precision() {
    let nodes = json!([
        {"mesh": 0},
        {"translation": [5_000_000.01, 0, 0], "rotation": [0, 0, 0.707, 0.707], "scale": [2, 1, 1], "children": [2]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, 3, 1]},
    ]);
    let scenes = json!([{"nodes": [0]}, {"nodes": [1]}]);
    let gltf = Gltf::triangle().with("/nodes", nodes).with("/scenes", scenes).with("/scene", json!(1.0));
    let model = gltf.load().unwrap();
    assert_eq!(model.instances.len(), 1);
    assert_near(tip(&model, 0), [5_000_000.01, 4.0, 3.0]);

    let without_scenes = gltf.with("/scene", json!(null)).with("/scenes", json!([]));
    assert_eq!(without_scenes.load().unwrap().instances.len(), 2);
    assert_eq!(without_scenes.with("/nodes", json!([])).load().unwrap().instances.len(), 1);
}

#[test]
fn a_very_deep_chain_of_nodes_is_read() {
    let mut nodes: Vec<_> = (1..=50_000).map(|child| json!({"children": [child], "translation": [0, 1, 0]})).collect();
    nodes.push(json!({"mesh": 0}));
    assert_near(tip(&Gltf::triangle().with("/nodes", json!(nodes)).load().unwrap(), 0), [1.0, 50_000.0, 0.0]);
}

#[test]
fn instancing_applies_inside_the_node() {
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.floats("VEC3", &[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0]]),
        "ROTATION": gltf.accessor(I16, "VEC4", &[[0i16, 0, 0, 32767], [0, 0, 23170, 23170]]),
        "SCALE": gltf.floats("VEC3", &[[1.0; 3], [3.0; 3]]),
    });
    gltf.json["nodes"][0] =
        json!({"mesh": 0, "scale": [1, 1, 10], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let model = gltf.load().unwrap();
    assert_eq!(model.triangle_count(), 2);
    assert_near(tip(&model, 0), [1.0, 0.0, 10.0]);
    assert_near(tip(&model, 1), [0.0, 3.0, 20.0]);
    assert_refused(gltf.with("/accessors/3/count", json!(1)).load(), "node 0", "differ in length");
}

#[test]
fn a_skinned_mesh_follows_its_skeleton_and_not_its_node() {
    let mut gltf = Gltf::triangle();
    let matrices = gltf.floats("MAT4", &[Mat4::from_translation(Vec3::NEG_Y).to_cols_array()]);
    gltf.json["skins"] = json!([{"joints": [2], "inverseBindMatrices": matrices}]);
    gltf.json["nodes"] = json!([
        {"scale": [2, 2, 2], "children": [1, 2]},
        {"mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"translation": [0, 1, 0]},
    ]);
    assert_near(tip(&gltf.load().unwrap(), 0), [2.0, 0.0, 0.0]);
}

#[test]
fn cameras_are_placed_without_their_nodes_scale() {
    let cameras = json!([
        {"perspective": {"yfov": 0.5, "znear": 0.25}},
        {"orthographic": {"xmag": 3, "ymag": 1, "znear": 0, "zfar": 9}},
        {"perspective": {"yfov": 0, "znear": 1}},
    ]);
    let nodes = json!([
        {"mesh": 0, "scale": [2, 3, 4], "children": [1, 2, 3]},
        {"camera": 0, "translation": [1, 1, 1], "rotation": [0, 0.707, 0, 0.707]},
        {"camera": 1},
        {"camera": 2},
    ]);
    let model = Gltf::triangle().with("/cameras", cameras).with("/nodes", nodes).load().unwrap();
    let [first, second] = model.cameras[..] else { panic!("{:?}", model.cameras) };
    assert_near(first.position, [2.0, 3.0, 4.0]);
    assert_near(first.forward(), [-1.0, 0.0, 0.0]);
    assert_eq!((first.projection, first.near), (Projection::Perspective(0.5f64.to_degrees()), Some(0.25)));
    assert_eq!(second.projection, Projection::Orthographic(6.0));
    assert_warnings(&model, &["camera of node 3"]);
}

#[test]
fn bad_graphs_are_refused_with_place_and_cause() {
    let with_nodes = |nodes| Gltf::triangle().with("/nodes", nodes).load();
    assert_refused(with_nodes(json!([{"children": [1]}, {"mesh": 0, "children": [0]}])), "node 0", "cycle");
    assert_refused(with_nodes(json!([{"children": [7]}])), "node 0", "index 7 is out of range");
    assert_refused(with_nodes(json!([{"mesh": 1}])), "node 0", "'meshes' has 1");
    assert_refused(with_nodes(json!([])), "scene 0", "'nodes' has 0");
    assert_refused(with_nodes(json!([{}])), "whole file", "no triangles");
    let huge = json!([{"scale": [1e200, 1, 1], "children": [1]}, {"scale": [1e200, 1, 1], "mesh": 0}]);
    assert_refused(with_nodes(huge), "node 1", "not finite");

    let mut doubling: Vec<_> = (1..=64).map(|child| json!({"children": [child, child]})).collect();
    doubling.push(json!({"mesh": 0}));
    assert_refused(with_nodes(json!(doubling)), "node 64", "reached twice");

    let mut gltf = Gltf::triangle();
    let attributes = json!({"TRANSLATION": gltf.floats("VEC3", &[[0.0; 3]; 1 << 14])});
    let node = json!({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    let crowd = gltf.with("/scenes", json!([])).with("/nodes", json!(vec![node; 2000]));
    assert_refused(crowd.load(), "node 1024", "16777216 instances");
}
