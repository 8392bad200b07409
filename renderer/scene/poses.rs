//! The poses of skinned and morphed instances: joints on each mesh's grid, and the box that they take it to.

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};

use super::meshes::{Footprint, MeshEntry, Meshes};
use crate::gpu::Buffer;
use crate::graph::{Graph, PersistentBuffers, Table};
use crate::shaders::{Influence, PoseRecord};
use crate::{Error, Result};

/// No pose takes a vertex farther than so many steps of its grid, or has a larger weight or entry of a matrix.
const FARTHEST: f32 = 1e12;

/// The poses as passes bind them.
#[derive(Clone, Copy)]
pub struct PoseBuffers {
    pub pose_indices: Buffer,
    pub poses: Buffer,
    pub pose_values: Buffer,
    /// The instances that have a new pose in this frame.
    pub reposed: Buffer,
    pub reposed_count: u32,
}

struct Entry {
    record: u32,
    /// Two halves, which take turns at holding this frame's and the last's.
    values: Range<u32>,
    /// In `reposed`, while it is new.
    place: Option<usize>,
    /// It is dropped once a frame has shown it.
    is_at_rest: bool,
}

pub struct Poses {
    /// By instance.
    entries: HashMap<u32, Entry>,
    indices: Table<u32>,
    records: Table<PoseRecord>,
    values: Table<Vec4>,
    pub reposed: Vec<u32>,
    /// The farthest that any has reached beyond its mesh's box, in the mesh's units.
    pub overhang: f32,
    /// The values of a pose that is being checked.
    draft: Vec<Vec4>,
    buffers: PersistentBuffers,
}

/// The box around two, each as its middle and its reach.
fn around([one, other]: [[Vec3; 2]; 2]) -> [Vec3; 2] {
    let (low, high) = ((one[0] - one[1]).min(other[0] - other[1]), (one[0] + one[1]).max(other[0] + other[1]));
    [(low + high) / 2.0, (high - low) / 2.0]
}

/// At least the square of the most by which it stretches a length, and exactly that unless it shears.
fn squared_stretch(matrix: Mat3A) -> f32 {
    let products = (matrix.transpose() * matrix).abs();
    (products.x_axis + products.y_axis + products.z_axis).max_element()
}

fn on_grid(joint: &Affine3A, mesh: &Footprint) -> Affine3A {
    let moved = joint.matrix3.as_dmat3() * mesh.grid_origin + joint.translation.as_dvec3() - mesh.grid_origin;
    Affine3A { matrix3: joint.matrix3, translation: (moved / mesh.grid_step).as_vec3a() }
}

/// Writes a pose's values, and returns its record without their place. As `posed_box` in the shaders does, for the whole mesh.
fn draft_pose(
    values: &mut Vec<Vec4>,
    (mesh, influences): (&MeshEntry, &[Influence]),
    joints: &[Affine3A],
    weights: &[f32],
) -> Option<PoseRecord> {
    let (of_joints, of_targets) = influences.split_at(mesh.joint_count as usize);
    let morphed: Vec3 = of_targets.iter().zip(weights).map(|(target, weight)| target.reach * weight.abs()).sum();
    let (mut low, mut high, mut stretch, mut size) = (Vec3A::INFINITY, Vec3A::NEG_INFINITY, 1.0f32, Vec4::ZERO);
    values.clear();
    for (index, influence) in of_joints.iter().enumerate() {
        let joint = joints.get(index).map_or(Affine3A::IDENTITY, |joint| on_grid(joint, &mesh.footprint));
        let (axes, shift) = (joint.matrix3.transpose(), joint.translation);
        let rows = [axes.x_axis.extend(shift.x), axes.y_axis.extend(shift.y), axes.z_axis.extend(shift.z)];
        values.extend(rows);
        size += rows[0].abs() + rows[1].abs() + rows[2].abs();
        if influence.box_min.cmple(influence.box_max).all() {
            let center = joint.transform_point3a(((influence.box_min + influence.box_max) / 2.0).into());
            let reach =
                joint.matrix3.abs() * Vec3A::from((influence.box_max - influence.box_min) / 2.0 + morphed + 1.0);
            (low, high) = (low.min(center - reach), high.max(center + reach));
            stretch = stretch.max(squared_stretch(joint.matrix3));
        }
    }
    let weight = |index: usize| weights.get(index).copied().unwrap_or(0.0);
    values.extend((0..of_targets.len()).step_by(4).map(|first| Vec4::from([0, 1, 2, 3].map(|it| weight(first + it)))));

    let [box_center, box_reach] = match low.cmple(high).all() {
        true => [((low + high) / 2.0).into(), ((high - low) / 2.0).into()],
        false => [mesh.footprint.box_center, mesh.footprint.box_reach + morphed],
    };
    let box_reach = box_reach + 1.0 + 1e-6 * (box_center.abs() + box_reach).max_element();
    let is_sound = (size + (box_center.abs() + box_reach).extend(0.0)).cmple(Vec4::splat(FARTHEST)).all()
        && weights.iter().all(|weight| weight.abs() <= FARTHEST);
    is_sound.then(|| PoseRecord {
        box_center,
        box_reach,
        stretch: stretch.sqrt(),
        error_stretch: stretch.sqrt() * weights.iter().fold(1.0, |most: f32, weight| most.max(weight.abs())),
        morph_reach: morphed.length(),
        joint_count: mesh.joint_count,
        target_count: of_targets.len() as u32,
        first_influence: mesh.influences.start,
        first_delta: mesh.deltas.start,
        ..PoseRecord::zeroed()
    })
}

