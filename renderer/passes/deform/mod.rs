//! Makes the shapes that culling has asked for: posed and offset clusters, and displaced patches.

use super::{DrawLists, Inputs, ShapeBuffers};
use crate::Result;
use crate::graph::{Account, Graph};
use crate::scene::{MoveBuffers, PaintBuffers, PoseBuffers, SceneBuffers};
use crate::shaders::deform::{Dice, Pose};
use crate::stream::TextureBuffers;

/// Each takes one shape at a time, until none is left.
const WORKGROUPS: u32 = 8192;

/// Both programs bind this.
#[rustfmt::skip]
macro_rules! shaping {
    ($program:ident { $($more:tt)* }, $inputs:expr, $lists:expr) => {{
        let Inputs { views, drawn_view, target, texture_settings, wanted_pages, scene, shaping: ShapeBuffers { shapes, deform_setup }, .. } = *$inputs;
        let SceneBuffers { instances, materials, maps, meshes, deformations, poses: PoseBuffers { pose_indices, .. }, .. } = scene;
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = scene.textures;
        let DrawLists { visible, bins, state, setup, .. } = *$lists;
        $program {
            views, drawn_view, instances, materials, meshes, pose_indices, shapes, deform_setup, deformations, target,
            visible, bins, state, setup, clusters: scene.stream.clusters, cluster_words: scene.stream.clusters,
            maps, tiles, tile_levels, directory, leaves, texture_settings, wanted_pages,
            bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, $($more)*
        }
    }};
}

/// `batch` is a phase, or `ANY_RECOVERY`.
#[rustfmt::skip]
pub fn pose(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, batch: u32) -> Result<()> {
    let SceneBuffers { needs, offset_records, morph_deltas, moves: MoveBuffers { previous_instances, .. }, .. } = inputs.scene;
    let PoseBuffers { poses, pose_values, .. } = inputs.scene.poses;
    inputs.pass(graph, [c"pose", c"shadow pose"], Account::Culling);
    let program = shaping!(Pose {
        batch, poses, pose_values, morph_deltas, offset_records, previous_instances,
        user_code: needs.offset_code, shader_values: inputs.scene.shader_values, offsets: needs.offsets, scene_traits: needs.offset_traits,
    }, inputs, lists);
    lists.dispatch_batch(graph, program, batch, WORKGROUPS)
}

#[rustfmt::skip]
pub fn dice(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, batch: u32) -> Result<()> {
    let SceneBuffers { needs, recipes, paint: PaintBuffers { paints, paint_cells, .. }, .. } = inputs.scene;
    inputs.pass(graph, [c"dice", c"shadow dice"], Account::Culling);
    let program = shaping!(Dice {
        batch, dithers_mips: false, recipes, paints, paint_cells, coarseness: lists.coarseness,
        techniques: needs.displaced.techniques, scene_traits: needs.displaced.traits,
    }, inputs, lists);
    lists.dispatch_batch(graph, program, batch, WORKGROUPS)
}
