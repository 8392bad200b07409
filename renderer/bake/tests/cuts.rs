//! The DAG's invariants, and the cuts that the GPU takes through it.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use proptest::prelude::*;

use super::shapes::{add_ball, ball, corners, faceted, noise, plain, unwelded};
use super::{baked, decode, open_edges};
use crate::Mesh;
use crate::pack::{BakedMesh, Page};
use crate::shaders::{Cluster, GROUP_MAX_CLUSTERS, NO_GROUP, NODE_INNER, NODE_MAX_CHILDREN, Node};

fn children(mesh: &BakedMesh, first: u32, count: u32) -> &[Node] {
    &mesh.nodes[first as usize..][..count as usize]
}

fn clusters<'a>(mesh: &'a BakedMesh, leaf: &Node) -> impl Iterator<Item = (&'a Page, usize)> + use<'a> {
    let page = &mesh.pages[leaf.page as usize];
    (leaf.first..leaf.first + leaf.count).map(move |index| (page, index as usize))
}

/// The clusters that the GPU draws for an eye, with `tolerance` as the error allowed at a distance of 1.
fn walk(mesh: &BakedMesh, eye: Vec3, tolerance: f32) -> Vec<(&Page, usize)> {
    let allowed = |sphere: Vec4| (eye.distance(sphere.truncate()) - sphere.w).max(1.0) * tolerance;
    if let Some(whole) = mesh.whole_clusters.iter().find(|whole| whole.error <= allowed(mesh.lod_sphere)) {
        return vec![(&mesh.pages[whole.page as usize], whole.cluster as usize)];
    }
    let most_allowed = (eye.distance(mesh.lod_sphere.truncate()) + mesh.lod_sphere.w).max(1.0) * tolerance;
    let levels = mesh.levels.iter().take_while(|level| level.greatest_parent_error > allowed(mesh.lod_sphere));
    let levels = levels.filter(|level| level.least_error <= most_allowed);
    let mut pending: Vec<&Node> = levels.flat_map(|level| children(mesh, level.first_node, level.node_count)).collect();
    let mut drawn = Vec::new();
    while let Some(node) = pending.pop() {
        if node.parent_error <= allowed(node.lod_sphere) {
            continue;
        }
        if node.page == NODE_INNER {
            pending.extend(children(mesh, node.first, node.count));
        } else {
            let is_fine_enough = |cluster: Cluster| cluster.error <= allowed(cluster.lod_sphere);
            drawn.extend(clusters(mesh, node).filter(|(page, index)| is_fine_enough(page.record(*index))));
        }
    }
    drawn
}

fn assert_contains(outer: Vec4, inner: Vec4) {
    let reach = outer.truncate().as_dvec3().distance(inner.truncate().as_dvec3()) + f64::from(inner.w);
    assert!(reach * (1.0 + 1e-5) <= f64::from(outer.w), "{outer} does not contain {inner}");
}

/// Checks the nodes, collects their leaves, and returns their depth.
fn check_nodes(mesh: &BakedMesh, nodes: &[Node], leaves: &mut Vec<Node>) -> u32 {
    assert!((1..=NODE_MAX_CHILDREN as usize).contains(&nodes.len()));
    let mut depth = 0;
    for node in nodes {
        if node.page == NODE_INNER {
            for child in children(mesh, node.first, node.count) {
                assert_contains(node.lod_sphere, child.lod_sphere);
                assert!(node.parent_error >= child.parent_error);
                assert!(node.box_min.cmple(child.box_min).all() && node.box_max.cmpge(child.box_max).all());
            }
            depth = depth.max(check_nodes(mesh, children(mesh, node.first, node.count), leaves));
        } else {
            leaves.push(*node);
        }
    }
    depth + 1
}

fn check_invariants(mesh: &BakedMesh) {
    let (mut all_leaves, mut depth) = (Vec::new(), 0);
    for level in mesh.levels.iter().rev() {
        let mut leaves = Vec::new();
        let level_depth = check_nodes(mesh, children(mesh, level.first_node, level.node_count), &mut leaves);
        assert!(level_depth == 1 || leaves.len() > 32usize.pow(level_depth - 1), "a shallower hierarchy would do");
        depth = depth.max(level_depth);
        let errors = leaves.iter().flat_map(|leaf| clusters(mesh, leaf)).map(|(page, index)| page.record(index).error);
        assert_eq!(level.least_error, errors.fold(f32::INFINITY, f32::min));
        all_leaves.extend(leaves);
        assert_eq!(level.greatest_parent_error, all_leaves.iter().map(|leaf| leaf.parent_error).fold(0.0, f32::max));
    }
    assert_eq!(mesh.hierarchy_depth, depth);

    let groups: HashMap<u32, _> =
        all_leaves.iter().map(|leaf| (leaf.group, (leaf.parent_error, leaf.lod_sphere))).collect();
    let check_origin = |cluster: Cluster| match cluster.source_group {
        NO_GROUP => assert_eq!((cluster.error, cluster.level()), (0.0, 0)),
        group => assert_eq!((cluster.error, cluster.lod_sphere), groups[&group]),
    };
    let mut ids = Vec::new();
    for leaf in &all_leaves {
        assert_eq!((leaf.parent_error, leaf.lod_sphere), groups[&leaf.group]);
        assert!((1..=GROUP_MAX_CLUSTERS).contains(&leaf.count));
        if leaf.lod_sphere != mesh.lod_sphere {
            assert_contains(mesh.lod_sphere, leaf.lod_sphere);
        }
        for (page, index) in clusters(mesh, leaf) {
            let cluster = page.record(index);
            ids.push(cluster.id);
            check_origin(cluster);
            assert!(leaf.parent_error > cluster.error * 1.001);
            assert_contains(leaf.lod_sphere, cluster.lod_sphere);
            for position in page.decode(index).positions.iter().map(|position| position.as_vec3()) {
                assert_contains(leaf.lod_sphere, position.extend(0.0));
                assert!(position.cmpge(leaf.box_min).all() && position.cmple(leaf.box_max).all());
            }
        }
    }

    let wholes: Vec<Cluster> = mesh
        .whole_clusters
        .iter()
        .map(|whole| mesh.pages[whole.page as usize].record(whole.cluster as usize))
        .collect();
    assert!(wholes.iter().zip(&mesh.whole_clusters).all(|(cluster, whole)| cluster.error == whole.error));
    assert!(wholes.iter().all(|cluster| cluster.lod_sphere == mesh.lod_sphere));
    assert!(wholes.is_sorted_by(|coarse, fine| coarse.error > fine.error * 1.001));
    check_origin(wholes[wholes.len() - 1]);
    ids.extend(wholes.iter().map(|cluster| cluster.id));
    ids.sort_unstable();
    assert!(ids.into_iter().eq(0..mesh.cluster_count() as u32), "each cluster is listed once");
}

/// The errors at which the uniform cut changes, thinned out to about `count`, and 0.
fn thresholds(mesh: &BakedMesh, count: usize) -> Vec<f32> {
    let mut errors: Vec<f32> = mesh.nodes.iter().map(|node| node.parent_error).collect();
    errors.sort_by(f32::total_cmp);
    let thinned = errors.iter().copied().step_by(errors.len() / count + 1);
    thinned.chain(mesh.whole_clusters.iter().map(|whole| whole.error)).chain([0.0]).collect()
}

fn check_watertight(mesh: &BakedMesh, seed: u32) {
    for error in thresholds(mesh, 6) {
        let cut = decode(mesh.cut(error));
        assert!(!cut.is_empty() && open_edges(&cut) == 0, "the cut at {error} is open");
    }
    for view in 0..8 {
        let random = |index: u32| noise(seed, view * 4 + index);
        let offset = (Vec3::new(random(0), random(1), random(2)) * 2.0 - 1.0) * mesh.lod_sphere.w;
        let cut = decode(walk(mesh, mesh.lod_sphere.truncate() + offset, 0.003 * 200f32.powf(random(3))));
        assert!(!cut.is_empty() && open_edges(&cut) == 0, "the cut from view {view} is open");
    }
}

fn assert_small_root(mesh: &BakedMesh) {
    let root = &decode(mesh.cut(f32::MAX))[0];
    assert!((1..=12).contains(&root.triangles.len()), "the root has {} triangles", root.triangles.len());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn closed_meshes_have_monotonic_dags_and_watertight_cuts(
        balls in prop::collection::vec((1u32..28, 0f32..0.3, [-3f32..3.0, -3f32..3.0, -3f32..3.0]), 1..4),
        form in 0..3,
        seed: u32,
    ) {
        let mut mesh = Mesh::default();
        balls.into_iter().for_each(|(cells, bumpiness, center)| add_ball(&mut mesh, center.into(), cells, bumpiness));
        let mesh = baked(&match form {
            0 => plain(mesh),
            1 => faceted(&mesh),
            _ => mesh,
        });
        check_invariants(&mesh);
        check_watertight(&mesh, seed);
        assert_small_root(&mesh);
    }
}

/// Large enough for several cells in the first split and in the grouping, and for inner nodes.
#[test]
fn a_large_mesh_is_watertight_and_fills_its_clusters() {
    let mesh = baked(&plain(ball(150, 0.1)));
    check_invariants(&mesh);
    check_watertight(&mesh, 1);
    assert_eq!(mesh.hierarchy_depth, 2);
    let records = || mesh.pages.iter().flat_map(|page| (0..page.cluster_count()).map(|index| page.record(index)));
    let triangles = records().map(|cluster| cluster.triangle_count()).sum::<usize>() as f64;
    assert!(triangles / mesh.cluster_count() as f64 > 120.0);
    assert!(triangles < 2.1 * mesh.triangle_count() as f64);
}

#[test]
fn materials_colours_and_charts_never_mix() {
    let mesh = baked(&ball(40, 0.1));
    assert_eq!(mesh.material_slots, 6);
    for cluster in mesh.pages.iter().flat_map(|page| (0..page.cluster_count()).map(|index| page.decode(index))) {
        assert!(cluster.material_slots.is_sorted());
        for (triangle, &side) in cluster.triangles.iter().zip(&cluster.material_slots) {
            for vertex in triangle.map(usize::from) {
                assert_eq!(u16::from(cluster.colors[vertex][0]), side * 50);
                assert!((0.0..=0.5).contains(&(cluster.uvs[0][vertex].x - f32::from(side))));
            }
        }
    }
}

#[test]
fn a_material_for_each_triangle_still_simplifies() {
    let mut mesh = plain(ball(24, 0.1));
    mesh.material_slots = (0..mesh.triangles.len() as u16).collect();
    let mesh = baked(&mesh);
    check_invariants(&mesh);
    check_watertight(&mesh, 2);
    assert_small_root(&mesh);
}

#[test]
fn many_closed_components_stay_closed() {
    let mut mesh = Mesh::default();
    for index in 0..600 {
        add_ball(&mut mesh, Vec3::new(noise(1, index), noise(2, index), noise(3, index)) * 40.0, 1 + index % 2, 0.0);
    }
    let mesh = baked(&plain(mesh));
    check_invariants(&mesh);
    check_watertight(&mesh, 3);
    assert_small_root(&mesh);
}

#[test]
fn a_two_sided_sheet_keeps_both_sides() {
    let front: Vec<_> = corners(&ball(40, 0.1)).take(2 * 40 * 40).collect();
    let mesh = baked(&unwelded(front.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]])));
    assert_eq!(mesh.triangle_count(), 2 * front.len() as u64);
    check_watertight(&mesh, 4);
    assert_small_root(&mesh);
}

#[test]
fn soups_reach_one_small_root() {
    let point = |seed: u32, index: u32| Vec3::new(noise(seed, index), noise(seed + 1, index), noise(seed + 2, index));
    let leaves = (0..10_000).map(|leaf| [0, 1, 2].map(|corner| point(0, leaf) + point(3, leaf * 3 + corner) / 50.0));
    // So few vertices that every group shares nearly all of them.
    let tangle =
        (0..6000).map(|triangle| [0, 1, 2].map(|corner| point(6, (noise(9 + corner, triangle) * 300.0) as u32)));
    for soup in [unwelded(leaves), unwelded(tangle)] {
        let mesh = baked(&soup);
        check_invariants(&mesh);
        assert_small_root(&mesh);
    }
}

#[test]
fn one_cluster_needs_no_levels() {
    let mesh = baked(&plain(ball(3, 0.0)));
    check_invariants(&mesh);
    assert!(mesh.levels.is_empty() && mesh.nodes.is_empty());
    assert!(mesh.whole_clusters.len() > 3);
    assert_small_root(&mesh);
}
