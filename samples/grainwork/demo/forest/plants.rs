//! Grows trees and grass. Wood has material slot 0, and a tree's leaves have slot 1.

use std::f32::consts::TAU;

use grainwork::Mesh;
use grainwork::glam::{FloatExt, IVec3, Quat, Vec3};

use super::species::Species;
use crate::demo::carving::{noise, scatter};
use crate::demo::sheet::srgb;

const GOLDEN_ANGLE: f32 = 2.399_963;
/// From the trunk to the twigs: the sides of a branch, and its segments.
const SHAPES: [(usize, usize); 5] = [(14, 28), (6, 8), (4, 4), (3, 2), (3, 1)];
/// A branch has one of the next order for every so much of its own length, in metres.
const FORK_DISTANCES: [f32; 3] = [0.36, 0.16, 0.12];
/// Branches fork no further than to this share of a tree's triangles.
const WOOD_SHARE: f32 = 0.3;
/// A leaf's rim, as shares of its length and its width. It is folded along its middle, and has 4 triangles.
const LEAF: [(f32, f32); 6] = [(0.0, 0.0), (0.25, 0.5), (0.65, 0.42), (1.0, 0.0), (0.65, -0.42), (0.25, -0.5)];
const LEAF_TRIANGLES: [[u32; 3]; 4] = [[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 5]];
/// Its area over its length times its width.
const LEAF_FILL: f32 = 0.64;
/// Of a patch's blades together, over that of its ground.
const GRASS_AREA: f32 = 1.1;

/// Numbers from -1 to 1.
struct Dice(i32);

impl Dice {
    fn roll(&mut self) -> f32 {
        self.0 += 1;
        scatter(IVec3::new(self.0, self.0 >> 8, 11))
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.roll(), self.roll(), self.roll())
    }
}

struct Branch {
    spine: Vec<Vec3>,
    length: f32,
    radius: f32,
}

impl Branch {
    /// It turns upward by `lift` along its way, and wanders.
    fn grow(
        order: usize,
        start: Vec3,
        mut heading: Vec3,
        length: f32,
        radius: f32,
        lift: f32,
        dice: &mut Dice,
    ) -> Self {
        let (segments, mut spine) = (SHAPES[order].1, vec![start]);
        for _ in 0..segments {
            spine.push(spine[spine.len() - 1] + heading * length / segments as f32);
            let wander = if order == 0 { 0.045 } else { 0.2 };
            heading = (heading + Vec3::Y * lift / segments as f32 + dice.vector() * wander).normalize();
        }
        Self { spine, length, radius }
    }

    /// The place, the heading and the radius at a share of its length.
    fn at(&self, along: f32) -> (Vec3, Vec3, f32) {
        let place = along * (self.spine.len() - 1) as f32;
        let segment = (place as usize).min(self.spine.len() - 2);
        let (from, to) = (self.spine[segment], self.spine[segment + 1]);
        (from.lerp(to, place - segment as f32), (to - from).normalize(), self.radius * (1.0 - 0.92 * along))
    }

    fn append_to(&self, mesh: &mut Mesh, order: usize, bark: Vec3) {
        let ((sides, segments), first) = (SHAPES[order], mesh.positions.len() as u32);
        let mut across = self.at(0.0).1.any_orthonormal_vector();
        for ring in 0..segments {
            let (center, heading, radius) = self.at(ring as f32 / segments as f32);
            across = across.reject_from_normalized(heading).normalize();
            let flare = if order == 0 { 1.0 + 0.9 * (-1.2 * ring as f32).exp() } else { 1.0 };
            for side in 0..sides {
                let outward = Quat::from_axis_angle(heading, TAU * side as f32 / sides as f32) * across;
                let grain = noise(center * 2.0 + outward * 2.5, 2);
                add_vertex(
                    mesh,
                    center + outward * radius * flare * (1.0 + 0.2 * grain),
                    outward,
                    bark * (1.0 + grain),
                );
            }
        }
        add_vertex(mesh, self.at(1.0).0, self.at(1.0).1, bark);
        let vertex =
            |ring: usize, side: usize| first + (ring * sides + if ring < segments { side % sides } else { 0 }) as u32;
        for (ring, side) in (0..segments).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            mesh.triangles.push([vertex(ring, side), vertex(ring, side + 1), vertex(ring + 1, side)]);
            if ring + 1 < segments {
                mesh.triangles.push([vertex(ring, side + 1), vertex(ring + 1, side + 1), vertex(ring + 1, side)]);
            }
        }
    }
}

