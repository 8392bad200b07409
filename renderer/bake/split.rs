//! Splits a patch into clusters, by cutting it in two again and again.
//!
//! Each cut leaves a whole number of clusters on either side, so all but one come out full. It needs no adjacency,
//! so faceted meshes and loose leaves split as well as a scan does.

use glam::{Mat3A, Vec3A};

use super::patch::{LooseCluster, Origin, Patch};
use super::sphere;
use crate::shaders::{CLUSTER_MAX_TRIANGLES, CLUSTER_MAX_VERTICES};

const MAX_TRIANGLES: usize = CLUSTER_MAX_TRIANGLES as usize;
const MAX_VERTICES: usize = CLUSTER_MAX_VERTICES as usize;
/// Where a cluster has too many vertices, this many triangles around it are split anew into smaller clusters.
const RETRY_TRIANGLES: usize = 16 * MAX_TRIANGLES;
/// How many triangles are looked at to choose the direction of a cut.
const AXIS_SAMPLES: usize = 64;

/// Splits `patch` into full, compact clusters.
pub fn split(patch: &Patch, origin: Origin) -> Vec<LooseCluster> {
    let Some(&first) = patch.points.first() else { return Vec::new() };
    let positions = (0..patch.wedges.len() as u32).map(|wedge| (patch.position(wedge) - first).as_vec3a()).collect();
    split_by(patch, origin, positions)
}

/// The same, as if its wedges were at these `positions`.
pub fn split_by(patch: &Patch, origin: Origin, positions: Vec<Vec3A>) -> Vec<LooseCluster> {
    let mut splitter = Splitter { positions, seen: vec![(0, 0); patch.wedges.len()], stamp: 0, parts: Vec::new() };
    let mut triangles: Vec<Keyed> = patch.triangles.iter().map(|&wedges| Keyed { key: 0, wedges }).collect();
    splitter.divide_to_fit(&mut triangles, patch);

    // A point is on a rim if a second part has it.
    let mut first_part = vec![None; patch.points.len()];
    let mut is_on_rim = patch.shared.clone();
    for (index, part) in splitter.parts.iter().enumerate() {
        for point in part.wedges.iter().map(|&wedge| patch.wedges[wedge as usize].point as usize) {
            is_on_rim[point] |= *first_part[point].get_or_insert(index) != index;
        }
    }
    let cluster = |Part { wedges, triangles }: Part| {
        let wedges = || wedges.iter().map(|&wedge| &patch.wedges[wedge as usize]);
        let positions: Vec<_> = wedges().map(|wedge| patch.points[wedge.point as usize]).collect();
        LooseCluster {
            bounds: sphere::around_points(positions.iter().map(|position| position.as_vec3())),
            positions,
            attributes: wedges().map(|wedge| wedge.attributes).collect(),
            regions: Vec::new(),
            triangles,
            rim: wedges().rev().fold(0, |mask, wedge| mask << 1 | u128::from(is_on_rim[wedge.point as usize])),
            locked: 0,
            seams: Default::default(),
            origin,
        }
    };
    splitter.parts.into_iter().map(cluster).collect()
}

#[derive(Clone, Copy)]
struct Keyed {
    /// Orders triangles along the current axis.
    key: i32,
    wedges: [u32; 3],
}

struct Part {
    wedges: Vec<u32>,
    triangles: Vec<[u8; 3]>,
}

struct Splitter {
    /// For each wedge.
    positions: Vec<Vec3A>,
    /// For each wedge, the stamp of the last part that had it, and its index there.
    seen: Vec<(u32, u8)>,
    stamp: u32,
    parts: Vec<Part>,
}

impl Splitter {
    /// Makes parts of as many triangles as the limit on vertices allows.
    fn divide_to_fit(&mut self, triangles: &mut [Keyed], patch: &Patch) {
        if triangles.len() > RETRY_TRIANGLES {
            let (below, above) = self.cut(triangles, MAX_TRIANGLES);
            self.divide_to_fit(below, patch);
            return self.divide_to_fit(above, patch);
        }
        let (parts_before, mut size) = (self.parts.len(), MAX_TRIANGLES);
        while !triangles.is_empty() && self.divide(triangles, size, patch).is_none() {
            self.parts.truncate(parts_before);
            // A third as many triangles as vertices always fit.
            size = (size * 7 / 8).max(MAX_VERTICES / 3);
        }
    }

    /// Makes parts of `size` triangles. `None` if one has too many vertices.
    fn divide(&mut self, triangles: &mut [Keyed], size: usize, patch: &Patch) -> Option<()> {
        if triangles.len() <= size {
            return self.add_part(triangles, patch);
        }
        let (below, above) = self.cut(triangles, size);
        self.divide(below, size, patch)?;
        self.divide(above, size, patch)
    }

    /// Cuts across the longest direction, with a multiple of `size` triangles below the cut.
    fn cut<'a>(&self, triangles: &'a mut [Keyed], size: usize) -> (&'a mut [Keyed], &'a mut [Keyed]) {
        let axis = self.principal_axis(triangles);
        for triangle in triangles.iter_mut() {
            // By their farthest corner, triangles cross the cut a whole fan at a time. By their centres they would
            // leave a saw's edge, with more vertices to store and to lock.
            let [a, b, c] = triangle.wedges.map(|wedge| self.positions[wedge as usize].dot(axis) as i32);
            triangle.key = a.max(b).max(c);
        }
        let below = triangles.len().div_ceil(size) / 2 * size;
        triangles.select_nth_unstable_by_key(below, |triangle| triangle.key);
        triangles.split_at_mut(below)
    }

    /// The direction in which the triangles spread most, by power iteration on their covariance.
    fn principal_axis(&self, triangles: &[Keyed]) -> Vec3A {
        let samples = triangles.iter().step_by(triangles.len().div_ceil(AXIS_SAMPLES));
        let samples = samples.map(|triangle| self.positions[triangle.wedges[0] as usize]);
        let mean = samples.clone().sum::<Vec3A>() / samples.len() as f32;
        let offsets = samples.map(|sample| sample - mean);
        let covariance: Mat3A = offsets.map(|d| Mat3A::from_cols(d * d.x, d * d.y, d * d.z)).sum();
        let start = Vec3A::AXES[covariance.diagonal().max_position()];
        (0..3).fold(start, |axis, _| (covariance * axis).normalize_or(axis))
    }

    fn add_part(&mut self, triangles: &mut [Keyed], patch: &Patch) -> Option<()> {
        // Within a material, the order of the last cut keeps neighbours together.
        let material = |triangle: &Keyed| patch.wedges[triangle.wedges[0] as usize].attributes.material;
        if triangles.iter().all(|triangle| material(triangle) == material(&triangles[0])) {
            triangles.sort_unstable_by_key(|triangle| triangle.key);
        } else {
            triangles.sort_unstable_by_key(|triangle| (material(triangle), triangle.key));
        }
        self.stamp += 1;
        let mut wedges = Vec::with_capacity(MAX_VERTICES);
        let mut vertex = |wedge: u32| {
            let seen = &mut self.seen[wedge as usize];
            if seen.0 != self.stamp {
                *seen = (self.stamp, wedges.len() as u8);
                wedges.push(wedge);
            }
            seen.1
        };
        let triangles =
            triangles.iter().map(|&Keyed { wedges: [a, b, c], .. }| [vertex(a), vertex(b), vertex(c)]).collect();
        (wedges.len() <= MAX_VERTICES).then(|| self.parts.push(Part { wedges, triangles }))
    }
}
