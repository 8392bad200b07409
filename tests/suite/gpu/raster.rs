//! The four rasterisers, against the brute-force one and against each other.

use grainwork::glam::{DAffine3, DQuat, DVec3, Vec3};
use grainwork::{BakedMesh, Camera, Material, Projection, RasterMode, Settings, Show};

use crate::support::reference::{Agreement, Reference, Soup};
use crate::support::shapes::{baked, mesh, sheet, sphere, square};
use crate::support::stage::{Path, Stage, at, camera, depth_settings, differences, holes, with};

/// The same scene on the GPU and for the reference.
struct Twins {
    stage: Stage,
    soup: Soup,
}

impl Twins {
    fn new() -> Self {
        Self { stage: Stage::new(), soup: Soup::default() }
    }

    fn show(&mut self, mesh: &BakedMesh, transform: DAffine3, double_sided: bool) {
        let id =
            self.stage.add_mesh(mesh, &with(&Material::default(), |material| material.double_sided = double_sided));
        self.stage.place(id, transform);
        self.soup.add(mesh, transform, double_sided);
    }

    /// `compute` is what the compute paths are held to.
    #[track_caller]
    fn compare(&mut self, camera: &Camera, settings: &Settings, compute: Agreement, mixes: &[Path]) -> Reference {
        let [strict, loose] =
            [compute, Agreement::Nearly].map(|agreement| Reference::new(&self.soup, camera, settings.size, agreement));
        assert!(strict.covered() > 1000);
        for path in [&self.stage.paths(), mixes].concat() {
            let depths = self.stage.depths(camera, &path.apply(settings));
            let wrong = if path.is_compute() { &strict } else { &loose }.disagreements(&depths);
            assert!(wrong.is_empty(), "{path:?}: {} pixels disagree: {:#?}", wrong.len(), &wrong[..wrong.len().min(5)]);
        }
        strict
    }
}

#[test]
fn source_triangles_agree_with_the_reference_on_every_path() {
    let mut twins = Twins::new();
    let (fine, coarse, tiny) = (baked(&sphere(64, 0.12)), baked(&sphere(10, 0.2)), baked(&sphere(2, 0.0)));
    twins.show(&fine, at([0.0, 0.0, 0.0], 1.0), false);
    twins.show(&coarse, at([1.3, 0.4, -0.3], 0.9) * DAffine3::from_rotation_x(1.0), true);
    for index in 0..21 {
        twins.show(
            &tiny,
            at([f64::from(index) * 0.17 - 2.0, -1.0, 0.7], 0.1) * DAffine3::from_rotation_z(index.into()),
            false,
        );
    }
    let perspective = camera([0.4, 0.7, 3.0], [0.3, 0.0, 0.0]);
    let orthographic = with(&perspective, |camera| camera.projection = Projection::Orthographic(3.7));
    for (camera, settings) in
        [(perspective, depth_settings(320, 240, 0.0)), (orthographic, depth_settings(257, 191, 0.0))]
    {
        let reference = twins.compare(&camera, &settings, Agreement::Exact, &[Path::mixed(8.0, 20.0)]);
        assert!(reference.undecided() <= 2, "{} pixels were not checked exactly", reference.undecided());
    }
    twins.stage.close();
}

#[test]
fn pixel_centres_on_edges_follow_the_top_left_rule() {
    // Every vertex lies on a pixel's centre, so every edge runs through centres.
    let mut twins = Twins::new();
    twins.show(&baked(&square(8)), at([0.5, 0.5, -1.0], 16.0), true);
    let diamond = [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y];
    twins.show(&baked(&mesh(diamond.to_vec(), vec![[0, 1, 2], [0, 3, 2]])), at([40.5, 0.5, -1.0], 16.0), true);
    let camera =
        with(&camera([0.0; 3], [0.0, 0.0, -1.0]), |camera| camera.projection = Projection::Orthographic(128.0));
    let settings = depth_settings(128, 64, 0.0);
    let reference = twins.compare(&camera, &settings, Agreement::Exact, &[]);
    assert_eq!((reference.covered(), reference.undecided()), (32 * 32 + 32 * 32 / 2, 0));

    for path in twins.stage.paths().into_iter().filter(Path::is_compute) {
        let writes =
            twins.stage.pixels(&camera, &with(&path.apply(&settings), |settings| settings.show = Show::Overdraw));
        let mut colors: Vec<_> = writes.iter().filter(|pixel| pixel.w > 0.0).collect();
        colors.dedup();
        assert_eq!(colors.len(), 1, "{path:?} wrote a pixel twice");
    }
    twins.stage.close();
}

#[test]
fn two_crossing_planes_on_different_paths_cross_on_one_line() {
    let mut twins = Twins::new();
    twins.show(&baked(&square(60)), DAffine3::from_rotation_y(0.5), true);
    twins.show(&baked(&square(1)), DAffine3::from_rotation_x(0.3) * DAffine3::from_rotation_y(-0.4), true);
    let camera = camera([0.1, 0.2, 2.5], [0.0; 3]);
    let settings = with(&depth_settings(300, 200, 0.0), |settings| settings.occlusion = false);
    twins.compare(&camera, &settings, Agreement::Exact, &[Path::mixed(30.0, 30.0)]);
    let drawn = twins.stage.drawn();
    assert!(drawn.clusters_hardware == 1 && drawn.clusters_compute > 50, "{drawn:?}");
    twins.stage.close();
}

