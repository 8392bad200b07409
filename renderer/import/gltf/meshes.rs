//! Builds the glTF meshes that the scene uses, each as one mesh with a slot for each material.
//! One that has both triangles and marks becomes two.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;

use super::accessor::Source;
use super::deformation::JointLimit;
use super::document::{self, Whole};
use super::primitive::{self, Primitive, place};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::workspace::{BYTES_PER_VALUE, Workspace};
use crate::import::{self, origin, parts};
use crate::scratch::MeshColumns;
use crate::{MissingNormals, ModelMesh, Topology};

/// Primitives may share accessors, so a tiny file can describe more than any memory holds. A file may unpack to
/// this many corners, plus [`CORNERS_PER_BYTE`] for each byte of its buffers, plus one for each 16-bit index that
/// its compressed data could hold. A vertex counts as a corner for each stream of a morph target or a set of joints.
const FREE_CORNERS: usize = 1 << 26;
const CORNERS_PER_BYTE: usize = 16;

/// `None` is glTF's default material.
type MaterialIndex = Option<usize>;

/// The meshes that nodes have asked for: checked, but not yet decoded.
pub(super) struct Meshes<'a> {
    source: &'a Source<'a>,
    /// By glTF mesh, whether it is skinned, and the bits of the weights that go into its UVs and colours.
    known: HashMap<(usize, bool, Vec<u64>), Range<usize>>,
    opened: Vec<Opened<'a>>,
    /// Each of those, with a skin and the bits of its default weights. Finding the bounds takes a copy for each.
    stances: HashSet<(usize, Option<usize>, Vec<u64>)>,
    corners: usize,
    has_draco_marks: bool,
    has_still_morphs: bool,
}

struct Opened<'a> {
    /// In the file, as is that of each primitive.
    index: usize,
    /// Of one topology.
    primitives: Vec<(usize, Primitive<'a>)>,
    deformable: Deformable,
    corners: usize,
    /// The smallest skin that a node gives it.
    joints: Option<JointLimit>,
}

/// What a pose can do to a mesh.
#[derive(Clone, Copy)]
pub(super) struct Deformable {
    pub has_joints: bool,
    pub targets: usize,
}

