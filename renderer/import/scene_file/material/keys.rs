//! The keys of one material, or of a layer's.

use super::maps::{self, Kind};
use super::{Context, deformation, layers, shader, techniques};
use crate::import::draft::Draft;
use crate::import::fault::{Fault, Parsed};
use crate::import::scene_file::value::{Value, number};
use crate::import::texture_set::{Role, TextureSet};
use crate::{AlphaMode, Material, NormalSpace};

/// Those that a layer has too.
pub(super) const OF_EACH_LAYER: [&str; 24] = [
    "folder",
    "base_color",
    "metallic",
    "roughness",
    "emissive",
    "specular",
    "specular_color",
    "normal_scale",
    "occlusion_strength",
    "base_color_map",
    "normal_map",
    "occlusion_map",
    "roughness_map",
    "gloss_map",
    "metallic_map",
    "orm_map",
    "emissive_map",
    "specular_map",
    "specular_color_map",
    "height_map",
    "normal_space",
    "uv_scale",
    "triplanar",
    "hex_tiling",
];

/// Those that hold for all layers.
pub(super) const OF_THE_WHOLE: [&str; 15] = [
    "double_sided",
    "unlit",
    "alpha_mode",
    "opacity",
    "opacity_map",
    "alpha_cutoff",
    "translucency",
    "parallax",
    "detail",
    "variation",
    "ground",
    "displacement",
    "offset",
    "shader",
    "layers",
];

/// Pairs of keys that give the same map.
const RIVALS: [[&str; 2]; 5] = [
    ["orm_map", "occlusion_map"],
    ["orm_map", "roughness_map"],
    ["orm_map", "gloss_map"],
    ["orm_map", "metallic_map"],
    ["roughness_map", "gloss_map"],
];

pub(super) fn of_material() -> Vec<&'static str> {
    [&OF_EACH_LAYER[..], &OF_THE_WHOLE, &["inherits"]].concat()
}

/// `draft`, changed by the material keys of a table whose keys are all known.
pub(super) fn read(table: Value, mut draft: Draft, context: &Context) -> Parsed<Draft> {
    let mut entries = table.entries()?;
    for [one, other] in RIVALS {
        if let Some(second) = entries.iter().filter(|entry| entry.key == one || entry.key == other).nth(1) {
            return Err(second.fault(format!("a material has either '{one}' or '{other}', not both")));
        }
    }
    // The other keys override what a folder gives.
    entries.sort_by_key(|entry| entry.key != "folder");
    // Keys come in any order, so a later one may mend what they lack together. The blame stays where that began.
    let mut unmended: Option<(Value, String)> = None;
    for &entry in &entries {
        match entry.key {
            "folder" => take_folder(&mut draft, entry, &entries, context)?,
            _ => change(&mut draft, entry, context)?,
        }
        let material = draft.tiled();
        let alone =
            Material { triplanar: None, hex_tiling: None, parallax: None, displacement: None, ..material.clone() };
        alone.check().map_err(|error| entry.fault(error.to_string()))?;
        let cause = material.check().err().map(|error| error.to_string());
        unmended = cause.map(|cause| unmended.filter(|(_, earlier)| *earlier == cause).unwrap_or((entry, cause)));
    }
    unmended.map_or(Ok(()), |(entry, cause)| Err(entry.fault(cause)))?;
    shader::check(&entries, &draft).map(|()| draft)
}

/// Replaces all the maps that a set can have.
fn take_folder(draft: &mut Draft, folder: Value, entries: &[Value], context: &Context) -> Parsed<()> {
    let is_overridden = |role: Role| {
        let keys: &[&str] = match role {
            Role::Color => &["base_color_map"],
            Role::Normal => &["normal_map"],
            Role::Occlusion => &["occlusion_map", "orm_map"],
            Role::Roughness => &["roughness_map", "gloss_map", "orm_map"],
            Role::Metal => &["metallic_map", "orm_map"],
            Role::Height => &["height_map"],
            Role::Opacity => &["opacity_map"],
            Role::Emission => &["emissive_map"],
        };
        entries.iter().any(|entry| keys.contains(&entry.key) && maps::replaces(*entry))
    };
    let set = maps::folder(folder, context.folder)?.unwrap_or_else(TextureSet::empty);
    set.dress(draft, is_overridden).map_err(|cause| Fault::on_line(folder.offset, cause))
}

