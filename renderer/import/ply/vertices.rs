//! Reads a PLY's vertex element: positions, normals, UVs and colours.

use glam::{DVec3, Vec2};
use rayon::prelude::*;

use super::header::{Element, Scalar};
use super::record::Record;
use super::table::{Block, Table};
use crate::Mesh;
use crate::import::fault::{Fault, Parsed};
use crate::import::{color, origin, parts};
use crate::scratch::MeshColumns;

const UV_NAMES: [[&str; 2]; 4] = [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const COLOR_NAMES: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];

/// Which properties hold what, and what their values are relative to.
struct Layout {
    position: [usize; 3],
    normal: Option<[usize; 3]>,
    uv: Option<[usize; 2]>,
    rgb: Option<[usize; 3]>,
    alpha: Option<[usize; 1]>,
    white: f64,
    opaque: f64,
    origin: DVec3,
}

/// A mesh with these vertices and no triangles.
pub(super) fn read(table: &Table) -> Parsed<MeshColumns<'static>> {
    let element = table.element;
    let position = find(element, &[["x", "y", "z"]])
        .ok_or_else(|| Fault::new("header", "the vertex element lacks the property x, y or z"))?;
    let (rgb, alpha) = (find(element, &COLOR_NAMES), find(element, &[["alpha"], ["diffuse_alpha"]]));
    let layout = Layout {
        position,
        normal: find(element, &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]]),
        uv: find(element, &UV_NAMES),
        rgb,
        alpha,
        white: rgb.map_or(Ok(1.0), |rgb| white_level(table, &rgb))?,
        opaque: alpha.map_or(Ok(1.0), |alpha| white_level(table, &alpha))?,
        origin: choose_origin(table, position)?,
    };
    let mut mesh = MeshColumns { origin: layout.origin, ..MeshColumns::default() };
    for window in table.windows() {
        table.workspace.append_vertices(&mut mesh, read_window(table, window, &layout)?)?;
    }
    Ok(mesh)
}

fn read_window(table: &Table, window: &[Block], layout: &Layout) -> Parsed<Mesh> {
    let Layout { position, normal, uv, rgb, alpha, white, opaque, origin } = *layout;
    let wanted = [&position[..], columns(&normal), columns(&uv), columns(&rgb), columns(&alpha)].concat();
    let lengths = || window.iter().map(|block| block.records.len());
    let count_if = |present: bool| if present { lengths().sum() } else { 0 };
    let mut mesh = Mesh {
        positions: bytemuck::zeroed_vec(lengths().sum()),
        normals: bytemuck::zeroed_vec(count_if(normal.is_some())),
        uvs: [bytemuck::zeroed_vec(count_if(uv.is_some())), Vec::new()],
        colors: bytemuck::zeroed_vec(count_if(rgb.is_some())),
        ..Mesh::default()
    };
    let work = (
        window,
        parts::split(&mut mesh.positions, lengths()),
        parts::split(&mut mesh.normals, lengths()),
        parts::split(&mut mesh.uvs[0], lengths()),
        parts::split(&mut mesh.colors, lengths()),
    );
    parts::in_order(work.into_par_iter().map(|(block, positions, normals, uvs, colors)| {
        let mut vertex = 0;
        table.read(block, &wanted, |record| {
            positions[vertex] = (vector(record, position) - origin).as_vec3();
            if let Some(normal) = normal {
                normals[vertex] = vector(record, normal).as_vec3();
            }
            if let Some([u, v]) = uv {
                uvs[vertex] = Vec2::new(record.value(u) as f32, (1.0 - record.value(v)) as f32);
            }
            if let Some(rgb) = rgb {
                let alpha = alpha.map_or(1.0, |[alpha]| record.value(alpha) / opaque);
                colors[vertex] = (vector(record, rgb) / white).extend(alpha).to_array().map(color::to_byte);
            }
            vertex += 1;
            Ok(())
        })
    }))?;
    Ok(mesh)
}

/// The properties of the first set of names that is complete.
fn find<const COUNT: usize>(element: &Element, name_sets: &[[&str; COUNT]]) -> Option<[usize; COUNT]> {
    name_sets.iter().find_map(|names| {
        let found: Option<Vec<usize>> = names.iter().map(|name| element.scalar(name)).collect();
        found?.try_into().ok()
    })
}

fn columns<const COUNT: usize>(found: &Option<[usize; COUNT]>) -> &[usize] {
    found.as_slice().as_flattened()
}

#[inline]
fn vector(record: &Record, [x, y, z]: [usize; 3]) -> DVec3 {
    DVec3::new(record.value(x), record.value(y), record.value(z))
}

/// Samples the file before it is read, so that the whole mesh never has to be held in f64.
fn choose_origin(table: &Table, position: [usize; 3]) -> Parsed<DVec3> {
    let step = origin::sample_step(table.element.count);
    let samples = parts::in_order(table.blocks.par_iter().map(|block| {
        let mut sample = Vec::new();
        table.read_every(step, block, &position, |record| sample.push(vector(record, position)))?;
        Ok(sample)
    }))?;
    Ok(origin::choose(samples.into_iter().flatten()))
}

/// The value at which these channels are full.
fn white_level(table: &Table, channels: &[usize]) -> Parsed<f64> {
    match table.element.properties[channels[0]].scalar {
        Scalar::U16 => Ok(65535.0),
        Scalar::F32 | Scalar::F64 => {
            let brightest = parts::in_order(table.blocks.par_iter().map(|block| {
                let mut brightest = 0.0;
                table.read(block, channels, |record| {
                    brightest = channels.iter().map(|&channel| record.value(channel)).fold(brightest, f64::max);
                    Ok(())
                })?;
                Ok(brightest)
            }))?;
            Ok(color::white_level(brightest.into_iter().fold(0.0, f64::max)))
        }
        _ => Ok(255.0),
    }
}
