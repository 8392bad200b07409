//! From baked clusters back to a plain mesh, which the CPU can pose.

use glam::{Vec3, Vec4};

use super::deformation::FULL_WEIGHT;
use super::{BakedMesh, ClusterCodes, ClusterGeometry};
use crate::{Mesh, MorphTarget, Result};

impl BakedMesh {
    /// The triangles of [`Self::triangles_within`] as a mesh that can be [posed](Mesh::posed): with its skin and the
    /// positions of its morph targets, but no other attribute. Vertices on the borders of clusters come more than once.
    pub fn mesh_within(&self, error: f64) -> Result<Mesh> {
        let morph_targets = vec![MorphTarget::default(); self.morph_target_count()];
        let origin = self.tables().head.grid_origin;
        let mut mesh = Mesh { origin, topology: self.topology(), morph_targets, ..Mesh::default() };
        self.visit_cut(&self.cut_within((error / self.position_step()) as f32), |codes| self.append(codes, &mut mesh))?;
        Ok(mesh)
    }

    fn append(&self, codes: &ClusterCodes, mesh: &mut Mesh) {
        let (cluster, first, step) = (ClusterGeometry::from(codes), mesh.positions.len(), self.position_step());
        mesh.positions.extend(cluster.positions.iter().map(|at| (at.as_dvec3() * step).as_vec3()));
        mesh.triangles.extend(cluster.triangles.iter().map(|corners| corners.map(|at| first as u32 + u32::from(at))));
        for skin in &codes.deformation.skins {
            for (set, words) in skin.0.as_chunks::<4>().0.iter().enumerate() {
                mesh.joints[set].push(words.map(|word| word as u16));
                mesh.weights[set].push(Vec4::from(words.map(|word| (word >> 16) as f32)) / FULL_WEIGHT as f32);
            }
        }
        mesh.morph_targets.iter_mut().for_each(|target| target.positions.resize(mesh.positions.len(), Vec3::ZERO));
        for (vertex, &list) in (first..).zip(&codes.deformation.morphs) {
            for delta in self.tables().rig.list(list) {
                mesh.morph_targets[delta.target_index()].positions[vertex] = delta.position * step as f32;
            }
        }
    }
}
