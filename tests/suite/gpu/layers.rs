//! Layers, their masks, paint, and variation.

use grainwork::glam::{DAffine3, DVec3, Vec3};
use grainwork::{
    AlphaMode, Combine, Dab, Error, Instance, Layer, LayerBlend, MAX_DABS, Mask, MaskSource, Material, Show,
    TextureUsage, Variation,
};

use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, with};
use crate::support::surfaces::*;
use crate::support::textures::{canvas, head_on, uv_at};

/// Red under green, so that green is the upper layer's share.
fn two(masks: Vec<Mask>) -> Material {
    with(&flat(Vec3::X), |it| it.layers = vec![Layer::new(flat(Vec3::Y), masks)])
}

fn ramp(source: MaskSource, threshold: f32, falloff: f32) -> Mask {
    with(&Mask::new(source), |mask| (mask.threshold, mask.falloff) = (threshold, falloff))
}

#[track_caller]
fn assert_shares(colors: &[Vec3], share: impl Fn(usize) -> f32) {
    let wanted = |pixel: usize| Vec3::X.lerp(Vec3::Y, share(pixel).clamp(0.0, 1.0));
    let (_, most) =
        spread(colors.iter().enumerate().map(|(pixel, color)| (*color - wanted(pixel)).abs().max_element()));
    assert!(most < 0.015, "{most}");
}

#[test]
fn masks_follow_their_sources_and_combine() {
    let mut stage = Stage::new();
    let mesh = with(&canvas(), |mesh| {
        mesh.colors = mesh.positions.iter().map(|at| [0, if at.x > 0.0 { 255 } else { 0 }, 0, 255]).collect()
    });
    let id = stage.hang(&mesh, &flat(Vec3::ONE), DAffine3::IDENTITY);
    let mut colors = |masks: Vec<Mask>| stage.values_with(id, &two(masks), Show::BaseColor);
    let (across, up) = (|pixel: usize| uv_at(pixel, SIDE).x, |pixel: usize| (point_at(pixel).y - 0.2) / 0.5 + 0.5);
    let (green, high) = (Mask::new(MaskSource::VertexColor(1)), ramp(MaskSource::Height, 0.2, 0.5));
    assert_shares(&colors(vec![green.clone()]), across);
    assert_shares(&colors(vec![with(&green, |it| (it.invert, it.falloff) = (true, 0.0))]), |at| {
        f32::from(across(at) < 0.5)
    });
    let forms: [fn(f32, f32) -> f32; 5] = [|a, b| a * b, |a, b| a + b, |a, b| a - b, f32::min, f32::max];
    for (&combine, form) in Combine::ALL.iter().zip(forms) {
        let masks = [&green, &high].map(|mask| with(mask, |mask| mask.combine = combine));
        assert_shares(&colors(masks.to_vec()), |pixel| form(across(pixel), up(pixel).clamp(0.0, 1.0)));
    }

    let place = DVec3::Z * 5.0;
    let view = with(&head_on(), |view| view.position += place + DVec3::Z);
    let map = stage.map(TextureUsage::Mask, |uv| Vec3::splat(0.5 + 0.5 * (uv.y * std::f32::consts::TAU).sin()));
    stage.hang(&canvas(), &two(vec![Mask::new(MaskSource::Texture(map))]), DAffine3::from_translation(place));
    let wave = |pixel: usize| 0.5 + 0.5 * (uv_at(pixel, SIDE).y * std::f32::consts::TAU).sin();
    assert_shares(&stage.values(&view, Show::BaseColor), wave);
    let snow = two(vec![ramp(MaskSource::Direction(Vec3::Y * 3.0), 0.3, 0.8)]);
    stage.hang(&sphere(32, 0.0), &snow, at(place.into(), 1.6));
    assert_shares(&stage.values(&view, Show::BaseColor), |pixel| (point_at(pixel).y / 1.6 - 0.3) / 0.8 + 0.5);
    stage.close();
}