impl<'a> Opened<'a> {
    fn new(index: usize, described: &document::Mesh, primitives: Vec<(usize, Primitive<'a>)>) -> Self {
        let deformable = Deformable {
            has_joints: primitives.iter().any(|(_, it)| it.deformation.set_count() > 0),
            targets: described.primitives.iter().map(|it| it.targets.len()).fold(0, usize::max),
        };
        let corners = primitives.iter().map(|(_, it)| it.corner_count()).sum();
        Self { index, primitives, deformable, corners, joints: None }
    }

    /// What its morph targets and joints count as. A stream that any primitive has is made for all.
    fn deformation_size(&self) -> usize {
        let (mut streams, mut sets, mut vertices) = (HashSet::new(), 0, 0_usize);
        for (_, primitive) in &self.primitives {
            let accessors = primitive.deformation.targets.as_flattened().iter().enumerate();
            streams.extend(accessors.filter(|(_, accessor)| accessor.is_some()).map(|(stream, _)| stream));
            (sets, vertices) = (sets.max(primitive.deformation.set_count()), vertices + primitive.vertex_count());
        }
        vertices.saturating_mul(streams.len() + sets)
    }
}

impl<'a> Meshes<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (known, opened, stances) = Default::default();
        Self { source, known, opened, stances, corners: 0, has_draco_marks: false, has_still_morphs: false }
    }

    /// The model's meshes for a glTF mesh, with a node's morph weights and skin: none, one or two.
    pub fn request(
        &mut self,
        mesh: Whole,
        weights: Option<&[f64]>,
        joints: Option<JointLimit>,
    ) -> Checked<Range<usize>> {
        let described = mesh.pick(&self.source.document.meshes, "meshes")?;
        let weights = weights.unwrap_or(&described.weights);
        let bits = Vec::from_iter(weights.iter().map(|weight| weight.to_bits()));
        let has_still_morphs = !bits.is_empty() && described.primitives.iter().any(primitive::has_still_morphs);
        let key = (mesh.0, joints.is_some(), if has_still_morphs { bits.clone() } else { Vec::new() });
        let known = self.known.get(&key).cloned();
        let range = known.clone().map_or_else(|| self.open_mesh(mesh.0, weights, joints.is_some()), Ok)?;
        self.known.insert(key, range.clone());
        for index in range.clone() {
            let opened = &mut self.opened[index];
            opened.joints = opened.joints.into_iter().chain(joints).min();
            if self.stances.insert((index, joints.map(|it| it.skin), bits.clone())) && known.is_some() {
                self.count(self.opened[index].corners)?;
            }
        }
        Ok(range)
    }

    pub fn deformable(&self, index: usize) -> Deformable {
        self.opened[index].deformable
    }

    fn open_mesh(&mut self, mesh: usize, weights: &[f64], is_skinned: bool) -> Checked<Range<usize>> {
        let (described, mut primitives) = (&self.source.document.meshes[mesh], Vec::new());
        for (index, described) in described.primitives.iter().enumerate() {
            let opened = self.open(described, weights, is_skinned);
            let opened = opened.map_err(|cause| format!("{}: {cause}", place(mesh, index)))?;
            primitives.extend(opened.map(|primitive| (index, primitive)));
        }
        let first = self.opened.len();
        let (triangles, marks): (Vec<_>, Vec<_>) =
            primitives.into_iter().partition(|(_, primitive)| primitive.topology() == Topology::Triangles);
        for kind in [triangles, marks].into_iter().filter(|kind| !kind.is_empty()) {
            let size = self.opened.push_mut(Opened::new(mesh, described, kind)).deformation_size();
            self.count(size).map_err(|cause| format!("mesh {mesh}, with its morph targets and joints: {cause}"))?;
        }
        Ok(first..self.opened.len())
    }

    fn open(
        &mut self,
        described: &document::Primitive,
        weights: &[f64],
        is_skinned: bool,
    ) -> Checked<Option<Primitive<'a>>> {
        if primitive::is_below_triangles(described) && described.extensions.draco.is_some() {
            self.has_draco_marks = true;
            return Ok(None);
        }
        self.has_still_morphs |= primitive::has_still_morphs(described);
        let material = described.material.map(|index| index.pick(&self.source.document.materials, "materials"));
        let has_normal_map =
            material.transpose()?.is_some_and(|it| it.normal_texture.is_some() && it.extensions.unlit.is_none());
        let primitive = Primitive::open(self.source, described, weights, has_normal_map, is_skinned)?;
        self.count(primitive.as_ref().map_or(0, Primitive::corner_count)).map(|()| primitive)
    }

    fn count(&mut self, corners: usize) -> Checked<()> {
        self.corners = self.corners.saturating_add(corners);
        let bytes = self.source.data_bytes;
        if self.corners > FREE_CORNERS + bytes.saturating_mul(CORNERS_PER_BYTE) + self.source.unpacked_bytes / 2 {
            return Err(format!("{bytes} bytes would unpack to over {} corners; use instances", self.corners));
        }
        Ok(())
    }

    /// Decodes the meshes, and lists the glTF materials that they use.
    pub fn build(
        self,
        workspace: Workspace,
        warnings: &mut Vec<String>,
    ) -> Parsed<(Vec<ModelMesh<MeshColumns<'static>>>, Vec<MaterialIndex>)> {
        let document = self.source.document;
        // Small meshes share a window, and are decoded in parallel.
        let mut built = Vec::new();
        for window in workspace.windows(&self.opened, |opened| opened.corners * BYTES_PER_VALUE) {
            built.extend(parts::in_order(window.par_iter().map(|opened| merge(opened, workspace)))?);
        }

        let (mut meshes, mut used) = (Vec::new(), Distinct::default());
        for ((mesh, slots), Opened { index, .. }) in built.into_iter().zip(&self.opened) {
            let name = document.meshes[*index].name.clone().unwrap_or_else(|| format!("mesh {index}"));
            meshes.push(ModelMesh {
                name,
                mesh,
                materials: slots.into_iter().map(|slot| used.index_of(slot)).collect(),
            });
        }
        if self.has_draco_marks {
            warnings.push("points and lines in Draco data are left out; glTF allows only triangles there".into());
        }
        if self.has_still_morphs {
            warnings.push("morph targets of UVs and colours keep their default weights in any pose".into());
        }
        Ok((meshes, used.list))
    }
}

/// glTF materials in the order of their first use.
#[derive(Default)]
struct Distinct {
    list: Vec<MaterialIndex>,
    indices: HashMap<MaterialIndex, usize>,
}

impl Distinct {
    fn index_of(&mut self, material: MaterialIndex) -> usize {
        *self.indices.entry(material).or_insert_with(|| {
            self.list.push(material);
            self.list.len() - 1
        })
    }
}

/// One mesh from all the primitives, so that the borders between them cannot crack; and each slot's material.
fn merge(
    &Opened { index: mesh_index, ref primitives, joints, .. }: &Opened,
    workspace: Workspace,
) -> Parsed<(MeshColumns<'static>, Vec<MaterialIndex>)> {
    let (share, mut sample) = (origin::SAMPLE_SIZE.div_ceil(primitives.len()), Vec::new());
    for (_, primitive) in primitives {
        sample.extend(primitive.sample(share)?);
    }
    let origin = origin::choose(sample.into_iter());
    let topology = primitives[0].1.topology();
    let mut mesh = MeshColumns { origin, topology, missing_normals: MissingNormals::Flat, ..MeshColumns::default() };
    let mut slots = Distinct::default();
    for (index, primitive) in primitives {
        let place = place(mesh_index, *index);
        let slot = import::material_slot(slots.index_of(primitive.material.map(|index| index.0)));
        primitive.append_to(&mut mesh, slot.map_err(|cause| Fault::new(&place, cause))?, joints, &place, workspace)?;
    }
    Ok((workspace.finish(mesh)?, slots.list))
}
