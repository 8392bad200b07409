//! Which texel a pixel gets: mips, huge textures, UDIM sets, and the views that show it.

use grainwork::glam::{Affine2, DAffine3, UVec2, Vec2, Vec3, Vec4, uvec2};
use grainwork::{Filter, MAX_TEXTURE_SIDE, Map, Paging, PixelFormat, Show, Texture, TextureUsage, Wrap, bake_texture};

use crate::support::shapes::{baked, mesh, square};
use crate::support::stage::{Stage, camera, differences, with};
use crate::support::textures::*;

#[test]
fn a_distant_checker_is_the_grey_of_half_the_light() {
    let mut stage = Stage::painted(&texture(512, TextureUsage::Color, |at| [((at.x + at.y) % 2 * 255) as u8; 4]));
    for side in [200, 50, 3] {
        for pixel in stage.pixels(&head_on(), &shown(Show::BaseColor, side)) {
            assert_near(pixel, Vec3::splat(188.0 / 255.0), 1.1);
        }
    }
    stage.close();
}

#[test]
fn every_corner_of_the_largest_texture_is_addressed_to_the_texel() {
    let code =
        |level: u32, at: UVec2| ((at.x * 7919 + at.y * 5003 + level).wrapping_mul(0x9e37_79b9) >> 16) as f32 / 65535.0;
    let mut stage = Stage::new();
    let settings = with(&shown(Show::Roughness, 160), |settings| settings.format = PixelFormat::Rgba32Float);
    let material = stage.hang(&canvas(), &white(|_| {}), DAffine3::IDENTITY);
    for paging in [Paging::default(), Paging::new(256, 16).unwrap()] {
        let huge =
            generated(MAX_TEXTURE_SIDE, TextureUsage::Height, paging, move |level, at, _| Vec3::splat(code(level, at)));
        let mut map = Map::new(stage.add_texture(&huge));
        (map.magnify, map.minify, map.mips) = (Filter::Nearest, Filter::Nearest, Filter::Nearest);
        // The last of level 0 wraps around both edges.
        for (level, corner) in [
            (0, uvec2(0, 0)),
            (0, uvec2(131_000, 200_001)),
            (0, UVec2::splat(262_100)),
            (3, uvec2(32_000, 5)),
            (9, uvec2(300, 99)),
        ] {
            let side = MAX_TEXTURE_SIDE >> level;
            map.transform = Affine2::from_scale(Vec2::splat(1.0 / side as f32))
                * Affine2::from_scale_angle_translation(Vec2::splat(160.0), 0.0, corner.as_vec2());
            stage.renderer.set_material(material, &white(|material| material.roughness_map = Some(map))).unwrap();
            for (index, pixel) in (0..).zip(stage.pixels(&head_on(), &settings)) {
                let texel = (corner + uvec2(index % 160, index / 160)) % side;
                assert!((pixel.x - code(level, texel)).abs() < 1e-4, "{texel} of level {level}");
            }
        }
        assert!(huge.memory_bytes() > 150 << 30 && stage.stats().textures.resident_pages < 400);
    }
    stage.close();
}

#[test]
fn triangles_with_one_uv_each_do_not_flood_the_pool() {
    let (grid, mut soup) = (square(48), mesh(Vec::new(), Vec::new()));
    for (index, corners) in (0..).zip(&grid.triangles) {
        soup.triangles.push([0, 1, 2].map(|corner| 3 * index + corner));
        soup.positions.extend(corners.map(|corner| grid.positions[corner as usize]));
        soup.uvs[0].extend([(Vec2::new(0.754_877, 0.569_840) * index as f32).fract() * 0.98 + 0.01; 3]);
    }
    let mut stage = Stage::new();
    let ramp = stage.add_texture(&generated(65536, TextureUsage::Color, Paging::default(), |_, _, uv| uv.extend(0.0)));
    stage.hang(&soup, &colored(ramp), DAffine3::IDENTITY);
    let [uvs, colors] = [Show::Uv, Show::BaseColor].map(|show| stage.pixels(&head_on(), &shown(show, 192)));
    colors.iter().zip(uvs).for_each(|(color, uv)| assert_near(*color, uv.truncate(), 3.1));
    // The mip of 1024 texels and the four above it, of the 4,608 pages that the triangles lie in.
    assert_eq!(stage.stats().textures.requested_pages, 64 + 16 + 4 + 1 + 1);
    stage.close();
}

