//! The sixteen layers of the ground, and the sets of textures that they share with the road and the rocks.

use grainwork::glam::Vec3;
use grainwork::{HexTiling, LandscapeLayer, Mask, MaskSource, UNPAINTED, Variation};

use super::cover::{Cover, TREE_LINE};
use super::grid::Grid;
use crate::demo::props::{Look, Set, detail, with};
use crate::demo::swatch::ground::{COBBLES, CRAG, DIRT, SCREE, SNOW};
use crate::demo::swatch::growth::{LITTER, STRAW, TURF};
use crate::demo::swatch::nature::{GRAIN, GRAVEL, MOSS};

pub struct Looks {
    pub cobbles: Look,
    pub crag: Look,
    pub dirt: Look,
    pub grain: Look,
    pub moss: Look,
    gravel: Look,
    litter: Look,
    scree: Look,
    snow: Look,
    straw: Look,
    turf: Look,
}

impl Looks {
    pub fn new(set: &mut Set) -> Self {
        let [cobbles, crag, dirt, grain, moss, gravel, litter, scree, snow, straw, turf] =
            [COBBLES, CRAG, DIRT, GRAIN, MOSS, GRAVEL, LITTER, SCREE, SNOW, STRAW, TURF]
                .map(|swatch| with(&set.look(swatch), |it| it.specular = 0.4));
        Self { cobbles, crag, dirt, grain, moss, gravel, litter, scree, snow, straw, turf }
    }
}

fn rising(source: MaskSource<()>, threshold: f32, falloff: f32) -> Mask<()> {
    with(&Mask::new(source), |it| (it.threshold, it.falloff) = (threshold, falloff))
}

fn patches(size: f32, threshold: f32, seed: u32) -> Mask<()> {
    rising(MaskSource::Noise { size, seed }, threshold, 0.45)
}

fn above(height: f32) -> Mask<()> {
    rising(MaskSource::Height, height, 300.0)
}

fn flatter_than(degrees: f32) -> Mask<()> {
    rising(MaskSource::Direction(Vec3::Y), degrees.to_radians().cos(), 0.12)
}

fn steeper_than(degrees: f32) -> Mask<()> {
    with(&flatter_than(degrees), |it| it.invert = true)
}

/// From the lowest up.
pub fn layers(set: &mut Set, looks: &Looks, cover: &Cover) -> Vec<LandscapeLayer<usize>> {
    let Looks { crag, dirt, moss, gravel, litter, scree, snow, straw, turf, .. } = looks;
    let mut layer = |name: &str, look: &Look, tint: [f32; 3], size: f32, masks: Vec<Mask<()>>, share: Option<&Grid>| {
        let look = with(look, |it| {
            (it.base_color, it.hex_tiling) = (tint.into(), Some(HexTiling::default()));
            // Maps this large would be blurred at the feet, and too even from afar.
            if size > 10.0 {
                it.detail = detail(&looks.grain, size.round());
                it.variation = Some(with(&Variation::default(), |it| (it.size, it.color) = (5.0 * size, 0.35)));
            }
        });
        // Up to `UNPAINTED`, weights scale a layer's masks.
        let full = f32::from(if masks.is_empty() { u8::MAX } else { UNPAINTED });
        let weights = share.map(|share| share.to_raster(|share| (share * full).round() as u8));
        with(&LandscapeLayer::new(set.material(name, look), masks), |it| (it.size, it.weights) = (size, weights))
    };
    let plain = [1.0; 3];
    vec![
        layer("meadow", turf, plain, 1.5, vec![], None),
        layer("lush grass", turf, [0.68, 0.85, 0.7], 1.9, vec![patches(70.0, 0.55, 1)], None),
        layer("dry grass", straw, plain, 1.6, vec![patches(7.0, 0.55, 2), patches(160.0, 0.4, 3)], None),
        layer("alpine turf", straw, [0.75, 0.8, 0.65], 2.3, vec![above(TREE_LINE)], None),
        layer("moss", moss, plain, 1.1, vec![patches(3.0, 0.8, 4)], None),
        layer("bare earth", dirt, [0.75, 0.7, 0.65], 2.0, vec![patches(4.5, 0.82, 5)], None),
        layer("forest floor", litter, [0.6, 0.7, 0.6], 1.6, vec![], Some(&cover.woods)),
        layer("forest moss", moss, [0.45, 0.62, 0.55], 1.4, vec![patches(5.0, 0.35, 6)], Some(&cover.woods)),
        layer("fell field", scree, [0.7, 0.68, 0.62], 7.0, vec![above(TREE_LINE + 280.0)], None),
        layer("gravel", gravel, plain, 2.0, vec![], Some(&cover.washes)),
        layer("scree", scree, plain, 3.5, vec![], Some(&cover.scree)),
        layer("slabs", crag, [0.85, 0.85, 0.8], 14.0, vec![steeper_than(45.0)], None),
        layer("grey cliff", crag, [0.72, 0.74, 0.8], 55.0, vec![steeper_than(53.0)], None),
        layer("ochre cliff", crag, [1.0, 0.88, 0.74], 90.0, vec![steeper_than(53.0), patches(420.0, 0.55, 7)], None),
        layer("firn", snow, [0.84, 0.87, 0.9], 4.0, vec![], Some(&cover.firn)),
        layer("snow", snow, plain, 8.0, vec![flatter_than(56.0)], Some(&cover.snow)),
    ]
}
