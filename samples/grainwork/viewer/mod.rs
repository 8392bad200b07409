//! `grainwork view`: connects to the display, opens a window and runs its event loop.

mod keys;
mod navigation;
mod session;
mod surface;

use std::panic;
use std::sync::Arc;

use grainwork::Renderer;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use crate::arguments::DrawOptions;
use crate::failure::{Failure, Outcome};
use crate::input::Input;
use crate::stage::{self, Plan};
use crate::terminal;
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
    let name = match input {
        Input::File(path) => terminal::printable(path.file_name().unwrap_or_default().display()),
        Input::Demo(demo) => demo.name().to_owned(),
    };
    stage::check_options(options)?;
    // Without a driver, a bake would be in vain.
    grainwork::devices()?;
    let plan = Some(Plan::load(input, options)?);
    let mut viewer = Viewer { name: format!("Grainwork: {name}"), plan, options, session: None, outcome: Ok(()) };
    let ended = event_loop.run_app(&mut viewer);
    viewer.outcome?;
    ended.map_err(|cause| Failure::Failed(format!("the connection to the display was lost: {cause}")))
}

/// winit makes windows only inside its event loop, so the plan waits here until that runs.
struct Viewer<'a> {
    name: String,
    plan: Option<Plan<'a>>,
    options: &'a DrawOptions,
    session: Option<Session>,
    outcome: Outcome,
}

impl Viewer<'_> {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Outcome {
        let Some(plan) = self.plan.take() else { return Ok(()) };
        let size = PhysicalSize::new(plan.settings.size.x, plan.settings.size.y);
        // It stays hidden until the scene is in place, because it could not answer meanwhile.
        let attributes = Window::default_attributes().with_title(&self.name).with_inner_size(size).with_visible(false);
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|cause| Failure::Failed(format!("no window could be opened: {cause}")))?);
        let stage = plan.stage(Renderer::with_surface(
            &self.options.device_settings(),
            Box::new(WindowSurface(Arc::clone(&window))),
        )?)?;
        terminal::note(keys::HELP);
        window.set_visible(true);
        window.request_redraw();
        let camera = &self.options.camera;
        let starts_tour = camera.eye.or(camera.target).is_none() && camera.camera.is_none() && camera.ortho.is_none();
        self.session = Some(Session::new(stage, window, self.name.clone(), starts_tour));
        Ok(())
    }

    fn stop_on_failure(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() {
            (self.outcome, self.session) = (outcome, None);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let outcome = self.open(event_loop);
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
