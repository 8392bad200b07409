//! Sorts one level's clusters into groups of neighbours, and locks the vertices that groups share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use glam::{EulerRot, Mat3, Vec3};
use meshopt::VertexDataAdapter;
use rayon::prelude::*;

use super::cells::{Buckets, Cells};
use super::patch::{LooseCluster, vertices_in};
use super::weld::{Welder, hash};

/// The size that the partitioner aims for. It may go a third over.
const GROUP_CLUSTERS: usize = 16;
/// So few clusters are one group, which has nothing locked.
const LAST_GROUP_CLUSTERS: usize = crate::shaders::GROUP_MAX_CLUSTERS as usize;
/// How many clusters one thread partitions at a time.
const CELL_CLUSTERS: usize = 2048;
/// How many clusters' worth of vertices one thread matches at a time.
const BUCKET_CLUSTERS: usize = 256;

/// Groups `clusters`, in an order that follows space, and sets their `locked` masks.
///
/// Each `merge` neighbouring groups become one, for meshes so tangled that ordinary groups are all border.
pub fn group(clusters: Vec<LooseCluster>, level: u32, merge: usize) -> Vec<Vec<LooseCluster>> {
    let members = if clusters.len() <= LAST_GROUP_CLUSTERS {
        vec![(0..clusters.len() as u32).collect()]
    } else {
        partition(&clusters, level).chunks(merge).map(<[Vec<u32>]>::concat).collect()
    };
    let locks = find_locks(&clusters, &members);
    let mut clusters: Vec<_> = clusters.into_iter().map(Some).collect();
    let mut take = |index: &u32| LooseCluster {
        locked: locks[*index as usize],
        ..clusters[*index as usize].take().expect("each cluster is in one group")
    };
    members.iter().map(|members| members.iter().map(&mut take).collect()).collect()
}

fn partition(clusters: &[LooseCluster], level: u32) -> Vec<Vec<u32>> {
    // No group crosses a cell's wall. Turning the walls at each level frees what they locked at the last.
    let turn = level as f32 + 1.0;
    let axes = Mat3::from_euler(EulerRot::XYZ, 0.7 * turn, 1.1 * turn, 0.5 * turn);
    let center = |index: usize| clusters[index].bounds.truncate();
    let cells = Cells::new(clusters.len(), CELL_CLUSTERS, axes, center);
    let by_cell = Buckets::new(clusters.len(), cells.count(), |index, entries| {
        entries.push((cells.cell_of(center(index)), index as u32));
    });
    (0..cells.count()).into_par_iter().flat_map_iter(|cell| partition_cell(clusters, &by_cell.get(cell))).collect()
}

fn partition_cell(clusters: &[LooseCluster], members: &[u32]) -> Vec<Vec<u32>> {
    if members.is_empty() {
        return Vec::new();
    }
    // Only rims make clusters adjacent. One more vertex gives an island a place.
    let outline = |member: &u32| {
        let cluster = &clusters[*member as usize];
        vertices_in(cluster.rim | 1).map(|vertex| cluster.positions[vertex])
    };
    let counts: Vec<u32> = members.iter().map(|&member| (clusters[member as usize].rim | 1).count_ones()).collect();
    let mut welder = Welder::new(counts.iter().sum::<u32>() as usize);
    let points: Vec<u32> = members.iter().flat_map(outline).map(|position| welder.weld(position)).collect();
    let positions: Vec<Vec3> = welder.points.iter().map(|point| point.as_vec3()).collect();
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
        .expect("a whole number of positions");

    let mut group_of = vec![0; members.len()];
    let count = meshopt::partition_clusters_with_positions(&mut group_of, &points, &counts, &positions, GROUP_CLUSTERS);
    let mut groups = vec![Vec::new(); count];
    members.iter().zip(group_of).for_each(|(&member, group)| groups[group as usize].push(member));
    groups
}

/// For each cluster, a bit for each vertex whose position is in more than one group.
fn find_locks(clusters: &[LooseCluster], groups: &[Vec<u32>]) -> Vec<u128> {
    const SEVERAL: u32 = u32::MAX;
    if groups.len() == 1 {
        return vec![0; clusters.len()];
    }
    let mut group_of = vec![0; clusters.len()];
    for (group, members) in groups.iter().enumerate() {
        members.iter().for_each(|&member| group_of[member as usize] = group as u32);
    }
    let bucket_count = clusters.len().div_ceil(BUCKET_CLUSTERS).next_power_of_two();
    let rims = Buckets::new(clusters.len(), bucket_count, |index, entries| {
        entries.extend(vertices_in(clusters[index].rim).map(|vertex| {
            let position = clusters[index].positions[vertex];
            ((hash(position) >> 40) as u32 & (bucket_count as u32 - 1), (position, index as u32, vertex as u8))
        }));
    });

    let locks: Vec<[AtomicU64; 2]> = clusters.iter().map(|_| Default::default()).collect();
    (0..bucket_count).into_par_iter().for_each(|bucket| {
        let rim = rims.get(bucket);
        let mut welder = Welder::new(rim.len());
        let points: Vec<u32> = rim.iter().map(|&(position, ..)| welder.weld(position)).collect();
        let mut users = vec![None; welder.points.len()];
        for (&point, &(_, cluster, _)) in points.iter().zip(&rim) {
            let (user, group) = (&mut users[point as usize], group_of[cluster as usize]);
            *user = Some(if user.is_none_or(|user| user == group) { group } else { SEVERAL });
        }
        for (&point, &(_, cluster, vertex)) in points.iter().zip(&rim) {
            if users[point as usize] == Some(SEVERAL) {
                locks[cluster as usize][vertex as usize / 64].fetch_or(1 << (vertex % 64), Relaxed);
            }
        }
    });
    locks.into_iter().map(|[low, high]| u128::from(low.into_inner()) | u128::from(high.into_inner()) << 64).collect()
}
