//! From an input to a renderer that is ready to draw it.
//!
//! A bake can take minutes, so the options and the device are checked first. A [`Plan`] is the input, baked, and a
//! [`Stage`] has it in a renderer.

mod framing;
mod grid;
mod plan;
mod remembered;
mod scenery;
mod sweep;
pub mod terrain;

use std::path::{Path, PathBuf};
use std::time::Instant;

use grainwork::glam::UVec2;
use grainwork::{Camera, MAX_INSTANCES, PoolKind, RasterMode, Renderer, Settings, View};

use crate::arguments::{DrawOptions, check_frame_size};
use crate::demo::Tour;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::profiling::Capture;
use crate::{output, report, terminal};
pub use framing::{Outline, Viewpoint};
pub use grid::Grid;
pub use plan::Plan;
use remembered::Memo;
pub use remembered::device_settings;
pub use scenery::Scenery;

/// Any device can hold a picture of this many pixels.
const SAFE_PIXELS: u32 = 3840 * 2160;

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
    /// Whether the next view does not go on from the last.
    pub is_cut: bool,
    /// Whether its frames only lead up to a still, which may be drawn in tiles.
    is_for_still: bool,
    pub opening: Opening,
    /// What posing took in each frame that was last measured, in milliseconds.
    pub posing_times: Vec<f64>,
    capture: Option<Capture>,
    pipelines: Memo,
    stats_path: Option<PathBuf>,
}

/// What it took to open the input.
#[derive(Default)]
pub struct Opening {
    pub load_seconds: f64,
    pub bake_seconds: f64,
    pub meshes_baked: usize,
    pub textures_baked: usize,
    /// To the end of the first frame, without creating the device and calibrating it.
    pub first_frame_seconds: f64,
    /// The same with those, for a stage without a window.
    pub start_seconds: f64,
}

