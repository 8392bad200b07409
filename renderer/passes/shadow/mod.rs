//! Virtual shadow maps: which pages a frame needs, which of those it has to draw, and the sun's mask.
//!
//! The pages themselves are drawn by the same culling and rasterisers as the picture, with a view for each map.

mod cache;

use std::mem::offset_of;

use glam::UVec2;

pub use self::cache::{CacheState, OpenCache, PAGE_BYTES, ShadowCache};
use super::{Inputs, LayerBuffers, ShadowBuffers, ShapeBuffers, SurfaceBuffers};
use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::scene::{CellBuffers, ChangeBuffers, MoveBuffers, PoseBuffers, SceneBuffers, ShadowMaps};
use crate::shaders::shadow::{Allocate, Clear, Conclude, Invalidate, Keep, List, MakeViews, Mark, Stir, SunMask};
use crate::shaders::{
    CullState, MAX_WORKGROUPS, MOST_SHADOW_VIEWS, ROW_WORDS, SHADOW_AGES, SHADOW_STEPS, TARGET_SHADOW,
    TRAIT_TRANSLUCENT, View,
};

/// So many threads share the maps in which one instance makes pages stale.
const MAP_SLICES: u32 = 16;
/// For each map. Its shader loops over the rest.
const LISTING_WORKGROUPS: u32 = 64;
const CONCLUDING_WORKGROUPS: u32 = 64;

/// One frame's shadows.
pub struct Shadows {
    pub cache: OpenCache,
    pub buffers: ShadowBuffers,
    views: Buffer,
    wanted_list: Buffer,
    spare_list: Buffer,
    drawn_list: Buffer,
    face_count: u32,
    map_count: u32,
}

impl Shadows {
    pub fn begin(
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        cache: OpenCache,
        maps: &ShadowMaps,
    ) -> Result<Self> {
        let list_bytes = 4 * u64::from(cache.state.pool_pages);
        Ok(Self {
            cache,
            buffers: ShadowBuffers {
                shadow_faces: buffers.upload(graph, "shadow faces", &maps.faces)?,
                shadow_maps: buffers.upload(graph, "shadow maps", &maps.maps)?,
                shadow_table: buffers.cleared(graph, "shadow page table", 4 * u64::from(maps.entry_count))?,
                shadow_pool: cache.shadow_pool,
                page_rows: buffers.cleared(graph, "shadow page rows", u64::from(4 * ROW_WORDS * maps.row_count))?,
            },
            views: buffers.get(graph, "shadow views", size_of::<[View; MOST_SHADOW_VIEWS as usize]>() as u64)?,
            wanted_list: buffers.get(graph, "wanted shadow pages", u64::from(SHADOW_STEPS) * list_bytes)?,
            spare_list: buffers.get(graph, "spare shadow pages", u64::from(SHADOW_AGES) * list_bytes)?,
            drawn_list: buffers.get(graph, "drawn shadow pages", 2 * list_bytes)?,
            face_count: maps.faces.len() as u32,
            map_count: maps.maps.len() as u32,
        })
    }

    /// Finds the pages that the picture's surfaces need. `state` is the shadows' own.
    #[rustfmt::skip]
    pub fn find_pages(&self, graph: &mut Graph, inputs: &Inputs, state: Buffer) -> Result<()> {
        let Self { buffers: ShadowBuffers { shadow_faces, shadow_maps, shadow_table, .. }, wanted_list, .. } = *self;
        let Inputs { views: drawn_view, shading_setup, visibility, layers: LayerBuffers { has_layers, layer_heads, layers, .. }, .. } = *inputs;

        graph.pass(c"shadow marking", Account::Shadows);
        let SurfaceBuffers { has_relief, reliefs, .. } = inputs.surfaces;
        let program = Mark { has_relief, reliefs, drawn_view, shading_setup, visibility, has_layers, layer_heads, layers, shadow_faces, shadow_maps, shadow_table };
        graph.dispatch_over(program, inputs.size)?;

        graph.pass(c"shadow pages", Account::Shadows);
        let program = List { shadow_faces, shadow_maps, shadow_table, state, wanted_list, pool_pages: self.cache.state.pool_pages };
        graph.dispatch(program, UVec2::new(LISTING_WORKGROUPS, self.map_count))
    }

