//! Masked and blended materials.

use grainwork::glam::{DAffine3, UVec2, Vec3, Vec4};
use grainwork::{Alpha, AlphaMode, Casting, Material, Paging, Projection, Show, Texture, TextureUsage, bake_texture};

use crate::support::shapes::{baked, sheet, square};
use crate::support::stage::{Path, Stage, at, camera, depth_settings, differences, holes, with};
use crate::support::textures::{canvas, colored, head_on, image, uv_at};
use crate::support::yard::{chalk, from_above, level, night};

impl Stage {
    pub fn cutout(&mut self, side: u32, is_there: impl Fn(UVec2) -> bool) -> Material {
        let source = image(UVec2::splat(side), |at| [255, 255, 255, if is_there(at) { 255 } else { 0 }]);
        let texture = with(&Texture::new(source, TextureUsage::Color), |it| it.alpha = Alpha::Mask(0.5));
        let texture = self.add_texture(&bake_texture(&texture, Paging::default()).unwrap());
        with(&colored(texture), |it| (it.alpha_mode, it.metallic, it.specular) = (AlphaMode::Mask, 0.0, 0.0))
    }
}

fn pane(color: Vec3, opacity: f32) -> Material {
    with(&Material::default(), |it| {
        (it.base_color, it.opacity, it.alpha_mode, it.unlit) = (color, opacity, AlphaMode::Blend, true)
    })
}

pub fn is_in_a_disc(at: UVec2) -> bool {
    ((at % 128).as_vec2() - 63.5).length() < 48.0
}

#[test]
fn masked_coverage_is_the_textures_and_the_same_on_every_path() {
    let mut stage = Stage::new();
    let discs = stage.cutout(512, is_in_a_disc);
    // Its left quarter is opaque, in the same clusters.
    let mut mesh = sheet(24, 24, |u, v| Vec3::new(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0));
    mesh.uvs[0] = Vec::from_iter(mesh.positions.iter().map(|at| (at.truncate() + 1.0) / 2.0));
    mesh.material_slots = Vec::from_iter((0..24 * 48).map(|triangle| u16::from(triangle % 48 < 12)));
    let slots = [discs, chalk()].map(|material| stage.renderer.add_material(&material).unwrap());
    let mesh = stage.renderer.add_resident_mesh(&baked(&mesh), &slots).unwrap();
    stage.place(mesh, DAffine3::IDENTITY);

    let settings = depth_settings(512, 512, 0.0);
    for (index, depth) in stage.depths(&head_on(), &settings).into_iter().enumerate() {
        let texel = (uv_at(index, 512) * 512.0).as_uvec2();
        assert_eq!(depth.is_some(), texel.x < 128 || is_in_a_disc(texel), "at {texel}");
    }
    let (slanted, settings) = (camera([0.6, -0.9, 0.5], [0.0; 3]), depth_settings(200, 150, 0.0));
    let covered = |depths: Vec<Option<f32>>| Vec::from_iter(depths.iter().map(Option::is_some));
    let first = covered(stage.depths(&slanted, &settings));
    for path in stage.paths().into_iter().chain([Path::mixed(6.0, 12.0)]) {
        // The hardware may decide otherwise at the sheet's own edge.
        let wrong = differences(&covered(stage.depths(&slanted, &path.apply(&settings))), &first);
        assert!(wrong <= if path.is_compute() { 0 } else { 4 }, "{wrong} on {path:?}");
    }
    stage.close();
}

#[test]
fn thin_stripes_keep_their_coverage_as_they_recede() {
    let mut stage = Stage::new();
    let stripes = stage.cutout(640, |at| at.x % 10 < 3);
    stage.hang(&canvas(), &stripes, DAffine3::IDENTITY);
    for side in [701, 417, 260, 149, 93, 51, 27] {
        let covered =
            1.0 - holes(&stage.depths(&head_on(), &depth_settings(side, side, 0.0))) as f32 / (side * side) as f32;
        assert!((covered - 0.3).abs() < 0.05, "{covered} at {side} pixels");
    }
    stage.close();
}

#[test]
fn a_mask_casts_its_own_shape_from_pages_that_only_its_shadow_asks_for() {
    let (mut stage, _) = Stage::with_floor(3.0);
    let discs = stage.cutout(512, is_in_a_disc);
    let mesh = stage.add_mesh(&baked(&canvas()), &discs);
    stage.place_casting(mesh, level([0.0, 0.2, 0.0], 1.0), Casting::Only);
    let settings = with(&night(256, 256), |it| (it.show, it.sun_direction) = (Show::Shadow, Vec3::Y));
    for (index, share) in stage.pixels(&from_above(2.0), &settings).into_iter().enumerate() {
        let from_middle = ((uv_at(index, 256) * 512.0) % 128.0 - 64.0).length();
        assert!(
            (from_middle - 48.0).abs() < 4.0 || share.x == f32::from(from_middle > 48.0),
            "{share} at {from_middle}"
        );
    }
    stage.close();
}

#[test]
fn a_double_sided_leaf_lets_light_through_and_an_opaque_sheet_none() {
    let mut stage = Stage::new();
    let leaf = with(&chalk(), |it| {
        (it.alpha_mode, it.base_color, it.translucency) = (AlphaMode::Mask, Vec3::new(0.2, 0.8, 0.0), 0.5)
    });
    let id = stage.hang(&square(1), &leaf, DAffine3::IDENTITY);
    // Behind its right half.
    stage.hang(&square(1), &chalk(), at([1.0, 0.0, -1.0], 1.0));
    let settings = with(&night(32, 32), |it| (it.sun_color, it.sun_direction) = (Vec3::ONE, Vec3::NEG_Z));
    let pixels = stage.pixels(&head_on(), &settings);
    assert!(pixels[16 * 32 + 8].abs_diff_eq(Vec4::new(0.1, 0.4, 0.0, 1.0), 1e-4) && pixels[16 * 32 + 24] == Vec4::W);
    stage.renderer.set_material(id, &with(&leaf, |it| it.alpha_mode = AlphaMode::Opaque)).unwrap();
    assert_eq!(stage.pixels(&head_on(), &settings)[16 * 32 + 8], Vec4::W);
    stage.close();
}

