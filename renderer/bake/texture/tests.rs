//! Compares pages, decoded by `bcdec_rs`, with the images that they were baked from.

use glam::{IVec2, UVec2, Vec3, uvec2};

use super::{NormalVariance, Recipe, bake_image};
use crate::pack::{PageAddress, PageFormat, Store, StoredImage};
use crate::rows::{Rows, Texels};
use crate::{Alpha, BakedTexture, Paging, Result, TextureUsage};

type Paint = fn(u32, u32) -> [u8; 4];

/// An image whose texels are worked out as they are read.
struct Painted {
    size: UVec2,
    next_row: u32,
    paint: Box<dyn Fn(Vec<UVec2>) -> Texels + Send>,
}

impl Rows for Painted {
    fn is_grey(&self) -> bool {
        false
    }

    fn size(&self) -> UVec2 {
        self.size
    }

    fn working_bytes(&self) -> u64 {
        0
    }

    fn read(&mut self, count: u32) -> Result<Texels> {
        let rows = self.next_row..self.next_row + count;
        self.next_row = rows.end;
        assert!(rows.end <= self.size.y);
        Ok((self.paint)(rows.flat_map(|y| (0..self.size.x).map(move |x| uvec2(x, y))).collect()))
    }
}

fn painted<T: 'static>(
    size: UVec2,
    kind: fn(Vec<T>) -> Texels,
    paint: impl Fn(u32, u32) -> T + Send + 'static,
) -> Painted {
    Painted { size, next_row: 0, paint: Box::new(move |all| kind(all.iter().map(|at| paint(at.x, at.y)).collect())) }
}

fn recipe(usage: TextureUsage) -> Recipe {
    Recipe { usage, channel: 0, alpha: Alpha::Ignored, paging: Paging::default() }
}

fn bake_rows(open: impl Fn() -> Painted, recipe: Recipe, variance: Option<&NormalVariance>) -> BakedTexture {
    let layout = recipe.layout(open().size);
    let (mut bytes, mut written) = (vec![0; layout.stored_bytes() as usize], 0);
    let mut sink = |offset: u64, pages: &[u8]| {
        bytes[offset as usize..][..pages.len()].copy_from_slice(pages);
        written += pages.len();
        Ok(())
    };
    bake_image(&|| Ok(Box::new(open())), layout.tile.size, &recipe, variance, &|_| {}, &mut sink).unwrap();
    assert_eq!(written, bytes.len());
    let image = StoredImage { layout, store: Store::new("memory", bytes), offset: 0, name: "image".into() };
    BakedTexture::of_stored(recipe.usage, vec![(None, image)])
}

fn bake(size: UVec2, recipe: Recipe, paint: Paint) -> BakedTexture {
    bake_rows(|| painted(size, Texels::Bytes, paint), recipe, None)
}

/// Each texel of a page, with its place in the level. Heights have 16 bits, and the others 8.
fn decode_page(texture: &BakedTexture, page: PageAddress) -> Vec<(IVec2, [i32; 4])> {
    let (extent, bytes) = texture.page_bytes(0, page.level, page.position).unwrap();
    assert_eq!(bytes.len() as u64, texture.format().bytes(extent));
    let corner = texture.tiles()[0].layout.corner_of(page);
    let place = |index: usize, width: u32| uvec2(index as u32 % width, index as u32 / width).as_ivec2();
    if texture.format() == PageFormat::R16 {
        let heights = bytes.as_chunks().0.iter().map(|&pair| [u16::from_le_bytes(pair).into(), 0, 0, 0]);
        return heights.enumerate().map(|(index, texel)| (corner + place(index, extent.x), texel)).collect();
    }
    let mut texels = Vec::new();
    for (index, block) in bytes.chunks(texture.format().bytes(UVec2::splat(4)) as usize).enumerate() {
        let mut decoded = [0; 64];
        let channels = match texture.format() {
            PageFormat::Bc7 => (bcdec_rs::bc7(block, &mut decoded, 16), 4).1,
            PageFormat::Bc5 => (bcdec_rs::bc5(block, &mut decoded, 8, false), 2).1,
            _ => (bcdec_rs::bc4(block, &mut decoded, 4, false), 1).1,
        };
        texels.extend(decoded.chunks(channels).take(16).enumerate().map(|(inside, texel)| {
            let texel = std::array::from_fn(|channel| texel.get(channel).map_or(0, |&value| value.into()));
            (corner + place(index, extent.x / 4) * 4 + place(inside, 4), texel)
        }));
    }
    texels
}

