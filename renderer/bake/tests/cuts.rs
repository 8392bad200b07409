//! The DAG's invariants, and the cuts that the GPU takes through it.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use proptest::prelude::*;

use super::shapes::{add_ball, ball, corners, faceted, noise, plain, unwelded};
use super::{Pages, baked, cut, open_edges, pages_of};
use crate::Mesh;
use crate::bake::weld::Fans;
use crate::bake::{bake_columns, in_memory, trim};
use crate::pack::{BakedMesh, ClusterGeometry, ClusterLod, MeshTables};
use crate::scratch::{MeshColumns, Scratch};
use crate::shaders::{GROUP_MAX_CLUSTERS, NO_GROUP, NODE_INNER, NODE_MAX_CHILDREN, Node, WholeCluster};

fn children(mesh: &MeshTables, first: u32, count: u32) -> &[Node] {
    &mesh.nodes[first as usize..][..count as usize]
}

fn clusters<'a>(pages: &'a Pages, leaf: &Node) -> &'a [(ClusterLod, ClusterGeometry)] {
    &pages[leaf.page as usize][leaf.first as usize..][..leaf.count as usize]
}

/// The clusters that the GPU draws for an eye, with `tolerance` as the error allowed at a distance of 1.
fn walk<'a>(mesh: &MeshTables, pages: &'a Pages, eye: Vec3, tolerance: f32) -> Vec<&'a ClusterGeometry> {
    let allowed = |sphere: Vec4| (eye.distance(sphere.truncate()) - sphere.w).max(1.0) * tolerance;
    let lod_sphere = Vec4::from(mesh.head.lod_sphere);
    if let Some(whole) = mesh.whole_clusters.iter().find(|whole| whole.error <= allowed(lod_sphere)) {
        return vec![&pages[whole.page as usize][whole.cluster as usize].1];
    }
    let most_allowed = (eye.distance(lod_sphere.truncate()) + lod_sphere.w).max(1.0) * tolerance;
    let levels = mesh.levels.iter().take_while(|level| level.greatest_parent_error > allowed(lod_sphere));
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
            drawn.extend(
                clusters(pages, node).iter().filter(|(lod, _)| lod.error <= allowed(lod.sphere)).map(|it| &it.1),
            );
        }
    }
    drawn
}

fn assert_contains(outer: Vec4, inner: Vec4) {
    let reach = outer.truncate().as_dvec3().distance(inner.truncate().as_dvec3()) + f64::from(inner.w);
    assert!(reach * (1.0 + 1e-5) <= f64::from(outer.w), "{outer} does not contain {inner}");
}

