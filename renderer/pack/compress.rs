//! A page's form on disk, which takes about half the bytes of its form on the GPU and loses nothing.
//!
//! Most triangles are coded as an edge of an earlier one and a third vertex. A new vertex is then predicted from
//! that earlier triangle, and only the miss is stored (Touma and Gotsman, "Triangle mesh compression", 1998).
//! The reader takes nothing on trust: whatever it returns is safe to give to a shader.

use std::ops::RangeInclusive;

use glam::{IVec3, Vec4};

use super::bits::{BitReader, BitWriter, width_of};
use super::tables::PageEntry;
use super::{Checked, ClusterCodes, ClusterLod, Deformation, Page};
use crate::Topology;
use crate::shaders::{CLUSTER_MAX_TRIANGLES, Cluster, INDEX_BITS, NORMAL_BITS};

/// The Exp-Golomb orders of how far back an edge is, and a vertex.
const EDGE_ORDER: u32 = 2;
const VERTEX_ORDER: u32 = 2;
const ORDER_BITS: u32 = 5;
/// The flags in a cluster's first byte.
const NEW_LOD: u8 = 1;
const HAS_TANGENTS: u8 = 2;
const HAS_MARKS: u8 = 4;
const HAS_DEFORMATION: u8 = 8;
/// Of positions and UVs. Integers in it are exact as floats.
pub const COORDINATES: RangeInclusive<i32> = -(1 << 23)..=1 << 23;

/// A compressed cluster, and what its page and its hierarchy need to know of it.
pub struct StoredCluster {
    pub lod: ClusterLod,
    pub corners: (IVec3, IVec3),
    /// Marks count too.
    pub triangles: u32,
    #[cfg(feature = "bake")]
    pub points: u32,
    pub highest_slot: u32,
    flags: u8,
    pub memory_bytes: usize,
    bytes: Vec<u8>,
}

/// A page that is being filled.
#[derive(Default)]
pub struct StoredPage {
    pub bytes: Vec<u8>,
    pub cluster_count: u32,
    memory_bytes: usize,
    last_lod: Option<ClusterLod>,
}

impl StoredCluster {
    pub fn new(lod: ClusterLod, codes: &ClusterCodes) -> Self {
        let has_marks = codes.topology == Topology::Marks;
        Self {
            lod,
            corners: codes.corners(),
            triangles: codes.triangles.len() as u32,
            #[cfg(feature = "bake")]
            points: codes.triangles.iter().filter(|[a, b, _]| has_marks && a == b).count() as u32,
            highest_slot: codes.highest_slot(),
            flags: u8::from(!codes.tangents.is_empty()) * HAS_TANGENTS
                + u8::from(has_marks) * HAS_MARKS
                + u8::from(!codes.deformation.is_empty()) * HAS_DEFORMATION,
            memory_bytes: Page::bytes_for(codes),
            bytes: write_cluster(codes),
        }
    }
}

impl StoredPage {
    #[cfg(feature = "bake")]
    pub fn has_room_for(&self, cluster: &StoredCluster) -> bool {
        self.memory_bytes + cluster.memory_bytes <= crate::shaders::PAGE_MAX_BYTES as usize
    }

    pub fn push(&mut self, cluster: &StoredCluster) {
        let is_new_lod = self.last_lod.replace(cluster.lod) != Some(cluster.lod);
        self.bytes.push(u8::from(is_new_lod) * NEW_LOD + cluster.flags);
        if is_new_lod {
            let ClusterLod { sphere, error, source_group, level } = cluster.lod;
            self.bytes
                .extend([bytemuck::bytes_of(&sphere), &error.to_le_bytes(), &source_group.to_le_bytes()].concat());
            self.bytes.push(level);
        }
        self.bytes.extend(&cluster.bytes);
        self.memory_bytes += cluster.memory_bytes;
        self.cluster_count += 1;
    }

