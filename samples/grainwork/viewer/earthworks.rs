//! Keeps what the brush has done to landscapes: in the plan, in their files, and from one load of a scene to the next.
//!
//! Landscapes are counted as the model does.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use grainwork::glam::{DVec2, UVec2, Vec3Swizzles};
use grainwork::{Brush, Landscape, LandscapeFiles, ModelLandscape, Raster};
use png::{BitDepth, ColorType};

use crate::failure::{Failure, Outcome};
use crate::stage::{Plan, Stage};
use crate::{output, terminal};

/// What the failure of a save starts with.
pub const MAPS_NOT_SAVED: &str = "the landscape's maps are not saved";
/// Each holds on to the parts of a map that it has changed.
const MOST_STROKES: usize = 256;

/// What a stroke changes of a landscape.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Map {
    Heights,
    /// Of this layer.
    Weights(usize),
}

#[derive(Clone)]
struct Stroke {
    landscape: usize,
    map: Map,
    before: Landscape,
    /// The least and the greatest x and z that it has reached, as shares of the landscape's size.
    reach: Option<[DVec2; 2]>,
}

#[derive(Default)]
pub struct Earthworks {
    /// The maps whose files lack some of their edits, each with its landscape.
    unsaved: BTreeSet<(usize, Map)>,
    strokes: Vec<Stroke>,
}

impl Map {
    /// `None` if the landscape has no such map.
    pub fn size_in<M>(self, landscape: &Landscape<M>) -> Option<UVec2> {
        match self {
            Self::Heights => Some(landscape.heights.size()),
            Self::Weights(layer) => landscape.weights_of(layer).ok().map(|weights| weights.size()),
        }
    }

    /// From one landscape to another, where it becomes `heir`.
    fn copy<M>(self, from: &Landscape<M>, heir: Self, to: &mut Landscape<usize>) {
        match (self, heir) {
            (Self::Weights(layer), Self::Weights(heir)) => match &from.layers[layer].weights {
                Some(weights) => to.layers[heir].take_paint(weights, from.layers[layer].unpainted()),
                None => to.layers[heir].weights = None,
            },
            _ => to.heights = from.heights.clone(),
        }
    }
}

impl Earthworks {
    pub fn is_saved(&self) -> bool {
        self.unsaved.is_empty()
    }

    pub fn begin_stroke(&mut self, landscape: usize, map: Map, before: &Landscape) {
        if self.strokes.len() >= MOST_STROKES {
            self.strokes.remove(0);
        }
        self.strokes.push(Stroke { landscape, map, before: before.clone(), reach: None });
    }

    /// After that stroke's brush has touched the renderer's landscape.
    pub fn keep_touch(&mut self, brush: &Brush, stage: &Stage, plan: &mut Plan) -> Outcome {
        let Some(Stroke { landscape, map, before, reach }) = self.strokes.last_mut() else { return Ok(()) };
        let [low, high] =
            [-brush.radius, brush.radius].map(|side| (brush.center + side - before.origin.xz()) / before.size);
        *reach = Some(reach.map_or([low, high], |[least, greatest]| [least.min(low), greatest.max(high)]));
        let (landscape, map) = (*landscape, *map);
        self.keep(landscape, map, stage, plan)
    }

    fn keep(&mut self, landscape: usize, map: Map, stage: &Stage, plan: &mut Plan) -> Outcome {
        let edited = stage.renderer.landscape(stage.scenery.landscapes()[landscape])?;
        map.copy(edited, map, &mut plan.packed.pack.model.landscapes[landscape].landscape);
        self.unsaved.insert((landscape, map));
        Ok(())
    }

