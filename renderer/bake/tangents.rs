//! Makes the tangents that normal maps are baked against (Mikkelsen, "Simulation of wrinkled surfaces revisited",
//! 2008).

use glam::{Vec2, Vec3, Vec4};
use meshopt::TangentOptions;

use super::grid::Grid;
use super::neighborhood::Neighborhood;
use super::patch::{Normal, Tangent};
use crate::scratch::MeshColumns;

/// The UV set from which missing tangents are made, if the mesh asks for them and has that set.
pub fn source_set(mesh: &MeshColumns) -> Option<usize> {
    mesh.tangent_uv_set.map(|set| set as usize).filter(|&set| !mesh.uvs[set].is_empty())
}

/// The tangents of each of the neighbourhood's triangles. They hold at the points inside, whose whole fans it has.
/// `shading(triangle, corner)` gives a corner's normal and UV.
///
/// A flat corner gets none: its tangent is its triangle's own, and storing that would only split vertices.
pub fn make_tangents(
    neighborhood: &Neighborhood,
    grid: &Grid,
    shading: impl Fn(usize, usize) -> (Normal, Vec2),
) -> Vec<[Tangent; 3]> {
    let Neighborhood { piece, indices, triangles, .. } = neighborhood;
    let (mut positions, mut normals, mut uvs) = (Vec::<Vec3>::new(), Vec::<Vec3>::new(), Vec::<Vec2>::new());
    // A vertex is listed again when its normal changes, as at a crease that was made.
    let mut latest = vec![None; piece.positions.len()];
    let mut corners = Vec::with_capacity(3 * triangles.len());
    for (triangle, &index) in indices.iter().enumerate() {
        for (corner, vertex) in piece.triangles[index as usize].map(|vertex| vertex as usize).into_iter().enumerate() {
            let (normal, uv) = shading(triangle, corner);
            if latest[vertex].is_none_or(|(listed, _)| listed != normal) {
                latest[vertex] = Some((normal, positions.len() as u32));
                // In steps, so that squares neither overflow nor vanish. Unsnapped, as for normals.
                positions.push((piece.positions[vertex].as_dvec3() / grid.step).as_vec3());
                normals.push(normal.get().normalize_or_zero());
                uvs.push(uv);
            }
            corners.extend(latest[vertex].map(|(_, listed)| listed));
        }
    }
    let tangents = meshopt::generate_tangents(
        Some(&corners),
        bytemuck::cast_slice(&positions),
        bytemuck::cast_slice(&normals),
        bytemuck::cast_slice(&uvs),
        TangentOptions::Compatible | TangentOptions::ZeroFallback,
    );
    let tangent = |corner: usize| match tangents[corner] {
        _ if normals[corners[corner] as usize] == Vec3::ZERO => Tangent::NONE,
        // MikkTSpace's bitangent runs along V, which is down the image here.
        [x, y, z, sign] => Tangent::new(Vec4::new(x, y, z, -sign)),
    };
    (0..triangles.len()).map(|triangle| [0, 1, 2].map(|corner| tangent(3 * triangle + corner))).collect()
}
