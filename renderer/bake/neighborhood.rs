//! The triangles that touch one cell of space: snapped, welded and cleaned.

use glam::Vec3;

use super::cells::Cells;
use super::grid::Grid;
use super::normals::smooth_normals;
use super::piece::Piece;
use super::weld::{Fans, Welder};
use crate::Dropped;

pub struct Neighborhood {
    pub piece: Piece,
    pub welder: Welder,
    /// For each point, whether it lies in the cell.
    pub inside: Vec<bool>,
    /// For each triangle that is kept, its index in the piece, and its points.
    pub indices: Vec<u32>,
    pub triangles: Vec<[u32; 3]>,
    /// Of the triangles that the cell owns.
    pub dropped: Dropped,
    cell: u32,
    /// For each triangle of the piece, the cell that owns it.
    owners: Vec<u32>,
}

/// For each of a piece's vertices, the cell that it lies in.
pub fn cells_of(piece: &Piece, cells: &Cells, grid: &Grid) -> Vec<u32> {
    piece.positions.iter().map(|&position| cells.cell_of(grid.snap(position).as_vec3())).collect()
}

impl Neighborhood {
    pub fn new(piece: Piece, cell: u32, cells: &Cells, grid: &Grid) -> Self {
        let cell_of_vertex = cells_of(&piece, cells, grid);
        let owner =
            |corners: &[u32; 3]| corners.iter().map(|&vertex| cell_of_vertex[vertex as usize]).fold(cell, u32::min);
        let owners: Vec<u32> = piece.triangles.iter().map(owner).collect();

        let mut welder = Welder::new(piece.positions.len());
        let mut point_of_vertex = vec![None; piece.positions.len()];
        let (mut inside, mut indices, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let mut dropped = Dropped::default();
        for (index, corners) in piece.triangles.iter().enumerate() {
            if !piece.corners(index).iter().all(|corner| corner.is_finite()) {
                dropped.not_finite += u64::from(owners[index] == cell);
                continue;
            }
            let [a, b, c] = corners.map(|vertex| vertex as usize).map(|vertex| {
                *point_of_vertex[vertex].get_or_insert_with(|| {
                    let point = welder.weld(grid.snap(piece.positions[vertex]));
                    inside.resize(welder.points.len(), cell_of_vertex[vertex] == cell);
                    point
                })
            });
            if a == b || b == c || c == a {
                dropped.zero_area += u64::from(owners[index] == cell);
            } else {
                indices.push(index as u32);
                triangles.push([a, b, c]);
            }
        }
        let mut neighborhood = Self { piece, welder, inside, indices, triangles, dropped, cell, owners };
        neighborhood.drop_repeats();
        neighborhood.drop_loose_slivers();
        neighborhood
    }

    pub fn owner(&self, triangle: usize) -> u32 {
        self.owners[self.indices[triangle] as usize]
    }

    pub fn owns(&self, triangle: usize) -> bool {
        self.owner(triangle) == self.cell
    }

    /// For each point, whether a triangle of another cell has it.
    pub fn wall_points(&self) -> Vec<bool> {
        let mut is_on_wall = vec![false; self.inside.len()];
        let foreign = self.triangles.iter().enumerate().filter(|&(triangle, _)| !self.owns(triangle));
        foreign.flat_map(|(_, points)| points).for_each(|&point| is_on_wall[point as usize] = true);
        is_on_wall
    }

    /// Calls `emit(triangle, corner, normal)` for each corner at a `wanted` point, which must be inside.
    pub fn make_normals(&self, wanted: &[bool], grid: &Grid, emit: impl FnMut(usize, usize, Vec3)) {
        // The unsnapped positions, since snapping tilts a small triangle by several degrees.
        let scale = grid.step.recip();
        let corners =
            |triangle: usize| self.piece.corners(self.indices[triangle] as usize).map(|p| p.as_dvec3() * scale);
        smooth_normals(&self.triangles, wanted, corners, emit);
    }

    /// Only triangles that were equal before snapping are repeats. Those that snapping made equal are different
    /// layers of a fold, and the surface needs both to stay closed.
    fn drop_repeats(&mut self) {
        let Self { indices, triangles, .. } = &*self;
        let first_corner = |triangle: usize| glam::UVec3::from(triangles[triangle]).min_position();
        let rotated =
            |triangle: usize| [0, 1, 2].map(|corner| triangles[triangle][(first_corner(triangle) + corner) % 3]);
        // The welder hashes any three integers, and so finds equal triangles as well as equal positions.
        let mut seen = Welder::new(triangles.len());
        let kinds: Vec<u32> = (0..triangles.len()).map(|t| seen.weld(rotated(t).map(|p| p as i32).into())).collect();
        if seen.points.len() == triangles.len() {
            return;
        }
        let mut seen_exactly = std::collections::HashSet::new();
        let mut uses = vec![0u32; seen.points.len()];
        kinds.iter().for_each(|&kind| uses[kind as usize] += 1);
        let mut is_repeat = |triangle: usize| {
            uses[kinds[triangle] as usize] > 1 && {
                let mut corners = self.piece.corners(indices[triangle] as usize);
                corners.rotate_left(first_corner(triangle));
                // Adding zero turns -0 into +0.
                !seen_exactly.insert(corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits)))
            }
        };
        let repeats: Vec<usize> = (0..triangles.len()).filter(|&triangle| is_repeat(triangle)).collect();
        self.dropped.repeated += repeats.iter().filter(|&&triangle| self.owns(triangle)).count() as u64;
        self.remove(&repeats);
    }

    /// Three distinct points on a line cover nothing, but may be what joins two triangles to a third. Such a sliver
    /// goes only if, at a corner whose whole fan this cell sees, neither of its edges has a neighbour.
    fn drop_loose_slivers(&mut self) {
        let Self { welder, inside, triangles, .. } = &*self;
        let mut fans = None;
        let mut is_loose_sliver = |triangle: usize| {
            let points = triangles[triangle];
            let [a, b, c] = points.map(|point| welder.points[point as usize].as_i64vec3());
            (b - a).cross(c - a) == glam::I64Vec3::ZERO && self.owns(triangle) && {
                let fans = fans.get_or_insert_with(|| Fans::new(welder.points.len(), triangles));
                let is_open = |from: u32, to: u32| from == to || fans.along(from, to, triangles).nth(1).is_none();
                points.iter().any(|&from| inside[from as usize] && points.iter().all(|&to| is_open(from, to)))
            }
        };
        let slivers: Vec<usize> = (0..triangles.len()).filter(|&triangle| is_loose_sliver(triangle)).collect();
        self.dropped.zero_area += slivers.len() as u64;
        self.remove(&slivers);
    }

    /// `triangles` is in ascending order.
    fn remove(&mut self, triangles: &[usize]) {
        for &triangle in triangles.iter().rev() {
            self.indices.swap_remove(triangle);
            self.triangles.swap_remove(triangle);
        }
    }
}
