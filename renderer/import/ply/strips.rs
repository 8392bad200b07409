//! Reads a PLY's tristrips element, in whose lists -1 starts a new strip.
//!
//! One record often holds the whole mesh, so a long list in a binary file is read a part at a time.

use super::faces::{index_list, vertex_index};
use super::header::Encoding;
use super::record::Values;
use super::table::{Block, Table};
use crate::import::fault::{Checked, Parsed};
use crate::import::{parts, polygon};

const RESTART: f64 = -1.0;

/// Gives the triangles to `emit`, a window at a time.
pub(super) fn read(
    table: &Table,
    vertex_count: usize,
    mut emit: impl FnMut(Vec<[u32; 3]>) -> Parsed<()>,
) -> Parsed<()> {
    let indices = index_list(table)?;
    let mut strips = Strips { vertex_count, corners: Vec::new(), triangles: Vec::new() };
    let mut emit_if_full = |strips: &mut Strips| match table.workspace.is_full(strips.triangles.len()) {
        true => emit(std::mem::take(&mut strips.triangles)),
        false => Ok(()),
    };
    for block in &table.blocks {
        if table.encoding != Encoding::Ascii && block.records.len() == 1 {
            read_in_parts(table, block, indices, &mut strips, &mut emit_if_full)?;
        } else {
            table.read(block, &[indices], |record| strips.extend(record.list(indices)).map(|()| strips.restart()))?;
        }
        emit_if_full(&mut strips)?;
    }
    emit(strips.triangles)
}

/// Reads the list of a block that is one binary record.
fn read_in_parts(
    table: &Table,
    block: &Block,
    indices: usize,
    strips: &mut Strips,
    mut after_part: impl FnMut(&mut Strips) -> Parsed<()>,
) -> Parsed<()> {
    let fault = |cause| table.fault(block.records.start, cause);
    // Stepping to the end of the list shows where it lies.
    let (mut cursor, mut length) = (table.cursor(block.bytes.start), 0);
    for property in &table.element.properties[..=indices] {
        length = property.length.map_or(Ok(1), |scalar| cursor.read_length(scalar)).map_err(fault)?;
        cursor.skip(property.scalar, length).map_err(fault)?;
    }
    let (scalar, end) = (table.element.properties[indices].scalar, cursor.offset);
    let part_bytes = table.workspace.chunk_bytes().next_multiple_of(scalar.size());
    for part in parts::ranges(end - length * scalar.size()..end, part_bytes) {
        let bytes = table.input.read(part)?;
        let mut values = table.binary(&bytes);
        let list: Checked<Vec<f64>> = (0..bytes.len() / scalar.size()).map(|_| values.read(scalar)).collect();
        list.and_then(|list| strips.extend(&list)).map_err(fault)?;
        after_part(strips)?;
    }
    strips.restart();
    Ok(())
}

struct Strips {
    vertex_count: usize,
    /// The end of the current strip, from its first triangle that is not yet in `triangles`.
    corners: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl Strips {
    fn extend(&mut self, list: &[f64]) -> Checked<()> {
        for &value in list {
            if value == RESTART {
                self.restart();
            } else {
                self.corners.push(vertex_index(value, self.vertex_count)?);
            }
        }
        // What is left keeps its winding if an even number of triangles is taken.
        let taken = self.corners.len().saturating_sub(2) / 2 * 2;
        self.triangles.extend(polygon::strip(&self.corners).take(taken));
        self.corners.drain(..taken);
        Ok(())
    }

    fn restart(&mut self) {
        self.triangles.extend(polygon::strip(&self.corners));
        self.corners.clear();
    }
}
