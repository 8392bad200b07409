//! Scene files: every key, nesting, and the messages for mistakes.

use grainwork::glam::{DVec3, UVec2, Vec2, Vec3};
use grainwork::{
    Alpha, AlphaMode, AntiAliasing, Crossover, Filter, Model, Projection, RasterMode, Settings, Show, TextureUsage,
    ToneMapper, Wrap,
};

use crate::import::{Folder, assert_near, assert_refused, assert_warnings, texture_of};

pub const EVERY_KEY: &str = r##"
[models]
tile = "tile.obj"

[materials.gold]
base_color = "#ffBC00"
metallic = 1
roughness = 0.25
emissive = [0, 2, 0]
double_sided = false
specular = 0.5
specular_color = [2, 1, 0]
normal_scale = -1
occlusion_strength = 0.75
unlit = true
orm_map = { path = "a.png", scale = 2 }

[[instances]]
model = "tile"
position = [5_000_000.01, 0, 0]
rotation = [90, 0, 90]
scale = [2, 3, 1]
material = "gold"
draw_distance = 40
repeat = { count = [2, 1, 3], spacing = [10, 0, -1] }

[lights.lamp]
kind = "spot"
target = [1, 0, 0]
range = 5
repeat = { count = [2, 1, 1], spacing = 1 }

[camera]
eye = [0, 5, 0]
target = [1, 5, 0]
fov = 35
near = 0.5

[sun]
intensity = 4
direction = [0, 1, 0]
color = [1, 0.5, 0.25]

[sky]
intensity = 0.5
rotation = 90

[render]
size = [640, 480]
error = 2
raster = "tiled"
crossover = { tiled = 16, hardware = inf }
occlusion = false
list_limit = 5000
show = "Clusters"
legend = true
exposure = -1.5
tone_mapper = "filmic"
unlit = true
anisotropy = 2
mip_bias = -0.5

[streaming]
texture_pool = 3
feedback = 0.25
"##;

/// Four lines that place one tile, open for more keys.
pub const ONE_TILE: &str = "[models]\ntile = 'tile.obj'\n[[instances]]\nmodel = 'tile'\n";
const TILE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// A folder that holds `tile.obj`.
pub fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("tile.obj", TILE);
    folder
}

fn load(text: impl AsRef<[u8]>) -> grainwork::Result<Model> {
    folder().load("scene.TOML", text)
}

#[test]
fn every_key_has_its_effect() {
    let model = load(EVERY_KEY).unwrap();
    assert_eq!((model.meshes.len(), model.instances.len()), (1, 6));
    let first = model.instances[0];
    // A quarter turn about X takes Y to Z, and the one about Z that follows takes X to Y.
    assert_near(first.transform.transform_point3(DVec3::X), [5_000_000.01, 2.0, 0.0]);
    assert_near(first.transform.transform_point3(DVec3::Y), [5_000_000.01, 0.0, 3.0]);
    assert_near(model.instances[1].transform.translation, [5_000_010.01, 0.0, 0.0]);
    assert_near(model.instances[5].transform.translation, [5_000_010.01, 0.0, -2.0]);
    assert_eq!(first.draw_distance, 40.0);

    let gold = &model.materials[first.material.unwrap()].material;
    assert!(gold.base_color.abs_diff_eq(Vec3::new(1.0, 0.503, 0.0), 1e-3));
    assert_eq!((gold.metallic, gold.roughness, gold.emissive, gold.double_sided), (1.0, 0.25, Vec3::Y * 2.0, false));
    assert_eq!((gold.specular, gold.specular_color, gold.unlit), (0.5, Vec3::new(2.0, 1.0, 0.0), true));
    assert_eq!((gold.normal_scale, gold.occlusion_strength), (-1.0, 0.75));
    assert_eq!(texture_of(&model, gold.occlusion_map), ("a.png", TextureUsage::Data, 0));
    assert_eq!([gold.roughness_map, gold.metallic_map], [gold.occlusion_map; 2]);

    let camera = model.cameras[0];
    assert_near(camera.position, [0.0, 5.0, 0.0]);
    assert_near(camera.forward(), [1.0, 0.0, 0.0]);
    assert_eq!((camera.projection, camera.near), (Projection::Perspective(35.0), Some(0.5)));

    let found = model.settings;
    assert_eq!((found.sun_direction, found.sun_color, found.sky_intensity), (Vec3::Y, Vec3::new(4.0, 2.0, 1.0), 0.5));
    assert_eq!((found.size, found.error, found.exposure), (UVec2::new(640, 480), 2.0, -1.5));
    assert_eq!((found.raster, found.crossover), (RasterMode::Tiled, Some(Crossover::new(16.0, f32::INFINITY))));
    assert_eq!((found.occlusion, found.list_limit, found.show, found.legend), (false, 5000, Show::Clusters, true));
    assert_eq!((found.tone_mapper, found.unlit, found.anisotropy, found.mip_bias), (ToneMapper::Filmic, true, 2, -0.5));
    assert_eq!((found.sky_rotation, found.texture_pool, found.feedback), (90.0, Some(3 << 20), 0.25));
}

