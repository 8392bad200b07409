//! A model's bounds, against visiting every vertex of every instance.

use grainwork::glam::{DAffine3, DQuat, DVec3};
use grainwork::{Bounds, Model, ModelInstance};
use proptest::prelude::*;

use super::{assert_near, load};

/// A bumpy ball of `3 * triangles` vertices, away from its mesh's origin.
fn ball(triangles: u32) -> Model {
    let mut model = load("a.obj", "v 0 0 0\nf 1 1 1").unwrap();
    let mesh = &mut model.meshes[0].mesh;
    let wave = |at: u32, rate: f64| (f64::from(at) * rate).sin();
    let point = |at| DVec3::new(wave(at, 1.1), wave(at, 2.3), wave(at, 3.7) + 0.01).normalize() * (9.0 + wave(at, 0.1));
    mesh.origin = DVec3::new(100.0, -30.0, 0.0);
    mesh.positions = (0..3 * triangles).map(|at| point(at).as_vec3()).collect();
    mesh.triangles = (0..triangles).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect();
    model
}

fn brute_force(model: &Model, instances: &[ModelInstance]) -> Bounds {
    let mesh = &model.meshes[0].mesh;
    let local = || mesh.positions.iter().map(|point| mesh.origin + point.as_dvec3());
    let points = instances.iter().flat_map(|instance| local().map(|point| instance.transform.transform_point3(point)));
    points.map(Bounds::of_point).fold(Bounds::EMPTY, Bounds::union)
}

#[test]
fn unused_and_non_finite_vertices_do_not_count() {
    let model = load("a.obj", "v 9 9 9\nv -1 0 0\nv 0 2 0\nv 0 0 3\nv nan 7 7\nv 8 inf 8\nf 2 3 4\nf 2 5 6").unwrap();
    assert_eq!(model.bounds(), Bounds { min: DVec3::NEG_X, max: DVec3::new(0.0, 2.0, 3.0) });
    assert!(load("a.obj", "v nan 0 0\nf 1 1 1").unwrap().bounds().is_empty());
    assert!(Model::default().bounds().is_empty());
}

proptest! {
    #[test]
    fn bounds_are_exact_under_any_transforms(
        triangles in 1u32..400,
        matrices in prop::collection::vec(prop::array::uniform12(-2.0f64..2.0), 1..40),
    ) {
        let mut model = ball(triangles);
        let instance = |cells| ModelInstance::new(0, DAffine3::from_cols_array(cells));
        model.instances = matrices.iter().map(instance).collect();
        let (found, expected) = (model.bounds(), brute_force(&model, &model.instances));
        prop_assert!(found.min.abs_diff_eq(expected.min, 1e-9) && found.max.abs_diff_eq(expected.max, 1e-9));
    }
}

/// Visiting every vertex would take an hour here.
#[test]
fn a_million_tilted_copies_of_a_large_mesh_are_bounded() {
    let mut model = ball(100_000);
    let tilt = DQuat::from_scaled_axis(DVec3::new(0.4, 0.5, 0.6));
    let copy = |x: u32, z: u32| {
        ModelInstance::new(0, DAffine3::from_rotation_translation(tilt, DVec3::new(x.into(), 0.0, z.into())))
    };
    model.instances = (0..1_000_000).map(|at| copy(at % 1000, at / 1000)).collect();
    let (found, expected) = (model.bounds(), brute_force(&model, &[copy(0, 0), copy(999, 999)]));
    assert_near(found.min, expected.min.into());
    assert_near(found.max, expected.max.into());
}

#[test]
fn a_model_with_a_wrong_index_has_no_summary() {
    let sound = super::load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    let (mut without_mesh, mut without_vertex) = (sound.clone(), sound);
    without_mesh.instances[0].mesh = 1;
    without_vertex.meshes[0].mesh.triangles[0][2] = 3;
    for (model, cause) in [(without_mesh, "does not exist"), (without_vertex, "uses index 3")] {
        assert!(grainwork::Summary::of_model(model).is_err_and(|error| error.to_string().contains(cause)));
    }
}
