//! A material's `[[materials.NAME.layers]]`, and their masks.

use std::path::Path;

use super::keys;
use super::{Context, maps};
use crate::import::draft::Draft;
use crate::import::fault::Parsed;
use crate::import::scene_file::ground::texture_name;
use crate::import::scene_file::value::{Table, Value, number};
use crate::import::textures::NamedTexture;
use crate::{Combine, Layer, LayerBlend, MAX_LAYERS, Mask, MaskSource, Material, Result};

const LAYER_KEYS: [&str; 6] = ["material", "mask", "amount", "blend", "blend_width", "keeps_relief"];
const SOURCE_KEYS: [&str; 6] = ["vertex_color", "map", "height", "direction", "noise", "runtime"];

/// The tables of the list, which may also be `false`.
fn tables<'a>(layers: Value<'a>) -> Parsed<Vec<(Value<'a>, Table<'a>)>> {
    let items = layers.items().or(maps::is_false(layers).then(Vec::new));
    let items = items.ok_or_else(|| layers.must_be("a list of tables, as in [[materials.NAME.layers]]"))?;
    if let Some(extra) = items.get(MAX_LAYERS - 1) {
        let cause = format!("this is a fifth layer, counting the material itself, and the limit is {MAX_LAYERS}");
        return Err(extra.fault(cause));
    }
    let table = |item: Value<'a>| {
        if let Some(entry) = item.entries()?.iter().find(|entry| keys::OF_THE_WHOLE.contains(&entry.key)) {
            return Err(entry.fault(format!("'{}' holds for all layers, so it belongs to the material", entry.key)));
        }
        Ok((item, item.table(&[&LAYER_KEYS[..], &keys::OF_EACH_LAYER].concat())?))
    };
    items.into_iter().map(table).collect()
}

/// The names of other materials that the layers of this one have.
pub(super) fn materials_named<'a>(material: &Table<'a>) -> Parsed<Vec<Value<'a>>> {
    let layers = material.read("layers", tables)?.unwrap_or_default();
    Ok(layers.iter().filter_map(|(_, layer)| layer.get("material")).collect())
}

/// Each layer, and apart from it its material.
pub(super) fn read(layers: Value, context: &Context) -> Parsed<Vec<(Layer<NamedTexture>, Draft)>> {
    let layer = |(whole, table): (Value, Table)| {
        let start = context.start_from(table.get("material"))?;
        if let Some(name) = table.get("material").filter(|_| !start.material.layers.is_empty()) {
            return Err(name.fault(format!("'{}' has layers of its own, so it cannot be one", name.text()?)));
        }
        let draft = keys::read(whole, start.into_layer(), context)?;
        let mut layer = Layer::default();
        table.apply(&mut layer, check, |layer, entry| {
            match entry.key {
                "amount" => layer.amount = number(entry)?,
                "blend" => layer.blend = entry.named("blend", LayerBlend::ALL, LayerBlend::name)?,
                "keeps_relief" => layer.keeps_relief = entry.switch()?,
                "blend_width" => layer.blend_width = number(entry)?,
                "mask" => {
                    for item in entry.items().unwrap_or_else(|| vec![entry]) {
                        layer.masks.push(mask(item, context.folder)?);
                        check(layer).map_err(|error| item.fault(error.to_string()))?;
                    }
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok((layer, draft))
    };
    tables(layers)?.into_iter().map(layer).collect()
}

fn check(layer: &Layer<NamedTexture>) -> Result<()> {
    Material { layers: vec![layer.clone()], ..Material::default() }.check()
}

/// The path of its map starts from `folder`.
pub(in crate::import::scene_file) fn mask(value: Value, folder: &Path) -> Parsed<Mask<NamedTexture>> {
    if !value.is_table() {
        return Err(value.must_be("a table, as in { height = 2 }, or a list of tables"));
    }
    let table = value.table(&[&SOURCE_KEYS[..], &["seed", "threshold", "falloff", "invert", "combine"]].concat())?;
    let sources = Vec::from_iter(value.entries()?.into_iter().filter(|entry| SOURCE_KEYS.contains(&entry.key)));
    let source = match sources[..] {
        [] => return Err(value.fault(format!("a mask needs one of the keys {}", SOURCE_KEYS.join(", ")))),
        [source] => source,
        [one, other, ..] => {
            let (one, key) = (one.key, other.key);
            return Err(other.fault(format!("a mask has either '{one}' or '{key}'; to combine two, write a list")));
        }
    };
    if let Some(seed) = table.get("seed").filter(|_| source.key != "noise") {
        return Err(seed.fault("'seed' is for a mask of noise"));
    }
    if let Some(threshold) = table.get("threshold").filter(|_| source.key == "height") {
        return Err(threshold.fault("the value of 'height' is the mask's threshold already"));
    }
    let seed = table.read("seed", |seed| seed.whole(0..=u32::MAX))?.unwrap_or(0);
    let mut mask = Mask::new(MaskSource::Height);
    let check = |mask: &Mask<NamedTexture>| check(&Layer::new(Material::default(), vec![mask.clone()]));
    table.apply(&mut mask, check, |mask, entry| {
        match entry.key {
            "vertex_color" => mask.source = MaskSource::VertexColor(maps::channel(entry)?),
            "map" => {
                let mut map = None;
                maps::change(&mut map, entry, maps::Kind::Scalar, folder)?;
                mask.source = MaskSource::Texture(map.ok_or_else(|| entry.must_be("a path or a table"))?);
            }
            "direction" => mask.source = MaskSource::Direction(entry.vector()?.as_vec3()),
            "noise" => mask.source = MaskSource::Noise { size: number(entry)?, seed },
            "runtime" => mask.source = MaskSource::Runtime(texture_name(entry)?),
            "seed" => {}
            "height" | "threshold" => mask.threshold = number(entry)?,
            "falloff" => mask.falloff = number(entry)?,
            "invert" => mask.invert = entry.switch()?,
            "combine" => mask.combine = entry.named("way to combine", Combine::ALL, Combine::name)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })?;
    Ok(mask)
}
