//! A page of clusters as `shared/cluster.glsl` reads it: the unit in which geometry reaches the GPU.

use glam::{IVec3, Vec3};

use super::bits::{BitWriter, width_of};
use super::cluster::extremes;
use super::{ClusterCodes, ClusterLod};
use crate::Topology;
use crate::shaders::{
    CLUSTER_WORDS, Cluster, INDEX_BITS, NORMAL_BITS, STREAM_COLORS, STREAM_DEFORMATION, STREAM_MARKS, STREAM_MATERIALS,
    STREAM_NORMALS, STREAM_SMALL_ISLANDS, STREAM_TANGENTS, STREAM_UV0, STREAM_UV1, TANGENT_BITS,
};

const RECORD_WORDS: usize = CLUSTER_WORDS as usize;
const _: () = assert!(size_of::<Cluster>() == RECORD_WORDS * 4);
const UV_EXPONENT_BIAS: i32 = 128;

/// Cluster records, then their data.
#[derive(Clone)]
pub struct Page {
    words: Vec<u32>,
}

impl Page {
    /// `first_id` is the first cluster's index in its mesh.
    pub fn new(clusters: &[(ClusterLod, ClusterCodes)], first_id: u32) -> Self {
        let mut writer = BitWriter::default();
        writer.words.resize(clusters.len() * RECORD_WORDS, 0);
        let small_islands = find_small_islands(clusters);
        for (index, (lod, codes)) in clusters.iter().enumerate() {
            let to_data = (writer.words.len() - index * RECORD_WORDS) as u32;
            let streams = write_data(codes, &mut writer) | if small_islands[index] { STREAM_SMALL_ISLANDS } else { 0 };
            let (grid_min, grid_max) = codes.corners();
            let (vertex_count, triangle_count) = (codes.positions.len() as u32, codes.triangles.len() as u32);
            let material = match &codes.material_ranges[..] {
                &[[slot, _]] => slot.into(),
                ranges => ranges.len() as u32,
            };
            let record = Cluster {
                lod_sphere: lod.sphere,
                grid_min,
                error: lod.error,
                grid_size: (grid_max - grid_min).as_uvec3(),
                counts: vertex_count
                    | triangle_count << 8
                    | streams << 16
                    | u32::from(lod.level).min(127) << crate::shaders::LEVEL_SHIFT,
                data_and_material: to_data | material << 16,
                longest_edge: longest_edge(codes),
                id: first_id.wrapping_add(index as u32),
                source_group: lod.source_group,
            };
            writer.words[index * RECORD_WORDS..][..RECORD_WORDS].copy_from_slice(bytemuck::cast_slice(&[record]));
        }
        let mut words = writer.words;
        words.resize(words.len().next_multiple_of(RECORD_WORDS), 0);
        Self { words }
    }

    /// The bytes that one cluster adds to a page. The page pads their sum to a whole number of records.
    pub fn bytes_for(codes: &ClusterCodes) -> usize {
        let mut writer = BitWriter::default();
        write_data(codes, &mut writer);
        (RECORD_WORDS + writer.words.len()) * 4
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }
}

