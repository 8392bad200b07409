//! Collapses a patch's edges, cheapest first, and puts each merged point where it fits best.
//!
//! Any edge may go, whatever seams, borders or fins meet there: those only raise its cost. That is safe because
//! a collapse renames one point to another and drops the triangles that had both. Edges that were paired stay
//! paired, so a closed surface stays closed, and every other triangle keeps its own material and UV chart.

use glam::{DVec3, IVec3};

use super::channels::Channels;
use super::costs::surface_quadrics;
use super::foliage::Thinning;
use super::poses::Poses;
use super::quadric::Quadric;
use super::queue::Queue;
use crate::bake::grid::{Grid, nearest};
use crate::bake::patch::{Patch, Streams};
use crate::bake::rig::Rigging;
use crate::bake::weld::{Fans, find_root, has_point};

/// A collapse should turn no triangle by more than 75 degrees.
const TURN_COSINE: f64 = 0.25;
/// One that does goes back in the queue at four times its cost, and is let through after this many refusals.
const MAX_REFUSALS: u8 = 9;
/// The share of the free points that may go. Forcing out the last ones, between locked borders, ruins the shape.
const MAX_REMOVED_POINTS: f32 = 0.75;
/// A collapse costs at least this share of what either point suffers, or a large flat neighbour would hide a detail.
const OWN_COST_SHARE: f64 = 0.3;
/// Scales a squared distance at the worst point, to compare it with the quadrics' means.
const STRANDING_COST_SHARE: f32 = 0.5;
const END: u32 = u32::MAX;

/// A patch with fewer triangles. Points and wedges keep their numbers, and those that were merged away are unused.
pub struct Collapsed {
    pub patch: Patch,
    /// For each point, the one that it was merged into, or itself.
    pub successors: Vec<u32>,
    /// For each triangle, the one that it was before its corners moved.
    pub sources: Vec<u32>,
}

/// Removes triangles until `target` are left, or as few as the shared points allow. At least one always stays.
///
/// With `thinning`, whole pieces go too where that is cheaper, and the others keep a few triangles.
pub fn collapse(
    patch: &Patch,
    (triangles, fans): (&[[u32; 3]], &Fans),
    target: usize,
    streams: Streams,
    grid: &Grid,
    rigging: &Rigging,
    mut thinning: Option<&mut Thinning>,
) -> Collapsed {
    let mut state = Collapser::new(patch, triangles, fans, streams, grid, rigging);
    let mut candidates = Vec::with_capacity(triangles.len() * 2);
    let mut last_seen_from = vec![END; patch.points.len()];
    for a in 0..patch.points.len() as u32 {
        for b in fans.around(a).iter().flat_map(|&triangle| triangles[triangle as usize]) {
            if b > a && std::mem::replace(&mut last_seen_from[b as usize], a) != a {
                candidates.push(Candidate { ends: (a, b), priced_at: 0, least_cost: 0.0, refusals: 0 });
            }
        }
    }
    let mut queue = Queue::new(candidates.len(), thinning.is_some());
    for (index, edge) in candidates.iter().enumerate().rev() {
        state.plan(edge.ends).inspect(|plan| queue.push(index, plan.cost));
    }

    let free_points = patch.shared.iter().filter(|&&shared| !shared).count();
    let share = if free_points < patch.points.len() { MAX_REMOVED_POINTS } else { 1.0 };
    let max_collapses = (free_points as f32 * share).ceil() as u32;
    while state.triangle_count > target {
        let next = if state.collapse_count < max_collapses { queue.pop() } else { None };
        let cost = next.map_or(f32::INFINITY, |(_, cost)| cost);
        if let Some(taken) = thinning.as_mut().and_then(|thinning| thinning.take_below(cost)) {
            state.triangle_count -= taken;
            next.inspect(|&(index, cost)| queue.push(index, cost));
            continue;
        }
        let Some((index, _)) = next else { break };
        let edge = &mut candidates[index];
        edge.ends = (find_root(&mut state.successors, edge.ends.0), find_root(&mut state.successors, edge.ends.1));
        let Some(plan) = state.plan(edge.ends) else { continue };
        // A collapse nearly always makes the edges around it dearer, so they are priced again only when they come up.
        let is_stale = edge.priced_at < state.changed_at[plan.from].max(state.changed_at[plan.into]);
        edge.priced_at = state.collapse_count;
        if !is_stale {
            let Some(Effects { removed, turns, stranding_cost }) = state.inspect(&plan) else { continue };
            if stranding_cost > plan.cost.max(edge.least_cost) {
                edge.least_cost = stranding_cost;
            } else if turns && edge.refusals < MAX_REFUSALS {
                edge.refusals += 1;
            } else {
                if thinning.as_mut().is_none_or(|thinning| thinning.spares(plan.from, removed)) {
                    state.apply(&plan);
                }
                continue;
            }
        }
        queue.push(index, edge.least_cost.max(plan.cost * (1 << (2 * edge.refusals)) as f32));
    }
    if let Some(thinning) = thinning {
        state.is_gone.iter_mut().zip(triangles).for_each(|(is_gone, points)| *is_gone |= thinning.took(points[0]));
    }
    state.finish()
}

