//! Inputs with several instances, and with cameras and settings of their own.

use grainwork::glam::UVec2;
use serde_json::json;

use super::workshop::{CHECKED, Workshop};

/// Two squares side by side, from x = -1 to 7. Only the first is near enough to the camera to be drawn.
const PAIR: &str = r#"
models = { square = "square.obj" }
instances = [{ model = "square" }, { model = "square", position = [6, 0, 0], draw_distance = 16 }]
camera = { eye = [0, 0, 20], ortho = 16 }
render = { size = [64, 32], show = "depth" }
"#;

#[test]
fn options_override_a_scene_file_one_by_one() {
    let workshop = Workshop::new();
    workshop.write("pair.toml", PAIR);
    let own = workshop.render("out.exr", "pair.toml");
    assert_eq!(own.covered_box(), (UVec2::new(28, 12), UVec2::new(36, 20)));
    assert!((own.at(32, 16)[0] - 20.0).abs() < 1e-3);

    let larger = workshop.render("out.exr", "pair.toml --size 128x32");
    assert_eq!(larger.covered_box(), (UVec2::new(56, 8), UVec2::new(72, 24)));
    let nearer = workshop.render("out.exr", "pair.toml --eye 0,0,5 --target 0,0,0");
    assert_eq!(nearer.covered_box(), (UVec2::new(28, 12), UVec2::new(60, 20)));
    let normals = workshop.render("out.exr", "pair.toml --show normal --ortho 8");
    assert_eq!(normals.covered_box(), (UVec2::new(24, 8), UVec2::new(40, 24)));
    assert!((normals.at(32, 16)[0] - 0.5).abs() < 0.01);
}

#[test]
fn a_grid_scales_all_instances_and_their_draw_distances_together() {
    let workshop = Workshop::new();
    workshop.write("pair.toml", PAIR);
    let from = |distance: f64| {
        let arguments = format!("pair.toml --grid 1 --ortho 2 --eye 0,0,{distance} --target 0,0,0");
        workshop.render("out.exr", &arguments).covered_box()
    };
    assert_eq!(from(1.0), (UVec2::new(16, 12), UVec2::new(48, 20)));
    assert_eq!(from(3.0), (UVec2::new(16, 12), UVec2::new(24, 20)));
    let figures = workshop.run(&format!("bench pair.toml --grid 5 --frames 1 --json {CHECKED}")).json();
    assert_eq!(figures["geometry"]["instances"], 50);
}

#[test]
fn one_undrawable_mesh_among_others_is_a_warning() {
    let workshop = Workshop::new();
    workshop.write("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n");
    let scene = r#"
        models = { square = "square.obj", line = "line.obj" }
        instances = [{ model = "line" }, { model = "square" }]
    "#;
    workshop.write("both.toml", scene);
    let run = workshop.run(&format!("render both.toml -o out.png --size 48x48 --show normal {CHECKED}")).succeeded();
    assert!(run.stderr.contains("line.obj") && run.stderr.contains("is left out"), "{}", run.stderr);
    workshop.image("out.png").assert_framed("the square");
}

#[test]
fn each_camera_of_a_model_can_be_chosen() {
    let workshop = Workshop::new();
    let corners: [f32; 9] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 0.0, 1.0, 0.0];
    workshop.write("corners.bin", corners.map(f32::to_le_bytes).concat());
    let model = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "corners.bin", "byteLength": 36 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0],
        }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "cameras": [{ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }],
        "nodes": [{ "mesh": 0 }, { "camera": 0, "translation": [0, 0, 3] }, { "camera": 0, "translation": [0, 0, 7] }],
        "scenes": [{ "nodes": [0, 1, 2] }],
    });
    workshop.write("model.gltf", model.to_string());
    for (options, distance) in [("", 3.0), ("--camera 1", 7.0)] {
        let image = workshop.render("out.exr", &format!("model.gltf --size 32x32 --show depth {options}"));
        assert!((image.at(16, 16)[0] - distance).abs() < 1e-3, "{options}");
    }
}

#[test]
fn a_grid_scales_offsets_with_the_input() {
    let workshop = Workshop::new();
    let covered = |half: f64, sway: f64| {
        let scene = format!(
            "models.a = 'square.obj'\ninstances = [{{ model = 'a', material = 'b', scale = {half} }}]\n\
             materials.b.offset = {{ maximum = {half}, wind = {{ sway = {sway}, height = {half} }} }}"
        );
        workshop.write("windy.toml", scene);
        let view = "--ortho 2 --eye 0,0,3 --target 0,0,0 --size 128x128 --show depth";
        workshop.render("out.exr", &format!("windy.toml --grid 1 {view}")).covered_box()
    };
    let bent = covered(0.5, 0.5);
    assert_ne!(bent, covered(0.5, 0.0));
    assert_eq!(bent, covered(4.0, 4.0));
}
