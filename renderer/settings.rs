//! What a frame should look like, and how it is drawn.

use std::fmt;

use glam::{UVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::named_enum::named_enum;
use crate::{Error, Result};

/// The longest side of a picture, in pixels. A device with small storage buffers allows fewer pixels.
pub const MAX_PICTURE_SIDE: u32 = 16384;

/// The same for [`Renderer::render_picture`](crate::Renderer::render_picture), which draws a large picture in tiles.
pub const MAX_STILL_SIDE: u32 = 65536;

/// Of a picture in tiles, which has to fit the CPU's memory.
const MOST_PIXELS: u64 = 1 << 30;

/// The most that [`Settings::runtime_pages`] may be.
pub const MAX_RUNTIME_PAGES: u32 = 1024;

/// Everything about a frame but the scene and the camera. Any of it may change from frame to frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// The picture's width and height in pixels.
    pub size: UVec2,
    /// How the picture's pixels are stored.
    pub format: PixelFormat,
    /// The allowed geometric error in pixels. Zero draws the source triangles.
    pub error: f32,
    /// About how long the edges are into which [displaced](crate::Displacement) triangles are diced, 0.5 to 64 pixels.
    pub dicing_rate: f32,
    /// Which rasterisers may be used.
    pub raster: RasterMode,
    /// Where one rasteriser takes over from another. `None` calibrates it on first need.
    pub crossover: Option<Crossover>,
    /// Whether hidden geometry is culled. This changes the time, never the picture.
    pub occlusion: bool,
    /// The most entries that any GPU list may grow to. A frame that needs more is drawn coarser.
    /// There is always room for every instance's roots.
    pub list_limit: u32,
    /// What the picture shows.
    pub show: Show,
    /// Whether the view's name and the meaning of its colours are drawn. [`Show::Overview`] always has them.
    pub legend: bool,
    /// The direction toward the sun, of any length above zero.
    pub sun_direction: Vec3,
    /// The sun's linear colour times its brightness. A white surface that faces a sun of 1 has radiance 1.
    pub sun_color: Vec3,
    /// The sun's diameter in degrees, above zero and up to 90. Shadows are softer under a larger one.
    pub sun_size: f32,
    /// Whether the sun and the lights cast shadows.
    pub shadows: bool,
    /// How many times as wide as a pixel a shadow's texel is, 1/4 to 64.
    pub shadow_texel: f32,
    /// The most bytes of device memory for this view's shadow pages. `None` allows 512 MiB. The pool grows as pages are
    /// needed, and a view that needs more has coarser shadows.
    pub shadow_pool: Option<u64>,
    /// Whether the sky's light is dimmed in the corners and creases that the picture shows.
    pub ambient_occlusion: bool,
    /// Under the built-in sky, the distance over which the air takes about two thirds of a surface's light and puts its
    /// own in its place. Infinity means no air.
    pub haze_distance: f32,
    /// How the lit picture's edges are smoothed.
    pub anti_aliasing: AntiAliasing,
    /// With anti-aliasing, how many frames a settled picture is the mean of, 1 to 1024.
    pub still_samples: u32,
    /// The lit picture is drawn at this share of its width and height, 1/4 to 1, and then enlarged. Outputs other than
    /// colour, and a host's occluder, have the [size that is drawn](Self::drawn_size).
    pub render_scale: f32,
    /// Whether noise of less than one step hides the bands in the lit picture's bytes.
    pub dither: bool,
    /// The longest side that [`Renderer::render_picture`](crate::Renderer::render_picture) draws at once, 64 to
    /// [`MAX_PICTURE_SIDE`]. It draws a larger picture in tiles.
    pub tile_side: u32,
    /// The diameter of points in pixels, 1 to 16.
    pub point_size: f32,
    /// The same for the width of lines.
    pub line_width: f32,
    /// Scales the sky, both as light and as background.
    pub sky_intensity: f32,
    /// Turns a panorama about Y, in degrees.
    pub sky_rotation: f32,
    /// Brightens the lit picture, in stops.
    pub exposure: f32,
    /// How radiance becomes the bytes of the lit picture.
    pub tone_mapper: ToneMapper,
    /// Whether every material is drawn as if it were [unlit](crate::Material::unlit), as suits a scan.
    pub unlit: bool,
    /// How much of their techniques materials use. Medium halves the steps of parallax and the distances at which it and
    /// detail fade, and leaves out the weakest triplanar axis. Low halves those again, and relief casts no shadow.
    pub material_quality: Quality,
    /// The most samples along a texture that is seen at a slant, 1 to 16. Its pages' border limits that too.
    pub anisotropy: u32,
    /// Added to the mip level at which textures are sampled, -16 to 16.
    pub mip_bias: f32,
    /// The share of pixels that say in each frame which texture pages they need, 1/256 to 1. It is rounded to one pixel in
    /// a square. All of them do after a cut, and when the view comes to rest.
    pub feedback: f32,
    /// The most bytes of device memory for geometry pages. `None` takes an eighth of what the device offers, up to
    /// 2 GiB. A view that needs more is drawn coarser. The pool is never larger than the scene could fill.
    pub geometry_pool: Option<u64>,
    /// The same for texture pages, of all formats together. A view that needs more gets coarser mips.
    pub texture_pool: Option<u64>,
    /// How the pools' memory is bound.
    pub pools: PoolKind,
    /// The most bytes of geometry pages, and of texture pages, that reach the pools in one frame. At least one page does.
    pub upload_budget: u64,
    /// Whether spare room in the pool is filled with what a moving camera is about to see.
    pub prefetch: bool,
    /// Whether landscapes are read from their runtime textures. Otherwise their layers are worked out for every pixel, as
    /// they always are on slopes above 45 degrees.
    pub landscape_cache: bool,
    /// The most pages of runtime textures that a frame draws, 1 to 1024.
    pub runtime_pages: u32,
    /// How many of those a frame spends on drawing pages in use again although nothing has changed, oldest first.
    pub runtime_refresh: u32,
    /// The bytes of the texture pools that the pages of runtime textures keep. Only pages in view go beyond.
    pub runtime_pool: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: UVec2::new(1280, 720),
            format: PixelFormat::Rgba8,
            error: 1.0,
            dicing_rate: 2.0,
            raster: RasterMode::Auto,
            crossover: None,
            occlusion: true,
            list_limit: u32::MAX,
            show: Show::Lit,
            legend: false,
            sun_direction: Vec3::new(-0.55, 0.65, 0.52),
            sun_color: Vec3::new(1.0, 0.93, 0.82),
            sun_size: 0.53,
            shadows: true,
            shadow_texel: 1.0,
            shadow_pool: None,
            ambient_occlusion: true,
            haze_distance: 20_000.0,
            anti_aliasing: AntiAliasing::Temporal,
            still_samples: 16,
            render_scale: 1.0,
            dither: true,
            tile_side: 4096,
            point_size: 2.0,
            line_width: 1.0,
            sky_intensity: 1.0,
            sky_rotation: 0.0,
            exposure: 0.0,
            tone_mapper: ToneMapper::Neutral,
            unlit: false,
            material_quality: Quality::High,
            anisotropy: 16,
            mip_bias: 0.0,
            feedback: 1.0 / 16.0,
            geometry_pool: None,
            texture_pool: None,
            pools: PoolKind::Fixed,
            upload_budget: 64 << 20,
            prefetch: true,
            landscape_cache: true,
            runtime_pages: 64,
            runtime_refresh: 0,
            runtime_pool: 248 << 20,
        }
    }
}

