//! Saves a landscape's edited heights and weights in files of their own, which its scene file then picks up.

use std::io::{self, Cursor};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use glam::UVec2;

use crate::import::file;
use crate::{Error, Landscape, Raster, Result};

/// Where the edits of a scene file's landscape are kept. None of these files is one of its heightmaps or weight maps.
#[derive(Clone, Debug)]
pub struct LandscapeFiles {
    heights: PathBuf,
    /// For each layer above the lowest.
    paint: Vec<PathBuf>,
    /// What loading the scene would give now. Clones share it, as they share the files.
    saved: Arc<Mutex<Saved>>,
}

#[derive(Debug)]
struct Saved {
    heights: Raster<f32>,
    weights: Vec<Option<Raster<u8>>>,
}

impl PartialEq for LandscapeFiles {
    fn eq(&self, other: &Self) -> bool {
        self.heights == other.heights && self.paint == other.paint
    }
}

impl LandscapeFiles {
    pub(in crate::import) fn new<M>(heights: PathBuf, paint: Vec<PathBuf>, loaded: &Landscape<M>) -> Self {
        let weights = loaded.layers.iter().skip(1).map(|layer| layer.weights.clone()).collect();
        Self { heights, paint, saved: Arc::new(Mutex::new(Saved { heights: loaded.heights.clone(), weights })) }
    }

    /// Writes the heights, and each layer's weights, if they differ from what was loaded or last saved. Returns the
    /// files that it wrote. Each is replaced only once it is whole.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if `edited` has another number of layers, or is none that a renderer would take; and
    /// [`Error::Io`] for a file that cannot be written.
    pub fn save<M>(&self, edited: &Landscape<M>) -> Result<Vec<PathBuf>> {
        edited.check()?;
        if edited.layers.len() != self.paint.len() + 1 {
            let (own, given) = (self.paint.len() + 1, edited.layers.len());
            return Err(Error::InvalidArgument(format!("the scene file's landscape has {own} layers, not {given}")));
        }
        let mut saved = self.saved.lock().unwrap_or_else(PoisonError::into_inner);
        let mut written = Vec::new();
        if !is_same(&saved.heights, &edited.heights) {
            if !edited.heights.values().all(f32::is_finite) {
                return Err(Error::InvalidArgument("a landscape's heights must be finite".into()));
            }
            write(&self.heights, exr_of(&edited.heights))?;
            saved.heights = edited.heights.clone();
            written.push(self.heights.clone());
        }
        for (index, (path, old)) in self.paint.iter().zip(&mut saved.weights).enumerate() {
            if old.is_none() && edited.layers[index + 1].weights.is_none() {
                continue;
            }
            let new = edited.weights_of(index + 1)?;
            if !old.as_ref().is_some_and(|old| is_same(old, &new)) {
                write(path, png_of(&new))?;
                *old = Some(new);
                written.push(path.clone());
            }
        }
        Ok(written)
    }
}

fn is_same<T: Copy + PartialEq>(one: &Raster<T>, other: &Raster<T>) -> bool {
    one.size() == other.size() && one.values().eq(other.values())
}

fn write(path: &Path, encoded: io::Result<Vec<u8>>) -> Result<()> {
    file::rewrite(path, &encoded.map_err(|cause| Error::Io { path: path.to_owned(), cause })?)
}

fn exr_of(heights: &Raster<f32>) -> io::Result<Vec<u8>> {
    let height = |at: Vec2<usize>| (heights.get(UVec2::new(at.0 as u32, at.1 as u32)),);
    let channels = SpecificChannels::build().with_channel::<f32>("Y").with_pixel_fn(height);
    let size = (heights.size().x as usize, heights.size().y as usize);
    let (image, mut bytes) = (Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels), Vec::new());
    image.write().to_buffered(Cursor::new(&mut bytes)).map_err(io::Error::other)?;
    Ok(bytes)
}

fn png_of(weights: &Raster<u8>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, weights.size().x, weights.size().y).write_header()?;
    writer.write_image_data(&Vec::from_iter(weights.values()))?;
    writer.finish()?;
    Ok(bytes)
}
