//! Landscapes: their geometry, their layers, their cache and their edits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use grainwork::glam::{DAffine3, DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use grainwork::{
    Brush, Displacement, Landscape, LandscapeLayer, LayerBlend, Map, Mask, MaskSource, Paging, Raster, Sculpt, Show,
    TextureUsage, View,
};

use crate::support::ground::{SIDE, above, assert_same, gap, hills, offset_of, pixel_at, shown};
use crate::support::shapes::baked;
use crate::support::stage::{Stage, camera, differences, holes, mean_flip, with};
use crate::support::surfaces::{degrees, flat, spread};
use crate::support::textures::{canvas, generated};

#[test]
fn its_triangles_are_its_heights_at_any_size_and_no_crack_opens() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    for size in [UVec2::new(2, 2), UVec2::new(151, 97), UVec2::new(257, 257), UVec2::new(70, 600)] {
        let landscape = with(&meadow, |it| it.heights = hills(size));
        let id = stage.renderer.add_landscape(&landscape).unwrap();
        let depths = stage.depths(&above(DVec2::ZERO, 160.0), &with(&shown(Show::Depth), |it| it.error = 0.0));
        assert_eq!(stage.drawn().source_triangles, 2 * u64::from((size - 1).element_product()));
        for (pixel, depth) in depths.into_iter().enumerate() {
            let point = offset_of(pixel, 160.0);
            assert_eq!(depth.is_some(), landscape.contains(point), "{size} at {point}");
            assert!(
                depth.is_none_or(|depth| (200.0 - f64::from(depth) - landscape.height_at(point)).abs() < 0.02),
                "{size} at {point}"
            );
        }
        // Many levels meet in this view, and the ground fills it.
        let low = camera([-40.0, 12.0, 10.0], [-30.0, 0.0, 5.0]);
        for error in [0.3, 1.0, 4.0] {
            let settings = with(&shown(Show::Depth), |it| (it.error, it.size) = (error, UVec2::splat(160)));
            assert_eq!(holes(&stage.depths(&low, &settings)), 0, "{size} at {error}");
        }
        stage.renderer.remove_landscape(id).unwrap();
    }
    stage.close();
}

#[test]
fn the_cache_matches_every_pixel_in_three_samples_and_a_rest_draws_nothing() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    let id = stage.renderer.add_landscape(&meadow).unwrap();
    let eye = camera([-20.0, 14.0, 10.0], [-5.0, 0.0, 0.0]);
    for show in [Show::BaseColor, Show::Normal] {
        let [cached, direct] =
            [true, false].map(|cache| stage.pixels(&eye, &with(&shown(show), |it| it.landscape_cache = cache)));
        assert!(gap(&cached, &direct).0 < 0.02, "{show}: {:?}", gap(&cached, &direct));
    }
    let lit = with(&shown(Show::Lit), |it| it.format = grainwork::PixelFormat::Rgba8);
    let [cached, direct] = [true, false]
        .map(|cache| stage.renderer.render_picture(&eye, &with(&lit, |it| it.landscape_cache = cache)).unwrap());
    let flip = mean_flip(lit.size, &direct.bytes, &cached.bytes);
    assert!(flip < 0.05, "{flip}");
    // Across many pages, where a seam would stand out.
    let close = above(DVec2::new(3.0, 1.0), 6.0);
    let large = with(&shown(Show::BaseColor), |it| it.size = UVec2::splat(320));
    let [direct, cached] =
        [false, true].map(|cache| stage.pixels(&close, &with(&large, |it| it.landscape_cache = cache)));
    assert!(gap(&cached, &direct).1 < 0.03, "{:?}", gap(&cached, &direct));
    assert!(stage.pixels(&close, &shown(Show::Cost)).iter().all(|pixel| pixel.x == 3.0));

    let drawn = stage.stats().runtime.total_drawn_pages;
    (0..40).for_each(|_| stage.renderer.render(&close, &shown(Show::Cost)).unwrap());
    stage.renderer.settle(&close, &shown(Show::Cost)).unwrap();
    assert_eq!((stage.stats().runtime.total_drawn_pages, drawn > 20), (drawn, true));
    let refreshed = with(&shown(Show::Cost), |it| it.runtime_refresh = 2);
    stage.live_pixels(&close, &refreshed);
    assert_eq!(stage.stats().runtime.drawn_pages, 2);
    stage.renderer.settle(&close, &refreshed).unwrap();
    assert!(stage.stats().settled, "refreshing is no change");

    stage
        .renderer
        .settle_views(&[with(&View::new(&close, &shown(Show::Cost)), |it| it.pick = Some(UVec2::splat(9)))])
        .unwrap();
    let hit = stage.renderer.take_picks().unwrap().pop().unwrap().hit.unwrap();
    assert_eq!((hit.landscape, hit.instance), (Some(id), None));
    stage.close();
}

