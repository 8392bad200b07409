//! What each of a material's maps does to the surface.

use std::f32::consts::{FRAC_PI_2, TAU};

use grainwork::glam::{Affine2, DAffine3, DVec3, Vec2, Vec3, Vec4};
use grainwork::{Error, Map, Mesh, Paging, PixelFormat, Show, TextureUsage};

use crate::support::shapes::square;
use crate::support::stage::{Stage, camera, with};
use crate::support::textures::*;

const SIDE: u32 = 96;

/// The height's slopes along U and along V, of waves that differ both ways.
fn slopes(uv: Vec2) -> Vec2 {
    Vec2::new(0.5 * (uv.x * TAU).sin(), 0.3 * (2.0 * uv.y * TAU + 1.0).sin())
}

/// With green up, and so against V.
fn waves(stage: &mut Stage) -> Map {
    let stored = |uv: Vec2| Vec3::new(-slopes(uv).x, slopes(uv).y, 1.0).normalize() * 0.5 + 0.5;
    Map::new(stage.add_texture(&generated(512, TextureUsage::Normal, Paging::default(), move |_, _, uv| stored(uv))))
}

/// What the normal view shows of a relief whose height rises by these slopes to the right and up.
fn shown_normal(rise: Vec2) -> Vec3 {
    (-rise).extend(1.0).normalize() * 0.5 + 0.5
}

#[test]
fn normal_maps_tilt_as_the_relief_does_whatever_gives_the_tangents() {
    let mirror_uvs = |mesh: &mut Mesh| mesh.uvs[0].iter_mut().for_each(|uv| uv.x = 1.0 - uv.x);
    let turn_uvs = |mesh: &mut Mesh| mesh.uvs[0].iter_mut().for_each(|uv| *uv = Vec2::new(uv.y, 1.0 - uv.x));
    // The mesh, the tangent that a file would have, and the screen's directions along U and V.
    let layouts = [
        (canvas(), Vec4::new(1.0, 0.0, 0.0, 1.0), [Vec2::X, Vec2::NEG_Y]),
        (with(&canvas(), mirror_uvs), Vec4::new(-1.0, 0.0, 0.0, -1.0), [Vec2::NEG_X, Vec2::NEG_Y]),
        (with(&canvas(), turn_uvs), Vec4::new(0.0, -1.0, 0.0, 1.0), [Vec2::NEG_Y, Vec2::NEG_X]),
    ];
    let mut stage = Stage::new();
    let map = waves(&mut stage);
    let mut place = DVec3::ZERO;
    for (mesh, tangent, axes) in layouts {
        let supplied = with(&mesh, |mesh| mesh.tangents = vec![tangent; 4]);
        let made = with(&mesh, |mesh| mesh.tangent_uv_set = Some(0));
        for (mesh, mirror) in [(&supplied, 1.0), (&made, 1.0), (&mesh, 1.0), (&supplied, -1.0), (&made, -1.0)] {
            place.x += 4.0;
            let transform = DAffine3::from_translation(place) * DAffine3::from_scale(DVec3::new(mirror, 1.0, 1.0));
            stage.hang(mesh, &white(|material| material.normal_map = Some(map)), transform);
            let view = with(&head_on(), |view| view.position += place);
            let [along_u, along_v] = axes.map(|axis| axis * Vec2::new(mirror as f32, 1.0));
            for (index, pixel) in stage.pixels(&view, &shown(Show::Normal, SIDE)).into_iter().enumerate() {
                let point = (uv_at(index, SIDE) - 0.5) * Vec2::new(1.0, -1.0);
                let slopes = slopes(Vec2::new(point.dot(along_u), point.dot(along_v)) + 0.5);
                assert_near(pixel, shown_normal(along_u * slopes.x + along_v * slopes.y), 3.0);
            }
        }
    }
    stage.close();
}

