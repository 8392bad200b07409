//! The planet's land as a function of direction: a sum of octaves, each shaped by those before it.

use grainwork::glam::{DVec3, FloatExt, UVec3, Vec3, Vec4};

use crate::demo::carving::smoothstep;

/// Of the sea, in metres.
pub const RADIUS: f64 = 12_000.0;
/// The planet's axis leans, so that the place straight up, where the built-in sky is upright, is no pole.
const AXIS: Vec3 = Vec3::new(-0.36, 0.48, -0.8);
/// Octave n has 2^n cells in a radius, times this. That leaves four texels to a cell in a face of 2^(n + 3).
const FIRST_FREQUENCY: f64 = 1.27;

/// The octaves so far.
#[derive(Clone, Copy, Default)]
pub struct Land(pub Vec4);

impl Land {
    /// The sum of the first `octaves`.
    pub fn toward(direction: DVec3, octaves: u32) -> Self {
        (0..octaves).fold(Self::default(), |land, octave| land.with_octave(direction, octave))
    }

    /// In metres. It is negative under the sea.
    pub fn height(self) -> f32 {
        self.0.x
    }

    pub fn with_octave(self, direction: DVec3, octave: u32) -> Self {
        let frequency = FIRST_FREQUENCY * f64::from(1 << octave);
        // Each octave is turned another way, or their lattices would line up.
        let [a, b, c] = [0, 1, 2].map(|axis| direction[(axis + octave as usize) % 3]);
        let turned = DVec3::new(2.0 * a + 2.0 * b - c, 2.0 * b + 2.0 * c - a, 2.0 * c + 2.0 * a - b) / 3.0;
        let noise = noise(turned * frequency + 0.37 * f64::from(octave), octave);
        let cell = (RADIUS / frequency) as f32;

        let highland = smoothstep(20.0, 180.0, self.height());
        let rise = match octave {
            0..=2 => noise.x * 380.0 * 0.62_f32.powi(octave as i32),
            // Folding the noise makes crests.
            3..=8 => cell * (0.035 * noise.x + 0.34 * highland * (0.45 - (noise.x * noise.x + 0.004).sqrt())),
            _ => cell * noise.x * 0.045.lerp(0.13, highland),
        };
        let dampness = noise.y * 0.74_f32.powi(octave as i32);
        let patches = noise.z * if octave < 5 { 0.0 } else { 0.3 };
        let grain = noise.w * if octave < 10 { 0.08 } else { 0.42 };
        Self(self.0 + Vec4::new(rise, dampness, patches, grain))
    }

    /// The linear colour and the roughness, given the steepness as a slope.
    pub fn cover(self, direction: DVec3, steepness: f32) -> (Vec3, f32) {
        let [height, dampness, patches, grain] = self.0.to_array();
        let cold = direction.as_vec3().dot(AXIS).abs().powi(6) * 1.5 + height / 520.0 + 0.1 * dampness;
        if height < 0.0 {
            let water =
                Vec3::new(0.03, 0.2, 0.22).lerp(Vec3::new(0.004, 0.022, 0.075), smoothstep(-8.0, 45.0, -height));
            let ice = smoothstep(0.85, 0.87, cold + 0.12 * patches);
            return (water.lerp(Vec3::new(0.7, 0.78, 0.84), ice), 0.32.lerp(0.6, ice));
        }
        let meadow = Vec3::new(0.24, 0.25, 0.09)
            .lerp(Vec3::new(0.06, 0.12, 0.045), smoothstep(-0.5, 0.7, dampness + 0.6 * patches));
        let soil = Vec3::new(0.36, 0.26, 0.14);
        let mut color = soil.lerp(meadow, smoothstep(-0.85, -0.35, dampness + 0.45 * patches + 0.15 * grain));
        color = Vec3::new(0.56, 0.48, 0.32).lerp(color, smoothstep(1.5, 4.0, height + 1.5 * patches));
        let rock = Vec3::new(0.26, 0.225, 0.19) * (1.0 + 0.25 * patches);
        color = color.lerp(rock, smoothstep(0.5, 0.62, steepness + 0.28 * cold + 0.1 * patches));
        let snow = smoothstep(0.8, 0.84, cold + 0.08 * patches - 0.2 * steepness);
        ((color * (0.3 * grain).exp()).lerp(Vec3::new(0.86, 0.88, 0.92), snow), 0.9.lerp(0.6, snow))
    }
}

/// Four unrelated value noises from -1 to 1, which take a byte each of one hash.
fn noise(at: DVec3, seed: u32) -> Vec4 {
    // Where all is positive, a cast rounds down.
    let at = at + f64::from(1 << 20);
    let cell = at.as_uvec3();
    let weight = (at - cell.as_dvec3()).as_vec3();
    let weight = weight * weight * (3.0 - 2.0 * weight);
    let corner = |x: u32, y: u32, z: u32| {
        let parts = (cell + UVec3::new(x, y, z)).wrapping_mul(UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
        let mixed = parts.x ^ parts.y ^ parts.z ^ (seed + SEED).wrapping_mul(0x9e37_79b9);
        let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d);
        let mixed = (mixed ^ (mixed >> 13)).wrapping_mul(0x297a_2d39);
        Vec4::from((mixed ^ (mixed >> 16)).to_le_bytes().map(f32::from))
    };
    let edge = |y: u32, z: u32| corner(0, y, z).lerp(corner(1, y, z), weight.x);
    let face = |z: u32| edge(0, z).lerp(edge(1, z), weight.y);
    face(0).lerp(face(1), weight.z) / 127.5 - 1.0
}

/// One that has a shore under mountains straight up.
const SEED: u32 = 56;
