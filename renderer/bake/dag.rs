//! Builds the cluster DAG: group, lock, halve, split, and again (Karis, Stubbe and Wihlidal, "Nanite: a deep
//! dive", 2021). A mark counts as a triangle here.

use glam::Vec4;
use rayon::prelude::*;

use super::grid::Grid;
use super::group::group;
use super::layout::{Group, Layout};
use super::patch::{LooseCluster, Origin, Patch, Streams};
use super::rig::Rigging;
use super::shelf::ShelvedCluster;
use super::simplify::{foliage, simplify};
use super::split::split;
use super::{hierarchy, marks, seams, sphere};
use crate::pack::{ClusterCodes, ClusterGeometry, ClusterLod, StoredCluster};
use crate::scratch::Scratch;
use crate::shaders::{CLUSTER_MAX_TRIANGLES, NO_GROUP};
use crate::{Error, Result, Topology};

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
/// Finished groups wait in memory for the end of their batch, and threads wait for its last group.
const BATCH_GROUPS_PER_THREAD: usize = 128;

pub struct DagBuilder<'a> {
    pub topology: Topology,
    pub streams: Streams,
    pub is_foliage: bool,
    pub grid: &'a Grid,
    pub rigging: &'a Rigging,
    pub scratch: &'a Scratch,
    /// Is told of each number of triangles that simplifying removes.
    pub on_removed: &'a (dyn Fn(usize) + Sync),
}