    pub fn entry(&self) -> PageEntry {
        PageEntry {
            stored_bytes: self.bytes.len() as u32,
            checksum: crc32fast::hash(&self.bytes),
            memory_bytes: self.memory_bytes.next_multiple_of(size_of::<Cluster>()) as u32,
            cluster_count: self.cluster_count,
        }
    }
}

pub fn read_page(bytes: &[u8], cluster_count: u32) -> Checked<Vec<(ClusterLod, ClusterCodes)>> {
    let (mut reader, mut lod) = (BitReader::new(bytes), ClusterLod::FINEST);
    let read = |index: u32| {
        let flags = reader.read(8) as u8;
        if flags & NEW_LOD != 0 {
            let [x, y, z, radius, error] = [0; 5].map(|_| f32::from_bits(reader.read(32)));
            let (source_group, level) = (reader.read(32), reader.read(8) as u8);
            lod = ClusterLod { sphere: Vec4::new(x, y, z, radius), error, source_group, level };
        }
        let codes = read_cluster(&mut reader, flags).filter(|_| reader.finish_byte().is_some());
        codes.map(|codes| (lod, codes)).ok_or_else(|| format!("cluster {index} is not well formed"))
    };
    (0..cluster_count).map(read).collect()
}

/// What the writer and the reader both know of the triangles so far.
struct Front {
    /// Edges as a neighbour would run along them, each with the vertex across from it. The newest is last.
    edges: Vec<[u8; 3]>,
    /// For each vertex so far, the edge and the vertex across that predict it.
    predictors: Vec<[u8; 3]>,
}

impl Front {
    fn new() -> Self {
        let most = CLUSTER_MAX_TRIANGLES as usize;
        Self { edges: Vec::with_capacity(2 * most), predictors: Vec::with_capacity(most) }
    }

    /// A triangle that continues an edge: `third` is its other vertex.
    fn continue_edge(&mut self, edge: usize, third: u8) -> [u8; 3] {
        let predictor @ [a, b, _] = self.edges.remove(edge);
        if usize::from(third) == self.predictors.len() {
            self.predictors.push(predictor);
        }
        self.edges.extend([[third, b, a], [a, third, b]]);
        [a, b, third]
    }

    /// A triangle that continues none.
    fn start(&mut self, triangle @ [a, b, c]: [u8; 3]) {
        self.predict_from_known(triangle);
        self.edges.extend([[b, a, c], [c, b, a], [a, c, b]]);
    }

    /// The new ones among these vertices are predicted to lie on one that is known.
    fn predict_from_known(&mut self, [a, b, c]: [u8; 3]) {
        for vertex in self.predictors.len() as u8..=a.max(b).max(c) {
            self.predictors.push([a.min(b).min(c).min(vertex.saturating_sub(1)); 3]);
        }
    }
}

