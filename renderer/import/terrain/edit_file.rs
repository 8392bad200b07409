//! One file of a landscape's saved edits: an EXR of heights or a PNG of paint, with notes on what it was made from.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use exr::prelude::{AttributeValue, Encoding, Image, MetaData, SpecificChannels, Text, Vec2, WritableImage};
use glam::UVec2;

use super::{Heightmap, Void, read_weights};
use crate::import::file;
use crate::{Error, LandscapeLayer, Raster, Result};

/// The note that has the CRC-32 of the map that the edits replace. A file's time would not outlast a checkout.
const SOURCE: &str = "grainworkSource";
const NO_SOURCE: &str = "none";
/// The note that has the weight that stood for no paint.
const UNPAINTED: &str = "grainworkUnpainted";

#[derive(Clone, Debug, PartialEq)]
pub(in crate::import) struct EditFile {
    pub path: PathBuf,
    /// The heightmap or the weight map that it replaces.
    source: Option<PathBuf>,
    /// The checksum that the file had when it was read. More edits on top of it still come from that source.
    noted: Option<String>,
}

impl EditFile {
    pub fn new(path: PathBuf, source: Option<PathBuf>) -> Self {
        Self { path, source, noted: None }
    }

    pub fn read_heights(&mut self, warnings: &mut Vec<String>) -> Result<Raster<f32>> {
        let heights =
            Heightmap { path: self.path.clone(), width: None, scale: None, void: Void::Never }.read(warnings)?;
        let meta = MetaData::read_from_file(&self.path, false).ok();
        let note = meta.as_ref().and_then(|meta| meta.headers.first()?.own_attributes.other.get(&Text::from(SOURCE)));
        if let Some(AttributeValue::Text(checksum)) = note {
            self.noted = Some(checksum.to_string());
        }
        warnings.extend(self.hidden_change());
        Ok(heights)
    }

    /// Gives the layer its paint, even if it has gained or lost its rules since.
    pub fn read_paint<M>(&mut self, layer: &mut LandscapeLayer<M>, warnings: &mut Vec<String>) -> Result<()> {
        let weights = read_weights(&self.path, 0)?;
        let png = File::open(&self.path).ok().and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
        let note = |key: &str| {
            let notes = &png.as_ref()?.info().uncompressed_latin1_text;
            notes.iter().find(|note| note.keyword == key).map(|note| note.text.as_str())
        };
        self.noted = note(SOURCE).map(str::to_owned);
        warnings.extend(self.hidden_change());
        let unpainted = note(UNPAINTED).and_then(|text| text.parse().ok()).unwrap_or(layer.unpainted());
        match self.source {
            // Most of it is then a map, whose zeros must stay zeros.
            Some(_) if unpainted != layer.unpainted() && self.noted.as_deref() != Some(NO_SOURCE) => {
                layer.take_map(if unpainted == 0 { weights } else { weights.map(|weight| weight.saturating_mul(2)) });
            }
            _ => layer.take_paint(&weights, unpainted),
        }
        Ok(())
    }

    fn hidden_change(&self) -> Option<String> {
        let (edits, source) = (self.path.display(), self.source.as_ref()?.display());
        (*self.noted.as_ref()? != self.source_checksum())
            .then(|| format!("{edits}: {source} has changed since these edits replaced it; move them away to see that"))
    }

    fn source_checksum(&self) -> String {
        self.source.as_deref().and_then(|path| checksum(path).ok()).map_or(NO_SOURCE.into(), |it| format!("{it:08x}"))
    }

    fn note(&self) -> String {
        self.noted.clone().unwrap_or_else(|| self.source_checksum())
    }

    pub fn write_heights(&self, heights: &Raster<f32>) -> Result<()> {
        let height = |at: Vec2<usize>| (heights.get(UVec2::new(at.0 as u32, at.1 as u32)),);
        let channels = SpecificChannels::build().with_channel::<f32>("Y").with_pixel_fn(height);
        let size = (heights.size().x as usize, heights.size().y as usize);
        let mut image = Image::from_encoded_channels(size, Encoding::SMALL_LOSSLESS, channels);
        image.layer_data.attributes.other.insert(Text::from(SOURCE), AttributeValue::Text(self.note().as_str().into()));
        self.write(|bytes| image.write().to_buffered(Cursor::new(bytes)).map_err(io::Error::other))
    }

    pub fn write_paint(&self, weights: &Raster<u8>, unpainted: u8) -> Result<()> {
        self.write(|bytes| {
            let mut encoder = png::Encoder::new(bytes, weights.size().x, weights.size().y);
            encoder.add_text_chunk(UNPAINTED.into(), unpainted.to_string())?;
            encoder.add_text_chunk(SOURCE.into(), self.note())?;
            let mut writer = encoder.write_header()?;
            writer.write_image_data(&Vec::from_iter(weights.values()))?;
            Ok(writer.finish()?)
        })
    }

    fn write(&self, encode: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<()> {
        let mut bytes = Vec::new();
        encode(&mut bytes).map_err(|cause| Error::Io { path: self.path.clone(), cause })?;
        file::rewrite(&self.path, &bytes)
    }
}

fn checksum(path: &Path) -> io::Result<u32> {
    let (mut file, mut hasher, mut block) = (File::open(path)?, crc32fast::Hasher::new(), vec![0; 1 << 20]);
    while let length @ 1.. = file.read(&mut block)? {
        hasher.update(&block[..length]);
    }
    Ok(hasher.finalize())
}
