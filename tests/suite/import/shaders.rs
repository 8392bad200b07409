//! Users' shaders as files: their faults, what they include, and the keys that name them.

use grainwork::{Alpha, AlphaMode, BakeSettings, Error, Model, Pack, Packer, Result, Shader, TextureUsage};

use super::texture_sets::download;
use super::{Folder, as_users_save, assert_refused, texture_of};
use crate::support::stage::with;

const TILE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
/// What follows it starts on line 4.
const HEAD: &str = "models.tile = 'tile.obj'\ninstances = [{ model = 'tile', material = 'a' }]\n[materials.a]\n";
const PLAIN: &str = "float opacity(gw_point point, float alpha) { return alpha; }\n";
const UNIFORMS: &str = "uniform float speed = 1.0, unset;\nuniform vec2 flow;\nuniform vec3 tint;\nuniform vec4 glow;\n\
    uniform int count;\nuniform bool is_on;\nuniform gw_color_map color;\nuniform gw_normal_map bumps;\n\
    uniform gw_data_map data;\nuniform gw_value_map mask;\n";

fn folder() -> Folder {
    let (folder, _) = download("a.png");
    folder.write("tile.obj", TILE);
    folder.write("glsl/a.glsl", format!("{UNIFORMS}#include \"lib/plain.glsl\"\n#include \"lib/plain.glsl\"\n"));
    folder.write("glsl/lib/plain.glsl", format!("#include \"../a.glsl\"\n{PLAIN}"));
    folder.write("push.glsl", "vec3 offset(gw_point point, vec3 built_in) { return point.normal; }");
    folder
}

fn load(keys: &str) -> Result<Model> {
    folder().load("scene.toml", format!("{HEAD}{keys}"))
}

/// The file's name, the place and the cause.
#[track_caller]
fn fault(folder: &Folder, text: impl AsRef<[u8]>) -> String {
    let Err(Error::BadFile { path, place, cause, .. }) = Shader::<()>::load(folder.write("own.glsl", text)) else {
        panic!("it is not refused as a bad file");
    };
    assert!(path.is_file(), "{}", path.display());
    format!("{}: {place}: {cause}", path.file_name().unwrap().display())
}

#[test]
fn a_fault_has_the_users_file_and_line() {
    let folder = folder();
    let body = |code: &str| format!("/* Two\nlines. */ float opacity(gw_point point, float alpha) {{\n{code}\n}}");
    let after = |code: &str| format!("{PLAIN}{code}");
    folder.write("broken.glsl", "\n\n\nconst float HALF = half_of_it;");
    for (text, wanted) in [
        (body("return oops;"), "own.glsl: line 3: 'oops': undeclared identifier"),
        (body("return alpha"), "line 4: syntax error"),
        (body("return materials[0].opacity;"), "line 3: 'materials': undeclared"),
        (body("return gl_FragCoord.x;"), "line 3: a material's shader has no 'gl_FragCoord'"),
        (body("return fwidth(alpha);"), "line 3: a material's shader has no 'fwidth'"),
        (body("return float(1.0lf);"), "line 3: a material's shader has no '1.0lf'"),
        (body("discard;"), "line 3: a material's shader has no 'discard'"),
        (body("float int64_t = alpha; return 1.0;"), "line 3: syntax error"),
        (body("return \0;"), "line 3: "),
        (body("return opacity(point, alpha);"), "whole file: Recursion detected: opacity calling opacity"),
        (after("void surface(gw_point point, gw_surface result) {}"), "line 2: 'surface' must be declared as"),
        (after("void main() {}"), "line 2: a material's shader has no 'main'"),
        (after("float sum;"), "line 2: a variable outside the functions must be const or uniform"),
        (after("float gw_mine() { return 1.0; }"), "line 2: 'gw_mine' starts with 'gw_'"),
        (after("uniform sampler2D image;"), "line 2: a material's shader has no 'sampler2D'; declare a gw_color_map"),
        (after("uniform float list[2];"), "line 2: a uniform must be one float"),
        (after("uniform float a;\nuniform float b = a;"), "line 3: "),
        (after("#extension GL_KHR_shader_subgroup_vote : require"), "line 2: a shader cannot use extensions"),
        (after("#include \"gone.glsl\""), "own.glsl: line 2: '#include': "),
        (after("#include \"Broken.glsl\""), "broken.glsl: line 4: 'half_of_it'"),
        ("#include \"push.glsl\"\n\nconst int a = b;".into(), "own.glsl: line 3: 'b'"),
        ("#version 450\nfloat helper() { return 1.0; }".into(), "whole file: it must define at least one of"),
        (" ".repeat(1 << 21), "whole file: a shader can have at most"),
    ] {
        let found = fault(&folder, &text);
        assert!(found.contains(wanted), "{found}");
    }
    assert!(fault(&folder, b"\xff\xfe/\0/\0").contains("UTF-16"));
}

