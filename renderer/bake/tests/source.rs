//! What level 0 holds: the source's triangles and attributes, and the normals that were made for it.

use std::collections::{HashMap, HashSet};
use std::f32::consts::TAU;

use glam::{IVec3, Vec3};

use super::shapes::{ball, noise, plain, unwelded};
use super::{baked, cut, open_edges, pages_of};
use crate::pack::BakedMesh;
use crate::{Mesh, MissingNormals, bake};

fn snap(mesh: &BakedMesh, position: Vec3) -> IVec3 {
    ((position.as_dvec3() - mesh.tables().head.grid_origin) / mesh.position_step()).round().as_ivec3()
}

/// Each corner of level 0 as its position, its normal and its triangle's normal.
fn corner_normals(mesh: &BakedMesh) -> Vec<(IVec3, Vec3, Vec3)> {
    let mut corners = Vec::new();
    for cluster in cut(mesh, 0.0) {
        for triangle in cluster.triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let [a, b, c] = triangle.map(|vertex| cluster.positions[vertex].as_vec3());
            let face = (b - a).cross(c - a).normalize();
            let normal = |vertex: usize| cluster.normals.get(vertex).copied().unwrap_or(Vec3::ZERO);
            corners.extend(triangle.map(|vertex| (cluster.positions[vertex], normal(vertex), face)));
        }
    }
    corners
}

#[test]
fn level_zero_is_the_source() {
    let mut source = ball(60, 0.1);
    source.normals = source.positions.iter().map(|&position| position * 3.0).collect();
    source.uvs[1] = source.uvs[0].iter().map(|uv| -*uv * 2.0).collect();
    let mesh = baked(&source);

    let mut missing = HashMap::new();
    for (&[a, b, c], &slot) in source.triangles.iter().zip(&source.material_slots) {
        for vertices in [[a, b, c], [b, c, a], [c, a, b]].map(|rotation| rotation.map(|vertex| vertex as usize)) {
            missing.insert(vertices.map(|vertex| snap(&mesh, source.positions[vertex])), (vertices[0], slot));
        }
    }
    for cluster in cut(&mesh, 0.0) {
        for (&[a, b, c], &slot) in cluster.triangles.iter().zip(&cluster.material_slots) {
            for vertices in [[a, b, c], [b, c, a], [c, a, b]].map(|rotation| rotation.map(usize::from)) {
                let (wanted, wanted_slot) = missing.remove(&vertices.map(|vertex| cluster.positions[vertex])).unwrap();
                let vertex = vertices[0];
                assert_eq!((slot, cluster.colors[vertex]), (wanted_slot, source.colors[wanted]));
                assert!(cluster.normals[vertex].distance(source.normals[wanted].normalize()) < 0.005);
                assert!((0..2).all(|set| cluster.uvs[set][vertex].abs_diff_eq(source.uvs[set][wanted], 1e-5)));
            }
        }
    }
    assert!(missing.is_empty());
}

#[test]
fn a_chamfered_rod_is_round_with_sharp_rims() {
    const SIDES: u32 = 24;
    let profile = [(0.0, 0.0), (1.0, 0.0), (1.0, 3.0), (0.8, 3.2), (0.0, 3.2)];
    let around = |side: u32, (radius, height): (f32, f32)| {
        (glam::Vec2::from_angle((side % SIDES) as f32 * TAU / SIDES as f32) * radius).extend(height)
    };
    let quads = (0..SIDES).flat_map(|side| profile.windows(2).map(move |band| (side, band[0], band[1])));
    let mesh = baked(&unwelded(quads.flat_map(|(side, low, high)| {
        let [a, b, c, d] = [around(side, low), around(side + 1, low), around(side + 1, high), around(side, high)];
        [[a, b, c], [a, c, d]]
    })));
    for (position, normal, face) in corner_normals(&mesh) {
        let outward = (position - snap(&mesh, Vec3::ZERO)).as_vec3().truncate().normalize_or_zero();
        let wanted = (outward * face.truncate().length()).extend(face.z);
        assert!(normal.distance(wanted) < 0.02, "{normal} is not {wanted}");
    }
}

#[test]
fn a_noisy_surface_keeps_one_normal_a_position() {
    let mut source = plain(ball(60, 0.0));
    for position in &mut source.positions {
        let seed = position.to_array().iter().fold(0u32, |seed, x| seed.rotate_left(9) ^ (x + 0.0).to_bits());
        // Up to half an edge.
        *position *= 1.0 + noise(seed, 0) * 0.012;
    }
    let corners = corner_normals(&baked(&source));
    let positions: HashSet<_> = corners.iter().map(|corner| corner.0).collect();
    let vertices: HashSet<_> = corners.iter().map(|corner| (corner.0, corner.1.to_array().map(f32::to_bits))).collect();
    assert!(vertices.len() < positions.len() * 101 / 100, "{} for {}", vertices.len(), positions.len());
    assert!(corners.iter().all(|(position, normal, _)| position.as_vec3().normalize().dot(*normal) > 0.5));
}

#[test]
fn only_missing_normals_are_made() {
    let mut source = plain(ball(8, 0.0));
    let given = |position: Vec3| {
        if position.y > 0.0 {
            Vec3::X
        } else if position.x > 0.0 {
            Vec3::NAN
        } else {
            Vec3::ZERO
        }
    };
    source.normals = source.positions.iter().copied().map(given).collect();
    for (position, normal, _) in corner_normals(&baked(&source)) {
        assert!(normal.distance(if position.y > 0 { Vec3::X } else { position.as_vec3().normalize() }) < 0.1);
    }
    source.missing_normals = MissingNormals::Flat;
    for (position, normal, _) in corner_normals(&baked(&source)) {
        assert_eq!(normal, if position.y > 0 { Vec3::X } else { Vec3::ZERO });
    }
    source.normals.clear();
    let mesh = baked(&source);
    assert!(pages_of(&mesh).iter().flatten().all(|(_, cluster)| cluster.normals.is_empty()));
}

#[test]
fn a_sliver_that_closes_a_mesh_is_kept() {
    // A tetrahedron with a fifth vertex halfway along the edge from 0 to 1, on one side of that edge only.
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::X / 2.0];
    let triangles = vec![[0, 2, 1], [0, 4, 3], [4, 1, 3], [1, 2, 3], [2, 0, 3], [0, 1, 4]];
    let baked = bake(&Mesh { positions, triangles, ..Mesh::default() }, |_| {}).unwrap();
    assert!(baked.dropped().is_empty());
    assert_eq!(open_edges(&cut(&baked, 0.0)), 0);
}

#[test]
fn a_finely_divided_cube_keeps_its_shape_and_its_sharp_edges() {
    let mut source = plain(ball(32, 0.0));
    let onto_cube = |position: Vec3| (position / position.abs().max_element() * 16.0).round();
    source.positions = source.positions.into_iter().map(onto_cube).collect();
    let mesh = baked(&source);
    let cut = cut(&mesh, 1.0);
    assert!(cut.len() == 1 && cut[0].triangles.len() <= 24, "{} clusters", cut.len());
    for triangle in cut[0].triangles.iter().map(|triangle| triangle.map(usize::from)) {
        let side = cut[0].normals[triangle[0]];
        assert_eq!(side.abs().max_element(), 1.0);
        for vertex in triangle {
            assert_eq!(cut[0].normals[vertex], side);
            assert_eq!(cut[0].positions[vertex].dot(side.as_ivec3()), snap(&mesh, Vec3::splat(16.0)).x);
        }
    }
}
