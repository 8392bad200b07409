//! Builds the wide, shallow hierarchy over one level's leaves.

use glam::{Vec3, Vec4};

use super::sphere;
use crate::shaders::{NO_GROUP, NODE_INNER, NODE_MAX_CHILDREN, Node};

const WIDTH: usize = NODE_MAX_CHILDREN as usize;

/// The fewest nodes on the longest way down to one of `leaf_count` leaves, the leaf included.
pub fn depth(leaf_count: usize) -> u32 {
    leaf_count.saturating_sub(1).checked_ilog(WIDTH).unwrap_or(0) + 1
}

/// Appends a hierarchy over `leaves` to `nodes`. Its top nodes come last, and their range is returned.
pub fn build(leaves: &mut [Node], nodes: &mut Vec<Node>) -> std::ops::Range<usize> {
    let leaves_per_child = WIDTH.pow(depth(leaves.len()) - 1);
    let mut children = Vec::with_capacity(WIDTH);
    let child_count = leaves.len().div_ceil(leaves_per_child);
    divide(leaves, child_count, &|leaf| (leaf.box_min + leaf.box_max) / 2.0, &mut |part| {
        children.push(if let [leaf] = part { *leaf } else { inner_node(build(part, nodes), nodes) });
    });
    nodes.extend_from_slice(&children);
    nodes.len() - children.len()..nodes.len()
}

/// Reorders `items` into `part_count` compact runs of nearly equal length, and visits those in order.
pub fn divide<T>(items: &mut [T], part_count: usize, center: &impl Fn(&T) -> Vec3, visit: &mut dyn FnMut(&mut [T])) {
    if part_count <= 1 {
        return visit(items);
    }
    let bounds = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let (low, high) = items.iter().map(center).fold(bounds, |(low, high), center| (low.min(center), high.max(center)));
    let axis = (high - low).max_position();
    let middle = items.len() * (part_count / 2) / part_count;
    items.select_nth_unstable_by(middle, |a, b| center(a)[axis].total_cmp(&center(b)[axis]));
    let (below, above) = items.split_at_mut(middle);
    divide(below, part_count / 2, center, visit);
    divide(above, part_count - part_count / 2, center, visit);
}

fn inner_node(range: std::ops::Range<usize>, nodes: &[Node]) -> Node {
    let children = &nodes[range.clone()];
    Node {
        lod_sphere: sphere::around_spheres(&children.iter().map(|child| child.lod_sphere).collect::<Vec<Vec4>>()),
        box_min: children.iter().map(|child| child.box_min).fold(Vec3::INFINITY, Vec3::min),
        parent_error: children.iter().map(|child| child.parent_error).fold(0.0, f32::max),
        box_max: children.iter().map(|child| child.box_max).fold(Vec3::NEG_INFINITY, Vec3::max),
        page: NODE_INNER,
        first: range.start as u32,
        count: range.len() as u32,
        group: NO_GROUP,
        reserved: 0,
    }
}
