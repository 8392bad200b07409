//! One `[landscapes.NAME]` table.

use glam::{DVec2, DVec3, UVec2};

use super::layers::{self, LayerPlan};
use super::{extent, paging, rising, texture_name, texture_names};
use crate::import::fault::Parsed;
use crate::import::scene_file::description::Names;
use crate::import::scene_file::material::{displacement, variation};
use crate::import::scene_file::value::{Table, Value};
use crate::import::terrain::{Scale, Void, fine_size, is_raw};
use crate::landscape::HEIGHT_LIMIT;
use crate::{Landscape, MAX_LANDSCAPE_SIDE, MAX_RUNTIME_TILES, Raster};

const KEYS: [&str; 19] = [
    "heightmap",
    "width",
    "heights",
    "height_scale",
    "void",
    "size",
    "position",
    "origin",
    "resolution",
    "edited_heights",
    "layers",
    "splat",
    "displacement",
    "variation",
    "texel",
    "texture",
    "tile_size",
    "border",
    "draws_into",
];

/// A path from the scene's folder, and where that is written, in bytes.
pub(super) type Written = (String, usize);

pub(super) fn written(value: Value) -> Parsed<Written> {
    Ok((value.path()?, value.offset))
}

#[derive(Clone, Copy)]
enum Resolution {
    Fine,
    Stored,
    LongerSide(u32),
    Exactly(UVec2),
}

pub(super) struct LandscapePlan {
    pub name: String,
    /// Where it is written, in bytes.
    pub offset: usize,
    /// Level and unpainted. Its origin and its size wait for [`Self::fit`].
    pub landscape: Landscape<usize>,
    pub layers: Vec<LayerPlan>,
    pub heightmap: Written,
    pub width: Option<u32>,
    pub scale: Option<Scale>,
    pub void: Void,
    pub edited_heights: Option<Written>,
    pub is_splat: bool,
    resolution: Resolution,
    /// Whether its size is that of its longer side alone.
    keeps_proportions: bool,
    /// Whether its origin is its middle so far.
    is_centered: bool,
}

impl LandscapePlan {
    pub fn read(value: Value, names: &Names) -> Parsed<Self> {
        let table = value.table(&KEYS)?;
        let (heightmap, size) = (written(table.require("heightmap")?)?, table.require("size")?);
        if !is_raw(heightmap.0.as_ref()) {
            table.forbid(&["width"], "is for a .raw or .r16 file; an image knows its own")?;
        }
        let edited_heights = table.read("edited_heights", |entry| ending_in(entry, ".exr"))?;
        let is_splat = table.read("splat", Value::switch)?.unwrap_or(false);
        let (own_layers, layers) = layers::read(table.require("layers")?, names, is_splat)?;
        if is_splat && layers.iter().all(|layer| layer.weights.is_none()) {
            table.forbid(&["splat"], "needs layers that have 'weights'")?;
        }

        let mut landscape = Landscape::new(extent(size)?, Raster::filled(UVec2::splat(2), 0.0)?, 0usize);
        (landscape.layers, landscape.paging) = (own_layers, paging(&table)?);
        landscape.origin = table.either("position", "origin")?.map(Value::point).transpose()?.unwrap_or_default();
        let finest = landscape.size.max_element() / f64::from(MAX_RUNTIME_TILES) / f64::from(landscape.paging.size);
        landscape.texel = landscape.texel.max(finest);
        table.apply(&mut landscape, Landscape::check, |landscape, entry| {
            match entry.key {
                "displacement" => landscape.displacement = displacement(entry, None)?,
                "variation" => landscape.variation = variation(entry, None)?,
                "texel" => landscape.texel = entry.number()?,
                "texture" => landscape.texture = texture_name(entry)?,
                "draws_into" => landscape.draws_into = texture_names(entry)?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self {
            name: value.key.into(),
            offset: value.offset,
            landscape,
            layers,
            heightmap,
            width: table.read("width", side)?,
            scale: scale(&table)?,
            void: table.read("void", void)?.unwrap_or(Void::Guessed),
            edited_heights,
            is_splat,
            resolution: table.read("resolution", resolution)?.unwrap_or(Resolution::Fine),
            keeps_proportions: size.items().is_none(),
            is_centered: table.get("origin").is_none(),
        })
    }

    /// Its origin and its size, if its heightmap has so many columns and rows.
    pub fn fit(&self, stored: UVec2) -> (DVec3, DVec2) {
        let steps = (stored - 1).as_dvec2();
        let size = self.landscape.size * if self.keeps_proportions { steps / steps.max_element() } else { DVec2::ONE };
        let to_middle = if self.is_centered { DVec3::new(size.x, 0.0, size.y) / 2.0 } else { DVec3::ZERO };
        (self.landscape.origin - to_middle, size)
    }

    /// The columns and rows that such a heightmap is given.
    pub fn samples(&self, stored: UVec2) -> UVec2 {
        let steps = (stored - 1).as_dvec2();
        match self.resolution {
            Resolution::Fine => fine_size(stored, self.fit(stored).1),
            Resolution::Stored => stored,
            Resolution::LongerSide(side) => {
                (steps / steps.max_element() * f64::from(side - 1)).round().as_uvec2().max(UVec2::ONE) + 1
            }
            Resolution::Exactly(size) => size,
        }
    }
}

/// The path of a file that is written in one format.
pub(super) fn ending_in(value: Value, ending: &str) -> Parsed<Written> {
    let path = written(value)?;
    if path.0.to_lowercase().ends_with(ending) { Ok(path) } else { Err(value.must_be(&format!("a {ending} file"))) }
}

fn side(value: Value) -> Parsed<u32> {
    value.whole(2..=MAX_LANDSCAPE_SIDE)
}

fn scale(table: &Table) -> Parsed<Option<Scale>> {
    let Some(entry) = table.either("heights", "height_scale")? else { return Ok(None) };
    Ok(Some(match entry.key {
        "heights" => Scale::Range(rising(entry, [-HEIGHT_LIMIT, HEIGHT_LIMIT].map(f64::from))?),
        _ => Scale::Factor(entry.number_if("above zero", |factor| factor > 0.0 && factor.is_finite())?),
    }))
}

fn void(value: Value) -> Parsed<Void> {
    match value.switch() {
        Ok(is_guessed) => Ok(if is_guessed { Void::Guessed } else { Void::Never }),
        Err(_) => Ok(Void::Stored(value.number_if("a number, or false", f64::is_finite)? as f32)),
    }
}

fn resolution(value: Value) -> Parsed<Resolution> {
    Ok(match value.switch() {
        Ok(true) => Resolution::Fine,
        Ok(false) => Resolution::Stored,
        Err(_) if value.items().is_some() => Resolution::Exactly(value.list::<u32, 2>(side)?.into()),
        Err(_) => Resolution::LongerSide(side(value)?),
    })
}
