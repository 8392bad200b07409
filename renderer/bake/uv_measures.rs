//! What is measured of a whole mesh's UVs.

use glam::{DVec2, Vec2};

use super::cells::sample;
use super::grid::Grid;
use super::piece::{Piece, map_blocks};
use super::source::{gather, usable_uv};
use super::weld::edges;
use crate::Result;
use crate::pack::shared_uv_exponent;
use crate::scratch::MeshColumns;

const RATE_SAMPLES: usize = 16384;

/// For each set, about how far it goes in a step. Triangles on which it is constant do not count, and if all are so it
/// is zero. Where it runs along a line, as for a ramp, lengths stand in for areas.
pub fn uv_rates(mesh: &MeshColumns, grid: &Grid) -> Result<[f32; 2]> {
    let mut rates = [0.0; 2];
    for (rate, set) in rates.iter_mut().zip(&mesh.uvs).filter(|(_, set)| !set.is_empty()) {
        let piece = Piece::of_list(mesh, &sample(mesh.triangles.len(), RATE_SAMPLES))?;
        let uvs = set.gather(&piece.vertices)?;
        // In UV, and in the mesh's units.
        let (mut areas, mut lengths) = (DVec2::ZERO, DVec2::ZERO);
        for (triangle, vertices) in piece.triangles.iter().enumerate() {
            let corners @ [a, b, c] = piece.corners(triangle).map(|corner| corner.as_dvec3());
            let mapped @ [u, v, w] = vertices.map(|vertex| usable_uv(uvs.get(vertex as usize)).as_dvec2());
            let area = DVec2::new((v - u).perp_dot(w - u).abs(), (b - a).cross(c - a).length());
            let length = DVec2::new(
                edges(mapped).iter().map(|(from, to)| from.distance(*to)).sum(),
                edges(corners).iter().map(|(from, to)| from.distance(*to)).sum(),
            );
            for (sum, part) in [(&mut areas, area), (&mut lengths, length)] {
                if part.cmpgt(DVec2::ZERO).all() && part.is_finite() {
                    *sum += part;
                }
            }
        }
        let ratio = |sum: DVec2| if sum.y > 0.0 { sum.x / sum.y } else { 0.0 };
        let (by_area, by_length) = (ratio(areas).sqrt(), ratio(lengths));
        // A line at a slant has the area of its rounding.
        let is_line = by_area < by_length / 100.0;
        *rate = (if is_line { by_length } else { by_area } * grid.step).min(f32::MAX.into()) as f32;
    }
    Ok(rates)
}

/// For each set, an exponent with which all clusters can store it.
pub fn uv_exponents(mesh: &MeshColumns) -> Result<[i8; 2]> {
    let mut exponents = [0; 2];
    let join = |a: (Vec2, Vec2), b: (Vec2, Vec2)| (a.0.min(b.0), a.1.max(b.1));
    for (exponent, set) in exponents.iter_mut().zip(&mesh.uvs).filter(|(_, set)| !set.is_empty()) {
        let ranges = map_blocks(mesh.triangles.len(), |block| {
            let uvs = gather(set, mesh.triangles.read(block)?.as_flattened())?;
            Ok(uvs.iter().map(|uv| usable_uv(Some(uv))).map(|uv| (uv, uv)).fold((Vec2::MAX, Vec2::MIN), join))
        })?;
        let (least, greatest) = ranges.into_iter().fold((Vec2::MAX, Vec2::MIN), join);
        *exponent = shared_uv_exponent(least, greatest);
    }
    Ok(exponents)
}
