//! Flattens the nodes of a glTF's default scene into instances and cameras.

use std::ops::Range;

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use rayon::prelude::*;

use super::accessor::{Accessor, Source};
use super::document::{self, Document, Instancing, Node, Whole};
use super::meshes::Meshes;
use super::rigging::Rigging;
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::{MAX_INSTANCES, parts};
use crate::{Camera, ModelInstance, Projection};

/// A few megabytes of instancing attributes, once decoded.
const COPIES_PER_READ: usize = 1 << 16;

/// The file's nodes.
pub(super) struct Tree {
    /// Depth first, in the file's order. Those that the scene reaches come first.
    order: Vec<usize>,
    in_scene: usize,
    /// By node index, as is the next.
    world_from_node: Vec<Option<DAffine3>>,
    parents: Vec<Option<usize>>,
}

pub(super) fn at_node(node: usize) -> impl Fn(String) -> Fault {
    move |cause| Fault::new(format_args!("node {node}"), cause)
}

impl Tree {
    pub fn walk(document: &Document) -> Parsed<Self> {
        let count = document.nodes.len();
        let mut tree =
            Self { order: Vec::new(), in_scene: 0, world_from_node: vec![None; count], parents: vec![None; count] };
        tree.descend(document, roots(document)?, true)?;
        tree.in_scene = tree.order.len();
        check_for_cycles(document)?;
        // A skin may have its joints there.
        tree.descend(document, orphans(document), false).map(|()| tree)
    }

    /// Walks with a stack of its own, so depth is no danger; and no node twice, so neither are cycles.
    fn descend(&mut self, document: &Document, roots: Vec<Whole>, is_scene: bool) -> Parsed<()> {
        let mut stack: Vec<_> = roots.into_iter().rev().map(|root| (root, None)).collect();
        while let Some((Whole(index), parent)) = stack.pop() {
            if self.world_from_node[index].is_some() {
                if !is_scene {
                    continue;
                }
                let cause = "it is reached twice, through a cycle or a second parent, but glTF's nodes must form trees";
                return Err(at_node(index)(cause.into()));
            }
            let node = &document.nodes[index];
            let world_from_parent = parent.map_or(DAffine3::IDENTITY, |parent| self.world_from_node(parent));
            (self.world_from_node[index], self.parents[index]) =
                (Some(world_from_parent * parent_from_node(node)), parent);
            self.order.push(index);
            for &child in node.children.iter().rev() {
                child.pick(&document.nodes, "nodes").map_err(at_node(index))?;
                stack.push((child, Some(index)));
            }
        }
        Ok(())
    }

    /// Those that the scene reaches.
    pub fn nodes<'a>(&self, document: &'a Document) -> impl Iterator<Item = (usize, &'a Node, DAffine3)> {
        self.order[..self.in_scene].iter().map(|&index| (index, &document.nodes[index], self.world_from_node(index)))
    }

    /// All, each with its parent.
    pub fn parents_first(&self) -> impl DoubleEndedIterator<Item = (usize, Option<usize>)> {
        self.order.iter().map(|&index| (index, self.parents[index]))
    }

    pub fn world_from_node(&self, index: usize) -> DAffine3 {
        self.world_from_node[index].expect("without cycles, every node is under a root")
    }

    pub fn instances(&self, source: &Source, meshes: &mut Meshes, rigging: &mut Rigging) -> Parsed<Vec<ModelInstance>> {
        // All are counted before any is made.
        let (mut placed, mut count) = (Vec::new(), 0);
        for (index, node, world_from_node) in self.nodes(source.document) {
            let mut place = || {
                let Some(mesh) = node.mesh else { return Ok(()) };
                let (of_skin, joints) = node.skin.map(|skin| rigging.open_skin(skin)).transpose()?.unzip();
                let requested = meshes.request(mesh, node.weights.as_deref(), joints)?;
                if requested.is_empty() {
                    return Ok(());
                }
                let copies = Copies::open(source, node.extensions.instancing.as_ref())?;
                count += copies.count * requested.len();
                if count > MAX_INSTANCES {
                    return Err(format!("the scene has more than {MAX_INSTANCES} instances, which is the limit"));
                }
                placed.push((index, requested, of_skin.unwrap_or(world_from_node), copies));
                Ok(())
            };
            place().map_err(at_node(index))?;
        }

        let mut instances = Vec::with_capacity(count);
        for (index, requested, transform, copies) in placed {
            let start = instances.len();
            for mesh in requested {
                let part = rigging.bind(index, meshes.deformable(mesh));
                for range in parts::ranges(0..copies.count, COPIES_PER_READ) {
                    if let Some(part) = part {
                        let node_from_copies: Vec<_> = copies.node_from_copies(range.clone())?.collect();
                        rigging.add_parts(part, instances.len(), &node_from_copies);
                    }
                    let place = |copy: DAffine3| ModelInstance::new(mesh, transform * copy);
                    instances.par_extend(copies.node_from_copies(range)?.map(place));
                }
            }
            if !instances[start..].iter().all(|instance| instance.transform.is_finite()) {
                return Err(at_node(index)("its transform is not finite".into()));
            }
        }
        Ok(instances)
    }

    pub fn cameras(&self, document: &Document, warnings: &mut Vec<String>) -> Parsed<Vec<Camera>> {
        let mut cameras = Vec::new();
        for (index, node, world_from_node) in self.nodes(document) {
            let Some(camera) = node.camera else { continue };
            match convert_camera(camera.pick(&document.cameras, "cameras").map_err(at_node(index))?, world_from_node) {
                Ok(camera) => cameras.push(camera),
                Err(cause) => warnings.push(format!("the camera of node {index} is ignored: {cause}")),
            }
        }
        Ok(cameras)
    }
}

