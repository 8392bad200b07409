//! Moves attributes from the corners of faces, where OBJ and MeshLab's PLY keep them, to vertices.
//!
//! Each window of faces gets its own copy of the vertices that it uses, so windows need not know of each other.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;
use rayon::prelude::*;

use super::fault::{Fault, Parsed};
use super::parts;
use crate::Mesh;
use crate::scratch::{Column, MeshColumns};

/// The vertices that `triangles` use, once for each value that their corners give them; and those values.
/// The triangles then index the new vertices.
///
/// `corner_values` has an entry for each triangle. A vertex that no triangle uses gets the default.
pub(super) fn split<Value>(
    vertices: &MeshColumns,
    triangles: &mut [[u32; 3]],
    corner_values: &[[Value; 3]],
) -> Parsed<(Mesh, Vec<Value>)>
where
    Value: Copy + Default + Ord + Send + Sync,
{
    let (corners, corner_values) = (triangles.as_flattened_mut(), corner_values.as_flattened());
    let mut sources = renumber(corners, vertices.positions.len());

    // A vertex keeps the value of its first corner, whichever thread gets there first.
    let first_corners: Vec<_> = sources.par_iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
    corners.par_iter().enumerate().for_each(|(corner, &vertex)| {
        first_corners[vertex as usize].fetch_min(corner, Relaxed);
    });
    let value_at = |corner: AtomicUsize| corner_values.get(corner.into_inner()).copied().unwrap_or_default();
    let mut values: Vec<Value> = first_corners.into_par_iter().map(value_at).collect();

    let mut seams: Vec<(u32, Value, usize)> = (0..corners.len())
        .into_par_iter()
        .map(|corner| (corners[corner], corner_values[corner], corner))
        .filter(|&(vertex, value, _)| value != values[vertex as usize])
        .collect();
    seams.par_sort_unstable();

    for alike in seams.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (vertex, value, _) = alike[0];
        let copy = u32::try_from(values.len()).map_err(|_| Fault::new("faces", "they need over 2^32 vertices"))?;
        values.push(value);
        sources.push(sources[vertex as usize]);
        alike.iter().for_each(|&(_, _, corner)| corners[corner] = copy);
    }
    drop(seams);
    let (positions, normals) = (gather(&vertices.positions, &sources)?, gather(&vertices.normals, &sources)?);
    let (tangents, colors) = (gather(&vertices.tangents, &sources)?, gather(&vertices.colors, &sources)?);
    Ok((Mesh { positions, normals, tangents, colors, ..Mesh::default() }, values))
}

/// Of `count` vertices, those that `corners` need, in order. The corners then index that list.
pub(super) fn renumber(corners: &mut [u32], count: usize) -> Vec<u32> {
    // To take them all then costs less than to find out which are unused.
    if corners.len() >= count {
        return (0..count as u32).into_par_iter().collect();
    }
    let mut used = corners.to_vec();
    used.par_sort_unstable();
    used.dedup();
    corners.par_iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
    used
}

/// Moves triangles to vertices that were appended to a mesh at `first_vertex`.
pub(super) fn shift(triangles: &mut [[u32; 3]], first_vertex: u32) {
    if first_vertex > 0 {
        triangles.as_flattened_mut().par_iter_mut().for_each(|corner| *corner += first_vertex);
    }
}

/// Empty for a stream that the mesh lacks.
fn gather<T: Pod + Send + Sync>(stream: &Column<T>, vertices: &[u32]) -> Parsed<Vec<T>> {
    parts::build(if stream.is_empty() { 0 } else { vertices.len() }, |range| Ok(stream.gather(&vertices[range])?))
}
