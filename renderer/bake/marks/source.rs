//! Turns the input's points and lines into the finest clusters, one cell of space at a time.

use glam::{Mat3, Vec3};
use rayon::prelude::*;

use super::split::split;
use crate::bake::cells::{Buckets, Cells};
use crate::bake::grid::Grid;
use crate::bake::patch::{Attributes, Normal, Patch, Streams, Tangent, WedgeSet};
use crate::bake::piece::{Piece, blocks, map_blocks};
use crate::bake::shelf::ShelvedCluster;
use crate::bake::source::{gather, usable_uv};
use crate::bake::weld::Welder;
use crate::scratch::{MeshColumns, Scratch};
use crate::{Dropped, Error, Result};

const CELL_MARKS: usize = 32768;

/// How many of the marks are points. It is an error if one is neither a point nor a line.
pub fn count_points(mesh: &MeshColumns) -> Result<u32> {
    let blocks = map_blocks(mesh.triangles.len(), |block| {
        let marks = mesh.triangles.read(block.clone())?;
        let stray = block.zip(marks.iter().copied()).find(|&(_, [_, b, c])| b != c);
        Ok((marks.iter().filter(|[a, b, _]| a == b).count() as u32, stray))
    })?;
    match blocks.iter().find_map(|&(_, stray)| stray) {
        Some((index, corners)) => Err(Error::InvalidArgument(format!(
            "the mesh holds points and lines, but entry {index} is {corners:?}, and neither [a, a, a] nor [a, b, b]"
        ))),
        None => Ok(blocks.iter().map(|&(points, _)| points).sum()),
    }
}

/// Calls `advance` with each share of the work that is done.
pub fn source_clusters(
    mesh: &MeshColumns,
    grid: &Grid,
    bindings: &[u32],
    streams: Streams,
    scratch: &Scratch,
    advance: impl Fn(f32) + Sync,
) -> Result<(Vec<ShelvedCluster>, Dropped)> {
    let middle = |[a, b, _]: [Vec3; 3]| grid.snap(a).as_vec3().midpoint(grid.snap(b).as_vec3());
    let cells = Cells::new(mesh.triangles.len(), CELL_MARKS, Mat3::IDENTITY, |marks| {
        Ok(Piece::of_list(mesh, marks)?.finite_corners().map(middle).collect())
    })?;
    let marks_by_cell = Buckets::new(mesh.triangles.len(), cells.count(), scratch, |range, entries| {
        for block in blocks(range) {
            let piece = Piece::of_range(mesh, block.clone())?;
            let marks = block.enumerate().map(|(index, mark)| (piece.corners(index), mark as u32));
            let finite = marks.filter(|([a, b, _], _)| a.is_finite() && b.is_finite());
            entries.extend(finite.map(|(corners, mark)| (cells.cell_of(middle(corners)), mark)));
        }
        Ok(())
    })?;
    let split_cell = |cell: usize| -> Result<Vec<ShelvedCluster>> {
        let clusters = split(&patch_of(mesh, grid, bindings, &marks_by_cell.get(cell)?)?, &[]);
        advance(1.0 / cells.count() as f32);
        clusters.into_iter().map(|cluster| ShelvedCluster::of_source(cluster, streams, scratch)).collect()
    };
    let by_cell = (0..cells.count()).into_par_iter().with_max_len(1).map(split_cell).collect::<Result<Vec<_>>>()?;
    let clusters: Vec<ShelvedCluster> = by_cell.into_iter().flatten().collect();
    let not_finite = (mesh.triangles.len() - crate::bake::dag::triangle_count(&clusters)) as u64;
    Ok((clusters, Dropped { not_finite, ..Dropped::default() }))
}

/// The `listed` marks on the grid. A line whose ends meet there becomes a point.
fn patch_of(mesh: &MeshColumns, grid: &Grid, bindings: &[u32], listed: &[u32]) -> Result<Patch> {
    let Piece { triangles: marks, vertices, positions } = Piece::of_list(mesh, listed)?;
    let (normals, colors) = (gather(&mesh.normals, &vertices)?, gather(&mesh.colors, &vertices)?);
    let uvs = [gather(&mesh.uvs[0], &vertices)?, gather(&mesh.uvs[1], &vertices)?];
    let material_slots = gather(&mesh.material_slots, listed)?;

    let (mut welder, mut wedges) = (Welder::new(positions.len()), WedgeSet::default());
    let points: Vec<u32> = positions.iter().map(|&position| welder.weld(grid.snap(position))).collect();
    let triangles = marks.iter().enumerate().map(|(mark, corners)| {
        let mut wedge = |vertex: usize| {
            let attributes = Attributes {
                normal: normals.get(vertex).copied().map_or(Normal::FLAT, Normal::new),
                material: material_slots.get(mark).copied().unwrap_or(0),
                color: colors.get(vertex).copied().unwrap_or_default(),
                uvs: uvs.each_ref().map(|set| usable_uv(set.get(vertex))),
                tangent: Tangent::NONE,
                binding: bindings.get(vertices[vertex] as usize).copied().unwrap_or(0),
            };
            wedges.insert(points[vertex], attributes)
        };
        let [a, b, _] = corners.map(|vertex| vertex as usize);
        let start = wedge(a);
        let end = if points[a] == points[b] { start } else { wedge(b) };
        [start, end, end]
    });
    let triangles = triangles.collect();
    Ok(Patch { shared: vec![false; welder.points.len()], points: welder.points, wedges: wedges.list, triangles })
}
