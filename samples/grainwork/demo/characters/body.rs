//! The figure: tapered capsules that melt into one skin, with its clothes, its weights and its breath.

use grainwork::glam::{FloatExt, Vec2, Vec3, Vec3Swizzles, Vec4};
use grainwork::{Mesh, MorphTarget};
use rayon::prelude::*;

use super::skeleton::*;
use super::skin;
use crate::demo::carving::{noise, smoothstep};
use crate::demo::sheet::srgb;

/// The material slots.
const SKIN: usize = 0;
const SWEATER: usize = 1;
const TROUSERS: usize = 2;
const SHOES: usize = 3;
const HAIR: usize = 4;
pub const GARMENTS: usize = 5;

/// A capsule of the left half. Lengths are in metres.
struct Limb {
    joint: usize,
    garment: usize,
    ends: [Vec3; 2],
    radii: [f32; 2],
    /// How far it melts into those before it.
    melt: f32,
}

impl Limb {
    fn distance(&self, at: Vec3) -> f32 {
        let (way, from) = (self.ends[1] - self.ends[0], at - self.ends[0]);
        let along = (from.dot(way) / way.length_squared()).clamp(0.0, 1.0);
        from.distance(way * along) - self.radii[0].lerp(self.radii[1], along)
    }

    /// How far beyond the nearest limb its joint still has some weight.
    fn pull(&self) -> f32 {
        match self.joint {
            joint if (HAND..THIGH).contains(&joint) => 0.007,
            NECK | HEAD | FOOT | TOES => 0.02,
            FOREARM | SHIN => 0.025,
            _ => 0.05,
        }
    }
}

fn limbs(joints: &[Joint]) -> Vec<Limb> {
    let (at, point) = (|joint: usize| joints[joint].at, Vec3::new);
    let (cuff, calf) = (at(HAND) - ALONG_ARM * 0.035, at(SHIN).lerp(at(FOOT), 0.33) - Vec3::Z * 0.012);
    let mut all = vec![
        (PELVIS, TROUSERS, [point(0.05, 0.93, -0.015), point(0.045, 1.0, -0.005)], [0.1, 0.09], 0.01),
        (THIGH, TROUSERS, [at(THIGH) - Vec3::Y * 0.03, at(SHIN)], [0.083, 0.058], 0.025),
        (SHIN, TROUSERS, [at(SHIN), calf], [0.056, 0.058], 0.008),
        (SHIN, TROUSERS, [calf, at(FOOT) + Vec3::Y * 0.04], [0.058, 0.043], 0.004),
        (SPINE, SWEATER, [point(0.048, 1.05, 0.0), point(0.04, 1.17, 0.004)], [0.106, 0.098], 0.01),
        (CHEST, SWEATER, [point(0.045, 1.23, 0.004), point(0.06, 1.335, 0.0)], [0.1, 0.106], 0.025),
        (COLLAR, SWEATER, [point(0.05, 1.41, -0.02), at(ARM)], [0.052, 0.052], 0.03),
        (NECK, SWEATER, [point(0.0, 1.44, -0.015), point(0.0, 1.458, -0.012)], [0.062, 0.06], 0.012),
        (ARM, SWEATER, [at(ARM), at(FOREARM)], [0.053, 0.043], 0.015),
        (FOREARM, SWEATER, [at(FOREARM), cuff], [0.044, 0.032], 0.006),
        (NECK, SKIN, [point(0.0, 1.48, -0.012), point(0.0, 1.56, -0.004)], [0.046, 0.046], 0.01),
        (HEAD, SKIN, [point(0.0, 1.655, -0.012), point(0.0, 1.655, 0.016)], [0.08, 0.077], 0.02),
        (HEAD, SKIN, [point(0.012, 1.615, 0.022), point(0.004, 1.562, 0.05)], [0.06, 0.034], 0.025),
        (HEAD, SKIN, [point(0.0, 1.64, 0.088), point(0.0, 1.611, 0.101)], [0.005, 0.0105], 0.01),
        (HEAD, SKIN, [point(0.08, 1.638, -0.004), point(0.074, 1.614, 0.002)], [0.013, 0.009], 0.005),
        (HEAD, HAIR, [point(0.0, 1.668, -0.028), point(0.0, 1.682, 0.008)], [0.083, 0.08], 0.01),
        (HEAD, HAIR, [point(0.0, 1.66, -0.035), point(0.0, 1.61, -0.042)], [0.074, 0.052], 0.015),
        (HEAD, HAIR, [point(0.0, 1.725, 0.058), point(0.04, 1.714, 0.05)], [0.035, 0.028], 0.02),
        (FOOT, SHOES, [at(FOOT), point(0.122, 0.03, -0.032)], [0.038, 0.043], 0.01),
        (FOOT, SHOES, [point(0.123, 0.05, 0.0), at(TOES).with_y(0.018)], [0.044, 0.046], 0.02),
        (TOES, SHOES, [at(TOES).with_y(0.016), point(0.13, 0.012, 0.155)], [0.044, 0.036], 0.008),
        (FOREARM, SKIN, [cuff, at(HAND)], [0.023, 0.021], 0.004),
    ];
    for root in (FINGERS..THIGH).step_by(2) {
        let (tip, width) = (at(root + 1).lerp(at(root), -0.8), if root == FINGERS { 0.0115 } else { 0.009 });
        all.extend([
            (HAND, SKIN, [at(HAND).lerp(at(root), 0.25), at(root)], [0.015, 0.0105], 0.008),
            (root, SKIN, [at(root), at(root + 1)], [width, 0.9 * width], 0.003),
            (root + 1, SKIN, [at(root + 1), tip], [0.9 * width, 0.8 * width], 0.001),
        ]);
    }
    all.into_iter().map(|(joint, garment, ends, radii, melt)| Limb { joint, garment, ends, radii, melt }).collect()
}

