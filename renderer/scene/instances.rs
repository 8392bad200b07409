//! Placed copies of meshes. Adding, moving or removing one costs the same however many there are.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::DAffine3;

use super::cells::Cells;
use super::changes::Changes;
use super::handles::{Generations, InstanceId, MaterialId, MaterialListId, MeshId};
use super::lightmaps::Lightmaps;
use super::material_lists::MaterialLists;
use super::materials::Materials;
use super::meshes::{Footprint, Meshes};
use super::moves::Moves;
use super::needs::Role;
use super::paint::Paint;
use super::placement::Pose;
use super::poses::Poses;
use super::table::InstanceTable;
use crate::gpu::Device;
use crate::graph::Ranges;
use crate::shaders::{
    ChangedBox, INSTANCE_BITS, INSTANCE_NO_DECALS, INSTANCE_NO_SHADOW, INSTANCE_ONLY_SHADOW, InstanceRecord, NO_INDEX,
    ONE_MATERIAL,
};
use crate::{Bounds, Casting, Error, Result};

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
    /// Or else a list that does so slot by slot. It has at least as many materials as the mesh was given.
    pub material_list: Option<MaterialListId>,
    /// It is not drawn while the middle of its bounds is farther from the camera than this.
    pub draw_distance: f32,
    /// Whether it casts a shadow, and whether it is seen.
    pub shadow: Casting,
    /// Whether decals land on it.
    pub receives_decals: bool,
}

impl Instance {
    /// A copy with the mesh's own materials, drawn at any distance.
    pub fn new(mesh: MeshId, transform: DAffine3) -> Self {
        Self {
            mesh,
            transform,
            material: None,
            material_list: None,
            draw_distance: f32::INFINITY,
            shadow: Casting::On,
            receives_decals: true,
        }
    }
}

/// What the depth range of a view must suit. It only widens, until the scene is empty again.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bounds: Bounds,
    /// The smallest grid step of any instance, in world units.
    pub finest_step: f64,
    /// The farthest that any instance reaches from its middle.
    pub longest_reach: f64,
    /// About the most by which any instance stretches its mesh: no entry of a matrix is larger.
    largest_scale: f32,
}

impl Extent {
    const EMPTY: Self =
        Self { bounds: Bounds::EMPTY, finest_step: f64::INFINITY, longest_reach: 0.0, largest_scale: 0.0 };

    pub(super) fn widen(&mut self, bounds: Bounds, step: f32, [reach, scale]: [f32; 2]) {
        self.largest_scale = self.largest_scale.max(scale);
        self.bounds = self.bounds.union(bounds);
        self.finest_step = self.finest_step.min(step.into());
        self.longest_reach = self.longest_reach.max(reach.into());
    }

    /// With room for vertices to move by one length in the meshes' units, and by another in the world's.
    pub fn with_room(self, in_meshes: f32, in_world: f32) -> Self {
        let room = 3.0 * f64::from(in_meshes) * f64::from(self.largest_scale) + f64::from(in_world);
        // Shadows go by the extent, so it must change seldom.
        let room = if room > 0.0 && !self.bounds.is_empty() { room.log2().ceil().exp2() } else { 0.0 };
        let bounds = Bounds { min: self.bounds.min - room, max: self.bounds.max + room };
        Self { bounds, longest_reach: self.longest_reach + room, ..self }
    }
}

pub struct Instances {
    pub table: InstanceTable,
    pub changes: Changes,
    pub moves: Moves,
    pub cells: Cells,
    pub paint: Paint,
    pub lightmaps: Lightmaps,
    pub poses: Poses,
    pub material_lists: MaterialLists,
    pub limit: u32,
    pub count: u32,
    pub source_triangles: u64,
    pub extent: Extent,
    /// While a pick is on its way, the last frame before which each place was emptied.
    pub emptied: Option<HashMap<u32, u64>>,
    frames: u64,
    places: Ranges,
    /// By place: the index of the list that replaces the mesh's materials, that of a material with ONE_MATERIAL set,
    /// or NO_INDEX.
    materials: Vec<u32>,
    generations: Generations,
}

impl Instances {
    pub fn new(device: &Arc<Device>) -> Self {
        Self {
            table: InstanceTable::new(),
            changes: Changes::default(),
            moves: Moves::new(device),
            cells: Cells::new(),
            paint: Paint::new(device.largest_buffer()),
            lightmaps: Lightmaps::new(),
            poses: Poses::new(),
            material_lists: MaterialLists::new(),
            limit: (device.largest_buffer() / size_of::<InstanceRecord>() as u64).min(MAX_INSTANCES.into()) as u32,
            count: 0,
            source_triangles: 0,
            extent: Extent::EMPTY,
            emptied: None,
            frames: 0,
            places: Ranges::default(),
            materials: Vec::new(),
            generations: Generations::new("instance"),
        }
    }

    /// The length of the table, free places included.
    pub fn end(&self) -> u32 {
        self.places.end()
    }

    pub fn index_of(&self, id: InstanceId) -> Result<u32> {
        self.generations.index_of(id.0)
    }

