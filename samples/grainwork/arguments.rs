//! The command line. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, value_parser};
use grainwork::glam::{DVec3, UVec2};
use grainwork::{Camera, Crossover, DeviceSettings, Projection, RasterMode, Settings, Show};

use crate::demo::Demo;
use crate::failure::{Failure, Outcome};
use crate::input::Input;

const INPUT_HELP: &str = "A model (glTF, GLB, OBJ, PLY, STL), a .toml scene, or demo:NAME";
const DETAIL_HELP: &str = "Millions of triangles in a demo's sculpture [default: 2]";

/// Draws scenes of billions of triangles at a cost set by the pixels on screen
#[derive(Parser)]
#[command(name = "grainwork", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show a built-in scene: in a window, or as a picture with -o or without a display
    Demo {
        /// Which one
        #[arg(default_value = "statues", value_parser = Demo::named)]
        name: Demo,
        /// Write a .png or .exr picture instead of opening a window
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
        /// Print the demos' names, one a line
        #[arg(long)]
        list: bool,
        #[command(flatten)]
        options: DrawOptions,
    },
    /// Open the interactive viewer
    View {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        #[command(flatten)]
        options: DrawOptions,
    },
    /// Write one picture
    Render {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        /// A .png, or an .exr for linear floats
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        options: DrawOptions,
    },
    /// Measure median frame times, after warming up
    Bench {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        #[command(flatten)]
        bench: BenchOptions,
        #[command(flatten)]
        options: DrawOptions,
    },
    /// Say what is in an input; needs no GPU
    Info {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[arg(long, value_name = "MILLIONS", help = DETAIL_HELP, value_parser = detail)]
        detail: Option<f64>,
    },
    /// List each GPU, what it offers, and what it lacks if it cannot be used
    Devices,
}

#[derive(Args)]
pub struct BenchOptions {
    /// How many frames to measure
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub frames: u32,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Slide and turn the camera a little in every frame
    #[arg(long)]
    pub moving: bool,
    /// Run the standard workloads, on grids of 23 x 23 and 1000 x 1000 copies, at 3840x2160
    #[arg(long, conflicts_with_all = ["moving", "grid", "eye", "target", "ortho", "camera"])]
    pub suite: bool,
}

