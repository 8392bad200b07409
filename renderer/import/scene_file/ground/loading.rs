//! Reads the maps that a landscape's table names, or the edits that were saved in their place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::landscape::{LandscapePlan, Written};
use crate::import::fault::{Fault, Parsed};
use crate::import::file;
use crate::import::scene_file::includes::Sources;
use crate::import::terrain::{EditFile, Heightmap, LandscapeFiles, read_weights, resampled, stack_splats};
use crate::{Error, Landscape, Model, ModelLandscape};

/// The file of a landscape's edited heights, and that of the paint of each layer above the lowest.
pub(super) type EditFiles = (EditFile, Vec<EditFile>);

fn at_line(offset: usize) -> impl Fn(Error) -> Fault {
    move |error| Fault::on_line(offset, error.to_string())
}

/// Those of each landscape of a scene in `folder`. None is a map that the scene reads, and none comes twice.
pub(super) fn edit_files(plans: &[LandscapePlan], folder: &Path, sources: &Sources) -> Parsed<Vec<EditFiles>> {
    let plain = |name: &str| name.replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "_");
    let find = |(name, _): &Written| file::find(folder, name);
    // Names that differ in letter case alone would find each other's files.
    let key = |path: &Path| file::identity(path).to_string_lossy().to_lowercase();
    let mut taken = HashSet::new();
    for plan in plans {
        let weights = plan.layers.iter().filter_map(|layer| Some(&layer.weights.as_ref()?.0));
        taken.extend(weights.chain([&plan.heightmap]).map(|map| key(&find(map))));
    }
    let mut files = Vec::new();
    for plan in plans {
        // So they are the same in every scene that includes the landscape.
        let home = sources.placement_at(plan.offset, None).file;
        let start = format!("{}.{}", home.file_stem().unwrap_or_default().to_string_lossy(), plain(&plan.name));
        let mut claim = |given: &Option<Written>, ending: String, source: Option<&Written>| {
            let (name, offset) = given.clone().unwrap_or_else(|| (format!("{start}.{ending}"), plan.offset));
            let path = file::find_to_rewrite(if given.is_some() { folder } else { file::folder_of(&home) }, &name);
            if taken.insert(key(&path)) {
                return Ok(EditFile::new(path, source.map(find)));
            }
            let remedy = "name another file with 'edited_heights' or 'paint'";
            Err(Fault::on_line(offset, format!("edits would be saved over '{name}', which has another use; {remedy}")))
        };
        let heights = claim(&plan.edited_heights, "heights.exr".into(), Some(&plan.heightmap))?;
        let paint = plan.layers[1..].iter().map(|layer| {
            claim(&layer.paint, format!("{}.paint.png", plain(&layer.name)), layer.weights.as_ref().map(|it| &it.0))
        });
        files.push((heights, paint.collect::<Parsed<Vec<_>>>()?));
    }
    Ok(files)
}

/// Its materials are indices into the scene's own. `model` gets the warnings, and the files that were looked for.
pub(super) fn load<M, T>(
    plan: &LandscapePlan,
    (mut edited, mut paint): EditFiles,
    folder: &Path,
    model: &mut Model<M, T>,
) -> Parsed<ModelLandscape> {
    let mut landscape = shaped(plan, file::find(folder, &plan.heightmap.0), &mut edited, model)?;
    let mut maps = Vec::new();
    for layer in &plan.layers {
        let Some(((name, offset), channel)) = &layer.weights else {
            maps.push(None);
            continue;
        };
        let path = file::find(folder, name);
        maps.push(Some(read_weights(&path, *channel).map_err(at_line(*offset))?));
        model.scene_files.push(path);
    }
    if plan.is_splat {
        stack_splats(&mut maps)?;
    }
    for ((layer, map), paint) in landscape.layers.iter_mut().zip(maps).skip(1).zip(&mut paint) {
        if paint.path.exists() {
            paint.read_paint(layer, &mut model.warnings).map_err(at_line(plan.offset))?;
        } else if let Some(map) = map {
            layer.take_map(map);
        }
    }
    landscape.check().map_err(at_line(plan.offset))?;
    model.scene_files.extend(paint.iter().chain([&edited]).map(|file| file.path.clone()));
    let files = Some(LandscapeFiles::new(edited, paint, &landscape));
    Ok(ModelLandscape { name: plan.name.clone(), landscape, files })
}

/// The landscape with its heights, its size and its origin.
fn shaped<M, T>(
    plan: &LandscapePlan,
    path: PathBuf,
    edited: &mut EditFile,
    model: &mut Model<M, T>,
) -> Parsed<Landscape<usize>> {
    let heightmap = Heightmap { path, width: plan.width, scale: plan.scale, void: plan.void };
    let (heights, stored) = if edited.path.exists() {
        let stored = heightmap.size().map_err(at_line(plan.heightmap.1))?;
        (edited.read_heights(&mut model.warnings).map_err(at_line(plan.offset))?, stored)
    } else {
        let heights = heightmap.read(&mut model.warnings).map_err(at_line(plan.heightmap.1))?;
        let stored = heights.size();
        (resampled(heights, plan.samples(stored))?, stored)
    };
    model.scene_files.push(heightmap.path);
    let (origin, size) = plan.fit(stored);
    Ok(Landscape { origin, size, heights, ..plan.landscape.clone() })
}