impl Settings {
    /// Sets all that trades the picture for time.
    pub fn set_quality(&mut self, quality: Quality) {
        (self.error, self.render_scale, self.shadow_texel, self.ambient_occlusion, self.anisotropy) = match quality {
            Quality::Low => (2.0, 0.5, 2.0, false, 2),
            Quality::Medium => (1.5, 0.75, 1.5, true, 4),
            Quality::High => (1.0, 1.0, 1.0, true, 16),
        };
        (self.material_quality, self.dicing_rate) = (quality, 2.0 * self.error);
    }

    /// The size after the [render scale](Self::render_scale), which only the lit picture has.
    pub fn drawn_size(&self) -> UVec2 {
        let scale = if self.show == Show::Lit { self.render_scale } else { 1.0 };
        (self.size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)
    }

    /// Checks that every value is in range, as each frame does.
    pub fn check(&self) -> Result<()> {
        let require = |holds: bool, message: fmt::Arguments| -> Result<()> {
            if holds { Ok(()) } else { Err(Error::InvalidArgument(message.to_string())) }
        };
        let is_amount = |value: f32| value.is_finite() && value >= 0.0;
        let Self { size, error, sun_direction, sun_color, sky_intensity, exposure, .. } = *self;
        require(
            size.min_element() >= 1 && size.max_element() <= MAX_STILL_SIDE,
            format_args!("each side of a picture must be 1 to {MAX_STILL_SIDE} pixels, not {}x{}", size.x, size.y),
        )?;
        let pixels = size.as_u64vec2().element_product();
        require(pixels <= MOST_PIXELS, format_args!("a picture has at most {MOST_PIXELS} pixels, not {pixels}"))?;
        require(is_amount(error), format_args!("the error must be zero or more pixels, not {error}"))?;
        require(
            sun_direction.try_normalize().is_some(),
            format_args!("the sun's direction must be finite and not zero or nearly so, not {sun_direction}"),
        )?;
        require(
            sun_color.to_array().into_iter().all(is_amount),
            format_args!("the sun's colour must be zero or more, not {sun_color}"),
        )?;
        require(
            is_amount(sky_intensity),
            format_args!("the sky's intensity must be zero or more, not {sky_intensity}"),
        )?;
        require(exposure.abs() <= 64.0, format_args!("the exposure must be -64 to 64 stops, not {exposure}"))?;
        let Self { sky_rotation, anisotropy, mip_bias, feedback, .. } = *self;
        require(sky_rotation.is_finite(), format_args!("the sky's rotation must be finite, not {sky_rotation}"))?;
        require((1..=16).contains(&anisotropy), format_args!("the anisotropy must be 1 to 16, not {anisotropy}"))?;
        require(mip_bias.abs() <= 16.0, format_args!("the mip bias must be -16 to 16, not {mip_bias}"))?;
        require(
            (0.0039..=1.0).contains(&feedback),
            format_args!("the share of pixels that give feedback must be 0.0039 (1/256) to 1, not {feedback}"),
        )?;
        for (name, value, [least, most]) in [
            ("dicing rate", self.dicing_rate, [0.5, 64.0]),
            ("shadow texel", self.shadow_texel, [0.25, 64.0]),
            ("number of samples", self.still_samples as f32, [1.0, 1024.0]),
            ("number of runtime pages in a frame", self.runtime_pages as f32, [1.0, MAX_RUNTIME_PAGES as f32]),
            ("number of runtime pages to refresh", self.runtime_refresh as f32, [0.0, self.runtime_pages as f32]),
            ("render scale", self.render_scale, [0.25, 1.0]),
            ("tile side", self.tile_side as f32, [64.0, MAX_PICTURE_SIDE as f32]),
            ("point size", self.point_size, [1.0, 16.0]),
            ("line width", self.line_width, [1.0, 16.0]),
        ] {
            require(
                (least..=most).contains(&value),
                format_args!("the {name} must be {least} to {most}, not {value}"),
            )?;
        }
        let Self { sun_size, haze_distance, .. } = *self;
        require(
            sun_size > 0.0 && sun_size <= 90.0,
            format_args!("the sun's size must be above zero and at most 90 degrees, not {sun_size}"),
        )?;
        require(haze_distance >= 1e-20, format_args!("the haze distance must be above zero, not {haze_distance}"))?;
        require(
            self.crossover.is_none_or(|crossover| crossover.tiled >= 0.0 && crossover.hardware >= 0.0),
            format_args!("a crossover must be zero or more pixels"),
        )
    }
}

