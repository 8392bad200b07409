//! A cluster between two steps of the DAG's loop. Only what grouping needs stays in memory.

use std::borrow::Cow;

use glam::{IVec3, Vec4};

use super::patch::{Attributes, LooseCluster, Origin, Streams};
use crate::Result;
use crate::pack::Seams;
use crate::scratch::{Parcel, Scratch};

/// A [`LooseCluster`] whose vertices and triangles are in the scratch.
pub struct ShelvedCluster {
    /// The positions, then the attributes that the mesh has, then the triangles, then any seams or regions.
    parcel: Parcel<u32>,
    vertex_count: u8,
    pub triangle_count: u8,
    /// The words that its anchors, its edges and its stand-ins take.
    seam_words: [u16; 3],
    pub rim: u128,
    /// A bit for each vertex whose position a cluster of another group has too.
    pub locked: u128,
    pub bounds: Vec4,
    pub origin: Origin,
}

const ATTRIBUTE_WORDS: usize = size_of::<Attributes>() / 4;

/// The words of [`Attributes`] that hold something.
fn used_words(streams: Streams) -> Vec<usize> {
    let Streams { colors, uvs: [first, second], tangents, bindings, .. } = streams;
    let is_used: [_; ATTRIBUTE_WORDS] = [true, true, colors, first, first, second, second, tangents, bindings];
    (0..is_used.len()).filter(|&word| is_used[word]).collect()
}

impl ShelvedCluster {
    /// A cluster of the source, whose LOD sphere is its own.
    pub fn of_source(cluster: LooseCluster, streams: Streams, scratch: &Scratch) -> Result<Self> {
        let origin = Origin { lod_sphere: cluster.bounds, ..Origin::SOURCE };
        Self::new(LooseCluster { origin, ..cluster }, streams, scratch)
    }

    pub fn new(cluster: LooseCluster, streams: Streams, scratch: &Scratch) -> Result<Self> {
        let LooseCluster { positions, attributes, regions, seams, triangles, rim, locked, bounds, origin } = cluster;
        let used = used_words(streams);
        let triangles_start = positions.len() * (3 + used.len());
        let length = triangles_start + (3 * triangles.len()).div_ceil(4);
        let regions: &[u32] = bytemuck::cast_slice(&regions);
        let seams: [&[u8]; 3] = [
            bytemuck::cast_slice(&seams.anchors),
            bytemuck::cast_slice(&seams.edges),
            bytemuck::cast_slice(&seams.stand_ins),
        ];
        let seam_words = seams.map(|bytes| (bytes.len() / 4) as u16);
        let mut words = Vec::with_capacity(length + usize::from(seam_words.iter().sum::<u16>()) + regions.len());
        words.extend_from_slice(bytemuck::cast_slice(&positions));
        for vertex in bytemuck::cast_slice::<Attributes, [u32; ATTRIBUTE_WORDS]>(&attributes) {
            words.extend(used.iter().map(|&word| vertex[word]));
        }
        words.resize(length, 0);
        bytemuck::cast_slice_mut(&mut words[triangles_start..])[..3 * triangles.len()]
            .copy_from_slice(triangles.as_flattened());
        words.extend(seams.iter().flat_map(|bytes| bytes.as_chunks().0).map(|&word| u32::from_ne_bytes(word)));
        words.extend_from_slice(regions);
        let (vertex_count, triangle_count) = (positions.len() as u8, triangles.len() as u8);
        Ok(Self { parcel: scratch.keep(words)?, vertex_count, triangle_count, seam_words, rim, locked, bounds, origin })
    }

    /// The vertices' positions, three words each.
    pub fn position_words(&self) -> Result<Cow<'_, [u32]>> {
        self.parcel.read(0..3 * usize::from(self.vertex_count))
    }

    pub fn load(&self, streams: Streams) -> Result<LooseCluster> {
        let (words, used) = (self.parcel.read(0..self.parcel.len())?, used_words(streams));
        let (positions, rest) = words.split_at(3 * usize::from(self.vertex_count));
        let (attributes, rest) = rest.split_at(used.len() * usize::from(self.vertex_count));
        let (triangles, rest) = rest.split_at((3 * usize::from(self.triangle_count)).div_ceil(4));
        let (anchors, rest) = rest.split_at(self.seam_words[0].into());
        let (edges, rest) = rest.split_at(self.seam_words[1].into());
        let (stand_ins, regions) = rest.split_at(self.seam_words[2].into());
        let widen = |stored: &[u32]| {
            let mut all = [0u32; ATTRIBUTE_WORDS];
            used.iter().zip(stored).for_each(|(&word, &value)| all[word] = value);
            bytemuck::cast(all)
        };
        Ok(LooseCluster {
            positions: bytemuck::cast_slice::<u32, IVec3>(positions).to_vec(),
            attributes: attributes.chunks_exact(used.len()).map(widen).collect(),
            regions: bytemuck::cast_slice(regions).to_vec(),
            seams: Seams {
                anchors: bytemuck::cast_slice(anchors).to_vec(),
                edges: bytemuck::cast_slice(edges).to_vec(),
                stand_ins: bytemuck::cast_slice(stand_ins).to_vec(),
            },
            triangles: bytemuck::cast_slice::<u32, u8>(triangles).as_chunks().0[..self.triangle_count.into()].to_vec(),
            rim: self.rim,
            locked: self.locked,
            bounds: self.bounds,
            origin: self.origin,
        })
    }
}
