//! A material's `displacement` and `offset`. Each starts from what the material inherits.

use std::path::Path;

use super::maps::{self, Kind};
use super::techniques::{fade, require_switch_or_table, technique};
use crate::import::fault::Parsed;
use crate::import::scene_file::value::{Value, number};
use crate::import::textures::NamedTexture;
use crate::{Displacement, HeightOffset, Offset, Waves, Wind};

/// It may also be its magnitude.
pub(in crate::import::scene_file) fn displacement(
    value: Value,
    inherited: Option<Displacement>,
) -> Parsed<Option<Displacement>> {
    if let Ok(magnitude) = number(value) {
        return Ok(Some(Displacement { magnitude, ..inherited.unwrap_or_default() }));
    }
    require_switch_or_table(value, "a finite number")?;
    technique(value, inherited, &["magnitude", "middle", "fade"], Displacement::check, |displacement, entry| {
        match entry.key {
            "magnitude" => displacement.magnitude = number(entry)?,
            "middle" => displacement.middle = number(entry)?,
            "fade" => displacement.fade = fade(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

pub(super) fn offset(
    value: Value,
    inherited: Option<Offset<NamedTexture>>,
    folder: &Path,
) -> Parsed<Option<Offset<NamedTexture>>> {
    let keys = ["maximum", "fade", "feature_size", "wind", "waves", "height"];
    // Any default would either cut a large offset short, or make a small one slow.
    if inherited.is_none() && !maps::is_false(value) {
        value.table(&keys)?.require("maximum")?;
    }
    technique(value, inherited, &keys, Offset::check, |offset, entry| {
        match entry.key {
            "maximum" => offset.maximum = number(entry)?,
            "fade" => offset.fade = fade(entry)?,
            "feature_size" => offset.feature_size = (!maps::is_false(entry)).then(|| number(entry)).transpose()?,
            "wind" => offset.wind = wind(entry, offset.wind)?,
            "waves" => offset.waves = waves(entry, offset.waves)?,
            "height" => offset.height = height(entry, offset.height.take(), folder)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

fn wind(value: Value, inherited: Option<Wind>) -> Parsed<Option<Wind>> {
    let keys =
        ["direction", "sway", "height", "frequency", "gust_size", "flutter", "flutter_size", "flutter_frequency"];
    let check = |it: &Wind| Offset::<()> { wind: Some(*it), ..Offset::default() }.check();
    technique(value, inherited, &keys, check, |wind, entry| {
        match entry.key {
            "direction" => wind.direction = entry.vector()?.as_vec3(),
            "sway" => wind.sway = number(entry)?,
            "height" => wind.height = number(entry)?,
            "frequency" => wind.frequency = number(entry)?,
            "gust_size" => wind.gust_size = number(entry)?,
            "flutter" => wind.flutter = number(entry)?,
            "flutter_size" => wind.flutter_size = number(entry)?,
            "flutter_frequency" => wind.flutter_frequency = number(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

fn waves(value: Value, inherited: Option<Waves>) -> Parsed<Option<Waves>> {
    let keys = ["direction", "amplitude", "wavelength", "speed", "steepness", "spread", "count"];
    let check = |it: &Waves| Offset::<()> { waves: Some(*it), ..Offset::default() }.check();
    technique(value, inherited, &keys, check, |waves, entry| {
        match entry.key {
            "direction" => waves.direction = entry.vector()?.as_vec3(),
            "amplitude" => waves.amplitude = number(entry)?,
            "wavelength" => waves.wavelength = number(entry)?,
            "speed" => waves.speed = number(entry)?,
            "steepness" => waves.steepness = number(entry)?,
            "spread" => waves.spread = number(entry)?,
            "count" => waves.count = entry.whole(1..=8)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

fn height(
    value: Value,
    inherited: Option<HeightOffset<NamedTexture>>,
    folder: &Path,
) -> Parsed<Option<HeightOffset<NamedTexture>>> {
    if maps::is_false(value) {
        return Ok(None);
    }
    let table = value.table(&["map", "scale", "middle"])?;
    let (mut map, scale, middle) = match inherited {
        Some(HeightOffset { map, scale, middle }) => (Some(map), scale, middle),
        None => (table.require("map").map(|_| None)?, number(table.require("scale")?)?, 0.0),
    };
    table.read("map", |entry| maps::change(&mut map, entry, Kind::Height, folder))?;
    let (scale, middle) =
        (table.read("scale", number)?.unwrap_or(scale), table.read("middle", number)?.unwrap_or(middle));
    Ok(map.map(|map| HeightOffset { map, scale, middle }))
}
