//! The tables of a material's techniques. Each starts from what the material inherits.

use std::path::Path;

use glam::Vec2;

use super::maps::{self, Kind};
use crate::import::draft::Draft;
use crate::import::fault::Parsed;
use crate::import::scene_file::ground::texture_name;
use crate::import::scene_file::value::{Value, number};
use crate::import::texture_set::Role;
use crate::import::textures::NamedTexture;
use crate::{
    ColorBlend, Detail, GroundBlend, HexTiling, Map, Material, NormalBlend, Parallax, ParallaxMode, Result, Space,
    TextureUsage, Triplanar, Variation,
};

/// `true`, `false`, or a table with these `keys`.
pub(super) fn technique<T: Default>(
    value: Value,
    inherited: Option<T>,
    keys: &[&str],
    check: fn(&T) -> Result<()>,
    change: impl Fn(&mut T, Value) -> Parsed<()>,
) -> Parsed<Option<T>> {
    let mut technique = inherited.unwrap_or_default();
    if !value.is_table() {
        return Ok(value.switch().map_err(|_| value.must_be("true, false or a table"))?.then_some(technique));
    }
    value.table(keys)?.apply(&mut technique, check, change)?;
    Ok(Some(technique))
}

/// Refuses what is neither a switch nor a table, for a key that has a `short` form besides.
pub(super) fn require_switch_or_table(value: Value, short: &str) -> Parsed<()> {
    if value.is_table() || value.switch().is_ok() {
        return Ok(());
    }
    Err(value.must_be(&format!("true, false, {short} or a table")))
}

/// Two distances, which may be infinite.
pub(super) fn fade(value: Value) -> Parsed<[f32; 2]> {
    value.list(|item| item.number_if("a number, or inf", |number| !number.is_nan()).map(|number| number as f32))
}

