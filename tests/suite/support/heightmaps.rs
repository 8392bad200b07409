//! Heightmaps and weight maps that the tests make for themselves.

use std::io::Cursor;

use png::{BitDepth, ColorType};
use tiff::encoder::{TiffEncoder, TiffValue, colortype};
use tiff::tags::Tag;

/// Row by row.
pub fn grid<T>([columns, rows]: [u32; 2], value_at: impl Fn(u32, u32) -> T) -> Vec<T> {
    (0..columns * rows).map(|index| value_at(index % columns, index / columns)).collect()
}

pub fn png_file([columns, rows]: [u32; 2], color: ColorType, depth: BitDepth, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, columns, rows);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

pub fn png16(size: [u32; 2], value_at: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    png_file(size, ColorType::Grayscale, BitDepth::Sixteen, &grid(size, |x, y| value_at(x, y).to_be_bytes()).concat())
}

pub fn png8(size: [u32; 2], value_at: impl Fn(u32, u32) -> u8) -> Vec<u8> {
    png_file(size, ColorType::Grayscale, BitDepth::Eight, &grid(size, value_at))
}

pub fn raw16(size: [u32; 2], value_at: impl Fn(u32, u32) -> u16) -> Vec<u8> {
    grid(size, |x, y| value_at(x, y).to_le_bytes()).concat()
}

pub fn tiff_file<C: colortype::ColorType>(size: [u32; 2], samples: &[C::Inner], no_data: Option<&str>) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut bytes = Cursor::new(Vec::<u8>::new());
    {
        let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
        let mut image = encoder.new_image::<C>(size[0], size[1]).unwrap();
        if let Some(text) = no_data {
            image.encoder().write_tag(Tag::GdalNodata, text).unwrap();
        }
        image.write_data(samples).unwrap();
    }
    bytes.into_inner()
}
