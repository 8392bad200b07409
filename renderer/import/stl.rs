//! Reads STL, binary or ASCII. Its facet normals are often wrong or zero, so the winding alone counts.

use glam::DVec3;
use rayon::prelude::*;

use super::fault::{Checked, Fault, Parsed};
use super::text::{Keyword, Text, Words, quoted};
use super::{origin, parts};
use crate::Mesh;

/// Eighty bytes of free text, and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
const FACET_BYTES: usize = 50;

pub(super) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Parsed<Mesh> {
    let (origin, positions) = origin::rebase(&match ascii_text(bytes)? {
        Some(text) => read_ascii(text)?,
        None => read_binary(bytes, warnings)?,
    });
    let count = u32::try_from(positions.len()).map_err(|_| Fault::new("facets", "they have over 2^32 corners"))?;
    let triangles = (0..count / 3).into_par_iter().map(|facet| [3 * facet, 3 * facet + 1, 3 * facet + 2]).collect();
    Ok(Mesh { origin, positions, triangles, ..Mesh::default() })
}

fn claimed_facets(bytes: &[u8]) -> Option<u64> {
    Some(u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?).into())
}

/// The text of an ASCII file. Many binary files start with "solid" too, so that word alone does not decide.
fn ascii_text(bytes: &[u8]) -> Parsed<Option<Text<'_>>> {
    if claimed_facets(bytes).is_some_and(|count| HEADER_BYTES as u64 + count * FACET_BYTES as u64 == bytes.len() as u64)
    {
        return Ok(None);
    }
    let text = Text::of_file(bytes)?;
    let first_word = text.flat_map(Text::words).next().unwrap_or_default();
    let has_binary = bytes.iter().take(HEADER_BYTES + 10 * FACET_BYTES).any(|&byte| byte == 0);
    Ok((Keyword::new(first_word).as_bytes().starts_with(b"solid") && !has_binary).then_some(text))
}

fn read_binary(bytes: &[u8], warnings: &mut Vec<String>) -> Parsed<Vec<DVec3>> {
    let not_stl = "the file is too short for a binary STL, and does not start with 'solid' as an ASCII one does";
    let count = claimed_facets(bytes).ok_or_else(|| Fault::new("header", not_stl))?;
    let (facets, _) = bytes[HEADER_BYTES..].as_chunks::<FACET_BYTES>();
    if count > facets.len() as u64 || (count == 0 && !facets.is_empty()) {
        let cause = format!("it claims {count} facets, but the file holds {}; it may be cut off", facets.len());
        return Err(Fault::new("header", cause));
    }
    if count < facets.len() as u64 {
        warnings.push(format!("the header claims {count} facets, and the bytes after them are ignored"));
    }
    let corner = |index: usize| {
        let (floats, _) = facets[index / 3][12 * (1 + index % 3)..].as_chunks();
        DVec3::from_array([0, 1, 2].map(|axis| f32::from_le_bytes(floats[axis]).into()))
    };
    Ok((0..3 * count as usize).into_par_iter().map(corner).collect())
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

fn read_ascii(text: Text) -> Parsed<Vec<DVec3>> {
    let texts = text.chunks(|line| line.eq_ignore_ascii_case(b"endfacet"));
    let chunks = parts::in_order(texts.into_par_iter().map(|lines| {
        let mut chunk = Chunk::default();
        for line in lines {
            chunk.read(line.words()).map_err(|cause| line.fault(cause))?;
        }
        Ok(chunk)
    }))?;
    if chunks.iter().rev().find_map(|chunk| chunk.is_closed) != Some(true) {
        return Err(Fault::on_line(text.offset + text.bytes.len(), "the file is cut off before 'endsolid'"));
    }
    Ok(parts::join(&chunks, |chunk| &chunk.corners))
}

impl Chunk {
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