#[test]
fn the_keys_of_a_finished_picture_override_its_quality() {
    let text = "[sun]\nsize = 2\n[sky]\nhaze_distance = inf\n[streaming]\nshadow_pool = 8\n[render]\nsize = [65536, 1]\n\
        shadows = false\nshadow_texel = 3\nambient_occlusion = true\naa = 'none'\nsamples = 4\nrender_scale = 0.25\n\
        dither = false\ntile = 64\npoint_size = 5\nline_width = 6\nquality = 'low'";
    let found = load(format!("{ONE_TILE}{text}")).unwrap().settings;
    assert_eq!((found.sun_size, found.haze_distance, found.shadow_pool), (2.0, f32::INFINITY, Some(8 << 20)));
    assert_eq!((found.shadows, found.shadow_texel, found.ambient_occlusion, found.dither), (false, 3.0, true, false));
    assert_eq!((found.anti_aliasing, found.still_samples, found.render_scale), (AntiAliasing::None, 4, 0.25));
    assert_eq!((found.size.x, found.tile_side, found.point_size, found.line_width), (65536, 64, 5.0, 6.0));
    assert_eq!((found.error, found.anisotropy), (2.0, 2));
}

#[test]
fn the_base_colours_texture_is_baked_for_its_alpha_mode() {
    let material = "material = 'a'\n[materials.a]\nbase_color_map = 'a.png'\ntranslucency = 0.75\n";
    for (keys, mode, alpha) in [
        ("", AlphaMode::Opaque, Alpha::Ignored),
        ("opacity = 0.5", AlphaMode::Blend, Alpha::Blend),
        ("alpha_cutoff = 0.25", AlphaMode::Mask, Alpha::Mask(0.25)),
        ("alpha_mode = 'mask'\nalpha_cutoff = 0.125\nopacity = 0.5", AlphaMode::Mask, Alpha::Mask(0.25)),
    ] {
        let model = load(format!("{ONE_TILE}{material}{keys}")).unwrap();
        let found = &model.materials[0].material;
        assert_eq!((found.alpha_mode, model.textures[0].texture.alpha, found.translucency), (mode, alpha, 0.75));
    }
}

