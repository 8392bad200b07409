//! The instances that have moved since the last frame.
//!
//! A host may move hundreds of thousands in each, so a move is written once, straight into upload memory, and all else
//! is left to the GPU or done for the whole batch.

use std::collections::VecDeque;
use std::sync::Arc;

use bytemuck::Zeroable;
use glam::{DAffine3, Vec3, Vec3A, Vec4};

use super::cells::Cells;
use super::handles::{Generations, InstanceId};
use super::instances::Extent;
use super::meshes::MeshEntry;
use super::placement::{Pose, split_position};
use crate::gpu::{Buffer, Device};
use crate::graph::{Graph, Outbox, PersistentBuffers};
use crate::shaders::{InstanceMove, InstanceRecord, NO_INDEX};
use crate::{Bounds, Result};

const SORTED_IN_A_FRAME: usize = 128;

/// All that a move reads or writes of an instance.
#[derive(Clone, Copy)]
struct Mover {
    mesh: u32,
    /// In `moved`. That counts only if it is still there, so none has to be cleared.
    place: u32,
    /// NaN unless it waits to be sorted into a cell anew.
    position: Vec3,
}

/// What the GPU has to do to the instance table before it culls.
#[derive(Clone, Copy)]
pub struct MoveBuffers {
    /// The instances that moved in the last frame.
    pub resting: Buffer,
    pub resting_count: u32,
    pub moves: Buffer,
    pub move_count: u32,
    /// Room for a record for each move.
    pub previous_instances: Buffer,
}

pub struct Moves {
    /// By instance.
    movers: Vec<Mover>,
    /// Each instance once, and its move in the same order.
    moved: Vec<u32>,
    records: Outbox<InstanceMove>,
    moved_before: Vec<u32>,
    /// The longest wait first.
    unsorted: VecDeque<u32>,
    buffers: PersistentBuffers,
}

impl Moves {
    pub fn new(device: &Arc<Device>) -> Self {
        let (movers, moved, moved_before, unsorted, buffers) = Default::default();
        Self {
            movers,
            moved,
            records: Outbox::new(device, "instance moves on their way"),
            moved_before,
            unsorted,
            buffers,
        }
    }

    /// For an instance that has just been added.
    pub fn enter(&mut self, instance: u32, mesh: u32, position: Vec3) {
        let unmoved = Mover { mesh, place: 0, position: Vec3::NAN };
        self.movers.resize(self.movers.len().max(instance as usize + 1), unmoved);
        let mover = &mut self.movers[instance as usize];
        mover.mesh = mesh;
        // The last one in its place may still be waiting.
        if !mover.position.x.is_nan() {
            mover.position = position;
        }
    }

    pub fn mesh_of(&self, instance: u32) -> u32 {
        self.movers[instance as usize].mesh
    }

    /// Voids the move of one that is being removed, and returns its mesh.
    pub fn leave(&mut self, instance: u32) -> Result<u32> {
        let Mover { mesh, place, .. } = self.movers[instance as usize];
        if self.moved.get(place as usize) == Some(&instance) {
            self.records.room_at(place as usize)?[0] = InstanceMove { instance: NO_INDEX, ..InstanceMove::zeroed() };
        }
        Ok(mesh)
    }

    /// Stops at the first that is wrong, and returns its place with the error.
    #[inline]
    pub fn add(
        &mut self,
        moves: impl Iterator<Item = (InstanceId, DAffine3)>,
        generations: &Generations,
        meshes: &[MeshEntry],
        extent: &mut Extent,
    ) -> std::result::Result<(), (usize, crate::Error)> {
        let Self { movers, moved, records, unsorted, .. } = self;
        let (movers, mut low, mut high) = (&mut movers[..], Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        // The longest reach, the largest scale, and the finest step with its sign turned.
        let (mut most, mut done) = (Vec4::NEG_INFINITY, 0);
        let add_all = || -> Result<()> {
            // Finding a record's memory would be a tenth of a move, and mostly it follows the last one's.
            let (mut first, mut room): (usize, &mut [InstanceMove]) = (0, &mut []);
            for (id, transform) in moves {
                let instance = generations.index_of(id.0)?;
                let mover = &mut movers[instance as usize];
                let mesh = &meshes[mover.mesh as usize].footprint;
                let Pose { axes, position, step } = Pose::new(&transform, mesh)?;
                let ((cell, offset), rough) = (split_position(position), position.as_vec3a());

                let is_new = moved.get(mover.place as usize) != Some(&instance);
                let place = if is_new { moved.len() } else { mover.place as usize };
                if place.wrapping_sub(first) >= room.len() {
                    (first, room) = (place, records.room_at(place)?);
                }
                room[place - first] = InstanceMove { axes, offset, cell, instance };
                if is_new {
                    mover.place = place as u32;
                    moved.push(instance);
                }
                if std::mem::replace(&mut mover.position, rough.into()).x.is_nan() {
                    unsorted.push_back(instance);
                }
                let sizes = step * Vec4::new(mesh.span, mesh.steps_a_unit, -1.0, 0.0);
                (low, high, most) = (low.min(rough - sizes.x), high.max(rough + sizes.x), most.max(sizes));
                done += 1;
            }
            Ok(())
        };
        let result = add_all().map_err(|error| (done, error));
        if done > 0 {
            let rounding = low.abs().max(high.abs()) * 2.0 * f32::EPSILON;
            let bounds = Bounds { min: (low - rounding).as_dvec3(), max: (high + rounding).as_dvec3() };
            extent.widen(bounds, -most.z, [most.x, most.y]);
        }
        result
    }

    /// Has the GPU fit the cells in which something has moved, and sorts a few instances into the right ones.
    pub fn update_cells(&mut self, cells: &mut Cells) {
        cells.loosen(&self.moved);
        for instance in self.unsorted.drain(..SORTED_IN_A_FRAME.min(self.unsorted.len())) {
            cells.sort_anew(
                instance,
                std::mem::replace(&mut self.movers[instance as usize].position, Vec3::NAN).as_dvec3(),
            );
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<MoveBuffers> {
        let (move_count, resting_count) = (self.moved.len() as u32, self.moved_before.len() as u32);
        // These only grow, or a host that moves things now and then would make frames allocate.
        let room = self.moved.capacity().max(self.moved_before.capacity()).min(self.movers.len());
        let mut buffer = |name: &'static str, each: usize| self.buffers.get(graph, name, (room * each) as u64);
        let moves = buffer("instance moves", size_of::<InstanceMove>())?;
        let resting = buffer("instances that moved before", size_of::<u32>())?;
        let previous_instances = buffer("previous instances", size_of::<InstanceRecord>())?;
        self.records.send(graph, self.moved.len(), moves);
        graph.upload_pieces(resting, &[(0, bytemuck::cast_slice(&self.moved_before))])?;
        Ok(MoveBuffers { resting, resting_count, moves, move_count, previous_instances })
    }

    pub fn submitted(&mut self) {
        self.records.submitted();
        std::mem::swap(&mut self.moved_before, &mut self.moved);
        self.moved.clear();
    }
}
