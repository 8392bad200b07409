//! Textures that stream: the same picture in the end, and a right but coarser one at every moment on the way.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use grainwork::glam::{DAffine3, DVec3, UVec2, Vec2, Vec3};
use grainwork::{
    BakedTexture, Camera, Error, Filter, Map, Model, ModelInstance, ModelMaterial, ModelMesh, ModelTexture, Pack,
    Paging, PoolKind, Projection, Renderer, Settings, Show, TextureUsage,
};

use crate::support::packs::bytes_of;
use crate::support::shapes::baked;
use crate::support::stage::{Stage, at, differences, with};
use crate::support::textures::*;

const MIB: u64 = 1 << 20;
const PAGE: u64 = 136 * 136;

/// Each page has a colour of its own, and each texel a place in it.
fn patchwork(side: u32, usage: TextureUsage) -> BakedTexture {
    generated(side, usage, Paging::default(), |level, at, _| {
        let hash = (at.x / 128 * 7919 + at.y / 128 * 104_729 + level).wrapping_mul(0x9e37_79b9);
        let [red, green, ..] = hash.to_be_bytes().map(|byte| f32::from(byte) / 512.0);
        ((at % 128).as_vec2() / 256.0 + Vec2::new(red, green)).extend(level as f32 / 16.0)
    })
}

/// A part of the canvas, `width` wide, around a point of its middle line.
fn close_up(x: f64, width: f64) -> Camera {
    with(&head_on(), |view| (view.position.x, view.projection) = (x, Projection::Orthographic(width)))
}

fn pooled(side: u32, kind: PoolKind, bytes: u64) -> Settings {
    with(&shown(Show::BaseColor, side), |settings| (settings.pools, settings.texture_pool) = (kind, Some(bytes)))
}

#[test]
fn until_a_page_comes_its_pixels_are_a_coarser_mip_of_their_own_texture() {
    // Two textures of odd sizes, side by side.
    let textures = [1500, 1111].map(|side| patchwork(side, TextureUsage::Color));
    let [mut stage, mut reference] = [Renderer::add_texture, Renderer::add_resident_texture].map(|add| {
        let mut stage = Stage::new();
        for (texture, x) in textures.iter().zip([-0.5, 0.5]) {
            let map = with(&Map::new(add(&mut stage.renderer, texture).unwrap()), |map| map.mips = Filter::Nearest);
            stage.hang(&canvas(), &white(|material| material.base_color_map = Some(map)), at([x, 0.0, 0.0], 0.5));
        }
        stage
    });
    let biased = |bias: f32| {
        with(&shown(Show::BaseColor, 0), |it| {
            (it.size, it.upload_budget, it.mip_bias) = (UVec2::new(280, 140), PAGE, bias)
        })
    };
    // Mips 2 to 6, of which the last is pinned.
    let mips = [-1.0, 0.0, 1.0, 2.0, 3.0].map(|bias| reference.pixels(&head_on(), &biased(bias)));
    let (mut levels, mut frames) = (vec![mips.len() - 1; 280 * 140], 0);
    while frames == 0 || !stage.stats().settled {
        for (index, pixel) in stage.live_pixels(&head_on(), &biased(-1.0)).into_iter().enumerate() {
            let level = (0..=levels[index]).rfind(|&level| pixel.abs_diff_eq(mips[level][index], 1.1 / 255.0));
            levels[index] = level.unwrap_or_else(|| {
                let allowed = Vec::from_iter(mips[..=levels[index]].iter().map(|mip| mip[index] * 255.0));
                panic!("pixel {index} of frame {frames} is {}, and none of {allowed:?}", pixel * 255.0)
            });
        }
        assert!(
            stage.stats().textures.uploaded_bytes <= PAGE && (frames > 0 || levels.iter().all(|level| *level == 4))
        );
        frames += 1;
    }
    assert!(frames > 20 && levels.iter().all(|level| *level == 0));
    stage.close();
    reference.close();
}

