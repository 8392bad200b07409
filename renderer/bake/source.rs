//! Turns the input mesh into clean patches on the grid, one for each cell of space.
//!
//! A triangle belongs to the lowest-numbered cell among its corners', but is listed in all of them. So a cell sees
//! every triangle around the points inside it, which is all that cleaning, normals and tangents need, and no step
//! has to weld the whole mesh, or hold it in memory.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3, Vec4};

use super::cells::{Buckets, Cells};
use super::grid::Grid;
use super::neighborhood::{Neighborhood, cells_of};
use super::normals::{pack_direction, unpack_direction};
use super::patch::{Attributes, Normal, Patch, Tangent, WedgeSet};
use super::piece::{Piece, blocks, map_blocks};
use super::tangents::{make_tangents, source_set};
use crate::scratch::{Column, MeshColumns, Scratch};
use crate::{Dropped, MissingNormals, Result};

/// Small enough to stay in a core's cache, and large enough that few clusters end at a cell's wall.
const CELL_TRIANGLES: usize = 32768;

pub struct Source<'a> {
    mesh: &'a MeshColumns<'a>,
    grid: &'a Grid,
    /// For each vertex, or none.
    pub bindings: &'a [u32],
    pub cells: Cells,
    triangles_by_cell: Buckets<u32>,
    makes_normals: bool,
    /// The UV set from which tangents are made, if any must be.
    tangent_set: Option<usize>,
    /// If either must be made: for each cell, what other cells have made for corners of its triangles.
    /// So one cell decides for all corners at a point, and no wall shows.
    wall_corners: Option<Buckets<WallCorner>>,
}

