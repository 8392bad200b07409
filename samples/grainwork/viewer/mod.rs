//! `grainwork view`: connects to the display, opens a window and runs its event loop.

mod brush;
mod canvas;
mod clock;
mod decals;
mod earthworks;
mod figures;
mod ground_brush;
mod gui;
mod inspector;
mod keys;
mod loading;
mod navigation;
mod panel;
mod picks;
mod scenes;
mod session;
mod settings;
mod surface;
mod tools;

use std::panic;
use std::sync::Arc;

use grainwork::{Renderer, Settings};
use winit::application::ApplicationHandler;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::arguments::DrawOptions;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::stage::{self, Stage};
use session::Session;
use surface::WindowSurface;

/// Connects to the display. A process can try this only once.
pub fn connect() -> Outcome<EventLoop<()>> {
    // winit panics where it cannot load a keyboard library, which to a user is one more missing display.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let connection = panic::catch_unwind(EventLoop::new);
    panic::set_hook(hook);
    let cause = match connection {
        Ok(Ok(event_loop)) => return Ok(event_loop),
        Ok(Err(_)) => "there is no display to open a window on",
        Err(_) => "the display cannot be used without libxkbcommon and libxkbcommon-x11",
    };
    Err(Failure::Failed(format!("{cause}; `grainwork render INPUT -o OUT.png` needs none")))
}

/// Shows the input until the user closes the window.
pub fn run(event_loop: EventLoop<()>, input: &Input, options: &DrawOptions) -> Outcome {
    stage::check_options(options)?;
    let mut viewer = Viewer { input, options, session: None, outcome: Ok(()) };
    let ended = event_loop.run_app(&mut viewer);
    viewer.outcome?;
    ended.map_err(|cause| Failure::Failed(format!("the connection to the display was lost: {cause}")))
}

/// winit makes windows only inside its event loop, so the input waits here until that runs.
struct Viewer<'a> {
    input: &'a Input,
    options: &'a DrawOptions,
    session: Option<Session>,
    outcome: Outcome,
}

impl Viewer<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Outcome {
        // A size that was asked for is in pixels. The default grows with the screen's scale.
        let usual = Size::from(LogicalSize::<u32>::from(Settings::default().size.to_array()));
        let size = self.options.picture.size.map_or(usual, |size| PhysicalSize::new(size.x, size.y).into());
        let attributes = Window::default_attributes().with_title("Grainwork").with_inner_size(size);
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|cause| Failure::Failed(format!("no window could be opened: {cause}")))?);
        let surface = Box::new(WindowSurface(Arc::clone(&window)));
        let stage =
            Stage::empty(Renderer::with_surface(&stage::device_settings(self.options), surface)?, self.options)?;
        keys::print_help();
        window.request_redraw();
        self.session = Some(Session::new(stage, window, self.input, self.options));
        Ok(())
    }

    fn stop_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            // The first failure is the one that ends the command.
            if let Some(Err(failure)) = self.session.as_mut().map(Session::secure_work) {
                failure.report();
            }
            (self.outcome, self.session) = (outcome, None);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = if self.session.is_none() { self.open(event_loop) } else { Ok(()) };
        self.stop_on_failure(event_loop, outcome);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) {
            let outcome = session.handle(event_loop, event);
            self.stop_on_failure(event_loop, outcome);
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        if let Some(session) = self.session.take() {
            self.outcome = session.finish();
        }
    }
}
