//! Reads a heightmap a band at a time, and turns what it stores into heights.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use glam::UVec2;
use tiff::tags::Tag;

use super::{checked_size, open_map, refusal, voids};
use crate::import::file;
use crate::landscape::HEIGHT_LIMIT;
use crate::rows::{Rows, Texels};
use crate::{Error, Raster, Result};

/// What surveys write where they have no height, in signed, 32-bit and float samples.
const USUAL_VOIDS: [f32; 9] =
    [-32768.0, -32767.0, 32767.0, -9999.0, -99999.0, -999999.0, i32::MIN as f32, i32::MAX as f32, u32::MAX as f32];
/// The same in a RAW file, which does not say that it is signed.
const SIGNED_VOIDS: [i16; 3] = [-32768, -32767, -9999];

/// A heightmap, and how it is to be read.
pub(in crate::import) struct Heightmap {
    pub path: PathBuf,
    /// The columns of a RAW file.
    pub width: Option<u32>,
    /// Only samples that are not black to white can do without.
    pub scale: Option<Scale>,
    pub void: Void,
}

#[derive(Clone, Copy)]
pub(in crate::import) enum Scale {
    /// The heights of black and of white.
    Range([f64; 2]),
    /// The height of a stored 1.
    Factor(f64),
}

/// Which finite samples stand for no height.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::import) enum Void {
    Guessed,
    Stored(f32),
    Never,
}

/// Samples as they are stored, from the top down.
enum Samples {
    Image(Box<dyn Rows>),
    Raw { file: File, size: UVec2, is_signed: bool },
}

pub(in crate::import) fn is_raw(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("raw") || ending.eq_ignore_ascii_case("r16"))
}

impl Samples {
    fn open(&Heightmap { ref path, width, void, .. }: &Heightmap) -> Result<Self> {
        if !is_raw(path) {
            return open_map(path, 2).map(Self::Image);
        }
        let bytes = file::check_is_regular(path)?.len();
        let count = bytes / 2;
        let columns = width.map_or(count.isqrt(), u64::from).max(1);
        let cause = match width {
            _ if bytes % 2 == 1 => format!("{bytes} bytes are no whole number of 16-bit heights"),
            None if columns * columns != count => {
                format!("its {count} heights make no square; give the length of its rows with the key 'width'")
            }
            Some(_) if !count.is_multiple_of(columns) => format!("its {count} heights do not fill rows of {columns}"),
            _ => {
                let size = checked_size(path, [columns, count / columns], 2)?;
                let file = File::open(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
                return Ok(Self::Raw { file, size, is_signed: matches!(void, Void::Stored(..0.0)) });
            }
        };
        Err(refusal(path, "size", cause))
    }

    fn size(&self) -> UVec2 {
        match self {
            Self::Image(image) => image.size(),
            Self::Raw { size, .. } => *size,
        }
    }

    /// What white is stored as, if the samples run from black to white.
    fn white(&mut self) -> Result<Option<f32>> {
        Ok(match self {
            Self::Raw { is_signed, .. } => (!*is_signed).then_some(65535.0),
            Self::Image(image) => match image.read(0)? {
                Texels::Bytes(_) => Some(255.0),
                Texels::Words(_) => Some(65535.0),
                Texels::Floats(_) => None,
            },
        })
    }

    fn read(&mut self, rows: usize, path: &Path) -> Result<Vec<f32>> {
        Ok(match self {
            Self::Image(image) => match image.read(rows as u32)? {
                Texels::Bytes(band) => band.iter().map(|texel| f32::from(texel[0])).collect(),
                Texels::Words(band) => band.iter().map(|texel| f32::from(texel[0])).collect(),
                Texels::Floats(band) => band.iter().map(|texel| texel[0]).collect(),
            },
            Self::Raw { file, size, is_signed } => {
                let mut band = vec![[0u8; 2]; size.x as usize * rows];
                file.read_exact(band.as_flattened_mut()).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
                let words = band.into_iter().map(u16::from_le_bytes);
                words.map(|word| if *is_signed { f32::from(word.cast_signed()) } else { f32::from(word) }).collect()
            }
        })
    }
}

/// The value that a TIFF's `GDAL_NODATA` tag names.
fn declared_void(path: &Path) -> Option<f32> {
    let mut decoder = tiff::decoder::Decoder::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let text = decoder.get_tag_ascii_string(Tag::GdalNodata).ok()?;
    text.trim_matches(['\0', ' ']).parse().ok()
}

impl Heightmap {
    /// Its columns and rows, from its header alone.
    pub fn size(&self) -> Result<UVec2> {
        Ok(Samples::open(self)?.size())
    }

    /// Its heights, all finite.
    pub fn read(&self, warnings: &mut Vec<String>) -> Result<Raster<f32>> {
        let path = self.path.as_path();
        let mut samples = Samples::open(self)?;
        let white = samples.white()?;
        let (low, step) = match (self.scale, white) {
            (Some(Scale::Range(_)), None) if is_raw(path) => {
                let cause = "a negative 'void' makes them signed, so they have no black and white for 'heights'; use 'height_scale'";
                return Err(refusal(path, "samples", cause));
            }
            (Some(Scale::Range([low, high])), _) => (low, (high - low) / f64::from(white.unwrap_or(1.0))),
            (Some(Scale::Factor(factor)), _) => (0.0, factor),
            (None, None) => (0.0, 1.0),
            (None, Some(_)) => {
                let cause = "they run from black to white; say how high those are with 'heights = [low, high]'";
                return Err(refusal(path, "samples", cause));
            }
        };
        let mut warn = |cause: String| warnings.push(format!("{}: {cause}", path.display()));
        if white == Some(255.0) {
            warn(format!("8 bits give terraces that are {step:.3} high; save the heightmap in 16 bits or as floats"));
        }
        let void_values = match self.void {
            Void::Stored(value) => match white {
                Some(white) if !(0.0..=white).contains(&value) || value.fract() != 0.0 => {
                    let cause = format!("they are whole numbers from 0 to {white}, so 'void' cannot be {value}");
                    return Err(refusal(path, "samples", cause));
                }
                _ => vec![value],
            },
            Void::Never => Vec::new(),
            Void::Guessed => {
                USUAL_VOIDS.into_iter().filter(|_| white.is_none()).chain(declared_void(path)).collect::<Vec<_>>()
            }
        };
        let height_of = |stored: f32| {
            let height = low + f64::from(stored) * step;
            if height.abs() <= f64::from(HEIGHT_LIMIT) && !void_values.contains(&stored) {
                height as f32
            } else {
                f32::NAN
            }
        };
        let mut heights = Raster::from_bands(samples.size(), |rows| {
            Ok(samples.read(rows.len(), path)?.into_iter().map(height_of).collect())
        })?;
        if let Some(white) = white.filter(|_| self.void == Void::Guessed) {
            let signed = SIGNED_VOIDS.into_iter().filter(|_| is_raw(path)).map(|void| f32::from(void.cast_unsigned()));
            let suspects = Vec::from_iter([0.0, white].into_iter().chain(signed).map(height_of));
            voids::mark_holes(&mut heights, &suspects, step as f32);
        }
        match voids::fill(&mut heights)? {
            None => return Err(refusal(path, "samples", "all of them are voids")),
            Some(0) => {}
            Some(count) => warn(format!("{count} of its samples are voids, and are filled from what surrounds them")),
        }
        Ok(heights)
    }
}
