//! The valley's heights: ridged mountains, into which ever finer gullies are cut down the slopes that the coarser ones
//! left. Each octave is added at the coarsest grid that holds it, so a smaller heightmap is the same land with fewer.

use std::f32::consts::{PI, TAU};

use grainwork::glam::{FloatExt, IVec2, Vec2};

use super::grid::Grid;
use super::layout::{LOOKOUT, floor, from_floor, from_road, random_pair, road, swell};
use crate::demo::carving::smoothstep;

/// The cells a side of the grid on which the mountains are raised, and the octaves of gullies that it holds.
const COARSE_CELLS: i32 = 512;
const COARSE_OCTAVES: i32 = 3;
/// One that puts a high peak to the right of the view, and leaves gaps for the sun.
const RIDGE_SEED: i32 = 10;
/// The mountain that closes the valley.
const MASSIF: Vec2 = Vec2::new(250.0, -4000.0);
/// From one of the largest gullies to the next, in metres.
const GULLY_DISTANCE: f32 = 1000.0;
/// The heights of gullies and of crags, as shares of that distance.
const GULLY_DEPTH: f32 = 0.12;
const CRAG_HEIGHT: f32 = 0.15;
/// Each octave past the first fine one has this share of the steepness of the last, or crests would bristle.
const FINE_FADE: f32 = 0.7;
const SLUMPS: usize = 16;
/// The distances from the road's middle up to which its bed is level, and at which it meets the land.
const BED: [f32; 2] = [5.0, 16.0];

pub struct Relief {
    pub heights: Grid,
    /// How deep the rubble lies that has slid down from above. It is negative where that came from.
    pub talus: Grid,
}

impl Relief {
    /// `cells` is a power of two.
    pub fn new(cells: i32) -> Self {
        let raised = Grid::from_fn(cells.min(COARSE_CELLS), |_, at| mountains(at));
        let carved = (0..COARSE_OCTAVES).fold(raised, with_gullies);
        let slumped = (0..SLUMPS).fold(carved.clone(), |heights, _| slump(&heights));
        let talus = Grid::from_fn(carved.cells, |corner, _| slumped.get(corner) - carved.get(corner));
        let doublings = (cells / slumped.cells).ilog2() as i32;
        let fine = (0..doublings).fold(slumped, |heights, step| with_gullies(heights.doubled(), COARSE_OCTAVES + step));
        Self { heights: Grid::from_fn(cells, |corner, at| with_floor(fine.get(corner), at)), talus }
    }
}

/// A ridged multifractal (Musgrave 1994) over a warped plane, behind the walls of a trough with shoulders.
fn mountains(at: Vec2) -> f32 {
    let bend = |seed: i32| 420.0 * swell(at, 2600.0, seed) + 110.0 * swell(at, 800.0, seed + 1);
    let warped = at + Vec2::new(bend(3), bend(5));
    let (mut ridges, mut weight) = (0.0_f32, 1.0_f32);
    for octave in 0..4 {
        let crest = (1.0 - swell(warped, 4300.0 / 2.1_f32.powi(octave), RIDGE_SEED + octave).abs()).powi(2);
        ridges += weight * crest;
        weight *= 0.46 * (0.35 + 0.65 * crest);
    }
    let inland = from_floor(at) * (1.0 + 0.3 * swell(at, 1100.0, 7));
    let trough = smoothstep(-100.0, 1100.0, inland) * smoothstep(0.0, 250.0, inland);
    let wall = 0.27 * trough + 0.73 * smoothstep(0.0, 3400.0, inland);
    let massif = (1.0 - warped.distance(MASSIF) / 2300.0).max(0.0).powf(1.25);
    wall * (480.0 + 1150.0 * ridges) + 1350.0 * massif * smoothstep(0.0, 900.0, inland)
}

/// Adds one octave, unless the grid is too coarse for it.
fn with_gullies(heights: Grid, octave: i32) -> Grid {
    let (distance, seed) = (GULLY_DISTANCE / 2.0_f32.powi(octave), 40 + 2 * octave);
    if distance < 4.0 * heights.spacing() {
        return heights;
    }
    let reach = ((distance / heights.spacing() / 5.0) as i32).max(1);
    let size = distance * FINE_FADE.powi((octave - COARSE_OCTAVES).max(0));
    Grid::from_fn(heights.cells, |corner, at| {
        let height = heights.get(corner);
        if height <= 0.0 {
            return height;
        }
        let gradient = heights.gradient(corner, reach);
        let strength = smoothstep(0.05, 0.75, gradient.length()) * (0.45 + 0.55 * smoothstep(100.0, 900.0, height));
        let gully = furrows(at / distance, gradient.perp().normalize_or_zero(), seed) * strength;
        let crag = (0.3 - swell(at, 1.1 * distance, seed + 1).abs()) * smoothstep(500.0, 1500.0, height);
        height + size * (GULLY_DEPTH * gully + CRAG_HEIGHT * crag) * smoothstep(0.0, 60.0, height)
    })
}

/// Sharp ridges and furrows from -1 to 1, one unit apart along `across`: phasor noise (Tricard et al. 2019) with a
/// triangular profile. It flattens where furrows fork, since the phase jumps there.
fn furrows(at: Vec2, across: Vec2, seed: i32) -> f32 {
    const CELL: f32 = 1.3;
    let point = at / CELL;
    let wave = |index: i32| {
        let cell = point.floor().as_ivec2() + IVec2::new(index % 3, index / 3) - 1;
        let offset = point - cell.as_vec2() - 0.5 - 0.35 * random_pair(cell, seed);
        let weight = 1.0 - offset.length_squared() / 1.32;
        if weight > 0.0 { Vec2::from_angle(offset.dot(across) * CELL * TAU) * weight.powi(3) } else { Vec2::ZERO }
    };
    let phasor: Vec2 = (0..9).map(wave).sum();
    (1.0 - 2.0 * phasor.to_angle().abs() / PI) * (2.5 * phasor.length()).min(1.0)
}

/// One step of thermal erosion: what is too steep slides down and comes to rest in fans. High rock stands steeper.
fn slump(heights: &Grid) -> Grid {
    Grid::from_fn(heights.cells, |corner, _| {
        let own = heights.get(corner);
        let gain = |side: IVec2| {
            let other = heights.get(corner + side);
            let stable = heights.spacing() * (0.58 + 1.6 * smoothstep(350.0, 1300.0, own.max(other)));
            other - own - (other - own).clamp(-stable, stable)
        };
        own + 0.2 * [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(gain).iter().sum::<f32>()
    })
}

/// Stands the mountains on the floor, and levels the road's bed from side to side.
fn with_floor(mountain: f32, at: Vec2) -> f32 {
    let land = mountain + floor(at) + 0.4 * swell(at, 19.0, 8);
    let share = smoothstep(BED[1], BED[0], from_road(at));
    if share > 0.0 { land.lerp(floor(road(LOOKOUT.y - at.y)), share) } else { land }
}
