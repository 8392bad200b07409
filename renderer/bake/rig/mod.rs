//! Skins and morph targets during a bake.
//!
//! A vertex carries only the number of its *binding*: its skin and its list of deltas. Simplifying never makes a new
//! binding, but keeps one of an edge's two and puts the merged vertex where that fits. So vertices that move alike
//! do so at every level, and coarser levels add no deltas.

mod bindings;
mod check;
mod skeleton;

use std::f64::consts::SQRT_2;
use std::sync::{Mutex, PoisonError};

use glam::{DVec3, DVec4, IVec3, Vec3, Vec3A};

pub use self::bindings::Lists;
pub use self::check::check;
use self::skeleton::Skeleton;
use super::grid::Grid;
use super::patch::Attributes;
use crate::Result;
use crate::pack::{Deformation, FULL_WEIGHT, Rig, Seams, Skin};
use crate::scratch::MeshColumns;
use crate::shaders::{Influence, MorphDelta, NO_MORPHS};

/// How many made-up poses rank the collapses. Each turns some of the hinges, and applies some of the targets.
const MOST_PROBES: usize = 3;
/// A turn by a right angle moves a point by this many times its distance from the axis.
const TURN_REACH: f64 = SQRT_2;
/// A target is often seen at its full weight, so its worst deviation is stated in full.
const MORPH_WEIGHT: f32 = 1.25;
const NO_INFLUENCE: Influence = Influence { box_min: Vec3::MAX, box_max: Vec3::MIN, reach: Vec3::ZERO };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Binding {
    skin: Skin,
    /// The first of its deltas, or [`NO_MORPHS`].
    morphs: u32,
}

/// All is empty for a mesh that cannot be posed.
#[derive(Default)]
pub struct Rigging {
    bindings: Vec<Binding>,
    /// Only its deltas are filled in.
    rig: Rig,
    skeleton: Skeleton,
    probes: usize,
    /// For each joint and then each target, over the clusters so far.
    influences: Mutex<Vec<Influence>>,
}

/// A point of a triangle.
pub struct Spot {
    /// On the grid.
    pub position: Vec3A,
    /// Each corner's binding, its offset from the point, and its share in the point.
    pub corners: [(u32, Vec3A, f32); 3],
}

impl Rigging {
    /// Also returns each vertex's binding, or nothing if the mesh cannot be posed. It must have passed [`check`].
    pub fn new(mesh: &MeshColumns, grid: &Grid) -> Result<(Self, Vec<u32>)> {
        if !mesh.can_be_posed() {
            return Ok(Default::default());
        }
        let (bindings, rig, of_vertex) = bindings::bind(mesh, grid, crate::MAX_MORPH_DELTAS)?;
        let skeleton = Skeleton::guess(mesh, grid, |vertex| &bindings[of_vertex[vertex as usize] as usize].skin)?;
        let features = skeleton.joint_count() + mesh.morph_targets.len();
        let influences = Mutex::new(vec![NO_INFLUENCE; features]);
        Ok((Self { bindings, rig, skeleton, probes: features.min(MOST_PROBES), influences }, of_vertex))
    }

    fn parts(&self, binding: u32) -> (&Skin, &[MorphDelta]) {
        let Binding { skin, morphs } = &self.bindings[binding as usize];
        (skin, self.rig.list(*morphs))
    }

    /// Whether two vertices at one place stay together in every pose.
    pub fn move_alike(&self, a: u32, b: u32) -> bool {
        a == b || {
            let [a, b] = [a, b].map(|binding| self.parts(binding));
            a.0 == b.0 && shifts(a.1).eq(shifts(b.1))
        }
    }

    /// Three for each probe.
    pub fn channel_count(&self) -> usize {
        3 * self.probes
    }

    /// Adds to each channel how far its probe moves a vertex with this binding, as a linear function of the vertex's
    /// offset from `origin`.
    pub fn add_motion(&self, binding: u32, origin: DVec3, channels: &mut [DVec4]) {
        let (skin, deltas) = self.parts(binding);
        for (joint, weight) in skin.influences() {
            let share = f64::from(weight) / f64::from(FULL_WEIGHT) * TURN_REACH;
            for (channel, function) in channels.iter_mut().zip(self.skeleton.motion(joint)) {
                *channel += function.with_w(function.dot(origin.extend(1.0))) * share;
            }
        }
        for delta in deltas {
            for axis in 0..3 {
                let channel = channel_of(self.skeleton.joint_count() + delta.target_index(), axis);
                channels[channel].w += f64::from(delta.position[axis] * MORPH_WEIGHT);
            }
        }
    }