#[test]
fn a_standing_camera_stops_drawing_pages_in_small_pools_while_something_moves() {
    let mut stage = Stage::new();
    let mut meadow = stage.meadow();
    let sharp = generated(1024, TextureUsage::Color, Paging::default(), |_, _, uv| uv.extend(0.5));
    let sharp = with(&flat(Vec3::ONE), |it| it.base_color_map = Some(Map::new(stage.add_texture(&sharp))));
    meadow.layers[0].material = stage.renderer.add_material(&sharp).unwrap();
    stage.renderer.add_landscape(&meadow).unwrap();
    let mesh = stage.renderer.add_mesh(&baked(&canvas()), &[meadow.layers[1].material]).unwrap();
    let mover = stage.renderer.add_instance(&grainwork::Instance::new(mesh, DAffine3::IDENTITY)).unwrap();
    let eye = camera([-20.0, 6.0, 10.0], [-5.0, 0.0, 0.0]);
    for (texture_pool, is_biased) in [(None, false), (Some(5 << 20), true)] {
        let settings = with(&shown(Show::BaseColor), |it| {
            (it.runtime_pool, it.texture_pool, it.mip_bias) = (0, texture_pool, -2.0)
        });
        let (mut quiet_frames, mut bias) = (0, 0f32);
        // Long enough for pages to count as out of sight, and for their sources to be let go.
        let comes_to_rest = (0..600).any(|frame| {
            let out_of_sight = DAffine3::from_translation(DVec3::new(-90.0, frame.into(), 0.0));
            stage.renderer.move_instance(mover, out_of_sight).unwrap();
            stage.live_pixels(&eye, &settings);
            let stats = stage.stats();
            quiet_frames = if stats.runtime.drawn_pages == 0 { quiet_frames + 1 } else { 0 };
            bias = bias.max(stats.textures.mip_bias);
            quiet_frames == 50
        });
        assert!(comes_to_rest && (bias > 0.0) == is_biased, "{bias} {:?}", stage.stats().runtime);
    }
    stage.close();
}

#[test]
fn sixteen_layers_lie_as_the_cpu_says_and_cliffs_are_not_stretched() {
    let mut stage = Stage::new();
    let mut landscape = stage.meadow();
    let grass = landscape.layers[0].clone();
    let color_of = |layer: usize| Vec3::new((layer % 4) as f32, (layer / 4) as f32, 1.0) / 4.0;
    landscape.layers = Vec::from_iter((0..16).map(|index| {
        let rule = |source, threshold, falloff| {
            with(&Mask::new(source), |it| (it.threshold, it.falloff) = (threshold, falloff))
        };
        let masks = match index {
            3 => vec![rule(MaskSource::Noise { size: 40.0, seed: 7 }, 0.6, 0.6)],
            12 => vec![rule(MaskSource::Direction(Vec3::X), 0.15, 0.3), rule(MaskSource::Height, 0.0, 4.0)],
            _ => Vec::new(),
        };
        with(&LandscapeLayer::new(stage.renderer.add_material(&flat(color_of(index))).unwrap(), masks), |it| {
            let band = |at: UVec2| if at.x == index as u32 { 200 } else { it.unpainted() };
            it.weights = (index != 3).then(|| Raster::from_fn(UVec2::new(17, 2 + index as u32), band).unwrap());
            it.blend = LayerBlend::Lerp;
        })
    }));
    let id = stage.renderer.add_landscape(&landscape).unwrap();
    let view = above(DVec2::new(20.0, 0.0), 90.0);
    let (colors, normals) = (stage.pixels(&view, &shown(Show::BaseColor)), stage.pixels(&view, &shown(Show::Normal)));
    let point = |pixel: usize| offset_of(pixel, 90.0) + DVec2::X * 20.0;
    let wanted =
        |pixel: usize| (0..16).map(|layer| color_of(layer) * landscape.layer_shares(point(pixel))[layer]).sum::<Vec3>();
    let (mean, most) =
        spread((0..SIDE * SIDE).map(|pixel| (colors[pixel].truncate() - wanted(pixel)).abs().max_element()));
    assert!(mean < 0.015 && most < 0.1, "{mean} {most}");
    let tilt = spread(
        (0..SIDE * SIDE).map(|pixel| degrees(normals[pixel].truncate() * 2.0 - 1.0, landscape.normal_at(point(pixel)))),
    );
    assert!(tilt.0 < 1.0, "{tilt:?}");
    stage.renderer.remove_landscape(id).unwrap();

    // The green stripes repeat every 16 units down a wall that takes 2 from above.
    let wall = Raster::from_fn(UVec2::splat(65), |at| if at.y > 32 { 0.0 } else { 64.0 }).unwrap();
    let cliff = with(&Landscape::new(DVec2::splat(128.0), wall, grass.material), |it| {
        (it.layers[0], it.texel) = (grass.clone(), 0.05)
    });
    stage.renderer.add_landscape(&cliff).unwrap();
    let front = with(&camera([0.0, 32.0, 100.0], [0.0, 32.0, 0.0]), |it| {
        it.projection = grainwork::Projection::Orthographic(48.0)
    });
    let greens =
        Vec::from_iter(stage.pixels(&front, &shown(Show::BaseColor)).into_iter().step_by(SIDE).map(|pixel| pixel.y));
    assert!(
        spread((32..SIDE).map(|row| (greens[row] - greens[row - 32]).abs())).1 < 0.02
            && (greens[8] - greens[24]).abs() > 0.3,
        "{greens:?}"
    );
    stage.close();
}

