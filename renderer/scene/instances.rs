//! Placed copies of meshes. Adding, moving or removing one costs the same however many there are.

use bytemuck::Zeroable;
use glam::DAffine3;

use super::cells::Cells;
use super::handles::{Generations, InstanceId, MaterialId, MeshId};
use super::materials::Materials;
use super::meshes::Meshes;
use crate::graph::Table;
use crate::shaders::{INSTANCE_BITS, InstanceRecord, NO_INDEX, ONE_MATERIAL};
use crate::{Bounds, Error, Result};

/// The most instances in one scene. A device with small storage buffers allows fewer.
pub const MAX_INSTANCES: u32 = 1 << INSTANCE_BITS;

/// A placed copy of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// What is placed.
    pub mesh: MeshId,
    /// From the mesh's space to the world. It may mirror, shear and scale unevenly.
    pub transform: DAffine3,
    /// A material that replaces all of the mesh's own.
    pub material: Option<MaterialId>,
    /// It is not drawn while the middle of its bounds is farther from the camera than this.
    pub draw_distance: f32,
}

impl Instance {
    /// A copy with the mesh's own materials, drawn at any distance.
    pub fn new(mesh: MeshId, transform: DAffine3) -> Self {
        Self { mesh, transform, material: None, draw_distance: f32::INFINITY }
    }
}

/// What the depth range of a view must suit. It only widens, until the scene is empty again.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bounds: Bounds,
    /// The smallest grid step of any instance, in world units.
    pub finest_step: f64,
}

impl Extent {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, finest_step: f64::INFINITY };
}

pub struct Instances {
    pub records: Table<InstanceRecord>,
    /// What the instances that have moved looked like in the last frame.
    pub previous: Table<InstanceRecord>,
    pub cells: Cells,
    pub limit: u32,
    pub count: u32,
    pub source_triangles: u64,
    pub extent: Extent,
    moved: Vec<u32>,
    generations: Generations,
}

impl Instances {
    pub fn new(largest_buffer: u64) -> Self {
        Self {
            records: Table::new("instances"),
            previous: Table::new("previous instances"),
            cells: Cells::new(),
            limit: (largest_buffer / size_of::<InstanceRecord>() as u64).min(MAX_INSTANCES.into()) as u32,
            count: 0,
            source_triangles: 0,
            extent: Extent::EMPTY,
            moved: Vec::new(),
            generations: Generations::new("instance"),
        }
    }

    pub fn add(&mut self, instance: &Instance, meshes: &mut Meshes, materials: &mut Materials) -> Result<InstanceId> {
        if self.count == self.limit {
            return Err(Error::LimitExceeded(format!("a scene on this device holds at most {} instances", self.limit)));
        }
        let Instance { mesh, transform, material, draw_distance } = *instance;
        if !(0.0..).contains(&draw_distance) {
            return Err(Error::InvalidArgument(format!("a draw distance must be zero or more, not {draw_distance}")));
        }
        let mesh = meshes.index_of(mesh)?;
        let entry = &mut meshes.entries[mesh as usize];
        let material = material.map(|material| materials.index_of(material)).transpose()?;
        let first_material = material.map_or(entry.slots.range.start, |material| material | ONE_MATERIAL);
        let record = InstanceRecord {
            mesh,
            draw_distance,
            previous: NO_INDEX,
            materials: first_material,
            ..InstanceRecord::zeroed()
        }
        .with_transform(transform * entry.mesh_from_grid)?;

        if let Some(material) = material {
            *materials.overrides.entry(material).or_default() += 1;
        }
        entry.instances += 1;
        self.count += 1;
        self.source_triangles += entry.source_triangles;
        self.widen_extent(&record, meshes);
        let index = self.records.insert_one(record);
        self.cells.insert(index, &self.records);
        Ok(InstanceId(self.generations.issue(index)))
    }

    pub fn relocate(&mut self, id: InstanceId, transform: DAffine3, meshes: &Meshes) -> Result<()> {
        let index = self.generations.index_of(id.0)?;
        let old = self.records[index];
        let mut new = old.with_transform(transform * meshes.entries[old.mesh as usize].mesh_from_grid)?;
        if old.previous == NO_INDEX {
            new.previous = self.previous.insert_one(old);
            self.moved.push(index);
        }
        *self.records.edit(index) = new;
        self.widen_extent(&new, meshes);
        self.cells.relocate(index, old.position(), &self.records);
        Ok(())
    }

    pub fn remove(&mut self, id: InstanceId, meshes: &mut Meshes, materials: &mut Materials) -> Result<()> {
        let index = self.generations.index_of(id.0)?;
        let record = self.records[index];
        self.cells.remove(index, record.position());
        self.records.edit(index).mesh = NO_INDEX;
        self.records.remove(index..index + 1);
        self.generations.retire(index);

        if record.materials & ONE_MATERIAL != 0 {
            materials.overrides.entry(record.materials & !ONE_MATERIAL).and_modify(|instances| *instances -= 1);
        }
        let entry = &mut meshes.entries[record.mesh as usize];
        entry.instances -= 1;
        self.count -= 1;
        self.source_triangles -= entry.source_triangles;
        if self.count == 0 {
            self.extent = Extent::EMPTY;
        }
        Ok(())
    }

    /// What moved has now been drawn in its new place, which is the next frame's previous one.
    pub fn submitted(&mut self) {
        self.records.submitted();
        self.previous.submitted();
        self.cells.records.submitted();
        self.cells.members.submitted();
        for index in self.moved.drain(..) {
            self.records.edit(index).previous = NO_INDEX;
        }
        self.previous.remove(0..self.previous.end());
    }

    fn widen_extent(&mut self, record: &InstanceRecord, meshes: &Meshes) {
        self.extent.bounds = self.extent.bounds.union(record.bounds(&meshes.records[record.mesh]));
        self.extent.finest_step = self.extent.finest_step.min(record.scale.abs().into());
    }
}
