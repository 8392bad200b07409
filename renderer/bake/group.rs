//! Sorts one level's clusters into groups of neighbours, and locks the vertices that groups share.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytemuck::{Pod, Zeroable};
use glam::{EulerRot, IVec3, Mat3, Vec3};
use meshopt::VertexDataAdapter;
use rayon::prelude::*;

use super::cells::{Buckets, Cells};
use super::patch::vertices_in;
use super::shelf::ShelvedCluster;
use super::weld::{Welder, hash};
use crate::Result;
use crate::scratch::Scratch;

/// The size that the partitioner aims for. It may go a third over.
const GROUP_CLUSTERS: usize = 16;
/// So few clusters are one group, which has nothing locked.
const LAST_GROUP_CLUSTERS: usize = crate::shaders::GROUP_MAX_CLUSTERS as usize;
/// How many clusters one thread partitions at a time.
const CELL_CLUSTERS: usize = 2048;
/// How many clusters' worth of vertices one thread matches at a time.
const BUCKET_CLUSTERS: usize = 256;

/// Returns each group's indices into `clusters`, and sets their `locked` masks.
///
/// Each `merge` neighbouring groups become one, for meshes so tangled that ordinary groups are all border.
pub fn group(clusters: &mut [ShelvedCluster], level: u32, merge: usize, scratch: &Scratch) -> Result<Vec<Vec<u32>>> {
    let members = if clusters.len() <= LAST_GROUP_CLUSTERS {
        vec![(0..clusters.len() as u32).collect()]
    } else {
        partition(clusters, level, scratch)?.chunks(merge).map(<[Vec<u32>]>::concat).collect()
    };
    let locks = find_locks(clusters, &members, scratch)?;
    clusters.iter_mut().zip(locks).for_each(|(cluster, locked)| cluster.locked = locked);
    Ok(members)
}

fn partition(clusters: &[ShelvedCluster], level: u32, scratch: &Scratch) -> Result<Vec<Vec<u32>>> {
    // No group crosses a cell's wall. Turning the walls at each level frees what they locked at the last.
    let turn = level as f32 + 1.0;
    let axes = Mat3::from_euler(EulerRot::XYZ, 0.7 * turn, 1.1 * turn, 0.5 * turn);
    let center = |index: usize| clusters[index].bounds.truncate();
    let locate = |indices: &[u32]| Ok(indices.iter().map(|&index| center(index as usize)).collect());
    let cells = Cells::new(clusters.len(), CELL_CLUSTERS, axes, locate)?;
    let by_cell = Buckets::new(clusters.len(), cells.count(), scratch, |indices, entries| {
        entries.extend(indices.map(|index| (cells.cell_of(center(index)), index as u32)));
        Ok(())
    })?;
    let groups = (0..cells.count()).into_par_iter().map(|cell| partition_cell(clusters, &by_cell.get(cell)?));
    Ok(groups.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn partition_cell(clusters: &[ShelvedCluster], members: &[u32]) -> Result<Vec<Vec<u32>>> {
    if members.is_empty() {
        return Ok(Vec::new());
    }
    // Only rims make clusters adjacent. One more vertex gives an island a place.
    let counts: Vec<u32> = members.iter().map(|&member| (clusters[member as usize].rim | 1).count_ones()).collect();
    let mut welder = Welder::new(counts.iter().sum::<u32>() as usize);
    let mut points = Vec::new();
    for cluster in members.iter().map(|&member| &clusters[member as usize]) {
        let words = cluster.position_words()?;
        points.extend(vertices_in(cluster.rim | 1).map(|vertex| welder.weld(bytemuck::cast_slice(&words)[vertex])));
    }
    let positions: Vec<Vec3> = welder.points.iter().map(|point| point.as_vec3()).collect();
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3>(), 0)
        .expect("a whole number of positions");

    let mut group_of = vec![0; members.len()];
    let count = meshopt::partition_clusters_with_positions(&mut group_of, &points, &counts, &positions, GROUP_CLUSTERS);
    let mut groups = vec![Vec::new(); count];
    members.iter().zip(group_of).for_each(|(&member, group)| groups[group as usize].push(member));
    Ok(groups)
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct RimVertex {
    position: IVec3,
    cluster: u32,
    vertex: u32,
}

/// For each cluster, a bit for each vertex whose position is in more than one group.
fn find_locks(clusters: &[ShelvedCluster], groups: &[Vec<u32>], scratch: &Scratch) -> Result<Vec<u128>> {
    const SEVERAL: u32 = u32::MAX;
    if groups.len() == 1 {
        return Ok(vec![0; clusters.len()]);
    }
    let mut group_of = vec![0; clusters.len()];
    for (group, members) in groups.iter().enumerate() {
        members.iter().for_each(|&member| group_of[member as usize] = group as u32);
    }
    let bucket_count = clusters.len().div_ceil(BUCKET_CLUSTERS).next_power_of_two();
    let rims = Buckets::new(clusters.len(), bucket_count, scratch, |indices, entries| {
        for index in indices {
            let words = clusters[index].position_words()?;
            entries.extend(vertices_in(clusters[index].rim).map(|vertex| {
                let position = bytemuck::cast_slice(&words)[vertex];
                let bucket = (hash(position) >> 40) as u32 & (bucket_count as u32 - 1);
                (bucket, RimVertex { position, cluster: index as u32, vertex: vertex as u32 })
            }));
        }
        Ok(())
    })?;

    let locks: Vec<[AtomicU64; 2]> = clusters.iter().map(|_| Default::default()).collect();
    (0..bucket_count).into_par_iter().try_for_each(|bucket| -> Result<()> {
        let rim = rims.get(bucket)?;
        let mut welder = Welder::new(rim.len());
        let points: Vec<u32> = rim.iter().map(|vertex| welder.weld(vertex.position)).collect();
        let mut users = vec![None; welder.points.len()];
        for (&point, &RimVertex { cluster, .. }) in points.iter().zip(&rim) {
            let (user, group) = (&mut users[point as usize], group_of[cluster as usize]);
            *user = Some(if user.is_none_or(|user| user == group) { group } else { SEVERAL });
        }
        for (&point, &RimVertex { cluster, vertex, .. }) in points.iter().zip(&rim) {
            if users[point as usize] == Some(SEVERAL) {
                locks[cluster as usize][vertex as usize / 64].fetch_or(1 << (vertex % 64), Relaxed);
            }
        }
        Ok(())
    })?;
    Ok(locks
        .into_iter()
        .map(|[low, high]| u128::from(low.into_inner()) | u128::from(high.into_inner()) << 64)
        .collect())
}
