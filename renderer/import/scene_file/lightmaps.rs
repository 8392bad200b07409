//! The `lightmap` key of an `[[instances]]` table.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};

use glam::Vec2;

use super::placement::check_total;
use super::value::{Value, number};
use crate::import::fault::{Fault, Parsed};
use crate::import::file;
use crate::{ImageSource, Lightmap, MAX_LIGHTMAPS, ModelTexture, Texture, TextureUsage};

/// For each image that is a lightmap, the index of its texture in the whole model.
pub(super) type KnownImages = HashMap<PathBuf, usize>;

struct NamedImage {
    path: String,
    is_resident: bool,
}

pub(super) struct LightmapKey {
    entries: Vec<Lightmap<NamedImage>>,
    /// Whether there is an entry for each instance, and not one for all.
    is_list: bool,
    /// Where it is written, in bytes.
    offset: usize,
}

impl LightmapKey {
    pub fn read(value: Value) -> Parsed<Self> {
        let items = value.items();
        let is_list = items.is_some();
        let entries = items.unwrap_or_else(|| vec![value]).into_iter().map(entry).collect::<Parsed<_>>()?;
        Ok(Self { entries, is_list, offset: value.offset })
    }

    /// Gives `lightmaps` those of the `instances` that its table makes, and `textures` the images that are new.
    pub fn apply<T: From<Texture>>(
        &self,
        instances: Range<usize>,
        lightmaps: &mut BTreeMap<usize, Lightmap<usize>>,
        folder: &Path,
        (textures, known): (&mut Vec<ModelTexture<T>>, &mut KnownImages),
    ) -> Parsed<()> {
        let (given, count) = (self.entries.len(), instances.len());
        if self.is_list && given != count {
            let cause = format!("the table makes {count} instances, so its list needs as many lightmaps, not {given}");
            return Err(Fault::on_line(self.offset, cause));
        }
        check_count((lightmaps.len() - lightmaps.range(instances.clone()).count() + count) as u128, self.offset)?;
        let found = Vec::from_iter(self.entries.iter().map(|entry| {
            let (NamedImage { path: name, is_resident }, path) =
                (&entry.texture, file::find(folder, &entry.texture.path));
            let index = *known.entry(file::identity(&path)).or_insert_with(|| {
                let texture = Texture::new(ImageSource::File(path), TextureUsage::Lightmap);
                textures.push(ModelTexture::new(name.as_str(), T::from(texture)));
                textures.len() - 1
            });
            textures[index].is_resident |= *is_resident;
            entry.with_texture(index)
        }));
        lightmaps.extend(instances.zip(found.into_iter().cycle()));
        Ok(())
    }
}

/// Refuses so many instances with a lightmap if that is too many.
pub(super) fn check_count(total: u128, offset: usize) -> Parsed<()> {
    check_total(total, MAX_LIGHTMAPS, "instances with a lightmap", offset)
}

/// A path alone, or a table.
fn entry(value: Value) -> Parsed<Lightmap<NamedImage>> {
    let whole = |path: Value| path.path().map(|path| Lightmap::new(NamedImage { path, is_resident: false }));
    if !value.is_table() {
        return whole(value);
    }
    let table = value.table(&["path", "scale", "offset", "intensity", "resident"])?;
    let mut lightmap = whole(table.require("path")?)?;
    table.apply(&mut lightmap, Lightmap::check_numbers, |lightmap, value| {
        match value.key {
            "scale" if value.items().is_none() => lightmap.scale = Vec2::splat(number(value)?),
            "scale" => lightmap.scale = Vec2::from_array(value.list(number)?),
            "offset" => lightmap.offset = Vec2::from_array(value.list(number)?),
            "intensity" => lightmap.intensity = number(value)?,
            "resident" => lightmap.texture.is_resident = value.switch()?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(lightmap)
}
