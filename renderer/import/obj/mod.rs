//! Reads Wavefront OBJ as one mesh, with a slot for each material.
//!
//! The text is cut into chunks and read twice, each time in parallel: first for the vertices, then for the faces,
//! which by then can resolve their indices and see the shape of their polygons.

mod faces;
mod map;
mod mtl;
mod slots;
mod statement;
mod vertices;

use std::collections::HashSet;
use std::path::Path;

use bytemuck::Pod;
use rayon::prelude::*;

use super::fault::Parsed;
use super::input::Input;
use super::text::quoted;
use super::textures::Textures;
use super::workspace::Workspace;
use super::{chunks, file, parts, seams};
use crate::scratch::{Column, MeshColumns};
use crate::{Model, ModelMaterial};
use faces::{Attributes, Remarks};
use mtl::Library;
use slots::Slots;

pub(super) fn parse(
    path: &Path,
    input: &Input,
    workspace: Workspace,
    warnings: &mut Vec<String>,
) -> Parsed<Model<MeshColumns<'static>>> {
    let (mesh, Slots { names, .. }, remarks) = read_mesh(input, workspace)?;
    if remarks.has_points_or_lines {
        warnings.push(super::POINTS_AND_LINES_IGNORED.into());
    }
    if remarks.has_curves {
        warnings.push("free-form curves and surfaces are left out; export them as polygons".into());
    }
    if mesh.triangles.is_empty() && warnings.is_empty() {
        warnings.push("it may be a point cloud, or cut off before its faces".into());
    }
    if let Some(keyword) = remarks.unknown_keyword {
        warnings.push(format!("unknown statements are ignored, the first being {keyword}"));
    }

    let mut seen = HashSet::new();
    let libraries: Vec<&str> = remarks.libraries.iter().map(String::as_str).filter(|&name| seen.insert(name)).collect();
    let plain = super::plain_material(&mesh);
    let library = Library::load(file::folder_of(path), &libraries, warnings)?;
    let undefined = names.iter().find(|&name| !name.is_empty() && !library.materials.contains_key(name));
    if let Some(name) = undefined.filter(|_| !library.is_incomplete) {
        warnings.push(format!("materials that no MTL file defines are drawn plain, the first being {}", quoted(name)));
    }
    let mut textures = Textures::default();
    let materials = Vec::from_iter(names.iter().map(|name| ModelMaterial {
        name: if name.is_empty() { plain.name.clone() } else { String::from_utf8_lossy(name).into_owned() },
        material: match library.materials.get(name) {
            Some(definition) => definition.convert(&plain.material, &mut textures),
            None => plain.material.clone(),
        },
        without_maps: library.materials.get(name).map(|definition| definition.factors(&plain.material).into()),
    }));
    Ok(Model { textures: textures.finish(&materials), ..super::single_mesh(workspace.finish(mesh)?, materials) })
}

fn read_mesh(input: &Input, workspace: Workspace) -> Parsed<(MeshColumns<'static>, Slots, Remarks)> {
    let start = chunks::text_start(input)?;
    let ranges = chunks::cut(input, start, workspace, |line| !statement::is_continued(line.bytes))?;
    let vertices = vertices::read(input, &ranges, workspace)?;
    let work: Vec<_> = ranges.into_iter().zip(&vertices.before_chunks).collect();

    let mut mesh = MeshColumns { origin: vertices.mesh.origin, ..MeshColumns::default() };
    let (mut slots, mut remarks) = (Slots::default(), Remarks::default());
    for window in workspace.windows(&work, |(range, _)| range.len()) {
        let chunks = parts::in_order(
            window
                .par_iter()
                .map(|(range, before)| chunks::parse(input, range, |text| faces::read(text, &vertices, **before))),
        )?;
        let mut triangles = parts::join(&chunks, |chunk| &chunk.triangles);
        let corners = parts::join(&chunks, |chunk| &chunk.attributes);
        let window_slots = slots.assign(&chunks)?;
        chunks.into_iter().for_each(|chunk| remarks.append(chunk.remarks));

        if vertices.has_attributes() {
            let (mut part, attributes) = seams::split(&vertices.mesh, &mut triangles, &corners)?;
            part.uvs[0] = gather(&vertices.uvs, &attributes, 0)?;
            part.normals = gather(&vertices.normals, &attributes, 1)?;
            seams::shift(&mut triangles, workspace.append_vertices(&mut mesh, part)?);
        }
        workspace.append_triangles(&mut mesh, triangles, window_slots)?;
    }
    if !vertices.has_attributes() {
        (mesh.positions, mesh.colors) = (vertices.mesh.positions, vertices.mesh.colors);
    }
    Ok((mesh, slots, remarks))
}

/// Each vertex's entry of `list`, or zero. Empty if no vertex has one.
fn gather<T: Pod + Send + Sync>(list: &Column<T>, vertices: &[Attributes], attribute: usize) -> Parsed<Vec<T>> {
    if vertices.par_iter().all(|vertex| vertex[attribute] == 0) {
        return Ok(Vec::new());
    }
    parts::build(vertices.len(), |range| {
        let indices = vertices[range].iter().map(|vertex| vertex[attribute].checked_sub(1));
        let mut entries = list.gather(&indices.clone().flatten().collect::<Vec<_>>())?.into_iter();
        Ok(indices.map(|index| index.and_then(|_| entries.next()).unwrap_or(T::zeroed())).collect())
    })
}
