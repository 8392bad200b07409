//! The keys of a scene file's materials: folders, instances, techniques and layers.

use grainwork::glam::{Affine2, Vec2, Vec3};
use grainwork::{
    AlphaMode, ColorBlend, Combine, HexTiling, LayerBlend, MaskSource, Material, Model, NormalBlend, NormalSpace,
    Parallax, ParallaxMode, Result, Space, TextureUsage, Triplanar, Variation,
};

use super::texture_sets::{download, sources};
use super::{as_users_save, assert_refused, texture_of};

const SET: &str = "color.png normal.png ao.png rough.png height.png";
const TILE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
/// What follows it starts on line 4.
const HEAD: &str = "models.tile = 'tile.obj'\ninstances = [{ model = 'tile', material = 'a' }]\n[materials.a]\n";

/// Beside a folder `set` that has these files.
fn load_beside(files: &str, scene: impl AsRef<[u8]>) -> Result<Model> {
    let (folder, _) = download(files);
    folder.write("tile.obj", TILE);
    folder.load("scene.toml", scene)
}

fn load(keys: &str) -> Result<Model> {
    load_beside(SET, format!("{HEAD}{keys}"))
}

#[track_caller]
fn material(keys: &str) -> Material<usize> {
    load(keys).unwrap().materials.remove(0).material
}

#[track_caller]
fn maps(keys: &str) -> String {
    let model = load(keys).unwrap();
    sources(&model, &model.materials[0].material).replace(".png", "")
}

#[test]
fn each_map_of_a_folder_can_be_overridden_before_or_after_it() {
    for (key, wanted) in [
        ("", "color:r - normal:g ao:r rough:r - height:r -"),
        ("base_color_map = 'x'", "x:r - normal:g ao:r rough:r - height:r -"),
        (
            "opacity_map = { path = 'x', channel = 'a', invert = true }",
            "color:r 1-x:a normal:g ao:r rough:r - height:r -",
        ),
        ("normal_map = { directx = true }", "color:r - 1-normal:g ao:r rough:r - height:r -"),
        ("occlusion_map = false", "color:r - normal:g - rough:r - height:r -"),
        ("roughness_map = { channel = 'blue' }", "color:r - normal:g ao:r rough:b - height:r -"),
        ("gloss_map = { path = 'set/color.png', channel = 3 }", "color:r - normal:g ao:r 1-color:a - height:r -"),
        ("gloss_map = { path = 'x', invert = true }", "color:r - normal:g ao:r x:r - height:r -"),
        ("metallic_map = { path = 'set/ao.png', channel = 'g' }", "color:r - normal:g ao:r rough:r ao:g height:r -"),
        ("orm_map = 'x'", "color:r - normal:g x:r x:g x:b height:r -"),
        ("height_map = { path = 'x', channel = 1, invert = true }", "color:r - normal:g ao:r rough:r - 1-x:g -"),
        ("emissive_map = 'x'", "color:r - normal:g ao:r rough:r - height:r x:r"),
    ] {
        assert_eq!(maps(&format!("folder = 'set'\n{key}")), wanted);
        assert_eq!(maps(&format!("{key}\nfolder = '.\\SET\\'")), wanted);
    }
    let variants = |keys: &str| load_beside("a_col_1.png a_col_2.png", format!("{HEAD}folder = 'set'\n{keys}"));
    assert_refused(variants(""), "line 4", "a_col_1.png, a_col_2.png");
    assert_eq!(variants("base_color_map = 'set/a_col_2.png'").unwrap().textures[0].name, "set/a_col_2.png");
}

#[test]
fn maps_share_a_texture_only_if_they_lie_alike_and_none_is_missing() {
    for (key, is_shared) in [("", true), ("roughness_map.scale = 2", false), ("occlusion_map = 'gone.png'", false)] {
        let found = material(&format!("folder = 'set'\nuv_scale = 3\n{key}"));
        assert_eq!(found.occlusion_map == found.roughness_map, is_shared, "{key}");
    }
}

#[test]
fn normals_outside_tangent_space_are_data_and_need_no_tangents() {
    for (name, space) in [("object", NormalSpace::Object), ("World", NormalSpace::World)] {
        let model = load(&format!("normal_space = '{name}'\nfolder = 'set'")).unwrap();
        let found = &model.materials[0].material;
        assert_eq!((found.normal_space, texture_of(&model, found.normal_map).1), (space, TextureUsage::Data));
        assert_eq!(model.meshes[0].mesh.tangent_uv_set, None);
    }
}

