//! Keeps points a least distance apart.

use std::collections::HashMap;

use glam::{DVec3, I64Vec3};

/// In distances. The ball around a point then reaches into four cells on average.
const CELL_SIDE: f64 = 3.5;

pub struct Spacing {
    distance: f64,
    /// The points in a cell form a chain, newest first.
    newest: HashMap<I64Vec3, u32>,
    points: Vec<(DVec3, Option<u32>)>,
}

impl Spacing {
    pub fn new(distance: f64) -> Self {
        Self { distance, newest: HashMap::new(), points: Vec::new() }
    }

    /// Adds `point`, unless it is too near to another.
    pub fn admit(&mut self, point: DVec3) -> bool {
        if self.distance == 0.0 {
            return true;
        }
        // No side is so short that a place in the world could be past the last cell.
        let cell_of = |point: DVec3| (point / (CELL_SIDE * self.distance).max(1e-8)).floor().as_i64vec3();
        let (low, high) = (cell_of(point - self.distance), cell_of(point + self.distance));
        let columns = (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| (x, z)));
        let cells = columns.flat_map(|(x, z)| (low.y..=high.y).map(move |y| I64Vec3::new(x, y, z)));
        let chain =
            |cell| std::iter::successors(self.newest.get(&cell).copied(), |&index| self.points[index as usize].1);
        if cells
            .flat_map(chain)
            .any(|index| self.points[index as usize].0.distance_squared(point) < self.distance.powi(2))
        {
            return false;
        }
        let older = self.newest.insert(cell_of(point), self.points.len() as u32);
        self.points.push((point, older));
        true
    }
}
