//! Trees of boxes in the world's x and z, as `BoxNode` has them.

use glam::DVec2;

use crate::shaders::{BoxNode, NO_INDEX};

/// Its least and its greatest corner.
pub type Region = [DVec2; 2];

pub fn around(regions: impl Iterator<Item = Region>) -> Region {
    regions.fold([DVec2::INFINITY, DVec2::NEG_INFINITY], |[low, high], own| [low.min(own[0]), high.max(own[1])])
}

/// An item is a region's place among them. Without any, there is one node that nothing touches.
pub fn tree_over(regions: impl Iterator<Item = Region>) -> Vec<BoxNode> {
    let (mut items, mut nodes) = (Vec::from_iter((0..).zip(regions)), Vec::new());
    add_node(&mut items, &mut nodes);
    nodes
}

fn add_node(items: &mut [(u32, Region)], nodes: &mut Vec<BoxNode>) {
    let ([low, high], first) = (around(items.iter().map(|(_, region)| *region)), nodes.len());
    let item = if let [(item, _)] = items { *item } else { NO_INDEX };
    nodes.push(BoxNode {
        low: low.as_vec2().map(f32::next_down),
        high: high.as_vec2().map(f32::next_up),
        span: 1,
        item,
    });
    if items.len() > 1 {
        let (axis, middle) = ((high - low).max_position(), items.len() / 2);
        items.select_nth_unstable_by(middle, |(_, a), (_, b)| (a[0] + a[1])[axis].total_cmp(&(b[0] + b[1])[axis]));
        let (below, above) = items.split_at_mut(middle);
        add_node(below, nodes);
        add_node(above, nodes);
        nodes[first].span = (nodes.len() - first) as u32;
    }
}
