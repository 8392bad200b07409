//! Makes a mesh without its finest detail, by leaving out what lies below a cut of its DAG.

use std::collections::HashMap;

use rayon::prelude::*;

use super::layout::{Group, Layout, PageSink};
use super::rig::Lists;
use crate::Result;
use crate::pack::{BakedMesh, ClusterCodes, ClusterLod, Cut, MeshTables, Rig, StoredCluster};
use crate::shaders::{NO_GROUP, Node};

const BATCH_GROUPS: usize = 256;

/// The cut's clusters become the finest, with no error of their own.
pub fn trim(mesh: &BakedMesh, cut: &Cut, sink: &mut PageSink) -> Result<MeshTables> {
    let tables = mesh.tables();
    let mut kept = 0..;
    let numbers: Vec<_> = cut.is_refined.iter().map(|&is_kept| is_kept.then(|| kept.next()).flatten()).collect();
    let mut leaves: Vec<&Node> = tables.leaves().filter(|leaf| cut.is_refined[leaf.group as usize]).collect();
    leaves.sort_unstable_by_key(|leaf| (leaf.page, leaf.first));
    let wholes = mesh.clusters(tables.root_page())?;
    let (rig, new_firsts) = kept_deltas(mesh, &leaves, &wholes[..=cut.whole_cluster])?;
    let encode = |lod: ClusterLod, codes: &ClusterCodes| {
        let mut codes = codes.clone();
        codes.deformation.morphs.iter_mut().for_each(|first| *first = new_firsts[first]);
        StoredCluster::new(lod, &codes)
    };
    let store = |(lod, codes): &(ClusterLod, ClusterCodes)| match numbers.get(lod.source_group as usize) {
        Some(&Some(source_group)) => encode(ClusterLod { source_group, ..*lod }, codes),
        _ => encode(ClusterLod { level: lod.level, ..ClusterLod::FINEST }, codes),
    };
    let read_group = |leaves: &&[&Node]| {
        let mut clusters = Vec::new();
        for leaf in *leaves {
            clusters.extend(mesh.clusters(leaf.page)?[leaf.first as usize..][..leaf.count as usize].iter().map(store));
        }
        let added_triangles = tables.groups[leaves[0].group as usize].added_triangles;
        Ok(Group { error: leaves[0].parent_error, lod_sphere: leaves[0].lod_sphere, added_triangles, clusters })
    };

    let mut layout = Layout::new(tables.head, tables.marks, sink);
    let groups: Vec<_> = leaves.chunk_by(|a, b| a.group == b.group).collect();
    let level_of = |leaves: &[&Node]| tables.groups[leaves[0].group as usize].level;
    for level in groups.chunk_by(|a, b| level_of(a) == level_of(b)) {
        for batch in level.chunks(BATCH_GROUPS) {
            for group in batch.par_iter().map(read_group).collect::<Result<Vec<_>>>()? {
                layout.add_group(&group)?;
            }
        }
        layout.end_level();
    }

    let coarser = wholes[..cut.whole_cluster].iter().rev();
    let coarser = coarser.map(|(lod, codes)| encode(ClusterLod { source_group: NO_GROUP, ..*lod }, codes));
    let wholes: Vec<_> = std::iter::once(store(&wholes[cut.whole_cluster])).chain(coarser).collect();
    Ok(MeshTables { rig, ..layout.finish(&wholes, tables.head.lod_sphere.into())? })
}

/// The mesh's rig with only the deltas that these clusters name, and where each of those lists now starts.
fn kept_deltas(
    mesh: &BakedMesh,
    leaves: &[&Node],
    wholes: &[(ClusterLod, ClusterCodes)],
) -> Result<(Rig, HashMap<u32, u32>)> {
    let (rig, mut lists, mut new_firsts) = (&mesh.tables().rig, Lists::default(), HashMap::new());
    let mut keep = |clusters: &[(ClusterLod, ClusterCodes)]| {
        for &first in clusters.iter().flat_map(|(_, codes)| &codes.deformation.morphs) {
            new_firsts.entry(first).or_insert_with(|| lists.add(&mut rig.list(first).to_vec()));
        }
    };
    keep(wholes);
    for in_page in leaves.chunk_by(|a, b| a.page == b.page).filter(|_| !rig.deltas.is_empty()) {
        let clusters = mesh.clusters(in_page[0].page)?;
        in_page.iter().for_each(|leaf| keep(&clusters[leaf.first as usize..][..leaf.count as usize]));
    }
    Ok((Rig { joints: rig.joints.clone(), targets: rig.targets.clone(), ..lists.rig }, new_firsts))
}
