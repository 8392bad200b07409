//! Runtime textures: what draws into them, and what reads them.

use grainwork::glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};
use grainwork::{
    DecalMode, GroundBlend, Imprint, ImprintShape, Landscape, LayerBlend, Mask, MaskSource, Paging, RuntimeContent,
    RuntimeTexture, Shader, Show, TextureName, TextureUsage,
};

use crate::support::ground::{above, assert_same, gap, offset_of, pixel_at, shown};
use crate::support::shapes::baked;
use crate::support::stage::{Stage, with};
use crate::support::surfaces::{flat, spread};
use crate::support::textures::canvas;
use crate::support::yard::level;

const WIDTH: f64 = 80.0;

fn name(text: &str) -> TextureName {
    text.parse().unwrap()
}

fn decal(stage: &mut Stage, color: Vec3, [x, z]: [f64; 2], side: f32) -> Imprint {
    let shape = ImprintShape::Decal { position: DVec3::new(x, 20.0, z), size: Vec2::splat(side), turn: 0.0 };
    Imprint::new(shape, stage.renderer.add_material(&flat(color)).unwrap())
}

fn over_the_meadow(text: &str, content: RuntimeContent) -> RuntimeTexture {
    with(&RuntimeTexture::new(name(text), content, DVec2::splat(-50.0), DVec2::splat(100.0)), |it| it.tile_count = 6)
}

#[test]
fn imprints_lie_in_order_by_their_uvs_and_a_move_equals_a_fresh_start() {
    let add_all = |stage: &mut Stage, road_at: f64| {
        let ramp = stage.map(TextureUsage::Color, |uv| Vec3::new(f32::from(uv.x > 0.5), f32::from(uv.y > 0.5), 1.0));
        let tar = stage.renderer.add_material(&with(&flat(Vec3::ONE), |it| it.base_color_map = Some(ramp))).unwrap();
        let mesh = stage.renderer.add_mesh(&baked(&canvas()), &[tar]).unwrap();
        let top = with(&decal(stage, Vec3::Y, [8.0, 8.0], 8.0), |it| it.order = 1);
        let stain = with(&decal(stage, Vec3::new(0.5, 1.0, 0.25), [8.0, -6.0], 6.0), |it| it.mode = DecalMode::Stain);
        let road = Imprint::new(ImprintShape::Mesh(mesh, level([road_at, 0.0, 0.0], 12.0)), tar);
        ([&top, &road, &stain].map(|it| stage.renderer.add_imprint(it).unwrap())[1], road, mesh)
    };
    let mut stage = Stage::new();
    let meadow = stage.meadow();
    stage.renderer.add_landscape(&meadow).unwrap();
    let (view, colors) = (above(DVec2::ZERO, WIDTH), shown(Show::BaseColor));
    let bare = stage.pixels(&view, &colors);
    let (id, mut road, mesh) = add_all(&mut stage, 0.0);
    for cache in [false, true] {
        let pixels = stage.pixels(&view, &with(&colors, |it| it.landscape_cache = cache));
        let wanted = [
            ([-6.0, -6.0], Vec3::Z),
            ([-6.0, 6.0], Vec3::new(0.0, 1.0, 1.0)),
            ([8.0, 8.0], Vec3::Y),
            ([8.0, -6.0], Vec3::new(0.5, 0.0, 0.25)),
        ];
        for ([x, z], color) in wanted {
            assert!(
                pixels[pixel_at(x, z, WIDTH)].truncate().abs_diff_eq(color, 0.04),
                "{cache} {x} {z}: {}",
                pixels[pixel_at(x, z, WIDTH)]
            );
        }
    }
    road.shape = ImprintShape::Mesh(mesh, level([-20.0, 0.0, 0.0], 12.0));
    stage.renderer.set_imprint(id, &road).unwrap();
    let moved = stage.pixels(&view, &colors);
    assert_same(&moved, &Stage::fresh(&meadow, &view, &colors, |stage, _| _ = add_all(stage, -20.0)));
    stage.renderer.remove_imprint(id).unwrap();
    assert_eq!(stage.pixels(&view, &colors)[pixel_at(-20.0, 0.0, WIDTH)], bare[pixel_at(-20.0, 0.0, WIDTH)]);

    let mut invalidated = |name, region| {
        stage.renderer.invalidate_runtime_textures(name, region).unwrap();
        stage.live_pixels(&view, &colors);
        stage.stats().runtime.invalidated_pages
    };
    let all = [DVec2::INFINITY, DVec2::NEG_INFINITY];
    assert_eq!([invalidated(Some(name("other")), all), invalidated(None, [DVec2::splat(900.0); 2])], [0, 0]);
    let some = invalidated(Some(name("Ground")), [DVec2::splat(30.0); 2]);
    assert!((1..invalidated(None, all)).contains(&some));
    stage.close();
}