#[test]
fn noise_and_variation_are_smooth_even_and_fixed_to_the_world() {
    let (mut stage, id) = Stage::easel();
    let noisy = |seed| two(vec![Mask::new(MaskSource::Noise { size: 0.25, seed })]);
    let [first, second] = [1, 2].map(|seed| stage.values_with(id, &noisy(seed), Show::BaseColor));
    assert!((spread(first.iter().map(|it| it.y)).0 - 0.5).abs() < 0.1);
    assert!(spread(first.iter().zip(&second).map(|(a, b)| (a.y - b.y).abs())).0 > 0.15);
    assert!(
        spread(first.chunks(SIDE as usize).flat_map(|row| row.windows(2)).map(|it| (it[0].y - it[1].y).abs())).1 < 0.35
    );

    // Shaders measure from an anchor that follows the eye in steps.
    let far = DVec3::new(4e6, 0.0, -3e6);
    stage.hang(&canvas(), &noisy(1), DAffine3::from_translation(far));
    let [near, distant] = [1.0, 900.0]
        .map(|away| stage.values(&with(&head_on(), |view| view.position = far + DVec3::Z * away), Show::BaseColor));
    assert!(spread(near.iter().zip(&distant).map(|(a, b)| a.distance(*b))).1 < 0.02);
    assert!(spread(near.iter().map(|it| (it.y - 0.5).abs())).0 > 0.1);

    let variation = with(&Variation::default(), |it| (it.size, it.color) = (0.25, 0.5));
    let varied =
        stage.values_with(id, &with(&flat(Vec3::splat(0.4)), |it| it.variation = Some(variation)), Show::BaseColor);
    let (mean, most) = spread(varied.iter().map(|it| (it.x - 0.4).abs()));
    assert!(mean > 0.04 && most < 0.202, "{mean} {most}");
    stage.close();
}

#[test]
fn a_height_blend_is_exact_at_its_ends_and_shows_the_higher_layer_between() {
    let (mut stage, id) = Stage::easel();
    let [lower, upper] = [stage.height_map(|uv| uv.x), stage.height_map(|uv| 1.0 - uv.x)];
    let material = |amount: f32, width: f32| {
        with(&two(Vec::new()), |it| {
            (it.height_map, it.layers[0].material.height_map) = (Some(lower), Some(upper));
            (it.layers[0].amount, it.layers[0].blend, it.layers[0].blend_width) = (amount, LayerBlend::Height, width);
        })
    };
    for (amount, only) in [(0.0, Vec3::X), (1.0, Vec3::Y)] {
        assert!(stage.values_with(id, &material(amount, 1.0), Show::BaseColor).iter().all(|&color| color == only));
        assert!(stage.values(&head_on(), Show::Cost).iter().all(|cost| cost.x == 0.0));
    }
    for width in [0.1, 0.4] {
        let colors = stage.values_with(id, &material(0.5, width), Show::BaseColor);
        assert_shares(&colors, |pixel| {
            let lead = 1.0 - 2.0 * uv_at(pixel, SIDE).x;
            let (upper, lower) = ((width + lead.min(0.0)).max(0.0), (width - lead.max(0.0)).max(0.0));
            upper / (upper + lower)
        });
    }
    let even = stage.values(&head_on(), Show::BaseColor);
    let variation = with(&Variation::default(), |it| (it.size, it.color, it.blend_width) = (0.25, 0.0, 1.0));
    let varied =
        stage.values_with(id, &with(&material(0.5, 0.4), |it| it.variation = Some(variation)), Show::BaseColor);
    assert!(spread(even.iter().zip(varied).map(|(a, b)| a.distance(b))).1 > 0.1);
    stage.close();
}

#[test]
fn four_layers_lie_in_order_and_light_as_plain_materials_do_also_when_blended() {
    let (mut stage, id) = Stage::easel();
    let plains = [0.0, 1.0, 2.0, 3.0].map(|index: f32| {
        with(&flat(Vec3::new(0.2 + 0.2 * index, 0.5, 0.9 - 0.2 * index)), |it| {
            (it.roughness, it.metallic, it.emissive) =
                (0.3 + 0.2 * index, index % 2.0, Vec3::Z * (index - 1.5).max(0.0));
            it.specular = 1.0 - 0.2 * index;
        })
    });
    let above =
        |index: usize| Layer::new(plains[index].clone(), vec![ramp(MaskSource::Height, index as f32 / 2.0 - 1.0, 0.0)]);
    let stack = with(&plains[0], |it| it.layers = (1..4).map(above).collect());
    for (alpha_mode, opacity) in [(AlphaMode::Opaque, 1.0), (AlphaMode::Blend, 0.6)] {
        let mut lit = |material: &Material| {
            stage.values_with(id, &with(material, |it| (it.alpha_mode, it.opacity) = (alpha_mode, opacity)), Show::Lit)
        };
        let all = lit(&stack);
        for (index, plain) in plains.iter().enumerate() {
            let pixel = pixel_at(0.0, index as f32 / 2.0 - 0.75);
            let wanted = lit(plain)[pixel];
            assert!(
                all[pixel].abs_diff_eq(wanted, 0.01 * wanted.max_element()),
                "{alpha_mode} {index} {} {wanted}",
                all[pixel]
            );
        }
    }
    let five = with(&stack, |it| it.layers.push(Layer::default()));
    assert!(stage.renderer.set_material(id, &five).unwrap_err().to_string().contains("at most 4 layers"));
    stage.close();
}

