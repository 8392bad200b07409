//! Cuts a patch of points and lines into compact clusters.

use glam::Vec3;

use crate::bake::hierarchy::divide;
use crate::bake::patch::{LooseCluster, Origin, Patch, Region};
use crate::bake::sphere;
use crate::shaders::{CLUSTER_MAX_TRIANGLES, CLUSTER_MAX_VERTICES};

const MOST_MARKS: usize = CLUSTER_MAX_TRIANGLES as usize;
const MOST_VERTICES: usize = CLUSTER_MAX_VERTICES as usize;
/// What a cluster of lines aims for. Each line that it cuts off from its neighbour takes one more.
const PLANNED_LINE_VERTICES: usize = MOST_VERTICES * 7 / 8;
/// A cluster's marks are sorted in space down to runs of this length, since a position is stored as a step from the last.
const UNSORTED_RUN: usize = 4;

#[derive(Clone, Copy)]
struct Mark {
    middle: Vec3,
    wedges: [u32; 3],
}

/// `regions` has an entry for each point, or none for the source. The clusters' origin is the source's.
pub fn split(patch: &Patch, regions: &[Region]) -> Vec<LooseCluster> {
    let place = |&wedges: &[u32; 3]| Mark {
        middle: (patch.position(wedges[0]) + patch.position(wedges[1])).as_vec3() / 2.0,
        wedges,
    };
    let mut marks: Vec<Mark> = patch.triangles.iter().map(place).collect();
    if marks.is_empty() {
        return Vec::new();
    }
    let is_by_marks = patch.wedges.len() <= MOST_VERTICES || patch.triangles.iter().all(|[a, b, _]| a == b);
    let vertex_parts = if is_by_marks { 1 } else { patch.wedges.len().div_ceil(PLANNED_LINE_VERTICES) };
    let part_count = marks.len().div_ceil(MOST_MARKS).max(vertex_parts);
    let mut splitter = Splitter { patch, regions, vertex_of: vec![None; patch.wedges.len()], clusters: Vec::new() };
    divide(&mut marks, part_count, &|mark| mark.middle, &mut |part| splitter.add(part));
    splitter.clusters
}

struct Splitter<'a> {
    patch: &'a Patch,
    regions: &'a [Region],
    /// Each wedge's number in the cluster that is being made.
    vertex_of: Vec<Option<u8>>,
    clusters: Vec<LooseCluster>,
}

impl Splitter<'_> {
    /// Makes one cluster of `marks`, or two if they have too many vertices.
    fn add(&mut self, marks: &mut [Mark]) {
        let Patch { points, wedges, .. } = self.patch;
        divide(marks, marks.len() / UNSORTED_RUN, &|mark| mark.middle, &mut |_| {});
        marks.sort_by_key(|mark| wedges[mark.wedges[0] as usize].attributes.material);

        // 128 marks have 256 ends at most, so a byte can number them.
        let mut used: Vec<u32> = Vec::with_capacity(MOST_VERTICES);
        let mut number = |wedge: u32| {
            *self.vertex_of[wedge as usize].get_or_insert_with(|| {
                used.push(wedge);
                (used.len() - 1) as u8
            })
        };
        let triangles: Vec<[u8; 3]> = marks.iter().map(|mark| mark.wedges.map(&mut number)).collect();
        used.iter().for_each(|&wedge| self.vertex_of[wedge as usize] = None);
        if used.len() > MOST_VERTICES {
            return divide(marks, 2, &|mark| mark.middle, &mut |half| self.add(half));
        }

        let used = || used.iter().map(|&wedge| &wedges[wedge as usize]);
        let positions: Vec<_> = used().map(|wedge| points[wedge.point as usize]).collect();
        self.clusters.push(LooseCluster {
            bounds: sphere::around_points(positions.iter().map(|position| position.as_vec3())),
            positions,
            attributes: used().map(|wedge| wedge.attributes).collect(),
            regions: used().filter_map(|wedge| self.regions.get(wedge.point as usize).copied()).collect(),
            // Only lines can come apart, so only their ends are ever locked.
            rim: triangles.iter().filter(|[a, b, _]| a != b).fold(0, |rim, &[a, b, _]| rim | 1 << a | 1 << b),
            triangles,
            locked: 0,
            seams: Default::default(),
            origin: Origin::SOURCE,
        });
    }
}
