//! Every format against the pixels that were put into it, and against damage.

mod assets;
mod files;

use std::fs;

use ::dds::Format as Dds;
use ::exr::prelude as openexr;
use ::ktx2::{Format as Vulkan, SupercompressionScheme};
use ::png::{BitDepth, ColorType};
use image::ExtendedColorType::{L8, Rgb8, Rgba8};
use image::codecs::{hdr::HdrEncoder, jpeg::JpegEncoder, tga::TgaEncoder, webp::WebPEncoder};

use super::*;
use crate::rows::Texels;
use files::{HEIGHT, SIZE, WIDTH, ramp, ramp_bytes};

/// Integers keep their values, so that a wrong kind of texel shows.
type Pixels = Vec<[f32; 4]>;

fn encoded(bytes: &[u8]) -> ImageSource {
    ImageSource::Encoded(bytes.into())
}

/// Reads three rows at a time, which fits no band.
fn read(source: &ImageSource) -> Result<(UVec2, Pixels)> {
    let mut rows = open_image(source, "the image")?;
    let (size, mut pixels) = (rows.size(), Pixels::new());
    for top in (0..size.y).step_by(3) {
        match rows.read(3.min(size.y - top))? {
            Texels::Bytes(texels) => pixels.extend(texels.iter().map(|texel| texel.map(f32::from))),
            Texels::Words(texels) => pixels.extend(texels.iter().map(|texel| texel.map(f32::from))),
            Texels::Floats(texels) => pixels.extend(texels),
        }
    }
    assert_eq!(pixels.len() as u64, limits::pixels(size));
    Ok((size, pixels))
}

fn message(source: &ImageSource) -> String {
    let error = read(source).expect_err("this image is bad");
    assert!(matches!(error, Error::Io { .. } | Error::BadFile { .. }), "{error:?}");
    error.to_string()
}

struct Case {
    name: String,
    file: Vec<u8>,
    expected: Pixels,
    tolerance: f32,
}

/// `expect` turns a pixel of the ramp into what the file holds.
fn case(name: &str, file: Vec<u8>, tolerance: f32, expect: impl Fn([f32; 4]) -> [f32; 4]) -> Case {
    Case { name: name.into(), file, expected: ramp().map(|pixel| expect(pixel.map(f32::from))).collect(), tolerance }
}

/// What is left of a pixel that was stored in the first of its channels, or as grey and alpha.
fn kept(channels: usize, scale: f32, one: f32) -> impl Fn([f32; 4]) -> [f32; 4] {
    move |pixel| {
        let [r, g, b, a] = pixel.map(|value| value * scale);
        [[r, r, r, one], [r, r, r, g], [r, g, b, one], [r, g, b, a]][channels - 1]
    }
}

fn bytes(channels: usize) -> impl Fn([f32; 4]) -> [f32; 4] {
    kept(channels, 1.0, 255.0)
}

fn png_cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for color in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba] {
        let channels = color.samples();
        let words = ramp_bytes(channels, |value| (u16::from(value) * 251).to_be_bytes());
        let file = files::png(color, BitDepth::Eight, &ramp_bytes(channels, |value| [value]), &[], &[]);
        cases.push(case(&format!("{color:?} PNG"), file, 0.0, bytes(channels)));
        let file = files::png(color, BitDepth::Sixteen, &words, &[], &[]);
        cases.push(case(&format!("{color:?} PNG of 16 bits"), file, 0.0, kept(channels, 251.0, 65535.0)));
    }
    let stripes = files::stripes();
    let file = files::png(ColorType::Grayscale, BitDepth::One, &stripes, &[], &[]);
    cases.push(case("PNG of 1 bit", file, 0.0, striped([0.0, 0.0, 0.0, 255.0], [255.0; 4])));
    let file = files::png(ColorType::Indexed, BitDepth::One, &stripes, &[1, 2, 3, 4, 5, 6], &[7]);
    cases.push(case("PNG with a palette", file, 0.0, striped([1.0, 2.0, 3.0, 7.0], [4.0, 5.0, 6.0, 255.0])));
    let file = files::png(ColorType::Grayscale, BitDepth::Eight, &ramp_bytes(1, |value| [value]), &[], &[0, 48]);
    cases.push(case("PNG with a colour key", file, 0.0, |[r, ..]| [r, r, r, if r == 48.0 { 0.0 } else { 255.0 }]));
    cases.push(case("interlaced PNG", files::interlaced_png(SIZE), 0.0, bytes(4)));
    cases
}