/// Checks the nodes, collects their leaves, and returns their depth.
fn check_nodes(mesh: &MeshTables, nodes: &[Node], leaves: &mut Vec<Node>) -> u32 {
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
    let (pages, mesh) = (pages_of(mesh), mesh.tables());
    let lod_sphere = Vec4::from(mesh.head.lod_sphere);
    assert_eq!(MeshTables::from_bytes(&mesh.to_bytes()).as_ref(), Ok(mesh));
    let (mut all_leaves, mut depth) = (Vec::new(), 0);
    for level in mesh.levels.iter().rev() {
        let mut leaves = Vec::new();
        let level_depth = check_nodes(mesh, children(mesh, level.first_node, level.node_count), &mut leaves);
        assert!(level_depth == 1 || leaves.len() > 32usize.pow(level_depth - 1), "a shallower hierarchy would do");
        depth = depth.max(level_depth);
        let errors = leaves.iter().flat_map(|leaf| clusters(&pages, leaf)).map(|(lod, _)| lod.error);
        assert_eq!(level.least_error, errors.fold(f32::INFINITY, f32::min));
        all_leaves.extend(leaves);
        assert_eq!(level.greatest_parent_error, all_leaves.iter().map(|leaf| leaf.parent_error).fold(0.0, f32::max));
    }
    assert_eq!(mesh.hierarchy_depth(), depth);

    let groups: HashMap<u32, _> =
        all_leaves.iter().map(|leaf| (leaf.group, (leaf.parent_error, leaf.lod_sphere))).collect();
    let check_origin = |lod: &ClusterLod| match lod.source_group {
        NO_GROUP => assert_eq!(lod.error, 0.0),
        group => assert_eq!((lod.error, lod.sphere), groups[&group]),
    };
    let (mut places, mut finest_triangles) = (Vec::new(), 0);
    for leaf in &all_leaves {
        assert_eq!((leaf.parent_error, leaf.lod_sphere), groups[&leaf.group]);
        assert_eq!(leaf.parent_error, mesh.groups[leaf.group as usize].error);
        assert!((1..=GROUP_MAX_CLUSTERS).contains(&leaf.count));
        if leaf.lod_sphere != lod_sphere {
            assert_contains(lod_sphere, leaf.lod_sphere);
        }
        places.extend((leaf.first..leaf.first + leaf.count).map(|index| (leaf.page, index)));
        for (lod, cluster) in clusters(&pages, leaf) {
            check_origin(lod);
            assert!(leaf.parent_error > lod.error * 1.001);
            if lod.source_group == NO_GROUP {
                finest_triangles += cluster.triangles.len();
            } else {
                assert_contains(leaf.lod_sphere, lod.sphere);
                assert!(mesh.children_of(leaf.group as usize).contains(&lod.source_group));
            }
            for position in cluster.positions.iter().map(|position| position.as_vec3()) {
                assert_contains(leaf.lod_sphere, position.extend(0.0));
                assert!(position.cmpge(leaf.box_min).all() && position.cmple(leaf.box_max).all());
            }
        }
    }
    assert!(mesh.groups.is_empty() || finest_triangles == mesh.head.triangles as usize);

    let whole_lod = |whole: &WholeCluster| pages[whole.page as usize][whole.cluster as usize].0;
    let wholes: Vec<ClusterLod> = mesh.whole_clusters.iter().map(whole_lod).collect();
    assert!(wholes.iter().zip(&mesh.whole_clusters).all(|(lod, whole)| lod.error == whole.error));
    assert!(wholes.iter().all(|lod| lod.sphere == lod_sphere || lod.error == 0.0));
    assert!(wholes.is_sorted_by(|coarse, fine| coarse.error > fine.error * 1.001));
    check_origin(&wholes[wholes.len() - 1]);
    assert_eq!(wholes[wholes.len() - 1].source_group, (mesh.groups.len() as u32).wrapping_sub(1));
    places.extend(mesh.whole_clusters.iter().map(|whole| (whole.page, whole.cluster)));
    places.sort_unstable();
    let all = (0..).zip(&pages).flat_map(|(page, clusters)| (0..clusters.len() as u32).map(move |index| (page, index)));
    assert!(places.into_iter().eq(all), "each cluster is listed once");
}

/// The errors at which the uniform cut changes, thinned out to about `count`, and 0.
fn thresholds(mesh: &MeshTables, count: usize) -> Vec<f32> {
    let mut errors: Vec<f32> = mesh.nodes.iter().map(|node| node.parent_error).collect();
    errors.sort_by(f32::total_cmp);
    let thinned = errors.iter().copied().step_by(errors.len() / count + 1);
    thinned.chain(mesh.whole_clusters.iter().map(|whole| whole.error)).chain([0.0]).collect()
}

fn check_watertight(mesh: &BakedMesh, seed: u32) {
    for error in thresholds(mesh.tables(), 6) {
        let cut = cut(mesh, error);
        assert!(!cut.is_empty() && open_edges(&cut) == 0, "the cut at {error} is open");
    }
    let (pages, sphere) = (pages_of(mesh), Vec4::from(mesh.tables().head.lod_sphere));
    for view in 0..8 {
        let random = |index: u32| noise(seed, view * 4 + index);
        let offset = (Vec3::new(random(0), random(1), random(2)) * 2.0 - 1.0) * sphere.w;
        let cut = walk(mesh.tables(), &pages, sphere.truncate() + offset, 0.003 * 200f32.powf(random(3)));
        assert!(!cut.is_empty() && open_edges(cut) == 0, "the cut from view {view} is open");
    }
}

