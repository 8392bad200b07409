//! A tree of nodes, with the skins and the instances that hang on it, and the clips that move it.

use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, DVec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Clip, invalid};
use crate::{MAX_JOINTS, MAX_MORPH_TARGETS, Result};

/// Nodes, skins, parts and clips that agree with each other. A clone shares them.
#[derive(Clone, Debug, PartialEq)]
pub struct Armature(Arc<Contents>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Contents {
    nodes: Vec<ArmatureNode>,
    skins: Vec<Skin>,
    parts: Vec<ArmaturePart>,
    clips: Vec<Clip>,
    /// Of the clips.
    #[serde(skip)]
    lengths: Vec<f64>,
}

/// A node in its default pose, which it has wherever a clip says nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ArmatureNode {
    /// Its name in the file.
    pub name: String,
    /// An earlier node.
    pub parent: Option<usize>,
    /// In its parent's space.
    pub translation: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
    /// Applied first.
    pub scale: DVec3,
    /// Takes the place of those three, for a node that no clip moves.
    pub matrix: Option<DAffine3>,
    /// For morph targets.
    pub weights: Vec<f32>,
}

impl Default for ArmatureNode {
    fn default() -> Self {
        let (name, parent, translation, rotation, matrix, weights) = Default::default();
        Self { name, parent, translation, rotation, scale: DVec3::ONE, matrix, weights }
    }
}

/// The nodes that are a mesh's joints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Skin {
    /// Each one's node, and its inverse bind matrix: from the mesh's space at rest to that node's.
    pub joints: Vec<(usize, Affine3A)>,
    /// From the armature's space to that of the skin's instances, which stay where they are in any pose.
    pub mesh_from_armature: DAffine3,
}

impl Skin {
    /// For instances that have their actor's transform.
    pub fn new(joints: Vec<(usize, Affine3A)>) -> Self {
        Self { joints, mesh_from_armature: DAffine3::IDENTITY }
    }
}

/// An instance that an armature moves or deforms.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ArmaturePart {
    /// Counted from [its actor's first](crate::Actor::first_instance). Each part's is above that of the one before.
    pub instance: usize,
    /// What moves it.
    pub attachment: Attachment,
    /// The node whose weights its morph targets have.
    pub morphed_by: Option<usize>,
}

impl ArmaturePart {
    /// One that is not morphed.
    pub fn new(instance: usize, attachment: Attachment) -> Self {
        Self { instance, attachment, morphed_by: None }
    }
}

/// How an instance hangs on an armature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Attachment {
    /// It stays where it is.
    Fixed,
    /// It follows this node as a whole. The transform is from the mesh's space to the node's.
    Node(usize, DAffine3),
    /// Its vertices follow the joints of this skin.
    Skin(usize),
}

impl Armature {
    /// Refuses an index that is out of range, a number that is not finite, and keys that do not fit their times.
    pub fn new(
        nodes: Vec<ArmatureNode>,
        skins: Vec<Skin>,
        parts: Vec<ArmaturePart>,
        mut clips: Vec<Clip>,
    ) -> Result<Self> {
        for (index, node) in nodes.iter().enumerate() {
            node.check(index).or_else(|cause| invalid(format!("node {index} of the armature: {cause}")))?;
        }
        let is_joint = |(node, inverse_bind): &(usize, Affine3A)| *node < nodes.len() && inverse_bind.is_finite();
        let is_skin = |skin: &Skin| {
            (1..=MAX_JOINTS).contains(&skin.joints.len())
                && skin.joints.iter().all(is_joint)
                && skin.mesh_from_armature.is_finite()
        };
        if let Some(skin) = skins.iter().position(|skin| !is_skin(skin)) {
            return invalid(format!("skin {skin} needs 1 to {MAX_JOINTS} joints that are nodes, and finite matrices"));
        }
        let is_part = |part: &ArmaturePart| {
            part.morphed_by.is_none_or(|node| node < nodes.len())
                && match part.attachment {
                    Attachment::Fixed => true,
                    Attachment::Node(node, transform) => node < nodes.len() && transform.is_finite(),
                    Attachment::Skin(skin) => skin < skins.len(),
                }
        };
        if let Some(part) = parts.iter().position(|part| !is_part(part)) {
            return invalid(format!("part {part} of the armature names what does not exist, or is not finite"));
        }
        if !parts.is_sorted_by(|a, b| a.instance < b.instance) {
            return invalid("the instances of an armature's parts must rise".into());
        }
        for (index, clip) in clips.iter_mut().enumerate() {
            for (number, track) in clip.tracks.iter_mut().enumerate() {
                track.check(&nodes).or_else(|cause| invalid(format!("clip {index}, track {number}: {cause}")))?;
                track.normalize();
            }
        }
        let lengths = clips.iter().map(Clip::seconds).collect();
        Ok(Self(Arc::new(Contents { nodes, skins, parts, clips, lengths })))
    }

    /// Each comes after its parent.
    pub fn nodes(&self) -> &[ArmatureNode] {
        &self.0.nodes
    }

    /// Its skins.
    pub fn skins(&self) -> &[Skin] {
        &self.0.skins
    }

    /// The instances that it moves or deforms.
    pub fn parts(&self) -> &[ArmaturePart] {
        &self.0.parts
    }

    /// In the file's order.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// The index of the first clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<usize> {
        self.clips().iter().position(|clip| clip.name == name)
    }

    pub(super) fn lengths(&self) -> &[f64] {
        &self.0.lengths
    }

    /// From an actor's first to its last part.
    pub(super) fn instance_count(&self) -> usize {
        self.parts().last().map_or(0, |last| last.instance.saturating_add(1))
    }

    pub(super) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// With some of its parts, in their order.
    #[cfg(feature = "bake")]
    pub(super) fn with_parts(&self, parts: Vec<ArmaturePart>) -> Self {
        Self(Arc::new(Contents { parts, ..Contents::clone(&self.0) }))
    }
}

impl ArmatureNode {
    pub(crate) fn check(&self, index: usize) -> std::result::Result<(), String> {
        let is_finite = self.translation.is_finite()
            && self.scale.is_finite()
            && self.matrix.is_none_or(|matrix| matrix.is_finite())
            && self.weights.iter().all(|weight| weight.is_finite());
        if self.parent.is_some_and(|parent| parent >= index) {
            Err("its parent does not come before it, as in a cycle".into())
        } else if self.weights.len() > MAX_MORPH_TARGETS {
            Err(format!("it has {} weights, and the limit is {MAX_MORPH_TARGETS}", self.weights.len()))
        } else if !is_finite || !self.rotation.is_normalized() {
            Err("its transform or a weight is not finite, or its rotation is not of unit length".into())
        } else {
            Ok(())
        }
    }
}

impl Serialize for Armature {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Armature {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let Contents { nodes, skins, parts, clips, .. } = Contents::deserialize(deserializer)?;
        Self::new(nodes, skins, parts, clips).map_err(serde::de::Error::custom)
    }
}