#[test]
fn a_finer_level_is_read_only_where_it_has_the_greater_share() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    let level = with(&meadow, |it| it.heights = Raster::filled(UVec2::splat(2), 0.0).unwrap());
    stage.renderer.add_landscape(&level).unwrap();
    let mut density = |width: f64| stage.pixels(&above(DVec2::ZERO, width), &shown(Show::TexelDensity))[0].x;
    let finest = density(0.1);
    for (lod, level) in [(2.4, 2), (2.6, 3), (3.4, 3)] {
        let found = density(SIDE as f64 * f64::exp2(lod) / f64::from(finest));
        assert!((finest / found - (1 << level) as f32).abs() < 0.01, "{lod}: {found} of {finest}");
    }
    stage.close();
}

#[test]
fn a_distant_layer_is_its_mean_and_lots_blend_a_cliffs_sides() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    let direct = |show| with(&shown(show), |it| it.landscape_cache = false);
    let mut plain = with(&meadow, |it| (it.layers.truncate(1), it.layers[0].size = 1.0).0);
    let id = stage.renderer.add_landscape(&plain).unwrap();
    // A repeat takes 16 pixels, and then 1.5.
    let [near, far] = [6.0, 64.0].map(|width| above(DVec2::ZERO, width));
    // The last mip has 0.5, 0.5 and 0.3 in sRGB.
    let mean = Vec3::new(0.214, 0.214, 0.073).extend(1.0);
    let colors = stage.pixels(&far, &direct(Show::BaseColor));
    assert!(gap(&colors, &vec![mean; SIDE * SIDE]).1 < 0.005, "{}", colors[0]);
    let costs = [near, far].map(|view| stage.pixels(&view, &direct(Show::Cost))[0].x);
    assert_eq!(costs[0] - costs[1], 3.0, "its three maps are spared");
    stage.renderer.remove_landscape(id).unwrap();

    // This wall faces two axes alike.
    plain.heights = Raster::from_fn(UVec2::splat(33), |at| -8.0 * (at.x as f32 + at.y as f32 - 32.0)).unwrap();
    (plain.size, plain.origin, plain.layers[0].size) = (DVec2::splat(64.0), DVec3::new(-32.0, 0.0, -32.0), 16.0);
    stage.renderer.add_landscape(&plain).unwrap();
    let front =
        with(&camera([90.0, 0.0, 90.0], [0.0; 3]), |it| it.projection = grainwork::Projection::Orthographic(24.0));
    let both = with(&shown(Show::Lit), |it| it.unlit = true);
    let by_lot =
        |samples| with(&both, |it| (it.anti_aliasing, it.still_samples) = (grainwork::AntiAliasing::Temporal, samples));
    let [both, once, blended] = [both.clone(), by_lot(1), by_lot(32)].map(|settings| stage.pixels(&front, &settings));
    let misses = [gap(&once, &both).0, gap(&blended, &both).0];
    assert!(misses[1] < 0.01 && misses[0] > 3.0 * misses[1], "{misses:?}");
    stage.close();
}