struct Candidate {
    ends: (u32, u32),
    /// The count of collapses when its cost was last worked out.
    priced_at: u32,
    least_cost: f32,
    refusals: u8,
}

struct Plan {
    from: usize,
    into: usize,
    position: DVec3,
    quadric: Quadric,
    /// A mean squared distance.
    cost: f32,
}

/// What a plan would do that its quadric does not show.
struct Effects {
    removed: usize,
    turns: bool,
    /// For the points that would lose their last triangle: the tip of an ear, or the end of a speck.
    stranding_cost: f32,
}

struct Collapser<'a> {
    patch: &'a Patch,
    channels: Channels,
    poses: Option<Poses<'a>>,
    has_tangents: bool,
    /// Positions are relative to this grid point, and stay within the mesh's box.
    origin: IVec3,
    limits: (DVec3, DVec3),

    // For each point:
    positions: Vec<DVec3>,
    quadrics: Vec<Quadric>,
    weights: Vec<f64>,
    successors: Vec<u32>,
    changed_at: Vec<u32>,
    /// Its wedge, if it has only one.
    only_wedge: Vec<Option<u32>>,
    /// The start of a chain through `next_corner`, of corners numbered `3 * triangle + corner`.
    first_corner: Vec<u32>,

    // For each triangle:
    next_corner: Vec<u32>,
    points: Vec<[u32; 3]>,
    wedges: Vec<[u32; 3]>,
    is_gone: Vec<bool>,

    /// The wedges that the latest plan would merge, as `(from, into)`.
    pairs: Vec<(u32, u32)>,
    triangle_count: usize,
    collapse_count: u32,
}

impl<'a> Collapser<'a> {
    fn new(
        patch: &'a Patch,
        triangles: &[[u32; 3]],
        fans: &Fans,
        streams: Streams,
        grid: &Grid,
        rigging: &'a Rigging,
    ) -> Self {
        let (origin, point_count) = (patch.points[0], patch.points.len());
        let positions: Vec<DVec3> = patch.points.iter().map(|&point| (point - origin).as_dvec3()).collect();
        let (mut quadrics, weights) = surface_quadrics(patch, &positions, triangles, fans);
        let channels = Channels::new(patch, streams, &positions, &mut quadrics);
        let poses = Poses::new(patch, rigging, &positions, &mut quadrics);

        let mut first_corner = vec![END; point_count];
        let corners = triangles.as_flattened().iter().zip(0..);
        let next_corner = corners.map(|(&point, corner)| std::mem::replace(&mut first_corner[point as usize], corner));
        let next_corner = next_corner.collect();
        let mut wedges_at = vec![(0, 0); point_count];
        for (wedge, index) in patch.wedges.iter().zip(0..) {
            wedges_at[wedge.point as usize] = (wedges_at[wedge.point as usize].0 + 1, index);
        }
        Self {
            patch,
            channels,
            poses,
            has_tangents: streams.tangents,
            origin,
            limits: ((grid.min - origin).as_dvec3(), (grid.max - origin).as_dvec3()),
            positions,
            quadrics,
            weights,
            successors: (0..point_count as u32).collect(),
            changed_at: vec![0; point_count],
            only_wedge: wedges_at.into_iter().map(|(count, wedge)| (count == 1).then_some(wedge)).collect(),
            first_corner,
            next_corner,
            points: triangles.to_vec(),
            wedges: patch.triangles.clone(),
            is_gone: vec![false; triangles.len()],
            pairs: Vec::new(),
            triangle_count: triangles.len(),
            collapse_count: 0,
        }
    }

    /// The triangles around a point, each with the corner that is at the point.
    fn fan(&self, point: usize) -> impl Iterator<Item = (usize, usize)> {
        let link = |corner: u32| (corner != END).then_some(corner as usize);
        std::iter::successors(link(self.first_corner[point]), move |&corner| link(self.next_corner[corner]))
            .map(|corner| (corner / 3, corner % 3))
            .filter(|&(triangle, _)| !self.is_gone[triangle])
    }

