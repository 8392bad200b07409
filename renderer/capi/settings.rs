//! Settings and budgets.

use glam::UVec2;

use super::error::{call, gw_error, gw_result};
use super::input::{Out, choice, index_of, or, sized};
use crate::{AntiAliasing, Crossover, PixelFormat, PoolKind, Quality, RasterMode, Result, Settings, Show, ToneMapper};

const FORMATS: [PixelFormat; 3] = [PixelFormat::Rgba8, PixelFormat::Rgba32Float, PixelFormat::Rgba16Float];
/// The default comes first.
const QUALITIES: [Quality; 3] = [Quality::High, Quality::Medium, Quality::Low];

/// How colour is stored. Bytes are tone mapped and sRGB; floats are linear, and exposed but not tone mapped.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_format {
    GW_FORMAT_RGBA8,
    GW_FORMAT_RGBA32_FLOAT,
    GW_FORMAT_RGBA16_FLOAT,
}

/// What a picture shows. docs/reference/command.md explains each.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_show {
    GW_SHOW_LIT,
    GW_SHOW_BASE_COLOR,
    GW_SHOW_NORMAL,
    GW_SHOW_DEPTH,
    GW_SHOW_UV,
    GW_SHOW_CLUSTERS,
    GW_SHOW_TRIANGLES,
    GW_SHOW_DENSITY,
    GW_SHOW_INSTANCES,
    GW_SHOW_LOD,
    GW_SHOW_RASTER,
    GW_SHOW_OVERDRAW,
    GW_SHOW_RESIDENCY,
    GW_SHOW_ROUGHNESS,
    GW_SHOW_METALLIC,
    GW_SHOW_OCCLUSION,
    GW_SHOW_PAGES,
    GW_SHOW_MIP,
    GW_SHOW_TEXTURE_RESIDENCY,
    GW_SHOW_TEXEL_DENSITY,
    GW_SHOW_SHADOW,
    GW_SHOW_SHADOW_PAGES,
    GW_SHOW_AMBIENT_OCCLUSION,
    GW_SHOW_LIGHTS,
    GW_SHOW_COST,
    GW_SHOW_POOLS,
    GW_SHOW_OVERVIEW,
}

/// Which rasterisers a frame may use.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_raster {
    GW_RASTER_AUTO,
    GW_RASTER_COMPUTE,
    GW_RASTER_TILED,
    GW_RASTER_MESH,
    GW_RASTER_INDIRECT,
}

/// Khronos PBR Neutral, or AgX.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_tone_mapper {
    GW_TONE_MAPPER_NEUTRAL,
    GW_TONE_MAPPER_FILMIC,
}

/// How the pools' memory is bound.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_pools {
    GW_POOLS_FIXED,
    GW_POOLS_SPARSE,
}

/// How the lit picture's edges are smoothed. A host that has its own anti-aliasing wants none.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_anti_aliasing {
    GW_ANTI_ALIASING_TAA,
    GW_ANTI_ALIASING_NONE,
}

/// That of materials, or a preset for gw_settings_set_quality. High is the defaults.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_quality {
    GW_QUALITY_HIGH,
    GW_QUALITY_MEDIUM,
    GW_QUALITY_LOW,
}

