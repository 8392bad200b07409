//! Heightmaps: their formats, their voids, and how they are made finer.

use grainwork::glam::{DVec2, UVec2};
use grainwork::{Model, Raster, Result};
use tiff::encoder::colortype::{Gray16, Gray32Float, Gray64Float, GrayI16, GrayI32};

use super::{Folder, assert_refused, assert_warnings};
use crate::support::heightmaps::{grid, png8, png16, raw16, tiff_file};

/// More rows than one band has.
const SIZE: [u32; 2] = [21, 140];
const AS_STORED: &str = "height_scale = 1\nresolution = false";

fn ramp(x: u32, y: u32) -> u16 {
    (1000 + 3 * x + 2 * y) as u16
}

/// The heightmap is named on line 5.
fn load(name: &str, bytes: &[u8], keys: &str) -> Result<Model> {
    let folder = Folder::new();
    folder.write(name, bytes);
    let head = "[materials.soil]\n[landscapes.land]\nsize = 556\nlayers = [{ material = 'soil' }]";
    folder.load("scene.toml", format!("{head}\nheightmap = '{name}'\n{keys}"))
}

fn heights(model: &Model) -> &Raster<f32> {
    &model.landscapes[0].landscape.heights
}

/// The most by which its heights miss the ramp.
fn miss(model: &Model) -> f32 {
    assert_eq!(heights(model).size(), UVec2::from(SIZE));
    assert!(heights(model).values().all(f32::is_finite));
    let misses = heights(model).values().zip(grid(SIZE, ramp)).map(|(found, own)| (found - f32::from(own)).abs());
    misses.fold(0.0, f32::max)
}

fn is_hole(x: u32, y: u32) -> bool {
    (5..12).contains(&x) && (124..133).contains(&y)
}

#[test]
fn every_format_gives_the_same_heights() {
    for (name, bytes, keys) in [
        ("a.png", png16(SIZE, ramp), ""),
        ("a.R16", raw16(SIZE, ramp), "width = 21"),
        ("a.tif", tiff_file::<Gray16>(SIZE, &grid(SIZE, ramp), None), ""),
        ("a.tif", tiff_file::<GrayI16>(SIZE, &grid(SIZE, |x, y| ramp(x, y) as i16), None), ""),
        ("a.tif", tiff_file::<Gray32Float>(SIZE, &grid(SIZE, |x, y| f32::from(ramp(x, y))), None), ""),
        ("a.tif", tiff_file::<Gray64Float>(SIZE, &grid(SIZE, |x, y| f64::from(ramp(x, y))), None), ""),
    ] {
        let model = load(name, &bytes, &format!("{AS_STORED}\n{keys}")).unwrap();
        assert_eq!(miss(&model), 0.0, "{name}");
        assert!(model.landscapes[0].landscape.size.abs_diff_eq(DVec2::new(80.0, 556.0), 1e-9));
        assert_warnings(&model, &[]);
    }
}

#[test]
fn black_and_white_get_their_heights_and_eight_bits_warn() {
    let keys = "heights = [-10, 90]\nresolution = false";
    let deep = load("a.raw", &raw16([2, 2], |x, _| x as u16 * 65535), keys).unwrap();
    let shallow = load("a.png", &png8([2, 2], |x, _| x as u8 * 255), keys).unwrap();
    assert_eq!(Vec::from_iter(heights(&deep).values()), [-10.0, 90.0, -10.0, 90.0]);
    assert_eq!(heights(&deep), heights(&shallow));
    assert_warnings(&deep, &[]);
    assert_warnings(&shallow, &["terraces"]);
}

