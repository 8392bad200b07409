//! Rounds each vertex's skin and deltas to what is stored, and numbers the distinct ones.

use std::collections::HashMap;
use std::hash::BuildHasher;

use glam::{UVec3, Vec3};
use half::f16;

use super::skeleton::add_to;
use super::{Binding, shifts};
use crate::bake::grid::Grid;
use crate::bake::piece::{Piece, blocks};
use crate::bake::source::gather;
use crate::bake::weld::Welder;
use crate::pack::{FULL_WEIGHT, Rig, Skin};
use crate::scratch::MeshColumns;
use crate::shaders::{LAST_DELTA, MorphDelta, NO_MORPHS};
use crate::{Error, MorphTarget, Result};

/// A delta is a whole number of these parts of a step, so that an exporter's noise leaves the lists sparse.
const DELTA_STEPS: f64 = 16.0;
/// In steps. Squares of it must stay within floats.
const LONGEST_DELTA: f64 = (1u64 << 40) as f64;
/// A smaller change of a unit direction is below what a stored one resolves.
const LEAST_TURN: f32 = 1.0 / 1024.0;
const UNBOUND: u32 = u32::MAX;

/// Vertices at one grid point that differ by no more than this are made to move alike. Others tear apart, as lips do.
struct Tolerance {
    /// Of any one joint.
    weight: i32,
    /// Of any one target.
    steps: f32,
}

/// For vertices at the very same position, and for those that only snapping has joined.
const ROUNDING: Tolerance = Tolerance { weight: 32, steps: 0.25 };
const SNAPPING: Tolerance = Tolerance { weight: 4096, steps: 4.0 };

/// The distinct bindings, a rig with their deltas, and the binding of each vertex that a triangle uses.
///
/// They are numbered in the order of the triangles, which unlike that of the vertices no memory limit changes.
pub fn bind(mesh: &MeshColumns, grid: &Grid, most_deltas: usize) -> Result<(Vec<Binding>, Rig, Vec<u32>)> {
    let mut of_vertex = vec![UNBOUND; mesh.positions.len()];
    let (mut bindings, mut numbers) = (Vec::<Binding>::new(), HashMap::new());
    let (mut lists, mut deltas) = (Lists::default(), Vec::new());
    // For each grid point, the position and the binding of its first vertex.
    let (mut welder, mut firsts) = (Welder::new(mesh.positions.len()), Vec::<(Vec3, u32)>::new());
    for block in blocks(0..mesh.triangles.len()) {
        let Piece { vertices, positions, .. } = Piece::of_range(mesh, block)?;
        let joints = [gather(&mesh.joints[0], &vertices)?, gather(&mesh.joints[1], &vertices)?];
        let weights = [gather(&mesh.weights[0], &vertices)?, gather(&mesh.weights[1], &vertices)?];
        for (index, (vertex, position)) in vertices.into_iter().map(|it| it as usize).zip(positions).enumerate() {
            if of_vertex[vertex] != UNBOUND {
                continue;
            }
            let sets = joints.iter().zip(&weights).filter(|(joints, _)| !joints.is_empty());
            let mut skin = skin_of(sets.flat_map(|(j, w)| j[index].into_iter().zip(w[index].to_array())));
            find_deltas(&mesh.morph_targets, vertex, grid, &mut deltas)?;
            let point = welder.weld(grid.snap(position)) as usize;
            if let Some(&(first_position, first)) = firsts.get(point) {
                let Binding { skin: first_skin, morphs } = bindings[first as usize];
                let tolerance = if first_position == position { ROUNDING } else { SNAPPING };
                if tolerance.admits([&skin, &first_skin], [&deltas, lists.rig.list(morphs)]) {
                    skin = first_skin;
                    take_shifts(&mut deltas, lists.rig.list(morphs));
                }
            }
            let binding = Binding { skin, morphs: lists.add(&mut deltas) };
            if lists.rig.deltas.len() > most_deltas {
                return Err(Error::LimitExceeded(format!(
                    "the mesh's morph targets change more than {most_deltas} vertices, added up over the targets"
                )));
            }
            of_vertex[vertex] = *numbers.entry(binding).or_insert_with(|| {
                bindings.push(binding);
                bindings.len() as u32 - 1
            });
            firsts.resize(welder.points.len(), (position, of_vertex[vertex]));
        }
    }
    Ok((bindings, lists.rig, of_vertex))
}

