//! The viewer, on an X server of its own, driven by a simulated mouse and keyboard.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::command::workshop::{CHECKED, Workshop};
use crate::support;

/// Only a hung viewer takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A process that ends with the test, however that ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The viewer's window on a virtual screen.
struct Desk {
    viewer: Process,
    _server: Process,
    display: String,
    window: String,
    workshop: Workshop,
}

#[derive(PartialEq)]
struct Screenshot {
    size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Desk {
    fn open(arguments: &str) -> Option<Self> {
        if ["Xvfb", "xdotool", "xwd"].iter().any(|tool| Command::new(tool).arg("-help").output().is_err()) {
            support::skip("it needs Xvfb, xdotool and xwd");
            return None;
        }
        // The server picks a free display, and prints its number when it is ready.
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 640x480x24 -nolisten tcp -noreset".split(' '));
        let mut server = Process(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");

        let workshop = Workshop::new();
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| File::create(workshop.path(name)).unwrap());
        let viewer =
            workshop.command(arguments).env("DISPLAY", &display).stdout(stdout).stderr(stderr).spawn().unwrap();
        let mut desk = Self { viewer: Process(viewer), _server: server, display, window: String::new(), workshop };
        // The title has figures once a frame has been drawn.
        desk.window = desk.until("the window opens", |desk| {
            Some(desk.xdotool("search --onlyvisible --name triangles")).filter(|window| !window.is_empty())
        });
        desk.xdotool("windowfocus --sync WINDOW");
        Some(desk)
    }

    fn tool(&self, name: &str, arguments: &str) -> Vec<u8> {
        let arguments = arguments.replace("WINDOW", &self.window);
        Command::new(name).args(arguments.split(' ')).env("DISPLAY", &self.display).output().unwrap().stdout
    }

    fn xdotool(&self, arguments: &str) -> String {
        String::from_utf8(self.tool("xdotool", arguments)).unwrap().trim().to_owned()
    }

    fn screenshot(&self) -> Screenshot {
        let dump = self.tool("xwd", "-silent -id WINDOW");
        assert!(!dump.is_empty(), "the window is gone: {}", self.workshop.read("stderr"));
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let (header_bytes, size, colors) = (field(0), [field(4), field(5)], field(19));
        assert_eq!((field(11), field(12)), (32, size[0] * 4), "bits a pixel, and bytes a row");
        let pixels = dump[(header_bytes + colors * 12) as usize..].as_chunks().0;
        Screenshot { size, pixels: pixels.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect() }
    }

    fn until<T>(&mut self, what: &str, attempt: impl Fn(&mut Self) -> Option<T>) -> T {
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

    fn until_picture(&mut self, what: &str, holds: impl Fn(&Screenshot) -> bool) -> Screenshot {
        self.until(what, |desk| Some(desk.screenshot()).filter(&holds))
    }

    /// Presses P, and returns the options that the viewer prints.
    fn camera(&mut self) -> String {
        let printed = self.workshop.read("stdout").len();
        self.xdotool("key p");
        self.until("the camera is printed", |desk| {
            desk.workshop.read("stdout")[printed..].strip_suffix('\n').map(String::from)
        })
    }

    /// Waits until the window shows what `render` draws from the viewer's camera with these arguments.
    fn until_it_matches(&mut self, arguments: &str) -> Screenshot {
        let camera = self.camera();
        let expected = self.workshop.render("expected.png", &format!("{arguments} {camera}"));
        self.until_picture("the window matches a rendered picture", |shot| {
            let differs = |(shown, drawn): &(&[u8; 3], &[f32; 4])| {
                (0..3).any(|channel| (f32::from(shown[channel]) - drawn[channel] * 255.0).abs() > 3.0)
            };
            // The printed camera is rounded, which can move an edge across a pixel's centre.
            shot.size == expected.size.to_array()
                && shot.pixels.iter().zip(&expected.pixels).filter(differs).count() < 20
        })
    }

    fn quit(&mut self) {
        self.xdotool("key Escape");
        let status = self.until("it ends", |desk| desk.viewer.0.try_wait().unwrap());
        assert_eq!(status.code(), Some(0), "{}", self.workshop.read("stderr"));
    }
}

#[test]
fn the_viewer_moves_by_mouse_and_keys() {
    let Some(mut desk) = Desk::open(&format!("view box.obj --size 200x150 {CHECKED}")) else { return };
    let first = desk.until_it_matches("box.obj --size 200x150");
    let drag = |button| {
        format!("mousemove --window WINDOW 60 60 mousedown {button} mousemove --window WINDOW 80 70 mouseup {button}")
    };
    for (gesture, release) in [
        (drag(1), None),
        (drag(2), None),
        (drag(3), None),
        ("click 5".to_owned(), None),
        ("keydown s".to_owned(), Some("keyup s")),
    ] {
        desk.xdotool(&gesture);
        desk.until_picture(&gesture, |shot| *shot != first);
        if let Some(release) = release {
            desk.xdotool(release);
        }
        desk.until_it_matches("box.obj --size 200x150");
        desk.xdotool("key Home");
        desk.until_picture("it is home again", |shot| *shot == first);
    }
    desk.quit();
    assert!(desk.workshop.read("stderr").contains("orbit"), "the keys are explained");
}

#[test]
fn the_viewer_resizes_hides_and_changes_its_settings() {
    let arguments = format!("view box.obj --size 200x150 --stats stats.json {CHECKED}");
    let Some(mut desk) = Desk::open(&arguments) else { return };
    desk.xdotool("windowsize WINDOW 333 201");
    desk.until_it_matches("box.obj --size 333x201");
    desk.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW");
    desk.until_it_matches("box.obj --size 333x201");

    desk.xdotool("key 2 r r o bracketright f");
    desk.until("the title follows", |desk| {
        let title = desk.xdotool("getwindowname WINDOW");
        (title.contains("of 12 triangles") && title.ends_with("clusters, error 2, raster tiled, no occlusion"))
            .then_some(())
    });
    desk.quit();
    let stats: Value = serde_json::from_str(&desk.workshop.read("stats.json")).unwrap();
    assert_eq!((&stats["size"], &stats["geometry"]["clusters_tiled"]), (&json!([333, 201]), &json!(1)));
}
