//! Shading and the inspection views, against formulas.

use std::f32::consts::PI;

use grainwork::glam::{DAffine3, Mat3, UVec2, Vec2, Vec3, Vec4};
use grainwork::{Camera, Material, MissingNormals, PixelFormat, Projection, RasterMode, Settings, Show, ToneMapper};

use crate::support::shapes::{baked, sheet, sphere, square};
use crate::support::stage::{Path, Stage, at, camera, depth_settings, differences, with};

fn view(show: Show, side: u32) -> Settings {
    with(&depth_settings(side, side, 0.0), |settings| settings.show = show)
}

fn from_the_front(width: f64) -> Camera {
    with(&camera([0.0, 0.0, 9.0], [0.0; 3]), |camera| camera.projection = Projection::Orthographic(width))
}

/// A pixel's centre from -1 to 1, with y up.
fn on_screen(pixel: usize, side: u32) -> Vec2 {
    (Vec2::new((pixel as u32 % side) as f32, (side - 1 - pixel as u32 / side) as f32) + 0.5) / side as f32 * 2.0 - 1.0
}

#[test]
fn normals_are_those_of_the_ellipsoid_under_any_scale_and_face_the_eye_from_inside() {
    let mut stage = Stage::new();
    let instance =
        stage.show(&baked(&with(&sphere(64, 0.0), |mesh| mesh.normals = mesh.positions.clone())), DAffine3::IDENTITY);
    let from_inside = with(&from_the_front(4.0), |camera| camera.position.z = 0.0);
    for scale in [Vec3::ONE, Vec3::new(2.0, 1.0, 0.5), Vec3::new(-2.0, 1.0, 1.5), Vec3::new(-1.0, -1.5, -1.0)] {
        stage.renderer.move_instance(instance, DAffine3::from_scale(scale.as_dvec3())).unwrap();
        for (camera, side) in [(from_the_front(4.0), 1.0), (from_inside, -1.0)] {
            let mut checked = 0;
            for (pixel, color) in stage.pixels(&camera, &view(Show::Normal, 64)).into_iter().enumerate() {
                let on_sphere = on_screen(pixel, 64) * 2.0 / scale.truncate().abs();
                if on_sphere.length() < 0.9 {
                    let expected = ((on_sphere * side).extend((1.0 - on_sphere.length_squared()).sqrt()) / scale.abs())
                        .normalize();
                    assert!(
                        (color.truncate() * 2.0 - 1.0).distance(expected) < 0.015,
                        "{scale}: {color} for {expected}"
                    );
                    checked += 1;
                }
            }
            assert!(checked > 500);
        }
    }
    stage.close();
}

