//! Moves instances in their table, and fits their cells' boxes to them.

use glam::UVec2;

use crate::Result;
use crate::graph::{Account, Graph};
use crate::scene::{CellBuffers, MoveBuffers, PoseBuffers, SceneBuffers};
use crate::shaders::MAX_WORKGROUPS;
use crate::shaders::place::{Fit, Relocate, Rest};

/// A scene at rest costs nothing here.
pub fn place_instances(graph: &mut Graph, scene: &SceneBuffers) -> Result<()> {
    let SceneBuffers { instances, meshes, materials, deformations, .. } = *scene;
    let PoseBuffers { pose_indices, poses, .. } = scene.poses;
    let MoveBuffers { resting, resting_count, moves, move_count, previous_instances } = scene.moves;
    let CellBuffers { cells, cell_members, stale_cells, stale_count } = scene.cells;
    // The shaders loop over what is left.
    let threads = |count: u32| UVec2::new(count.min(1 << 20), 1);
    if resting_count + stale_count > 0 {
        graph.pass(c"place instances", Account::Culling);
    }
    if resting_count > 0 {
        graph.dispatch_over(Rest { resting, instances, resting_count }, threads(resting_count))?;
    }
    if move_count > 0 {
        graph.dispatch_over(Relocate { moves, instances, previous_instances, move_count }, threads(move_count))?;
    }
    if stale_count > 0 {
        let program = Fit {
            stale_cells,
            cell_members,
            meshes,
            instances,
            cells,
            stale_count,
            materials,
            pose_indices,
            poses,
            deformations,
        };
        graph.dispatch(program, UVec2::new(stale_count.min(MAX_WORKGROUPS), 1))?;
    }
    Ok(())
}
