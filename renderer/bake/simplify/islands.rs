//! Keeps each simplified triangle's UVs within its own island of the atlas.
//!
//! Collapses never give a triangle corners of two islands. But a corner that moves continues its island's mapping
//! past the island's edge, and a triangle that grows can span a bay in that edge. What lies there is the colour of
//! some other place. So each step's UVs are held against those before it, and by induction against the source's.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec3A};

use super::collapse::Collapsed;
use super::nearest::Surface;
use crate::bake::patch::{Patch, Wedge};
use crate::bake::weld::{Fans, border_points, find_root};

/// How far a UV may stray in one step, as a share of its island's size, which is the root of its area.
const MARGIN_SHARE: f32 = 0.01;
/// Past this area in UV, that share grows with the area. Such islands are few, or tile, and their edges are
/// straightened like any outline: holding them back would only make their texture slide.
const LARGE_ISLAND_AREA: f32 = 1.0 / 4096.0;
/// The least margin, as a share of the UVs' magnitude: a few of a float's steps.
const ROUNDING_SHARE: f32 = 1e-6;
/// In margins. Islands are stacked this far apart, so that a search finds only the one that it starts in.
const LAYER_DISTANCE: f32 = 1e6;
/// A triangle whose corners were pushed back must keep this share of its UV area, or it would smear its island's edge.
const LEAST_AREA_SHARE: f32 = 0.25;
/// A triangle is probed on a lattice that divides its edges into this many parts.
const PROBE_DIVISIONS: u32 = 4;
/// A stray triangle returns to its former UVs in this many steps, and stops at the first that fits.
const RETREAT_STEPS: u32 = 4;

/// Changes the UVs in `after` where they have left their island in `before`, in each set that the mesh has.
pub fn confine(before: &Patch, after: &mut Collapsed, has_set: [bool; 2]) {
    let mut origins = Vec::new();
    for set in (0..2).filter(|&set| has_set[set]) {
        origins.extend(origins.len() as u32..after.patch.wedges.len() as u32);
        confine_set(before, after, set, &mut origins);
    }
}

/// `origins` has for each wedge of `after` that of `before` which it comes from.
fn confine_set(before: &Patch, after: &mut Collapsed, set: usize, origins: &mut Vec<u32>) {
    let atlas = Atlas::new(before, set);
    let is_at_edge = atlas.edge_points(before, after);
    if !is_at_edge.contains(&true) {
        return;
    }
    let fans = Fans::new(atlas.vertices.len(), &atlas.triangles);
    let positions = (0..).zip(&atlas.vertices).map(|(index, vertex)| atlas.place(index, vertex.uv)).collect();
    let surface = Surface::of_positions(positions, &atlas.triangles, &fans);
    let Patch { wedges, triangles, .. } = &mut after.patch;

    let mut is_visited = vec![false; wedges.len()];
    let mut is_pushed = vec![false; wedges.len()];
    for wedge in triangles.as_flattened().iter().map(|&wedge| wedge as usize) {
        let (vertex, Wedge { point, attributes }) = (atlas.vertex_of[origins[wedge] as usize], &mut wedges[wedge]);
        if std::mem::replace(&mut is_visited[wedge], true) || !is_at_edge[*point as usize] {
            continue;
        }
        let place = atlas.place(vertex, attributes.uvs[set]);
        if let Some(foot) = surface.nearest_beyond(place, &[vertex], 1.0) {
            let corners = atlas.triangles[foot.triangle].map(|corner| atlas.vertices[corner as usize].uv);
            attributes.uvs[set] = blend(corners, foot.barycentrics.into());
            is_pushed[wedge] = true;
        }
    }

    for (triangle, &source) in triangles.iter_mut().zip(&after.sources) {
        let former_vertices = atlas.triangles[source as usize];
        let former = former_vertices.map(|vertex| atlas.vertices[vertex as usize].uv);
        let corners = triangle.map(|wedge| wedges[wedge as usize]);
        let wanted = corners.map(|wedge| wedge.attributes.uvs[set]);
        if wanted == former || !corners.iter().any(|wedge| is_at_edge[wedge.point as usize]) {
            continue;
        }
        let was_pushed = triangle.iter().any(|&wedge| is_pushed[wedge as usize]);
        let hints = triangle.map(|wedge| atlas.vertex_of[origins[wedge as usize] as usize]);
        let fits = |uvs: &[Vec2; 3]| {
            let is_stray = |shares: Vec3| {
                surface.nearest_beyond(atlas.place(former_vertices[0], blend(*uvs, shares)), &hints, 1.0).is_some()
            };
            let is_crushed = was_pushed && area(*uvs) < LEAST_AREA_SHARE * area(former);
            !is_crushed && !probes().any(is_stray)
        };
        let retreat = |step: u32| [0, 1, 2].map(|at| wanted[at].lerp(former[at], step as f32 / RETREAT_STEPS as f32));
        let uvs = std::iter::once(wanted).chain((1..RETREAT_STEPS).map(retreat)).find(fits).unwrap_or(former);
        // Its neighbours keep their UVs, so it needs wedges of its own.
        for corner in (0..3).filter(|&corner| uvs[corner] != wanted[corner]) {
            let mut wedge = corners[corner];
            wedge.attributes.uvs[set] = uvs[corner];
            origins.push(origins[triangle[corner] as usize]);
            triangle[corner] = wedges.len() as u32;
            wedges.push(wedge);
        }
    }
}