    /// Puts back only the part that the last stroke has reached, so that other pages stay cached.
    pub fn undo(&mut self, stage: &mut Stage, plan: &mut Plan) -> Outcome {
        // A stroke that was refused has left nothing.
        let last = std::iter::from_fn(|| self.strokes.pop()).find(|stroke| stroke.reach.is_some());
        let Some(Stroke { landscape, map, before, reach: Some(reach) }) = last else { return Ok(()) };
        let id = stage.scenery.landscapes()[landscape];
        // A load may have brought a map of another size since.
        let Some(size) = map.size_in(stage.renderer.landscape(id)?) else { return Ok(()) };
        let end = (size - 1).as_dvec2();
        let [low, high] = reach.map(|share| share.clamp(DVec2::ZERO, DVec2::ONE) * end);
        let corner = low.floor().as_uvec2();
        let part_size = high.ceil().as_uvec2() - corner + 1;
        let place = |step: UVec2| (corner + step).as_dvec2() / end.max(DVec2::ONE);
        match map {
            Map::Heights => {
                let is_same = before.heights.size() == size;
                let height = |step: UVec2| match is_same {
                    true => before.heights.get(corner + step),
                    false => before.heights.sample(place(step)) as f32,
                };
                stage.renderer.set_landscape_heights(id, corner, &Raster::from_fn(part_size, height)?)?;
            }
            Map::Weights(layer) => {
                let weights = before.weights_of(layer)?;
                let part = Raster::from_fn(part_size, |step| weights.sample(place(step)).round() as u8)?;
                stage.renderer.set_landscape_weights(id, layer, corner, &part)?;
            }
        }
        self.keep(landscape, map, stage, plan)
    }

    /// Saves all that it can, and returns the first failure.
    pub fn save(&mut self, plan: &Plan) -> Outcome {
        let mut outcome = Ok(());
        for index in BTreeSet::from_iter(self.unsaved.iter().map(|&(landscape, _)| landscape)) {
            let ModelLandscape { name, landscape, files, .. } = &plan.packed.pack.model.landscapes[index];
            let saved = match files {
                Some(files) => match files.save(landscape) {
                    // Another copy has saved these maps. The reload that follows would forget that, and let these over them.
                    Err(error @ grainwork::Error::InvalidArgument(_)) => {
                        let own = |&(landscape, _): &(usize, Map)| landscape == index;
                        rescue(&self.unsaved.iter().copied().filter(own).collect(), plan)?;
                        self.unsaved.retain(|map| !own(map));
                        Err(error.to_string())
                    }
                    other => other.map_err(|error| error.to_string()),
                },
                None => Err(format!(
                    "'{name}' is of a pack or a demo, and has no files; its maps go to a folder of their own when the \
                     scene or the window is closed"
                )),
            };
            match saved {
                Ok(paths) => {
                    self.unsaved.retain(|&(landscape, _)| landscape != index);
                    paths.iter().for_each(|path| terminal::note(format_args!("Saved {}", path.display())));
                }
                Err(cause) => outcome = outcome.and(Err(Failure::Failed(format!("{MAPS_NOT_SAVED}: {cause}")))),
            }
        }
        outcome
    }

    /// Before the scene goes. What cannot be saved where it belongs goes to a folder of its own.
    pub fn secure(&mut self, plan: &Plan) -> Outcome {
        if self.save(plan).is_err() && !self.is_saved() {
            rescue(&self.unsaved, plan)?;
            self.unsaved.clear();
        }
        Ok(())
    }

    /// Takes unsaved maps and the strokes to undo along to the same input, loaded again and not yet shown. These
    /// earthworks stay as they are, in case that cannot be shown.
    pub fn carried_over(&self, old: &Plan, new: &mut Plan) -> Outcome<Self> {
        let (mut unsaved, mut homeless) = (BTreeSet::new(), BTreeSet::new());
        for &(landscape, map) in &self.unsaved {
            let Some((heir, heir_map)) = heir_of(landscape, map, old, new) else {
                homeless.insert((landscape, map));
                continue;
            };
            let edited = &old.packed.pack.model.landscapes[landscape].landscape;
            map.copy(edited, heir_map, &mut new.packed.pack.model.landscapes[heir].landscape);
            unsaved.insert((heir, heir_map));
        }
        if !homeless.is_empty() {
            rescue(&homeless, old)?;
        }
        let strokes = self.strokes.iter().filter_map(|stroke| {
            let (landscape, map) = heir_of(stroke.landscape, stroke.map, old, new)?;
            let layers = &new.packed.pack.model.landscapes[landscape].landscape.layers;
            let means_the_same = |layer: usize| layers[layer].unpainted() == stroke.before.layers[layer].unpainted();
            let still_holds = map == stroke.map && !matches!(map, Map::Weights(layer) if !means_the_same(layer));
            still_holds.then(|| Stroke { landscape, ..stroke.clone() })
        });
        Ok(Self { unsaved, strokes: strokes.collect() })
    }
}

