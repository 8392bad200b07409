//! Shadow pages are drawn only when they must be, and never kept when they are wrong.

use grainwork::glam::{DVec3, Vec3, Vec4};
use grainwork::{
    AlphaMode, AntiAliasing, Camera, Casting, Instance, LightKind, MAX_SHADOWED_LIGHTS, Settings, ShadowStats, Show,
};

use crate::support::shapes::{baked, sphere};
use crate::support::stage::{Stage, at, camera, differences, with};
use crate::support::yard::{chalk, from_above, lamp, level, night};

fn day() -> Settings {
    with(&night(320, 240), |it| it.sun_color = Vec3::ONE)
}

impl Stage {
    /// One frame from the cache, and one from nothing.
    pub fn cached_and_fresh(&mut self, camera: &Camera, settings: &Settings) -> (ShadowStats, [Vec<Vec4>; 2]) {
        let (cached, figures) = (self.live_pixels(camera, settings), self.stats().shadows);
        self.renderer.render(camera, &with(settings, |it| it.shadows = false)).unwrap();
        let fresh = self.live_pixels(camera, settings);
        assert_eq!(self.stats().shadows.cached_pages, 0);
        (figures, [cached, fresh])
    }
}

#[test]
fn cached_shadows_equal_fresh_ones_after_every_kind_of_change() {
    let (mut stage, square) = Stage::with_floor(6.0);
    let (material, shape) = (stage.renderer.add_material(&chalk()).unwrap(), baked(&sphere(20, 0.05)));
    let [ball, other] = [(); 2].map(|()| stage.renderer.add_resident_mesh(&shape, &[material]).unwrap());
    let (mover, goner) = (stage.place(ball, at([-1.5, 0.5, 1.0], 0.3)), stage.place(other, at([1.5, 0.4, 0.0], 0.4)));
    // With this, no later change widens the scene's bounds.
    stage.place(square, level([0.0, 3.5, -5.0], 0.1));
    let upside_down = level([2.0, 1.0, 1.5], 0.5) * grainwork::glam::DAffine3::from_rotation_x(std::f64::consts::PI);
    let leaf = stage.hang(&crate::support::shapes::square(1), &chalk(), upside_down);
    let mut bulb = lamp(LightKind::Point, [0.5, 2.0, 1.5]);
    let bulb_id = stage.renderer.add_light(&bulb).unwrap();
    stage.renderer.add_light(&lamp(LightKind::Spot, [-2.0, 3.0, -1.0])).unwrap();
    let (mut camera, mut settings) = (camera([0.0, 3.0, 4.0], [0.0; 3]), day());
    let mut last = stage.pixels(&camera, &settings);

    for change in ["rest", "move", "same move", "add", "remove", "light", "sun", "material", "sides", "crowd", "camera"]
    {
        match change {
            "move" | "same move" => stage.renderer.move_instance(mover, at([-1.0, 0.7, -1.0], 0.35)).unwrap(),
            "add" => drop(stage.place_casting(ball, at([0.0, 0.6, 2.0], 0.2), Casting::Only)),
            "remove" => {
                // Its place and its mesh's are taken again at once.
                stage.renderer.remove_instance(goner).unwrap();
                stage.renderer.remove_mesh(other).unwrap();
                let heir = stage.add_mesh(&baked(&sphere(4, 0.0)), &chalk());
                stage.place(heir, at([-2.5, 0.1, -2.0], 0.1));
            }
            "light" => {
                bulb.position.x += 0.3;
                stage.renderer.set_light(bulb_id, &bulb).unwrap();
            }
            "sun" => settings.sun_direction.x += 0.2,
            "material" => {
                let gone = with(&chalk(), |it| (it.alpha_mode, it.opacity) = (AlphaMode::Mask, 0.2));
                stage.renderer.set_material(material, &gone).unwrap();
            }
            "sides" => stage.renderer.set_material(leaf, &with(&chalk(), |it| it.double_sided = false)).unwrap(),
            "crowd" => (0..5000).for_each(|index| {
                _ = stage.place(square, level([f64::from(index % 70) * 0.02, 0.5, f64::from(index / 70) * 0.02], 0.01))
            }),
            "camera" => camera.position += DVec3::new(0.3, 0.0, -0.4),
            _ => {}
        }
        let (ShadowStats { cached_pages: cached, drawn_pages: drawn, .. }, [kept, fresh]) =
            stage.cached_and_fresh(&camera, &settings);
        // From another eye, rounding moves a few texels across an edge.
        let (wrong, changed) = (differences(&kept, &fresh), differences(&last, &fresh));
        assert!(wrong <= if change == "camera" { 20 } else { 0 }, "{wrong} pixels after '{change}'");
        let is_thrifty = match change {
            "rest" | "same move" => drawn == 0 && changed == 0,
            "camera" => cached > 2 * drawn,
            "material" | "sides" | "crowd" => drawn > 0 && changed > 50,
            _ => drawn > 0 && cached > drawn / 2 && changed > 50,
        };
        assert!(is_thrifty, "{drawn} drawn, {cached} cached and {changed} pixels changed after '{change}'");
        last = fresh;
    }

    // Jitter soon asks for nothing new, and the view of pages then has no red.
    settings.anti_aliasing = AntiAliasing::Temporal;
    for frame in 0..20 {
        stage.live_pixels(&camera, &settings);
        assert!(frame < 16 || stage.stats().shadows.drawn_pages == 0);
    }
    settings.show = Show::ShadowPages;
    let reds = |pixels: Vec<Vec4>| pixels.iter().filter(|pixel| pixel.x > pixel.y).count();
    assert_eq!(reds(stage.live_pixels(&camera, &settings)), 0);
    assert!(reds(stage.live_pixels(&camera, &with(&settings, |it| it.sun_direction.z += 0.1))) > 30_000);
    stage.close();
}

