//! Counts a model's triangles and finds its exact bounds.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use super::box_tree::BoxTree;
use crate::animation::Stance;
use crate::{Bounds, Landscape, Mesh, Model, ModelInstance};

/// By mesh and rounded direction: the exact direction, and a limit of the mesh's reach along it.
type Tried = HashMap<(usize, [u32; 3]), (DVec3, f64)>;
const MOST_TRIED: usize = 1024;
const INSTANCES_PER_RUN: usize = 1 << 16;

/// The relative difference that is put down to f64 arithmetic. Positions themselves are far coarser.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

impl Model {
    /// The triangles of all instances, after triangulation and before the baker drops any. Marks are none.
    /// It panics if an instance names no mesh.
    pub fn triangle_count(&self) -> u64 {
        self.instances.par_iter().map(|instance| self.meshes[instance.mesh].mesh.triangle_count()).sum()
    }

    /// The smallest box in world space around the finite vertices that triangles and marks use, in the default pose,
    /// and around its landscapes. It panics at a wrong index, where [`Summary::of_model`](crate::Summary::of_model) fails.
    pub fn bounds(&self) -> Bounds {
        bounds_of(self, |mesh, uses, stance| reach_of_mesh(mesh, uses, stance))
    }
}

/// Finds how far a mesh's vertices, measured from its origin, reach in a direction.
pub(crate) trait Reach: Send + Sync {
    fn origin(&self) -> DVec3;

    /// No vertex has a larger dot product with `direction` than this.
    fn limit(&self, direction: DVec3) -> f64;

    /// The largest `offset + vertex.dot(direction)`, or `best` if that is larger.
    fn reach(&self, direction: DVec3, offset: f64, best: f64) -> f64;
}

/// For a mesh that `uses` instances place.
pub(crate) fn reach_of_mesh(mesh: &Mesh, uses: usize, stance: Option<&Stance>) -> Box<dyn Reach> {
    let posed = stance.map(|stance| mesh.posed(&stance.joints, &stance.weights));
    Box::new(BoxTree::new(posed.as_ref().unwrap_or(mesh), uses))
}

/// `shape_of` is given each mesh, at rest and in each stance, and how many instances place it so.
pub(crate) fn bounds_of<'a, M: Sync, T: Sync>(
    model: &'a Model<M, T>,
    shape_of: impl Fn(&'a M, usize, Option<&Stance>) -> Box<dyn Reach + 'a> + Sync,
) -> Bounds {
    let (stances, mut instances) = (model.stances(), Cow::Borrowed(&model.instances[..]));
    let mut forms = Vec::from_iter((0..model.meshes.len()).map(|mesh| (mesh, None)));
    for stance in &stances {
        stance.instances.iter().for_each(|&instance| instances.to_mut()[instance].mesh = forms.len());
        forms.push((stance.mesh, Some(stance)));
    }
    let mut uses = vec![0; forms.len()];
    instances.iter().for_each(|instance| uses[instance.mesh] += 1);
    let shape = |((mesh, stance), uses): ((usize, _), _)| shape_of(&model.meshes[mesh].mesh, uses, stance);
    let shapes: Vec<_> = forms.into_par_iter().zip(uses).map(shape).collect();
    let reach = |axis: usize, sign: f64| reach(&instances, &shapes, DVec3::AXES[axis] * sign);
    let of_instances = Bounds {
        min: -DVec3::from_array([0, 1, 2].map(|axis| reach(axis, -1.0))),
        max: DVec3::from_array([0, 1, 2].map(|axis| reach(axis, 1.0))),
    };
    model.landscapes.iter().map(|named| bounds_of_landscape(&named.landscape)).fold(of_instances, Bounds::union)
}

/// Before its displacement.
pub(super) fn bounds_of_landscape<M>(landscape: &Landscape<M>) -> Bounds {
    let widen = |[low, high]: [f32; 2], height: f32| [low.min(height), high.max(height)];
    let [low, high] = landscape.heights.values().fold([f32::INFINITY, f32::NEG_INFINITY], widen).map(f64::from);
    let (origin, size) = (landscape.origin, landscape.size);
    Bounds { min: origin + DVec3::new(0.0, low, 0.0), max: origin + DVec3::new(size.x, high, size.y) }
}

/// The largest dot product of a vertex with `direction`.
fn reach(instances: &[ModelInstance], shapes: &[Box<dyn Reach + '_>], direction: DVec3) -> f64 {
    // In an instance's mesh, the same question has another direction and a constant added.
    let query = |instance: usize| {
        let (mesh, DAffine3 { matrix3, translation }) = (instances[instance].mesh, instances[instance].transform);
        let local = matrix3.transpose() * direction;
        (&shapes[mesh], local, translation.dot(direction) + shapes[mesh].origin().dot(local))
    };
    let limit = |instance: usize| {
        let (shape, local, offset) = query(instance);
        (offset + shape.limit(local)).max(f64::NEG_INFINITY)
    };
    // Tilted copies on level ground all tie, and no box dismisses them. But they all ask their mesh the same
    // question, so each thread remembers how far the mesh reaches at most in the directions that it has tried.
    let improve = |(best, mut tried): (f64, Tried), instance: usize| {
        let (shape, local, offset) = query(instance);
        let key = (instances[instance].mesh, local.as_vec3().to_array().map(f32::to_bits));
        let is_settled = |&(earlier, most): &(DVec3, f64)| {
            offset + most + shape.limit(local - earlier) <= best + ROUNDING * (offset.abs() + most.abs())
        };
        if offset + shape.limit(local) <= best || tried.get(&key).is_some_and(is_settled) {
            return (best, tried);
        }
        let best = shape.reach(local, offset, best);
        if tried.len() < MOST_TRIED {
            tried.insert(key, (local, best - offset));
        }
        (best, tried)
    };
    // Starting with the instance whose box reaches farthest, nearly all others are dismissed by their boxes.
    let all = || (0..instances.len()).into_par_iter();
    let likeliest = all().map(|instance| (limit(instance), instance)).max_by(|a, b| a.0.total_cmp(&b.0));
    let Some((_, likeliest)) = likeliest else { return f64::NEG_INFINITY };
    let start = improve((f64::NEG_INFINITY, Tried::new()), likeliest);
    // Runs of a fixed length, because the result goes into packs and so must not depend on the threads.
    all().fold_chunks_with(INSTANCES_PER_RUN, start.clone(), improve).map(|(best, _)| best).reduce(|| start.0, f64::max)
}
