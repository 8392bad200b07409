//! A plain mesh: what import produces and the baker consumes.

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::named_enum::named_enum;

/// A cluster's UVs share one exponent, so a single larger one would take the precision of all the others.
#[cfg(feature = "bake")]
pub(crate) const LARGEST_UV: f32 = 65536.0;

#[cfg(feature = "bake")]
pub(crate) fn is_usable_uv(uv: Vec2) -> bool {
    uv.abs().cmple(Vec2::splat(LARGEST_UV)).all()
}

/// An indexed mesh of triangles, or of points and lines. Each optional stream is empty, or has one entry for each
/// position.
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
    /// Up to eight joints for each vertex, in two sets of four as in glTF. Each is below [`MAX_JOINTS`].
    pub joints: [Vec<[u16; 4]>; 2],
    /// How much each of those joints moves the vertex. The baker makes a vertex's weights sum to one. If all are zero,
    /// its first joint has it alone.
    pub weights: [Vec<Vec4>; 2],
    /// At most [`MAX_MORPH_TARGETS`].
    pub morph_targets: Vec<MorphTarget>,
    /// Whether the baker adds what keeps UV seams, hard edges and the borders of materials shut under a material that
    /// [moves vertices](crate::Material::deforms).
    pub closes_seams: bool,
    /// Whether it is simplified as foliage.
    pub preserve_area: PreserveArea,
    /// What `triangles` holds.
    pub topology: Topology,
    /// Indices into `positions`, counter-clockwise seen from the front; or [marks](Topology::Marks).
    pub triangles: Vec<[u32; 3]>,
    /// The material slot of each entry of `triangles`. Empty means slot 0 throughout.
    pub material_slots: Vec<u16>,
}

/// The most joints of one mesh.
pub const MAX_JOINTS: usize = 4096;
/// The most morph targets of one mesh.
pub const MAX_MORPH_TARGETS: usize = 4096;
/// The most vertices that one mesh's morph targets change, added up over the targets. Vertices that all targets change
/// alike count as one. Each takes 28 bytes on the GPU for as long as the mesh is there.
pub const MAX_MORPH_DELTAS: usize = 1 << 24;

/// What is added to a mesh's vertices at a weight of 1. Each stream is empty, or has one entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// To the positions.
    pub positions: Vec<Vec3>,
    /// To the unit normals.
    pub normals: Vec<Vec3>,
    /// To the unit tangents.
    pub tangents: Vec<Vec3>,
}

/// What a mesh is made of. It is never both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Topology {
    /// A surface.
    #[default]
    Triangles,
    /// Points and lines, which have a size in pixels. `[a, a, a]` is a point, and `[a, b, b]` a line.
    /// They keep the normals that they are given, but get none made, and have no tangents.
    Marks,
}

impl Mesh {
    /// Adds a point at each of these indices into `positions`, and makes this a mesh of marks.
    pub fn push_points(&mut self, vertices: impl IntoIterator<Item = u32>) {
        self.push_lines(vertices.into_iter().map(|vertex| [vertex; 2]));
    }

    /// Adds a line between each of these pairs of indices into `positions`, and makes this a mesh of marks.
    pub fn push_lines(&mut self, ends: impl IntoIterator<Item = [u32; 2]>) {
        self.topology = Topology::Marks;
        self.triangles.extend(ends.into_iter().map(|[a, b]| [a, b, b]));
    }

    /// Its triangles. Marks are none.
    pub fn triangle_count(&self) -> u64 {
        if self.topology == Topology::Triangles { self.triangles.len() as u64 } else { 0 }
    }

    /// Its points.
    pub fn point_count(&self) -> u64 {
        self.marks().iter().filter(|[a, b, _]| a == b).count() as u64
    }

    /// Its lines.
    pub fn line_count(&self) -> u64 {
        self.marks().len() as u64 - self.point_count()
    }

    fn marks(&self) -> &[[u32; 3]] {
        if self.topology == Topology::Marks { &self.triangles } else { &[] }
    }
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

named_enum! {
    /// Whether a mesh's coarser levels have fewer and wider leaves, blades and bars, so that it does not thin out.
    #[derive(Default)]
    PreserveArea {
        /// If a third of its area is in small, thin, separate pieces, or in a lattice.
        #[default]
        Auto = "auto",
        /// Always.
        On = "on",
        /// Never.
        Off = "off",
    }
}
