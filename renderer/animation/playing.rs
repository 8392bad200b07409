//! Poses the placed copies of a loaded model.

use glam::DAffine3;

use super::{Actor, Armature, Attachment, Playback, Pose, invalid};
use crate::{InstanceId, LoadedModel, Renderer, Result};

/// A placed copy of a model.
pub(crate) struct Cast<'a, I> {
    model: &'a LoadedModel,
    instances: &'a [I],
    world_from_model: DAffine3,
}

impl<'a, I: Copy + Into<InstanceId>> Cast<'a, I> {
    pub fn new(model: &'a LoadedModel, instances: &'a [I], world_from_model: DAffine3) -> Result<Self> {
        if instances.len() < model.instances.len() {
            return invalid(format!(
                "{} instances are given, and the model has {}",
                instances.len(),
                model.instances.len()
            ));
        }
        Ok(Self { model, instances, world_from_model })
    }

    /// An actor's armature, and the instances that its parts count in.
    fn of(&self, actor: &Actor) -> Result<(&'a Armature, &'a [I])> {
        let found = self.model.armatures.get(actor.armature).zip(self.instances.get(actor.first_instance..));
        found
            .filter(|(armature, instances)| armature.instance_count() <= instances.len())
            .map_or_else(|| invalid("an actor names an armature or an instance that the model lacks".into()), Ok)
    }

    pub fn animate(&self, renderer: &mut Renderer, seconds: f64) -> Result<()> {
        let mut pose = Pose::default();
        let mut playing = self.model.actors.iter().filter(|actor| actor.playback.clip.is_some());
        playing.try_for_each(|actor| self.show(renderer, actor, seconds, &mut pose))
    }

    pub fn animate_actor(&self, renderer: &mut Renderer, index: usize, playback: Playback, seconds: f64) -> Result<()> {
        let Some(&actor) = self.model.actors.get(index) else {
            return invalid(format!("there is no actor {index}: the model has {}", self.model.actors.len()));
        };
        self.show(renderer, &Actor { playback, ..actor }, seconds, &mut Pose::default())
    }

    fn show(&self, renderer: &mut Renderer, actor: &Actor, seconds: f64, pose: &mut Pose) -> Result<()> {
        let (armature, instances) = self.of(actor)?;
        pose.set(armature, &actor.playback, seconds)?;
        let world_from_armature = self.world_from_model * actor.transform;
        for part in armature.parts() {
            let (id, joints, weights) = (instances[part.instance].into(), pose.joints(part), pose.weights(part));
            if let Attachment::Node(node, node_from_mesh) = part.attachment {
                renderer.move_instance(id, world_from_armature * pose.nodes()[node] * node_from_mesh)?;
            }
            if !joints.is_empty() || !weights.is_empty() {
                renderer.set_pose(id, joints, weights)?;
            }
        }
        Ok(())
    }

    /// For instances that have just been placed. Those that it leaves at rest need no pose, and cost less without.
    pub fn give_default_pose(&self, renderer: &mut Renderer) -> Result<()> {
        let mut pose = Pose::default();
        for actor in &self.model.actors {
            let (armature, instances) = self.of(actor)?;
            pose.set(armature, &Playback::default(), 0.0)?;
            for part in armature.parts().iter().filter(|part| pose.deforms(part)) {
                renderer.set_pose(instances[part.instance].into(), pose.joints(part), pose.weights(part))?;
            }
        }
        Ok(())
    }
}

impl Renderer {
    /// Poses each actor of a placed model that has a clip, as its playback says when the clock reads `seconds`.
    ///
    /// `instances` and `world_from_model` are those of [`Self::place_model`]. It stops at the first that is wrong.
    pub fn animate_model(
        &mut self,
        model: &LoadedModel,
        instances: &[InstanceId],
        world_from_model: DAffine3,
        seconds: f64,
    ) -> Result<()> {
        Cast::new(model, instances, world_from_model)?.animate(self, seconds)
    }

    /// The same for one of [its actors](LoadedModel::actors), with another playback than its own.
    pub fn animate_actor(
        &mut self,
        model: &LoadedModel,
        instances: &[InstanceId],
        world_from_model: DAffine3,
        actor: usize,
        playback: &Playback,
        seconds: f64,
    ) -> Result<()> {
        Cast::new(model, instances, world_from_model)?.animate_actor(self, actor, *playback, seconds)
    }
}