#[test]
fn supplied_tangents_win_and_the_back_of_a_bump_is_a_dent() {
    let mut stage = Stage::new();
    let map = Map::new(stage.add_texture(&texture(4, TextureUsage::Normal, |_| [204, 128, 230, 255])));
    let askew = with(&canvas(), |mesh| {
        (mesh.tangents, mesh.tangent_uv_set) = (vec![Vec4::new(0.0, 1.0, 0.0, 1.0); 4], Some(0))
    });
    let material = stage.hang(&askew, &white(|material| material.normal_map = Some(map)), DAffine3::IDENTITY);
    let middle = |stage: &mut Stage, z: f64| stage.pixels(&camera([0.0, 0.0, z], [0.0; 3]), &shown(Show::Normal, 3))[4];
    assert_near(middle(&mut stage, 1.0), Vec3::new(0.0, 0.6, 0.8) * 0.5 + 0.5, 1.6);
    assert_near(middle(&mut stage, -1.0), Vec3::new(0.0, -0.6, -0.8) * 0.5 + 0.5, 1.6);
    stage.renderer.set_material(material, &white(|it| (it.normal_map, it.normal_scale) = (Some(map), 2.0))).unwrap();
    assert_near(middle(&mut stage, 1.0), Vec3::new(0.0, 1.2, 0.8).normalize() * 0.5 + 0.5, 1.6);
    stage.close();
}

#[test]
fn each_map_keeps_its_own_transform_and_uv_set() {
    let mut stage = Stage::new();
    let ramp = |usage| generated(256, usage, Paging::default(), |_, _, uv| uv.extend(0.5));
    let [color, data] =
        [TextureUsage::Color, TextureUsage::Data].map(|usage| Map::new(stage.add_texture(&ramp(usage))));
    let normals = with(&waves(&mut stage), |map| map.transform = Affine2::from_scale(Vec2::splat(10.0)));
    let mut material = white(|material| {
        (material.base_color_map, material.normal_map, material.roughness_map) =
            (Some(color), Some(normals), Some(data));
        material.occlusion_map = Some(with(&data, |map| map.uv_set = 1));
    });
    let mesh = with(&canvas(), |mesh| mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| 0.75 - *uv * 0.5).collect());
    let id = stage.hang(&mesh, &material, DAffine3::IDENTITY);
    let views = [Show::BaseColor, Show::Normal, Show::Roughness, Show::Occlusion];
    let [colors, normals, roughness, occlusion] = views.map(|show| stage.pixels(&head_on(), &shown(show, 400)));
    // A map that is turned on the surface has its slopes turned with it.
    material.normal_map.as_mut().unwrap().transform = Affine2::from_angle(FRAC_PI_2);
    stage.renderer.set_material(id, &material).unwrap();
    let turned = stage.pixels(&head_on(), &shown(Show::Normal, 400));
    for (index, uv) in
        (0..400 * 400).map(|index| (index, uv_at(index, 400))).filter(|(_, uv)| (uv - 0.5).abs().max_element() < 0.48)
    {
        assert_near(colors[index], uv.extend(0.5), 3.0);
        assert_near(normals[index], shown_normal(slopes(uv * 10.0) * Vec2::new(1.0, -1.0)), 5.0);
        assert_near(roughness[index], Vec3::splat(uv.y), 3.0);
        assert_near(occlusion[index], Vec3::splat(0.75 - uv.x * 0.5), 3.0);
        let rise = slopes(uv.perp());
        assert_near(turned[index], shown_normal(Vec2::new(rise.y, rise.x)), 3.0);
    }
    stage.close();
}

