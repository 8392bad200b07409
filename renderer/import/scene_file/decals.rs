//! A scene file's `[decal_kinds.NAME]` and `[[decals]]` tables, and the decals of what it places.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::description::Names;
use super::placement::{check_total, rotation};
use super::repeat::Repeat;
use super::value::{Table, Value};
use crate::import::fault::{Fault, Parsed};
use crate::{Decal, DecalChanges, DecalKind, DecalMode, MAX_DECALS};

const KIND_KEYS: [&str; 17] = [
    "material",
    "size",
    "mode",
    "changes",
    "opacity",
    "order",
    "angle_fade",
    "distance_fade",
    "born",
    "lifetime",
    "spread",
    "fade_out",
    "atlas",
    "variant",
    "random_turn",
    "random_size",
    "seed",
];
const PLACING_KEYS: [&str; 6] = ["kind", "position", "rotation", "normal", "turn", "repeat"];
const CHANGES: [&str; 5] = ["color", "normal", "roughness", "metallic", "emissive"];

pub(super) fn kind(value: Value, names: &Names) -> Parsed<DecalKind> {
    let table = value.table(&KIND_KEYS)?;
    Ok(DecalKind::new(value.key, changed(plain(&table, names)?, &table, names)?))
}

/// Adds the decal of one table, and its copies.
pub(super) fn read(value: Value, names: &Names, kinds: &[DecalKind], decals: &mut Vec<Decal<usize>>) -> Parsed<()> {
    let table = value.table(&[&KIND_KEYS[..], &PLACING_KEYS].concat())?;
    let kind =
        table.read("kind", |entry| entry.choice("kind of decal", kinds.iter().map(|kind| kind.name.as_str())))?;
    let mut decal = changed(kind.map_or_else(|| plain(&table, names), |kind| Ok(kinds[kind].decal))?, &table, names)?;
    decal.position = table.read("position", Value::point)?.unwrap_or_default();
    decal.orientation = table.read("rotation", rotation)?.unwrap_or_default();
    if let Some(entry) = table.get("normal") {
        if table.get("rotation").is_some() {
            return Err(entry.fault("a decal has either 'rotation' or 'normal', not both"));
        }
        let normal = entry.vector()?.try_normalize().ok_or_else(|| entry.fault("a decal's normal cannot be zero"))?;
        decal = decal.facing(decal.position, normal.as_vec3());
    }
    decal.orientation *= DQuat::from_rotation_z(table.read("turn", Value::number)?.unwrap_or(0.0).to_radians());
    let repeat = Repeat::of(&table)?;
    place(decals, &[decal], repeat.copies(), |copy| DAffine3::from_translation(repeat.shift(copy)), value.offset)
}

/// Adds the decals of what is placed at the byte `offset`, with `scene_from_model` for each copy. It counts them
/// before it makes any.
pub(super) fn place(
    decals: &mut Vec<Decal<usize>>,
    of_model: &[Decal<usize>],
    copies: u128,
    scene_from_model: impl Fn(u32) -> DAffine3,
    offset: usize,
) -> Parsed<()> {
    let added = of_model.len() as u128 * copies;
    check_total(decals.len() as u128 + added, MAX_DECALS, "decals", offset)?;
    for index in 0..added as usize {
        let copy = (index / of_model.len()) as u32;
        let decal = of_model[index % of_model.len()].placed(scene_from_model(copy));
        let decal = Decal { seed: decal.seed.map(|seed| seed.wrapping_add(copy)), ..decal };
        decal.check().map_err(|error| Fault::on_line(offset, error.to_string()))?;
        decals.push(decal);
    }
    Ok(())
}

fn plain(table: &Table, names: &Names) -> Parsed<Decal<usize>> {
    Ok(Decal::new(names.material(table.require("material")?)?, DVec3::ZERO, DQuat::IDENTITY, flat_box(1.0, 1.0)))
}

fn changed(mut decal: Decal<usize>, table: &Table, names: &Names) -> Parsed<Decal<usize>> {
    // The atlas comes first, because it decides which variants there are.
    let atlas = table.read("atlas", |entry| entry.list::<_, 2>(|side| side.whole(1..=256)))?;
    decal.atlas = atlas.map_or(decal.atlas, Into::into);
    decal.variant = decal.variant.filter(|_| table.get("variant").is_none());
    let number = |entry: Value| entry.number_if("a number", |_| true).map(|number| number as f32);
    table.apply(&mut decal, Decal::check, |decal, entry| {
        match entry.key {
            "material" => decal.material = names.material(entry)?,
            "size" => decal.size = size(entry)?,
            "mode" => decal.mode = entry.named("mode of decal", DecalMode::ALL, DecalMode::name)?,
            "changes" => decal.changes = changes(entry)?,
            "opacity" => decal.opacity = number(entry)?,
            "order" => decal.order = entry.number_if("a whole number", |it| f64::from(it as i32) == it)? as i32,
            "angle_fade" => decal.angle_fade = entry.list(number)?,
            "distance_fade" => decal.distance_fade = entry.list(number)?,
            "born" => decal.born = Some(entry.number()?),
            "lifetime" => decal.lifetime = number(entry)?,
            "spread" => decal.spread = number(entry)?,
            "fade_out" => decal.fade_out = number(entry)?,
            "variant" if entry.text().is_ok_and(|text| text.eq_ignore_ascii_case("random")) => {}
            "variant" => decal.variant = Some(entry.whole(0..=decal.atlas.element_product() - 1)?),
            "random_turn" => decal.random_turn = number(entry)?,
            "random_size" => decal.random_size = number(entry)?,
            "seed" => decal.seed = Some(entry.whole(0..=u32::MAX)?),
            "atlas" | "kind" | "position" | "rotation" | "normal" | "turn" | "repeat" => {}
            _ => unreachable!("every key has an arm"),
        }
        Ok(())
    })?;
    Ok(decal)
}

/// Deep enough for a surface that curves, and not for the far side of most walls.
fn flat_box(width: f32, height: f32) -> Vec3 {
    Vec3::new(width, height, width.min(height) / 2.0)
}

fn size(value: Value) -> Parsed<Vec3> {
    let sides = value.items().unwrap_or_else(|| vec![value; 2]).into_iter().map(|side| Ok(side.number()? as f32));
    match sides.collect::<Parsed<Vec<_>>>()?[..] {
        [width, height] => Ok(flat_box(width, height)),
        [width, height, depth] => Ok(Vec3::new(width, height, depth)),
        _ => Err(value.must_be("one number, or a list of 2 or 3")),
    }
}

fn changes(value: Value) -> Parsed<DecalChanges> {
    let mut is_named = [false; CHANGES.len()];
    for item in value.items().unwrap_or_else(|| vec![value]) {
        let text = item.text()?;
        let found = CHANGES.iter().position(|name| text.eq_ignore_ascii_case(name));
        is_named[found.map_or_else(|| item.choice("value of a surface", CHANGES.into_iter()), Ok)?] = true;
    }
    let [color, normal, roughness, metallic, emissive] = is_named;
    Ok(DecalChanges { color, normal, roughness, metallic, emissive })
}
