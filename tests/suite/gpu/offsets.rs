//! Wind, waves and height maps that move vertices.

use std::f32::consts::TAU;

use grainwork::glam::{Affine2, DAffine3, Vec2, Vec3};
use grainwork::{HeightOffset, Material, Offset, Output, Projection, View, Waves, Wind};

use crate::support::shapes::{baked, cube, sheet, square};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, gaps, holes, strays, with};
use crate::support::surfaces::{mean_degrees_between, spread};
use crate::support::textures::uv_at;
use crate::support::yard::{chalk, from_above, level, night};

pub fn offset(maximum: f32, change: impl FnOnce(&mut Offset)) -> Material {
    let offset = with(&with(&Offset::default(), |it| it.maximum = maximum), change);
    with(&chalk(), |it| it.offset = Some(offset))
}

pub fn swell(amplitude: f32, wavelength: f32, steepness: f32) -> Option<Waves> {
    Some(with(&Waves::default(), |it| {
        (it.count, it.amplitude, it.wavelength, it.speed, it.steepness) = (1, amplitude, wavelength, 0.5, steepness)
    }))
}

fn gale(sway: f32) -> Option<Wind> {
    Some(with(&Wind::default(), |it| (it.sway, it.height, it.flutter, it.flutter_size) = (sway, 1.0, sway / 4.0, 0.7)))
}

#[test]
fn a_wave_has_its_shape_and_its_normals_although_the_baker_found_the_sea_flat() {
    let mut stage = Stage::new();
    stage.hang(&square(96), &offset(0.2, |it| it.waves = swell(0.1, 1.0, 0.6)), level([0.0; 3], 1.5));
    stage.renderer.set_time(4e6 + 0.5).unwrap();
    let angle = |x: f32| TAU * (x - 0.25);
    let wave = sheet(192, 1, |u, v| {
        let x = 3.0 * u - 1.5;
        Vec3::new(x - 0.06 * angle(x).sin(), 0.1 * angle(x).cos(), 1.5 - 3.0 * v)
    });
    let (camera, settings) = (camera([0.4, 1.2, 3.0], [0.0; 3]), depth_settings(256, 128, 1.0));
    let mut other = Stage::new();
    other.show(&baked(&wave), DAffine3::IDENTITY);
    assert_eq!(strays([&stage.depths(&camera, &settings), &other.depths(&camera, &settings)], 256, 2), 0);
    let mean = mean_degrees_between([&mut stage, &mut other], &camera, &settings);
    assert!(mean < 6.0, "{mean}");
    stage.close();
}

#[test]
fn a_height_map_lifts_by_the_world_within_the_maximum_and_stops_with_distance() {
    let mut stage = Stage::new();
    let mut map = stage.height_map(|uv| uv.x);
    map.transform = Affine2::from_scale_angle_translation(Vec2::splat(0.25), 0.0, Vec2::splat(0.5));
    let lifted = |fade: [f32; 2]| {
        offset(0.5, |it| (it.fade, it.height) = (fade, Some(with(&HeightOffset::new(map, 4.0), |it| it.middle = 0.4))))
    };
    let id = stage.hang(&square(64), &lifted([f32::INFINITY; 2]), level([0.0; 3], 1.01));
    for (fade, strength) in [([f32::INFINITY; 2], 1.0), ([0.0, 40.0], 0.5), ([5.0, 10.0], 0.0)] {
        stage.renderer.set_material(id, &lifted(fade)).unwrap();
        let depths = stage.depths(&from_above(2.0), &depth_settings(64, 64, 0.0));
        let wanted = |index: usize| (uv_at(index, 64).x * 2.0 - 0.6).clamp(-0.5, 0.5) * strength;
        let (_, most) =
            spread(depths.iter().enumerate().map(|(index, depth)| (20.0 - depth.unwrap() - wanted(index)).abs()));
        assert!(most < 0.012, "{fade:?}: {most}");
        assert_eq!(stage.drawn().deformed_clusters == 0, strength == 0.0);
    }
    stage.close();
}

#[test]
fn at_extreme_offsets_culling_loses_nothing_and_no_crack_opens() {
    let mut stage = Stage::new();
    let stormy = offset(0.6, |it| (it.wind, it.waves) = (gale(2.0), swell(0.3, 1.7, 1.0)));
    let ids = [stormy, chalk()].map(|look| stage.renderer.add_material(&look).unwrap());
    let room = stage.renderer.add_resident_mesh(&baked(&cube(32)), &[ids; 3].concat()).unwrap();
    let room = stage.place(room, at([0.0; 3], 2.0));
    for step in 0..6 {
        stage.renderer.set_time(f64::from(step) * 0.7).unwrap();
        let camera =
            camera([0.3, 0.0, -0.2], [f64::from(step).sin(), f64::from(step % 3) - 1.0, f64::from(step).cos()]);
        let settings = depth_settings(160, 120, if step % 2 == 0 { 1.0 } else { 6.0 });
        let [culled, whole] =
            [true, false].map(|occlusion| stage.live_pixels(&camera, &with(&settings, |it| it.occlusion = occlusion)));
        stage.live_pixels(&camera, &settings);
        assert!(culled.iter().all(|pixel| pixel.w > 0.0) && differences(&culled, &whole) == 0, "{step}");
    }
    stage.renderer.remove_instance(room).unwrap();

    // At rest it is far out of sight.
    let high = stage.height_map(|_| 1.0);
    stage.hang(
        &square(40),
        &offset(50.0, |it| it.height = Some(HeightOffset::new(high, 50.0))),
        at([0.0, -50.0, 0.0], 1.0),
    );
    assert_eq!(holes(&stage.depths(&camera([0.0, 0.0, 1.0], [0.0; 3]), &depth_settings(64, 64, 1.0))), 0);
    stage.close();
}

