//! Khronos's test models, judged by what their READMEs call a pass.

use super::workshop::{Image, Workshop};
use crate::support::assets;

/// `None` after listing the test as skipped.
fn front_view(file: &str, show: &str) -> Option<Image> {
    let (workshop, path) = (Workshop::new(), assets()?.join("gltf-tests").join(file));
    let mut render =
        workshop.command(&format!("render -o a.png --size 400x400 --show {show} --validate --raster tiled"));
    super::workshop::Run::of(render.arg(path)).succeeded();
    Some(workshop.image("a.png"))
}

#[test]
fn the_models_that_mark_a_fault_with_a_red_cross_show_only_green_ticks() {
    for file in ["TextureSettingsTest/TextureSettingsTest.glb", "NegativeScaleTest/NegativeScaleTest.glb"] {
        let Some(picture) = front_view(file, "base-color") else { return };
        let strongly = |channel: usize| {
            let others = move |pixel: &[f32; 4]| pixel[(channel + 1) % 3].max(pixel[(channel + 2) % 3]);
            picture.pixels.iter().filter(|pixel| pixel[channel] > others(pixel) + 0.4).count()
        };
        assert!(strongly(0) == 0 && strongly(1) > 300, "{file}: {} red and {} green", strongly(0), strongly(1));
    }
}

#[test]
fn every_mapped_dome_bulges_like_the_modelled_ones() {
    for name in ["NormalTangentTest", "NormalTangentMirrorTest"] {
        let Some(picture) = front_view(&format!("{name}/{name}.gltf"), "normal") else { return };
        // The plates around the modelled domes stay flat when their rims are simplified.
        let is_askew =
            |pixel: &&[f32; 4]| pixel[3] > 0.0 && (0.006..0.05).contains(&(pixel[0] - 0.5).hypot(pixel[1] - 0.5));
        let source = front_view(&format!("{name}/{name}.gltf"), "normal --error 0").unwrap();
        let [askew, in_source] = [&picture, &source].map(|picture| picture.pixels.iter().filter(is_askew).count());
        assert!(askew < in_source * 11 / 10, "{name}: {askew} pixels are askew, for {in_source}");
        // Across a dome, the normal turns the way that one goes. At its rim it jumps back, and is steep or flat there.
        let is_inside = |normal: [f32; 4]| normal[3] > 0.0 && (0.9..0.99).contains(&normal[2]);
        let (mut outward, mut inward) = (0, 0);
        for (x, y) in (1..399).flat_map(|y| (1..399).map(move |x| (x, y))) {
            let [left, right, above, below] =
                [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)].map(|(x, y)| picture.at(x, y));
            if [left, right, above, below].into_iter().all(is_inside) {
                *(if right[0] > left[0] && above[1] > below[1] { &mut outward } else { &mut inward }) += 1;
            }
        }
        // A single dome that is wrong would be a fortieth.
        assert!(outward > 1500 && inward * 100 < outward, "{name}: {outward} outward and {inward} inward");
    }
}

#[test]
fn the_alpha_test_shows_its_ramp_its_three_cutoffs_and_no_red_cross() {
    let options = "lit --unlit --aa none --size 900x300 --eye 0,1.2,10 --target 0,1.2,0 --ortho 9";
    let Some(assets) = assets() else { return };
    let workshop = Workshop::new();
    let mut render = workshop.command(&format!("render -o a.png --show {options} --validate --raster tiled"));
    super::workshop::Run::of(render.arg(assets.join("gltf-tests/AlphaBlendModeTest/AlphaBlendModeTest.gltf")))
        .succeeded();
    let picture = workshop.image("a.png");
    // Its stripes are blue and yellow before a pale wall, and their alpha runs from 0 in row 83 to 1 in row 241.
    let stripes = |panel: u32, alpha: f32| {
        let row = (130..195).map(|x| picture.at(x + 150 * panel, 83 + (alpha * 158.0) as u32));
        row.map(|pixel| pixel[2] - pixel[0]).fold(f32::MIN, f32::max)
    };
    let full = stripes(0, 0.9);
    assert!(full > 0.4 && stripes(0, 0.1) > 0.9 * full);
    let ramp = [0.1, 0.3, 0.5, 0.7, 0.9].map(|alpha| stripes(1, alpha));
    assert!(
        ramp.is_sorted() && ramp[0] < 0.15 * full && (0.1..0.6).contains(&(ramp[2] / full)) && ramp[4] > 0.6 * full,
        "{ramp:?}"
    );
    for (panel, cutoff) in [(2, 0.25), (3, 0.5), (4, 0.75)] {
        assert!(stripes(panel, cutoff - 0.05) < 0.05 && stripes(panel, cutoff + 0.05) > 0.9 * full, "at {cutoff}");
    }
    assert!(!picture.pixels.iter().any(|pixel| pixel[0] > pixel[1].max(pixel[2]) + 0.4));
}

