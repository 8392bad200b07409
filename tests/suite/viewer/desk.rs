//! The viewer's window on a virtual screen, with a simulated mouse and keyboard.

use std::fs::File;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::command::workshop::{PATHS, Workshop};
use crate::support::screen::{Process, Screen};

/// Only a hung viewer takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Desk {
    pub viewer: Process,
    _compositor: Option<Process>,
    pub screen: Screen,
    pub window: String,
    pub workshop: Workshop,
}

#[derive(PartialEq)]
pub struct Screenshot {
    pub size: [u32; 2],
    pub pixels: Vec<[u8; 3]>,
}

/// That of egui's windows.
pub const OVERLAY: [u8; 3] = [27; 3];

impl Screenshot {
    pub fn overlay_pixels(&self) -> usize {
        self.count(|color| color == OVERLAY)
    }

    pub fn count(&self, holds: impl Fn([u8; 3]) -> bool) -> usize {
        self.pixels.iter().filter(|pixel| holds(**pixel)).count()
    }
}

impl Desk {
    /// With a scene in it, and the overlay hidden.
    pub fn open(workshop: Workshop, arguments: &str) -> Option<Self> {
        let mut desk = Self::start(workshop, arguments, |_| {})?;
        desk.hide_overlay();
        Some(desk)
    }

    /// It shows once a scene has been loaded.
    pub fn hide_overlay(&mut self) {
        self.until_picture("the overlay shows", |shot| shot.overlay_pixels() > 5000);
        self.xdotool("key F1");
        self.until_picture("the overlay is gone", |shot| shot.overlay_pixels() < 100);
    }

    /// As soon as there is a window.
    pub fn start(workshop: Workshop, arguments: &str, change: impl FnOnce(&mut Command)) -> Option<Self> {
        let screen = Screen::open(&["xdotool", "xwd"])?;
        let mut command = workshop.command(arguments);
        change(command.env("DISPLAY", &screen.display));
        Some(Self::around(workshop, command, screen, None, "--name Grainwork"))
    }

    /// The window is then Weston's, which the viewer's fills.
    pub fn on_wayland(workshop: Workshop, arguments: &str) -> Option<Self> {
        let screen = Screen::open(&["xdotool", "xwd", "weston"])?;
        let mut weston = Command::new("weston");
        weston.args(
            "--backend=x11-backend.so --shell=kiosk-shell.so --use-pixman --no-config --socket=wayland-test".split(' '),
        );
        weston
            .args(["--width=200", "--height=150"])
            .env("DISPLAY", &screen.display)
            .env("XDG_RUNTIME_DIR", workshop.path(""));
        let weston = Process(weston.stderr(Stdio::null()).spawn().unwrap());
        let start = Instant::now();
        while !workshop.path("wayland-test").exists() {
            assert!(start.elapsed() < PATIENCE, "Weston does not start");
            std::thread::sleep(Duration::from_millis(20));
        }
        let mut command = workshop.command(arguments);
        command.env("WAYLAND_DISPLAY", workshop.path("wayland-test"));
        command.envs(std::env::var_os("GRAINWORK_WAYLAND_DRIVER").map(|driver| ("VK_DRIVER_FILES", driver)));
        Some(Self::around(workshop, command, screen, Some(weston), "--class weston"))
    }

    fn around(
        workshop: Workshop,
        mut command: Command,
        screen: Screen,
        compositor: Option<Process>,
        search: &str,
    ) -> Self {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(workshop.path(name)).unwrap());
        let viewer = Process(command.stdout(stdout).stderr(stderr).spawn().unwrap());
        let mut desk = Self { viewer, _compositor: compositor, screen, window: String::new(), workshop };
        desk.window = desk.until("the window opens", |desk| {
            Some(desk.xdotool(&format!("search --onlyvisible {search}"))).filter(|window| !window.is_empty())
        });
        desk.xdotool("windowfocus --sync WINDOW mousemove --window WINDOW 2 2");
        desk
    }

    pub fn until_title(&mut self, words: &str) {
        self.until(words, |desk| desk.xdotool("getwindowname WINDOW").contains(words).then_some(()));
    }

    /// Does something, and returns the line that the viewer then prints.
    pub fn answer(&mut self, gesture: &str) -> String {
        let printed = self.workshop.read("stdout").len();
        self.xdotool(gesture);
        self.until(gesture, |desk| desk.workshop.read("stdout")[printed..].strip_suffix('\n').map(String::from))
    }

    pub fn tool(&self, name: &str, arguments: &str) -> Vec<u8> {
        let arguments = arguments.replace("WINDOW", &self.window);
        Command::new(name).args(arguments.split(' ')).env("DISPLAY", &self.screen.display).output().unwrap().stdout
    }

    pub fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.tool("xdotool", arguments)).unwrap().trim().to_owned()
    }

    pub fn screenshot(&self) -> Screenshot {
        let dump = self.tool("xwd", "-silent -id WINDOW");
        assert!(!dump.is_empty(), "the window is gone: {}", self.workshop.read("stderr"));
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let (header_bytes, size, colors) = (field(0), [field(4), field(5)], field(19));
        assert_eq!((field(11), field(12)), (32, size[0] * 4), "bits a pixel, and bytes a row");
        let pixels = dump[(header_bytes + colors * 12) as usize..].as_chunks().0;
        Screenshot { size, pixels: pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect() }
    }

    pub fn until<T>(&mut self, what: &str, attempt: impl Fn(&mut Self) -> Option<T>) -> T {
        let start = Instant::now();
        loop {
            let ended = self.viewer.0.try_wait().unwrap().is_some();
            if let Some(result) = attempt(self) {
                return result;
            }
            assert!(!ended && start.elapsed() < PATIENCE, "waiting until {what}: {}", self.workshop.read("stderr"));
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    pub fn until_picture(&mut self, what: &str, holds: impl Fn(&Screenshot) -> bool) -> Screenshot {
        self.until(what, |desk| Some(desk.screenshot()).filter(&holds))
    }

    /// Waits until the window shows what `render` draws from the viewer's camera with these arguments.
    /// A live picture equals a still only without anti-aliasing, so the viewer must have none.
    pub fn until_it_matches(&mut self, arguments: &str) -> Screenshot {
        let camera = self.answer("key p");
        // Validation would more than double its time, and the command's own tests have it.
        self.workshop.run(&format!("render {arguments} {camera} --aa none -o expected.png {PATHS}")).succeeded();
        let expected = self.workshop.image("expected.png");
        self.until_picture("the window matches a rendered picture", |shot| {
            let differs = |(shown, drawn): &(&[u8; 3], &[f32; 4])| {
                (0..3).any(|channel| (f32::from(shown[channel]) - drawn[channel] * 255.0).abs() > 3.0)
            };
            // The printed camera is rounded, which can move an edge across a pixel's centre.
            shot.size == expected.size.to_array()
                && shot.pixels.iter().zip(&expected.pixels).filter(differs).count() < 20
        })
    }

    pub fn quit(&mut self) {
        self.xdotool("key Escape");
        let status = self.until("it ends", |desk| desk.viewer.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(0), "{}", self.workshop.read("stderr"));
    }
}