#[test]
fn a_far_corner_of_16_km_has_millimetres_after_slow_reads_and_sectors_change_no_texel() {
    let (mut stage, is_slow) = (Stage::new(), Arc::new(AtomicBool::new(false)));
    let (slow, stripe) = (is_slow.clone(), |u: f64| 0.5 + 0.5 * (u * 32.0 * std::f64::consts::TAU).sin() as f32);
    let stripes = generated(256, TextureUsage::Color, Paging::default(), move |level, texel, uv| {
        while slow.load(Ordering::Relaxed) && texel == UVec2::splat(64) {
            std::thread::yield_now();
        }
        Vec3::splat(if level > 1 { 0.5 } else { stripe(uv.x.into()) })
    });
    let (stripes, meadow) = (Map::new(stage.add_texture(&stripes)), stage.meadow());
    let material =
        with(stage.renderer.material(meadow.layers[0].material).unwrap(), |it| it.base_color_map = Some(stripes));
    let level = Raster::filled(UVec2::splat(65), 0.0).unwrap();
    let mut landscape = Landscape::new(DVec2::splat(16_000.0), level, stage.renderer.add_material(&material).unwrap());
    (landscape.layers[0].size, landscape.origin) = (0.5, DVec3::ZERO);
    stage.renderer.add_landscape(&landscape).unwrap();

    // Its sector ends at this x.
    let (spot, width, colors) = (DVec2::new(15_937.5, 15_873.3), 0.08, shown(Show::BaseColor));
    let far = above(spot, 20.0);
    let before = stage.pixels(&far, &colors);
    is_slow.store(true, Ordering::Relaxed);
    let near = with(&above(spot, width), |it| it.position.y = 1.0);
    (0..24).for_each(|_| drop(stage.live_pixels(&near, &colors)));
    assert!(!stage.stats().settled && stage.stats().runtime.sectors > 0);
    is_slow.store(false, Ordering::Relaxed);
    let sharp = stage.pixels(&near, &colors);
    let wanted = |pixel: usize| ((stripe((spot.x + offset_of(pixel, width).x) / 0.5) + 0.055) / 1.055).powf(2.4);
    let misses = spread((0..SIDE * SIDE).map(|pixel| (sharp[pixel].x - wanted(pixel)).abs()));
    assert!(misses.0 < 0.04 && misses.1 < 0.12, "{misses:?}");
    assert!(stage.pixels(&near, &shown(Show::TexelDensity)).iter().all(|pixel| (pixel.x - 1000.0).abs() < 1.0));
    assert_eq!(differences(&stage.live_pixels(&far, &colors), &before), 0);

    // Without room for idle pages, the sectors shrink again.
    let (tight, tables) = (with(&colors, |it| it.runtime_pool = 0), stage.stats().runtime.table_bytes);
    assert!((0..50).all(|_| differences(&stage.live_pixels(&far, &tight), &before) == 0));
    assert!(stage.stats().runtime.table_bytes < tables - 10_000, "{:?}", stage.stats().runtime);
    stage.close();
}

#[test]
fn an_edit_draws_only_its_pages_again_and_equals_a_fresh_start() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    let id = stage.renderer.add_landscape(&meadow).unwrap();
    let view = above(DVec2::ZERO, 80.0);
    let lit = with(&shown(Show::Lit), |it| {
        (it.shadows, it.sun_direction, it.size, it.mip_bias) =
            (true, Vec3::new(1.0, 0.4, 0.2), UVec2::splat(192), -1.0);
    });
    let (mut last, brush) = (stage.pixels(&view, &lit), Brush::new(DVec2::new(-25.0, 27.0), 4.0));
    for edit in ["paint", "crater", "flatten", "beyond its box", "paint again"] {
        let before = stage.stats().runtime;
        match edit {
            "paint" => stage.renderer.paint_landscape(id, &brush, 2, 255),
            "paint again" => stage.renderer.paint_landscape(id, &brush, 2, 100),
            "crater" => stage.renderer.sculpt_landscape(id, &brush, Sculpt::Raise(-1.5)),
            "flatten" => stage.renderer.sculpt_landscape(id, &brush, Sculpt::Flatten(1.0)),
            _ => stage.renderer.sculpt_landscape(id, &brush, Sculpt::Raise(9.0)),
        }
        .unwrap();
        // A page stays as it was until it has been drawn again.
        let first = stage.live_pixels(&view, &with(&lit, |it| it.runtime_pages = 1));
        assert!(edit != "paint" || differences(&first, &last) == 0);
        let (edited, after) = (stage.pixels(&view, &lit), stage.stats().runtime);
        let invalidated = after.total_invalidated_pages - before.total_invalidated_pages;
        assert!((1..before.resident_pages / 2).contains(&invalidated), "{edit}: {invalidated} of {before:?}");
        // The first paint needs a map that is not loaded yet, so its pages are drawn as often as parts of that arrive.
        let drawn = after.total_drawn_pages - before.total_drawn_pages;
        assert!(drawn == invalidated || (edit == "paint" && drawn > invalidated), "{edit}: {after:?}");
        assert_eq!(after.resident_pages, before.resident_pages, "{edit}");
        assert!(differences(&edited, &last) > 50, "{edit}");
        if !["flatten", "paint again"].contains(&edit) {
            let fresh = Stage::fresh(stage.renderer.landscape(id).unwrap(), &view, &lit, |_, _| {});
            assert_same(&edited, &fresh);
        }
        last = edited;
    }
    assert!((stage.renderer.landscape(id).unwrap().height_at(brush.center) - 10.0).abs() < 1e-5);
    stage.close();
}

