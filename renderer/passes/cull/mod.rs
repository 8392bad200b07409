//! Culling and level of detail: from cells of instances down to the lists of clusters that are drawn.

mod lists;
mod pyramid;

use std::mem::offset_of;

use glam::{UVec2, UVec3};

pub use lists::{ListRoom, ListSizes};
pub use pyramid::{build_pyramid, pyramid_bytes, pyramid_size};

use super::{DrawLists, Inputs, Paths, ShadowBuffers, ShapeBuffers};
use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, Indirect, PersistentBuffers};
use crate::scene::{CellBuffers, MoveBuffers, PoseBuffers, SceneBuffers};
use crate::shaders::cull::{Admit, Cells, Clusters, Conclude, Instances, Nodes, Recover, Replay, Report, Seed, Split};
use crate::shaders::{
    CULL_WORKGROUP_SIZE, Coarsening, CullState, KIND_COUNT, MAX_WORKGROUPS, PHASE_EARLY, QUEUE_CELLS, QUEUE_CLUSTERS,
    QUEUE_MEMBERS, QUEUE_NODES, Queue, RUNG_COUNT, RasterWork, SPLIT_PASSES, TARGET_SHADOW,
};
use crate::stream::StreamBuffers;

/// Enough to wipe the visibility buffer quickly after a recovery, and few enough to cost nothing otherwise.
const WIPING_WORKGROUPS: u32 = 256;
/// For the programs that go on until their list is empty.
const LOOPING_WORKGROUPS: u32 = 2048;

/// The buffers of one frame's culling.
pub struct Culling {
    pub pyramid: Buffer,
    pub lists: DrawLists,
    candidates: Buffer,
    waiting_patches: Buffer,
    wanted: Buffer,
}

/// The programs that test an instance's boxes all bind this.
#[rustfmt::skip]
macro_rules! testing {
    ($program:ident { $($more:tt)* }, $culling:expr, $inputs:expr) => {{
        let Culling { pyramid, lists: DrawLists { setup, state, .. }, .. } = *$culling;
        let Inputs { views, scene, target, shadows: ShadowBuffers { page_rows, .. }, shaping: ShapeBuffers { deform_setup, .. }, .. } = *$inputs;
        let SceneBuffers { instances, materials, meshes, scene_kinds, deformations, moves: MoveBuffers { previous_instances, .. }, .. } = scene;
        $program {
            views, instances, previous_instances, materials, meshes, pyramid, page_rows, setup, state, deform_setup,
            target, scene_kinds, deformations, pose_indices: scene.poses.pose_indices, $($more)*
        }
    }};
}

/// Those that list what is drawn bind this too.
#[rustfmt::skip]
macro_rules! listing {
    ($program:ident { $($more:tt)* }, $culling:expr, $inputs:expr) => {{
        let (DrawLists { visible, bins, .. }, clusters) = ($culling.lists, $inputs.scene.stream.clusters);
        testing!($program { visible, bins, clusters, cluster_words: clusters, shapes: $inputs.shaping.shapes, $($more)* }, $culling, $inputs)
    }};
}

/// A priority for each group, which all of a frame's views raise.
pub fn wanted_groups(graph: &mut Graph, buffers: &mut PersistentBuffers, scene: &SceneBuffers) -> Result<Buffer> {
    let bytes = 4 * u64::from(scene.stream.group_count.max(1));
    buffers.cleared(graph, "wanted groups", bytes)
}

impl Culling {
    /// Empties the lists. With `afresh`, an earlier overflow no longer keeps this frame coarse.
    pub fn begin(
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        sizes: &ListSizes,
        paths: &Paths,
        [wanted, pyramid]: [Buffer; 2],
        afresh: bool,
    ) -> Result<Self> {
        let (setup, candidate_count) = sizes.setup(paths);
        let coarseness = buffers.get(graph, "coarsening", size_of::<Coarsening>() as u64)?;
        if afresh {
            graph.clear(coarseness, coarseness.size);
        }
        Ok(Self {
            wanted,
            pyramid,
            lists: DrawLists {
                state: buffers.upload(graph, "cull state", &[lists::empty_state()])?,
                visible: buffers.get(graph, "visible list", u64::from(sizes.visible()) * lists::ENTRY_BYTES)?,
                bins: buffers.get(graph, "raster bins", sizes.bin_bytes())?,
                work: buffers.get(graph, "raster work", size_of::<[RasterWork; KIND_COUNT as usize]>() as u64)?,
                setup: buffers.upload(graph, "cull setup", &[setup])?,
                coarseness,
            },
            waiting_patches: buffers.get(graph, "waiting patches", sizes.patch_bytes())?,
            candidates: buffers.get(graph, "candidate queues", u64::from(candidate_count) * lists::ENTRY_BYTES)?,
        })
    }

