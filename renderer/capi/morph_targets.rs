//! The morph targets of a mesh from the host's memory.

use super::baking::stream;
use super::input::{invalid, sized_array};
use crate::{MAX_MORPH_TARGETS, MorphTarget, Result};

/// What is added to each vertex at a weight of 1. Each stream has three floats a vertex, or is null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_morph_target {
    pub size: u32,
    pub positions: *const f32,
    /// To the unit normals and tangents.
    pub normals: *const f32,
    pub tangents: *const f32,
}

pub fn morph_targets(first: *const gw_morph_target, count: u32, vertices: usize) -> Result<Vec<MorphTarget>> {
    if count as usize > MAX_MORPH_TARGETS {
        return invalid(format!("a mesh has at most {MAX_MORPH_TARGETS} morph targets, not {count}"));
    }
    let copy = |target: gw_morph_target| {
        let deltas = |first| stream::<_, _, 3>(first, vertices, "a morph target's stream");
        Ok(MorphTarget {
            positions: deltas(target.positions)?,
            normals: deltas(target.normals)?,
            tangents: deltas(target.tangents)?,
        })
    };
    sized_array(first, count as usize, "morph_targets")?.map(|target| copy(target?)).collect()
}
