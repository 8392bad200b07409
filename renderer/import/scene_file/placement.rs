//! One `[[instances]]` table.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3Swizzles};

use super::animation::Cue;
use super::description::Names;
use super::lightmaps::LightmapKey;
use super::name_list::NameList;
use super::repeat::Repeat;
use super::scatter::Scattered;
use super::value::{Table, Value};
use crate::bounds::WORLD_LIMIT;
use crate::import::MAX_INSTANCES;
use crate::import::fault::{Fault, Parsed};
use crate::{Casting, ModelLandscape};

const KEYS: [&str; 16] = [
    "model",
    "group",
    "position",
    "on",
    "rotation",
    "scale",
    "material",
    "materials",
    "draw_distance",
    "animation",
    "shadow",
    "receives_decals",
    "paint",
    "lightmap",
    "repeat",
    "scatter",
];

/// What is placed, as an index into the models or the groups of the description.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    Model(usize),
    Group(usize),
}

/// Its materials are indices into those of the description.
pub(super) struct Placement {
    pub subject: Subject,
    pub variant: Variant,
    /// The landscape that its y counts from, as an index; and itself, once it is read.
    pub on: Option<usize>,
    pub ground: Option<Arc<ModelLandscape>>,
    pub material: Option<usize>,
    pub overrides: Vec<Override>,
    pub draw_distance: f32,
    pub animation: Option<Cue>,
    pub shadow: Option<Casting>,
    pub receives_decals: Option<bool>,
    /// Its path, and where that is written, in bytes.
    pub paint: Option<(String, usize)>,
    pub lightmap: Option<LightmapKey>,
    pub repeat: Repeat,
    pub scattered: Option<Scattered>,
    /// Where it is written, in bytes.
    pub offset: usize,
    transform: DAffine3,
}

/// Which it is of the placements that one table makes. They follow each other, and share the copies of one scatter.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    pub number: usize,
    pub count: usize,
    pub weight: f64,
}

/// One entry of `materials`.
pub(super) struct Override {
    /// A material's name, or a slot's number.
    pub key: String,
    pub material: usize,
    pub offset: usize,
}

impl Placement {
    /// One for each model or group that the table chooses from.
    pub fn read_variants(value: Value, names: &Names) -> Parsed<Vec<Self>> {
        let table = value.table(&KEYS)?;
        let (entry, known, subject) = match (table.get("model"), table.get("group")) {
            (Some(model), None) => (model, &names.models, Subject::Model as fn(usize) -> Subject),
            (None, Some(group)) => (group, &names.groups, Subject::Group as fn(usize) -> Subject),
            (Some(_), Some(group)) => return Err(group.fault("an instance has either 'model' or 'group', not both")),
            (None, None) => return Err(value.fault("'instances' needs the key 'model', or 'group'")),
        };
        let variants = variants(entry, known)?;
        if variants.len() > 1 && table.get("scatter").is_none() {
            return Err(entry.fault(format!("only a 'scatter' chooses among several of '{}'", entry.key)));
        }
        if let (Some(on), Some(_)) = (table.get("on"), table.get("scatter")) {
            return Err(on.fault("an instance has either 'on' or 'scatter', whose copies lie on their surface already"));
        }
        let mut placements = Vec::new();
        for (number, &(index, weight)) in variants.iter().enumerate() {
            let variant = Variant { number, count: variants.len(), weight };
            placements.push(Self::read(value, &table, names, subject(index), variant)?);
        }
        Ok(placements)
    }

    fn read(value: Value, table: &Table, names: &Names, subject: Subject, variant: Variant) -> Parsed<Self> {
        let distance = |value: Value| value.number_if("above zero", |number| number as f32 > 0.0);
        Ok(Self {
            subject,
            variant,
            on: table.read("on", |value| names.landscape(value))?,
            ground: None,
            material: table.read("material", |value| names.material(value))?,
            overrides: table.read("materials", |value| overrides(value, names))?.unwrap_or_default(),
            draw_distance: table.read("draw_distance", distance)?.unwrap_or(f64::INFINITY) as f32,
            animation: table.read("animation", Cue::read)?,
            shadow: table.read("shadow", casting)?,
            receives_decals: table.read("receives_decals", Value::switch)?,
            paint: table.read("paint", |value| Ok((value.path()?, value.offset)))?,
            lightmap: table.read("lightmap", LightmapKey::read)?,
            repeat: Repeat::of(table)?,
            scattered: Scattered::of(table, names)?,
            offset: value.offset,
            transform: transform(table)?,
        })
    }

