//! Users' own GLSL, against the built-in materials that it restates.

use grainwork::glam::{Affine2, DAffine3, Vec2, Vec3, Vec4};
use grainwork::{
    AlphaMode, Casting, Error, Layer, LayerBlend, Map, Mask, MaskSource, Material, Offset, Shader, Show, TextureUsage,
    Triplanar, Waves,
};

use super::alpha::is_in_a_disc;
use crate::support::shapes::{baked, sphere, square};
use crate::support::stage::{Stage, at, camera, depth_settings, differences, holes, with};
use crate::support::surfaces::{flat, spread};
use crate::support::textures::{canvas, head_on, uv_at, white};
use crate::support::yard::{chalk, from_above, level, night};

fn shaded(material: &Material, source: &str, parameters: &[(&str, &[f32])], maps: &[(&str, Map)]) -> Material {
    let mut shader = Shader::new("own.glsl", source);
    shader.parameters.extend(parameters.iter().map(|&(name, values)| (name.into(), values.into())));
    shader.maps.extend(maps.iter().map(|&(name, map)| (name.into(), map)));
    with(material, |it| it.shader = Some(shader))
}

/// The mean and the greatest, as shares of the value in highlights.
fn errors(one: &[Vec4], other: &[Vec4]) -> (f32, f32) {
    spread(one.iter().zip(other).map(|(one, other)| (one - other).abs().max_element() / other.max_element().max(1.0)))
}

const RESTATED: &str = "
uniform gw_color_map color;
uniform gw_normal_map bumps;
uniform gw_data_map orm;
uniform gw_value_map height;
uniform vec3 emissive;
uniform bool is_layered;

void surface(gw_point point, inout gw_surface result) {
    if (is_layered) {
        float mask = gw_noise(point.position / 0.7, 5);
        float share = gw_height_blend(gw_triplanar(height, point, 0.5, 8.0), 0.5, mask, 0.3);
        result.base_color = mix(gw_triplanar(color, point, 0.5, 8.0).rgb, vec3(0, 1, 0), share);
        result.normal = gw_mix_normals(point, gw_triplanar(bumps, point, 0.5, 8.0), point.normal, share);
        return;
    }
    vec3 values = gw_sample(orm, point.uv, point.uv_steps);
    result.base_color *= gw_sample(color, point).rgb;
    result.normal = gw_add_normals(point, result.normal, gw_world_normal(point, gw_sample(bumps, point)));
    result.occlusion = values.r, result.roughness = values.g, result.metallic = values.b;
    result.emissive = emissive;
}";

