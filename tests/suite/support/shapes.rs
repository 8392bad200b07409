//! Meshes that the tests make for themselves.

use std::f32::consts::{PI, TAU};

use grainwork::glam::Vec3;
use grainwork::{BakedMesh, Mesh, bake};

pub fn mesh(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Mesh {
    let mut mesh = Mesh::default();
    (mesh.positions, mesh.triangles) = (positions, triangles);
    mesh
}

pub fn baked(mesh: &Mesh) -> BakedMesh {
    bake(mesh, |_| {}).unwrap()
}

/// `columns` x `rows` quads over the unit square, facing along the cross product of the two directions.
pub fn sheet(columns: u32, rows: u32, position: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let points = (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row)));
    let corners = (0..rows).flat_map(|row| (0..columns).map(move |column| row * (columns + 1) + column));
    mesh(
        points.map(|(column, row)| position(column as f32 / columns as f32, row as f32 / rows as f32)).collect(),
        corners.flat_map(|at| [[at, at + 1, at + columns + 2], [at, at + columns + 2, at + columns + 1]]).collect(),
    )
}

/// From -1 to 1 in x and y, facing +z.
pub fn square(quads: u32) -> Mesh {
    sheet(quads, quads, |u, v| Vec3::new(2.0 * u - 1.0, 2.0 * v - 1.0, 0.0))
}

/// A closed sphere of radius 1, with relief of up to `bumps` at several scales. It has about 4 x `rings`² triangles.
pub fn sphere(rings: u32, bumps: f32) -> Mesh {
    sheet(2 * rings, rings, |u, v| {
        let (around, up) = (u.fract() * TAU, v * PI);
        let width = if v == 1.0 { 0.0 } else { up.sin() };
        let direction = Vec3::new(width * around.sin(), -up.cos(), width * around.cos());
        let wave = |frequency: f32| (direction * frequency + 1.0).map(f32::sin).element_product() / frequency;
        direction * (1.0 + bumps * (2.5 * wave(5.0) + 4.0 * wave(13.0) + 6.0 * wave(31.0)))
    })
}

/// A closed box from -1 to 1, with hard edges. Each side has UVs and a material slot of its own, and so many quads across.
pub fn cube(quads: u32) -> Mesh {
    let mut all = Mesh::default();
    for (slot, normal) in (0..).zip(Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis])) {
        let (right, first) = (Vec3::new(normal.z, normal.x, normal.y), all.positions.len() as u32);
        let side = square(quads);
        all.positions.extend(side.positions.iter().map(|at| normal + right * at.x + normal.cross(right) * at.y));
        all.normals.resize(all.positions.len(), normal);
        all.uvs[0].extend(side.positions.iter().map(|at| at.truncate() * 0.43 + 0.17 * f32::from(slot)));
        all.triangles.extend(side.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        all.material_slots.resize(all.triangles.len(), slot);
    }
    all.closes_seams = true;
    all
}
