//! Guesses from the weights alone which joints hinge on which, and where.
//!
//! A hinge lies in the middle of the surface that two joints share, and the tree takes the hinges with the most such
//! surface. A joint that shares none with the tree turns freely about its own middle.

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::AddAssign;

use glam::{DVec4, Vec3A, Vec4, Vec4Swizzles};

use super::{MOST_PROBES, channel_of};
use crate::Result;
use crate::bake::grid::Grid;
use crate::bake::piece::{Piece, map_blocks};
use crate::pack::Skin;
use crate::scratch::MeshColumns;

/// What the joints without a parent hinge on.
const WORLD: usize = usize::MAX;

type Motion = [DVec4; 3 * MOST_PROBES];

#[derive(Default)]
pub struct Skeleton {
    /// For each joint.
    hinges: Vec<Hinge>,
}

#[derive(Clone, Copy, Default)]
struct Hinge {
    parent: usize,
    /// From 1, and above its parent's.
    rank: usize,
    /// On the grid.
    pivot: Vec3A,
    /// For each channel of the probes, the sum of a grid point's offsets from the pivots above it.
    motion: Motion,
}

impl Skeleton {
    pub fn guess<'a>(mesh: &MeshColumns, grid: &Grid, skin_of: impl Fn(u32) -> &'a Skin + Sync) -> Result<Self> {
        // For two joints, a weighted sum of the places that both move. For one twice, of those that it moves.
        let mut shared = BTreeMap::<[usize; 2], DVec4>::new();
        let of_blocks = map_blocks(mesh.triangles.len(), |block| {
            let (piece, mut shared, mut weights) = (Piece::of_range(mesh, block)?, BTreeMap::new(), Vec::new());
            for (triangle, vertices) in piece.triangles.iter().enumerate() {
                let [a, b, c] = piece.corners(triangle).map(|corner| grid.snap(corner).as_dvec3());
                let is_finite = piece.corners(triangle).iter().all(|corner| corner.is_finite());
                let place = ((a + b + c) / 3.0).extend(1.0) * (b - a).cross(c - a).length().max(1.0);
                weights.clear();
                for skin in vertices.map(|vertex| skin_of(piece.vertices[vertex as usize])).iter().filter(|_| is_finite)
                {
                    skin.influences().for_each(|(joint, weight)| add_to(&mut weights, joint, weight));
                }
                let Some(&(chief, most)) = weights.iter().max_by_key(|&&(_, weight)| weight) else { continue };
                for &(joint, weight) in &weights {
                    let sum: &mut DVec4 = shared.entry([chief.min(joint), chief.max(joint)]).or_default();
                    *sum += place * f64::from(most) * f64::from(weight);
                }
            }
            Ok(shared)
        })?;
        of_blocks.into_iter().flatten().for_each(|(pair, sum)| *shared.entry(pair).or_default() += sum);
        Ok(Self::span(&shared))
    }

    /// Prim's algorithm, in which the world is the last resort.
    fn span(shared: &BTreeMap<[usize; 2], DVec4>) -> Self {
        let joint_count = shared.keys().map(|&[_, higher]| higher + 1).fold(0, usize::max);
        let mut neighbors = vec![Vec::new(); joint_count];
        // Positive floats sort like their bits.
        let mut waiting = BinaryHeap::new();
        for (&[a, b], sum) in shared {
            if a == b {
                waiting.push((false, sum.w.to_bits(), a, WORLD));
            } else {
                neighbors[a].push((true, sum.w.to_bits(), b, a));
                neighbors[b].push((true, sum.w.to_bits(), a, b));
            }
        }
        let (mut hinges, mut rank) = (vec![Hinge::default(); joint_count], 0);
        while let Some((_, _, joint, parent)) = waiting.pop() {
            if hinges[joint].rank > 0 {
                continue;
            }
            let sum = shared[&if parent == WORLD { [joint; 2] } else { [joint.min(parent), joint.max(parent)] }];
            let (pivot, mut motion) = (sum.xyz() / sum.w, hinges.get(parent).copied().unwrap_or_default().motion);
            for axis in 0..3 {
                motion[channel_of(rank, axis)] += DVec4::AXES[axis].with_w(-pivot[axis]);
            }
            rank += 1;
            hinges[joint] = Hinge { parent, rank, pivot: pivot.as_vec3a(), motion };
            waiting.extend(&neighbors[joint]);
        }
        Self { hinges }
    }

    pub fn joint_count(&self) -> usize {
        self.hinges.len()
    }

    pub fn motion(&self, joint: usize) -> &Motion {
        &self.hinges[joint].motion
    }

    /// `pulls` has for each joint a weighted sum of offsets from `center`, and the sum of those weights; over all
    /// joints, both are zero. For each hinge, what hangs on it sums to an arm. This adds up their squares.
    pub fn leverage_squared(&self, mut pulls: Vec<(usize, Vec4)>, center: Vec3A) -> f32 {
        let mut sum = 0.0;
        while pulls.len() > 1 {
            let rank = |&index: &usize| self.hinges.get(pulls[index].0).map_or(0, |hinge| hinge.rank);
            let (joint, pull) = pulls.swap_remove((0..pulls.len()).max_by_key(rank).expect("there are several"));
            let Hinge { parent, pivot, .. } = &self.hinges[joint];
            sum += (Vec3A::from_vec4(pull) + (center - pivot) * pull.w).length_squared();
            add_to(&mut pulls, *parent, pull);
        }
        sum
    }
}

/// Adds to a joint's entry in a short list.
pub fn add_to<T: AddAssign>(list: &mut Vec<(usize, T)>, joint: usize, value: T) {
    match list.iter_mut().find(|entry| entry.0 == joint) {
        Some(entry) => entry.1 += value,
        None => list.push((joint, value)),
    }
}
