//! Reads one glTF primitive onto the end of a mesh.

use std::ops::Range;

use bytemuck::Pod;
use glam::{DVec3, DVec4};
use rayon::prelude::*;

use super::accessor::{Accessor, Source};
use super::deformation::{Deformation, JointLimit, MORPHED, open_attribute};
use super::document::{self, Whole};
use crate::import::fault::{Checked, Fault, Parsed};
use crate::import::workspace::Workspace;
use crate::import::{color, parts, polygon, seams};
use crate::scratch::MeshColumns;
use crate::{Mesh, Topology};

const POINTS: usize = 0;
const LINES: usize = 1;
const LINE_LOOP: usize = 2;
const LINE_STRIP: usize = 3;
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

/// The attributes that keep the shape that the default weights give them.
const STILL: [&str; 3] = ["TEXCOORD_0", "TEXCOORD_1", "COLOR_0"];

/// Whether an attribute is read.
pub(super) fn is_read(name: &str) -> bool {
    MORPHED.contains(&name) || STILL.contains(&name) || name.starts_with("JOINTS_") || name.starts_with("WEIGHTS_")
}

/// Whether it has a morph target for UVs or colours.
pub(super) fn has_still_morphs(primitive: &document::Primitive) -> bool {
    primitive.targets.iter().any(|target| STILL.iter().any(|&name| target.contains_key(name)))
}

/// A primitive whose accessors are open and agree with each other. Nothing is decoded yet.
pub(super) struct Primitive<'a> {
    pub material: Option<Whole>,
    mode: usize,
    indices: Option<Accessor<'a>>,
    positions: Attribute<'a>,
    normals: Option<Attribute<'a>>,
    tangents: Option<Attribute<'a>>,
    uvs: [Option<Attribute<'a>>; 2],
    colors: Option<Attribute<'a>>,
    pub deformation: Deformation<'a>,
}

/// A vertex attribute with the morph targets that have a weight and that no pose can change.
struct Attribute<'a> {
    base: Accessor<'a>,
    targets: Vec<(f64, Accessor<'a>)>,
}

impl Attribute<'_> {
    /// Its values at increasing `vertices`.
    fn gather(&self, vertices: impl Iterator<Item = usize> + Clone) -> Parsed<Vec<DVec4>> {
        let mut sums: Vec<DVec4> = self.base.gather(vertices.clone())?.into_iter().map(DVec4::from).collect();
        for (weight, target) in &self.targets {
            let offsets = target.gather(vertices.clone())?;
            sums.iter_mut().zip(offsets).for_each(|(sum, offset)| *sum += *weight * DVec4::from(offset));
        }
        Ok(sums)
    }
}

/// A stream of a mesh, for increasing `vertices`. It is empty without the attribute.
fn read_stream<T: Pod + Send>(
    attribute: Option<&Attribute>,
    vertices: &[u32],
    convert: impl Fn(DVec4) -> T + Sync,
) -> Parsed<Vec<T>> {
    let Some(attribute) = attribute else { return Ok(Vec::new()) };
    parts::build(vertices.len(), |range| {
        Ok(attribute.gather(vertices[range].iter().map(|&vertex| vertex as usize))?.into_iter().map(&convert).collect())
    })
}

pub(super) fn place(mesh: usize, primitive: usize) -> String {
    format!("mesh {mesh}, primitive {primitive}")
}

/// Whether it is made of points or lines.
pub(super) fn is_below_triangles(primitive: &document::Primitive) -> bool {
    primitive.mode.is_some_and(|mode| mode.0 < TRIANGLES)
}

