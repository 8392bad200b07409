//! One cluster as integers. Both its form on disk and its form on the GPU hold exactly these.

use glam::{IVec3, Vec4};

use super::Deformation;
use crate::Topology;
use crate::shaders::NO_GROUP;

/// Each vertex stream is empty, or has an entry for each position. `geometry_records.glsl` says what they mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterCodes {
    pub topology: Topology,
    /// Vertices are numbered in the order in which these first use them.
    pub triangles: Vec<[u8; 3]>,
    /// Each run of triangles with one material: its slot, and where it ends. There is at least one.
    pub material_ranges: Vec<[u16; 2]>,
    pub positions: Vec<[i32; 3]>,
    pub normals: Vec<[i32; 2]>,
    /// A direction coded like a normal, and 1 for a negative sign.
    pub tangents: Vec<[i32; 3]>,
    pub colors: Vec<[i32; 4]>,
    pub uvs: [Vec<[i32; 2]>; 2],
    /// A coordinate is its integer times 2 to this power.
    pub uv_exponents: [i8; 2],
    pub deformation: Deformation,
}

/// A cluster's place in the DAG. See [`Cluster`](crate::shaders::Cluster) for the fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClusterLod {
    pub sphere: Vec4,
    pub error: f32,
    pub source_group: u32,
    pub level: u8,
}

impl ClusterLod {
    /// Of a cluster that nothing finer replaces.
    pub const FINEST: Self = Self { sphere: Vec4::ZERO, error: 0.0, source_group: NO_GROUP, level: 0 };
}

impl ClusterCodes {
    /// Its stand-ins' slots count too.
    pub fn highest_slot(&self) -> u32 {
        let of_stand_ins = self.deformation.seams.stand_ins.iter().map(|stand_in| stand_in.slot);
        self.material_ranges.iter().map(|&[slot, _]| slot.into()).chain(of_stand_ins).fold(0, u32::max)
    }

    /// The lowest and the highest corner of its box.
    pub fn corners(&self) -> (IVec3, IVec3) {
        let (least, greatest) = extremes(&self.positions);
        (least.into(), greatest.into())
    }
}

/// The least and the greatest value of each component.
pub fn extremes<const N: usize>(values: &[[i32; N]]) -> ([i32; N], [i32; N]) {
    let (mut least, mut greatest) = ([i32::MAX; N], [i32::MIN; N]);
    for value in values {
        for index in 0..N {
            least[index] = least[index].min(value[index]);
            greatest[index] = greatest[index].max(value[index]);
        }
    }
    (least, greatest)
}
