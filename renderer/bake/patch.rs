//! The two shapes that geometry has during a bake: clusters at rest, and patches while being worked on.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec2, Vec3, Vec4};

use super::normals::{pack_direction, unpack_direction};
use super::weld::Welder;
use crate::pack::Seams;
use crate::shaders::NO_GROUP;

/// Everything about a vertex except its position.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Attributes {
    pub normal: Normal,
    /// All corners of a triangle have the same, so a material border is a seam like any other.
    pub material: u16,
    pub color: [u8; 4],
    pub uvs: [Vec2; 2],
    pub tangent: Tangent,
    /// Its skin and its morphs, as the [`Rigging`](super::rig::Rigging) numbers them.
    pub binding: u32,
}

/// A unit vector in 16 bits a component, or zero for "use the triangle's own".
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Normal([i16; 3]);

impl Normal {
    pub const FLAT: Self = Self([0; 3]);

    /// Flat if `direction` is zero or not finite.
    pub fn new(direction: Vec3) -> Self {
        let unit = direction.as_dvec3().normalize_or_zero();
        Self((unit * f64::from(i16::MAX)).to_array().map(|component| component as i16))
    }

    pub fn get(self) -> Vec3 {
        Vec3::from(self.0.map(f32::from)) * f32::from(i16::MAX).recip()
    }
}

/// A packed direction whose lowest bit is set for a negative sign, or zero for "derive one from the triangle".
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Tangent(u32);

impl Tangent {
    pub const NONE: Self = Self(0);

    /// None if the direction is zero or not finite.
    pub fn new(tangent: Vec4) -> Self {
        match pack_direction(tangent.truncate().as_dvec3().normalize_or_zero().as_vec3()) {
            0 => Self::NONE,
            code => Self(code & !1 | u32::from(tangent.w < 0.0)),
        }
    }

    /// A unit direction and the sign, or all zero.
    pub fn get(self) -> Vec4 {
        unpack_direction(self.0 & !1).normalize_or_zero().extend(self.sign().into())
    }

    /// 1 or -1, or 0 for none. Where it changes there is a seam, even if the UVs go on.
    pub fn sign(self) -> i8 {
        i8::from(self != Self::NONE) - 2 * (self.0 & 1) as i8
    }
}

/// Which optional attributes a mesh has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Streams {
    pub colors: bool,
    pub uvs: [bool; 2],
    pub tangents: bool,
    pub bindings: bool,
    /// If the mesh closes its seams: the exponents with which all clusters store UVs, so that equal ones decode alike.
    pub shared_uv_exponents: Option<[i8; 2]>,
}

/// The box around the source's vertices that one vertex of thinned marks stands for.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Region {
    pub low: IVec3,
    pub high: IVec3,
}

impl Region {
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The square of the distance to its farthest corner.
    pub fn reach_from(self, point: IVec3) -> i64 {
        (point - self.low).max(self.high - point).as_i64vec3().length_squared()
    }
}

/// A cluster that is not yet in a group. It owns its vertices, so nothing of a level outlives that level.
pub struct LooseCluster {
    pub positions: Vec<IVec3>,
    pub attributes: Vec<Attributes>,
    /// One for each vertex of thinned marks, and otherwise none.
    pub regions: Vec<Region>,
    /// Empty unless the mesh closes them.
    pub seams: Seams,
    /// Sorted by material.
    pub triangles: Vec<[u8; 3]>,
    /// A bit for each vertex whose position another cluster may have too.
    pub rim: u128,
    /// A bit for each vertex whose position a cluster of another group does have.
    pub locked: u128,
    /// Holds the triangles.
    pub bounds: Vec4,
    pub origin: Origin,
}

/// The simplification that made a cluster.
#[derive(Clone, Copy)]
pub struct Origin {
    pub group: u32,
    pub error: f32,
    pub lod_sphere: Vec4,
    /// How many simplifications lie between the cluster and the source, along the longest chain.
    pub level: u32,
}

