//! The command line. The doc comments here are the text of `--help`.

mod baking;
mod normals;
mod picture;
mod values;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, value_parser};
use grainwork::glam::{DVec3, UVec2};
use grainwork::{Camera, MAX_PICTURE_SIDE, PoolKind, Projection, Settings};

pub use self::baking::{BakeOptions, FallbackOptions};
pub use self::normals::NormalOptions;
use self::picture::PictureOptions;
pub use self::values::crossover;
use self::values::{bytes, detail, input, named, point, seconds, switch};
use crate::demo::Demo;
use crate::failure::{Failure, Outcome};
use crate::input::Input;

const INPUT_HELP: &str =
    "A model (glTF, GLB, FBX, OBJ, PLY, STL), a .grain pack, a .toml scene, a folder of maps, or demo:NAME";
/// An option that requires a path must conflict with these too, or clap lets one of them stand in for it.
const FIXED_VIEW: [&str; 8] = ["frames", "moving", "walking", "on_foot", "moving_sun", "suite", "eye", "target"];
const DETAIL_HELP: &str = "Millions of triangles in a demo's sculpture, figure or tree, or of texels in its maps; all of the valley grows with it [default: 2; 0.25 for a figure, 0.1 for a tree]";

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
        #[arg(default_value = "valley", value_parser = Demo::named)]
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
    /// Bake a model or a scene into one .grain pack; needs no GPU
    Bake {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        /// The pack
        #[arg(short, long, value_name = "FILE.grain")]
        output: PathBuf,
        #[command(flatten)]
        baking: BakeOptions,
        #[command(flatten)]
        fallback: FallbackOptions,
    },
    /// Bake a normal map for a simple mesh from a detailed one; needs no GPU
    BakeNormals(NormalOptions),
    /// Say what is in an input; needs no GPU
    Info {
        #[arg(help = INPUT_HELP, value_parser = input())]
        input: Input,
        /// Print JSON
        #[arg(long)]
        json: bool,
        /// Read and check every page of a pack
        #[arg(long)]
        verify: bool,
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
    /// Walk forward and back over 4 units, at 1.4 units in 60 frames, and look from side to side
    #[arg(long, conflicts_with = "moving")]
    pub walking: bool,
    /// Walk straight on over a landscape, 1.7 above it and at 1.5 units in 60 frames, and look ahead and down
    #[arg(long, conflicts_with_all = ["moving", "walking"])]
    pub on_foot: bool,
    /// Turn the sun a little about Y in every frame
    #[arg(long)]
    pub moving_sun: bool,
    /// Follow the [[keys]] of a TOML file in real time, and also report the 99th percentile and the worst frame
    #[arg(long, value_name = "FILE.toml", group = "route", conflicts_with_all = FIXED_VIEW)]
    pub path: Option<PathBuf>,
    /// The same along a built-in path: a low circle over the input or an arc over its landscape, in ten seconds
    #[arg(long, group = "route", conflicts_with_all = FIXED_VIEW)]
    pub flight: bool,
    /// Frames a second along a path
    #[arg(long, value_name = "N", default_value_t = 60, requires = "route", conflicts_with_all = FIXED_VIEW, value_parser = value_parser!(u32).range(1..=1000))]
    pub rate: u32,
    /// Announce each cut of the path half a second ahead
    #[arg(long, requires = "path", conflicts_with = "flight", conflicts_with_all = FIXED_VIEW)]
    pub announce: bool,
    /// Run the standard workloads, on grids of 23 x 23 and 1000 x 1000 copies, at 3840x2160, without lights,
    /// decals, paint, shadows, ambient occlusion and anti-aliasing
    #[arg(long, conflicts_with_all = ["moving", "walking", "on_foot", "moving_sun", "aa", "grid", "paint", "eye", "target", "ortho", "camera"])]
    pub suite: bool,
}

