//! Preparation against plain sums, and the form in packs.

use std::f32::consts::{PI, TAU};

use glam::{IVec2, UVec2, Vec3};

use super::blur::{blur, pyramid};
use super::globe::Globe;
use super::shared_exponent::{LARGEST_RADIANCE, decode, encode};
use super::{Environment, LARGEST_BACKGROUND};

fn direction(place: IVec2, size: UVec2) -> Vec3 {
    let (around, down) = ((place.x as f32 + 0.5) / size.x as f32 * TAU, (place.y as f32 + 0.5) / size.y as f32 * PI);
    Vec3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
}

#[test]
fn a_sun_is_spread_as_ggx_spreads_it_also_over_the_seam_and_a_pole() {
    let (size, alpha) = (UVec2::new(256, 128), 0.064_f32);
    let lobe = |axis: Vec3, light: Vec3| {
        let halfway = axis.dot((axis + light).normalize_or_zero());
        axis.dot(light).max(0.0) / (halfway * halfway * (alpha * alpha - 1.0) + 1.0).powi(2)
    };
    // A texel's solid angle is in proportion to its distance from the axis.
    let area = |light: Vec3| light.with_y(0.0).length();
    let whole: f32 = Globe::from_fn(size, |place| direction(place, size))
        .texels
        .into_iter()
        .map(|light| lobe(Vec3::X, light) * area(light))
        .sum();
    for sun in [IVec2::new(101, 50), IVec2::new(0, 64), IVec2::new(30, 2)] {
        let panorama = Globe::from_fn(size, |place| Vec3::splat(if place == sun { 1e5 } else { 0.0 }));
        let blurred = blur(&pyramid(&panorama, 3), alpha);
        let light = direction(sun, size);
        let expected = Globe::from_fn(size, |place| 1e5 * lobe(direction(place, size), light) * area(light) / whole);
        let peak = expected.at(sun);
        for (found, expected) in blurred.texels.iter().zip(expected.texels) {
            assert!((found.x - expected).abs() < 0.15 * expected + 1e-5 * peak, "{sun}: {found} for {expected}");
        }
    }
}

#[test]
fn texels_keep_nine_bits_over_their_whole_range() {
    for step in -1000..3100 {
        let radiance = Vec3::new(0.3, 1.0, 0.0) * 1.005_f32.powi(step);
        assert!(decode(encode(radiance)).abs_diff_eq(radiance, radiance.y / 510.0), "{radiance}");
    }
    assert_eq!(decode(encode(Vec3::MAX)), Vec3::splat(LARGEST_RADIANCE));
}

#[test]
fn a_panorama_that_is_too_wide_is_averaged_and_wild_values_are_tamed() {
    let size = UVec2::new(2 * LARGEST_BACKGROUND.x, 1);
    let mut texels = [Vec3::splat(1.0), Vec3::splat(3.0)].repeat(size.x as usize / 2);
    texels[..2].copy_from_slice(&[Vec3::new(f32::NAN, -5.0, f32::NEG_INFINITY), Vec3::splat(8.0)]);
    texels[2..4].fill(Vec3::INFINITY);
    let environment = Environment::from_radiance(size, &texels).unwrap();
    assert_eq!(environment.background_size, UVec2::new(8192, 1));
    let first_row = &environment.texels[8194 + 1..][..3];
    assert_eq!(Vec::from_iter(first_row.iter().map(|word| decode(*word))), [4.0, 65536.0, 2.0].map(Vec3::splat));
}

#[test]
fn bytes_carry_a_panorama_and_bad_ones_are_refused() {
    let make = || Environment::from_radiance(UVec2::new(3, 1), &Vec3::AXES).unwrap();
    let bytes = make().to_bytes();
    assert_eq!(Environment::from_bytes(&bytes), Ok(make()));
    let sized = |width: u32, height: u32| [bytemuck::bytes_of(&[width, height]), &bytes[8..]].concat();
    for (bad, cause) in [
        (bytes[..7].to_vec(), "cut short"),
        (bytes[..bytes.len() - 1].to_vec(), "instead of"),
        ([&bytes[..], &[0; 4]].concat(), "instead of"),
        (sized(4, 1), "instead of"),
        (sized(3, 0), "3x0"),
        (sized(u32::MAX, u32::MAX), "cannot be"),
    ] {
        assert!(Environment::from_bytes(&bad).unwrap_err().contains(cause), "{cause}");
    }
}