/// Returns the mask of the optional streams that it wrote.
fn write_data(codes: &ClusterCodes, writer: &mut BitWriter) -> u32 {
    let ClusterCodes { triangles, material_ranges, positions, normals, tangents, colors, uvs, uv_exponents, .. } =
        codes;
    let material_ranges = if material_ranges.len() > 1 { &material_ranges[..] } else { &[] };
    let triangle = |corners: &[u8; 3]| corners.iter().rfold(0, |bits, &index| bits << INDEX_BITS | u32::from(index));
    writer.write_stream(triangles.iter().map(|corners| (triangle(corners), 3 * INDEX_BITS)));
    write_offsets(positions, &ranges_of(positions), writer);
    writer.write_stream(normals.iter().map(|[x, y]| ((x | y << NORMAL_BITS) as u32, 2 * NORMAL_BITS)));
    let tangent = |[x, y, sign]: &[i32; 3]| (x | y << NORMAL_BITS | sign << (2 * NORMAL_BITS)) as u32;
    writer.write_stream(tangents.iter().map(|code| (tangent(code), TANGENT_BITS)));
    writer.words.extend(colors.iter().map(|color| u32::from_le_bytes(color.map(|channel| channel as u8))));
    writer.words.extend(material_ranges.iter().map(|&[slot, end]| u32::from(slot) | u32::from(end) << 16));
    for (uvs, &exponent) in uvs.iter().zip(uv_exponents).filter(|(uvs, _)| !uvs.is_empty()) {
        let ranges @ [(least_u, u_bits), (least_v, v_bits)] = ranges_of(uvs);
        let format = u_bits | v_bits << 8 | ((i32::from(exponent) + UV_EXPONENT_BIAS) as u32) << 16;
        writer.words.extend([least_u as u32, least_v as u32, format]);
        write_offsets(uvs, &ranges, writer);
    }
    let is_deformed = !codes.deformation.is_empty();
    if is_deformed {
        codes.deformation.write_words(*uv_exponents, &mut writer.words);
    }
    let streams = [
        (STREAM_DEFORMATION, is_deformed.into()),
        (STREAM_NORMALS, normals.len()),
        (STREAM_TANGENTS, tangents.len()),
        (STREAM_COLORS, colors.len()),
        (STREAM_MATERIALS, material_ranges.len()),
        (STREAM_UV0, uvs[0].len()),
        (STREAM_UV1, uvs[1].len()),
        (STREAM_MARKS, (codes.topology == Topology::Marks).into()),
    ];
    streams.iter().filter(|(_, length)| *length > 0).map(|(stream, _)| stream).sum()
}

/// A box is no such cluster. But beside one that is, so is a remnant of a few triangles.
fn find_small_islands(clusters: &[(ClusterLod, ClusterCodes)]) -> Vec<bool> {
    const MANY: usize = 8;
    let counts = Vec::from_iter(clusters.iter().map(|(_, codes)| count_islands(codes)));
    let least = if counts.iter().any(|&count| count >= MANY) { 1 } else { MANY };
    counts.into_iter().map(|count| count >= least).collect()
}

/// Zero unless they are small. Vertices with equal UVs count as one, so hard edges do not part an island.
fn count_islands(ClusterCodes { topology, triangles, uvs: [uvs, _], .. }: &ClusterCodes) -> usize {
    // A connected surface has about half as many vertices as triangles.
    if uvs.len() < triangles.len() || *topology == Topology::Marks {
        return 0;
    }
    let mut islands: Vec<u128> = Vec::new();
    let mut sorted = uvs.clone();
    sorted.sort_unstable();
    for corners in triangles {
        let bit = |&vertex: &u8| 1u128 << sorted.partition_point(|uv| *uv < uvs[usize::from(vertex)]);
        let own = corners.iter().map(bit).fold(0, |all, bit| all | bit);
        let joined = islands.extract_if(.., |island| *island & own != 0).fold(own, |all, island| all | island);
        islands.push(joined);
    }
    if 16 * islands.len() >= triangles.len() { islands.len() } else { 0 }
}

/// Each component's least value, and the bits that offsets from it need.
fn ranges_of<const N: usize>(values: &[[i32; N]]) -> [(i32, u32); N] {
    let (least, greatest) = extremes(values);
    std::array::from_fn(|index| (least[index], width_of(greatest[index].abs_diff(least[index]))))
}

fn write_offsets<const N: usize>(values: &[[i32; N]], ranges: &[(i32, u32); N], writer: &mut BitWriter) {
    let offset = |(component, &(least, width)): (&i32, &(i32, u32))| (component.abs_diff(least), width);
    writer.write_stream(values.iter().flat_map(|value| value.iter().zip(ranges).map(offset)));
}

fn longest_edge(codes: &ClusterCodes) -> f32 {
    let longest_squared = |corners: &[u8; 3]| {
        let [a, b, c]: [Vec3; 3] = corners.map(|index| IVec3::from(codes.positions[usize::from(index)]).as_vec3());
        a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a))
    };
    codes.triangles.iter().map(longest_squared).fold(0.0, f32::max).sqrt()
}