fn change(draft: &mut Draft, entry: Value, context: &Context) -> Parsed<()> {
    let (material, written) = (&mut draft.material, &mut draft.written);
    let map = |map: &mut _, kind| maps::change(map, entry, kind, context.folder);
    match entry.key {
        "base_color" => (material.base_color, written.base_color) = (entry.color()?, true),
        "metallic" => (material.metallic, written.metallic) = (number(entry)?, true),
        "roughness" => (material.roughness, written.roughness) = (number(entry)?, true),
        "emissive" => (material.emissive, written.emissive) = (entry.color()?, true),
        "specular" => material.specular = number(entry)?,
        "specular_color" => material.specular_color = entry.color()?,
        "normal_scale" => material.normal_scale = number(entry)?,
        "occlusion_strength" => material.occlusion_strength = number(entry)?,
        "double_sided" => material.double_sided = entry.switch()?,
        "unlit" => material.unlit = entry.switch()?,
        "alpha_mode" => written.alpha_mode = Some(entry.named("alpha mode", AlphaMode::ALL, AlphaMode::name)?),
        "opacity" => (material.opacity, written.opacity) = (number(entry)?, true),
        "alpha_cutoff" => (material.alpha_cutoff, written.alpha_cutoff) = (number(entry)?, true),
        "translucency" => material.translucency = number(entry)?,
        "base_color_map" => map(&mut material.base_color_map, Kind::Color)?,
        "opacity_map" => map(&mut draft.opacity_map, Kind::Opacity)?,
        "normal_map" => map(&mut material.normal_map, Kind::Normal)?,
        "occlusion_map" => map(&mut material.occlusion_map, Kind::Scalar)?,
        "roughness_map" => map(&mut material.roughness_map, Kind::Scalar)?,
        "gloss_map" => map(&mut material.roughness_map, Kind::Gloss)?,
        "metallic_map" => map(&mut material.metallic_map, Kind::Scalar)?,
        "orm_map" => {
            map(&mut material.occlusion_map, Kind::PartOfData(0))?;
            map(&mut material.roughness_map, Kind::PartOfData(1))?;
            map(&mut material.metallic_map, Kind::PartOfData(2))?;
        }
        "emissive_map" => map(&mut material.emissive_map, Kind::Color)?,
        "specular_map" => map(&mut material.specular_map, Kind::Scalar)?,
        "specular_color_map" => map(&mut material.specular_color_map, Kind::Color)?,
        "height_map" => map(&mut material.height_map, Kind::Height)?,
        "normal_space" => material.normal_space = entry.named("space", NormalSpace::ALL, NormalSpace::name)?,
        "uv_scale" => draft.uv_scale = maps::scale(entry)?,
        "triplanar" => material.triplanar = techniques::triplanar(entry, material.triplanar)?,
        "hex_tiling" => material.hex_tiling = techniques::hex_tiling(entry, material.hex_tiling)?,
        "parallax" => material.parallax = techniques::parallax(entry, material.parallax)?,
        "variation" => material.variation = techniques::variation(entry, material.variation)?,
        "ground" => material.ground = techniques::ground(entry, material.ground)?,
        "displacement" => material.displacement = deformation::displacement(entry, material.displacement)?,
        "offset" => material.offset = deformation::offset(entry, material.offset.take(), context.folder)?,
        "shader" => shader::read(entry, draft, context)?,
        "detail" => techniques::detail(entry, draft, context.folder)?,
        "layers" => draft.set_layers(layers::read(entry, context)?),
        // What it inherits, and a layer's own keys.
        _ => {}
    }
    Ok(())
}
