//! The options that say how models are baked.

use std::path::PathBuf;

use clap::{Args, value_parser};
use grainwork::{BakeSettings, Packer, PreserveArea, UpAxis};

use super::DETAIL_HELP;
use super::values::{bytes, detail, named};
use crate::failure::{Failure, Outcome};

const CACHE_LIMIT: &str = "GRAINWORK_CACHE_LIMIT";

#[derive(Args, Clone)]
#[command(next_help_heading = "Baking")]
pub struct BakeOptions {
    /// The longest step of the grid that positions snap to [default: 1/16 of a mesh's median edge, or finer]
    #[arg(long, value_name = "LENGTH", allow_negative_numbers = true)]
    pub precision: Option<f64>,
    /// The share of each mesh's triangles that its finest level may have [default: 100]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub keep: Option<f64>,
    /// Leave out detail whose error is at most this share of its mesh's longest side [default: 0]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    pub trim: Option<f64>,
    /// Whether distant leaves, grass and fences are widened so that they do not thin out [default: auto]
    #[arg(long, value_name = "WHEN", ignore_case = true, value_parser = named(PreserveArea::ALL, PreserveArea::name))]
    pub preserve_area: Option<PreserveArea>,
    /// Close the seams of every mesh, for a pack that gets a displacement or an offset later
    #[arg(long)]
    pub closes_seams: bool,
    /// The axis that points up in the file [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true, allow_hyphen_values = true, value_parser = named(UpAxis::ALL, UpAxis::name))]
    pub up: Option<UpAxis>,
    /// The length of the file's unit, such as 0.01 for centimetres [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    pub unit_scale: Option<f64>,
    /// The side of a texture's pages, 128 or 256 [default: 128]
    #[arg(long, value_name = "TEXELS")]
    pub page_size: Option<u32>,
    /// Their border, 4, 8 or 16, which is also the greatest anisotropy [default: 4]
    #[arg(long, value_name = "TEXELS")]
    pub page_border: Option<u32>,
    /// Fail if an image is missing or cannot be decoded, instead of warning
    #[arg(long)]
    pub strict: bool,
    /// The most threads that bake [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The most memory that a bake takes; the rest goes through the cache's disk [default: half the machine's]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub memory: Option<u64>,
    /// Bake everything anew, and keep none of it in the cache
    #[arg(long)]
    pub no_cache: bool,
    /// The most that the cache keeps, unless more is in use [default: $GRAINWORK_CACHE_LIMIT, or 20GiB]
    #[arg(long, value_name = "MIB", value_parser = bytes)]
    pub cache_limit: Option<u64>,
    #[arg(long, value_name = "MILLIONS", help = DETAIL_HELP, value_parser = detail)]
    pub detail: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Fallback")]
pub struct FallbackOptions {
    /// Also write a simplified .glb or .gltf, for collision or for other renderers
    #[arg(long, value_name = "FILE")]
    pub fallback: Option<PathBuf>,
    /// The share of the pack's triangles that it may have [default: 1]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub fallback_keep: Option<f64>,
}

impl BakeOptions {
    /// Refuses values that are wrong whatever the input is.
    pub fn settings(&self, fallback: Option<&FallbackOptions>) -> Outcome<BakeSettings> {
        let mut settings = BakeSettings::default();
        (settings.precision, settings.keep, settings.trim) = (self.precision, self.keep, self.trim);
        settings.preserve_area = self.preserve_area;
        settings.closes_seams = self.closes_seams.then_some(true);
        (settings.up, settings.unit_scale) = (self.up, self.unit_scale);
        (settings.page_size, settings.page_border) = (self.page_size, self.page_border);
        settings.strict = self.strict.then_some(true);
        if let Some(options) = fallback {
            (settings.fallback, settings.fallback_keep) = (options.fallback.clone(), options.fallback_keep);
        }
        settings.check().map(|()| settings).map_err(Failure::usage)
    }

    pub fn packer(&self) -> Outcome<Packer> {
        let mut packer = Packer::default();
        (packer.threads, packer.memory, packer.uses_cache) =
            (self.threads.map(usize::from), self.memory, !self.no_cache);
        let preset = std::env::var(CACHE_LIMIT).ok().filter(|text| !text.is_empty()).map(|text| bytes(&text));
        let limit = self.cache_limit.map(Ok).or(preset).transpose();
        let limit = limit.map_err(|cause| Failure::usage(format_args!("${CACHE_LIMIT}: {cause}")))?;
        packer.cache_limit = limit.unwrap_or(packer.cache_limit);
        packer.check().map(|()| packer).map_err(Failure::usage)
    }
}
