//! Each surface technique on the right of its plain version, on a table of labelled pairs.

use font8x8::legacy::BASIC_LEGACY;
use grainwork::glam::{DVec3, IVec3, UVec2, Vec3};
use grainwork::{
    Dab, DecalMode, Filter, HexTiling, ImageSource, Layer, Map, MaskSource, Material, Mesh, Model, ModelPaint,
    ModelTexture, Parallax, ParallaxMode, Texture, TextureUsage, Variation,
};

use super::carving::scatter;
use super::props::{Look, Set, by_height, detail, lump, mask, sheet, tiled, triplanar, with};
use super::swatch::marks::{HOLES, SPILLS};
use super::swatch::metal::PANELS;
use super::swatch::nature::{GRAIN, MOSS, STONE};

const COLUMNS: usize = 4;
/// From one pair to the next, and from a pair's middle to each of its two.
const PITCH: DVec3 = DVec3::new(2.25, 0.0, 1.85);
const APART: DVec3 = DVec3::new(0.52, 0.0, 0.0);
const LETTER: f32 = 0.085;

struct Table {
    set: Set,
    pairs: usize,
}

impl Table {
    /// Returns the instance that has the technique, and where it lies.
    fn pair(&mut self, name: &str, mesh: &Mesh, plain: &Look, change: impl FnOnce(&mut Look)) -> (usize, DVec3) {
        let cell = DVec3::new((self.pairs % COLUMNS) as f64 - 1.5, 0.0, (self.pairs / COLUMNS) as f64 - 1.0);
        let middle = cell * PITCH + DVec3::Y * 0.002;
        self.pairs += 1;
        self.label(name, middle + DVec3::Z * 0.62);
        let without = self.set.material(&format!("{name}, without"), plain.clone());
        self.set.place(mesh.clone(), without, middle - APART);
        let material = self.set.material(name, with(plain, change));
        self.set.model.materials[material].parent = Some(without);
        (self.set.place(mesh.clone(), material, middle + APART), middle + APART)
    }

    fn label(&mut self, text: &str, position: DVec3) {
        let size = UVec2::new(8 * text.len() as u32, 8);
        let ink = |index: u32| {
            let (x, y) = (index % size.x, index / size.x);
            let row = BASIC_LEGACY[usize::from(text.as_bytes()[x as usize / 8])][y as usize];
            [if row >> (x % 8) & 1 == 1 { 255 } else { 56 }; 4]
        };
        let image = ImageSource::Rgba8(size, (0..size.element_product()).map(ink).collect());
        let textures = &mut self.set.model.textures;
        textures.push(ModelTexture::new(text, Texture::new(image, TextureUsage::Color)));
        let map = with(&Map::new(textures.len() - 1), |it| it.magnify = Filter::Nearest);
        let material = self.set.material(
            &format!("{text}, label"),
            with(&slate(), |it| (it.base_color, it.base_color_map) = (Vec3::ONE, Some(map))),
        );
        self.set.place(sheet(LETTER * text.len() as f32, 1.5 * LETTER), material, position);
    }
}

fn slate() -> Look {
    with(&Material::default(), |it| (it.base_color, it.roughness) = (Vec3::splat(0.04), 0.9))
}

pub fn materials(texels: f32) -> Model {
    let mut set = Set::new(texels);
    let [stone, moss, grain, panels, holes, spills] =
        [STONE, MOSS, GRAIN, PANELS, HOLES, SPILLS].map(|swatch| set.look(swatch));
    let top = set.material("table", slate());
    set.place(sheet(60.0, 60.0), top, DVec3::ZERO);
    let mut table = Table { set, pairs: 0 };
    let (tile, cobbles) = (sheet(1.0, 1.0), tiled(&stone, 0.6));
    let boulder = with(&lump(Vec3::new(0.4, 0.3, 0.36), 0.22, 0.06), |mesh| {
        mesh.positions.iter_mut().for_each(|at| at.y += 0.22)
    });

    table.pair("Triplanar", &boulder, &stone, |it| *it = triplanar(it, 1.0));
    let snow = with(&Material::default(), |it| it.base_color = Vec3::splat(0.85));
    table.pair("Snow, by direction", &boulder, &triplanar(&stone, 1.0), |it| {
        it.layers = vec![by_height(&snow, vec![mask(MaskSource::Direction(Vec3::Y), 0.85, 1.0)])];
    });
    table.pair("Hex tiling", &tile, &tiled(&stone, 4.0), |it| it.hex_tiling = Some(HexTiling::default()));
    table.pair("Macro variation", &tile, &tiled(&moss, 5.0), |it| {
        it.variation = Some(with(&Variation::default(), |it| (it.size, it.color) = (0.25, 0.7)));
    });

    let patches = vec![mask(MaskSource::Noise { size: 0.3, seed: 4 }, 0.45, 0.8)];
    table.pair("Lerp, by noise", &tile, &cobbles, |it| it.layers = vec![Layer::new(moss.clone(), patches.clone())]);
    table.pair("Height blend", &tile, &cobbles, |it| it.layers = vec![by_height(&moss, patches.clone())]);
    let (painted, _) = table.pair("Paint", &tile, &cobbles, |it| {
        it.layers = vec![with(&by_height(&moss, Vec::new()), |it| it.amount = 0.0)];
    });
    let stroke = (0..=24).map(|step| f64::from(step) / 12.0 - 1.0);
    let dabs = stroke.map(|along| Dab::new(0, DVec3::new(0.36 * along, 0.0, 0.26 * (4.0 * along).sin()), 0.15));
    table.set.model.paint.push(ModelPaint::new(painted, dabs.map(|dab| with(&dab, |it| it.strength = 0.6)).collect()));
    let (_, marked) = table.pair("Decals", &tile, &with(&tiled(&panels, 0.5), |it| it.metallic = 0.3), |_| {});
    let hole = table.set.decal_kind("bullet hole", holes, 0.2, |it| it.order = 1);
    let oil = table.set.decal_kind("oil", spills, 0.7, |it| it.mode = DecalMode::Stain);
    table.set.stamp(oil, marked + DVec3::new(0.1, 0.0, 0.1), Vec3::Y);
    for index in 0..7 {
        let [x, z] = [0, 1].map(|axis| 0.36 * f64::from(scatter(IVec3::new(index, axis, 2))));
        table.set.stamp(hole, marked + DVec3::new(x, 0.0, z), Vec3::Y);
    }

    table
        .pair("Normal map", &tile, &with(&cobbles, |it| it.normal_map = None), |it| it.normal_map = cobbles.normal_map);
    table.pair("Detail", &tile, &tiled(&stone, 0.15), |it| {
        it.detail = detail(&grain, 1.0).map(|it| with(&it, |it| it.fade = [40.0, 80.0]))
    });
    let relief = |mode: ParallaxMode, scale: f32| {
        Some(with(&Parallax::default(), |it| {
            (it.mode, it.scale, it.self_shadow) = (mode, scale, mode == ParallaxMode::Occlusion)
        }))
    };
    table.pair("Parallax offset", &tile, &cobbles, |it| it.parallax = relief(ParallaxMode::Offset, 0.06));
    table.pair("Parallax occlusion", &tile, &cobbles, |it| it.parallax = relief(ParallaxMode::Occlusion, 0.08));

    table.set.model.settings.sun_direction = Vec3::new(0.8, 0.6, 0.25);
    table.set.model.settings.exposure = 0.4;
    table.set.seen_from(DVec3::new(0.0, 17.0, 15.0), DVec3::new(0.0, 0.0, 0.05), 14.0)
}
