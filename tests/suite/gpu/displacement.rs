//! Displacement, against surfaces that were subdivided beforehand.

use std::f32::consts::TAU;

use grainwork::glam::{DAffine3, DVec3, Vec2, Vec3};
use grainwork::{Camera, Displacement, Layer, Map, Mask, MaskSource, Material, Mesh, Settings, Show, Triplanar};

use crate::support::shapes::{baked, cube, sheet, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, gaps, holes, strays, with};
use crate::support::surfaces::{degrees, spread};
use crate::support::textures::{canvas, head_on};
use crate::support::yard::{chalk, level, night};

fn hills(uv: Vec2) -> f32 {
    0.5 + 0.35 * (uv * TAU * 3.0).map(f32::sin).element_product() + 0.1 * (uv.element_sum() * TAU * 7.0).sin()
}

fn displaced(height: Map, magnitude: f32, middle: f32) -> Material {
    let displacement = with(&Displacement::default(), |it| (it.magnitude, it.middle) = (magnitude, middle));
    with(&chalk(), |it| (it.height_map, it.displacement) = (Some(height), Some(displacement)))
}

/// The canvas with these heights at its UVs.
fn subdivided(height: impl Fn(Vec2) -> f32) -> Mesh {
    sheet(160, 160, |u, v| Vec3::new(2.0 * u - 1.0, 2.0 * v - 1.0, height(Vec2::new(u, 1.0 - v))))
}

fn depths_of(mesh: &Mesh, transform: DAffine3, camera: &Camera, settings: &Settings) -> Vec<Option<f32>> {
    let mut stage = Stage::new();
    stage.show(&baked(mesh), transform);
    stage.depths(camera, &with(settings, |it| it.error = 0.0))
}

#[test]
fn a_displaced_surface_matches_one_that_was_subdivided_on_every_path() {
    let (mut stage, transform) =
        (Stage::new(), level([0.0; 3], 1.5) * DAffine3::from_scale(DVec3::new(1.0, -0.8, 1.2)));
    let material = displaced(stage.height_map(hills), 0.3, 0.25);
    stage.hang(&canvas(), &material, transform);
    let (camera, settings) = (camera([1.1, 0.75, 2.9], [0.0; 3]), depth_settings(320, 160, 1.0));
    let wanted = depths_of(&subdivided(|uv| (hills(uv) - 0.25) * 0.3), transform, &camera, &settings);
    assert!(strays([&wanted, &depths_of(&canvas(), transform, &camera, &settings)], 320, 2) > 1000);
    for path in stage.paths() {
        let found = stage.depths(&camera, &path.apply(&settings));
        assert_eq!(strays([&wanted, &found], 320, 2), 0, "{path:?}");
        assert!(gaps(&wanted, &found, 0.04) < 600, "{path:?}: {}", gaps(&wanted, &found, 0.04));
        assert!(stage.drawn().patches > 100 && stage.drawn().coarser_dicing == 0);
    }
    stage.close();
}

#[test]
fn layers_and_triplanar_maps_give_the_height_and_it_gives_the_normal() {
    let mut stage = Stage::new();
    let (rolling, high) = (stage.height_map(hills), stage.height_map(|_| 1.0));
    let material = with(&displaced(rolling, 0.2, 0.0), |it| {
        it.triplanar = Some(with(&Triplanar::default(), |it| it.tiling = 0.5));
        let above = with(&Mask::new(MaskSource::Height), |it| (it.threshold, it.falloff) = (0.4, 0.8));
        it.layers = vec![Layer::new(with(&chalk(), |it| it.height_map = Some(high)), vec![above])];
    });
    stage.hang(&canvas(), &material, DAffine3::IDENTITY);
    let height = |at: Vec2| {
        let (below, share) = (hills(at * Vec2::new(0.5, -0.5)), (at.y / 0.8).clamp(0.0, 1.0));
        0.2 * (below + (1.0 - below) * share)
    };
    let (settings, point) = (depth_settings(256, 256, 1.0), |index: usize| {
        (Vec2::new((index % 256) as f32, (index / 256) as f32) + 0.5) / Vec2::new(128.0, -128.0) + Vec2::new(-1.0, 1.0)
    });
    let depths = stage.depths(&head_on(), &settings);
    let (mean, most) =
        spread(depths.iter().enumerate().map(|(index, depth)| (1.0 - depth.unwrap() - height(point(index))).abs()));
    assert!(mean < 0.002 && most < 0.01, "{mean} {most}");

    let normals = stage.pixels(&head_on(), &with(&settings, |it| it.show = Show::Normal));
    let (mean, _) = spread((128 * 256..256 * 256).map(|index| {
        let slope = Vec2::AXES.map(|axis| height(point(index) + axis * 1e-3) - height(point(index) - axis * 1e-3));
        degrees(normals[index].truncate() * 2.0 - 1.0, (Vec2::from(slope) / -2e-3).extend(1.0))
    }));
    assert!(mean < 2.0, "{mean}");
    stage.close();
}