    fn queue(&self, queue: u32) -> Indirect {
        (self.lists.state, offset_of!(CullState, queues) + queue as usize * size_of::<Queue>())
    }

    /// One phase of the traversal. `occlusion` is one of the `OCCLUSION_` constants.
    #[rustfmt::skip]
    pub fn traverse(&self, graph: &mut Graph, inputs: &Inputs, phase: u32, occlusion: u32) -> Result<()> {
        let Self { pyramid, candidates, wanted, lists: DrawLists { setup, coarseness, state, .. }, .. } = *self;
        let Inputs { views, view_count, scene, target, shadows: ShadowBuffers { page_rows, .. }, .. } = *inputs;
        let SceneBuffers { scene_kinds, deformations, whole_clusters, levels, nodes, influences, poses: PoseBuffers { poses, pose_values, .. }, .. } = scene;
        let SceneBuffers { moves: MoveBuffers { previous_instances, .. }, cells: CellBuffers { cells, cell_members, .. }, .. } = scene;
        let StreamBuffers { page_table, group_table, .. } = scene.stream;

        inputs.pass(graph, [c"cull cells", c"shadow cull cells"], Account::Culling);
        let cell_count = scene.size.cells;
        let program = Cells {
            views, previous_instances, cells, pyramid, setup, state, coarseness, candidates,
            phase, occlusion, cell_count, view_count, target, page_rows, scene_kinds, deformations,
        };
        if phase == PHASE_EARLY {
            let groups = (cell_count * view_count).div_ceil(CULL_WORKGROUP_SIZE).min(MAX_WORKGROUPS);
            graph.dispatch(program, UVec2::new(groups, 1))?;
        } else {
            graph.dispatch_indirect(program, self.queue(QUEUE_CELLS + phase))?;
        }

        inputs.pass(graph, [c"cull instances", c"shadow cull instances"], Account::Culling);
        let program = listing!(Instances {
            cell_members, whole_clusters, levels, page_table, group_table, coarseness, candidates, wanted, poses, pose_values, influences, phase, occlusion,
        }, self, inputs);
        graph.dispatch_indirect(program, self.queue(QUEUE_MEMBERS + phase))?;
        if scene.size.hierarchy_depth == 0 {
            return Ok(());
        }

        inputs.pass(graph, [c"cull nodes", c"shadow cull nodes"], Account::Culling);
        for depth in 0..scene.size.hierarchy_depth {
            let program = testing!(Nodes {
                nodes, page_table, group_table, coarseness, candidates, wanted, poses, pose_values, influences, phase, occlusion, depth,
            }, self, inputs);
            graph.dispatch_indirect(program, self.queue(QUEUE_NODES + 2 * depth + phase))?;
        }

        inputs.pass(graph, [c"cull clusters", c"shadow cull clusters"], Account::Culling);
        let program = listing!(Clusters { group_table, coarseness, candidates, wanted, poses, pose_values, influences, phase, occlusion }, self, inputs);
        graph.dispatch_indirect(program, self.queue(QUEUE_CLUSTERS + phase))
    }

    /// If a list has overflowed, traverses again at ever larger errors until everything fits.
    #[rustfmt::skip]
    pub fn recover(&self, graph: &mut Graph, inputs: &Inputs) -> Result<()> {
        let Self { wanted, lists: DrawLists { coarseness, state, .. }, .. } = *self;
        let SceneBuffers { whole_clusters, levels, nodes, influences, poses: PoseBuffers { poses, pose_values, .. }, size, stream, .. } = inputs.scene;
        let StreamBuffers { page_table, group_table, .. } = stream;

        inputs.pass(graph, [c"recover from overflow", c"shadow commands"], Account::Culling);
        for rung in 1..RUNG_COUNT {
            let program = listing!(Recover {
                whole_clusters, levels, nodes, page_table, group_table, coarseness, wanted, poses, pose_values, influences, rung,
                instance_count: size.instances,
            }, self, inputs);
            let command = offset_of!(CullState, recovery_groups) + rung as usize * size_of::<UVec3>();
            graph.dispatch_indirect(program, (state, command))?;
        }
        Ok(())
    }