#[test]
fn a_map_is_a_path_or_a_table_and_makes_its_factor_one() {
    let maps = "material = 'a'\n[materials.spare]\nbase_color_map = 'spare.png'\n[materials.a]\n\
        base_color_map = 'maps\\c.<UDIM>.png'\nemissive_map = 'e.png'\nspecular_color_map = 'e.png'\n\
        roughness_map = { path = 'm.png', channel = 'G', resident = true }\n\
        metallic_map = { path = 'm.png', channel = 2 }\n\
        occlusion_map = { path = 'o.png', sixteen_bit = true, wrap = 'clamp' }\n\
        specular_map = { path = 'm.png', channel = 'alpha' }\n\
        [materials.a.normal_map]\npath = 'n.png'\nuv_set = 1\nscale = [2, 3]\noffset = [0.5, 0]\nrotation = 90\n\
        wrap = ['mirror', 'repeat']\nfilter = 'nearest'";
    let folder = folder();
    folder.write("maps/c.1012.png", "x");
    let model = folder.load("scene.toml", format!("{ONE_TILE}{maps}")).unwrap();
    let found = &model.materials[1].material;
    assert_eq!((found.base_color, found.emissive, found.roughness, found.metallic), (Vec3::ONE, Vec3::ONE, 1.0, 1.0));
    assert_eq!(texture_of(&model, found.base_color_map), ("maps/c.<UDIM>.png", TextureUsage::Color, 0));
    assert_eq!(texture_of(&model, found.normal_map), ("n.png", TextureUsage::Normal, 0));
    assert_eq!(texture_of(&model, found.occlusion_map), ("o.png", TextureUsage::Height, 0));
    let masks = [found.roughness_map, found.metallic_map, found.specular_map].map(|map| texture_of(&model, map));
    assert_eq!(masks, [1, 2, 3].map(|channel| ("m.png", TextureUsage::Mask, channel)));
    assert_eq!((model.textures.len(), found.specular_color_map), (7, found.emissive_map));
    assert_eq!(model.textures[found.base_color_map.unwrap().texture].texture.images[0].0, Some(1012));
    let resident = (0..7).filter(|&texture| model.textures[texture].is_resident);
    assert_eq!(Vec::from_iter(resident), [found.roughness_map.unwrap().texture]);

    let map = found.normal_map.unwrap();
    assert_eq!(
        (map.uv_set, map.wrap, map.magnify, map.minify),
        (1, [Wrap::Mirror, Wrap::Repeat], Filter::Nearest, Filter::Nearest)
    );
    assert!(map.transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(3.5, -2.0), 1e-6));
    assert_eq!(found.occlusion_map.unwrap().wrap, [Wrap::Clamp; 2]);
}

#[test]
fn nested_files_keep_their_own_textures_and_get_tangents_for_an_outer_normal_map() {
    let folder = Folder::new();
    folder.write("parts/tile.obj", "mtllib a.mtl\nusemtl own\nvt 0 0\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1/1 2/1 3/1");
    folder.write("parts/a.mtl", "newmtl own\nmap_Kd own.png");
    let inner = "material = 'inner'\n[materials.inner]\nbase_color_map = 'inner.png'\n[sky]\npanorama = 'gone.hdr'";
    assert_refused(folder.load("parts/inner.toml", format!("{ONE_TILE}{inner}")), "line 9", "gone.hdr");
    let outer = ONE_TILE.replace("tile.obj", "parts/inner.toml");
    assert_eq!(folder.load("a.toml", &outer).unwrap().meshes[0].mesh.tangent_uv_set, None);

    let material = "material = 'outer'\n[materials.outer]\nbase_color_map = 'outer.png'\nnormal_map = 'n.png'";
    let model = folder.load("a.toml", outer + material).unwrap();
    assert_eq!((model.materials.len(), model.meshes[0].mesh.tangent_uv_set), (3, Some(0)));
    for entry in &model.materials {
        assert_eq!(texture_of(&model, entry.material.base_color_map).0, format!("{}.png", entry.name));
    }
}