#[test]
fn a_caster_out_of_sight_streams_in_and_its_pages_are_drawn_again() {
    let shape = baked(&sphere(100, 0.08));
    let [resident, streamed] = [true, false].map(|is_resident| {
        let (mut stage, _) = Stage::with_floor(4.0);
        let material = stage.renderer.add_material(&chalk()).unwrap();
        let add = if is_resident { grainwork::Renderer::add_resident_mesh } else { grainwork::Renderer::add_mesh };
        let mesh = add(&mut stage.renderer, &shape, &[material]).unwrap();
        stage.renderer.add_instance(&Instance::new(mesh, at([-4.0, 4.0, 0.0], 1.0))).unwrap();
        let settings = with(&day(), |it| (it.sun_direction, it.sun_size) = (Vec3::new(-1.0, 1.0, 0.0), 0.01));
        let pictures = [stage.live_pixels(&from_above(4.0), &settings), stage.pixels(&from_above(4.0), &settings)];
        stage.live_pixels(&from_above(4.0), &settings);
        assert_eq!(stage.stats().shadows.drawn_pages, 0);
        stage.close();
        pictures
    });
    assert!(differences(&streamed[0], &resident[1]) > 500);
    assert_eq!(differences(&streamed[1], &resident[1]), 0);
}

#[test]
fn a_full_pool_or_a_full_list_gives_coarser_shadows_and_never_none() {
    let (mut stage, _) = Stage::with_floor(3.0);
    let ball = stage.add_mesh(&baked(&sphere(60, 0.0)), &chalk());
    stage.place_casting(ball, at([0.0, 1.5, 0.0], 0.9), Casting::Only);
    stage.renderer.add_light(&lamp(LightKind::Spot, [0.0, 6.0, 0.0])).unwrap();
    let (camera, fine) = (
        from_above(4.0),
        with(&night(256, 256), |it| (it.sun_color, it.sun_direction, it.shadow_texel) = (Vec3::ONE, Vec3::Y, 0.25)),
    );
    let mut coarsenings = Vec::new();
    for (pages, list_limit) in [(512, u32::MAX), (100, u32::MAX), (24, u32::MAX), (0, u32::MAX), (512, 8)] {
        // Already in the very first frame. The ball's radius is 0.9, and the coarsest texels are 0.25 wide.
        let pixels = stage
            .live_pixels(&camera, &with(&fine, |it| (it.shadow_pool, it.list_limit) = (Some(pages << 16), list_limit)));
        let stats = stage.stats();
        for (index, pixel) in pixels.iter().enumerate() {
            let from_middle = ((index % 256) as f32 - 127.5).hypot((index / 256) as f32 - 127.5) / 64.0;
            assert!(
                if from_middle < 0.3 { pixel.x == 0.0 } else { from_middle < 1.7 || pixel.x > 1.0 },
                "{pixel} at {from_middle} with {pages} pages"
            );
        }
        assert!(
            stats.shadows.pool_bytes <= pages.max(5) << 16 && (stats.geometry.overflows > 0) == (list_limit == 8),
            "{stats:?}"
        );
        coarsenings.push(stats.shadows.coarsening);
    }
    assert!(coarsenings[1] > 0 && coarsenings[1..4].is_sorted() && coarsenings[3] > coarsenings[1], "{coarsenings:?}");
    // A new sun has every page drawn, so the view of pages is red, whichever map a pixel falls back on.
    for pages in [100, 24] {
        let turned = with(&fine, |it| {
            (it.shadow_pool, it.show, it.sun_direction.x) = (Some(pages << 16), Show::ShadowPages, 1.0 / pages as f32)
        });
        assert_eq!(stage.live_pixels(&camera, &turned).iter().filter(|pixel| pixel.x <= pixel.y).count(), 0);
    }
    // With room, the pool grows until nothing is coarser.
    stage.pixels(&camera, &fine);
    assert_eq!(stage.stats().shadows.coarsening, 0);
    stage.close();
}

#[test]
fn lights_past_the_limit_are_counted_and_still_shine() {
    let (mut stage, square) = Stage::with_floor(5.0);
    stage.place_casting(square, level([0.0, 0.5, 0.0], 6.0), Casting::Only);
    for index in 0..36 {
        let position = [f64::from(index % 6) - 2.5, 1.0, f64::from(index / 6) - 2.5];
        stage.renderer.add_light(&with(&lamp(LightKind::Point, position), |it| it.range = Some(1.2))).unwrap();
    }
    let pixels = stage.pixels(&from_above(6.0), &night(96, 96));
    let ShadowStats { lights, lights_left_out, pending_pages, .. } = stage.stats().shadows;
    assert_eq!((lights as usize, lights_left_out, pending_pages), (MAX_SHADOWED_LIGHTS, 4, 0));
    // The corners are the farthest from the camera.
    let lit = Vec::from_iter((0..36).filter(|index| pixels[(index / 6 * 16 + 8) * 96 + index % 6 * 16 + 8].x > 0.0));
    assert_eq!(lit, [0, 5, 30, 35]);
    // Tiles leave out the same ones.
    let tiled = stage.pixels(&from_above(6.0), &with(&night(96, 96), |it| it.tile_side = 80));
    assert!(tiled.iter().zip(&pixels).all(|(tiled, whole)| tiled.abs_diff_eq(*whole, 1e-3)));
    assert_eq!(stage.stats().shadows.lights_left_out, 4);
    stage.close();
}
