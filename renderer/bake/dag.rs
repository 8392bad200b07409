//! Builds the cluster DAG: group, lock, halve, split, and again (Karis, Stubbe and Wihlidal, "Nanite: a deep
//! dive", 2021).

use glam::Vec4;
use rayon::prelude::*;

use super::grid::Grid;
use super::group::group;
use super::patch::{LooseCluster, Origin, Patch, Streams};
use super::simplify::simplify;
use super::sphere;
use super::split::split;
use crate::pack::{ClusterGeometry, ClusterLod, EncodedCluster};
use crate::shaders::{CLUSTER_MAX_TRIANGLES, NO_GROUP};
use crate::{Error, Result};

/// A group that keeps more than this share of its triangles is stuck: its clusters wait for other neighbours.
const STUCK_SHARE: f32 = 0.85;
/// How much of a step's worst deviation is stated as its error. On scans, 99.9% of the surface is then within it.
const DEVIATION_SHARE: f32 = 0.8;
/// A parent's error is at least this multiple of its children's, so that rounding on the GPU cannot swap them.
const LEAST_ERROR_GROWTH: f32 = 1.002;
/// In steps. Only source clusters may have no error.
const LEAST_ERROR: f32 = 0.125;
/// Whole clusters are halved while they have more triangles than this.
const ROOT_TRIANGLES: usize = 12;
/// The last step keeps this many, because fewer cannot hold a round shape's volume.
const LEAST_ROOT_TRIANGLES: usize = 10;
/// Halving also stops when one would keep less than this share of the area of the one before.
const LEAST_AREA_SHARE: f32 = 0.25;

pub struct Dag {
    /// Fine to coarse.
    pub levels: Vec<Vec<Group>>,
    /// Fine to coarse. Each stands for the whole mesh.
    pub whole_clusters: Vec<EncodedCluster>,
    pub lod_sphere: Vec4,
}

/// Clusters that were simplified together, and are replaced together.
pub struct Group {
    /// What the clusters that replace these carry.
    pub parents: Origin,
    pub clusters: Vec<EncodedCluster>,
}

pub struct DagBuilder<'a> {
    pub streams: Streams,
    pub grid: &'a Grid,
    /// Is told of each number of triangles that simplifying removes.
    pub on_removed: &'a (dyn Fn(usize) + Sync),
}