fn write_cluster(codes: &ClusterCodes) -> Vec<u8> {
    let mut writer = BitWriter::default();
    writer.write(codes.triangles.len() as u32 - 1, INDEX_BITS);
    let mut start = 0;
    for &[slot, end] in &codes.material_ranges {
        writer.write_golomb(slot.into(), 0);
        writer.write((end - std::mem::replace(&mut start, end) - 1).into(), INDEX_BITS);
    }

    let (mut front, mut next_vertex) = (Front::new(), 0);
    let mut write_vertex = |writer: &mut BitWriter, vertex: u8| {
        writer.write((vertex == next_vertex).into(), 1);
        match next_vertex.checked_sub(vertex).expect("vertices are numbered by first use") {
            0 => next_vertex += 1,
            back => writer.write_golomb(u32::from(back) - 1, VERTEX_ORDER),
        }
    };
    for &triangle @ [a, b, c] in &codes.triangles {
        if codes.topology == Topology::Marks {
            writer.write((a != b).into(), 1);
            triangle[..1 + usize::from(a != b)].iter().for_each(|&vertex| write_vertex(&mut writer, vertex));
            front.predict_from_known(triangle);
            continue;
        }
        let turn_to = |&[from, to, _]: &[u8; 3]| [[a, b], [b, c], [c, a]].iter().position(|edge| *edge == [from, to]);
        match front.edges.iter().enumerate().rev().find_map(|(edge, ends)| Some((edge, turn_to(ends)?))) {
            Some((edge, turn)) => {
                writer.write_golomb((front.edges.len() - edge) as u32, EDGE_ORDER);
                writer.write(turn as u32, 2);
                write_vertex(&mut writer, triangle[(turn + 2) % 3]);
                front.continue_edge(edge, triangle[(turn + 2) % 3]);
            }
            None => {
                writer.write_golomb(0, EDGE_ORDER);
                triangle.into_iter().for_each(|vertex| write_vertex(&mut writer, vertex));
                front.start(triangle);
            }
        }
    }
    debug_assert_eq!(front.predictors.len(), codes.positions.len());

    write_values(&mut writer, &codes.positions, &front.predictors, across);
    write_values(&mut writer, &codes.normals, &front.predictors, between);
    write_values(&mut writer, &codes.colors, &front.predictors, between);
    for (uvs, exponent) in codes.uvs.iter().zip(codes.uv_exponents) {
        write_values(&mut writer, uvs, &front.predictors, across);
        writer.write((exponent as u8).into(), if uvs.is_empty() { 0 } else { 8 });
    }
    if !codes.tangents.is_empty() {
        write_values(&mut writer, &codes.tangents, &front.predictors, between);
    }
    if !codes.deformation.is_empty() {
        codes.deformation.write(&mut writer, &front.predictors);
    }
    writer.into_bytes()
}

fn read_cluster(reader: &mut BitReader, flags: u8) -> Option<ClusterCodes> {
    let topology = if flags & HAS_MARKS != 0 { Topology::Marks } else { Topology::Triangles };
    let triangle_count = reader.read(INDEX_BITS) as u16 + 1;
    let mut codes =
        ClusterCodes { topology, triangles: Vec::with_capacity(triangle_count.into()), ..ClusterCodes::default() };
    let mut end = 0;
    while end < triangle_count {
        let slot = reader.read_golomb(0).try_into().ok()?;
        end += reader.read(INDEX_BITS) as u16 + 1;
        codes.material_ranges.push([slot, end.min(triangle_count)]);
    }

    let (mut front, mut next_vertex) = (Front::new(), 0u32);
    let mut read_vertex = |reader: &mut BitReader| {
        let back = if reader.read(1) == 1 { 0 } else { reader.read_golomb(VERTEX_ORDER) + 1 };
        let vertex = next_vertex.checked_sub(back).filter(|vertex| vertex >> INDEX_BITS == 0)?;
        next_vertex += u32::from(back == 0);
        Some(vertex as u8)
    };
    for _ in 0..triangle_count {
        if topology == Topology::Marks {
            let (is_line, start) = (reader.read(1) == 1, read_vertex(reader)?);
            let end = if is_line { read_vertex(reader)? } else { start };
            front.predict_from_known([start, end, end]);
            codes.triangles.push([start, end, end]);
            continue;
        }
        codes.triangles.push(match reader.read_golomb(EDGE_ORDER) as usize {
            0 => {
                let triangle = [read_vertex(reader)?, read_vertex(reader)?, read_vertex(reader)?];
                front.start(triangle);
                triangle
            }
            back => {
                let turn = reader.read(2) as usize;
                let [a, b, c] = front.continue_edge(front.edges.len().checked_sub(back)?, read_vertex(reader)?);
                *[[a, b, c], [c, a, b], [b, c, a]].get(turn)?
            }
        });
    }

    codes.positions = read_values(reader, &front.predictors, across, COORDINATES).filter(|all| !all.is_empty())?;
    codes.normals = read_values(reader, &front.predictors, between, 0..=(1 << NORMAL_BITS) - 1)?;
    codes.colors = read_values(reader, &front.predictors, between, 0..=255)?;
    for (uvs, exponent) in codes.uvs.iter_mut().zip(&mut codes.uv_exponents) {
        *uvs = read_values(reader, &front.predictors, across, COORDINATES)?;
        *exponent = reader.read(if uvs.is_empty() { 0 } else { 8 }) as i8;
    }
    if flags & HAS_TANGENTS != 0 {
        codes.tangents = read_values(reader, &front.predictors, between, 0..=(1 << NORMAL_BITS) - 1)?;
    }
    if flags & HAS_DEFORMATION != 0 {
        codes.deformation = Deformation::read(reader, &front.predictors, codes.triangles.len())?;
    }
    codes.tangents.iter().all(|&[_, _, sign]| sign <= 1).then_some(codes)
}