#[test]
fn until_a_page_is_drawn_its_pixels_and_their_neighbours_show_their_own_place() {
    let mut stage = Stage::new();
    // Every level of a ramp holds the same colour at a place, and no other place has that colour.
    let ramp = stage.map(TextureUsage::Color, |uv| uv.extend(0.5));
    let material = stage.renderer.add_material(&with(&flat(Vec3::ONE), |it| it.base_color_map = Some(ramp))).unwrap();
    let shape = ImprintShape::Decal { position: DVec3::Y * 20.0, size: Vec2::splat(WIDTH as f32), turn: 0.0 };
    stage.renderer.add_imprint(&Imprint::new(shape, material)).unwrap();
    let meadow = stage.meadow();
    stage.renderer.add_landscape(&meadow).unwrap();
    let (view, colors) = (above(DVec2::new(1.3, 0.9), WIDTH / 2.0), shown(Show::BaseColor));
    let coarse = stage.pixels(&view, &colors);
    assert!(coarse[0].distance(coarse[coarse.len() - 1]) > 0.4);

    let (slow, mut frames) = (with(&colors, |it| (it.mip_bias, it.runtime_pages) = (-2.0, 1)), 0);
    while frames == 0 || !stage.stats().settled {
        let (_, most) = gap(&stage.live_pixels(&view, &slow), &coarse);
        assert!(most < 0.03, "a pixel of frame {frames} is off by {most}");
        frames += 1;
    }
    assert!(frames > 20, "{frames}");
    stage.close();
}

#[test]
fn a_layer_follows_a_mask_that_imprints_draw() {
    let puddle = |stage: &mut Stage, x: f64| {
        let imprint = with(&decal(stage, Vec3::ONE, [x, 0.0], 10.0), |it| it.into = vec![name("wet")]);
        (stage.renderer.add_imprint(&imprint).unwrap(), imprint)
    };
    let mut stage = Stage::new();
    let meadow = with(&stage.meadow(), |it| {
        (it.layers[2].masks, it.layers[2].blend) = (vec![Mask::new(MaskSource::Runtime(name("wet")))], LayerBlend::Lerp)
    });
    stage.renderer.add_landscape(&meadow).unwrap();
    let (view, colors) = (above(DVec2::ZERO, WIDTH), shown(Show::BaseColor));
    let (dry, (id, mut imprint)) = (stage.pixels(&view, &colors), puddle(&mut stage, -20.0));
    let wet = over_the_meadow("wet", RuntimeContent::Mask);
    let texture = stage.renderer.add_runtime_texture(&wet).unwrap();
    assert!(stage.pixels(&view, &colors)[pixel_at(-20.0, 0.0, WIDTH)].truncate().abs_diff_eq(Vec3::Z, 0.02));
    imprint.shape = ImprintShape::Decal { position: DVec3::X * 15.0, size: Vec2::splat(10.0), turn: 0.0 };
    stage.renderer.set_imprint(id, &imprint).unwrap();
    let moved = stage.pixels(&view, &with(&colors, |it| it.runtime_pages = 1));
    let prepare =
        |stage: &mut Stage, _: &Landscape| _ = (stage.renderer.add_runtime_texture(&wet).unwrap(), puddle(stage, 15.0));
    assert_same(&moved, &Stage::fresh(&meadow, &view, &colors, prepare));
    stage.renderer.remove_runtime_texture(texture).unwrap();
    assert_same(&stage.pixels(&view, &colors), &dry);
    stage.close();
}

