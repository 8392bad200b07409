//! Files that other programs wrote, against each other.

use std::path::PathBuf;
use std::{env, fs};

use glam::{UVec2, Vec4};

use super::{Pixels, check_flipped_bytes, encoded, read};

fn asset(name: &str) -> Option<Vec<u8>> {
    let folder = env::var_os("GRAINWORK_ASSETS").map(PathBuf::from);
    if folder.is_none() {
        crate::skip::skip("GRAINWORK_ASSETS does not name the conformance files");
    }
    Some(fs::read(folder?.join(name)).unwrap())
}

fn pixels(file: &[u8]) -> Pixels {
    read(&encoded(file)).unwrap().1
}

fn peak_signal_to_noise(a: &Pixels, b: &Pixels) -> f32 {
    assert_eq!(a.len(), b.len());
    let squares: f32 = a.iter().zip(b).map(|(a, b)| Vec4::from(*a).distance_squared(Vec4::from(*b))).sum();
    10.0 * (255.0 * 255.0 * 4.0 * a.len() as f32 / squares).log10()
}

/// Each file spells its format in white on a colour of its own, so what they share is the letter B.
#[test]
fn the_encodings_of_ktx2_agree_on_a_letter() {
    let Some(plain) = asset("ktx2/2d_rgba8.ktx2") else { return };
    let letter = |file: &[u8], left: usize| -> Vec<bool> {
        pixels(file).chunks(40).take(12).flat_map(|row| &row[left..left + 7]).map(|pixel| pixel[1] > 215.0).collect()
    };
    let expected = letter(&plain, 16);
    assert!(expected.contains(&true) && expected.contains(&false));
    for name in ["bc7", "uastc", "etc1s"] {
        let file = asset(&format!("ktx2/2d_{name}.ktx2")).unwrap();
        assert_eq!(letter(&file, 2), expected, "{name}");
        check_flipped_bytes(name, &file);
        assert!((0..file.len()).step_by(7).all(|length| read(&encoded(&file[..length])).is_err()), "{name}");
    }
}

#[test]
fn a_basis_map_of_two_channels_has_its_alpha_in_green() {
    let Some(mut file) = asset("ktx2/2d_uastc.ktx2") else { return };
    let descriptor = u32::from_le_bytes(file[48..52].try_into().unwrap()) as usize;
    let expected: Pixels = pixels(&file).into_iter().map(|[r, _, _, a]| [r, a, 0.0, 255.0]).collect();
    // The first sample's channel becomes RRRG.
    file[descriptor + 31] = 5;
    assert_eq!(pixels(&file), expected);
}

#[test]
fn etc1s_maps_shrink_to_their_pngs() {
    for map in ["color", "normal", "occlusion_roughness_metallic"] {
        let name = format!("models/bell_pepper/bell_pepper_no_stem_{map}");
        let Some(file) = asset(&format!("{name}.ktx2")) else { return };
        let mut shrunk = vec![Vec4::ZERO; 256 * 256];
        for (index, pixel) in pixels(&file).into_iter().enumerate() {
            shrunk[index / 2048 / 8 * 256 + index % 2048 / 8] += Vec4::from(pixel) / 64.0;
        }
        let shrunk = shrunk.into_iter().map(Vec4::into).collect();
        let decibels = peak_signal_to_noise(&shrunk, &pixels(&asset(&format!("{name}.png")).unwrap()));
        assert!(decibels > 40.0, "{map}: {decibels} dB");
    }
}

#[test]
fn an_exr_with_dwab_matches_its_decoding_as_a_whole() {
    use exr::prelude::*;
    let Some(file) = asset("env/sunset.exr") else { return };
    let whole = exr::prelude::read().no_deep_data().largest_resolution_level().rgba_channels(
        |size, _| vec![[0.0; 4]; size.area()],
        |pixels: &mut Pixels, Vec2(x, y), texel: (f32, f32, f32, f32)| pixels[y * 512 + x] = texel.into(),
    );
    let whole = whole.first_valid_layer().all_attributes().from_buffered(std::io::Cursor::new(&file)).unwrap();
    assert!(super::read(&encoded(&file)).unwrap() == (UVec2::new(512, 256), whole.layer_data.channel_data.pixels));
}