#[test]
fn a_surface_function_that_restates_a_material_gives_its_picture() {
    let mut stage = Stage::new();
    let ripple = |uv: Vec2, rate: f32| (uv * rate * std::f32::consts::TAU).map(f32::sin) * 0.5 + 0.5;
    let color = stage.map(TextureUsage::Color, move |uv| ripple(uv, 9.0).extend(0.3));
    let orm = stage.map(TextureUsage::Data, move |uv| (ripple(uv, 3.0) * 0.5 + 0.4).extend(uv.x));
    let (mut bumps, height) = (
        stage.normal_map(move |uv| (ripple(uv, 5.0) - 0.5).extend(1.0)),
        stage.height_map(move |uv| ripple(uv, 2.0).x),
    );
    bumps.transform = Affine2::from_scale_angle_translation(Vec2::new(2.0, -1.0), 0.6, Vec2::splat(0.2));
    let maps = [("color", color), ("bumps", bumps), ("orm", orm), ("height", height)];
    let by_uvs = white(|it| {
        (it.base_color_map, it.normal_map, it.emissive) = (Some(color), Some(bumps), Vec3::new(0.0, 0.0, 0.25));
        (it.occlusion_map, it.roughness_map, it.metallic_map) = (Some(orm), Some(orm), Some(orm));
    });
    let layered = with(&flat(Vec3::ONE), |it| {
        (it.base_color_map, it.normal_map, it.height_map) = (Some(color), Some(bumps), Some(height));
        it.triplanar = Some(with(&Triplanar::default(), |it| it.tiling = 0.5));
        let layer = Layer::new(flat(Vec3::Y), vec![Mask::new(MaskSource::Noise { size: 0.7, seed: 5 })]);
        it.layers = vec![with(&layer, |it| (it.blend, it.blend_width) = (LayerBlend::Height, 0.3))];
    });
    // The shaders come first, so that they have to ask for the pages themselves.
    let ids = [
        stage.hang(
            &canvas(),
            &shaded(&flat(Vec3::ONE), RESTATED, &[("emissive", &[0.0, 0.0, 0.25])], &maps),
            at([-1.0, 0.0, 0.0], 1.0),
        ),
        stage.hang(
            &sphere(12, 0.0),
            &shaded(&flat(Vec3::ONE), RESTATED, &[("is_layered", &[1.0])], &maps),
            at([1.0, 0.0, 0.0], 0.9),
        ),
    ];
    let camera = camera([0.4, 0.7, 2.4], [0.0; 3]);
    let settings = with(&night(384, 256), |it| (it.sun_color, it.sky_intensity, it.shadows) = (Vec3::ONE, 0.5, false));
    let own = stage.pixels(&camera, &settings);
    ids.into_iter()
        .zip([by_uvs, layered])
        .for_each(|(id, material)| stage.renderer.set_material(id, &material).unwrap());
    // A composed surface keeps its roughness and its metal in 8 bits.
    let (mean, most) = errors(&own, &stage.pixels(&camera, &settings));
    assert!(mean < 3e-4 && most < 0.015, "{mean} {most}");
    stage.close();
}

const CUT: &str = "
uniform gw_color_map cut;
uniform float speed, gain = 1.0;

float opacity(gw_point point, float alpha) {
    // The canvas lies so that this is its UV.
    vec2 uv = vec2(1.0 + point.local_position.x, 1.0 - point.local_position.y) / 2.0;
    return gain * alpha * gw_sample(cut, uv + speed * gw_time(), point.uv_steps).a;
}";

#[test]
fn an_opacity_function_that_restates_a_mask_cuts_the_same_on_every_path_and_blends() {
    let mut stage = Stage::new();
    let discs = stage.cutout(256, is_in_a_disc);
    // The function raises an alpha that would never pass.
    let faint = with(&discs, |it| (it.base_color_map, it.opacity, it.unlit) = (None, 0.25, true));
    let own = shaded(&faint, CUT, &[("gain", &[4.0])], &[("cut", discs.base_color_map.unwrap())]);
    let mesh = with(&square(24), |it| {
        it.uvs[0] = Vec::from_iter(it.positions.iter().map(|at| Vec2::new(1.0 + at.x, 1.0 - at.y) / 2.0))
    });
    let id = stage.hang(&mesh, &own, DAffine3::IDENTITY);
    let settings = depth_settings(256, 256, 0.0);
    let pictures = Vec::from_iter(stage.paths().iter().map(|path| stage.depths(&head_on(), &path.apply(&settings))));
    stage.renderer.set_material(id, &discs).unwrap();
    let covered = |depths: &[Option<f32>]| Vec::from_iter(depths.iter().map(Option::is_some));
    let built_in = stage.depths(&head_on(), &settings);
    assert!((30_000..40_000).contains(&holes(&built_in)));
    pictures.iter().for_each(|depths| assert_eq!(differences(&covered(depths), &covered(&built_in)), 0));

    let blended = with(&own, |it| (it.alpha_mode, it.opacity) = (AlphaMode::Blend, 0.1));
    stage.renderer.set_material(id, &blended).unwrap();
    let pixels = stage.pixels(&head_on(), &with(&night(256, 256), |it| it.shadows = false));
    for (pixel, depth) in pixels.into_iter().zip(built_in) {
        assert!((pixel.x - if depth.is_some() { 0.4 } else { 0.0 }).abs() < 0.005, "{pixel}");
    }
    stage.close();
}

