//! Measures how far a simplified patch is from what it was made of.
//!
//! Quadrics only rank collapses. They give a mean distance to planes, which says little about the worst point
//! and nothing about a tip that slid along its own planes or a part that vanished.

use glam::{Vec3A, Vec4};

use super::channels::uv_scales;
use super::collapse::Collapsed;
use super::nearest::{Foot, Surface};
use crate::bake::patch::{Attributes, Normal, Patch, Streams};
use crate::bake::weld::{Fans, border_points, edges};

/// A change of 1 in a unit normal counts like moving the surface by this many times a wedge's size.
const NORMAL_WEIGHT: f32 = 1.7;
/// The same, for a change from black to white in one channel.
const COLOR_WEIGHT: f32 = 1.0;
/// However wrong its attributes are, a wedge counts as off by no more than this share of its size.
/// So noise and tiny UV islands cannot keep triangles that are smaller than a pixel.
const APPEARANCE_CAP: f32 = 0.5;
/// The same for normals. It is lower, or tight curves would keep triangles of two pixels for their shading alone.
const NORMAL_CAP: f32 = 0.27;
/// Enough for a mean.
const NORMAL_SAMPLES: usize = 128;

/// How far apart the two surfaces are, in steps, with attributes counted as lengths.
pub fn deviation(before: &Patch, triangles: &[[u32; 3]], fans: &Fans, after: &Collapsed, streams: Streams) -> f32 {
    let new_triangles = after.patch.point_triangles();
    let new_fans = Fans::new(after.patch.points.len(), &new_triangles);
    let mut wedge_areas = vec![0.0; before.wedges.len()];
    for &triangle in &before.triangles {
        // On a regular mesh, a wedge's size then comes out as the edge length after halving.
        let share = before.area_normal(triangle).length() / 3.0;
        triangle.iter().for_each(|&wedge| wedge_areas[wedge as usize] += share);
    }
    let comparison = Comparison {
        before,
        after,
        old: Surface::new(before, triangles, fans, before.points[0]),
        new: Surface::new(&after.patch, &new_triangles, &new_fans, before.points[0]),
        wedge_areas,
        streams,
        uv_scales: uv_scales(before, streams),
    };
    // Each takes and returns a squared length. The greater that is, the sooner a search can stop.
    comparison.worst_new_sample(comparison.worst_old_wedge(comparison.mean_shading())).sqrt()
}

struct Comparison<'a> {
    before: &'a Patch,
    after: &'a Collapsed,
    old: Surface<'a>,
    new: Surface<'a>,
    /// The square of each old wedge's size.
    wedge_areas: Vec<f32>,
    streams: Streams,
    uv_scales: [f32; 2],
}