    /// `None` if the edge is gone or locked.
    fn plan(&mut self, (a, b): (u32, u32)) -> Option<Plan> {
        let shared = &self.patch.shared;
        let (from, into) = if shared[a as usize] { (b as usize, a as usize) } else { (a as usize, b as usize) };
        if from == into || shared[from] {
            return None;
        }
        self.pair_wedges(from, into);
        let mut quadric = self.quadrics[from] + self.quadrics[into];
        self.pairs.iter().for_each(|&(from, into)| quadric += self.channels.merge_cost(from, into));
        let Some(poses) = &self.poses else {
            return Some(self.place(from, into, quadric, [from, into].map(|point| &self.quadrics[point])));
        };
        // The merged point has the bindings of `into`, so it matters which end that is.
        let keeping = |from: usize, into: usize| {
            let [of_from, of_into] = [from, into].map(|point| {
                let models = self.models(poses, point, into).into_iter();
                models.fold(Quadric::default(), |sum, (wedge, model)| sum + poses.cost(wedge, model))
            });
            let own = [&(self.quadrics[from] + of_from), &(self.quadrics[into] + of_into)];
            Plan { quadric, ..self.place(from, into, quadric + of_from + of_into, own) }
        };
        let forward = keeping(from, into);
        let backward = (!shared[into]).then(|| keeping(into, from)).filter(|backward| backward.cost < forward.cost);
        if backward.is_some() {
            self.pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
        }
        backward.or(Some(forward))
    }

    /// Puts the merged point where `quadric` is least. `own` are the parts of it that each end suffers.
    #[inline(always)]
    fn place(&self, from: usize, into: usize, quadric: Quadric, own: [&Quadric; 2]) -> Plan {
        let position = if self.patch.shared[into] {
            self.positions[into]
        } else {
            nearest(quadric.minimum(self.positions[into]).max(self.limits.0).min(self.limits.1)).as_dvec3()
        };
        let own_cost = (own[0].at(position) / self.weights[from]).max(own[1].at(position) / self.weights[into]);
        let mean_cost = quadric.at(position) / (self.weights[from] + self.weights[into]);
        Plan { from, into, position, quadric, cost: mean_cost.max(own_cost * OWN_COST_SHARE).abs() as f32 }
    }

    /// Each wedge at `point`, and the one whose binding it has once that is merged into `keeper`, or is it.
    fn models(&self, poses: &Poses, point: usize, keeper: usize) -> Vec<(u32, u32)> {
        if let (Some(wedge), Some(model)) = (self.only_wedge[point], self.only_wedge[keeper]) {
            return vec![(wedge, model)];
        }
        let (mut wedges, mut links) = (Vec::new(), Vec::new());
        for (triangle, corner) in self.fan(point) {
            let other = self.points[triangle].iter().position(|&other| other == keeper as u32);
            wedges.push(self.wedges[triangle][corner]);
            links.extend(other.map(|other| (self.wedges[triangle][corner], self.wedges[triangle][other])));
        }
        wedges.sort_unstable();
        wedges.dedup();
        wedges.into_iter().map(|wedge| (wedge, poses.model_for(wedge, &links))).collect()
    }

    /// Two wedges merge if a triangle on the edge has both, and their tangents have one sign. Any others just move.
    fn pair_wedges(&mut self, from: usize, into: usize) {
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        if let (Some(from), Some(into)) = (self.only_wedge[from], self.only_wedge[into]) {
            pairs.push((from, into));
        } else {
            for (triangle, corner) in self.fan(from) {
                let Some(other) = self.points[triangle].iter().position(|&point| point == into as u32) else {
                    continue;
                };
                let pair = (self.wedges[triangle][corner], self.wedges[triangle][other]);
                if pairs.iter().all(|known| known.0 != pair.0 && known.1 != pair.1) {
                    pairs.push(pair);
                }
            }
        }
        if self.has_tangents {
            let sign = |wedge: u32| self.patch.wedges[wedge as usize].attributes.tangent.sign();
            pairs.retain(|&(from, into)| sign(from) == sign(into));
        }
        self.pairs = pairs;
    }

