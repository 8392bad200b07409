//! Makes an armature of the nodes of a glTF that move, or that deform a mesh.

use std::collections::HashMap;

use glam::{Affine3A, DAffine3, DMat4, Mat4};

use super::accessor::Source;
use super::animations::{self, Change};
use super::deformation::JointLimit;
use super::document::{Node, Whole};
use super::meshes::Deformable;
use super::nodes::{Tree, at_node, parts_of};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::{Armature, ArmatureNode, ArmaturePart, Attachment, MAX_JOINTS, Property, Skin};

/// Until it is finished, nodes have the file's indices.
pub(super) struct Rigging<'a> {
    source: &'a Source<'a>,
    tree: &'a Tree,
    changes: Vec<Change>,
    /// By node: whether a clip changes its own transform, and whether one changes where it is.
    is_animated: Vec<bool>,
    moves: Vec<bool>,
    /// By node: how many weights it needs.
    target_counts: Vec<usize>,
    /// Each with the transform of its instances.
    skins: Vec<(Skin, DAffine3)>,
    known_skins: HashMap<usize, usize>,
    parts: Vec<ArmaturePart>,
}

impl<'a> Rigging<'a> {
    pub fn new(source: &'a Source, tree: &'a Tree) -> Parsed<Self> {
        let (changes, count) = (animations::changes(source.document)?, source.document.nodes.len());
        let mut is_animated = vec![false; count];
        changes.iter().filter(|it| it.property != Property::Weights).for_each(|it| is_animated[it.node] = true);
        let mut moves = is_animated.clone();
        for (node, parent) in tree.parents_first() {
            moves[node] |= parent.is_some_and(|parent| moves[parent]);
        }
        let (skins, known_skins, parts) = Default::default();
        Ok(Self { source, tree, changes, is_animated, moves, target_counts: vec![0; count], skins, known_skins, parts })
    }

    /// The transform of a skin's instances, which go by its joints and not by their node.
    pub fn open_skin(&mut self, index: Whole) -> Checked<(DAffine3, JointLimit)> {
        if !self.known_skins.contains_key(&index.0) {
            let described = index.pick(&self.source.document.skins, "skins")?;
            let skin = self.read_skin(&described.joints, described.inverse_bind_matrices);
            self.skins.push(skin.map_err(|cause| format!("skin {}: {cause}", index.0))?);
            self.known_skins.insert(index.0, self.skins.len() - 1);
        }
        let (skin, transform) = &self.skins[self.known_skins[&index.0]];
        Ok((*transform, JointLimit { count: skin.joints.len(), skin: index.0 }))
    }

    fn read_skin(&self, nodes: &[Whole], matrices: Option<Whole>) -> Checked<(Skin, DAffine3)> {
        if !(1..=MAX_JOINTS).contains(&nodes.len()) {
            return Err(format!("it has {} joints, and needs 1 to {MAX_JOINTS}", nodes.len()));
        }
        let matrices = match matrices.map(|index| self.source.accessor(index, &["MAT4"])).transpose()? {
            Some(matrices) if matrices.count < nodes.len() => {
                return Err(format!("it has {} joints, but {} inverse bind matrices", nodes.len(), matrices.count));
            }
            Some(matrices) => matrices.gather(0..nodes.len()).map_err(|error| error.to_string())?,
            None => vec![DMat4::IDENTITY.to_cols_array(); nodes.len()],
        };
        let mut joints = Vec::new();
        for (index, (node, matrix)) in nodes.iter().zip(matrices).enumerate() {
            node.pick(&self.source.document.nodes, "nodes").map_err(|cause| format!("joint {index}: {cause}"))?;
            let inverse_bind = Affine3A::from_mat4(Mat4::from_cols_array(&matrix.map(|number| number as f32)));
            if !inverse_bind.is_finite() {
                return Err(format!("the inverse bind matrix of joint {index} is not finite"));
            }
            joints.push((node.0, inverse_bind));
        }
        // In the bind pose all joints agree on this. So the mesh is baked at its true size, and may need no pose.
        let first = self.tree.world_from_node(joints[0].0) * joints[0].1.as_daffine3();
        let transform = if first.inverse().is_finite() { first } else { DAffine3::IDENTITY };
        Ok((Skin { joints, mesh_from_armature: transform.inverse() }, transform))
    }