/// From up to eight joints and weights. Without any, it is empty.
fn skin_of(given: impl Iterator<Item = (u16, f32)>) -> Skin {
    let (mut merged, mut skin) = (Vec::with_capacity(8), Skin::default());
    given.for_each(|(joint, weight)| add_to(&mut merged, joint.into(), f64::from(weight)));
    let total: f64 = merged.iter().map(|&(_, weight)| weight).sum();
    if total == 0.0 {
        skin.0[0] = merged.first().map_or(0, |&(joint, _)| joint as u32 | FULL_WEIGHT << 16);
        return skin;
    }
    // Rounding the running sum makes the weights add up, with none off by more than 1.
    merged.sort_unstable_by_key(|&(joint, _)| joint);
    let (mut sum, mut given_out) = (0.0, 0);
    for (word, (joint, weight)) in skin.0.iter_mut().zip(merged) {
        sum += weight;
        let reached = (sum / total * f64::from(FULL_WEIGHT) + 0.5) as u32;
        if reached > given_out {
            *word = joint as u32 | (reached - std::mem::replace(&mut given_out, reached)) << 16;
        }
    }
    skin.0.sort_unstable_by(|a, b| b.cmp(a));
    skin
}

/// Replaces `deltas` with those of a vertex, without the mark on the last.
fn find_deltas(targets: &[MorphTarget], vertex: usize, grid: &Grid, deltas: &mut Vec<MorphDelta>) -> Result<()> {
    deltas.clear();
    for (target, MorphTarget { positions, normals, tangents }) in (0..).zip(targets) {
        let given @ [shift, normal, tangent] =
            [positions, normals, tangents].map(|stream| stream.get(vertex).copied().unwrap_or_default());
        if given == [Vec3::ZERO; 3] {
            continue;
        }
        let steps = shift.as_dvec3() / grid.step;
        if steps.abs().max_element() > LONGEST_DELTA {
            return Err(Error::LimitExceeded(format!(
                "morph target {target} moves vertex {vertex} by {shift}, which is too far for a mesh of this size"
            )));
        }
        let halves = |turn: Vec3| match turn.abs().max_element() {
            ..LEAST_TURN => UVec3::ZERO,
            _ => {
                let held = turn.clamp(Vec3::splat(f16::MIN.to_f32()), Vec3::splat(f16::MAX.to_f32()));
                UVec3::from(held.to_array().map(|part| f16::from_f32(part + 0.0).to_bits().into()))
            }
        };
        // Adding zero turns -0 into +0.
        let position = ((steps * DELTA_STEPS).round() / DELTA_STEPS).as_vec3() + 0.0;
        deltas.push(MorphDelta { position, target, directions: halves(normal) | halves(tangent) << 16u32 });
    }
    Ok(())
}

impl Tolerance {
    fn admits(&self, skins: [&Skin; 2], deltas: [&[MorphDelta]; 2]) -> bool {
        let (mut weights, mut moves) = (Vec::new(), Vec::new());
        for (side, sign) in [1, -1].into_iter().enumerate() {
            skins[side].influences().for_each(|(joint, weight)| add_to(&mut weights, joint, sign * weight as i32));
            moves.extend(shifts(deltas[side]).map(|(target, shift)| (target, shift * sign as f32)));
        }
        weights.iter().all(|(_, gap)| gap.abs() <= self.weight) && super::greatest_sum(moves) <= self.steps
    }
}

/// Gives `deltas` the positions of `other`, and leaves it its own directions.
fn take_shifts(deltas: &mut Vec<MorphDelta>, other: &[MorphDelta]) {
    deltas.iter_mut().for_each(|delta| delta.position = Vec3::ZERO);
    for (target, position) in shifts(other) {
        match deltas.binary_search_by_key(&target, MorphDelta::target_index) {
            Ok(index) => deltas[index].position = position,
            Err(index) => deltas.insert(index, MorphDelta { position, target: target as u32, directions: UVec3::ZERO }),
        }
    }
}

/// Lists of deltas, each once.
#[derive(Default)]
pub struct Lists {
    pub rig: Rig,
    by_hash: HashMap<u64, u32>,
}

impl Lists {
    /// Drops the deltas that change nothing, and returns the first of an equal list.
    pub fn add(&mut self, deltas: &mut Vec<MorphDelta>) -> u32 {
        deltas.retain(|delta| delta.position != Vec3::ZERO || delta.directions != UVec3::ZERO);
        let Some(last) = deltas.last_mut() else { return NO_MORPHS };
        last.target |= LAST_DELTA;
        let hash = self.by_hash.hasher().hash_one(bytemuck::cast_slice::<_, u8>(deltas));
        let first = self.by_hash.entry(hash).or_insert(NO_MORPHS);
        if self.rig.list(*first) != &deltas[..] {
            *first = self.rig.deltas.len() as u32;
            self.rig.deltas.extend_from_slice(deltas);
        }
        *first
    }
}
