//! Poses a plain mesh on the CPU.

use glam::{Affine3A, DMat4, Vec3};

use crate::{Mesh, MorphTarget};

impl Mesh {
    /// A copy in the shape that [`Renderer::set_pose`](crate::Renderer::set_pose) gives it, without skin and morph
    /// targets. A joint that is missing leaves its vertices at rest.
    pub fn posed(&self, joints: &[Affine3A], weights: &[f32]) -> Self {
        let mut posed = Self {
            positions: self.positions.clone(),
            normals: self.normals.iter().map(|normal| normal.normalize_or_zero()).collect(),
            uvs: self.uvs.clone(),
            tangents: self.tangents.iter().map(|it| it.truncate().normalize_or_zero().extend(it.w)).collect(),
            colors: self.colors.clone(),
            joints: Default::default(),
            weights: Default::default(),
            morph_targets: Vec::new(),
            triangles: self.triangles.clone(),
            material_slots: self.material_slots.clone(),
            ..*self
        };
        for (target, &weight) in self.morph_targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            let MorphTarget { positions, normals, tangents } = target;
            let moved = posed.positions.iter_mut().zip(positions).chain(posed.normals.iter_mut().zip(normals));
            moved.for_each(|(value, &change)| *value += weight * change);
            posed.tangents.iter_mut().zip(tangents).for_each(|(value, change)| *value += weight * change.extend(0.0));
        }
        let joints = Vec::from_iter(joints.iter().map(|joint| DMat4::from(joint.as_daffine3())));
        for (vertex, position) in posed.positions.iter_mut().enumerate() {
            let Some(blend) = self.blend(vertex, &joints) else { continue };
            *position = (blend.transform_point3(self.origin + position.as_dvec3()) - self.origin).as_vec3();
            let [x, y, z] = [0, 1, 2].map(|axis| blend.col(axis).truncate().as_vec3());
            if let Some(normal) = posed.normals.get_mut(vertex) {
                let turned: Vec3 = y.cross(z) * normal.x + z.cross(x) * normal.y + x.cross(y) * normal.z;
                *normal = turned.normalize_or_zero();
            }
            if let Some(tangent) = posed.tangents.get_mut(vertex) {
                *tangent = (x * tangent.x + y * tangent.y + z * tangent.z).normalize_or_zero().extend(tangent.w);
            }
        }
        posed
    }

    /// The weighted mean of a vertex's joints.
    fn blend(&self, vertex: usize, joints: &[DMat4]) -> Option<DMat4> {
        let first = *self.joints[0].get(vertex).filter(|_| !joints.is_empty())?;
        let matrix = |joint: u16| joints.get(usize::from(joint)).copied().unwrap_or_default();
        let sets = (0..2).filter_map(|set| self.joints[set].get(vertex).zip(self.weights[set].get(vertex)));
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        for (&joint, weight) in sets.flat_map(|(joints, weights)| joints.iter().zip(weights.as_dvec4().to_array())) {
            if weight > 0.0 && weight.is_finite() {
                (sum, total) = (sum + matrix(joint) * weight, total + weight);
            }
        }
        Some(if total > 0.0 { sum / total } else { matrix(first[0]) })
    }
}