#[test]
fn udim_tiles_reach_their_edges_and_gaps_show_the_factor() {
    let halves = |side: u32, left: [u8; 4], right: [u8; 4]| {
        image(UVec2::splat(side), move |at| if at.x < side / 2 { left } else { right })
    };
    let (red, green, blue) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]);
    let set = |images: Vec<_>| {
        let texture = with(&Texture::new(halves(1, red, red), TextureUsage::Color), |texture| texture.images = images);
        bake_texture(&texture, Paging::default()).unwrap()
    };
    let mut stage = Stage::new();
    let alone = stage.add_texture(&set(vec![(Some(1002), halves(256, red, green))]));
    let material = stage.hang(
        &with(&canvas(), |mesh| mesh.uvs[0].iter_mut().for_each(|uv| uv.x += 1.0)),
        &colored(alone),
        DAffine3::IDENTITY,
    );
    // So close that the picture is a fraction of a texel, at each edge.
    for (x, color) in [(-1.0, Vec3::X), (1.0, Vec3::Y)] {
        for y in [-1.0, 1.0] {
            let view = with(&camera([x, y, 1.0], [x, y, 0.0]), |view| {
                view.projection = grainwork::Projection::Orthographic(1e-3)
            });
            let pixels = stage.pixels(&view, &shown(Show::BaseColor, 33));
            assert!(
                pixels.iter().filter(|pixel| pixel.w > 0.0).inspect(|pixel| assert_near(**pixel, color, 1.1)).count()
                    >= 256
            );
        }
    }

    // Two rows of three tiles. Numbers rise upward, so the lower row is 1001 to 1003.
    let mixed = stage.add_texture(&set(vec![
        (Some(1001), halves(8, red, red)),
        (Some(1003), halves(300, green, green)),
        (Some(1012), halves(512, blue, blue)),
    ]));
    let map = with(&Map::new(mixed), |map| {
        map.transform = Affine2::from_scale_angle_translation(Vec2::new(3.0, 2.0), 0.0, Vec2::new(-3.0, -1.0))
    });
    stage.renderer.set_material(material, &white(|material| material.base_color_map = Some(map))).unwrap();
    let wanted = [[Vec3::ONE, Vec3::Z, Vec3::ONE], [Vec3::X, Vec3::ONE, Vec3::Y]];
    for (index, pixel) in stage.pixels(&head_on(), &shown(Show::BaseColor, 300)).into_iter().enumerate() {
        assert_near(pixel, wanted[index / 300 / 150][index % 300 / 100], 1.1);
    }
    stage
        .renderer
        .set_material(material, &white(|it| (it.emissive, it.emissive_map) = (Vec3::ONE, Some(map))))
        .unwrap();
    let dark = with(&shown(Show::Lit, 6), |it| {
        (it.format, it.sun_color, it.sky_intensity) = (PixelFormat::Rgba32Float, Vec3::ZERO, 0.0)
    });
    let glow = stage.pixels(&head_on(), &dark);
    assert!(glow[6].truncate() == Vec3::ZERO && glow[8].z > 0.98);
    stage.close();
}

#[test]
fn the_mip_bias_setting_and_nearest_mips_pick_the_levels_that_they_say() {
    let mut stage = Stage::new();
    let levels = stage.add_texture(&generated(1024, TextureUsage::Height, Paging::default(), |level, _, _| {
        Vec3::splat(level as f32 / 10.0)
    }));
    let material = stage.hang(&canvas(), &white(|_| {}), DAffine3::IDENTITY);
    for (bias, mips, lod) in [
        (0.0, Filter::Linear, 4.0),
        (-1.25, Filter::Linear, 2.75),
        (-1.25, Filter::Nearest, 3.0),
        (16.0, Filter::Linear, 10.0),
    ] {
        let map = with(&Map::new(levels), |map| (map.mips, map.wrap) = (mips, [Wrap::Clamp; 2]));
        stage.renderer.set_material(material, &white(|material| material.roughness_map = Some(map))).unwrap();
        for pixel in stage.pixels(&head_on(), &with(&shown(Show::Roughness, 64), |settings| settings.mip_bias = bias)) {
            assert_near(pixel, Vec3::splat(lod / 10.0), 0.6);
        }
    }
    stage.close();
}

