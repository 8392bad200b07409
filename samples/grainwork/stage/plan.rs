//! An input, baked, and how it is to be drawn. Making one needs no device, so any thread can.

use std::path::{Path, PathBuf};
use std::time::Instant;

use grainwork::{Camera, Dab, Environment, Model, ModelPaint, Packed, PaintFile, Settings};

use super::{Grid, grid};
use crate::arguments::{BakeOptions, DrawOptions};
use crate::failure::Outcome;
use crate::input::Input;
use crate::terminal;

pub struct Plan {
    pub input: Input,
    pub options: DrawOptions,
    pub packed: Packed,
    /// The input's own.
    pub camera: Option<Camera>,
    pub grid: Option<Grid>,
    pub settings: Settings,
    pub seconds: f64,
}

impl Plan {
    /// `baking` is [`Input::baking_for`] these options, and `progress` hears what the terminal's bar shows.
    pub fn load(
        input: &Input,
        options: &DrawOptions,
        baking: &BakeOptions,
        progress: &(dyn Fn(u64, u64) + Sync),
    ) -> Outcome<Self> {
        let start = Instant::now();
        let sky = options.picture.sky.as_ref().map(Environment::load).transpose()?;
        let paint = options.paint.as_ref().map(|path| PaintFile::load(path).map(|file| (path, file))).transpose()?;
        let mut packed = input.pack(baking, &options.baking.settings(None)?, progress)?;
        packed.pack.model.environment = sky.or(packed.pack.model.environment.take());
        if options.no_lights {
            packed.pack.model.lights.clear();
        }
        if options.no_decals {
            packed.pack.model.decals.clear();
        }
        if options.no_paint {
            packed.pack.model.paint.clear();
        }
        paint.into_iter().for_each(|(path, file)| add_paint(&mut packed.pack.model, path, file));
        let model = &packed.pack.model;
        if model.instances.is_empty() && model.landscapes.is_empty() {
            return Err(input.failure("it has no triangles to draw"));
        }
        let grid = options.grid.map(|side| {
            grid::check_contents(side, model).map_err(|cause| input.failure(cause))?;
            Grid::new(side, packed.pack.bounds)
                .ok_or_else(|| input.failure("it has no size, so --grid cannot scale it"))
        });
        let grid = grid.transpose()?;
        let camera = match options.camera.camera {
            Some(index) => Some(*model.cameras.get(index).ok_or_else(|| {
                input
                    .failure(format_args!("there is no camera {index}: it has {}, counted from 0", model.cameras.len()))
            })?),
            // A grid moves the input away from its own cameras.
            None => model.cameras.first().copied().filter(|_| grid.is_none()),
        };
        let settings = options.applied_to(model.settings.clone());
        if let Some(grid) = grid {
            packed.pack.model.materials.iter_mut().for_each(|named| named.material.scale_deformation(grid.scale()));
        }
        let (input, options) = (input.clone(), options.clone());
        Ok(Self { input, options, packed, camera, grid, settings, seconds: start.elapsed().as_secs_f64() })
    }

    /// Those whose change calls for a new plan.
    pub fn files(&self) -> Vec<PathBuf> {
        [&self.packed.models[..], &self.packed.pack.model.scene_files, self.options.paint.as_slice()].concat()
    }

    /// All that was read and may be an image.
    pub fn image_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.packed.images.iter().chain(&self.packed.pack.model.scene_files).chain(&self.options.picture.sky)
    }

    /// The paint of one of the model's instances.
    pub fn dabs(&self, instance: usize) -> &[Dab] {
        self.packed.pack.model.paint.iter().find(|paint| paint.instance == instance).map_or(&[], |paint| &paint.dabs)
    }

    pub fn set_dabs(&mut self, instance: usize, dabs: Vec<Dab>) {
        set_dabs(&mut self.packed.pack.model, instance, dabs);
    }
}

fn set_dabs<M, T>(model: &mut Model<M, T>, instance: usize, dabs: Vec<Dab>) {
    model.paint.retain(|paint| paint.instance != instance);
    model.paint.extend((!dabs.is_empty()).then(|| ModelPaint::new(instance, dabs)));
}

/// `--paint`, whose numbers are those of the model's instances.
fn add_paint<M, T>(model: &mut Model<M, T>, path: &Path, file: PaintFile) {
    let mut causes = Vec::from_iter((!path.exists()).then(|| "there is no such paint file yet".to_owned()));
    for (instance, dabs) in file.instances {
        match model.instances.len() {
            count if (instance as usize) < count => set_dabs(model, instance as usize, dabs),
            count => {
                causes.push(format!("its instance {instance} is left out: the input has only {count}, counted from 0"))
            }
        }
    }
    terminal::warn(&Vec::from_iter(causes.iter().map(|cause| format!("{}: {cause}", path.display()))));
}