impl Comparison<'_> {
    /// Normals count by their mean, since every scan has a few that are wild and that nobody would miss.
    fn mean_shading(&self) -> f32 {
        let (mut sum, mut weight) = (0.0, f32::MIN_POSITIVE);
        let wedges = self.before.wedges.iter().zip(&self.wedge_areas);
        for (wedge, &area) in wedges.step_by(self.wedge_areas.len().div_ceil(NORMAL_SAMPLES)) {
            if wedge.attributes.normal == Normal::FLAT {
                continue;
            }
            let score = |&triangle: &u32| {
                let foot = self.new.foot(triangle as usize, self.old.positions[wedge.point as usize]);
                let normal: glam::Vec3 = self.corners(&foot).map(|(corner, share)| corner.normal.get() * share).sum();
                let change = normal.normalize_or_zero().distance_squared(wedge.attributes.normal.get());
                let error = NORMAL_WEIGHT.powi(2) * area * change;
                (foot.distance_squared + error, error)
            };
            let fan = self.new.fans.around(self.after.successors[wedge.point as usize]);
            // At a crease, two triangles are equally near, and the one on the wedge's own side must win.
            let best = fan.iter().map(score).min_by(|a, b| a.0.total_cmp(&b.0));
            sum += area * best.map_or(0.0, |(_, error)| error.min(NORMAL_CAP.powi(2) * area));
            weight += area;
        }
        sum / weight
    }

    /// How far an old wedge can be from a place on the new surface that looks like it.
    fn worst_old_wedge(&self, mut worst: f32) -> f32 {
        // The group next door still draws a shared point, even if this one has no triangle left there.
        let wedges = self.before.wedges.iter().zip(&self.wedge_areas);
        for (wedge, &area) in wedges.filter(|(wedge, _)| !self.before.shared[wedge.point as usize]) {
            let (position, successor) =
                (self.old.positions[wedge.point as usize], self.after.successors[wedge.point as usize]);
            let score =
                |foot: Foot| foot.distance_squared.max(self.mismatch(&wedge.attributes, area.sqrt(), &foot).powi(2));
            let mut least = self.new.least(position, &[successor], worst, score);
            if self.new.fans.around(successor).is_empty() {
                least = least.min(self.vanished_extent(wedge.point, successor));
            }
            worst = worst.max(least);
        }
        worst
    }

    /// A speck that vanished may be far from whatever is left, but nobody misses more than its own size.
    fn vanished_extent(&self, point: u32, successor: u32) -> f32 {
        let position = self.old.positions[point as usize];
        let moved = position.distance_squared(self.new.positions[successor as usize]);
        if self.before.shared[successor as usize] {
            return moved;
        }
        let neighbors = self.old.fans.around(point).iter().flat_map(|&triangle| self.old.triangles[triangle as usize]);
        // It shrank toward its middle, so the distance moved is a radius.
        neighbors.map(|other| position.distance_squared(self.old.positions[other as usize])).fold(4.0 * moved, f32::max)
    }

    /// New points may stand off the old surface, a new triangle may span a hole, and a new border may cut a bay.
    fn worst_new_sample(&self, mut worst: f32) -> f32 {
        let Surface { positions, triangles, fans, .. } = &self.new;
        let mut probe = |position: Vec3A, hints: &[u32]| {
            worst = worst.max(self.old.least(position, hints, worst, |foot| foot.distance_squared));
        };
        for (point, &position) in positions.iter().enumerate() {
            if position != self.old.positions[point] && !fans.around(point as u32).is_empty() {
                probe(position, &[point as u32]);
            }
        }
        let is_on_border = border_points(positions.len(), triangles);
        for &points in triangles.iter() {
            probe(points.iter().map(|&point| positions[point as usize]).sum::<Vec3A>() / 3.0, &points);
            for (a, b) in edges(points).map(|(a, b)| (a as usize, b as usize)) {
                if is_on_border[a] && is_on_border[b] && !(self.before.shared[a] && self.before.shared[b]) {
                    probe(positions[a].midpoint(positions[b]), &[a as u32, b as u32]);
                }
            }
        }
        worst
    }

    /// How far the material, colour and UVs at `foot` are from `wanted`, as a length.
    fn mismatch(&self, wanted: &Attributes, size: f32, foot: &Foot) -> f32 {
        if self.corners(foot).take(1).any(|(corner, _)| corner.material != wanted.material) {
            return APPEARANCE_CAP * size;
        }
        let mut error = 0f32;
        if self.streams.colors {
            let color = |attributes: &Attributes| Vec4::from(attributes.color.map(f32::from)) / 255.0;
            let found: Vec4 = self.corners(foot).map(|(corner, share)| color(corner) * share).sum();
            error = COLOR_WEIGHT * size * (found - color(wanted)).abs().max_element();
        }
        for set in (0..2).filter(|&set| self.streams.uvs[set]) {
            let offsets = self.corners(foot).map(|(corner, share)| (corner.uvs[set] - wanted.uvs[set]) * share);
            error = error.max(self.uv_scales[set] * offsets.sum::<glam::Vec2>().length());
        }
        error.min(APPEARANCE_CAP * size)
    }

    /// The corners of a new triangle, each with its share at `foot`.
    fn corners(&self, foot: &Foot) -> impl Iterator<Item = (&Attributes, f32)> {
        let Patch { wedges, triangles, .. } = &self.after.patch;
        triangles[foot.triangle]
            .iter()
            .map(|&wedge| &wedges[wedge as usize].attributes)
            .zip(foot.barycentrics.to_array())
    }
}
