//! An armature at one moment.

use glam::{Affine3A, DAffine3, DQuat, DVec3, Mat3A, Vec3, Vec4};

use super::{Armature, ArmaturePart, Attachment, Playback, Property};
use crate::Result;

/// The share by which a joint may be off, through a file's rounding, and still count as being where it was bound.
const ROUNDING: f32 = 1e-5;

/// Where an armature's nodes are at one moment, and what that does to its parts.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// With the clip and the second of it.
    shown: Option<(Armature, Option<(usize, f32)>)>,
    locals: Vec<Local>,
    nodes: Vec<DAffine3>,
    /// By skin.
    joints: Vec<Vec<Affine3A>>,
}

#[derive(Clone, Debug, Default)]
struct Local {
    translation: DVec3,
    rotation: DQuat,
    scale: DVec3,
    weights: Vec<f32>,
}

impl Pose {
    /// What `playback` makes of the armature when the clock reads `seconds`.
    pub fn new(armature: &Armature, playback: &Playback, seconds: f64) -> Result<Self> {
        let mut pose = Self::default();
        pose.set(armature, playback, seconds).map(|()| pose)
    }

    /// The same in the memory that this one has. A failure leaves it as it was.
    pub fn set(&mut self, armature: &Armature, playback: &Playback, seconds: f64) -> Result<()> {
        let moment = playback.moment(armature, seconds)?;
        if self.shown.as_ref().is_some_and(|(last, shown)| last.is_shared_with(armature) && *shown == moment) {
            return Ok(());
        }
        self.shown = Some((armature.clone(), moment));
        self.sample(armature, moment);
        self.nodes.clear();
        for (node, local) in armature.nodes().iter().zip(&self.locals) {
            let compose = || DAffine3::from_scale_rotation_translation(local.scale, local.rotation, local.translation);
            let parent_from_node = node.matrix.unwrap_or_else(compose);
            self.nodes.push(node.parent.map_or(parent_from_node, |parent| self.nodes[parent] * parent_from_node));
        }
        self.joints.resize_with(armature.skins().len(), Vec::new);
        for (skin, joints) in armature.skins().iter().zip(&mut self.joints) {
            joints.clear();
            joints.extend(skin.joints.iter().map(|&(node, inverse_bind)| {
                (skin.mesh_from_armature * self.nodes[node]).as_affine3a() * inverse_bind
            }));
        }
        Ok(())
    }

    fn sample(&mut self, armature: &Armature, moment: Option<(usize, f32)>) {
        self.locals.resize_with(armature.nodes().len(), Local::default);
        for (local, node) in self.locals.iter_mut().zip(armature.nodes()) {
            (local.translation, local.rotation, local.scale) = (node.translation, node.rotation, node.scale);
            if local.weights != node.weights {
                local.weights.clone_from(&node.weights);
            }
        }
        let Some((clip, time)) = moment else { return };
        let (mut key, mut three, mut four) = (0, [0.0; 3], [0.0; 4]);
        for track in &armature.clips()[clip].tracks {
            let Local { translation, rotation, scale, weights } = &mut self.locals[track.node];
            match track.property {
                Property::Weights => track.sample(time, &mut key, weights),
                Property::Rotation => {
                    track.sample(time, &mut key, &mut four);
                    *rotation = DQuat::from_vec4(Vec4::from(four).normalize_or(Vec4::W).as_dvec4());
                }
                Property::Translation | Property::Scale => {
                    track.sample(time, &mut key, &mut three);
                    *if track.property == Property::Scale { scale } else { translation } = Vec3::from(three).into();
                }
            }
        }
    }

    /// For each node, the transform from its space to the armature's.
    pub fn nodes(&self) -> &[DAffine3] {
        &self.nodes
    }

    /// A part's joint matrices, as [`Renderer::set_pose`](crate::Renderer::set_pose) takes them. Without a skin it has none.
    pub fn joints(&self, part: &ArmaturePart) -> &[Affine3A] {
        let Attachment::Skin(skin) = part.attachment else { return &[] };
        self.joints.get(skin).map_or(&[], Vec::as_slice)
    }

    /// The same for its morph weights.
    pub fn weights(&self, part: &ArmaturePart) -> &[f32] {
        part.morphed_by.and_then(|node| self.locals.get(node)).map_or(&[], |local| &local.weights)
    }

    /// Whether a part's mesh has another shape than at rest.
    pub fn deforms(&self, part: &ArmaturePart) -> bool {
        let bound = match (&self.shown, part.attachment) {
            (Some((armature, _)), Attachment::Skin(skin)) => {
                armature.skins().get(skin).map_or(&[][..], |it| &it.joints)
            }
            _ => &[],
        };
        // How far a joint was bound from the mesh's origin, in the mesh's units.
        let distance = |bind: &Affine3A| bind.translation.length() / bind.matrix3.x_axis.length();
        let slack = ROUNDING * bound.iter().map(|(_, inverse_bind)| distance(inverse_bind)).fold(0.0, f32::max);
        let rests = |joint: &Affine3A| {
            joint.matrix3.abs_diff_eq(Mat3A::IDENTITY, ROUNDING) && joint.translation.length() <= slack
        };
        !self.joints(part).iter().all(rests) || self.weights(part).iter().any(|&weight| weight != 0.0)
    }
}