#[test]
fn from_inside_no_pixel_is_empty_at_uv_seams_hard_edges_or_the_borders_of_materials() {
    let mut stage = Stage::new();
    let rough = stage.height_map(hills);
    let looks = [displaced(rough, 0.3, 0.5), chalk(), displaced(rough, -0.2, 0.1)];
    let ids = looks.map(|look| stage.renderer.add_material(&look).unwrap());
    let ball = with(&sphere(48, 0.03), |it| {
        (it.uvs[0], it.closes_seams) =
            (Vec::from_iter((0..49 * 97).map(|at| Vec2::new((at % 97) as f32 / 61.0, (at / 97) as f32 / 48.0))), true)
    });
    for (mesh, slots) in [(cube(1), 6), (cube(24), 6), (ball, 1)] {
        let mesh = stage.renderer.add_resident_mesh(&baked(&mesh), &[ids, ids].concat()[..slots]).unwrap();
        let instance = stage.place(mesh, at([0.0; 3], 2.0));
        for (eye, target, error) in [
            ([0.0; 3], [1.0; 3], 1.0),
            ([0.9, -0.6, 0.3], [-1.0, 1.5, -0.8], 4.0),
            ([0.2, -1.1, -0.7], [0.3, -2.0, 0.4], 0.5),
        ] {
            let depths = stage.depths(&camera(eye, target), &depth_settings(200, 150, error));
            assert_eq!(holes(&depths), 0, "{slots} slots from {eye:?}");
        }
        stage.renderer.remove_instance(instance).unwrap();
    }
    stage.close();
}

#[test]
fn a_shallow_ramp_of_16_bits_has_no_steps() {
    let mut stage = Stage::new();
    // In 8 bits, all of it would be one step.
    let material = displaced(stage.height_map(|uv| 0.5 + uv.x / 255.0), 20.0, 0.5);
    stage.hang(&canvas(), &material, DAffine3::IDENTITY);
    let depths = stage.depths(&head_on(), &depth_settings(128, 128, 1.0));
    for x in 8..120 {
        let wanted = 1.0 - 20.0 * (x as f32 + 0.5) / 128.0 / 255.0;
        assert!((depths[64 * 128 + x].unwrap() - wanted).abs() < 4e-4, "{x}");
    }
    stage.close();
}

#[test]
fn it_fades_out_without_a_pop_and_then_costs_nothing() {
    let mut stage = Stage::new();
    let high = stage.height_map(|_| 1.0);
    let id = stage.hang(&canvas(), &displaced(high, 0.1, 0.0), DAffine3::IDENTITY);
    let lifts = |stage: &mut Stage, step: f64| {
        let lifts = Vec::from_iter((1..=30).map(|index| {
            let distance = f64::from(index) * step;
            distance as f32
                - stage.depths(&camera([0.0, 0.0, distance], [0.0; 3]), &depth_settings(65, 65, 1.0))[32 * 65 + 32]
                    .unwrap()
        }));
        assert!((lifts[0] - 0.1).abs() < 1e-3 && lifts[29].abs() < 1e-3, "{lifts:?}");
        assert!(lifts.windows(2).all(|pair| (-1e-3..0.02).contains(&(pair[0] - pair[1]))), "{lifts:?}");
        assert_eq!((stage.drawn().deformed_clusters, stage.drawn().triangles), (0, 2));
    };
    lifts(&mut stage, 0.8);
    let near = with(&displaced(high, 0.1, 0.0), |it| it.displacement.as_mut().unwrap().fade = [1.0, 4.0]);
    stage.renderer.set_material(id, &near).unwrap();
    lifts(&mut stage, 0.3);
    stage.close();
}

