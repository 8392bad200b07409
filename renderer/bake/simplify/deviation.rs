//! Measures how far a simplified patch is from what it was made of.
//!
//! Quadrics only rank collapses. They give a mean distance to planes, which says little about the worst point
//! and nothing about a tip that slid along its own planes or a part that vanished.

use glam::{Vec3A, Vec4};

use super::channels::uv_scales;
use super::collapse::Collapsed;
use super::nearest::{Foot, Surface};
use crate::bake::patch::{Attributes, Normal, Patch, Streams};
use crate::bake::rig::{Rigging, Spot};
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
const MIDDLE: Vec3A = Vec3A::splat(1.0 / 3.0);

/// In foliage, what is out of place is missed no more than a grain of its area: the tip of a twig hardly at all. This is
/// that grain's squared radius for a unit of area.
const GRAIN: f32 = 0.05;

/// How far apart the two surfaces are, in steps, with attributes counted as lengths, and with what a pose adds.
pub fn deviation(
    before: &Patch,
    triangles: &[[u32; 3]],
    fans: &Fans,
    after: &Collapsed,
    streams: Streams,
    rigging: &Rigging,
    is_foliage: bool,
) -> f32 {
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
        rigging,
        uv_scales: uv_scales(before, streams),
        is_foliage,
    };
    // Each takes and returns a squared length. The greater that is, the sooner a search can stop.
    comparison
        .worst_new_sample(comparison.worst_old_strip(comparison.worst_old_wedge(comparison.mean_shading())))
        .sqrt()
}

struct Comparison<'a> {
    before: &'a Patch,
    after: &'a Collapsed,
    old: Surface<'a>,
    new: Surface<'a>,
    /// The square of each old wedge's size.
    wedge_areas: Vec<f32>,
    streams: Streams,
    rigging: &'a Rigging,
    uv_scales: [f32; 2],
    is_foliage: bool,
}

impl Comparison<'_> {
    /// The greatest squared error of a sample that stands for so much area.
    fn most_for(&self, area: impl FnOnce() -> f32) -> f32 {
        if self.is_foliage { GRAIN * area() } else { f32::MAX }
    }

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
            let here = || self.spot_of(wedge.point, wedge.attributes.binding);
            let score = |foot: Foot| {
                let parting = self.parting(|| [here(), spot(&self.after.patch, foot.triangle, foot.barycentrics)]);
                (foot.distance_squared + parting).max(self.mismatch(&wedge.attributes, area.sqrt(), &foot).powi(2))
            };
            let mut least = self.new.least(position, &[successor], worst, score);
            if self.new.fans.around(successor).is_empty() {
                // A pose may stretch it.
                let middle = |&triangle: &u32| spot(self.before, triangle as usize, MIDDLE);
                let stretches =
                    self.old.fans.around(wedge.point).iter().map(|it| self.parting(|| [here(), middle(it)]));
                least = least.min(self.vanished_extent(wedge.point, successor) + 4.0 * stretches.fold(0.0, f32::max));
            }
            worst = worst.max(least.min(self.most_for(|| area)));
        }
        worst
    }

    /// A strip that is one triangle wide can vanish, and leave all its corners on what it joined.
    fn worst_old_strip(&self, mut worst: f32) -> f32 {
        let is_on_border = border_points(self.old.positions.len(), self.old.triangles);
        for points in self.old.triangles.iter().map(|points| points.map(|point| point as usize)) {
            let successors = points.map(|point| self.after.successors[point]);
            if points.iter().all(|&point| is_on_border[point])
                && !points.iter().all(|&point| self.before.shared[point])
                && successors.iter().all(|&successor| !self.new.fans.around(successor).is_empty())
            {
                let middle = points.iter().map(|&point| self.old.positions[point]).sum::<Vec3A>() / 3.0;
                let most = self.most_for(|| area_of(points.map(|point| self.old.positions[point])));
                worst = worst.max(self.new.least(middle, &successors, worst, |foot| foot.distance_squared).min(most));
            }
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
        let mut probe = |position: Vec3A, hints: &[u32], triangle: usize, shares: Vec3A| {
            let spots = |foot: &Foot| {
                [spot(&self.after.patch, triangle, shares), spot(self.before, foot.triangle, foot.barycentrics)]
            };
            let score = |foot: Foot| foot.distance_squared + self.parting(|| spots(&foot));
            let most = self.most_for(|| area_of(triangles[triangle].map(|point| positions[point as usize])));
            worst = worst.max(self.old.least(position, hints, worst, score).min(most));
        };
        for (point, &position) in (0..).zip(positions) {
            if let Some(&triangle) =
                fans.around(point).first().filter(|_| position != self.old.positions[point as usize])
            {
                let shares = triangles[triangle as usize].map(|corner| f32::from(corner == point));
                probe(position, &[point], triangle as usize, shares.into());
            }
        }
        let is_on_border = border_points(positions.len(), triangles);
        for (triangle, &points) in triangles.iter().enumerate() {
            probe(
                points.iter().map(|&point| positions[point as usize]).sum::<Vec3A>() / 3.0,
                &points,
                triangle,
                MIDDLE,
            );
            for (start, end) in edges([0, 1, 2]) {
                let [a, b] = [start, end].map(|corner| points[corner] as usize);
                if is_on_border[a] && is_on_border[b] && !(self.before.shared[a] && self.before.shared[b]) {
                    let shares = Vec3A::AXES[start].midpoint(Vec3A::AXES[end]);
                    probe(positions[a].midpoint(positions[b]), &[a as u32, b as u32], triangle, shares);
                }
            }
        }
        worst
    }

    /// What a pose adds to the squared distance between two spots.
    #[inline]
    fn parting(&self, spots: impl FnOnce() -> [Spot; 2]) -> f32 {
        if !self.streams.bindings {
            return 0.0;
        }
        let [a, b] = spots();
        self.rigging.parting_squared(&a, &b)
    }

    /// An old vertex.
    fn spot_of(&self, point: u32, binding: u32) -> Spot {
        let corners = [1.0, 0.0, 0.0].map(|share| (binding, Vec3A::ZERO, share));
        Spot { position: self.before.points[point as usize].as_vec3a(), corners }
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

fn area_of([a, b, c]: [Vec3A; 3]) -> f32 {
    (b - a).cross(c - a).length() / 2.0
}

fn spot(patch: &Patch, triangle: usize, shares: Vec3A) -> Spot {
    let wedges = patch.triangles[triangle];
    let first = patch.position(wedges[0]);
    let offsets = wedges.map(|wedge| (patch.position(wedge) - first).as_vec3a());
    let offset = offsets[1] * shares.y + offsets[2] * shares.z;
    let corner = |at: usize| (patch.wedges[wedges[at] as usize].attributes.binding, offsets[at] - offset, shares[at]);
    Spot { position: first.as_vec3a() + offset, corners: [0, 1, 2].map(corner) }
}