#[test]
fn a_pool_that_is_too_small_is_a_mip_bias_and_then_quiet_and_a_larger_one_is_sharp_again() {
    let mut stage = Stage::new();
    let textures = [TextureUsage::Color, TextureUsage::Normal, TextureUsage::Mask, TextureUsage::Height]
        .map(|usage| patchwork(1024, usage));
    let material = |add: fn(&mut Renderer, &BakedTexture) -> grainwork::Result<_>, stage: &mut Stage| {
        let [color, normal, mask, height] =
            textures.each_ref().map(|it| Some(Map::new(add(&mut stage.renderer, it).unwrap())));
        let material = white(|it| {
            (it.base_color_map, it.normal_map, it.roughness_map, it.metallic_map) = (color, normal, mask, height)
        });
        stage.hang(&canvas(), &material, DAffine3::IDENTITY);
    };
    let mut reference = Stage::new();
    material(Renderer::add_resident_texture, &mut reference);
    material(Renderer::add_texture, &mut stage);
    // The bias has a picture of 128 pixels want all of mip 0.
    let lit =
        |kind, bytes, bias: f32| with(&pooled(128, kind, bytes), |it| (it.show, it.mip_bias) = (Show::Lit, bias - 3.0));
    for kind in stage.pool_kinds() {
        for (budget, bias) in [(5 * MIB, 1.0), (24 * MIB, 0.0), (3 * MIB, 2.0), (200 * MIB, 0.0)] {
            let pixels = stage.pixels(&head_on(), &lit(kind, budget, 0.0));
            let settled = stage.stats().textures;
            assert_eq!((settled.mip_bias, settled.is_sparse), (bias, kind == PoolKind::Sparse), "{settled:?}");
            assert!(settled.resident_bytes <= settled.pool_bytes && settled.pool_bytes <= budget);
            assert_eq!(settled.pools.iter().map(|pool| pool.bytes).sum::<u64>(), settled.pool_bytes);
            let wanted = reference.pixels(&head_on(), &lit(kind, 64 * MIB, bias));
            assert!(pixels.iter().zip(wanted).all(|(a, b)| a.abs_diff_eq(b, 1.1 / 255.0)), "{kind}, {budget} bytes");
            for _ in 0..6 {
                assert_eq!(differences(&stage.live_pixels(&head_on(), &lit(kind, budget, 0.0)), &pixels), 0);
                assert_eq!(
                    (stage.stats().settled, stage.stats().textures.total_uploaded_bytes),
                    (true, settled.total_uploaded_bytes)
                );
            }
        }
    }
    let refusal = stage.renderer.render(&head_on(), &lit(PoolKind::Fixed, MIB / 2, 0.0)).unwrap_err().to_string();
    assert!(refusal.contains("the texture pool needs at least 2 MiB"), "{refusal}");
    stage.renderer.settle(&head_on(), &lit(PoolKind::Fixed, 2 * MIB, 0.0)).unwrap();
    stage.close();
    reference.close();
}

#[test]
fn a_flight_out_and_back_in_a_pool_for_one_view_ends_as_it_began() {
    for kind in Stage::new().pool_kinds() {
        let (mut stage, settings) =
            (Stage::painted(&patchwork(16384, TextureUsage::Color)), pooled(192, kind, 2 * MIB));
        let view = |step: i32| close_up(f64::from(step) * 0.012 - 0.5, 0.03);
        let first = stage.pixels(&view(0), &settings);
        for step in (1..40).chain((0..40).rev()) {
            stage.renderer.render(&view(step), &settings).unwrap();
            std::thread::sleep(Duration::from_millis(3));
        }
        stage.renderer.settle(&view(70), &settings).unwrap();
        assert_eq!(differences(&stage.pixels(&view(0), &settings), &first), 0);
        let figures = stage.stats().textures;
        assert!(figures.evicted_pages > 10 && figures.mip_bias == 0.0 && figures.pool_bytes <= 2 * MIB, "{figures:?}");
        stage.close();
    }
}

#[test]
fn prefetch_has_pages_there_before_the_camera_is() {
    let blurred_pixels = |prefetch: bool| {
        let mut stage = Stage::painted(&patchwork(16384, TextureUsage::Color));
        let settings = with(&shown(Show::BaseColor, 128), |settings| settings.prefetch = prefetch);
        // A texel to a pixel, and 8 pixels a frame.
        let view = |step: i32| close_up(f64::from(step) / 1024.0, 1.0 / 64.0);
        stage.renderer.settle(&view(0), &settings).unwrap();
        let mut blurred = 0;
        for step in 1..56 {
            blurred += stage.live_pixels(&view(step), &settings).iter().filter(|pixel| pixel.z > 0.04).count()
                * usize::from(step > 10);
            // Workers get the time that they need, so that only the frames count.
            std::thread::sleep(Duration::from_millis(30));
        }
        stage.close();
        blurred
    };
    let (with_it, without) = (blurred_pixels(true), blurred_pixels(false));
    assert!(without > 1000 && with_it < without / 4, "{with_it} and {without}");
}

#[test]
fn a_single_pixel_gets_its_page_however_few_give_feedback() {
    let mut stage = Stage::new();
    let material = colored(stage.add_texture(&patchwork(16384, TextureUsage::Color)));
    let speck = with(&canvas(), |mesh| mesh.uvs[0].iter_mut().for_each(|uv| *uv = 0.3 + *uv / 16384.0));
    stage.hang(&speck, &material, at([5.0 / 64.0, 11.0 / 64.0, 0.0], 1.0 / 64.0));
    let settings = with(&shown(Show::BaseColor, 64), |settings| settings.feedback = 1.0 / 256.0);
    // It comes into view at a steady pace, so no frame is a cut.
    for step in (0..12).rev() {
        stage
            .renderer
            .render(&with(&head_on(), |view| view.position += DVec3::X * 0.25 * f64::from(step)), &settings)
            .unwrap();
    }
    let frames = std::iter::repeat_with(|| (stage.live_pixels(&head_on(), &settings), stage.stats().settled));
    let (pixels, _) = frames.take(5000).find(|(_, is_settled)| *is_settled).unwrap();
    assert_eq!(pixels.iter().filter(|pixel| pixel.w > 0.0).count(), 1);
    let speck = pixels.iter().find(|pixel| pixel.w > 0.0).unwrap();
    assert!(speck.z < 0.5 / 16.0, "{speck}");
    stage.close();
}

