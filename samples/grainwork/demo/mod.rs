//! The built-in scenes. They are generated, so they need no download.

mod carving;
mod characters;
mod displacement;
mod floor;
mod forest;
mod knot;
mod masonry;
mod materials;
mod planet;
mod props;
mod sheet;
mod statues;
mod swatch;
mod valley;
mod wall;

use std::sync::LazyLock;

use grainwork::glam::DVec3;
use grainwork::{BakeSettings, BakedMesh, BakedTexture, DeviceInfo, Model, Result};

use self::valley::Layering;

/// Millions of triangles or texels, which a desktop bakes in a few seconds.
const DEFAULT_DETAIL: f64 = 2.0;

#[derive(Clone, Copy)]
pub enum Demo {
    /// A landscape with woods, rocks, a road and statues.
    Valley,
    /// Thousands of sculptures on plinths, in a terraced bowl.
    Statues,
    /// One sculpture alone, as a subject for `--grid` and for benchmarks.
    Sculpture,
    /// A surface of generated textures, far larger than any pool.
    Planet,
    /// Each surface technique beside its plain version.
    Materials,
    /// Mossy stone.
    Wall,
    /// Damaged metal panels.
    Floor,
    /// A normal map, parallax and displacement, side by side.
    Displacement,
    /// A crowd of skinned figures.
    Characters,
    /// Trees and grass in the wind.
    Forest,
    /// The valley's landscape alone, for benchmarks.
    Terrain(Layering),
}

/// A flight through a demo, which the viewer starts with and `bench --flight` follows.
#[derive(Clone, Copy)]
pub struct Tour {
    pub seconds: f64,
    /// At a time in seconds.
    pub eye_and_target: fn(f64) -> (DVec3, DVec3),
    /// The share of the sky's brightness that an eye sees, on the tour or off it. It is above zero.
    pub air: fn(DVec3) -> f32,
}

impl Demo {
    pub const ALL: [Self; 13] = [
        Self::Valley,
        Self::Statues,
        Self::Sculpture,
        Self::Planet,
        Self::Materials,
        Self::Wall,
        Self::Floor,
        Self::Displacement,
        Self::Forest,
        Self::Characters,
        Self::Terrain(Layering::Four),
        Self::Terrain(Layering::Sixteen),
        Self::Terrain(Layering::Overlapping),
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Valley => "valley",
            Self::Statues => "statues",
            Self::Sculpture => "sculpture",
            Self::Planet => "planet",
            Self::Materials => "materials",
            Self::Wall => "wall",
            Self::Floor => "floor",
            Self::Displacement => "displacement",
            Self::Characters => "characters",
            Self::Forest => "forest",
            Self::Terrain(Layering::Four) => "terrain-4",
            Self::Terrain(Layering::Sixteen) => "terrain-16",
            Self::Terrain(Layering::Overlapping) => "terrain-overlap",
        }
    }

    pub fn named(name: &str) -> std::result::Result<Self, String> {
        let found = Self::ALL.into_iter().find(|demo| demo.name() == name);
        found.ok_or_else(|| format!("the demos are {}", Self::ALL.map(Self::name).join(", ")))
    }

    /// `detail` is the triangles of the sculpture, the planet, a tree or a figure, or the texels of a surface's map, in millions.
    /// All parts of the valley grow with it.
    pub fn generate(self, detail: Option<f64>) -> Model {
        let count = (detail.unwrap_or(DEFAULT_DETAIL) * 1e6) as f32;
        match self {
            Self::Valley => valley::valley(detail.unwrap_or(DEFAULT_DETAIL)),
            Self::Terrain(layering) => valley::terrain(detail.unwrap_or(DEFAULT_DETAIL), layering),
            Self::Statues => statues::field(count),
            Self::Sculpture => statues::sculpture(count),
            Self::Planet => planet::globe(count),
            Self::Materials => materials::materials(count),
            Self::Wall => wall::wall(count),
            Self::Floor => floor::floor(count),
            Self::Displacement => displacement::lanes(count),
            Self::Characters => characters::crowd((detail.unwrap_or(characters::DEFAULT_DETAIL) * 1e6) as f32),
            Self::Forest => forest::forest((detail.unwrap_or(forest::DEFAULT_DETAIL) * 1e6) as f32),
        }
    }

    /// A lower detail than its default, if it needs one on the device that `--device` chooses.
    pub fn detail_on(self, device: Option<&str>) -> Option<f64> {
        (matches!(self, Self::Valley | Self::Terrain(_)) && is_software(device)).then_some(valley::SOFTWARE_DETAIL)
    }

    /// Adds the textures that need no bake to what [`Self::generate`] gave.
    pub fn add_textures(self, model: &mut Model<BakedMesh, BakedTexture>, settings: &BakeSettings) -> Result<()> {
        if let Self::Planet = self { planet::add_textures(model, settings) } else { Ok(()) }
    }

    pub fn tour(self) -> Option<Tour> {
        match self {
            Self::Valley => Some(valley::FLIGHT),
            Self::Planet => Some(planet::DESCENT),
            _ => None,
        }
    }
}

/// Whether no GPU answers to this name or index. Where one does, the renderer prefers it to a driver on the CPU.
pub fn is_software(wanted: Option<&str>) -> bool {
    // Listing them starts every driver.
    static DEVICES: LazyLock<Vec<DeviceInfo>> = LazyLock::new(|| grainwork::devices().unwrap_or_default());
    let wanted = wanted.unwrap_or_default().trim().to_lowercase();
    let is_wanted = |device: &DeviceInfo| match wanted.parse::<usize>() {
        Ok(index) if index < DEVICES.len() => device.index == index,
        _ => device.name.to_lowercase().contains(&wanted),
    };
    !DEVICES.iter().any(|device| device.kind != "cpu" && device.missing.is_empty() && is_wanted(device))
}