#[test]
fn a_floor_of_two_triangles_under_the_camera_has_no_pinhole() {
    let mut twins = Twins::new();
    twins.show(
        &baked(&square(1)),
        at([0.0; 3], 100.0) * DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2),
        false,
    );
    let settings = depth_settings(301, 203, 0.0);
    // Along the diagonal that the two share, across it, and with a roll.
    for (target, roll) in [([5.0, 0.0, -5.0], 0.0), ([3.0, 1.0, 3.1], 0.0), ([0.2, 0.0, -0.3], 0.7)] {
        let camera = with(&camera([0.0, 1.7, 0.0], target), |camera| {
            (camera.near, camera.orientation) = (Some(0.05), camera.orientation * DQuat::from_rotation_z(roll));
        });
        twins.compare(&camera, &settings, Agreement::Nearly, &[Path::mixed(8.0, 16.0)]);
        assert_eq!(twins.stage.drawn().clusters_tiled, 1, "a mix of paths leaves clipping to the tiled one");
    }
    twins.stage.close();
}

#[test]
fn mirrored_and_stretched_instances_show_the_right_faces() {
    // A bowl, so that both of its sides are in view.
    let bowl = baked(&sheet(30, 30, |u, v| Vec3::new((u * 5.0).sin(), v * 2.0 - 1.0, (u * 5.0).cos())));
    let mut twins = Twins::new();
    for (index, scale) in
        [[1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [0.4, -1.3, 2.0], [-0.7, -0.5, 1.0]].into_iter().enumerate()
    {
        twins.show(&bowl, at([index as f64 * 2.2 - 3.3, 0.0, 0.0], 1.0) * DAffine3::from_scale(scale.into()), false);
    }
    twins.compare(&camera([0.0, 3.0, 5.0], [0.0; 3]), &depth_settings(320, 200, 0.0), Agreement::Exact, &[]);
    twins.stage.close();
}

#[test]
fn from_inside_a_closed_mesh_no_pixel_is_empty() {
    let mut stage = Stage::new();
    stage.show(
        &baked(&sphere(100, 0.15)),
        DAffine3::from_scale_rotation_translation(DVec3::new(1.0, 1.2, -0.9), DQuat::from_rotation_x(0.4), DVec3::ZERO),
    );
    let paths = [
        stage.paths(),
        vec![Path::mixed(6.0, 12.0), Path::mixed(10.0, 10.0), Path::mixed(20.0, 45.0), Path::mixed(40.0, 90.0)],
    ]
    .concat();
    let mut mixed_frames = 0;
    for shot in 0..14 {
        let wander = |seed: f64| (f64::from(shot) * seed + seed).sin();
        let eye = DVec3::new(wander(1.7), wander(2.9), wander(4.3)).normalize() * [0.0, 0.4, 0.7][shot as usize % 3];
        let target = eye + DVec3::new(wander(5.1), wander(0.9), wander(3.7));
        let camera = with(&camera(eye.into(), target.into()), |camera| {
            (camera.near, camera.projection) = (None, Projection::Perspective([60.0, 120.0][shot as usize % 2]));
        });
        let settings = depth_settings(211, 157, [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0][shot as usize % 7]);
        for path in &paths {
            assert_eq!(holes(&stage.depths(&camera, &path.apply(&settings))), 0, "shot {shot} on {path:?}");
            let drawn = stage.drawn();
            mixed_frames += usize::from(
                drawn.clusters_hardware > 0
                    && drawn.clusters_tiled > 0
                    && drawn.clusters_compute > drawn.clusters_tiled,
            );
        }
    }
    assert!(mixed_frames >= 10, "only {mixed_frames} frames had seams between all paths");
    stage.close();
}

#[test]
fn the_compute_paths_give_the_same_bits_at_any_crossover() {
    let mut stage = Stage::new();
    stage.show(&baked(&sphere(40, 0.15)), DAffine3::IDENTITY);
    let (camera, settings) = (camera([0.3, 0.2, 1.5], [0.0; 3]), depth_settings(300, 300, 1.0));
    let small = stage.depths(&camera, &Path::forced(RasterMode::Compute).apply(&settings));
    assert!(stage.drawn().clusters_compute > stage.drawn().clusters_tiled);
    assert_eq!(differences(&small, &stage.depths(&camera, &Path::forced(RasterMode::Tiled).apply(&settings))), 0);
    assert_eq!(stage.drawn().clusters_compute, stage.drawn().clusters_tiled);
    stage.close();
}

#[test]
fn the_crossover_is_calibrated_once_and_times_are_kept_apart() {
    let mut stage = Stage::new();
    stage.show(&baked(&sphere(20, 0.1)), DAffine3::IDENTITY);
    let camera = camera([0.0, 0.0, 3.0], [0.0; 3]);
    let settings = with(&depth_settings(64, 64, 1.0), |settings| settings.crossover = None);
    let mut stats_of = |settings: &Settings| {
        stage.depths(&camera, settings);
        stage.renderer.stats().unwrap().clone()
    };
    let crossover = stats_of(&settings).crossover.unwrap();
    assert!((4.0..=64.0).contains(&crossover.tiled) && crossover.hardware >= 4.0, "{crossover:?}");
    assert_eq!(stats_of(&settings).crossover, Some(crossover));

    let compute = stats_of(&Path::forced(RasterMode::Compute).apply(&settings)).gpu_ms;
    assert!(compute.raster_compute > 0.0 && compute.raster_hardware == 0.0 && compute.visibility < compute.frame);
    let hardware = stats_of(&Path::forced(RasterMode::Indirect).apply(&settings));
    assert!(
        hardware.gpu_ms.raster_hardware > 0.0
            && hardware.crossover.is_none()
            && hardware.geometry.clusters_compute == 0
    );
    stage.close();
}
