//! Chooses places for many things, of which more are wanted near the cameras than far from them.

use grainwork::glam::{DAffine3, DQuat, DVec3, IVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::layout::random_pair;

/// A square with at most one place in each of its cells.
pub struct Sowing {
    pub center: Vec2,
    /// From the centre to a side, in metres.
    pub reach: f32,
    pub cell: f32,
    /// If there are too many places, they thin out: at this distance from the centre, to half of what is left there.
    pub thinning: f32,
    pub most: usize,
    pub seed: i32,
}

pub struct Spot {
    pub at: Vec2,
    /// Random numbers from 0 to 1. The last is its turn.
    pub traits: Vec4,
}

impl Sowing {
    /// `chance` is that of a cell to have a place at an x and z.
    pub fn spots(&self, chance: impl Fn(Vec2) -> f32 + Sync) -> Vec<Spot> {
        let across = (2.0 * self.reach / self.cell) as i32;
        let ranked = (0..across * across).into_par_iter().filter_map(|index| {
            let cell = IVec2::new(index % across, index / across) - across / 2;
            let roll = |which: i32| 0.5 + 0.5 * random_pair(cell, self.seed + which);
            let (offset, luck) = ((cell.as_vec2() + 0.85 * roll(0)) * self.cell, roll(1));
            (luck.x < chance(self.center + offset)).then(|| {
                let traits = roll(2).extend(roll(3).x).extend(roll(3).y);
                (luck.y * (1.0 + (offset.length() / self.thinning).powi(2)), Spot { at: self.center + offset, traits })
            })
        });
        let mut ranked: Vec<(f32, Spot)> = ranked.collect();
        ranked.par_sort_by(|one, other| one.0.total_cmp(&other.0));
        ranked.into_iter().take(self.most).map(|(_, spot)| spot).collect()
    }
}

impl Spot {
    /// Upright, and turned at random.
    pub fn transform(&self, position: DVec3, scale: f32) -> DAffine3 {
        let turn = DQuat::from_rotation_y(std::f64::consts::TAU * f64::from(self.traits.w));
        DAffine3::from_scale_rotation_translation(DVec3::splat(f64::from(scale)), turn, position)
    }
}
