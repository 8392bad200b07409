//! Reads glTF 2 and GLB: the geometry, material factors and cameras of the default scene.

mod accessor;
mod buffers;
mod document;
mod meshes;
mod nodes;
mod primitive;
mod sparse;

use std::path::Path;

use super::fault::{Fault, Parsed};
use super::file;
use super::input::Input;
use super::text::Text;
use super::workspace::Workspace;
use crate::Model;
use crate::scratch::MeshColumns;
use accessor::Source;
use buffers::Buffers;
use document::{Document, Node, Whole};
use meshes::Meshes;
use nodes::Tree;

const EXTENSIONS: [&str; 3] = ["EXT_mesh_gpu_instancing", "KHR_materials_emissive_strength", "KHR_mesh_quantization"];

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
    warnings.extend((!document.textures.is_empty()).then(|| super::TEXTURES_IGNORED.into()));
    // A file of meshes alone is a library, and showing each once is more use than showing nothing.
    if document.nodes.is_empty() && document.scenes.is_empty() {
        let node = |mesh| Node { mesh: Some(Whole(mesh)), ..Node::default() };
        document.nodes = (0..document.meshes.len()).map(node).collect();
    }

    let tree = Tree::walk(&document)?;
    let buffers = Buffers::load(&document.buffers, file::folder_of(path), binary_chunk)?;
    let source = Source { document: &document, data_bytes: buffers.total_bytes(), buffers };
    let mut meshes = Meshes::new(&source);
    let instances = tree.instances(&source, &mut meshes)?;
    let (meshes, materials) = meshes.build(workspace, warnings)?;
    Ok(Model { meshes, materials, instances, cameras: tree.cameras(&document, warnings)?, ..Model::default() })
}

/// Those of `extensions` that are not read, as a list for a message.
fn unsupported(extensions: &[String]) -> Option<String> {
    let names: Vec<&str> = extensions.iter().map(String::as_str).filter(|name| !EXTENSIONS.contains(name)).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