    /// The part that a node's mesh is, if it is one. [`Self::add_parts`] gives it its instances.
    pub fn bind(&mut self, index: usize, mesh: Deformable) -> Option<ArmaturePart> {
        let skin = self.source.document.nodes[index].skin.map(|skin| self.known_skins[&skin.0]);
        // A mesh that lacks joints goes with its skin's first, as a primitive that lacks them does.
        let (node, node_from_mesh) = skin.map_or((index, Affine3A::IDENTITY), |skin| self.skins[skin].0.joints[0]);
        let attachment = match skin {
            Some(skin) if mesh.has_joints => Attachment::Skin(skin),
            _ if self.moves[node] => Attachment::Node(node, node_from_mesh.as_daffine3()),
            _ => Attachment::Fixed,
        };
        self.target_counts[index] = self.target_counts[index].max(mesh.targets);
        let morphed_by = (mesh.targets > 0).then_some(index);
        (attachment != Attachment::Fixed || mesh.targets > 0).then_some(ArmaturePart {
            instance: 0,
            attachment,
            morphed_by,
        })
    }

    pub fn add_parts(&mut self, part: ArmaturePart, first_instance: usize, node_from_copies: &[DAffine3]) {
        self.parts.extend((first_instance..).zip(node_from_copies).map(|(instance, &copy)| {
            let attachment = match part.attachment {
                Attachment::Node(node, transform) => Attachment::Node(node, transform * copy),
                other => other,
            };
            ArmaturePart { instance, attachment, ..part }
        }));
    }

    /// `None` if nothing that is drawn can move.
    pub fn finish(mut self, warnings: &mut Vec<String>) -> Parsed<Option<Armature>> {
        let document = self.source.document;
        let has_moving = |has: fn(&Node) -> bool| self.tree.nodes(document).any(|it| self.moves[it.0] && has(it.1));
        for (things, move_along) in [
            ("cameras", has_moving(|node| node.camera.is_some())),
            ("lights", has_moving(|node| node.extensions.light.is_some())),
        ] {
            warnings.extend(move_along.then(|| format!("{things} do not follow animations, and stay where they are")));
        }
        if self.parts.is_empty() {
            return Ok(None);
        }

        let mut is_kept =
            Vec::from_iter(self.moves.iter().zip(&self.target_counts).map(|(&moves, &it)| moves || it > 0));
        self.skins.iter().flat_map(|(skin, _)| &skin.joints).for_each(|&(node, _)| is_kept[node] = true);
        for (node, parent) in self.tree.parents_first().rev() {
            parent.into_iter().for_each(|parent| is_kept[parent] |= is_kept[node]);
        }
        let (mut nodes, mut index_of) = (Vec::new(), vec![None; is_kept.len()]);
        for (index, parent) in self.tree.parents_first().filter(|&(node, _)| is_kept[node]) {
            let node = ArmatureNode { parent: parent.and_then(|parent| index_of[parent]), ..self.convert(index) };
            node.check(nodes.len()).map_err(at_node(index))?;
            index_of[index] = Some(nodes.len());
            nodes.push(node);
        }
        let renumber = |node: &mut usize| *node = index_of[*node].expect("it is kept");
        self.skins.iter_mut().flat_map(|(skin, _)| &mut skin.joints).for_each(|(node, _)| renumber(node));
        for part in &mut self.parts {
            part.morphed_by.iter_mut().for_each(renumber);
            if let Attachment::Node(node, _) = &mut part.attachment {
                renumber(node);
            }
        }
        let clips = animations::clips(self.source, &self.changes, &nodes, &index_of)?;
        let armature = Armature::new(nodes, self.skins.into_iter().map(|(skin, _)| skin).collect(), self.parts, clips);
        armature.map(Some).map_err(|error| Fault::new("nodes", error.to_string()))
    }

    fn convert(&self, index: usize) -> ArmatureNode {
        let (document, count) = (self.source.document, self.target_counts[index]);
        let node = &document.nodes[index];
        let matrix = node.matrix.map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns)));
        // glTF forbids a matrix on an animated node, but exporters write one.
        let (scale, rotation, translation) = match matrix.filter(|_| self.is_animated[index]) {
            Some(matrix) => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                parts_of(Some(translation.into()), rotation.is_finite().then(|| rotation.into()), Some(scale.into()))
            }
            None => parts_of(node.translation, node.rotation, node.scale),
        };
        let of_mesh = node.mesh.and_then(|mesh| document.meshes.get(mesh.0)).map(|mesh| &mesh.weights);
        let given = node.weights.as_ref().or(of_mesh).into_iter().flatten().map(|&weight| weight as f32);
        ArmatureNode {
            name: node.name.clone().unwrap_or_default(),
            parent: None,
            translation,
            rotation,
            scale,
            matrix: matrix.filter(|_| !self.is_animated[index]),
            weights: given.chain(std::iter::repeat(0.0)).take(count).collect(),
        }
    }
}