/// Refuses what is wrong whatever the input and the device are.
pub fn check_options(options: &DrawOptions) -> Outcome {
    options.check()?;
    options.baking.settings(None)?;
    options.stats.as_deref().map_or(Ok(()), output::check_json)?;
    // Any input for a grid has at least one instance, so this much is known without reading it.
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

impl Stage {
    /// One that shows only the sky.
    pub fn empty(renderer: Renderer, options: &DrawOptions) -> Outcome<Self> {
        let mut settings = options.applied_to(Settings::default());
        check_device(&renderer, options, &settings, 1)?;
        // That mode needs no crossover.
        (settings.raster, settings.geometry_pool) = (RasterMode::Tiled, None);
        Ok(Self {
            renderer,
            settings,
            viewpoint: Viewpoint { camera: Camera::default(), distance: 1.0 },
            scenery: Scenery::default(),
            outline: Outline::of(&Default::default(), None),
            grid: None,
            tour: None,
            air: 1.0,
            is_cut: false,
            is_for_still: false,
            opening: Opening::default(),
            posing_times: Vec::new(),
            capture: options.capture.map(Capture::of_frame).transpose()?,
            pipelines: Memo::of_pipelines(options),
            stats_path: options.stats.clone(),
        })
    }

    /// Without a window. The file of a `picture` makes it one for a still.
    pub fn offscreen(input: &Input, options: &DrawOptions, picture: Option<&Path>) -> Outcome<Self> {
        let format = picture.map(output::picture_format).transpose()?;
        picture.map_or_else(|| options.check_frame_size(), output::check_writable)?;
        check_options(options)?;
        let start = Instant::now();
        let mut stage = Self::empty(Renderer::new(&device_settings(options))?, options)?;
        stage.is_for_still = format.is_some();
        let trial = stage.view(&Camera::default());
        if trial.settings.size.element_product() > SAFE_PIXELS {
            // An empty frame finds out now whether the device can hold a picture of this size.
            stage.renderer.render_views(&[trial])?;
        }
        let mut plan = Plan::load(input, options, &input.baking_for(options), &|_, _| {})?;
        match picture {
            Some(path) => output::check_spared(path, "picture", plan.image_files())?,
            None => check_frame_size(plan.settings.size).map_err(|cause| input.failure(cause))?,
        }
        plan.settings.format = format.unwrap_or(plan.settings.format);
        stage.show(&plan)?;
        stage.opening.start_seconds = start.elapsed().as_secs_f64();
        Ok(stage)
    }

    /// Puts an input in the place of what was there, and draws a first frame.
    pub fn show(&mut self, plan: &Plan) -> Outcome {
        let Plan { input, options, packed, .. } = plan;
        let (model, grid) = (&packed.pack.model, plan.grid);
        check_device(&self.renderer, options, &plan.settings, model.instances.len())?;
        if plan.settings.pools == PoolKind::Sparse && !self.renderer.device().sparse_residency {
            terminal::warn(&[format!("{} has no sparse residency, so pools are fixed", self.renderer.device().name)]);
        }
        self.settings = plan.settings.clone();
        self.complete_settings()?;

        let start = Instant::now();
        let named = |error| match error {
            grainwork::Error::BadFile { .. } | grainwork::Error::Io { .. } => error.into(),
            _ => input.failure(error),
        };
        let Self { renderer, scenery, .. } = self;
        scenery.replace(renderer, model, options.distinct.unwrap_or(1), &options.streaming).map_err(named)?;
        scenery.place(renderer, grid.as_ref()).map_err(named)?;
        scenery.set_time(renderer, options.time).map_err(named)?;
        renderer.set_environment(model.environment.as_ref())?;
        self.outline = Outline::of(model, grid.as_ref());
        self.viewpoint = Viewpoint::choose(input, &options.camera, plan.camera, &self.outline, self.settings.size)?;
        if plan.camera.is_some() && options.camera.eye.or(options.camera.target).is_none() {
            // Speeds follow this distance, and the middle of a landscape may be hours away on foot.
            let ahead = terrain::distance_ahead(&model.landscapes, &self.viewpoint.camera, self.outline.extent());
            self.viewpoint.distance = ahead.unwrap_or(self.viewpoint.distance);
        }
        (self.grid, self.tour, self.air) = (grid, input.tour().filter(|_| grid.is_none()), 1.0);
        self.is_cut = true;
        // Occlusion culling goes by the frame before. With one, later figures and the overdraw view are a running scene's.
        self.draw(&self.viewpoint.camera.clone())?;
        self.renderer.wait()?;
        self.opening = Opening {
            load_seconds: plan.seconds - packed.bake_time.as_secs_f64(),
            bake_seconds: packed.bake_time.as_secs_f64(),
            meshes_baked: packed.meshes_baked,
            textures_baked: packed.textures_baked,
            first_frame_seconds: plan.seconds + start.elapsed().as_secs_f64(),
            start_seconds: 0.0,
        };
        Ok(())
    }

    /// Sets the scene's clock, and poses what is animated.
    pub fn set_time(&mut self, seconds: f64) -> grainwork::Result<()> {
        self.scenery.set_time(&mut self.renderer, seconds)
    }

    /// Finds the crossover, if the raster mode needs one and there is none.
    pub fn complete_settings(&mut self) -> Outcome {
        if let (None, RasterMode::Auto | RasterMode::Compute) = (self.settings.crossover, self.settings.raster) {
            self.settings.crossover = Some(remembered::crossover(&mut self.renderer)?);
        }
        Ok(())
    }

    /// The view from wherever the camera has moved to.
    pub fn view(&mut self, camera: &Camera) -> View {
        let air = self.tour.map_or(1.0, |tour| (tour.air)(camera.position));
        self.settings.sky_intensity *= air / std::mem::replace(&mut self.air, air);
        let mut view = View::new(camera, &self.settings);
        view.is_cut = std::mem::take(&mut self.is_cut);
        let Settings { size, tile_side, .. } = self.settings;
        if self.is_for_still && size.max_element() > tile_side {
            // No frame need hold the whole still. One of the same shape sees the same things.
            view.settings.size = (size * tile_side / size.max_element()).max(UVec2::ONE);
        }
        view
    }

    /// Submits a frame of that.
    pub fn draw(&mut self, camera: &Camera) -> grainwork::Result<()> {
        let view = self.view(camera);
        self.draw_view(view)
    }

    pub fn draw_view(&mut self, view: View) -> grainwork::Result<()> {
        let draw = || self.renderer.render_views(&[view]);
        match self.capture.as_mut().filter(|_| !self.scenery.is_empty()) {
            Some(capture) => capture.around_frame(draw),
            None => draw(),
        }
    }

    /// Draws on until the frame that is to be captured.
    pub fn reach_capture(&mut self) -> Outcome {
        while self.capture.as_ref().is_some_and(Capture::is_ahead) {
            self.draw(&self.viewpoint.camera.clone())?;
        }
        Ok(())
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
        self.pipelines.write(&self.renderer.pipeline_cache()?);
        self.renderer.close()?;
        self.stats_path.map_or(Ok(()), |path| output::replace(&path, format!("{figures:#}\n").as_bytes()))?;
        self.capture.map_or(Ok(()), Capture::finish)
    }
}
