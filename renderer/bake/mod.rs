//! Turns a mesh into a cluster DAG in pages.
//!
//! Read `source` (clean patches on the `grid`), `dag` (the loop over `group`, `simplify` and `split`), then `layout`.
//! Points and lines have their own source, simplifying and splitting in `marks`.
//! Skins and morph targets go through `rig`, and what keeps a displaced mesh shut through `seams`.
//! Every step works on one cell of space or one group at a time, and keeps the rest in a [`Scratch`].

mod cells;
mod dag;
mod grid;
mod group;
mod hierarchy;
mod layout;
mod marks;
mod neighborhood;
mod normal_map;
mod normals;
mod patch;
mod piece;
mod progress;
mod rig;
mod seams;
mod shelf;
mod simplify;
mod source;
mod sphere;
mod split;
mod tangents;
#[cfg(test)]
pub(crate) mod tests;
mod texture;
mod trim;
mod uv_measures;
mod weld;

use bytemuck::Zeroable;
use rayon::prelude::*;

use self::dag::DagBuilder;
use self::grid::Grid;
use self::layout::Layout;
pub(crate) use self::layout::PageSink;
pub use self::normal_map::{BakedNormals, NormalBakeSettings, bake_normals};
use self::patch::{LooseCluster, Origin, Streams};
pub(crate) use self::piece::map_blocks;
use self::progress::Progress;
use self::rig::Rigging;
use self::shelf::ShelvedCluster;
use self::simplify::foliage::{self, Survey};
use self::source::Source;
pub use self::texture::TexelRegion;
pub(crate) use self::texture::{ImageSink, Mix, NormalVariance, Recipe, bake_image};
pub(crate) use self::trim::trim;
use crate::pack::{BakedMesh, MarkCounts, MeshHead, MeshTables, Store};
use crate::scratch::{MeshColumns, Scratch};
use crate::{Dropped, Error, Mesh, Result, Topology};

// The shares of the time that the phases take.
const WALLS_SHARE: f32 = 0.05;
const FIRST_SPLIT_SHARE: f32 = 0.16;
const SIMPLIFY_SHARE: f32 = 0.78;

/// Bakes `mesh` in memory, on the current rayon pool. The result is the same for any number of threads.
/// A [`Packer`](crate::Packer) does this for whole models, with settings, a cache and a memory limit.
///
/// `progress` is called with a share that rises from 0 to 1, from any of those threads but one at a time.
///
/// # Errors
///
/// [`Error::InvalidArgument`] if a stream has the wrong length, an index is out of range, the origin is not finite,
/// a mesh of marks holds a triangle, a weight is negative, a weight or a morph target is not finite, or nothing can be
/// drawn. [`Error::LimitExceeded`] past the limits on morph targets.
pub fn bake(mesh: &Mesh, progress: impl Fn(f32) + Sync) -> Result<BakedMesh> {
    in_memory(|sink| bake_columns(mesh.into(), None, &Scratch::in_memory(), &progress, sink))
}

/// The mesh whose pages `write` gives to a sink.
fn in_memory(write: impl FnOnce(&mut PageSink) -> Result<MeshTables>) -> Result<BakedMesh> {
    let mut pages = Vec::new();
    let tables = write(&mut |page| {
        pages.extend_from_slice(page);
        Ok(())
    })?;
    Ok(BakedMesh::new(tables, Store::new("a mesh in memory", pages), 0, 0))
}

/// `precision` is the longest step that the grid may have, in the mesh's units.
pub(crate) fn bake_columns(
    mesh: MeshColumns,
    precision: Option<f64>,
    scratch: &Scratch,
    listener: &(dyn Fn(f32) + Sync),
    sink: &mut PageSink,
) -> Result<MeshTables> {
    validate(&mesh)?;
    let (topology, has_marks) = (mesh.topology, mesh.topology == Topology::Marks);
    let source_points = has_marks.then(|| marks::count_points(&mesh)).transpose()?;
    let progress = Progress::start(listener);
    let grid = Grid::fit(&mesh, precision)?;
    let (rigging, bindings) = Rigging::new(&mesh, &grid)?;
    let streams = Streams {
        colors: !mesh.colors.is_empty(),
        uvs: mesh.uvs.each_ref().map(|set| !set.is_empty()),
        tangents: !has_marks && (!mesh.tangents.is_empty() || tangents::source_set(&mesh).is_some()),
        bindings: !bindings.is_empty(),
        shared_uv_exponents: (mesh.closes_seams && !has_marks).then(|| uv_measures::uv_exponents(&mesh)).transpose()?,
    };
    let (mut clusters, dropped, is_foliage) = match topology {
        Topology::Triangles => source_clusters(&mesh, &grid, &bindings, streams, scratch, &progress)?,
        Topology::Marks => {
            let advance = |share: f32| progress.advance((WALLS_SHARE + FIRST_SPLIT_SHARE) * share);
            let (clusters, dropped) = marks::source_clusters(&mesh, &grid, &bindings, streams, scratch, advance)?;
            (clusters, dropped, false)
        }
    };
    if clusters.is_empty() {
        let dropped = dropped.describe(topology);
        return Err(Error::InvalidArgument(format!("the mesh has nothing to draw after dropping {dropped}")));
    }
    let head = MeshHead {
        uv_rates: uv_measures::uv_rates(&mesh, &grid)?,
        grid_origin: mesh.origin + grid.center,
        grid_step: grid.step,
        source_box: [grid.bounds.min - grid.center, grid.bounds.max - grid.center],
        dropped: [dropped.not_finite, dropped.zero_area, dropped.repeated],
        source_triangles: mesh.triangles.len() as u32,
        closes_seams: streams.shared_uv_exponents.is_some().into(),
        ..MeshHead::zeroed()
    };
    drop((mesh, bindings));
    seams::close_source(&mut clusters, streams, scratch)?;

    let triangles = dag::triangle_count(&clusters);
    let on_removed = |removed: usize| progress.advance(SIMPLIFY_SHARE * removed as f32 / triangles as f32);
    let mut layout =
        Layout::new(head, source_points.map(|source_points| MarkCounts { source_points, points: 0 }), sink);
    let builder =
        DagBuilder { topology, streams, is_foliage, grid: &grid, rigging: &rigging, scratch, on_removed: &on_removed };
    let (whole_clusters, lod_sphere) = builder.build(clusters, &mut layout)?;
    let tables = layout.finish(&whole_clusters, lod_sphere)?;
    progress.finish();
    Ok(MeshTables { rig: rigging.finish(), ..tables })
}