#[test]
fn wind_alone_moves_a_mesh_as_it_does_among_other_offsets_on_every_path() {
    let mut stage = Stage::new();
    // Its sudden end and its calm sides stretch some triangles far past what the small rasteriser is given.
    let windy = |waves: Option<Waves>| offset(0.6, |it| (it.wind, it.waves, it.fade) = (gale(1.0), waves, [2.4, 2.4]));
    let ids = [windy(None), chalk()].map(|look| stage.renderer.add_material(&look).unwrap());
    let room = stage.renderer.add_resident_mesh(&baked(&cube(48)), &[ids; 3].concat()).unwrap();
    stage.place(
        room,
        at([5e6, 0.0, 0.0], 2.0) * DAffine3::from_rotation_y(0.7) * DAffine3::from_scale([1.0, 1.0, -1.2].into()),
    );
    let camera =
        with(&camera([5e6, 0.0, 0.0], [5e6 + 0.6, 1.0, 0.3]), |it| it.projection = Projection::Perspective(45.0));
    let (settings, mut all) = (depth_settings(512, 512, 0.0), Vec::new());
    for waves in [None, swell(0.0, 1.0, 0.0)] {
        stage.renderer.set_material(ids[0], &windy(waves)).unwrap();
        let paths = if waves.is_none() { stage.paths() } else { stage.paths()[..1].into() };
        let depths = Vec::from_iter(paths.iter().map(|path| stage.depths(&camera, &path.apply(&settings))));
        assert!(depths.iter().all(|depths| holes(depths) == 0) && stage.drawn().deformed_clusters > 10);
        assert!(depths.len() == 1 || differences(&depths[0], &depths[1]) == 0);
        let outputs = with(&View::new(&camera, &paths[0].apply(&settings)), |it| it.outputs = vec![Output::Motion]);
        for time in [0.1, 0.0] {
            stage.renderer.set_time(time).unwrap();
            stage.renderer.render_views(std::slice::from_ref(&outputs)).unwrap();
        }
        all.push((depths[0].clone(), stage.output::<Vec2>(0, Output::Motion)));
    }
    assert!(gaps(&all[0].0, &all[1].0, 1e-3) < 100, "{}", gaps(&all[0].0, &all[1].0, 1e-3));
    let (moved, _) = spread(all[0].1.iter().map(|motion| motion.length()));
    let (apart, _) = spread(all[0].1.iter().zip(&all[1].1).map(|(one, other)| one.distance(*other)));
    assert!(moved > 0.003 && apart < moved / 100.0, "{apart} of {moved}");
    stage.close();
}

#[test]
fn wind_leaves_the_roots_and_far_shadows_stay_cached() {
    let (mut stage, _) = Stage::with_floor(40.0);
    let id = stage.renderer.add_material(&offset(0.5, |it| (it.wind, it.fade) = (gale(0.4), [5.0, 7.0]))).unwrap();
    let reed = sheet(2, 24, |u, v| Vec3::new(0.4 * u - 0.2, v, 0.0));
    let mesh = stage.renderer.add_resident_mesh(&baked(&reed), &[id]).unwrap();
    let [near, _] = [0.0, -14.0].map(|z| stage.place(mesh, at([0.0, 0.0, z], 1.0)));
    let (mut camera, depths) = (camera([0.0, 1.2, 3.0], [0.0, 0.4, 0.0]), depth_settings(192, 192, 1.0));
    let settings = with(&night(192, 192), |it| it.sun_color = Vec3::ONE);
    let before = stage.depths(&camera, &depths);
    stage.renderer.set_time(1.3).unwrap();
    let after = stage.depths(&camera, &depths);
    assert!(gaps(&before, &after, 0.5) > 100 && gaps(&before[120 * 192..], &after[120 * 192..], 0.01) == 0);

    stage.pixels(&camera, &settings);
    for step in 0..4 {
        stage.renderer.set_time(f64::from(step)).unwrap();
        camera.position.z += f64::from(step % 2) * 1.5;
        let (figures, [cached, fresh]) = stage.cached_and_fresh(&camera, &settings);
        assert!(
            differences(&cached, &fresh) == 0 && figures.drawn_pages > 0 && figures.cached_pages > 0,
            "{step}: {figures:?}"
        );
    }
    stage.renderer.remove_instance(near).unwrap();
    assert_eq!(differences(&stage.live_pixels(&camera, &settings), &stage.pixels(&camera, &settings)), 0);
    stage.renderer.set_time(9.0).unwrap();
    stage.live_pixels(&camera, &settings);
    assert_eq!((stage.stats().shadows.drawn_pages, stage.drawn().deformed_clusters), (0, 0));
    stage.close();
}