#[test]
fn a_tree_casts_the_shadows_of_its_leaves_and_not_of_their_cards() {
    let Some(assets) = assets() else { return };
    let (workshop, tree) = (Workshop::new(), assets.join("foliage/tree/scene.gltf"));
    workshop.write("floor.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
    let scene = |shadow: &str, floor: &str| {
        let text = format!(
            "models = {{ tree = {tree:?}, floor = 'floor.obj' }}\n[[instances]]\nmodel = 'tree'\nscale = 0.005\nshadow = '{shadow}'\n"
        );
        workshop.write("tree.toml", text + floor);
    };
    let above = "tree.toml --size 400x400 --eye 0,30,0 --target 0,0,0 --ortho 10 --sun 0,1,0 --sun-size 0.01";
    scene("on", "");
    let crown = workshop.render("crown.png", &format!("{above} --show base-color"));
    scene("only", "[[instances]]\nmodel = 'floor'\n");
    let shadow = workshop.render("shadow.png", &format!("{above} --show shadow"));
    // Under a sun straight above, the shadow is the crown as it is seen from there.
    let is_covered = Vec::from_iter(crown.pixels.iter().map(|pixel| pixel[3] > 0.0));
    let is_dark = Vec::from_iter(shadow.pixels.iter().map(|pixel| pixel[0] < 0.5));
    // Cards would have a few edges in each of the 400 rows.
    let edges = |mask: &[bool]| mask.windows(2).filter(|pair| pair[0] != pair[1]).count();
    let (area, wrong) =
        (is_covered.iter().filter(|&&it| it).count(), crate::support::stage::differences(&is_covered, &is_dark));
    assert!(
        area > 30_000 && wrong < area / 10 && edges(&is_dark) > 3000,
        "{wrong} of {area}, with {} edges",
        edges(&is_dark)
    );
}

#[test]
fn the_fox_and_the_morphing_cube_fill_the_boxes_that_the_specification_gives() {
    let Some(assets) = assets() else { return };
    // The least z and y, and the greatest, from a separate evaluation of the files in doubles.
    for (name, clip, seconds, width, wanted) in [
        ("Fox", "'Survey'", 1.1, 256.0, [-82.962, -0.131, 60.714, 76.147]),
        ("Fox", "'Walk'", 0.3, 256.0, [-91.448, -1.113, 69.982, 75.475]),
        ("Fox", "'Run'", 0.5, 256.0, [-95.989, -1.252, 68.207, 73.817]),
        ("AnimatedMorphCube", "0", 1.0, 4.0, [-1.0, -1.0, -0.294, 1.0]),
        ("AnimatedMorphCube", "0", 7.3, 4.0, [-1.0, -1.0, 0.862, 1.0]),
    ] {
        let (workshop, path) = (Workshop::new(), assets.join(format!("gltf-tests/{name}/{name}.glb")));
        workshop.write("a.toml", format!("models.a = {path:?}\n[[instances]]\nmodel = 'a'\nanimation = {clip}"));
        let view = format!(
            "a.toml --size 512x512 --show depth --eye=-{width},0,0 --target 0,0,0 --ortho {width} --time {seconds}"
        );
        let (low, high) = workshop.render("a.exr", &view).covered_box();
        let found = [low.x, 512 - high.y, high.x, 512 - low.y].map(|pixel| (f64::from(pixel) / 512.0 - 0.5) * width);
        assert!(
            found.iter().zip(wanted).all(|(found, wanted)| (found - wanted).abs() < width / 256.0),
            "{name}, {clip}: {found:?}"
        );
    }
}
