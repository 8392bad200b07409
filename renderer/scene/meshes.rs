//! Baked meshes, laid out in the tables that traversal reads.

use std::ops::Range;

use glam::{DAffine3, DVec3, UVec2};

use super::handles::{Generations, MaterialId, MeshId};
use super::materials::{Materials, Slots};
use super::pool::Pool;
use super::table::Table;
use crate::shaders::{Level, MeshRecord, NODE_INNER, Node, WholeCluster};
use crate::{BakedMesh, Error, Result};

/// What the CPU keeps of a mesh.
#[derive(Clone, Default)]
pub struct MeshEntry {
    pub mesh_from_grid: DAffine3,
    pub source_triangles: u64,
    pub slots: Slots,
    pub instances: u32,
    hierarchy_depth: u32,
    level_count: u32,
    in_pool: Range<u32>,
    pages: Range<u32>,
    nodes: Range<u32>,
}

pub struct Meshes {
    pub records: Table<MeshRecord>,
    pub whole_clusters: Table<WholeCluster>,
    pub levels: Table<Level>,
    pub nodes: Table<Node>,
    pub page_table: Table<u32>,
    pub pool: Pool,
    /// Indexed like `records`.
    pub entries: Vec<MeshEntry>,
    /// The greatest of any mesh.
    pub hierarchy_depth: u32,
    pub level_count: u32,
    generations: Generations,
}

impl Meshes {
    pub fn new(largest_buffer: u64) -> Self {
        Self {
            records: Table::new("meshes"),
            whole_clusters: Table::new("whole clusters"),
            levels: Table::new("levels"),
            nodes: Table::new("hierarchy nodes"),
            page_table: Table::new("geometry page table"),
            pool: Pool::new(largest_buffer),
            entries: Vec::new(),
            hierarchy_depth: 0,
            level_count: 0,
            generations: Generations::new("mesh"),
        }
    }

    pub fn index_of(&self, id: MeshId) -> Result<u32> {
        self.generations.index_of(id.0)
    }

    pub fn add(&mut self, mesh: &BakedMesh, slots: &[MaterialId], materials: &mut Materials) -> Result<MeshId> {
        if slots.len() < mesh.material_slots as usize {
            let (needed, given) = (mesh.material_slots, slots.len());
            return Err(Error::InvalidArgument(format!(
                "the mesh has {needed} material slots, and {given} materials were given"
            )));
        }
        let slots = materials.add_slots(slots)?;
        let (in_pool, page_starts) =
            self.pool.insert(&mesh.pages).inspect_err(|_| materials.remove_slots(slots.clone()))?;

        // A baked mesh counts its pages and nodes from 0. The tables count them across all meshes.
        let pages = self.page_table.insert(page_starts.into_iter());
        let nodes = self.nodes.insert(mesh.nodes.iter().copied());
        for index in nodes.clone() {
            let node = self.nodes.edit(index);
            if node.page == NODE_INNER {
                node.first += nodes.start;
            } else {
                node.page += pages.start;
            }
        }
        let levels = self
            .levels
            .insert(mesh.levels.iter().map(|level| Level { first_node: level.first_node + nodes.start, ..*level }));
        let wholes = self
            .whole_clusters
            .insert(mesh.whole_clusters.iter().map(|whole| WholeCluster { page: whole.page + pages.start, ..*whole }));
        let index = self.records.insert_one(MeshRecord {
            lod_sphere: mesh.lod_sphere,
            box_center: (mesh.grid_min + mesh.grid_max).as_vec3() / 2.0,
            first_level: levels.start,
            box_reach: (mesh.grid_max - mesh.grid_min).as_vec3() / 2.0,
            level_count: levels.len() as u32,
            first_whole_cluster: wholes.start,
            whole_cluster_count: wholes.len() as u32,
            reserved: UVec2::ZERO,
        });

        self.entries.resize(self.entries.len().max(index as usize + 1), MeshEntry::default());
        self.entries[index as usize] = MeshEntry {
            mesh_from_grid: DAffine3::from_translation(mesh.grid_origin)
                * DAffine3::from_scale(DVec3::splat(mesh.grid_step)),
            source_triangles: mesh.source_triangles,
            slots,
            instances: 0,
            hierarchy_depth: mesh.hierarchy_depth,
            level_count: mesh.level_count(),
            in_pool,
            pages,
            nodes,
        };
        self.hierarchy_depth = self.hierarchy_depth.max(mesh.hierarchy_depth);
        self.level_count = self.level_count.max(mesh.level_count());
        Ok(MeshId(self.generations.issue(index)))
    }

    pub fn remove(&mut self, id: MeshId, materials: &mut Materials) -> Result<()> {
        let index = self.index_of(id)?;
        let instances = self.entries[index as usize].instances;
        if instances > 0 {
            return Err(Error::InvalidArgument(format!("the mesh still has {instances} instances; remove them first")));
        }
        let (entry, record) = (std::mem::take(&mut self.entries[index as usize]), self.records[index]);
        materials.remove_slots(entry.slots);
        self.pool.remove(entry.in_pool);
        self.page_table.remove(entry.pages);
        self.nodes.remove(entry.nodes);
        self.levels.remove(record.first_level..record.first_level + record.level_count);
        self.whole_clusters.remove(record.first_whole_cluster..record.first_whole_cluster + record.whole_cluster_count);
        self.records.remove(index..index + 1);
        self.generations.retire(index);
        self.hierarchy_depth = self.entries.iter().map(|entry| entry.hierarchy_depth).max().unwrap_or(0);
        self.level_count = self.entries.iter().map(|entry| entry.level_count).max().unwrap_or(0);
        Ok(())
    }
}
