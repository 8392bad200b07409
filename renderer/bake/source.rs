//! Turns the input mesh into clean patches on the grid, one for each cell of space.
//!
//! A triangle belongs to the lowest-numbered cell among its corners', but is listed in all of them. So a cell sees
//! every triangle around the points inside it, which is all that cleaning and normals need, and no step has to
//! weld the whole mesh, or hold it in memory.

use bytemuck::Pod;
use glam::{Mat3, Vec2, Vec3};

use super::cells::{Buckets, Cells};
use super::grid::Grid;
use super::neighborhood::{Neighborhood, cells_of};
use super::normals::{pack_direction, unpack_direction};
use super::patch::{Attributes, Normal, Patch, WedgeSet};
use super::piece::{Piece, blocks, map_blocks};
use crate::scratch::{Column, MeshColumns, Scratch};
use crate::{Dropped, MissingNormals, Result};

/// Small enough to stay in a core's cache, and large enough that few clusters end at a cell's wall.
const CELL_TRIANGLES: usize = 32768;

pub struct Source<'a> {
    mesh: &'a MeshColumns<'a>,
    grid: &'a Grid,
    pub cells: Cells,
    triangles_by_cell: Buckets<u32>,
    /// If normals must be made: for each cell, those that other cells have made for corners of its triangles.
    /// Each is a triangle, a corner and a packed normal.
    wall_normals: Option<Buckets<[u32; 3]>>,
}

impl<'a> Source<'a> {
    /// Calls `advance` with each share of the work that is done.
    pub fn new(mesh: &'a MeshColumns, grid: &'a Grid, scratch: &Scratch, advance: impl Fn(f32) + Sync) -> Result<Self> {
        let cells = Cells::new(mesh.triangles.len(), CELL_TRIANGLES, Mat3::IDENTITY, |triangles| {
            let piece = Piece::of_list(mesh, triangles)?;
            Ok((0..triangles.len()).map(|triangle| grid.snap(piece.corners(triangle)[0]).as_vec3()).collect())
        })?;
        let triangles_by_cell = Buckets::new(mesh.triangles.len(), cells.count(), scratch, |range, entries| {
            for block in blocks(range) {
                let piece = Piece::of_range(mesh, block.clone())?;
                let cell_of_vertex = cells_of(&piece, &cells, grid);
                for (triangle, corners) in (block.start as u32..).zip(&piece.triangles) {
                    let [a, b, c] = corners.map(|vertex| cell_of_vertex[vertex as usize]);
                    entries.push((a, triangle));
                    entries.extend((b != a).then_some((b, triangle)));
                    entries.extend((c != a && c != b).then_some((c, triangle)));
                }
            }
            Ok(())
        })?;
        let mut source = Self { mesh, grid, cells, triangles_by_cell, wall_normals: None };

        let are_usable = map_blocks(mesh.normals.len(), |block| Ok(mesh.normals.read(block)?.iter().all(is_usable)))?;
        if (!are_usable.is_empty() && !are_usable.contains(&false)) || mesh.missing_normals == MissingNormals::Flat {
            advance(1.0);
            return Ok(source);
        }
        let cell_count = source.cells.count();
        source.wall_normals = Some(Buckets::new(cell_count, cell_count, scratch, |cells, entries| {
            // The first cell owns every triangle that it sees.
            cells.clone().filter(|&cell| cell > 0).try_for_each(|cell| source.make_wall_normals(cell, entries))?;
            advance(cells.len() as f32 / cell_count as f32);
            Ok(())
        })?);
        Ok(source)
    }

