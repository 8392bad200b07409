//! glTF's skins, morph targets and animations, and the scene files that play them.

use std::f32::consts::FRAC_1_SQRT_2;

use grainwork::glam::{DVec3, Vec3};
use grainwork::{Attachment, Model, Playback, Pose};
use serde_json::json;

use super::gltf_builder::{Gltf, U16};
use super::{Folder, assert_near, assert_refused, assert_warnings};
use crate::support::stage::with;

/// The triangle's last corner follows a joint at (0, 1, 0) that turns the other one by a right angle in 2 seconds, and
/// its second is shared by both. A second clip pushes the first corner along z.
pub fn figure() -> Gltf {
    let mut gltf = Gltf::triangle();
    let joints = gltf.accessor(U16, "VEC4", &[[0u16; 4], [0, 1, 0, 0], [1, 0, 0, 0]]);
    let weights = gltf.floats("VEC4", &[[0.2, 0.0, 0.0, 0.0], [3.0, 3.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    let bound = |y: f32| grainwork::glam::Mat4::from_translation(Vec3::Y * -y).to_cols_array();
    let matrices = gltf.floats("MAT4", &[bound(0.0), bound(1.0)]);
    let pushed = gltf.floats("VEC3", &[[0.0, 0.0, 1.0], [0.0; 3], [0.0; 3]]);
    let (times, shares) = (gltf.floats("SCALAR", &[[0.0], [2.0]]), gltf.floats("SCALAR", &[[0.0], [4.0]]));
    let turns = gltf.floats("VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]]);
    let clip = |name: &str, node: u32, path: &str, output: usize| {
        json!({"name": name, "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": times, "output": output}]})
    };
    let primitive = json!([{"attributes": {"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights}, "targets": [{"POSITION": pushed}]}]);
    // A skinned mesh ignores its own node's transform.
    let nodes = json!([{"mesh": 0, "skin": 0, "scale": [7, 7, 7]}, {"children": [2]}, {"name": "tip", "translation": [0, 1, 0]}]);
    gltf.with(&format!("/accessors/{joints}/normalized"), json!(false))
        .with("/meshes/0/primitives", primitive)
        .with("/nodes", nodes)
        .with("/scenes/0/nodes", json!([0, 1]))
        .with("/skins", json!([{"joints": [1, 2], "inverseBindMatrices": matrices}]))
        .with("/animations", json!([clip("bend", 2, "rotation", turns), clip("push", 0, "weights", shares)]))
}

/// Where the corners of the triangles of an actor's first part are.
fn corners(model: &Model, actor: usize, playback: Playback, seconds: f64) -> Vec<DVec3> {
    let actor = model.actors[actor];
    let armature = &model.armatures[actor.armature];
    let (pose, part) = (Pose::new(armature, &playback, seconds).unwrap(), &armature.parts()[0]);
    let instance = &model.instances[actor.first_instance + part.instance];
    let transform = match part.attachment {
        Attachment::Node(node, node_from_mesh) => actor.transform * pose.nodes()[node] * node_from_mesh,
        _ => instance.transform,
    };
    let mesh = model.meshes[instance.mesh].mesh.posed(pose.joints(part), pose.weights(part));
    let place = |at: Vec3| transform.transform_point3(mesh.origin + at.as_dvec3());
    super::at_corners(&mesh, &mesh.positions).into_iter().map(place).collect()
}

fn once(clip: usize) -> Playback {
    with(&Playback::looping(clip), |it| it.loops = false)
}

#[test]
fn joints_and_targets_move_vertices_by_weights_that_are_normalised() {
    let model = figure().load().unwrap();
    assert_warnings(&model, &[]);
    assert_eq!(model.actors[0].playback, Playback::looping(0));
    let root = f64::from(FRAC_1_SQRT_2);
    assert_near(corners(&model, 0, once(0), 0.0)[1], [1.0, 0.0, 0.0]);
    assert_near(corners(&model, 0, once(0), 9.0)[1], [1.0, 1.0, 0.0]);
    assert_near(corners(&model, 0, Playback::looping(0), 5.0)[1], [0.5 + root, 0.5, 0.0]);
    assert_near(corners(&model, 0, once(1), 0.5)[0], [0.0, 0.0, 1.0]);
    let preset = figure().with("/meshes/0/weights", json!([-2])).load().unwrap();
    assert_near(corners(&preset, 0, once(0), 0.0)[0], [0.0, 0.0, -2.0]);
    assert_near(preset.bounds().min, [0.0, 0.0, -2.0]);
}

#[test]
fn nodes_move_in_steps_in_lines_and_along_splines() {
    let moved = |interpolation: &str, values: &[f32]| {
        let mut gltf = Gltf::triangle();
        let times = gltf.floats("SCALAR", &[[1.0], [3.0]]);
        let values = gltf.floats("VEC3", &Vec::from_iter(values.iter().map(|&x| [x, 0.0, 0.0])));
        let clip = json!([{"channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
            "samplers": [{"input": times, "output": values, "interpolation": interpolation}]}]);
        let nodes = json!([{"mesh": 0, "translation": [10, 0, 0]}, {"children": [0]}]);
        let model =
            gltf.with("/nodes", nodes).with("/scenes/0/nodes", json!([1])).with("/animations", clip).load().unwrap();
        [0.0, 1.5, 2.0, 3.0, 4.0].map(|seconds| corners(&model, 0, once(0), seconds)[0].x - 10.0)
    };
    assert_eq!(moved("STEP", &[2.0, 6.0]), [2.0, 2.0, 2.0, 6.0, 6.0]);
    assert_eq!(moved("LINEAR", &[2.0, 6.0]), [2.0, 3.0, 4.0, 6.0, 6.0]);
    // At a quarter, Hermite's weights are 27/32, 9/64, 5/32 and -3/64, and the slopes count twice.
    assert_eq!(moved("CUBICSPLINE", &[99.0, 2.0, 4.0, -8.0, 6.0, 99.0]), [2.0, 4.5, 7.0, 6.0, 6.0]);
}

#[test]
fn a_bad_skin_or_animation_is_refused_at_its_place() {
    for (pointer, value, place, cause) in [
        ("/skins/0/joints", json!([1]), "mesh 0, primitive 0", "the joint index 1 of vertex 1 is out of range"),
        ("/skins/0/joints", json!([1, 9]), "node 0", "joint 1"),
        ("/skins/0/joints", json!([1, 2, 0]), "node 0", "3 joints, but 2 inverse bind matrices"),
        ("/nodes/2/children", json!([1]), "node 1", "cycle"),
        ("/animations/0/samplers/0/output", json!(4), "animation 0, channel 0", "VEC4"),
        (
            "/animations/0/samplers/0/interpolation",
            json!("CUBICSPLINE"),
            "animation 0, channel 0",
            "each of its 2 keys needs 12",
        ),
        ("/animations/1/channels/0/target/node", json!(3), "animation 1, channel 0", "nodes"),
    ] {
        assert_refused(figure().with(pointer, value).load(), place, cause);
    }
}

fn scene(keys: &str) -> grainwork::Result<Model> {
    let folder = Folder::new();
    folder.write("figure.glb", figure().glb());
    folder.load("scene.toml", format!("models.figure = 'figure.glb'\n[[instances]]\nmodel = 'figure'\n{keys}"))
}

#[test]
fn a_scene_gives_each_copy_its_clip_and_its_moment() {
    let played = |keys: &str| scene(keys).unwrap().actors[0].playback;
    assert_eq!([played(""), played("animation = 'push'"), played("animation = 1")], [0, 1, 1].map(Playback::looping));
    assert_eq!(played("animation = false").clip, None);
    let held = with(&once(0), |it| (it.start, it.speed) = (1.5, 0.0));
    assert_eq!(played("animation = { start = 1.5, speed = 0, loop = false }"), held);

    let crowd = scene("scale = 2\nrepeat = { count = [50, 1, 1], spacing = 3 }\nanimation.stagger = 2").unwrap();
    let mut starts = Vec::from_iter(crowd.actors.iter().map(|actor| actor.playback.start));
    starts.sort_by(f64::total_cmp);
    assert!(
        starts.len() == 50 && starts.is_sorted_by(|a, b| a < b) && starts[0] < 0.3 && (1.7..2.0).contains(&starts[49])
    );
    assert_near(corners(&crowd, 4, once(0), 2.0)[1], [14.0, 2.0, 0.0]);

    assert_refused(scene("animation = 'Bent'"), "line 4", "did you mean 'bend'?");
    assert_refused(scene("animation = 2"), "line 4", "there is no clip 2");
    assert_refused(scene("animation.sped = 2"), "line 4", "did you mean 'speed'?");
}
