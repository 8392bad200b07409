//! Turns a mesh into a cluster DAG in pages.
//!
//! Read `source` (clean patches on the `grid`), `dag` (the loop over `group`, `simplify` and `split`), then `layout`.

mod cells;
mod dag;
mod grid;
mod group;
mod hierarchy;
mod layout;
mod normals;
mod patch;
mod progress;
mod simplify;
mod source;
mod sphere;
mod split;
#[cfg(test)]
mod tests;
mod weld;

use std::fmt;

use glam::Vec4;
use rayon::prelude::*;

use self::dag::DagBuilder;
use self::grid::Grid;
use self::patch::{LooseCluster, Origin, Streams};
use self::progress::Progress;
use self::source::Source;
use crate::pack::BakedMesh;
use crate::shaders::NO_GROUP;
use crate::{Error, Mesh, Result};

// The shares of the time that the phases take.
const NORMALS_SHARE: f32 = 0.08;
const FIRST_SPLIT_SHARE: f32 = 0.12;
const SIMPLIFY_SHARE: f32 = 0.79;

/// What [`bake`] returns.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Baked {
    /// The mesh at every level of detail.
    pub mesh: BakedMesh,
    /// The triangles that are not in it.
    pub dropped: Dropped,
}

/// How many triangles were left out because they cannot be drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Those with a NaN or infinite position.
    pub not_finite: u64,
    /// Those without area on the mesh's grid. Slivers that hold a surface together are kept.
    pub zero_area: u64,
    /// Those with the same corners and winding as an earlier one.
    pub repeated: u64,
}

impl Dropped {
    /// Whether every triangle was kept.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Dropped {
    /// For example, `3 triangles (1 not finite, 2 repeated)`.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kinds = [(self.not_finite, "not finite"), (self.zero_area, "without area"), (self.repeated, "repeated")];
        let parts: Vec<_> =
            kinds.iter().filter(|kind| kind.0 > 0).map(|(count, kind)| format!("{count} {kind}")).collect();
        match self.not_finite + self.zero_area + self.repeated {
            0 => write!(formatter, "no triangles"),
            1 => write!(formatter, "1 triangle ({})", parts[0]),
            total => write!(formatter, "{total} triangles ({})", parts.join(", ")),
        }
    }
}

/// Bakes `mesh` on the current rayon pool. The result is the same for any number of threads.
///
/// `progress` is called with a share that rises from 0 to 1, from any of those threads but one at a time.
///
/// # Errors
///
/// [`Error::InvalidArgument`] if a stream has the wrong length, an index is out of range, the origin is not finite,
/// or no triangle can be drawn.
pub fn bake(mesh: &Mesh, progress: impl Fn(f32) + Sync) -> Result<Baked> {
    bake_reporting_to(mesh, &progress)
}

/// Not generic, so that it is compiled once, here.
fn bake_reporting_to(mesh: &Mesh, listener: &(dyn Fn(f32) + Sync)) -> Result<Baked> {
    validate(mesh)?;
    let progress = Progress::start(listener);
    let grid = Grid::fit(mesh);
    let (clusters, dropped) = source_clusters(mesh, &grid, &progress);
    if clusters.is_empty() {
        return Err(Error::InvalidArgument(format!("the mesh has nothing to draw after dropping {dropped}")));
    }

    let triangles = dag::triangle_count(&clusters);
    let slots = clusters.par_iter().flat_map_iter(|cluster| &cluster.attributes).map(|vertex| vertex.material);
    let material_slots =
        if mesh.material_slots.is_empty() { 1 } else { slots.max().map_or(1, |slot| u32::from(slot) + 1) };
    let streams = Streams { colors: !mesh.colors.is_empty(), uvs: mesh.uvs.each_ref().map(|set| !set.is_empty()) };
    let on_removed = |removed: usize| progress.advance(SIMPLIFY_SHARE * removed as f32 / triangles as f32);
    let dag = DagBuilder { streams, grid: &grid, on_removed: &on_removed }.build(clusters)?;

    let mesh = layout::lay_out(dag, &grid, mesh.origin, material_slots, triangles as u64);
    progress.finish();
    Ok(Baked { mesh, dropped })
}

fn source_clusters(mesh: &Mesh, grid: &Grid, progress: &Progress) -> (Vec<LooseCluster>, Dropped) {
    let source = Source::new(mesh, grid, |share| progress.advance(NORMALS_SHARE * share));
    let split_cell = |cell: usize| {
        let (patch, dropped) = source.patch(cell);
        let mut clusters =
            split::split(&patch, Origin { group: NO_GROUP, error: 0.0, lod_sphere: Vec4::ZERO, level: 0 });
        clusters.iter_mut().for_each(|cluster| cluster.origin.lod_sphere = cluster.bounds);
        progress.advance(FIRST_SPLIT_SHARE / source.cell_count as f32);
        (clusters, dropped)
    };
    let cells: Vec<_> = (0..source.cell_count).into_par_iter().with_max_len(1).map(split_cell).collect();
    let total = |count: fn(&Dropped) -> u64| cells.iter().map(|cell| count(&cell.1)).sum();
    let dropped = Dropped {
        not_finite: total(|dropped| dropped.not_finite),
        zero_area: total(|dropped| dropped.zero_area),
        repeated: total(|dropped| dropped.repeated),
    };
    (cells.into_iter().flat_map(|cell| cell.0).collect(), dropped)
}

fn validate(mesh: &Mesh) -> Result<()> {
    let invalid = |cause: String| Err(Error::InvalidArgument(format!("the mesh {cause}")));
    let (vertex_count, triangle_count) = (mesh.positions.len(), mesh.triangles.len());
    if triangle_count == 0 {
        return invalid("has no triangles".into());
    }
    if u32::try_from(vertex_count.max(triangle_count)).is_err() {
        return Err(Error::LimitExceeded(format!("a mesh may have at most {} vertices or triangles", u32::MAX)));
    }
    if !mesh.origin.is_finite() {
        return invalid(format!("has an origin that is not finite: {}", mesh.origin));
    }
    for (stream, length, expected, owners) in [
        ("normals", mesh.normals.len(), vertex_count, "positions"),
        ("UVs in set 0", mesh.uvs[0].len(), vertex_count, "positions"),
        ("UVs in set 1", mesh.uvs[1].len(), vertex_count, "positions"),
        ("colours", mesh.colors.len(), vertex_count, "positions"),
        ("material slots", mesh.material_slots.len(), triangle_count, "triangles"),
    ] {
        if length != 0 && length != expected {
            return invalid(format!("has {length} {stream} for {expected} {owners}"));
        }
    }
    let indices = mesh.triangles.as_flattened();
    let greatest = indices.par_chunks(1 << 16).map(|chunk| chunk.iter().copied().fold(0, u32::max)).max();
    if let Some(index) = greatest.filter(|&index| index as usize >= vertex_count) {
        let triangle = mesh.triangles.iter().take_while(|triangle| !triangle.contains(&index)).count();
        return invalid(format!("has {vertex_count} positions, but triangle {triangle} uses index {index}"));
    }
    Ok(())
}
