//! The four rasterisers, which all write the one visibility buffer.

use std::mem::offset_of;

use glam::IVec2;

use super::{DrawLists, Inputs, Paths};
use crate::Result;
use crate::graph::{Account, Graph};
use crate::scene::SceneBuffers;
use crate::shaders::raster::{Indirect, Mesh, Small, Tiled};
use crate::shaders::{GUARD_BAND, RasterWork};
use crate::stream::StreamBuffers;

/// Draws the clusters that culling has just put into the bins.
#[rustfmt::skip]
pub fn rasterize(graph: &mut Graph, inputs: &Inputs, lists: &DrawLists, paths: &Paths) -> Result<()> {
    let Inputs { views, visibility, overdraw, count_overdraw, size, scene, .. } = *inputs;
    let SceneBuffers { instances, materials, stream: StreamBuffers { clusters, .. }, .. } = scene;
    let DrawLists { visible, bins, work } = *lists;
    let cluster_words = clusters;

    if paths.tiled_from.min(paths.hardware_from) > 0.0 {
        graph.pass(c"raster small", Account::RasterCompute);
        let program = Small {
            views, instances, materials, clusters, cluster_words, work, bins, visible, visibility, overdraw, count_overdraw,
        };
        graph.dispatch_indirect(program, (work, offset_of!(RasterWork, small_groups)))?;
    }

    // Also when a hardware path is forced, this takes what is more than one draw can hold.
    graph.pass(c"raster tiled", Account::RasterCompute);
    let program = Tiled {
        views, instances, materials, clusters, cluster_words, work, bins, visible, visibility, overdraw, count_overdraw,
    };
    graph.dispatch_indirect(program, (work, offset_of!(RasterWork, tiled_groups)))?;
    if paths.hardware_from.is_infinite() {
        return Ok(());
    }

    let (guard_band, width) = (IVec2::splat(GUARD_BAND as i32), size.x as i32);
    let viewport = [size.as_ivec2() / 2 - guard_band, 2 * guard_band];
    let hardware_clips = paths.hardware_clips;
    if paths.mesh_shaders {
        graph.pass(c"raster mesh", Account::RasterHardware);
        let program = Mesh {
            views, instances, materials, clusters, cluster_words, work, bins, visible, visibility, overdraw, count_overdraw,
            width, hardware_clips,
        };
        graph.draw_indirect(program, (work, offset_of!(RasterWork, mesh_groups)), size, viewport)
    } else {
        graph.pass(c"raster indirect", Account::RasterHardware);
        let program = Indirect {
            views, instances, materials, clusters, cluster_words, work, bins, visible, visibility, overdraw, count_overdraw,
            width, hardware_clips,
        };
        graph.draw_indirect(program, (work, offset_of!(RasterWork, draw)), size, viewport)
    }
}
