//! Culling may change how long a frame takes, and nothing else.

use grainwork::glam::{DAffine3, UVec2};
use grainwork::{Camera, InstanceId, Material, Projection, Settings};

use crate::support::reference::{Agreement, Reference, Soup};
use crate::support::shapes::{baked, sphere, square};
use crate::support::stage::{Path, Stage, at, camera, depth_settings, differences, holes, with};

/// One scene, drawn with occlusion culling by one renderer and without by another, so each keeps its own history.
struct Pair {
    stages: [Stage; 2],
}

impl Pair {
    fn new<T>(build: impl Fn(&mut Stage) -> T) -> (Self, [T; 2]) {
        let mut stages = [Stage::new(), Stage::new()];
        let built = stages.each_mut().map(build);
        (Self { stages }, built)
    }

    /// Draws exactly one frame on each. Returns the depths, and the share of triangles that culling left.
    #[track_caller]
    fn frame(&mut self, camera: &Camera, settings: &Settings) -> (Vec<Option<f32>>, f64) {
        let [culled, whole] = &mut self.stages;
        let before = culled.renderer.stats().map_or(0, |stats| stats.frame);
        let depths = culled.depths(camera, settings);
        assert_eq!(culled.renderer.stats().unwrap().frame, before + 1);
        assert_eq!(
            differences(&depths, &whole.depths(camera, &with(settings, |settings| settings.occlusion = false))),
            0
        );
        (depths, culled.drawn().triangles as f64 / whole.drawn().triangles as f64)
    }

    fn close(self) {
        self.stages.into_iter().for_each(Stage::close);
    }
}

/// 24 x 24 bumpy spheres, behind z = 0.
fn add_crowd(stage: &mut Stage) -> Vec<InstanceId> {
    let mesh = stage.add_mesh(&baked(&sphere(48, 0.15)), &Material::default());
    let spot =
        |index: u32| [f64::from(index % 24) - 11.5, f64::from(index % 5) * 0.3 - 0.6, -1.0 - f64::from(index / 24)];
    (0..24 * 24)
        .map(|index| stage.place(mesh, at(spot(index), 0.5) * DAffine3::from_rotation_y(index.into())))
        .collect()
}

#[test]
fn a_slit_of_one_pixel_shows_what_is_behind_it() {
    // At a distance of 2, a pixel of this picture is 0.003 wide.
    let (mut pair, _) = Pair::new(|stage| {
        add_crowd(stage);
        let wall = baked(&square(4));
        stage.show(&wall, at([-9.9, 0.0, 0.0], 10.0));
        stage.show(&wall, at([10.103, 0.0, 0.0], 10.0));
    });
    let (camera, settings) = (camera([0.0, 0.0, 2.0], [0.0; 3]), depth_settings(1023, 769, 1.0));
    pair.frame(&camera, &settings);
    let (depths, share) = pair.frame(&camera, &settings);
    let through_slit =
        depths[384 * 1023..][..1023].iter().filter(|depth| depth.is_some_and(|depth| depth > 2.1)).count();
    assert_eq!(through_slit, 1);
    assert!(share < 0.25, "{share} of the triangles were still drawn");
    pair.close();
}

#[test]
fn moves_cuts_and_resizes_are_right_in_their_very_first_frame() {
    let (mut pair, built) =
        Pair::new(|stage| (add_crowd(stage), stage.show(&baked(&square(12)), at([0.0, 0.0, 0.5], 3.0))));
    let front = camera([0.0, 0.3, 3.0], [0.0; 3]);
    let mut settings = depth_settings(200, 150, 1.0);
    pair.frame(&front, &settings);
    assert!(pair.frame(&front, &settings).1 < 0.2);

    for step in 1..5 {
        for (stage, (crowd, wall)) in pair.stages.iter_mut().zip(&built) {
            stage.renderer.move_instance(*wall, at([f64::from(step) * 1.4, 0.0, 0.5], 3.0)).unwrap();
            stage
                .renderer
                .move_instance(crowd[300 + step as usize], at([1.0, f64::from(step) * 0.2, 1.5], 0.2))
                .unwrap();
        }
        pair.frame(&front, &settings);
    }
    for (stage, (_, wall)) in pair.stages.iter_mut().zip(&built) {
        stage.renderer.remove_instance(*wall).unwrap();
    }
    pair.frame(&front, &settings);

    let orthographic = with(&front, |camera| camera.projection = Projection::Orthographic(9.0));
    let cuts =
        [camera([14.0, 0.2, -9.0], [0.0, 0.0, -12.0]), camera([0.0, 0.1, -6.5], [1.0, 0.0, 0.0]), orthographic, front];
    for (index, camera) in cuts.iter().cycle().take(12).enumerate() {
        settings.size = [UVec2::new(200, 150), UVec2::new(67, 301), UVec2::new(515, 33)][index / 4];
        pair.frame(camera, &settings);
    }
    pair.close();
}

#[test]
fn occlusion_changes_no_depth_on_any_path_along_a_flight() {
    let (mut pair, _) = Pair::new(add_crowd);
    let paths = [pair.stages[0].paths(), vec![Path::mixed(8.0, 14.0)]].concat();
    let mut least_share = 1f64;
    for step in 0..15 {
        let along = f64::from(step);
        let camera = camera([along * 0.13, 0.1 * along.sin(), 1.0 - along * 0.1], [along * 0.3 - 2.0, 0.0, -8.0]);
        least_share = least_share
            .min(pair.frame(&camera, &paths[step as usize % paths.len()].apply(&depth_settings(240, 136, 1.0))).1);
    }
    assert!(least_share < 0.5, "{least_share} of the triangles were still drawn");
    pair.close();
}

#[test]
fn nothing_is_missing_from_inside_a_clusters_bounds() {
    let (mut stage, mut soup) = (Stage::new(), Soup::default());
    let mesh = baked(&sphere(24, 0.2));
    stage.show(&mesh, DAffine3::IDENTITY);
    soup.add(&mesh, DAffine3::IDENTITY, true);
    for corners in mesh.triangles_within(0.0).unwrap().into_iter().skip(150).step_by(500) {
        // Just under the surface, and looking along it.
        let eye = (corners[0] + corners[1] + corners[2]) / 3.0 * 0.99;
        let (camera, settings) = (camera(eye.into(), corners[0].into()), depth_settings(160, 120, 0.0));
        let depths = stage.depths(&camera, &settings);
        assert_eq!(Reference::new(&soup, &camera, settings.size, Agreement::Nearly).disagreements(&depths), [""; 0]);
        assert_eq!(holes(&stage.depths(&camera, &depth_settings(160, 120, 1.0))), 0);
    }
    stage.close();
}
