//! Reads the joints, the weights and the morph targets of one glTF primitive.

use glam::{DVec3, Vec3, Vec4};

use super::accessor::{Accessor, Source};
use super::document::{self, Attributes};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::parts;
use crate::{MAX_MORPH_TARGETS, Mesh, MorphTarget};

/// The attributes that a pose can morph.
pub(super) const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// A glTF skin, as far as a mesh has to know it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JointLimit {
    pub count: usize,
    pub skin: usize,
}

#[derive(Default)]
pub(super) struct Deformation<'a> {
    /// Joints and weights.
    sets: Vec<[Accessor<'a>; 2]>,
    /// For each target, those of [`MORPHED`].
    pub targets: Vec<[Option<Accessor<'a>>; 3]>,
}

/// An attribute of a primitive with `count` vertices, or of one of its targets.
pub(super) fn open_attribute<'a>(
    source: &'a Source,
    attributes: &Attributes,
    name: &str,
    shapes: &[&str],
    count: usize,
) -> Checked<Option<Accessor<'a>>> {
    match attributes.get(name).map(|&index| source.accessor(index, shapes)).transpose()? {
        Some(found) if found.count != count => {
            Err(format!("{name} has {} elements, but there are {count} vertices", found.count))
        }
        found => Ok(found),
    }
}

impl<'a> Deformation<'a> {
    /// `is_read` says which of [`MORPHED`] the primitive has a use for.
    pub fn open(
        source: &'a Source,
        described: &document::Primitive,
        count: usize,
        is_skinned: bool,
        is_read: [bool; 3],
    ) -> Checked<Self> {
        let mut opened = Self::default();
        for set in (0..).take_while(|_| is_skinned) {
            let open = |name| open_attribute(source, &described.attributes, &format!("{name}_{set}"), &["VEC4"], count);
            match (open("JOINTS")?, open("WEIGHTS")?) {
                (None, None) => break,
                (Some(joints), Some(weights)) if joints.holds_indices() => opened.sets.push([joints, weights]),
                (Some(_), Some(_)) => return Err(format!("JOINTS_{set} does not hold unsigned integers")),
                _ => return Err(format!("it has only one of JOINTS_{set} and WEIGHTS_{set}")),
            }
        }
        if described.targets.len() > MAX_MORPH_TARGETS {
            return Err(format!(
                "it has {} morph targets, and the limit is {MAX_MORPH_TARGETS}",
                described.targets.len()
            ));
        }
        for (index, target) in described.targets.iter().enumerate() {
            let open = |stream: usize| match is_read[stream] {
                true => open_attribute(source, target, MORPHED[stream], &["VEC3"], count)
                    .map_err(|cause| format!("morph target {index}: {cause}")),
                false => Ok(None),
            };
            opened.targets.push([open(0)?, open(1)?, open(2)?]);
        }
        Ok(opened)
    }

    pub fn set_count(&self) -> usize {
        self.sets.len()
    }

    /// A mesh that has nothing else, for increasing `vertices`.
    pub fn read(&self, vertices: &[u32], limit: Option<JointLimit>, place: &str) -> Parsed<Mesh> {
        let mut mesh = Mesh::default();
        if let Some(limit) = limit.filter(|_| !self.sets.is_empty()) {
            let pairs = parts::build(vertices.len(), |range| self.read_influences(&vertices[range], limit, place))?;
            for set in 0..self.sets.len().min(2) {
                let four = |pairs: &[[f32; 2]; 8]| pairs.as_chunks::<4>().0[set];
                mesh.joints[set] = pairs.iter().map(|pairs| four(pairs).map(|[joint, _]| joint as u16)).collect();
                mesh.weights[set] = pairs.iter().map(|pairs| Vec4::from(four(pairs).map(|[_, it]| it))).collect();
            }
        }
        let read = |accessor: &Option<Accessor>| -> Parsed<Vec<Vec3>> {
            let Some(accessor) = accessor else { return Ok(Vec::new()) };
            parts::build(vertices.len(), |range| {
                let changes = accessor.gather(vertices[range].iter().map(|&vertex| vertex as usize))?;
                Ok(changes.into_iter().map(|change| DVec3::from(change).as_vec3()).collect())
            })
        };
        for [positions, normals, tangents] in &self.targets {
            let (positions, normals, tangents) = (read(positions)?, read(normals)?, read(tangents)?);
            mesh.morph_targets.push(MorphTarget { positions, normals, tangents });
        }
        Ok(mesh)
    }

    /// For each vertex, a joint and a weight eight times. Of more, the weakest give way.
    fn read_influences(&self, vertices: &[u32], limit: JointLimit, place: &str) -> Parsed<Vec<[[f32; 2]; 8]>> {
        let mut all = vec![[[0.0f32; 2]; 8]; vertices.len()];
        for (set, accessors) in self.sets.iter().enumerate() {
            let [joints, weights] =
                accessors.each_ref().map(|it| it.gather::<4>(vertices.iter().map(|&at| at as usize)));
            for (((pairs, vertex), joints), weights) in all.iter_mut().zip(vertices).zip(joints?).zip(weights?) {
                for (slot, (joint, weight)) in (4 * set..).zip(joints.into_iter().zip(weights)) {
                    let JointLimit { count, skin } = limit;
                    if joint >= count as f64 {
                        let cause = format!("the joint index {joint} of vertex {vertex} is out of range");
                        return Err(Fault::new(place, format!("{cause}: skin {skin} has {count} joints, from 0")));
                    }
                    if !weight.is_finite() {
                        return Err(Fault::new(place, format!("a weight of vertex {vertex} is not finite")));
                    }
                    // Exporters round some a little below zero.
                    let pair = [joint as f32, weight.max(0.0) as f32];
                    if slot < pairs.len() {
                        pairs[slot] = pair;
                    } else if let Some(weakest) = pairs.iter_mut().min_by(|a, b| a[1].total_cmp(&b[1])) {
                        *weakest = if pair[1] > weakest[1] { pair } else { *weakest };
                    }
                }
            }
        }
        Ok(all)
    }
}