    /// The triangles that belong to `cell`, and how many more were dropped.
    pub fn patch(&self, cell: usize) -> Result<(Patch, Dropped)> {
        let (listed, neighborhood) = self.neighborhood(cell)?;
        let made_normals = self.made_normals(cell, &listed, &neighborhood)?;
        let Neighborhood { piece, inside, indices, triangles, .. } = &neighborhood;
        let normals = gather(&self.mesh.normals, &piece.vertices)?;
        let colors = gather(&self.mesh.colors, &piece.vertices)?;
        let uvs = [gather(&self.mesh.uvs[0], &piece.vertices)?, gather(&self.mesh.uvs[1], &piece.vertices)?];
        let material_slots = gather(&self.mesh.material_slots, &listed)?;
        let attributes = |triangle: usize, corner: usize| {
            let vertex = piece.triangles[triangle][corner] as usize;
            let made = || made_normals.get(triangle).map(|normals| unpack_direction(normals[corner]));
            let uv = |set: &Vec<Vec2>| set.get(vertex).copied().filter(|uv| uv.is_finite()).unwrap_or_default();
            Attributes {
                normal: normals.get(vertex).copied().filter(is_usable).or_else(made).map_or(Normal::FLAT, Normal::new),
                material: material_slots.get(triangle).copied().unwrap_or(0),
                color: colors.get(vertex).copied().unwrap_or_default(),
                uvs: uvs.each_ref().map(uv),
            }
        };

        let mut wedges = WedgeSet::default();
        let owned = (0..triangles.len()).filter(|&triangle| neighborhood.owns(triangle)).map(|triangle| {
            let index = indices[triangle] as usize;
            [0, 1, 2].map(|corner| wedges.insert(triangles[triangle][corner], attributes(index, corner)))
        });
        let triangles = owned.collect();
        let shared =
            neighborhood.wall_points().iter().zip(inside).map(|(&on_wall, inside)| on_wall || !inside).collect();
        Ok((Patch { points: neighborhood.welder.points, shared, wedges: wedges.list, triangles }, neighborhood.dropped))
    }

    /// Also returns the mesh's index for each triangle of the neighbourhood's piece, in ascending order.
    fn neighborhood(&self, cell: usize) -> Result<(Vec<u32>, Neighborhood)> {
        let listed = self.triangles_by_cell.get(cell)?;
        let piece = Piece::of_list(self.mesh, &listed)?;
        Ok((listed, Neighborhood::new(piece, cell as u32, &self.cells, self.grid)))
    }

    /// Makes the normals of the corners that lie in `cell`, but whose triangles belong to another.
    fn make_wall_normals(&self, cell: usize, entries: &mut Vec<(u32, [u32; 3])>) -> Result<()> {
        let (listed, neighborhood) = self.neighborhood(cell)?;
        let wanted: Vec<bool> =
            neighborhood.wall_points().iter().zip(&neighborhood.inside).map(|(a, b)| a & b).collect();
        neighborhood.make_normals(&wanted, self.grid, |triangle, corner, normal| {
            let entry = [listed[neighborhood.indices[triangle] as usize], corner as u32, pack_direction(normal)];
            entries.extend((!neighborhood.owns(triangle)).then(|| (neighborhood.owner(triangle), entry)));
        });
        Ok(())
    }

    /// A packed normal for each corner of each listed triangle, or nothing if none has to be made.
    fn made_normals(&self, cell: usize, listed: &[u32], neighborhood: &Neighborhood) -> Result<Vec<[u32; 3]>> {
        let Some(wall_normals) = &self.wall_normals else { return Ok(Vec::new()) };
        let mut normals = vec![[0; 3]; listed.len()];
        neighborhood.make_normals(&neighborhood.inside, self.grid, |triangle, corner, normal| {
            normals[neighborhood.indices[triangle] as usize][corner] = pack_direction(normal);
        });
        for [triangle, corner, normal] in wall_normals.get(cell)? {
            normals[listed.partition_point(|&earlier| earlier < triangle)][corner as usize] = normal;
        }
        Ok(normals)
    }
}

/// Nothing, if the mesh lacks the stream.
fn gather<T: Pod>(column: &Column<T>, indices: &[u32]) -> Result<Vec<T>> {
    column.gather(if column.is_empty() { &[] } else { indices })
}

fn is_usable(normal: &Vec3) -> bool {
    normal.is_finite() && *normal != Vec3::ZERO
}
