//! A page of clusters: the unit in which geometry reaches the GPU.

use std::sync::Arc;

use super::{ClusterGeometry, EncodedCluster};
use crate::shaders::{CLUSTER_WORDS, Cluster, PAGE_MAX_BYTES};

const RECORD_WORDS: usize = CLUSTER_WORDS as usize;
const _: () = assert!(size_of::<Cluster>() == RECORD_WORDS * 4);

/// Cluster records, then their data, as the shaders read them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// Shared, so that a renderer holds a page until its upload without copying it.
    words: Arc<[u32]>,
}

impl Page {
    /// How many of the leading clusters fit in one page. Any one cluster does.
    pub fn how_many_fit<'a>(clusters: impl IntoIterator<Item = &'a EncodedCluster>) -> usize {
        let mut words = 0;
        let fits = |cluster: &&EncodedCluster| {
            words += RECORD_WORDS + cluster.data.len();
            words * 4 <= PAGE_MAX_BYTES as usize
        };
        clusters.into_iter().take_while(fits).count()
    }

    /// Lays out clusters that fit in one page.
    pub fn new(clusters: &[EncodedCluster]) -> Self {
        debug_assert_eq!(Self::how_many_fit(clusters), clusters.len());
        let length = clusters.iter().map(|cluster| RECORD_WORDS + cluster.data.len()).sum::<usize>();
        let mut words = Vec::with_capacity(length.next_multiple_of(RECORD_WORDS));
        let mut data_start = clusters.len() * RECORD_WORDS;
        for EncodedCluster { record, data } in clusters {
            let data_and_material = record.data_and_material | (data_start - words.len()) as u32;
            words.extend_from_slice(bytemuck::cast_slice(&[Cluster { data_and_material, ..*record }]));
            data_start += data.len();
        }
        words.extend(clusters.iter().flat_map(|cluster| &cluster.data));
        words.resize(length.next_multiple_of(RECORD_WORDS), 0);
        Self { words: words.into() }
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// The first cluster's data follows the last record.
    pub fn cluster_count(&self) -> usize {
        (self.record(0).data_and_material & 0xffff) as usize / RECORD_WORDS
    }

    pub fn record(&self, index: usize) -> Cluster {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&self.words[index * RECORD_WORDS..][..RECORD_WORDS]))
    }

    pub fn decode(&self, index: usize) -> ClusterGeometry {
        let record = self.record(index);
        let data_start = index * RECORD_WORDS + (record.data_and_material & 0xffff) as usize;
        ClusterGeometry::decode(&record, &self.words[data_start..])
    }
}