#[test]
fn the_views_show_page_edges_mips_what_is_missing_and_the_pools() {
    let mut stage = Stage::painted(&texture(512, TextureUsage::Color, |_| [200, 40, 120, 255]));
    let is_even = |pixels: &[Vec4]| pixels.iter().all(|pixel| *pixel == pixels[0]);
    let missing = stage.live_pixels(&head_on(), &shown(Show::TextureResidency, 256));
    let complete = stage.pixels(&head_on(), &shown(Show::TextureResidency, 256));
    assert!(is_even(&missing) && is_even(&complete) && differences(&missing, &complete) == 256 * 256);

    let [near, far] = [200, 100].map(|side| stage.pixels(&head_on(), &shown(Show::Mip, side)));
    assert!(is_even(&near) && is_even(&far) && near[0] != far[0]);
    // Mip 1 has two pages each way.
    for (index, pixel) in stage.pixels(&head_on(), &shown(Show::Pages, 200)).into_iter().enumerate() {
        let pages = uv_at(index, 200) * 2.0;
        match (pages - pages.round()).abs().min_element() * 100.0 {
            ..1.0 => assert_eq!(pixel, near[0]),
            2.0.. => assert_near(pixel, Vec3::new(200.0, 40.0, 120.0) * 0.7 / 255.0, 1.6),
            _ => {}
        }
    }
    let is_texel = |pixel: &&Vec4| pixel.truncate().abs_diff_eq(Vec3::new(200.0, 40.0, 120.0) / 255.0, 0.01);
    assert!(stage.pixels(&head_on(), &shown(Show::Pools, 200)).iter().filter(is_texel).count() > 500);
    stage.close();
}

#[test]
fn an_atlas_of_tiny_islands_shows_no_foreign_colour_at_any_distance() {
    // The left half is red and the right half blue. Each quad is an island of 12 texels, anywhere in one of four images.
    const ACROSS: u32 = 64;
    let place = |quad: u32| quad * 2731 % (ACROSS * ACROSS);
    let (mut scan, mut is_red) = (mesh(Vec::new(), Vec::new()), vec![false; 4096]);
    for quad in 0..ACROSS * ACROSS {
        let (cell, first) = (uvec2(place(quad) % 32, place(quad) / 32 % 32), scan.positions.len() as u32);
        for corner in [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y] {
            let point = (uvec2(quad % ACROSS, quad / ACROSS).as_vec2() + corner) / ACROSS as f32 * 2.0 - 1.0;
            scan.positions.push(point.extend(0.05 * (point.x * 3.0).sin() * (point.y * 4.0).cos()));
            scan.uvs[0].push((cell.as_vec2() * 16.0 + 2.0 + corner * 12.0) / 512.0);
        }
        scan.triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        scan.material_slots.extend([(place(quad) / 1024) as u16; 2]);
        is_red[place(quad) as usize] = quad % ACROSS < ACROSS / 2;
    }
    let mut stage = Stage::new();
    let materials = [0, 1, 2, 3].map(|image| {
        let texel = |at: UVec2| {
            if is_red[(image * 1024 + at.y / 16 * 32 + at.x / 16) as usize] {
                [255, 0, 0, 255]
            } else {
                [0, 0, 255, 255]
            }
        };
        let material = colored(stage.add_texture(&texture(512, TextureUsage::Color, texel)));
        stage.renderer.add_material(&material).unwrap()
    });
    let scan = stage.renderer.add_mesh(&baked(&scan), &materials).unwrap();
    stage.place(scan, DAffine3::IDENTITY);
    for side in [500, 250, 120, 60, 30, 12] {
        let pixels = stage.pixels(&head_on(), &with(&shown(Show::BaseColor, side), |settings| settings.error = 1.0));
        // The line between the halves may move by the error and by a triangle's width.
        let is_clear = |index: &usize| (uv_at(*index, side).x - 0.5).abs() > 4.0 / side as f32;
        let foreign = |index: usize| if uv_at(index, side).x < 0.5 { pixels[index].z } else { pixels[index].x };
        assert_eq!(
            (0..pixels.len()).filter(is_clear).filter(|&index| foreign(index) > 0.25).count(),
            0,
            "at {side} pixels"
        );
    }
    stage.close();
}
