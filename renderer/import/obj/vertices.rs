//! The first pass over an OBJ: positions, colours, UVs and normals.

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::statement;
use crate::Mesh;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::text::{Text, Words};
use crate::import::{color, origin, parts};

/// How many positions, UVs and normals there are: the order in which a face's corner names them.
pub(super) type Counts = [usize; 3];

/// The lists that faces index.
pub(super) struct Vertices {
    /// The positions and their colours.
    pub mesh: Mesh,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// What came before each chunk, which its negative indices count back from.
    pub before_chunks: Vec<Counts>,
    pub totals: Counts,
}

#[derive(Default)]
struct Chunk {
    points: Vec<DVec3>,
    /// As written, and only as far as the last point that has one. NaN stands for none.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

pub(super) fn read(texts: &[Text]) -> Parsed<Vertices> {
    let chunks = parts::in_order(texts.par_iter().map(|&text| {
        let mut chunk = Chunk::default();
        statement::for_each(text, |keyword, arguments| chunk.read(keyword, arguments))?;
        Ok(chunk)
    }))?;

    let (mut before_chunks, mut totals) = (Vec::new(), [0; 3]);
    for chunk in &chunks {
        before_chunks.push(totals);
        totals = [totals[0] + chunk.points.len(), totals[1] + chunk.uvs.len(), totals[2] + chunk.normals.len()];
    }
    if totals.iter().any(|&total| total >= u32::MAX as usize) {
        return Err(Fault::new("vertices", "there are 2^32 or more"));
    }
    let (origin, positions) = origin::rebase(&parts::join(&chunks, |chunk| &chunk.points));
    Ok(Vertices {
        mesh: Mesh { origin, positions, colors: join_colors(&chunks), ..Mesh::default() },
        uvs: parts::join(&chunks, |chunk| &chunk.uvs),
        normals: parts::join(&chunks, |chunk| &chunk.normals),
        before_chunks,
        totals,
    })
}

impl Chunk {
    fn read(&mut self, keyword: &[u8], arguments: Words) -> Checked<()> {
        let mut values = [0.0; 7];
        match keyword {
            b"v" => {
                match arguments.numbers(&mut values)? {
                    // A fourth number is a weight, which only curves use. A seventh is alpha.
                    3 | 4 => {}
                    6 | 7 => {
                        self.colors.resize(self.points.len(), Vec3::NAN);
                        self.colors.push(DVec3::from_slice(&values[3..]).as_vec3());
                    }
                    count => return Err(format!("a vertex needs 3 numbers, or 6 with a colour, not {count}")),
                }
                self.points.push(DVec3::from_slice(&values));
            }
            b"vt" => match arguments.numbers(&mut values[..3])? {
                0 => return Err("a texture coordinate needs at least one number".into()),
                _ => self.uvs.push(Vec2::new(values[0] as f32, (1.0 - values[1]) as f32)),
            },
            b"vn" => match arguments.numbers(&mut values)? {
                3 => self.normals.push(DVec3::from_slice(&values).as_vec3()),
                count => return Err(format!("a normal needs 3 numbers, not {count}")),
            },
            _ => {}
        }
        Ok(())
    }
}

/// A colour for every position, white where it has none; or nothing if none has one.
fn join_colors(chunks: &[Chunk]) -> Vec<[u8; 4]> {
    if chunks.iter().all(|chunk| chunk.colors.is_empty()) {
        return Vec::new();
    }
    let brightest = chunks.par_iter().flat_map_iter(|chunk| &chunk.colors).map(|color| color.max_element());
    let white = color::white_level(brightest.reduce(|| 0.0, f32::max).into());
    let to_bytes = |written: Option<&Vec3>| match written {
        Some(rgb) if !rgb.is_nan() => (rgb.as_dvec3() / white).extend(1.0).to_array().map(color::to_byte),
        _ => [255; 4],
    };
    let convert = |chunk: &Chunk| (0..chunk.points.len()).map(|point| to_bytes(chunk.colors.get(point))).collect();
    parts::join(&chunks.par_iter().map(convert).collect::<Vec<Vec<_>>>(), Vec::as_slice)
}
