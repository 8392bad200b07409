//! The `scatter` key of instances: copies that are spread over what else is placed.

use std::collections::hash_map::Entry;

use glam::DAffine3;

use super::description::Names;
use super::material::channel;
use super::placement::{Placement, Subject};
use super::value::{Table, Value, unknown};
use super::{Loader, Reading};
use crate::import::fault::{Fault, Parsed};
use crate::import::{Format, MAX_INSTANCES, file};
use crate::{Error, ImageSource, Scatter, ScatterAmount, ScatterMask};

const KEYS: [&str; 18] = [
    "over",
    "count",
    "density",
    "seed",
    "scale",
    "turn",
    "align",
    "tilt",
    "slope",
    "height",
    "x",
    "z",
    "layer",
    "spacing",
    "vertex_color",
    "map",
    "channel",
    "invert",
];

#[derive(Clone, Copy)]
enum Over {
    Placed(Subject),
    /// An index into the scene's own.
    Landscape(usize),
}

pub(super) struct Scattered {
    over: Over,
    scatter: Scatter,
    has_seed: bool,
    /// Its path, and the channel.
    map: Option<(String, u32)>,
    /// Where it is written, in bytes.
    offset: usize,
    /// Empty until what it lies on is read.
    pub copies: Vec<DAffine3>,
}

impl Scattered {
    pub fn of(placement: &Table, names: &Names) -> Parsed<Option<Self>> {
        if let (Some(scatter), Some(_)) = (placement.get("scatter"), placement.get("repeat")) {
            return Err(
                scatter.fault("an instance has either 'repeat' or 'scatter'; to scatter a grid, put it in a group")
            );
        }
        placement.read("scatter", |value| Self::read(value, names))
    }

    /// What it lies on, unless that is a landscape.
    pub fn subject(&self) -> Option<Subject> {
        if let Over::Placed(subject) = self.over { Some(subject) } else { None }
    }

    fn read(value: Value, names: &Names) -> Parsed<Self> {
        let table = value.table(&KEYS)?;
        table
            .either("count", "density")?
            .ok_or_else(|| value.fault("'scatter' needs the key 'count', or 'density'"))?;
        let mask = table
            .either("vertex_color", "map")?
            .or(table.either("vertex_color", "layer")?)
            .or(table.either("map", "layer")?);
        if let (Some(invert), None) = (table.get("invert"), mask) {
            return Err(invert.fault("'invert' needs a 'vertex_color' or a 'map', or a 'layer'"));
        }
        if let (Some(channel), None) = (table.get("channel"), table.get("map")) {
            return Err(channel.fault("'channel' needs a 'map'"));
        }
        let over = over(table.require("over")?, names)?;
        let mut scatter = Scatter::new(ScatterAmount::Count(0));
        table.apply(&mut scatter, Scatter::check, |scatter, entry| {
            match entry.key {
                "count" => scatter.amount = ScatterAmount::Count(entry.whole(0..=MAX_INSTANCES as u32)?),
                "density" => scatter.amount = ScatterAmount::Density(entry.number()?),
                "seed" => scatter.seed = entry.whole(0..=u32::MAX)?,
                "scale" => scatter.scale = range_or_number(entry)?,
                "turn" => scatter.turn = range_or_number(entry)?,
                "align" => scatter.align = entry.switch().map(f64::from).or_else(|_| entry.number())?,
                "tilt" => scatter.tilt = entry.number()?,
                "slope" => scatter.slope = entry.list(Value::number)?,
                "height" => scatter.height = limits(entry)?,
                "x" => scatter.x = limits(entry)?,
                "z" => scatter.z = limits(entry)?,
                "layer" => scatter.mask = Some(ScatterMask::Layer(layer(entry, over, names)?)),
                "spacing" => scatter.spacing = entry.number()?,
                "vertex_color" => scatter.mask = Some(ScatterMask::VertexColor(channel(entry)?)),
                "invert" => scatter.invert_mask = entry.switch()?,
                _ => {}
            }
            Ok(())
        })?;
        let map = table.read("map", |path| Ok((path.path()?, table.read("channel", channel)?.unwrap_or(0))))?;
        let has_seed = table.get("seed").is_some();
        Ok(Self { over, scatter, has_seed, map, offset: value.offset, copies: Vec::new() })
    }
}