#[test]
fn paint_changes_one_instances_masks_in_the_meshs_space() {
    let mut stage = Stage::new();
    let material = with(&two(vec![ramp(MaskSource::Height, 0.0, 0.0)]), |it| {
        it.layers.push(with(&Layer::new(flat(Vec3::Z), Vec::new()), |layer| layer.amount = 0.0))
    });
    let material = stage.renderer.add_material(&material).unwrap();
    // The mesh is off its origin, and twice as large as it is shown.
    let mesh = with(&canvas(), |mesh| mesh.positions.iter_mut().for_each(|at| *at = *at * 2.0 + Vec3::X * 10.0));
    let mesh = stage.renderer.add_resident_mesh(&baked(&mesh), &[material]).unwrap();
    let [left, middle, right] = [-9.0, -5.0, -1.0].map(|x| stage.place(mesh, at([x, 0.0, 0.0], 0.5)));
    let dab = |layer: u32, x: f64, y: f64, strength: f32| {
        with(&Dab::new(layer, DVec3::new(10.0 + 2.0 * x, 2.0 * y, 0.0), 0.6), |dab| dab.strength = strength)
    };
    let dabs = [dab(0, -0.5, -0.5, 1.0), dab(0, -0.5, 0.5, -1.0), dab(1, 0.5, 0.5, 0.5), dab(1, 9.0, 9.0, 1.0)];
    stage.renderer.paint(middle, &dabs).unwrap();
    dabs.iter().for_each(|dab| stage.renderer.paint(right, &[*dab]).unwrap());
    let seen = |stage: &mut Stage, x: f64| stage.values(&with(&head_on(), |view| view.position.x = x), Show::BaseColor);
    let bare = |pixel: usize| f32::from(point_at(pixel).y > 0.0);
    let colors = seen(&mut stage, 0.0);
    for (x, y, wanted) in [
        (-0.5, -0.5, Vec3::Y),
        (-0.5, 0.5, Vec3::X),
        (0.5, 0.5, Vec3::new(0.0, 0.5, 0.5)),
        (0.5, -0.5, Vec3::X),
        (-0.1, -0.5, Vec3::X),
        (0.95, 0.95, Vec3::Y),
    ] {
        assert!(colors[pixel_at(x, y)].abs_diff_eq(wanted, 0.005), "{x} {y} {}", colors[pixel_at(x, y)]);
    }
    assert!((0.1..0.9).contains(&colors[pixel_at(-0.28, -0.5)].y));
    assert!(spread(seen(&mut stage, 4.0).iter().zip(&colors).map(|(a, b)| a.distance(*b))).1 < 0.005);
    assert_shares(&seen(&mut stage, -4.0), bare);

    assert!(stage.renderer.paint(left, &[dabs[0], with(&dabs[0], |dab| dab.radius = f32::NAN)]).is_err());
    assert!(matches!(stage.renderer.paint(middle, &vec![dabs[0]; MAX_DABS as usize]), Err(Error::LimitExceeded(_))));
    assert_eq!([left, middle].map(|id| stage.renderer.dabs(id).unwrap().to_vec()), [Vec::new(), dabs.to_vec()]);
    stage.renderer.clear_paint(middle).unwrap();
    assert_shares(&seen(&mut stage, 0.0), bare);
    stage.renderer.remove_instance(right).unwrap();
    stage.renderer.add_instance(&Instance::new(mesh, at([-1.0, 0.0, 0.0], 0.5))).unwrap();
    assert_shares(&seen(&mut stage, 4.0), bare);
    stage.close();
}
