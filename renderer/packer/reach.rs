//! The bounds of baked meshes under any transform, from the few pages that lie farthest out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::{DVec3, IVec3};

use crate::animation::Stance;
use crate::import::{Reach, reach_of_mesh};
use crate::pack::BakedMesh;
use crate::shaders::{NO_GROUP, NODE_INNER, Node};
use crate::{Bounds, Error};

/// The pages that are remembered. Each takes up to 40 KiB.
const MOST_PAGES: usize = 1024;

/// Exact along the mesh's own axes, and within half a step of its grid in other directions.
pub struct BakedReach<'a> {
    mesh: &'a BakedMesh,
    /// By page, the vertices of its finest clusters.
    points: Mutex<HashMap<u32, Arc<[IVec3]>>>,
    failure: &'a OnceLock<Error>,
}

impl<'a> BakedReach<'a> {
    /// The first page that cannot be read sets `failure`, and the results then mean nothing.
    pub fn boxed(
        mesh: &'a BakedMesh,
        uses: usize,
        stance: Option<&Stance>,
        failure: &'a OnceLock<Error>,
    ) -> Box<dyn Reach + 'a> {
        if stance.is_some() {
            // Its boxes say nothing of a pose, so all of the finest level is read.
            let plain = mesh.mesh_within(0.0).map_err(|error| failure.set(error)).unwrap_or_default();
            return reach_of_mesh(&plain, uses, stance);
        }
        Box::new(Self { mesh, points: Mutex::default(), failure })
    }

    fn points(&self, page: u32) -> Arc<[IVec3]> {
        let known = || self.points.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(points) = known().get(&page) {
            return points.clone();
        }
        let clusters = self.mesh.clusters(page).map_err(|error| self.failure.set(error)).unwrap_or_default();
        let finest = clusters.into_iter().filter(|(lod, _)| lod.source_group == NO_GROUP && lod.error == 0.0);
        let points: Arc<[IVec3]> = finest.flat_map(|(_, codes)| codes.positions).map(IVec3::from).collect();
        let mut known = known();
        if known.len() == MOST_PAGES {
            known.clear();
        }
        known.insert(page, points.clone());
        points
    }

    /// In steps of the grid, as is `best`.
    fn reach_in_page(&self, page: u32, direction: DVec3, best: f64) -> f64 {
        self.points(page).iter().map(|point| point.as_dvec3().dot(direction)).fold(best, f64::max)
    }

    fn reach_below(&self, first: u32, count: u32, direction: DVec3, mut best: f64) -> f64 {
        let limit =
            |node: &Node| Bounds { min: node.box_min.as_dvec3(), max: node.box_max.as_dvec3() }.reach(direction);
        let mut nodes: Vec<&Node> = self.mesh.tables().nodes[first as usize..][..count as usize].iter().collect();
        nodes.sort_by(|a, b| limit(b).total_cmp(&limit(a)));
        for node in nodes {
            best = match node.page {
                _ if limit(node) <= best => break,
                NODE_INNER => self.reach_below(node.first, node.count, direction, best),
                page => self.reach_in_page(page, direction, best),
            };
        }
        best
    }
}

impl Reach for BakedReach<'_> {
    fn origin(&self) -> DVec3 {
        self.mesh.tables().head.grid_origin
    }

    fn limit(&self, direction: DVec3) -> f64 {
        let [min, max] = self.mesh.tables().head.source_box;
        Bounds { min, max }.reach(direction)
    }

    fn reach(&self, direction: DVec3, offset: f64, best: f64) -> f64 {
        let (tables, limit) = (self.mesh.tables(), self.limit(direction));
        let (step, lengths) = (tables.head.grid_step, direction.abs());
        let [low, high] = tables.head.source_box;
        // Along an axis, a vertex touches the box. A rotation's rounding may tilt the direction a little off it.
        if (lengths.element_sum() - lengths.max_element()) * (high - low).max_element()
            <= lengths.max_element() * step / 2.0
        {
            return best.max(offset + limit);
        }
        let to_beat = (best - offset) / step;
        let mut steps = self.reach_in_page(tables.root_page(), direction, to_beat);
        for level in tables.levels.iter().rev().filter(|level| level.least_error == 0.0) {
            steps = self.reach_below(level.first_node, level.node_count, direction, steps);
        }
        if steps > to_beat { best.max(offset + limit.min(steps * step)) } else { best }
    }
}
