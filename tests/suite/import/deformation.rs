//! What a scene file is told about its displacements and offsets, and how their lengths scale.

use grainwork::{Model, Result};

use super::assert_refused;
use super::texture_sets::download;

const WIND: &str = "offset = { maximum = 1, wind = true }";

/// A group of two parts, of which the second has the keys `part`. The keys of its `material` start on line 5.
fn plant(part: &str, material: &str) -> Result<Model> {
    let (folder, _) = download("color.png height.png");
    folder.write("leaf.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    let scene = format!(
        "models.leaf = 'leaf.obj'\ngroups.plant.instances = [{{ model = 'leaf' }}, {{ model = 'leaf', {part} }}]\n\
         instances = [{{ group = 'plant', material = 'a' }}]\n[materials.a]\n{material}"
    );
    folder.load("scene.toml", scene)
}

#[track_caller]
fn warns(part: &str, material: &str, words: &str) -> bool {
    plant(part, material).unwrap().warnings.iter().any(|warning| warning.contains(words))
}

#[test]
fn an_offset_without_parts_is_a_warning() {
    assert!(warns("scale = 2", "offset.maximum = 1", "the offset of 'a' moves nothing"));
    assert!(!warns("scale = 2", WIND, "moves nothing"));
    assert!(!warns(
        "scale = 2",
        "inherits = 'b'\noffset.wind = true\n[materials.b]\noffset.maximum = 1",
        "moves nothing"
    ));
}

#[test]
fn a_wrong_value_is_told_every_form_of_its_key() {
    assert_refused(plant("scale = 2", "displacement = nan"), "line 5", "true, false, a finite number or a table");
    assert_refused(plant("scale = 2", "parallax = 2"), "line 5", "true, false, the name of a mode or a table");
}

#[test]
fn wind_on_parts_with_different_origins_is_a_warning() {
    let words = "line 3: this places parts with different origins";
    assert!(warns("position = [0, 5, 0]", WIND, words));
    assert!(!warns("position = [0, 5, 0]", "offset = { maximum = 1, waves = true }", words));
    assert!(!warns("scale = 2", WIND, words));
    assert!(!warns("repeat = { count = [2, 1, 1], spacing = 3 }", WIND, words));
}

#[test]
fn scaling_a_deformation_equals_writing_its_lengths_larger() {
    let written = |length: u32, tiling: f32| {
        let keys = format!(
            "folder = 'set'\ndisplacement.fade = [{length}, inf]\n[materials.a.offset]\n\
             maximum = {length}\nfade = [{length}, {length}]\nfeature_size = {length}\n\
             wind = {{ sway = {length}, height = {length}, gust_size = {length}, flutter = {length}, flutter_size = {length} }}\n\
             waves = {{ amplitude = {length}, wavelength = {length}, speed = {length} }}\n\
             height = {{ map = {{ path = 'set/height.png', scale = {tiling} }}, scale = {length} }}"
        );
        plant("scale = 2", &keys).unwrap().materials.remove(0).material
    };
    let (mut scaled, larger) = (written(3, 1.0), written(12, 0.25));
    scaled.scale_deformation(4.0);
    assert_eq!((scaled.displacement, &scaled.offset), (larger.displacement, &larger.offset));
    scaled.scale_deformation(1e-9);
    assert_eq!(scaled.offset.unwrap().wind.unwrap().gust_size, 1e-3);
}
