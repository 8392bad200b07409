//! Pictures of what scene files do to surfaces: materials by slot, decals over time, paint, and their cost.

use grainwork::glam::UVec2;

use super::workshop::{Image, Workshop};
use crate::support::textures::png;

/// The square's left half has the material Left, and its right half Right.
const HALVES: &str = "mtllib halves.mtl\nv -1 -1 0\nv 0 -1 0\nv 1 -1 0\nv -1 1 0\nv 0 1 0\nv 1 1 0\n\
                      usemtl Left\nf 1 2 5 4\nusemtl Right\nf 2 3 6 5\n";
/// Two squares fill the picture, from x = -2 to 2.
const VIEW: &str = "--size 32x16 --show base-color --eye 0,0,5 --target 0,0,0";

fn workshop(scene: &str) -> Workshop {
    let workshop = Workshop::new();
    workshop.write("halves.obj", HALVES);
    workshop.write("halves.mtl", "newmtl Left\nKd 1 0 0\nnewmtl Right\nKd 0 1 0\n");
    workshop.write("scene.toml", format!("models.it = 'halves.obj'\nmaterials.blue.base_color = [0, 0, 1]\n{scene}"));
    workshop
}

/// The colour in the middle of each half.
fn halves(image: &Image) -> String {
    let initial = |x: u32| match image.at(x, 8).map(|channel| (channel * 10.0).round() as u32) {
        [10, 0, 0, _] => 'r',
        [0, 10, 0, _] => 'g',
        [0, 0, 10, _] => 'b',
        _ => '?',
    };
    [4, 12, 20, 28].map(initial).iter().collect()
}

#[test]
fn one_copy_of_a_mesh_has_another_material_in_one_slot() {
    let scene = "instances = [{ model = 'it', position = [-1, 0, 0] },\n\
        { model = 'it', position = [1, 0, 0], materials.Right = 'blue' }]";
    assert_eq!(halves(&workshop(scene).render("out.png", &format!("scene.toml {VIEW} --ortho 4"))), "rgrb");
}

#[test]
fn a_decal_lives_for_its_time_on_what_receives_it_also_in_a_grid() {
    let scene = "instances = [{ model = 'it', position = [-1, 0, 0] },\n\
        { model = 'it', position = [1, 0, 0], receives_decals = false }]\n\
        decals = [{ material = 'blue', size = 2, lifetime = 3 }]";
    let workshop = workshop(scene);
    let at = |options: &str| halves(&workshop.render("out.png", &format!("scene.toml {VIEW} {options}")));
    assert_eq!(at("--grid 1 --ortho 1 --time 2.5"), "rbrg");
    assert_eq!(at("--ortho 4 --time 3.5"), "rgrg");
    workshop.run("render scene.toml -o out.png --grid 182").failed(1, &["32768 decals", "--grid 181", "--no-decals"]);
    workshop.run("render scene.toml -o out.png --time nan").failed(2, &["finite"]);
}

#[test]
fn paint_comes_from_the_scene_or_an_option_and_goes_into_a_grid() {
    let scene = "materials.m = { base_color = [1, 0, 0], layers = [{ material = 'blue', amount = 0 }] }\n\
        instances = [{ model = 'it', material = 'm', position = [-1, 0, 0], paint = 'own.paint' },\n\
        { model = 'it', material = 'm', position = [1, 0, 0] }]";
    let workshop = workshop(scene);
    workshop.write("own.paint", "dab 0 0.5 0 0 0.5 1 0.9");
    workshop.write("more.paint", "instance 1\ndab 0 0.5 0 0 0.5 1 0.9");
    let at = |options: &str| halves(&workshop.render("out.png", &format!("scene.toml {VIEW} {options}")));
    assert_eq!(at("--grid 1 --ortho 1 --paint more.paint"), "rbrb");
    assert_eq!(at("--ortho 4 --paint more.paint --no-paint"), "rrrb");
    workshop.run("render scene.toml -o out.png --grid 17").failed(1, &["256 painted", "--grid 16", "--no-paint"]);
    workshop.run("render scene.toml -o out.png --paint halves.obj").failed(1, &["halves.obj: line 1"]);
}

#[test]
fn the_cost_view_shows_what_a_lower_material_quality_saves() {
    let scene = "materials.m = { base_color_map = 'map.png', triplanar = { sharpness = 1 } }\n\
        instances = [{ model = 'it', material = 'm', rotation = [-30, 40, 0] }]\nrender.material_quality = 'low'";
    let workshop = workshop(scene);
    workshop.write("map.png", png(UVec2::splat(8), |_| [9, 99, 9]));
    let view = VIEW.replace("base-color", "cost");
    let samples = |options: &str| workshop.render("out.exr", &format!("scene.toml {view} {options}")).at(16, 8)[0];
    assert_eq!([samples(""), samples("--quality low --material-quality high")], [2.0, 3.0]);
}

#[test]
fn the_demos_of_surfaces_have_their_techniques_and_draw_them() {
    let workshop = Workshop::new();
    for (demo, wanted) in [("materials", 6), ("wall", 6), ("floor", 6)] {
        let info = workshop.run(&format!("info demo:{demo} --detail 0.002 --json")).json();
        let costs = info["material_costs"].as_array().unwrap();
        let techniques = costs.iter().flat_map(|cost| cost["techniques"].as_array().unwrap()).map(|it| it.as_str());
        assert_eq!(std::collections::BTreeSet::from_iter(techniques).len(), wanted, "{demo}");
    }
    let wall = workshop.render("wall.png", "demo:wall --detail 0.02 --size 96x54 --show base-color");
    let share =
        |holds: fn(&[f32; 4]) -> bool| wall.pixels.iter().filter(|it| holds(it)).count() * 100 / wall.pixels.len();
    let (moss, stone) = (share(|it| it[1] > 1.1 * it[0]), share(|it| it[0] > 0.3 && it[0] >= it[1]));
    assert!(moss > 10 && stone > 20, "{moss} {stone}");
}
