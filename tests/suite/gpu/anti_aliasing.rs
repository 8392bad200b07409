//! Temporal anti-aliasing and stills, against a picture with sixteen times the pixels.

use grainwork::glam::{DAffine3, UVec2, Vec3};
use grainwork::{AntiAliasing, Camera, InstanceId, Material, PixelFormat, Settings, Show, View};

use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, depth_settings, mean_flip, with};
use crate::support::yard::level;

const SIZE: UVec2 = UVec2::new(128, 96);

fn single() -> Settings {
    with(&depth_settings(SIZE.x, SIZE.y, 1.0), |it| (it.show, it.format) = (Show::Lit, PixelFormat::Rgba8))
}

fn temporal() -> Settings {
    with(&single(), |it| it.anti_aliasing = AntiAliasing::Temporal)
}

/// A chequered floor, a fence of thin bars, and a red ball.
fn scene() -> (Stage, InstanceId) {
    let (mut stage, square) = Stage::with_floor(8.0);
    let painted = |color: Vec3| with(&Material::default(), |it| it.base_color = color);
    let dark = stage.add_mesh(&baked(&crate::support::shapes::square(1)), &painted(Vec3::splat(0.03)));
    for index in (0..31 * 31).step_by(2) {
        stage.place(dark, level([f64::from(index % 31 - 15) * 0.5, 0.01, f64::from(index / 31 - 15) * 0.5], 0.25));
    }
    for bar in -8..=8 {
        let lean = DAffine3::from_rotation_z(0.2) * DAffine3::from_scale([0.025, 1.0, 1.0].into());
        stage.place(square, at([f64::from(bar) * 0.4, 1.0, -2.0], 1.0) * lean);
    }
    let ball = stage.add_mesh(&baked(&sphere(40, 0.05)), &painted(Vec3::X));
    let ball = stage.place(ball, at([-1.5, 0.5, 0.5], 0.5));
    (stage, ball)
}

fn looking_from(x: f64) -> Camera {
    camera([x, 1.5, 4.0], [x / 2.0, 0.5, 0.0])
}

impl Stage {
    fn live_bytes(&mut self, camera: &Camera, settings: &Settings) -> Vec<u8> {
        self.renderer.render(camera, settings).unwrap();
        self.renderer.read_picture().unwrap().bytes
    }

    /// Averaged in linear light.
    fn supersampled(&mut self, camera: &Camera) -> Vec<u8> {
        let large = self.live_bytes(camera, &with(&single(), |it| it.size *= 4));
        let linear = |byte: u8| f32::from(byte) / 255.0;
        let decode = |value: f32| if value > 0.04045 { ((value + 0.055) / 1.055).powf(2.4) } else { value / 12.92 };
        let encode = |value: f32| if value > 0.0031308 { 1.055 * value.powf(1.0 / 2.4) - 0.055 } else { value * 12.92 };
        Vec::from_iter((0..SIZE.element_product() * 4).map(|index| {
            let first = (index / 4 / SIZE.x * SIZE.x * 16 + index / 4 % SIZE.x * 4) * 4 + index % 4;
            let samples = (0..16)
                .map(|sample| decode(linear(large[(first + (sample / 4 * SIZE.x * 4 + sample % 4) * 4) as usize])));
            (encode(samples.sum::<f32>() / 16.0) * 255.0).round() as u8
        }))
    }
}

fn flip(reference: &[u8], picture: &[u8]) -> f32 {
    mean_flip(SIZE, reference, picture)
}