#[test]
fn small_and_resident_textures_are_sharp_at_once_and_cost_no_feedback() {
    let made = Arc::new(AtomicU64::new(0));
    let counted = |side: u32| {
        let made = made.clone();
        generated(side, TextureUsage::Color, Paging::default(), move |level, _, _| {
            made.fetch_add(1, Relaxed);
            Vec3::splat(level as f32 / 8.0)
        })
    };
    let mut stage = Stage::painted(&counted(128));
    let forced = stage.renderer.add_resident_texture(&counted(600)).unwrap();
    stage.hang(&canvas(), &colored(forced), at([0.5, 0.5, 0.1], 1.0));
    let at_the_start = made.load(Relaxed);
    stage
        .live_pixels(&close_up(-0.5, 0.1), &shown(Show::BaseColor, 64))
        .into_iter()
        .for_each(|it| assert_near(it, Vec3::ZERO, 1.1));
    let stats = stage.stats();
    assert!(
        stats.gpu_ms.passes.iter().all(|(name, _)| !name.contains("feedback")) && stats.textures.requested_pages == 0
    );
    stage.renderer.settle(&head_on(), &shown(Show::BaseColor, 64)).unwrap();
    assert_eq!(made.load(Relaxed), at_the_start);
    stage.close();
}

#[test]
fn textures_come_and_go_while_frames_run_and_leave_nothing() {
    let mut stage = Stage::unused();
    let material = stage.hang(&canvas(), &white(|_| {}), DAffine3::IDENTITY);
    let (settings, mut after_a_round) = (shown(Show::BaseColor, 96), Vec::new());
    for round in 0..12 {
        let (shade, paging) = (round as f32 / 12.0, Paging::new(128 << (round % 2), 4).unwrap());
        let texture =
            stage.add_texture(&generated(4096, TextureUsage::Color, paging, move |_, _, _| Vec3::splat(shade)));
        stage.renderer.set_material(material, &colored(texture)).unwrap();
        assert!(matches!(stage.renderer.remove_texture(texture), Err(Error::InvalidArgument(_))));
        // Pages of the last round may still be on their way.
        for _ in 0..=round % 4 {
            stage
                .live_pixels(&close_up(0.0, 0.1), &settings)
                .into_iter()
                .for_each(|it| assert_near(it, Vec3::splat(shade), 1.6));
        }
        stage.renderer.render(&close_up(0.5, 0.1), &settings).unwrap();
        stage.renderer.set_material(material, &white(|_| {})).unwrap();
        stage.renderer.remove_texture(texture).unwrap();
        assert!(stage.renderer.add_material(&colored(texture)).is_err());
        if round % 4 == 3 {
            (0..4).for_each(|_| stage.renderer.settle(&head_on(), &settings).unwrap());
            let stats = stage.stats();
            assert_eq!(
                (stats.textures.resident_pages, stats.textures.pool_bytes, stats.textures.pending_pages),
                (0, 0, 0)
            );
            after_a_round.push(stats.device_bytes);
        }
    }
    assert_eq!(after_a_round[1], after_a_round[2]);
    stage.renderer.close().unwrap();
}

#[test]
fn a_damaged_page_is_reported_once_and_its_parent_stands_in() {
    let stripes =
        texture(256, TextureUsage::Color, |at| [(at.x % 2 * 255) as u8, (at.y / 2) as u8, (at.x / 2) as u8, 255]);
    let mut model = Model::default();
    model.meshes.push(ModelMesh::new(baked(&canvas()), vec![0]));
    model.materials.push(ModelMaterial::default());
    model.instances.push(ModelInstance::new(0, DAffine3::IDENTITY));
    model.textures.push(ModelTexture::new("stripes.png", stripes.clone()));
    let mut bytes = bytes_of(&Pack::of_model(model).unwrap());
    let page = stripes.page_bytes(0, 0, UVec2::ONE).unwrap().1;
    let place = bytes.windows(page.len()).position(|window| window == page).unwrap();
    bytes[place + 100] ^= 1;

    let mut stage = Stage::painted(&Pack::read("test.grain", bytes).unwrap().model.textures[0].texture);
    for (index, pixel) in stage.pixels(&head_on(), &shown(Show::BaseColor, 256)).into_iter().enumerate() {
        let red = if uv_at(index, 256).min_element() > 0.5 { 188.0 / 255.0 } else { (index % 2) as f32 };
        assert!((pixel.x - red).abs() < 0.03, "{pixel} at {index}");
    }
    stage.renderer.settle(&close_up(0.5, 0.5), &shown(Show::BaseColor, 256)).unwrap();
    let errors = Vec::from_iter(stage.renderer.take_streaming_errors().iter().map(Error::to_string));
    assert!(
        matches!(&errors[..], [error] if error.contains("level 0, page 1, 1") && error.contains("checksum")),
        "{errors:?}"
    );
    assert_eq!(stage.stats().textures.failed_pages, 1);
    stage.close();
}
