//! Lays a finished DAG out in pages and hierarchies, from coarse to fine.

use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::dag::{Dag, Group};
use super::grid::Grid;
use super::hierarchy;
use crate::pack::{BakedMesh, EncodedCluster, Page};
use crate::shaders::{Cluster, GROUP_MAX_CLUSTERS, Level, Node, WholeCluster};

/// `origin` is the source mesh's.
pub fn lay_out(dag: Dag, grid: &Grid, origin: DVec3, material_slots: u32, source_triangles: u64) -> BakedMesh {
    let mut pages = PageFiller::default();
    let whole_cluster = |cluster: EncodedCluster| {
        let error = cluster.record.error;
        let (page, cluster) = pages.add(cluster);
        WholeCluster { error, page, cluster, reserved: 0 }
    };
    let whole_clusters = dag.whole_clusters.into_iter().rev().map(whole_cluster).collect();

    let (mut levels, mut nodes, mut hierarchy_depth) = (Vec::<Level>::new(), Vec::new(), 0);
    for mut groups in dag.levels.into_iter().rev() {
        let clusters = groups.iter().flat_map(|group| &group.clusters);
        let least_error = clusters.map(|cluster| cluster.record.error).fold(f32::INFINITY, f32::min);
        let greatest_parent_error = groups.iter().map(|group| group.parents.error).fold(0.0, f32::max);
        for coarser in &mut levels {
            coarser.greatest_parent_error = coarser.greatest_parent_error.max(greatest_parent_error);
        }

        let group_count = groups.len();
        hierarchy::divide(&mut groups, group_count, &|group| group.parents.lod_sphere.truncate(), &mut |_| {});
        let mut leaves = Vec::new();
        groups.into_iter().for_each(|group| add_group(group, &mut pages, &mut leaves));
        hierarchy_depth = hierarchy_depth.max(hierarchy::depth(leaves.len()));
        let top = hierarchy::build(&mut leaves, &mut nodes);
        levels.push(Level {
            first_node: top.start as u32,
            node_count: top.len() as u32,
            least_error,
            greatest_parent_error,
        });
    }

    BakedMesh {
        grid_origin: origin + grid.center,
        grid_step: grid.step,
        grid_min: pages.bounds.0,
        grid_max: pages.bounds.1,
        lod_sphere: dag.lod_sphere,
        whole_clusters,
        levels,
        nodes,
        hierarchy_depth,
        pages: pages.pages.into_par_iter().map(|clusters| Page::new(&clusters)).collect(),
        material_slots,
        source_triangles,
    }
}

/// Adds one leaf for each page that the group's clusters land in.
fn add_group(Group { parents, clusters }: Group, pages: &mut PageFiller, leaves: &mut Vec<Node>) {
    for cluster in clusters {
        let (min, max) = corners(&cluster.record);
        let (page, first) = pages.add(cluster);
        let has_room =
            |leaf: &Node| leaf.group == parents.group && leaf.page == page && leaf.count < GROUP_MAX_CLUSTERS;
        if !leaves.last().is_some_and(has_room) {
            leaves.push(Node {
                lod_sphere: parents.lod_sphere,
                box_min: Vec3::INFINITY,
                parent_error: parents.error,
                box_max: Vec3::NEG_INFINITY,
                page,
                first,
                count: 0,
                group: parents.group,
                reserved: 0,
            });
        }
        let leaf = leaves.last_mut().expect("one was just added");
        leaf.count += 1;
        leaf.box_min = leaf.box_min.min(min.as_vec3());
        leaf.box_max = leaf.box_max.max(max.as_vec3());
    }
}

fn corners(cluster: &Cluster) -> (IVec3, IVec3) {
    (cluster.grid_min, cluster.grid_min + cluster.grid_size.as_ivec3())
}

/// Decides which page each cluster goes in. Copying them there is left to many threads.
struct PageFiller {
    pages: Vec<Vec<EncodedCluster>>,
    free_bytes: usize,
    cluster_count: u32,
    bounds: (IVec3, IVec3),
}

impl Default for PageFiller {
    fn default() -> Self {
        Self { pages: Vec::new(), free_bytes: 0, cluster_count: 0, bounds: (IVec3::MAX, IVec3::MIN) }
    }
}

impl PageFiller {
    /// Numbers the cluster, and returns its page and its index there.
    fn add(&mut self, mut cluster: EncodedCluster) -> (u32, u32) {
        let bytes = size_of::<Cluster>() + size_of_val(&cluster.data[..]);
        if bytes > self.free_bytes {
            self.pages.push(Vec::new());
            self.free_bytes = crate::shaders::PAGE_MAX_BYTES as usize;
        }
        self.free_bytes -= bytes;
        cluster.record.id = self.cluster_count;
        self.cluster_count += 1;
        let (min, max) = corners(&cluster.record);
        self.bounds = (self.bounds.0.min(min), self.bounds.1.max(max));

        let page = self.pages.len() - 1;
        self.pages[page].push(cluster);
        (page as u32, self.pages[page].len() as u32 - 1)
    }
}