/// How a picture's pixels are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum PixelFormat {
    /// Four bytes, ready for a display or a PNG. The lit view is tone mapped and sRGB.
    Rgba8,
    /// Four linear floats. The lit view is not tone mapped, and the depth view holds distances.
    Rgba32Float,
    /// The same in half floats, as engines mostly have it.
    Rgba16Float,
}

/// The edge lengths, in pixels, at which clusters leave the rasteriser for small triangles.
///
/// A cluster goes by the longest that one of its edges can be on screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossover {
    /// Longer edges take the tiled path. Values above 64, the most that the small path can hold, act as 64.
    pub tiled: f32,
    /// Longer edges take a hardware path instead of either compute path. Infinity means never.
    pub hardware: f32,
}

impl Crossover {
    /// A crossover set by hand, or kept from an earlier calibration.
    pub fn new(tiled: f32, hardware: f32) -> Self {
        Self { tiled, hardware }
    }
}

named_enum! {
    /// Which rasterisers a frame may use.
    RasterMode {
        /// Each cluster takes the fastest path for its size.
        Auto = "auto",
        /// Both compute paths, and no hardware path.
        Compute = "compute",
        /// Tiled compute alone.
        Tiled = "tiled",
        /// Mesh shaders alone. The device must have them.
        Mesh = "mesh",
        /// Indirect draws alone.
        Indirect = "indirect",
    }
}

