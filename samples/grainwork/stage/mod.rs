//! From an input to a renderer that is ready to draw it.
//!
//! A bake can take minutes, so the options and the device are checked first. A [`Plan`] is the input, baked, and a
//! [`Stage`] has it in a renderer.

mod calibration;
mod framing;
mod grid;
mod scenery;

use std::path::PathBuf;
use std::time::Instant;

use grainwork::{
    Camera, Crossover, Environment, MAX_INSTANCES, Packed, PixelFormat, PoolKind, RasterMode, Renderer, Settings,
};

use crate::arguments::DrawOptions;
use crate::demo::Tour;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::{output, report, terminal};
pub use framing::{Outline, Viewpoint};
pub use grid::Grid;
pub use scenery::Scenery;

/// Any device can hold a picture of this many pixels.
const SAFE_PIXELS: u32 = 3840 * 2160;

/// A baked input, and how it is to be drawn.
pub struct Plan<'a> {
    input: &'a Input,
    options: &'a DrawOptions,
    packed: Packed,
    camera: Option<Camera>,
    grid: Option<Grid>,
    pub settings: Settings,
    seconds: f64,
}

/// A renderer with the input in it.
pub struct Stage {
    pub renderer: Renderer,
    pub settings: Settings,
    pub viewpoint: Viewpoint,
    pub scenery: Scenery,
    pub outline: Outline,
    pub grid: Option<Grid>,
    pub tour: Option<Tour>,
    /// What the tour's air has multiplied the sky's intensity by.
    air: f32,
    pub load_seconds: f64,
    pub bake_seconds: f64,
    pub meshes_baked: usize,
    pub textures_baked: usize,
    /// From opening the input to the end of the first frame, without creating the device and calibrating it.
    pub first_frame_seconds: f64,
    stats_path: Option<PathBuf>,
}

/// Refuses what is wrong whatever the input and the device are.
pub fn check_options(options: &DrawOptions) -> Outcome {
    options.check()?;
    options.baking.settings(None)?;
    options.stats.as_deref().map_or(Ok(()), output::check_writable)?;
    // Any input has at least one instance, so this much is known without reading it.
    options.grid.map_or(Ok(()), |side| grid::check_room(side, 1, MAX_INSTANCES))
}

/// Refuses what the device cannot do for an input with so many instances.
fn check_device(renderer: &Renderer, options: &DrawOptions, settings: &Settings, instances: usize) -> Outcome {
    options.grid.map_or(Ok(()), |side| grid::check_room(side, instances, renderer.instance_limit()))?;
    if settings.raster == RasterMode::Mesh && !renderer.device().mesh_shaders {
        let name = &renderer.device().name;
        return Err(Failure::Failed(format!("{name} has no mesh shaders; use --raster indirect instead")));
    }
    Ok(())
}

impl<'a> Plan<'a> {
    pub fn load(input: &'a Input, options: &'a DrawOptions) -> Outcome<Self> {
        let start = Instant::now();
        let sky = options.picture.sky.as_ref().map(Environment::load).transpose()?;
        let mut packed = input.pack(&options.baking, &options.baking.settings(None)?)?;
        packed.pack.model.environment = sky.or(packed.pack.model.environment.take());
        let model = &packed.pack.model;
        if model.instances.is_empty() {
            return Err(input.failure("it has no triangles to draw"));
        }
        let grid = options.grid.map(|side| {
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
        Ok(Self { input, options, packed, camera, grid, settings, seconds: start.elapsed().as_secs_f64() })
    }

    /// Puts the input into the renderer, and draws a first frame.
    pub fn stage(self, mut renderer: Renderer) -> Outcome<Stage> {
        let Self { input, options, packed, camera, grid, mut settings, seconds } = self;
        let model = &packed.pack.model;
        check_device(&renderer, options, &settings, model.instances.len())?;
        if settings.pools == PoolKind::Sparse && !renderer.device().sparse_residency {
            terminal::warn(&[format!("{} has no sparse residency, so pools are fixed", renderer.device().name)]);
        }
        settings.crossover = crossover_for(&mut renderer, &settings)?;

        let start = Instant::now();
        let named = |error| match error {
            grainwork::Error::BadFile { .. } => error.into(),
            _ => input.failure(error),
        };
        let scenery = Scenery::upload(&mut renderer, model, options.distinct.unwrap_or(1), &options.streaming);
        let mut scenery = scenery.map_err(named)?;
        scenery.place(&mut renderer, grid.as_ref()).map_err(named)?;
        renderer.set_environment(model.environment.as_ref());
        let outline = Outline::of(model, grid.as_ref());
        let viewpoint = Viewpoint::choose(&options.camera, camera, &outline, settings.size)?;
        let tour = input.tour().filter(|_| grid.is_none());
        let air = tour.map_or(1.0, |tour| (tour.air)(viewpoint.camera.position));
        settings.sky_intensity *= air;
        // Occlusion culling goes by the frame before. With one, later figures and the overdraw view are a running scene's.
        renderer.render(&viewpoint.camera, &settings)?;
        renderer.wait()?;
        Ok(Stage {
            renderer,
            settings,
            viewpoint,
            scenery,
            outline,
            grid,
            tour,
            air,
            load_seconds: seconds - packed.bake_time.as_secs_f64(),
            bake_seconds: packed.bake_time.as_secs_f64(),
            meshes_baked: packed.meshes_baked,
            textures_baked: packed.textures_baked,
            first_frame_seconds: seconds + start.elapsed().as_secs_f64(),
            stats_path: options.stats.clone(),
        })
    }
}

impl Stage {
    /// Without a window.
    pub fn offscreen(input: &Input, options: &DrawOptions, format: Option<PixelFormat>) -> Outcome<Self> {
        check_options(options)?;
        let mut renderer = Renderer::new(&options.device_settings())?;
        let mut asked = options.applied_to(Settings::default());
        check_device(&renderer, options, &asked, 1)?;
        if asked.size.element_product() > SAFE_PIXELS {
            // An empty frame finds out now whether the device can hold a picture of this size.
            (asked.raster, asked.geometry_pool) = (RasterMode::Tiled, None);
            renderer.render(&Camera::default(), &asked)?;
        }
        let mut plan = Plan::load(input, options)?;
        plan.settings.format = format.unwrap_or(plan.settings.format);
        plan.stage(renderer)
    }

    /// Changes the raster mode, which may need a crossover for the first time.
    pub fn set_raster(&mut self, mode: RasterMode) -> Outcome {
        self.settings.raster = mode;
        self.settings.crossover = crossover_for(&mut self.renderer, &self.settings)?;
        Ok(())
    }

    /// Submits a frame from wherever the camera has moved to.
    pub fn draw(&mut self, camera: &Camera) -> Outcome {
        let air = self.tour.map_or(1.0, |tour| (tour.air)(camera.position));
        self.settings.sky_intensity *= air / std::mem::replace(&mut self.air, air);
        Ok(self.renderer.render(camera, &self.settings)?)
    }

    /// Fails if a page could not be read since the last call.
    pub fn check_streaming(&mut self) -> Outcome {
        self.renderer.take_streaming_errors().into_iter().next().map_or(Ok(()), |error| Err(error.into()))
    }

    /// Closes the renderer, and writes the last frame's figures if they were asked for.
    pub fn finish(mut self) -> Outcome {
        self.renderer.wait()?;
        self.check_streaming()?;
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