#[test]
fn what_is_not_said_keeps_its_default() {
    let model = load(ONE_TILE).unwrap();
    assert_eq!((model.settings, model.cameras.len()), (Settings::default(), 0));
    assert_eq!((model.instances[0].material, model.instances[0].draw_distance), (None, f32::INFINITY));
    let camera = load(format!("{ONE_TILE}[camera]\nnear = 0\northo = 8\neye = [0, 0, 2]")).unwrap().cameras[0];
    assert_eq!(camera.projection, Projection::Orthographic(8.0));
    assert_near(camera.forward(), [0.0, 0.0, -1.0]);
}

#[test]
fn text_is_read_however_it_was_saved() {
    let text = ONE_TILE.replace("tile.obj", ".\\tile.obj").replace('\n', "\r\n");
    assert_eq!(load([b"\xef\xbb\xbf# M\xfcller\r\n", text.as_bytes()].concat()).unwrap().triangle_count(), 1);
}

#[test]
fn nested_scenes_compose_and_share_their_files() {
    let folder = folder();
    let row = "[models]\nt = '../tile.obj'\n[materials.inner]\n[sky]\nintensity = 9\n[[instances]]\nmodel = 't'\n\
        material = 'inner'\ndraw_distance = 5\nrepeat = { count = [2, 1, 1], spacing = 1 }\n";
    folder.write("parts/row.toml", row);
    let scene = "[models]\nrow = 'parts/row.toml'\ntile = 'tile.obj'\nspare = 'gone.ply'\n[materials.outer]\n\
        [[instances]]\nmodel = 'row'\nscale = 3\nposition = [0, 1, 0]\ndraw_distance = 50\n\
        [[instances]]\nmodel = 'row'\nmaterial = 'outer'\ndraw_distance = 2\n[[instances]]\nmodel = 'tile'\n";
    let model = folder.load("scene.toml", scene).unwrap();
    assert_eq!((model.meshes.len(), model.settings.sky_intensity), (1, 1.0));
    assert_near(model.instances[1].transform.translation, [3.0, 1.0, 0.0]);
    let summary = model.instances.iter().map(|instance| {
        let material = instance.material.unwrap_or(model.meshes[0].materials[0]);
        (model.materials[material].name.as_str(), instance.draw_distance)
    });
    let expected = [("inner", 5.0), ("inner", 5.0), ("outer", 2.0), ("outer", 2.0), ("default", f32::INFINITY)];
    assert_eq!(summary.collect::<Vec<_>>(), expected);
    assert_warnings(&model, &["'spare'"]);
}

#[test]
fn cycles_and_limits_are_refused_before_any_instance_is_made() {
    let folder = folder();
    let placing = |file: &str, more: &str| ONE_TILE.replace("tile.obj", file) + more;
    folder.write("b.toml", placing("./a.toml", ""));
    assert_refused(folder.load("a.toml", placing("b.toml", "")), "line 2", "inside itself");

    let mut inner = "tile.obj".to_owned();
    for depth in 1..=16 {
        let name = format!("{depth}.toml");
        assert_eq!(folder.load(&name, placing(&inner, "")).unwrap().instances.len(), 1);
        inner = name;
    }
    assert_refused(folder.load("17.toml", placing(&inner, "")), "line 2", "more than 16 deep");

    let repeat = |count: u32| format!("repeat = {{ count = [{count}, {count}, {count}], spacing = 1 }}");
    assert_refused(folder.load("a.toml", placing("tile.obj", &repeat(1 << 24))), "line 3", "limit is 16777216");
    folder.write("b.toml", placing("tile.obj", &repeat(256)));
    assert_refused(folder.load("a.toml", placing("b.toml", &repeat(2))), "line 3", "134217728 instances");
}