fn pages_of(texture: &BakedTexture, level: u32) -> impl Iterator<Item = PageAddress> {
    texture.tiles()[0].layout.pages_from(level).take_while(move |page| page.level == level)
}

/// The size of a level, and the interiors of its pages put together.
fn decode_level(texture: &BakedTexture, level: u32) -> (UVec2, Vec<[i32; 4]>) {
    let (size, page_size) = ((texture.size() >> level).max(UVec2::ONE), texture.paging().size);
    let mut texels = vec![[-1; 4]; size.element_product() as usize];
    for page in pages_of(texture, level) {
        for (at, texel) in decode_page(texture, page).into_iter().map(|(at, texel)| (at.as_uvec2(), texel)) {
            if at.cmplt(size).all() && at / page_size == page.position {
                texels[(at.y * size.x + at.x) as usize] = texel;
            }
        }
    }
    (size, texels)
}

fn assert_level(texture: &BakedTexture, level: u32, wanted: &[i32], tolerance: i32) {
    for texel in decode_level(texture, level).1 {
        let is_close = texel.iter().zip(wanted).all(|(value, wanted)| (value - wanted).abs() <= tolerance);
        assert!(is_close, "level {level} has {texel:?}, not {wanted:?}");
    }
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    let mixed = (x.wrapping_mul(0x9e37_79b9) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_add(77);
    (mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35).to_be_bytes()
}

#[test]
fn every_texel_of_every_page_is_the_area_mean_of_the_wrapped_level_before() {
    let height = |x: u32, y: u32| u16::from_le_bytes([noise(x, y)[0], noise(x, y)[1]]);
    // The tall ones take several bands, and the wide one takes bands shorter than its border.
    let cases = [(1, 1, 4), (3, 5, 16), (129, 2101, 8), (258, 2050, 4), (1, 1300, 4), (131, 1, 4), (70_001, 23, 16)];
    for (width, rows, border) in cases {
        let paging = Paging::new(if border == 8 { 256 } else { 128 }, border).unwrap();
        let open = || painted(uvec2(width, rows), Texels::Words, move |x, y| [0, 0, height(x, y), 0]);
        let texture = bake_rows(open, Recipe { channel: 2, paging, ..recipe(TextureUsage::Height) }, None);
        let mut size = uvec2(width, rows);
        let mut exact: Vec<f64> = (0..width * rows).map(|index| height(index % width, index / width).into()).collect();
        for level in 0..texture.level_count() {
            for (at, texel) in pages_of(&texture, level).flat_map(|page| decode_page(&texture, page)) {
                let at = at.rem_euclid(size.as_ivec2()).as_uvec2();
                let miss = f64::from(texel[0]) - exact[(at.y * size.x + at.x) as usize];
                assert!(miss.abs() < 0.55, "{width} x {rows}, level {level}, {at}: {miss}");
            }
            let next = (size / 2).max(UVec2::ONE);
            let overlaps = |index: u32, axis: usize| {
                let scale = f64::from(size[axis]) / f64::from(next[axis]);
                let (from, to) = (f64::from(index) * scale, f64::from(index + 1) * scale);
                let share = move |texel: u32| (to.min(f64::from(texel + 1)) - from.max(texel.into())) / scale;
                (from as u32..(to.ceil() as u32).min(size[axis])).map(move |texel| (texel, share(texel)))
            };
            let mean = |index: u32| {
                let row = |y: u32| {
                    overlaps(index % next.x, 0).map(|(x, share)| exact[(y * size.x + x) as usize] * share).sum::<f64>()
                };
                overlaps(index / next.x, 1).map(|(y, share)| row(y) * share).sum()
            };
            (exact, size) = ((0..next.element_product()).map(mean).collect(), next);
        }
    }
}

#[test]
fn a_compressed_border_is_its_neighbour_exactly_for_any_number_of_threads() {
    for usage in [TextureUsage::Color, TextureUsage::Normal, TextureUsage::Mask] {
        let [texture, again] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| bake(uvec2(1088, 144), recipe(usage), noise))
        });
        for level in 0..3 {
            let (size, interior) = decode_level(&texture, level);
            for page in pages_of(&texture, level) {
                assert!(texture.page(0, page).unwrap() == again.page(0, page).unwrap());
                for (at, texel) in decode_page(&texture, page) {
                    let at = at.rem_euclid(size.as_ivec2()).as_uvec2();
                    assert_eq!(texel, interior[(at.y * size.x + at.x) as usize], "{usage}, level {level}, {at}");
                }
            }
        }
    }
}