#[test]
fn voids_are_filled_from_their_rims() {
    let words = |void: u16| png16(SIZE, |x, y| if is_hole(x, y) { void } else { ramp(x, y) });
    let floats = |void: f32, no_data: Option<&str>| {
        let samples = grid(SIZE, |x, y| if is_hole(x, y) { void } else { f32::from(ramp(x, y)) });
        tiff_file::<Gray32Float>(SIZE, &samples, no_data)
    };
    let signed = grid(SIZE, |x, y| if is_hole(x, y) { i16::MIN } else { ramp(x, y) as i16 });
    for (bytes, keys) in [
        (words(0), ""),
        (words(65535), ""),
        (words(7), "void = 7"),
        (tiff_file::<GrayI16>(SIZE, &signed, None), ""),
        (floats(f32::NAN, None), ""),
        (floats(f32::INFINITY, None), ""),
        (floats(f32::MIN, None), ""),
        (floats(-9999.0, None), ""),
        (floats(-5.0, Some("-5")), ""),
    ] {
        let model = load("map.image", &bytes, &format!("{AS_STORED}\n{keys}")).unwrap();
        assert!(miss(&model) < 0.5, "{}", miss(&model));
        assert_warnings(&model, &["63 of its samples are voids"]);
    }
    let wide = grid(SIZE, |x, y| if is_hole(x, y) { i32::MIN } else { i32::from(ramp(x, y)) * 1000 });
    let model = load("a.tif", &tiff_file::<GrayI32>(SIZE, &wide, None), "height_scale = 0.001\nresolution = false");
    assert!(miss(&model.unwrap()) < 0.5);
    for (void, keys) in [(i16::MIN, ""), (-9999, ""), (-7, "void = -7")] {
        let raw = raw16(SIZE, |x, y| if is_hole(x, y) { void as u16 } else { ramp(x, y) });
        assert!(miss(&load("a.raw", &raw, &format!("{AS_STORED}\nwidth = 21\n{keys}")).unwrap()) < 0.5, "{void}");
    }
    let sunken = load("a.raw", &raw16([2, 2], |x, _| (x as i16 - 5) as u16), "void = -9999\nresolution = false");
    assert_eq!(Vec::from_iter(heights(&sunken.unwrap()).values()), [-5.0, -4.0, -5.0, -4.0]);
    assert!(miss(&load("a.png", &words(0), &format!("{AS_STORED}\nvoid = false")).unwrap()) > 1000.0);
}

#[test]
fn a_sea_is_no_void() {
    let shore = |_: u32, y: u32| y.saturating_sub(20) as u16 * 400;
    let model = load("a.png", &png16(SIZE, shore), AS_STORED).unwrap();
    assert!(heights(&model).values().eq(grid(SIZE, shore).into_iter().map(f32::from)));
    assert_warnings(&model, &[]);
}

#[test]
fn coarse_heights_are_made_finer_along_a_curve() {
    let bowl = png16([9, 9], |x, y| (100 + 16 * x * x + 8 * y) as u16);
    let model = load("a.png", &bowl, "height_scale = 1\nresolution = 33").unwrap();
    for (x, y) in (4..=28u32).zip([0u32, 1, 14, 31, 32].into_iter().cycle()) {
        assert!((heights(&model).get(UVec2::new(x, y)) - (100 + x * x + 2 * y) as f32).abs() < 1e-3);
    }
    assert_eq!(heights(&load("a.png", &bowl, "height_scale = 1").unwrap()).size(), UVec2::splat(1025));
}

#[test]
fn a_wrong_heightmap_is_refused_at_its_line() {
    let nothing = tiff_file::<Gray32Float>([2, 2], &[f32::NAN; 4], None);
    for (name, bytes, keys, cause) in [
        ("a.raw", raw16(SIZE, ramp), AS_STORED, "with the key 'width'"),
        ("a.raw", raw16(SIZE, ramp), "width = 11", "do not fill rows of 11"),
        ("a.raw", vec![0; 9], AS_STORED, "no whole number"),
        ("a.png", png16([16386, 2], |_, _| 1), AS_STORED, "2 to 16385"),
        ("a.png", png16([1, 5], ramp), AS_STORED, "2 to 16385"),
        ("a.png", png16(SIZE, ramp), "", "heights = [low, high]"),
        ("a.png", png16(SIZE, ramp)[..60].to_vec(), AS_STORED, "a.png"),
        ("a.png", png16(SIZE, ramp), "height_scale = 1\nvoid = -1", "'void' cannot be -1"),
        ("a.raw", raw16(SIZE, ramp), "width = 21\nheights = [0, 9]\nvoid = -1", "use 'height_scale'"),
        ("a.tif", nothing, "", "all of them are voids"),
    ] {
        assert_refused(load(name, &bytes, keys), "line 5", cause);
    }
}
