//! What grows and lies where, as far as rules of slope and height cannot tell: it follows the gullies and the talus.

use grainwork::glam::{IVec2, Vec2};

use super::grid::Grid;
use super::layout::{LOOKOUT, from_floor, from_road, swell};
use super::relief::Relief;
use crate::demo::carving::smoothstep;

/// In metres, like every length here.
pub const TREE_LINE: f32 = 720.0;
const SNOW_LINE: f32 = 1300.0;
/// The meadow around the lookout is an ellipse. It reaches far enough toward the sun that no tree shades the road.
const MEADOW_CENTER: Vec2 = Vec2::new(-35.0, LOOKOUT.y - 35.0);
const MEADOW_RADII: Vec2 = Vec2::new(95.0, 125.0);
const MOST_CELLS: i32 = 2048;

/// Shares of the ground, from 0 to 1.
pub struct Cover {
    pub woods: Grid,
    /// The beds of gullies.
    pub washes: Grid,
    pub scree: Grid,
    /// Old snow, in the gullies below the snow line.
    pub firn: Grid,
    /// Where snow lies if the ground is level enough.
    pub snow: Grid,
}

impl Cover {
    pub fn new(relief: &Relief) -> Self {
        let cells = relief.heights.cells.min(MOST_CELLS);
        let heights = Grid::from_fn(cells, |_, at| relief.heights.sample(at));
        // The slope up to the ground around a point: about 0.15 in a gully, and as much below zero on a ridge.
        let hollows = Grid::from_fn(cells, |corner, at| {
            let reach = heights.spacing().max(40.0);
            let around = [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y].map(|side| heights.sample(at + side * reach));
            (around.iter().sum::<f32>() / 4.0 - heights.get(corner)) / reach
        });
        let steepness = |corner: IVec2| heights.gradient(corner, 1).length();

        let washes = Grid::from_fn(cells, |corner, _| smoothstep(0.08, 0.2, hollows.get(corner)));
        let scree = Grid::from_fn(cells, |corner, at| {
            let fallen = relief.talus.sample(at) + 120.0 * hollows.get(corner) + 5.0 * swell(at, 90.0, 20);
            smoothstep(12.0, 30.0, fallen + 14.0 * smoothstep(500.0, 1000.0, heights.get(corner)))
        });
        let woods = Grid::from_fn(cells, |corner, at| {
            let height = heights.get(corner) + 700.0 * hollows.get(corner) + 90.0 * swell(at, 330.0, 21);
            let soil = smoothstep(1.15, 0.9, steepness(corner)) * (1.0 - scree.get(corner).max(washes.get(corner)));
            let fertile = soil * smoothstep(TREE_LINE, TREE_LINE - 160.0, height);
            if fertile > 0.0 { fertile * stands(at) } else { 0.0 }
        });
        let cold = Grid::from_fn(cells, |corner, at| {
            heights.get(corner) + 600.0 * hollows.get(corner) + 130.0 * swell(at, 600.0, 22) - SNOW_LINE
        });
        let firn = Grid::from_fn(cells, |corner, _| washes.get(corner) * smoothstep(-200.0, -50.0, cold.get(corner)));
        let snow = Grid::from_fn(cells, |corner, _| smoothstep(-120.0, 120.0, cold.get(corner)));
        Self { woods, washes, scree, firn, snow }
    }
}

/// Groves among pastures on the floor and around the meadow, and closed woods on the slopes.
fn stands(at: Vec2) -> f32 {
    let ragged = swell(at, 37.0, 23);
    let from_meadow = ((at - MEADOW_CENTER) / MEADOW_RADII).length() + 0.15 * ragged;
    let favour = 0.75 * smoothstep(-120.0, 150.0, from_floor(at)) + 0.6 * smoothstep(2.4, 1.3, from_meadow);
    let groves = smoothstep(0.05, 0.3, swell(at, 260.0, 24) + 0.25 * ragged + favour);
    groves * smoothstep(0.95, 1.15, from_meadow) * smoothstep(10.0, 24.0, from_road(at) + 6.0 * ragged)
}
