//! One cluster's vertices as the baker has them, and their rounding to the integers that are stored.

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::{ClusterCodes, Deformation};
use crate::Topology;
use crate::shaders::NORMAL_ZERO;

/// A step of a quarter of a texel, in an image 262,144 wide. Dense meshes get that from their small ranges anyway.
const COARSEST_UV_EXPONENT: f32 = -20.0;
/// The same in an image 65,536 wide. A scan's small triangles are many, and each cluster's range is the whole atlas.
const COARSEST_SCATTERED_UV_EXPONENT: f32 = -18.0;
/// A cluster's UVs are scattered if no triangle spans this share of their range.
const SCATTERED_SHARE: f32 = 1.0 / 64.0;

/// Each vertex stream is empty, or has an entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterGeometry {
    pub topology: Topology,
    /// On the mesh's grid.
    pub positions: Vec<IVec3>,
    /// Zero stands for each triangle's own normal.
    pub normals: Vec<Vec3>,
    /// A direction and a sign as in glTF, or zero for none.
    pub tangents: Vec<Vec4>,
    pub colors: Vec<[u8; 4]>,
    /// Must be finite.
    pub uvs: [Vec<Vec2>; 2],
    /// Vertices are numbered in the order in which these first use them.
    pub triangles: Vec<[u8; 3]>,
    /// One for each triangle. Equal slots should lie together.
    pub material_slots: Vec<u16>,
}

impl ClusterGeometry {
    /// Leaves out normals that are all flat, tangents that are all missing and colours that are all white.
    pub fn quantize(&self) -> ClusterCodes {
        self.quantize_at(
            self.uvs.each_ref().map(|uvs| if uvs.is_empty() { 0 } else { uv_exponent(uvs, &self.triangles) }),
        )
    }

    /// The same with the given steps for the UVs.
    pub fn quantize_at(&self, uv_exponents: [i8; 2]) -> ClusterCodes {
        let normals = if self.normals.iter().all(|&normal| normal == Vec3::ZERO) { &[] } else { &self.normals[..] };
        let tangents =
            if self.tangents.iter().all(|&tangent| tangent == Vec4::ZERO) { &[] } else { &self.tangents[..] };
        let colors = if self.colors.iter().all(|&color| color == [255; 4]) { &[] } else { &self.colors[..] };
        let snap_uvs = |set: usize| self.uvs[set].iter().map(|&uv| snap_uv(uv, uv_exponents[set])).collect();
        let ranges = self.material_slots.chunk_by(u16::eq).scan(0, |end, range| {
            *end += range.len() as u16;
            Some([range[0], *end])
        });
        ClusterCodes {
            topology: self.topology,
            triangles: self.triangles.clone(),
            material_ranges: ranges.collect(),
            positions: self.positions.iter().map(IVec3::to_array).collect(),
            normals: normals.iter().copied().map(encode_normal).collect(),
            tangents: tangents.iter().copied().map(encode_tangent).collect(),
            colors: colors.iter().map(|color| color.map(i32::from)).collect(),
            uvs: [0, 1].map(snap_uvs),
            uv_exponents,
            deformation: Deformation::default(),
        }
    }
}

impl From<&ClusterCodes> for ClusterGeometry {
    fn from(codes: &ClusterCodes) -> Self {
        let uvs = |set: usize| {
            let step = 2f32.powi(codes.uv_exponents[set].into());
            codes.uvs[set].iter().map(|&uv| IVec2::from(uv).as_vec2() * step).collect()
        };
        let mut material_slots = Vec::new();
        codes.material_ranges.iter().for_each(|&[slot, end]| material_slots.resize(end.into(), slot));
        Self {
            topology: codes.topology,
            positions: codes.positions.iter().copied().map(IVec3::from).collect(),
            normals: codes.normals.iter().copied().map(decode_normal).collect(),
            tangents: codes.tangents.iter().copied().map(decode_tangent).collect(),
            colors: codes.colors.iter().map(|color| color.map(|channel| channel as u8)).collect(),
            uvs: [0, 1].map(uvs),
            triangles: codes.triangles.clone(),
            material_slots,
        }
    }
}

/// Folds the lower half of the octahedron out into the corners of the square, or back.
fn fold(point: Vec2) -> Vec2 {
    (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point)
}

/// Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors", 2014.
pub fn encode_normal(normal: Vec3) -> [i32; 2] {
    let on_octahedron = normal / normal.abs().element_sum();
    if !on_octahedron.is_finite() {
        return [0, 0];
    }
    let point = if on_octahedron.z < 0.0 { fold(on_octahedron.xy()) } else { on_octahedron.xy() };
    (point * (NORMAL_ZERO - 1) as f32 + NORMAL_ZERO as f32 + 0.5).as_ivec2().to_array()
}

fn decode_normal(code: [i32; 2]) -> Vec3 {
    if code == [0, 0] {
        return Vec3::ZERO;
    }
    let point = (IVec2::from(code).as_vec2() - NORMAL_ZERO as f32) / (NORMAL_ZERO - 1) as f32;
    let z = 1.0 - point.abs().element_sum();
    (if z < 0.0 { fold(point) } else { point }).extend(z).normalize()
}

fn encode_tangent(tangent: Vec4) -> [i32; 3] {
    let [x, y] = encode_normal(tangent.truncate());
    [x, y, (tangent.w < 0.0).into()]
}

fn decode_tangent([x, y, is_negative]: [i32; 3]) -> Vec4 {
    if [x, y] == [0, 0] { Vec4::ZERO } else { decode_normal([x, y]).extend(1.0 - 2.0 * is_negative as f32) }
}

pub fn snap_uv(uv: Vec2, exponent: i8) -> [i32; 2] {
    let scale = f32::from_bits(((f32::MAX_EXP - 1 - i32::from(exponent)) as u32) << (f32::MANTISSA_DIGITS - 1));
    (uv * scale).round().as_ivec2().to_array()
}

/// For all clusters of a mesh whose UVs lie in this range.
#[cfg(feature = "bake")]
pub fn shared_uv_exponent(least: Vec2, greatest: Vec2) -> i8 {
    exponent_for(least, greatest, COARSEST_UV_EXPONENT)
}

fn uv_exponent(uvs: &[Vec2], triangles: &[[u8; 3]]) -> i8 {
    let least = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
    let greatest = uvs.iter().copied().fold(Vec2::MIN, Vec2::max);
    let range = (greatest - least).max_element();
    let is_large = |corners: &[u8; 3]| {
        let [a, b, c] = corners.map(|vertex| uvs[usize::from(vertex)]);
        (a.max(b).max(c) - a.min(b).min(c)).max_element() >= range * SCATTERED_SHARE
    };
    let coarsest = if triangles.iter().any(is_large) { COARSEST_UV_EXPONENT } else { COARSEST_SCATTERED_UV_EXPONENT };
    exponent_for(least, greatest, coarsest)
}

/// The step is 1/4096 of the range or the coarsest allowed, whichever is finer, unless floats are coarser there.
/// It is a power of two, so whole numbers stay exact.
fn exponent_for(least: Vec2, greatest: Vec2, coarsest: f32) -> i8 {
    let wanted = ((greatest - least).max_element().log2().floor() - 12.0).clamp(-30.0, coarsest);
    let finest = least.abs().max(greatest.abs()).max_element().log2().floor() - 21.0;
    wanted.max(finest) as i8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_and_missing_normals_are_exact() {
        for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::ZERO] {
            assert_eq!(decode_normal(encode_normal(normal)), normal);
        }
    }

    #[test]
    fn large_triangles_keep_whole_numbers_and_an_eighth_of_a_texel_of_the_largest_image() {
        let uvs = vec![Vec2::new(1.0, 0.0), Vec2::new(2.0, 1.0), Vec2::new(1.234_567_9, 0.765_432_1)];
        let source = ClusterGeometry {
            positions: vec![IVec3::ZERO, IVec3::X, IVec3::Y],
            uvs: [uvs.clone(), Vec::new()],
            triangles: vec![[0, 1, 2]],
            material_slots: vec![0],
            ..ClusterGeometry::default()
        };
        let [stored, _] = ClusterGeometry::from(&source.quantize()).uvs;
        assert_eq!(stored[..2], uvs[..2]);
        assert!(stored[2].abs_diff_eq(uvs[2], 0.125 / 262_144.0));
    }
}
