//! An open window: turns its events into changes of the stage, and draws.

use std::sync::Arc;
use std::time::{Duration, Instant};

use grainwork::MAX_PICTURE_SIDE;
use grainwork::glam::{DVec2, UVec2};
use winit::event::{KeyEvent, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::Window;

use super::keys;
use super::navigation::{self, Navigation};
use crate::failure::Outcome;
use crate::stage::{Stage, Viewpoint};
use crate::terminal::{self, short_count};

/// Figures that change faster than this cannot be read.
const TITLE_PERIOD: Duration = Duration::from_millis(500);
/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_IN_NOTCH: f64 = 40.0;

pub struct Session {
    stage: Stage,
    window: Arc<Window>,
    name: String,
    home: Viewpoint,
    navigation: Navigation,
    /// When the demo's tour began, until it ends or the user takes over.
    touring_since: Option<Instant>,
    occluded: bool,
    titled_at: Instant,
    frames_since_title: u32,
}

impl Session {
    pub fn new(stage: Stage, window: Arc<Window>, name: String, starts_tour: bool) -> Self {
        let (home, navigation) = (stage.viewpoint, Navigation::new());
        Self {
            stage,
            window,
            name,
            home,
            navigation,
            touring_since: starts_tour.then(Instant::now),
            occluded: false,
            titled_at: Instant::now(),
            frames_since_title: 0,
        }
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Outcome {
        let before = self.stage.viewpoint.camera;
        let Self { stage, navigation, .. } = self;
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::Resized(_) | WindowEvent::Focused(true) => self.window.request_redraw(),
            WindowEvent::Occluded(occluded) => {
                self.occluded = occluded;
                self.window.request_redraw();
            }
            // Keys that are let go in another window are never reported here.
            WindowEvent::Focused(false) => *navigation = Navigation::new(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, repeat: false, .. },
                is_synthetic,
                ..
            } => {
                navigation.key(stage, key, state.is_pressed());
                match key {
                    // A synthetic press is of a key that was already down when the window got the focus.
                    _ if is_synthetic || !state.is_pressed() => {}
                    KeyCode::Escape => event_loop.exit(),
                    _ => keys::press(stage, key, navigation.shift(), self.home)?,
                }
            }
            WindowEvent::MouseInput { button, state, .. } => navigation.button(button, state.is_pressed()),
            WindowEvent::CursorMoved { position, .. } => navigation.cursor(stage, DVec2::new(position.x, position.y)),
            WindowEvent::MouseWheel { delta, .. } => match delta {
                MouseScrollDelta::LineDelta(_, notches) => navigation::zoom(stage, notches.into()),
                MouseScrollDelta::PixelDelta(pixels) => navigation::zoom(stage, pixels.y / PIXELS_IN_NOTCH),
            },
            _ => {}
        }
        self.touring_since.take_if(|_| self.stage.viewpoint.camera != before);
        Ok(())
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
        if self.occluded || size.width == 0 || size.height == 0 {
            return Ok(());
        }
        self.stage.settings.size = UVec2::new(size.width, size.height).min(UVec2::splat(MAX_PICTURE_SIDE));
        self.fly()?;
        self.window.pre_present_notify();
        let camera = self.stage.viewpoint.camera;
        self.stage.draw(&camera)?;
        self.report_streaming_errors();
        self.frames_since_title += 1;
        if self.titled_at.elapsed() >= TITLE_PERIOD {
            self.update_title();
        }
        self.window.request_redraw();
        Ok(())
    }

    pub fn finish(mut self) -> Outcome {
        self.stage.renderer.wait()?;
        self.report_streaming_errors();
        self.stage.finish()
    }

    /// The picture goes on, with coarser geometry or mips in the place of those pages.
    fn report_streaming_errors(&mut self) {
        terminal::warn(&Vec::from_iter(self.stage.renderer.take_streaming_errors().iter().map(ToString::to_string)));
    }

    fn update_title(&mut self) {
        let Some(stats) = self.stage.renderer.stats() else { return };
        let settings = &self.stage.settings;
        self.window.set_title(&format!(
            "{} | {} of {} triangles | GPU {:.2} ms, {:.0} fps | {} MiB, {} pages to come | {}, error {}, raster {}{}{}",
            self.name,
            short_count(stats.geometry.triangles),
            short_count(stats.geometry.source_triangles),
            stats.gpu_ms.frame,
            f64::from(self.frames_since_title) / self.titled_at.elapsed().as_secs_f64(),
            (stats.geometry.resident_bytes + stats.textures.resident_bytes).div_ceil(1 << 20),
            stats.streaming.pending_pages + stats.textures.pending_pages,
            settings.show,
            settings.error,
            settings.raster,
            if settings.occlusion { "" } else { ", no occlusion" },
            if stats.geometry.overflows > 0 || stats.streaming.pool_error + stats.textures.mip_bias > 0.0 { ", coarser than asked" } else { "" },
        ));
        (self.titled_at, self.frames_since_title) = (Instant::now(), 0);
    }
}
