//! Changes the scene in an open window. What fails to load leaves the last one as it was.

use std::path::PathBuf;

use grainwork::{MAX_PICTURE_SIDE, Settings};
use winit::dpi::PhysicalSize;

use super::canvas::Canvas;
use super::earthworks::Earthworks;
use super::session::Session;
use super::tools::Tool;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::output::has_extension;
use crate::stage::Plan;
use crate::terminal;

impl Session {
    /// A panorama becomes the sky, and any other file the input.
    pub fn open(&mut self, path: PathBuf) {
        let shown = self
            .plan
            .as_ref()
            .map_or((&self.loading.input, &self.loading.options), |plan| (&plan.input, &plan.options));
        let (mut input, mut options) = (shown.0.clone(), shown.1.clone());
        if ["hdr", "exr"].iter().any(|extension| has_extension(&path, extension)) {
            options.picture.sky = Some(path);
        } else {
            // These were meant for the first input.
            (input, options.camera, options.baking.detail) = (Input::File(path), Default::default(), None);
            options.paint = None;
        }
        self.loading.open(input, options);
    }

    /// Shows what has been loaded since the last call. Only the first input's failure ends the viewer.
    pub fn take_loaded(&mut self) -> Outcome {
        // A click or a stroke is meant for the scene that was seen.
        if self.tools.is_painting || self.picks.is_busy() {
            return Ok(());
        }
        let Some(loaded) = self.loading.poll() else { return Ok(()) };
        let shown = loaded.and_then(|plan| self.show(plan));
        // The frame that showing draws is from the input's own camera, and the next may be from the user's.
        self.stage.is_cut = true;
        match shown {
            Ok(()) => {
                self.panel.problem = None;
                self.save_paint().unwrap_or_else(|failure| self.complain(&failure));
            }
            Err(failure) => {
                let Some(shown) = &self.plan else { return Err(failure) };
                self.loading.return_to(shown);
                self.complain(&failure);
            }
        }
        Ok(())
    }

    pub fn complain(&mut self, failure: &Failure) {
        let message = terminal::printable(failure.message());
        if self.panel.problem.as_ref() != Some(&message) {
            terminal::note(format_args!("error: {message}"));
        }
        self.panel.problem = Some(message);
    }

    fn show(&mut self, mut plan: Plan) -> Outcome {
        let same = self.plan.as_ref().filter(|last| last.input.to_string() == plan.input.to_string());
        let is_same_input = same.is_some();
        let (canvas, earthworks) = match same {
            Some(last) => {
                (self.tools.canvas.carried_over(last, &mut plan)?, self.tools.earthworks.carried_over(last, &mut plan)?)
            }
            None => self.secure_work().map(|()| (Canvas::default(), Earthworks::default()))?,
        };
        let (viewpoint, chosen, asked_size) = (self.stage.viewpoint, self.stage.settings.clone(), plan.settings.size);
        plan.settings.size = chosen.size;
        let mut last = self.plan.as_mut();
        last.iter_mut().for_each(|last| last.settings.size = chosen.size);
        if let Err(failure) = self.stage.show(&plan) {
            last.map_or(Ok(()), |last| self.stage.show(last))?;
            self.inspector.forget_scene(true);
            (self.stage.viewpoint, self.stage.settings) = (viewpoint, chosen);
            return Err(failure);
        }

        // The user's own changes stay, unless the file has changed the same thing.
        self.home = self.stage.viewpoint;
        match last.filter(|_| is_same_input) {
            Some(last) => {
                self.stage.viewpoint = if last.camera == plan.camera { viewpoint } else { self.home };
                self.stage.settings = merged(chosen, &last.settings, &plan.settings);
            }
            None => self.start_tour(&plan),
        }
        if self.plan.is_none() && plan.options.picture.size.is_none() && asked_size != Settings::default().size {
            let [width, height] = asked_size.to_array().map(|side| side.min(MAX_PICTURE_SIDE));
            let _ = self.window.request_inner_size(PhysicalSize::new(width, height));
        }
        self.inspector.forget_scene(is_same_input);
        (self.tools.canvas, self.tools.earthworks) = (canvas, earthworks);
        self.tools.ground.meet_scene(&plan);
        self.tools.clock.set(plan.options.time);
        // Kinds of decal are there to be placed.
        if !is_same_input {
            self.tools.chosen = if plan.packed.pack.model.decal_kinds.is_empty() { Tool::Inspect } else { Tool::Decal };
        }
        self.plan = Some(plan);
        Ok(())
    }
}

/// `chosen`, with each setting in which `new` differs from `old`.
fn merged(mut chosen: Settings, old: &Settings, new: &Settings) -> Settings {
    macro_rules! take {
        ($($field:ident)*) => { $(if old.$field != new.$field { chosen.$field = new.$field; })* };
    }
    take!(error dicing_rate raster crossover occlusion list_limit show legend anisotropy mip_bias);
    take!(sun_direction sun_color sky_intensity sky_rotation exposure tone_mapper unlit);
    take!(feedback geometry_pool texture_pool pools upload_budget prefetch);
    take!(sun_size shadows shadow_texel shadow_pool ambient_occlusion haze_distance);
    take!(anti_aliasing still_samples render_scale dither tile_side point_size line_width material_quality);
    take!(landscape_cache runtime_pages runtime_refresh runtime_pool);
    chosen
}
