//! Tangents at every level, against the formulas of the shapes that they are made for.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::shapes::{ball, noise};
use super::{baked, cut, pages_of};
use crate::bake::{bake_columns, in_memory, trim};
use crate::scratch::{MeshColumns, Scratch};
use crate::{Mesh, MissingNormals, bake};

/// A wavy sheet that faces +z. Its image is upright, and mirrored where x is negative, with no vertex split for that.
fn mirrored_sheet(cells: u32) -> Mesh {
    let mut mesh = Mesh { tangent_uv_set: Some(0), ..Mesh::default() };
    for (row, column) in (0..=cells).flat_map(|row| (0..=cells).map(move |column| (row, column))) {
        let [x, y] = [column, row].map(|step| (2 * step as i32 - cells as i32) as f32 / cells as f32);
        mesh.positions.push(Vec3::new(x, y, 0.2 * (3.0 * x).sin() + 0.1 * (2.0 * y).cos()));
        mesh.uvs[0].push(Vec2::new(x.abs(), (1.0 - y) / 2.0));
    }
    for corner in (0..cells).flat_map(|row| (0..cells).map(move |column| row * (cells + 1) + column)) {
        let above = corner + cells + 1;
        mesh.triangles.extend([[corner, corner + 1, above + 1], [corner, above + 1, above]]);
    }
    mesh
}

#[test]
fn made_tangents_follow_u_at_every_level_and_never_cross_a_mirror() {
    let mesh = baked(&mirrored_sheet(64));
    for (lod, cluster) in pages_of(&mesh).into_iter().flatten() {
        let error = lod.error * mesh.position_step() as f32;
        for triangle in cluster.triangles.iter().map(|triangle| triangle.map(usize::from)) {
            let side = cluster.tangents[triangle[0]].w;
            for vertex in triangle {
                let (x, tangent) = (mesh.position(cluster.positions[vertex]).x as f32, cluster.tangents[vertex]);
                assert!(side.abs() == 1.0 && tangent.w == side && x * side >= -error, "{tangent} at {x}");
                let wanted = Vec3::new(1.0, 0.0, 0.6 * (3.0 * x).cos()).normalize() * side;
                let miss = tangent.truncate().distance(wanted);
                assert!(miss < 0.03 + 2.0 * error.sqrt(), "{tangent} is not {wanted} at an error of {error}");
                assert!(tangent.truncate().dot(cluster.normals[vertex]).abs() < 0.01);
            }
        }
    }
    let trimmed = in_memory(|sink| trim(&mesh, &mesh.cut_keeping(30.0).unwrap(), sink)).unwrap();
    assert!(pages_of(&trimmed).iter().flatten().all(|(_, cluster)| cluster.tangents.len() == cluster.positions.len()));
}

#[test]
fn cells_leave_no_seam_in_tangents_whatever_the_memory() {
    let mut source = mirrored_sheet(200);
    // Uneven enough that a tangent from half a fan would differ.
    source.uvs[0].iter_mut().zip(0..).for_each(|(uv, index)| uv.y += noise(1, index) / 1000.0);
    let mesh = baked(&source);
    let mut seen = HashMap::new();
    for cluster in cut(&mesh, 0.0) {
        for (&position, &tangent) in cluster.positions.iter().zip(&cluster.tangents) {
            assert_eq!(*seen.entry((position, tangent.w as i32)).or_insert(tangent), tangent);
        }
    }
    assert_eq!(seen.len(), 201 * 202);

    let scratch = Scratch::new(std::env::temp_dir(), 0);
    let columns = MeshColumns::of(source, &scratch).unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let on_disk = one_thread.install(|| in_memory(|sink| bake_columns(columns, None, &scratch, &|_| {}, sink)));
    assert_eq!(on_disk.unwrap(), mesh);
}

#[test]
fn supplied_tangents_win_and_only_missing_ones_are_made() {
    let mut source = mirrored_sheet(16);
    let given = |position: &Vec3| match position {
        Vec3 { y: 0.0.., .. } => Vec4::new(0.0, 3.0, 0.0, -1.0),
        Vec3 { x: 0.0.., .. } => Vec4::NAN,
        _ => Vec4::W,
    };
    source.tangents = source.positions.iter().map(given).collect();
    source.uvs.swap(0, 1);
    for tangent_uv_set in [Some(1), Some(0), None] {
        let mesh = baked(&Mesh { tangent_uv_set, ..source.clone() });
        for cluster in cut(&mesh, 0.0) {
            for (vertex, &position) in cluster.positions.iter().enumerate() {
                let tangent = cluster.tangents.get(vertex).copied().unwrap_or_default();
                match (mesh.position(position).y >= 0.0, tangent_uv_set) {
                    (true, _) => assert_eq!(tangent, Vec4::new(0.0, 1.0, 0.0, -1.0)),
                    (false, Some(1)) => assert!(tangent.x * tangent.w > 0.8, "{tangent}"),
                    (false, _) => assert_eq!(tangent, Vec4::ZERO),
                }
            }
        }
    }
}

#[test]
fn flat_shading_stores_no_tangents() {
    let flat = Mesh { missing_normals: MissingNormals::Flat, ..ball(8, 0.1) };
    assert_eq!(baked(&Mesh { tangent_uv_set: Some(0), ..flat.clone() }), baked(&flat));
}

#[test]
fn tangents_that_fit_no_mesh_are_refused() {
    let cause = |mesh: Mesh| bake(&mesh, |_| {}).unwrap_err().to_string();
    assert!(cause(Mesh { tangent_uv_set: Some(2), ..ball(1, 0.0) }).contains("UV set 2"));
    assert!(cause(Mesh { tangents: vec![Vec4::X], ..ball(1, 0.0) }).contains("1 tangents for 24 positions"));
}
