//! All of a baked mesh but its pages: the part that is read when a pack opens, and stays in memory.

use std::fmt;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

use super::compress::COORDINATES;
use super::{Checked, Rig};
use crate::Topology;
use crate::shaders::{
    Cluster, GROUP_MAX_CLUSTERS, HIERARCHY_MAX_DEPTH, Level, NODE_INNER, NODE_MAX_CHILDREN, Node, PAGE_MAX_BYTES,
    WholeCluster,
};

/// No page comes near this: a field on disk is at worst a few times as long as on the GPU.
const MOST_STORED_BYTES: u32 = 16 * PAGE_MAX_BYTES;
const MOST_LEVELS: usize = 1024;

/// How many triangles or marks were left out because they cannot be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Those with a NaN or infinite position.
    pub not_finite: u64,
    /// Those without area on the mesh's grid. Slivers that hold a surface together are kept.
    pub zero_area: u64,
    /// Those with the same corners and winding as an earlier one.
    pub repeated: u64,
}

impl Dropped {
    /// Whether everything was kept.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// For messages. Marks are only ever dropped for not being finite.
    #[cfg(feature = "bake")]
    pub(crate) fn describe(&self, topology: Topology) -> String {
        match (topology, self.not_finite) {
            (Topology::Triangles, _) => self.to_string(),
            (Topology::Marks, 1) => "1 point or line (not finite)".into(),
            (Topology::Marks, count) => format!("{count} points or lines (not finite)"),
        }
    }
}

impl fmt::Display for Dropped {
    /// For example, `3 triangles (1 not finite, 2 repeated)`.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kinds = [(self.not_finite, "not finite"), (self.zero_area, "without area"), (self.repeated, "repeated")];
        let parts: Vec<_> =
            kinds.iter().filter(|kind| kind.0 > 0).map(|(count, kind)| format!("{count} {kind}")).collect();
        match kinds.iter().map(|kind| u128::from(kind.0)).sum() {
            0u128 => write!(formatter, "no triangles"),
            1 => write!(formatter, "1 triangle ({})", parts[0]),
            total => write!(formatter, "{total} triangles ({})", parts.join(", ")),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MeshHead {
    /// Where grid point 0 lies in the mesh's space, the source's `origin` included.
    pub grid_origin: DVec3,
    /// A power of two.
    pub grid_step: f64,
    /// The corners of the source's box before snapping, from `grid_origin` and in the mesh's units.
    pub source_box: [DVec3; 2],
    /// The counts of [`Dropped`], in its order.
    pub dropped: [u64; 3],
    /// Before any were dropped or trimmed. In these tables, a mark counts as a triangle.
    pub source_triangles: u32,
    /// At the finest level.
    pub triangles: u32,
    /// The box around every cluster of every level.
    pub grid_min: IVec3,
    pub grid_max: IVec3,
    /// Contains every other LOD sphere, and goes with the errors of the whole clusters.
    pub lod_sphere: [f32; 4],
    /// One more than the highest material slot in use.
    pub material_slots: u32,
    /// The levels of detail, the source included.
    pub level_count: u32,
    /// For each UV set, about how far it goes in a step of the grid. Zero without it.
    pub uv_rates: [f32; 2],
    /// 1 if it was baked so that its seams stay shut when it deforms, or else 0.
    pub closes_seams: u32,
    pub reserved: u32,
}

/// How many of a mesh's marks are points. The others are lines.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct MarkCounts {
    /// Before any were dropped or trimmed.
    pub source_points: u32,
    /// At the finest level.
    pub points: u32,
}

/// Clusters that are drawn instead of their parents all together, or not at all.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct GroupEntry {
    /// The error of its parents, the clusters that were made from it.
    pub error: f32,
    /// How many more triangles it has than they do.
    pub added_triangles: u32,
    /// An index into the mesh's levels.
    pub level: u32,
    pub first_page: u32,
    pub page_count: u32,
    /// Where its list of children ends. It starts where that of the group before ends.
    pub children_end: u32,
}

