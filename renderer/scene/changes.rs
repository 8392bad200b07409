//! The instances that have been added or removed since the last frame, for the shadows that they cast.

use super::meshes::Footprint;
use crate::Result;
use crate::gpu::{Buffer, Copies};
use crate::graph::{Graph, PersistentBuffers};
use crate::shaders::{ChangedBox, InstanceRecord};

/// Past so many, drawing all shadows anew is as cheap as finding out which have changed.
const MOST_CHANGES: usize = 4096;
const RECORD_BYTES: u64 = size_of::<InstanceRecord>() as u64;

#[derive(Clone, Copy)]
pub struct ChangeBuffers {
    pub changed_instances: Buffer,
    pub changed_boxes: Buffer,
    pub change_count: u32,
    /// Set if there were more than are listed.
    pub is_cut_short: bool,
}

#[derive(Default)]
pub struct Changes {
    added: Vec<(InstanceRecord, ChangedBox)>,
    /// Their places in the instance table, since only the GPU knows where they stood.
    removed: Vec<(u32, ChangedBox)>,
    is_cut_short: bool,
    buffers: PersistentBuffers,
}

impl Changes {
    pub fn add(&mut self, record: InstanceRecord, mesh: &Footprint) {
        if self.has_room() {
            self.added.push((record, ChangedBox { center: mesh.box_center, reach: mesh.box_reach }));
        }
    }

    /// For one that the GPU's table has, and that is removed or changes within the box.
    pub fn note(&mut self, index: u32, bounds: ChangedBox) {
        if self.has_room() {
            self.removed.push((index, bounds));
        }
    }

    fn has_room(&mut self) -> bool {
        self.is_cut_short |= self.added.len() + self.removed.len() == MOST_CHANGES;
        !self.is_cut_short
    }

    /// `table` must still be as the last frame left it.
    pub fn upload(&mut self, graph: &mut Graph, table: Buffer) -> Result<ChangeBuffers> {
        let changed_instances = self.buffers.get(graph, "changed instances", MOST_CHANGES as u64 * RECORD_BYTES)?;
        let changed_boxes =
            self.buffers.get(graph, "changed boxes", (MOST_CHANGES * size_of::<ChangedBox>()) as u64)?;
        let (records, mut boxes): (Vec<InstanceRecord>, Vec<ChangedBox>) = self.added.iter().copied().unzip();
        boxes.extend(self.removed.iter().map(|(_, bounds)| bounds));
        graph.upload_pieces(changed_instances, &[(0, bytemuck::cast_slice(&records))])?;
        graph.upload_pieces(changed_boxes, &[(0, bytemuck::cast_slice(&boxes))])?;
        let mut copies = Vec::new();
        for (to, &(from, _)) in (records.len() as u64..).zip(&self.removed) {
            Copies::add(
                &mut copies,
                (table, u64::from(from) * RECORD_BYTES),
                (changed_instances, to * RECORD_BYTES),
                RECORD_BYTES,
            );
        }
        copies.iter().for_each(|copies| graph.copy(copies));
        Ok(ChangeBuffers {
            changed_instances,
            changed_boxes,
            change_count: boxes.len() as u32,
            is_cut_short: self.is_cut_short,
        })
    }

    pub fn submitted(&mut self) {
        self.added.clear();
        self.removed.clear();
        self.is_cut_short = false;
    }
}
