//! A temporary folder in which to run the command, with small models whose pictures can be worked out.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Mutex;

use grainwork::glam::UVec2;
use serde_json::Value;
use tempfile::TempDir;

/// The square from (-1, -1, 0) to (1, 1, 0), facing +Z.
pub const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

/// The box from (1, 2, 3) to (3, 5, 7).
pub const BOX: &str = "v 1 2 3\nv 3 2 3\nv 3 5 3\nv 1 5 3\nv 1 2 7\nv 3 2 7\nv 3 5 7\nv 1 5 7\n\
                       f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

/// Spares a test the calibration, and has it draw on the small, the tiled and a hardware path.
pub const PATHS: &str = "--crossover 8,40";
/// The same under validation.
pub const CHECKED: &str = "--validate --crossover 8,40";

pub struct Workshop {
    folder: TempDir,
}

/// How a run of the command ended.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A PNG's pixels from 0 to 1, or an EXR's as they are.
#[derive(PartialEq)]
pub struct Image {
    pub size: UVec2,
    pub pixels: Vec<[f32; 4]>,
}

/// Checking the same shaders again would take two thirds of a run. So the layer does that in the first run of each
/// command, demo and view, as in all tests of the library, and with `GRAINWORK_THOROUGH` always. Its other checks stay on.
fn is_first_of_its_kind(arguments: &str) -> bool {
    static SEEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let words = Vec::from_iter(arguments.split_whitespace());
    let tells = |pair: &&[&str]| ["demo", "--show", "--raster"].contains(&pair[0]) || pair[1].starts_with("demo:");
    let kind = words.windows(2).filter(tells).fold(words[0].to_owned(), |kind, pair| kind + " " + pair[1]);
    SEEN.lock().unwrap().insert(kind) || std::env::var_os("GRAINWORK_THOROUGH").is_some()
}

impl Workshop {
    /// A folder with `square.obj` and `box.obj` in it.
    pub fn new() -> Self {
        let workshop = Self { folder: TempDir::new().unwrap() };
        workshop.write("square.obj", SQUARE);
        workshop.write("box.obj", BOX);
        workshop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, without a display, and with a cache of its own.
    pub fn command(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_grainwork"), arguments)
    }

    pub fn program(&self, name: &str, arguments: &str) -> Command {
        let mut command = Command::new(name);
        command.args(arguments.split_whitespace()).current_dir(&self.folder).env("GRAINWORK_CACHE", self.path("cache"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        if arguments.contains("--validate") && !is_first_of_its_kind(arguments) {
            // The layer would remark on that, in the command's output.
            command.envs([
                ("VK_VALIDATION_CHECK_SHADERS", "0"),
                ("VK_VALIDATION_MESSAGE_ID_FILTER", "VALIDATION-SETTINGS"),
            ]);
        }
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs `render` with these arguments, under validation, and reads the picture.
    #[track_caller]
    pub fn render(&self, output: &str, arguments: &str) -> Image {
        self.run(&format!("render {arguments} -o {output} --samples 2 {CHECKED}")).succeeded();
        self.image(output)
    }

    pub fn image(&self, name: &str) -> Image {
        if name.to_lowercase().ends_with(".exr") {
            let blank = |size: exr::math::Vec2<usize>, _: &_| Image {
                size: UVec2::new(size.0 as u32, size.1 as u32),
                pixels: vec![[0.0; 4]; size.area()],
            };
            let set = |image: &mut Image, at: exr::math::Vec2<usize>, pixel: (f32, f32, f32, f32)| {
                image.pixels[at.1 * image.size.x as usize + at.0] = pixel.into();
            };
            let file = exr::prelude::read_first_rgba_layer_from_file(self.path(name), blank, set).unwrap();
            return file.layer_data.channel_data.pixels;
        }
        let mut reader = png::Decoder::new(BufReader::new(File::open(self.path(name)).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!((frame.color_type, frame.bit_depth), (png::ColorType::Rgba, png::BitDepth::Eight));
        let pixels = bytes.as_chunks::<4>().0.iter().map(|pixel| pixel.map(|byte| f32::from(byte) / 255.0));
        Image { size: UVec2::new(frame.width, frame.height), pixels: pixels.collect() }
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Checks the exit status, that the message has all of `words`, and that no result was printed.
    #[track_caller]
    pub fn failed(self, status: i32, words: &[&str]) -> Self {
        assert_eq!(self.status, Some(status), "{self:?}");
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?} are not all in {self:?}");
        assert_eq!(self.stdout, "");
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeded().stdout).unwrap()
    }
}

impl Image {
    pub fn at(&self, x: u32, y: u32) -> [f32; 4] {
        self.pixels[(y * self.size.x + x) as usize]
    }

    /// The pixels in which something was hit, in any view but `lit`.
    pub fn covered(&self) -> impl Iterator<Item = UVec2> {
        let all = (0..self.size.y).flat_map(|y| (0..self.size.x).map(move |x| UVec2::new(x, y)));
        all.filter(|pixel| self.at(pixel.x, pixel.y)[3] > 0.0)
    }

    /// The first covered column and row, and those just past the last.
    pub fn covered_box(&self) -> (UVec2, UVec2) {
        self.covered().fold((self.size, UVec2::ZERO), |(low, high), pixel| (low.min(pixel), high.max(pixel + 1)))
    }

    /// Checks that what is covered nearly fills the width or the height, is centred, and is not cut off.
    #[track_caller]
    pub fn assert_framed(&self, what: &str) {
        let (low, high) = self.covered_box();
        assert!(low.min_element() > 0 && high.cmplt(self.size).all(), "{what} is cut off: {low} to {high}");
        assert!(low.cmplt(high).all(), "{what} is not in the picture");
        let filled = (high - low).as_vec2() / self.size.as_vec2();
        assert!(filled.max_element() > 0.78, "{what} fills only {filled}");
        let middle = (low + high).as_vec2() / self.size.as_vec2() / 2.0;
        assert!((middle - 0.5).abs().max_element() < 0.12, "{what} is centred on {middle}");
    }
}
