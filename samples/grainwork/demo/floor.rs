//! A floor of damaged metal panels: parallax, displaced edges, rust that is blended by height, scratches, and decals.

use grainwork::glam::{DQuat, DVec3, IVec3, Vec3};
use grainwork::{Decal, DecalMode, Displacement, MaskSource, Material, Model, Parallax, Variation};

use super::carving::scatter;
use super::props::{Set, block, by_height, detail, lump, mask, sheet, tiled, triplanar, with};
use super::swatch::marks::{HOLES, SPILLS, STRIPES};
use super::swatch::metal::{PANELS, RUST, SCRATCHES};

const SIDE: f32 = 48.0;

pub fn floor(texels: f32) -> Model {
    let mut set = Set::new(texels);
    let [panels, rust, scratches, holes, spills, stripes] =
        [PANELS, RUST, SCRATCHES, HOLES, SPILLS, STRIPES].map(|swatch| set.look(swatch));

    let patches = |threshold: f32| vec![mask(MaskSource::Noise { size: 1.1, seed: 3 }, threshold, 1.0)];
    let deck = with(&tiled(&panels, SIDE / 2.0), |it| {
        it.layers = vec![with(&by_height(&tiled(&rust, SIDE / 1.5), patches(0.66)), |it| it.blend_width = 0.2)];
        it.parallax = Some(with(&Parallax::default(), |it| {
            (it.scale, it.self_shadow, it.depth_offset, it.fade) = (PANELS.depth, true, true, [8.0, 16.0]);
        }));
        (it.detail, it.variation) =
            (detail(&scratches, SIDE * 1.3), Some(with(&Variation::default(), |it| it.size = 3.0)));
    });
    // Parallax cannot change an outline, so the steps at the deck's edges are displaced.
    let step = with(&tiled(&deck, 1.0), |it| {
        it.displacement =
            Some(with(&Displacement::default(), |it| (it.magnitude, it.middle) = (2.0 * PANELS.depth, 0.8)));
        it.layers[0].material = tiled(&rust, 2.0 / 1.5);
        (it.parallax, it.detail) = (None, detail(&scratches, 2.6));
    });
    let step = set.material("rusty steps", step);
    for (position, reach) in [([-1.0, -0.7, -3.5], [2.0, 1.0, 1.0]), ([-1.6, -0.85, 0.3], [0.5, 1.0, 1.0])] {
        set.place(block(reach.into(), 2.0), step, position.into());
    }
    let deck = set.material("rusty panels", deck);
    set.place(sheet(SIDE, SIDE), deck, DVec3::ZERO);

    // The crates stand in the boxes of decals, and take none.
    let painted = with(&Material::default(), |it| (it.base_color, it.roughness) = (Vec3::new(0.45, 0.4, 0.27), 0.4));
    let painted = with(&triplanar(&painted, 1.0), |it| {
        (it.layers, it.detail) = (
            vec![by_height(&triplanar(&rust, 0.8), vec![mask(MaskSource::Noise { size: 0.3, seed: 5 }, 0.6, 1.3)])],
            detail(&scratches, 1.3),
        );
    });
    let painted = set.material("painted steel", painted);
    for (position, reach) in [([-1.5, 0.35, -1.55], 0.35), ([1.7, 0.25, -2.1], 0.25), ([2.3, 0.45, -3.2], 0.45)] {
        let instance = set.place(lump(Vec3::splat(reach), 0.03, 0.002), painted, position.into());
        set.model.instances[instance].receives_decals = false;
    }

    let hole = set.decal_kind("bullet hole", holes.clone(), 0.17, |it| it.order = 2);
    let dent =
        set.decal_kind("dent", with(&holes, |it| it.occlusion_map = None), 0.4, |it| it.mode = DecalMode::Normal);
    let oil = set.decal_kind("oil", spills.clone(), 1.1, |it| (it.mode, it.order) = (DecalMode::Stain, 1));
    let glowing = with(&spills, |it| it.emissive = Vec3::new(0.01, 0.22, 0.06));
    let coolant = set.decal_kind("coolant", glowing, 0.7, |it| it.order = 1);
    // One that a click leaves spreads, and dries up.
    let left = &mut set.model.decal_kinds.last_mut().expect("it has just been added").decal;
    (left.spread, left.lifetime, left.fade_out) = (1.5, 12.0, 4.0);

    let mut band =
        Decal::new(set.material("stripes", stripes), DVec3::ZERO, DQuat::IDENTITY, Vec3::new(1.0, 0.25, 0.4));
    band.changes.normal = false;
    (-12..12).for_each(|x| set.stamp(band, DVec3::new(f64::from(x) + 0.5, 0.0, -1.25), Vec3::Y));
    let strewn = |index: i32, middle: [f64; 2], reach: [f64; 2]| {
        let [x, z] =
            [0, 1].map(|axis| middle[axis] + reach[axis] * f64::from(scatter(IVec3::new(index, axis as i32, 9))));
        DVec3::new(x, 0.0, z)
    };
    (0..16).for_each(|index| set.stamp(hole, strewn(index, [0.5, -0.1], [0.9, 0.7]), Vec3::Y));
    (16..60).for_each(|index| set.stamp(dent, strewn(index, [0.0, -2.0], [4.0, 3.5]), Vec3::Y));
    (60..72).for_each(|index| set.stamp(oil, strewn(index, [0.0, -3.0], [5.0, 4.0]), Vec3::Y));
    set.stamp(oil, DVec3::new(-0.55, 0.0, 0.45), Vec3::Y);
    set.stamp(coolant, DVec3::new(-1.1, 0.0, -0.95), Vec3::Y);

    set.model.settings.sun_direction = Vec3::new(-0.8, 0.6, -0.1);
    set.seen_from(DVec3::new(0.8, 1.6, 2.2), DVec3::new(0.0, 0.05, -0.55), 42.0)
}