impl Poses {
    pub fn new() -> Self {
        let (entries, reposed, overhang, draft, buffers) = Default::default();
        let (indices, records, values) = (Table::new("pose indices"), Table::new("poses"), Table::new("pose values"));
        Self { entries, indices, records, values, reposed, overhang, draft, buffers }
    }

    /// Whether any instance has a pose.
    pub fn are_any(&self) -> bool {
        !self.entries.is_empty()
    }

    /// A failure leaves the instance as it was.
    pub fn set(
        &mut self,
        instance: u32,
        (meshes, mesh): (&Meshes, u32),
        joints: &[Affine3A],
        weights: &[f32],
    ) -> Result<()> {
        let mesh = &meshes.entries[mesh as usize];
        let (influences, joint_count) = (meshes.influences.get(mesh.influences.clone()), mesh.joint_count as usize);
        let (target_count, invalid) = (influences.len() - joint_count, |cause| Err(Error::InvalidArgument(cause)));
        if (1..joint_count).contains(&joints.len()) {
            return invalid(format!("the mesh has {joint_count} joints, and the pose only {}", joints.len()));
        }
        if weights.len() > target_count {
            return invalid(format!(
                "the mesh has {target_count} morph targets, and the pose {} weights",
                weights.len()
            ));
        }
        if influences.is_empty() && !joints.is_empty() {
            return invalid("the mesh has no skin, so it takes no joints".into());
        }
        let is_at_rest = (joints.is_empty() || joint_count == 0) && weights.iter().all(|weight| *weight == 0.0);
        if is_at_rest && !self.entries.contains_key(&instance) {
            return Ok(());
        }
        let Some(mut record) = draft_pose(&mut self.draft, (mesh, influences), joints, weights) else {
            return invalid(format!("a pose must be finite, and take no vertex past {FARTHEST:e} steps of its grid"));
        };

        let (Footprint { box_center, box_reach, grid_step, .. }, length) = (mesh.footprint, self.draft.len() as u32);
        let entry = self.entries.entry(instance).or_insert_with(|| {
            let values = self.values.insert(std::iter::repeat_n(Vec4::ZERO, 2 * length as usize));
            let rest = PoseRecord { swept_center: box_center, swept_reach: box_reach, ..record };
            let record =
                self.records.insert_one(PoseRecord { values: values.start, previous_values: values.start, ..rest });
            self.indices.lengthen(instance + 1);
            *self.indices.edit(instance) = record + 1;
            self.reposed.push(instance);
            Entry { record, values, place: Some(self.reposed.len() - 1), is_at_rest }
        });
        let old = self.records[entry.record];
        entry.is_at_rest = is_at_rest;
        (record.values, record.previous_values) = (old.values, old.previous_values);
        if entry.place.is_none() {
            // A host may send every pose in every frame.
            if self.values.get(old.values..old.values + length) == self.draft && !is_at_rest {
                return Ok(());
            }
            (entry.place, record.values) = (Some(self.reposed.len()), 2 * entry.values.start + length - old.values);
            self.reposed.push(instance);
        }
        self.values.edit_all(record.values..record.values + length).copy_from_slice(&self.draft);
        [record.swept_center, record.swept_reach] =
            around([[old.swept_center, old.swept_reach], [record.box_center, record.box_reach]]);
        *self.records.edit(entry.record) = record;
        let overhang = ((record.box_center - box_center).abs() + record.box_reach - box_reach).max_element();
        self.overhang = self.overhang.max(overhang * grid_step as f32);
        Ok(())
    }

    /// Returns the middle and the reach of a box around the poses that it has had of late, if any.
    pub fn remove(&mut self, instance: u32) -> Option<[Vec3; 2]> {
        let Entry { record, values, place, .. } = self.entries.remove(&instance)?;
        if let Some(place) = place {
            self.reposed.swap_remove(place);
            if let Some(moved) = self.reposed.get(place).and_then(|moved| self.entries.get_mut(moved)) {
                moved.place = Some(place);
            }
        }
        self.values.remove(values);
        self.records.remove(record..record + 1);
        *self.indices.edit(instance) = 0;
        if self.entries.is_empty() {
            self.overhang = 0.0;
        }
        Some([self.records[record].swept_center, self.records[record].swept_reach])
    }

    /// `instance_count` is the length of that table.
    pub fn upload(&mut self, graph: &mut Graph, instance_count: u32) -> Result<PoseBuffers> {
        if self.are_any() {
            self.indices.lengthen(instance_count);
        }
        let reposed = self.buffers.get(graph, "instances with new poses", 4 * self.entries.len() as u64)?;
        graph.upload_pieces(reposed, &[(0, bytemuck::cast_slice(&self.reposed))])?;
        Ok(PoseBuffers {
            pose_indices: self.indices.upload(graph)?,
            poses: self.records.upload(graph)?,
            pose_values: self.values.upload(graph)?,
            reposed,
            reposed_count: self.reposed.len() as u32,
        })
    }

    /// What was new is now the last frame's too.
    pub fn submitted(&mut self) {
        self.indices.submitted();
        self.records.submitted();
        self.values.submitted();
        for instance in std::mem::take(&mut self.reposed) {
            let entry = self.entries.get_mut(&instance).expect("one that is removed leaves the list");
            let record = self.records.edit(entry.record);
            (record.swept_center, record.swept_reach) = (record.box_center, record.box_reach);
            (entry.place, record.previous_values) = (None, record.values);
            if entry.is_at_rest {
                self.remove(instance);
            }
        }
    }
}
