//! Reads Wavefront OBJ as one mesh, with a slot for each material.
//!
//! The text is cut into chunks and read twice, each time in parallel: first for the vertices, then for the faces,
//! which by then can resolve their indices and see the shape of their polygons.

mod faces;
mod mtl;
mod statement;
mod vertices;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::fault::{Fault, Parsed};
use super::text::{Text, quoted};
use super::{file, parts, seams};
use crate::{Mesh, Model, ModelMaterial, Result};
use faces::{Attributes, Faces};
use mtl::Library;

pub(super) fn load(path: &Path, bytes: &[u8], warnings: &mut Vec<String>) -> Result<Model> {
    let in_file = |fault: Fault| fault.in_file(path, bytes);
    let (mut mesh, chunks) = parse(bytes).map_err(in_file)?;
    let names = assign_slots(&mut mesh, &chunks).map_err(in_file)?;

    if chunks.iter().any(|chunk| chunk.has_points_or_lines) {
        warnings.push(super::POINTS_AND_LINES_IGNORED.into());
    }
    if chunks.iter().any(|chunk| chunk.has_curves) {
        warnings.push("free-form curves and surfaces are left out; export them as polygons".into());
    }
    if let Some(keyword) = chunks.iter().find_map(|chunk| chunk.unknown_keyword.as_ref()) {
        warnings.push(format!("unknown statements are ignored, the first being {keyword}"));
    }

    let mut seen = HashSet::new();
    let libraries = chunks.iter().flat_map(|chunk| &chunk.libraries).map(String::as_str);
    let libraries: Vec<&str> = libraries.filter(|&name| seen.insert(name)).collect();
    let plain = super::plain_material(&mesh);
    let library = Library::load(file::folder_of(path), &libraries, &plain.material, warnings)?;
    let undefined = names.iter().find(|&&name| !name.is_empty() && !library.materials.contains_key(name));
    if let Some(name) = undefined.filter(|_| !library.is_incomplete) {
        warnings.push(format!("materials that no MTL file defines are drawn plain, the first being {}", quoted(name)));
    }
    let materials = names.iter().map(|&name| ModelMaterial {
        name: if name.is_empty() { plain.name.clone() } else { String::from_utf8_lossy(name).into_owned() },
        material: library.materials.get(name).unwrap_or(&plain.material).clone(),
    });
    Ok(super::single_mesh(path, mesh, materials.collect()))
}

fn parse(bytes: &[u8]) -> Parsed<(Mesh, Vec<Faces>)> {
    let texts = Text::of_file(bytes)?.chunks(|line| !statement::is_continued(line));
    let vertices = vertices::read(&texts)?;
    let work = texts.par_iter().zip(&vertices.before_chunks);
    let chunks = parts::in_order(work.map(|(&text, &before)| faces::read(text, &vertices, before)))?;

    let mut mesh = Mesh { triangles: parts::join(&chunks, |chunk| &chunk.triangles), ..vertices.mesh };
    let corners = parts::join(&chunks, |chunk| chunk.attributes.as_flattened());
    if !corners.is_empty() {
        let attributes = seams::split(&mut mesh, &corners)?;
        mesh.uvs[0] = gather(&vertices.uvs, &attributes, 0);
        mesh.normals = gather(&vertices.normals, &attributes, 1);
    }
    Ok((mesh, chunks))
}

/// Each vertex's entry of `list`, or zero. Empty if no vertex has one.
fn gather<T: Copy + Default + Send + Sync>(list: &[T], vertices: &[Attributes], attribute: usize) -> Vec<T> {
    if vertices.par_iter().all(|vertex| vertex[attribute] == 0) {
        return Vec::new();
    }
    let entry = |index: u32| index.checked_sub(1).map(|index| list[index as usize]).unwrap_or_default();
    vertices.par_iter().map(|vertex| entry(vertex[attribute])).collect()
}

/// Gives each material that has triangles a slot, and returns their names. Before any `usemtl` the name is empty.
fn assign_slots<'a>(mesh: &mut Mesh, chunks: &'a [Faces]) -> Parsed<Vec<&'a [u8]>> {
    let (mut changes, mut before) = (vec![(0, &[][..])], 0);
    for chunk in chunks {
        changes.extend(chunk.material_changes.iter().map(|(triangle, name)| (before + triangle, &name[..])));
        before += chunk.triangles.len();
    }
    changes.push((before, &[]));

    let (mut names, mut slots, mut runs) = (Vec::new(), HashMap::new(), Vec::new());
    for &[(_, name), (end, _)] in changes.array_windows().filter(|[(start, _), (end, _)]| start < end) {
        let slot = *slots.entry(name).or_insert_with(|| {
            names.push(name);
            names.len() - 1
        });
        runs.push((end, super::material_slot(slot).map_err(|cause| Fault::new("materials", cause))?));
    }
    if names.len() > 1 {
        runs.into_iter().for_each(|(end, slot)| mesh.material_slots.resize(end, slot));
    }
    Ok(names)
}
