//! Cuts through a mesh's DAG, taken on the CPU: for trimming, fallback meshes and framing.

use glam::DVec3;

use super::{BakedMesh, ClusterCodes, ClusterLod};
use crate::Result;

/// A crack-free version of a mesh.
pub struct Cut {
    /// For each group, whether it takes the place of its parents. If it does, so do their groups.
    pub is_refined: Vec<bool>,
    /// The finest whole cluster that is reached. It is the entire cut if no group is refined.
    pub whole_cluster: usize,
}

impl Cut {
    /// Whether a cluster of a refined group is in the cut, and not replaced by finer ones.
    pub fn ends_at(&self, lod: &ClusterLod) -> bool {
        self.is_refined.get(lod.source_group as usize) != Some(&true)
    }

    /// The cut that is nowhere finer than either.
    #[cfg(feature = "bake")]
    pub fn coarser_of(mut self, other: Self) -> Self {
        self.is_refined.iter_mut().zip(other.is_refined).for_each(|(is_refined, other)| *is_refined &= other);
        Self { whole_cluster: self.whole_cluster.min(other.whole_cluster), ..self }
    }
}

impl BakedMesh {
    /// The coarsest crack-free version of the mesh whose stated error is at most `error`, in the mesh's units.
    /// An error of zero gives the finest triangles, as snapped to the grid. Of a mesh of marks, `[a, a, a]` is a point
    /// and `[a, b, b]` a line.
    pub fn triangles_within(&self, error: f64) -> Result<Vec<[DVec3; 3]>> {
        let mut triangles = Vec::new();
        self.visit_cut(&self.cut_within((error / self.position_step()) as f32), |cluster| {
            let corner = |vertex: u8| self.position(cluster.positions[usize::from(vertex)].into());
            triangles.extend(cluster.triangles.iter().map(|corners| corners.map(corner)));
        })?;
        Ok(triangles)
    }

    /// What is drawn where the allowed error is `allowed` grid steps everywhere.
    pub(crate) fn cut_within(&self, allowed: f32) -> Cut {
        let wholes = &self.tables().whole_clusters;
        Cut {
            is_refined: self.tables().groups.iter().map(|group| group.error > allowed).collect(),
            whole_cluster: wholes.iter().position(|whole| whole.error <= allowed).unwrap_or(wholes.len() - 1),
        }
    }

    /// The cut of least error that has at most `percent` of the finest triangles or marks, or else the root.
    pub(crate) fn cut_keeping(&self, percent: f64) -> Result<Cut> {
        let (tables, most) = (self.tables(), (f64::from(self.tables().head.triangles) * percent / 100.0) as u64);
        let wholes = self.clusters(tables.root_page())?;
        let size_of_whole =
            |whole: usize| wholes[tables.whole_clusters[whole].cluster as usize].1.triangles.len() as u64;
        let whole_cluster = (0..wholes.len()).rfind(|&whole| size_of_whole(whole) <= most).unwrap_or(0);

        // A group's error is below that of its parents' groups, so this order keeps the cut closed at every step.
        let mut order: Vec<usize> = (0..tables.groups.len()).collect();
        order.sort_by(|&a, &b| tables.groups[b].error.total_cmp(&tables.groups[a].error));
        let (mut is_refined, mut triangles) = (vec![false; order.len()], size_of_whole(wholes.len() - 1));
        for group in order {
            triangles += u64::from(tables.groups[group].added_triangles);
            is_refined[group] = triangles <= most;
        }
        Ok(Cut { is_refined, whole_cluster })
    }

    pub(crate) fn visit_cut(&self, cut: &Cut, mut visit: impl FnMut(&ClusterCodes)) -> Result<()> {
        let tables = self.tables();
        let mut leaves: Vec<_> = tables.leaves().filter(|leaf| cut.is_refined[leaf.group as usize]).collect();
        if leaves.is_empty() {
            let whole = tables.whole_clusters[cut.whole_cluster];
            visit(&self.clusters(whole.page)?[whole.cluster as usize].1);
        }
        leaves.sort_unstable_by_key(|leaf| (leaf.page, leaf.first));
        for in_page in leaves.chunk_by(|a, b| a.page == b.page) {
            let clusters = self.clusters(in_page[0].page)?;
            let members = in_page.iter().flat_map(|leaf| &clusters[leaf.first as usize..][..leaf.count as usize]);
            members.filter(|(lod, _)| cut.ends_at(lod)).for_each(|(_, codes)| visit(codes));
        }
        Ok(())
    }
}