/// The ramp's red tells the column.
fn striped(even: [f32; 4], odd: [f32; 4]) -> impl Fn([f32; 4]) -> [f32; 4] {
    move |[red, ..]| if red % 16.0 == 8.0 { even } else { odd }
}

fn tiff_cases() -> Vec<Case> {
    use ::tiff::encoder::{Compression, Predictor, TiffEncoder, colortype};
    let words: Vec<u16> = ramp().flatten().map(|value| u16::from(value) * 251).collect();
    let mut lzw = std::io::Cursor::new(Vec::new());
    let encoder = TiffEncoder::new_big(&mut lzw).unwrap();
    let mut encoder = encoder.with_compression(Compression::Lzw).with_predictor(Predictor::Horizontal);
    encoder.write_image::<colortype::RGBA16>(WIDTH, HEIGHT, &words).unwrap();

    let plain = |channels| ramp_bytes(channels, |value| [value]);
    let strips = |photometric, samples, bits, data: &[u8], more: &[(u16, &[u16])]| {
        let chunks: Vec<&[u8]> = data.chunks(data.len() / HEIGHT as usize * 5).collect();
        files::tiff(
            &[&[(262, &[photometric][..]), (277, &[samples]), (258, &[bits]), (278, &[5])], more].concat(),
            &chunks,
        )
    };
    let floats = ramp_bytes(3, |value| f32::from(value).to_be_bytes());
    let mut differences = plain(4);
    for row in differences.chunks_mut(4 * WIDTH as usize) {
        (4..row.len()).rev().for_each(|index| row[index] = row[index].wrapping_sub(row[index - 4]));
    }
    let palette = strips(3, 1, 1, &files::stripes(), &[(320, &[257, 1028, 514, 1285, 771, 1542])]);
    vec![
        case("BigTIFF with LZW", lzw.into_inner(), 0.0, kept(4, 251.0, 65535.0)),
        case("TIFF of grey and alpha", strips(1, 2, 8, &plain(2), &[(338, &[2])]), 0.0, bytes(2)),
        case("TIFF of floats", strips(2, 3, 32, &floats, &[(339, &[3])]), 0.0, kept(3, 1.0, 1.0)),
        case("TIFF with a spare channel", strips(2, 4, 8, &differences, &[(317, &[2]), (338, &[0])]), 0.0, bytes(4)),
        case("TIFF with a palette", palette, 0.0, striped([1.0, 2.0, 3.0, 255.0], [4.0, 5.0, 6.0, 255.0])),
        case("TIFF in planar tiles", files::planar_tiled_tiff(), 0.0, bytes(3)),
    ]
}

fn exr_cases() -> Vec<Case> {
    use openexr::{Blocks, Compression, Encoding, LineOrder, Vec2};
    let (lines, tiles) = (Blocks::ScanLines, Blocks::Tiles(Vec2(8, 5)));
    let layered = ["View.Combined.R", "View.Combined.G", "View.Combined.B", "View.Albedo.R"];
    [
        (&["R", "G", "B", "A"][..], 4, false, Compression::ZIP1, lines, LineOrder::Decreasing),
        (&["R", "G", "B"], 3, true, Compression::PIZ, tiles, LineOrder::Increasing),
        (&["Y"], 1, true, Compression::RLE, tiles, LineOrder::Decreasing),
        (&layered, 3, false, Compression::ZIP16, lines, LineOrder::Increasing),
    ]
    .map(|(names, channels, half, compression, blocks, line_order)| {
        let file = files::exr(names, half, Encoding { compression, blocks, line_order });
        case(&format!("EXR of {names:?}"), file, 0.0, kept(channels, 1.0, 1.0))
    })
    .into()
}

