//! Reads STL, binary or ASCII. Its facet normals are often wrong or zero, so the winding alone counts.

use std::ops::Range;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::fault::{Checked, Fault, Parsed};
use super::input::{Input, SCAN_BYTES};
use super::text::{Keyword, Text, Words, quoted};
use super::workspace::Workspace;
use super::{chunks, origin, parts};
use crate::scratch::{Column, MeshColumns};

/// Eighty bytes of free text, and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
const FACET_BYTES: usize = 50;

/// An origin, and the corners of every facet relative to it.
type Corners = (DVec3, Column<'static, Vec3>);

pub(super) fn parse(input: &Input, workspace: Workspace, warnings: &mut Vec<String>) -> Parsed<MeshColumns<'static>> {
    let head = input.read_up_to(0, SCAN_BYTES)?;
    let (origin, positions) = match is_ascii(&head, input.len())? {
        true => read_ascii(input, workspace)?,
        false => read_binary(input, count_facets(&head, input.len(), warnings)?, workspace)?,
    };
    let mut mesh = MeshColumns { origin, positions, ..MeshColumns::default() };
    for facets in workspace.ranges(mesh.positions.len() / 3) {
        let triangles = facets.into_par_iter().map(|facet| [0, 1, 2].map(|corner| (3 * facet + corner) as u32));
        workspace.append(&mut mesh.triangles, triangles.collect())?;
    }
    Ok(mesh)
}

fn check_corner_count(count: usize) -> Parsed<()> {
    u32::try_from(count).map(drop).map_err(|_| Fault::new("facets", "they have over 2^32 corners"))
}

fn claimed_facets(head: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*head.get(..HEADER_BYTES)?.last_chunk()?).into())
}

/// Many binary files start with "solid" too, so that word alone does not decide.
fn is_ascii(head: &[u8], file_bytes: usize) -> Parsed<bool> {
    if claimed_facets(head).is_some_and(|count| HEADER_BYTES as u64 + count * FACET_BYTES as u64 == file_bytes as u64) {
        return Ok(false);
    }
    let first_word = Text::of_file(head)?.flat_map(Text::words).next().unwrap_or_default();
    let has_binary = head.iter().take(HEADER_BYTES + 10 * FACET_BYTES).any(|&byte| byte == 0);
    Ok(Keyword::new(first_word).as_bytes().starts_with(b"solid") && !has_binary)
}

/// The facets that a binary file claims, if it holds them.
fn count_facets(head: &[u8], file_bytes: usize, warnings: &mut Vec<String>) -> Parsed<usize> {
    let not_stl = "the file is too short for a binary STL, and does not start with 'solid' as an ASCII one does";
    let count = claimed_facets(head).ok_or_else(|| Fault::new("header", not_stl))? as usize;
    let held = (file_bytes - HEADER_BYTES) / FACET_BYTES;
    if count > held || (count == 0 && held > 0) {
        if head.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) {
            return Err(Fault::on_line(0, "the file is text, but does not start with 'solid' as an ASCII STL does"));
        }
        let cause = format!("it claims {count} facets, but the file holds {held}; it may be cut off");
        return Err(Fault::new("header", cause));
    }
    if count < held {
        warnings.push(format!("the header claims {count} facets, and the bytes after them are ignored"));
    }
    Ok(count)
}