/// Also says whether the mesh is to be simplified as foliage.
fn source_clusters(
    mesh: &MeshColumns,
    grid: &Grid,
    bindings: &[u32],
    streams: Streams,
    scratch: &Scratch,
    progress: &Progress,
) -> Result<(Vec<ShelvedCluster>, Dropped, bool)> {
    let mut source = Source::new(mesh, grid, scratch, |share| progress.advance(WALLS_SHARE * share))?;
    source.bindings = bindings;
    let shelve = |cluster: LooseCluster| ShelvedCluster::of_source(cluster, streams, scratch);
    let split_cell = |cell: usize| {
        let (patch, _, dropped) = source.patch(cell)?;
        let survey = Survey::of(&patch, mesh.preserve_area);
        let split = if survey.is_foliage() { foliage::split } else { split::split };
        let clusters = split(&patch, Origin::SOURCE);
        progress.advance(FIRST_SPLIT_SHARE / source.cells.count() as f32);
        Ok((clusters.into_iter().map(shelve).collect::<Result<Vec<_>>>()?, dropped, survey))
    };
    let cells =
        (0..source.cells.count()).into_par_iter().with_max_len(1).map(split_cell).collect::<Result<Vec<_>>>()?;
    let total = |count: fn(&Dropped) -> u64| cells.iter().map(|cell| count(&cell.1)).sum();
    let dropped = Dropped {
        not_finite: total(|dropped| dropped.not_finite),
        zero_area: total(|dropped| dropped.zero_area),
        repeated: total(|dropped| dropped.repeated),
    };
    let is_foliage = cells.iter().map(|cell| cell.2).sum::<Survey>().is_foliage();
    Ok((cells.into_iter().flat_map(|cell| cell.0).collect(), dropped, is_foliage))
}

/// Refuses a model that a host has put together wrongly, before anything follows its indices.
pub(crate) fn check_meshes(model: &crate::Model, name: &str) -> Result<()> {
    let invalid = |cause: String| Err(Error::InvalidArgument(format!("in {name}, {cause}")));
    if let Some(instance) = model.instances.iter().position(|instance| instance.mesh >= model.meshes.len()) {
        return invalid(format!("instance {instance} names a mesh that does not exist"));
    }
    model.meshes.iter().try_for_each(|entry| validate(&(&entry.mesh).into()).or_else(|it| invalid(it.to_string())))
}

fn validate(mesh: &MeshColumns) -> Result<()> {
    let invalid = |cause: String| Err(Error::InvalidArgument(format!("the mesh {cause}")));
    let (vertex_count, triangle_count) = (mesh.positions.len(), mesh.triangles.len());
    let (one, many) = match mesh.topology {
        Topology::Triangles => ("triangle", "triangles"),
        Topology::Marks => ("point or line", "points or lines"),
    };
    if triangle_count == 0 {
        return invalid(format!("has no {many}"));
    }
    if u32::try_from(vertex_count.max(triangle_count)).is_err() {
        return Err(Error::LimitExceeded(format!("a mesh may have at most {} vertices or {many}", u32::MAX)));
    }
    if !mesh.origin.is_finite() {
        return invalid(format!("has an origin that is not finite: {}", mesh.origin));
    }
    if let Some(set @ 2..) = mesh.tangent_uv_set {
        return invalid(format!("asks for tangents from UV set {set}, but only sets 0 and 1 exist"));
    }
    for (stream, length, expected, owners) in [
        ("normals", mesh.normals.len(), vertex_count, "positions"),
        ("UVs in set 0", mesh.uvs[0].len(), vertex_count, "positions"),
        ("UVs in set 1", mesh.uvs[1].len(), vertex_count, "positions"),
        ("tangents", mesh.tangents.len(), vertex_count, "positions"),
        ("colours", mesh.colors.len(), vertex_count, "positions"),
        ("material slots", mesh.material_slots.len(), triangle_count, many),
    ] {
        if length != 0 && length != expected {
            return invalid(format!("has {length} {stream} for {expected} {owners}"));
        }
    }
    let strays = map_blocks(triangle_count, |block| {
        let triangles = mesh.triangles.read(block.clone())?;
        let mut highest = block.zip(triangles.iter().map(|&[a, b, c]| a.max(b).max(c)));
        Ok(highest.find(|&(_, index)| index as usize >= vertex_count))
    })?;
    match strays.into_iter().flatten().next() {
        Some((triangle, index)) => {
            invalid(format!("has {vertex_count} positions, but {one} {triangle} uses index {index}"))
        }
        None => rig::check(mesh),
    }
}