#[test]
fn flat_colours_come_back_and_ignored_alpha_is_opaque() {
    for (value, usage) in (0..=255).flat_map(|value| [(value, TextureUsage::Color), (value, TextureUsage::Data)]) {
        let color = [value, 255 - value, noise(value.into(), 0)[0], value / 2];
        let texture = bake_rows(|| painted(uvec2(7, 3), Texels::Bytes, move |_, _| color), recipe(usage), None);
        (0..3).for_each(|level| assert_level(&texture, level, &[color[0], color[1], color[2], 255].map(i32::from), 1));
    }
    let (_, texels) = decode_level(&bake(uvec2(64, 64), recipe(TextureUsage::Color), noise), 1);
    assert_eq!(texels.iter().map(|texel| texel[3]).min(), Some(255));
}

#[test]
fn colours_average_in_linear_light_and_data_as_it_is() {
    let checker: Paint = |x, y| [if (x + y) % 2 == 0 { 255 } else { 0 }; 4];
    for (usage, grey) in [(TextureUsage::Color, 188), (TextureUsage::Data, 128)] {
        let texture = bake(uvec2(64, 64), recipe(usage), checker);
        (1..7).for_each(|level| assert_level(&texture, level, &[grey; 3], 0));
    }
    let words = || painted(uvec2(8, 8), Texels::Words, |_, _| [100 * 257, 65535, 0, 0]);
    assert_level(&bake_rows(words, recipe(TextureUsage::Color), None), 2, &[100, 255, 0, 255], 0);
    let floats =
        || painted(uvec2(8, 8), Texels::Floats, |x, _| [0.5, [f32::INFINITY, -7.0][x as usize % 2], f32::NAN, 1.0]);
    assert_level(&bake_rows(floats, recipe(TextureUsage::Color), None), 1, &[188, 188, 0, 255], 0);
}

#[test]
fn a_single_channel_misses_by_at_most_half_a_step_of_its_block() {
    // Each block spans at most 63, in seven steps.
    let paint: Paint = |x, y| [0, 0, 0, noise(x, y)[0] / 4 + (x / 4 * 6) as u8];
    let (_, texels) =
        decode_level(&bake(uvec2(128, 64), Recipe { channel: 3, ..recipe(TextureUsage::Mask) }, paint), 0);
    let squares =
        (0..).zip(&texels).map(|(index, texel)| (texel[0] - i32::from(paint(index % 128, index / 128)[3])).pow(2));
    // An even miss within half a step of 9 has a mean square of 81 / 12.
    assert!(f64::from(squares.sum::<i32>()) / (texels.len() as f64) < 81.0 / 12.0);
}

#[test]
fn transparent_texels_take_the_colour_of_visible_ones() {
    let leaf: Paint = |x, y| if x.abs_diff(301) + y.abs_diff(1020) < 9 { [20, 200, 40, 255] } else { [255, 0, 255, 0] };
    let texture = bake(uvec2(600, 1100), Recipe { alpha: Alpha::Blend, ..recipe(TextureUsage::Color) }, leaf);
    (0..texture.level_count()).for_each(|level| assert_level(&texture, level, &[20, 200, 40], 2));
    assert_eq!(decode_level(&texture, 0).1.iter().filter(|texel| texel[3] > 127).count(), 8 * 8 + 9 * 9);

    // White at a quarter of black's opacity is a fifth of the light.
    let veil: Paint = |x, _| if x % 2 == 0 { [255, 255, 255, 60] } else { [0, 0, 0, 240] };
    let texture = bake(uvec2(8, 8), Recipe { alpha: Alpha::Blend, ..recipe(TextureUsage::Color) }, veil);
    assert_level(&texture, 1, &[124, 124, 124, 150], 1);
}

#[test]
fn a_mask_keeps_its_coverage() {
    for cutoff in [0.1, 0.5, 0.9] {
        let masked = Recipe { alpha: Alpha::Mask(cutoff), ..recipe(TextureUsage::Color) };
        let texture = bake(uvec2(640, 256), masked, |x, _| [90, 160, 30, if x % 10 < 3 { 255 } else { 0 }]);
        for level in 0..7 {
            let (_, texels) = decode_level(&texture, level);
            let covered = texels.iter().filter(|texel| texel[3] as f32 / 255.0 >= cutoff).count();
            let share = covered as f32 / texels.len() as f32;
            assert!((share - 0.3).abs() < 0.03, "{share} at cutoff {cutoff} in level {level}");
        }
    }
}

fn texel_of(normal: Vec3) -> [u8; 4] {
    (normal * 127.5 + 128.0).extend(255.0).to_array().map(|value| value as u8)
}

