//! From an input to a renderer that is ready to draw it.
//!
//! A [`Plan`] is the input, loaded, with everything checked that can be checked quickly. Only then comes
//! the bake, which can take minutes, and after it a [`Stage`].

mod baking;
mod calibration;
mod framing;
mod grid;
mod scenery;

use std::path::PathBuf;
use std::time::Instant;

use grainwork::{Camera, Crossover, MAX_INSTANCES, Model, RasterMode, Renderer, Settings, SurfaceSource};

use crate::arguments::DrawOptions;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::{output, report};
pub use framing::{Outline, Viewpoint};
pub use grid::Grid;
pub use scenery::Scenery;

/// From this many triangles on, a bake takes longer than a trial frame.
const LONG_BAKE: usize = 1_000_000;

/// A loaded input, and how it is to be drawn.
pub struct Plan<'a> {
    input: &'a Input,
    options: &'a DrawOptions,
    model: Model,
    camera: Option<Camera>,
    pub grid: Option<Grid>,
    pub settings: Settings,
    load_seconds: f64,
}

/// A renderer with the input in it.
pub struct Stage {
    pub renderer: Renderer,
    pub settings: Settings,
    pub viewpoint: Viewpoint,
    pub scenery: Scenery,
    pub outline: Outline,
    pub load_seconds: f64,
    pub bake_seconds: f64,
    stats_path: Option<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn load(input: &'a Input, options: &'a DrawOptions) -> Outcome<Self> {
        options.check()?;
        options.stats.as_deref().map_or(Ok(()), output::check_writable)?;
        // Any input has at least one instance, so this much is known without reading it.
        options.grid.map_or(Ok(()), |side| grid::check_room(side, 1, MAX_INSTANCES))?;

        let start = Instant::now();
        let model = input.load(options.detail)?;
        let load_seconds = start.elapsed().as_secs_f64();
        if model.instances.is_empty() {
            return Err(input.failure("it has no triangles to draw"));
        }
        let grid = match options.grid {
            Some(side) => {
                grid::check_room(side, model.instances.len(), MAX_INSTANCES)?;
                let grid = Grid::new(side, model.bounds());
                Some(grid.ok_or_else(|| input.failure("it has no size, so --grid cannot scale it"))?)
            }
            None => None,
        };
        let camera = match options.camera.camera {
            Some(index) => Some(*model.cameras.get(index).ok_or_else(|| {
                input
                    .failure(format_args!("there is no camera {index}: it has {}, counted from 0", model.cameras.len()))
            })?),
            // A grid moves the input away from its own cameras.
            None => model.cameras.first().copied().filter(|_| grid.is_none()),
        };
        let settings = options.picture.applied_to(model.settings.clone());
        Ok(Self { input, options, model, camera, grid, settings, load_seconds })
    }

    /// Opens the device, bakes and uploads.
    pub fn stage_offscreen(mut self) -> Outcome<Stage> {
        let mut renderer = Renderer::new(&self.options.device_settings())?;
        self.suit_device(&mut renderer)?;
        if self.model.meshes.iter().map(|part| part.mesh.triangles.len()).sum::<usize>() >= LONG_BAKE {
            // An empty frame finds out now whether the device can hold a picture of this size.
            renderer.render(&Camera::default(), &self.settings)?;
        }
        self.stage(renderer)
    }

    /// The same, with frames that go to a window.
    pub fn stage_on(mut self, surface: Box<dyn SurfaceSource>) -> Outcome<Stage> {
        let mut renderer = Renderer::with_surface(&self.options.device_settings(), surface)?;
        self.suit_device(&mut renderer)?;
        self.stage(renderer)
    }

    fn suit_device(&mut self, renderer: &mut Renderer) -> Outcome {
        if let Some(grid) = &self.grid {
            grid::check_room(grid.side, self.model.instances.len(), renderer.instance_limit())?;
        }
        if self.settings.raster == RasterMode::Mesh && !renderer.device().mesh_shaders {
            let name = &renderer.device().name;
            return Err(Failure::Failed(format!("{name} has no mesh shaders; use --raster indirect instead")));
        }
        self.settings.crossover = crossover_for(renderer, &self.settings)?;
        Ok(())
    }

    fn stage(mut self, mut renderer: Renderer) -> Outcome<Stage> {
        let start = Instant::now();
        let meshes = baking::bake_meshes(self.input, std::mem::take(&mut self.model.meshes))?;
        let bake_seconds = start.elapsed().as_secs_f64();

        let named = |error| self.input.failure(error);
        let mut scenery = Scenery::upload(&mut renderer, &self.model, &meshes).map_err(named)?;
        scenery.place(&mut renderer, self.grid.as_ref()).map_err(named)?;
        let outline = Outline::of(&self.model.instances, &meshes, self.grid.as_ref());
        let viewpoint = Viewpoint::choose(&self.options.camera, self.camera, &outline, self.settings.size)?;
        Ok(Stage {
            renderer,
            settings: self.settings,
            viewpoint,
            scenery,
            outline,
            load_seconds: self.load_seconds,
            bake_seconds,
            stats_path: self.options.stats.clone(),
        })
    }
}

impl Stage {
    /// Changes the raster mode, which may need a crossover for the first time.
    pub fn set_raster(&mut self, mode: RasterMode) -> Outcome {
        self.settings.raster = mode;
        self.settings.crossover = crossover_for(&mut self.renderer, &self.settings)?;
        Ok(())
    }

    /// Closes the renderer, and writes the last frame's figures if they were asked for.
    pub fn finish(mut self) -> Outcome {
        self.renderer.wait()?;
        let figures = report::frame_json(&self, &self.renderer.stats().cloned().unwrap_or_default());
        self.renderer.close()?;
        self.stats_path.map_or(Ok(()), |path| output::replace(&path, format!("{figures:#}\n").as_bytes()))
    }
}

fn crossover_for(renderer: &mut Renderer, settings: &Settings) -> Outcome<Option<Crossover>> {
    match (settings.crossover, settings.raster) {
        (None, RasterMode::Auto | RasterMode::Compute) => calibration::remembered_or_measured(renderer).map(Some),
        (crossover, _) => Ok(crossover),
    }
}
