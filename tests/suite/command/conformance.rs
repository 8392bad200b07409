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
