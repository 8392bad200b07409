//! The C header is what the source makes, and its enums count as the Rust ones do.

use std::fs;

use grainwork::{
    AlphaMode, AntiAliasing, Casting, ColorBlend, Combine, DecalMode, LayerBlend, NormalBlend, NormalSpace, Output,
    ParallaxMode, PoolKind, PreserveArea, Quality, RasterMode, RuntimeContent, Show, Space, Technique, TextureUsage,
    ToneMapper, UpAxis, Wrap,
};

use crate::support::files::root;

const FILES: [&str; 31] = [
    "error",
    "vulkan",
    "renderer",
    "camera",
    "settings",
    "packs",
    "baking",
    "mesh_baking",
    "texture_baking",
    "normal_baking",
    "techniques",
    "deformation",
    "runtime_textures",
    "material",
    "layers",
    "shaders",
    "cost",
    "instances",
    "paint",
    "lightmaps",
    "lights",
    "decals",
    "landscapes",
    "landscape_maps",
    "imprints",
    "pack_parts",
    "models",
    "grounds",
    "animation",
    "frames",
    "stats",
];

fn generated() -> String {
    let folder = root().join("renderer/capi");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), FILES.len() + ["mod.rs", "input.rs", "cbindgen.toml"].len());
    let builder =
        cbindgen::Builder::new().with_config(cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap());
    let mut bytes = Vec::new();
    FILES
        .iter()
        .fold(builder, |builder, name| builder.with_src(folder.join(format!("{name}.rs"))))
        .generate()
        .unwrap()
        .write(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn the_header_is_what_the_source_makes() {
    let path = root().join("include/grainwork.h");
    if std::env::var_os("GRAINWORK_WRITE_HEADER").is_some() {
        fs::write(&path, generated()).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap().lines().eq(generated().lines()),
        "run this again with GRAINWORK_WRITE_HEADER=1"
    );
}

#[test]
fn it_declares_every_name_that_its_comments_use() {
    let header = generated();
    let code = String::from_iter(header.lines().flat_map(|line| [line.split("//").next().unwrap(), " "]));
    let words = header.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let lacking = words.filter(|word| word.to_lowercase().starts_with("gw_") && !code.contains(word));
    assert_eq!(Vec::from_iter(lacking), [""; 0]);
}

#[test]
fn its_enums_count_as_the_named_values_do() {
    fn names<T: ToString>(all: &[T]) -> Vec<String> {
        let spelled =
            |name: String| name.strip_prefix('-').map_or(name.replace('-', "_"), |axis| format!("negative_{axis}"));
        all.iter().map(|value| spelled(value.to_string()).to_uppercase()).collect()
    }
    let header = generated();
    for (prefix, wanted) in [
        ("GW_SHOW_", names(Show::ALL)),
        ("GW_RASTER_", names(RasterMode::ALL)),
        ("GW_TONE_MAPPER_", names(ToneMapper::ALL)),
        ("GW_POOLS_", names(PoolKind::ALL)),
        ("GW_OUTPUT_", names(Output::ALL)),
        ("GW_USAGE_", names(TextureUsage::ALL)),
        ("GW_ANTI_ALIASING_", names(AntiAliasing::ALL)),
        ("GW_QUALITY_", Vec::from_iter(names(Quality::ALL).into_iter().rev())),
        ("GW_SPACE_", names(Space::ALL)),
        ("GW_PARALLAX_", names(&[&ParallaxMode::ALL[3..], &ParallaxMode::ALL[..3]].concat())),
        ("GW_COLOR_BLEND_", names(ColorBlend::ALL)),
        ("GW_NORMAL_BLEND_", names(NormalBlend::ALL)),
        ("GW_LAYER_BLEND_", names(LayerBlend::ALL)),
        ("GW_COMBINE_", names(Combine::ALL)),
        ("GW_DECAL_", names(DecalMode::ALL)),
        ("GW_TECHNIQUE_", names(Technique::ALL)),
        ("GW_ALPHA_", names(AlphaMode::ALL)),
        ("GW_CASTING_", names(Casting::ALL)),
        ("GW_NORMAL_SPACE_", names(NormalSpace::ALL)),
        ("GW_RUNTIME_", names(RuntimeContent::ALL)),
        ("GW_WRAP_", names(Wrap::ALL)),
        ("GW_PRESERVE_AREA_", [vec!["DEFAULT".to_owned()], names(PreserveArea::ALL)].concat()),
        ("GW_UP_", [vec!["DEFAULT".to_owned()], names(UpAxis::ALL)].concat()),
    ] {
        assert_eq!(
            Vec::from_iter(header.lines().filter_map(|line| line.trim().strip_prefix(prefix)?.strip_suffix(','))),
            wanted
        );
    }
}
