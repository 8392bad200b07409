//! Makes collapses cost what they do to the surface in a pose.
//!
//! A few made-up poses each move a vertex by a linear function of its position, which its binding decides. As with
//! `channels`, each triangle gives one such function, and a wedge keeps their mean and adds their variance to its
//! point's quadric. But a wedge cannot take that mean: it must have one of the source's bindings. How far that one's
//! function is from the mean is a quadric too, which holds the vertex where the binding is right.

use glam::{DVec3, DVec4};

use super::quadric::{Quadric, plane_through};
use crate::bake::patch::Patch;
use crate::bake::rig::Rigging;

pub struct Poses<'a> {
    patch: &'a Patch,
    rigging: &'a Rigging,
    count: usize,
    /// For each wedge, the `count` functions of the binding that it began with.
    motions: Vec<DVec4>,
    /// For each wedge, the mean functions of its triangles, and the area behind them.
    means: Vec<DVec4>,
    weights: Vec<f64>,
    /// For each wedge, the one whose binding it has now.
    donors: Vec<u32>,
}

impl<'a> Poses<'a> {
    /// `None` if the patch is rigid. `positions` are those of its points, from the first one.
    pub fn new(patch: &'a Patch, rigging: &'a Rigging, positions: &[DVec3], quadrics: &mut [Quadric]) -> Option<Self> {
        let binding = |wedge: usize| patch.wedges[wedge].attributes.binding;
        let count = rigging.channel_count();
        if count == 0 || (1..patch.wedges.len()).all(|wedge| binding(wedge) == binding(0)) {
            return None;
        }
        let mut motions = vec![DVec4::ZERO; patch.wedges.len() * count];
        for (wedge, channels) in motions.chunks_mut(count).enumerate() {
            rigging.add_motion(binding(wedge), patch.points[0].as_dvec3(), channels);
        }

        // Until the end, these are offsets from the wedges' own functions, which may be too large to square.
        let (mut means, mut weights) = (vec![DVec4::ZERO; motions.len()], vec![0.0; patch.wedges.len()]);
        for triangle in &patch.triangles {
            let wedges = triangle.map(|wedge| wedge as usize);
            let points = wedges.map(|wedge| patch.wedges[wedge].point as usize);
            let corners @ [a, b, c] = points.map(|point| positions[point]);
            let normal = (b - a).cross(c - a);
            let (dual, area) = (normal / normal.length_squared(), normal.length() / 2.0);
            wedges.iter().for_each(|&wedge| weights[wedge] += area);
            if area == 0.0 || wedges.iter().all(|&wedge| binding(wedge) == binding(wedges[0])) {
                continue;
            }
            for channel in 0..count {
                let own = wedges.map(|wedge| motions[wedge * count + channel]);
                // What lies off the triangle moves by the mean of its corners' functions.
                let middle = own.iter().sum::<DVec4>() / 3.0;
                let [at_a, at_b, at_c] = [0, 1, 2].map(|at| (own[at] - middle).dot(corners[at].extend(1.0)));
                let slope = (c - a).cross(dual) * (at_b - at_a) + dual.cross(b - a) * (at_c - at_a);
                let function = middle + plane_through(a, slope) + DVec4::W * at_a;
                for corner in 0..3 {
                    means[wedges[corner] * count + channel] += (function - own[corner]) * area;
                    quadrics[points[corner]] += Quadric::of_plane(function - own[corner], area);
                }
            }
        }
        for (slot, (mean, own)) in means.iter_mut().zip(&motions).enumerate() {
            let weight = weights[slot / count];
            if *mean != DVec4::ZERO {
                *mean /= weight;
                quadrics[patch.wedges[slot / count].point as usize] += Quadric::of_plane(*mean, -weight);
            }
            *mean += *own;
        }
        Some(Self { patch, rigging, count, motions, means, weights, donors: (0..patch.wedges.len() as u32).collect() })
    }

    pub fn binding(&self, wedge: u32) -> u32 {
        self.patch.wedges[self.donors[wedge as usize] as usize].attributes.binding
    }

    /// The wedge whose binding `wedge` takes in a collapse. `links` are the wedges at the two ends of the edge, for each
    /// triangle on it. All that moved alike go on doing so. The far side of a tear, which no link reaches, stays as it is.
    pub fn model_for(&self, wedge: u32, links: &[(u32, u32)]) -> u32 {
        let is_alike = |link: &&(u32, u32)| self.rigging.move_alike(self.binding(link.0), self.binding(wedge));
        let link = links.iter().find(|link| link.0 == wedge).or_else(|| links.iter().find(is_alike));
        link.map_or(wedge, |link| link.1)
    }

    /// What it costs `wedge` to have the binding of `model`.
    pub fn cost(&self, wedge: u32, model: u32) -> Quadric {
        let motions = &self.motions[self.donors[model as usize] as usize * self.count..];
        let gaps = self.means[wedge as usize * self.count..][..self.count].iter().zip(motions);
        let weight = self.weights[wedge as usize];
        gaps.fold(Quadric::default(), |sum, (mean, own)| sum + Quadric::of_plane(mean - own, weight))
    }

    pub fn rebind(&mut self, wedge: u32, model: u32) {
        self.donors[wedge as usize] = self.donors[model as usize];
    }

    /// Makes one wedge of two, and returns the variance that this adds.
    pub fn merge(&mut self, from: u32, into: u32) -> Quadric {
        let (from, into) = (from as usize, into as usize);
        let share = self.weights[from] / (self.weights[from] + self.weights[into]).max(f64::MIN_POSITIVE);
        let mut variance = Quadric::default();
        for channel in 0..self.count {
            let gap = self.means[from * self.count + channel] - self.means[into * self.count + channel];
            variance += Quadric::of_plane(gap, self.weights[into] * share);
            self.means[into * self.count + channel] += gap * share;
        }
        self.weights[into] += self.weights[from];
        variance
    }
}
