//! Poses of skinned and morphed instances.

use glam::Affine3A;

use crate::scene::Scene;
use crate::{InstanceId, Renderer, Result};

impl Renderer {
    /// Gives an instance of a skinned or morphed mesh a pose, which it keeps until the next.
    ///
    /// Each of `joints` takes the mesh's space at rest to that space in the pose, so it includes the inverse bind matrix.
    /// There are at least [as many as the mesh has](crate::BakedMesh::joint_count), or none, which leaves the skin at
    /// rest. Morph targets beyond `weights` have none, and are applied before the joints.
    pub fn set_pose(&mut self, id: InstanceId, joints: &[Affine3A], weights: &[f32]) -> Result<()> {
        let Scene { instances, meshes, .. } = self.change()?;
        let index = instances.index_of(id)?;
        instances.poses.set(index, (meshes, instances.moves.mesh_of(index)), joints, weights)
    }
}
