//! A scene file's landscapes, runtime textures and imprints. `docs/reference/landscape-keys.md` lists the keys.

mod imprints;
mod landscape;
mod layers;
mod loading;
mod placing;
mod textures;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use self::imprints::ImprintPlan;
use self::landscape::LandscapePlan;
pub(super) use self::placing::Ground;
use self::textures::TexturePlan;
use super::description::Names;
use super::group::Group;
use super::includes::Sources;
use super::placement::check_total;
use super::value::{Table, Value, unknown};
use super::{Loader, Reading};
use crate::import::fault::{Fault, Parsed};
use crate::{
    Camera, MAX_IMPRINTS, MAX_RUNTIME_TEXTURES, Mask, MaskSource, Material, ModelLandscape, Paging, TextureName,
};

/// What a scene file says of its ground, before any map or model is read.
pub(super) struct GroundPlan {
    landscapes: Vec<LandscapePlan>,
    textures: Vec<TexturePlan>,
    imprints: Vec<ImprintPlan>,
    /// The landscape that the camera stands on, its target, and where that is written, in bytes.
    camera: Option<(usize, DVec3, usize)>,
}

impl GroundPlan {
    pub fn read(scene: &Table, names: &Names) -> Parsed<Self> {
        let landscapes = scene.read("landscapes", Value::entries)?.unwrap_or_default();
        let textures = scene.read("runtime_textures", Value::entries)?.unwrap_or_default();
        let imprints = scene.read("imprints", Value::tables)?.unwrap_or_default();
        for (earlier, value) in landscapes.iter().chain(&textures).enumerate() {
            check_textures(earlier as u128 + 1, value.offset)?;
        }
        let of_camera = scene.read("camera", Value::entries)?.unwrap_or_default();
        let entry = |key: &str| of_camera.iter().copied().find(|entry| entry.key == key);
        let target = entry("target").map(Value::vector).transpose()?.unwrap_or_default();
        let camera = entry("on").map(|on| names.landscape(on).map(|index| (index, target, on.offset))).transpose()?;
        Ok(Self {
            landscapes: landscapes.into_iter().map(|it| LandscapePlan::read(it, names)).collect::<Parsed<_>>()?,
            textures: textures.into_iter().map(|it| TexturePlan::read(it, names)).collect::<Parsed<_>>()?,
            imprints: imprints.into_iter().map(|it| ImprintPlan::read(it, names)).collect::<Parsed<_>>()?,
            camera,
        })
    }

    /// For each landscape, those of its layers.
    pub fn layer_names(&self) -> Vec<Vec<String>> {
        self.landscapes.iter().map(|plan| plan.layers.iter().map(|layer| layer.name.clone()).collect()).collect()
    }

    /// For each imprint, its model if it has one, and its material.
    pub fn imprinted(&self) -> impl Iterator<Item = (Option<usize>, usize)> {
        self.imprints.iter().map(|plan| (plan.model, plan.imprint.material))
    }

    /// All that it draws.
    pub fn materials(&self) -> impl Iterator<Item = usize> {
        let layers = self.landscapes.iter().flat_map(|plan| &plan.landscape.layers);
        layers.map(|layer| layer.material).chain(self.imprinted().map(|(_, material)| material))
    }

    /// Lifts the eye and the target of the scene's camera, if that stands on one of its `landscapes`.
    pub fn stand(&self, camera: &mut Camera, landscapes: &[Arc<ModelLandscape>]) -> Parsed<()> {
        let Some((index, target, offset)) = self.camera else { return Ok(()) };
        let lifted = |point: DVec3| point + DVec3::Y * landscapes[index].landscape.height_at(point.xz());
        let moved = Camera::look_at(lifted(camera.position), lifted(target));
        let moved = moved.map_err(|error| Fault::on_line(offset, error.to_string()))?;
        (camera.position, camera.orientation) = (moved.position, moved.orientation);
        Ok(())
    }
}

impl<M, T> Loader<'_, '_, M, T> {
    /// Reads the maps of a scene's own landscapes.
    pub(super) fn read_landscapes(
        &mut self,
        plan: &GroundPlan,
        folder: &Path,
        sources: &Sources,
        first_material: usize,
    ) -> Parsed<Vec<Arc<ModelLandscape>>> {
        let files = loading::edit_files(&plan.landscapes, folder, sources)?;
        let mut landscapes = Vec::new();
        for (plan, files) in plan.landscapes.iter().zip(files) {
            let mut named = loading::load(plan, files, folder, &mut self.model)?;
            named.landscape.layers.iter_mut().for_each(|layer| layer.material += first_material);
            landscapes.push(Arc::new(named));
        }
        Ok(landscapes)
    }