#[test]
fn objects_fade_into_the_ground_and_shaders_read_each_content() {
    let mut stage = Stage::new();
    let names = ["rgb", "luma", "level", "snow"].map(name);
    let meadow = with(&stage.meadow(), |it| (it.draws_into, it.layers[1].mask_value) = (names.to_vec(), 1.0));
    stage.renderer.add_landscape(&meadow).unwrap();
    let contents = [RuntimeContent::Color, RuntimeContent::YCoCg, RuntimeContent::Height, RuntimeContent::Mask];
    for (name, content) in names.into_iter().zip(contents) {
        let paging = if content == RuntimeContent::YCoCg { Paging::new(256, 8).unwrap() } else { Paging::default() };
        stage
            .renderer
            .add_runtime_texture(&with(&over_the_meadow(name.as_str(), content), |it| it.paging = paging))
            .unwrap();
    }
    let (view, colors) = (above(DVec2::ZERO, WIDTH), shown(Show::BaseColor));
    let ground = stage.pixels(&view, &colors);
    // From afar, a block of 4 x 4 texels spans so much of the stripes that two textures compress them differently.
    let near = above(DVec2::ZERO, WIDTH / 8.0);
    let near_ground = stage.pixels(&near, &colors);
    let middle = DVec2::new(50.4, 10.0);
    let across_the_edge = above(middle, 12.0);
    let height = |pixel: usize| meadow.height_at(offset_of(pixel, WIDTH)) as f32;

    // A white sheet 3.5 up, which the hills nearly touch.
    let blend = with(&GroundBlend::default(), |it| (it.width, it.noise) = (3.0, 0.0));
    let sheet =
        stage.hang(&canvas(), &flat(Vec3::ONE), DAffine3::from_translation(DVec3::Y * 3.5) * level([0.0; 3], 60.0));
    for (texture, height_texture) in [(TextureName::GROUND, None), (names[1], Some(names[2]))] {
        let material = with(&flat(Vec3::ONE), |it| {
            it.ground = Some(with(&blend, |it| (it.texture, it.height_texture) = (texture, height_texture)))
        });
        stage.renderer.set_material(sheet, &material).unwrap();
        let misses = stage.pixels(&view, &colors).into_iter().enumerate().map(|(pixel, color)| {
            let up = ((3.5 - height(pixel)) / 3.0).min(1.0);
            (color - ground[pixel].lerp(grainwork::glam::Vec4::ONE, up * up * (3.0 - 2.0 * up))).abs().max_element()
        });
        let (mean, most) = spread(misses);
        assert!(mean < 0.01 && most < 0.2, "{texture}: {mean} {most}");
    }

    let thin = with(&flat(Vec3::ONE), |it| it.ground = Some(with(&blend, |it| it.width = 0.01)));
    stage.renderer.set_material(sheet, &thin).unwrap();
    assert!(stage.pixels(&view, &colors).iter().all(|pixel| pixel.min_element() > 0.99));

    let source = "uniform gw_runtime_map rgb, level, snow, ground, nothing; uniform bool shows_color;
        void surface(gw_point point, inout gw_surface result) {
            float heights = gw_sample(level, point).height + gw_sample(ground, point).height;
            vec3 others = vec3(heights / 16.0 + 0.5, gw_sample(snow, point).mask, gw_sample(nothing, point).has_color);
            result.base_color = shows_color ? gw_sample(rgb, point).base_color : others;
        }";
    let mut read = |shows_color: f32, view| {
        let shader = with(&Shader::new("reader", source), |it| {
            _ = it.parameters.insert("shows_color".into(), vec![shows_color])
        });
        stage.renderer.set_material(sheet, &with(&flat(Vec3::ONE), |it| it.shader = Some(shader))).unwrap();
        stage.pixels(view, &colors)
    };
    let misses = gap(&read(1.0, &near), &near_ground);
    assert!(misses.0 < 0.02, "{misses:?}");
    for (pixel, values) in read(0.0, &view).into_iter().enumerate() {
        assert!((values.x * 8.0 - 4.0 - height(pixel)).abs() < 0.15 && values.z == 0.0, "{values} {}", height(pixel));
        assert!(height(pixel) > 0.5 || values.y < 0.05, "{values}");
        assert!(height(pixel) < 2.9 || values.y > 0.9, "{values}");
    }
    // Past the edge of `level`, the landscape's own height is left.
    for (pixel, values) in read(0.0, &across_the_edge).into_iter().enumerate() {
        let at = middle + offset_of(pixel, 12.0);
        let wanted = meadow.height_at(at) as f32 * if at.x < 50.0 { 2.0 } else { 1.0 };
        assert!((values.x * 16.0 - 8.0 - wanted).abs() < 0.3, "{values} at {at}, not {wanted}");
    }
    stage.close();
}

#[test]
fn names_and_limits_are_checked() {
    assert!(["", "two words", "é", &"x".repeat(33)].iter().all(|text| text.parse::<TextureName>().is_err()));
    let mut stage = Stage::new();
    let texture = over_the_meadow("one", RuntimeContent::Mask);
    assert!(stage.renderer.add_runtime_texture(&with(&texture, |it| it.tile_count = 0)).is_err());
    assert!(stage.renderer.add_runtime_texture(&with(&texture, |it| it.heights = [1.0, 1.0])).is_err());
    let ids = Vec::from_iter((0..16).map(|_| stage.renderer.add_runtime_texture(&texture).unwrap()));
    assert!(stage.renderer.add_runtime_texture(&texture).unwrap_err().to_string().contains("at most 16"));
    assert!(stage.renderer.invalidate_runtime_textures(None, [DVec2::NAN; 2]).is_err());
    let wrong = with(&decal(&mut stage, Vec3::ONE, [0.0; 2], 1.0), |it| it.opacity = 2.0);
    assert!(stage.renderer.add_imprint(&wrong).is_err());
    ids.into_iter().for_each(|id| stage.renderer.remove_runtime_texture(id).unwrap());
    stage.close();
}