#[test]
fn a_mistake_is_reported_with_its_line_and_the_nearest_name() {
    let cases = [
        ("postion = [0, 0, 0]", 5, "unknown key 'postion'; did you mean 'position'?"),
        ("[Camera]", 5, "did you mean 'camera'?"),
        ("[materials.a]\nbase_colour = 1", 6, "did you mean 'base_color'?"),
        ("material = 'glod'\n[materials.gold]\n[materials.stone]", 5, "did you mean 'gold'?"),
        ("[[instances]]\nmodel = 'tiles'", 6, "did you mean 'tile'?"),
        ("[render]\nshow = 'cluster'", 6, "did you mean 'clusters'?"),
        ("[[instances]]\nscale = 2", 5, "needs the key 'model'"),
        ("position = [1,5, 2,0, 3,0]", 5, "a list of 3 numbers, not this list of 6"),
        ("position = [\n0,\nnan,\n0]", 7, "a finite number"),
        ("scale = '2'", 5, "not the text \"2\""),
        ("scale = [1, 0, 1]", 5, "other than zero"),
        ("scale = 1,5", 5, "not valid TOML"),
        ("draw_distance = -1", 5, "above zero"),
        ("repeat = { count = [1, 1.5, 1], spacing = 1 }", 5, "whole number"),
        ("[materials.a]\nmetallic = 1\nroughness = 2", 7, "roughness must be 0 to 1"),
        ("[materials.a]\nbase_color = 'red'", 6, "#rrggbb"),
        ("[materials.a]\norm_map = 'a'\nmetallic_map = 'b'", 7, "not both"),
        ("[materials.a]\nnormal_map = { path = 'a', channel = 1 }", 6, "unknown key 'channel'"),
        ("[materials.a]\nnormal_map = { scale = 2 }", 6, "needs the key 'path'"),
        ("[materials.a]\nnormal_map = { path = 'a', scale = 1e300 }", 6, "must be finite"),
        ("[materials.a]\nnormal_map = { path = 'a', uv_set = 2 }", 6, "0 to 1"),
        ("[materials.a]\nnormal_map = { path = 'a', wrap = 'clamped' }", 6, "did you mean 'clamp'?"),
        ("[materials.a]\nmetallic_map = { path = 'a', channel = 'gren' }", 6, "did you mean 'green'?"),
        ("[bake]\nstrict = true\npage_size = 512", 7, "128 or 256"),
        ("[models.b]\npath = 'b.obj'\npage_border = 5", 7, "4, 8 or 16"),
        ("[streaming]\nfeedback = 2", 6, "feedback"),
        ("[camera]\neye = [0, 0, 0]", 6, "differ"),
        ("[camera]\neye = [0, 0, 1]\nfov = 180", 7, "angle of view"),
        ("[camera]\neye = [0, 0, 1]\nfov = 40\northo = 1", 8, "not both"),
        ("[sun]\ndirection = [0, 0, 0]", 6, "not zero"),
        ("[render]\nsize = [0, 1]", 6, "1 to 65536"),
        ("[render]\nquality = 'hihg'", 6, "did you mean 'high'?"),
        ("[render]\nrender_scale = 2", 6, "0.25 to 1"),
        ("[sun]\nsize = 0", 6, "above zero"),
        ("[sky]\nhaze_distance = nan", 6, "above zero, or inf"),
        ("[materials.a]\nopacity = 2", 6, "opacity must be 0 to 1"),
        ("[render]\nlegend = 'yes'", 6, "true or false"),
        ("[render]\nlegend = true\nerror = -1", 7, "zero or more"),
    ];
    for (text, line, cause) in cases {
        assert_refused(load(format!("{ONE_TILE}{text}")), &format!("line {line}"), cause);
    }
    assert_refused(load(ONE_TILE.replace("tile.obj", "gone.obj")), "line 2", "gone.obj");
    for path in [r#""a\tile.obj""#, r#""a\box.obj""#, r#""a\models.obj""#, r#""C:\Users\a.obj""#] {
        assert_refused(load(ONE_TILE.replace("'tile.obj'", path)), "line 2", "forward slashes");
    }
    assert_refused(load(ONE_TILE.replace("[[instances]]", "[instances]")), "line 3", "[[instances]]");
    assert_refused(load("[models]"), "whole file", "nothing is placed");
}