named_enum! {
    /// What a picture shows. In every view but `Lit` and `Overview`, alpha is 0 where nothing was hit.
    Show {
        /// The finished picture.
        Lit = "lit",
        /// The material's base colour, with its map and the vertex colour.
        BaseColor = "base-color",
        /// The world-space shading normal, as `n / 2 + 0.5`.
        Normal = "normal",
        /// The distance along the view axis: as it is in floats, and as a grey ramp in bytes.
        Depth = "depth",
        /// The fractional part of the first UV set, in red and green.
        Uv = "uv",
        /// A colour for each cluster, the same in every frame.
        Clusters = "clusters",
        /// A colour for each triangle.
        Triangles = "triangles",
        /// How many pixels each triangle covers.
        Density = "density",
        /// A colour for each instance.
        Instances = "instances",
        /// The level of detail, from 0 for source triangles.
        Lod = "lod",
        /// The rasteriser that drew each pixel.
        Raster = "raster",
        /// How often each pixel was written.
        Overdraw = "overdraw",
        /// Where streaming has yet to bring the detail that was asked for, and how much of it is missing.
        Residency = "residency",
        /// The perceptual roughness, as a grey that is not sRGB.
        Roughness = "roughness",
        /// The same for metal.
        Metallic = "metallic",
        /// The same for the share of the sky's light that the occlusion map lets through.
        Occlusion = "occlusion",
        /// The base colour under the edges of the texture pages in use, which have the colour of their mip.
        Pages = "pages",
        /// The finest mip that is sampled of each material's first map.
        Mip = "mip",
        /// Where a texture is coarser than was asked for, and by how much.
        TextureResidency = "texture-residency",
        /// How many texels of that mip, or of a landscape's runtime texture, lie along a unit of the world.
        TexelDensity = "texel-density",
        /// The share of the sun's light that arrives, as a grey that is not sRGB.
        Shadow = "shadow",
        /// The sun's shadow pages: green where they came from the cache, and red where this frame drew them.
        ShadowPages = "shadow-pages",
        /// The share of the sky's light that ambient occlusion lets through, as a grey that is not sRGB.
        AmbientOcclusion = "ambient-occlusion",
        /// How many lights each tile of the picture has to consider.
        Lights = "lights",
        /// The samples of textures that a pixel's material and decals took. A picture of floats holds their number.
        Cost = "cost",
        /// The texture pools themselves, in place of the scene.
        Pools = "pools",
        /// Nine of the views side by side, with legends.
        Overview = "overview",
    }
}

named_enum! {
    /// How the lit picture's edges are smoothed.
    AntiAliasing {
        /// Each frame samples another place in its pixels, and is blended with those before it.
        Temporal = "taa",
        /// One sample at each pixel's centre, as suits a host that has its own anti-aliasing.
        None = "none",
    }
}

named_enum! {
    /// A choice of settings, for [`Settings::set_quality`].
    Quality {
        /// For integrated GPUs.
        Low = "low",
        /// For older ones of their own.
        Medium = "medium",
        /// The defaults.
        High = "high",
    }
}

named_enum! {
    /// How radiance is brought into the range of a display.
    ToneMapper {
        /// Khronos PBR Neutral: base colours come through unchanged, and highlights roll off to white.
        Neutral = "neutral",
        /// A film's look, with a long shoulder over which bright colours fade to white.
        Filmic = "filmic",
    }
}

named_enum! {
    /// How the memory of a streaming pool is bound.
    PoolKind {
        /// All at once. A change of budget copies the pool.
        Fixed = "fixed",
        /// In large blocks as the pool fills, which are returned when the budget shrinks. On a device without sparse
        /// residency, this is the same as `Fixed`.
        Sparse = "sparse",
    }
}
