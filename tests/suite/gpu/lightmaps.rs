//! Lightmaps, against the values that they were made of.

use grainwork::glam::{DAffine3, UVec2, Vec2, Vec3, Vec4};
use grainwork::{
    BakedTexture, Channel, InstanceId, Lightmap, Material, Paging, Settings, Show, Texture, TextureUsage, bake_texture,
};

use crate::support::shapes::baked;
use crate::support::stage::{Stage, at, depth_settings, with};
use crate::support::textures::{canvas, colored, generated, head_on, image, texture, uv_at, white};

const SIDE: u32 = 64;

/// In floats, under the sky alone.
fn lit() -> Settings {
    with(&depth_settings(SIDE, SIDE, 0.0), |settings| (settings.show, settings.sun_color) = (Show::Lit, Vec3::ZERO))
}

fn matte() -> Material {
    white(|material| (material.metallic, material.specular) = (0.0, 0.0))
}

fn light(side: u32, value: impl Fn(u32, Vec2) -> Vec3 + Send + Sync + 'static) -> BakedTexture {
    generated(side, TextureUsage::Lightmap, Paging::default(), move |level, _, uv| value(level, uv))
}

/// The canvas, whose second UV set has the axes of its first the other way round.
fn hang(stage: &mut Stage, material: &Material, transform: DAffine3) -> InstanceId {
    let mesh = with(&canvas(), |mesh| mesh.uvs[1] = mesh.uvs[0].iter().map(|uv| Vec2::new(uv.y, uv.x)).collect());
    let mesh = stage.add_mesh(&baked(&mesh), material);
    stage.place(mesh, transform)
}

fn pixel_at(pixels: &[Vec4], x: u32, y: u32) -> Vec4 {
    pixels[(y * SIDE + x) as usize]
}

#[track_caller]
fn assert_shows(pixel: Vec4, wanted: Vec3) {
    assert!((pixel.truncate() - wanted).abs().cmple(wanted * 0.02).all(), "{pixel} for {wanted}");
}

#[test]
fn a_white_surface_shows_the_texels_of_its_second_uv_set_far_above_one() {
    let value = |uv: Vec2| Vec3::new(40.0, 3.0, 0.25) * (1.0 + uv.x + 0.5 * uv.y);
    let mut stage = Stage::new();
    let instance = hang(&mut stage, &matte(), DAffine3::IDENTITY);
    let under_the_sky = stage.pixels(&head_on(), &lit());
    let lightmap = Lightmap::new(stage.add_texture(&light(512, move |_, uv| value(uv))));
    stage.renderer.set_lightmap(instance, Some(&lightmap)).unwrap();
    for (pixel, color) in stage.pixels(&head_on(), &lit()).into_iter().enumerate() {
        let uv = uv_at(pixel, SIDE);
        // Before BC6H, a texel's channels share the brightest one's exponent, with nine bits each.
        let wanted = value(Vec2::new(uv.y, uv.x));
        let allowed = wanted * 0.02 + wanted.max_element() / 512.0;
        assert!((color.truncate() - wanted).abs().cmple(allowed).all(), "{color} for {wanted}");
    }
    stage.renderer.set_lightmap(instance, None).unwrap();
    assert!(stage.pixels(&head_on(), &lit()) == under_the_sky);
    stage.close();
}

#[test]
fn each_instance_has_its_own_rectangle_and_intensity_or_none() {
    let (warm, cool) = (Vec3::new(6.0, 2.0, 1.0), Vec3::new(0.1, 0.2, 0.8));
    let mut stage = Stage::new();
    let [first, second, _] = [[-0.5, 0.5, 0.0], [0.5, 0.5, 0.0], [-0.5, -0.5, 0.0]]
        .map(|position| hang(&mut stage, &matte(), at(position, 0.5)));
    let under_the_sky = pixel_at(&stage.pixels(&head_on(), &lit()), 16, 48);
    let atlas = Lightmap::new(stage.add_texture(&light(256, move |_, uv| if uv.x < 0.5 { warm } else { cool })));
    let left = with(&atlas, |it| it.scale.x = 0.5);
    stage.renderer.set_lightmap(first, Some(&left)).unwrap();
    stage.renderer.set_lightmap(second, Some(&with(&left, |it| (it.offset.x, it.intensity) = (0.5, 3.0)))).unwrap();
    let pixels = stage.pixels(&head_on(), &lit());
    for y in [4, 16, 28] {
        assert_shows(pixel_at(&pixels, 16, y), warm);
        assert_shows(pixel_at(&pixels, 48, y), 3.0 * cool);
    }
    assert_shows(pixel_at(&pixels, 16, 48), under_the_sky.truncate());

    // One that takes another's place does not take its lightmap.
    stage.renderer.remove_instance(first).unwrap();
    hang(&mut stage, &matte(), at([-0.5, 0.5, 0.0], 0.5));
    assert_shows(pixel_at(&stage.pixels(&head_on(), &lit()), 16, 16), under_the_sky.truncate());
    stage.close();
}