impl Origin {
    pub const SOURCE: Self = Self { group: NO_GROUP, error: 0.0, lod_sphere: Vec4::ZERO, level: 0 };
}

/// The vertices whose bits are set in `mask`.
pub fn vertices_in(mut mask: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let vertex = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        vertex
    })
}

/// A piece of surface with its own small indices.
///
/// A *point* is a distinct position. A *wedge* is a point with one set of attributes (Hoppe, "Efficient
/// implementation of progressive meshes", 1998), so a point on a seam has several. Topology goes by points.
#[derive(Clone, Default)]
pub struct Patch {
    pub points: Vec<IVec3>,
    /// For each point, whether geometry outside the patch may have it too.
    pub shared: Vec<bool>,
    pub wedges: Vec<Wedge>,
    /// Indices into `wedges`.
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Clone, Copy)]
pub struct Wedge {
    pub point: u32,
    pub attributes: Attributes,
}

impl Patch {
    /// Joins clusters. Their locked vertices become the shared points.
    pub fn from_clusters(clusters: &[LooseCluster]) -> Self {
        let mut welder = Welder::new(clusters.iter().map(|cluster| cluster.positions.len()).sum());
        let mut wedges = WedgeSet::default();
        let (mut triangles, mut locked_points) = (Vec::new(), Vec::new());
        for cluster in clusters {
            let mut wedge_of = [0; u128::BITS as usize];
            for (vertex, (&position, &attributes)) in cluster.positions.iter().zip(&cluster.attributes).enumerate() {
                wedge_of[vertex] = wedges.insert(welder.weld(position), attributes);
            }
            locked_points
                .extend(vertices_in(cluster.locked).map(|vertex| wedges.list[wedge_of[vertex] as usize].point));
            triangles.extend(cluster.triangles.iter().map(|triangle| triangle.map(|vertex| wedge_of[vertex as usize])));
        }
        let mut shared = vec![false; welder.points.len()];
        locked_points.into_iter().for_each(|point| shared[point as usize] = true);
        Self { points: welder.points, shared, wedges: wedges.list, triangles }
    }

    /// The triangles as indices into `points`.
    pub fn point_triangles(&self) -> Vec<[u32; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|wedge| self.wedges[wedge as usize].point)).collect()
    }

    pub fn position(&self, wedge: u32) -> IVec3 {
        self.points[self.wedges[wedge as usize].point as usize]
    }

    /// A triangle's normal, as long as twice its area.
    pub fn area_normal(&self, triangle: [u32; 3]) -> Vec3 {
        let [a, b, c] = triangle.map(|wedge| self.position(wedge));
        (b - a).as_vec3().cross((c - a).as_vec3())
    }

    pub fn area(&self) -> f32 {
        self.triangles.iter().map(|&triangle| self.area_normal(triangle).length()).sum::<f32>() / 2.0
    }
}

/// Collects distinct wedges.
#[derive(Default)]
pub struct WedgeSet {
    pub list: Vec<Wedge>,
    /// Each point's wedges form a chain, newest first.
    newest: Vec<Option<u32>>,
    older: Vec<Option<u32>>,
}

impl WedgeSet {
    pub fn insert(&mut self, point: u32, attributes: Attributes) -> u32 {
        // Keeps the apex of a faceted cone from taking quadratic time. A missed match only costs a vertex.
        const SEARCH_LIMIT: usize = 32;
        if self.newest.len() <= point as usize {
            self.newest.resize(point as usize + 1, None);
        }
        let chain = std::iter::successors(self.newest[point as usize], |&wedge| self.older[wedge as usize]);
        let found = chain.take(SEARCH_LIMIT).find(|&wedge| self.list[wedge as usize].attributes == attributes);
        found.unwrap_or_else(|| {
            let wedge = self.list.len() as u32;
            self.older.push(self.newest[point as usize].replace(wedge));
            self.list.push(Wedge { point, attributes });
            wedge
        })
    }
}
