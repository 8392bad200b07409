//! Builds the glTF meshes that the scene uses, each as one mesh with a slot for each material.

use std::collections::HashMap;

use glam::DVec3;
use rayon::prelude::*;

use super::accessor::Source;
use super::document::{self, Whole};
use super::primitive::{self, Primitive};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::workspace::{BYTES_PER_VALUE, Workspace};
use crate::import::{self, origin, parts};
use crate::scratch::MeshColumns;
use crate::{Material, MissingNormals, ModelMaterial, ModelMesh};

/// Primitives may share accessors, so a tiny file can describe more than any memory holds. A file may unpack to
/// this many corners, plus [`CORNERS_PER_BYTE`] for each byte of its buffers.
const FREE_CORNERS: usize = 1 << 26;
const CORNERS_PER_BYTE: usize = 16;

/// The meshes that nodes have asked for: checked, but not yet decoded.
pub(super) struct Meshes<'a> {
    source: &'a Source<'a>,
    /// By glTF mesh and the bits of its morph weights. `None` for one without triangles.
    known: HashMap<(usize, Vec<u64>), Option<usize>>,
    /// Each glTF mesh's index, and its primitives with theirs.
    opened: Vec<(usize, Vec<(usize, Primitive<'a>)>)>,
    corners: usize,
    has_points_or_lines: bool,
}

impl<'a> Meshes<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, known: HashMap::new(), opened: Vec::new(), corners: 0, has_points_or_lines: false }
    }

    /// The model's index for a glTF mesh, with a node's morph weights. `None` if it has no triangles.
    pub fn request(&mut self, mesh: Whole, weights: Option<&[f64]>) -> Checked<Option<usize>> {
        let described = mesh.pick(&self.source.document.meshes, "meshes")?;
        let weights = weights.unwrap_or(&described.weights);
        let key = (mesh.0, weights.iter().map(|weight| weight.to_bits()).collect());
        if let Some(&known) = self.known.get(&key) {
            return Ok(known);
        }
        let mut primitives = Vec::new();
        for (index, described) in described.primitives.iter().enumerate() {
            let opened = self.open(described, weights).map_err(|cause| format!("{}: {cause}", place(mesh.0, index)))?;
            primitives.extend(opened.map(|primitive| (index, primitive)));
        }
        let index = (!primitives.is_empty()).then_some(self.opened.len());
        self.opened.extend(index.map(|_| (mesh.0, primitives)));
        self.known.insert(key, index);
        Ok(index)
    }

    fn open(&mut self, described: &document::Primitive, weights: &[f64]) -> Checked<Option<Primitive<'a>>> {
        self.has_points_or_lines |= primitive::is_below_triangles(described);
        described.material.map(|index| index.pick(&self.source.document.materials, "materials")).transpose()?;
        let primitive = Primitive::open(self.source, described, weights)?;
        self.corners += primitive.as_ref().map_or(0, Primitive::corner_count);
        let bytes = self.source.data_bytes;
        if self.corners > FREE_CORNERS + bytes.saturating_mul(CORNERS_PER_BYTE) {
            return Err(format!("{bytes} bytes would unpack to over {} corners; use instances", self.corners));
        }
        Ok(primitive)
    }

    /// Decodes the meshes, and converts the materials that they use.
    pub fn build(
        self,
        workspace: Workspace,
        warnings: &mut Vec<String>,
    ) -> Parsed<(Vec<ModelMesh<MeshColumns<'static>>>, Vec<ModelMaterial>)> {
        let document = self.source.document;
        // Small meshes share a window, and are decoded in parallel.
        let corners =
            |primitives: &[(usize, Primitive)]| primitives.iter().map(|(_, it)| it.corner_count()).sum::<usize>();
        let mut built = Vec::new();
        for window in workspace.windows(&self.opened, |(_, primitives)| corners(primitives) * BYTES_PER_VALUE) {
            built.extend(parts::in_order(
                window.par_iter().map(|(index, primitives)| merge(*index, primitives, workspace)),
            )?);
        }

        let (mut meshes, mut used) = (Vec::new(), Distinct::default());
        for ((mesh, slots), (index, _)) in built.into_iter().zip(&self.opened) {
            let name = document.meshes[*index].name.clone().unwrap_or_else(|| format!("mesh {index}"));
            meshes.push(ModelMesh {
                name,
                mesh,
                materials: slots.into_iter().map(|slot| used.index_of(slot)).collect(),
            });
        }
        let is_opaque =
            |index: &usize| matches!(document.materials[*index].alpha_mode.as_deref(), None | Some("OPAQUE"));
        warnings.extend(self.has_points_or_lines.then(|| import::POINTS_AND_LINES_IGNORED.into()));
        warnings.extend((!used.list.iter().flatten().all(is_opaque)).then(|| import::DRAWN_OPAQUE.into()));
        let materials = used.list.iter().map(|&index| match index {
            Some(index) => convert_material(&document.materials[index], format!("material {index}")),
            None => convert_material(&document::Material::default(), "default".into()),
        });
        Ok((meshes, materials.collect()))
    }
}

fn place(mesh: usize, primitive: usize) -> String {
    format!("mesh {mesh}, primitive {primitive}")
}

/// glTF materials in the order of their first use. `None` is glTF's default material.
#[derive(Default)]
struct Distinct {
    list: Vec<Option<usize>>,
    indices: HashMap<Option<usize>, usize>,
}

impl Distinct {
    fn index_of(&mut self, material: Option<usize>) -> usize {
        *self.indices.entry(material).or_insert_with(|| {
            self.list.push(material);
            self.list.len() - 1
        })
    }
}

/// One mesh from all the primitives, so that the borders between them cannot crack; and each slot's material.
fn merge(
    mesh_index: usize,
    primitives: &[(usize, Primitive)],
    workspace: Workspace,
) -> Parsed<(MeshColumns<'static>, Vec<Option<usize>>)> {
    let (share, mut sample) = (origin::SAMPLE_SIZE.div_ceil(primitives.len()), Vec::new());
    for (_, primitive) in primitives {
        sample.extend(primitive.sample(share)?);
    }
    let origin = origin::choose(sample.into_iter());
    let mut mesh = MeshColumns { origin, missing_normals: MissingNormals::Flat, ..MeshColumns::default() };
    let mut slots = Distinct::default();
    for (index, primitive) in primitives {
        let place = place(mesh_index, *index);
        let slot = import::material_slot(slots.index_of(primitive.material.map(|index| index.0)));
        primitive.append_to(&mut mesh, slot.map_err(|cause| Fault::new(&place, cause))?, &place, workspace)?;
    }
    Ok((workspace.finish(mesh)?, slots.list))
}

/// Factors are clamped, since exporters let them stray a little.
fn convert_material(described: &document::Material, unnamed: String) -> ModelMaterial {
    let factors = &described.pbr_metallic_roughness;
    let emissive = DVec3::from(described.emissive_factor) * described.extensions.emissive.strength.unwrap_or(1.0);
    let material = Material {
        base_color: DVec3::from_slice(&factors.base_color_factor).clamp(DVec3::ZERO, DVec3::ONE).as_vec3(),
        metallic: factors.metallic_factor.clamp(0.0, 1.0) as f32,
        roughness: factors.roughness_factor.clamp(0.0, 1.0) as f32,
        emissive: emissive.clamp(DVec3::ZERO, DVec3::splat(f32::MAX.into())).as_vec3(),
        double_sided: described.double_sided,
        ..Material::default()
    };
    ModelMaterial { name: described.name.clone().unwrap_or(unnamed), material }
}