impl GroupEntry {
    pub fn pages(&self) -> Range<u32> {
        self.first_page..self.first_page + self.page_count
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PageEntry {
    pub stored_bytes: u32,
    pub checksum: u32,
    pub memory_bytes: u32,
    pub cluster_count: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MeshTables {
    pub head: MeshHead,
    /// Coarse to fine, and never empty: the first is the mesh's one root.
    pub whole_clusters: Vec<WholeCluster>,
    /// Coarse to fine. They hold every other cluster.
    pub levels: Vec<Level>,
    /// Children come before their parents.
    pub nodes: Vec<Node>,
    /// Fine to coarse, in the order of their pages. The last one's parent is the finest whole cluster.
    pub groups: Vec<GroupEntry>,
    /// For each group, the groups that its clusters were made from.
    pub children: Vec<u32>,
    /// The last holds the whole clusters, and nothing else.
    pub pages: Vec<PageEntry>,
    /// Only a mesh of marks has them.
    pub marks: Option<MarkCounts>,
    pub rig: Rig,
}

impl MeshTables {
    /// Tables that are still to be filled.
    pub fn new(head: MeshHead) -> Self {
        Self {
            head,
            whole_clusters: Vec::new(),
            levels: Vec::new(),
            nodes: Vec::new(),
            groups: Vec::new(),
            children: Vec::new(),
            pages: Vec::new(),
            marks: None,
            rig: Rig::default(),
        }
    }

    pub fn topology(&self) -> Topology {
        if self.marks.is_some() { Topology::Marks } else { Topology::Triangles }
    }

    pub fn root_page(&self) -> u32 {
        self.pages.len() as u32 - 1
    }

    pub fn children_of(&self, group: usize) -> &[u32] {
        let start = group.checked_sub(1).map_or(0, |before| self.groups[before].children_end);
        &self.children[start as usize..self.groups[group].children_end as usize]
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.page != NODE_INNER)
    }

    /// The most nodes on a way from a [`Level`] to a leaf, the leaf included. Zero without levels.
    pub fn hierarchy_depth(&self) -> u32 {
        let mut depths: Vec<u32> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let below =
                if node.page == NODE_INNER { &depths[node.first as usize..][..node.count as usize] } else { &[] };
            depths.push(1 + below.iter().copied().fold(0, u32::max));
        }
        depths.into_iter().fold(0, u32::max)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        fn array<T: Pod>(records: &[T]) -> Vec<u8> {
            [&(records.len() as u32).to_le_bytes(), bytemuck::cast_slice(records)].concat()
        }
        let Self { head, whole_clusters, levels, nodes, groups, children, pages, marks, rig } = self;
        let head = bytemuck::bytes_of(head).to_vec();
        let dag =
            [head, array(whole_clusters), array(levels), array(nodes), array(groups), array(children), array(pages)];
        let rest = [array(marks.as_slice()), array(&rig.joints), array(&rig.targets), array(&rig.deltas)];
        [dag.concat(), rest.concat()].concat()
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Checked<Self> {
        fn take<T: Pod>(bytes: &mut &[u8], count: u32) -> Checked<Vec<T>> {
            let taken = bytes.split_off(..size_of::<T>().saturating_mul(count as usize));
            taken.map(bytemuck::pod_collect_to_vec).ok_or_else(|| "they claim more than they hold".into())
        }
        fn array<T: Pod>(bytes: &mut &[u8]) -> Checked<Vec<T>> {
            let count = take(bytes, 1)?[0];
            take(bytes, count)
        }
        let bytes = &mut bytes;
        let tables = Self {
            head: take(bytes, 1)?[0],
            whole_clusters: array(bytes)?,
            levels: array(bytes)?,
            nodes: array(bytes)?,
            groups: array(bytes)?,
            children: array(bytes)?,
            pages: array(bytes)?,
            marks: array(bytes)?.first().copied(),
            rig: Rig { joints: array(bytes)?, targets: array(bytes)?, deltas: array(bytes)? },
        };
        // Each check relies on those before it.
        let checks = [
            (Self::has_sound_grid as fn(&Self) -> bool, "grid"),
            (Self::has_sound_marks, "points and lines"),
            (|tables| tables.rig.is_sound(), "joints and morph targets"),
            (Self::has_sound_pages, "pages"),
            (Self::has_sound_groups, "groups"),
            (Self::has_sound_hierarchy, "hierarchy"),
        ];
        match checks.into_iter().find(|(holds, _)| !holds(&tables)) {
            Some((_, part)) => Err(format!("what they say of the {part} is not consistent")),
            None => Ok(tables),
        }
    }

    fn has_sound_grid(&self) -> bool {
        let MeshHead { grid_origin, grid_step, source_box, grid_min, grid_max, uv_rates, .. } = self.head;
        [grid_origin, source_box[0], source_box[1]].iter().all(|point| point.is_finite())
            && (1e-100..1e100).contains(&grid_step)
            && uv_rates.iter().all(|rate| (0.0..=f32::MAX).contains(rate))
            && grid_min.cmple(grid_max).all()
            && [grid_min.min_element(), grid_max.max_element()].iter().all(|end| COORDINATES.contains(end))
    }

    fn has_sound_marks(&self) -> bool {
        let MeshHead { source_triangles, triangles, .. } = self.head;
        self.marks.is_none_or(|marks| marks.source_points <= source_triangles && marks.points <= triangles)
    }

    fn has_sound_pages(&self) -> bool {
        let record = size_of::<Cluster>() as u32;
        let is_sound = |page: &PageEntry| {
            page.stored_bytes <= MOST_STORED_BYTES
                && page.memory_bytes <= PAGE_MAX_BYTES
                && page.memory_bytes.is_multiple_of(record)
                && (1..=page.memory_bytes / record).contains(&page.cluster_count)
        };
        let Some(root) = self.pages.last() else { return false };
        let is_in_root = |whole: &WholeCluster| whole.page == self.root_page() && whole.cluster < root.cluster_count;
        self.pages.iter().all(is_sound)
            && self.whole_clusters.len() == root.cluster_count as usize
            && self.whole_clusters.iter().all(is_in_root)
    }

    fn has_sound_groups(&self) -> bool {
        let is_sound = |(index, group): (usize, &GroupEntry)| {
            is_within(group.first_page, group.page_count, u32::MAX, self.root_page() as usize)
                && (group.level as usize) < self.levels.len()
                && self.children_of(index).iter().all(|&child| (child as usize) < index)
        };
        self.groups.is_sorted_by_key(|group| group.children_end)
            && self.groups.last().map_or(0, |last| last.children_end) as usize == self.children.len()
            && self.groups.iter().enumerate().all(is_sound)
            && self.groups.is_sorted_by(|before, after| before.pages().end <= after.first_page + 1)
    }

    /// No node has two parents, or a traversal could take exponential time.
    fn has_sound_hierarchy(&self) -> bool {
        let mut has_parent = vec![false; self.nodes.len()];
        let mut adopt = |first: u32, count: u32, end: usize| {
            is_within(first, count, NODE_MAX_CHILDREN, end)
                && has_parent[first as usize..][..count as usize].iter_mut().all(|has| !std::mem::replace(has, true))
        };
        let is_sound_leaf = |leaf: &Node| {
            self.groups.get(leaf.group as usize).is_some_and(|group| group.pages().contains(&leaf.page))
                && is_within(
                    leaf.first,
                    leaf.count,
                    GROUP_MAX_CLUSTERS,
                    self.pages[leaf.page as usize].cluster_count as usize,
                )
        };
        let mut inner = self.nodes.iter().enumerate().filter(|(_, node)| node.page == NODE_INNER);
        self.levels.len() <= MOST_LEVELS
            && self.levels.is_empty() == self.groups.is_empty()
            && self.levels.iter().all(|level| adopt(level.first_node, level.node_count, self.nodes.len()))
            && inner.all(|(index, node)| adopt(node.first, node.count, index))
            && self.leaves().all(is_sound_leaf)
            && self.hierarchy_depth() <= HIERARCHY_MAX_DEPTH
    }
}

/// Whether there are 1 to `most` items, and none at `end` or beyond.
fn is_within(first: u32, count: u32, most: u32, end: usize) -> bool {
    (1..=most).contains(&count) && u64::from(first) + u64::from(count) <= end as u64
}