#[test]
fn attributes_are_interpolated_in_perspective_and_in_linear_light() {
    let mut stage = Stage::new();
    // A floor that passes under the camera, from black on the left to orange on the right.
    let floor = with(&sheet(1, 1, |u, v| Vec3::new(8.0 * u - 4.0, -1.0, 1.0 - 9.0 * v)), |mesh| {
        mesh.uvs[0] = vec![Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        mesh.colors = [[0, 0, 0, 255], [255, 188, 0, 255]].repeat(2);
        mesh.material_slots = vec![0, 1];
        mesh.missing_normals = MissingNormals::Flat;
    });
    let white =
        stage.renderer.add_material(&with(&Material::default(), |material| material.base_color = Vec3::ONE)).unwrap();
    let mesh = stage.renderer.add_mesh(&baked(&floor), &[white, white]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    let camera = with(&camera([0.0; 3], [0.0, 0.0, -1.0]), |camera| camera.projection = Projection::Perspective(90.0));
    let [uvs, colors, normals] =
        [Show::Uv, Show::BaseColor, Show::Normal].map(|show| stage.pixels(&camera, &view(show, 65)));
    let bytes =
        stage.pixels(&camera, &with(&view(Show::BaseColor, 65), |settings| settings.format = PixelFormat::Rgba8));

    let hits: Vec<usize> = (0..65 * 65).filter(|pixel| uvs[*pixel].w > 0.0).collect();
    assert!(hits.len() > 1500 && uvs[0] == Vec4::ZERO);
    for pixel in hits {
        let ray = on_screen(pixel, 65).extend(-1.0);
        let point = ray / -ray.y;
        let uv = Vec2::new((point.x + 4.0) / 8.0, (1.0 - point.z) / 9.0);
        if uv.min_element() > 0.01 && uv.max_element() < 0.99 {
            assert!(uvs[pixel].truncate().truncate().abs_diff_eq(uv, 1e-4), "{} for {uv}", uvs[pixel]);
            assert!(colors[pixel].abs_diff_eq(Vec4::new(uv.x, uv.x * 0.5029, 0.0, 1.0), 1e-3));
            assert!((bytes[pixel].x - (1.055 * uv.x.powf(1.0 / 2.4) - 0.055)).abs() < 0.6 / 255.0);
            assert!(normals[pixel].abs_diff_eq(Vec4::new(0.5, 1.0, 0.5, 1.0), 1e-5));
        }
    }
    stage.close();
}

/// The BRDF of the glTF specification's appendix B, for a surface that faces +z and is seen from there.
fn gltf_brdf(material: &Material, to_light: Vec3) -> Vec3 {
    let (halfway, alpha) = ((to_light + Vec3::Z).normalize(), material.roughness.powi(2));
    let distribution = alpha.powi(2) / (PI * (halfway.z.powi(2) * (alpha.powi(2) - 1.0) + 1.0).powi(2));
    let visibility = 1.0 / (2.0 * (to_light.z + (alpha.powi(2) + (1.0 - alpha.powi(2)) * to_light.z.powi(2)).sqrt()));
    let (specular, grazing) = (distribution * visibility, (1.0 - halfway.z).powi(5));
    let dielectric = (material.base_color / PI).lerp(Vec3::splat(specular), 0.04 + 0.96 * grazing);
    dielectric.lerp(material.base_color.lerp(Vec3::ONE, grazing) * specular, material.metallic)
}

#[test]
fn sunlight_follows_the_gltf_brdf_and_the_sky_adds_to_it() {
    let mut stage = Stage::new();
    let id = stage.renderer.add_material(&Material::default()).unwrap();
    let mesh = stage.renderer.add_mesh(&baked(&square(1)), &[id]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    for (metallic, roughness, to_light) in [
        (0.0, 1.0, Vec3::new(0.0, 0.0, 1.0)),
        (0.0, 0.4, Vec3::new(0.3, 0.2, 1.0)),
        (1.0, 0.5, Vec3::new(1.0, 1.0, 1.0)),
        (0.5, 0.7, Vec3::new(3.0, 0.0, 1.0)),
    ] {
        let material = with(&Material::default(), |material| {
            (material.base_color, material.emissive) = (Vec3::new(0.9, 0.5, 0.1), Vec3::new(0.0, 0.0, 0.25));
            (material.metallic, material.roughness) = (metallic, roughness);
        });
        stage.renderer.set_material(id, &material).unwrap();
        let to_light = (to_light * Vec3::new(1.0, -1.0, 1.0)).normalize();
        let settings = with(&view(Show::Lit, 1), |settings| {
            (settings.sun_direction, settings.sun_color) = (to_light * 7.0, Vec3::splat(3.0));
            (settings.sky_intensity, settings.exposure) = (0.0, -1.0);
        });
        let expected = (gltf_brdf(&material, to_light) * PI * 3.0 * to_light.z + material.emissive) / 2.0;
        let lit = stage.pixels(&from_the_front(1.0), &settings)[0].truncate();
        assert!(lit.abs_diff_eq(expected, 1e-3), "{lit} for {expected}");
        let with_sky =
            stage.pixels(&from_the_front(1.0), &with(&settings, |settings| settings.sky_intensity = 1.0))[0].truncate();
        assert!(with_sky.cmpgt(lit + 0.005).all() && with_sky.cmplt(lit + 0.5).all());
    }
    stage.close();
}

#[test]
fn tone_mapping_keeps_colours_and_rolls_highlights_off() {
    let mut stage = Stage::new();
    let id = stage.renderer.add_material(&Material::default()).unwrap();
    let mesh = stage.renderer.add_mesh(&baked(&square(1)), &[id]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    let settings = with(&view(Show::Lit, 1), |settings| {
        (settings.sun_color, settings.sky_intensity, settings.format) = (Vec3::ZERO, 0.0, PixelFormat::Rgba8);
    });
    // 0.04 is the gloss that the curve takes off. The rest is sRGB 188, 124 and 89; then 0.88 and 0.983 after the knee.
    for (radiance, expected) in
        [([0.543, 0.242, 0.14], [188, 124, 89]), ([1.04; 3], [241; 3]), ([4.0; 3], [253; 3]), ([0.0; 3], [0; 3])]
    {
        stage
            .renderer
            .set_material(id, &with(&Material::default(), |material| material.emissive = radiance.into()))
            .unwrap();
        assert_eq!(stage.renderer.render_picture(&from_the_front(1.0), &settings).unwrap().bytes[..3], expected);
    }
    stage.close();
}

/// As the specification of Khronos PBR Neutral writes it.
fn neutral(color: Vec3) -> Vec3 {
    let (fresnel, start, desaturation, least) = (0.04, 0.76, 0.15, color.min_element());
    let color = color - if least <= 2.0 * fresnel { least - least * least / (4.0 * fresnel) } else { fresnel };
    let peak = color.max_element();
    let new_peak = 1.0 - (1.0_f32 - start).powi(2) / (peak + 1.0 - 2.0 * start);
    let kept = 1.0 / (desaturation * (peak - new_peak) + 1.0);
    if peak <= start { color } else { color * new_peak / peak * kept + new_peak * (1.0 - kept) }
}

/// AgX: 16.5 stops about middle grey, between a matrix and its inverse, for a display with a gamma of 2.2.
fn agx(color: Vec3) -> Vec3 {
    let inset =
        Mat3::from_cols_array(&[0.84248, 0.04233, 0.04238, 0.07843, 0.87847, 0.07843, 0.07922, 0.07917, 0.87914]);
    let curve = |light: f32| {
        let place = (((light / 0.18).log2() + 10.0) / 16.5).clamp(0.0, 1.0);
        let terms = [-0.00232, 0.1191, 0.4298, -6.868, 31.96, -40.14, 15.5];
        (0..).zip(terms).map(|(power, factor)| factor * place.powi(power)).sum::<f32>()
    };
    (inset.inverse() * (inset * color).map(curve)).clamp(Vec3::ZERO, Vec3::ONE).powf(2.2)
}

fn srgb(linear: Vec3) -> Vec3 {
    linear.map(|value| if value <= 0.003_130_8 { 12.92 * value } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 })
}

#[test]
fn both_tone_mappers_follow_their_formulas_and_pass_over_what_is_unlit() {
    let mut stage = Stage::new();
    let id = stage.renderer.add_material(&Material::default()).unwrap();
    let mesh = stage.renderer.add_mesh(&baked(&square(1)), &[id]).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);
    let mut settings = with(&view(Show::Lit, 1), |settings| {
        (settings.sun_color, settings.sky_intensity, settings.format) = (Vec3::ZERO, 0.0, PixelFormat::Rgba8);
    });
    for color in [Vec3::ZERO, Vec3::ONE, Vec3::X, Vec3::new(0.9, 0.5, 0.1), Vec3::new(0.02, 0.2, 0.7)] {
        let material = with(&Material::default(), |material| (material.base_color, material.emissive) = (color, color));
        stage.renderer.set_material(id, &material).unwrap();
        for exposure in [-9.0, -3.0, 0.0, 2.0, 7.0_f32] {
            let exposed = color * exposure.exp2();
            for (tone_mapper, unlit, expected) in [
                (ToneMapper::Neutral, false, neutral(exposed)),
                (ToneMapper::Filmic, false, agx(exposed)),
                (ToneMapper::Filmic, true, color),
            ] {
                (settings.exposure, settings.tone_mapper, settings.unlit) = (exposure, tone_mapper, unlit);
                let found = stage.pixels(&from_the_front(1.0), &settings)[0].truncate();
                assert!(found.abs_diff_eq(srgb(expected), 0.7 / 255.0), "{tone_mapper} {unlit}: {found} for {exposed}");
            }
        }
        let floats = with(&settings, |settings| settings.format = PixelFormat::Rgba32Float);
        assert_eq!(stage.pixels(&from_the_front(1.0), &floats)[0].truncate(), color);
    }
    stage.close();
}

#[test]
fn each_view_tells_apart_what_it_is_for() {
    let mut stage = Stage::new();
    let (ball, plate) = (stage.add_mesh(&baked(&sphere(48, 0.1)), &Material::default()), baked(&square(1)));
    stage.place(ball, at([-1.0, 0.0, 0.0], 0.9));
    stage.place(ball, at([3.0, 0.0, -9.0], 0.9));
    stage.show(&plate, at([1.0, 1.0, 0.0], 0.5));
    let camera = camera([0.0, 0.0, 4.0], [0.0; 3]);
    let base = with(&Path::mixed(30.0, f32::INFINITY).apply(&depth_settings(120, 120, 1.0)), |settings| {
        settings.format = PixelFormat::Rgba8
    });
    let coverage: Vec<bool> = stage.depths(&camera, &base).iter().map(Option::is_some).collect();

    let mut colors_in = |show: Show, raster: RasterMode| {
        let pixels = stage.pixels(&camera, &with(&base, |settings| (settings.show, settings.raster) = (show, raster)));
        assert!(
            pixels.iter().zip(&coverage).all(|(pixel, covered)| pixel.w == f32::from(*covered || show == Show::Lit)),
            "{show}"
        );
        let mut colors: Vec<_> =
            pixels.iter().filter(|pixel| pixel.w > 0.0).map(|pixel| pixel.to_array().map(f32::to_bits)).collect();
        colors.sort_unstable();
        colors.dedup();
        colors.len()
    };
    let [instances, lod, raster, overdraw, clusters, triangles, density, depth, lit] = [
        Show::Instances,
        Show::Lod,
        Show::Raster,
        Show::Overdraw,
        Show::Clusters,
        Show::Triangles,
        Show::Density,
        Show::Depth,
        Show::Lit,
    ]
    .map(|show| colors_in(show, RasterMode::Auto));
    assert_eq!((instances, raster, colors_in(Show::Raster, RasterMode::Tiled)), (3, 2, 1));
    assert!(
        lod >= 3
            && overdraw >= 2
            && clusters >= 4
            && triangles > 10 * clusters
            && density > 20
            && depth > 20
            && lit > 200
    );
    stage.close();
}

#[test]
fn the_overview_is_nine_views_with_their_legends() {
    let mut stage = Stage::new();
    stage.show(&baked(&sphere(32, 0.1)), DAffine3::IDENTITY);
    let camera = camera([0.0, 0.0, 3.0], [0.0; 3]);
    let mut draw =
        |show: Show, legend: bool| stage.pixels(&camera, &with(&view(show, 300), |settings| settings.legend = legend));
    let overview = draw(Show::Overview, false);
    assert!(overview.iter().all(|pixel| pixel.w == 1.0));
    for (panel, show) in
        [(UVec2::new(1, 0), Show::Clusters), (UVec2::new(1, 1), Show::Lit), (UVec2::new(2, 2), Show::Depth)]
    {
        let (whole, labelled) = (draw(show, false), draw(show, true));
        assert!(
            differences(&whole[..300 * 28], &labelled[..300 * 28]) > 400 && whole[300 * 28..] == labelled[300 * 28..]
        );
        let in_panel = |x: u32, y: u32| overview[((panel.y * 100 + y) * 300 + panel.x * 100 + x) as usize];
        assert!(
            (40..60).all(|step| in_panel(step, step).abs_diff_eq(whole[((step * 3 + 1) * 301) as usize], 1e-4)),
            "{show}"
        );
        assert!((4..16).all(|y| (4..40).all(|x| in_panel(x, y) == labelled[(y * 300 + x) as usize])), "{show}'s title");
    }
    stage.close();
}