/// The three stored files are the ramp as libjpeg and libwebp write it, in kinds that our crates cannot write.
fn whole_cases() -> Vec<Case> {
    let plain = |channels| ramp_bytes(channels, |value| [value]);
    let [mut jpeg, mut grey, mut webp, mut tga, mut hdr] = [const { Vec::new() }; 5];
    JpegEncoder::new_with_quality(&mut jpeg, 100).encode(&plain(3), WIDTH, HEIGHT, Rgb8).unwrap();
    JpegEncoder::new_with_quality(&mut grey, 95).encode(&plain(1), WIDTH, HEIGHT, L8).unwrap();
    WebPEncoder::new_lossless(&mut webp).encode(&plain(4), WIDTH, HEIGHT, Rgba8).unwrap();
    TgaEncoder::new(&mut tga).encode(&plain(4), WIDTH, HEIGHT, Rgba8).unwrap();
    let light: Vec<_> = ramp().map(|[r, g, b, _]| image::Rgb([r, g, b].map(f32::from))).collect();
    HdrEncoder::new(&mut hdr).encode(&light, WIDTH as usize, HEIGHT as usize).unwrap();
    vec![
        case("JPEG", jpeg, 4.0, bytes(3)),
        case("grey JPEG", grey, 2.0, bytes(1)),
        case("progressive JPEG", include_bytes!("tests/progressive.jpg").into(), 12.0, bytes(3)),
        case("CMYK JPEG", include_bytes!("tests/cmyk.jpg").into(), 4.0, bytes(3)),
        case("lossy WebP", include_bytes!("tests/lossy.webp").into(), 12.0, bytes(4)),
        case("lossless WebP", webp, 0.0, bytes(4)),
        case("TGA", tga, 0.0, bytes(4)),
        case("Radiance HDR", hdr, 0.0, kept(3, 1.0, 1.0)),
    ]
}

fn gpu_cases() -> Vec<Case> {
    let plain = ramp_bytes(4, |value| [value]);
    let rgba8 = |keys, scheme| files::ktx2(Vulkan::R8G8B8A8_SRGB, keys, scheme, &plain);
    let words = ramp_bytes(3, |value| (u16::from(value) * 251).to_le_bytes());
    let halves = ramp_bytes(4, |value| openexr::f16::from(value).to_le_bytes());
    let mut cases = vec![
        case("plain DDS", files::dds(Dds::R8G8B8A8_UNORM, &plain), 0.0, bytes(4)),
        case("DDS of halves", files::dds(Dds::R16G16B16A16_FLOAT, &halves), 0.0, kept(4, 1.0, 1.0)),
        case("KTX2 with zstd", rgba8(&[], Some(SupercompressionScheme::Zstandard)), 0.0, bytes(4)),
        case("KTX2 with zlib", rgba8(&[], Some(SupercompressionScheme::ZLIB)), 0.0, bytes(4)),
        case("swizzled KTX2", rgba8(&["KTXswizzle\0ar01\0"], None), 0.0, |[r, _, _, a]| [a, r, 0.0, 255.0]),
        case("KTX2 of words", files::ktx2(Vulkan::R16G16B16_UNORM, &[], None, &words), 0.0, kept(3, 251.0, 65535.0)),
        case("turned KTX2", rgba8(&["KTXorientation\0lu\0"], None), 0.0, bytes(4)),
    ];
    cases.last_mut().unwrap().expected.reverse();

    // Any bytes are valid blocks, and another decoder says what they mean.
    type DecodeBlock = fn(&[u8], &mut [u8], usize);
    let formats: [(Dds, Vulkan, usize, usize, DecodeBlock); 6] = [
        (Dds::BC1_UNORM, Vulkan::BC1_RGBA_SRGB_BLOCK, 8, 4, bcdec_rs::bc1),
        (Dds::BC2_UNORM, Vulkan::BC2_SRGB_BLOCK, 16, 4, bcdec_rs::bc2),
        (Dds::BC3_UNORM, Vulkan::BC3_SRGB_BLOCK, 16, 4, bcdec_rs::bc3),
        (Dds::BC4_UNORM, Vulkan::BC4_UNORM_BLOCK, 8, 1, |block, out, pitch| bcdec_rs::bc4(block, out, pitch, false)),
        (Dds::BC5_UNORM, Vulkan::BC5_UNORM_BLOCK, 16, 2, |block, out, pitch| bcdec_rs::bc5(block, out, pitch, false)),
        (Dds::BC7_UNORM, Vulkan::BC7_SRGB_BLOCK, 16, 4, bcdec_rs::bc7),
    ];
    let mut add =
        |dds: Dds, vulkan: Vulkan, block_bytes: usize, tolerance, texel: &dyn Fn(&[u8], usize) -> [f32; 4]| {
            let blocks = files::noise(20 * block_bytes);
            let expected: Pixels = (files::positions().map(|(x, y)| (x as usize, y as usize)))
                .map(|(x, y)| texel(&blocks[(y / 4 * 5 + x / 4) * block_bytes..][..block_bytes], y % 4 * 4 + x % 4))
                .collect();
            for (kind, file) in [("DDS", files::dds(dds, &blocks)), ("KTX2", files::ktx2(vulkan, &[], None, &blocks))] {
                cases.push(Case { name: format!("{kind} of {dds:?}"), file, expected: expected.clone(), tolerance });
            }
        };
    for (dds, vulkan, block_bytes, channels, decode) in formats {
        add(dds, vulkan, block_bytes, 1.0, &|block, index| {
            let mut texels = [0; 67];
            decode(block, &mut texels, 4 * channels);
            let [r, g, b, a] = [0, 1, 2, 3].map(|channel| f32::from(texels[index * channels + channel]));
            [[r, r, r, 255.0], [r, g, 0.0, 255.0], [r, g, b, a]][channels.min(3) - 1]
        });
    }
    add(Dds::BC6H_UF16, Vulkan::BC6H_UFLOAT_BLOCK, 16, 0.0, &|block, index| {
        let mut texels = [0.0; 48];
        bcdec_rs::bc6h_float(block, &mut texels, 12, false);
        [texels[3 * index], texels[3 * index + 1], texels[3 * index + 2], 1.0]
    });
    cases
}

