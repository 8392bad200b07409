//! A map of a scene file's material, and a folder of them.

use std::path::Path;

use glam::Vec2;

use crate::import::fault::Parsed;
use crate::import::scene_file::value::{Table, Value, number};
use crate::import::texture_set::TextureSet;
use crate::import::textures::{NamedTexture, uv_transform};
use crate::{Filter, Map, TextureUsage, Wrap};

const PLACEMENT_KEYS: [&str; 8] = ["uv_set", "scale", "offset", "rotation", "wrap", "filter", "mip_filter", "resident"];

/// What a key's map holds. It decides the keys of its table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Color,
    Data,
    Normal,
    Scalar,
    /// A roughness, the other way round.
    Gloss,
    Height,
    /// It becomes the base colour's alpha, and so lies as that does.
    Opacity,
    /// This channel of an image that gives several maps.
    PartOfData(u32),
}

impl Kind {
    fn keys(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Color | Self::Data | Self::PartOfData(_) => &[],
            Self::Normal => &["directx"],
            Self::Scalar | Self::Gloss | Self::Height => &["channel", "invert", "sixteen_bit"],
            Self::Opacity => return vec!["path", "channel", "invert"],
        };
        [&["path"], &PLACEMENT_KEYS[..], own].concat()
    }

    fn map(self, path: Value, folder: &Path) -> Parsed<Map<NamedTexture>> {
        let usage = match self {
            Self::Color => TextureUsage::Color,
            Self::Data => TextureUsage::Data,
            Self::Normal => TextureUsage::Normal,
            _ => TextureUsage::Mask,
        };
        Ok(Map::new(NamedTexture {
            folder: Some(folder.to_owned()),
            channel: if let Self::PartOfData(channel) = self { channel } else { 0 },
            invert: self == Self::Gloss,
            keeps_depth: self == Self::Height,
            ..NamedTexture::new(path.path()?, usage)
        }))
    }
}

/// Whether [`change`] with this value has no use for the map that was there.
pub(super) fn replaces(value: Value) -> bool {
    value.entries().map_or(true, |entries| entries.iter().any(|entry| entry.key == "path"))
}

/// A path alone, `false`, or a table. One without a path adjusts the map that is there.
pub(super) fn change(map: &mut Option<Map<NamedTexture>>, value: Value, kind: Kind, folder: &Path) -> Parsed<()> {
    if !value.is_table() {
        *map = (!is_false(value)).then(|| kind.map(value, folder)).transpose()?;
        return Ok(());
    }
    let table = value.table(&kind.keys())?;
    let map = match map {
        Some(map) if !replaces(value) => map,
        _ => map.insert(kind.map(table.require("path")?, folder)?),
    };
    let texture = &mut map.texture;
    texture.channel = table.read("channel", channel)?.unwrap_or(texture.channel);
    if let Some(invert) = table.get("invert").or(table.get("directx")) {
        texture.invert = invert.switch()? != (kind == Kind::Gloss);
    }
    if let Some(is_deep) = table.read("sixteen_bit", Value::switch)? {
        (texture.usage, texture.keeps_depth) = (if is_deep { TextureUsage::Height } else { TextureUsage::Mask }, false);
    }
    texture.is_resident = table.read("resident", Value::switch)?.unwrap_or(texture.is_resident);
    place(map, &table)
}

fn place(map: &mut Map<NamedTexture>, table: &Table) -> Parsed<()> {
    let (scale, rotation) = (table.read("scale", scale)?, table.read("rotation", number)?);
    let offset = table.read("offset", |value| value.list::<_, 2>(number))?.map(Vec2::from);
    if scale.is_some() || rotation.is_some() || offset.is_some() {
        let radians = rotation.unwrap_or(0.0).to_radians();
        map.transform = uv_transform(scale.unwrap_or(Vec2::ONE), radians, offset.unwrap_or_default());
    }
    map.uv_set = table.read("uv_set", |value| value.whole(0..=1))?.unwrap_or(map.uv_set);
    let wrap = |value: Value| value.named("wrap mode", Wrap::ALL, Wrap::name);
    map.wrap = table.read("wrap", |value| per_axis(value, wrap))?.unwrap_or(map.wrap);
    let filter = |value: Value| value.named("filter", Filter::ALL, Filter::name);
    if let Some(filter) = table.read("filter", filter)? {
        (map.magnify, map.minify) = (filter, filter);
    }
    map.mips = table.read("mip_filter", filter)?.unwrap_or(map.mips);
    Ok(())
}

/// The set in the folder that `value` names, unless that is `false`.
pub(super) fn folder(value: Value, start: &Path) -> Parsed<Option<TextureSet>> {
    if is_false(value) {
        return Ok(None);
    }
    value.text().map_err(|_| value.must_be("the path of a folder, in quotes"))?;
    TextureSet::named(start, &value.path()?).map(Some).map_err(|error| value.fault(error.to_string()))
}

pub(super) fn is_false(value: Value) -> bool {
    matches!(value.switch(), Ok(false))
}

pub(super) fn scale(value: Value) -> Parsed<Vec2> {
    let factor = |value: Value| value.number_if("finite", |number| (number as f32).is_finite()).map(|it| it as f32);
    per_axis(value, |value| value.number().and_then(|_| factor(value))).map(Vec2::from)
}

/// One value for both U and V, or a list of the two.
fn per_axis<T: Copy>(value: Value, read: impl Fn(Value) -> Parsed<T>) -> Parsed<[T; 2]> {
    match value.items().as_deref() {
        None => Ok([read(value)?; 2]),
        Some(&[u, v]) => Ok([read(u)?, read(v)?]),
        Some(_) => Err(value.must_be("one value, or a list of 2")),
    }
}

/// A name, its initial, or an index.
pub(in crate::import::scene_file) fn channel(value: Value) -> Parsed<u32> {
    let Ok(text) = value.text() else { return value.whole(0..=3) };
    let names = ["red", "green", "blue", "alpha"];
    let found = names.iter().position(|name| text.eq_ignore_ascii_case(name) || text.eq_ignore_ascii_case(&name[..1]));
    Ok(found.map_or_else(|| value.choice("channel", names.into_iter()), Ok)? as u32)
}
