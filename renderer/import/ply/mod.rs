//! Reads PLY, the usual format of scans: ASCII, or binary in either byte order.

mod faces;
mod header;
mod record;
mod table;
mod vertices;

use super::fault::{Fault, Parsed};
use crate::Mesh;
use header::Header;

pub(super) fn parse(bytes: &[u8], warnings: &mut Vec<String>) -> Parsed<Mesh> {
    let (header, body) = Header::parse(bytes)?;
    let (tables, has_leftovers) = table::locate(&header, body)?;
    let table = |name: &str| tables.iter().find(|table| table.element.name == name);
    let vertices = table("vertex").ok_or_else(|| Fault::new("header", "the file has no vertices"))?;
    let (polygons, strips) = (table("face"), table("tristrips"));
    if polygons.is_none() && strips.is_none() {
        return Err(Fault::new("header", "the file has no faces; a point cloud must be meshed before it can be drawn"));
    }

    let mut mesh = vertices::read(vertices)?;
    if let Some(polygons) = polygons {
        let too_short = faces::read_polygons(polygons, &mut mesh)?;
        if too_short > 0 {
            warnings.push(format!("faces with fewer than three corners are left out: {too_short}"));
        }
        if polygons.element.scalar("red").is_some() && mesh.colors.is_empty() {
            warnings.push("the colours of faces are ignored; only those of vertices are read".into());
        }
    }
    if let Some(strips) = strips {
        mesh.triangles.append(&mut faces::read_strips(strips, vertices.element.count)?);
    }
    if has_leftovers {
        warnings.push("the file holds more than its header declares, and the rest is ignored".into());
    }
    if header.names_texture {
        warnings.push(super::TEXTURES_IGNORED.into());
    }
    Ok(mesh)
}
