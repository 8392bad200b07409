//! From a panorama's texels to the images that shading reads.

use std::path::Path;
use std::sync::Arc;

use glam::{IVec2, UVec2, Vec3};

use super::blur::{blur, pyramid};
use super::globe::Globe;
use super::shared_exponent::{LARGEST_RADIANCE, decode, encode};
use super::{Environment, IRRADIANCE, LARGEST_BACKGROUND, REFLECTIONS};
use crate::import::color::linear_from_srgb;
use crate::import::open_image;
use crate::rows::Texels;
use crate::shaders::REFLECTION_ALPHA_TENTHS;
use crate::{Error, ImageSource, Result};

const LONGEST_SIDE: u32 = 32768;
const TEXELS_A_READ: u32 = 1 << 20;
/// An infinite texel is most often a sun that was too bright for a half float.
const LARGEST_HALF: f32 = 65504.0;

impl Environment {
    /// Reads an equirectangular panorama of up to 32,768 texels a side, from an HDR, an EXR or any other image file.
    /// Floats are linear, and integers are sRGB.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let mut rows = open_image(&ImageSource::File(path.as_ref().to_owned()), &name)?;
        let size = rows.size();
        check_size(size).map_err(|cause| Error::LimitExceeded(format!("{name}: {cause}")))?;
        let mut reducer = Reducer::new(size);
        while reducer.rows_taken < size.y {
            let texels = rows.read((TEXELS_A_READ / size.x).min(size.y - reducer.rows_taken))?;
            reducer.add_rows(&radiance_of(texels));
        }
        Ok(Self::prepare(&reducer.background))
    }

    /// The same from linear texels, in rows from the top down.
    ///
    /// Here as in a file, a value that is negative or NaN counts as zero, and an infinite one as 65,504.
    pub fn from_radiance(size: UVec2, texels: &[Vec3]) -> Result<Self> {
        check_size(size).map_err(Error::InvalidArgument)?;
        let (given, needed) = (texels.len(), size.element_product() as usize);
        if given != needed {
            let UVec2 { x, y } = size;
            return Err(Error::InvalidArgument(format!("a panorama of {x}x{y} needs {needed} texels, not {given}")));
        }
        let mut reducer = Reducer::new(size);
        reducer.add_rows(texels);
        Ok(Self::prepare(&reducer.background))
    }

    fn prepare(background: &Globe<u32>) -> Self {
        let mut texels: Vec<u32> = background.bordered(1).collect();
        let mirror = resample(background, REFLECTIONS.size);
        texels.extend(mirror.bordered(REFLECTIONS.border).map(encode));
        let pyramid = pyramid(&mirror, REFLECTIONS.levels);
        for level in 1..REFLECTIONS.levels {
            let alpha = (10.0 / REFLECTION_ALPHA_TENTHS as f32).powi((REFLECTIONS.levels - level) as i32);
            texels.extend(blur(&pyramid[level as usize..], alpha).bordered(REFLECTIONS.border >> level).map(encode));
        }
        // A cosine is summed whole, because its edge is as sharp as any part of it.
        let level = (REFLECTIONS.border / IRRADIANCE.border).ilog2() as usize;
        texels.extend(blur(&pyramid[level..=level], 1.0).bordered(IRRADIANCE.border).map(encode));
        texels.shrink_to_fit();
        Self { background_size: background.size, texels: Arc::new(texels) }
    }
}

fn check_size(size: UVec2) -> std::result::Result<(), String> {
    if size.min_element() == 0 || size.max_element() > LONGEST_SIDE {
        return Err(format!("each side of a panorama must be 1 to {LONGEST_SIDE} texels, not {}x{}", size.x, size.y));
    }
    Ok(())
}

fn radiance_of(texels: Texels) -> Vec<Vec3> {
    fn from_srgb<T: Copy + Into<usize>>(texels: &[[T; 4]], white: u16) -> Vec<Vec3> {
        let linear =
            Vec::from_iter((0..=white).map(|value| linear_from_srgb(f64::from(value) / f64::from(white)) as f32));
        texels.iter().map(|texel| Vec3::from_slice(&texel.map(|value| linear[value.into()]))).collect()
    }
    match texels {
        Texels::Bytes(texels) => from_srgb(&texels, u8::MAX.into()),
        Texels::Words(texels) => from_srgb(&texels, u16::MAX),
        Texels::Floats(texels) => texels.iter().map(|texel| Vec3::from_slice(texel)).collect(),
    }
}

fn tame(value: f32) -> f32 {
    match value {
        f32::INFINITY => LARGEST_HALF,
        0.0.. => value.min(LARGEST_RADIANCE),
        _ => 0.0,
    }
}

/// Makes the background as rows arrive, from the means of blocks of them where the panorama is too large.
struct Reducer {
    source_size: UVec2,
    rows_taken: u32,
    /// The sum and the count for each texel of the row that is being made.
    sums: Vec<(Vec3, f32)>,
    background: Globe<u32>,
}

impl Reducer {
    fn new(source_size: UVec2) -> Self {
        let side = |source: u32, largest: u32| source.div_ceil(source.div_ceil(largest));
        let size = UVec2::new(side(source_size.x, LARGEST_BACKGROUND.x), side(source_size.y, LARGEST_BACKGROUND.y));
        let background = Globe { size, texels: Vec::new() };
        Self { source_size, rows_taken: 0, sums: vec![(Vec3::ZERO, 0.0); size.x as usize], background }
    }

    fn add_rows(&mut self, texels: &[Vec3]) {
        let (from, to) = (self.source_size, self.background.size);
        for row in texels.chunks(from.x as usize) {
            for (x, texel) in (0..).zip(row) {
                let (sum, count) = &mut self.sums[(x * to.x / from.x) as usize];
                *sum += texel.map(tame);
                *count += 1.0;
            }
            self.rows_taken += 1;
            if self.rows_taken * to.y / from.y > (self.rows_taken - 1) * to.y / from.y {
                let means = self.sums.iter_mut().map(std::mem::take).map(|(sum, count)| sum / count);
                self.background.texels.extend(means.map(encode));
            }
        }
    }
}

/// Takes the mean over each new texel, or over an old one's extent if that is larger, which interpolates.
fn resample(background: &Globe<u32>, size: UVec2) -> Globe<Vec3> {
    let (columns, rows) = (shares(background.size.x, size.x), shares(background.size.y, size.y));
    Globe::from_fn(size, |place| {
        let mut mean = Vec3::ZERO;
        for &(y, row_share) in &rows[place.y as usize] {
            for &(x, column_share) in &columns[place.x as usize] {
                mean += decode(background.at(IVec2::new(x, y))) * (row_share * column_share);
            }
        }
        mean
    })
}

/// For each of `to` texels along an axis, which of `from` texels it takes, and how much of each.
fn shares(from: u32, to: u32) -> Vec<Vec<(i32, f32)>> {
    let ratio = from as f32 / to as f32;
    let width = ratio.max(1.0);
    let of_texel = |index: u32| {
        let start = (index as f32 + 0.5) * ratio - width / 2.0;
        let share = |old: i32| ((start + width).min(old as f32 + 1.0) - start.max(old as f32)) / width;
        (start.floor() as i32..(start + width).ceil() as i32).map(|old| (old, share(old))).collect()
    };
    (0..to).map(of_texel).collect()
}