/// The smaller of two distances, rounded where they are within `melt` of each other.
fn union(a: f32, b: f32, melt: f32) -> f32 {
    a.min(b) - (melt - (a - b).abs()).max(0.0).powi(2) / (4.0 * melt)
}

/// The distance to each garment.
fn distances(limbs: &[Limb], at: Vec3) -> [f32; GARMENTS] {
    // Rounding the mirror leaves no crease down the middle.
    let (left, mut all) = (at.with_x((at.x * at.x + 1e-5).sqrt()), [1.0; GARMENTS]);
    for limb in limbs {
        all[limb.garment] = union(all[limb.garment], limb.distance(left), limb.melt);
    }
    all[SHOES] = -union(-all[SHOES], at.y, 0.008);
    let nearest = (0..GARMENTS).min_by(|&a, &b| all[a].total_cmp(&all[b])).unwrap_or(SKIN);
    for garment in [SWEATER, TROUSERS, HAIR] {
        if all[garment] < 0.02 && all[garment] < all[nearest] + 0.012 {
            all[garment] -= relief(garment, left, at) * smoothstep(0.02, 0.008, all[garment].abs());
        }
    }
    all
}

/// Folds, ribs and locks.
fn relief(garment: usize, left: Vec3, at: Vec3) -> f32 {
    match garment {
        SWEATER => {
            let ribs = (left.x * 420.0).sin() * smoothstep(0.16, 0.12, left.x) * smoothstep(0.03, 0.07, at.z.abs());
            0.0035 * noise(at * Vec3::new(22.0, 34.0, 22.0), 2) + 0.0005 * ribs
        }
        TROUSERS => 0.005 * noise(Vec3::new(at.x * 16.0, at.y * 30.0 + left.x * 25.0, at.z * 16.0), 2),
        _ => 0.0035 * noise(at * Vec3::new(110.0, 25.0, 25.0), 2),
    }
}

