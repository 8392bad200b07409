//! Light from the built-in sky and from panoramas, against integrals.

use std::f32::consts::{PI, TAU};

use grainwork::glam::{DAffine3, Quat, UVec2, Vec2, Vec3};
use grainwork::{Camera, Environment, Material, MaterialId, Projection, Settings, Show};

use crate::support::assets;
use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, camera, depth_settings, with};

const SIDE: u32 = 33;

/// One ball at the origin.
struct Studio {
    stage: Stage,
    material: MaterialId,
    settings: Settings,
}

impl Studio {
    fn new() -> Self {
        let mut stage = Stage::new();
        let material = stage.renderer.add_material(&Material::default()).unwrap();
        let ball = baked(&with(&sphere(32, 0.0), |mesh| mesh.normals = mesh.positions.clone()));
        let mesh = stage.renderer.add_resident_mesh(&ball, &[material]).unwrap();
        stage.place(mesh, DAffine3::IDENTITY);
        let settings = with(&depth_settings(SIDE, SIDE, 0.0), |settings| settings.show = Show::Lit);
        Self { stage, material, settings }
    }

    fn paint(&mut self, color: Vec3, metallic: f32, roughness: f32) {
        let material = with(&Material::default(), |material| {
            (material.base_color, material.metallic, material.roughness) = (color, metallic, roughness);
        });
        self.stage.renderer.set_material(self.material, &material).unwrap();
    }

    /// The normal and the radiance at each of the ball's pixels, seen from far away in the direction `to_eye`.
    fn ball(&mut self, to_eye: Vec3) -> Vec<(Vec3, Vec3)> {
        let eye = with(&looking(to_eye * 5.0, -to_eye), |camera| camera.projection = Projection::Orthographic(2.0));
        let normals = self.stage.pixels(&eye, &with(&self.settings, |settings| settings.show = Show::Normal));
        let pixels = normals.into_iter().zip(self.stage.pixels(&eye, &self.settings));
        let hits = pixels.filter(|(normal, _)| normal.w > 0.0);
        let ball = Vec::from_iter(hits.map(|(normal, color)| (normal.truncate() * 2.0 - 1.0, color.truncate())));
        assert!(ball.len() > 800);
        ball
    }

    fn background(&mut self, direction: Vec3) -> Vec3 {
        let one_pixel = with(&self.settings, |settings| settings.size = UVec2::ONE);
        self.stage.pixels(&looking(direction * 5.0, direction), &one_pixel)[0].truncate()
    }
}

fn looking(eye: Vec3, direction: Vec3) -> Camera {
    camera(eye.as_dvec3().into(), (eye + direction).as_dvec3().into())
}