fn over(value: Value, Names { models, groups, landscapes, .. }: &Names) -> Parsed<Over> {
    let name = value.text()?;
    let (model, group) = (models.place(name).map(Subject::Model), groups.place(name).map(Subject::Group));
    match (model, group, landscapes.place(name)) {
        (Some(subject), None, None) | (None, Some(subject), None) => Ok(Over::Placed(subject)),
        (None, None, Some(landscape)) => Ok(Over::Landscape(landscape)),
        (None, None, None) => {
            let all = models.iter().chain(groups.iter()).chain(landscapes.iter()).copied();
            Err(value.fault(unknown("model, group or landscape", name, all)))
        }
        _ => Err(value.fault("more than one model, group or landscape has this name; rename one")),
    }
}

/// Its name, or its number from 0.
fn layer(value: Value, over: Over, names: &Names) -> Parsed<usize> {
    let Over::Landscape(landscape) = over else { return Err(value.fault("'layer' is for a scatter over a landscape")) };
    let layers = &names.layers[landscape];
    match value.text() {
        Ok(_) => value.choice("layer", layers.iter().map(String::as_str)),
        Err(_) => Ok(value.whole(0..=layers.len() as u32 - 1)? as usize),
    }
}

/// They may be infinite.
fn limits(value: Value) -> Parsed<[f64; 2]> {
    value.list(|end| end.number_if("a number", |number| !number.is_nan()))
}

fn range_or_number(value: Value) -> Parsed<[f64; 2]> {
    if value.items().is_some() { value.list(Value::number) } else { value.number().map(|number| [number; 2]) }
}

/// A mesh, as an index into the loader's mesh files and one into that file's meshes; and its transform.
type Part = (usize, usize, DAffine3);

impl<M, T> Loader<'_, '_, M, T> {
    /// Gives the placements of one group, or of a scene, their scattered copies.
    pub(super) fn scatter(&mut self, placements: &mut [Placement], reading: &Reading) -> Parsed<()> {
        let sizes = Vec::from_iter(placements.iter().map(|it| self.groups[reading.made(it.subject).0].count));
        let mut total =
            placements.iter().zip(&sizes).try_fold(0, |total, (it, &size)| it.add_instances(total, size))?;
        let tables = Vec::from_iter((0..placements.len()).filter(|&index| placements[index].variant.number == 0));
        for (number, index) in tables.into_iter().enumerate() {
            let variants = index..index + placements[index].variant.count;
            let Some(scattered) = &placements[index].scattered else { continue };
            let at_its_line = |error: Error| match error {
                Error::BadFile { .. } => error.into(),
                error => Fault::on_line(scattered.offset, error.to_string()),
            };
            let parts = match scattered.over {
                Over::Placed(subject) => self.surface(placements, index, subject, reading)?,
                Over::Landscape(_) => Vec::new(),
            };
            for &(file, ..) in &parts {
                self.read_surface(file).map_err(at_its_line)?;
            }
            let mut scatter = scattered.scatter.clone();
            scatter.seed = if scattered.has_seed { scatter.seed } else { number as u32 };
            if let Some((name, channel)) = &scattered.map {
                let path = self.model.scene_files.push_mut(file::find(reading.folder, name));
                scatter.mask = Some(ScatterMask::Map(ImageSource::File(path.clone()), *channel));
            }
            let part =
                |&(file, mesh, transform): &Part| Some((&self.surfaces[&file].meshes.get(mesh)?.mesh, transform));
            let surface = Vec::from_iter(parts.iter().filter_map(part));
            let room = (MAX_INSTANCES - total) / sizes[variants.clone()].iter().copied().fold(1, usize::max);
            let scattering = match scattered.over {
                Over::Placed(_) => scatter.up_to(room as u64, &surface),
                Over::Landscape(own) => scatter.over_landscape_up_to(room as u64, &reading.landscapes[own].landscape),
            };
            let (copies, wanted) = scattering.map_err(at_its_line)?;
            let shortfall = match scatter.amount {
                _ if wanted > copies.len() as u64 => {
                    Some(format!("only {} of {wanted} scattered copies found room", copies.len()))
                }
                ScatterAmount::Density(density) if density > 0.0 && wanted == 0 => {
                    Some("the scatter's limits and its mask leave room for no copy at this density".into())
                }
                _ => None,
            };
            if let Some(cause) = shortfall {
                let place = reading.sources.placement_at(scattered.offset, None);
                self.model.warnings.push(format!("{}: line {}: {cause}", place.file.display(), place.line));
            }
            let weights = Vec::from_iter(placements[variants.clone()].iter().map(|it| it.variant.weight));
            for (variant, copies) in variants.zip(scatter.deal(copies, &weights)) {
                total += copies.len() * sizes[variant];
                placements[variant].scattered.as_mut().expect("its table has a scatter").copies = copies;
            }
        }
        Ok(())
    }

