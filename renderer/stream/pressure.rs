//! Decides how much of what a frame wants may stay in the pool. When not all fits, this is what raises the error
//! or the mip bias.

use crate::shaders::{GRADE_DRAWN, GRADE_OF_ONE_PIXEL, GRADES_PER_OCTAVE};

pub const GRADES: usize = 2 * GRADE_DRAWN as usize;
/// A moving view and a prefetch fill only this share of the pool, so that small changes of demand change nothing.
const COMFORTABLE_SHARE: f64 = 0.88;
/// What is wanted depends a little on what is resident, so a resting view could go up and down for ever.
const MOST_REVERSALS: u32 = 4;

pub struct Pressure {
    /// The lowest grade of a drawn view that is admitted.
    floor: u32,
    has_risen: bool,
    /// How often the floor has fallen after rising, since the view came to rest.
    reversals: u32,
    /// Whether the same demand would leave the floor as it is, were the view at rest.
    pub is_steady: bool,
}

impl Default for Pressure {
    fn default() -> Self {
        Self { floor: GRADE_DRAWN, has_risen: false, reversals: 0, is_steady: true }
    }
}

impl Pressure {
    /// Returns the lowest grade that is admitted, given the bytes that are wanted at each.
    pub fn admit(&mut self, demand: &[u64; GRADES], capacity: u64, is_resting: bool) -> u32 {
        let lowest_within = |mut room: u64| {
            let overflows = |&bytes: &u64| room.checked_sub(bytes).map(|left| room = left).is_none();
            demand.iter().rposition(overflows).map_or(0, |grade| grade as u32 + 1)
        };
        let tight = lowest_within(capacity).max(GRADE_DRAWN);
        let comfortable = lowest_within((capacity as f64 * COMFORTABLE_SHARE) as u64);
        if !is_resting {
            (self.has_risen, self.reversals) = (false, 0);
            self.floor = if tight > self.floor { comfortable } else { self.floor.min(comfortable.max(GRADE_DRAWN)) };
        } else if tight > self.floor {
            (self.floor, self.has_risen) = (tight, true);
        } else if tight < self.floor && self.reversals < MOST_REVERSALS {
            self.reversals += u32::from(std::mem::take(&mut self.has_risen));
            self.floor = tight;
        }
        self.is_steady = self.floor == tight || self.reversals == MOST_REVERSALS;
        if self.floor == GRADE_DRAWN { comfortable.min(GRADE_DRAWN) } else { self.floor }
    }

    /// How many grades of a drawn view are left out.
    pub fn raised_by(&self) -> u32 {
        self.floor - GRADE_DRAWN
    }

    /// In pixels, the error that the pool has room for. Zero when it has room for all that is wanted.
    pub fn error(&self) -> f32 {
        let octaves = (self.raised_by() as f32 - GRADE_OF_ONE_PIXEL as f32) / GRADES_PER_OCTAVE as f32;
        if self.floor == GRADE_DRAWN { 0.0 } else { octaves.exp2() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE_PIXEL: u32 = GRADE_DRAWN + GRADE_OF_ONE_PIXEL;

    /// `each` bytes at each of 16 grades from one pixel up, and 100 for a prefetch.
    fn demand(each: u64) -> [u64; GRADES] {
        let mut demand = [0; GRADES];
        demand[ONE_PIXEL as usize..][..16].fill(each);
        demand[200] = 100;
        demand
    }

    #[test]
    fn a_prefetch_gets_only_spare_room_and_a_rest_gets_all_of_it() {
        let mut pressure = Pressure::default();
        assert_eq!(pressure.admit(&demand(100), 2000, false), 0);
        assert_eq!((pressure.admit(&demand(100), 1600, false), pressure.error()), (GRADE_DRAWN, 0.0));
        assert_eq!((pressure.admit(&demand(100), 800, false), pressure.is_steady), (ONE_PIXEL + 9, false));
        assert_eq!((pressure.admit(&demand(100), 800, true), pressure.is_steady), (ONE_PIXEL + 8, true));
        assert_eq!(pressure.error(), 2.0);
    }

    #[test]
    fn wavering_demand_does_not_move_the_floor_for_long() {
        for (is_resting, settling) in [(false, 2), (true, 12)] {
            let mut pressure = Pressure::default();
            let floors: Vec<u32> =
                (0..40).map(|frame| pressure.admit(&demand(99 + frame % 2 * 3), 800, is_resting)).collect();
            assert!(floors[settling..].iter().all(|&floor| floor == ONE_PIXEL + 9), "{floors:?}");
        }
    }
}
