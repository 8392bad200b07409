//! Precision, trimming, axes, units and the fallback mesh, as settings and in scene files.

use std::collections::HashMap;

use grainwork::glam::DVec3;
use grainwork::{BakeSettings, BakedMesh, Model, UpAxis};

use super::{Studio, scene_studio};

fn ball_with(studio: &Studio, change: impl FnOnce(&mut BakeSettings)) -> BakedMesh {
    studio.try_pack("ball.obj", change).unwrap().pack.model.meshes.remove(0).mesh
}

fn is_closed(triangles: impl Iterator<Item = [DVec3; 3]>) -> bool {
    let mut balance = HashMap::new();
    for [a, b, c] in triangles.map(|corners| corners.map(|corner| (corner + 0.0).to_array().map(f64::to_bits))) {
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    !balance.is_empty() && balance.values().all(|&sum| sum == 0)
}

#[test]
fn precision_is_the_longest_step_in_the_finished_units() {
    let studio = scene_studio();
    let coarse = ball_with(&studio, |settings| settings.precision = Some(0.005));
    assert_eq!(coarse.position_step(), 1.0 / 256.0);
    assert!(coarse.disk_bytes() < ball_with(&studio, |_| {}).disk_bytes() * 4 / 5);
    assert!(is_closed(coarse.triangles_within(0.0).unwrap().into_iter()));
    assert_eq!(
        ball_with(&studio, |settings| (settings.precision, settings.unit_scale) = (Some(0.5), Some(100.0))),
        coarse
    );
    let refusal = studio.try_pack("ball.obj", |settings| settings.precision = Some(1e-9)).unwrap_err().to_string();
    assert!(refusal.contains("ball.obj") && refusal.contains("coarser"), "{refusal}");
}

#[test]
fn trimming_keeps_a_closed_mesh_within_its_percentage_or_its_error() {
    let studio = Studio::new();
    studio.write_sphere("ball.obj", 120);
    let whole = ball_with(&studio, |_| {});
    for percent in [60.0, 25.0, 10.0] {
        let kept = ball_with(&studio, |settings| settings.keep = Some(percent));
        let triangles = kept.triangles_within(0.0).unwrap();
        let share = triangles.len() as f64 * 100.0 / whole.triangle_count() as f64;
        assert!((percent * 0.8..=percent).contains(&share) && is_closed(triangles.into_iter()), "{share}%");
        assert!((kept.disk_bytes() as f64) < whole.disk_bytes() as f64 * percent / 70.0);
        assert_eq!(kept.source_triangle_count(), 4 * 120 * 120);
    }
    let sorted = |triangles: Vec<[DVec3; 3]>| {
        Vec::from_iter(std::collections::BTreeSet::from_iter(triangles.iter().map(|it| format!("{it:?}"))))
    };
    let trimmed = ball_with(&studio, |settings| settings.trim = Some(0.004)).triangles_within(0.0).unwrap();
    assert!(trimmed.len() < whole.triangle_count() as usize / 2);
    assert!(sorted(trimmed) == sorted(whole.triangles_within(0.004 * whole.bounds().size().max_element()).unwrap()));
}

#[test]
fn each_up_axis_becomes_y_without_mirroring() {
    let studio = scene_studio();
    let axes = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Y, DVec3::NEG_Z];
    for (&up, axis) in UpAxis::ALL.iter().zip(axes) {
        let pack = studio
            .try_pack("pebble.obj", |settings| (settings.up, settings.unit_scale) = (Some(up), Some(2.0)))
            .unwrap()
            .pack;
        let matrix = pack.model.instances[0].transform.matrix3;
        assert_eq!((matrix * axis, matrix.determinant()), (DVec3::Y * 2.0, 8.0));
    }
}

