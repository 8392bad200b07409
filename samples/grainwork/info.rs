//! `grainwork info`: what is in an input. It needs no GPU and bakes nothing.

use std::collections::BTreeSet;

use grainwork::{BakedMesh, BakedTexture, MaterialCost, Model, ModelLandscape};
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use crate::failure::Outcome;
use crate::input::Input;
use crate::terminal;

pub fn run(input: &Input, detail: Option<f64>, as_json: bool, verify: bool) -> Outcome {
    let summary = input.summarize(detail)?;
    if verify {
        summary.verify()?;
    }
    let (model, baked) = (&summary.model, &summary.baked);
    let total = |figure: fn(&BakedMesh) -> u64| baked.iter().map(figure).sum::<u64>();
    let geometry = [
        ("triangles", total(BakedMesh::triangle_count)),
        ("points", total(BakedMesh::point_count)),
        ("lines", total(BakedMesh::line_count)),
        ("clusters", total(BakedMesh::cluster_count)),
        ("levels", baked.iter().map(BakedMesh::level_count).fold(0, u32::max).into()),
        ("pages", total(|mesh| mesh.page_count().into())),
        ("disk_bytes", total(BakedMesh::disk_bytes)),
        ("memory_bytes", total(BakedMesh::memory_bytes)),
    ];
    let of_textures = |figure: fn(&BakedTexture) -> u64| summary.baked_textures.iter().map(figure).sum::<u64>();
    let texture_pages = [
        ("pages", of_textures(BakedTexture::page_count)),
        ("disk_bytes", of_textures(BakedTexture::disk_bytes)),
        ("memory_bytes", of_textures(BakedTexture::memory_bytes)),
    ];
    let parts = [
        ("geometry", (!baked.is_empty()).then_some(&geometry[..])),
        ("texture data", (!summary.baked_textures.is_empty()).then_some(&texture_pages[..])),
    ];
    let parts = parts.into_iter().filter_map(|(part, figures)| Some((part, figures?)));
    let bounds = Some(summary.bounds).filter(|bounds| !bounds.is_empty());
    let unique_triangles = model.meshes.iter().map(|part| part.mesh).sum();
    let counts = [
        ("triangles", summary.triangle_count()),
        ("unique_triangles", unique_triangles),
        ("points", summary.point_count()),
        ("lines", summary.line_count()),
        ("instances", model.instances.len() as u64),
        ("meshes", model.meshes.len() as u64),
        ("materials", model.materials.len() as u64),
        ("textures", model.textures.len() as u64),
        ("lightmaps", model.lightmaps.len() as u64),
        ("lights", model.lights.len() as u64),
        ("cameras", model.cameras.len() as u64),
        ("runtime_textures", model.runtime_textures.len() as u64),
        ("imprints", model.imprints.len() as u64),
    ];
    let costs = summary.material_costs().map_err(|cause| input.failure(cause))?;
    let drawn = Vec::from_iter(
        drawn_materials(model).into_iter().map(|index| (index, &*model.materials[index].name, &costs[index])),
    );
    let clips = model.armatures.iter().flat_map(|armature| armature.clips().iter().enumerate());
    if as_json {
        let mut report = serde_json::Value::from_iter(counts);
        report["bounds"] = json!(bounds.map(|all| json!({ "min": all.min.to_array(), "max": all.max.to_array() })));
        for (part, figures) in parts {
            report[part.replace(' ', "_")] = serde_json::Value::from_iter(figures.iter().copied());
        }
        report["animations"] = clips.map(|(_, clip)| json!({ "name": clip.name, "seconds": clip.seconds() })).collect();
        report["landscapes"] = model.landscapes.iter().map(landscape_as_json).collect();
        report["material_costs"] = drawn.iter().map(cost_as_json).collect();
        return terminal::print(format_args!("{report:#}"));
    }
    terminal::print(input)?;
    // Most models have none of these, and are spared the rows.
    let is_shown = |&(name, count): &(&str, u64)| {
        count > 0 || !["points", "lines", "lightmaps", "runtime_textures", "imprints"].contains(&name)
    };
    for (name, count) in counts.into_iter().filter(is_shown) {
        terminal::print(format_args!("  {:<18}{}", name.replace('_', " "), HumanCount(count)))?;
    }
    if let Some(bounds) = bounds {
        // About six digits of the size, whether the model is a screw or a survey far from its origin.
        let decimals = (5.0 - bounds.size().max_element().log10().floor()).clamp(0.0, 15.0) as usize;
        for (name, corner) in [("lowest corner", bounds.min), ("highest corner", bounds.max), ("size", bounds.size())] {
            let [x, y, z] = corner.to_array();
            terminal::print(format_args!("  {name:<18}{x:.decimals$}, {y:.decimals$}, {z:.decimals$}"))?;
        }
    }
    for (number, ModelLandscape { name, landscape, .. }) in model.landscapes.iter().enumerate() {
        let (row, name) = (format!("landscape {number}"), terminal::printable(name).replace('\n', "\\n"));
        let ([columns, rows], [width, length]) = (landscape.heights.size().to_array(), landscape.size.to_array());
        let layers = landscape.layers.len();
        terminal::print(format_args!(
            "  {row:<18}{columns} x {rows} heights over {width} x {length}, {layers} layers  {name}"
        ))?;
    }
    for (number, clip) in clips {
        let (row, name) = (format!("animation {number}"), terminal::printable(&clip.name).replace('\n', "\\n"));
        terminal::print(format!("  {row:<18}{:.2} s  {name}", clip.seconds()).trim_end())?;
    }
    for (part, figures) in parts {
        terminal::print(format_args!("Baked {part}{}", if verify { ", all of it read and found whole" } else { "" }))?;
        for (name, count) in figures.iter().copied().filter(is_shown) {
            terminal::print(match name.strip_suffix("_bytes") {
                Some(place) => format!("  {place:<18}{}", HumanBytes(count)),
                None => format!("  {name:<18}{}", HumanCount(count)),
            })?;
        }
    }
    print_costs(&drawn)
}