/// What a map has become. No two have one heir.
fn heir_of(landscape: usize, map: Map, old: &Plan, new: &Plan) -> Option<(usize, Map)> {
    let (old, new) = (&old.packed.pack.model, &new.packed.pack.model);
    let heir = heir_of_landscape(landscape, &old.landscapes, &new.landscapes)?;
    let Map::Weights(layer) = map else { return Some((heir, map)) };
    let [own, others] = [(old, landscape), (new, heir)].map(|(model, index)| {
        let layers = model.landscapes[index].landscape.layers.iter();
        Vec::from_iter(layers.map(|layer| model.materials[layer.material].name.as_str()))
    });
    // As with the files of saved paint, the second layer of rock stays the second layer of rock.
    let rank = own[..layer].iter().filter(|&&name| name == own[layer]).count();
    let is_renamed = || own.len() == others.len() && !others.contains(&own[layer]) && !own.contains(&others[layer]);
    let found = (0..others.len()).filter(|&other| others[other] == own[layer]).nth(rank);
    found.or_else(|| is_renamed().then_some(layer)).filter(|&layer| layer > 0).map(|layer| (heir, Map::Weights(layer)))
}

/// A landscape goes by its name and its files. Copies of one go by their order, or by their place if their number changed.
fn heir_of_landscape(index: usize, old: &[ModelLandscape], new: &[ModelLandscape]) -> Option<usize> {
    let own = &old[index];
    let [before, after] = [old, new].map(|all| {
        let is_copy = |other: &ModelLandscape| {
            let [one, two] = [own, other].map(|it| (&it.name, it.files.as_ref().map(LandscapeFiles::heights)));
            one == two
        };
        Vec::from_iter((0..all.len()).filter(|&other| is_copy(&all[other])))
    });
    let is_here = |other: &ModelLandscape| other.landscape.origin == own.landscape.origin;
    let earlier = before.iter().filter(|&&other| other < index);
    match before.len() == after.len() {
        true => Some(after[earlier.count()]),
        false => {
            let rank = earlier.filter(|&&other| is_here(&old[other])).count();
            after.into_iter().filter(|&other| is_here(&new[other])).nth(rank)
        }
    }
}

/// Writes maps that have no other place into a new folder in the current one, or failing that, in the temporary one.
fn rescue(maps: &BTreeSet<(usize, Map)>, plan: &Plan) -> Outcome {
    let save_in = |parent: &Path| -> Outcome {
        let mut names = (1_u64..).map(|number| parent.join(format!("grainwork-{number}-maps")));
        let folder: PathBuf = names.find(|path| path.symlink_metadata().is_err()).expect("names do not run out");
        fs::create_dir(&folder).map_err(|cause| Failure::in_file(&folder, cause))?;
        let folder = std::path::absolute(&folder).unwrap_or(folder);
        maps.iter()
            .try_for_each(|&(index, map)| write_map(&folder, index, &plan.packed.pack.model.landscapes[index], map))
    };
    let saved = save_in(Path::new("")).or_else(|_| save_in(&std::env::temp_dir()));
    saved.map_err(|failure| Failure::Failed(format!("the maps cannot be saved anywhere: {}", failure.message())))
}

fn write_map(
    folder: &Path,
    index: usize,
    ModelLandscape { name, landscape, .. }: &ModelLandscape,
    map: Map,
) -> Outcome {
    if let Map::Weights(layer) = map {
        let (path, weights) = (folder.join(format!("{index}-layer-{layer}.png")), landscape.weights_of(layer)?);
        let samples = Vec::from_iter(weights.values());
        output::write_png(&path, weights.size(), (ColorType::Grayscale, BitDepth::Eight), &samples)?;
        terminal::note(format_args!("The weights of layer {layer} of '{name}' are in {}", path.display()));
        return Ok(());
    }
    let widened = |[low, high]: [f32; 2], height: f32| [low.min(height), high.max(height)];
    let [low, high] = landscape.heights.values().fold([f32::INFINITY, f32::NEG_INFINITY], widened);
    let path = folder.join(format!("{index}-heights.png"));
    let sample = |height: f32| (((height - low) / (high - low) * f32::from(u16::MAX)).round() as u16).to_be_bytes();
    let samples = Vec::from_iter(landscape.heights.values().flat_map(sample));
    output::write_png(&path, landscape.heights.size(), (ColorType::Grayscale, BitDepth::Sixteen), &samples)?;
    terminal::note(format_args!(
        "The heights of '{name}' are in {}, from {low} for black to {high} for white",
        path.display()
    ));
    Ok(())
}
