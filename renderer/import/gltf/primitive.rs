//! Reads one glTF primitive onto the end of a mesh.

use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::accessor::{Accessor, Source};
use super::document::{self, Attributes, Whole};
use crate::Mesh;
use crate::import::fault::Checked;
use crate::import::{color, polygon};

const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// A primitive whose accessors are open and agree with each other. Nothing is decoded yet.
pub(super) struct Primitive<'a> {
    pub material: Option<Whole>,
    mode: usize,
    indices: Option<Accessor<'a>>,
    positions: Attribute<'a>,
    normals: Option<Attribute<'a>>,
    uvs: [Option<Attribute<'a>>; 2],
    colors: Option<Attribute<'a>>,
}

/// A vertex attribute with the morph targets that have a weight.
struct Attribute<'a> {
    base: Accessor<'a>,
    targets: Vec<(f64, Accessor<'a>)>,
}

impl Attribute<'_> {
    fn get(&self, vertex: u32) -> DVec4 {
        let add = |sum, (weight, target): &(f64, Accessor)| sum + *weight * target.vec4(vertex as usize);
        self.targets.iter().fold(self.base.vec4(vertex as usize), add)
    }
}

/// Whether it is made of points or lines.
pub(super) fn is_below_triangles(primitive: &document::Primitive) -> bool {
    primitive.mode.is_some_and(|mode| mode.0 < TRIANGLES)
}

impl<'a> Primitive<'a> {
    /// `None` if it has no triangles.
    pub fn open(source: &'a Source, described: &document::Primitive, weights: &[f64]) -> Checked<Option<Self>> {
        let mode = described.mode.map_or(TRIANGLES, |mode| mode.0);
        if mode > FAN {
            return Err(format!("{mode} is not a primitive mode"));
        }
        let Some(&positions) = described.attributes.get("POSITION").filter(|_| mode >= TRIANGLES) else {
            return Ok(None);
        };
        let count = source.accessor(positions, &["VEC3"])?.count;
        let attribute = |name: &str, shapes: &[&str]| -> Checked<Option<Attribute>> {
            let open = |attributes: &Attributes| match attributes.get(name).map(|&at| source.accessor(at, shapes)) {
                Some(Ok(found)) if found.count != count => {
                    Err(format!("{name} has {} elements, but there are {count} vertices", found.count))
                }
                found => found.transpose(),
            };
            let mut targets = Vec::new();
            for (target, &weight) in described.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
                targets.extend(open(target)?.map(|accessor| (weight, accessor)));
            }
            Ok(open(&described.attributes)?.map(|base| Attribute { base, targets }))
        };
        let primitive = Self {
            material: described.material,
            mode,
            indices: described.indices.map(|indices| source.accessor(indices, &["SCALAR"])).transpose()?,
            positions: attribute("POSITION", &["VEC3"])?.expect("found above"),
            normals: attribute("NORMAL", &["VEC3"])?,
            uvs: [attribute("TEXCOORD_0", &["VEC2"])?, attribute("TEXCOORD_1", &["VEC2"])?],
            colors: attribute("COLOR_0", &["VEC3", "VEC4"])?,
        };
        let corners = primitive.corner_count();
        if primitive.indices.as_ref().is_some_and(|indices| !indices.holds_indices()) {
            Err("its indices are not unsigned integers".into())
        } else if mode == TRIANGLES && !corners.is_multiple_of(3) {
            Err(format!("its {corners} corners do not make whole triangles"))
        } else {
            Ok((corners >= 3).then_some(primitive))
        }
    }

    pub fn corner_count(&self) -> usize {
        self.indices.as_ref().unwrap_or(&self.positions.base).count
    }

    /// About `count` of its positions.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = DVec3> {
        let vertices = self.positions.base.count;
        (0..vertices).step_by(vertices / count + 1).map(|vertex| self.positions.get(vertex as u32).truncate())
    }

    /// Adds its vertices and triangles. Streams that it lacks stay short, for the caller to pad.
    pub fn append_to(&self, mesh: &mut Mesh) -> Checked<()> {
        let start = mesh.positions.len();
        if u32::try_from(start + self.positions.base.count).is_err() {
            return Err("the mesh has 2^32 or more vertices".into());
        }
        let (vertices, mut corners) = self.read_corners()?;
        corners.par_iter_mut().for_each(|corner| *corner += start as u32);
        match self.mode {
            STRIP => mesh.triangles.extend(polygon::strip(&corners)),
            FAN => mesh.triangles.extend(corners[1..].windows(2).map(|edge| [corners[0], edge[0], edge[1]])),
            _ => mesh.triangles.par_extend(corners.as_chunks().0),
        }

        let origin = mesh.origin;
        let read = |attribute| vertices.par_iter().map(move |&vertex| Attribute::get(attribute, vertex));
        mesh.positions.par_extend(read(&self.positions).map(|value| (value.truncate() - origin).as_vec3()));
        if let Some(normals) = &self.normals {
            mesh.normals.resize(start, Default::default());
            mesh.normals.par_extend(read(normals).map(|value| value.truncate().as_vec3()));
        }
        for (stream, uvs) in mesh.uvs.iter_mut().zip(&self.uvs) {
            let Some(uvs) = uvs else { continue };
            stream.resize(start, Default::default());
            stream.par_extend(read(uvs).map(|value| value.truncate().truncate().as_vec2()));
        }
        if let Some(colors) = &self.colors {
            mesh.colors.resize(start, [255; 4]);
            mesh.colors.par_extend(read(colors).map(|value| {
                let alpha = if colors.base.width == 4 { value.w } else { 1.0 };
                value.truncate().map(color::srgb_from_linear).extend(alpha).to_array().map(color::to_byte)
            }));
        }
        Ok(())
    }

    /// The vertices to read, and the corners as indices into those.
    fn read_corners(&self) -> Checked<(Vec<u32>, Vec<u32>)> {
        let count = self.positions.base.count as u32;
        let all = || (0..count).into_par_iter().collect();
        let Some(indices) = &self.indices else { return Ok((all(), all())) };
        let mut corners: Vec<u32> =
            (0..indices.count).into_par_iter().map(|at| indices.get::<1>(at)[0] as u32).collect();
        if let Some(index) = corners.par_iter().find_first(|&&index| index >= count) {
            return Err(format!("the vertex index {index} is out of range: there are {count} vertices, from 0"));
        }
        if corners.len() >= count as usize {
            return Ok((all(), corners));
        }
        // Some exporters give thousands of primitives one shared list of vertices. Each takes only its own.
        let mut used = corners.clone();
        used.par_sort_unstable();
        used.dedup();
        corners.par_iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
        Ok((used, corners))
    }
}