fn read_binary(input: &Input, count: usize, workspace: Workspace) -> Parsed<Corners> {
    check_corner_count(3 * count)?;
    let read = |facets: Range<usize>| -> Parsed<Vec<[Vec3; 3]>> {
        let bytes = input.read(HEADER_BYTES + facets.start * FACET_BYTES..HEADER_BYTES + facets.end * FACET_BYTES)?;
        let corners = |facet: &[u8; FACET_BYTES]| {
            let (floats, _) = facet.as_chunks();
            [3, 6, 9].map(|first| Vec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[first + axis]))))
        };
        Ok(bytes.as_chunks().0.iter().map(corners).collect())
    };
    let sample = (0..3 * count).into_par_iter().step_by(origin::sample_step(3 * count));
    let sample = parts::in_order(sample.map(|corner| Ok(read(corner / 3..corner / 3 + 1)?[0][corner % 3])))?;
    let (origin, mut positions) = (origin::choose(sample.into_iter().map(Vec3::as_dvec3)), Column::default());
    for window in workspace.ranges(count) {
        let mut corners = parts::build(window.len(), |part| read(window.start + part.start..window.start + part.end))?
            .into_flattened();
        corners.par_iter_mut().for_each(|corner| *corner = (corner.as_dvec3() - origin).as_vec3());
        workspace.append(&mut positions, corners)?;
    }
    Ok((origin, positions))
}

/// Whole facets of an ASCII file.
#[derive(Default)]
struct Chunk {
    corners: Vec<DVec3>,
    /// While inside a facet, where its corners start.
    facet_start: Option<usize>,
    /// Whether the last keyword was `endsolid`. `None` before any keyword.
    is_closed: Option<bool>,
}

fn read_ascii(input: &Input, workspace: Workspace) -> Parsed<Corners> {
    let ranges = chunks::cut(input, chunks::text_start(input)?, workspace, ends_facet)?;
    let (mut points, mut is_closed) = (Column::default(), None);
    for window in workspace.windows(&ranges, Range::len) {
        let chunks = parts::in_order(window.par_iter().map(|range| chunks::parse(input, range, Chunk::parse)))?;
        is_closed = chunks.iter().rev().find_map(|chunk| chunk.is_closed).or(is_closed);
        workspace.append(&mut points, parts::join(&chunks, |chunk| &chunk.corners))?;
    }
    if is_closed != Some(true) {
        return Err(Fault::on_line(input.len(), "the file is cut off before 'endsolid'"));
    }
    check_corner_count(points.len())?;
    origin::rebase(points, workspace)
}

/// Whether its last word is `endfacet`, and not in place of one of a normal's numbers, which go unread.
fn ends_facet(line: Text) -> bool {
    let last_words = line.words().skip(line.words().count().saturating_sub(4));
    last_words.clone().all(|word| !word.eq_ignore_ascii_case(b"normal"))
        && last_words.last().is_some_and(|word| word.eq_ignore_ascii_case(b"endfacet"))
}

impl Chunk {
    fn parse(lines: Text) -> Parsed<Self> {
        let mut chunk = Self::default();
        for line in lines {
            chunk.read(line.words()).map_err(|cause| line.fault(cause))?;
        }
        Ok(chunk)
    }

    fn read(&mut self, mut words: Words) -> Checked<()> {
        while let Some(word) = words.next() {
            self.is_closed = Some(false);
            match (Keyword::new(word).as_bytes(), self.facet_start) {
                // The rest of these lines is the solid's name.
                (keyword, None) if keyword.starts_with(b"solid") || keyword == b"color" => break,
                (keyword, None) if keyword.starts_with(b"endsolid") || keyword == b"end" => {
                    self.is_closed = Some(true);
                    break;
                }
                (b"facet", None) => self.facet_start = Some(self.corners.len()),
                (b"normal", Some(_)) => _ = words.nth(2),
                (b"outer" | b"loop" | b"endloop", Some(_)) => {}
                (b"vertex", Some(_)) => {
                    self.corners.push(DVec3::new(words.number()?, words.number()?, words.number()?))
                }
                (b"endfacet", Some(start)) => match self.corners.len() - start {
                    3 => self.facet_start = None,
                    count => return Err(format!("a facet needs 3 vertices, not {count}")),
                },
                (_, Some(_)) => return Err(format!("{} does not belong inside a facet", quoted(word))),
                (_, None) => return Err(format!("{} stands where 'facet' or 'endsolid' should", quoted(word))),
            }
        }
        Ok(())
    }
}