#[test]
fn an_opacity_function_casts_its_shape_which_follows_the_time_and_its_parameters() {
    let (mut stage, _) = Stage::with_floor(3.0);
    let discs = stage.cutout(512, is_in_a_disc);
    let bare = with(&discs, |it| it.base_color_map = None);
    let own = |speed: f32| shaded(&bare, CUT, &[("speed", &[speed])], &[("cut", discs.base_color_map.unwrap())]);
    let id = stage.renderer.add_material(&own(0.125)).unwrap();
    let mesh = stage.renderer.add_resident_mesh(&baked(&canvas()), &[id]).unwrap();
    stage.place_casting(mesh, level([0.0, 0.2, 0.0], 1.0), Casting::Only);
    let settings = with(&night(256, 256), |it| (it.show, it.sun_direction) = (Show::Shadow, Vec3::Y));
    let check = |shares: Vec<Vec4>, shift: f32| {
        // The canvas's own edge is soft.
        let is_inside = |index: usize| (uv_at(index, 256) - 0.5).abs().max_element() < 0.49;
        for (index, share) in shares.into_iter().enumerate().filter(|(index, _)| is_inside(*index)) {
            let from_middle = (((uv_at(index, 256) + shift) * 512.0) % 128.0 - 64.0).length();
            assert!(
                (from_middle - 48.0).abs() < 4.0 || share.x == f32::from(from_middle > 48.0),
                "{share} after {shift}"
            );
        }
    };
    check(stage.pixels(&from_above(2.0), &settings), 0.0);
    stage.live_pixels(&from_above(2.0), &settings);
    assert_eq!(stage.stats().shadows.drawn_pages, 0);
    stage.renderer.set_time(1.0).unwrap();
    check(stage.live_pixels(&from_above(2.0), &settings), 0.125);
    stage.renderer.set_material(id, &own(0.0625)).unwrap();
    let (_, [cached, fresh]) = stage.cached_and_fresh(&from_above(2.0), &settings);
    assert_eq!(differences(&cached, &fresh), 0);
    check(cached, 0.0625);
    stage.close();
}

const WAVE: &str = "
uniform float amplitude, wavelength, speed, steepness;

vec3 offset(gw_point point, vec3 built_in) {
    float angle = 6.2831853 * (point.position.x / wavelength - gw_cycle(speed / wavelength));
    return 0.5 * built_in + amplitude * vec3(-steepness * sin(angle), cos(angle), 0.0);
}";

#[test]
fn an_offset_function_that_restates_a_wave_gives_its_shape_and_its_normals() {
    let mut stage = Stage::new();
    let sea = |amplitude: f32| {
        let waves =
            with(&Waves::default(), |it| (it.count, it.amplitude, it.wavelength, it.speed) = (1, amplitude, 1.0, 0.5));
        let offset =
            with(&Offset::default(), |it| (it.maximum, it.feature_size, it.waves) = (0.2, Some(1.0), Some(waves)));
        with(&chalk(), |it| it.offset = Some(offset))
    };
    let values = [("amplitude", &[0.08][..]), ("wavelength", &[1.0]), ("speed", &[0.5]), ("steepness", &[0.7])];
    let id = stage.hang(&square(48), &shaded(&sea(0.04), WAVE, &values, &[]), level([0.3, 0.0, 0.0], 1.0));
    stage.renderer.set_time(1e6 + 0.3).unwrap();
    let (camera, settings) = (camera([0.5, 1.0, 1.5], [0.3, 0.0, 0.0]), depth_settings(128, 96, 0.0));
    let draw = |stage: &mut Stage| {
        [Show::Depth, Show::Normal].map(|show| stage.pixels(&camera, &with(&settings, |it| it.show = show)))
    };
    let own = draw(&mut stage);
    stage.renderer.set_material(id, &sea(0.1)).unwrap();
    for (own, built_in) in own.iter().zip(draw(&mut stage)) {
        assert!(own.iter().zip(&built_in).filter(|(own, built_in)| !own.abs_diff_eq(**built_in, 1e-3)).count() < 4);
    }
    stage.renderer.set_material(id, &sea(0.04)).unwrap();
    assert!(errors(&own[0], &draw(&mut stage)[0]).0 > 0.01);
    let refused = stage.renderer.set_material(id, &shaded(&chalk(), WAVE, &[], &[])).unwrap_err();
    assert!(refused.to_string().contains("needs an 'offset' with its maximum"), "{refused}");
    stage.close();
}