fn add_vertex(mesh: &mut Mesh, position: Vec3, normal: Vec3, color: Vec3) {
    mesh.positions.push(position);
    mesh.normals.push(normal);
    mesh.colors.push(srgb(color));
}

/// A tree over the origin with so many triangles. With fewer, it has fewer orders of branches, and larger leaves.
pub fn tree(species: &Species, triangles: usize) -> Mesh {
    let (mut mesh, mut dice) = (Mesh::default(), Dice(species.limbs as i32 * 1000));
    let trunk = Branch::grow(0, Vec3::Y * -0.4, Vec3::Y, species.height * 0.88, species.trunk_radius, 2.0, &mut dice);
    trunk.append_to(&mut mesh, 0, species.bark);
    let limb = |index: usize| {
        let up = (index as f32 + 0.5) / species.limbs as f32;
        let (start, _, radius) = trunk.at(species.bare.lerp(1.0, up));
        let angle = (species.angles[0].lerp(species.angles[1], up) + 8.0 * dice.roll()).to_radians();
        let heading = Quat::from_rotation_y(GOLDEN_ANGLE * index as f32) * Vec3::new(angle.sin(), angle.cos(), 0.0);
        let length = species.reach * (species.outline)(up) * (1.0 + 0.22 * dice.roll());
        Branch::grow(1, start, heading, length, (0.02 * length).min(0.7 * radius), species.lift[0], &mut dice)
    };
    let mut branches = Vec::from_iter((0..species.limbs).map(limb));
    for (order, &(sides, segments)) in SHAPES.iter().enumerate().skip(1) {
        if (mesh.triangles.len() + branches.len() * sides * (2 * segments - 1)) as f32 > WOOD_SHARE * triangles as f32 {
            break;
        }
        // Twigs are dark, even on a birch.
        let bark = if order > 1 { species.bark.min(Vec3::new(0.12, 0.09, 0.06)) } else { species.bark };
        branches.iter().for_each(|branch| branch.append_to(&mut mesh, order, bark));
        if let Some(&distance) = FORK_DISTANCES.get(order - 1) {
            branches =
                branches.iter().flat_map(|it| forks(it, order + 1, distance, species.lift[1], &mut dice)).collect();
        }
    }
    mesh.material_slots = vec![0; mesh.triangles.len()];
    let leaves = triangles.saturating_sub(mesh.triangles.len()).div_ceil(LEAF_TRIANGLES.len());
    add_leaves(&mut mesh, species, &branches, leaves, &mut dice);
    mesh.material_slots.resize(mesh.triangles.len(), 1);
    mesh
}

/// The branches of some `order` that grow from `parent`, to its left and right in turn.
fn forks(parent: &Branch, order: usize, distance: f32, lift: f32, dice: &mut Dice) -> Vec<Branch> {
    let count = (parent.length / distance).ceil().max(2.0) as usize;
    let fork = |index: usize| {
        let along = 0.22.lerp(0.98, (index as f32 + 0.7 + 0.3 * dice.roll()) / count as f32);
        let (start, heading, radius) = parent.at(along);
        let side = heading.cross(Vec3::Y).normalize_or(Vec3::X) * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let heading = (heading * 0.7 + Quat::from_axis_angle(heading, 1.1 * dice.roll()) * side).normalize();
        let length = parent.length * (0.56 - 0.26 * along) * (1.0 + 0.25 * dice.roll()) + 0.05;
        Branch::grow(order, start, heading, length, (0.6 * radius).max(0.003), lift, dice)
    };
    (0..count).map(fork).collect()
}

