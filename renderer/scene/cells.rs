//! Sorts instances into cells of up to 64 neighbours, which the GPU culls before it looks at any instance.
//!
//! Each cell owns a stretch of the Morton curve, and splits like an octree node when it is full. That needs no
//! cell size, suits dense and sparse scenes alike, and costs a logarithm for each change.
//!
//! The GPU fits a cell's box to its members, wherever they are. So an instance that moves may stay in its cell,
//! which is then merely loose, and each frame sorts only a few of them anew.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Graph, LastingBuffer, PersistentBuffers, Table};
use crate::shaders::{CELL_MAX_INSTANCES, InstanceCell, NO_INDEX};

const CELL_SIZE: usize = CELL_MAX_INSTANCES as usize;
/// From so many moves for each cell on, fitting all cells costs less than finding out which need it.
const MOVES_A_CELL_FOR_ALL: usize = 8;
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
}

/// The cells on the GPU, and those of them whose boxes it has to fit.
#[derive(Clone, Copy)]
pub struct CellBuffers {
    pub cells: Buffer,
    pub cell_members: Buffer,
    pub stale_cells: Buffer,
    pub stale_count: u32,
}

pub struct Cells {
    boxes: LastingBuffer,
    /// By cell.
    members: Table<Members>,
    cells: Vec<Cell>,
    is_stale: Vec<bool>,
    /// The cell at the very start of the curve always exists.
    by_first_key: BTreeMap<Key, u32>,
    stale: Vec<u32>,
    /// By instance: its cell or NO_INDEX, and the position by which it is there.
    owners: Vec<u32>,
    sorted_at: Vec<DVec3>,
    buffers: PersistentBuffers,
}

impl Cells {
    pub fn new() -> Self {
        let (boxes, members) = (LastingBuffer::new("instance cells"), Table::new("cell members"));
        let (cells, is_stale, by_first_key, stale, owners, sorted_at, buffers) = Default::default();
        let mut all = Self { boxes, members, cells, is_stale, by_first_key, stale, owners, sorted_at, buffers };
        all.create((0, 0));
        all
    }

    /// The length of the table, free places included.
    pub fn end(&self) -> u32 {
        self.members.end()
    }

    pub fn insert(&mut self, index: u32, position: DVec3) {
        let (place, key) = (index as usize, key_of(index, position));
        self.owners.resize(self.owners.len().max(place + 1), NO_INDEX);
        self.sorted_at.resize(self.owners.len(), DVec3::ZERO);
        self.sorted_at[place] = position;
        while self.cells[self.owner(key) as usize].count == CELL_SIZE {
            self.split(self.owner(key));
        }
        self.push(self.owner(key), index);
    }

    pub fn remove(&mut self, index: u32) {
        let owner = std::mem::replace(&mut self.owners[index as usize], NO_INDEX);
        self.mark_stale(owner);
        let (Cell { first_key, count }, members) = (&mut self.cells[owner as usize], self.members.edit(owner));
        let place = members.iter().position(|member| *member == index).expect("it is in its cell");
        *count -= 1;
        members[place] = members[*count];
        members[*count] = NO_INDEX;

        // A cell that has thinned out joins the one before it.
        let (first_key, count) = (*first_key, *count);
        let before = self.by_first_key.range(..first_key).next_back().map(|(_, cell)| *cell);
        if let Some(heir) =
            before.filter(|cell| count == 0 || self.cells[*cell as usize].count + count <= CELL_SIZE / 2)
        {
            self.take_members(owner).into_iter().for_each(|member| self.push(heir, member));
            self.by_first_key.remove(&first_key);
            self.members.remove(owner..owner + 1);
        }
    }

    /// Notes that these have moved, and leaves them in their cells.
    pub fn loosen(&mut self, moved: &[u32]) {
        if moved.len() >= MOVES_A_CELL_FOR_ALL * self.cells.len() {
            return self.loosen_all();
        }
        for &index in moved {
            let cell = self.owners[index as usize];
            if cell != NO_INDEX {
                self.mark_stale(cell);
            }
        }
    }

    pub fn loosen_all(&mut self) {
        (0..self.end()).for_each(|cell| self.mark_stale(cell));
    }

