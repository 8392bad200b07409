//! Reads the maps that a landscape's table names, or the edits that were saved in their place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::landscape::{LandscapePlan, Written};
use crate::import::fault::{Fault, Parsed};
use crate::import::file;
use crate::import::terrain::{Heightmap, LandscapeFiles, read_edited_heights, read_weights, resampled, stack_splats};
use crate::{Error, Landscape, Model, ModelLandscape, Raster, UNPAINTED};

/// The file of a landscape's edited heights, and that of the paint of each layer above the lowest.
pub(super) type EditFiles = (PathBuf, Vec<PathBuf>);

fn at_line(offset: usize) -> impl Fn(Error) -> Fault {
    move |error| Fault::on_line(offset, error.to_string())
}

/// Those of each landscape of the file `scene`. None is a map that the scene reads, and none comes twice.
pub(super) fn edit_files(plans: &[LandscapePlan], scene: &Path) -> Parsed<Vec<EditFiles>> {
    let (folder, stem) = (file::folder_of(scene), scene.file_stem().unwrap_or_default().to_string_lossy());
    let plain = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    let mut taken = HashSet::new();
    for plan in plans {
        let weights = plan.layers.iter().filter_map(|layer| Some(&layer.weights.as_ref()?.0));
        taken.extend(weights.chain([&plan.heightmap]).map(|(name, _)| file::identity(&file::find(folder, name))));
    }
    let mut files = Vec::new();
    for plan in plans {
        let mut claim = |given: &Option<Written>, ending: String| {
            let usual = || (format!("{stem}.{}.{ending}", plain(&plan.name)), plan.offset);
            let (name, offset) = given.clone().unwrap_or_else(usual);
            let path = folder.join(&name);
            if taken.insert(file::identity(&path)) {
                return Ok(path);
            }
            let remedy = "name another file with 'edited_heights' or 'paint'";
            Err(Fault::on_line(offset, format!("edits would be saved over '{name}', which has another use; {remedy}")))
        };
        let heights = claim(&plan.edited_heights, "heights.exr".into())?;
        let paint = plan.layers[1..].iter().map(|it| claim(&it.paint, format!("{}.paint.png", plain(&it.name))));
        files.push((heights, paint.collect::<Parsed<Vec<_>>>()?));
    }
    Ok(files)
}

/// Its materials are indices into the scene's own. `model` gets the warnings, and the files that were looked for.
pub(super) fn load<M, T>(
    plan: &LandscapePlan,
    (edited, paint): EditFiles,
    scene: &Path,
    model: &mut Model<M, T>,
) -> Parsed<ModelLandscape> {
    let folder = file::folder_of(scene);
    let mut landscape = shaped(plan, file::find(folder, &plan.heightmap.0), &edited, model)?;
    let mut maps = Vec::new();
    for (index, layer) in plan.layers.iter().enumerate() {
        let Some(((name, offset), channel)) = &layer.weights else {
            maps.push(None);
            continue;
        };
        let path = file::find(folder, name);
        maps.push(Some(read_weights(&path, *channel).map_err(at_line(*offset))?));
        if index > 0 {
            model.warnings.extend(hidden_change(&path, &paint[index - 1]));
        }
        model.scene_files.push(path);
    }
    if plan.is_splat {
        stack_splats(&mut maps)?;
    }
    for ((layer, map), path) in landscape.layers.iter_mut().zip(maps).skip(1).zip(&paint) {
        layer.weights = match map {
            _ if path.exists() => Some(read_weights(path, 0).map_err(at_line(plan.offset))?),
            Some(map) if !layer.masks.is_empty() => {
                let over_masks = |value: u8| ((u32::from(value) * u32::from(UNPAINTED) + 127) / 255) as u8;
                Some(Raster::from_fn(map.size(), |at| over_masks(map.get(at)))?)
            }
            map => map,
        };
    }
    landscape.check().map_err(at_line(plan.offset))?;
    model.scene_files.extend(paint.iter().chain([&edited]).cloned());
    let files = Some(LandscapeFiles::new(edited, paint, &landscape));
    Ok(ModelLandscape { name: plan.name.clone(), landscape, files })
}

/// The landscape with its heights, its size and its origin.
fn shaped<M, T>(
    plan: &LandscapePlan,
    path: PathBuf,
    edited: &Path,
    model: &mut Model<M, T>,
) -> Parsed<Landscape<usize>> {
    let heightmap = Heightmap { path, width: plan.width, scale: plan.scale, void: plan.void };
    let (heights, stored) = if edited.exists() {
        let stored = heightmap.size().map_err(at_line(plan.heightmap.1))?;
        model.warnings.extend(hidden_change(&heightmap.path, edited));
        (read_edited_heights(edited, &mut model.warnings).map_err(at_line(plan.offset))?, stored)
    } else {
        let heights = heightmap.read(&mut model.warnings).map_err(at_line(plan.heightmap.1))?;
        let stored = heights.size();
        (resampled(heights, plan.samples(stored))?, stored)
    };
    model.scene_files.push(heightmap.path);
    let (origin, size) = plan.fit(stored);
    Ok(Landscape { origin, size, heights, ..plan.landscape.clone() })
}

/// The warning for a map that has changed since the edits that replace it were saved.
fn hidden_change(map: &Path, edits: &Path) -> Option<String> {
    let time = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let cause = "these edits are older than";
    (time(map)? > time(edits)?)
        .then(|| format!("{}: {cause} {}, and replace it; delete them to see that", edits.display(), map.display()))
}
