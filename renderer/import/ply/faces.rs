//! Reads a PLY's polygons, and joins their triangles and those of its strips with its vertices.

use glam::Vec2;
use rayon::prelude::*;

use super::strips;
use super::table::{Block, Table};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::polygon::Polygons;
use crate::import::workspace::Workspace;
use crate::import::{material_slot, parts, seams};
use crate::scratch::MeshColumns;

/// A corner's UV as bits, which can be sorted and compared.
type UvBits = [u32; 2];

/// A mesh that grows by a window of faces at a time.
pub(super) struct Faces<'a> {
    /// As the file has them.
    vertices: MeshColumns<'static>,
    /// The triangles; and, if corners have UVs, the vertices that those make.
    mesh: MeshColumns<'static>,
    /// The polygons' list of UVs.
    texcoord: Option<usize>,
    /// The property by which a polygon picks one of the header's textures.
    texnumber: Option<usize>,
    texture_count: usize,
    /// A slot for each texture up to the last that is used. One more is for polygons that have none.
    pub slot_count: usize,
    workspace: Workspace<'a>,
}

impl<'a> Faces<'a> {
    pub fn new(
        vertices: MeshColumns<'static>,
        polygons: Option<&Table>,
        texture_count: usize,
        workspace: Workspace<'a>,
    ) -> Self {
        let mesh = MeshColumns { origin: vertices.origin, ..MeshColumns::default() };
        let texcoord = polygons.and_then(|table| table.element.list(&["texcoord"]));
        let texnumber = polygons.and_then(|table| table.element.scalar("texnumber")).filter(|_| texture_count > 0);
        Self { vertices, mesh, texcoord, texnumber, texture_count, slot_count: 1, workspace }
    }

