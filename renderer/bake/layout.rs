//! Lays groups out in pages and hierarchies as they are finished, from fine to coarse. Only the tables are kept.

use glam::{IVec3, Vec3, Vec4};

use super::hierarchy;
use crate::pack::{GroupEntry, MarkCounts, MeshHead, MeshTables, StoredCluster, StoredPage};
use crate::shaders::{GROUP_MAX_CLUSTERS, Level, NO_GROUP, Node, PAGE_MAX_BYTES, WholeCluster};
use crate::{Error, Result};

/// Takes the bytes of each page in turn.
pub type PageSink<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

/// Clusters that were simplified together, and are replaced together. See [`GroupEntry`] for the fields.
pub struct Group {
    pub error: f32,
    pub lod_sphere: Vec4,
    pub added_triangles: u32,
    pub clusters: Vec<StoredCluster>,
}

pub struct Layout<'a, 'b> {
    sink: &'a mut PageSink<'b>,
    /// Its levels run from fine to coarse until the end.
    tables: MeshTables,
    page: StoredPage,
    /// Of the level that is being added.
    leaves: Vec<Node>,
    least_error: f32,
}

impl<'a, 'b> Layout<'a, 'b> {
    /// What `head` and `marks` say of the clusters is filled in here.
    pub fn new(head: MeshHead, marks: Option<MarkCounts>, sink: &'a mut PageSink<'b>) -> Self {
        let head = MeshHead { grid_min: IVec3::MAX, grid_max: IVec3::MIN, material_slots: 1, triangles: 0, ..head };
        Self {
            sink,
            tables: MeshTables { marks: marks.map(|marks| MarkCounts { points: 0, ..marks }), ..MeshTables::new(head) },
            page: StoredPage::default(),
            leaves: Vec::new(),
            least_error: f32::INFINITY,
        }
    }

    /// Adds one leaf for each page that the group's clusters land in, and returns its number.
    pub fn add_group(&mut self, group: &Group) -> Result<u32> {
        let (number, first_leaf) = (self.tables.groups.len() as u32, self.leaves.len());
        for cluster in &group.clusters {
            let (page, first) = self.add_cluster(cluster)?;
            let has_room = |leaf: &Node| leaf.group == number && leaf.page == page && leaf.count < GROUP_MAX_CLUSTERS;
            if !self.leaves.last().is_some_and(has_room) {
                self.leaves.push(Node {
                    lod_sphere: group.lod_sphere,
                    box_min: Vec3::INFINITY,
                    parent_error: group.error,
                    box_max: Vec3::NEG_INFINITY,
                    page,
                    first,
                    count: 0,
                    group: number,
                    reserved: 0,
                });
            }
            let leaf = self.leaves.last_mut().expect("one was just added");
            leaf.count += 1;
            leaf.box_min = leaf.box_min.min(cluster.corners.0.as_vec3());
            leaf.box_max = leaf.box_max.max(cluster.corners.1.as_vec3());
            self.least_error = self.least_error.min(cluster.lod.error);
        }

        let MeshTables { head, groups, children, levels, pages, .. } = &mut self.tables;
        let mut sources: Vec<u32> = group.clusters.iter().map(|cluster| cluster.lod.source_group).collect();
        sources.sort_unstable();
        sources.dedup();
        children.extend(sources.into_iter().filter(|&source| source != NO_GROUP));
        let first_page = self.leaves[first_leaf].page;
        head.triangles += group.added_triangles;
        groups.push(GroupEntry {
            error: group.error,
            added_triangles: group.added_triangles,
            level: levels.len() as u32,
            first_page,
            page_count: pages.len() as u32 + 1 - first_page,
            children_end: children.len() as u32,
        });
        Ok(number)
    }

    /// Builds the hierarchy over the groups that were added since the last call, if there are any.
    pub fn end_level(&mut self) {
        let mut leaves = std::mem::take(&mut self.leaves);
        if leaves.is_empty() {
            return;
        }
        let finer_error = self.tables.levels.last().map_or(0.0, |finer| finer.greatest_parent_error);
        let top = hierarchy::build(&mut leaves, &mut self.tables.nodes);
        self.tables.levels.push(Level {
            first_node: top.start as u32,
            node_count: top.len() as u32,
            least_error: std::mem::replace(&mut self.least_error, f32::INFINITY),
            greatest_parent_error: leaves.iter().map(|leaf| leaf.parent_error).fold(finer_error, f32::max),
        });
    }

    /// Ends with the root page. The whole clusters run from fine to coarse.
    pub fn finish(mut self, whole_clusters: &[StoredCluster], lod_sphere: Vec4) -> Result<MeshTables> {
        self.end_page()?;
        let mut kept = Vec::from_iter(whole_clusters);
        // With every stream at its widest, not all fit the one page. The first is the last group's parent.
        while kept.len() > 1 && kept.iter().map(|whole| whole.memory_bytes).sum::<usize>() > PAGE_MAX_BYTES as usize {
            kept.remove(1);
        }
        for whole in kept.into_iter().rev() {
            let (page, cluster) = self.add_cluster(whole)?;
            self.tables.whole_clusters.push(WholeCluster { error: whole.lod.error, page, cluster, reserved: 0 });
        }
        self.end_page()?;

        let MeshTables { head, levels, groups, .. } = &mut self.tables;
        levels.reverse();
        groups.iter_mut().for_each(|group| group.level = levels.len() as u32 - 1 - group.level);
        head.triangles += whole_clusters[0].triangles;
        head.lod_sphere = lod_sphere.into();
        head.level_count = whole_clusters.iter().map(|whole| u32::from(whole.lod.level) + 1).fold(1, u32::max);
        Ok(self.tables)
    }

    /// Returns its page and its index there.
    fn add_cluster(&mut self, cluster: &StoredCluster) -> Result<(u32, u32)> {
        if cluster.memory_bytes > PAGE_MAX_BYTES as usize {
            return Err(Error::LimitExceeded("the mesh has too many seams in one place to close them".into()));
        }
        if !self.page.has_room_for(cluster) {
            self.end_page()?;
        }
        self.page.push(cluster);
        if let Some(marks) = self.tables.marks.as_mut().filter(|_| cluster.lod.error == 0.0) {
            marks.points += cluster.points;
        }
        let head = &mut self.tables.head;
        (head.grid_min, head.grid_max) = (head.grid_min.min(cluster.corners.0), head.grid_max.max(cluster.corners.1));
        head.material_slots = head.material_slots.max(cluster.highest_slot + 1);
        Ok((self.tables.pages.len() as u32, self.page.cluster_count - 1))
    }

    fn end_page(&mut self) -> Result<()> {
        let page = std::mem::take(&mut self.page);
        if page.cluster_count > 0 {
            self.tables.pages.push(page.entry());
            (self.sink)(&page.bytes)?;
        }
        Ok(())
    }
}
