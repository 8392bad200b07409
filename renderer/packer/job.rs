//! One mesh that is to be baked, and the keys under which the cache knows its results.

use bytemuck::Pod;
use glam::Vec3;

use super::cache::{Cache, Key};
use crate::bake::{bake_columns, map_blocks, trim};
use crate::scratch::{Column, MeshColumns, Scratch};
use crate::{BakeSettings, BakedMesh, FORMAT_VERSION, MissingNormals, Result, Topology};

/// Raise it with any change that makes the baker write other bytes, so that caches stay true between releases.
const BAKER_REVISION: u32 = 5;
/// What stays in memory of each cluster and each group.
const BYTES_PER_TRIANGLE: u64 = 4;
/// For finding the distinct skins and lists of deltas.
const BYTES_PER_POSED_VERTEX: u64 = 200;
/// The morph targets themselves, and the deltas that they can become.
const MORPH_COPIES: u64 = 4;

pub struct Job {
    /// Of the finished mesh.
    pub key: Key,
    /// Of the mesh before trimming, so that trying another percentage does not bake it again.
    untrimmed_key: Key,
    /// Or marks.
    pub triangles: u64,
    mesh: MeshColumns<'static>,
    /// In the mesh's own units.
    precision: Option<f64>,
    keep: f64,
    trim: f64,
}

impl Job {
    /// `scale` is the most by which the finished model stretches the mesh.
    pub fn new(mut mesh: MeshColumns<'static>, settings: &BakeSettings, scale: f64) -> Result<Self> {
        // Only its power of two counts, so a small change of scale bakes nothing.
        let precision = settings.precision.map(|length| (length / scale).clamp(1e-60, 1e60).log2().floor().exp2());
        let (keep, trim) = (settings.keep.unwrap_or(100.0), settings.trim.unwrap_or(0.0));
        mesh.preserve_area = settings.preserve_area.unwrap_or(mesh.preserve_area);
        mesh.closes_seams = settings.closes_seams.unwrap_or(mesh.closes_seams);

        let mut hasher = blake3::Hasher::new();
        hasher.update(concat!("grainwork ", env!("CARGO_PKG_VERSION"), "\n").as_bytes());
        let is_flat = mesh.missing_normals == MissingNormals::Flat;
        hasher.update(bytemuck::cast_slice(&[
            FORMAT_VERSION,
            BAKER_REVISION,
            is_flat.into(),
            mesh.closes_seams.into(),
            mesh.preserve_area as u32,
            mesh.tangent_uv_set.unwrap_or(u32::MAX),
        ]));
        if mesh.topology == Topology::Marks {
            hasher.update(b"marks");
        }
        hasher.update(bytemuck::bytes_of(&mesh.origin.extend(precision.unwrap_or(0.0))));
        hash_column(&mut hasher, &mesh.positions)?;
        hash_column(&mut hasher, &mesh.normals)?;
        mesh.uvs.iter().try_for_each(|set| hash_column(&mut hasher, set))?;
        hash_column(&mut hasher, &mesh.tangents)?;
        hash_column(&mut hasher, &mesh.colors)?;
        hash_column(&mut hasher, &mesh.triangles)?;
        hash_column(&mut hasher, &mesh.material_slots)?;
        mesh.joints.iter().try_for_each(|set| hash_column(&mut hasher, set))?;
        mesh.weights.iter().try_for_each(|set| hash_column(&mut hasher, set))?;
        hasher.update(&(mesh.morph_targets.len() as u64).to_le_bytes());
        morph_streams(&mesh).try_for_each(|stream| hash_column(&mut hasher, &stream.into()))?;
        let untrimmed_key = hasher.finalize();
        let is_whole = keep == 100.0 && trim == 0.0;
        let key = if is_whole { untrimmed_key } else { hasher.update(bytemuck::bytes_of(&[keep, trim])).finalize() };
        Ok(Self { key, untrimmed_key, triangles: mesh.triangles.len() as u64, mesh, precision, keep, trim })
    }

    /// The bytes that stay in memory while it is baked, whatever the limit.
    pub fn resident_bytes(&self) -> u64 {
        let posed_vertices = if self.mesh.can_be_posed() { self.mesh.positions.len() as u64 } else { 0 };
        let targets: usize = morph_streams(&self.mesh).map(size_of_val).sum();
        self.triangles * BYTES_PER_TRIANGLE + posed_vertices * BYTES_PER_POSED_VERTEX + MORPH_COPIES * targets as u64
    }

    pub fn run(self, cache: &Cache, scratch: &Scratch, progress: &(dyn Fn(f32) + Sync)) -> Result<BakedMesh> {
        let Self { key, untrimmed_key, mesh, precision, .. } = self;
        let bake = || cache.put(untrimmed_key, |sink| bake_columns(mesh, precision, scratch, progress, sink));
        if key == untrimmed_key {
            return bake();
        }
        let untrimmed = cache.get(untrimmed_key).map_or_else(bake, Ok)?;
        let allowed = self.trim * untrimmed.bounds().size().max_element() / untrimmed.position_step();
        let cut = untrimmed.cut_keeping(self.keep)?.coarser_of(untrimmed.cut_within(allowed as f32));
        cache.put(key, |sink| trim(&untrimmed, &cut, sink))
    }
}

fn morph_streams<'a>(mesh: &'a MeshColumns) -> impl Iterator<Item = &'a [Vec3]> {
    mesh.morph_targets.iter().flat_map(|target| [&target.positions[..], &target.normals, &target.tangents])
}

fn hash_column<T: Pod + Send + Sync>(hasher: &mut blake3::Hasher, column: &Column<T>) -> Result<()> {
    hasher.update(&(column.len() as u64).to_le_bytes());
    let hashes =
        map_blocks(column.len(), |block| Ok(*blake3::hash(bytemuck::cast_slice(&column.read(block)?)).as_bytes()))?;
    hasher.update(hashes.as_flattened());
    Ok(())
}
