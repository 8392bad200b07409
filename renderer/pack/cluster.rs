//! Packs one cluster into bits, and unpacks it as `shared/cluster.glsl` does.

use glam::{IVec2, IVec3, UVec2, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::bits::{BitReader, width_of, write_stream};
use crate::shaders::{
    CLUSTER_MAX_TRIANGLES, CLUSTER_MAX_VERTICES, Cluster, INDEX_BITS, NORMAL_BITS, NORMAL_ZERO, STREAM_COLORS,
    STREAM_MATERIALS, STREAM_NORMALS, STREAM_UV0, STREAM_UV1,
};

const UV_STREAMS: [u32; 2] = [STREAM_UV0, STREAM_UV1];
const UV_EXPONENT_BIAS: i32 = 128;

/// One cluster's geometry, unpacked. Each vertex stream is empty, or has an entry for each position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClusterGeometry {
    /// On the mesh's grid.
    pub positions: Vec<IVec3>,
    /// Zero stands for each triangle's own normal.
    pub normals: Vec<Vec3>,
    pub colors: Vec<[u8; 4]>,
    /// Must be finite.
    pub uvs: [Vec<Vec2>; 2],
    pub triangles: Vec<[u8; 3]>,
    /// One for each triangle, or empty for slot 0. Equal slots should lie together.
    pub material_slots: Vec<u16>,
}

/// A cluster's place in the DAG. See [`Cluster`] for the fields.
#[derive(Clone, Copy, Debug)]
pub struct ClusterLod {
    pub sphere: Vec4,
    pub error: f32,
    pub level: u8,
    pub id: u32,
    pub source_group: u32,
}

/// A cluster that is ready for a page, which fills in where the data lies.
#[derive(Clone, Debug)]
pub struct EncodedCluster {
    pub record: Cluster,
    pub data: Vec<u32>,
}

impl Cluster {
    pub fn vertex_count(&self) -> usize {
        (self.counts & 0xff) as usize
    }

    pub fn triangle_count(&self) -> usize {
        (self.counts >> 8 & 0xff) as usize
    }

    pub fn level(&self) -> u32 {
        self.counts >> 24
    }

    fn has(&self, stream: u32) -> bool {
        self.counts >> 16 & stream != 0
    }
}

impl ClusterGeometry {
    pub fn encode(&self, lod: &ClusterLod) -> EncodedCluster {
        debug_assert!(self.positions.len() <= CLUSTER_MAX_VERTICES as usize);
        debug_assert!(self.triangles.len() <= CLUSTER_MAX_TRIANGLES as usize);
        let grid_min = self.positions.iter().copied().fold(IVec3::MAX, IVec3::min);
        let grid_size = (self.positions.iter().copied().fold(IVec3::MIN, IVec3::max) - grid_min).as_uvec3();
        let widths = grid_size.to_array().map(width_of);

        let mut data = Vec::with_capacity(self.triangles.len() + 2 * self.positions.len());
        let mut streams = 0;
        write_stream(&mut data, self.triangles.as_flattened().iter().map(|&index| (index.into(), INDEX_BITS)));
        let offsets = self.positions.iter().map(|&position| (position - grid_min).as_uvec3().to_array());
        write_stream(&mut data, offsets.flat_map(|offset| offset.into_iter().zip(widths)));
        if self.normals.iter().any(|&normal| normal != Vec3::ZERO) {
            streams |= STREAM_NORMALS;
            write_stream(&mut data, self.normals.iter().map(|&normal| (encode_normal(normal), 2 * NORMAL_BITS)));
        }
        if self.colors.iter().any(|&color| color != [255; 4]) {
            streams |= STREAM_COLORS;
            data.extend(self.colors.iter().copied().map(u32::from_le_bytes));
        }
        let first_slot = self.material_slots.first().copied().unwrap_or(0);
        if self.material_slots.iter().any(|&slot| slot != first_slot) {
            streams |= STREAM_MATERIALS;
            let mut end = 0;
            for range in self.material_slots.chunk_by(u16::eq) {
                end += range.len() as u32;
                data.push(u32::from(range[0]) | end << 16);
            }
        }
        for (uvs, stream) in self.uvs.iter().zip(UV_STREAMS).filter(|(uvs, _)| !uvs.is_empty()) {
            streams |= stream;
            encode_uvs(uvs, &mut data);
        }

        let (vertex_count, triangle_count) = (self.positions.len() as u32, self.triangles.len() as u32);
        let record = Cluster {
            lod_sphere: lod.sphere,
            grid_min,
            error: lod.error,
            grid_size,
            counts: vertex_count | triangle_count << 8 | streams << 16 | u32::from(lod.level) << 24,
            data_and_material: u32::from(first_slot) << 16,
            longest_edge: self.longest_edge(),
            id: lod.id,
            source_group: lod.source_group,
        };
        EncodedCluster { record, data }
    }

