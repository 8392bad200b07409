//! Textures whose channels come from several images, against the same texels in one.

use grainwork::glam::{UVec2, uvec2};
use grainwork::{BakedTexture, ChannelSource, Error, ImageSource, Paging, Texture, TextureUsage, bake_texture};

use super::Studio;
use crate::support::stage::with;
use crate::support::textures::{image, png};

const SIZE: UVec2 = uvec2(24, 12);

fn noise(at: UVec2, seed: u32) -> [u8; 4] {
    (at.y * SIZE.x + at.x + 1000 * seed).wrapping_mul(0x9e37_79b9).to_le_bytes()
}

fn bake(texture: &Texture) -> BakedTexture {
    bake_texture(texture, Paging::default()).unwrap()
}

fn page(texture: &BakedTexture, tile: usize) -> (UVec2, Vec<u8>) {
    texture.page_bytes(tile, 0, UVec2::ZERO).unwrap()
}

fn page_of(usage: TextureUsage, texel: impl Fn(UVec2) -> [u8; 4]) -> (UVec2, Vec<u8>) {
    page(&bake(&Texture::new(image(SIZE, texel), usage)), 0)
}

fn from(image: ImageSource, channel: u32) -> ChannelSource {
    ChannelSource::Image(vec![(None, image)], channel)
}

#[test]
fn channels_are_taken_inverted_and_filled_for_every_usage() {
    for &usage in TextureUsage::ALL {
        let mut texture = Texture::new(image(SIZE, |at| noise(at, 0)), usage);
        texture.channels[0].source = from(image(SIZE, |at| noise(at, 1)), 3);
        texture.channels[1].invert = true;
        (texture.channels[2].source, texture.channels[2].invert) = (ChannelSource::Constant(0.2), true);
        if usage == TextureUsage::Lightmap {
            assert!(bake_texture(&texture, Paging::default()).is_err_and(|it| it.to_string().contains("lightmap")));
            continue;
        }
        let wanted = page_of(usage, |at| [noise(at, 1)[3], 255 - noise(at, 0)[1], 204, 255]);
        assert!(page(&bake(&texture), 0) == wanted, "{usage}");
    }
}

#[test]
fn a_smaller_image_is_stretched_between_the_middles_of_its_texels() {
    let mut texture = Texture::new(image(uvec2(1, SIZE.y), |_| [0; 4]), TextureUsage::Height);
    texture.channels[1].source = from(image(uvec2(SIZE.x, 1), |_| [0; 4]), 0);
    texture.channels[0].source = from(image(SIZE / 2, |at| [(8 * at.x + 16 * at.y) as u8; 4]), 2);
    let ramp = |at: UVec2| (2 * at).saturating_sub(UVec2::ONE).min(2 * SIZE - 4);
    assert!(page(&bake(&texture), 0) == page_of(TextureUsage::Height, |at| [ramp(at).dot(uvec2(2, 4)) as u8; 4]));
}

#[test]
fn a_tile_takes_its_channel_from_the_tile_of_its_number_or_keeps_its_own() {
    let tile = |udim: u32, seed: u32| (Some(udim), image(SIZE, move |at| noise(at, seed)));
    let mut texture = Texture::new(tile(0, 0).1, TextureUsage::Mask);
    texture.images = vec![tile(1001, 0), tile(1002, 1)];
    texture.channels[0].source = ChannelSource::Image(vec![tile(1002, 2), tile(1003, 3)], 0);
    for (tile, seed) in [(0, 0), (1, 2)] {
        assert!(page(&bake(&texture), tile) == page_of(TextureUsage::Mask, |at| noise(at, seed)));
    }
    for wrong in [from(tile(0, 0).1, 4), ChannelSource::Constant(f32::NAN), ChannelSource::Image(Vec::new(), 0)] {
        let texture = with(&texture, |texture| texture.channels[3].source = wrong);
        assert!(matches!(bake_texture(&texture, Paging::default()), Err(Error::InvalidArgument(_))));
    }
}

#[test]
fn a_folder_is_packed_and_baked_again_when_one_of_its_images_changes() {
    let studio = Studio::new();
    std::fs::create_dir(studio.path("set")).unwrap();
    let grey = |seed: u32| png(SIZE, |at| [noise(at, seed)[3]; 3]);
    studio.write("set/a_ao.png", grey(0));
    for (seed, baked) in [(1, 1), (1, 0), (2, 1)] {
        studio.write("set/a_gloss.png", grey(seed));
        let packed = studio.pack("set");
        let wanted = page_of(TextureUsage::Data, |at| [noise(at, 0)[3], 255 - noise(at, seed)[3], 255, 255]);
        assert!(packed.textures_baked == baked && page(&packed.pack.model.textures[0].texture, 0) == wanted);
    }

    studio.write("set/a_gloss.png", &grey(3)[..100]);
    let model = studio.pack("set").pack.model;
    assert!(matches!(&model.warnings[..], [only] if only.contains("a_gloss.png")), "{:?}", model.warnings);
    assert_eq!((model.materials[0].material.roughness_map, model.materials[0].material.roughness), (None, 0.6));
    let refusal = studio.try_pack("set", |settings| settings.strict = Some(true)).unwrap_err();
    assert!(refusal.to_string().contains("a_gloss.png"), "{refusal}");
}
