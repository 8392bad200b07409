//! The measures of the kinds of tree, in metres.

use grainwork::glam::Vec3;

pub struct Species {
    pub name: &'static str,
    pub height: f32,
    pub trunk_radius: f32,
    /// The share of the height that has no limbs.
    pub bare: f32,
    pub limbs: usize,
    /// The length of the longest limb, and for a share of the way up the crown, the share of that length.
    pub reach: f32,
    pub outline: fn(f32) -> f32,
    /// The angle between the trunk and the lowest and the highest limbs, in degrees.
    pub angles: [f32; 2],
    /// How far limbs curve upward, and how far the finer branches do.
    pub lift: [f32; 2],
    /// Of all its leaves together, in square metres.
    pub leaf_area: f32,
    /// A leaf's length over its width.
    pub slenderness: f32,
    pub bark: Vec3,
    pub leaf: Vec3,
}

/// Indices into [`SPECIES`].
pub const OAK: usize = 0;
pub const BIRCH: usize = 1;
pub const SPRUCE: usize = 2;

pub const SPECIES: [Species; 3] = [
    Species {
        name: "oak",
        height: 15.0,
        trunk_radius: 0.36,
        bare: 0.2,
        limbs: 24,
        reach: 4.3,
        outline: |up| (1.0 - (1.25 * up - 0.35).powi(2)).sqrt(),
        angles: [85.0, 25.0],
        lift: [0.45, 0.15],
        leaf_area: 230.0,
        slenderness: 1.6,
        bark: Vec3::new(0.12, 0.09, 0.06),
        leaf: Vec3::new(0.15, 0.26, 0.04),
    },
    Species {
        name: "birch",
        height: 17.0,
        trunk_radius: 0.19,
        bare: 0.25,
        limbs: 34,
        reach: 3.1,
        outline: |up| (1.0 - 0.75 * up) * (0.7 + 1.5 * up).min(1.0),
        angles: [58.0, 25.0],
        lift: [0.15, -0.7],
        leaf_area: 120.0,
        slenderness: 1.3,
        bark: Vec3::new(0.6, 0.58, 0.52),
        leaf: Vec3::new(0.25, 0.36, 0.06),
    },
    Species {
        name: "spruce",
        height: 20.0,
        trunk_radius: 0.27,
        bare: 0.1,
        limbs: 90,
        reach: 2.9,
        outline: |up| 1.0 - 0.93 * up,
        angles: [112.0, 65.0],
        lift: [0.35, -0.45],
        leaf_area: 170.0,
        slenderness: 5.0,
        bark: Vec3::new(0.1, 0.065, 0.045),
        leaf: Vec3::new(0.06, 0.14, 0.05),
    },
];
