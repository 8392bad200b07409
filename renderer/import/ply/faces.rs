//! Reads a PLY's polygons and triangle strips.

use glam::Vec2;
use rayon::prelude::*;

use super::table::Table;
use crate::Mesh;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::{parts, polygon, seams};

/// A corner's UV as bits, which can be sorted and compared.
type UvBits = [u32; 2];

/// Reads the face element into `mesh`, which has its vertices. Returns how many faces had under three corners.
pub(super) fn read_polygons(table: &Table, mesh: &mut Mesh) -> Parsed<usize> {
    let indices = index_list(table)?;
    let texcoord = table.element.list(&["texcoord"]);
    let wanted: Vec<usize> = [indices].into_iter().chain(texcoord).collect();

    // Counting first lets every block write straight to its place in the mesh.
    let counts = parts::in_order(table.blocks.par_iter().map(|block| {
        let (mut triangles, mut too_short) = (0, 0);
        table.read(block, &[], |record| {
            triangles += record.length(indices).saturating_sub(2);
            too_short += usize::from(record.length(indices) < 3);
            Ok(())
        })?;
        Ok((triangles, too_short))
    }))?;
    let lengths = || counts.iter().map(|&(triangles, _)| triangles);
    mesh.triangles = bytemuck::zeroed_vec(lengths().sum());
    let mut uvs: Vec<[UvBits; 3]> = bytemuck::zeroed_vec(texcoord.map_or(0, |_| mesh.triangles.len()));

    let work = (&table.blocks, parts::split(&mut mesh.triangles, lengths()), parts::split(&mut uvs, lengths()));
    parts::in_order(work.into_par_iter().map(|(block, triangles, uvs)| {
        let (mut corners, mut triangle) = (Vec::new(), 0);
        table.read(block, &wanted, |record| {
            corners.clear();
            for &index in record.list(indices) {
                corners.push(vertex_index(index, mesh.positions.len())?);
            }
            let coordinates = texcoord.map_or(&[][..], |texcoord| record.list(texcoord));
            if !coordinates.is_empty() && coordinates.len() != 2 * corners.len() {
                return Err(format!("it has {} corners but {} texcoord values", corners.len(), coordinates.len()));
            }
            polygon::triangulate(&corners, &mesh.positions, |[a, b, c]| {
                triangles[triangle] = [corners[a], corners[b], corners[c]];
                if !coordinates.is_empty() {
                    let uv = |corner: usize| [coordinates[2 * corner], 1.0 - coordinates[2 * corner + 1]];
                    uvs[triangle] = [a, b, c].map(|corner| uv(corner).map(|value| (value as f32).to_bits()));
                }
                triangle += 1;
            })
        })
    }))?;

    if texcoord.is_some() {
        mesh.uvs[0] = bytemuck::cast_vec::<UvBits, Vec2>(seams::split(mesh, uvs.as_flattened())?);
    }
    Ok(counts.iter().map(|&(_, too_short)| too_short).sum())
}

/// Reads the tristrips element, in whose lists -1 starts a new strip.
pub(super) fn read_strips(table: &Table, vertex_count: usize) -> Parsed<Vec<[u32; 3]>> {
    let indices = index_list(table)?;
    let blocks = parts::in_order(table.blocks.par_iter().map(|block| {
        let mut triangles = Vec::new();
        table.read(block, &[indices], |record| {
            for strip in record.list(indices).split(|&index| index == -1.0) {
                let corners: Vec<u32> =
                    strip.iter().map(|&index| vertex_index(index, vertex_count)).collect::<Checked<_>>()?;
                triangles.extend(polygon::strip(&corners));
            }
            Ok(())
        })?;
        Ok(triangles)
    }))?;
    Ok(parts::join(&blocks, Vec::as_slice))
}

fn index_list(table: &Table) -> Parsed<usize> {
    let cause = || format!("the {} element has no list called vertex_indices", table.element.name);
    table.element.list(&["vertex_indices", "vertex_index"]).ok_or_else(|| Fault::new("header", cause()))
}

#[inline]
fn vertex_index(value: f64, vertex_count: usize) -> Checked<u32> {
    let index = value as u32;
    if f64::from(index) == value && (index as usize) < vertex_count {
        Ok(index)
    } else {
        Err(format!("the vertex index {value} is out of range: there are {vertex_count} vertices, counted from 0"))
    }
}
