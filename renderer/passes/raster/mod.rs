//! The rasterisers. They draw into the visibility buffer, into its layers, or into shadow pages.

use std::mem::offset_of;

use glam::IVec2;

use super::{DrawLists, Inputs, LayerBuffers, Paths, ShadowBuffers};
use crate::Result;
use crate::graph::{self, Account, Graph};
use crate::scene::SceneBuffers;
use crate::shaders::raster::{Indirect, Marks, Mesh, Small, Tiled};
use crate::shaders::{
    GUARD_BAND, KIND_BLENDED, KIND_MARKS, KIND_MASKED, KIND_OPAQUE, RasterWork, TARGET_LAYERS, TARGET_VISIBILITY,
};
use crate::stream::{StreamBuffers, TextureBuffers};

/// Draws the clusters that culling has just put into the bins, but for the blended.
pub fn rasterize(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, paths: &Paths) -> Result<()> {
    // The opaque go first, which spares the alpha test all that they hide.
    draw_triangles(graph, inputs, lists, paths, KIND_OPAQUE)?;
    if inputs.scene.has_kind(KIND_MASKED) {
        draw_triangles(graph, inputs, lists, paths, KIND_MASKED)?;
    }
    if inputs.scene.has_kind(KIND_MARKS) && inputs.target == TARGET_VISIBILITY {
        draw_marks(graph, inputs, lists)?;
    }
    Ok(())
}

/// Adds a layer wherever a blended triangle lies before what the visibility buffer has.
pub fn rasterize_layers(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, paths: &Paths) -> Result<()> {
    draw_triangles(graph, &Inputs { target: TARGET_LAYERS, ..*inputs }, lists, paths, KIND_BLENDED)
}

fn command(lists: &DrawLists, kind: u32, offset: usize) -> graph::Indirect {
    (lists.work, kind as usize * size_of::<RasterWork>() + offset)
}

#[rustfmt::skip]
fn draw_triangles(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, paths: &Paths, kind: u32) -> Result<()> {
    let Inputs { views, visibility, overdraw, count_overdraw, size, scene, target, texture_settings, wanted_pages, .. } = *inputs;
    let SceneBuffers { instances, materials, maps, stream: StreamBuffers { clusters, .. }, .. } = scene;
    let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = scene.textures;
    let ShadowBuffers { shadow_table, shadow_pool, page_rows, .. } = inputs.shadows;
    let LayerBuffers { layer_heads, layers, layer_capacity, .. } = inputs.layers;
    let (DrawLists { visible, bins, work, state, .. }, shapes, deformations) = (*lists, inputs.shaping.shapes, scene.deformations);
    let (cluster_words, scene_traits) = (clusters, if kind == KIND_OPAQUE { 0 } else { scene.scene_traits });

    let (SceneBuffers { shader_values, meshes, .. }, drawn_view) = (scene, inputs.drawn_view);
    let user_code = if kind == KIND_OPAQUE { 0 } else { scene.needs.opacity_code };

    macro_rules! program {
        ($program:ident { $($more:tt)* }) => {
            $program {
                views, instances, materials, clusters, cluster_words, work, bins, visible, visibility, overdraw, count_overdraw,
                target, kind, scene_traits, maps, tiles, tile_levels, directory, leaves, texture_settings, wanted_pages,
                bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, shapes, deformations,
                user_code, shader_values, meshes, drawn_view, $($more)*
            }
        };
    }
    let [small_names, tiled_names] = match kind {
        KIND_OPAQUE => [[c"raster small", c"shadow raster small"], [c"raster tiled", c"shadow raster tiled"]],
        KIND_MASKED => [[c"raster masked", c"shadow raster masked"]; 2],
        _ => [[c"raster blended"; 2]; 2],
    };
    let has_hardware = paths.hardware_from.is_finite() && (kind == KIND_OPAQUE || (kind == KIND_MASKED && paths.hardware_clips));

    if paths.tiled_from > 0.0 && !(has_hardware && paths.hardware_from == 0.0) {
        inputs.pass(graph, small_names, Account::RasterCompute);
        let program = program!(Small { shadow_table, shadow_pool, page_rows, state, layer_heads, layers, layer_capacity });
        graph.dispatch_indirect(program, command(lists, kind, offset_of!(RasterWork, small_groups)))?;
    }

    // Also when a hardware path is forced, this takes what is more than one draw can hold.
    inputs.pass(graph, tiled_names, Account::RasterCompute);
    let program = program!(Tiled { shadow_table, shadow_pool, page_rows, state, layer_heads, layers, layer_capacity });
    graph.dispatch_indirect(program, command(lists, kind, offset_of!(RasterWork, tiled_groups)))?;
    if !has_hardware {
        return Ok(());
    }

    let (guard_band, width) = (IVec2::splat(GUARD_BAND as i32), size.x as i32);
    let viewport = [size.as_ivec2() / 2 - guard_band, 2 * guard_band];
    let hardware_clips = paths.hardware_clips;
    if paths.mesh_shaders {
        graph.pass(c"raster mesh", Account::RasterHardware);
        let groups = command(lists, kind, offset_of!(RasterWork, mesh_groups));
        graph.draw_indirect(program!(Mesh { width, hardware_clips }), groups, size, viewport)
    } else {
        graph.pass(c"raster indirect", Account::RasterHardware);
        let draw = command(lists, kind, offset_of!(RasterWork, draw));
        graph.draw_indirect(program!(Indirect { width, hardware_clips }), draw, size, viewport)
    }
}

#[rustfmt::skip]
fn draw_marks(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists) -> Result<()> {
    let Inputs { views, visibility, overdraw, count_overdraw, target, scene: SceneBuffers { instances, stream, .. }, .. } = *inputs;
    let (DrawLists { visible, bins, work, .. }, [point_size, line_width]) = (*lists, inputs.mark_sizes.to_array());
    graph.pass(c"raster points and lines", Account::RasterCompute);
    let program = Marks {
        views, instances, work, bins, visible, visibility, overdraw, count_overdraw, target, point_size, line_width, materials: inputs.scene.materials,
        kind: KIND_MARKS, clusters: stream.clusters, cluster_words: stream.clusters, shapes: inputs.shaping.shapes, deformations: inputs.scene.deformations,
    };
    graph.dispatch_indirect(program, command(lists, KIND_MARKS, offset_of!(RasterWork, small_groups)))
}