#[test]
fn normals_are_completed_normalised_and_averaged_as_vectors() {
    let wanted = |normal: Vec3| texel_of(normal.normalize()).map(i32::from);
    let cases: [(Paint, u32, Vec3); 3] = [
        (|_, _| texel_of(Vec3::new(0.3, 0.0, 0.4)), 0, Vec3::new(0.6, 0.0, 0.8)),
        (|_, _| texel_of(Vec3::new(0.6, -0.48, -1.0)), 0, Vec3::new(0.6, -0.48, 0.64)),
        (|x, _| texel_of([Vec3::X, Vec3::Z][x as usize % 2]), 1, Vec3::new(1.0, 0.0, 1.0)),
    ];
    for (paint, level, normal) in cases {
        assert_level(&bake(uvec2(8, 8), recipe(TextureUsage::Normal), paint), level, &wanted(normal)[..2], 1);
    }
}

#[test]
fn bumps_that_a_mip_loses_become_roughness() {
    // The left half is corrugated along u, with slopes of 0.25 each way, and the right half is flat.
    let normals = |size: UVec2| {
        let slope = move |x: u32| if x < size.x / 2 { [0.25, -0.25][x as usize % 2] } else { 0.0 };
        painted(size, Texels::Floats, move |x, _| {
            (Vec3::new(slope(x), 0.0, 1.0).normalize() * 0.5 + 0.5).extend(1.0).into()
        })
    };
    for (normal_size, first_rough_level, scale, factor) in [(32, 1, 1.0, 1.0), (4096, 0, 0.5, 0.8), (8, 3, 1.0, 1.0)] {
        let variance =
            NormalVariance::measure(&mut normals(uvec2(normal_size, normal_size.min(64))), scale, factor).unwrap();
        for (usage, channel) in [(TextureUsage::Mask, 0), (TextureUsage::Data, 1)] {
            let texture =
                bake_rows(|| painted(uvec2(32, 32), Texels::Bytes, |_, _| [51; 4]), recipe(usage), Some(&variance));
            // Alpha squared grows by the mean squared slope.
            let rough = ((0.2f32 * factor).powi(4) + (0.25f32 * scale).powi(2)).powf(0.25) / factor * 255.0;
            for level in 0..5 {
                let (size, texels) = decode_level(&texture, level);
                let (left, right) = (texels[0][channel], texels[size.x as usize - 1][channel]);
                let wanted = if level < first_rough_level { 51.0 } else { rough };
                assert!((left as f32 - wanted).abs() < 2.5 && (right - 51).abs() < 2, "level {level}: {left}, {right}");
                assert!(channel == 0 || (texels[0][0] - 51).abs() < 2);
            }
        }
    }
}

#[test]
fn the_largest_generated_texture_makes_the_page_that_is_asked_for() {
    let (size, paging) = (UVec2::splat(1 << 18), Paging::default());
    let height = |level: u32, at: IVec2| (at.x + 3 * at.y + level as i32).rem_euclid(65536);
    let texture = BakedTexture::generated(size, TextureUsage::Height, paging, move |region, texels| {
        assert_eq!(region.level_size, size >> region.level);
        for (index, texel) in (0..).zip(texels) {
            let at = region.corner + uvec2(index % region.size.x, index / region.size.x).as_ivec2();
            texel[0] = height(region.level, at) as f32 / 65535.0;
        }
    });
    let texture = texture.unwrap();
    for (level, position) in [(0, uvec2(2047, 2046)), (3, uvec2(0, 255)), (18, UVec2::ZERO)] {
        let texels = decode_page(&texture, PageAddress { level, position });
        assert!(texels.iter().all(|&(at, texel)| texel[0] == height(level, at)));
    }
    let tail: u64 = [72, 40, 24, 16, 12, 12, 12].iter().map(|side| side * side).sum();
    assert_eq!(texture.memory_bytes(), 2 * (136 * 136 * ((1 << 24) - 1) / 3 + tail));
    assert_eq!((texture.level_count(), texture.disk_bytes()), (19, 0));
    assert!(texture.page_bytes(0, 0, uvec2(2048, 0)).is_err() && texture.page_bytes(0, 40, UVec2::ZERO).is_err());
    for size in [uvec2(0, 1), size + 1] {
        assert!(BakedTexture::generated(size, TextureUsage::Color, paging, |_, _| {}).is_err());
    }
    let flat =
        BakedTexture::generated(uvec2(5, 5), TextureUsage::Color, paging, |_, all| all.fill([0.2, 7.0, f32::NAN, 0.4]));
    assert_level(&flat.unwrap(), 0, &[51, 255, 0, 102], 0);
}