#[test]
fn a_file_may_be_saved_in_any_way() {
    let (folder, good) = (Folder::new(), format!("#version 330 core\n// Plain.\n#define ONE 1.0\n{PLAIN}"));
    let forms = |text: &str| as_users_save(text).into_iter().filter(|form| !form.starts_with(b"#VERSION"));
    for text in forms(&good).chain([[b"// gr\xfcn\n", good.as_bytes()].concat()]) {
        Shader::<()>::load(folder.write("own.glsl", text)).unwrap();
    }
    for text in forms(&format!("{good}const float two = ONE + one;\n")) {
        let line = if text.windows(2).any(|pair| pair == b"\n\n") { 9 } else { 5 };
        assert_eq!(fault(&folder, text), format!("own.glsl: line {line}: 'one': undeclared identifier"));
    }
}

#[test]
fn the_keys_give_values_by_the_declared_types_and_a_pack_keeps_them() {
    let keys = "inherits = 'b'\nshader.parameters = { speed = 3, is_on = true }\nshader.maps.data = false\n\
        [materials.b.shader]\npath = 'glsl\\a.glsl'\n\
        parameters = { speed = 2, flow = [1, -2], tint = '#ff0000', glow = [1, 2, 3, 4], count = 7 }\n\
        maps = { color = 'set/a.png', bumps = 'set/a.png', data = 'set/a.png', mask = { path = 'set/a.png', channel = 'b' } }";
    let folder = folder();
    let scene = folder.write("scene.toml", format!("{HEAD}{keys}"));
    let model = Model::load(&scene).unwrap();
    let (material, shader) = (&model.materials[0].material, model.materials[0].material.shader.as_ref().unwrap());
    assert_eq!(
        format!("{:?}", shader.parameters).replace(".0", "").replace('"', ""),
        "{count: [7], flow: [1, -2], glow: [1, 2, 3, 4], is_on: [1], speed: [3], tint: [1, 0, 0]}"
    );
    let maps =
        shader.maps.values().map(|map| texture_of(&model, Some(*map))).map(|(_, usage, channel)| (usage, channel));
    assert_eq!(Vec::from_iter(maps), [(TextureUsage::Normal, 0), (TextureUsage::Color, 0), (TextureUsage::Mask, 2)]);
    assert_eq!(model.textures[shader.maps["color"].texture].texture.alpha, Alpha::Blend);
    assert_eq!(material.alpha_mode, AlphaMode::Mask);
    let names = model.scene_files.iter().map(|path| path.file_name().unwrap());
    assert_eq!(Vec::from_iter(names), ["scene.toml", "a.glsl", "plain.glsl"]);

    let packer = with(&Packer::default(), |it| it.cache_folder = Some(scene.with_file_name("cache")));
    let packed = packer.pack_file(&scene, &BakeSettings::default(), |_, _| {}).unwrap();
    packed.pack.save(scene.with_extension("grain")).unwrap();
    assert_eq!(&Pack::open(scene.with_extension("grain")).unwrap().model.materials[0].material, material);
    assert!(shader.source.contains("opacity") && !shader.source.contains(scene.parent().unwrap().to_str().unwrap()));
}

#[test]
fn a_wrong_key_is_refused_at_its_line() {
    for (keys, cause) in [
        ("shader.parameters.sped = 1", "did you mean 'speed'?"),
        ("shader.parameters.color = 'set/a.png'", "'color' belongs under 'maps'"),
        ("shader.parameters.flow = 1", "a list of 2 numbers"),
        ("shader.parameters.count = 1.5", "needs a whole number"),
        ("shader.parameters.speed = 1e300", "must be finite"),
        ("shader.maps.bumps = { path = 'set/a.png', channel = 1 }", "unknown key 'channel'"),
        ("layers = [{ shader = 'push.glsl' }]", "'shader' holds for all layers"),
    ] {
        assert_refused(load(&format!("shader.path = 'glsl/a.glsl'\n{keys}")), "line 5", cause);
    }
    assert_refused(load("shader = 'gone.glsl'"), "line 4", "gone.glsl");
    assert_refused(load("shader.parameters.speed = 1"), "line 4", "needs the key 'path'");
    assert_refused(load("shader = 'push.glsl'"), "line 4", "needs an 'offset' with its maximum");
}

#[test]
fn the_samples_compile() {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/samples/shaders/scene.toml")).unwrap();
    assert_eq!(
        (model.materials.iter().filter(|it| it.material.shader.is_some()).count(), model.warnings.len()),
        (3, 0)
    );
}
