//! What `render` and `demo` draw, against pictures worked out by hand.

use std::collections::HashSet;

use grainwork::glam::{DVec2, UVec2};

use super::workshop::{CHECKED, Run, Workshop};
use crate::support;
use crate::support::files::{MODEL_ENDINGS, files_under};

#[test]
fn exr_depth_is_the_distance_along_the_view_axis() {
    // At 90 degrees and 4 units, the picture is 8 units high: 8 pixels a unit.
    let image = Workshop::new()
        .render("depth.EXR", "square.obj --size 96x64 --eye -2,-1,4 --target -2,-1,0 --fov 90 --show depth");
    assert_eq!(image.covered_box(), (UVec2::new(56, 16), UVec2::new(72, 32)));
    assert_eq!(image.covered().count(), 16 * 16);
    assert!(image.covered().all(|pixel| (image.at(pixel.x, pixel.y)[0] - 4.0).abs() < 1e-3));
}

#[test]
fn an_orthographic_png_shows_the_width_that_was_asked_for() {
    let image = Workshop::new()
        .render("normal.Png", "box.obj --size 80x40 --eye 9,4,5 --target 0,4,5 --ortho 10 --show normal");
    assert_eq!(image.covered_box(), (UVec2::new(24, 12), UVec2::new(56, 36)));
    let [x, y, z, alpha] = image.at(40, 20);
    assert!(x > 0.99 && (y - 0.5).abs() < 0.01 && (z - 0.5).abs() < 0.01 && alpha == 1.0, "{x} {y} {z} {alpha}");
}

#[test]
fn a_scenes_orthographic_camera_may_have_its_near_plane_at_the_eye() {
    let workshop = Workshop::new();
    let camera = "camera = { eye = [0, 0, 0.25], ortho = 1, near = 1 }";
    workshop
        .write("close.toml", format!("models.square = 'square.obj'\ninstances = [{{ model = 'square' }}]\n{camera}"));
    let image = workshop.render("depth.exr", "close.toml --size 8x8 --near 0 --show depth");
    assert!(image.covered().count() == 64 && (image.at(4, 4)[0] - 0.25).abs() < 1e-3, "{:?}", image.at(4, 4));
}

#[test]
fn a_grid_centres_scales_turns_and_spaces_its_copies() {
    let workshop = Workshop::new();
    // A level triangle, 8 by 4 units around (104, 50, -18), which shows which way it is turned.
    workshop.write("wedge.obj", "v 100 50 -20\nv 100 50 -16\nv 108 50 -20\nf 1 2 3\n");
    let image = workshop
        .render("grid.exr", "wedge.obj --grid 3 --size 128x128 --eye 0,5,0 --target 0,0,0 --ortho 4 --show depth");

    // How far inside its nearest edge a point of the ground lies, in the copy where that is most.
    let inside = |point: DVec2| {
        let in_copy = |index: u32| {
            let offset = point - DVec2::new(f64::from(index % 3) - 1.0, f64::from(index / 3) - 1.0);
            let (sine, cosine) = (f64::from(index) * 2.399963).sin_cos();
            let (x, z) = (offset.x * cosine - offset.y * sine, offset.x * sine + offset.y * cosine);
            (x + 0.5).min(z + 0.25).min(-(x + 2.0 * z) / 5_f64.sqrt())
        };
        (0..9).map(in_copy).max_by(f64::total_cmp).unwrap()
    };
    for (x, y) in (0..128).flat_map(|y| (0..128).map(move |x| (x, y))) {
        let margin = inside((UVec2::new(x, y).as_dvec2() + 0.5) / 32.0 - 2.0);
        let [depth, _, _, alpha] = image.at(x, y);
        assert!(margin.abs() < 0.001 || (margin > 0.0) == (alpha > 0.0), "pixel {x}, {y}");
        assert!(alpha == 0.0 || (depth - 5.0).abs() < 1e-3, "depth {depth}");
    }
}