/// The roots of the default scene, or of the first. Without scenes, every node that has no parent.
fn roots(document: &Document) -> Parsed<Vec<Whole>> {
    if document.scene.is_none() && document.scenes.is_empty() {
        return Ok(orphans(document));
    }
    let index = document.scene.unwrap_or_default();
    let checked = index
        .pick(&document.scenes, "scenes")
        .and_then(|scene| scene.nodes.iter().map(|&root| root.pick(&document.nodes, "nodes").map(|_| root)).collect());
    checked.map_err(|cause| Fault::new(format_args!("scene {}", index.0), cause))
}

/// How often each node is a child.
fn parent_counts(document: &Document) -> Vec<usize> {
    let mut counts = vec![0; document.nodes.len()];
    for child in document.nodes.iter().flat_map(|node| &node.children) {
        counts.get_mut(child.0).into_iter().for_each(|count| *count += 1);
    }
    counts
}

fn orphans(document: &Document) -> Vec<Whole> {
    parent_counts(document).into_iter().enumerate().filter(|&(_, count)| count == 0).map(|it| Whole(it.0)).collect()
}

/// Also among nodes that no scene reaches. Those that have no parent left are taken away, until only cycles and what
/// hangs on them remain.
fn check_for_cycles(document: &Document) -> Parsed<()> {
    let (mut counts, mut free) = (parent_counts(document), orphans(document));
    let children = |node: usize| document.nodes[node].children.iter().filter(|child| child.0 < document.nodes.len());
    while let Some(Whole(node)) = free.pop() {
        for &child in children(node) {
            counts[child.0] -= 1;
            free.extend((counts[child.0] == 0).then_some(child));
        }
    }
    let left = || (0..counts.len()).filter(|&node| counts[node] > 0);
    let Some(first) = left().next() else { return Ok(()) };
    let mut parents = vec![0; counts.len()];
    left().for_each(|node| children(node).for_each(|child| parents[child.0] = node));
    let in_cycle = left().fold(first, |node, _| parents[node]);
    Err(at_node(in_cycle)("it is its own ancestor, through a cycle, but glTF's nodes must form trees".into()))
}

fn affine(columns: &[f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(columns))
}

/// Files round their quaternions, and one that is not quite of unit length would scale as well.
pub(super) fn parts_of(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> (DVec3, DQuat, DVec3) {
    let rotation = rotation.map(DQuat::from_array).filter(|rotation| rotation.length() != 0.0);
    let rotation = rotation.map_or(DQuat::IDENTITY, DQuat::normalize);
    (scale.map_or(DVec3::ONE, DVec3::from), rotation, translation.map_or(DVec3::ZERO, DVec3::from))
}

fn compose(translation: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DAffine3 {
    let (scale, rotation, translation) = parts_of(translation, rotation, scale);
    DAffine3::from_scale_rotation_translation(scale, rotation, translation)
}

fn parent_from_node(node: &Node) -> DAffine3 {
    node.matrix.as_ref().map_or_else(|| compose(node.translation, node.rotation, node.scale), affine)
}

/// The copies of a node's mesh: those of EXT_mesh_gpu_instancing, or else one.
struct Copies<'a> {
    count: usize,
    /// Translations, rotations and scales.
    accessors: [Option<Accessor<'a>>; 3],
}

impl<'a> Copies<'a> {
    fn open(source: &'a Source, instancing: Option<&Instancing>) -> Checked<Self> {
        let open = |name: &str, shape: &str| {
            let index = instancing.and_then(|instancing| instancing.attributes.get(name));
            index.map(|&index| source.accessor(index, &[shape])).transpose()
        };
        let accessors = [open("TRANSLATION", "VEC3")?, open("ROTATION", "VEC4")?, open("SCALE", "VEC3")?];
        let mut counts = accessors.iter().flatten().map(|accessor| accessor.count);
        let count = counts.next().unwrap_or(1);
        if counts.any(|other| other != count) {
            return Err("its instancing attributes differ in length".into());
        }
        Ok(Self { count, accessors })
    }

    fn node_from_copies(&self, copies: Range<usize>) -> Parsed<impl IndexedParallelIterator<Item = DAffine3>> {
        let [translations, rotations, scales] = self.accessors.each_ref().map(Option::as_ref);
        let translations = translations.map_or(Ok(Vec::new()), |all| all.gather(copies.clone()))?;
        let rotations = rotations.map_or(Ok(Vec::new()), |all| all.gather(copies.clone()))?;
        let scales = scales.map_or(Ok(Vec::new()), |all| all.gather(copies.clone()))?;
        let node_from_copy = move |at: usize| {
            compose(translations.get(at).copied(), rotations.get(at).copied(), scales.get(at).copied())
        };
        Ok((0..copies.len()).into_par_iter().map(node_from_copy))
    }
}

fn convert_camera(described: &document::Camera, world_from_node: DAffine3) -> Checked<Camera> {
    let (projection, near) = match (&described.perspective, &described.orthographic) {
        (Some(lens), _) => (Projection::Perspective(lens.yfov.to_degrees()), lens.znear),
        (None, Some(lens)) => (Projection::Orthographic(2.0 * lens.xmag.abs()), lens.znear),
        (None, None) => return Err("it has no projection".into()),
    };
    // A camera takes no scale from its node, so the axes are made orthonormal again.
    let back = world_from_node.matrix3.z_axis.normalize();
    let right = world_from_node.matrix3.y_axis.cross(back).normalize();
    let orientation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
    let camera = Camera { position: world_from_node.translation, orientation, projection, near: Some(near) };
    camera.check().map_err(|error| error.to_string())?;
    Ok(camera)
}
