//! The files of a landscape: its heightmap, the weights of its layers, and its saved edits.

mod edit_file;
mod edits;
mod heightmap;
mod resample;
mod voids;
mod weights;

use std::path::Path;

use glam::UVec2;

pub(super) use self::edit_file::EditFile;
pub use self::edits::LandscapeFiles;
pub(super) use self::heightmap::{Heightmap, Scale, Void, is_raw};
pub(super) use self::resample::{fine_size, resampled};
pub(super) use self::weights::{read_weights, stack_splats};
use super::fault::Fault;
use super::open_image;
use crate::rows::Rows;
use crate::{Error, ImageSource, MAX_LANDSCAPE_SIDE, Result};

fn refusal(path: &Path, place: &str, cause: impl Into<String>) -> Error {
    Fault::new(place, cause).in_file(path, &[])
}

/// The size of a map, if each side is `least` or more and within the limit.
fn checked_size(path: &Path, [columns, rows]: [u64; 2], least: u64) -> Result<UVec2> {
    if columns.min(rows) < least || columns.max(rows) > u64::from(MAX_LANDSCAPE_SIDE) {
        let cause = format!("its sides must be {least} to {MAX_LANDSCAPE_SIDE}, not {columns} x {rows}");
        return Err(refusal(path, "size", cause));
    }
    Ok(UVec2::new(columns as u32, rows as u32))
}

/// Reads an image's header alone.
fn open_map(path: &Path, least_side: u64) -> Result<Box<dyn Rows>> {
    let image = open_image(&ImageSource::File(path.to_owned()), "")?;
    checked_size(path, image.size().to_array().map(u64::from), least_side)?;
    Ok(image)
}
