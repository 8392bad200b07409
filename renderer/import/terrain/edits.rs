//! Saves a landscape's edited heights and weights in files of their own, which its scene file then picks up.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::edit_file::EditFile;
use crate::{Error, Landscape, Raster, Result};

/// Where the edits of a scene file's landscape are kept. None of these files is one of its heightmaps or weight maps.
#[derive(Clone, Debug)]
pub struct LandscapeFiles {
    heights: EditFile,
    /// For each layer above the lowest.
    paint: Vec<EditFile>,
    /// The landscape as it was loaded or last saved. Clones share it.
    saved: Arc<Mutex<Saved>>,
    /// Its number in its model, whose landscapes may be copies of one and so have the same files.
    number: usize,
    /// The number of the one that has written each file.
    writers: Arc<Mutex<HashMap<PathBuf, usize>>>,
}

#[derive(Clone, Debug)]
struct Saved {
    heights: Raster<f32>,
    weights: Vec<Option<Raster<u8>>>,
}

impl PartialEq for LandscapeFiles {
    fn eq(&self, other: &Self) -> bool {
        self.heights == other.heights && self.paint == other.paint
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LandscapeFiles {
    pub(in crate::import) fn new<M>(heights: EditFile, paint: Vec<EditFile>, loaded: &Landscape<M>) -> Self {
        let weights = loaded.layers.iter().skip(1).map(|layer| layer.weights.clone()).collect();
        let saved = Arc::new(Mutex::new(Saved { heights: loaded.heights.clone(), weights }));
        Self { heights, paint, saved, number: 0, writers: Arc::default() }
    }

    /// Lets each of a model's landscapes be edited on its own, although some may be clones so far.
    pub(in crate::import) fn set_apart<'a>(all: impl Iterator<Item = &'a mut Self>) {
        let writers = Arc::default();
        for (number, files) in all.enumerate() {
            let saved = locked(&files.saved).clone();
            (files.saved, files.number, files.writers) = (Arc::new(Mutex::new(saved)), number, Arc::clone(&writers));
        }
    }

    /// The file for its heights, which may not exist yet. Only copies of one landscape share it.
    pub fn heights(&self) -> &Path {
        &self.heights.path
    }

    /// Writes the heights, and each layer's weights, if they differ from what was loaded or last saved. Returns the
    /// files that it wrote. Each is replaced only once it is whole.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`] if `edited` has another number of layers, or is none that a renderer would take, or
    /// if another copy of the landscape has saved the same map since the scene was loaded; and [`Error::Io`] for a file
    /// that cannot be written.
    pub fn save<M>(&self, edited: &Landscape<M>) -> Result<Vec<PathBuf>> {
        edited.check()?;
        if edited.layers.len() != self.paint.len() + 1 {
            let (own, given) = (self.paint.len() + 1, edited.layers.len());
            return Err(Error::InvalidArgument(format!("the scene file's landscape has {own} layers, not {given}")));
        }
        let (mut saved, mut written) = (locked(&self.saved), Vec::new());
        if saved.heights != edited.heights {
            crate::landscape::range_of(&edited.heights)?;
            self.claim(&self.heights)?.write_heights(&edited.heights)?;
            saved.heights = edited.heights.clone();
            written.push(self.heights.path.clone());
        }
        for (index, (file, old)) in self.paint.iter().zip(&mut saved.weights).enumerate() {
            let (layer, new) = (&edited.layers[index + 1], edited.weights_of(index + 1)?);
            let is_unpainted = || layer.weights.is_none() || new.values().all(|weight| weight == layer.unpainted());
            if !old.as_ref().map_or_else(is_unpainted, |old| *old == new) {
                self.claim(file)?.write_paint(&new, layer.unpainted())?;
                *old = Some(new);
                written.push(file.path.clone());
            }
        }
        Ok(written)
    }

    fn claim<'a>(&self, file: &'a EditFile) -> Result<&'a EditFile> {
        if *locked(&self.writers).entry(file.path.clone()).or_insert(self.number) == self.number {
            return Ok(file);
        }
        let path = file.path.display();
        Err(Error::InvalidArgument(format!("{path} holds the edits of another copy of this landscape")))
    }
}
