//! Some triangles of the input mesh, copied out with their positions so that the mesh itself may lie on disk.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use crate::Result;
use crate::scratch::MeshColumns;

/// How many values a pass over a whole column takes at a time.
const BLOCK_LENGTH: usize = 1 << 16;

pub struct Piece {
    /// Indices into `vertices` and `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// Each one's index in the mesh. A vertex may be listed more than once.
    pub vertices: Vec<u32>,
    pub positions: Vec<Vec3>,
}

impl Piece {
    pub fn of_range(mesh: &MeshColumns, triangles: Range<usize>) -> Result<Self> {
        Self::new(mesh, mesh.triangles.read(triangles)?.into_owned())
    }

    pub fn of_list(mesh: &MeshColumns, triangles: &[u32]) -> Result<Self> {
        Self::new(mesh, mesh.triangles.gather(triangles)?)
    }

    fn new(mesh: &MeshColumns, mut triangles: Vec<[u32; 3]>) -> Result<Self> {
        // Most vertices come up several times in a row, and this finds those without a hash table.
        let mut recent = vec![(u32::MAX, 0); triangles.len().next_power_of_two().min(4096)];
        let (mask, mut vertices) = (recent.len() - 1, Vec::with_capacity(triangles.len()));
        for corner in triangles.as_flattened_mut() {
            let entry = &mut recent[*corner as usize & mask];
            if entry.0 != *corner {
                *entry = (*corner, vertices.len() as u32);
                vertices.push(*corner);
            }
            *corner = entry.1;
        }
        Ok(Self { positions: mesh.positions.gather(&vertices)?, triangles, vertices })
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// The corners of the triangles that have no NaN or infinity.
    pub fn finite_corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        (0..self.triangles.len()).map(|triangle| self.corners(triangle)).filter(|all| all.iter().all(|p| p.is_finite()))
    }
}

/// `range` in pieces that are short enough to copy.
pub fn blocks(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    range.clone().step_by(BLOCK_LENGTH).map(move |start| start..range.end.min(start + BLOCK_LENGTH))
}

/// What `visit` makes of each block of a column that is `length` long, in order.
pub fn map_blocks<T: Send>(length: usize, visit: impl Fn(Range<usize>) -> Result<T> + Sync + Send) -> Result<Vec<T>> {
    blocks(0..length).collect::<Vec<_>>().into_par_iter().map(visit).collect()
}