    /// The square of how much farther apart two spots get: with every hinge between their joints at a right angle,
    /// and the worst target at its full weight.
    pub fn parting_squared(&self, a: &Spot, b: &Spot) -> f32 {
        let corners =
            || a.corners.into_iter().chain(b.corners.map(|(binding, offset, share)| (binding, offset, -share)));
        if corners().all(|(binding, ..)| binding == a.corners[0].0) {
            return 0.0;
        }
        let (mut pulls, mut moves) = (Vec::new(), Vec::new());
        for (binding, offset, share) in corners().filter(|&(.., share)| share != 0.0) {
            let (skin, deltas) = self.parts(binding);
            let pull = |weight: u32| offset.extend(1.0) * (share * weight as f32 / FULL_WEIGHT as f32);
            skin.influences().for_each(|(joint, weight)| skeleton::add_to(&mut pulls, joint, pull(weight)));
            moves.extend(shifts(deltas).map(|(target, shift)| (target, shift * share)));
        }
        (greatest_sum(moves) * MORPH_WEIGHT).powi(2)
            + TURN_REACH.powi(2) as f32 * self.skeleton.leverage_squared(pulls, a.position)
    }

    /// The stream of a finished cluster. The boxes of what moves its vertices grow to hold them.
    pub fn deformation(&self, positions: &[IVec3], attributes: &[Attributes], seams: Seams) -> Deformation {
        if self.bindings.is_empty() {
            return Deformation { seams, ..Deformation::default() };
        }
        let joint_count = self.skeleton.joint_count();
        let mut influences = self.influences.lock().unwrap_or_else(PoisonError::into_inner);
        for (position, vertex) in positions.iter().map(|position| position.as_vec3()).zip(attributes) {
            let (skin, deltas) = self.parts(vertex.binding);
            let joints = skin.influences().map(|(joint, _)| (joint, Vec3::ZERO));
            for (index, shift) in joints.chain(deltas.iter().map(|it| (joint_count + it.target_index(), it.position))) {
                let Influence { box_min, box_max, reach } = &mut influences[index];
                (*box_min, *box_max, *reach) = (box_min.min(position), box_max.max(position), reach.max(shift.abs()));
            }
        }
        drop(influences);
        let bindings = attributes.iter().map(|vertex| &self.bindings[vertex.binding as usize]);
        let has_morphs = bindings.clone().any(|binding| binding.morphs != NO_MORPHS);
        Deformation {
            skins: bindings.clone().filter(|_| joint_count > 0).map(|binding| binding.skin).collect(),
            morphs: bindings.filter(|_| has_morphs).map(|binding| binding.morphs).collect(),
            seams,
        }
    }

    pub fn finish(self) -> Rig {
        let mut joints = self.influences.into_inner().unwrap_or_else(PoisonError::into_inner);
        let targets = joints.split_off(self.skeleton.joint_count());
        joints.truncate(joints.iter().rposition(|joint| *joint != NO_INFLUENCE).map_or(0, |last| last + 1));
        Rig { joints, targets, ..self.rig }
    }
}

/// The targets that move a vertex, and by how much.
fn shifts(deltas: &[MorphDelta]) -> impl Iterator<Item = (usize, Vec3)> {
    deltas.iter().filter(|delta| delta.position != Vec3::ZERO).map(|delta| (delta.target_index(), delta.position))
}

/// The greatest length to which the moves of one target add up.
fn greatest_sum(mut moves: Vec<(usize, Vec3)>) -> f32 {
    moves.sort_by_key(|&(target, _)| target);
    let sums = moves.chunk_by(|a, b| a.0 == b.0).map(|all| all.iter().map(|it| it.1).sum::<Vec3>());
    sums.map(Vec3::length).fold(0.0, f32::max)
}

/// The channel for an axis of a hinge or a target. Those that share a probe swap axes, so that opposites do not cancel.
fn channel_of(feature: usize, axis: usize) -> usize {
    3 * (feature % MOST_PROBES) + (axis + feature / MOST_PROBES) % 3
}
