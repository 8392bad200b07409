//! Nodes, skins and clips, and the placed copies that play them. `docs/reference/animation.md` is the manual.

mod armature;
mod clip;
mod deform;
mod playing;
mod pose;
#[cfg(feature = "bake")]
mod still;

use glam::DAffine3;
use serde::{Deserialize, Serialize};

use crate::{Error, Model, Result};
pub use armature::{Armature, ArmatureNode, ArmaturePart, Attachment, Skin};
pub use clip::{Clip, Interpolation, Property, Track};
pub(crate) use playing::Cast;
pub use pose::Pose;
#[cfg(feature = "bake")]
pub(crate) use still::Stance;

/// The most actors in one model.
pub const MAX_ACTORS: u32 = 1 << 20;

/// One placed copy of an armature. A glTF file has one at most, and a scene one for each copy of such a file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Actor {
    /// An index into [`Model::armatures`].
    pub armature: usize,
    /// An index into [`Model::instances`], from which the armature's parts count. They stand in the default pose.
    pub first_instance: usize,
    /// From the armature's space to the model's.
    pub transform: DAffine3,
    /// What it plays, unless it is told otherwise.
    pub playback: Playback,
}

impl Actor {
    /// One that plays nothing.
    pub fn new(armature: usize, first_instance: usize, transform: DAffine3) -> Self {
        Self { armature, first_instance, transform, playback: Playback::default() }
    }
}

/// How a clip follows a clock. The default plays nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Playback {
    /// An index into [`Armature::clips`]. Without one, the armature has its default pose.
    pub clip: Option<usize>,
    /// The second of the clip at which the clock reads 0.
    pub start: f64,
    /// Seconds of the clip in one of the clock. Zero holds a pose, and a negative one plays backward.
    pub speed: f64,
    /// Whether it starts again at its end. Otherwise it holds its first and its last pose.
    pub loops: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { clip: None, start: 0.0, speed: 1.0, loops: true }
    }
}

impl Playback {
    /// That clip, over and over.
    pub fn looping(clip: usize) -> Self {
        Self { clip: Some(clip), ..Self::default() }
    }

    /// The clip and the second of it, when the clock reads `seconds`.
    fn moment(&self, armature: &Armature, seconds: f64) -> Result<Option<(usize, f32)>> {
        let (time, count) = (self.start + self.speed * seconds, armature.clips().len());
        if !time.is_finite() {
            return invalid(format!("a clip's time must be finite, not {} + {} * {seconds}", self.start, self.speed));
        }
        let Some(clip) = self.clip else { return Ok(None) };
        let Some(length) = armature.lengths().get(clip).copied() else {
            return invalid(format!("there is no clip {clip}: the armature has {count}, counted from 0"));
        };
        Ok(Some((clip, if self.loops && length > 0.0 { time.rem_euclid(length) } else { time } as f32)))
    }
}

fn invalid<T>(cause: String) -> Result<T> {
    Err(Error::InvalidArgument(cause))
}

impl<M, T> Model<M, T> {
    /// Whether its actors name only what exists.
    pub(crate) fn check_actors(&self) -> Result<()> {
        if self.actors.len() > MAX_ACTORS as usize {
            return invalid(format!("there are {} actors, and the limit is {MAX_ACTORS}", self.actors.len()));
        }
        let mut end = 0;
        for (index, actor) in self.actors.iter().enumerate() {
            let Some(armature) = self.armatures.get(actor.armature).filter(|_| actor.transform.is_finite()) else {
                return invalid(format!("actor {index} has no armature, or its transform is not finite"));
            };
            let own_end = actor.first_instance.saturating_add(armature.instance_count());
            if actor.first_instance < std::mem::replace(&mut end, own_end) || own_end > self.instances.len() {
                return invalid(format!("the instances of actor {index} do not exist, or do not follow the last's"));
            }
            actor.playback.moment(armature, 0.0).or_else(|error| invalid(format!("actor {index}: {error}")))?;
        }
        Ok(())
    }
}

impl Model<crate::BakedMesh, crate::BakedTexture> {
    /// The same, and whether each skin has all the joints that its meshes name.
    pub(crate) fn check_baked_actors(&self) -> Result<()> {
        self.check_actors()?;
        for (index, actor) in self.actors.iter().enumerate() {
            let armature = &self.armatures[actor.armature];
            for part in armature.parts() {
                let Attachment::Skin(skin) = part.attachment else { continue };
                let mesh = self.meshes.get(self.instances[actor.first_instance + part.instance].mesh);
                let (needed, count) = (mesh.map_or(0, |it| it.mesh.joint_count()), armature.skins()[skin].joints.len());
                if needed > count {
                    return invalid(format!("a mesh of actor {index} needs {needed} joints, and its skin has {count}"));
                }
            }
        }
        Ok(())
    }
}