    /// It may have been removed.
    pub fn sort_anew(&mut self, index: u32, position: DVec3) {
        self.sorted_at[index as usize] = position;
        if ![NO_INDEX, self.owner(key_of(index, position))].contains(&self.owners[index as usize]) {
            self.remove(index);
            self.insert(index, position);
        }
    }

    pub fn upload(&mut self, graph: &mut Graph) -> Result<CellBuffers> {
        let cell_count = self.cells.len() as u64;
        let stale_cells = self.buffers.get(graph, "stale cells", cell_count * 4)?;
        graph.upload_pieces(stale_cells, &[(0, bytemuck::cast_slice(&self.stale))])?;
        Ok(CellBuffers {
            cells: self.boxes.reserve(graph, cell_count * size_of::<InstanceCell>() as u64)?,
            cell_members: self.members.upload(graph)?,
            stale_cells,
            stale_count: self.stale.len() as u32,
        })
    }

    pub fn submitted(&mut self) {
        self.boxes.submitted();
        self.members.submitted();
        self.stale.drain(..).for_each(|cell| self.is_stale[cell as usize] = false);
    }

    fn owner(&self, key: Key) -> u32 {
        self.by_first_key.range(..=key).next_back().map_or(0, |(_, cell)| *cell)
    }

    fn create(&mut self, first_key: Key) -> u32 {
        let index = self.members.insert_one([NO_INDEX; CELL_SIZE]);
        self.cells.resize(self.cells.len().max(index as usize + 1), Cell::default());
        self.is_stale.resize(self.cells.len(), false);
        self.cells[index as usize].first_key = first_key;
        self.by_first_key.insert(first_key, index);
        self.mark_stale(index);
        index
    }

    /// Cuts at the coarsest octree boundary between the members, which keeps both halves compact.
    fn split(&mut self, cell: u32) {
        let mut keys: Vec<Key> =
            self.take_members(cell).into_iter().map(|member| key_of(member, self.sorted_at[member as usize])).collect();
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
        self.owners[member as usize] = cell;
    }

    fn mark_stale(&mut self, cell: u32) {
        if !std::mem::replace(&mut self.is_stale[cell as usize], true) {
            self.stale.push(cell);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Bounds;

    /// Checks that each live instance is in exactly one cell. Returns the longest side of each cell in use.
    fn check(cells: &Cells, live: impl Iterator<Item = u32>, spot: impl Fn(u32) -> DVec3) -> Vec<f64> {
        let (mut found, mut sides) = (Vec::new(), Vec::new());
        for index in 0..cells.end() {
            let (members, rest) = cells.members[index].split_at(cells.cells[index as usize].count);
            assert!(rest.iter().all(|member| *member == NO_INDEX));
            assert!(members.iter().all(|member| cells.owners[*member as usize] == index));
            let bounds = members.iter().map(|member| Bounds::of_point(spot(*member))).reduce(Bounds::union);
            sides.extend(bounds.map(|bounds| bounds.size().max_element()));
            found.extend_from_slice(members);
        }
        found.sort_unstable();
        assert_eq!(found, live.collect::<Vec<_>>());
        sides
    }

    #[test]
    fn cells_stay_whole_full_and_compact_through_changes() {
        for spacing in [0.0, 1.0, 3000.0] {
            let mut cells = Cells::new();
            let spot =
                |index: u32| DVec3::new(f64::from(index % 100) - 50.0, 0.0, f64::from(index / 100) - 50.0) * spacing;
            (0..10_000).for_each(|index| cells.insert(index, spot(index)));
            let sides = check(&cells, 0..10_000, spot);
            assert!(sides.len() <= 10_000 / 30, "{} cells at a spacing of {spacing}", sides.len());
            assert!(sides.iter().all(|side| *side <= 32.0 * spacing));

            let moved = |index: u32| spot(index * 7919 % 10_000) + 5e6;
            (0..10_000).for_each(|index| cells.sort_anew(index, moved(index)));
            let mut sides = check(&cells, 0..10_000, moved);
            sides.sort_by(f64::total_cmp);
            assert!(sides[sides.len() * 9 / 10] <= 32.0 * spacing, "{sides:?}");

            (0..10_000).filter(|index| index % 50 != 0).for_each(|index| cells.remove(index));
            assert!(check(&cells, (0..10_000).step_by(50), moved).len() <= 20);
        }
    }
}
