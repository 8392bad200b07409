//! Turns the input mesh into clean patches on the grid, one for each cell of space.
//!
//! A triangle belongs to the lowest-numbered cell among its corners', but is listed in all of them. So a cell sees
//! every triangle around the points inside it, which is all that cleaning and normals need, and no step has to
//! weld the whole mesh.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{Mat3, Vec2, Vec3};
use rayon::prelude::*;

use super::Dropped;
use super::cells::{Buckets, Cells};
use super::grid::Grid;
use super::normals::{pack_direction, smooth_normals, unpack_direction};
use super::patch::{Attributes, Normal, Patch, WedgeSet};
use super::weld::{Fans, Welder};
use crate::{Mesh, MissingNormals};

/// Small enough to stay in a core's cache, and large enough that few clusters end at a cell's wall.
const CELL_TRIANGLES: usize = 32768;

pub struct Source<'a> {
    mesh: &'a Mesh,
    grid: &'a Grid,
    pub cell_count: usize,
    cell_of_vertex: Vec<u32>,
    triangles_by_cell: Buckets<u32>,
    /// A packed normal for each corner of each triangle, or nothing if none has to be made.
    made_normals: Vec<[AtomicU32; 3]>,
}

/// The triangles that touch one cell, welded.
struct Neighborhood {
    welder: Welder,
    /// For each point, whether it lies in the cell.
    inside: Vec<bool>,
    /// For each triangle, its index in the mesh, and its points.
    indices: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl<'a> Source<'a> {
    /// Calls `advance` with each share of the work that is done.
    pub fn new(mesh: &'a Mesh, grid: &'a Grid, advance: impl Fn(f32) + Sync) -> Self {
        let snapped = |position: Vec3| grid.snap(position).as_vec3();
        let cells = Cells::new(mesh.triangles.len(), CELL_TRIANGLES, Mat3::IDENTITY, |triangle| {
            snapped(mesh.positions[mesh.triangles[triangle][0] as usize])
        });
        let cell_of_vertex: Vec<u32> =
            mesh.positions.par_iter().with_min_len(CELL_TRIANGLES).map(|&p| cells.cell_of(snapped(p))).collect();
        let triangles_by_cell = Buckets::new(mesh.triangles.len(), cells.count(), |triangle, entries| {
            let [a, b, c] = mesh.triangles[triangle].map(|vertex| cell_of_vertex[vertex as usize]);
            entries.push((a, triangle as u32));
            entries.extend((b != a).then_some((b, triangle as u32)));
            entries.extend((c != a && c != b).then_some((c, triangle as u32)));
        });
        let cell_count = cells.count();
        let mut source = Self { mesh, grid, cell_count, cell_of_vertex, triangles_by_cell, made_normals: Vec::new() };

        let has_all_normals = !mesh.normals.is_empty()
            && mesh.normals.par_iter().with_min_len(CELL_TRIANGLES).all(|&normal| is_usable(normal));
        if has_all_normals || mesh.missing_normals == MissingNormals::Flat {
            advance(1.0);
            return source;
        }
        source.made_normals =
            mesh.triangles.par_iter().with_min_len(CELL_TRIANGLES).map(|_| Default::default()).collect();
        (0..cell_count).into_par_iter().for_each(|cell| {
            source.make_normals(cell);
            advance(1.0 / cell_count as f32);
        });
        source
    }

    /// The triangles that belong to `cell`, and how many more were dropped.
    pub fn patch(&self, cell: usize) -> (Patch, Dropped) {
        let (Neighborhood { welder, inside, indices, triangles }, dropped) = self.neighborhood(cell);
        let mut shared: Vec<bool> = inside.iter().map(|inside| !inside).collect();
        let mut wedges = WedgeSet::default();
        let mut owned = Vec::with_capacity(triangles.len());
        for (&index, points) in indices.iter().zip(triangles) {
            if self.owner(index) == cell {
                owned.push([0, 1, 2].map(|corner| wedges.insert(points[corner], self.attributes(index, corner))));
            } else {
                points.iter().for_each(|&point| shared[point as usize] = true);
            }
        }
        (Patch { points: welder.points, shared, wedges: wedges.list, triangles: owned }, dropped)
    }

    fn owner(&self, triangle: u32) -> usize {
        let [a, b, c] = self.mesh.triangles[triangle as usize].map(|vertex| self.cell_of_vertex[vertex as usize]);
        a.min(b).min(c) as usize
    }

    fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.mesh.triangles[triangle as usize].map(|vertex| self.mesh.positions[vertex as usize])
    }

