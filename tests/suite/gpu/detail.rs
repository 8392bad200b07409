//! Level of detail: the stated error holds on screen, and the work follows the pixels.

use grainwork::glam::{DAffine3, DVec3, IVec2, UVec2};
use grainwork::{Camera, Model, Projection, Show};

use crate::support::assets;
use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, with};

/// Covered pixels beside an empty one.
fn outline(depths: &[Option<f32>], size: UVec2) -> Vec<IVec2> {
    let size = size.as_ivec2();
    let is_covered = |pixel: IVec2| depths[(pixel.y * size.x + pixel.x) as usize].is_some();
    let inner = (1..size.y - 1).flat_map(|y| (1..size.x - 1).map(move |x| IVec2::new(x, y)));
    inner
        .filter(|&pixel| {
            is_covered(pixel)
                && [IVec2::X, IVec2::Y, -IVec2::X, -IVec2::Y].iter().any(|&step| !is_covered(pixel + step))
        })
        .collect()
}

/// For each pixel of the outline in the central half of the screen, the distance to the other picture's outline.
/// The first list is of the simplified outline, and the second of the source's.
fn outline_distances(stage: &mut Stage, camera: &Camera, size: UVec2) -> [Vec<f32>; 2] {
    let [simplified, source] =
        [1.0, 0.0].map(|error| outline(&stage.depths(camera, &depth_settings(size.x, size.y, error)), size));
    let is_central = |pixel: &&IVec2| (**pixel * 4 - size.as_ivec2() * 2).abs().cmple(size.as_ivec2()).all();
    [(&simplified, &source), (&source, &simplified)].map(|(from, to)| {
        let nearest =
            |pixel: &IVec2| (to.iter().map(|other| other.distance_squared(*pixel)).min().unwrap() as f32).sqrt();
        from.iter().filter(is_central).map(nearest).collect()
    })
}

fn share_within_two_pixels(distances: &[f32]) -> f64 {
    distances.iter().filter(|distance| **distance <= 2.0).count() as f64 / distances.len() as f64
}

#[test]
fn the_scans_outlines_stay_within_two_pixels() {
    let Some(assets) = assets() else { return };
    for name in ["stanford-bunny.obj", "dragon_vrip_res2.ply"] {
        let model = Model::load(assets.join("scans").join(name)).unwrap();
        let mut stage = Stage::new();
        let unit = at([0.0; 3], 1.0 / model.bounds().size().max_element())
            * DAffine3::from_translation(-model.bounds().center());
        stage.show(&baked(&model.meshes[0].mesh), unit);

        let mut distances = [Vec::new(), Vec::new()];
        for shot in 0..30 {
            // From about 700 pixels across down to about 30, from all around.
            let (around, up) = (f64::from(shot) * 2.4, (f64::from(shot) * 1.1).sin() * 0.9);
            let direction = DVec3::new(around.sin() * up.cos(), up.sin(), around.cos() * up.cos());
            let eye = direction * [0.95, 1.5, 2.5, 4.5, 9.0, 22.0][shot as usize % 6];
            for (all, more) in distances.iter_mut().zip(outline_distances(
                &mut stage,
                &camera(eye.into(), [0.0; 3]),
                UVec2::splat(768),
            )) {
                all.extend(more);
            }
        }
        for (distances, direction) in distances.iter().zip(["simplified to source", "source to simplified"]) {
            let (share, worst) = (share_within_two_pixels(distances), distances.iter().copied().fold(0.0, f32::max));
            println!(
                "{name}, {direction}: {:.3}% of {} outline pixels within 2, the worst at {worst:.1}",
                share * 100.0,
                distances.len()
            );
        }
        assert!(distances.iter().all(|all| all.len() > 10_000 && share_within_two_pixels(all) >= 0.999));
        stage.close();
    }
}

#[test]
fn the_error_holds_through_an_orthographic_zoom_and_under_any_scale() {
    let mut stage = Stage::new();
    let instance = stage.show(&baked(&sphere(128, 0.12)), DAffine3::IDENTITY);
    let size = UVec2::splat(400);
    let mut triangles = Vec::new();
    for width in [40.0, 14.0, 5.0] {
        let camera =
            with(&camera([0.0, 0.0, 50.0], [0.0; 3]), |camera| camera.projection = Projection::Orthographic(width));
        let [distances, _] = outline_distances(&mut stage, &camera, size);
        assert!(distances.len() > 40 && share_within_two_pixels(&distances) == 1.0, "at a width of {width}");
        stage.depths(&camera, &depth_settings(size.x, size.y, 1.0));
        triangles.push(stage.drawn().triangles);
    }
    assert!(
        triangles[0] * 2 < triangles[1] && triangles[1] * 2 < triangles[2] && triangles[2] < 65_000,
        "{triangles:?}"
    );

    for scale in [[20.0, 1.0, 1.0], [-2.0, 20.0, 0.1], [20.0, 20.0, -20.0]] {
        stage
            .renderer
            .move_instance(instance, DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(scale.into()))
            .unwrap();
        let [distances, _] = outline_distances(&mut stage, &camera([0.0, 0.0, 90.0], [0.0; 3]), size);
        assert!(distances.len() > 200 && share_within_two_pixels(&distances) >= 0.999, "under a scale of {scale:?}");
    }
    stage.close();
}

#[test]
fn a_distant_instance_is_a_handful_of_triangles() {
    let mut stage = Stage::new();
    stage.show(&baked(&sphere(64, 0.1)), DAffine3::IDENTITY);
    let depths = stage.depths(&camera([0.0, 0.0, 70.0], [0.0; 3]), &depth_settings(101, 101, 1.0));
    assert!(depths[101 * 50 + 50].is_some());
    assert!(stage.drawn().clusters_compute == 1 && stage.drawn().triangles <= 32, "{:?}", stage.drawn());
    stage.close();
}

#[test]
fn cluster_colours_stay_the_same_from_frame_to_frame() {
    let mut stage = Stage::new();
    let mesh = baked(&sphere(64, 0.1));
    stage.show(&mesh, DAffine3::IDENTITY);
    let settings = with(&depth_settings(160, 160, 0.5), |settings| settings.show = Show::Clusters);
    let front = camera([0.0, 0.0, 2.5], [0.0; 3]);
    let first = stage.pixels(&front, &settings);
    let mut colors: Vec<_> = first.iter().map(|pixel| pixel.to_array().map(f32::to_bits)).collect();
    colors.sort_unstable();
    colors.dedup();
    assert!(colors.len() > 15);

    // Another view, and another mesh hidden inside, change the order of every list.
    stage.show(&mesh, at([0.0; 3], 0.5));
    stage.pixels(&camera([2.0, 1.0, -1.0], [0.0; 3]), &settings);
    for _ in 0..2 {
        assert!(stage.pixels(&front, &settings) == first);
    }
    stage.close();
}
