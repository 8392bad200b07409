//! A scene file's `[lights.NAME]` tables, and the lights of the models that it places.

use glam::{DAffine3, DVec3};

use super::placement::check_total;
use super::repeat::Repeat;
use super::value::Value;
use crate::import::fault::{Fault, Parsed};
use crate::{Light, LightKind, MAX_LIGHTS};

const KEYS: [&str; 11] =
    ["kind", "position", "direction", "target", "color", "intensity", "range", "size", "cone", "shadows", "repeat"];

/// Adds the light of one table, and its copies.
pub(super) fn read(value: Value, lights: &mut Vec<Light>) -> Parsed<()> {
    let table = value.table(&KEYS)?;
    let kind = table.read("kind", |entry| entry.named("kind of light", LightKind::ALL, LightKind::name))?;
    let mut light = Light { name: value.key.into(), kind: kind.unwrap_or(LightKind::Point), ..Light::default() };
    let refuse = |entry: Value, cause: &str| Err(entry.fault(format!("the light '{}': {cause}", value.key)));
    let foreign_keys: &[&str] = match light.kind {
        LightKind::Directional => &["position", "target", "range", "cone", "repeat"],
        LightKind::Point => &["direction", "target", "cone"],
        LightKind::Spot => &[],
    };
    if let Some(entry) = foreign_keys.iter().find_map(|key| table.get(key)) {
        return refuse(entry, &format!("a {} light has no '{}'", light.kind, entry.key));
    }
    if let (Some(_), Some(target)) = (table.get("direction"), table.get("target")) {
        return refuse(target, "it has either 'direction' or 'target', not both");
    }
    // What is not finite is left to the light's own check, whose message has its name.
    let number = |entry: Value| entry.number_if("a number", |_| true);
    let vector = |entry: Value| entry.list(number).map(DVec3::from);
    table.apply(&mut light, Light::check, |light, entry| {
        match entry.key {
            "position" => light.position = vector(entry)?,
            "direction" => light.direction = vector(entry)?.as_vec3(),
            "color" => light.color = entry.color()?,
            "intensity" => light.intensity = number(entry)? as f32,
            "range" => light.range = Some(number(entry)? as f32),
            "size" => light.size = Some(number(entry)? as f32),
            "cone" => light.cone = entry.list::<_, 2>(number)?.map(|angle| angle as f32),
            "shadows" => light.shadows = entry.switch()?,
            "kind" | "target" | "repeat" => {}
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })?;
    if let Some(target) = table.get("target") {
        let Some(direction) = (vector(target)? - light.position).try_normalize() else {
            return refuse(target, "its target must be finite and differ from its position");
        };
        light.direction = direction.as_vec3();
    }
    let repeat = Repeat::of(&table)?;
    let copy_of = |light: &Light, copy: u32| Light { position: light.position + repeat.shift(copy), ..light.clone() };
    add_copies(lights, &[light], repeat.copies(), copy_of, value.offset)
}

/// Adds the lights of a model that is placed at the byte `offset`, with `scene_from_model` for its first copy.
pub(super) fn place(
    lights: &mut Vec<Light>,
    of_model: &[Light],
    copies: u128,
    scene_from_model: impl Fn(u32) -> DAffine3,
    offset: usize,
) -> Parsed<()> {
    add_copies(lights, of_model, copies, |light, copy| light.placed(scene_from_model(copy)), offset)
}

/// Counts them before it makes any. A directional light is everywhere already, so only the first copy has it.
fn add_copies(
    lights: &mut Vec<Light>,
    first: &[Light],
    count: u128,
    copy_of: impl Fn(&Light, u32) -> Light,
    offset: usize,
) -> Parsed<()> {
    let copies = |light: &Light| if light.kind == LightKind::Directional { count.min(1) } else { count };
    let total = lights.len() as u128 + first.iter().map(copies).sum::<u128>();
    check_total(total, MAX_LIGHTS, "lights", offset)?;
    for light in first {
        for copy in 0..copies(light) as u32 {
            let light = copy_of(light, copy);
            light.check().map_err(|error| Fault::on_line(offset, error.to_string()))?;
            lights.push(light);
        }
    }
    Ok(())
}
