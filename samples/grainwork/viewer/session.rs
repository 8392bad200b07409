//! An open window: turns its events into changes of the stage, and draws.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use grainwork::glam::{DVec2, UVec2};
use grainwork::{Error, MAX_PICTURE_SIDE, Settings};
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::figures::Figures;
use super::gui::Gui;
use super::inspector::Inspector;
use super::keys;
use super::loading::Loading;
use super::navigation::{self, Navigation};
use super::panel::{Panel, Request};
use super::picks::Picks;
use super::tools::{Tool, Tools};
use crate::arguments::DrawOptions;
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::{Plan, Stage, Viewpoint};
use crate::{output, terminal};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_IN_NOTCH: f64 = 40.0;

pub struct Session {
    pub(super) stage: Stage,
    /// What the stage shows.
    pub(super) plan: Option<Plan>,
    pub(super) loading: Loading,
    pub(super) home: Viewpoint,
    pub(super) inspector: Inspector,
    pub(super) tools: Tools,
    pub(super) picks: Picks,
    pub(super) panel: Panel,
    gui: Gui,
    figures: Figures,
    pub(super) navigation: Navigation,
    /// Those of the last frame that could be drawn.
    good_settings: Settings,
    /// When the demo's tour began, until it ends or the user takes over.
    touring_since: Option<Instant>,
    occluded: bool,
    pub(super) window: Arc<Window>,
}

impl Session {
    pub fn new(stage: Stage, window: Arc<Window>, input: &Input, options: &DrawOptions) -> Self {
        Self {
            plan: None,
            loading: Loading::new(input, options),
            home: stage.viewpoint,
            inspector: Inspector::default(),
            tools: Tools::new(),
            picks: Picks::default(),
            panel: Panel::new(),
            gui: Gui::new(&window),
            figures: Figures::new(),
            navigation: Navigation::new(),
            good_settings: stage.settings.clone(),
            touring_since: None,
            occluded: false,
            stage,
            window,
        }
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Outcome {
        // A release always counts, or a key or a drag that ends over the overlay would go on.
        let is_taken = self.gui.takes(&self.window, &event);
        let before = self.stage.viewpoint.camera;
        let Self { stage, navigation, .. } = self;
        match event {
            WindowEvent::CloseRequested => self.catch_up().map(|()| event_loop.exit())?,
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => self.window.request_redraw(),
            WindowEvent::Occluded(occluded) => {
                self.occluded = occluded;
                self.window.request_redraw();
            }
            WindowEvent::DroppedFile(path) => self.open(path),
            // Keys that are let go in another window are never reported here.
            WindowEvent::Focused(false) => {
                *navigation = Navigation::new();
                self.end_stroke();
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic,
                ..
            } if !is_taken || state == ElementState::Released => {
                navigation.key(stage, key, state.is_pressed());
                // A synthetic press is of a key that was already down when the window got the focus.
                if state.is_pressed() && !is_synthetic {
                    self.press(event_loop, key)?;
                }
            }
            WindowEvent::MouseInput { button, state, .. } if !is_taken || state == ElementState::Released => {
                self.button(button, state.is_pressed(), is_taken);
            }
            WindowEvent::CursorMoved { position, .. } => {
                let place = DVec2::new(position.x, position.y);
                navigation.cursor(stage, place);
                self.point_at(place, self.gui.is_under_cursor());
            }
            WindowEvent::CursorLeft { .. } => self.tools.cursor = None,
            WindowEvent::MouseWheel { delta, .. } if !is_taken => match delta {
                MouseScrollDelta::LineDelta(_, notches) => navigation::zoom(stage, notches.into()),
                MouseScrollDelta::PixelDelta(pixels) => navigation::zoom(stage, pixels.y / PIXELS_IN_NOTCH),
            },
            _ => {}
        }
        self.touring_since.take_if(|_| self.stage.viewpoint.camera != before);
        Ok(())
    }

    fn press(&mut self, event_loop: &ActiveEventLoop, key: KeyCode) -> Outcome {
        match key {
            KeyCode::Escape => self.catch_up().map(|()| event_loop.exit())?,
            KeyCode::F1 => self.panel.is_shown = !self.panel.is_shown,
            KeyCode::F2 => self.grant(Request::Screenshot),
            KeyCode::F3 => self.grant(Request::SaveMaps),
            KeyCode::F5 => self.grant(Request::Reload),
            KeyCode::KeyC => self.inspector.toggle_freeze(self.stage.viewpoint.camera),
            KeyCode::KeyI => self.inspector.toggle_filter(),
            KeyCode::KeyZ => self.grant(Request::Undo),
            _ => {
                self.tools.key(key);
                keys::press(&mut self.stage, key, self.navigation.shift(), self.home)?;
            }
        }
        Ok(())
    }

    fn grant(&mut self, request: Request) {
        match request {
            Request::Screenshot => self.screenshot().unwrap_or_else(|failure| self.complain(&failure)),
            Request::Reload => self.loading.reload(),
            Request::Undo => self.undo().unwrap_or_else(|failure| self.complain(&failure)),
            Request::SavePaint => self.save_paint().unwrap_or_else(|failure| self.complain(&failure)),
            Request::SaveMaps => self.save_maps().unwrap_or_else(|failure| self.complain(&failure)),
            Request::Open(path) => self.open(path),
        }
    }

    /// Writes the view with all its detail and without the overlay, under the first name that is free.
    fn screenshot(&mut self) -> Outcome {
        self.stage.complete_settings()?;
        let view = self.inspector.view(&mut self.stage);
        self.stage.renderer.settle_views(&[view])?;
        let mut names = (1_u64..).map(|number| PathBuf::from(format!("grainwork-{number}.png")));
        let path = names.find(|path| !path.exists()).expect("names do not run out");
        output::write_picture(&path, &self.stage.renderer.read_picture()?)?;
        terminal::note(format_args!(
            "The picture is in {}",
            std::path::absolute(&path).unwrap_or(path.clone()).display()
        ));
        self.panel.last_screenshot = Some(path);
        Ok(())
    }

    /// Unless the options have chosen a camera.
    pub(super) fn start_tour(&mut self, plan: &Plan) {
        let camera = &plan.options.camera;
        let is_free = camera.eye.or(camera.target).is_none() && camera.camera.is_none() && camera.ortho.is_none();
        self.touring_since = is_free.then(Instant::now);
    }

    /// Moves the camera by the keys that are held, or else along the tour.
    fn fly(&mut self) -> Outcome {
        let before = self.stage.viewpoint.camera;
        self.navigation.fly(&mut self.stage);
        let since = self.touring_since.take().filter(|_| self.stage.viewpoint.camera == before);
        if let Some((tour, since)) = self.stage.tour.zip(since) {
            let time = since.elapsed().as_secs_f64();
            let (eye, target) = (tour.eye_and_target)(time);
            self.stage.viewpoint = Viewpoint::look_at(eye, target)?;
            (self.stage.viewpoint.camera.projection, self.stage.viewpoint.camera.near) =
                (before.projection, before.near);
            self.touring_since = (time < tour.seconds).then_some(since);
        }
        Ok(())
    }

    /// Draws a frame and asks for the next. While nothing can be seen, it does neither, and the viewer sleeps.
    fn draw(&mut self) -> Outcome {
        let size = self.window.inner_size();
        if self.occluded || size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true) {
            return Ok(());
        }
        self.stage.settings.size = UVec2::new(size.width, size.height).min(UVec2::splat(MAX_PICTURE_SIDE));
        self.good_settings.size = self.stage.settings.size;
        self.take_loaded()?;
        self.fly()?;
        self.lay_out_overlay()?;
        self.tools.clock.tick(&mut self.stage)?;
        self.window.pre_present_notify();
        self.draw_scene()?;
        self.take_answers()?;
        self.report_streaming_errors();
        if self.figures.count(self.stage.renderer.stats()) {
            let state = match (&self.plan, self.loading.progress()) {
                (Some(plan), None) => {
                    let (tool, figures) = (self.tools.title(&self.stage), self.figures.title(&self.stage.settings));
                    format!("{} | {tool}{figures}", plan.input.name())
                }
                (_, share) => format!("{} | loading, {:.0}%", self.loading.input.name(), share.unwrap_or(0.0) * 100.0),
            };
            self.window.set_title(&format!("Grainwork: {state}"));
        }
        self.window.request_redraw();
        Ok(())
    }

