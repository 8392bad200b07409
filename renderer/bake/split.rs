//! Splits a patch into clusters.

use meshopt::VertexDataAdapter;

use super::patch::{LooseCluster, Origin, Patch};
use super::sphere;
use crate::shaders::{CLUSTER_MAX_TRIANGLES, CLUSTER_MAX_VERTICES};

/// Splits `patch` into full, compact clusters.
pub fn split(patch: &Patch, origin: Origin) -> Vec<LooseCluster> {
    if patch.triangles.is_empty() {
        return Vec::new();
    }
    let positions: Vec<glam::Vec3> = (0..patch.wedges.len() as u32).map(|w| patch.position(w).as_vec3()).collect();
    let adapter = VertexDataAdapter::new(bytemuck::cast_slice(&positions), 12, 0).expect("three floats a vertex");
    let meshlets = meshopt::build_meshlets(
        patch.triangles.as_flattened(),
        &adapter,
        CLUSTER_MAX_VERTICES as usize,
        CLUSTER_MAX_TRIANGLES as usize,
        0.0,
    );
    let mut uses = vec![0u32; patch.points.len()];
    let mut last_user = vec![usize::MAX; patch.points.len()];
    for (index, meshlet) in meshlets.iter().enumerate() {
        for &wedge in meshlet.vertices {
            let point = patch.wedges[wedge as usize].point as usize;
            uses[point] += u32::from(std::mem::replace(&mut last_user[point], index) != index);
        }
    }
    let cluster = |meshlet: meshopt::Meshlet| {
        let wedges = || meshlet.vertices.iter().map(|&wedge| &patch.wedges[wedge as usize]);
        let positions: Vec<_> = wedges().map(|wedge| patch.points[wedge.point as usize]).collect();
        let attributes: Vec<_> = wedges().map(|wedge| wedge.attributes).collect();
        let mut triangles = meshlet.triangles.as_chunks::<3>().0.to_vec();
        triangles.sort_by_key(|triangle| attributes[triangle[0] as usize].material);
        let on_rim = wedges().map(|wedge| patch.shared[wedge.point as usize] || uses[wedge.point as usize] > 1);
        let rim = on_rim.rev().fold(0, |mask, bit| mask << 1 | u128::from(bit));
        let bounds = sphere::around_points(positions.iter().map(|position| position.as_vec3()));
        LooseCluster { positions, attributes, triangles, rim, locked: 0, bounds, origin }
    };
    meshlets.iter().map(cluster).collect()
}