fn cases() -> impl Iterator<Item = Case> {
    [png_cases(), tiff_cases(), exr_cases(), whole_cases(), gpu_cases()].into_iter().flatten()
}

fn largest_difference(a: &Pixels, b: &Pixels) -> f32 {
    assert_eq!(a.len(), b.len());
    a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
}

#[test]
fn every_format_gives_its_pixels_from_memory_a_misnamed_file_and_part_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, part) = (folder.path().join("image.png"), folder.path().join("model.glb"));
    let mut faults = Vec::new();
    for Case { name, file, expected, tolerance } in cases() {
        fs::write(&whole, &file).unwrap();
        fs::write(&part, [b"before", &file[..], b"after"].concat()).unwrap();
        let in_part = ImageSource::PartOfFile(part.clone(), 6..6 + file.len() as u64);
        for source in [encoded(&file), ImageSource::File(whole.clone()), in_part] {
            match read(&source).map(|(size, pixels)| (size, largest_difference(&pixels, &expected))) {
                Ok((SIZE, difference)) if difference <= tolerance => {}
                other => faults.push(format!("{name}: {other:?}")),
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_cut_off_file_is_an_error_unless_all_its_pixels_are_there() {
    for Case { name, file, .. } in cases() {
        let whole = read(&encoded(&file)).unwrap();
        for length in (0..file.len()).step_by(7) {
            match read(&encoded(&file[..length])) {
                Ok(image) => assert!(image == whole, "{name} cut to {length} bytes"),
                Err(error) => assert!(matches!(error, Error::BadFile { .. }), "{name}: {error:?}"),
            }
        }
    }
}

fn check_flipped_bytes(name: &str, file: &[u8]) {
    for position in (0..file.len()).filter(|position| *position < 200 || position % 5 == 0) {
        let mut file = file.to_vec();
        file[position] ^= [0xff, 0x01, 0x10][position % 3];
        if let Err(error) = read(&encoded(&file)) {
            assert!(error.to_string().starts_with("the image: "), "{name} flipped at {position}: {error:?}");
        }
    }
}

#[test]
fn a_flipped_byte_gives_an_image_or_an_error_that_names_it() {
    cases().for_each(|case| check_flipped_bytes(&case.name, &case.file));
}

#[test]
fn errors_name_the_file_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.png");
    let check = |source: ImageSource, cause: &str| {
        let message = message(&source);
        assert!(message.contains("wall.png") && message.contains(cause), "{message}");
    };
    check(ImageSource::File(path.clone()), "os error 2");
    for (content, cause) in [("", "empty"), ("GIF89a", "not a PNG"), ("version https://git-lfs.github.com", "LFS")] {
        fs::write(&path, content).unwrap();
        check(ImageSource::File(path.clone()), cause);
    }
    check(ImageSource::PartOfFile(path, 10..1000), "the image, header: the file is cut off");

    let label = Label { path: "wall.png".into(), part: None };
    assert!(matches!(label.guard::<()>("pixels", || panic!("in a decoder")), Err(Error::BadFile { .. })));
}

#[test]
fn a_ktx2_with_the_widest_blocks_is_refused_by_name() {
    let mut file = files::ktx2(Vulkan::R8_UNORM, &[], None, &ramp_bytes(1, |value| [value]));
    let descriptor = u32::from_le_bytes(file[48..52].try_into().unwrap()) as usize;
    // Without a format, it goes by its descriptor.
    file[12..16].fill(0);
    file[descriptor + 16] = 255;
    assert!(message(&encoded(&file)).contains("256 texels wide"));
}

#[test]
fn sizes_past_the_limits_or_the_file_are_refused_from_the_header() {
    let refusal = |file: &[u8]| open_image(&encoded(file), "huge").err().expect("this is too large").to_string();
    assert!(refusal(&files::interlaced_png(UVec2::new(262_145, 1))).contains("limit of 262144"));
    assert!(refusal(&files::interlaced_png(UVec2::new(32769, 32768))).contains("limit of 32768 x 32768"));
    assert!(refusal(&files::interlaced_png(UVec2::splat(32768))).contains("cannot hold"));
    let jpeg = |side| [0xff, 0xd8, 0xff, 0xc0, 0, 8, 8, side, 0, side, 0, 3, 0xff, 0xda, 0, 3, 3];
    assert!(refusal(&jpeg(0xff)).contains("limit of 32768 x 32768"));
    assert!(refusal(&jpeg(0x40)).contains("cannot hold"));
}

#[test]
fn only_an_interlaced_png_needs_memory_for_all_its_rows() {
    let working_bytes = |interlaced| {
        let mut file = files::png_of_scan_lines(UVec2::splat(32768), interlaced, &[]);
        file.resize(5 << 20, 0);
        open_image(&encoded(&file), "huge").unwrap().working_bytes()
    };
    assert!(working_bytes(false) < 4 << 20);
    assert!(working_bytes(true) > 4 << 30);
}

#[test]
fn the_file_is_not_held_before_the_first_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wall.png");
    fs::write(&path, files::interlaced_png(SIZE)).unwrap();
    let mut rows = open_image(&ImageSource::File(path.clone()), "wall").unwrap();
    fs::remove_file(path).unwrap();
    assert!(matches!(rows.read(1), Err(Error::Io { .. })));
}

#[test]
fn texels_in_memory_must_match_their_size() {
    let expected = (SIZE, ramp().map(|pixel| pixel.map(f32::from)).collect());
    assert_eq!(read(&ImageSource::Rgba8(SIZE, ramp().collect())).unwrap(), expected);
    assert_eq!(read(&ImageSource::Rgba16(SIZE, ramp().map(|pixel| pixel.map(u16::from)).collect())).unwrap(), expected);
    assert!(message(&ImageSource::Rgba8(SIZE + 1, ramp().collect())).contains("247 texels"));
    assert!(message(&ImageSource::Rgba16(UVec2::ZERO, [].into())).contains("no pixels"));
}
