//! Leaves, grass and fences cover as much of the picture from afar as from near.

use grainwork::glam::{DAffine3, IVec3, Quat, Vec3};
use grainwork::{Mesh, PreserveArea, Projection};

use crate::support::shapes::{baked, mesh, sheet};
use crate::support::stage::{Stage, camera, depth_settings, with};

/// Each coordinate from -1 to 1.
fn random(index: i32, salt: i32) -> Vec3 {
    let mix = |bits: IVec3| (bits ^ bits >> 15i32 & 0x1ffff).wrapping_mul(IVec3::splat(0x2c1b_3c6d));
    mix(mix(mix(IVec3::new(0, 1, 2) + 3 * salt + 64 * index + 1))).as_vec3() / 2f32.powi(31)
}

fn quads(count: i32, corners: impl Fn(i32) -> [Vec3; 4]) -> Mesh {
    let triangles =
        (0..count as u32).flat_map(|quad| [[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| 4 * quad + at)));
    mesh((0..count).flat_map(corners).collect(), triangles.collect())
}

fn crown() -> Mesh {
    quads(50_000, |leaf| {
        let turn = Quat::from_scaled_axis(random(leaf, 1) * 3.0);
        [Vec3::X, Vec3::Y * 0.6, Vec3::NEG_X, Vec3::Y * -0.6]
            .map(|corner| random(leaf, 0) * 0.8 + turn * corner * 0.007)
    })
}

fn grass() -> Mesh {
    quads(12_000, |half| {
        let blade = half / 2;
        let (root, side) = (random(blade, 0).with_y(-0.4) * 0.8, random(blade, 1).with_y(0.0).normalize() * 0.0005);
        let knee = root + Vec3::Y * 0.3 + random(blade, 2) * 0.05;
        let tip = knee + Vec3::Y * 0.15 + side.cross(Vec3::Y) * 300.0;
        let [(low, width), (high, taper)] =
            if half % 2 == 0 { [(root, 1.0), (knee, 1.0)] } else { [(knee, 1.0), (tip, 0.3)] };
        [low - side * width, low + side * width, high + side * taper, high - side * taper]
    })
}

/// One piece, with 48 x 48 holes.
fn lattice() -> Mesh {
    let along = |share: f32| ((share * 97.0).round() / 2.0).floor() / 30.0 + (share * 97.0).round() % 2.0 * 0.005 - 0.8;
    let mut mesh = sheet(97, 97, |u, v| Quat::from_rotation_z(0.3) * Vec3::new(along(u), along(v), 0.0));
    let mut index = 0..;
    mesh.triangles.retain(|_| index.next().is_some_and(|index| index / 2 % 97 % 2 == 0 || index / 2 / 97 % 2 == 0));
    mesh
}

/// Against the source's: the coverage and the triangles at ever larger errors, which stand for distances.
fn receding(stage: &mut Stage, mesh: &Mesh) -> Vec<(f32, f32)> {
    let instance = stage.show(&baked(mesh), DAffine3::IDENTITY);
    let camera = with(&camera([1.0, 0.8, 4.0], [0.0; 3]), |it| it.projection = Projection::Orthographic(2.8));
    let mut measure = |error: f32| {
        let depths = stage.depths(&camera, &with(&depth_settings(384, 384, error), |it| it.occlusion = false));
        (depths.iter().flatten().count() as f32, stage.drawn().triangles as f32)
    };
    let source = measure(0.0);
    let all = [1.0, 2.0, 4.0, 8.0, 16.0].map(measure).map(|(covered, drawn)| (covered / source.0, drawn / source.1));
    stage.renderer.remove_instance(instance).unwrap();
    all.into()
}

#[test]
fn coverage_stays_level_as_leaves_grass_and_a_fence_recede() {
    let mut stage = Stage::new();
    for (name, mesh) in [("crown", crown()), ("grass", grass()), ("lattice", lattice())] {
        let levels = receding(&mut stage, &mesh);
        println!("{name}: {levels:?}");
        assert!(levels.iter().all(|(coverage, _)| (0.85..1.15).contains(coverage)), "{name}: {levels:?}");
        assert!(levels[4].1 < 0.1, "{name}: {levels:?}");
    }
    let plain = receding(&mut stage, &with(&crown(), |it| it.preserve_area = PreserveArea::Off));
    assert!(plain[4].0 < 0.5, "{plain:?}");
    stage.close();
}