/// The direction of each texel of a panorama. This inverts `equirectUv` of three.js.
fn directions(size: UVec2) -> impl Iterator<Item = Vec3> {
    (0..size.element_product()).map(move |index| {
        let uv = (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
        let (longitude, latitude) = ((uv.x - 0.5) * TAU, (0.5 - uv.y) * PI);
        Vec3::new(latitude.cos() * longitude.cos(), latitude.sin(), latitude.cos() * longitude.sin())
    })
}

fn panorama(size: UVec2, radiance: impl Fn(Vec3) -> Vec3) -> Environment {
    Environment::from_radiance(size, &Vec::from_iter(directions(size).map(radiance))).unwrap()
}

/// Each texel's direction, and its radiance times its solid angle.
fn lights(size: UVec2, radiance: impl Fn(Vec3) -> Vec3) -> Vec<(Vec3, Vec3)> {
    let area = TAU * PI / size.element_product() as f32;
    directions(size).map(|light| (light, radiance(light) * area * light.with_y(0.0).length())).collect()
}

fn lambert(lights: &[(Vec3, Vec3)], normal: Vec3) -> Vec3 {
    lights.iter().map(|(light, power)| power * normal.dot(*light).max(0.0) / PI).sum()
}

fn assert_near(found: Vec3, expected: Vec3, share: f32, slack: f32) {
    assert!((found - expected).abs().cmple(expected * share + slack).all(), "{found} for {expected}");
}

#[test]
fn white_vanishes_in_a_white_furnace_and_a_rough_grey_metal_takes_its_share() {
    let mut studio = Studio::new();
    studio.stage.renderer.set_environment(Some(&panorama(UVec2::ONE, |_| Vec3::splat(4.0)))).unwrap();
    studio.settings.sky_intensity = 0.25;
    for metallic in [0.0, 0.5, 1.0] {
        for roughness in [0.0, 0.1, 0.3, 0.6, 0.8, 1.0] {
            studio.paint(Vec3::ONE, metallic, roughness);
            studio.ball(Vec3::Z).into_iter().for_each(|(_, color)| assert_near(color, Vec3::ONE, 0.005, 0.0));
        }
    }
    // Seen head on, the roughest GGX lets 1 - ln 2 of the light out after one bounce.
    studio.paint(Vec3::splat(0.5), 1.0, 1.0);
    let (ball, at_once) = (studio.ball(Vec3::Z), 1.0 - 2_f32.ln());
    assert_near(ball[ball.len() / 2].1, Vec3::splat(0.5 * at_once + 0.25 * (1.0 - at_once)), 0.02, 0.0);
    studio.stage.close();
}

#[test]
fn a_material_sets_the_strength_and_colour_of_its_gloss_or_is_unlit() {
    let mut studio = Studio::new();
    studio.stage.renderer.set_environment(Some(&panorama(UVec2::ONE, |_| Vec3::splat(2.0)))).unwrap();
    // The reflectance head on is that of KHR_materials_specular, and the base takes what its largest channel leaves.
    for (specular, red, unlit, expected) in [
        (0.0, 1.0, false, Vec3::splat(0.5) * 2.0),
        (0.5, 5.0, false, (Vec3::new(0.1, 0.02, 0.02) + 0.5 * 0.9) * 2.0),
        (0.5, 100.0, false, (Vec3::new(0.5, 0.02, 0.02) + 0.5 * 0.5) * 2.0),
        (1.0, 1.0, true, Vec3::splat(0.5)),
    ] {
        let material = with(&Material::default(), |material| {
            (material.base_color, material.roughness, material.unlit) = (Vec3::splat(0.5), 0.0, unlit);
            (material.specular, material.specular_color.x) = (specular, red);
        });
        studio.stage.renderer.set_material(studio.material, &material).unwrap();
        let ball = studio.ball(Vec3::Z);
        assert_near(ball[ball.len() / 2].1, expected, 0.002, 0.0);
    }
    studio.stage.close();
}

#[test]
fn a_panorama_lies_as_in_other_viewers_and_turns_both_behind_and_in_a_mirror() {
    let mut studio = Studio::new();
    let built_in = studio.background(Vec3::X);
    // Each direction has a colour of its own.
    let mark = |direction: Vec3| direction * 0.5 + 0.5;
    studio.stage.renderer.set_environment(Some(&panorama(UVec2::new(100, 50), mark))).unwrap();
    studio.paint(Vec3::ONE, 1.0, 0.0);
    for degrees in [0.0_f32, 90.0, -400.0] {
        studio.settings.sky_rotation = degrees;
        let unturn = Quat::from_rotation_y(-degrees.to_radians());
        for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::new(0.01, 1.0, 0.0), Vec3::new(0.0, -1.0, -0.01)] {
            let direction = direction.normalize();
            assert_near(studio.background(direction), mark(unturn * direction), 0.0, 0.004);
            for (normal, color) in studio.ball(direction) {
                assert_near(color, mark(unturn * (-direction).reflect(normal)), 0.0, 0.006);
            }
        }
    }
    studio.stage.renderer.set_environment(None).unwrap();
    assert_eq!(studio.background(Vec3::X), built_in);
    studio.stage.close();
}

#[test]
fn light_from_a_panorama_with_a_sun_is_its_integral() {
    let (size, sun) = (UVec2::new(128, 64), Vec3::new(-0.8, 0.6, 0.0));
    let radiance = |direction: Vec3| {
        Vec3::new(0.1, 0.2, 0.3) * (1.2 + direction.y) + if direction.distance(sun) < 0.05 { 1000.0 } else { 0.0 }
    };
    let lights = lights(size, radiance);
    let mut studio = Studio::new();
    studio.stage.renderer.set_environment(Some(&panorama(size, radiance))).unwrap();
    // The roughest white surface reflects just as a diffuse one does.
    studio.paint(Vec3::ONE, 0.0, 1.0);
    let brightest = lambert(&lights, sun).x;
    assert!(brightest > 2.0);
    for (normal, color) in [Vec3::Z, Vec3::X, Vec3::NEG_X].into_iter().flat_map(|eye| studio.ball(eye)) {
        // Only the edge of the sun's light is softened.
        let slack = if normal.dot(sun).abs() < 0.12 { 0.015 * brightest } else { 0.0 };
        assert_near(color, lambert(&lights, normal), 0.02, slack);
    }
    // Each level of reflections, where a metal is seen head on.
    for alpha in [0.064_f32, 0.16, 0.4] {
        studio.paint(Vec3::ONE, 1.0, alpha.sqrt());
        for eye in [sun, Vec3::new(-0.9, 0.3, 0.2).normalize(), Vec3::Z] {
            let weigh = |(light, power): &(Vec3, Vec3)| {
                let cosine = eye.dot((eye + light).normalize_or_zero());
                power * eye.dot(*light).max(0.0) / (cosine * cosine * (alpha * alpha - 1.0) + 1.0).powi(2)
            };
            let whole: Vec3 = self::lights(size, |_| Vec3::ONE).iter().map(weigh).sum();
            let ball = studio.ball(eye);
            assert_near(ball[ball.len() / 2].1, lights.iter().map(weigh).sum::<Vec3>() / whole, 0.1, 0.0);
        }
    }
    studio.stage.close();
}

