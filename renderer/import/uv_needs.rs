//! What materials need of a mesh's UVs and seams, and the warnings for UVs that cannot serve.

use std::path::Path;

use crate::mesh::{LARGEST_UV, is_usable_uv};
use crate::scratch::MeshColumns;
use crate::{Material, Model, Result};

/// So many are checked at a time, since a column may lie on disk.
const WINDOW: usize = 1 << 18;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct UvNeeds {
    /// The UV set of the first map that needs tangents.
    pub tangent_set: Option<u32>,
    is_mapped: [bool; 2],
    deforms: bool,
    pub has_lightmap: bool,
}

impl UvNeeds {
    pub fn add<T>(&mut self, material: &Material<T>) {
        self.tangent_set = self.tangent_set.or(material.tangent_set());
        self.deforms |= material.deforms();
        for set in material.uv_sets() {
            self.is_mapped[usize::from(set != 0)] = true;
        }
    }

    pub fn join(&mut self, other: Self) {
        self.tangent_set = self.tangent_set.or(other.tangent_set);
        self.deforms |= other.deforms;
        self.has_lightmap |= other.has_lightmap;
        self.is_mapped = [0, 1].map(|set| self.is_mapped[set] || other.is_mapped[set]);
    }

    /// Has each mesh close its seams if these needs, or its own materials, call for that. A `choice` overrides both.
    pub fn close_seams(self, model: &mut Model<MeshColumns>, choice: Option<bool>) {
        for part in &mut model.meshes {
            let deforms = self.deforms || part.materials.iter().any(|&index| model.materials[index].material.deforms());
            part.mesh.closes_seams = choice.unwrap_or(deforms);
        }
    }

    /// For the meshes of the file at `path`, under their own materials and with these needs besides.
    pub fn warnings(self, path: &Path, model: &Model<MeshColumns>) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for part in &model.meshes {
            let mut needs = self;
            part.materials.iter().for_each(|&index| needs.add(&model.materials[index].material));
            // A lightmap lies on the last set that there is.
            needs.is_mapped[usize::from(!part.mesh.uvs[1].is_empty())] |= needs.has_lightmap;
            let mesh = if part.name.is_empty() { "the mesh".into() } else { format!("the mesh '{}'", part.name) };
            for (set, uvs) in part.mesh.uvs.iter().enumerate().filter(|(set, _)| needs.is_mapped[*set]) {
                let mut unusable = 0;
                for start in (0..uvs.len()).step_by(WINDOW) {
                    unusable +=
                        uvs.read(start..uvs.len().min(start + WINDOW))?.iter().filter(|uv| !is_usable_uv(**uv)).count();
                }
                let fault = match (uvs.len(), unusable) {
                    (0, _) => format!("lacks UV set {set}, so a map on that set is one colour all over"),
                    (_, 0) => continue,
                    _ => format!("has {unusable} UVs that are not finite or past {LARGEST_UV}; they are taken as 0"),
                };
                warnings.push(format!("{}: {mesh} {fault}", path.display()));
            }
        }
        Ok(warnings)
    }
}