/// What stands in where the mesh gives a corner nothing.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Made {
    /// A packed direction.
    normal: u32,
    tangent: Tangent,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct WallCorner {
    triangle: u32,
    corner: u32,
    made: Made,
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
        let makes_normals =
            mesh.missing_normals != MissingNormals::Flat && !is_complete(&mesh.normals, |&normal| normal)?;
        let has_tangents = is_complete(&mesh.tangents, |tangent| tangent.truncate())?;
        let tangent_set = source_set(mesh).filter(|_| !has_tangents);
        let mut source = Self {
            mesh,
            grid,
            bindings: &[],
            cells,
            triangles_by_cell,
            makes_normals,
            tangent_set,
            wall_corners: None,
        };
        if !makes_normals && tangent_set.is_none() {
            advance(1.0);
            return Ok(source);
        }
        let cell_count = source.cells.count();
        source.wall_corners = Some(Buckets::new(cell_count, cell_count, scratch, |cells, entries| {
            // The first cell owns every triangle that it sees.
            cells.clone().filter(|&cell| cell > 0).try_for_each(|cell| source.make_wall_corners(cell, entries))?;
            advance(cells.len() as f32 / cell_count as f32);
            Ok(())
        })?);
        Ok(source)
    }

    /// The triangles that belong to `cell`, the mesh's index for each, and how many more were dropped.
    pub fn patch(&self, cell: usize) -> Result<(Patch, Vec<u32>, Dropped)> {
        let (listed, neighborhood) = self.neighborhood(cell)?;
        let made_corners = self.made_corners(cell, &listed, &neighborhood)?;
        let Neighborhood { piece, inside, indices, triangles, .. } = &neighborhood;
        let normals = gather(&self.mesh.normals, &piece.vertices)?;
        let tangents = gather(&self.mesh.tangents, &piece.vertices)?;
        let colors = gather(&self.mesh.colors, &piece.vertices)?;
        let uvs = [gather(&self.mesh.uvs[0], &piece.vertices)?, gather(&self.mesh.uvs[1], &piece.vertices)?];
        let material_slots = gather(&self.mesh.material_slots, &listed)?;
        let attributes = |triangle: usize, corner: usize| {
            let vertex = piece.triangles[triangle][corner] as usize;
            let made = made_corners.get(triangle).map(|made| made[corner]).unwrap_or_default();
            Attributes {
                normal: made.normal_unless(normals.get(vertex)),
                material: material_slots.get(triangle).copied().unwrap_or(0),
                color: colors.get(vertex).copied().unwrap_or_default(),
                uvs: uvs.each_ref().map(|set| usable_uv(set.get(vertex))),
                tangent: made.tangent_unless(tangents.get(vertex)),
                binding: self.bindings.get(piece.vertices[vertex] as usize).copied().unwrap_or(0),
            }
        };

        let mut wedges = WedgeSet::default();
        let owned = (0..triangles.len()).filter(|&triangle| neighborhood.owns(triangle));
        let sources = owned.clone().map(|triangle| listed[indices[triangle] as usize]).collect();
        let owned = owned.map(|triangle| {
            let index = indices[triangle] as usize;
            [0, 1, 2].map(|corner| wedges.insert(triangles[triangle][corner], attributes(index, corner)))
        });
        let triangles = owned.collect();
        let shared =
            neighborhood.wall_points().iter().zip(inside).map(|(&on_wall, inside)| on_wall || !inside).collect();
        let patch = Patch { points: neighborhood.welder.points, shared, wedges: wedges.list, triangles };
        Ok((patch, sources, neighborhood.dropped))
    }

    /// Also returns the mesh's index for each triangle of the neighbourhood's piece, in ascending order.
    fn neighborhood(&self, cell: usize) -> Result<(Vec<u32>, Neighborhood)> {
        let listed = self.triangles_by_cell.get(cell)?;
        let piece = Piece::of_list(self.mesh, &listed)?;
        Ok((listed, Neighborhood::new(piece, cell as u32, &self.cells, self.grid)))
    }

    /// Makes what is missing at the corners that lie in `cell`, but whose triangles belong to another.
    fn make_wall_corners(&self, cell: usize, entries: &mut Vec<(u32, WallCorner)>) -> Result<()> {
        let (listed, neighborhood) = self.neighborhood(cell)?;
        let Neighborhood { inside, indices, triangles, .. } = &neighborhood;
        let mut wanted = inside.clone();
        // Tangents depend on the normals next door too, and must come out just as they do in `patch`.
        if self.tangent_set.is_none() {
            wanted.iter_mut().zip(neighborhood.wall_points()).for_each(|(wanted, on_wall)| *wanted &= on_wall);
        }
        let made = self.make(&neighborhood, &wanted)?;
        for triangle in (0..triangles.len()).filter(|&triangle| !neighborhood.owns(triangle)) {
            let index = indices[triangle] as usize;
            for corner in (0..3).filter(|&corner| inside[triangles[triangle][corner] as usize]) {
                let entry = WallCorner { triangle: listed[index], corner: corner as u32, made: made[index][corner] };
                entries.push((neighborhood.owner(triangle), entry));
            }
        }
        Ok(())
    }

    /// For each corner of each listed triangle, or nothing if nothing has to be made.
    fn made_corners(&self, cell: usize, listed: &[u32], neighborhood: &Neighborhood) -> Result<Vec<[Made; 3]>> {
        let Some(wall_corners) = &self.wall_corners else { return Ok(Vec::new()) };
        let mut corners = self.make(neighborhood, &neighborhood.inside)?;
        for WallCorner { triangle, corner, made } in wall_corners.get(cell)? {
            corners[listed.partition_point(|&earlier| earlier < triangle)][corner as usize] = made;
        }
        Ok(corners)
    }

    /// For each triangle of the neighbourhood's piece, its corners at the `wanted` points.
    fn make(&self, neighborhood: &Neighborhood, wanted: &[bool]) -> Result<Vec<[Made; 3]>> {
        let Neighborhood { piece, indices, .. } = neighborhood;
        let mut made = vec![[Made::default(); 3]; piece.triangles.len()];
        if self.makes_normals {
            neighborhood.make_normals(wanted, self.grid, |triangle, corner, normal| {
                made[indices[triangle] as usize][corner].normal = pack_direction(normal);
            });
        }
        let Some(set) = self.tangent_set else { return Ok(made) };
        let (normals, uvs) =
            (gather(&self.mesh.normals, &piece.vertices)?, self.mesh.uvs[set].gather(&piece.vertices)?);
        let shading = |triangle: usize, corner: usize| {
            let index = indices[triangle] as usize;
            let vertex = piece.triangles[index][corner] as usize;
            (made[index][corner].normal_unless(normals.get(vertex)), usable_uv(uvs.get(vertex)))
        };
        let tangents = make_tangents(neighborhood, self.grid, shading);
        for (&index, tangents) in indices.iter().zip(tangents) {
            made[index as usize].iter_mut().zip(tangents).for_each(|(made, tangent)| made.tangent = tangent);
        }
        Ok(made)
    }
}

impl Made {
    fn normal_unless(self, given: Option<&Vec3>) -> Normal {
        Normal::new(given.copied().filter(is_usable).unwrap_or_else(|| unpack_direction(self.normal)))
    }

    fn tangent_unless(self, given: Option<&Vec4>) -> Tangent {
        given.filter(|given| is_usable(&given.truncate())).map_or(self.tangent, |&given| Tangent::new(given))
    }
}

pub fn usable_uv(given: Option<&Vec2>) -> Vec2 {
    given.copied().filter(|uv| crate::mesh::is_usable_uv(*uv)).unwrap_or_default()
}

/// Whether the mesh has the stream, and a direction in each of its entries.
fn is_complete<T: Pod + Send + Sync>(column: &Column<T>, direction: impl Fn(&T) -> Vec3 + Sync) -> Result<bool> {
    let is_whole = |block| Ok(column.read(block)?.iter().all(|value| is_usable(&direction(value))));
    Ok(!column.is_empty() && !map_blocks(column.len(), is_whole)?.contains(&false))
}

/// Nothing, if the mesh lacks the stream.
pub fn gather<T: Pod>(column: &Column<T>, indices: &[u32]) -> Result<Vec<T>> {
    column.gather(if column.is_empty() { &[] } else { indices })
}

fn is_usable(direction: &Vec3) -> bool {
    direction.is_finite() && *direction != Vec3::ZERO
}