impl DagBuilder<'_> {
    /// `clusters` are the source's, and there is at least one.
    pub fn build(&self, mut clusters: Vec<LooseCluster>) -> Result<Dag> {
        let mut levels: Vec<Vec<Group>> = Vec::new();
        let (mut round, mut merge, mut group_count) = (0, 1, 0);
        while clusters.len() > 1 {
            let triangles_before = triangle_count(&clusters);
            let groups = group(clusters, round, merge);
            let is_last_resort = groups.len() == 1;
            let outcomes: Vec<_> = groups.into_par_iter().with_max_len(4).map(|group| self.halve(group)).collect();

            clusters = Vec::new();
            let mut level = Vec::new();
            for (group, mut next) in outcomes {
                if let Some(mut group) = group {
                    group.parents.group = group_count;
                    group_count += 1;
                    next.iter_mut().for_each(|cluster| cluster.origin = group.parents);
                    level.push(group);
                }
                clusters.append(&mut next);
            }
            if triangle_count(&clusters) as f32 > triangles_before as f32 * STUCK_SHARE {
                if is_last_resort {
                    return Err(Error::LimitExceeded("the mesh is too degenerate to simplify".into()));
                }
                // Larger groups have less border. At worst one holds everything, and has none.
                merge *= 4;
            }
            levels.extend((!level.is_empty()).then_some(level));
            round += 1;
        }
        let last = clusters.pop().expect("simplifying leaves a cluster");
        Ok(Dag { levels, lod_sphere: last.origin.lod_sphere, whole_clusters: self.whole_clusters(last) })
    }

    /// The finished group and the clusters that replace it. If it is stuck, no group and the same clusters.
    fn halve(&self, clusters: Vec<LooseCluster>) -> (Option<Group>, Vec<LooseCluster>) {
        let patch = Patch::from_clusters(&clusters);
        let (simplified, deviation) =
            simplify(&patch, half_in_whole_clusters(patch.triangles.len()), self.streams, self.grid);
        let (before, after) = (patch.triangles.len(), simplified.triangles.len());
        if after == 0 || after as f32 > before as f32 * STUCK_SHARE {
            return (None, clusters);
        }
        (self.on_removed)(before - after);

        let spheres: Vec<Vec4> = clusters.iter().flat_map(|child| [child.origin.lod_sphere, child.bounds]).collect();
        let parents = Origin {
            group: NO_GROUP,
            error: accumulate(clusters.iter().map(|child| child.origin.error).fold(0.0, f32::max), deviation),
            lod_sphere: sphere::around_spheres(&spheres),
            level: clusters.iter().map(|child| child.origin.level + 1).fold(0, u32::max),
        };
        let clusters = clusters.into_iter().map(|cluster| self.encode(cluster)).collect();
        (Some(Group { parents, clusters }), split(&simplified, parents))
    }

    /// `finest` and its ever smaller versions.
    fn whole_clusters(&self, finest: LooseCluster) -> Vec<EncodedCluster> {
        let mut patch = Patch::from_clusters(std::slice::from_ref(&finest));
        let mut origin = finest.origin;
        let mut chain = vec![self.encode(finest)];
        while patch.triangles.len() > ROOT_TRIANGLES {
            let target = patch.triangles.len().div_ceil(2).max(LEAST_ROOT_TRIANGLES);
            let (simplified, deviation) = simplify(&patch, target, self.streams, self.grid);
            if simplified.triangles.len() == patch.triangles.len()
                || simplified.area() <= patch.area() * LEAST_AREA_SHARE
            {
                break;
            }
            origin = Origin {
                group: NO_GROUP,
                error: accumulate(origin.error, deviation),
                level: origin.level + 1,
                ..origin
            };
            let Ok([cluster]) = <[_; 1]>::try_from(split(&simplified, origin)) else { break };
            chain.push(self.encode(cluster));
            patch = simplified;
        }
        chain
    }

    fn encode(&self, LooseCluster { positions, attributes, triangles, origin, .. }: LooseCluster) -> EncodedCluster {
        let present = |stream: bool| if stream { attributes.iter() } else { [].iter() };
        let geometry = ClusterGeometry {
            positions,
            normals: attributes.iter().map(|vertex| vertex.normal.get()).collect(),
            colors: present(self.streams.colors).map(|vertex| vertex.color).collect(),
            uvs: [0, 1].map(|set| present(self.streams.uvs[set]).map(|vertex| vertex.uvs[set]).collect()),
            material_slots: triangles.iter().map(|triangle| attributes[usize::from(triangle[0])].material).collect(),
            triangles,
        };
        // The ID follows from the order of the pages, which comes later.
        let level = u8::try_from(origin.level).unwrap_or(u8::MAX);
        geometry.encode(&ClusterLod {
            sphere: origin.lod_sphere,
            error: origin.error,
            level,
            id: 0,
            source_group: origin.group,
        })
    }
}

pub fn triangle_count(clusters: &[LooseCluster]) -> usize {
    clusters.iter().map(|cluster| cluster.triangles.len()).sum()
}

/// About half of `triangles`, rounded so that the last cluster is full too.
fn half_in_whole_clusters(triangles: usize) -> usize {
    let (half, full) = (triangles / 2, CLUSTER_MAX_TRIANGLES as usize);
    if half < full { half.max(1) } else { (half + full / 2) / full * full }
}

/// The error of a simplification that deviates by `deviation` from clusters of at most `child_error`.
///
/// The worst spots of two steps seldom coincide, so they add like independent errors. Their plain sum would be
/// a strict bound, at several times the triangles.
fn accumulate(child_error: f32, deviation: f32) -> f32 {
    let error = (child_error.powi(2) + (deviation * DEVIATION_SHARE).powi(2)).sqrt();
    error.max(child_error * LEAST_ERROR_GROWTH).max(LEAST_ERROR)
}
