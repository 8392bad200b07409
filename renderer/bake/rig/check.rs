//! What a mesh's skin and morph targets may hold.

use bytemuck::Pod;

use crate::bake::piece::map_blocks;
use crate::scratch::{Column, MeshColumns};
use crate::{Error, MAX_JOINTS, MAX_MORPH_TARGETS, MorphTarget, Result};

pub fn check(mesh: &MeshColumns) -> Result<()> {
    let invalid = |cause: String| Err(Error::InvalidArgument(format!("the mesh {cause}")));
    let vertex_count = mesh.positions.len();
    for (set, (joints, weights)) in mesh.joints.iter().zip(&mesh.weights).enumerate() {
        let lengths @ [of_joints, of_weights] = [joints.len(), weights.len()];
        if lengths != [0; 2] && lengths != [vertex_count; 2] {
            return invalid(format!(
                "has {of_joints} joints and {of_weights} weights in set {set} for {vertex_count} positions"
            ));
        }
        if let Some((vertex, joints)) = find(joints, |four| four.iter().any(|&it| usize::from(it) >= MAX_JOINTS))? {
            return invalid(format!(
                "has the joints {joints:?} at vertex {vertex}, but each must be below {MAX_JOINTS}"
            ));
        }
        if let Some((vertex, weights)) = find(weights, |four| !four.is_finite() || four.min_element() < 0.0)? {
            return invalid(format!(
                "has the weights {weights} at vertex {vertex}, but each must be finite and not negative"
            ));
        }
    }
    let count = mesh.morph_targets.len();
    if count > MAX_MORPH_TARGETS {
        return Err(Error::LimitExceeded(format!(
            "the mesh has {count} morph targets, and the limit is {MAX_MORPH_TARGETS}"
        )));
    }
    for (target, MorphTarget { positions, normals, tangents }) in mesh.morph_targets.iter().enumerate() {
        for (name, stream) in [("positions", positions), ("normals", normals), ("tangents", tangents)] {
            if !stream.is_empty() && stream.len() != vertex_count {
                return invalid(format!(
                    "has {} {name} in morph target {target} for {vertex_count} positions",
                    stream.len()
                ));
            }
            if let Some(vertex) = stream.iter().position(|delta| !delta.is_finite()) {
                return invalid(format!("has {name} in morph target {target} that are not finite, at vertex {vertex}"));
            }
        }
    }
    Ok(())
}

/// The first bad value, and its index.
fn find<T: Pod + Send + Sync>(column: &Column<T>, is_bad: impl Fn(&T) -> bool + Sync) -> Result<Option<(usize, T)>> {
    let in_block = |block: std::ops::Range<usize>| {
        Ok(block.clone().zip(column.read(block)?.iter().copied()).find(|(_, value)| is_bad(value)))
    };
    Ok(map_blocks(column.len(), in_block)?.into_iter().flatten().next())
}
