//! Simplifies one patch, and measures what that changed.

mod channels;
mod collapse;
mod costs;
mod deviation;
pub mod foliage;
mod islands;
mod nearest;
mod poses;
mod quadric;
mod queue;

use super::grid::Grid;
use super::patch::{Patch, Streams, WedgeSet};
use super::rig::Rigging;
use super::weld::{Fans, Welder};

/// `patch` with `target` triangles, or as near as its shared points allow, and its deviation in steps.
pub fn simplify(patch: &Patch, target: usize, streams: Streams, grid: &Grid, rigging: &Rigging) -> (Patch, f32) {
    let triangles = patch.point_triangles();
    let fans = Fans::new(patch.points.len(), &triangles);
    let mut collapsed = collapse::collapse(patch, (&triangles, &fans), target, streams, grid, rigging, None);
    islands::confine(patch, &mut collapsed, streams.uvs);
    let deviation = deviation::deviation(patch, &triangles, &fans, &collapsed, streams, rigging, false);
    (finish(&collapsed.patch, target), deviation)
}

fn finish(collapsed: &Patch, target: usize) -> Patch {
    let mut simplified = compact(collapsed);
    if simplified.triangles.len() > target && simplified.points.len() == 3 && !simplified.shared.contains(&true) {
        keep_outer_layers(&mut simplified);
    }
    simplified
}

/// A tangle can end as a pile of triangles on the same three points, where no collapse would leave anything.
/// One of each winding looks the same.
fn keep_outer_layers(patch: &mut Patch) {
    let mut is_seen = [false; 2];
    patch.triangles.retain(|triangle| {
        let [a, b, _] = triangle.map(|wedge| patch.wedges[wedge as usize].point);
        !std::mem::replace(&mut is_seen[usize::from((a + 1) % 3 == b)], true)
    });
    *patch = compact(patch);
}

/// Drops what is unused, and welds points that have landed on each other.
fn compact(patch: &Patch) -> Patch {
    let mut welder = Welder::new(patch.points.len());
    let mut wedges = WedgeSet::default();
    let mut renumbered = vec![None; patch.wedges.len()];
    let mut shared = vec![false; patch.points.len()];
    let mut triangles = Vec::with_capacity(patch.triangles.len());
    for triangle in &patch.triangles {
        let [a, b, c] = triangle.map(|wedge| patch.position(wedge));
        if a == b || b == c || c == a {
            continue;
        }
        triangles.push(triangle.map(|index| {
            *renumbered[index as usize].get_or_insert_with(|| {
                let point = welder.weld(patch.position(index));
                let wedge = &patch.wedges[index as usize];
                shared[point as usize] |= patch.shared[wedge.point as usize];
                wedges.insert(point, wedge.attributes)
            })
        }));
    }
    shared.truncate(welder.points.len());
    Patch { points: welder.points, shared, wedges: wedges.list, triangles }
}
