//! Reads a model or a pack as plain meshes, for a scene to scatter things over.

use std::path::Path;

use crate::import::{is_pack, load_surface};
use crate::pack::ClusterGeometry;
use crate::{BakedMesh, Mesh, Model, Pack, Result};

pub fn load_any_surface(path: &Path) -> Result<Model> {
    if !is_pack(path) {
        return load_surface(path);
    }
    Pack::open(path)?.model.convert_textures(|_, _| None).convert(|baked| finest(&baked))
}

/// With its colours and its first UVs.
fn finest(baked: &BakedMesh) -> Result<Mesh> {
    let origin = baked.position(glam::IVec3::ZERO);
    let (mut mesh, mut has_colors) = (Mesh { origin, topology: baked.topology(), ..Mesh::default() }, false);
    baked.visit_cut(&baked.cut_within(0.0), |codes| {
        let (ClusterGeometry { positions, colors, uvs: [uvs, _], triangles, .. }, first) =
            (codes.into(), mesh.positions.len());
        mesh.triangles.extend(triangles.iter().map(|corners| corners.map(|vertex| first as u32 + u32::from(vertex))));
        mesh.positions.extend(positions.into_iter().map(|position| (baked.position(position) - origin).as_vec3()));
        mesh.uvs[0].extend(uvs);
        // A cluster that is all white stores no colours.
        has_colors |= !colors.is_empty();
        mesh.colors.extend(colors);
        mesh.colors.resize(mesh.positions.len(), [255; 4]);
    })?;
    Ok(Mesh { colors: if has_colors { mesh.colors } else { Vec::new() }, ..mesh })
}