/// Both have these names, and so do our own programs.
const NAMESAKES: &str = "
#define PI 3
uniform vec3 color = vec3(0.25);
uniform float roughness;
struct Surface { vec3 color; float roughness, LAYER; };
float sum_of(vec3 v) { return v.x * v.y; }
";

#[test]
fn shaders_keep_apart_and_one_that_does_not_compile_leaves_the_last() {
    let mut stage = Stage::unused();
    let source =
        |body: &str| format!("{NAMESAKES}void surface(gw_point point, inout gw_surface result) {{\n{body}\n}}");
    let first = source("Surface it = Surface(color, roughness, PI); result.base_color = it.color * it.LAYER;");
    // Its green is no number, and its blue is too much.
    let second = source("result.base_color = vec3(sum_of(color), log(roughness - 1.0), 7.0);");
    let own = |source: &str, parameters: &[(&str, &[f32])]| shaded(&flat(Vec3::splat(0.5)), source, parameters, &[]);
    let left = stage.hang(&square(1), &own(&first, &[]), at([-1.0, 0.0, 0.0], 1.0));
    stage.hang(&square(1), &own(&second, &[]), at([1.0, 0.0, 0.0], 1.0));
    let expect = |stage: &mut Stage, wanted: Vec3| {
        let colors = stage.values(&head_on(), Show::BaseColor);
        assert!(
            colors[0].abs_diff_eq(wanted, 2e-3) && colors[63].abs_diff_eq(Vec3::new(0.0625, 0.5, 1.0), 2e-3),
            "{:?}",
            [colors[0], colors[63]]
        );
    };
    let height = stage.height_map(|uv| uv.x);
    expect(&mut stage, Vec3::splat(0.75));
    let made = stage.renderer.pipeline_count();
    stage.renderer.set_material(left, &own(&first, &[("color", &[0.0, 0.1, 0.2])])).unwrap();
    stage.renderer.add_material(&own(&source("result.metallic = 1.0;"), &[])).unwrap();

    let broken = stage.renderer.set_material(left, &own(&source("result.base_color = colour;"), &[])).unwrap_err();
    assert!(matches!(broken, Error::BadFile { .. }));
    assert_eq!(broken.to_string(), "own.glsl: line 8: 'colour': undeclared identifier");
    for (material, cause) in [
        (
            own(&first, &[("colour", &[0.0; 3])]),
            "own.glsl: the shader declares no parameter 'colour'; it has color, roughness",
        ),
        (own(&first, &[("color", &[0.0])]), "vec3 'color' needs 3 numbers"),
        (own(&first, &[("roughness", &[f32::NAN])]), "must be finite"),
        (own("#include \"other.glsl\"", &[]), "line 1: '#include': only a shader that is read from a file"),
        (shaded(&chalk(), CUT, &[], &[("cut", height)]), "needs a texture whose usage is color, not height"),
    ] {
        let refused = stage.renderer.set_material(left, &material).unwrap_err().to_string();
        assert!(refused.contains(cause), "{refused}");
    }
    expect(&mut stage, Vec3::new(0.0, 0.3, 0.6));
    assert_eq!(stage.renderer.pipeline_count(), made);

    // The pipeline that this replaces is still in use.
    stage.renderer.render(&head_on(), &crate::support::surfaces::floats(Show::BaseColor)).unwrap();
    stage.renderer.set_material(left, &own(&source("result.base_color = point.origin.yxz + 1.0;"), &[])).unwrap();
    expect(&mut stage, Vec3::new(1.0, 0.0, 1.0));
    assert_eq!(stage.renderer.pipeline_count(), made + 1);
    stage.renderer.close().unwrap();
}