    pub fn into_mesh(self) -> MeshColumns<'static> {
        match self.texcoord {
            Some(_) => self.mesh,
            None => MeshColumns {
                triangles: self.mesh.triangles,
                material_slots: self.mesh.material_slots,
                ..self.vertices
            },
        }
    }

    /// Reads the face element. Returns how many faces had under three corners.
    pub fn read_polygons(&mut self, table: &Table) -> Parsed<usize> {
        let (indices, mut all_too_short) = (index_list(table)?, 0);
        for window in table.windows() {
            // Counting first lets every block write straight to its place in the window.
            let counts = parts::in_order(window.par_iter().map(|block| {
                let (mut triangles, mut too_short) = (0, 0);
                table.read(block, &[], |record| {
                    triangles += record.length(indices).saturating_sub(2);
                    too_short += usize::from(record.length(indices) < 3);
                    Ok(())
                })?;
                Ok((triangles, too_short))
            }))?;
            all_too_short += counts.iter().map(|&(_, too_short)| too_short).sum::<usize>();

            let lengths = || counts.iter().map(|&(triangles, _)| triangles);
            let mut triangles = bytemuck::zeroed_vec(lengths().sum());
            let mut uvs = self.zero_uvs(triangles.len());
            let mut slots = vec![0; self.texnumber.map_or(0, |_| triangles.len())];
            let work = (
                window,
                parts::split(&mut triangles, lengths()),
                parts::split(&mut uvs, lengths()),
                parts::split(&mut slots, lengths()),
            );
            let read = |(block, triangles, uvs, slots)| self.read_block(table, block, indices, triangles, uvs, slots);
            parts::in_order(work.into_par_iter().map(read))?;
            self.slot_count = slots.iter().fold(self.slot_count, |count, &slot| count.max(usize::from(slot) + 1));
            self.append(triangles, &uvs, slots)?;
        }
        Ok(all_too_short)
    }

    fn read_block(
        &self,
        table: &Table,
        block: &Block,
        indices: usize,
        triangles: &mut [[u32; 3]],
        uvs: &mut [[UvBits; 3]],
        slots: &mut [u16],
    ) -> Parsed<()> {
        let wanted: Vec<usize> = [indices].into_iter().chain(self.texcoord).chain(self.texnumber).collect();
        let (mut corners, mut corner_uvs, mut polygons) = (Vec::new(), Vec::new(), Polygons::default());
        let (vertex_count, mut next) = (self.vertices.positions.len(), 0);
        table.read(block, &wanted, |record| {
            corners.clear();
            for &index in record.list(indices) {
                corners.push(vertex_index(index, vertex_count)?);
            }
            if let Some(texcoord) = self.texcoord {
                read_uvs(record.list(texcoord), corners.len(), &mut corner_uvs)?;
            }
            let first = next;
            next += corners.len().saturating_sub(2);
            match corners[..] {
                _ if next > triangles.len() => return Err("the file changed while it was read".into()),
                [] | [_] | [_, _] => {}
                [a, b, c] => {
                    triangles[first] = [a, b, c];
                    if let [a, b, c] = corner_uvs[..] {
                        uvs[first] = [a, b, c];
                    }
                }
                _ => polygons.add(first, &corners, &corner_uvs)?,
            }
            if let Some(texnumber) = self.texnumber {
                slots[first..next].fill(self.slot_of(record.value(texnumber))?);
            }
            Ok(())
        })?;
        polygons.triangulate(&self.vertices.positions, triangles, uvs)
    }

    /// MeshLab gives a polygon without a texture the number -1.
    fn slot_of(&self, texnumber: f64) -> Checked<u16> {
        match self.texture_count {
            count if texnumber < 0.0 => material_slot(count),
            count if texnumber < count as f64 => material_slot(texnumber as usize),
            count => {
                Err(format!("the texnumber {texnumber} is out of range: the header names {count} textures, from 0"))
            }
        }
    }

    /// Reads the tristrips element.
    pub fn read_strips(&mut self, table: &Table) -> Parsed<()> {
        strips::read(table, self.vertices.positions.len(), |triangles| {
            let uvs = self.zero_uvs(triangles.len());
            self.append(triangles, &uvs, Vec::new())
        })
    }

    /// Empty unless corners have UVs.
    fn zero_uvs(&self, triangle_count: usize) -> Vec<[UvBits; 3]> {
        bytemuck::zeroed_vec(self.texcoord.map_or(0, |_| triangle_count))
    }

    fn append(&mut self, mut triangles: Vec<[u32; 3]>, uvs: &[[UvBits; 3]], slots: Vec<u16>) -> Parsed<()> {
        if self.texcoord.is_some() {
            let (mut part, uvs) = seams::split(&self.vertices, &mut triangles, uvs)?;
            part.uvs[0] = bytemuck::cast_vec::<UvBits, Vec2>(uvs);
            seams::shift(&mut triangles, self.workspace.append_vertices(&mut self.mesh, part)?);
        }
        self.workspace.append_triangles(&mut self.mesh, triangles, slots)
    }
}

/// Replaces `uvs` with one for each corner. A face may have an empty list, and then they are zero.
fn read_uvs(coordinates: &[f64], corner_count: usize, uvs: &mut Vec<UvBits>) -> Checked<()> {
    if !coordinates.is_empty() && coordinates.len() != 2 * corner_count {
        return Err(format!("it has {corner_count} corners but {} texcoord values", coordinates.len()));
    }
    uvs.clear();
    uvs.extend(coordinates.as_chunks().0.iter().map(|&[u, v]| [u, 1.0 - v].map(|value| (value as f32).to_bits())));
    uvs.resize(corner_count, [0; 2]);
    Ok(())
}

pub(super) fn index_list(table: &Table) -> Parsed<usize> {
    let cause = || format!("the {} element has no list called vertex_indices", table.element.name);
    table.element.list(&["vertex_indices", "vertex_index"]).ok_or_else(|| Fault::new("header", cause()))
}

#[inline]
pub(super) fn vertex_index(value: f64, vertex_count: usize) -> Checked<u32> {
    let index = value as u32;
    if f64::from(index) == value && (index as usize) < vertex_count {
        Ok(index)
    } else {
        Err(format!("the vertex index {value} is out of range: there are {vertex_count} vertices, counted from 0"))
    }
}
