//! Meshes to bake.

use glam::{Vec2, Vec3};

use crate::Mesh;

/// A number from 0 to 1 that looks random.
pub fn noise(seed: u32, index: u32) -> f32 {
    (crate::bake::weld::hash([seed as i32, index as i32, 1].into()) >> 40) as f32 / (1 << 24) as f32
}

/// Adds a closed, bumpy ball of `12 * cells²` triangles. It is a blown-up cube whose six sides share positions but
/// no vertices. Each side has its own material, colour and UV chart, and U runs from `side` to `side + 0.5`.
pub fn add_ball(mesh: &mut Mesh, center: Vec3, cells: u32, bumpiness: f32) {
    for side in 0..6 {
        let first = mesh.positions.len() as u32;
        for (row, column) in (0..=cells).flat_map(|row| (0..=cells).map(move |column| (row, column))) {
            let [u, v] = [column, row].map(|step| (2 * step as i32 - cells as i32) as f32 / cells as f32);
            let mut on_cube = if side < 3 { [u, v, 1.0] } else { [v, u, -1.0] };
            on_cube.rotate_right(side % 3);
            let direction = Vec3::from(on_cube).normalize();
            let waves = (direction * 7.0 + center).map(f32::sin).element_product()
                + (direction * 31.0).map(f32::cos).element_product() / 4.0;
            mesh.positions.push(center + direction * (1.0 + bumpiness * waves));
            mesh.uvs[0].push(Vec2::new(side as f32 + (u + 1.0) / 4.0, (v + 1.0) / 2.0));
            mesh.colors.push([side as u8 * 50, (row * 255 / cells) as u8, 0, 255]);
        }
        for corner in (0..cells).flat_map(|row| (0..cells).map(move |column| first + row * (cells + 1) + column)) {
            let above = corner + cells + 1;
            mesh.triangles.extend([[corner, corner + 1, above + 1], [corner, above + 1, above]]);
            mesh.material_slots.extend([side as u16; 2]);
        }
    }
}

pub fn ball(cells: u32, bumpiness: f32) -> Mesh {
    let mut mesh = Mesh::default();
    add_ball(&mut mesh, Vec3::ZERO, cells, bumpiness);
    mesh
}

/// `mesh` with positions alone.
pub fn plain(mesh: Mesh) -> Mesh {
    Mesh { positions: mesh.positions, triangles: mesh.triangles, ..Mesh::default() }
}

/// A mesh in which no two triangles share a vertex.
pub fn unwelded(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Mesh {
    let positions: Vec<Vec3> = triangles.into_iter().flatten().collect();
    let triangles = (0..positions.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
    Mesh { positions, triangles, ..Mesh::default() }
}

pub fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
}

/// `mesh` unwelded, with each triangle's own normal at its corners.
pub fn faceted(mesh: &Mesh) -> Mesh {
    let normals = corners(mesh).flat_map(|[a, b, c]| [(b - a).cross(c - a); 3]).collect();
    Mesh { normals, ..unwelded(corners(mesh)) }
}
