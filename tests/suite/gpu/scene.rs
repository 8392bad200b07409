//! Changing a scene while frames run.

use grainwork::glam::{DAffine3, DVec3, UVec2, Vec3};
use grainwork::{Error, Instance, Material, Projection, Show};

use crate::support::shapes::{baked, sphere, square};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, holes, with};

#[test]
fn a_scene_that_was_edited_draws_like_one_built_afresh() {
    let shapes = [baked(&sphere(30, 0.15)), baked(&square(9)), baked(&sphere(12, 0.3))];
    let spot = |seed: u32| at([1.3, 2.9, 0.7].map(|step| (f64::from(seed) * step).sin() * 6.0), 0.3);
    let (camera, settings) = (camera([0.0, 1.0, 13.0], [0.0; 3]), depth_settings(200, 200, 1.0));

    let mut edited = Stage::new();
    let mut meshes = shapes.each_ref().map(|shape| edited.add_mesh(shape, &Material::default()));
    let mut live = Vec::new();
    for round in 0..6 {
        for seed in (round * 1000..).take(150) {
            live.push((edited.place(meshes[seed as usize % 3], spot(seed)), seed as usize % 3, seed));
        }
        edited.renderer.render(&camera, &settings).unwrap();
        for (id, _, seed) in live.iter_mut().step_by(4) {
            *seed += 200;
            edited.renderer.move_instance(*id, spot(*seed)).unwrap();
        }
        // One mesh goes altogether and comes back, into the gaps that it left.
        let leaving = round as usize % 3;
        for (id, ..) in live.extract_if(.., |(_, shape, seed)| *shape == leaving || *seed % 7 == 0) {
            edited.renderer.remove_instance(id).unwrap();
        }
        edited.renderer.remove_mesh(meshes[leaving]).unwrap();
        edited.renderer.render(&camera, &settings).unwrap();
        meshes[leaving] = edited.add_mesh(&shapes[leaving], &Material::default());
    }

    let mut fresh = Stage::new();
    let meshes = shapes.each_ref().map(|shape| fresh.add_mesh(shape, &Material::default()));
    for (_, shape, seed) in &live {
        fresh.place(meshes[*shape], spot(*seed));
    }
    let depths = edited.depths(&camera, &settings);
    assert_eq!(differences(&depths, &fresh.depths(&camera, &settings)), 0);
    assert!(holes(&depths) < 38_000 && edited.drawn().instances == live.len() as u64);
    assert_eq!(edited.drawn().source_triangles, fresh.drawn().source_triangles);
    assert_eq!(edited.drawn().resident_bytes, fresh.drawn().resident_bytes);
    edited.close();
    fresh.close();
}

#[test]
fn a_quarter_of_a_million_instances_each_cover_their_own_pixel() {
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&square(1)), &Material::default());
    let distance = |index: u32| f64::from(1 + index % 7);
    for index in 0..512 * 512 {
        stage.place(mesh, at([f64::from(index % 512) - 255.5, 255.5 - f64::from(index / 512), -distance(index)], 0.4));
    }
    let camera =
        with(&camera([0.0; 3], [0.0, 0.0, -1.0]), |camera| camera.projection = Projection::Orthographic(512.0));
    for _ in 0..2 {
        let depths = stage.depths(&camera, &depth_settings(512, 512, 1.0));
        assert!(
            (0..)
                .zip(depths)
                .all(|(index, depth)| depth.is_some_and(|depth| (f64::from(depth) - distance(index)).abs() < 1e-4))
        );
    }
    stage.close();
}

