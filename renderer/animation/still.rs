//! What the offline half needs of actors: their meshes in the default pose, and their parts after instances have gone.

use std::borrow::Cow;
use std::collections::HashMap;

use glam::Affine3A;

use super::{ArmaturePart, Playback, Pose};
use crate::{Model, ModelMesh};

/// A mesh in a default pose that is not its shape at rest.
pub(crate) struct Stance {
    pub mesh: usize,
    pub joints: Vec<Affine3A>,
    pub weights: Vec<f32>,
    /// Those that show it.
    pub instances: Vec<usize>,
}

impl<M, T> Model<M, T> {
    /// Each only once. An actor that names what does not exist has none.
    pub(crate) fn stances(&self) -> Vec<Stance> {
        let (mut stances, mut known, mut pose) = (Vec::new(), HashMap::new(), Pose::default());
        for actor in &self.actors {
            let Some(armature) = self.armatures.get(actor.armature) else { continue };
            pose.set(armature, &Playback::default(), 0.0).expect("any armature has a default pose");
            for part in armature.parts().iter().filter(|part| pose.deforms(part)) {
                let instance = actor.first_instance.saturating_add(part.instance);
                let Some(mesh) = self.instances.get(instance).map(|it| it.mesh) else { continue };
                let (joints, weights) = (pose.joints(part), pose.weights(part));
                let numbers = joints.iter().flat_map(Affine3A::to_cols_array).chain(weights.iter().copied());
                let key = (mesh, joints.len(), Vec::from_iter(numbers.map(f32::to_bits)));
                let index = *known.entry(key).or_insert_with(|| {
                    stances.push(Stance { mesh, joints: joints.into(), weights: weights.into(), instances: vec![] });
                    stances.len() - 1
                });
                stances[index].instances.push(instance);
            }
        }
        stances
    }

    /// For instances that are about to be removed, unless they are kept. The actors have been checked.
    pub(crate) fn retain_parts(&mut self, is_kept: &[bool]) {
        if self.actors.is_empty() || !is_kept.contains(&false) {
            return;
        }
        let mut kept_before = vec![0];
        is_kept.iter().enumerate().for_each(|(at, &is_kept)| kept_before.push(kept_before[at] + usize::from(is_kept)));
        let (old, mut known) = (std::mem::take(&mut self.armatures), HashMap::new());
        for actor in &mut self.actors {
            let (first, armature) = (actor.first_instance, &old[actor.armature]);
            let own = &is_kept[first..][..armature.instance_count()];
            actor.first_instance = kept_before[first];
            actor.armature = *known.entry((actor.armature, own)).or_insert_with(|| {
                let renumbered = |part: &ArmaturePart| ArmaturePart {
                    instance: kept_before[first + part.instance] - kept_before[first],
                    ..*part
                };
                let parts = armature.parts().iter().filter(|part| own[part.instance]).map(renumbered);
                self.armatures.push(armature.with_parts(parts.collect()));
                self.armatures.len() - 1
            });
        }
    }
}

impl Model {
    /// With meshes that have the shape of the default pose at rest.
    pub(crate) fn in_default_pose(&self) -> Cow<'_, Self> {
        let mut model = Cow::Borrowed(self);
        for Stance { mesh, joints, weights, instances } in self.stances() {
            let (Some(part), model) = (self.meshes.get(mesh), model.to_mut()) else { continue };
            model.actors.clear();
            instances.into_iter().for_each(|instance| model.instances[instance].mesh = model.meshes.len());
            model.meshes.push(ModelMesh::new(part.mesh.posed(&joints, &weights), part.materials.clone()));
        }
        model
    }
}
