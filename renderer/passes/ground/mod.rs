//! Draws the pages of runtime textures, and finds the surfaces of landscapes' pixels.

use std::ffi::CStr;

use glam::UVec2;

use super::{Inputs, SurfaceBins, SurfaceBuffers};
use crate::Result;
use crate::gpu::{Buffer, ImageCopies};
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::scene::{GroundBuffers, SceneBuffers};
use crate::shaders::ground::{Cached, Direct, DrawPages, Means};
use crate::shaders::{BIN_GENTLE, BIN_STEEP, PAGE_PART, TextureSetup, VariantBin};
use crate::stream::{PageDrawing, TextureBuffers};

pub const DRAWING_PASS: &CStr = c"draw runtime pages";

/// The programs that work the ground out bind this.
#[rustfmt::skip]
macro_rules! working_out {
    ($program:ident { $($more:tt)* }, $scene:expr) => {{
        let SceneBuffers { instances, meshes, materials, maps, recipes, needs, textures, ground, .. } = $scene;
        let GroundBuffers { landscapes, layer_means, imprints, imprint_tree, imprint_nodes, imprint_triangles, has_imprints, .. } = ground;
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = textures;
        $program {
            instances, meshes, materials, maps, recipes, landscapes, layer_means, imprints, imprint_tree, imprint_nodes, imprint_triangles, has_imprints,
            tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool,
            techniques: needs.ground.techniques, scene_traits: needs.ground.traits, $($more)*
        }
    }};
}

/// Both programs that go through pixels bind this.
#[rustfmt::skip]
macro_rules! for_pixels {
    ($make:ident!($program:ident { $($more:tt)* }), $inputs:expr, $bins:expr, $visible:expr) => {{
        let Inputs { views: drawn_view, shading_setup, visibility, texture_settings, wanted_pages, scene, surfaces, .. } = *$inputs;
        let SurfaceBuffers { composing, dithers_mips, composed, composed_more, .. } = surfaces;
        let SurfaceBins { variant_bins, binned_tiles, ground_bits, tile_count } = $bins;
        $make!($program {
            drawn_view, shading_setup, visibility, texture_settings, wanted_pages, composing, dithers_mips, composed, composed_more,
            variant_bins, binned_tiles, ground_bits, tile_count, visible: $visible, only_landscape: scene.ground.only_landscape,
            clusters: scene.stream.clusters, cluster_words: scene.stream.clusters, shapes: $inputs.shaping.shapes, deformations: scene.deformations, $($more)*
        }, scene)
    }};
}

/// The one that reads the cache binds this.
#[rustfmt::skip]
macro_rules! reading {
    ($program:ident { $($more:tt)* }, $scene:expr) => {{
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = $scene.textures;
        $program {
            instances: $scene.instances, materials: $scene.materials, scene_traits: 0,
            tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, $($more)*
        }
    }};
}

/// Comes before all that works the ground out.
#[rustfmt::skip]
pub fn find_means(graph: &mut Graph, buffers: &mut PersistentBuffers, scene: &SceneBuffers) -> Result<()> {
    let SceneBuffers { materials, maps, recipes, needs, textures, ground: GroundBuffers { landscapes, layer_means, .. }, .. } = *scene;
    let TextureBuffers { tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, setup, .. } = textures;
    let texture_settings = buffers.upload(graph, "layer mean setup", &[setup])?;
    graph.pass(c"layer means", Account::Shading);
    let program = Means {
        materials, maps, recipes, landscapes, layer_means, texture_settings, tile_levels, directory, leaves,
        bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool,
        techniques: needs.ground.techniques, scene_traits: needs.ground.traits, dithers_mips: false, deformations: 0,
    };
    graph.dispatch(program, UVec2::new(setup.runtime_count, 1))
}

/// Comes before all that reads a runtime texture, since the page table has these pages already.
#[rustfmt::skip]
pub fn draw_pages(graph: &mut Graph, buffers: &mut PersistentBuffers, scene: &SceneBuffers, drawing: PageDrawing, wanted_pages: Buffer) -> Result<()> {
    graph.pass(DRAWING_PASS, Account::Shading);
    let (jobs, misses, frame) = (buffers.upload(graph, "runtime page jobs", &drawing.jobs)?, drawing.misses, drawing.frame);
    let texture_settings = buffers.upload(graph, "runtime page setup", &[TextureSetup { mip_bias: 0.0, ..scene.textures.setup }])?;
    // It would be made anew again and again if it followed each frame's pages.
    let encoded = buffers.get(graph, "encoded runtime pages", drawing.bytes.max(4 << 20))?;
    for batch in drawing.batches {
        let program = working_out!(DrawPages {
            jobs, encoded, misses, frame, texture_settings, wanted_pages, place: batch.place, first_job: batch.jobs.start,
            dithers_mips: true, deformations: 0,
        }, *scene);
        graph.dispatch(program, UVec2::new((batch.extent / PAGE_PART).element_product(), batch.jobs.len() as u32))?;
        let mut copies = Vec::new();
        batch.copies.into_iter().for_each(|(offset, pool, corner)| ImageCopies::add(&mut copies, (encoded, offset), pool, 0, corner, batch.extent));
        copies.iter().for_each(|copies| graph.copy_to_image(copies));
    }
    graph.hand_to_host(misses);
    Ok(())
}

/// Gentle triangles read the cache if `is_cached`, and steep ones never do.
#[rustfmt::skip]
pub fn find_ground(graph: &mut Graph, inputs: &Inputs, bins: SurfaceBins, visible: Buffer, is_cached: bool) -> Result<()> {
    for bin in [BIN_GENTLE, BIN_STEEP].into_iter().filter(|_| inputs.scene.ground.has_landscapes) {
        let command = (bins.variant_bins, bin as usize * size_of::<VariantBin>());
        if is_cached && bin == BIN_GENTLE {
            graph.pass(c"cached ground", Account::Shading);
            graph.dispatch_indirect(for_pixels!(reading!(Cached { bin }), inputs, bins, visible), command)?;
        } else {
            graph.pass(c"uncached ground", Account::Shading);
            graph.dispatch_indirect(for_pixels!(working_out!(Direct { bin }), inputs, bins, visible), command)?;
        }
    }
    Ok(())
}
