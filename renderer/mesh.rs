//! A plain triangle mesh: what import produces and the baker consumes.

use glam::{DVec3, Vec2, Vec3, Vec4};

/// A cluster's UVs share one exponent, so a single larger one would take the precision of all the others.
#[cfg(feature = "bake")]
pub(crate) const LARGEST_UV: f32 = 65536.0;

#[cfg(feature = "bake")]
pub(crate) fn is_usable_uv(uv: Vec2) -> bool {
    uv.abs().cmple(Vec2::splat(LARGEST_UV)).all()
}

/// An indexed triangle mesh. Each optional stream is empty, or has one entry for each position.
///
/// It need not be welded, manifold or clean: the baker drops what cannot be drawn, and counts it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Added to every position, so that a survey far from its origin keeps its precision.
    pub origin: DVec3,
    /// Vertex positions, relative to `origin`.
    pub positions: Vec<Vec3>,
    /// Vertex normals, of any length. One that is zero or not finite counts as missing.
    pub normals: Vec<Vec3>,
    /// What stands in for missing normals.
    pub missing_normals: MissingNormals,
    /// Two sets of texture coordinates, with V running down as in glTF. One that is not within 65,536 of zero counts as zero.
    pub uvs: [Vec<Vec2>; 2],
    /// Tangents as in glTF: a direction along U, and in w the sign by which `cross(normal, tangent)` points up the image.
    /// One whose direction is zero or not finite counts as missing.
    pub tangents: Vec<Vec4>,
    /// The UV set from which the baker makes MikkTSpace tangents where they are missing. A normal map needs them.
    pub tangent_uv_set: Option<u32>,
    /// Vertex colours as sRGB, with linear alpha.
    pub colors: Vec<[u8; 4]>,
    /// Indices into `positions`, counter-clockwise seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's material slot. Empty means slot 0 throughout.
    pub material_slots: Vec<u16>,
}

/// What stands in for the normals that a mesh lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MissingNormals {
    /// Normals are averaged over neighbouring faces, except across sharp creases.
    #[default]
    Smooth,
    /// Each triangle is shaded with its own normal, as glTF requires.
    Flat,
}