fn assert_small_root(mesh: &BakedMesh) {
    let root = &cut(mesh, f32::MAX)[0];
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

        let percent = 100.0 * 0.002f64.powf(noise(seed, 99).into());
        let trimmed = in_memory(|sink| trim(&mesh, &mesh.cut_keeping(percent).unwrap(), sink)).unwrap();
        check_invariants(&trimmed);
        check_watertight(&trimmed, seed);
        let most = mesh.triangle_count() as f64 * percent / 100.0;
        prop_assert!((most / 2.5..=most.max(12.0)).contains(&(trimmed.triangle_count() as f64)));
    }
}

#[test]
fn a_bake_through_the_disk_gives_the_same_bytes_as_one_in_memory() {
    let source = ball(100, 0.1);
    let in_core = baked(&source);
    check_watertight(&in_core, 5);
    for allowance in [0, 3 << 20] {
        let scratch = Scratch::new(std::env::temp_dir(), allowance);
        let columns = MeshColumns::of(source.clone(), &scratch).unwrap();
        assert_eq!(in_memory(|sink| bake_columns(columns, None, &scratch, &|_| {}, sink)).unwrap(), in_core);
    }
}

/// Large enough for several cells in the first split and in the grouping, and for inner nodes.
#[test]
fn a_large_mesh_is_watertight_and_fills_its_clusters() {
    let mesh = baked(&plain(ball(150, 0.1)));
    check_invariants(&mesh);
    check_watertight(&mesh, 1);
    assert_eq!(mesh.tables().hierarchy_depth(), 2);
    let triangles = pages_of(&mesh).iter().flatten().map(|(_, cluster)| cluster.triangles.len()).sum::<usize>() as f64;
    assert!(triangles / mesh.cluster_count() as f64 > 120.0);
    assert!(triangles < 2.1 * mesh.triangle_count() as f64);
}

#[test]
fn materials_colours_and_charts_never_mix() {
    let mesh = baked(&ball(40, 0.1));
    assert_eq!(mesh.tables().head.material_slots, 6);
    for (_, cluster) in pages_of(&mesh).into_iter().flatten() {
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
fn thousands_of_triangles_may_meet_at_a_point_or_along_an_edge() {
    let rim = |index: u32| glam::Vec2::from_angle((index % 2000) as f32 * std::f32::consts::TAU / 2000.0).extend(0.0);
    let spindle = (0..2000).flat_map(|at| [[Vec3::Z, rim(at), rim(at + 1)], [Vec3::NEG_Z, rim(at + 1), rim(at)]]);
    let mesh = baked(&unwelded(spindle));
    check_invariants(&mesh);
    check_watertight(&mesh, 5);

    let fins = Vec::from_iter((0..2000).map(|at| [0, 1, 2 + at]));
    assert_eq!(Fans::new(2002, &fins).along(0, 1, &fins).count(), 16);
    let mesh = baked(&unwelded((0..2000).map(|at| [Vec3::Z, Vec3::NEG_Z, rim(at)])));
    assert_eq!(mesh.triangle_count(), 2000);
    check_invariants(&mesh);
    assert_small_root(&mesh);
}

#[test]
fn one_cluster_needs_no_levels() {
    let mesh = baked(&plain(ball(3, 0.0)));
    check_invariants(&mesh);
    assert!(mesh.tables().levels.is_empty() && mesh.tables().nodes.is_empty());
    assert!(mesh.tables().whole_clusters.len() > 3);
    assert_small_root(&mesh);
}
