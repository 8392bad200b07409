//! A mesh's whole cluster DAG, in memory.

use glam::{DVec3, IVec3, Vec4};

use super::{ClusterGeometry, ClusterLod, Page};
use crate::Bounds;
use crate::shaders::{Level, NO_GROUP, NODE_INNER, Node, WholeCluster};

/// A mesh at every level of detail, ready for a renderer.
#[derive(Clone, Debug, PartialEq)]
pub struct BakedMesh {
    /// Where grid point 0 lies in the mesh's space, the source's `origin` included.
    pub(crate) grid_origin: DVec3,
    /// A power of two.
    pub(crate) grid_step: f64,
    /// The box around every cluster of every level.
    pub(crate) grid_min: IVec3,
    pub(crate) grid_max: IVec3,
    /// Contains every other LOD sphere, and goes with the errors of `whole_clusters`.
    pub(crate) lod_sphere: Vec4,
    /// Coarse to fine, and never empty: the first is the mesh's one root.
    pub(crate) whole_clusters: Vec<WholeCluster>,
    /// Coarse to fine. They hold every other cluster.
    pub(crate) levels: Vec<Level>,
    pub(crate) nodes: Vec<Node>,
    /// The most nodes on a way from a [`Level`] to a leaf, the leaf included. Zero without levels.
    pub(crate) hierarchy_depth: u32,
    pub(crate) pages: Vec<Page>,
    /// One more than the highest material slot in use.
    pub(crate) material_slots: u32,
    /// The triangles of level 0.
    pub(crate) source_triangles: u64,
}

impl BakedMesh {
    /// A mesh that is nothing but its root, on a grid with steps of 1.
    pub(crate) fn of_one_cluster(geometry: &ClusterGeometry) -> Self {
        let cluster =
            geometry.encode(&ClusterLod { sphere: Vec4::ZERO, error: 0.0, level: 0, id: 0, source_group: NO_GROUP });
        Self {
            grid_origin: DVec3::ZERO,
            grid_step: 1.0,
            grid_min: cluster.record.grid_min,
            grid_max: cluster.record.grid_min + cluster.record.grid_size.as_ivec3(),
            lod_sphere: Vec4::ZERO,
            whole_clusters: vec![WholeCluster { error: 0.0, page: 0, cluster: 0, reserved: 0 }],
            levels: Vec::new(),
            nodes: Vec::new(),
            hierarchy_depth: 0,
            pages: vec![Page::new(&[cluster])],
            material_slots: geometry.material_slots.iter().max().map_or(1, |slot| u32::from(*slot) + 1),
            source_triangles: geometry.triangles.len() as u64,
        }
    }

    /// The triangles at full detail.
    pub fn triangle_count(&self) -> u64 {
        self.source_triangles
    }

    /// The clusters of all levels.
    pub fn cluster_count(&self) -> u64 {
        self.pages.iter().map(|page| page.cluster_count() as u64).sum()
    }

    /// The levels of detail, the source included.
    pub fn level_count(&self) -> u32 {
        let root = self.whole_clusters[0];
        self.pages[root.page as usize].record(root.cluster as usize).level() + 1
    }

    /// The bytes that it takes on a GPU.
    pub fn memory_bytes(&self) -> u64 {
        (self.pages.iter().map(|page| page.bytes().len()).sum::<usize>() + size_of_val(&self.nodes[..])) as u64
    }

    /// The spacing of the grid that positions were snapped to.
    pub fn position_step(&self) -> f64 {
        self.grid_step
    }

    /// The box around the mesh, in its own space.
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.position(self.grid_min), max: self.position(self.grid_max) }
    }

    /// The coarsest crack-free version of the mesh whose stated error is at most `error`, in the mesh's units.
    /// An error of zero gives the source triangles, as snapped to the grid.
    pub fn triangles_within(&self, error: f64) -> Vec<[DVec3; 3]> {
        let mut triangles = Vec::new();
        for (page, index) in self.cut((error / self.grid_step) as f32) {
            let cluster = page.decode(index);
            let corner = |vertex: u8| self.position(cluster.positions[usize::from(vertex)]);
            triangles.extend(cluster.triangles.iter().map(|corners| corners.map(corner)));
        }
        triangles
    }

    /// The clusters that are drawn where the allowed error is `allowed` grid steps everywhere.
    pub(crate) fn cut(&self, allowed: f32) -> Vec<(&Page, usize)> {
        if let Some(whole) = self.whole_clusters.iter().find(|whole| whole.error <= allowed) {
            return vec![(&self.pages[whole.page as usize], whole.cluster as usize)];
        }
        self.nodes
            .iter()
            .filter(|node| node.page != NODE_INNER && node.parent_error > allowed)
            .flat_map(|leaf| {
                (0..leaf.count).map(|index| (&self.pages[leaf.page as usize], (leaf.first + index) as usize))
            })
            .filter(|(page, index)| page.record(*index).error <= allowed)
            .collect()
    }

    fn position(&self, on_grid: IVec3) -> DVec3 {
        self.grid_origin + on_grid.as_dvec3() * self.grid_step
    }
}