/// Eyes, brows and a mouth, as factors on the skin.
fn face(at: Vec3) -> Vec3 {
    let spot = at.with_x(at.x.abs()).xy();
    let within = |center: Vec2, reach: Vec2| smoothstep(1.15, 0.8, ((spot - center) / reach).length());
    let eye = within(Vec2::new(0.031, 1.643), Vec2::new(0.008, 0.0085));
    let brow = within(Vec2::new(0.033, 1.667 - 10.0 * (spot.x - 0.033).powi(2)), Vec2::new(0.018, 0.004));
    let mouth = within(Vec2::new(0.0, 1.577 + 14.0 * spot.x * spot.x), Vec2::new(0.023, 0.0045));
    let painted = Vec3::ONE.lerp(Vec3::new(0.55, 0.2, 0.22), mouth).lerp(Vec3::splat(0.02), eye.max(0.85 * brow));
    if at.z > 0.03 { painted } else { Vec3::ONE }
}

/// The four joints whose limbs are nearest. Each weight is what it has above the fifth's, so that none ends in a step.
fn influences(limbs: &[Limb], at: Vec3) -> ([u16; 4], Vec4) {
    let nearest = limbs.iter().map(|limb| limb.distance(at.with_x(at.x.abs()))).fold(f32::MAX, f32::min);
    let mut weights: [(u16, f32); COUNT] = std::array::from_fn(|joint| (joint as u16, 0.0));
    for limb in limbs {
        for (x, side) in [(at.x, 0), (-at.x, SIDE)] {
            let weight = (1.0 - (limb.distance(at.with_x(x)) - nearest) / limb.pull()).max(0.0).powi(2);
            // One leg must not drag the other.
            let (joint, share) =
                if limb.joint < COLLAR { (limb.joint, 1.0) } else { (limb.joint + side, smoothstep(-0.015, 0.03, x)) };
            weights[joint].1 = weights[joint].1.max(weight * share);
        }
    }
    weights.sort_by(|a, b| b.1.total_cmp(&a.1));
    let strongest = [0, 1, 2, 3].map(|rank| weights[rank]);
    (strongest.map(|(joint, _)| joint), Vec4::from(strongest.map(|(_, weight)| weight)) - weights[4].1)
}

/// Its one morph target fills its chest.
pub fn figure(joints: &[Joint], triangles: f32) -> Mesh {
    let limbs = limbs(joints);
    let distance = |at: Vec3| distances(&limbs, at).into_iter().fold(1.0, |a, b| union(a, b, 0.003));
    let mut mesh = skin::wrap(&distance, [Vec3::new(-0.75, -0.05, -0.2), Vec3::new(0.75, 1.85, 0.25)], triangles);
    let dress = |&at: &Vec3| {
        let (all, mut order) = (distances(&limbs, at), [SKIN, SWEATER, TROUSERS, SHOES, HAIR]);
        order.sort_by(|&a, &b| all[a].total_cmp(&all[b]));
        // It is dark in the crease between two garments, which also hides the steps of their border.
        let light = 0.12.lerp(1.0, smoothstep(0.0005, 0.007, all[order[1]] - all[order[0]]));
        (order[0] as u16, srgb(face(at) * light))
    };
    let garments: Vec<u16>;
    (garments, mesh.colors) = mesh.positions.par_iter().map(dress).unzip();
    let slot = |corners: &[u32; 3]| corners.iter().map(|&vertex| garments[vertex as usize]).fold(0, u16::max);
    mesh.material_slots = mesh.triangles.iter().map(slot).collect();
    (mesh.joints[0], mesh.weights[0]) = mesh.positions.par_iter().map(|&at| influences(&limbs, at)).unzip();

    let breath = |&at: &Vec3| {
        let share = smoothstep(0.2, 0.05, (at.y - 1.24).abs()) * smoothstep(0.19, 0.1, at.x.abs());
        Vec3::new(0.06 * at.x, 0.0, 0.2 * at.z.max(0.0)) * share
    };
    mesh.morph_targets.push_mut(MorphTarget::default()).positions = mesh.positions.iter().map(breath).collect();
    mesh
}