    /// `None` if the edge has no triangle left, or has them all.
    fn inspect(&self, plan: &Plan) -> Option<Effects> {
        let (mut removed, mut turns, mut stranded) = (0, false, 0f64);
        let is_on_edge =
            |triangle: usize| [plan.from, plan.into].iter().all(|&end| has_point(self.points[triangle], end as u32));
        for (point, other) in [(plan.from, plan.into), (plan.into, plan.from)] {
            for (triangle, corner) in self.fan(point) {
                let points = self.points[triangle];
                if has_point(points, other as u32) {
                    if point == plan.from {
                        removed += 1;
                        let third = (points[0] ^ points[1] ^ points[2]) as usize ^ point ^ other;
                        if !self.patch.shared[third] && self.fan(third).all(|(triangle, _)| is_on_edge(triangle)) {
                            stranded = stranded.max(self.positions[third].distance_squared(plan.position));
                        }
                    }
                    continue;
                }
                let [b, c] = [1, 2].map(|step| self.positions[points[(corner + step) % 3] as usize]);
                let [old, new] = [self.positions[point], plan.position].map(|a| (c - b).cross(a - b));
                let (cosine, lengths) = (old.dot(new), old.length_squared() * new.length_squared());
                turns |= old != DVec3::ZERO && cosine * cosine.abs() <= TURN_COSINE * TURN_COSINE * lengths;
            }
        }
        let effects = Effects { removed, turns, stranding_cost: stranded as f32 * STRANDING_COST_SHARE };
        (removed > 0 && removed < self.triangle_count).then_some(effects)
    }

    fn apply(&mut self, &Plan { from, into, position, mut quadric, .. }: &Plan) {
        let models = self.poses.as_ref().map(|poses| self.models(poses, from, into));
        if let (Some(poses), Some(models)) = (&mut self.poses, models) {
            models.into_iter().for_each(|(wedge, model)| poses.rebind(wedge, model));
            self.pairs.iter().for_each(|&(from, into)| quadric += poses.merge(from, into));
        }
        let mut next = std::mem::replace(&mut self.first_corner[from], END);
        while next != END {
            let link = next as usize;
            let (triangle, corner) = (link / 3, link % 3);
            next = self.next_corner[link];
            if self.is_gone[triangle] {
                continue;
            }
            if has_point(self.points[triangle], into as u32) {
                self.is_gone[triangle] = true;
                self.triangle_count -= 1;
                continue;
            }
            self.points[triangle][corner] = into as u32;
            let wedge = &mut self.wedges[triangle][corner];
            *wedge = self.pairs.iter().find(|pair| pair.0 == *wedge).map_or(*wedge, |pair| pair.1);
            self.next_corner[link] = std::mem::replace(&mut self.first_corner[into], link as u32);
        }
        self.pairs.iter().for_each(|&(from, into)| self.channels.merge(from, into));
        self.only_wedge[into] = self.only_wedge[from].and(self.only_wedge[into]).filter(|_| !self.pairs.is_empty());
        self.positions[into] = position;
        self.quadrics[into] = quadric;
        self.weights[into] += self.weights[from];
        self.successors[from] = into as u32;
        self.collapse_count += 1;
        self.changed_at[into] = self.collapse_count;
    }

    fn finish(mut self) -> Collapsed {
        let successors: Vec<u32> =
            (0..self.positions.len() as u32).map(|p| find_root(&mut self.successors, p)).collect();
        let sources: Vec<u32> = (0..self.wedges.len() as u32).filter(|&index| !self.is_gone[index as usize]).collect();
        let triangles: Vec<[u32; 3]> = sources.iter().map(|&index| self.wedges[index as usize]).collect();
        let mut is_used = vec![false; self.patch.wedges.len()];
        triangles.as_flattened().iter().for_each(|&wedge| is_used[wedge as usize] = true);

        let mut wedges = self.patch.wedges.clone();
        for (index, wedge) in wedges.iter_mut().enumerate() {
            // A shared point keeps its attributes as well as its place, so that shading has no seam either.
            let is_locked = self.patch.shared[wedge.point as usize];
            wedge.point = successors[wedge.point as usize];
            if let Some(poses) = &self.poses {
                wedge.attributes.binding = poses.binding(index as u32);
            }
            if is_used[index] && !is_locked && self.changed_at[wedge.point as usize] > 0 {
                let position = self.positions[wedge.point as usize];
                wedge.attributes = self.channels.attributes_at(index as u32, position, wedge.attributes);
            }
        }
        let points = self.positions.iter().map(|position| position.as_ivec3() + self.origin).collect();
        Collapsed { patch: Patch { points, shared: self.patch.shared.clone(), wedges, triangles }, successors, sources }
    }
}