    /// Unpacks the cluster whose data starts `words`.
    pub fn decode(record: &Cluster, words: &[u32]) -> Self {
        let mut reader = BitReader::new(words);
        let (vertex_count, triangle_count) = (record.vertex_count(), record.triangle_count());
        let count_with = |stream: u32| if record.has(stream) { vertex_count } else { 0 };
        let widths = record.grid_size.to_array().map(width_of);

        let triangles = reader.stream(triangle_count, |reader| [0; 3].map(|_| reader.read(INDEX_BITS) as u8));
        let positions = reader.stream(vertex_count, |reader| {
            record.grid_min + UVec3::from(widths.map(|width| reader.read(width))).as_ivec3()
        });
        let normals = reader.stream(count_with(STREAM_NORMALS), |reader| decode_normal(reader.read(2 * NORMAL_BITS)));
        let colors = reader.stream(count_with(STREAM_COLORS), |reader| reader.read(32).to_le_bytes());
        let mut material_slots = Vec::new();
        while record.has(STREAM_MATERIALS) && material_slots.len() < triangle_count {
            let (slot, end) = (reader.read(16) as u16, reader.read(16) as usize);
            material_slots.resize(end.max(material_slots.len() + 1), slot);
        }
        material_slots.resize(triangle_count, (record.data_and_material >> 16) as u16);
        let uvs = UV_STREAMS
            .map(|stream| if record.has(stream) { decode_uvs(&mut reader, vertex_count) } else { Vec::new() });
        Self { positions, normals, colors, uvs, triangles, material_slots }
    }

    fn longest_edge(&self) -> f32 {
        let longest_squared = |corners: &[u8; 3]| {
            let [a, b, c] = corners.map(|index| self.positions[usize::from(index)].as_vec3());
            a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a))
        };
        self.triangles.iter().map(longest_squared).fold(0.0, f32::max).sqrt()
    }
}

/// Folds the lower half of the octahedron out into the corners of the square, or back.
fn fold(point: Vec2) -> Vec2 {
    (1.0 - Vec2::new(point.y, point.x).abs()).copysign(point)
}

/// Cigolle et al., "A Survey of Efficient Representations for Independent Unit Vectors", 2014.
fn encode_normal(normal: Vec3) -> u32 {
    let on_octahedron = normal / normal.abs().element_sum();
    if !on_octahedron.is_finite() {
        return 0;
    }
    let point = if on_octahedron.z < 0.0 { fold(on_octahedron.xy()) } else { on_octahedron.xy() };
    let code = (point * (NORMAL_ZERO - 1) as f32 + NORMAL_ZERO as f32 + 0.5).as_uvec2();
    code.x | code.y << NORMAL_BITS
}

fn decode_normal(code: u32) -> Vec3 {
    if code == 0 {
        return Vec3::ZERO;
    }
    let code = UVec2::new(code & ((1 << NORMAL_BITS) - 1), code >> NORMAL_BITS);
    let point = (code.as_vec2() - NORMAL_ZERO as f32) / (NORMAL_ZERO - 1) as f32;
    let z = 1.0 - point.abs().element_sum();
    (if z < 0.0 { fold(point) } else { point }).extend(z).normalize()
}

