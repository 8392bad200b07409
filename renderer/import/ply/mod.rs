//! Reads PLY, the usual format of scans: ASCII, or binary in either byte order.

mod faces;
mod header;
mod locate;
mod record;
mod strips;
mod table;
mod vertices;

use super::fault::{Fault, Parsed};
use super::input::Input;
use super::workspace::Workspace;
use crate::scratch::MeshColumns;
use faces::Faces;
use header::Header;

pub(super) fn parse(input: &Input, workspace: Workspace, warnings: &mut Vec<String>) -> Parsed<MeshColumns<'static>> {
    let (header, body_start) = Header::read(input)?;
    let (tables, has_leftovers) = locate::tables(&header, input, body_start, workspace)?;
    let table = |name: &str| tables.iter().find(|table| table.element.name == name);
    let vertices = table("vertex").ok_or_else(|| Fault::new("header", "the file has no vertices"))?;
    let (polygons, strips) = (table("face"), table("tristrips"));
    if polygons.is_none() && strips.is_none() {
        return Err(Fault::new("header", "the file has no faces; a point cloud must be meshed before it can be drawn"));
    }

    let vertices = vertices::read(vertices)?;
    let has_colors = !vertices.colors.is_empty();
    let mut faces = Faces::new(vertices, polygons, workspace);
    if let Some(polygons) = polygons {
        let too_short = faces.read_polygons(polygons)?;
        if too_short > 0 {
            warnings.push(format!("faces with fewer than three corners are left out: {too_short}"));
        }
        if polygons.element.scalar("red").is_some() && !has_colors {
            warnings.push("the colours of faces are ignored; only those of vertices are read".into());
        }
    }
    if let Some(strips) = strips {
        faces.read_strips(strips)?;
    }
    if has_leftovers {
        warnings.push("the file holds more than its header declares, and the rest is ignored".into());
    }
    if header.names_texture {
        warnings.push(super::TEXTURES_IGNORED.into());
    }
    Ok(faces.into_mesh())
}
