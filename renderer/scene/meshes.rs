//! Baked meshes, laid out in the tables that traversal reads.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{DVec3, Vec3};

use super::handles::{Generations, MaterialId, MeshId};
use super::materials::{Materials, Slots};
use crate::graph::Table;
use crate::shaders::{Influence, Level, MeshRecord, MorphDelta, NODE_INNER, Node, WholeCluster};
use crate::stream::Streamer;
use crate::{BakedMesh, Error, Result, Topology};

/// What placing a mesh needs of it: its grid, and its box on that.
#[derive(Clone, Copy, Default)]
pub struct Footprint {
    pub grid_origin: DVec3,
    pub grid_step: f64,
    pub box_center: Vec3,
    pub box_reach: Vec3,
    /// The most steps, along all axes together, from the grid's middle to a corner of the box.
    pub span: f32,
    pub steps_a_unit: f32,
}

/// What the CPU keeps of a mesh.
#[derive(Clone, Default)]
pub struct MeshEntry {
    pub footprint: Footprint,
    pub source_triangles: u64,
    pub slots: Slots,
    pub instances: u32,
    /// Its joints and then its morph targets, and those targets' deltas.
    pub influences: Range<u32>,
    pub joint_count: u32,
    pub deltas: Range<u32>,
    has_marks: bool,
    hierarchy_depth: u32,
    level_count: u32,
    nodes: Range<u32>,
}

/// How many meshes have each value of something.
#[derive(Default)]
pub struct Tally(Vec<u32>);

impl Tally {
    fn count(&mut self, value: u32, change: i32) {
        self.0.resize(self.0.len().max(value as usize + 1), 0);
        self.0[value as usize] = self.0[value as usize].strict_add_signed(change);
    }

    pub fn greatest(&self) -> u32 {
        self.0.iter().rposition(|&count| count > 0).unwrap_or(0) as u32
    }
}

pub struct Meshes {
    pub records: Table<MeshRecord>,
    pub whole_clusters: Table<WholeCluster>,
    pub levels: Table<Level>,
    pub nodes: Table<Node>,
    pub influences: Table<Influence>,
    pub morph_deltas: Table<MorphDelta>,
    /// Indexed like `records`.
    pub entries: Vec<MeshEntry>,
    pub hierarchy_depths: Tally,
    pub level_counts: Tally,
    /// How many are of points and lines.
    pub mark_meshes: u32,
    generations: Generations,
}

impl Meshes {
    pub fn new() -> Self {
        Self {
            records: Table::new("meshes"),
            whole_clusters: Table::new("whole clusters"),
            levels: Table::new("levels"),
            nodes: Table::new("hierarchy nodes"),
            influences: Table::new("influences"),
            morph_deltas: Table::new("morph deltas"),
            entries: Vec::new(),
            hierarchy_depths: Tally::default(),
            level_counts: Tally::default(),
            mark_meshes: 0,
            generations: Generations::new("mesh"),
        }
    }

    pub fn index_of(&self, id: MeshId) -> Result<u32> {
        self.generations.index_of(id.0)
    }

