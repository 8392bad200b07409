//! A mossy stone wall: triplanar parallax under a layer that is blended by height, with detail and decals.

use grainwork::glam::{DVec3, IVec3, Vec3};
use grainwork::{Combine, DecalMode, HexTiling, MaskSource, Model, Parallax, Variation};

use super::carving::scatter;
use super::props::{Set, by_height, detail, lump, mask, sheet, tiled, triplanar, with};
use super::swatch::marks::{HOLES, LICHEN, STREAKS};
use super::swatch::nature::{GRAIN, GRAVEL, MOSS, STONE};

pub fn wall(texels: f32) -> Model {
    let mut set = Set::new(texels);
    let [stone, moss, gravel, grain, lichen, streaks, holes] =
        [STONE, MOSS, GRAVEL, GRAIN, LICHEN, STREAKS, HOLES].map(|swatch| set.look(swatch));

    // Moss grows on top, near the ground, and in patches; and there first in the joints.
    let added = |mask| with(&mask, |it: &mut grainwork::Mask<usize>| it.combine = Combine::Add);
    let damp = vec![
        with(&mask(MaskSource::Height, 0.05, 1.5), |it| it.invert = true),
        added(mask(MaskSource::Direction(Vec3::Y), 0.75, 1.3)),
        added(mask(MaskSource::Noise { size: 0.9, seed: 1 }, 0.78, 0.9)),
    ];
    let masonry = with(&triplanar(&stone, 0.5), |it| {
        it.layers = vec![by_height(&triplanar(&moss, 0.9), damp)];
        it.parallax = Some(with(&Parallax::default(), |it| {
            (it.scale, it.self_shadow, it.depth_offset, it.fade) = (STONE.depth, true, true, [15.0, 30.0]);
        }));
        it.detail = detail(&grain, 7.0);
        it.variation = Some(with(&Variation::default(), |it| it.size = 2.0));
    });
    let masonry = set.material("mossy stone", masonry);
    let blocks = [
        ([0.0, 0.9, 0.0], [3.6, 1.3, 0.35]),
        ([2.0, 1.1, 0.25], [0.5, 1.6, 0.6]),
        ([-1.9, 1.1, 0.25], [0.5, 1.6, 0.6]),
        ([0.05, 0.0, 0.5], [1.6, 0.42, 0.35]),
        ([-6.0, 0.3, 0.0], [2.6, 1.0, 0.35]),
    ];
    for (middle, reach) in blocks {
        set.place(lump(reach.into(), 0.12, 0.035), masonry, middle.into());
    }

    let honeycomb = Some(HexTiling::default());
    let ground = with(&tiled(&gravel, 40.0), |it| {
        let moss = with(&tiled(&moss, 60.0), |it| it.hex_tiling = honeycomb);
        it.layers = vec![by_height(&moss, vec![mask(MaskSource::Noise { size: 0.8, seed: 2 }, 0.6, 1.1)])];
        (it.hex_tiling, it.detail, it.variation) = (honeycomb, detail(&grain, 260.0), Some(Variation::default()));
    });
    let ground = set.material("mossy gravel", ground);
    set.place(sheet(80.0, 80.0), ground, DVec3::ZERO);

    let lichen = set.decal_kind("lichen", lichen, 0.17, |it| (it.order, it.opacity) = (1, 0.85));
    let streaks = set.decal_kind("damp", streaks, 1.4, |it| {
        (it.mode, it.random_turn, it.changes.normal) = (DecalMode::Stain, 0.0, false);
    });
    set.decal_kind("dent", with(&holes, |it| it.occlusion_map = None), 0.25, |it| it.mode = DecalMode::Normal);
    let on_the_wall = |x: f64, y: f64| DVec3::new(x, y, if (1.45..2.45).contains(&x.abs()) { 0.85 } else { 0.35 });
    for index in 0..48 {
        let [x, y] = [0, 1].map(|axis| f64::from(scatter(IVec3::new(index, axis, 5))));
        set.stamp(lichen, on_the_wall(3.3 * x, 1.4 + 0.7 * y), Vec3::Z);
    }
    [-2.9, -0.7, 0.8, 2.0].into_iter().for_each(|x| set.stamp(streaks, on_the_wall(x, 1.6), Vec3::Z));

    set.model.settings.sun_direction = Vec3::new(-0.7, 0.5, 0.55);
    set.seen_from(DVec3::new(1.6, 1.6, 4.9), DVec3::new(-0.35, 1.15, 0.4), 42.0)
}
