//! The manual's scene files, camera paths and shaders.

use grainwork::glam::DAffine3;
use grainwork::{BakeSettings, CameraPath, Packer, Renderer, Residency, Result, Shader};

use super::blocks;
use super::props::{STOCK, furnish};
use crate::command::workshop::Workshop;
use crate::support::stage::{Stage, with};

/// Its texture sets, and its strings that have an ending.
fn files_in(text: &str) -> Vec<&str> {
    let parts = Vec::from_iter(text.split('"'));
    let is_file = |before: &str, string: &str| before.ends_with("folder = ") || string.contains('.');
    parts.as_chunks().0.iter().filter(|[before, string]| is_file(before, string)).map(|[_, string]| *string).collect()
}

/// An example without `[models]` or `include` is a part of a scene, which the stock completes. Its materials get instances.
fn write_scene(workshop: &Workshop, example: &str) {
    let keys: toml::Table = example.parse().unwrap();
    files_in(example).into_iter().for_each(|name| furnish(workshop, name));
    if keys.contains_key("models") || keys.contains_key("include") {
        return workshop.write("scene.toml", example);
    }
    let materials = keys.get("materials").into_iter().flat_map(|table| table.as_table().unwrap().keys());
    let uses = String::from_iter(materials.map(|name| format!("[[instances]]\nmodel = 'rock'\nmaterial = '{name}'\n")));
    files_in(STOCK).into_iter().for_each(|name| furnish(workshop, name));
    workshop.write("stock.toml", format!("{STOCK}{uses}"));
    workshop.write("scene.toml", format!("include = ['stock.toml']\n{example}"));
}

/// Returns its warnings.
fn bake_and_place(workshop: &Workshop, renderer: &mut Renderer) -> Result<Vec<String>> {
    let packer = with(&Packer::default(), |packer| packer.cache_folder = Some(workshop.path("cache")));
    let model = packer.pack_file(workshop.path("scene.toml"), &BakeSettings::default(), |_, _| {})?.pack.model;
    let loaded = renderer.load_model(&model, Residency::default())?;
    assert!(!renderer.place_model(&loaded, DAffine3::IDENTITY)?.is_empty());
    renderer.place_lights(&loaded, DAffine3::IDENTITY)?;
    renderer.place_decals(&loaded, DAffine3::IDENTITY)?;
    let ground = renderer.place_ground(&loaded, Default::default())?;
    // A host may have removed a part itself.
    ground.imprints.last().map_or(Ok(()), |&last| renderer.remove_imprint(last))?;
    renderer.remove_ground(&ground)?;
    assert!(ground.landscapes.iter().all(|&id| renderer.landscape(id).is_err()));
    Ok(model.warnings)
}

#[test]
fn every_scene_is_baked_and_placed_without_a_warning() {
    for example in blocks("toml") {
        let workshop = Workshop::new();
        if example.starts_with("[[keys]]") {
            workshop.write("path.toml", &example);
            assert!(CameraPath::load(workshop.path("path.toml")).unwrap().seconds() > 0.0);
            continue;
        }
        let mut stage = Stage::new();
        write_scene(&workshop, &example);
        let outcome = bake_and_place(&workshop, &mut stage.renderer);
        assert!(outcome.as_ref().is_ok_and(Vec::is_empty), "{outcome:?} for\n{example}");
        stage.close();
    }
}

#[test]
fn every_shader_compiles() {
    let workshop = Workshop::new();
    for example in blocks("glsl") {
        workshop.write("example.glsl", &example);
        assert_eq!(
            Shader::<usize>::load(workshop.path("example.glsl")).err().map(|error| error.to_string()),
            None,
            "{example}"
        );
    }
}