/// They face up and out of the crown, and are darker deep inside it.
fn add_leaves(mesh: &mut Mesh, species: &Species, twigs: &[Branch], count: usize, dice: &mut Dice) {
    let width = (species.leaf_area / count as f32 / LEAF_FILL / species.slenderness).sqrt();
    let height_in_crown =
        |point: Vec3| ((point.y / species.height - species.bare) / (1.0 - species.bare)).clamp(0.0, 1.0);
    // Where the crown is narrow it has few twigs, so each has more leaves.
    let share = |twig: &Branch| twig.length / (species.outline)(height_in_crown(twig.spine[0])).powf(1.6);
    let shares = Vec::from_iter(twigs.iter().map(share));
    let step = shares.iter().sum::<f32>() / count as f32;
    let (mut twig, mut way) = (0, 0.0);
    for _ in 0..count {
        way += step;
        while way > shares[twig] && twig + 1 < twigs.len() {
            (way, twig) = (way - shares[twig], twig + 1);
        }
        let (stem, heading, _) = twigs[twig].at(0.15.lerp(1.0, (way / shares[twig]).min(1.0)));
        let outward = stem.with_y(0.0).normalize_or_zero();
        let normal = (Vec3::Y * 0.7 + outward * 0.55 + dice.vector() * 0.75).normalize_or(Vec3::Y);
        let along = (heading * 0.5 + dice.vector())
            .reject_from_normalized(normal)
            .normalize_or(normal.any_orthonormal_vector());
        let (across, size) = (normal.cross(along), width * (1.0 + 0.2 * dice.roll()));
        let base = stem + dice.vector() * 0.15 * twigs[twig].length;

        let up = height_in_crown(stem);
        let exposure = (stem.with_y(0.0).length() / (species.reach * (species.outline)(up))).max(up).min(1.0);
        let yellow = 0.5 * noise(stem * 0.9, 2) + 0.15 * dice.roll();
        let color = species.leaf * Vec3::new(1.0 + yellow, 1.0 + 0.4 * yellow, 1.0) * 0.55.lerp(1.1, exposure);
        let first = mesh.positions.len() as u32;
        for (forward, sideways) in LEAF {
            let offset = along * forward * species.slenderness + across * sideways + normal * 0.3 * sideways.abs();
            add_vertex(mesh, base + offset * size, normal - across * 0.6 * sideways, color);
        }
        mesh.triangles.extend(LEAF_TRIANGLES.map(|[a, b, c]| [first + a, first + c, first + b]));
    }
}

/// A round patch of blades, with about so many triangles. It thins out toward its rim, so that patches blend.
pub fn grass(radius: f32, triangles: usize) -> Mesh {
    let (mut mesh, mut dice, blades) = (Mesh::default(), Dice(0), triangles.div_ceil(5));
    let half_width = (GRASS_AREA * TAU / 2.0 * radius * radius / blades as f32 / 0.6).min(0.05);
    for blade in 0..blades {
        let out = radius * ((blade as f32 + 0.5) / blades as f32).powf(0.6);
        let root =
            Quat::from_rotation_y(GOLDEN_ANGLE * blade as f32) * Vec3::X * out + dice.vector().with_y(-0.3) * 0.05;
        let (lean, height) =
            (Quat::from_rotation_y(TAU * dice.roll()) * Vec3::X, 0.4 + 0.2 * noise(root * 3.0, 2) + 0.13 * dice.roll());
        let (bend, dryness) =
            (0.55 + 0.45 * dice.roll(), (0.2 + 0.3 * dice.roll() + noise(root * 2.0 + 9.0, 1)).clamp(0.0, 1.0));
        let color = Vec3::new(0.14, 0.25, 0.04).lerp(Vec3::new(0.38, 0.36, 0.11), dryness);
        let first = mesh.positions.len() as u32;
        for (up, side) in [(0.0, -1.0), (0.0, 1.0), (0.4, -1.0), (0.4, 1.0), (0.75, -0.7), (0.75, 0.7), (1.0, 0.0)] {
            let spine = (Vec3::Y * up * (1.0 - 0.3 * bend * up) + lean * bend * up * up) * height;
            let normal = Vec3::Y * (0.5 + 2.0 * bend * up) - lean;
            add_vertex(
                &mut mesh,
                root + spine + lean.cross(Vec3::Y) * side * half_width,
                normal,
                color * 0.55.lerp(1.15, up),
            );
        }
        mesh.triangles.extend(
            [[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4], [4, 5, 6]].map(|corners| corners.map(|at| first + at)),
        );
    }
    mesh
}
