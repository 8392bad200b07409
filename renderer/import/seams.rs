//! Moves attributes from the corners of faces, where OBJ and MeshLab's PLY keep them, to vertices.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::fault::{Fault, Parsed};
use crate::Mesh;

/// Copies each vertex whose corners disagree, once for each further value, and returns every vertex's value.
///
/// `corner_values` has three entries for each triangle. A vertex that no triangle uses gets the default.
pub(super) fn split<Value>(mesh: &mut Mesh, corner_values: &[Value]) -> Parsed<Vec<Value>>
where
    Value: Copy + Default + Ord + Send + Sync,
{
    let corners = mesh.triangles.as_flattened_mut();

    // A vertex keeps the value of its first corner, whichever thread gets there first.
    let first_corners: Vec<_> = mesh.positions.par_iter().map(|_| AtomicUsize::new(usize::MAX)).collect();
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
        repeat(&mut mesh.positions, vertex);
        repeat(&mut mesh.normals, vertex);
        repeat(&mut mesh.colors, vertex);
        alike.iter().for_each(|&(_, _, corner)| corners[corner] = copy);
    }
    Ok(values)
}

fn repeat<T: Copy>(stream: &mut Vec<T>, vertex: u32) {
    stream.extend(stream.get(vertex as usize).copied());
}