#[test]
fn each_instance_has_its_own_draw_distance() {
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&sphere(16, 0.0)), &Material::default());
    for (x, draw_distance) in [(-1.5, 10.0), (1.5, 20.0)] {
        let instance =
            with(&Instance::new(mesh, at([x, 0.0, 0.0], 1.0)), |instance| instance.draw_distance = draw_distance);
        stage.renderer.add_instance(&instance).unwrap();
    }
    // The nearer limit is reached at z = 9.887, and the farther at 19.944.
    for (z, expected) in [(9.85, [true, true]), (9.92, [false, true]), (19.9, [false, true]), (20.0, [false, false])] {
        let depths = stage.depths(&camera([0.0, 0.0, z], [0.0; 3]), &depth_settings(128, 128, 1.0));
        let shown: Vec<bool> = depths[64 * 128..][..128].chunks(64).map(|half| holes(half) < 64).collect();
        assert_eq!(shown, expected, "from z = {z}");
    }
    stage.close();
}

#[test]
fn a_scene_5000_km_away_or_a_millimetre_small_draws_like_one_at_the_origin() {
    let mut stage = Stage::new();
    let mesh = stage.add_mesh(&baked(&sphere(40, 0.15)), &Material::default());
    let settings = depth_settings(160, 160, 0.0);
    let mut draw = |origin: DVec3, scale: f64| {
        let instance = stage.place(mesh, at(origin.into(), scale));
        let camera = with(&camera((origin + DVec3::new(0.5, 0.25, 1.5) * scale).into(), origin.into()), |camera| {
            camera.near = None
        });
        let depths = stage.depths(&camera, &settings);
        stage.renderer.remove_instance(instance).unwrap();
        depths.into_iter().map(|depth| depth.map(|depth| f64::from(depth) / scale)).collect::<Vec<_>>()
    };
    let near_home = draw(DVec3::ZERO, 1.0);
    assert!(near_home.iter().flatten().count() > 20_000);
    for (origin, scale) in [(DVec3::new(5e6 + 0.123, -5e6, 4e6 + 7.9), 1.0), (DVec3::ZERO, 1e-3), (DVec3::ZERO, 1e4)] {
        let is_same = |(a, b): &(&Option<f64>, Option<f64>)| a.zip(*b).map_or(**a == *b, |(a, b)| (a - b).abs() < 1e-3);
        assert_eq!(
            near_home.iter().zip(draw(origin, scale)).filter(|pair| !is_same(pair)).count(),
            0,
            "{origin} x {scale}"
        );
    }
    stage.close();
}

#[test]
fn materials_follow_slots_overrides_and_edits() {
    let mut stage = Stage::new();
    let colored = |color: Vec3, double_sided| {
        with(&Material::default(), |material| (material.base_color, material.double_sided) = (color, double_sided))
    };
    let [red, green, blue] = [(Vec3::X, true), (Vec3::Y, false), (Vec3::Z, true)]
        .map(|(color, both)| stage.renderer.add_material(&colored(color, both)).unwrap());
    // The lower half has slot 0, and the upper slot 1.
    let halves = baked(&with(&square(4), |mesh| mesh.material_slots = (0..32).map(|triangle| triangle / 16).collect()));
    let mesh = stage.renderer.add_mesh(&halves, &[red, green]).unwrap();
    stage.place(mesh, at([-2.0, 0.0, 0.0], 1.0));
    stage
        .renderer
        .add_instance(&with(&Instance::new(mesh, DAffine3::IDENTITY), |instance| instance.material = Some(blue)))
        .unwrap();
    stage.place(mesh, at([2.0, 0.0, 0.0], 1.0) * DAffine3::from_rotation_y(std::f64::consts::PI));

    let camera = with(&camera([0.0, 0.0, 5.0], [0.0; 3]), |camera| camera.projection = Projection::Orthographic(6.0));
    let settings = with(&depth_settings(3, 2, 0.0), |settings| {
        (settings.size, settings.show) = (UVec2::new(6, 2), Show::BaseColor)
    });
    let colors = |stage: &mut Stage, settings| {
        stage.pixels(&camera, settings).iter().step_by(2).map(|pixel| pixel.truncate()).collect::<Vec<_>>()
    };
    let on_each_path: Vec<_> = stage.paths().iter().map(|path| path.apply(&settings)).collect();
    for settings in &on_each_path {
        assert_eq!(colors(&mut stage, settings), [Vec3::Y, Vec3::Z, Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X]);
    }
    stage.renderer.set_material(green, &colored(Vec3::ONE, true)).unwrap();
    assert_eq!(colors(&mut stage, &settings), [Vec3::ONE, Vec3::Z, Vec3::ONE, Vec3::X, Vec3::Z, Vec3::X]);
    assert!(stage.renderer.add_mesh(&halves, &[red]).unwrap_err().to_string().contains("2 material slots"));
    stage.close();
}