/// Everything about a view but its camera. Any of it may change from frame to frame.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_settings {
    pub size: u32,
    /// Takes the size, the error, the sun's colour and the sky's intensity as they are, also where they are zero.
    pub literal: bool,
    /// Draws the name of what is shown, and the meaning of its colours.
    pub legend: bool,
    /// Takes every base colour as the finished colour, as suits a scan.
    pub unlit: bool,
    /// Turns off occlusion culling.
    pub no_occlusion: bool,
    pub no_shadows: bool,
    pub no_ambient_occlusion: bool,
    pub no_dither: bool,
    /// In pixels; 1280 x 720 if both are zero.
    pub width: u32,
    pub height: u32,
    /// A gw_format, a gw_show, a gw_raster and a gw_tone_mapper.
    pub format: u32,
    pub show: u32,
    pub raster: u32,
    pub tone_mapper: u32,
    /// A gw_anti_aliasing.
    pub anti_aliasing: u32,
    /// With anti-aliasing, how many frames a settled picture is the mean of, up to 1024; 16 by default.
    pub still_samples: u32,
    /// The lit picture is drawn at this share of its width and height, 1/4 to 1, and then enlarged. Outputs other than
    /// colour, and the occluder, have the size that is drawn, rounded to the nearest pixel.
    pub render_scale: f32,
    /// The longest side that gw_render_picture draws at once, 64 to 16384; 4096 by default.
    pub tile_side: u32,
    /// In pixels, 1 to 16; 2 and 1 by default.
    pub point_size: f32,
    pub line_width: f32,
    /// The allowed geometric error in pixels; 1 by default.
    pub error: f32,
    /// About how long the edges are into which displaced triangles are diced, 0.5 to 64 pixels; 2 by default.
    pub dicing_rate: f32,
    /// The edge lengths in pixels above which clusters take the tiled and the hardware path. By default the first frame
    /// measures them, with submissions of its own.
    pub crossover: [f32; 2],
    /// Toward the sun.
    pub sun_direction: [f32; 3],
    /// A white surface that faces a sun of 1 has radiance 1.
    pub sun_color: [f32; 3],
    /// The sun's diameter in degrees, up to 90; 0.53 by default.
    pub sun_size: f32,
    /// How many times as wide as a pixel a shadow's texel is, 1/4 to 64; 1 by default.
    pub shadow_texel: f32,
    /// The most device memory for this view's shadow pages; 512 MiB by default.
    pub shadow_pool_bytes: u64,
    /// Over this distance the built-in sky's air takes two thirds of a surface's light; 20000 by default. INFINITY is no air.
    pub haze_distance: f32,
    /// 1 by default.
    pub sky_intensity: f32,
    /// Turns a panorama about Y, in degrees.
    pub sky_rotation: f32,
    /// In stops.
    pub exposure: f32,
    /// 1 to 16. A texture's page border limits it too.
    pub anisotropy: u32,
    pub mip_bias: f32,
    /// The most entries of any GPU list. A frame that needs more is drawn coarser.
    pub list_limit: u32,
    /// A gw_quality: how much of their techniques materials use.
    pub material_quality: u32,
    /// From here on, only a frame's first view counts. This is a gw_pools.
    pub pools: u32,
    /// The share of a moving view's pixels that ask for texture pages; 1/16 by default.
    pub feedback: f32,
    pub no_prefetch: bool,
    /// By default each is an eighth of the device's memory, up to 2 GiB.
    pub geometry_pool_bytes: u64,
    pub texture_pool_bytes: u64,
    /// The most geometry, and the most texture, that reaches the pools in one frame; 64 MiB by default.
    pub upload_budget_bytes: u64,
    /// What the pages of runtime textures keep of the texture pools; 248 MiB by default.
    pub runtime_pool_bytes: u64,
    /// The most pages of runtime textures that a frame draws, up to 1024; 64 by default.
    pub runtime_pages: u32,
    /// How many of those it spends on drawing pages in use again although nothing has changed, oldest first.
    pub runtime_refresh: u32,
    /// Works landscapes' layers out for every pixel, instead of reading their runtime textures.
    pub no_landscape_cache: bool,
    pub reserved: [u8; 7],
}

impl gw_settings {
    pub(super) fn of(settings: &Settings, size: u32) -> Self {
        let Settings {
            legend,
            unlit,
            error,
            sky_intensity,
            sky_rotation,
            exposure,
            anisotropy,
            mip_bias,
            list_limit,
            feedback,
            ..
        } = *settings;
        Self {
            size,
            legend,
            unlit,
            error,
            sky_intensity,
            sky_rotation,
            exposure,
            anisotropy,
            mip_bias,
            list_limit,
            feedback,
            literal: true,
            no_shadows: !settings.shadows,
            no_ambient_occlusion: !settings.ambient_occlusion,
            no_dither: !settings.dither,
            anti_aliasing: index_of(AntiAliasing::ALL, settings.anti_aliasing),
            shadow_pool_bytes: settings.shadow_pool.unwrap_or(0),
            sun_size: settings.sun_size,
            shadow_texel: settings.shadow_texel,
            haze_distance: settings.haze_distance,
            still_samples: settings.still_samples,
            render_scale: settings.render_scale,
            tile_side: settings.tile_side,
            material_quality: index_of(&QUALITIES, settings.material_quality),
            dicing_rate: settings.dicing_rate,
            point_size: settings.point_size,
            line_width: settings.line_width,
            no_occlusion: !settings.occlusion,
            width: settings.size.x,
            height: settings.size.y,
            format: index_of(&FORMATS, settings.format),
            show: index_of(Show::ALL, settings.show),
            raster: index_of(RasterMode::ALL, settings.raster),
            tone_mapper: index_of(ToneMapper::ALL, settings.tone_mapper),
            crossover: settings.crossover.map_or([0.0; 2], |at| [at.tiled, at.hardware]),
            sun_direction: settings.sun_direction.into(),
            sun_color: settings.sun_color.into(),
            pools: index_of(PoolKind::ALL, settings.pools),
            no_prefetch: !settings.prefetch,
            geometry_pool_bytes: settings.geometry_pool.unwrap_or(0),
            texture_pool_bytes: settings.texture_pool.unwrap_or(0),
            upload_budget_bytes: settings.upload_budget,
            runtime_pool_bytes: settings.runtime_pool,
            runtime_pages: settings.runtime_pages,
            runtime_refresh: settings.runtime_refresh,
            no_landscape_cache: !settings.landscape_cache,
            reserved: [0; _],
        }
    }