const TECHNIQUES: &str = "folder = 'set'
uv_scale = [2, 3]
hex_tiling = { cells = 3, rotation = 45, sharpness = 5 }
variation = { size = 20, color = 0.25, blend_width = 0.75 }
[materials.a.triplanar]
space = 'object'
tiling = 0.5
offset = [1, 2, 3]
sharpness = 4
two_projections = true
weak_axis_blur = 2
cutoff = 0.25
[materials.a.parallax]
mode = 'steep'
scale = 0.125
middle = 0.75
steps = [4, 16]
refinements = 2
self_shadow = true
fade = [5, inf]
[materials.a.detail]
folder = 'set'
scale = 4
color_blend = 'multiply'
color_strength = 0.5
normal_map = { path = 'fine.png', scale = 0.5 }
normal_blend = 'whiteout'
normal_scale = 2
fade = [1, 3]
";

#[test]
fn every_key_of_a_technique_reaches_its_field() {
    let model = load(TECHNIQUES).unwrap();
    let found = &model.materials[0].material;
    let Triplanar { space, tiling, offset, sharpness, two_projections, weak_axis_blur, cutoff, .. } =
        found.triplanar.unwrap();
    assert_eq!((space, offset, two_projections), (Space::Object, Vec3::new(1.0, 2.0, 3.0), true));
    assert_eq!([tiling, sharpness, weak_axis_blur, cutoff], [0.5, 4.0, 2.0, 0.25]);
    let (hex, variation) = (found.hex_tiling.unwrap(), found.variation.unwrap());
    assert_eq!([hex.cells, hex.rotation, hex.sharpness], [3.0, 45.0, 5.0]);
    assert_eq!([variation.size, variation.color, variation.blend_width], [20.0, 0.25, 0.75]);
    let Parallax { mode, scale, middle, steps, refinements, self_shadow, depth_offset, fade, .. } =
        found.parallax.unwrap();
    assert_eq!((mode, scale, middle, steps, refinements), (ParallaxMode::Steep, 0.125, Some(0.75), [4, 16], 2));
    assert_eq!((self_shadow, depth_offset, fade), (true, false, [5.0, f32::INFINITY]));

    let detail = found.detail.as_ref().unwrap();
    assert_eq!((detail.color_blend, detail.normal_blend), (ColorBlend::Multiply, NormalBlend::Whiteout));
    assert_eq!((detail.color_strength, detail.normal_scale, detail.fade), (0.5, 2.0, [1.0, 3.0]));
    assert_eq!(texture_of(&model, detail.color_map), ("color.png", TextureUsage::Data, 0));
    assert_eq!(texture_of(&model, detail.normal_map), ("fine.png", TextureUsage::Normal, 0));
    let maps = [found.base_color_map, found.roughness_map, found.height_map, detail.normal_map, detail.color_map];
    let wanted = [1.0, 1.0, 1.0, 2.0, 4.0].map(|times| Affine2::from_scale(Vec2::new(2.0, 3.0) * times));
    assert_eq!(maps.map(|map| map.unwrap().transform), wanted);

    let text = format!("{HEAD}{TECHNIQUES}");
    // TOML has one letter case, and no line that ends in a lone carriage return.
    for form in [0, 2, 3, 5, 6].map(|form| as_users_save(&text).swap_remove(form)) {
        assert_eq!(load_beside(SET, form).unwrap().materials[0].material, *found);
    }
}

#[test]
fn a_technique_may_be_a_switch_and_parallax_a_mode() {
    let found = material("parallax = true\ntriplanar = true\nhex_tiling = true\nvariation = true\nheight_map = 'h'");
    assert_eq!((found.parallax, found.triplanar), (Some(Parallax::default()), Some(Triplanar::default())));
    assert_eq!((found.hex_tiling, found.variation), (Some(HexTiling::default()), Some(Variation::default())));
    assert_eq!(material("folder = 'set'\nparallax = 'Offset'").parallax.unwrap().mode, ParallaxMode::Offset);
    let parallax = material("folder = 'set'\nparallax = { steps = 9, depth_offset = true }").parallax.unwrap();
    assert_eq!((parallax.steps, parallax.depth_offset, parallax.self_shadow), ([9, 9], true, false));
}

