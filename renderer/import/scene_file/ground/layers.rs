//! A landscape's `layers`, and the masks that their slopes and heights come to.

use std::path::Path;

use glam::Vec3;

use super::landscape::{Written, ending_in, written};
use super::rising;
use crate::import::fault::Parsed;
use crate::import::scene_file::description::Names;
use crate::import::scene_file::material::{channel, mask};
use crate::import::scene_file::value::{Table, Value, number};
use crate::{LandscapeLayer, LayerBlend, MAX_LANDSCAPE_LAYERS, MAX_MASKS, Mask, MaskSource};

const KEYS: [&str; 4] = ["material", "size", "mask_value", "weights"];
/// Those that the lowest layer has no use for.
const UPPER_KEYS: [&str; 8] =
    ["mask", "slope", "slope_falloff", "height", "height_falloff", "blend", "blend_width", "paint"];

/// What a layer has besides its values.
pub(super) struct LayerPlan {
    /// That of its material, with a number if a layer below has that too.
    pub name: String,
    /// An image, and its channel.
    pub weights: Option<(Written, usize)>,
    pub paint: Option<Written>,
}

pub(super) fn read(list: Value, names: &Names, is_splat: bool) -> Parsed<(Vec<LandscapeLayer<usize>>, Vec<LayerPlan>)> {
    let items = list.items().filter(|items| !items.is_empty());
    let items = items.ok_or_else(|| list.must_be("a list of one or more tables, as in [[landscapes.NAME.layers]]"))?;
    if let Some(extra) = items.get(MAX_LANDSCAPE_LAYERS) {
        return Err(extra.fault(format!("this is a 17th layer, and the limit is {MAX_LANDSCAPE_LAYERS}")));
    }
    let (mut layers, mut plans) = (Vec::<LandscapeLayer<usize>>::new(), Vec::new());
    for item in items {
        let table = item.table(&[&KEYS[..], &UPPER_KEYS].concat())?;
        if layers.is_empty() {
            table.forbid(&UPPER_KEYS, "is not for the lowest layer, which lies everywhere")?;
            if !is_splat {
                table.forbid(&["weights"], "is for the lowest layer only with 'splat = true'")?;
            }
        }
        let layer = layer(item, &table, names)?;
        let name = match layers.iter().filter(|below| below.material == layer.material).count() {
            0 => names.materials[layer.material].to_owned(),
            earlier => format!("{}-{}", names.materials[layer.material], earlier + 1),
        };
        let (weights, paint) = (table.read("weights", weights)?, table.read("paint", |it| ending_in(it, ".png"))?);
        plans.push(LayerPlan { name, weights, paint });
        layers.push(layer);
    }
    Ok((layers, plans))
}

fn layer(whole: Value, table: &Table, names: &Names) -> Parsed<LandscapeLayer<usize>> {
    let mut layer = LandscapeLayer::new(names.material(table.require("material")?)?, Vec::new());
    table.apply(&mut layer, LandscapeLayer::check, |layer, entry| {
        match entry.key {
            "size" => layer.size = number(entry)?,
            "blend" => layer.blend = entry.named("blend", LayerBlend::ALL, LayerBlend::name)?,
            "blend_width" => layer.blend_width = number(entry)?,
            "mask_value" => layer.mask_value = number(entry)?,
            "mask" => {
                for item in entry.items().unwrap_or_else(|| vec![entry]) {
                    layer.masks.extend(mask(item, Path::new(""))?.renamed::<()>(&mut |_| Some(())));
                    layer.check().map_err(|error| item.fault(error.to_string()))?;
                }
            }
            _ => {}
        }
        Ok(())
    })?;
    add_limits(table, &mut layer.masks)?;
    if layer.masks.len() > MAX_MASKS {
        let count = layer.masks.len();
        return Err(whole.fault(format!(
            "this layer comes to {count} masks, counting each end of its slope and its height, and the limit is {MAX_MASKS}"
        )));
    }
    layer.check().map_err(|error| whole.fault(error.to_string()))?;
    Ok(layer)
}

/// Adds a mask for each end of `slope` and of `height` that leaves something out.
fn add_limits(table: &Table, masks: &mut Vec<Mask<()>>) -> Parsed<()> {
    let edge = |source: MaskSource<()>, threshold: f64, falloff: f64, invert: bool| Mask {
        threshold: threshold as f32,
        falloff: falloff as f32,
        invert,
        ..Mask::new(source)
    };
    let (slope, height) = (limits(table, "slope", [0.0, 90.0], 5.0)?, limits(table, "height", EVERY_HEIGHT, 1.0)?);
    if let Some(([from, to], falloff)) = slope {
        let cosine = |degrees: f64| degrees.clamp(0.0, 180.0).to_radians().cos();
        for (angle, is_needed, invert) in [(from, from > 0.0, true), (to, to < 90.0, false)] {
            let (gentle, steep) = (cosine(angle - falloff / 2.0), cosine(angle + falloff / 2.0));
            let mask = edge(MaskSource::Direction(Vec3::Y), cosine(angle), gentle - steep, invert);
            masks.extend(is_needed.then_some(mask));
        }
    }
    if let Some(([from, to], falloff)) = height {
        masks.extend(from.is_finite().then(|| edge(MaskSource::Height, from, falloff, false)));
        masks.extend(to.is_finite().then(|| edge(MaskSource::Height, to, falloff, true)));
    }
    // Without any mask, it would lie nowhere.
    if masks.is_empty() && slope.or(height).is_some() {
        masks.push(edge(MaskSource::Direction(Vec3::Y), -1.0, 0.0, false));
    }
    Ok(())
}

const EVERY_HEIGHT: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

/// The range that `key` has, and its falloff.
fn limits(table: &Table, key: &str, ends: [f64; 2], usual_falloff: f64) -> Parsed<Option<([f64; 2], f64)>> {
    let falloff_key = format!("{key}_falloff");
    let Some(range) = table.read(key, |entry| rising(entry, ends))? else {
        return table.forbid(&[falloff_key.as_str()], &format!("needs a '{key}'")).map(|()| None);
    };
    let falloff =
        table.read(&falloff_key, |entry| entry.number_if("zero or more", |it| it >= 0.0 && it.is_finite()))?;
    Ok(Some((range, falloff.unwrap_or(usual_falloff))))
}

/// A path alone, or a table.
fn weights(value: Value) -> Parsed<(Written, usize)> {
    if !value.is_table() {
        return Ok((written(value)?, 0));
    }
    let table = value.table(&["path", "channel"])?;
    Ok((written(table.require("path")?)?, table.read("channel", channel)?.unwrap_or(0) as usize))
}
