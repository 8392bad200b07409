//! A scene file's bake settings: its `[bake]` table, and the same keys beside a model's path.

use super::value::{Table, Value};
use crate::import::fault::Parsed;
use crate::{BakeSettings, PreserveArea, UpAxis};

const MODEL_KEYS: [&str; 10] = [
    "precision",
    "keep",
    "trim",
    "preserve_area",
    "closes_seams",
    "up",
    "unit_scale",
    "page_size",
    "page_border",
    "strict",
];

pub(super) fn of_scene(value: Value) -> Parsed<BakeSettings> {
    read(&value.table(&[&MODEL_KEYS[..], &["fallback", "fallback_keep"]].concat())?)
}

/// A model's path and its settings. It is either a path alone, or a table.
pub(super) fn of_model(value: Value) -> Parsed<(String, BakeSettings)> {
    if !value.is_table() {
        return Ok((value.path()?, BakeSettings::default()));
    }
    let table = value.table(&[&["path"], &MODEL_KEYS[..]].concat())?;
    let (path, settings) = (table.require("path")?.path()?, read(&table)?);
    if crate::import::is_pack(path.as_ref()) && settings.changes_pages() {
        return Err(value.fault(crate::import::already_baked(&settings)));
    }
    Ok((path, settings))
}

fn read(table: &Table) -> Parsed<BakeSettings> {
    let mut settings = BakeSettings::default();
    table.apply(&mut settings, BakeSettings::check, |settings, entry| {
        match entry.key {
            "path" => {}
            "precision" => settings.precision = Some(entry.number()?),
            "keep" => settings.keep = Some(entry.number()?),
            "trim" => settings.trim = Some(entry.number()?),
            "preserve_area" => settings.preserve_area = Some(preserve_area(entry)?),
            "closes_seams" => settings.closes_seams = Some(entry.switch()?),
            "up" => settings.up = Some(entry.named("axis", UpAxis::ALL, UpAxis::name)?),
            "unit_scale" => settings.unit_scale = Some(entry.number()?),
            "page_size" => settings.page_size = Some(entry.whole(0..=u32::MAX)?),
            "page_border" => settings.page_border = Some(entry.whole(0..=u32::MAX)?),
            "strict" => settings.strict = Some(entry.switch()?),
            "fallback" => settings.fallback = Some(entry.path()?.into()),
            "fallback_keep" => settings.fallback_keep = Some(entry.number()?),
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })?;
    Ok(settings)
}

/// A name, or a switch.
fn preserve_area(value: Value) -> Parsed<PreserveArea> {
    match (value.switch(), value.text()) {
        (Ok(is_on), _) => Ok(if is_on { PreserveArea::On } else { PreserveArea::Off }),
        (_, Ok(_)) => value.named("choice", PreserveArea::ALL, PreserveArea::name),
        _ => Err(value.must_be("true, false or \"auto\"")),
    }
}
