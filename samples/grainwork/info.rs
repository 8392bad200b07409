//! `grainwork info`: what is in an input. It needs no GPU and bakes nothing.

use indicatif::HumanCount;
use serde_json::json;

use crate::failure::Outcome;
use crate::input::Input;
use crate::terminal;

pub fn run(input: &Input, detail: Option<f64>, as_json: bool) -> Outcome {
    let model = input.load(detail)?;
    let bounds = Some(model.bounds()).filter(|bounds| !bounds.is_empty());
    let unique_triangles = model.meshes.iter().map(|part| part.mesh.triangles.len() as u64).sum();
    let counts = [
        ("triangles", model.triangle_count()),
        ("unique_triangles", unique_triangles),
        ("instances", model.instances.len() as u64),
        ("meshes", model.meshes.len() as u64),
        ("materials", model.materials.len() as u64),
        ("cameras", model.cameras.len() as u64),
    ];
    if as_json {
        let mut report = serde_json::Value::from_iter(counts);
        report["bounds"] = json!(bounds.map(|all| json!({ "min": all.min.to_array(), "max": all.max.to_array() })));
        return terminal::print(format_args!("{report:#}"));
    }
    terminal::print(input)?;
    for (name, count) in counts {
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
    Ok(())
}