    pub fn needs_landscape(&self) -> bool {
        self.on.is_some() || self.scattered.as_ref().is_some_and(|scattered| scattered.subject().is_none())
    }

    /// All that it lays on its subject.
    pub fn materials(&self) -> impl Iterator<Item = usize> {
        self.material.into_iter().chain(self.overrides.iter().map(|entry| entry.material))
    }

    /// `earlier` plus its own instances, if each of its copies has `per_copy`; within the limit.
    pub fn add_instances(&self, earlier: usize, per_copy: usize) -> Parsed<usize> {
        let total = earlier as u128 + self.copies() * per_copy as u128;
        check_total(total, MAX_INSTANCES as u32, "instances", self.offset).map(|()| total as usize)
    }

    pub fn copies(&self) -> u128 {
        self.scattered.as_ref().map_or(self.repeat.copies(), |scattered| scattered.copies.len() as u128)
    }

    pub fn scene_from_copy(&self, copy: u32) -> DAffine3 {
        match &self.scattered {
            Some(scattered) => scattered.copies[copy as usize] * self.transform,
            None => {
                let mut translation = self.transform.translation + self.repeat.shift(copy);
                let below = translation.xz();
                translation.y += self.ground.as_ref().map_or(0.0, |named| named.landscape.height_at(below));
                DAffine3 { translation, ..self.transform }
            }
        }
    }
}

/// Refuses more than `limit` of some `things`, at the line that brings them.
pub(super) fn check_total(total: u128, limit: u32, things: &str, offset: usize) -> Parsed<()> {
    match total > limit.into() {
        true => {
            Err(Fault::on_line(offset, format!("this brings the scene to {total} {things}, and the limit is {limit}")))
        }
        false => Ok(()),
    }
}

/// What the keys `scale`, `rotation` and `position` come to.
pub(super) fn transform(table: &Table) -> Parsed<DAffine3> {
    Ok(DAffine3::from_scale_rotation_translation(
        table.read("scale", scale)?.unwrap_or(DVec3::ONE),
        table.read("rotation", rotation)?.unwrap_or_default(),
        table.read("position", Value::point)?.unwrap_or_default(),
    ))
}

/// A name, a list of names, or a table of their weights. Each is given as its place among `known`, with its weight.
fn variants(value: Value, known: &NameList) -> Parsed<Vec<(usize, f64)>> {
    let mut variants = Vec::new();
    if value.is_table() {
        for entry in value.entries()? {
            let index = known.find(value.key, entry.key, entry)?;
            variants.push((index, entry.number_if("a weight above zero", |weight| weight > 0.0 && weight <= 1e18)?));
        }
    } else {
        for item in value.items().unwrap_or_else(|| vec![value]) {
            variants.push((known.choose(value.key, item)?, 1.0));
        }
    }
    if variants.is_empty() { Err(value.must_be("one name or more")) } else { Ok(variants) }
}

/// Degrees about X, then Y, then Z.
pub(super) fn rotation(value: Value) -> Parsed<DQuat> {
    let [x, y, z] = value.vector()?.to_array().map(f64::to_radians);
    Ok(DQuat::from_euler(EulerRot::ZYX, z, y, x))
}

fn overrides(value: Value, names: &Names) -> Parsed<Vec<Override>> {
    if !value.is_table() {
        return Err(value.must_be("a table, as in { \"Its own name\" = \"gold\", 2 = \"glass\" }"));
    }
    let read =
        |entry: Value| Ok(Override { key: entry.key.into(), material: names.material(entry)?, offset: entry.offset });
    value.entries()?.into_iter().map(read).collect()
}

fn scale(value: Value) -> Parsed<DVec3> {
    let factor = |value: Value| {
        value.number_if("a number other than zero, or a list of 3", f64::is_normal)?;
        value.number_if(&format!("at most {WORLD_LIMIT:e}"), |factor| factor.abs() <= WORLD_LIMIT)
    };
    if value.items().is_some() { value.list(factor).map(DVec3::from) } else { factor(value).map(DVec3::splat) }
}

/// A name, or a switch.
fn casting(value: Value) -> Parsed<Casting> {
    match (value.switch(), value.text()) {
        (Ok(is_on), _) => Ok(if is_on { Casting::On } else { Casting::Off }),
        (_, Ok(_)) => value.named("shadow", Casting::ALL, Casting::name),
        _ => Err(value.must_be("\"on\", \"off\" or \"only\"")),
    }
}
