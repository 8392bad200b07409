//! Scene files: every key, nesting, and the messages for mistakes.

use grainwork::glam::{DVec3, UVec2, Vec3};
use grainwork::{Crossover, Model, Projection, RasterMode, Settings, Show};

use crate::import::{Folder, assert_near, assert_refused, assert_warnings};

pub const EVERY_KEY: &str = r##"
[models]
tile = "tile.obj"

[materials.gold]
base_color = "#ffBC00"
metallic = 1
roughness = 0.25
emissive = [0, 2, 0]
double_sided = false

[[instances]]
model = "tile"
position = [5_000_000.01, 0, 0]
rotation = [90, 0, 90]
scale = [2, 3, 1]
material = "gold"
draw_distance = 40
repeat = { count = [2, 1, 3], spacing = [10, 0, -1] }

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
"##;

/// Four lines that place one tile, open for more keys.
const ONE_TILE: &str = "[models]\ntile = 'tile.obj'\n[[instances]]\nmodel = 'tile'\n";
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

    let camera = model.cameras[0];
    assert_near(camera.position, [0.0, 5.0, 0.0]);
    assert_near(camera.forward(), [1.0, 0.0, 0.0]);
    assert_eq!((camera.projection, camera.near), (Projection::Perspective(35.0), Some(0.5)));

    let found = model.settings;
    assert_eq!((found.sun_direction, found.sun_color, found.sky_intensity), (Vec3::Y, Vec3::new(4.0, 2.0, 1.0), 0.5));
    assert_eq!((found.size, found.error, found.exposure), (UVec2::new(640, 480), 2.0, -1.5));
    assert_eq!((found.raster, found.crossover), (RasterMode::Tiled, Some(Crossover::new(16.0, f32::INFINITY))));
    assert_eq!((found.occlusion, found.list_limit, found.show, found.legend), (false, 5000, Show::Clusters, true));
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
fn the_example_in_the_manual_is_read() {
    let manual = include_str!("../../docs/scene-files.md");
    let example = manual.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let folder = Folder::new();
    folder.write("models/statue.obj", TILE);
    assert_eq!(folder.load("scene.toml", example).unwrap().instances.len(), 10_001);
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
        ("[camera]\neye = [0, 0, 0]", 6, "differ"),
        ("[camera]\neye = [0, 0, 1]\nfov = 180", 7, "angle of view"),
        ("[camera]\neye = [0, 0, 1]\nfov = 40\northo = 1", 8, "not both"),
        ("[sun]\ndirection = [0, 0, 0]", 6, "not zero"),
        ("[render]\nsize = [0, 1]", 6, "1 to 16384"),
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