    /// Gives a scene its own ground, after that of what it places.
    pub(super) fn add_ground(&mut self, scene: &mut Group, plan: &GroundPlan, reading: &Reading) -> Parsed<()> {
        let ground = &mut scene.ground;
        let mut want = |names: Vec<TextureName>, offset: usize| {
            let place = reading.sources.placement_at(offset, None);
            let place = format!("{}: line {}", place.file.display(), place.line);
            self.wanted_textures.extend(names.into_iter().map(|name| (name, place.clone())));
        };
        for (plan, named) in plan.landscapes.iter().zip(&reading.landscapes) {
            let masks = named.landscape.layers.iter().flat_map(|layer| &layer.masks);
            want(masks.filter_map(read_by_mask).chain(named.landscape.draws_into.clone()).collect(), plan.offset);
            ground.landscapes.push(ModelLandscape::clone(named));
            check_textures(ground.texture_count(), plan.offset)?;
        }
        for plan in &plan.textures {
            ground.textures.push(plan.finish(&reading.landscapes)?);
            check_textures(ground.texture_count(), plan.offset)?;
        }
        for plan in &plan.imprints {
            want(plan.imprint.into.clone(), plan.offset);
            plan.add(&mut ground.imprints, reading, &self.groups)?;
        }
        Ok(())
    }
}

/// The runtime textures that a material reads.
pub(super) fn read_by<T>(material: &Material<T>) -> Vec<TextureName> {
    let masks = material.layers.iter().flat_map(|layer| &layer.masks).filter_map(read_by_mask);
    masks
        .chain(material.ground.into_iter().flat_map(|blend| [Some(blend.texture), blend.height_texture]).flatten())
        .collect()
}

fn read_by_mask<T>(mask: &Mask<T>) -> Option<TextureName> {
    if let MaskSource::Runtime(name) = mask.source { Some(name) } else { None }
}

/// A warning for each name that no runtime texture has, at the first of the places that want it.
pub(super) fn unknown_textures(wanted: &[(TextureName, String)], ground: &Ground) -> Vec<String> {
    let own = ground.landscapes.iter().map(|named| named.landscape.texture);
    let known = Vec::from_iter(own.chain(ground.textures.iter().map(|texture| texture.name)));
    let (mut told, mut warnings) = (HashSet::new(), Vec::new());
    for (name, place) in wanted {
        if !known.contains(name) && told.insert(*name) {
            let cause = unknown("runtime texture", name.as_str(), known.iter().map(TextureName::as_str));
            warnings.push(format!("{place}: {cause}"));
        }
    }
    warnings
}

fn check_textures(total: u128, offset: usize) -> Parsed<()> {
    check_total(total, MAX_RUNTIME_TEXTURES as u32, "landscapes and runtime textures", offset)
}

fn check_imprints(total: u128, offset: usize) -> Parsed<()> {
    check_total(total, MAX_IMPRINTS as u32, "imprints", offset)
}

pub(super) fn texture_name(value: Value) -> Parsed<TextureName> {
    value.text()?.parse::<TextureName>().map_err(|error| value.fault(error.to_string()))
}

/// One, or a list.
fn texture_names(value: Value) -> Parsed<Vec<TextureName>> {
    let items = value.items().unwrap_or_else(|| vec![value]);
    if items.len() > MAX_RUNTIME_TEXTURES {
        return Err(value.must_be(&format!("a name, or a list of up to {MAX_RUNTIME_TEXTURES}")));
    }
    items.into_iter().map(texture_name).collect()
}

/// One length for both x and z, or a list of the two.
fn extent(value: Value) -> Parsed<DVec2> {
    let side =
        |side: Value| side.number_if("a length from 0.001 to 1e7, or a list of 2", |it| (0.001..=1e7).contains(&it));
    if value.items().is_some() { value.list::<f64, 2>(side).map(DVec2::from) } else { side(value).map(DVec2::splat) }
}

/// Two numbers of which the first is the lower. They may be infinite if `ends` are.
fn rising(value: Value, ends: [f64; 2]) -> Parsed<[f64; 2]> {
    let wanted = format!("from {} to {}", ends[0], ends[1]);
    let [low, high] = value.list::<f64, 2>(|end| end.number_if(&wanted, |it| (ends[0]..=ends[1]).contains(&it)))?;
    if low < high {
        Ok([low, high])
    } else {
        Err(value.fault(format!("'{}' must have the lower value first", value.key)))
    }
}

fn paging(table: &Table) -> Parsed<Paging> {
    let mut paging = Paging::default();
    let check = |paging: &Paging| Paging::new(paging.size, paging.border).map(drop);
    table.apply(&mut paging, check, |paging, entry| {
        match entry.key {
            "tile_size" => paging.size = entry.whole(0..=u32::MAX)?,
            "border" => paging.border = entry.whole(0..=u32::MAX)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(paging)
}
