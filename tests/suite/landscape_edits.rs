//! The files in which a landscape's edits are saved.

use std::fs;
use std::path::Path;

use grainwork::glam::{DVec2, UVec2};
use grainwork::{Model, ModelLandscape, Result};

use crate::import::assert_warnings;
use crate::scene_landscapes::{HEAD, folder};
use crate::support::heightmaps::{png8, png16};

fn scene_with(keys: &str) -> String {
    format!("{HEAD}layers = [{{ material = 'soil' }}, {{ material = 'rock', {keys} }}]")
}

fn first_landscape(scene: &Path) -> ModelLandscape {
    Model::load(scene).unwrap().landscapes.remove(0)
}

/// Each changes the first sample, and saves.
fn raise(named: &mut ModelLandscape, height: f32) -> Result<usize> {
    named.landscape.heights.set(UVec2::ZERO, height);
    named.files.as_ref().unwrap().save(&named.landscape).map(|files| files.len())
}

fn paint(named: &mut ModelLandscape, weight: u8) -> Result<usize> {
    let mut weights = named.landscape.weights_of(1).unwrap();
    weights.set(UVec2::ZERO, weight);
    named.landscape.layers[1].weights = Some(weights);
    named.files.as_ref().unwrap().save(&named.landscape).map(|files| files.len())
}

#[test]
fn saved_edits_come_back_exactly_and_spare_the_sources() {
    let layers = "layers = [{ material = 'soil' }, { material = 'rock', weights = 'half.png' }, { material = 'rock' }]";
    let folder = folder();
    let scene = folder.write("scene.toml", format!("{HEAD}{layers}"));
    let sources = || ["land.png", "half.png"].map(|name| fs::read(scene.with_file_name(name)).unwrap());
    let (before, loaded) = (sources(), Model::load(&scene).unwrap().landscapes.remove(0));
    let (files, mut edited) = (loaded.files.unwrap(), loaded.landscape.clone());
    assert!(files.save(&edited).unwrap().is_empty());

    edited.heights.set(UVec2::new(64, 7), -9999.0);
    edited.heights.set(UVec2::new(3, 64), 0.123_456_7);
    let mut weights = edited.weights_of(2).unwrap();
    assert_eq!(weights.size(), UVec2::splat(1025), "another layer's coarse map does not make paint coarse");
    weights.set(UVec2::ONE, 77);
    edited.layers[2].weights = Some(weights);
    let expected = ["scene.land.heights.exr", "scene.land.rock-2.paint.png"].map(|name| scene.with_file_name(name));
    assert_eq!(files.save(&edited).unwrap(), expected);
    assert!(files.save(&edited).unwrap().is_empty());
    let again = Model::load(&scene).unwrap();
    let found = &again.landscapes[0].landscape;
    assert!(found.heights.values().eq(edited.heights.values()));
    assert!(found.weights_of(2).unwrap().values().eq(edited.weights_of(2).unwrap().values()));
    assert_eq!((found.origin, found.size, &found.layers[1]), (edited.origin, edited.size, &edited.layers[1]));
    assert_warnings(&again, &[]);

    // An edit that is taken back is saved too.
    assert_eq!(files.save(&loaded.landscape).unwrap(), expected);
    assert_eq!(Model::load(&scene).unwrap().landscapes[0].landscape.heights, loaded.landscape.heights);
    assert_eq!(sources(), before);
    edited.layers.pop();
    assert!(files.save(&edited).is_err());
}

#[test]
fn paint_stays_as_a_layer_gains_or_loses_its_rules() {
    let rules = ["size = 2", "slope = [30, 90]"];
    for (before, after, on_the_slope) in [(rules[0], rules[1], 1.0), (rules[1], rules[0], 0.0)] {
        let folder = folder();
        let mut named = first_landscape(&folder.write("scene.toml", scene_with(before)));
        let unpainted = named.landscape.layers[1].unpainted();
        assert_eq!((paint(&mut named, unpainted).unwrap(), paint(&mut named, 255).unwrap()), (0, 1));
        let landscape = first_landscape(&folder.write("scene.toml", scene_with(after))).landscape;
        let shares = [0.0, 9.0, 50.0].map(|x| landscape.layer_shares(DVec2::new(x, 0.0))[1]);
        assert_eq!(shares, [1.0, 0.0, on_the_slope], "{before}");
    }
}

