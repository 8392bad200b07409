//! The built-in scenes. They are generated, so they need no download.

mod carving;
mod knot;
mod masonry;
mod sheet;
mod statues;

use grainwork::Model;

/// Millions of triangles in the sculpture, which a desktop bakes in a few seconds.
const DEFAULT_DETAIL: f64 = 2.0;

#[derive(Clone, Copy)]
pub enum Demo {
    /// Thousands of sculptures on plinths, in a terraced bowl.
    Statues,
    /// One sculpture alone, as a subject for `--grid` and for benchmarks.
    Sculpture,
}

impl Demo {
    pub const ALL: [Self; 2] = [Self::Statues, Self::Sculpture];

    pub fn name(self) -> &'static str {
        match self {
            Self::Statues => "statues",
            Self::Sculpture => "sculpture",
        }
    }

    pub fn named(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|demo| demo.name() == name);
        found.ok_or_else(|| format!("the demos are {}", Self::ALL.map(Self::name).join(", ")))
    }

    /// `detail` is the sculpture's triangles, in millions.
    pub fn generate(self, detail: Option<f64>) -> Model {
        let triangles = (detail.unwrap_or(DEFAULT_DETAIL) * 1e6) as f32;
        match self {
            Self::Statues => statues::field(triangles),
            Self::Sculpture => statues::sculpture(triangles),
        }
    }
}
