//! Checks of whole bakes that need to see inside the result.

mod atlas;
mod cuts;
pub mod shapes;
mod source;
mod tangents;

use std::collections::HashMap;

use glam::IVec3;

use super::weld::edges;
use crate::pack::{BakedMesh, ClusterGeometry, ClusterLod};
use crate::{Mesh, bake};

pub type Pages = Vec<Vec<(ClusterLod, ClusterGeometry)>>;

pub fn baked(mesh: &Mesh) -> BakedMesh {
    bake(mesh, |_| {}).unwrap()
}

pub fn pages_of(mesh: &BakedMesh) -> Pages {
    let decode = |page| mesh.clusters(page).unwrap().iter().map(|(lod, codes)| (*lod, codes.into())).collect();
    (0..mesh.page_count()).map(decode).collect()
}

/// The clusters that are drawn where the allowed error is `allowed` grid steps everywhere.
fn cut(mesh: &BakedMesh, allowed: f32) -> Vec<ClusterGeometry> {
    let mut clusters = Vec::new();
    mesh.visit_cut(&mesh.cut_within(allowed), |codes| clusters.push(codes.into())).unwrap();
    clusters
}

/// How many edges are not run along as often in one direction as in the other. A closed surface has none.
pub fn open_edges<'a>(clusters: impl IntoIterator<Item = &'a ClusterGeometry>) -> usize {
    let mut balance = HashMap::<(IVec3, IVec3), i32>::new();
    for cluster in clusters {
        for triangle in &cluster.triangles {
            for (a, b) in edges(triangle.map(|vertex| cluster.positions[usize::from(vertex)])) {
                let (key, sign) = if a.to_array() < b.to_array() { ((a, b), 1) } else { ((b, a), -1) };
                *balance.entry(key).or_default() += sign;
            }
        }
    }
    balance.values().filter(|&&sum| sum != 0).count()
}