pub(super) fn triplanar(value: Value, inherited: Option<Triplanar>) -> Parsed<Option<Triplanar>> {
    let keys = ["space", "tiling", "offset", "sharpness", "two_projections", "weak_axis_blur", "cutoff"];
    let check = |it: &Triplanar| Material::<()> { triplanar: Some(*it), ..Material::default() }.check();
    technique(value, inherited, &keys, check, |triplanar, entry| {
        match entry.key {
            "space" => triplanar.space = entry.named("space", Space::ALL, Space::name)?,
            "tiling" => triplanar.tiling = number(entry)?,
            "offset" => triplanar.offset = entry.vector()?.as_vec3(),
            "sharpness" => triplanar.sharpness = number(entry)?,
            "two_projections" => triplanar.two_projections = entry.switch()?,
            "weak_axis_blur" => triplanar.weak_axis_blur = number(entry)?,
            "cutoff" => triplanar.cutoff = number(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

pub(super) fn hex_tiling(value: Value, inherited: Option<HexTiling>) -> Parsed<Option<HexTiling>> {
    let check = |it: &HexTiling| Material::<()> { hex_tiling: Some(*it), ..Material::default() }.check();
    technique(value, inherited, &["cells", "rotation", "sharpness"], check, |hex, entry| {
        match entry.key {
            "cells" => hex.cells = number(entry)?,
            "rotation" => hex.rotation = number(entry)?,
            "sharpness" => hex.sharpness = number(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

/// It may also be the name of a mode.
pub(super) fn parallax(value: Value, inherited: Option<Parallax>) -> Parsed<Option<Parallax>> {
    let mode = |value: Value| value.named("parallax mode", ParallaxMode::ALL, ParallaxMode::name);
    if value.text().is_ok() {
        return Ok(Some(Parallax { mode: mode(value)?, ..inherited.unwrap_or_default() }));
    }
    require_switch_or_table(value, "the name of a mode")?;
    let keys = ["mode", "scale", "middle", "steps", "refinements", "self_shadow", "depth_offset", "fade"];
    let check =
        |it: &Parallax| Material { parallax: Some(*it), height_map: Some(Map::new(())), ..Material::default() }.check();
    let whole = |value: Value| value.whole(1..=256);
    technique(value, inherited, &keys, check, |parallax, entry| {
        match entry.key {
            "mode" => parallax.mode = mode(entry)?,
            "scale" => parallax.scale = number(entry)?,
            "middle" => parallax.middle = (!maps::is_false(entry)).then(|| number(entry)).transpose()?,
            "steps" if entry.items().is_some() => parallax.steps = entry.list(whole)?,
            "steps" => parallax.steps = [whole(entry)?; 2],
            "refinements" => parallax.refinements = entry.whole(0..=16)?,
            "self_shadow" => parallax.self_shadow = entry.switch()?,
            "depth_offset" => parallax.depth_offset = entry.switch()?,
            "fade" => parallax.fade = fade(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

pub(in crate::import::scene_file) fn variation(
    value: Value,
    inherited: Option<Variation>,
) -> Parsed<Option<Variation>> {
    let check = |it: &Variation| Material::<()> { variation: Some(*it), ..Material::default() }.check();
    technique(value, inherited, &["size", "color", "blend_width"], check, |variation, entry| {
        match entry.key {
            "size" => variation.size = number(entry)?,
            "color" => variation.color = number(entry)?,
            "blend_width" => variation.blend_width = number(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

/// It may also be its width.
pub(super) fn ground(value: Value, inherited: Option<GroundBlend>) -> Parsed<Option<GroundBlend>> {
    if let Ok(width) = number(value) {
        return Ok(Some(GroundBlend { width, ..inherited.unwrap_or_default() }));
    }
    let keys = ["texture", "height_texture", "width", "noise", "normal"];
    technique(value, inherited, &keys, GroundBlend::check, |blend, entry| {
        match entry.key {
            "texture" => blend.texture = texture_name(entry)?,
            "height_texture" => {
                blend.height_texture = (!maps::is_false(entry)).then(|| texture_name(entry)).transpose()?
            }
            "width" => blend.width = number(entry)?,
            "noise" => blend.noise = number(entry)?,
            "normal" => blend.normal = number(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })
}

const DETAIL_KEYS: [&str; 9] = [
    "folder",
    "scale",
    "color_map",
    "color_blend",
    "color_strength",
    "normal_map",
    "normal_blend",
    "normal_scale",
    "fade",
];

pub(super) fn detail(value: Value, draft: &mut Draft, folder: &Path) -> Parsed<()> {
    let mut inherited = draft.material.detail.take();
    if value.is_table() {
        let table = value.table(&DETAIL_KEYS)?;
        draft.detail_scale = table.read("scale", maps::scale)?.unwrap_or(draft.detail_scale);
        if let Some(entry) = table.get("folder") {
            let (set, detail) = (maps::folder(entry, folder)?, inherited.get_or_insert_default());
            let find = |role, key| match set.as_ref().filter(|_| !table.get(key).is_some_and(maps::replaces)) {
                Some(set) => set.map(role).map_err(|cause| entry.fault(cause)),
                None => Ok(None),
            };
            detail.color_map = find(Role::Color, "color_map")?;
            detail.color_map.iter_mut().for_each(|map| map.texture.usage = TextureUsage::Data);
            detail.normal_map = find(Role::Normal, "normal_map")?;
        }
    } else if maps::is_false(value) {
        draft.detail_scale = Vec2::ONE;
    }
    let check = |it: &Detail<NamedTexture>| Material { detail: Some(it.clone()), ..Material::default() }.check();
    draft.material.detail = technique(value, inherited, &DETAIL_KEYS, check, |detail, entry| {
        match entry.key {
            "folder" | "scale" => {}
            "color_map" => maps::change(&mut detail.color_map, entry, Kind::Data, folder)?,
            "color_blend" => detail.color_blend = entry.named("blend", ColorBlend::ALL, ColorBlend::name)?,
            "color_strength" => detail.color_strength = number(entry)?,
            "normal_map" => maps::change(&mut detail.normal_map, entry, Kind::Normal, folder)?,
            "normal_blend" => detail.normal_blend = entry.named("blend", NormalBlend::ALL, NormalBlend::name)?,
            "normal_scale" => detail.normal_scale = number(entry)?,
            "fade" => detail.fade = fade(entry)?,
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })?;
    Ok(())
}