/// Completes the parallelogram, which suits what varies linearly.
pub fn across([a, b, opposite]: [i32; 3]) -> i32 {
    a + b - opposite
}

/// The middle of the edge, which suits what is noisy.
fn between([a, b, _]: [i32; 3]) -> i32 {
    (a + b) >> 1
}

/// `known` holds the vertices before the one that is predicted.
#[inline]
fn predict<const N: usize>(known: &[[i32; N]], predictor: [u8; 3], rule: impl Fn([i32; 3]) -> i32) -> [i32; N] {
    let [a, b, c] = predictor.map(|vertex| known.get(usize::from(vertex)).copied().unwrap_or([0; N]));
    std::array::from_fn(|index| rule([a[index], b[index], c[index]]))
}

pub fn write_values<const N: usize>(
    writer: &mut BitWriter,
    values: &[[i32; N]],
    predictors: &[[u8; 3]],
    rule: impl Fn([i32; 3]) -> i32,
) {
    writer.write((!values.is_empty()).into(), 1);
    if values.is_empty() {
        return;
    }
    let miss = |vertex: usize| -> [u32; N] {
        let predicted = predict(&values[..vertex], predictors[vertex], &rule);
        // 0, -1, 1, -2 and so on become 0, 1, 2, 3.
        std::array::from_fn(|index| values[vertex][index] - predicted[index]).map(|by: i32| (by << 1 ^ by >> 31) as u32)
    };
    let misses: Vec<[u32; N]> = (0..values.len()).map(miss).collect();
    let orders: [u32; N] = std::array::from_fn(|index| best_order(misses.iter().map(|miss| miss[index])));
    orders.into_iter().for_each(|order| writer.write(order, ORDER_BITS));
    misses.iter().flat_map(|miss| miss.iter().zip(orders)).for_each(|(&miss, order)| writer.write_golomb(miss, order));
}

/// The best order lies just below the values' mean width.
fn best_order(values: impl ExactSizeIterator<Item = u32> + Clone) -> u32 {
    let mean_width = values.clone().map(width_of).sum::<u32>() / values.len() as u32;
    let bits = |order: &u32| values.clone().map(|value| 2 * (value + (1 << order)).ilog2() - order).sum::<u32>();
    (mean_width.saturating_sub(1)..=mean_width + 1).min_by_key(bits).unwrap_or(0)
}

pub fn read_values<const N: usize>(
    reader: &mut BitReader,
    predictors: &[[u8; 3]],
    rule: impl Fn([i32; 3]) -> i32,
    allowed: RangeInclusive<i32>,
) -> Option<Vec<[i32; N]>> {
    if reader.read(1) == 0 {
        return Some(Vec::new());
    }
    let orders = [0; N].map(|_| reader.read(ORDER_BITS));
    let mut values = Vec::with_capacity(predictors.len());
    for &predictor in predictors {
        let mut value = predict(&values, predictor, &rule);
        for (component, order) in value.iter_mut().zip(orders) {
            let miss = reader.read_golomb(order);
            *component = component.wrapping_add((miss >> 1) as i32 ^ -((miss & 1) as i32));
            allowed.contains(component).then_some(())?;
        }
        values.push(value);
    }
    Some(values)
}
