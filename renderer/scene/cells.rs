//! Sorts instances into cells of up to 64 neighbours, which the GPU culls before it looks at any instance.
//!
//! Each cell owns a stretch of the Morton curve, and splits like an octree node when it is full. That needs no
//! cell size, suits dense and sparse scenes alike, and costs a logarithm for each change.

use std::collections::BTreeMap;

use bytemuck::Zeroable;
use glam::DVec3;

use super::placement::split_position;
use crate::Bounds;
use crate::graph::Table;
use crate::shaders::{CELL_MAX_INSTANCES, InstanceCell, InstanceRecord, MeshRecord, NO_INDEX};

const CELL_SIZE: usize = CELL_MAX_INSTANCES as usize;
type Members = [u32; CELL_SIZE];

/// A place on the curve. The instance's index orders those at the same place.
type Key = (u128, u32);

/// Spreads the low 21 bits out to every third.
fn spread(bits: u64) -> u128 {
    const STEPS: [(u32, u64); 5] = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    STEPS.iter().fold(bits & 0x1f_ffff, |bits, (shift, mask)| (bits | bits << shift) & mask).into()
}

/// 42 bits an axis, in steps of 1/1024. Beyond that range or below that step, cells are merely looser.
fn key_of(index: u32, position: DVec3) -> Key {
    const MIDDLE: f64 = (1u64 << 41) as f64;
    let on_grid = (position * 1024.0 + MIDDLE).clamp(DVec3::ZERO, DVec3::splat(2.0 * MIDDLE - 1.0)).as_u64vec3();
    let [x, y, z] = on_grid.to_array().map(|bits| spread(bits) | spread(bits >> 21) << 63);
    (x | z << 1 | y << 2, index)
}

#[derive(Clone, Copy, Default)]
struct Cell {
    first_key: Key,
    count: usize,
    is_stale: bool,
}

pub struct Cells {
    pub records: Table<InstanceCell>,
    /// Indexed like `records`.
    pub members: Table<Members>,
    cells: Vec<Cell>,
    /// The cell at the very start of the curve always exists.
    by_first_key: BTreeMap<Key, u32>,
    /// Those whose records must be made anew.
    stale: Vec<u32>,
}

impl Cells {
    pub fn new() -> Self {
        let (records, members) = (Table::new("instance cells"), Table::new("cell members"));
        let mut cells = Self { records, members, cells: Vec::new(), by_first_key: BTreeMap::new(), stale: Vec::new() };
        cells.create((0, 0));
        cells
    }

    /// `instances` must hold the instance's record already.
    pub fn insert(&mut self, index: u32, instances: &Table<InstanceRecord>) {
        let key = key_of(index, instances[index].position());
        while self.cells[self.owner(key) as usize].count == CELL_SIZE {
            self.split(self.owner(key), instances);
        }
        self.push(self.owner(key), index);
    }

    pub fn remove(&mut self, index: u32, position: DVec3) {
        let owner = self.owner(key_of(index, position));
        let others: Vec<u32> = self.take_members(owner).into_iter().filter(|member| *member != index).collect();
        // A cell that has thinned out joins the one before it.
        let first_key = self.cells[owner as usize].first_key;
        let before = self.by_first_key.range(..first_key).next_back().map(|(_, cell)| *cell);
        let heir =
            before.filter(|cell| others.is_empty() || self.cells[*cell as usize].count + others.len() <= CELL_SIZE / 2);
        if heir.is_some() {
            self.by_first_key.remove(&first_key);
            self.records.remove(owner..owner + 1);
            self.members.remove(owner..owner + 1);
        }
        for member in others {
            self.push(heir.unwrap_or(owner), member);
        }
    }

    /// `instances` must hold the instance's new record already.
    pub fn relocate(&mut self, index: u32, from: DVec3, instances: &Table<InstanceRecord>) {
        let owner = self.owner(key_of(index, from));
        if owner == self.owner(key_of(index, instances[index].position())) {
            self.mark_stale(owner);
        } else {
            self.remove(index, from);
            self.insert(index, instances);
        }
    }

    /// Brings the bounds of the cells that changed up to date.
    pub fn refresh(&mut self, instances: &Table<InstanceRecord>, meshes: &Table<MeshRecord>) {
        for index in self.stale.drain(..) {
            let cell = &mut self.cells[index as usize];
            cell.is_stale = false;
            let (mut bounds, mut draw_distance, mut whole_error) = (Bounds::EMPTY, 0f32, 0f32);
            for instance in self.members[index][..cell.count].iter().map(|member| &instances[*member]) {
                bounds = bounds.union(instance.bounds(&meshes[instance.mesh]));
                draw_distance = draw_distance.max(instance.draw_distance);
                whole_error = whole_error.max(meshes[instance.mesh].whole_error * instance.scale.abs());
            }
            let (world_cell, box_center) = split_position(bounds.center());
            let reach = bounds.size().as_vec3() / 2.0;
            // Room for rounding, here and in the shader.
            let box_reach = reach + (reach + box_center.abs()).max_element() * 1e-6;
            *self.records.edit(index) = match cell.count as u32 {
                0 => InstanceCell::zeroed(),
                count => InstanceCell { cell: world_cell, count, box_center, draw_distance, box_reach, whole_error },
            };
        }
    }

