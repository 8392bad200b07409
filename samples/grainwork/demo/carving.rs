//! Ornaments in relief, each a function over the plane that repeats every two units or less.

use std::f32::consts::{PI, TAU};

use grainwork::glam::{FloatExt, IVec3, Vec2, Vec3};

/// One point of an ornament.
#[derive(Clone, Copy)]
pub struct Relief {
    /// From 0 on the ground of the carving to about 1.
    pub height: f32,
    /// How much light gets here, from 0 deep in a cut to 1 in the open.
    pub light: f32,
}

impl Relief {
    pub const PLAIN: Self = Self { height: 0.0, light: 1.0 };

    pub fn mix(self, other: Self, amount: f32) -> Self {
        Self { height: self.height.lerp(other.height, amount), light: self.light.lerp(other.light, amount) }
    }
}

/// Ribbed shells that overlap like roof tiles, with their rims toward +X.
pub fn shells(at: Vec2) -> Relief {
    const RADIUS: f32 = 0.58;
    let mut relief = Relief { height: 0.0, light: 0.2 };
    let nearest_course = (at.x * 2.0).round() as i32;
    // Each course is laid over the one ahead of it, and darkens it along the rim.
    for course in (nearest_course - 2..=nearest_course + 2).rev() {
        let across = at.y + 0.5 * course.rem_euclid(2) as f32;
        let offset = Vec2::new(at.x - course as f32 / 2.0, across - across.round());
        let beyond_rim = offset.length() - RADIUS;
        relief.light *= 0.3.lerp(1.0, smoothstep(-0.04, 0.17, beyond_rim));

        let from_hinge = offset + Vec2::new(0.35, 0.0);
        let rib = 0.5 + 0.5 * (from_hinge.to_angle() * 19.0).cos();
        let rib_depth = smoothstep(0.25, 0.7, from_hinge.length());
        let growth_ring = (offset.length() * 70.0).sin();
        let shell = Relief {
            height: 0.45 + 0.85 * offset.x - 0.9 * offset.y * offset.y + 0.11 * rib * rib_depth + 0.008 * growth_ring,
            light: 1.0 - 0.3 * (1.0 - rib) * rib_depth,
        };
        relief = relief.mix(shell, smoothstep(0.0, -0.09, beyond_rim));
    }
    relief
}

/// Ribbons of three reeds, plaited over and under along the diagonals.
pub fn plait(at: Vec2) -> Relief {
    let ribbon = |across: f32, along: f32, phase: f32| {
        let side = (across - across.floor() - 0.5) / 0.41;
        let over = 0.5 + 0.5 * (PI * (along + across.floor() + phase)).sin();
        let reed = dome(((side * 1.5 + 0.5).rem_euclid(1.0) - 0.5) * 1.8);
        let body = smoothstep(1.1, 0.85, side.abs());
        Relief {
            height: body * (0.2 + 0.65 * over + 0.2 * reed - 0.1 * side * side),
            light: 0.12.lerp(0.25.lerp(1.0, smoothstep(0.1, 0.8, over)) * 0.5.lerp(1.0, reed), body),
        }
    };
    let (rising, falling) = (at.x + at.y, at.x - at.y);
    let (first, second) = (ribbon(rising, falling, 0.0), ribbon(falling, rising, 1.0));
    first.mix(second, smoothstep(-0.04, 0.04, second.height - first.height))
}

/// A string of beads along X between two twisted cords. Y runs from -1 to 1.
pub fn beads(at: Vec2) -> Relief {
    let bead = dome(Vec2::new(at.x - at.x.round(), at.y).length() / 0.5);
    let across_cord = (at.y.abs() - 0.76) / 0.24;
    let twist = 0.5 + 0.5 * (TAU * (at.x * 2.0 + at.y.abs() * 1.6)).cos();
    let cord = dome(across_cord) * 0.75.lerp(1.0, twist);
    Relief { height: bead.max(0.65 * cord), light: 0.2.lerp(1.0, smoothstep(0.0, 0.8, bead.max(cord))) }
}

/// The upper half of the unit circle, and 0 beyond it.
pub fn dome(offset: f32) -> f32 {
    (1.0 - offset * offset).max(0.0).sqrt()
}

/// Goes smoothly from 0 at `from` to 1 at `to`, which may be the lower of the two.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

/// A number from -1 to 1 that looks unrelated to its neighbours'.
pub fn scatter(cell: IVec3) -> f32 {
    let [x, y, z] = cell.as_uvec3().to_array();
    let seed = x.wrapping_mul(0x8da6_b343) ^ y.wrapping_mul(0xd816_3841) ^ z.wrapping_mul(0xcb1a_b31f);
    let mixed = (seed ^ (seed >> 15)).wrapping_mul(0x2c1b_3c6d);
    (mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39) as i32 as f32 / i32::MAX as f32
}

/// Value noise from -1 to 1, with features of one unit and of `octaves - 1` ever finer sizes.
pub fn noise(at: Vec3, octaves: i32) -> f32 {
    let octave = |at: Vec3| {
        let (cell, weight) = (at.floor().as_ivec3(), (at - at.floor()).map(|along| smoothstep(0.0, 1.0, along)));
        let edge = |y, z| scatter(cell + IVec3::new(0, y, z)).lerp(scatter(cell + IVec3::new(1, y, z)), weight.x);
        let face = |z| edge(0, z).lerp(edge(1, z), weight.y);
        face(0).lerp(face(1), weight.z)
    };
    (0..octaves).map(|level| octave(at * 2.13_f32.powi(level)) * 0.5_f32.powi(level + 1)).sum()
}