#[test]
fn every_key_of_a_layer_and_a_mask_reaches_its_field() {
    let model = load(
        "roughness = 0.25\ntriplanar = true\n\
        [[materials.a.layers]]\nmaterial = 'moss'\nmetallic = 0.5\namount = 0.75\nblend = 'height'\nblend_width = 0.25\nkeeps_relief = true\n\
        mask = [{ vertex_color = 'blue' }, { height = 7, falloff = 2, invert = true, combine = 'max' },\n\
        { direction = [0, 2, 0], threshold = 0.25, combine = 'subtract' }, { seed = 9, noise = 3 }]\n\
        [[materials.a.layers]]\nuv_scale = 5\nmask = { map = { path = 'mask.png', channel = 'g', uv_set = 1 } }\n\
        [[materials.a.layers]]\n\
        [materials.moss]\nfolder = 'set'\nuv_scale = 2\nhex_tiling = true\nparallax = true\nopacity_map = 'holes.png'",
    )
    .unwrap();
    let found = &model.materials[0].material;
    let [moss, painted, plain] = &found.layers[..] else { panic!("{found:?}") };
    assert_eq!((moss.amount, moss.blend, moss.blend_width, moss.keeps_relief), (0.75, LayerBlend::Height, 0.25, true));
    assert_eq!(sources(&model, &moss.material).replace(".png", ""), "color:r - normal:g ao:r rough:r - height:r -");
    assert_eq!(moss.material.normal_map.unwrap().transform, Affine2::from_scale(Vec2::splat(2.0)));
    assert_eq!((moss.material.metallic, moss.material.roughness, moss.material.parallax), (0.5, 1.0, None));
    assert!(moss.material.hex_tiling.is_some() && moss.material.triplanar.is_none());
    let masks = moss.masks.iter().map(|it| (it.source.clone(), it.threshold, it.falloff, it.invert, it.combine));
    let wanted = [
        (MaskSource::VertexColor(2), 0.5, 1.0, false, Combine::Multiply),
        (MaskSource::Height, 7.0, 2.0, true, Combine::Max),
        (MaskSource::Direction(Vec3::Y * 2.0), 0.25, 1.0, false, Combine::Subtract),
        (MaskSource::Noise { size: 3.0, seed: 9 }, 0.5, 1.0, false, Combine::Multiply),
    ];
    assert_eq!(Vec::from_iter(masks), wanted);
    let MaskSource::Texture(mask) = painted.masks[0].source else { panic!("{painted:?}") };
    assert_eq!(texture_of(&model, Some(mask)), ("mask.png", TextureUsage::Mask, 1));
    assert_eq!((mask.uv_set, mask.transform, plain), (1, Affine2::IDENTITY, &Default::default()));
    assert!(!model.textures.iter().any(|texture| texture.name.contains("holes")));
}

#[test]
fn an_instance_keeps_what_it_does_not_override() {
    let parents = "\n[materials.b]\ninherits = 'c'\nmetallic = 0.5\nparallax.scale = 0.25\n\
        [materials.c]\nfolder = 'set'\nroughness = 0.75\nparallax.steps = 3\ntriplanar = true\nlayers = [{}, {}]\n\
        detail = { folder = 'set', scale = 4 }";
    let model = load(&format!("inherits = 'b'\nuv_scale = 2\nlayers = [{{ amount = 0.5 }}]{parents}")).unwrap();
    assert_eq!(Vec::from_iter(model.materials[..3].iter().map(|entry| entry.parent)), [Some(1), Some(2), None]);
    let found = &model.materials[0].material;
    assert_eq!((found.base_color, found.metallic, found.roughness, found.layers.len()), (Vec3::ONE, 0.5, 0.75, 1));
    assert_eq!((found.parallax.unwrap().scale, found.parallax.unwrap().steps), (0.25, [3, 3]));
    let maps = [found.normal_map, found.detail.as_ref().unwrap().normal_map];
    assert_eq!(maps.map(|map| map.unwrap().transform.x_axis.x), [2.0, 8.0]);

    let off = ["folder", "parallax", "triplanar", "layers", "detail"].map(|key| format!("{key} = false\n")).concat();
    assert_eq!(material(&format!("inherits = 'b'\n{off}{parents}")), material("metallic = 0.5\nroughness = 0.75"));

    let chain = String::from_iter((0..2000).map(|link| format!("[materials.{link}]\ninherits = '{}'\n", link + 1)));
    assert_eq!(
        material(&format!("inherits = '0'\n{chain}[materials.2000]\nopacity = 0.5")).alpha_mode,
        AlphaMode::Blend
    );
}