    fn owner(&self, key: Key) -> u32 {
        self.by_first_key.range(..=key).next_back().map_or(0, |(_, cell)| *cell)
    }

    fn create(&mut self, first_key: Key) -> u32 {
        let index = self.records.insert_one(InstanceCell::zeroed());
        self.members.insert_one([NO_INDEX; CELL_SIZE]);
        self.cells.resize(self.cells.len().max(index as usize + 1), Cell::default());
        self.cells[index as usize].first_key = first_key;
        self.by_first_key.insert(first_key, index);
        index
    }

    /// Cuts at the coarsest octree boundary between the members, which keeps both halves compact.
    fn split(&mut self, cell: u32, instances: &Table<InstanceRecord>) {
        let mut keys: Vec<Key> =
            self.take_members(cell).into_iter().map(|member| key_of(member, instances[member].position())).collect();
        keys.sort_unstable();
        let (lowest, highest) = (keys[0].0, keys[CELL_SIZE - 1].0);
        let boundary = (lowest ^ highest).checked_ilog2().map_or(keys[CELL_SIZE / 2], |bit| (highest >> bit << bit, 0));
        let upper = self.create(boundary);
        for key in keys {
            self.push(if key < boundary { cell } else { upper }, key.1);
        }
    }

    fn take_members(&mut self, cell: u32) -> Vec<u32> {
        self.mark_stale(cell);
        let members = std::mem::replace(self.members.edit(cell), [NO_INDEX; CELL_SIZE]);
        members[..std::mem::take(&mut self.cells[cell as usize].count)].to_vec()
    }

    fn push(&mut self, cell: u32, member: u32) {
        self.mark_stale(cell);
        let count = &mut self.cells[cell as usize].count;
        self.members.edit(cell)[*count] = member;
        *count += 1;
    }

    fn mark_stale(&mut self, cell: u32) {
        if !std::mem::replace(&mut self.cells[cell as usize].is_stale, true) {
            self.stale.push(cell);
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{DAffine3, Vec3};

    use super::*;

    fn at(position: DVec3) -> InstanceRecord {
        InstanceRecord::zeroed().with_transform(DAffine3::from_translation(position)).unwrap()
    }

    /// Checks that each live instance is in exactly one cell, whose box holds it. Returns the cells in use.
    fn check(
        cells: &mut Cells,
        instances: &Table<InstanceRecord>,
        live: impl Iterator<Item = u32>,
    ) -> Vec<InstanceCell> {
        let mut meshes = Table::new("meshes");
        meshes.insert_one(MeshRecord { box_reach: Vec3::splat(0.5), ..MeshRecord::zeroed() });
        cells.refresh(instances, &meshes);
        let mut found = Vec::new();
        for index in 0..cells.records.end() {
            let cell = cells.records[index];
            let members: Vec<u32> = cells.members[index].into_iter().filter(|member| *member != NO_INDEX).collect();
            assert_eq!(members.len(), cell.count as usize);
            for &member in &members {
                let offset = instances[member].position() - cell.cell.as_dvec3() * 16.0 - cell.box_center.as_dvec3();
                assert!((offset.abs() + 0.5).cmple(cell.box_reach.as_dvec3()).all());
            }
            found.extend(members);
        }
        found.sort_unstable();
        assert_eq!(found, live.collect::<Vec<_>>());
        (0..cells.records.end()).map(|index| cells.records[index]).filter(|cell| cell.count > 0).collect()
    }

    #[test]
    fn cells_stay_whole_full_and_compact_through_changes() {
        for spacing in [0.0, 1.0, 3000.0] {
            let (mut cells, mut instances) = (Cells::new(), Table::new("instances"));
            let spot =
                |index: u32| DVec3::new(f64::from(index % 100) - 50.0, 0.0, f64::from(index / 100) - 50.0) * spacing;
            for index in 0..10_000 {
                cells.insert(instances.insert_one(at(spot(index))), &instances);
            }
            let used = check(&mut cells, &instances, 0..10_000);
            assert!(used.len() <= 10_000 / 30, "{} cells at a spacing of {spacing}", used.len());
            assert!(used.iter().all(|cell| f64::from(cell.box_reach.max_element()) <= 16.0 * spacing + 0.6));

            for index in 0..10_000 {
                let from = std::mem::replace(instances.edit(index), at(spot(index * 7919 % 10_000) + 5e6)).position();
                cells.relocate(index, from, &instances);
            }
            check(&mut cells, &instances, 0..10_000);
            for index in (0..10_000).filter(|index| index % 50 != 0) {
                cells.remove(index, instances[index].position());
            }
            assert!(check(&mut cells, &instances, (0..10_000).step_by(50)).len() <= 20);
        }
    }
}