    pub(super) fn settings(&self) -> Result<Settings> {
        let (Self { legend, unlit, sky_rotation, exposure, mip_bias, literal, crossover, .. }, plain) =
            (*self, Settings::default());
        Ok(Settings {
            legend,
            unlit,
            sky_rotation,
            exposure,
            mip_bias,
            size: or(UVec2::new(self.width, self.height), plain.size, literal),
            format: choice(&FORMATS, self.format, "gw_format")?,
            error: or(self.error, plain.error, literal),
            dicing_rate: or(self.dicing_rate, plain.dicing_rate, false),
            raster: choice(RasterMode::ALL, self.raster, "gw_raster")?,
            crossover: (crossover != [0.0; 2]).then(|| Crossover::new(crossover[0], crossover[1])),
            occlusion: !self.no_occlusion,
            list_limit: or(self.list_limit, plain.list_limit, false),
            show: choice(Show::ALL, self.show, "gw_show")?,
            sun_direction: or(self.sun_direction.into(), plain.sun_direction, false),
            sun_color: or(self.sun_color.into(), plain.sun_color, literal),
            sky_intensity: or(self.sky_intensity, plain.sky_intensity, literal),
            tone_mapper: choice(ToneMapper::ALL, self.tone_mapper, "gw_tone_mapper")?,
            anisotropy: or(self.anisotropy, plain.anisotropy, false),
            feedback: or(self.feedback, plain.feedback, false),
            geometry_pool: Some(self.geometry_pool_bytes).filter(|&bytes| bytes > 0),
            texture_pool: Some(self.texture_pool_bytes).filter(|&bytes| bytes > 0),
            pools: choice(PoolKind::ALL, self.pools, "gw_pools")?,
            upload_budget: or(self.upload_budget_bytes, plain.upload_budget, false),
            prefetch: !self.no_prefetch,
            runtime_pool: or(self.runtime_pool_bytes, plain.runtime_pool, false),
            runtime_pages: or(self.runtime_pages, plain.runtime_pages, false),
            runtime_refresh: self.runtime_refresh,
            landscape_cache: !self.no_landscape_cache,
            shadows: !self.no_shadows,
            ambient_occlusion: !self.no_ambient_occlusion,
            dither: !self.no_dither,
            anti_aliasing: choice(AntiAliasing::ALL, self.anti_aliasing, "gw_anti_aliasing")?,
            shadow_pool: Some(self.shadow_pool_bytes).filter(|&bytes| bytes > 0),
            sun_size: or(self.sun_size, plain.sun_size, false),
            shadow_texel: or(self.shadow_texel, plain.shadow_texel, false),
            haze_distance: or(self.haze_distance, plain.haze_distance, false),
            still_samples: or(self.still_samples, plain.still_samples, false),
            render_scale: or(self.render_scale, plain.render_scale, false),
            tile_side: or(self.tile_side, plain.tile_side, false),
            material_quality: choice(&QUALITIES, self.material_quality, "gw_quality")?,
            point_size: or(self.point_size, plain.point_size, false),
            line_width: or(self.line_width, plain.line_width, false),
        })
    }
}

/// Writes out the defaults and sets `literal`, so that the error, the sun and the sky can then be set to zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_settings_defaults(settings: *mut gw_settings, error: *mut gw_error) -> gw_result {
    call(error, || {
        Out::sized(settings, "settings").map(|(out, size)| out.set(gw_settings::of(&Settings::default(), size)))
    })
}

/// Sets the error, the dicing rate, the render scale, the shadow texel, ambient occlusion, the anisotropy and the materials' quality
/// by a gw_quality.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_settings_set_quality(
    settings: *mut gw_settings,
    quality: u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (given, mut preset) = (sized(settings, "settings")?, Settings::default());
        preset.set_quality(choice(&QUALITIES, quality, "gw_quality")?);
        let Settings { error, dicing_rate, render_scale, shadow_texel, anisotropy, .. } = preset;
        let no_ambient_occlusion = !preset.ambient_occlusion;
        let changed = gw_settings {
            error,
            dicing_rate,
            render_scale,
            shadow_texel,
            anisotropy,
            no_ambient_occlusion,
            material_quality: quality,
            ..given
        };
        Out::new(settings, "settings").map(|out| out.set(changed))
    })
}