    /// Splits the triangles of the displaced clusters that have been posed, and culls their parts. `batch` is a phase, or
    /// `ANY_RECOVERY`.
    #[rustfmt::skip]
    pub fn split(&self, graph: &mut Graph, inputs: &Inputs, batch: u32, occlusion: u32) -> Result<()> {
        let Self { waiting_patches, lists: DrawLists { coarseness, visible: listed, .. }, .. } = *self;
        inputs.pass(graph, [c"split", c"shadow split"], Account::Culling);
        let program = listing!(Seed { waiting_patches, coarseness, listed, batch, occlusion, pass: 0 }, self, inputs);
        self.lists.dispatch_batch(graph, program, batch, LOOPING_WORKGROUPS)?;
        (0..SPLIT_PASSES).try_for_each(|pass| {
            let program = listing!(Split { waiting_patches, coarseness, listed, batch, occlusion, pass }, self, inputs);
            self.lists.dispatch_batch(graph, program, batch, LOOPING_WORKGROUPS)
        })
    }

    /// Culls the shapes that have been made, and bins the rest.
    #[rustfmt::skip]
    pub fn admit(&self, graph: &mut Graph, inputs: &Inputs, batch: u32, occlusion: u32) -> Result<()> {
        inputs.pass(graph, [c"cull shapes", c"shadow cull shapes"], Account::Culling);
        let program = listing!(Admit { listed: self.lists.visible, batch, occlusion }, self, inputs);
        self.lists.dispatch_batch(graph, program, batch, LOOPING_WORKGROUPS)
    }

    /// Turns what a phase, or the recovery, has listed into the rasterisers' commands.
    #[rustfmt::skip]
    pub fn conclude(&self, graph: &mut Graph, inputs: &Inputs, phase: u32) -> Result<()> {
        let DrawLists { setup, coarseness, work, state, .. } = self.lists;
        let Inputs { visibility, overdraw, count_overdraw, pixel_count, .. } = *inputs;
        inputs.pass(graph, [c"write raster commands", c"shadow commands"], Account::Culling);
        let program = Conclude {
            state, coarseness, work, visibility, overdraw, count_overdraw, phase, pixel_count, setup,
            is_only_phase: (inputs.target == TARGET_SHADOW).into(),
        };
        graph.dispatch(program, UVec2::new(if phase == PHASE_EARLY { 1 } else { WIPING_WORKGROUPS }, 1))
    }

    /// Readies the rasterisers to draw all that has been drawn once more, as the view in `inputs` sees it.
    #[rustfmt::skip]
    pub fn replay(&self, graph: &mut Graph, buffers: &mut PersistentBuffers, inputs: &Inputs) -> Result<()> {
        let DrawLists { setup, visible, bins, state: frozen, .. } = self.lists;
        let Inputs { views, target, scene, shaping: ShapeBuffers { shapes, .. }, .. } = *inputs;
        let SceneBuffers { instances, materials, meshes, scene_kinds, deformations, stream: StreamBuffers { clusters, .. }, .. } = scene;
        let state = buffers.upload(graph, "replay state", &[lists::empty_state()])?;
        let program = Replay {
            views, instances, materials, meshes, clusters, shapes, setup, state, frozen, visible, bins, target, scene_kinds, deformations,
            listed: visible, cluster_words: clusters, pose_indices: scene.poses.pose_indices,
        };
        graph.dispatch(program, UVec2::new(LOOPING_WORKGROUPS, 1))?;
        Self { lists: DrawLists { state, ..self.lists }, ..*self }.conclude(graph, inputs, PHASE_EARLY)
    }

    /// Lists for the streamer the groups that the traversals wanted.
    pub fn report(&self, graph: &mut Graph, inputs: &Inputs) -> Result<()> {
        let Self { wanted, lists: DrawLists { state, .. }, .. } = *self;
        let StreamBuffers { reports, group_count, .. } = inputs.scene.stream;
        graph.dispatch_over(Report { wanted, state, reports, group_count }, UVec2::new(group_count, 1))?;
        graph.hand_to_host(reports);
        Ok(())
    }
}