#[test]
fn the_built_in_sky_lights_as_it_looks() {
    const FACE: u32 = 48;
    let mut studio = Studio::new();
    // The sky as six pictures show it. The sun's disc falls between their pixels.
    let mut lights = Vec::new();
    for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let eye = with(&looking(axis * 5.0, axis), |camera| camera.projection = Projection::Perspective(90.0));
        let pixels = studio.stage.pixels(&eye, &with(&studio.settings, |settings| settings.size = UVec2::splat(FACE)));
        for (index, color) in (0..).zip(pixels) {
            let point = (UVec2::new(index % FACE, index / FACE).as_vec2() + 0.5) / FACE as f32 * 2.0 - 1.0;
            let ray = eye.orientation.as_quat() * (point * Vec2::new(1.0, -1.0)).extend(-1.0);
            lights.push((ray.normalize(), color.truncate() * (2.0 / FACE as f32).powi(2) / ray.length().powi(3)));
        }
    }
    let (sun, sun_color) = (studio.settings.sun_direction.normalize(), studio.settings.sun_color);
    studio.paint(Vec3::ONE, 0.0, 1.0);
    for (normal, color) in [Vec3::Z, Vec3::NEG_Z].into_iter().flat_map(|eye| studio.ball(eye)).step_by(3) {
        let sunlight = sun_color * normal.dot(sun).max(0.0);
        assert_near(color, lambert(&lights, normal) + sunlight, 0.04, 0.0);
    }
    studio.paint(Vec3::ONE, 1.0, 0.0);
    for (normal, color) in studio.ball(Vec3::Z).into_iter().step_by(41) {
        let mirrored = Vec3::NEG_Z.reflect(normal);
        // Nearer to the sun, its highlight comes on top.
        if mirrored.distance(sun) > 0.7 {
            assert_near(color, studio.background(mirrored), 0.01, 0.0);
        }
    }
    studio.stage.close();
}

#[test]
fn files_of_bytes_are_srgb_and_bad_input_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("sky.png");
    assert!(Environment::load(&path).unwrap_err().to_string().contains("sky.png"));
    let mut encoder = png::Encoder::new(std::fs::File::create(&path).unwrap(), 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header().unwrap().write_image_data(&[255, 188, 0]).unwrap();
    assert_eq!(Environment::load(&path).unwrap(), panorama(UVec2::ONE, |_| Vec3::new(1.0, 0.5029, 0.0)));

    for (size, cause) in [([2, 1], "needs 2 texels, not 1"), ([0, 1], "0x1"), ([1 << 16; 2], "1 to 32768")] {
        assert!(Environment::from_radiance(size.into(), &[Vec3::ONE]).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn the_sun_of_a_photographed_sky_lights_one_side_of_a_ball() {
    let Some(assets) = assets() else { return };
    let environment = Environment::load(assets.join("env/qwantani_afternoon_puresky_1k.hdr")).unwrap();
    let mut studio = Studio::new();
    studio.stage.renderer.set_environment(Some(&environment)).unwrap();
    studio.paint(Vec3::ONE, 0.0, 1.0);
    let both_sides = [Vec3::X, Vec3::NEG_X].into_iter().flat_map(|eye| studio.ball(eye));
    let mut ball: Vec<(Vec3, Vec3)> = both_sides.collect();
    ball.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
    let ((_, shade), (sunny_side, sunlit)) = (ball[0], ball[ball.len() - 1]);
    assert!(shade.min_element() > 0.02 && sunlit.x > 5.0 * shade.x && sunny_side.y > 0.2, "{shade} {sunlit}");
    studio.stage.close();
}