    /// Reads its root, or with `is_resident` all its pages.
    pub fn add(
        &mut self,
        mesh: &BakedMesh,
        is_resident: bool,
        slots: &[MaterialId],
        materials: &mut Materials,
        streamer: &mut Streamer,
    ) -> Result<MeshId> {
        let (tables, head) = (mesh.tables(), &mesh.tables().head);
        if slots.len() < head.material_slots as usize {
            let (needed, given) = (head.material_slots, slots.len());
            return Err(Error::InvalidArgument(format!(
                "the mesh has {needed} material slots, and {given} materials were given"
            )));
        }
        let first_pinned = if is_resident { 0 } else { tables.root_page() };
        let pinned = (first_pinned..mesh.page_count()).map(|page| mesh.page(page)).collect::<Result<_>>()?;
        let slots = materials.add_slots(slots)?;

        // A baked mesh counts its pages, groups and nodes from 0. The tables count them across all meshes.
        let index = self.records.insert_one(MeshRecord::zeroed());
        let [pages, groups] = streamer.geometry.add(index, mesh, pinned);
        let nodes = self.nodes.insert(tables.nodes.iter().copied());
        for index in nodes.clone() {
            let node = self.nodes.edit(index);
            if node.page == NODE_INNER {
                node.first += nodes.start;
            } else {
                node.page += pages.start;
                node.group += groups.start;
            }
        }
        let levels = self
            .levels
            .insert(tables.levels.iter().map(|level| Level { first_node: level.first_node + nodes.start, ..*level }));
        let wholes = self.whole_clusters.insert(
            tables.whole_clusters.iter().map(|whole| WholeCluster { page: whole.page + pages.start, ..*whole }),
        );
        let (box_center, box_reach) =
            ((head.grid_min + head.grid_max).as_vec3() / 2.0, (head.grid_max - head.grid_min).as_vec3() / 2.0);
        *self.records.edit(index) = MeshRecord {
            lod_sphere: head.lod_sphere.into(),
            box_center,
            first_level: levels.start,
            box_reach,
            level_count: levels.len() as u32,
            first_whole_cluster: wholes.start,
            whole_cluster_count: wholes.len() as u32,
            first_group: groups.start,
            group_count: groups.len() as u32,
            whole_error: self.whole_clusters[wholes.end - 1].error,
            uv_rates: head.uv_rates.into(),
            grid: head.grid_origin.extend(head.grid_step).as_vec4(),
            ..MeshRecord::zeroed()
        };

        let (hierarchy_depth, has_marks) = (tables.hierarchy_depth(), mesh.topology() == Topology::Marks);
        self.mark_meshes += u32::from(has_marks);
        self.entries.resize(self.entries.len().max(index as usize + 1), MeshEntry::default());
        self.entries[index as usize] = MeshEntry {
            footprint: Footprint {
                grid_origin: head.grid_origin,
                grid_step: head.grid_step,
                box_center,
                box_reach,
                span: (box_center.abs() + box_reach).element_sum(),
                steps_a_unit: head.grid_step.recip() as f32,
            },
            source_triangles: mesh.triangle_count(),
            slots,
            instances: 0,
            influences: self.influences.insert([&tables.rig.joints[..], &tables.rig.targets].concat().into_iter()),
            joint_count: tables.rig.joints.len() as u32,
            deltas: self.morph_deltas.insert(tables.rig.deltas.iter().copied()),
            has_marks,
            hierarchy_depth,
            level_count: mesh.level_count(),
            nodes,
        };
        self.hierarchy_depths.count(hierarchy_depth, 1);
        self.level_counts.count(mesh.level_count(), 1);
        Ok(MeshId(self.generations.issue(index)))
    }

    /// Gives some of a mesh's nodes, by their numbers in it, the bounds and the errors of these.
    pub fn refit(&mut self, index: u32, nodes: impl Iterator<Item = (u32, Node)>) {
        for (number, Node { lod_sphere, box_min, parent_error, box_max, .. }) in nodes {
            let node = self.nodes.edit(self.entries[index as usize].nodes.start + number);
            *node = Node { lod_sphere, box_min, parent_error, box_max, ..*node };
        }
    }

    pub fn remove(&mut self, id: MeshId, materials: &mut Materials, streamer: &mut Streamer) -> Result<()> {
        let index = self.index_of(id)?;
        let instances = self.entries[index as usize].instances;
        if instances > 0 {
            return Err(Error::InvalidArgument(format!("the mesh still has {instances} instances; remove them first")));
        }
        let (entry, record) = (std::mem::take(&mut self.entries[index as usize]), self.records[index]);
        self.mark_meshes -= u32::from(entry.has_marks);
        materials.remove_slots(entry.slots);
        streamer.geometry.remove(index);
        self.nodes.remove(entry.nodes);
        self.influences.remove(entry.influences);
        self.morph_deltas.remove(entry.deltas);
        self.levels.remove(record.first_level..record.first_level + record.level_count);
        self.whole_clusters.remove(record.first_whole_cluster..record.first_whole_cluster + record.whole_cluster_count);
        self.records.remove(index..index + 1);
        self.generations.retire(index);
        self.hierarchy_depths.count(entry.hierarchy_depth, -1);
        self.level_counts.count(entry.level_count, -1);
        Ok(())
    }
}
