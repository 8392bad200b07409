//! Skins and morph targets, against the same poses made on the CPU.

use grainwork::glam::{Affine3A, DAffine3, Quat, Vec3, Vec4};
use grainwork::{Mesh, MorphTarget, Show};

use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, gaps, strays, with};
use crate::support::surfaces::mean_degrees_between;
use crate::support::yard::night;

const JOINTS: usize = 6;

/// Closed, from y = -2 to 2. It has a chain of joints, weights that do not sum to one, a belly and a hump.
pub fn worm(rings: u32) -> Mesh {
    let mut mesh = sphere(rings, 0.0);
    mesh.normals = mesh.positions.iter().map(|at| (at / Vec3::new(0.5, 2.0, 0.5)).normalize()).collect();
    mesh.positions.iter_mut().for_each(|at| *at *= Vec3::new(0.5, 2.0, 0.5));
    for at in &mesh.positions {
        let along = (at.y + 2.0) / 4.0 * (JOINTS - 1) as f32;
        let lower = (along as u16).min(JOINTS as u16 - 2);
        mesh.joints[0].push([lower, lower + 1, 0, 0]);
        mesh.weights[0].push(Vec4::new(1.0 + f32::from(lower) - along, along - f32::from(lower), 0.0, 0.0) * 3.0);
    }
    let target = |shift: fn(&Vec3) -> Vec3| {
        with(&MorphTarget::default(), |it| it.positions = mesh.positions.iter().map(shift).collect())
    };
    mesh.morph_targets = vec![
        target(|at| at.with_y(0.0) * (1.0 - at.y * at.y).max(0.0)),
        target(|at| Vec3::X * (0.4 - at.distance(Vec3::new(0.4, 1.2, 0.0))).max(0.0)),
    ];
    mesh
}

/// Each joint turns by so many radians against the one below, and grows by a factor.
pub fn curled(angle: f32, growth: f32, root: Affine3A) -> Vec<Affine3A> {
    let hinge = |joint: usize| {
        let pivot = Vec3::Y * (4.0 * joint as f32 / (JOINTS - 1) as f32 - 2.0);
        let turn = Quat::from_rotation_z(angle) * Quat::from_rotation_y(angle / 2.0);
        Affine3A::from_scale_rotation_translation(Vec3::splat(growth), turn, pivot) * Affine3A::from_translation(-pivot)
    };
    (0..JOINTS).map(|last| (0..=last).map(hinge).fold(root, |parent, own| parent * own)).collect()
}

#[test]
fn poses_agree_with_the_cpu_on_every_path_and_within_the_error_at_any_level() {
    let (mesh, transform) = (worm(64), at([0.2, 0.0, 0.0], 0.8) * DAffine3::from_rotation_y(0.4));
    let (mut stage, mut other) = (Stage::new(), Stage::new());
    let instance = stage.show(&baked(&mesh), transform);
    let (camera, exact) = (camera([-1.0, 0.5, 6.0], [-1.0, -0.3, 0.0]), depth_settings(192, 160, 0.0));
    for (joints, weights) in [
        (curled(0.4, 1.0, Affine3A::IDENTITY), vec![]),
        (vec![], vec![0.8, -1.5]),
        (curled(0.7, 1.1, Affine3A::from_translation(Vec3::X * -0.5)), vec![0.5, 2.0]),
    ] {
        stage.renderer.set_pose(instance, &joints, &weights).unwrap();
        let still = other.show(&baked(&mesh.posed(&joints, &weights)), transform);
        let wanted = other.depths(&camera, &exact);
        assert!(wanted.iter().flatten().count() > 1000);
        for path in stage.paths() {
            let wrong = gaps(&stage.depths(&camera, &path.apply(&exact)), &wanted, 0.01);
            assert!(wrong < 20, "{path:?}: {wrong}");
        }
        let all = stage.drawn().triangles;
        assert_eq!(strays([&stage.depths(&camera, &with(&exact, |it| it.error = 1.0)), &wanted], 192, 2), 0);
        assert!(stage.drawn().triangles < all * 3 / 4, "{} of {all}", stage.drawn().triangles);

        let mean = mean_degrees_between([&mut stage, &mut other], &camera, &exact);
        assert!(mean < 0.5, "{mean}");
        other.renderer.remove_instance(still).unwrap();
    }
    stage.renderer.set_pose(instance, &[], &[]).unwrap();
    stage.depths(&camera, &exact);
    stage.depths(&camera, &exact);
    assert_eq!(stage.drawn().deformed_clusters, 0);
    stage.close();
}

