//! What happens when the GPU's lists are too short.

use grainwork::glam::DAffine3;
use grainwork::{Material, Show};

use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, holes, with};

/// A closed room around the origin, with things in it.
fn room() -> Stage {
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&sphere(100, 0.1)), &Material::default());
    stage.place(mesh, at([0.0; 3], 10.0));
    for index in 0..9 {
        stage.place(mesh, at([f64::from(index % 3) * 0.6 - 0.6, 0.0, -1.0 - f64::from(index / 3) * 0.6], 0.3));
    }
    stage
}

#[test]
fn short_lists_give_a_coarser_frame_that_is_whole_steady_and_reported() {
    let mut stage = room();
    let (camera, roomy) = (camera([0.0, 0.1, 0.0], [0.0, 0.0, -2.0]), depth_settings(320, 240, 0.25));
    let full = stage.depths(&camera, &roomy);
    let full_triangles = stage.drawn().triangles;
    assert_eq!(stage.drawn().overflows, 0);

    let mut rungs = Vec::new();
    for limit in [0, 1, 8, 30, 100, 300, 700] {
        let settings = with(&roomy, |settings| settings.list_limit = limit);
        let first = stage.depths(&camera, &settings);
        let drawn = stage.drawn();
        assert_eq!(holes(&first), 0, "a limit of {limit}");
        assert!(drawn.overflows > 0 && drawn.triangles < full_triangles, "a limit of {limit}: {drawn:?}");
        for _ in 0..4 {
            assert_eq!(differences(&first, &stage.depths(&camera, &settings)), 0, "a limit of {limit} flickers");
        }
        // It is the very picture that the rung's error gives, with nothing left over from the attempt before.
        let error = [1.0, 8.0, 1e30][drawn.overflows as usize - 1];
        assert_eq!(differences(&first, &stage.depths(&camera, &with(&roomy, |settings| settings.error = error))), 0);
        rungs.push(drawn.overflows);
    }
    rungs.dedup();
    assert_eq!(rungs, [3, 2, 1]);
    assert_eq!(differences(&full, &stage.depths(&camera, &roomy)), 0);
    stage.close();
}

#[test]
fn an_overflow_in_the_late_phase_wipes_what_the_early_one_drew() {
    let mut stage = room();
    let settings =
        with(&depth_settings(160, 120, 0.25), |settings| (settings.list_limit, settings.show) = (1000, Show::Overdraw));
    // A screen hides nearly everything, and is then taken away.
    let screen = stage.show(&baked(&crate::support::shapes::square(1)), at([0.9, 0.1, -0.2], 1.0));
    let camera = camera([0.0, 0.1, 0.0], [0.0, 0.0, -2.0]);
    stage.pixels(&camera, &with(&settings, |settings| settings.error = 64.0));
    stage.pixels(&camera, &settings);
    assert_eq!(stage.drawn().overflows, 0);
    stage.renderer.remove_instance(screen).unwrap();
    let recovered = stage.pixels(&camera, &settings);
    assert_eq!(stage.drawn().overflows, 1);

    let plain =
        with(&settings, |settings| (settings.error, settings.occlusion, settings.list_limit) = (1.0, false, u32::MAX));
    assert_eq!(differences(&recovered, &stage.pixels(&camera, &plain)), 0);
    stage.close();
}

#[test]
fn lists_grow_until_the_frame_fits() {
    // 1,600 copies of some 330 clusters are more than the lists start with. Few of those cover a pixel.
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&sphere(110, 0.0)), &Material::default());
    for index in 0..1600 {
        stage.place(
            mesh,
            at([f64::from(index % 40) - 19.5, f64::from(index / 40) - 19.5, 0.0], 0.8)
                * DAffine3::from_rotation_x(index.into()),
        );
    }
    let camera = camera([0.0, 0.0, 36.0], [0.0; 3]);
    let settings = with(&depth_settings(96, 96, 0.0), |settings| settings.occlusion = false);
    stage.renderer.render(&camera, &settings).unwrap();
    stage.renderer.wait().unwrap();
    assert!(stage.drawn().overflows > 0 && !stage.renderer.stats().unwrap().settled);
    stage.depths(&camera, &settings);
    assert!(stage.drawn().overflows == 0 && stage.renderer.stats().unwrap().settled);
    stage.close();
}