    pub fn add(&mut self, instance: &Instance, meshes: &mut Meshes, materials: &mut Materials) -> Result<InstanceId> {
        if self.count == self.limit {
            return Err(Error::LimitExceeded(format!("a scene on this device holds at most {} instances", self.limit)));
        }
        let Instance { mesh, transform, material, material_list, draw_distance, shadow, receives_decals } = *instance;
        if !(0.0..).contains(&draw_distance) {
            return Err(Error::InvalidArgument(format!("a draw distance must be zero or more, not {draw_distance}")));
        }
        let mesh = meshes.index_of(mesh)?;
        let entry = &mut meshes.entries[mesh as usize];
        let material = material.map(|material| materials.index_of(material)).transpose()?;
        let list = material_list.map(|list| self.material_lists.index_for(list, &entry.slots)).transpose()?;
        let pose = Pose::new(&transform, &entry.footprint)?;

        let (replacement, first_material) = match (material, list) {
            (Some(material), _) => {
                materials.count_use(material, Role::Surface, 1);
                (material | ONE_MATERIAL, material | ONE_MATERIAL)
            }
            (None, Some(index)) => {
                let list = self.material_lists.lists.get_mut(&index).expect("its handle is live");
                list.instances += 1;
                (index, list.slots.range.start)
            }
            (None, None) => (NO_INDEX, entry.slots.range.start),
        };
        entry.instances += 1;
        self.count += 1;
        self.source_triangles += entry.source_triangles;
        let sizes = [entry.footprint.span, entry.footprint.steps_a_unit].map(|steps| pose.step * steps);
        self.extent.widen(pose.bounds(&entry.footprint), pose.step, sizes);
        let index = self.places.allocate(1).start;
        self.materials.resize(self.materials.len().max(index as usize + 1), NO_INDEX);
        self.materials[index as usize] = replacement;
        let ((rows, cell), previous) = (pose.rows(), NO_INDEX);
        let flag = match shadow {
            Casting::On => 0,
            Casting::Off => INSTANCE_NO_SHADOW,
            Casting::Only => INSTANCE_ONLY_SHADOW,
        };
        let flag = flag | if receives_decals { 0 } else { INSTANCE_NO_DECALS };
        let materials = first_material | flag;
        let record = InstanceRecord { rows, cell, mesh, scale: 0.0, draw_distance, previous, materials };
        self.table.replace(index, record);
        self.changes.add(record, &entry.footprint);
        self.moves.enter(index, mesh, pose.position.as_vec3());
        self.cells.insert(index, pose.position);
        Ok(InstanceId(self.generations.issue(index)))
    }

    /// Stops at the first that is wrong, and returns its place with the error.
    pub fn relocate(
        &mut self,
        moves: impl Iterator<Item = (InstanceId, DAffine3)>,
        meshes: &Meshes,
    ) -> std::result::Result<(), (usize, Error)> {
        self.moves.add(moves, &self.generations, &meshes.entries, &mut self.extent)
    }

    pub fn remove(&mut self, id: InstanceId, meshes: &mut Meshes, materials: &mut Materials) -> Result<()> {
        let index = self.index_of(id)?;
        let mesh = self.moves.leave(index)?;
        let Footprint { box_center, box_reach, .. } = meshes.entries[mesh as usize].footprint;
        let [center, reach] = self.poses.remove(index).unwrap_or([box_center, box_reach]);
        if !self.table.is_pending(index) {
            self.changes.note(index, ChangedBox { center, reach });
        }
        self.table.replace(index, InstanceRecord { mesh: NO_INDEX, ..InstanceRecord::zeroed() });
        self.cells.remove(index);
        self.places.free(index..index + 1);
        self.generations.retire(index);
        self.emptied.as_mut().map(|emptied| emptied.insert(index, self.frames + 1));

        self.paint.clear(index);
        self.lightmaps.clear(index, &mut materials.textures);
        match self.materials[index as usize] {
            NO_INDEX => {}
            list if list & ONE_MATERIAL == 0 => {
                self.material_lists.lists.entry(list).and_modify(|list| list.instances -= 1);
            }
            material => materials.count_use(material & !ONE_MATERIAL, Role::Surface, -1),
        }
        let entry = &mut meshes.entries[mesh as usize];
        entry.instances -= 1;
        self.count -= 1;
        self.source_triangles -= entry.source_triangles;
        if self.count == 0 {
            self.extent = Extent::EMPTY;
        }
        Ok(())
    }

    /// Says that what it casts has changed within a box on its grid.
    pub fn disturb(&mut self, id: InstanceId, bounds: ChangedBox) -> Result<()> {
        let index = self.index_of(id)?;
        // All the shadows of one that the GPU has yet to see are drawn anyway.
        if !self.table.is_pending(index) {
            self.changes.note(index, bounds);
        }
        Ok(())
    }

    /// The instance that frame number `frame` saw at `index`, unless it has gone.
    pub fn picked(&self, index: u32, frame: u64) -> Option<InstanceId> {
        let has_gone =
            self.emptied.as_ref().and_then(|emptied| emptied.get(&index)).is_some_and(|&before| before > frame);
        self.generations.handle_of(index).filter(|_| !has_gone).map(InstanceId)
    }

    pub fn submitted(&mut self) {
        self.frames += 1;
        self.table.submitted();
        self.changes.submitted();
        self.moves.submitted();
        self.cells.submitted();
        self.paint.submitted();
        self.lightmaps.submitted();
        self.poses.submitted();
    }
}
