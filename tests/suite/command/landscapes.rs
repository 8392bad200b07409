//! A scene that is nothing but a landscape, through `info`, `render` and `bench`.

use serde_json::{Value, json};

use super::workshop::{CHECKED, Workshop};

/// Has `field.toml`: green ground from -4 to 4 in x and z that rises from 0 to 2 along X, with a blue layer that does
/// not show yet.
pub fn field() -> Workshop {
    let workshop = Workshop::new();
    let height = |index: u32| ((index % 16 * 4369) as u16).to_le_bytes();
    workshop.write("ramp.r16", Vec::from_iter((0..16 * 16).flat_map(height)));
    workshop.write(
        "field.toml",
        "materials.green.base_color = [0, 1, 0]\nmaterials.blue.base_color = [0, 0, 1]\n\
         [landscapes.field]\nheightmap = 'ramp.r16'\nheights = [0, 2]\nvoid = false\nresolution = false\n\
         size = 8\ntexel = 0.05\nlayers = [{ material = 'green' }, { material = 'blue' }]\n",
    );
    workshop
}

#[test]
fn a_landscape_alone_is_described_framed_and_drawn_with_its_cache_or_without() {
    let workshop = field();
    let info = workshop.run("info field.toml --json").json();
    let described = json!([{ "name": "field", "heights": [16, 16], "size": [8.0, 8.0], "layers": 2, "texel": 0.05 }]);
    assert_eq!((&info["instances"], &info["landscapes"]), (&json!(0), &described));
    assert_eq!(info["bounds"], json!({ "min": [-4.0, 0.0, -4.0], "max": [4.0, 2.0, 4.0] }));
    assert_eq!([0, 1].map(|index| &info["material_costs"][index]["name"]), ["green", "blue"]);
    workshop.run("bake field.toml -o a.grain --fallback a.glb").failed(1, &["only instances"]);
    assert!(workshop.run("info field.toml").succeeded().stdout.contains("16 x 16 heights over 8 x 8, 2 layers"));

    let pages_drawn = |cache: &str| {
        let options =
            format!("--size 64x48 --mip-bias=-3 --show base-color --stats stats.json --landscape-cache {cache}");
        let picture = workshop.render("out.png", &format!("field.toml {options}"));
        picture.assert_framed(cache);
        assert!(picture.covered().map(|pixel| picture.at(pixel.x, pixel.y)).all(|[r, g, b, _]| g - r - b > 0.8));
        let stats: Value = serde_json::from_str(&workshop.read("stats.json")).unwrap();
        stats["runtime"]["total_drawn_pages"].as_u64().unwrap()
    };
    assert!(pages_drawn("on") > pages_drawn("off"));
}

#[test]
fn bench_walks_and_flies_over_a_landscape() {
    let workshop = field();
    let bench = format!("bench field.toml --size 32x24 --no-shadows --aa none --json {CHECKED}");
    let walked = workshop.run(&format!("{bench} --on-foot --frames 3 --runtime-refresh 1")).json();
    assert!(walked["geometry"]["triangles"].as_u64() > Some(0), "{walked}");
    assert!(walked["runtime"]["drawn_pages"].as_u64() > Some(0), "{walked}");
    assert!(walked["runtime"]["draw_ms"].as_f64() > Some(0.0), "{walked}");
    let flown = workshop.run(&format!("{bench} --flight --rate 1")).json();
    assert!(flown["geometry"]["triangles"].as_u64() > Some(0), "{flown}");
    assert!(flown["path"]["runtime_draw_ms"]["worst"].is_number(), "{flown}");
}

#[test]
fn options_that_do_not_suit_a_landscape_or_need_one_are_refused() {
    let workshop = field();
    let render = |options: &str| workshop.run(&format!("render field.toml -o out.png --size 16x16 {options}"));
    render("--grid 2").failed(1, &["field.toml", "--grid", "landscapes"]);
    render("--landscape-cache maybe").failed(2, &["on", "off"]);
    render("--runtime-pages 0").failed(2, &["runtime pages"]);
    render("--runtime-pages 4 --runtime-refresh 5").failed(2, &["refresh"]);
    render(&format!("--runtime-refresh 100 {CHECKED}")).failed(1, &["refresh", "64"]);
    workshop.write("busy.toml", workshop.read("field.toml") + "[render]\nruntime_pages = 200");
    workshop.render("out.png", "busy.toml --size 16x16 --show depth --runtime-refresh 100");
    render("--runtime-pool 0").failed(2, &["--runtime-pool"]);
    workshop.run("bench field.toml --on-foot --flight").failed(2, &["--on-foot"]);
    workshop.run(&format!("bench box.obj --size 16x16 --on-foot {CHECKED}")).failed(1, &["box.obj", "no landscape"]);
}
