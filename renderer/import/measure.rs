//! Counts a model's triangles and finds its exact bounds.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::box_tree::BoxTree;
use crate::{Bounds, Model};

/// By mesh and rounded direction: the exact direction, and a limit of the mesh's reach along it.
type Tried = HashMap<(usize, [u32; 3]), (DVec3, f64)>;
const MOST_TRIED: usize = 1024;

/// The relative difference that is put down to f64 arithmetic. Positions themselves are far coarser.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

impl Model {
    /// The triangles of all instances, after triangulation and before the baker drops any.
    pub fn triangle_count(&self) -> u64 {
        self.instances.par_iter().map(|instance| self.meshes[instance.mesh].mesh.triangles.len() as u64).sum()
    }

    /// The smallest box in world space around the finite vertices that triangles use.
    pub fn bounds(&self) -> Bounds {
        let mut uses = vec![0; self.meshes.len()];
        self.instances.iter().for_each(|instance| uses[instance.mesh] += 1);
        let trees: Vec<_> = self.meshes.par_iter().zip(uses).map(|(of, uses)| BoxTree::new(&of.mesh, uses)).collect();
        let reach = |axis: usize, sign: f64| self.reach(&trees, DVec3::AXES[axis] * sign);
        Bounds {
            min: -DVec3::from_array([0, 1, 2].map(|axis| reach(axis, -1.0))),
            max: DVec3::from_array([0, 1, 2].map(|axis| reach(axis, 1.0))),
        }
    }

    /// The largest dot product of a vertex with `direction`.
    fn reach(&self, trees: &[BoxTree], direction: DVec3) -> f64 {
        // In an instance's mesh, the same question has another direction and a constant added.
        let query = |instance: usize| {
            let (mesh, DAffine3 { matrix3, translation }) =
                (self.instances[instance].mesh, self.instances[instance].transform);
            let local = matrix3.transpose() * direction;
            (&trees[mesh], local, translation.dot(direction) + self.meshes[mesh].mesh.origin.dot(local))
        };
        let limit = |instance: usize| {
            let (tree, local, offset) = query(instance);
            (offset + tree.limit(local)).max(f64::NEG_INFINITY)
        };
        // Tilted copies on level ground all tie, and no box dismisses them. But they all ask their mesh the same
        // question, so each thread remembers how far the mesh reaches at most in the directions that it has tried.
        let improve = |(best, mut tried): (f64, Tried), instance: usize| {
            let (tree, local, offset) = query(instance);
            let key = (self.instances[instance].mesh, local.as_vec3().to_array().map(f32::to_bits));
            let is_settled = |&(earlier, most): &(DVec3, f64)| {
                offset + most + tree.limit(local - earlier) <= best + ROUNDING * (offset.abs() + most.abs())
            };
            if offset + tree.limit(local) <= best || tried.get(&key).is_some_and(is_settled) {
                return (best, tried);
            }
            let best = tree.reach(local, offset, best);
            if tried.len() < MOST_TRIED {
                tried.insert(key, (local, best - offset));
            }
            (best, tried)
        };
        // Starting with the instance whose box reaches farthest, nearly all others are dismissed by their boxes.
        let instances = || (0..self.instances.len()).into_par_iter();
        let likeliest = instances().map(|instance| (limit(instance), instance)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, likeliest)) = likeliest else { return f64::NEG_INFINITY };
        let start = improve((f64::NEG_INFINITY, Tried::new()), likeliest);
        instances().fold(|| start.clone(), improve).map(|(best, _)| best).reduce(|| start.0, f64::max)
    }
}