#[test]
fn a_models_own_settings_beat_those_given_which_beat_the_scenes() {
    let studio = scene_studio();
    let scene = "[bake]\nkeep = 50\nunit_scale = 3\nfallback = 'out/low.glb'\n[models]\na = 'ball.obj'\n\
                 b = { path = 'ball.obj', keep = 100, up = 'Z' }\n[[instances]]\nmodel = 'a'\n[[instances]]\nmodel = 'b'\n";
    studio.write("scene.toml", scene);
    let whole = ball_with(&studio, |_| {}).triangle_count();
    for (given, percent) in [(None, 50.0), (Some(20.0), 20.0)] {
        let packed = studio.try_pack("scene.toml", |settings| settings.keep = given).unwrap();
        let Model { meshes, instances, .. } = &packed.pack.model;
        assert_eq!(meshes[0].mesh, ball_with(&studio, |settings| settings.keep = Some(percent)));
        assert_eq!(meshes[1].mesh.triangle_count(), whole);
        assert_eq!([0, 1].map(|index| instances[index].transform.matrix3.z_axis), [DVec3::Z * 3.0, DVec3::Y * 3.0]);
        assert_eq!(packed.settings.fallback, Some(studio.path("out/low.glb")));
    }
    for (wrong, message) in [
        (scene.replace("keep = 50", "keep = 0"), "line 2: the share of triangles kept must be"),
        (scene.replace("up = 'Z'", "upp = 'z'"), "line 7: unknown key 'upp'; did you mean 'up'"),
        (scene.replace("low.glb", "low.obj"), "line 4: the fallback's name must end in"),
        (scene.replace("path = 'ball.obj'", "path = 'x.grain'"), "line 7: a pack is baked already"),
    ] {
        studio.write("scene.toml", wrong);
        let refusal = studio.try_pack("scene.toml", |_| {}).unwrap_err().to_string();
        assert!(refusal.contains(message), "{refusal}");
    }
}

#[test]
fn the_fallback_is_the_whole_scene_closed_and_in_place_with_fewer_triangles() {
    let studio = scene_studio();
    // Scaling what has been turned shears it.
    studio.write("outer.toml", "[models]\na = 'scene.toml'\n[[instances]]\nmodel = 'a'\nscale = [1, 3, 1]");
    for (input, output) in [("scene.toml", "low.glb"), ("outer.toml", "low.gltf")] {
        let pack = studio.pack(input).pack;
        studio.write(output, pack.fallback_gltf(30.0, output.ends_with("glb")).unwrap());
        let low = Model::load(studio.path(output)).unwrap();
        assert_eq!((low.instances.len(), low.warnings.len()), (3, 0));
        for (copy, original) in low.instances.iter().zip(&pack.model.instances) {
            let (mesh, source) = (&low.meshes[copy.mesh].mesh, &pack.model.meshes[original.mesh].mesh);
            let share = mesh.triangles.len() as f64 / source.triangle_count() as f64;
            assert!((0.14..=0.3).contains(&share) && mesh.normals.len() == mesh.positions.len(), "{share}");
            // Back in the source's space, it is a sphere again, and faces outward.
            let back = original.transform.inverse() * copy.transform;
            let corners = || {
                mesh.triangles.iter().map(|it| {
                    it.map(|vertex| back.transform_point3(mesh.origin + mesh.positions[vertex as usize].as_dvec3()))
                })
            };
            let volume =
                corners().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum::<f64>() * back.matrix3.determinant().signum();
            assert!(is_closed(corners()) && (3.3..4.6).contains(&volume), "a volume of {volume}");
        }
        let gold = &low.materials[low.meshes[low.instances[1].mesh].materials[0]];
        assert_eq!((&*gold.name, gold.material.emissive.x), ("gold", 3.0));
    }
}

#[test]
fn a_nested_scene_keeps_its_own_settings_and_is_turned_as_a_whole() {
    let studio = scene_studio();
    studio.pack("ball.obj").pack.save(studio.path("ball.grain")).unwrap();
    let places = "[[instances]]\nmodel = 'a'\nposition = [0, 0, 5]\ndraw_distance = 7\n[[instances]]\nmodel = 'b'";
    studio.write("inner.toml", format!("[bake]\nkeep = 50\n[models]\na = 'ball.obj'\nb = 'ball.grain'\n{places}"));
    let inner = "a = { path = 'inner.toml', up = 'z', unit_scale = 2 }";
    studio.write("outer.toml", format!("[bake]\nkeep = 10\n[models]\n{inner}\n[[instances]]\nmodel = 'a'"));
    for (given, percent) in [(None, 50.0), (Some(20.0), 20.0)] {
        let model = studio.try_pack("outer.toml", |settings| settings.keep = given).unwrap().pack.model;
        assert_eq!(model.meshes[0].mesh, ball_with(&studio, |settings| settings.keep = Some(percent)));
        let ball = model.instances[0];
        assert_eq!((ball.transform.translation, ball.transform.z_axis), (DVec3::Y * 10.0, DVec3::Y * 2.0));
        assert_eq!(ball.draw_distance, 14.0);
        assert_eq!(model.warnings.iter().filter(|it| it.contains("ball.grain: a pack is baked already")).count(), 1);
    }
}