fn landscape_as_json(ModelLandscape { name, landscape, .. }: &ModelLandscape) -> serde_json::Value {
    json!({
        "name": name,
        "heights": landscape.heights.size().to_array(),
        "size": landscape.size.to_array(),
        "layers": landscape.layers.len(),
        "texel": landscape.texel,
    })
}

/// A material's index, its name and its cost.
type Row<'a> = (usize, &'a str, &'a MaterialCost);

/// The maps of the others have not been read, so their costs would be wrong.
fn drawn_materials<M, T>(model: &Model<M, T>) -> BTreeSet<usize> {
    let in_slots = model.meshes.iter().map(|mesh| &mesh.materials).chain(&model.material_lists).flatten().copied();
    let decals = model.decals.iter().chain(model.decal_kinds.iter().map(|kind| &kind.decal));
    let layers = model.landscapes.iter().flat_map(|named| &named.landscape.layers).map(|layer| layer.material);
    let on_ground = layers.chain(model.imprints.iter().map(|imprint| imprint.material));
    let placed = model.instances.iter().filter_map(|it| it.material).chain(decals.map(|it| it.material));
    in_slots.chain(placed).chain(on_ground).collect()
}

fn cost_as_json((_, name, cost): &Row) -> serde_json::Value {
    json!({
        "name": name,
        "least_samples": cost.least_samples,
        "most_samples": cost.most_samples,
        "shader_instructions": cost.shader_instructions,
        "techniques": cost.techniques,
    })
}

fn print_costs(materials: &[Row]) -> Outcome {
    if materials.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(materials.iter().map(|&(index, name, _)| match name {
        "" => format!("({index})"),
        name => terminal::printable(name).replace('\n', "\\n"),
    }));
    // A very long name pushes only its own row aside.
    let width = names.iter().map(|name| name.chars().count()).filter(|&length| length <= 40).fold(16, usize::max);
    terminal::print(format_args!("{:<width$}    texture samples  shader instructions  techniques", "Materials"))?;
    for (name, MaterialCost { least_samples: least, most_samples: most, techniques, shader_instructions, .. }) in
        names.iter().zip(materials.iter().map(|row| row.2))
    {
        let samples = if least == most { most.to_string() } else { format!("{least} to {most}") };
        let size = HumanCount((*shader_instructions).into()).to_string();
        let techniques = Vec::from_iter(techniques.iter().map(|technique| technique.name())).join(", ");
        terminal::print(format!("  {name:<width$}  {samples:<17}{size:<21}{techniques}").trim_end())?;
    }
    Ok(())
}