// The options of every command that draws. One that is left out keeps what the input says.
#[derive(Args, Clone)]
pub struct DrawOptions {
    /// Place N x N copies, each scaled to a longest side of 1, one unit apart around the origin
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Scene")]
    pub grid: Option<u32>,
    #[arg(long, value_name = "MILLIONS", help = DETAIL_HELP, value_parser = detail, help_heading = "Scene")]
    pub detail: Option<f64>,
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub picture: PictureOptions,
    /// A GPU's index, or a part of its name, as `devices` lists them
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Device")]
    pub device: Option<String>,
    /// Run under the Vulkan validation layer, and fail on any message
    #[arg(long, help_heading = "Device")]
    pub validate: bool,
    /// Write the last frame's figures as JSON
    #[arg(long, value_name = "FILE.json", help_heading = "Device")]
    pub stats: Option<PathBuf>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Camera (without these: the input's own, or one that frames it)")]
pub struct CameraOptions {
    /// Where the camera is, in the input's units, with Y up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub eye: Option<DVec3>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub target: Option<DVec3>,
    /// The vertical angle of view
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pub fov: Option<f64>,
    /// An orthographic view that wide
    #[arg(long, value_name = "WIDTH", allow_negative_numbers = true, conflicts_with = "fov")]
    pub ortho: Option<f64>,
    /// The distance of the near plane [default: one that suits the scene]
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    pub near: Option<f64>,
    /// Which of the input's cameras, counted from 0
    #[arg(long, value_name = "INDEX", conflicts_with = "grid")]
    pub camera: Option<usize>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// Pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// The allowed geometric error; 0 draws the source triangles [default: 1]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub error: Option<f32>,
    /// What the picture shows [default: lit]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = show())]
    pub show: Option<Show>,
    /// Draw the view's name and the meaning of its colours
    #[arg(long)]
    pub legend: bool,
    /// The direction toward the sun
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub sun: Option<DVec3>,
    /// Brighten the lit picture [default: 0]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true)]
    pub exposure: Option<f32>,
    /// `auto` mixes all raster paths and `compute` the two compute paths; the others force one [default: auto]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = raster())]
    pub raster: Option<RasterMode>,
    /// Edge lengths in pixels above which clusters take the tiled and the hardware path; `inf` is never
    /// [default: calibrated]
    #[arg(long, value_name = "TILED,HARDWARE", allow_hyphen_values = true, value_parser = crossover)]
    pub crossover: Option<Crossover>,
    /// Turn off occlusion culling
    #[arg(long)]
    pub no_occlusion: bool,
    /// The most entries in any GPU list; a frame that needs more is drawn coarser
    #[arg(long, value_name = "ENTRIES")]
    pub list_limit: Option<u32>,
}

impl DrawOptions {
    /// Refuses values that are wrong whatever the input is.
    pub fn check(&self) -> Outcome {
        self.picture.applied_to(Settings::default()).check().map_err(Failure::usage)?;
        let mut camera = match (self.camera.eye, self.camera.target) {
            (Some(eye), Some(target)) => Camera::look_at(eye, target).map_err(Failure::usage)?,
            _ => Camera::default(),
        };
        camera.projection = self.camera.projection().unwrap_or(camera.projection);
        camera.near = self.camera.near;
        camera.check().map_err(Failure::usage)
    }

    pub fn device_settings(&self) -> DeviceSettings {
        let mut settings = DeviceSettings::default();
        settings.device = self.device.clone();
        settings.validate = self.validate;
        settings
    }
}

impl CameraOptions {
    pub fn projection(&self) -> Option<Projection> {
        self.ortho.map(Projection::Orthographic).or(self.fov.map(Projection::Perspective))
    }
}

impl PictureOptions {
    pub fn applied_to(&self, mut settings: Settings) -> Settings {
        settings.size = self.size.unwrap_or(settings.size);
        settings.error = self.error.unwrap_or(settings.error);
        settings.show = self.show.unwrap_or(settings.show);
        settings.legend |= self.legend;
        settings.sun_direction = self.sun.map_or(settings.sun_direction, |sun| sun.as_vec3());
        settings.exposure = self.exposure.unwrap_or(settings.exposure);
        settings.raster = self.raster.unwrap_or(settings.raster);
        settings.crossover = self.crossover.or(settings.crossover);
        settings.occlusion &= !self.no_occlusion;
        settings.list_limit = self.list_limit.unwrap_or(settings.list_limit);
        settings
    }
}

fn input() -> impl TypedValueParser<Value = Input> {
    PathBufValueParser::new().try_map(Input::named)
}

fn show() -> impl TypedValueParser<Value = Show> {
    PossibleValuesParser::new(Show::ALL.iter().map(|show| show.name())).try_map(|name| name.parse::<Show>())
}

fn raster() -> impl TypedValueParser<Value = RasterMode> {
    PossibleValuesParser::new(RasterMode::ALL.iter().map(|mode| mode.name())).try_map(|name| name.parse::<RasterMode>())
}

/// Exactly `N` numbers with one of `separators` between them.
fn numbers<T: std::str::FromStr, const N: usize>(text: &str, separators: &[char]) -> Option<[T; N]> {
    let numbers: Option<Vec<T>> = text.split(separators).map(|part| part.trim().parse().ok()).collect();
    numbers?.try_into().ok()
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let point = numbers(text, &[',']).map(DVec3::from_array).filter(|point| point.is_finite());
    point.ok_or("expected three finite numbers, such as -1,0.5,2")
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    numbers(text, &['x', 'X']).map(UVec2::from_array).ok_or("expected a width and a height, such as 1920x1080")
}

/// Also the form in which a calibrated crossover is kept.
pub fn crossover(text: &str) -> Result<Crossover, &'static str> {
    match numbers(text, &[',']) {
        Some([tiled, hardware]) if tiled >= 0.0 && hardware >= 0.0 => Ok(Crossover::new(tiled, hardware)),
        _ => Err("expected two lengths of zero or more pixels, such as 16,32 or 16,inf"),
    }
}

fn detail(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|millions| (0.001..=100.0).contains(millions)).ok_or("expected 0.001 to 100")
}