#[test]
fn without_a_camera_the_input_is_framed() {
    let workshop = Workshop::new();
    workshop.write("floor.obj", "v 0 0 0\nv 0 0 9000\nv 9000 0 9000\nv 9000 0 0\nf 1 2 3 4\n");
    workshop.write("speck.obj", "v 5 0 0\nv 5 0.001 0\nv 5 0.001 0.002\nv 5 0 0.002\nf 1 2 3 4\n");
    for arguments in [
        "box.obj --size 160x60",
        "box.obj --size 60x160 --fov 100",
        "square.obj --size 90x60",
        "floor.obj --size 90x60",
        "speck.obj --size 90x60",
        "box.obj --size 90x60 --grid 4",
        "square.obj --size 90x90 --ortho 2.3",
    ] {
        workshop.render("framed.png", &format!("{arguments} --show normal")).assert_framed(arguments);
    }
}

#[test]
fn eye_and_target_each_work_alone() {
    let workshop = Workshop::new();
    let from_behind = workshop.render("eye.exr", "box.obj --size 33x33 --eye 2,3.5,-7 --show depth");
    assert!((from_behind.at(16, 16)[0] - 10.0).abs() < 1e-3);
    let at_corner = workshop.render("target.png", "square.obj --size 64x64 --target 1,1,0 --show normal");
    assert!(at_corner.at(29, 34)[3] == 1.0 && at_corner.at(34, 29)[3] == 0.0);
}

#[test]
fn sun_exposure_and_legend_reach_the_picture() {
    let workshop = Workshop::new();
    let green = |options: &str| workshop.render("lit.exr", &format!("square.obj --size 16x16 {options}")).at(8, 8)[1];
    let from_behind = green("--sun -1,0,-1");
    assert!(green("--sun -1,0,1") > from_behind * 1.3);
    assert!((green("--sun -1,0,-1 --exposure -2") / from_behind - 0.25).abs() < 0.01);
    let lod = |options: &str| workshop.render("lod.png", &format!("box.obj --size 320x200 --show lod {options}"));
    assert!(lod("") != lod("--legend"));
}

#[test]
fn a_demo_without_a_display_writes_a_picture_and_says_where() {
    let workshop = Workshop::new();
    assert_eq!(
        workshop.run("demo --list").succeeded().stdout,
        "valley\nstatues\nsculpture\nplanet\nmaterials\nwall\nfloor\ndisplacement\nforest\ncharacters\n\
         terrain-4\nterrain-16\nterrain-overlap\n"
    );
    let run = workshop.run(&format!("demo --detail 0.002 --size 160x90 {CHECKED}")).succeeded();
    assert!(run.stderr.contains("grainwork-valley.png") && !run.stderr.contains("warning"), "{}", run.stderr);
    let has_gpu = grainwork::devices().unwrap().iter().any(|device| device.kind != "cpu");
    assert_eq!(run.stderr.contains("There is no GPU"), !has_gpu);
    let image = workshop.image("grainwork-valley.png");
    let colors: HashSet<_> = image.pixels.iter().map(|pixel| pixel.map(f32::to_bits)).collect();
    assert!(colors.len() > 3000, "only {} colours", colors.len());

    workshop
        .run(&format!("demo sculpture -o alone.png --detail 0.02 --size 90x90 --show clusters {CHECKED}"))
        .succeeded();
    workshop.image("alone.png").assert_framed("the sculpture");
}

#[test]
fn the_terrain_demos_fill_the_picture() {
    let workshop = Workshop::new();
    for demo in ["terrain-4", "terrain-overlap"] {
        let picture = workshop.render("a.png", &format!("demo:{demo} --detail 0.001 --size 48x27 --show base-color"));
        assert!(picture.pixels.iter().all(|pixel| pixel[3] > 0.0), "{demo} shows the sky");
    }
}

#[test]
fn every_scan_and_format_is_drawn() {
    let Some(assets) = support::assets() else { return };
    let models = ["scans", "formats"].map(|folder| files_under(&assets.join(folder), &MODEL_ENDINGS)).concat();
    assert!(models.len() >= 10, "only {} models", models.len());
    let workshop = Workshop::new();
    for model in models {
        Run::of(workshop.command(&format!("render -o out.png --size 128x96 --show normal {CHECKED}")).arg(&model))
            .succeeded();
        let image = workshop.image("out.png");
        image.assert_framed(&model.display().to_string());
        // The thinnest is a ring, which covers 7%.
        assert!(image.covered().count() > 128 * 96 / 16, "{} covers little", model.display());
    }
}