#[test]
fn a_lightmap_starts_at_its_pinned_mips_and_sharpens_by_the_few_pages_that_are_seen() {
    let mut stage = Stage::new();
    let instance = hang(&mut stage, &matte(), DAffine3::IDENTITY);
    let levels = Lightmap::new(stage.add_texture(&light(16384, |level, _| Vec3::splat(2.0 + level as f32))));
    let close_up = with(&levels, |it| (it.scale, it.offset) = (Vec2::splat(32.0 / 16384.0), Vec2::splat(0.3)));
    stage.renderer.set_lightmap(instance, Some(&close_up)).unwrap();
    // Level 9 is the first of 32 texels.
    stage.live_pixels(&head_on(), &lit()).into_iter().for_each(|color| assert_shows(color, Vec3::splat(11.0)));
    stage.pixels(&head_on(), &lit()).into_iter().for_each(|color| assert_shows(color, Vec3::splat(2.0)));
    let textures = stage.stats().textures;
    assert!((1..=4 * 9).contains(&textures.requested_pages), "{textures:?}");
    assert!(textures.pools.iter().all(|pool| (pool.resident_bytes > 0) == (pool.format == "bc6h")), "{textures:?}");
    stage.close();
}

#[test]
fn a_dark_lightmap_dims_the_skys_reflection_and_leaves_the_sun() {
    let mut stage = Stage::new();
    let mirror = hang(&mut stage, &white(|material| material.roughness = 0.2), at([-0.5, 0.0, 0.0], 0.5));
    let wall = hang(&mut stage, &matte(), at([0.5, 0.0, 0.0], 0.5));
    assert!(pixel_at(&stage.pixels(&head_on(), &lit()), 16, 32).truncate().min_element() > 0.05);
    let dark = Lightmap::new(stage.add_texture(&light(8, |_, _| Vec3::ZERO)));
    [mirror, wall].into_iter().for_each(|id| stage.renderer.set_lightmap(id, Some(&dark)).unwrap());
    assert_eq!(pixel_at(&stage.pixels(&head_on(), &lit()), 16, 32).truncate(), Vec3::ZERO);
    let sunny = with(&lit(), |it| (it.sun_direction, it.sun_color) = (Vec3::new(0.0, 0.6, 0.8), Vec3::ONE));
    assert_shows(pixel_at(&stage.pixels(&head_on(), &sunny), 48, 32), Vec3::splat(0.8));
    stage.close();
}

#[test]
fn wrong_lightmaps_are_refused_and_one_in_use_keeps_its_texture() {
    let mut stage = Stage::new();
    let instance = hang(&mut stage, &matte(), DAffine3::IDENTITY);
    let good = Lightmap::new(stage.add_texture(&light(8, |_, _| Vec3::ONE)));
    stage.renderer.set_lightmap(instance, Some(&good)).unwrap();
    let source = Texture::new(image(UVec2::splat(4), |_| [255; 4]), TextureUsage::Lightmap);
    let set = bake_texture(&with(&source, |it| it.images[0].0 = Some(1001)), Paging::default()).unwrap();
    for (wrong, cause) in [
        (Lightmap::new(stage.add_texture(&texture(4, TextureUsage::Color, |_| [255; 4]))), "not 'color'"),
        (Lightmap::new(stage.add_texture(&set)), "not a UDIM set"),
        (with(&good, |it| it.scale.y = f32::NAN), "must be finite"),
        (with(&good, |it| it.intensity = -1.0), "zero or more"),
    ] {
        let message = stage.renderer.set_lightmap(instance, Some(&wrong)).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(stage.renderer.lightmap(instance).unwrap(), Some(&good));
    }
    let inverted = with(&source, |it| it.channels[0] = with(&Channel::default(), |it| it.invert = true));
    assert!(bake_texture(&inverted, Paging::default()).unwrap_err().to_string().contains("in a lightmap"));
    assert!(stage.renderer.add_material(&colored(good.texture)).is_err());

    assert!(stage.renderer.remove_texture(good.texture).unwrap_err().to_string().contains("lightmap still uses"));
    stage.renderer.remove_instance(instance).unwrap();
    stage.renderer.remove_texture(good.texture).unwrap();
    assert!(stage.renderer.set_lightmap(instance, None).is_err());
    stage.close();
}