    /// With the last settings that worked, if the present ones do not.
    pub(super) fn draw_scene(&mut self) -> Outcome {
        self.stage.complete_settings()?;
        let draw = |Self { stage, inspector, picks, tools, .. }: &mut Self| {
            let view = inspector.view(stage);
            picks.draw(stage, view, tools.hover())
        };
        match draw(self) {
            Ok(()) => self.good_settings = self.stage.settings.clone(),
            // Such as a pool that is too small for the scene.
            Err(error @ (Error::InvalidArgument(_) | Error::LimitExceeded(_) | Error::OutOfMemory(_)))
                if self.stage.settings != self.good_settings =>
            {
                self.complain(&error.into());
                self.stage.settings = self.good_settings.clone();
                draw(self)?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn lay_out_overlay(&mut self) -> Outcome {
        let Self { stage, gui, panel, figures, inspector, tools, navigation, loading, window, .. } = self;
        let mut request = None;
        let drawn = gui.run(window, |ui| {
            if panel.is_shown && self.plan.is_some() {
                request = request.take().or(panel.window(ui, stage, figures, inspector, tools));
            }
            inspector.marks(ui, stage);
            match tools.hover().map(|_| tools.chosen) {
                Some(Tool::Ground) => tools.ground.cursor(ui, stage, navigation.control()),
                Some(_) => tools.brush.cursor(ui, stage, navigation.control()),
                None => {}
            }
            panel.notices(ui, loading);
        });
        gui.paint(window, drawn, stage.renderer.overlay())?;
        request.into_iter().for_each(|request| self.grant(request));
        Ok(())
    }

    pub fn finish(mut self) -> Outcome {
        let secured = self.secure_work();
        self.stage.renderer.wait()?;
        self.report_streaming_errors();
        self.stage.finish().and(secured)
    }

    /// The picture goes on, with coarser geometry or mips in the place of those pages.
    fn report_streaming_errors(&mut self) {
        terminal::warn(&Vec::from_iter(self.stage.renderer.take_streaming_errors().iter().map(ToString::to_string)));
    }
}