#[test]
fn maps_multiply_their_factors_and_occlusion_dims_only_the_sky() {
    let mut stage = Stage::new();
    let mut plain = |usage, texel| Some(Map::new(stage.add_texture(&texture(8, usage, move |_| texel))));
    let (orm, mask) = (plain(TextureUsage::Data, [51, 153, 205, 255]), plain(TextureUsage::Mask, [102, 0, 0, 255]));
    let color = plain(TextureUsage::Color, [255, 188, 0, 255]);
    let mapped = white(|it| {
        (it.occlusion_map, it.roughness_map, it.metallic_map, it.specular_map) = (orm, orm, orm, mask);
        (it.base_color_map, it.emissive_map, it.specular_color_map) = (color, color, color);
        (it.base_color, it.roughness, it.metallic, it.emissive, it.occlusion_strength) =
            (Vec3::splat(0.8), 0.5, 0.25, Vec3::splat(0.1), 0.5);
    });
    let orange = Vec3::new(1.0, 0.503, 0.0);
    let factors = white(|it| {
        (it.base_color, it.roughness, it.metallic, it.emissive) = (orange * 0.8, 0.3, 0.2, orange * 0.1);
        (it.specular, it.specular_color) = (0.4, orange);
    });
    let id = stage.hang(&canvas(), &mapped, DAffine3::IDENTITY);
    for (show, value) in [(Show::Occlusion, 0.6), (Show::Roughness, 0.3), (Show::Metallic, 0.2)] {
        assert_near(stage.pixels(&head_on(), &shown(show, 1))[0], Vec3::splat(value), 1.1);
    }
    let mut lit = |material, sun: f32, sky: f32| {
        let settings = with(&shown(Show::Lit, 1), |it| {
            (it.format, it.sun_direction, it.sun_color, it.sky_intensity) =
                (PixelFormat::Rgba32Float, Vec3::new(0.1, 0.0, 1.0), Vec3::splat(sun), sky);
        });
        stage.renderer.set_material(id, material).unwrap();
        stage.pixels(&head_on(), &settings)[0].truncate() - orange * 0.1
    };
    assert!(lit(&mapped, 0.0, 0.0).abs().max_element() < 2e-3);
    let (with_maps, with_factors) = (lit(&mapped, 1.0, 0.0), lit(&factors, 1.0, 0.0));
    assert!(with_maps.abs_diff_eq(with_factors, 0.02 * with_factors.x), "{with_maps} for {with_factors}");
    let share = lit(&mapped, 0.0, 1.0).x / lit(&factors, 0.0, 1.0).x;
    assert!((0.58..0.7).contains(&share), "{share}");

    let refusal = stage.renderer.add_material(&white(|material| material.normal_map = color));
    assert!(matches!(refusal, Err(Error::InvalidArgument(cause)) if cause.contains("normal map needs")));
    stage.close();
}

#[test]
fn an_unlit_surface_is_its_base_colour_under_any_light() {
    let mut stage = Stage::new();
    let material = colored(stage.add_texture(&texture(8, TextureUsage::Color, |_| [241, 131, 21, 255])));
    let id = stage.hang(&canvas(), &material, DAffine3::IDENTITY);
    let mut settings = with(&shown(Show::Lit, 1), |settings| (settings.exposure, settings.unlit) = (3.0, true));
    assert_near(stage.pixels(&head_on(), &settings)[0], Vec3::new(241.0, 131.0, 21.0) / 255.0, 1.1);
    stage.renderer.set_material(id, &with(&material, |material| material.unlit = true)).unwrap();
    settings.unlit = false;
    assert_near(stage.pixels(&head_on(), &settings)[0], Vec3::new(241.0, 131.0, 21.0) / 255.0, 1.1);
    stage.close();
}

#[test]
fn a_tile_is_shaded_alike_whether_its_pixels_share_their_triangles_or_not() {
    let mut stage = Stage::new();
    let ramp = generated(256, TextureUsage::Color, Paging::default(), |_, _, uv| uv.extend(0.5));
    let material =
        with(&colored(stage.add_texture(&ramp)), |it| (it.normal_map, it.metallic) = (Some(waves(&mut stage)), 0.0));
    // From some triangles a tile to one a pixel. The picture's sides are no multiple of a tile's.
    let pictures = [1, 8, 20, 100].map(|quads| {
        let place = DVec3::X * f64::from(quads) * 4.0;
        let mesh = with(&square(quads), |mesh| {
            mesh.uvs[0] = mesh.positions.iter().map(|at| at.truncate() / 4.0 + 0.5).collect()
        });
        stage.hang(&mesh, &material, DAffine3::from_translation(place));
        stage.pixels(&with(&head_on(), |view| view.position += place), &shown(Show::Lit, 101))
    });
    for picture in &pictures[1..] {
        picture.iter().zip(&pictures[0]).for_each(|(pixel, wanted)| assert_near(*pixel, wanted.truncate(), 2.1));
    }
    stage.close();
}