#[test]
fn anti_aliased_pictures_are_closer_to_a_supersampled_one_at_rest_and_in_motion() {
    let (mut stage, ball) = scene();
    let (camera, half) = (looking_from(0.0), with(&temporal(), |it| it.render_scale = 0.5));
    let (reference, plain) = (stage.supersampled(&camera), stage.live_bytes(&camera, &single()));
    let still = stage.renderer.render_picture(&camera, &temporal()).unwrap().bytes;
    let [resting, enlarged] = [temporal(), half.clone()]
        .map(|settings| (0..40).map(|_| stage.live_bytes(&camera, &settings)).last().unwrap());
    let stretched = stage.live_bytes(&camera, &with(&half, |it| it.anti_aliasing = AntiAliasing::None));
    let errors @ [plain, still, resting, enlarged, stretched] =
        [plain, still, resting, enlarged, stretched].map(|bytes| flip(&reference, &bytes));
    println!("FLIP with one sample, of a still, at rest, enlarged, and enlarged from one sample: {errors:?}");
    assert!(still < 0.4 * plain && resting < 0.7 * plain && enlarged < 0.6 * stretched, "{errors:?}");

    let mut moving = Vec::new();
    for frame in 0..30 {
        stage.renderer.move_instance(ball, at([-1.5 + f64::from(frame) * 0.043, 0.5, 0.5], 0.5)).unwrap();
        moving = stage.live_bytes(&looking_from(f64::from(frame) * 0.017), &temporal());
    }
    let camera = looking_from(29.0 * 0.017);
    let reference = stage.supersampled(&camera);
    let errors @ [plain, moving] = [stage.live_bytes(&camera, &single()), moving].map(|bytes| flip(&reference, &bytes));
    println!("FLIP in motion, with one sample and anti-aliased: {errors:?}");
    assert!(moving < 0.9 * plain, "{errors:?}");
    stage.close();
}

#[test]
fn a_moving_object_leaves_no_trail_and_a_cut_no_ghost() {
    let (mut stage, ball) = scene();
    let is_red = |bytes: &[u8], index: usize, by: u8| bytes[4 * index] > bytes[4 * index + 1].saturating_add(by);
    let camera = looking_from(0.0);
    for speed in [0.02, 0.1, 0.3] {
        let mut picture = Vec::new();
        for frame in -11..=0 {
            stage.renderer.move_instance(ball, at([1.5 + f64::from(frame) * speed, 0.5, 0.5], 0.5)).unwrap();
            picture = stage.live_bytes(&camera, &temporal());
        }
        let plain = stage.live_bytes(&camera, &single());
        let is_near_ball =
            |index: usize| (0..25).any(|near| is_red(&plain, index + near / 5 * 128 + near % 5 - 258, 12));
        let trail = (258..128 * 96 - 258).filter(|&index| is_red(&picture, index, 12) && !is_near_ball(index)).count();
        assert!(
            trail == 0 && (0..128 * 96).filter(|&index| is_red(&picture, index, 60)).count() > 300,
            "{trail} at {speed}"
        );
    }

    // A cut that is stated, and one that is plain to see, both give what a first frame does.
    for (is_cut, after) in [(true, looking_from(0.01)), (false, looking_from(-5.0))] {
        stage.live_bytes(&after, &single());
        let first = stage.live_bytes(&after, &temporal());
        (0..3).for_each(|_| _ = stage.live_bytes(&camera, &temporal()));
        stage.renderer.render_views(&[with(&View::new(&after, &temporal()), |view| view.is_cut = is_cut)]).unwrap();
        let bytes = stage.renderer.read_picture().unwrap().bytes;
        assert!(bytes.iter().zip(first).filter(|(a, b)| **a != *b).count() < 20, "for {is_cut}");
    }
    stage.close();
}

#[test]
fn a_still_is_repeatable_and_the_same_in_tiles() {
    let (mut stage, _) = scene();
    let everything = with(&temporal(), |it| {
        (it.shadows, it.ambient_occlusion, it.dither, it.still_samples, it.size) =
            (true, true, true, 3, UVec2::new(201, 130))
    });
    let mut still = |settings: &Settings| stage.renderer.render_picture(&looking_from(0.3), settings).unwrap();
    let (whole, tiled) = (still(&everything), still(&with(&everything, |it| it.tile_side = 120)));
    assert!(whole == still(&everything) && tiled.size == whole.size);
    // Each tile rounds its vertices from another centre, which moves a few samples across an edge.
    let far_off = whole.bytes.iter().zip(&tiled.bytes).filter(|(a, b)| a.abs_diff(**b) > 2).count();
    assert!(far_off < whole.bytes.len() / 1000, "{far_off}");

    // Wider than any frame.
    let strip = with(&single(), |it| (it.size, it.show) = (UVec2::new(20_000, 4), Show::Instances));
    let picture = stage.renderer.render_picture(&crate::support::yard::from_above(16.0), &strip).unwrap();
    assert!(picture.bytes.len() == 80_000 * 4 && picture.bytes.chunks(4).all(|pixel| pixel[3] == 255));
    assert!(stage.renderer.render(&looking_from(0.0), &strip).unwrap_err().to_string().contains("16384"));
    stage.close();
}