impl DagBuilder<'_> {
    /// Hands each group to `layout` as soon as it is finished, and returns the whole clusters from fine to coarse,
    /// with the mesh's LOD sphere. `clusters` are the source's, and there is at least one.
    pub fn build(&self, mut clusters: Vec<ShelvedCluster>, layout: &mut Layout) -> Result<(Vec<StoredCluster>, Vec4)> {
        let (mut round, mut merge) = (0, 1);
        while clusters.len() > 1 {
            let triangles_before = triangle_count(&clusters);
            let groups = group(&mut clusters, round, merge, self.scratch)?;
            let is_last_resort = groups.len() == 1;
            clusters = self.halve_level(clusters, groups, layout)?;
            if triangle_count(&clusters) as f32 > triangles_before as f32 * STUCK_SHARE {
                if is_last_resort {
                    return Err(Error::LimitExceeded("the mesh is too degenerate to simplify".into()));
                }
                // Larger groups have less border. At worst one holds everything, and has none.
                merge *= 4;
            }
            round += 1;
        }
        let last = clusters.pop().expect("simplifying leaves a cluster").load(self.streams)?;
        let lod_sphere = last.origin.lod_sphere;
        let wholes = match self.topology {
            Topology::Triangles => self.whole_clusters(last),
            Topology::Marks => self.whole_marks(last),
        };
        Ok((wholes, lod_sphere))
    }

    /// Returns the next level's clusters.
    fn halve_level(
        &self,
        clusters: Vec<ShelvedCluster>,
        mut groups: Vec<Vec<u32>>,
        layout: &mut Layout,
    ) -> Result<Vec<ShelvedCluster>> {
        // Groups that share a page should be wanted at the same time.
        let (group_count, place) = (groups.len(), |members: &Vec<u32>| clusters[members[0] as usize].bounds.truncate());
        hierarchy::divide(&mut groups, group_count, &place, &mut |_| {});

        let mut next = Vec::with_capacity(clusters.len() * 9 / 16);
        let mut clusters: Vec<_> = clusters.into_iter().map(Some).collect();
        for batch in groups.chunks(BATCH_GROUPS_PER_THREAD * rayon::current_num_threads()) {
            let mut take = |index: &u32| clusters[*index as usize].take().expect("each cluster is in one group");
            let batch: Vec<Vec<_>> = batch.iter().map(|members| members.iter().map(&mut take).collect()).collect();
            let outcomes = batch.into_par_iter().with_max_len(1).map(|members| self.halve(members));
            for (group, mut parents) in outcomes.collect::<Result<Vec<_>>>()? {
                if let Some(group) = group {
                    let number = layout.add_group(&group)?;
                    parents.iter_mut().for_each(|cluster| cluster.origin.group = number);
                }
                next.append(&mut parents);
            }
        }
        layout.end_level();
        Ok(next)
    }

    /// The finished group and the clusters that replace it. If it is stuck, no group and the same clusters.
    fn halve(&self, members: Vec<ShelvedCluster>) -> Result<(Option<Group>, Vec<ShelvedCluster>)> {
        let clusters = members.iter().map(|cluster| cluster.load(self.streams)).collect::<Result<Vec<_>>>()?;
        let count = |clusters: &[LooseCluster]| clusters.iter().map(|cluster| cluster.triangles.len()).sum::<usize>();
        let (mut parents, error) = self.reduce(&clusters, half_in_whole_clusters(count(&clusters)));
        let (before, after) = (count(&clusters), count(&parents));
        if after == 0 || after as f32 > before as f32 * STUCK_SHARE {
            return Ok((None, members));
        }
        drop(members);
        (self.on_removed)(before - after);
        seams::close_parents(&clusters, &mut parents, self.streams);

        let spheres: Vec<Vec4> = clusters.iter().flat_map(|child| [child.origin.lod_sphere, child.bounds]).collect();
        let origin = Origin {
            group: NO_GROUP,
            error,
            lod_sphere: sphere::around_spheres(&spheres),
            level: clusters.iter().map(|child| child.origin.level + 1).fold(0, u32::max),
        };
        let group = Group {
            error: origin.error,
            lod_sphere: origin.lod_sphere,
            added_triangles: (before - after) as u32,
            clusters: clusters.into_iter().map(|cluster| self.encode(cluster)).collect(),
        };
        let shelve =
            |cluster: LooseCluster| ShelvedCluster::new(LooseCluster { origin, ..cluster }, self.streams, self.scratch);
        Ok((Some(group), parents.into_iter().map(shelve).collect::<Result<_>>()?))
    }

    /// Clusters of about `target` triangles that stand for `clusters`, and their error. Their origin is still to be set.
    fn reduce(&self, clusters: &[LooseCluster], target: usize) -> (Vec<LooseCluster>, f32) {
        let child_error = clusters.iter().map(|child| child.origin.error).fold(0.0, f32::max);
        if self.topology == Topology::Marks {
            let (parents, distance_from_source) = marks::thin(clusters, target);
            return (parents, above(child_error, distance_from_source));
        }
        let (simplified, deviation) = self.simplify(&Patch::from_clusters(clusters), target);
        let split = if self.is_foliage { foliage::split } else { split };
        let parents = if simplified.triangles.is_empty() { Vec::new() } else { split(&simplified, Origin::SOURCE) };
        (parents, accumulate(child_error, deviation))
    }

    fn simplify(&self, patch: &Patch, target: usize) -> (Patch, f32) {
        let simplify = if self.is_foliage { foliage::simplify } else { simplify };
        simplify(patch, target, self.streams, self.grid, self.rigging)
    }

    /// `finest` and its ever thinner versions.
    fn whole_marks(&self, finest: LooseCluster) -> Vec<StoredCluster> {
        let mut chain = vec![finest];
        while let Some(last) = chain.last().filter(|last| last.triangles.len() > ROOT_TRIANGLES) {
            let (parents, error) = self.reduce(std::slice::from_ref(last), last.triangles.len() / 2);
            let origin = Origin { group: NO_GROUP, error, level: last.origin.level + 1, ..last.origin };
            let Ok([cluster]) = <[_; 1]>::try_from(parents) else { break };
            chain.push(LooseCluster { origin, ..cluster });
        }
        chain.into_iter().map(|cluster| self.encode(cluster)).collect()
    }

    /// `finest` and its ever smaller versions.
    ///
    /// With so few triangles, one unlucky collapse can double the error, and with it the triangles of a distant crowd.
    /// So each version is tried from every finer one, and the best is taken.
    fn whole_clusters(&self, finest: LooseCluster) -> Vec<StoredCluster> {
        let mut versions = vec![(Patch::from_clusters(std::slice::from_ref(&finest)), finest.origin)];
        let mut chain = vec![finest];
        while let Some((last, origin)) = versions.last().filter(|(last, _)| last.triangles.len() > ROOT_TRIANGLES) {
            let target = last.triangles.len().div_ceil(2).max(LEAST_ROOT_TRIANGLES);
            let attempts = versions.iter().rev().filter_map(|(finer, from)| {
                let (simplified, deviation) = self.simplify(finer, target);
                let is_useful = simplified.triangles.len() < last.triangles.len()
                    && simplified.area() > last.area() * LEAST_AREA_SHARE;
                is_useful
                    .then(|| (simplified, accumulate(from.error, deviation).max(origin.error * LEAST_ERROR_GROWTH)))
            });
            let Some((simplified, error)) = attempts.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let origin = Origin { group: NO_GROUP, error, level: origin.level + 1, ..*origin };
            let Ok(mut cluster) = <[_; 1]>::try_from(split(&simplified, origin)) else { break };
            seams::close_parents(&chain, &mut cluster, self.streams);
            chain.extend(cluster);
            versions.push((simplified, origin));
        }
        chain.into_iter().map(|cluster| self.encode(cluster)).collect()
    }

    fn encode(
        &self,
        LooseCluster { positions, attributes, seams, triangles, origin, .. }: LooseCluster,
    ) -> StoredCluster {
        let deformation = self.rigging.deformation(&positions, &attributes, seams);
        let present = |stream: bool| if stream { attributes.iter() } else { [].iter() };
        let geometry = ClusterGeometry {
            topology: self.topology,
            positions,
            normals: attributes.iter().map(|vertex| vertex.normal.get()).collect(),
            tangents: present(self.streams.tangents).map(|vertex| vertex.tangent.get()).collect(),
            colors: present(self.streams.colors).map(|vertex| vertex.color).collect(),
            uvs: [0, 1].map(|set| present(self.streams.uvs[set]).map(|vertex| vertex.uvs[set]).collect()),
            material_slots: triangles.iter().map(|triangle| attributes[usize::from(triangle[0])].material).collect(),
            triangles,
        };
        let Origin { group: source_group, error, lod_sphere: sphere, level } = origin;
        let lod = ClusterLod { sphere, error, source_group, level: u8::try_from(level).unwrap_or(u8::MAX) };
        let codes = self.streams.shared_uv_exponents.map_or_else(|| geometry.quantize(), |it| geometry.quantize_at(it));
        StoredCluster::new(if level == 0 { ClusterLod::FINEST } else { lod }, &ClusterCodes { deformation, ..codes })
    }
}

pub fn triangle_count(clusters: &[ShelvedCluster]) -> usize {
    clusters.iter().map(|cluster| usize::from(cluster.triangle_count)).sum()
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
    above(child_error, (child_error.powi(2) + (deviation * DEVIATION_SHARE).powi(2)).sqrt())
}

/// `error`, or the least that a parent of clusters with `child_error` may have.
fn above(child_error: f32, error: f32) -> f32 {
    error.max(child_error * LEAST_ERROR_GROWTH).max(LEAST_ERROR)
}