impl<'a> Primitive<'a> {
    /// `None` if it has nothing to draw.
    pub fn open(
        source: &'a Source,
        described: &document::Primitive,
        weights: &[f64],
        has_normal_map: bool,
        is_skinned: bool,
    ) -> Checked<Option<Self>> {
        let mode = described.mode.map_or(TRIANGLES, |mode| mode.0);
        if mode > FAN {
            return Err(format!("{mode} is not a primitive mode"));
        }
        let Some(&positions) = described.attributes.get("POSITION") else {
            return Ok(None);
        };
        let count = source.accessor(positions, &["VEC3"])?.count;
        let attribute = |name: &str, shapes: &[&str]| -> Checked<Option<Attribute>> {
            let open = |attributes| open_attribute(source, attributes, name, shapes, count);
            let (mut targets, weights) = (Vec::new(), if STILL.contains(&name) { weights } else { &[] });
            for (target, &weight) in described.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0) {
                targets.extend(open(target)?.map(|accessor| (weight, accessor)));
            }
            Ok(open(&described.attributes)?.map(|base| Attribute { base, targets }))
        };
        // glTF has tangents ignored where normals are missing.
        let [_, has_normals, has_tangents] = MORPHED.map(|name| described.attributes.contains_key(name));
        let needs_tangents = has_normal_map && mode >= TRIANGLES && has_normals && has_tangents;
        let primitive = Self {
            material: described.material,
            mode,
            indices: described.indices.map(|indices| source.accessor(indices, &["SCALAR"])).transpose()?,
            positions: attribute("POSITION", &["VEC3"])?.expect("found above"),
            normals: attribute("NORMAL", &["VEC3"])?,
            tangents: if needs_tangents { attribute("TANGENT", &["VEC4"])? } else { None },
            uvs: [attribute("TEXCOORD_0", &["VEC2"])?, attribute("TEXCOORD_1", &["VEC2"])?],
            colors: attribute("COLOR_0", &["VEC3", "VEC4"])?,
            deformation: Deformation::open(source, described, count, is_skinned, [true, has_normals, needs_tangents])?,
        };
        let corners = primitive.corner_count();
        if primitive.indices.as_ref().is_some_and(|indices| !indices.holds_indices()) {
            Err("its indices are not unsigned integers".into())
        } else if mode == TRIANGLES && !corners.is_multiple_of(3) {
            Err(format!("its {corners} corners do not make whole triangles"))
        } else if mode == LINES && !corners.is_multiple_of(2) {
            Err(format!("its {corners} ends do not make whole lines"))
        } else {
            Ok((primitive.element_count() > 0).then_some(primitive))
        }
    }

    pub fn topology(&self) -> Topology {
        if self.mode < TRIANGLES { Topology::Marks } else { Topology::Triangles }
    }

    /// Its triangles, lines or points.
    fn element_count(&self) -> usize {
        let corners = self.corner_count();
        match self.mode {
            POINTS => corners,
            LINES => corners / 2,
            LINE_LOOP if corners > 2 => corners,
            LINE_LOOP | LINE_STRIP => corners.saturating_sub(1),
            TRIANGLES => corners / 3,
            _ => corners.saturating_sub(2),
        }
    }

    pub fn corner_count(&self) -> usize {
        self.indices.as_ref().unwrap_or(&self.positions.base).count
    }

    /// The most that it adds to a mesh.
    pub fn vertex_count(&self) -> usize {
        self.positions.base.count.min(self.corner_count())
    }

    /// About `count` of its positions.
    pub fn sample(&self, count: usize) -> Parsed<impl Iterator<Item = DVec3>> {
        let vertices = self.positions.base.count;
        Ok(self.positions.gather((0..vertices).step_by(vertices / count + 1))?.into_iter().map(DVec4::truncate))
    }

    /// Adds its vertices and its triangles or marks, a window at a time. `place` names it in a fault.
    pub fn append_to(
        &self,
        mesh: &mut MeshColumns<'static>,
        slot: u16,
        joints: Option<JointLimit>,
        place: &str,
        workspace: Workspace,
    ) -> Parsed<()> {
        let (start, count) = (mesh.positions.len(), self.positions.base.count);
        // Some exporters give thousands of primitives one shared list of vertices. Each takes only its own.
        let takes_all = self.corner_count() >= count;
        if u32::try_from(start + count).is_err() {
            return Err(Fault::new(place, "the mesh has 2^32 or more vertices"));
        }
        let origin = mesh.origin;
        let read =
            |vertices: &[u32]| self.read_vertices(vertices, origin, self.deformation.read(vertices, joints, place)?);
        for range in workspace.ranges(if takes_all { count } else { 0 }) {
            let vertices: Vec<u32> = (range.start as u32..range.end as u32).into_par_iter().collect();
            workspace.append_vertices(mesh, read(&vertices)?)?;
        }
        for range in workspace.ranges(self.element_count()) {
            let (mut triangles, mut first_vertex) = (self.read_triangles(range, place)?, start as u32);
            if !takes_all {
                let used = seams::renumber(triangles.as_flattened_mut(), count);
                first_vertex = workspace.append_vertices(mesh, read(&used)?)?;
            }
            seams::shift(&mut triangles, first_vertex);
            let slots = if slot == 0 { Vec::new() } else { vec![slot; triangles.len()] };
            workspace.append_triangles(mesh, triangles, slots)?;
        }
        Ok(())
    }

    fn read_vertices(&self, vertices: &[u32], origin: DVec3, deformation: Mesh) -> Parsed<Mesh> {
        let read_uvs =
            |set: usize| read_stream(self.uvs[set].as_ref(), vertices, |uv| uv.truncate().truncate().as_vec2());
        let has_alpha = self.colors.as_ref().is_some_and(|colors| colors.base.width == 4);
        Ok(Mesh {
            positions: read_stream(Some(&self.positions), vertices, |point| (point.truncate() - origin).as_vec3())?,
            normals: read_stream(self.normals.as_ref(), vertices, |normal| normal.truncate().as_vec3())?,
            tangents: read_stream(self.tangents.as_ref(), vertices, |tangent| tangent.as_vec4())?,
            uvs: [read_uvs(0)?, read_uvs(1)?],
            colors: read_stream(self.colors.as_ref(), vertices, |value| {
                let alpha = if has_alpha { value.w } else { 1.0 };
                value.truncate().map(color::srgb_from_linear).extend(alpha).to_array().map(color::to_byte)
            })?,
            ..deformation
        })
    }

    /// A range of its triangles or marks that starts at an even one.
    fn read_triangles(&self, Range { start, end }: Range<usize>, place: &str) -> Parsed<Vec<[u32; 3]>> {
        let line = |ends: &[u32]| [ends[0], ends[1], ends[1]];
        Ok(match self.mode {
            POINTS => self.read_corners(start..end, place)?.into_iter().map(|vertex| [vertex; 3]).collect(),
            LINES => self.read_corners(2 * start..2 * end, place)?.chunks(2).map(line).collect(),
            LINE_LOOP | LINE_STRIP => {
                // A loop's last line ends at its first corner.
                let last = end % self.corner_count();
                let corners = [self.read_corners(start..end, place)?, self.read_corners(last..last + 1, place)?];
                corners.concat().windows(2).map(line).collect()
            }
            STRIP => polygon::strip(&self.read_corners(start..end + 2, place)?).collect(),
            FAN => {
                let (hub, rim) = (self.read_corners(0..1, place)?[0], self.read_corners(start + 1..end + 2, place)?);
                rim.windows(2).map(|edge| [hub, edge[0], edge[1]]).collect()
            }
            _ => bytemuck::cast_vec(self.read_corners(3 * start..3 * end, place)?),
        })
    }

    /// The vertex of each of these corners.
    fn read_corners(&self, corners: Range<usize>, place: &str) -> Parsed<Vec<u32>> {
        let count = self.positions.base.count;
        parts::build(corners.len(), |part| {
            let part = corners.start + part.start..corners.start + part.end;
            let Some(indices) = &self.indices else { return Ok(part.map(|corner| corner as u32).collect()) };
            let vertices: Vec<u32> = indices.gather(part)?.into_iter().map(|[index]| index as u32).collect();
            if let Some(index) = vertices.iter().find(|&&index| index as usize >= count) {
                let cause = format!("the vertex index {index} is out of range: there are {count} vertices, from 0");
                return Err(Fault::new(place, cause));
            }
            Ok(vertices)
        })
    }
}