// The options of every command that draws. One that is left out keeps what the input says.
#[derive(Args, Clone)]
pub struct DrawOptions {
    /// Place N x N copies, each scaled to a longest side of 1, one unit apart around the origin
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..), help_heading = "Scene")]
    pub grid: Option<u32>,
    /// Load the input N times, as if it were N different ones, and give the grid's copies each in turn
    #[arg(long, value_name = "N", requires = "grid", conflicts_with = "camera", value_parser = value_parser!(u32).range(1..=4096), help_heading = "Scene")]
    pub distinct: Option<u32>,
    /// Leave out the input's own lights
    #[arg(long, help_heading = "Scene")]
    pub no_lights: bool,
    /// Leave out the input's decals
    #[arg(long, help_heading = "Scene")]
    pub no_decals: bool,
    /// Leave out the input's own paint
    #[arg(long, help_heading = "Scene")]
    pub no_paint: bool,
    /// A paint file over the input's instances, to which the viewer's brush saves
    #[arg(long, value_name = "FILE", help_heading = "Scene")]
    pub paint: Option<PathBuf>,
    /// The moment of the animation, of the wind and in the lives of decals; the viewer's clock runs on from there
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_hyphen_values = true, value_parser = seconds, help_heading = "Scene")]
    pub time: f64,
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub picture: PictureOptions,
    #[command(flatten)]
    pub streaming: StreamingOptions,
    #[command(flatten)]
    pub baking: BakeOptions,
    /// A GPU's index, or a part of its name, as `devices` lists them
    #[arg(long, value_name = "NAME|INDEX", help_heading = "Device")]
    pub device: Option<String>,
    /// Run under the Vulkan validation layer, and fail on any message
    #[arg(long, help_heading = "Device")]
    pub validate: bool,
    /// Write the last frame's figures as JSON
    #[arg(long, value_name = "FILE.json", help_heading = "Device")]
    pub stats: Option<PathBuf>,
    /// Have RenderDoc capture this frame, counted from 1; the command must run under it
    #[arg(long, value_name = "FRAME", value_parser = value_parser!(u32).range(1..=1_000_000), help_heading = "Profiling")]
    pub capture: Option<u32>,
    /// Write a Chrome trace of the CPU's work on frames and streaming
    #[arg(long, value_name = "FILE.json", help_heading = "Profiling")]
    pub trace: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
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
#[command(next_help_heading = "Streaming")]
pub struct StreamingOptions {
    /// The most device memory for geometry [default: an eighth of the device's, up to 2GiB]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub geometry_pool: Option<u64>,
    /// The same for textures, of all formats together
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub texture_pool: Option<u64>,
    /// The same for shadow pages; a view that needs more has coarser shadows [default: 512]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub shadow_pool: Option<u64>,
    /// What the pages of runtime textures keep of the texture pools [default: 248]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub runtime_pool: Option<u64>,
    /// The most pages of runtime textures that a frame draws, 1 to 1024 [default: 64]
    #[arg(long, value_name = "N")]
    pub runtime_pages: Option<u32>,
    /// How many of those a frame spends on drawing pages in use again, oldest first [default: 0]
    #[arg(long, value_name = "N")]
    pub runtime_refresh: Option<u32>,
    /// Read landscapes from their runtime textures; `off` works their layers out for every pixel [default: on]
    #[arg(long, value_name = "STATE", ignore_case = true, value_parser = switch())]
    pub landscape_cache: Option<bool>,
    /// How pool memory is bound [default: fixed]
    #[arg(long, value_name = "KIND", ignore_case = true, value_parser = named(PoolKind::ALL, PoolKind::name))]
    pub pools: Option<PoolKind>,
    /// The most geometry, and the most texture, that reaches the pools in one frame [default: 64]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub upload_budget: Option<u64>,
    /// The share of a moving view's pixels that say which texture pages they need [default: 0.0625]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    pub feedback: Option<f32>,
    /// Do not load what a moving camera is about to see
    #[arg(long)]
    pub no_prefetch: bool,
    /// Load all geometry at the start, and stream none of it
    #[arg(long)]
    pub resident: bool,
    /// The same for textures
    #[arg(long)]
    pub resident_textures: bool,
}

impl Command {
    pub fn draw_options(&self) -> Option<&DrawOptions> {
        match self {
            Self::Demo { options, .. } | Self::View { options, .. } => Some(options),
            Self::Render { options, .. } | Self::Bench { options, .. } => Some(options),
            Self::Bake { .. } | Self::BakeNormals(_) | Self::Info { .. } | Self::Devices => None,
        }
    }
}

impl DrawOptions {
    /// Refuses values that are wrong whatever the input is.
    pub fn check(&self) -> Outcome {
        let mut widest = Settings::default();
        // A scene file may allow more pages to be refreshed than the default does.
        widest.runtime_pages = grainwork::MAX_RUNTIME_PAGES;
        self.applied_to(widest).check().map_err(Failure::usage)?;
        let mut camera = match (self.camera.eye, self.camera.target) {
            (Some(eye), Some(target)) => Camera::look_at(eye, target).map_err(Failure::usage)?,
            _ => Camera::default(),
        };
        camera.position = self.camera.eye.unwrap_or(camera.position);
        // The input's own camera may be orthographic, which allows a near plane at the eye.
        camera.projection = self.camera.projection().unwrap_or(Projection::Orthographic(1.0));
        camera.near = self.camera.near;
        camera.check().map_err(Failure::usage)
    }

    /// For the commands that draw whole frames, and no tiles.
    pub fn check_frame_size(&self) -> Outcome {
        self.picture.size.map_or(Ok(()), |size| check_frame_size(size).map_err(Failure::usage))
    }

    pub fn applied_to(&self, settings: Settings) -> Settings {
        let (mut settings, streaming) = (self.picture.applied_to(settings), &self.streaming);
        settings.geometry_pool = streaming.geometry_pool.or(settings.geometry_pool);
        settings.texture_pool = streaming.texture_pool.or(settings.texture_pool);
        settings.shadow_pool = streaming.shadow_pool.or(settings.shadow_pool);
        settings.runtime_pool = streaming.runtime_pool.unwrap_or(settings.runtime_pool);
        settings.runtime_pages = streaming.runtime_pages.unwrap_or(settings.runtime_pages);
        settings.runtime_refresh = streaming.runtime_refresh.unwrap_or(settings.runtime_refresh);
        settings.landscape_cache = streaming.landscape_cache.unwrap_or(settings.landscape_cache);
        settings.feedback = streaming.feedback.unwrap_or(settings.feedback);
        settings.pools = streaming.pools.unwrap_or(settings.pools);
        settings.upload_budget = streaming.upload_budget.unwrap_or(settings.upload_budget);
        settings.prefetch &= !streaming.no_prefetch;
        settings
    }
}

impl CameraOptions {
    pub fn projection(&self) -> Option<Projection> {
        self.ortho.map(Projection::Orthographic).or(self.fov.map(Projection::Perspective))
    }
}

/// Refuses a size that only tiles can reach.
pub fn check_frame_size(size: UVec2) -> Result<(), String> {
    if size.max_element() <= MAX_PICTURE_SIDE {
        return Ok(());
    }
    let UVec2 { x, y } = size;
    Err(format!(
        "each side of a frame must be at most {MAX_PICTURE_SIDE} pixels, not {x}x{y}; only `render` draws more"
    ))
}
