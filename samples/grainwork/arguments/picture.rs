//! The options that say what a picture looks like.

use std::path::PathBuf;

use clap::Args;
use grainwork::glam::{DVec3, UVec2};
use grainwork::{AntiAliasing, Crossover, Quality, RasterMode, Settings, Show, ToneMapper};

use super::values::{crossover, named, point, size};

#[derive(Args, Clone)]
#[command(next_help_heading = "Picture")]
pub struct PictureOptions {
    /// Pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<UVec2>,
    /// Set the error, the dicing rate, the render scale, the shadow texel, ambient occlusion, anisotropy and the material
    /// quality, but for those that are given
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = named(Quality::ALL, Quality::name))]
    pub quality: Option<Quality>,
    /// How much of their techniques materials use [default: high]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = named(Quality::ALL, Quality::name))]
    pub material_quality: Option<Quality>,
    /// The allowed geometric error; 0 draws the source triangles [default: 1]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub error: Option<f32>,
    /// How long the edges are into which displaced triangles are diced, 0.5 to 64 [default: 2]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub dicing_rate: Option<f32>,
    /// What the picture shows [default: lit]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = named(Show::ALL, Show::name))]
    pub show: Option<Show>,
    /// Draw the view's name and the meaning of its colours
    #[arg(long)]
    pub legend: bool,
    /// The direction toward the sun
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub sun: Option<DVec3>,
    /// The sun's diameter; shadows are softer under a larger one [default: 0.53]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pub sun_size: Option<f32>,
    /// Turn off shadows
    #[arg(long)]
    pub no_shadows: bool,
    /// How wide a shadow's texel is, 0.25 to 64 [default: 1]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub shadow_texel: Option<f32>,
    /// Do not dim the sky's light in corners and creases
    #[arg(long)]
    pub no_ambient_occlusion: bool,
    /// The distance over which the air takes two thirds of a surface's light; `inf` is no air [default: 20000]
    #[arg(long, value_name = "DISTANCE", allow_negative_numbers = true)]
    pub haze: Option<f32>,
    /// Light the scene with an equirectangular .hdr or .exr panorama, instead of the built-in sky and sun
    #[arg(long, value_name = "FILE")]
    pub sky: Option<PathBuf>,
    /// Turn that panorama about Y [default: 0]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    pub sky_rotation: Option<f32>,
    /// Scale the sky or the panorama, as light and as background [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    pub sky_intensity: Option<f32>,
    /// Take the base colour as the finished picture, for scans with their light baked in
    #[arg(long)]
    pub unlit: bool,
    /// How radiance becomes a displayed colour [default: neutral]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = named(ToneMapper::ALL, ToneMapper::name))]
    pub tone_mapper: Option<ToneMapper>,
    /// The most samples along a texture that is seen at a slant, 1 to 16 [default: its pages' border]
    #[arg(long, value_name = "N")]
    pub anisotropy: Option<u32>,
    /// Sample textures so many mips coarser [default: 0]
    #[arg(long, value_name = "LEVELS", allow_negative_numbers = true)]
    pub mip_bias: Option<f32>,
    /// Brighten the lit picture [default: 0]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true)]
    pub exposure: Option<f32>,
    /// Anti-aliasing; `none` takes one sample at each pixel's centre [default: taa]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = named(AntiAliasing::ALL, AntiAliasing::name))]
    pub aa: Option<AntiAliasing>,
    /// How many frames an anti-aliased still is the mean of, 1 to 1024 [default: 16]
    #[arg(long, value_name = "N")]
    pub samples: Option<u32>,
    /// Draw the lit picture at this share of its width and height, 0.25 to 1, and enlarge it [default: 1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    pub render_scale: Option<f32>,
    /// Do not hide the bands in the lit picture's bytes with noise
    #[arg(long)]
    pub no_dither: bool,
    /// Draw a still with a longer side than this in tiles, 64 to 16384 [default: 4096]
    #[arg(long, value_name = "PIXELS")]
    pub tile: Option<u32>,
    /// The diameter of points, 1 to 16 [default: 2]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub point_size: Option<f32>,
    /// The width of lines, 1 to 16 [default: 1]
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    pub line_width: Option<f32>,
    /// `auto` mixes all raster paths and `compute` the two compute paths; the others force one [default: auto]
    #[arg(long, value_name = "MODE", ignore_case = true, value_parser = named(RasterMode::ALL, RasterMode::name))]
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

impl PictureOptions {
    pub(super) fn applied_to(&self, mut settings: Settings) -> Settings {
        if let Some(quality) = self.quality {
            settings.set_quality(quality);
        }
        settings.material_quality = self.material_quality.unwrap_or(settings.material_quality);
        settings.size = self.size.unwrap_or(settings.size);
        settings.error = self.error.unwrap_or(settings.error);
        settings.dicing_rate = self.dicing_rate.unwrap_or(settings.dicing_rate);
        settings.show = self.show.unwrap_or(settings.show);
        settings.legend |= self.legend;
        settings.sun_direction = self.sun.map_or(settings.sun_direction, |sun| sun.as_vec3());
        settings.shadows &= !self.no_shadows;
        settings.ambient_occlusion &= !self.no_ambient_occlusion;
        settings.dither &= !self.no_dither;
        settings.sun_size = self.sun_size.unwrap_or(settings.sun_size);
        settings.shadow_texel = self.shadow_texel.unwrap_or(settings.shadow_texel);
        settings.haze_distance = self.haze.unwrap_or(settings.haze_distance);
        settings.anti_aliasing = self.aa.unwrap_or(settings.anti_aliasing);
        settings.still_samples = self.samples.unwrap_or(settings.still_samples);
        settings.render_scale = self.render_scale.unwrap_or(settings.render_scale);
        settings.tile_side = self.tile.unwrap_or(settings.tile_side);
        settings.point_size = self.point_size.unwrap_or(settings.point_size);
        settings.line_width = self.line_width.unwrap_or(settings.line_width);
        settings.sky_rotation = self.sky_rotation.unwrap_or(settings.sky_rotation);
        settings.sky_intensity = self.sky_intensity.unwrap_or(settings.sky_intensity);
        settings.unlit |= self.unlit;
        settings.tone_mapper = self.tone_mapper.unwrap_or(settings.tone_mapper);
        settings.anisotropy = self.anisotropy.unwrap_or(settings.anisotropy);
        settings.mip_bias = self.mip_bias.unwrap_or(settings.mip_bias);
        settings.exposure = self.exposure.unwrap_or(settings.exposure);
        settings.raster = self.raster.unwrap_or(settings.raster);
        settings.crossover = self.crossover.or(settings.crossover);
        settings.occlusion &= !self.no_occlusion;
        settings.list_limit = self.list_limit.unwrap_or(settings.list_limit);
        settings
    }
}