    /// Finds the cached pages that are no longer right. Since they were last checked, the camera has gone so far.
    #[rustfmt::skip]
    pub fn find_stale(&self, graph: &mut Graph, inputs: &Inputs, has_time_passed: bool, travel: f32) -> Result<()> {
        let Self { buffers: ShadowBuffers { shadow_faces, shadow_maps, page_rows, .. }, face_count, .. } = *self;
        let Inputs { views: drawn_view, shaping: ShapeBuffers { deform_setup, .. }, scene, .. } = *inputs;
        let SceneBuffers { instances, meshes, materials, deformations, leeway, cells: CellBuffers { cells, cell_members, .. }, .. } = scene;
        let MoveBuffers { moves, move_count, previous_instances, .. } = scene.moves;
        let ChangeBuffers { changed_instances, changed_boxes, change_count, .. } = scene.changes;
        let PoseBuffers { pose_indices, poses, reposed, reposed_count, .. } = scene.poses;
        if self.cache.state.frame == 0 {
            return Ok(());
        }
        let count = 2 * move_count + change_count + reposed_count;
        if count > 0 {
            let program = Invalidate {
                drawn_view, instances, meshes, materials, moves, previous_instances, changed_instances, changed_boxes, pose_indices, poses, reposed,
                shadow_faces, shadow_maps, page_rows, move_count, change_count, reposed_count, face_count, deformations,
            };
            graph.dispatch_over(program, UVec2::new(count.min(1 << 20), if count < 1 << 14 { MAP_SLICES } else { 1 }))?;
        }
        let farthest = f32::max(if has_time_passed { leeway.timed_end } else { 0.0 }, if travel > 0.0 { leeway.eye_end } else { 0.0 });
        if farthest == 0.0 {
            return Ok(());
        }
        let program = Stir {
            drawn_view, deform_setup, instances, meshes, materials, pose_indices, poses, cells, cell_members, shadow_faces, shadow_maps, page_rows,
            face_count, deformations, travel, farthest, cell_count: scene.size.cells, has_time_passed: has_time_passed.into(),
        };
        graph.dispatch(program, UVec2::new(scene.size.cells.min(MAX_WORKGROUPS / MAP_SLICES), MAP_SLICES))
    }

    /// Gives the pages that are not cached their places, empties those, and makes the views that draw them.
    #[rustfmt::skip]
    pub fn allocate(&self, graph: &mut Graph, state: Buffer, error: f32, only_instance: u32) -> Result<()> {
        let Self { views, wanted_list, spare_list, drawn_list, map_count, .. } = *self;
        let ShadowBuffers { shadow_faces, shadow_maps, shadow_table, shadow_pool, page_rows } = self.buffers;
        let OpenCache { shadow_pages, last_step, is_refined, state: CacheState { pool_pages, frame, .. }, .. } = self.cache;
        let (places, is_refined) = (UVec2::new(pool_pages, 1), is_refined.into());

        let program = Keep { shadow_maps, shadow_table, shadow_pages, page_rows, state, spare_list, last_step, pool_pages, map_count, frame, is_refined };
        graph.dispatch_over(program, places)?;
        let program = Allocate { shadow_maps, shadow_table, shadow_pages, page_rows, state, spare_list, wanted_list, drawn_list, pool_pages, frame };
        graph.dispatch_over(program, places)?;
        let program = MakeViews { shadow_faces, shadow_maps, page_rows, state, views, last_step, map_count, error, only_instance };
        graph.dispatch(program, UVec2::ONE)?;
        graph.pass(c"shadow clearing", Account::Shadows);
        let program = Clear { shadow_maps, shadow_table, shadow_pages, shadow_pool, page_rows, state, drawn_list };
        graph.dispatch_indirect(program, (state, offset_of!(CullState, pages.drawn_groups)))
    }

    /// What culling and the rasterisers take to draw those pages.
    pub fn drawing_inputs(&self, inputs: &Inputs, shaping: ShapeBuffers) -> Inputs {
        let view_count = self.map_count.min(MOST_SHADOW_VIEWS);
        Inputs {
            target: TARGET_SHADOW,
            views: self.views,
            view_count,
            wanted_pages: self.cache.kept_pages,
            visibility: inputs.spare,
            count_overdraw: false,
            shadows: self.buffers,
            shaping,
            ..*inputs
        }
    }

    /// `wanted` are the frame's requests for groups.
    #[rustfmt::skip]
    pub fn conclude(&self, graph: &mut Graph, inputs: &Inputs, [state, wanted]: [Buffer; 2], lists_may_grow: bool) -> Result<()> {
        let Self { drawn_list, buffers: ShadowBuffers { shadow_maps, page_rows, .. }, .. } = *self;
        let OpenCache { shadow_pages, kept_groups, kept_pages, state: CacheState { group_count, page_bytes, .. }, .. } = self.cache;
        graph.pass(c"shadow pages", Account::Shadows);
        let program = Conclude {
            shadow_maps, shadow_pages, page_rows, state, drawn_list, kept_groups, kept_pages, wanted, group_count,
            wanted_pages: inputs.wanted_pages, page_words: (page_bytes / 4) as u32, lists_may_grow: lists_may_grow.into(),
        };
        graph.dispatch(program, UVec2::new(CONCLUDING_WORKGROUPS, 1))
    }

    /// The first face must be the sun's.
    #[rustfmt::skip]
    pub fn make_sun_mask(&self, graph: &mut Graph, inputs: &Inputs, visible: Buffer) -> Result<()> {
        let ShadowBuffers { shadow_faces, shadow_maps, shadow_table, shadow_pool, .. } = self.buffers;
        let Inputs { views: drawn_view, shading_setup, visibility, sun_mask, scene: SceneBuffers { instances, materials, stream, scene_traits, .. }, .. } = *inputs;
        graph.pass(c"sun mask", Account::Shadows);
        let SurfaceBuffers { has_relief, reliefs, .. } = inputs.surfaces;
        let program = SunMask {
            drawn_view, shading_setup, visibility, shadow_faces, shadow_maps, shadow_table, shadow_pool, sun_mask, visible, instances, materials,
            has_relief, reliefs, clusters: stream.clusters, cluster_words: stream.clusters, scene_traits: scene_traits & TRAIT_TRANSLUCENT,
            shapes: inputs.shaping.shapes, deformations: inputs.scene.deformations,
        };
        graph.dispatch_over(program, inputs.size)
    }
}