    /// What the placement at `index` is scattered over.
    fn surface(
        &mut self,
        placements: &[Placement],
        index: usize,
        over: Subject,
        reading: &Reading,
    ) -> Parsed<Vec<Part>> {
        let &Scattered { offset, .. } = placements[index].scattered.as_ref().expect("it is scattered");
        let (mut parts, mut is_placed) = (Vec::new(), false);
        for (other, placement) in
            placements.iter().enumerate().filter(|(other, it)| *other != index && it.subject == over)
        {
            if other > index && placement.scattered.is_some() {
                return Err(Fault::on_line(offset, "what this lies on is scattered further down; put that first"));
            }
            let (group, upright) = reading.made(over);
            let group = &self.groups[group];
            for number in 0..placement.copies() as usize * group.count {
                let instance = group.instance(number % group.count, &self.groups);
                let scene_from_model =
                    placement.scene_from_copy((number / group.count) as u32) * upright.upright_from_file();
                let file = self.mesh_files.partition_point(|(_, first)| *first <= instance.mesh) - 1;
                parts.push((file, instance.mesh - self.mesh_files[file].1, scene_from_model * instance.transform));
            }
            is_placed = true;
        }
        match over {
            _ if is_placed => Ok(parts),
            Subject::Model(model) if Format::of(&reading.files[model].0) != Some(Format::Scene) => {
                let (path, settings) = &reading.files[model];
                let file = self.mesh_files.iter().position(|(known, _)| known == path).unwrap_or_else(|| {
                    // It brings no mesh, so the search above passes it by.
                    self.mesh_files.push((path.clone(), self.model.meshes.len()));
                    self.model.scene_files.push(path.clone());
                    self.mesh_files.len() - 1
                });
                self.read_surface(file).map_err(|error| Fault::on_line(offset, error.to_string()))?;
                let instances = self.surfaces[&file].instances.iter();
                Ok(instances.map(|it| (file, it.mesh, settings.upright_from_file() * it.transform)).collect())
            }
            _ => Err(Fault::on_line(offset, "a group or a scene must be placed beside what is scattered over it")),
        }
    }

    /// The meshes that were loaded may be baked, or on their way there, so a surface's file is read again.
    fn read_surface(&mut self, file: usize) -> crate::Result<()> {
        if let Entry::Vacant(entry) = self.surfaces.entry(file) {
            entry.insert((self.load_surface)(&self.mesh_files[file].0)?);
        }
        Ok(())
    }
}