#[test]
fn at_extreme_poses_culling_loses_nothing_and_no_crack_opens() {
    let (mut stage, mesh) = (Stage::new(), worm(96));
    let instance = stage.show(&baked(&mesh), DAffine3::IDENTITY);
    for step in 0..8 {
        let away = Affine3A::from_scale_rotation_translation(
            Vec3::new(1.0 + 3.0 * (step % 3) as f32, 1.0, 1.0),
            Quat::from_rotation_x(step as f32),
            Vec3::new(40.0 * step as f32, -25.0, 0.0),
        );
        let (joints, weights) = (curled(0.12 * step as f32, 1.0 + 0.08 * step as f32, away), [3.0, 5.0]);
        stage.renderer.set_pose(instance, &joints, &weights).unwrap();
        // On its axis, where one joint has all the weight.
        let [eye, target] = [(2, -0.4), (step % JOINTS, 2.0 - step as f32)]
            .map(|(joint, y)| joints[joint].transform_point3(Vec3::Y * y));
        let camera = camera(eye.as_dvec3().into(), (target.as_dvec3() + 0.1).into());
        let settings = depth_settings(160, 120, if step % 2 == 0 { 1.0 } else { 8.0 });
        let [culled, whole] =
            [true, false].map(|occlusion| stage.live_pixels(&camera, &with(&settings, |it| it.occlusion = occlusion)));
        stage.live_pixels(&camera, &settings);
        assert_eq!(
            (culled.iter().filter(|pixel| pixel.w == 0.0).count(), differences(&culled, &whole)),
            (0, 0),
            "{step}"
        );
    }
    stage.close();
}

#[test]
fn cached_shadows_of_poses_equal_fresh_ones() {
    let (mut stage, _) = Stage::with_floor(12.0);
    let mesh = stage.add_mesh(&baked(&worm(24)), &Default::default());
    let [first, second] = [-3.0, 3.0].map(|x| stage.place(mesh, at([x, 1.0, 0.0], 0.5)));
    let (camera, settings) = (camera([0.0, 6.0, 9.0], [0.0; 3]), with(&night(256, 192), |it| it.show = Show::Shadow));
    let far = |x: f32| curled(0.5, 1.0, Affine3A::from_translation(Vec3::new(x, 0.0, 3.0)));
    let mut last = stage.pixels(&camera, &settings);
    for change in ["pose", "again", "same", "morph", "move", "rest", "other", "remove"] {
        match change {
            "pose" => stage.renderer.set_pose(first, &far(-3.0), &[]),
            "again" | "same" => stage.renderer.set_pose(first, &far(5.0), &[]),
            "morph" => stage.renderer.set_pose(first, &far(5.0), &[2.0]),
            "move" => stage.renderer.move_instance(first, at([-3.0, 1.0, -3.0], 0.5)),
            "rest" => stage.renderer.set_pose(first, &[], &[]),
            "other" => stage.renderer.set_pose(second, &far(-4.0), &[]),
            _ => stage.renderer.remove_instance(second),
        }
        .unwrap();
        let (figures, [cached, fresh]) = stage.cached_and_fresh(&camera, &settings);
        assert_eq!(differences(&cached, &fresh), 0, "{change}");
        assert_eq!(
            (differences(&last, &fresh) == 0, figures.drawn_pages == 0),
            (change == "same", change == "same"),
            "{change}"
        );
        last = fresh;
    }
    stage.close();
}

#[test]
fn a_bad_pose_is_refused_and_leaves_the_last() {
    let mut stage = Stage::new();
    let (instance, rigid) =
        (stage.show(&baked(&worm(8)), DAffine3::IDENTITY), stage.show(&baked(&sphere(4, 0.0)), at([3.0; 3], 0.1)));
    let (joints, camera, settings) =
        (curled(0.4, 1.0, Affine3A::IDENTITY), camera([0.0, 0.0, 7.0], [0.0; 3]), depth_settings(64, 64, 0.0));
    stage.renderer.set_pose(instance, &joints, &[]).unwrap();
    let before = stage.depths(&camera, &settings);
    for (instance, joints, weights, cause) in [
        (instance, &joints[..3], &[][..], "6 joints"),
        (instance, &joints[..], &[0.0; 3], "2 morph targets"),
        (instance, &[Affine3A::NAN; JOINTS][..], &[], "finite"),
        (instance, &joints[..], &[f32::NAN], "finite"),
        (rigid, &joints[..], &[], "no skin"),
    ] {
        let refused = stage.renderer.set_pose(instance, joints, weights).unwrap_err().to_string();
        assert!(refused.contains(cause), "{refused}");
    }
    assert_eq!(differences(&stage.depths(&camera, &settings), &before), 0);
    stage.close();
}
