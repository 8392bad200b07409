//! A scene file's landscapes, runtime textures and imprints, and what lies on them.

use grainwork::glam::{DVec2, DVec3, UVec2, Vec2, Vec3Swizzles};
use grainwork::{Alpha, ImprintShape, MaskSource, Model, Result, RuntimeContent, Scatter, ScatterAmount, ScatterMask};
use png::{BitDepth, ColorType};

use crate::import::{Folder, assert_near, assert_refused, assert_warnings};
use crate::support::heightmaps::{png_file, png8, png16};

/// Seven lines.
pub const HEAD: &str = "materials = { soil = {}, rock = { height_map = 'half.png' }, oil = { base_color_map = 'half.png' } }\n\
    [landscapes.land]\nheightmap = 'land.png'\nheight_scale = 0.01\nsize = 64\norigin = [0, 0, 0]\nresolution = false\n";
const ROCKY: &str = "layers = [{ material = 'soil' }, { material = 'rock', slope = [30, 90] }]\n";
const TILES: &str = "[models]\ntile = 'tile.obj'\nother = 'other.obj'\n";

/// Its land is level at 10 up to x = 32, and then rises at 45 degrees. Its half map is white from z = 32 on.
pub fn folder() -> Folder {
    let folder = crate::scene_file::folder();
    folder.write("other.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    folder.write("land.png", png16([65, 65], |x, _| 1000 + x.saturating_sub(32) as u16 * 100));
    folder.write("half.png", png8([3, 10], |_, y| if y < 5 { 0 } else { 255 }));
    folder.write("splat.png", png_file([1, 1], ColorType::Rgb, BitDepth::Eight, &[20, 30, 50]));
    folder
}

/// The keys start on line 8.
fn load(keys: &str) -> Result<Model> {
    folder().load("scene.toml", format!("{HEAD}{keys}"))
}

fn shares(model: &Model, x: f64, z: f64) -> [f32; 3] {
    let shares = model.landscapes[0].landscape.layer_shares(DVec2::new(x, z));
    [0, 1, 2].map(|layer| (shares[layer] * 100.0).round())
}

fn spots(model: &Model) -> Vec<DVec3> {
    model.instances.iter().map(|instance| instance.transform.translation).collect()
}

#[test]
fn a_landscape_alone_is_a_scene() {
    let model = load(&format!("{ROCKY}displacement = 0.2\nvariation = true\ntexel = 0.01\ntexture = 'Land'")).unwrap();
    let landscape = &model.landscapes[0].landscape;
    assert_eq!((landscape.texel, landscape.texture.as_str()), (0.01, "land"));
    assert!(landscape.displacement.unwrap().magnitude == 0.2 && landscape.variation.is_some());
    assert!(model.materials[landscape.layers[1].material].material.height_map.is_some());
    assert_near(model.bounds().min, [0.0, 10.0, 0.0]);
    assert_near(model.bounds().max, [64.0, 42.0, 64.0]);
    assert_warnings(&model, &[]);
}

#[test]
fn rules_and_weights_say_where_layers_lie() {
    let with =
        |keys: &str| load(&format!("layers = [{{ material = 'soil' }}, {{ material = 'rock', {keys} }}]")).unwrap();
    for (keys, expected) in [
        ("slope = [30, 90]", [0.0, 0.0, 100.0, 100.0]),
        ("slope = [0, 45]", [100.0, 100.0, 50.0, 50.0]),
        ("slope = [0, 90]", [100.0; 4]),
        ("height = [-inf, 30], height_falloff = 8", [100.0, 100.0, 75.0, 75.0]),
        ("mask = { height = 20 }", [0.0, 0.0, 100.0, 100.0]),
        ("weights = 'half.png'", [0.0, 100.0, 0.0, 100.0]),
        ("weights = 'half.png', slope = [30, 90]", [0.0, 0.0, 0.0, 100.0]),
        ("weights = { path = 'splat.png', channel = 'blue' }", [20.0; 4]),
    ] {
        let model = with(keys);
        let found = [(9.0, 9.0), (9.0, 50.0), (50.0, 9.0), (50.0, 50.0)].map(|(x, z)| shares(&model, x, z)[1]);
        assert_eq!(found, expected, "{keys}");
    }
    let layer =
        |channel: u32| format!("{{ material = 'soil', weights = {{ path = 'splat.png', channel = {channel} }} }}");
    let splat = load(&format!("splat = true\nlayers = [{}, {}, {}]", layer(0), layer(1), layer(2))).unwrap();
    assert_eq!(shares(&splat, 5.0, 5.0), [20.0, 30.0, 50.0]);
}

#[test]
fn runtime_textures_and_imprints_are_read() {
    let rest = "[runtime_textures.level]\ncontent = 'height'\nover = 'land'\ntile_count = 8\n\
        [runtime_textures.wet]\ncontent = 'mask'\nsize = [4, 6]\n\
        [[imprints]]\nmodel = 'other'\nmaterial = 'rock'\nposition = [40, 1, 0]\non = 'land'\norder = -2\n\
        [[imprints]]\nsize = 3\nturn = 20\nmaterial = 'oil'\ninto = ['wet', 'wte']\n\
        [render]\nruntime_refresh = 100\nruntime_pages = 200\nruntime_pool = 32\nlandscape_cache = false";
    let model = load(&format!("{ROCKY}draws_into = 'level'\n[models]\nother = 'other.obj'\n{rest}")).unwrap();
    let (level, wet) = (model.runtime_textures[0], model.runtime_textures[1]);
    assert_eq!((level.content, level.size, level.tile_count), (RuntimeContent::Height, DVec2::splat(64.0), 8));
    assert!(level.heights[0] < 10.0 && level.heights[1] > 42.0 && wet.corner == DVec2::new(-2.0, -3.0));
    let ImprintShape::Mesh(mesh, transform) = model.imprints[0].shape else { panic!("it is no mesh") };
    assert_eq!((mesh, model.meshes.len(), model.instances.len(), model.imprints[0].order), (0, 1, 0, -2));
    assert_near(transform.translation, [40.0, 19.0, 0.0]);
    assert_eq!(
        model.imprints[1].shape,
        ImprintShape::Decal { position: DVec3::ZERO, size: Vec2::splat(3.0), turn: 20.0 }
    );
    let map = model.materials[model.imprints[1].material].material.base_color_map.unwrap();
    assert_eq!(model.textures[map.texture].texture.alpha, Alpha::Blend);
    let settings = &model.settings;
    assert_eq!((settings.runtime_pages, settings.runtime_refresh, settings.runtime_pool), (200, 100, 32 << 20));
    assert!(!settings.landscape_cache);
    assert_warnings(&model, &["unknown runtime texture 'wte'; did you mean 'wet'?", "lacks UV set 0"]);
}

#[test]
fn materials_read_the_ground() {
    let text = "models.tile = 'tile.obj'\n[materials.stone]\nground = 0.5\nlayers = [{ mask = { runtime = 'snow' } }]\n\
        [materials.heir]\ninherits = 'stone'\nground = { noise = 0 }\n[[instances]]\nmodel = 'tile'\nmaterial = 'heir'";
    let model = folder().load("scene.toml", text).unwrap();
    let material = &model.materials[1].material;
    assert_eq!(material.ground.map(|blend| (blend.width, blend.noise)), Some((0.5, 0.0)));
    assert_eq!(material.layers[0].masks[0].source, MaskSource::Runtime("snow".parse().unwrap()));
    assert_warnings(&model, &["texture 'snow'", "texture 'ground'"]);
}

#[test]
fn instances_and_the_camera_stand_on_it() {
    let rest = "[[instances]]\nmodel = 'tile'\non = 'land'\nposition = [30, 1, 5]\n\
        repeat = { count = [2, 1, 1], spacing = 10 }\n[camera]\non = 'land'\neye = [42, 2, 9]\ntarget = [0, 12, 9]";
    let model = load(&format!("{ROCKY}{TILES}{rest}")).unwrap();
    assert_near(spots(&model)[0], [30.0, 11.0, 5.0]);
    assert_near(spots(&model)[1], [40.0, 19.0, 5.0]);
    assert_near(model.cameras[0].position, [42.0, 22.0, 9.0]);
    assert_near(model.cameras[0].orientation * DVec3::NEG_Z, [-1.0, 0.0, 0.0]);
}

#[test]
fn copies_are_scattered_by_layer_map_and_limits_in_variants() {
    let scatter = |model: &str, keys: &str| {
        load(&format!("{ROCKY}{TILES}[[instances]]\nmodel = {model}\nscatter = {{ over = 'land', {keys} }}")).unwrap()
    };
    let on_rock = scatter("'tile'", "count = 300, layer = 'rock'");
    assert!(spots(&on_rock).iter().all(|at| at.x > 31.0 && (at.y - 10.0 - (at.x - 32.0).max(0.0)).abs() < 1e-4));
    let mut own = Scatter::new(ScatterAmount::Count(300));
    own.mask = Some(ScatterMask::Layer(1));
    let copies = own.over_landscape(&on_rock.landscapes[0].landscape).unwrap();
    assert_eq!((copies.len(), Vec::from_iter(copies.iter().map(|copy| copy.translation))), (300, spots(&on_rock)));
    own.mask = Some(ScatterMask::Layer(2));
    assert!(own.over_landscape(&on_rock.landscapes[0].landscape).is_err());

    let mapped = spots(&scatter("'tile'", "count = 300, map = 'half.png', slope = [0, 10]"));
    assert!(mapped.len() == 300 && mapped.iter().all(|at| at.z >= 32.0 && at.x < 32.0));
    let inside = spots(&scatter("'tile'", "density = 2, x = [-5, 10], z = [20, 25]"));
    assert!(inside.len() == 100 && inside.iter().all(|at| at.x <= 10.0 && (20.0..=25.0).contains(&at.z)));

    let mixed = scatter("{ tile = 3, other = 1 }", "count = 2000");
    let plain = spots(&scatter("'tile'", "count = 2000"));
    assert!(spots(&mixed).iter().all(|at| plain.iter().any(|other| other.xz() == at.xz())));
    assert!((420..580).contains(&mixed.instances.iter().filter(|instance| instance.mesh == 1).count()));
    assert!(mixed.instances.iter().map(|instance| instance.origin.unwrap().index).eq(0..2000));
    assert_eq!(spots(&mixed), spots(&scatter("{ tile = 3, other = 1 }", "count = 2000")));
}

#[test]
fn a_nested_scene_moves_its_ground_and_cannot_turn_it() {
    let folder = folder();
    folder.write(
        "inner.toml",
        format!("{HEAD}layers = [{{ material = 'soil' }}, {{ material = 'rock', height = [20, inf] }}]"),
    );
    let outer = "models.inner = 'inner.toml'\nmaterials.own = {}\n[[instances]]\nmodel = 'inner'\n";
    let model = folder.load("outer.toml", format!("{outer}position = [100, 50, 0]")).unwrap();
    assert_eq!([shares(&model, 109.0, 9.0)[1], shares(&model, 150.0, 9.0)[1]], [0.0, 100.0]);
    assert_eq!(model.materials[model.landscapes[0].landscape.layers[1].material].name, "rock");
    assert_refused(folder.load("outer.toml", format!("{outer}scale = 2")), "line 3", "cannot be turned or scaled");
}

#[test]
fn a_scatter_finds_a_small_patch_and_an_edit_moves_no_copy_elsewhere() {
    let layers = "layers = [{ material = 'soil' }, { material = 'rock' }]\n";
    let rest = "[[instances]]\nmodel = ['tile', 'other']\nscatter = { over = 'land', layer = 1, density = 20000 }";
    let folder = folder();
    let scene = folder.write("scene.toml", format!("{HEAD}{layers}{TILES}{rest}"));
    let bare = Model::load(&scene).unwrap();
    assert_warnings(&bare, &["room for no copy"]);
    let (files, mut landscape) = (bare.landscapes[0].files.clone().unwrap(), bare.landscapes[0].landscape.clone());
    // Each dot is a millionth of the land: 1/256 of a square unit, and so 78 copies.
    let mut copies_with_dot = |at: u32| {
        let mut weights = landscape.weights_of(1).unwrap();
        weights.set(UVec2::splat(at), 255);
        landscape.layers[1].weights = Some(weights);
        files.save(&landscape).unwrap();
        Model::load(&scene).unwrap().instances
    };
    let (one, two) = (copies_with_dot(802), copies_with_dot(102));
    assert!((70..86).contains(&one.len()) && (140..172).contains(&two.len()), "{} and {}", one.len(), two.len());
    let kept = one.iter().filter(|old| two.iter().any(|new| (new.mesh, new.transform) == (old.mesh, old.transform)));
    assert!(kept.count() > one.len() * 3 / 4);
    assert!(one.iter().all(|old| two.iter().all(|new| new.transform != old.transform || new.mesh == old.mesh)));
}

#[test]
fn a_material_of_one_variant_is_replaced() {
    let folder = folder();
    folder.write("moss.mtl", "newmtl moss\nKd 0 1 0\n");
    folder.write("other.obj", "mtllib moss.mtl\nusemtl moss\nv 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    let placed = "[[instances]]\nmodel = ['tile', 'other']\nscatter = { over = 'land', count = 20 }\nmaterials";
    let with = |name: &str| folder.load("scene.toml", format!("{HEAD}{ROCKY}{TILES}{placed} = {{ {name} = 'soil' }}"));
    let model = with("moss").unwrap();
    let is_soil = |instance| model.materials[model.materials_of(instance)[0]].name == "soil";
    assert!(model.instances.iter().any(is_soil) && model.instances.iter().all(|it| is_soil(it) == (it.mesh == 1)));
    assert_refused(with("mos"), "line 15", "did you mean 'moss'?");
}

#[test]
fn wrong_keys_are_refused_at_their_lines() {
    let upper = |keys: &str| format!("layers = [{{ material = 'soil' }},\n{{ material = 'rock', {keys} }}]");
    let after = |rest: &str| format!("{ROCKY}{rest}");
    let placed = |keys: &str| after(&format!("{TILES}[[instances]]\n{keys}"));
    for (keys, line, cause) in [
        ("[[landscapes.land.layers]]\nmaterial = 'soil'\n".repeat(17), 40, "a 17th layer"),
        ("layers = []".into(), 8, "one or more"),
        ("layers = [{ material = 'soil', slope = [0, 9] }]".into(), 8, "not for the lowest layer"),
        (upper("slope = [50, 40]"), 9, "lower value first"),
        (upper("height_falloff = 2"), 9, "needs a 'height'"),
        (upper("mask = { vertex_color = 'red' }"), 9, "give it weights instead"),
        (upper("slope = [9, 20], height = [1, 2], mask = { noise = 3 }"), 9, "5 masks"),
        (upper("weights = 'gone.png'"), 9, "gone.png"),
        (upper("weights = 'half.png', paint = 'half.png'"), 9, "would be saved over 'half.png'"),
        (after("texel = 1e-9"), 9, "texel must be"),
        (after("width = 65"), 9, "is for a .raw"),
        (after("position = [0, 0, 0]"), 6, "not both"),
        (after("[runtime_textures.wet]\ncontent = 'mask'"), 9, "'size', or 'over'"),
        (after("[runtime_textures.wet]\ncontent = 'mask'\nover = 'lnad'"), 11, "did you mean 'land'?"),
        (after("[[imprints]]\nmaterial = 'oil'"), 9, "'model', or 'size'"),
        (after("[[imprints]]\nmaterial = 'oil'\nsize = 1\nopacity = 2"), 12, "0 to 1"),
        (placed("model = ['tile', 'other']"), 13, "only a 'scatter'"),
        (placed("model = 'tile'\nscatter = { over = 'land', count = 1, layer = 'rok' }"), 14, "did you mean 'rock'?"),
        (after(&format!("{TILES}[[groups.pair.instances]]\nmodel = 'tile'\non = 'land'")), 12, "the scene's own"),
    ] {
        assert_refused(load(&keys), &format!("line {line}"), cause);
    }
}