#[test]
fn full_lists_dice_more_coarsely_and_leave_no_hole() {
    let mut stage = Stage::new();
    let rough = displaced(stage.height_map(hills), 0.3, 0.5);
    let id = stage.renderer.add_material(&rough).unwrap();
    let mesh = stage.renderer.add_resident_mesh(&baked(&cube(1)), &[id; 6]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    let (camera, settings) = (camera([0.0; 3], [1.0, 0.8, 0.6]), depth_settings(256, 192, 1.0));
    let (fine, all) = (stage.depths(&camera, &settings), stage.drawn());
    let tight = with(&settings, |it| it.list_limit = 256);
    for _ in 0..6 {
        assert!(stage.live_pixels(&camera, &tight).iter().all(|pixel| pixel.w > 0.0));
    }
    let (coarse, some) = (stage.depths(&camera, &tight), stage.drawn());
    assert!(some.coarser_dicing > 0 && some.overflows == 0 && (1..all.patches / 2).contains(&some.patches), "{some:?}");
    assert!(gaps(&fine, &coarse, 0.05) < fine.len() / 20);
    assert_eq!(differences(&stage.depths(&camera, &settings), &fine), 0);
    stage.close();
}

#[test]
fn a_still_settles_although_one_step_finer_would_take_a_hundred_times_the_room() {
    let mut stage = Stage::new();
    let rough = displaced(stage.height_map(hills), 0.3, 0.5);
    let id = stage.renderer.add_material(&rough).unwrap();
    let mesh = stage.renderer.add_resident_mesh(&baked(&cube(8)), &[id; 6]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    let tight = with(&depth_settings(256, 192, 1.0), |it| it.list_limit = 64);
    assert_eq!(holes(&stage.depths(&camera([0.0; 3], [1.0, 0.8, 0.6]), &tight)), 0);
    assert!(stage.drawn().coarser_dicing > 0);
    stage.close();
}

#[test]
fn it_casts_its_shape_and_cached_shadows_equal_fresh_ones() {
    let (mut stage, _) = Stage::with_floor(4.0);
    let material = displaced(stage.height_map(hills), 0.4, 0.0);
    let id = stage.hang(&canvas(), &material, level([0.0, 0.01, 0.0], 1.0));
    let settings = with(&night(192, 128), |it| (it.show, it.sun_direction) = (Show::Shadow, Vec3::new(1.0, 0.4, 0.3)));
    let mut camera = camera([0.0, 2.5, 2.0], [-0.4, 0.0, 0.0]);
    let own = stage.pixels(&camera, &settings);

    let (mut other, _) = Stage::with_floor(4.0);
    other.show(&baked(&subdivided(|uv| hills(uv) * 0.4)), level([0.0, 0.01, 0.0], 1.0));
    let wanted = other.pixels(&camera, &settings);
    // The floor is only shadowed by what has been displaced.
    let on_floor = (0..own.len()).filter(|index| index % 192 < 60 && wanted[*index].w > 0.0);
    let (shadowed, wrong) = on_floor.fold((0, 0), |(shadowed, wrong), at| {
        (shadowed + usize::from(wanted[at].x < 0.5), wrong + usize::from((own[at].x - wanted[at].x).abs() > 0.6))
    });
    assert!(shadowed > 100 && wrong < shadowed / 10, "{wrong} of {shadowed}");

    for change in ["rest", "magnitude", "fade", "camera", "rate"] {
        let changed = |change: fn(&mut Displacement)| with(&material, |it| change(it.displacement.as_mut().unwrap()));
        match change {
            "magnitude" => stage.renderer.set_material(id, &changed(|it| it.magnitude = 0.2)).unwrap(),
            "fade" => stage.renderer.set_material(id, &changed(|it| it.fade = [2.0, 4.0])).unwrap(),
            "camera" => camera.position.z += 0.3,
            _ => {}
        }
        let settings = with(&settings, |it| it.dicing_rate = if change == "rate" { 8.0 } else { 2.0 });
        let (figures, [cached, fresh]) = stage.cached_and_fresh(&camera, &settings);
        assert_eq!(differences(&cached, &fresh), 0, "{change}");
        assert_eq!(figures.drawn_pages == 0, change == "rest", "{change}");
        stage.pixels(&camera, &settings);
    }
    stage.close();
}