/// A patch as it lies in one UV set.
struct Atlas {
    vertices: Vec<AtlasVertex>,
    /// For each wedge. Those that differ only in other attributes, as along a hard edge, have the same.
    vertex_of: Vec<u32>,
    triangles: Vec<[u32; 3]>,
    /// For each vertex that stands for an island.
    margins: Vec<f32>,
}

struct AtlasVertex {
    point: u32,
    uv: Vec2,
    /// The vertex that stands for its island.
    island: u32,
}

impl Atlas {
    fn new(patch: &Patch, set: usize) -> Self {
        let (mut vertices, mut numbers) = (Vec::new(), HashMap::with_capacity(patch.wedges.len()));
        let number = |&Wedge { point, attributes }: &Wedge| {
            let uv = attributes.uvs[set];
            *numbers.entry([point, attributes.material.into(), uv.x.to_bits(), uv.y.to_bits()]).or_insert_with(|| {
                vertices.push(AtlasVertex { point, uv, island: 0 });
                vertices.len() as u32 - 1
            })
        };
        let vertex_of: Vec<u32> = patch.wedges.iter().map(number).collect();
        let triangles: Vec<_> = patch.triangles.iter().map(|it| it.map(|wedge| vertex_of[wedge as usize])).collect();

        let mut parents: Vec<u32> = (0..vertices.len() as u32).collect();
        for (first, other) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (a, c)]) {
            let root = find_root(&mut parents, other);
            parents[root as usize] = find_root(&mut parents, first);
        }
        vertices.iter_mut().zip(0..).for_each(|(vertex, index)| vertex.island = find_root(&mut parents, index));
        let mut margins = vec![0.0; vertices.len()];
        for triangle in &triangles {
            let corners = triangle.map(|vertex| &vertices[vertex as usize]);
            margins[corners[0].island as usize] += area(corners.map(|vertex| vertex.uv));
        }
        margins.iter_mut().for_each(|area| *area = area.sqrt() * MARGIN_SHARE * (*area / LARGE_ISLAND_AREA).max(1.0));
        for AtlasVertex { uv, island, .. } in &vertices {
            let margin = &mut margins[*island as usize];
            *margin = margin.max(uv.abs().max_element().max(1.0) * ROUNDING_SHARE);
        }
        Self { vertices, vertex_of, triangles, margins }
    }

    /// For each point of `after`, whether it has taken in one from an island's edge. Islands whose whole edge is locked
    /// do not count, and that spares most patches of an ordinary model any search.
    fn edge_points(&self, before: &Patch, after: &Collapsed) -> Vec<bool> {
        let is_on_border = border_points(self.vertices.len(), &self.triangles);
        let border = self.vertices.iter().zip(&is_on_border).filter_map(|(vertex, &is_on)| is_on.then_some(vertex));
        let mut has_free_edge = vec![false; self.vertices.len()];
        for vertex in border.clone().filter(|vertex| !before.shared[vertex.point as usize]) {
            has_free_edge[vertex.island as usize] = true;
        }
        let mut is_at_edge = vec![false; before.points.len()];
        for vertex in border.filter(|vertex| has_free_edge[vertex.island as usize]) {
            is_at_edge[after.successors[vertex.point as usize] as usize] = true;
        }
        is_at_edge
    }

    /// Where `uv` lies in the layer of `vertex`'s island, in margins.
    fn place(&self, vertex: u32, uv: Vec2) -> Vec3A {
        let island = self.vertices[vertex as usize].island as usize;
        ((uv - self.vertices[island].uv) / self.margins[island]).extend(island as f32 * LAYER_DISTANCE).into()
    }
}

/// Barycentric coordinates all over a triangle, but for its corners.
fn probes() -> impl Iterator<Item = Vec3> {
    let lattice = (0..PROBE_DIVISIONS).flat_map(|b| (0..=PROBE_DIVISIONS - b).map(move |c| (b, c)));
    let inner = lattice.filter(|&(b, c)| b + c > 0 && c < PROBE_DIVISIONS);
    inner.map(|(b, c)| glam::uvec3(PROBE_DIVISIONS - b - c, b, c).as_vec3() / PROBE_DIVISIONS as f32)
}

/// Exact where the corners are equal, as in a palette.
fn blend([a, b, c]: [Vec2; 3], shares: Vec3) -> Vec2 {
    a + (b - a) * shares.y + (c - a) * shares.z
}

fn area([a, b, c]: [Vec2; 3]) -> f32 {
    (b - a).perp_dot(c - a).abs() / 2.0
}