#[test]
fn its_layers_heights_displace_it_along_y_and_a_change_of_material_shows() {
    let mut stage = Stage::new();
    let mut meadow = stage.meadow();
    meadow.layers.truncate(1);
    meadow.displacement = Some(with(&Displacement::default(), |it| it.magnitude = 4.0));
    meadow.heights = Raster::from_fn(UVec2::splat(33), |at| at.y as f32 * 0.2).unwrap();
    stage.renderer.add_landscape(&meadow).unwrap();
    let (view, grass) = (above(DVec2::ZERO, 20.0), meadow.layers[0].material);
    let lifts = |stage: &mut Stage| {
        let depths = stage.depths(&view, &shown(Show::Depth)).into_iter().enumerate();
        Vec::from_iter(
            depths.map(|(pixel, depth)| 200.0 - depth.unwrap() - meadow.height_at(offset_of(pixel, 20.0)) as f32),
        )
    };
    let wanted = |pixel: usize| 1.6 * (offset_of(pixel, 20.0).x / 16.0 * std::f64::consts::TAU).sin() as f32;
    let misses = spread(lifts(&mut stage).into_iter().enumerate().map(|(pixel, lift)| (lift - wanted(pixel)).abs()));
    assert!(misses.1 < 0.1, "{misses:?}");
    stage.renderer.set_material(grass, &flat(Vec3::Y)).unwrap();
    assert!(lifts(&mut stage).into_iter().all(|lift| lift.abs() < 0.03));
    assert!(
        stage.pixels(&view, &shown(Show::BaseColor))[pixel_at(3.0, 2.0, 20.0)].truncate().abs_diff_eq(Vec3::Y, 0.01)
    );
    stage.close();
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    type Change<'a> = &'a dyn Fn(&mut Landscape);
    let changes: [(Change, &str); 6] = [
        (&|it| it.layers = vec![it.layers[1].clone(); 17], "1 to 16"),
        (&|it| it.heights.set(UVec2::new(150, 96), f32::NAN), "finite"),
        (&|it| it.heights = hills(UVec2::new(1, 9)), "2 x 2"),
        (&|it| it.texel = 1e-9, "texel"),
        (&|it| it.layers[1].masks[0].source = MaskSource::VertexColor(0), "weights instead"),
        (&|it| it.layers[2].material = grainwork::MaterialId::from_bits(1), "removed"),
    ];
    for (change, cause) in changes {
        let error = stage.renderer.add_landscape(&with(&meadow, change)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let id = stage.renderer.add_landscape(&meadow).unwrap();
    let (renderer, brush) = (&mut stage.renderer, Brush::new(meadow.origin.xz(), 3.0));
    assert!(renderer.set_landscape_heights(id, UVec2::new(150, u32::MAX), &hills(UVec2::splat(2))).is_err());
    assert!(renderer.sculpt_landscape(id, &brush, Sculpt::Raise(f32::INFINITY)).is_err());
    assert!([0, 3].into_iter().all(|layer| renderer.paint_landscape(id, &brush, layer, 255).is_err()));
    assert!(
        renderer.set_landscape_layers(id, &[]).is_err() && renderer.remove_material(meadow.layers[2].material).is_err()
    );
    assert_eq!(*renderer.landscape(id).unwrap(), meadow);
    renderer.remove_landscape(id).unwrap();
    assert!(renderer.landscape(id).is_err());
    meadow.layers.iter().for_each(|layer| renderer.remove_material(layer.material).unwrap());
    stage.close();
}
