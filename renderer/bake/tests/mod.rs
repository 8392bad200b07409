//! Checks of whole bakes that need to see inside the result.

mod cuts;
mod shapes;
mod source;

use std::collections::HashMap;

use glam::IVec3;

use super::weld::edges;
use crate::pack::{BakedMesh, ClusterGeometry, Page};
use crate::{Mesh, bake};

fn baked(mesh: &Mesh) -> BakedMesh {
    bake(mesh, |_| {}).unwrap().mesh
}

fn decode(cut: Vec<(&Page, usize)>) -> Vec<ClusterGeometry> {
    cut.into_iter().map(|(page, index)| page.decode(index)).collect()
}

/// How many edges are not run along as often in one direction as in the other. A closed surface has none.
fn open_edges(clusters: &[ClusterGeometry]) -> usize {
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