#[test]
fn wrong_calls_are_refused_and_change_nothing() {
    let mut stage = Stage::new();
    let (camera, settings) = (camera([0.0, 0.0, 3.0], [0.0; 3]), depth_settings(32, 32, 1.0));
    assert_eq!(holes(&stage.depths(&camera, &settings)), 32 * 32, "an empty scene");
    let mesh = stage.add_mesh(&baked(&square(1)), &Material::default());
    let gone = stage.place(mesh, DAffine3::IDENTITY);
    stage.renderer.remove_instance(gone).unwrap();
    let kept = stage.place(mesh, DAffine3::IDENTITY);
    stage.place(mesh, at([0.0; 3], 0.0));
    let before = stage.depths(&camera, &settings);
    assert_eq!(holes(&before), 32 * 32 - 18 * 18);

    let renderer = &mut stage.renderer;
    let refusals = [
        renderer.remove_instance(gone),
        renderer.move_instance(gone, DAffine3::IDENTITY),
        renderer.move_instance(kept, at([f64::NAN, 0.0, 0.0], 1.0)),
        renderer.move_instance(kept, at([1e300, 0.0, 0.0], 1.0)),
        renderer.remove_mesh(mesh),
        renderer
            .add_instance(&with(&Instance::new(mesh, DAffine3::IDENTITY), |instance| instance.draw_distance = f32::NAN))
            .map(drop),
        renderer.add_material(&with(&Material::default(), |material| material.roughness = 2.0)).map(drop),
        renderer.render(&camera, &depth_settings(0, 32, 1.0)),
        renderer.render(&camera, &depth_settings(20_000, 32, 1.0)),
        renderer.render(&camera, &depth_settings(32, 32, -1.0)),
        renderer.render(&with(&camera, |camera| camera.projection = Projection::Perspective(180.0)), &settings),
        renderer.render(&with(&camera, |camera| camera.position.x = 1e12), &settings),
    ];
    for (index, refusal) in refusals.into_iter().enumerate() {
        assert!(matches!(refusal, Err(Error::InvalidArgument(_))), "call {index}: {refusal:?}");
    }
    assert_eq!(differences(&before, &stage.depths(&camera, &settings)), 0);
    stage.close();
}

#[test]
fn clearing_empties_the_scene_and_keeps_the_pipelines() {
    let mut stage = Stage::unused();
    let (eye, settings) = (camera([0.0, 9.0, 4.0], [0.0; 3]), depth_settings(32, 32, 1.0));
    let rounds = [0; 12].map(|_| {
        let meadow = stage.meadow();
        let id = stage.renderer.add_landscape(&meadow).unwrap();
        let (depths, stats) = (stage.depths(&eye, &settings), stage.stats());
        stage.renderer.clear().unwrap();
        assert!(stage.renderer.landscape(id).is_err() && stage.renderer.stats().is_none());
        (depths, stats.device_bytes, stage.renderer.pipeline_count())
    });
    // Memory is counted in the allocator's blocks, and whether a last one of 16 MiB is needed depends on when pages arrive.
    let (first, early) = (&rounds[0], rounds[..3].iter().map(|round| round.1).max().unwrap());
    for (depths, bytes, pipelines) in &rounds {
        assert!(*bytes <= early + (16 << 20), "{bytes} after {early}");
        assert!(*depths == first.0 && *pipelines == first.2);
    }
    assert!(first.0.iter().all(Option::is_some));
    // Validation reports a leak here.
    stage.renderer.close().unwrap();
}
