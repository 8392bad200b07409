//! Reads glTF 2 and GLB: the geometry, animations, materials, lights and cameras of the default scene.

mod accessor;
mod animations;
mod appearance;
mod buffers;
mod compression;
mod deformation;
mod document;
mod lights;
mod materials;
mod meshes;
mod nodes;
mod primitive;
mod rigging;
mod sparse;

use std::path::Path;

use glam::DAffine3;

use super::fault::{Fault, Parsed};
use super::file;
use super::input::Input;
use super::text::Text;
use super::workspace::Workspace;
use crate::scratch::MeshColumns;
use crate::{Actor, Model, Playback};
use accessor::Source;
use buffers::Buffers;
use document::{Document, Node, Whole};
use meshes::Meshes;
use nodes::Tree;
use rigging::Rigging;

const EXTENSIONS: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_specular",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) fn parse(
    path: &Path,
    input: &Input,
    workspace: Workspace,
    warnings: &mut Vec<String>,
) -> Parsed<Model<MeshColumns<'static>>> {
    let (json, binary_chunk) = buffers::unpack(input)?;
    let mut document = Document::parse(&String::from_utf8_lossy(Text::of_file(&json)?.bytes))?;
    drop(json);
    if let Some(names) = unsupported(&document.extensions_required) {
        return Err(Fault::new("extensionsRequired", format!("Grainwork does not read {names}; export without it")));
    }
    warnings.extend(unsupported(&document.extensions_used).map(|names| format!("extensions are ignored: {names}")));
    // A file of meshes alone is a library, and showing each once is more use than showing nothing.
    if document.nodes.is_empty() && document.scenes.is_empty() {
        let node = |mesh| Node { mesh: Some(Whole(mesh)), ..Node::default() };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }

    let tree = Tree::walk(&document)?;
    let lights = lights::convert(&document, &tree)?;
    let folder = file::folder_of(path);
    let mut buffers =
        Buffers::load(&document.buffers, &compression::fallback_buffers(&document), folder, binary_chunk)?;
    let data_bytes = buffers.total_bytes();
    compression::unpack(&mut document, &mut buffers)?;
    let source =
        Source { document: &document, data_bytes, unpacked_bytes: buffers.total_bytes() - data_bytes, buffers };
    let (mut meshes, mut rigging) = (Meshes::new(&source), Rigging::new(&source, &tree)?);
    let instances = tree.instances(&source, &mut meshes, &mut rigging)?;
    let armatures = Vec::from_iter(rigging.finish(warnings)?);
    let playback = Playback { clip: (!document.animations.is_empty()).then_some(0), ..Playback::default() };
    let actors = armatures.iter().map(|_| Actor { playback, ..Actor::new(0, 0, DAffine3::IDENTITY) }).collect();
    let (meshes, used_materials) = meshes.build(workspace, warnings)?;
    let (materials, textures) = materials::convert(&source, folder, &used_materials, warnings)?;
    let cameras = tree.cameras(&document, warnings)?;
    Ok(Model { meshes, materials, textures, instances, armatures, actors, cameras, lights, ..Model::default() })
}

/// Those of `extensions` that are not read, as a list for a message.
fn unsupported(extensions: &[String]) -> Option<String> {
    let names: Vec<&str> = extensions.iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