/// The step is 1/4096 of the cluster's range or 1/65,536, whichever is finer, unless floats are coarser there.
fn encode_uvs(uvs: &[Vec2], data: &mut Vec<u32>) {
    let least = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
    let greatest = uvs.iter().copied().fold(Vec2::MIN, Vec2::max);
    let wanted = ((greatest - least).max_element().log2().floor() - 12.0).clamp(-30.0, -16.0);
    let finest = least.abs().max(greatest.abs()).max_element().log2().floor() - 21.0;
    let exponent = wanted.max(finest) as i32;
    let snap = |uv: Vec2| (uv * 2f32.powi(-exponent)).round().as_ivec2();

    let least = snap(least);
    let widths = (snap(greatest) - least).as_uvec2().to_array().map(width_of);
    data.extend([
        least.x as u32,
        least.y as u32,
        widths[0] | widths[1] << 8 | ((exponent + UV_EXPONENT_BIAS) as u32) << 16,
    ]);
    write_stream(data, uvs.iter().flat_map(|&uv| (snap(uv) - least).as_uvec2().to_array().into_iter().zip(widths)));
}

fn decode_uvs(reader: &mut BitReader, count: usize) -> Vec<Vec2> {
    let least = IVec2::new(reader.read(32) as i32, reader.read(32) as i32);
    let widths = [reader.read(8), reader.read(8)];
    let step = 2f32.powi(reader.read(16) as i32 - UV_EXPONENT_BIAS);
    reader.stream(count, |reader| {
        (least + UVec2::from(widths.map(|width| reader.read(width))).as_ivec2()).as_vec2() * step
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_cluster_survives_packing(
            vertices in prop::collection::vec((any::<[i32; 3]>(), [-1f32..1.0, -1f32..1.0, -1f32..1.0], any::<[u8; 4]>(), [-3f32..3.0, -3f32..3.0]), 3..=128),
            faces in prop::collection::vec((any::<[u8; 3]>(), 0u16..3), 1..=128),
            shifts in [8..32, 8..32, 8..32],
        ) {
            let source = ClusterGeometry {
                positions: vertices.iter().map(|vertex| IVec3::from(vertex.0) >> IVec3::from(shifts)).collect(),
                normals: vertices.iter().map(|vertex| Vec3::from(vertex.1).normalize()).collect(),
                colors: vertices.iter().map(|vertex| vertex.2).collect(),
                uvs: [1.0, 1e-3].map(|scale| vertices.iter().map(|vertex| Vec2::from(vertex.3) * scale).collect()),
                triangles: faces.iter().map(|face| face.0.map(|index| index % vertices.len() as u8)).collect(),
                material_slots: faces.iter().map(|face| face.1).collect(),
            };
            let encoded = source.encode(&ClusterLod { sphere: Vec4::ZERO, error: 0.0, level: 0, id: 0, source_group: 0 });
            let decoded = ClusterGeometry::decode(&encoded.record, &encoded.data);

            prop_assert_eq!(&decoded.positions, &source.positions);
            prop_assert_eq!(&decoded.triangles, &source.triangles);
            prop_assert_eq!(&decoded.colors, &source.colors);
            prop_assert_eq!(&decoded.material_slots, &source.material_slots);
            for index in 0..vertices.len() {
                prop_assert!(decoded.normals[index].distance(source.normals[index]) < 0.25f32.to_radians());
                prop_assert!(decoded.uvs[0][index].abs_diff_eq(source.uvs[0][index], 0.5 / 65536.0));
                prop_assert!(decoded.uvs[1][index].abs_diff_eq(source.uvs[1][index], 0.5 * 6e-3 / 4096.0));
            }
        }
    }

    #[test]
    fn axes_and_missing_normals_are_exact() {
        for normal in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z, Vec3::ZERO] {
            assert_eq!(decode_normal(encode_normal(normal)), normal);
        }
    }
}