#[test]
fn blended_surfaces_are_in_order_at_every_pixel_where_they_cross_and_however_many_there_are() {
    let mut stage = Stage::new();
    let (red, green, blue) = (Vec3::X, Vec3::Y, Vec3::Z);
    let tilted = |angle: f64| at([0.0, 0.0, -2.0], 2.0) * DAffine3::from_rotation_y(angle);
    stage.hang(&square(9), &pane(red, 0.5), tilted(0.5));
    stage.hang(&square(1), &pane(green, 0.25), tilted(-0.5));
    stage.hang(&square(1), &pane(blue, 1.0), at([0.0, 0.0, -5.0], 2.0));
    // Hidden.
    stage.hang(&square(1), &pane(Vec3::ONE, 0.5), at([0.0, 0.0, -6.0], 2.0));
    let (settings, pixel) = (night(64, 64), |pixels: &[Vec4], x: usize| pixels[30 * 64 + x].truncate());
    let (left, right) = (blue.lerp(green, 0.25).lerp(red, 0.5), blue.lerp(red, 0.5).lerp(green, 0.25));
    for path in stage.paths() {
        let pixels = stage.pixels(&head_on(), &path.apply(&settings));
        assert!((0..64).all(|x| pixel(&pixels, x).abs_diff_eq(if x < 32 { left } else { right }, 1e-5)), "{path:?}");
        assert_eq!(stage.drawn().blended_fragments, 2 * 64 * 64);
    }

    // Forty more, in no order, overflow the list until it has grown.
    let color = |layer: u32| Vec3::new(layer as f32 / 40.0, (layer % 2) as f32, 0.0);
    for layer in (0..40).map(|index| index * 17 % 40) {
        stage.hang(&square(1), &pane(color(layer), 0.05), at([0.0, 0.0, f64::from(layer) * 0.01], 2.0));
    }
    stage.live_pixels(&head_on(), &settings);
    assert!(stage.drawn().dropped_fragments > 0 && !stage.stats().settled);
    let wanted = (0..40).fold(left, |behind, layer| behind.lerp(color(layer), 0.05));
    assert!(
        pixel(&stage.pixels(&head_on(), &settings), 5).abs_diff_eq(wanted, 1e-5)
            && stage.drawn().dropped_fragments == 0
    );
    stage.close();
}

#[test]
fn a_blended_surface_is_lit_textured_and_shadowed_like_an_opaque_one() {
    let mut stage = Stage::new();
    let texture = crate::support::textures::texture(512, TextureUsage::Color, |at| {
        [(at.x / 4 % 2 * 255) as u8, (at.y / 2) as u8, 99, 255]
    });
    let material = with(&colored(stage.add_texture(&texture)), |it| (it.metallic, it.roughness) = (0.0, 0.5));
    let glass = with(&material, |it| (it.alpha_mode, it.opacity) = (AlphaMode::Blend, 0.4));
    let id = stage.hang(&canvas(), &glass, level([0.0; 3], 1.0));
    let blocker = stage.add_mesh(&baked(&square(1)), &chalk());
    stage.place_casting(blocker, level([-0.5, 0.5, 0.5], 0.25), Casting::Only);
    stage.renderer.add_light(&crate::support::yard::lamp(grainwork::LightKind::Point, [-1.0, 2.0, 1.0])).unwrap();
    let camera = with(&from_above(2.0), |it| it.projection = Projection::Orthographic(1.9));
    let settings = with(&night(256, 256), |it| (it.sun_color, it.sun_direction.y) = (Vec3::ONE, 2.0));
    // First, so that it has to ask for the pages itself.
    let blended = stage.pixels(&camera, &settings);
    stage.renderer.set_material(id, &material).unwrap();
    let opaque = stage.pixels(&camera, &settings);
    assert!(opaque.iter().filter(|pixel| pixel.z == 0.0).count() > 2000);
    // A sampler's weights have eight bits, and the two shaders round their UVs differently.
    assert_eq!(
        blended
            .iter()
            .zip(&opaque)
            .filter(|(blended, opaque)| !blended.truncate().abs_diff_eq(opaque.truncate() * 0.4, 0.01))
            .count(),
        0
    );
    stage.close();
}

#[test]
fn each_view_settles_with_all_its_own_layers() {
    let mut stage = Stage::new();
    for layer in 0..3 {
        stage.hang(&square(1), &pane(Vec3::ONE, 0.5), at([0.0, 0.0, -f64::from(layer)], 1.0));
    }
    // The first list is nearly full, and the second overflows.
    let wide = with(&head_on(), |it| it.projection = Projection::Orthographic(3.7));
    stage
        .renderer
        .settle_views(&[wide, head_on()].map(|camera| grainwork::View::new(&camera, &night(64, 64))))
        .unwrap();
    let floats: Vec<f32> =
        bytemuck::pod_collect_to_vec(&stage.renderer.read_output(1, grainwork::Output::Color).unwrap());
    assert!(floats.chunks(4).all(|pixel| pixel[0] == 0.875) && stage.drawn().dropped_fragments == 0);
    stage.close();
}
