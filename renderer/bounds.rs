//! Axis-aligned boxes in double precision.

use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};

/// How far from the origin an instance or a camera may be. Differences of world cells then fit 32 bits.
pub(crate) const WORLD_LIMIT: f64 = 1e10;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds nothing, and changes no union.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The box that holds one point.
    pub fn of_point(point: DVec3) -> Self {
        Self { min: point, max: point }
    }

    /// Whether it holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The lengths of the sides.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The largest dot product of any of its points with `direction`.
    #[cfg(feature = "bake")]
    pub(crate) fn reach(&self, direction: DVec3) -> f64 {
        (self.min * direction).max(self.max * direction).element_sum()
    }

    /// The smallest box that holds this one after `transform`.
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let center = transform.transform_point3(self.center());
        let reach = transform.matrix3.abs() * (self.size() / 2.0);
        Self { min: center - reach, max: center + reach }
    }
}
