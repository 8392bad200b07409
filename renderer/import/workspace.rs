//! The memory that an import may use: how much of a file it takes on at a time, and where the results go.
//!
//! A thread parses a *chunk* of the file. The chunks of a *window* are parsed in parallel, and what they make goes to
//! the scratch before the next window starts. Without a limit on memory, the whole file is one window.

use std::ops::Range;

use bytemuck::Pod;

use super::fault::{Fault, Parsed};
use super::parts;
use crate::scratch::{Column, MeshColumns, Scratch};
use crate::{Mesh, MorphTarget};

/// How many times its own size a window may take while it is parsed. Faces with seams come nearest.
const WINDOW_GROWTH: usize = 16;
/// Enough to keep every core busy.
const CHUNKS_PER_WINDOW: usize = 32;
/// Small enough to stay in a core's cache, and to keep every core busy on a file of a few megabytes.
const LARGEST_CHUNK_BYTES: usize = 256 << 10;
/// What a vertex or a triangle counts as in a window, where it is not measured by its bytes in the file.
pub(super) const BYTES_PER_VALUE: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Workspace<'a> {
    pub scratch: &'a Scratch,
    working_bytes: usize,
}

impl<'a> Workspace<'a> {
    pub fn new(scratch: &'a Scratch, working_bytes: u64) -> Self {
        Self { scratch, working_bytes: usize::try_from(working_bytes).unwrap_or(usize::MAX) }
    }

    fn window_bytes(self) -> usize {
        self.working_bytes / WINDOW_GROWTH
    }

    pub fn chunk_bytes(self) -> usize {
        (self.window_bytes() / CHUNKS_PER_WINDOW).clamp(1, LARGEST_CHUNK_BYTES)
    }

    /// The longest line or record that is read. The least leaves room for a polygon of the most corners.
    pub fn longest_record_bytes(self) -> usize {
        self.window_bytes().max(1 << 20)
    }

    /// Groups consecutive items into windows. One that is larger than a window is alone in its own.
    pub fn windows<T>(self, mut items: &[T], bytes: impl Fn(&T) -> usize) -> impl Iterator<Item = &[T]> {
        std::iter::from_fn(move || {
            let mut total = 0;
            let fitting = items.iter().take_while(|item| {
                total += bytes(item);
                total <= self.window_bytes()
            });
            items.split_off(..fitting.count().max(1))
        })
    }

    /// Cuts `count` vertices or triangles into windows. Each starts at an even one, as a part of a strip must.
    pub fn ranges(self, count: usize) -> impl Iterator<Item = Range<usize>> {
        parts::ranges(0..count, 2 * (self.window_bytes() / BYTES_PER_VALUE / 2).max(1))
    }

    /// Whether so many vertices or triangles fill a window.
    pub fn is_full(self, count: usize) -> bool {
        count >= self.window_bytes() / BYTES_PER_VALUE
    }

    /// Hands `values` to the scratch, as the end of `column`.
    pub fn append<T: Pod>(self, column: &mut Column<'static, T>, values: Vec<T>) -> Parsed<()> {
        column.push(self.scratch.keep(values)?);
        Ok(())
    }

    /// Appends the vertices of `part`, and returns the index of the first. Streams that only one of the two has are
    /// completed with values that mean none.
    pub fn append_vertices(self, mesh: &mut MeshColumns<'static>, part: Mesh) -> Parsed<u32> {
        let added = mesh.positions.len()..mesh.positions.len() + part.positions.len();
        if u32::try_from(added.end).is_err() {
            return Err(Fault::new("vertices", "a mesh needs 2^32 or more"));
        }
        self.append(&mut mesh.positions, part.positions)?;
        self.append_optional(&mut mesh.normals, &added, part.normals, Default::default())?;
        self.append_optional(&mut mesh.tangents, &added, part.tangents, Default::default())?;
        self.append_optional(&mut mesh.colors, &added, part.colors, [255; 4])?;
        for (column, uvs) in mesh.uvs.iter_mut().zip(part.uvs) {
            self.append_optional(column, &added, uvs, Default::default())?;
        }
        for ((column, joints), (weighing, weights)) in
            mesh.joints.iter_mut().zip(part.joints).zip(mesh.weights.iter_mut().zip(part.weights))
        {
            self.append_optional(column, &added, joints, Default::default())?;
            self.append_optional(weighing, &added, weights, Default::default())?;
        }
        append_morphs(mesh.morph_targets.to_mut(), &added, part.morph_targets);
        Ok(added.start as u32)
    }

    /// Appends triangles with their material slots, which may be empty for slot 0.
    pub fn append_triangles(
        self,
        mesh: &mut MeshColumns<'static>,
        triangles: Vec<[u32; 3]>,
        slots: Vec<u16>,
    ) -> Parsed<()> {
        let added = mesh.triangles.len()..mesh.triangles.len() + triangles.len();
        self.append(&mut mesh.triangles, triangles)?;
        self.append_optional(&mut mesh.material_slots, &added, slots, 0)
    }

    /// Puts `values`, if there are any, at `added`. A column that is not empty is complete afterwards.
    fn append_optional<T: Pod>(
        self,
        column: &mut Column<'static, T>,
        added: &Range<usize>,
        values: Vec<T>,
        filler: T,
    ) -> Parsed<()> {
        if column.is_empty() && values.is_empty() {
            return Ok(());
        }
        for range in self.ranges(added.end - values.len() - column.len()) {
            self.append(column, vec![filler; range.len()])?;
        }
        self.append(column, values)
    }

    /// Makes one parcel of each column that memory has room to copy, since those are the fastest to gather from.
    pub fn finish(self, mesh: MeshColumns<'static>) -> Parsed<MeshColumns<'static>> {
        let (most_bytes, [first_uvs, second_uvs]) = (self.working_bytes / 2, mesh.uvs);
        let ([first_joints, second_joints], [first_weights, second_weights]) = (mesh.joints, mesh.weights);
        Ok(MeshColumns {
            positions: mesh.positions.joined(most_bytes, self.scratch)?,
            normals: mesh.normals.joined(most_bytes, self.scratch)?,
            uvs: [first_uvs.joined(most_bytes, self.scratch)?, second_uvs.joined(most_bytes, self.scratch)?],
            tangents: mesh.tangents.joined(most_bytes, self.scratch)?,
            colors: mesh.colors.joined(most_bytes, self.scratch)?,
            joints: [first_joints.joined(most_bytes, self.scratch)?, second_joints.joined(most_bytes, self.scratch)?],
            weights: [
                first_weights.joined(most_bytes, self.scratch)?,
                second_weights.joined(most_bytes, self.scratch)?,
            ],
            triangles: mesh.triangles.joined(most_bytes, self.scratch)?,
            material_slots: mesh.material_slots.joined(most_bytes, self.scratch)?,
            ..mesh
        })
    }
}

/// As [`Workspace::append_optional`], but these stay in memory.
fn append_morphs(targets: &mut Vec<MorphTarget>, added: &Range<usize>, more: Vec<MorphTarget>) {
    targets.resize_with(targets.len().max(more.len()), MorphTarget::default);
    let more = more.into_iter().chain(std::iter::repeat_with(MorphTarget::default));
    for (MorphTarget { positions, normals, tangents }, more) in targets.iter_mut().zip(more) {
        for (stream, values) in [(positions, more.positions), (normals, more.normals), (tangents, more.tangents)] {
            if !stream.is_empty() || !values.is_empty() {
                stream.resize(added.end - values.len(), Default::default());
                stream.extend(values);
            }
        }
    }
}