    fn neighborhood(&self, cell: usize) -> (Neighborhood, Dropped) {
        let listed = self.triangles_by_cell.get(cell);
        let mut welder = Welder::new(listed.len() * 3);
        let (mut inside, mut indices, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        let mut dropped = Dropped::default();
        // Most vertices come up several times in a row, and this spares snapping and hashing them again.
        let mut recent = vec![(u32::MAX, 0); listed.len().next_power_of_two().min(4096)];
        let recent_mask = recent.len() - 1;
        for index in listed {
            if !self.corners(index).iter().all(|corner| corner.is_finite()) {
                dropped.not_finite += u64::from(self.owner(index) == cell);
                continue;
            }
            let [a, b, c] = self.mesh.triangles[index as usize].map(|vertex| {
                let entry = &mut recent[vertex as usize & recent_mask];
                if entry.0 != vertex {
                    *entry = (vertex, welder.weld(self.grid.snap(self.mesh.positions[vertex as usize])));
                    if inside.len() < welder.points.len() {
                        inside.push(self.cell_of_vertex[vertex as usize] as usize == cell);
                    }
                }
                entry.1
            });
            if a == b || b == c || c == a {
                dropped.zero_area += u64::from(self.owner(index) == cell);
            } else {
                indices.push(index);
                triangles.push([a, b, c]);
            }
        }
        let mut neighborhood = Neighborhood { welder, inside, indices, triangles };
        self.drop_repeats(&mut neighborhood, cell, &mut dropped);
        self.drop_loose_slivers(&mut neighborhood, cell, &mut dropped);
        (neighborhood, dropped)
    }

    /// Only triangles that were equal before snapping are repeats. Those that snapping made equal are different
    /// layers of a fold, and the surface needs both to stay closed.
    fn drop_repeats(&self, neighborhood: &mut Neighborhood, cell: usize, dropped: &mut Dropped) {
        let Neighborhood { indices, triangles, .. } = &*neighborhood;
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
                let mut corners = self.corners(indices[triangle]);
                corners.rotate_left(first_corner(triangle));
                // Adding zero turns -0 into +0.
                !seen_exactly.insert(corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits)))
            }
        };
        let repeats: Vec<usize> = (0..triangles.len()).filter(|&triangle| is_repeat(triangle)).collect();
        dropped.repeated += repeats.iter().filter(|&&triangle| self.owner(indices[triangle]) == cell).count() as u64;
        neighborhood.remove(&repeats);
    }

    /// Three distinct points on a line cover nothing, but may be what joins two triangles to a third. Such a sliver
    /// goes only if, at a corner whose whole fan this cell sees, neither of its edges has a neighbour.
    fn drop_loose_slivers(&self, neighborhood: &mut Neighborhood, cell: usize, dropped: &mut Dropped) {
        let Neighborhood { welder, inside, indices, triangles } = &*neighborhood;
        let mut fans = None;
        let mut is_loose_sliver = |triangle: usize| {
            let points = triangles[triangle];
            let [a, b, c] = points.map(|point| welder.points[point as usize].as_i64vec3());
            (b - a).cross(c - a) == glam::I64Vec3::ZERO && self.owner(indices[triangle]) == cell && {
                let fans = fans.get_or_insert_with(|| Fans::new(welder.points.len(), triangles));
                let is_open = |from: u32, to: u32| from == to || fans.along(from, to, triangles).nth(1).is_none();
                points.iter().any(|&from| inside[from as usize] && points.iter().all(|&to| is_open(from, to)))
            }
        };
        let slivers: Vec<usize> = (0..triangles.len()).filter(|&triangle| is_loose_sliver(triangle)).collect();
        dropped.zero_area += slivers.len() as u64;
        neighborhood.remove(&slivers);
    }

    /// Makes the normals of all corners that lie in `cell`, whichever cell their triangle belongs to.
    fn make_normals(&self, cell: usize) {
        let (Neighborhood { inside, indices, triangles, .. }, _) = self.neighborhood(cell);
        // The unsnapped positions, since snapping tilts a small triangle by several degrees.
        let scale = self.grid.step.recip();
        let corners = |triangle: usize| self.corners(indices[triangle]).map(|corner| corner.as_dvec3() * scale);
        smooth_normals(&triangles, &inside, corners, |triangle, corner, normal| {
            self.made_normals[indices[triangle] as usize][corner].store(pack_direction(normal), Relaxed);
        });
    }

    fn attributes(&self, triangle: u32, corner: usize) -> Attributes {
        let (mesh, triangle) = (self.mesh, triangle as usize);
        let vertex = mesh.triangles[triangle][corner] as usize;
        let given = mesh.normals.get(vertex).copied().filter(|&normal| is_usable(normal));
        let made = || self.made_normals.get(triangle).map(|normals| unpack_direction(normals[corner].load(Relaxed)));
        let uv = |set: &Vec<Vec2>| set.get(vertex).copied().filter(|uv| uv.is_finite()).unwrap_or_default();
        Attributes {
            normal: given.or_else(made).map_or(Normal::FLAT, Normal::new),
            material: mesh.material_slots.get(triangle).copied().unwrap_or(0),
            color: mesh.colors.get(vertex).copied().unwrap_or_default(),
            uvs: [uv(&mesh.uvs[0]), uv(&mesh.uvs[1])],
        }
    }
}

impl Neighborhood {
    /// `triangles` is in ascending order.
    fn remove(&mut self, triangles: &[usize]) {
        for &triangle in triangles.iter().rev() {
            self.indices.swap_remove(triangle);
            self.triangles.swap_remove(triangle);
        }
    }
}

fn is_usable(normal: Vec3) -> bool {
    normal.is_finite() && normal != Vec3::ZERO
}
