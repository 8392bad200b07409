//! The first pass over an OBJ: positions, colours, UVs and normals.

use std::ops::Range;

use glam::{DVec3, Vec2, Vec3};
use rayon::prelude::*;

use super::statement;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::input::Input;
use crate::import::text::{Text, Words};
use crate::import::workspace::Workspace;
use crate::import::{chunks, color, origin, parts};
use crate::scratch::{Column, MeshColumns, Parcel};

/// How many positions, UVs and normals there are: the order in which a face's corner names them.
pub(super) type Counts = [usize; 3];

/// The lists that faces index.
#[derive(Default)]
pub(super) struct Vertices {
    /// The positions and their colours.
    pub mesh: MeshColumns<'static>,
    pub uvs: Column<'static, Vec2>,
    pub normals: Column<'static, Vec3>,
    /// What came before each chunk, which its negative indices count back from.
    pub before_chunks: Vec<Counts>,
    pub totals: Counts,
}

impl Vertices {
    /// Whether corners can have UVs or normals.
    pub fn has_attributes(&self) -> bool {
        !self.uvs.is_empty() || !self.normals.is_empty()
    }
}

#[derive(Default)]
struct Chunk {
    points: Vec<DVec3>,
    /// As written, and only as far as the last point that has one. NaN stands for none.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

pub(super) fn read(input: &Input, ranges: &[Range<usize>], workspace: Workspace) -> Parsed<Vertices> {
    // The origin and the white level depend on the whole file, so points and colours wait as they are written.
    let (mut vertices, mut points, mut colors) = (Vertices::default(), Column::default(), Colors::default());
    for window in workspace.windows(ranges, Range::len) {
        let mut chunks = parts::in_order(window.par_iter().map(|range| chunks::parse(input, range, Chunk::parse)))?;
        for chunk in &chunks {
            let before = vertices.totals;
            vertices.before_chunks.push(before);
            vertices.totals =
                [before[0] + chunk.points.len(), before[1] + chunk.uvs.len(), before[2] + chunk.normals.len()];
        }
        colors.append(&mut chunks, workspace)?;
        workspace.append(&mut points, parts::join(&chunks, |chunk| &chunk.points))?;
        workspace.append(&mut vertices.uvs, parts::join(&chunks, |chunk| &chunk.uvs))?;
        workspace.append(&mut vertices.normals, parts::join(&chunks, |chunk| &chunk.normals))?;
    }
    if vertices.totals.iter().any(|&total| total >= u32::MAX as usize) {
        return Err(Fault::new("vertices", "there are 2^32 or more"));
    }
    (vertices.mesh.origin, vertices.mesh.positions) = origin::rebase(points, workspace)?;
    vertices.mesh.colors = colors.into_bytes(workspace)?;
    Ok(vertices)
}

impl Chunk {
    fn parse(text: Text) -> Parsed<Self> {
        let mut chunk = Self::default();
        statement::for_each(text, |keyword, arguments| chunk.read(keyword, arguments))?;
        Ok(chunk)
    }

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

/// The colours of points, as they are written.
#[derive(Default)]
struct Colors {
    /// Each window's number of points, and its colours: none, or one for each.
    windows: Vec<(usize, Parcel<Vec3>)>,
    brightest: f32,
}

impl Colors {
    fn append(&mut self, window: &mut [Chunk], workspace: Workspace) -> Parsed<()> {
        if window.iter().any(|chunk| !chunk.colors.is_empty()) {
            window.par_iter_mut().for_each(|chunk| chunk.colors.resize(chunk.points.len(), Vec3::NAN));
        }
        let colors = parts::join(window, |chunk| &chunk.colors);
        self.brightest =
            colors.par_iter().map(|color| color.max_element()).reduce(|| 0.0, f32::max).max(self.brightest);
        self.windows.push((window.iter().map(|chunk| chunk.points.len()).sum(), workspace.scratch.keep(colors)?));
        Ok(())
    }

    /// A colour for every point, white where it has none; or nothing if none has one.
    fn into_bytes(self, workspace: Workspace) -> Parsed<Column<'static, [u8; 4]>> {
        let (white, mut column) = (color::white_level(self.brightest.into()), Column::default());
        if self.windows.iter().all(|(_, colors)| colors.len() == 0) {
            return Ok(column);
        }
        for (count, colors) in self.windows {
            let colors = colors.into_vec()?;
            let to_bytes = |point: usize| match colors.get(point) {
                Some(rgb) if !rgb.is_nan() => (rgb.as_dvec3() / white).extend(1.0).to_array().map(color::to_byte),
                _ => [255; 4],
            };
            workspace.append(&mut column, (0..count).into_par_iter().map(to_bytes).collect())?;
        }
        Ok(column)
    }
}