#[test]
fn only_a_map_whose_bytes_have_changed_warns() {
    let folder = folder();
    let scene = folder.write("scene.toml", scene_with("weights = 'half.png'"));
    let mut named = first_landscape(&scene);
    assert_eq!((raise(&mut named, 3.0).unwrap(), paint(&mut named, 9).unwrap()), (1, 1));
    for name in ["land.png", "half.png"] {
        folder.write(name, fs::read(scene.with_file_name(name)).unwrap());
    }
    assert_warnings(&Model::load(&scene).unwrap(), &[]);
    folder.write("land.png", png16([65, 65], |_, _| 7));
    folder.write("half.png", png8([2, 2], |_, _| 7));
    assert_warnings(&Model::load(&scene).unwrap(), &["land.png has changed", "half.png has changed"]);
    raise(&mut first_landscape(&scene), 4.0).unwrap();
    assert_warnings(&Model::load(&scene).unwrap(), &["land.png has changed", "half.png has changed"]);
}

#[test]
fn paint_warns_of_new_weights_and_keeps_the_zeros_of_old_ones() {
    let (folder, other) = (folder(), folder());
    paint(&mut first_landscape(&folder.write("scene.toml", scene_with("size = 2"))), 9).unwrap();
    assert_warnings(&folder.load("scene.toml", scene_with("weights = 'half.png'")).unwrap(), &["half.png has changed"]);

    other.write("half.png", png8([2, 2], |x, _| 255 * x as u8));
    paint(&mut first_landscape(&other.write("scene.toml", scene_with("weights = 'half.png'"))), 2).unwrap();
    let ruled = first_landscape(&other.write("scene.toml", scene_with("weights = 'half.png', slope = [0, 90]")));
    let weights = ruled.landscape.weights_of(1).unwrap();
    assert_eq!([UVec2::ZERO, UVec2::Y, UVec2::X].map(|corner| weights.get(corner * (weights.size() - 1))), [1, 0, 128]);
}

#[test]
fn edits_are_found_through_an_include_and_in_any_letter_case() {
    let folder = folder();
    let scene = folder.write("scene.toml", scene_with("size = 2"));
    raise(&mut first_landscape(&scene), 3.0).unwrap();
    fs::rename(scene.with_file_name("scene.land.heights.exr"), scene.with_file_name("Scene.Land.heights.EXR")).unwrap();
    let mut included = first_landscape(&folder.write("shots/dawn.toml", "include = '../scene.toml'"));
    assert_eq!(included.landscape.heights.get(UVec2::ZERO), 3.0);
    raise(&mut included, 4.0).unwrap();
    assert_eq!(first_landscape(&scene).landscape.heights.get(UVec2::ZERO), 4.0);
}

#[test]
fn copies_of_a_landscape_spare_each_others_edits() {
    let folder = folder();
    let scene = folder.write("scene.toml", scene_with("size = 2"));
    let outer =
        "models.inner = 'scene.toml'\n[[instances]]\nmodel = 'inner'\nrepeat = { count = [2, 1, 1], spacing = 64 }";
    let [mut one, mut other] = folder.load("outer.toml", outer).unwrap().landscapes.try_into().unwrap();
    assert_eq!((raise(&mut one, 3.0).unwrap(), paint(&mut other, 255).unwrap()), (1, 1));
    assert!(raise(&mut other, 4.0).unwrap_err().to_string().contains("the edits of another copy"));
    assert_eq!(raise(&mut one, 5.0).unwrap(), 1);
    let saved = first_landscape(&scene).landscape;
    assert_eq!((saved.heights.get(UVec2::ZERO), saved.weights_of(1).unwrap().get(UVec2::ZERO)), (5.0, 255));
}
