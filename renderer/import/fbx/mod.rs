//! Reads the static meshes of binary and ASCII FBX files, through ufbx.

mod geometry;
mod materials;
mod nodes;

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;

use glam::{DAffine3, DVec3};
use ufbx::{AllocatorOpts, ErrorType, LoadOpts, ProgressCb, ProgressResult, SceneRoot, WarningType};

use super::fault::{Fault, Parsed};
use super::input::Input;
use super::text::{Text, quoted};
use super::workspace::Workspace;
use super::{MAX_INSTANCES, file, plain_material};
use crate::scratch::MeshColumns;
use crate::{Model, ModelInstance, ModelMesh};
use materials::Materials;

const BINARY_START: &[u8] = b"Kaydara FBX Binary";
/// The parser may take this much, and so many bytes more for each of the file's. Arrays are compressed.
const LEAST_MEMORY: usize = 256 << 20;
const MEMORY_PER_BYTE: usize = 128;
/// A mesh is copied for each set of materials that its nodes give it. The copies may have this many corners.
const MOST_COPIED_CORNERS: usize = 1 << 26;

pub(super) fn parse(
    path: &Path,
    input: &Input,
    workspace: Workspace,
    warnings: &mut Vec<String>,
) -> Parsed<Model<MeshColumns<'static>>> {
    let scene = load(&input.read(0..input.len())?)?;
    warnings.extend(flaws(&scene));
    let nodes = nodes::drawn(&scene, warnings);
    if nodes.len() > MAX_INSTANCES {
        return Err(Fault::new("nodes", format!("there are more than {MAX_INSTANCES} instances, which is the limit")));
    }

    let (mut model, mut known, mut firsts) = (Model::default(), HashMap::new(), Vec::new());
    for (node, mesh) in nodes {
        let key = (mesh.element.typed_id, Vec::from_iter(node.materials.iter().map(|it| it.element.typed_id)));
        let index = *known.entry(key).or_insert_with(|| {
            firsts.push((node, mesh));
            firsts.len() - 1
        });
        let transform = affine(&node.geometry_to_world);
        if !transform.is_finite() {
            return Err(at_node(node, "its transform is not finite".into()));
        }
        model.instances.push(ModelInstance::new(index, transform));
    }
    let own_corners: usize = scene.meshes.iter().map(|mesh| mesh.num_indices).sum();
    if firsts.iter().map(|(_, mesh)| mesh.num_indices).sum::<usize>() > own_corners + MOST_COPIED_CORNERS {
        let cause = format!("copies of meshes with other materials have more than {MOST_COPIED_CORNERS} corners");
        return Err(Fault::new("nodes", cause));
    }

    let mut materials = Materials::new(file::folder_of(path));
    for (node, mesh) in firsts {
        let mut slots = Vec::from_iter(node.materials.iter().map(|material| materials.index(material, mesh)));
        let tangent_set = slots.iter().find_map(|&slot| materials.list[slot].material.normal_map).map(|map| map.uv_set);
        let columns = geometry::convert(node, mesh, slots.len(), tangent_set, workspace)?;
        if slots.is_empty() {
            slots.push(materials.plain(plain_material(&columns)));
        }
        model.meshes.push(ModelMesh { name: node.element.name.to_string(), mesh: columns, materials: slots });
    }
    (model.materials, model.textures) = materials.finish(warnings);
    Ok(model)
}

fn load(bytes: &[u8]) -> Parsed<SceneRoot> {
    let is_binary = bytes.starts_with(BINARY_START);
    let text = Text::of_file(bytes)?;
    let content = if is_binary { bytes.into() } else { with_line_feeds(text.bytes) };
    ufbx::load_memory(&content, options(bytes.len())).map_err(|error| {
        // An error has no place. So the file is read again, with a report of progress at each byte.
        let mut offset = 0;
        let mut note = |progress: &ufbx::Progress| {
            offset = progress.bytes_read as usize;
            ProgressResult::Continue
        };
        let watched =
            LoadOpts { progress_cb: ProgressCb::Mut(&mut note), progress_interval_hint: 1, ..options(bytes.len()) };
        drop(ufbx::load_memory(&content, watched));
        let cause = cause_of(&error);
        if is_binary {
            Fault::new(format_args!("byte {offset}"), cause)
        } else {
            Fault::on_line(text.offset + offset, cause)
        }
    })
}

fn options<'a>(file_bytes: usize) -> LoadOpts<'a> {
    let allocator = || AllocatorOpts {
        memory_limit: file_bytes.saturating_mul(MEMORY_PER_BYTE).saturating_add(LEAST_MEMORY),
        ..AllocatorOpts::default()
    };
    LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        target_axes: ufbx::axes_right_handed_y_up(),
        target_unit_meters: 1.0,
        ignore_animation: true,
        skip_skin_vertices: true,
        skip_mesh_parts: true,
        use_blender_pbr_material: true,
        // Exporters write -1 for a corner without a UV.
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        ..LoadOpts::default()
    }
}

/// The parser ends a comment only at a line feed, and takes the mark that ends an old text file for a word.
fn with_line_feeds(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.strip_suffix(b"\x1a").unwrap_or(text);
    if text.contains(&b'\n') {
        return text.into();
    }
    text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

fn cause_of(error: &ufbx::Error) -> String {
    match error.type_ {
        // The second is what it says of a file that ends between two records.
        ErrorType::TruncatedFile | ErrorType::EmptyFile => "the file is cut off".into(),
        ErrorType::UnrecognizedFileFormat => "this is not an FBX file".into(),
        ErrorType::MemoryLimit => {
            format!("the file claims more than {} MiB plus {MEMORY_PER_BYTE} times its size", LEAST_MEMORY >> 20)
        }
        ErrorType::Unknown => "the file is damaged or cut off, or is not FBX".into(),
        _ => format!("the file is damaged or cut off, or is not FBX ({})", error.description.to_lowercase()),
    }
}

/// What the parser has mended, and what it has read that is not drawn.
fn flaws(scene: &ufbx::Scene) -> impl Iterator<Item = String> {
    let matters = |warning: &&ufbx::Warning| {
        use WarningType::{BadBase64Content, MissingGeometryData, TruncatedArray, UnsupportedVersion};
        matches!(warning.type_, TruncatedArray | MissingGeometryData | BadBase64Content | UnsupportedVersion)
    };
    let mended = scene.metadata.warnings.iter().filter(matters);
    let left_out = [
        (!scene.nurbs_surfaces.is_empty(), "NURBS surfaces are left out; export them as polygons"),
        (
            scene.meshes.iter().any(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0),
            "points and lines are left out",
        ),
        (!scene.skin_deformers.is_empty(), "skins are ignored; export glTF to keep them"),
        (!scene.blend_deformers.is_empty(), "blend shapes are ignored; export glTF to keep them"),
        (!scene.anim_curves.is_empty(), "animation is ignored; export glTF to keep it"),
    ];
    (mended.map(|warning| format!("the file is flawed, and may look wrong: {}", warning.description)))
        .chain(left_out.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.into()))
}

fn at_node(node: &ufbx::Node, cause: String) -> Fault {
    Fault::new(format_args!("node {}", quoted(node.element.name.as_bytes())), cause)
}

fn vector(&ufbx::Vec3 { x, y, z }: &ufbx::Vec3) -> DVec3 {
    DVec3::new(x, y, z)
}

fn affine(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