#[test]
fn a_mistake_is_reported_with_its_line() {
    const LAYER: &str = "[[materials.a.layers]]\n";
    let layer = |keys: &str| format!("{LAYER}{keys}");
    for (keys, line, cause) in [
        ("inherits = 'a'", 4, "cycle: 'a' needs 'a'"),
        ("inherits = 'b'\n[materials.b]\ninherits = 'c'\n[materials.c]\ninherits = 'b'", 8, "'b' needs 'c' needs 'b'"),
        (&layer("material = 'b'\n[materials.b]\ninherits = 'a'"), 7, "cycle: 'a' needs 'b' needs 'a'"),
        ("inherits = 'stoen'\n[materials.stone]", 4, "did you mean 'stone'?"),
        (&LAYER.repeat(4), 7, "a fifth layer"),
        ("layers = [{}, {},\n{},\n{}]", 6, "a fifth layer"),
        (&layer("material = 'b'\n[materials.b]\nlayers = [{}]"), 5, "'b' has layers of its own"),
        ("metallic = 1\nparallax = true\nroughness = 1", 5, "parallax needs a height map"),
        ("inherits = 'b'\nheight_map = false\n[materials.b]\nfolder = 'set'\nparallax = true", 5, "needs a height map"),
        ("folder = 'set'\nnormal_space = 'world'\ntriplanar = true", 6, "must be in tangent space"),
        ("hex_tiling = true\nbase_color_map = { path = 'a', wrap = 'clamp' }", 5, "one clamps"),
        ("folder = 'set'\n[materials.a.parallax]\nscale = 2\nsteps = 4", 6, "0 to 1, not 2"),
        ("folder = 'set'\nparallax = 'step'", 5, "did you mean 'steep'?"),
        ("triplanar = 2", 4, "true, false or a table"),
        ("triplanar.tilling = 2", 4, "did you mean 'tiling'?"),
        ("[materials.a.detail]\nscale = 2\nfade = [3, 1]", 6, "two rising numbers"),
        ("detail.scale = 1e30\nuv_scale = 1e30\nfolder = 'set'\ndetail.folder = 'set'", 5, "must be finite"),
        ("\nfolder = 'gone'", 5, "gone"),
        ("folder = 'set/ao.png'", 4, "ao.png"),
        ("folder = '.'", 4, "it holds scene.toml, set, tile.obj"),
        ("folder = true", 4, "the path of a folder"),
        ("roughness_map = 'a'\ngloss_map = 'b'", 5, "not both"),
        ("folder = 'set'\nmetallic_map.channel = 1", 5, "needs the key 'path'"),
        ("[materials.a.layers]", 4, "a list of tables"),
        (&layer("parallax = true"), 5, "belongs to the material"),
        (&layer("blend_width = 0"), 5, "above zero"),
        (&layer("mask = 'a.png'"), 5, "a table, as in"),
        (&layer("mask = { falloff = 1 }"), 5, "needs one of the keys"),
        (&layer("mask = { noise = 1, height = 2 }"), 5, "write a list"),
        (&layer("mask = { height = 1, threshold = 2 }"), 5, "threshold already"),
        (&layer("mask = { height = 1, seed = 2 }"), 5, "for a mask of noise"),
        (&layer("mask = { direction = [0, 0, 0] }"), 5, "not zero"),
        (&layer(&format!("mask = [{}]", "{ noise = 1 },\n".repeat(5))), 9, "at most 4, not 5"),
    ] {
        assert_refused(load(keys), &format!("line {line}"), cause);
    }
}

#[test]
fn displacement_and_offsets_inherit_key_by_key_and_close_their_meshes_seams() {
    let parent = "inherits = 'b'\ndisplacement = 0.2\noffset.wind.sway = 2\noffset.waves = false\noffset.height.middle = 0.5\n\
        [materials.b]\nfolder = 'set'\ndisplacement = { middle = 0, fade = [5, 9] }\n\
        offset = { maximum = 3, fade = [80, 100], wind = { flutter = 0.1 }, waves = true, height = { map = 'set/height.png', scale = 4 } }";
    let model = load(parent).unwrap();
    let own = &model.materials[model.instances[0].material.unwrap()].material;
    let (displacement, offset) = (own.displacement.unwrap(), own.offset.clone().unwrap());
    let (wind, height) = (offset.wind.unwrap(), offset.height.unwrap());
    assert_eq!((displacement.magnitude, displacement.middle, displacement.fade), (0.2, 0.0, [5.0, 9.0]));
    assert_eq!(
        (offset.maximum, offset.fade, offset.waves, wind.sway, wind.flutter),
        (3.0, [80.0, 100.0], None, 2.0, 0.1)
    );
    assert_eq!((height.scale, height.middle, texture_of(&model, Some(height.map)).1), (4.0, 0.5, TextureUsage::Mask));
    assert!(model.meshes[0].mesh.closes_seams && !load("").unwrap().meshes[0].mesh.closes_seams);

    for (keys, cause) in [
        ("displacement = true", "height"),
        ("offset.wind = true", "needs the key 'maximum'"),
        ("offset = { maximum = 1, wind.direction = [0, 1, 0] }", "have an x or a z"),
        ("offset = { maximum = 1, waves.count = 9 }", "1 to 8"),
        ("offset = { maximum = 1, height.map = 'set/height.png' }", "needs the key 'scale'"),
        ("layers = [{ displacement = 1 }]", "holds for all layers"),
    ] {
        assert_refused(load(keys), "line 4", cause);
    }
}
