//! Works out the surfaces of composed materials, and finds the decals that reach each tile.

use ash::vk::Format;
use glam::UVec2;

use super::{Inputs, SurfaceBins, SurfaceBuffers};
use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Account, Canvas, Graph, PersistentBuffers, tiles_over};
use crate::scene::{DecalBuffers, GroundBuffers, PaintBuffers, SceneBuffers, Variant};
use crate::shaders::compose::{BinDecals, Classify, Compose, ListDecals};
use crate::shaders::{
    Composing, DECAL_TILE_HEIGHT, DECAL_TILE_WIDTH, DECALS_IN_A_WORD, PlacedDecal, SHADING_TILE_HEIGHT,
    SHADING_TILE_WIDTH, SURFACE_BINS, TECHNIQUE_PARALLAX, TRAIT_MARKS, VariantBin,
};
use crate::stream::TextureBuffers;

/// The images that hold a view's composed surfaces. Without any, they have one pixel.
#[derive(Default)]
pub struct SurfaceImages([Canvas; 2]);

impl SurfaceImages {
    /// Makes room for what this frame needs, and clears it. `size` is that of the view, and `pixel_count` as in [`Inputs`].
    pub fn begin(
        &mut self,
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        scene: &SceneBuffers,
        (size, pixel_count): (UVec2, u32),
        (composing, dithers_mips): (Composing, bool),
    ) -> Result<SurfaceBuffers> {
        let (techniques, decal_count) = (scene.needs.composed.techniques, u64::from(scene.decals.living));
        let (has_composed, has_relief) = (techniques != 0, techniques & TECHNIQUE_PARALLAX != 0);
        let ([most, more], kept) = (&mut self.0, if has_composed { size } else { UVec2::ONE });
        let tiles =
            |is_used: bool, tile: [u32; 2]| u64::from(is_used) * u64::from(tiles_over(size, tile).element_product());
        let bit_words = u64::from(SHADING_TILE_HEIGHT) * tiles(has_composed, [SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT]);
        let decal_runs = decal_count.div_ceil(DECALS_IN_A_WORD.into());
        let decal_words = (1 + decal_runs.div_ceil(32) + decal_runs)
            * tiles(scene.needs.has_decals, [DECAL_TILE_WIDTH, DECAL_TILE_HEIGHT]);
        let mut cleared = |name: &'static str, bytes: u64| match bytes {
            0 => buffers.get(graph, name, 0),
            _ => buffers.cleared(graph, name, bytes),
        };
        Ok(SurfaceBuffers {
            has_composed,
            has_relief,
            has_decals: scene.needs.has_decals,
            composing,
            dithers_mips,
            reliefs: cleared("reliefs", u64::from(has_relief) * 8 * u64::from(pixel_count))?,
            decal_tiles: cleared("decal tiles", 4 * decal_words)?,
            decals: buffers.get(graph, "placed decals", decal_count * size_of::<PlacedDecal>() as u64)?,
            composed_bits: buffers.get(graph, "composed pixels", 4 * bit_words)?,
            composed: most.begin(graph, "composed surfaces", kept, &Format::R32G32B32A32_UINT)?,
            composed_more: more.begin(graph, "composed gloss and glow", kept, &Format::R32G32_UINT)?,
        })
    }
}

#[rustfmt::skip]
pub fn bin_decals(graph: &mut Graph, inputs: &Inputs) -> Result<()> {
    let Inputs { views: drawn_view, shading_setup, surfaces: SurfaceBuffers { decals, decal_tiles, .. }, scene, .. } = *inputs;
    let SceneBuffers { materials, decals: DecalBuffers { decal_records, decal_order, living }, .. } = scene;
    if living == 0 {
        return Ok(());
    }
    graph.pass(c"bin decals", Account::Shading);
    graph.dispatch(BinDecals { drawn_view, shading_setup, materials, decal_records, decal_order, decals, decal_tiles }, UVec2::new(living, 1))?;
    graph.dispatch_over(ListDecals { drawn_view, shading_setup, decal_tiles }, tiles_over(inputs.size, [DECAL_TILE_WIDTH, DECAL_TILE_HEIGHT]))
}

/// Sorts the tiles by the variants and the landscapes that they show.
#[rustfmt::skip]
pub fn classify(graph: &mut Graph, buffers: &mut PersistentBuffers, inputs: &Inputs, visible: Buffer) -> Result<SurfaceBins> {
    let Inputs { views: drawn_view, visibility, scene, surfaces: SurfaceBuffers { composed_bits, .. }, .. } = *inputs;
    let SceneBuffers { instances, materials, deformations, ground: GroundBuffers { has_landscapes, .. }, .. } = scene;
    let (clusters, cluster_words, shapes) = (scene.stream.clusters, scene.stream.clusters, inputs.shaping.shapes);
    graph.pass(c"classify materials", Account::Shading);
    let grid = tiles_over(inputs.size, [SHADING_TILE_WIDTH, SHADING_TILE_HEIGHT]);
    let tile_count = grid.element_product();
    let variant_bins = buffers.cleared(graph, "variant bins", size_of::<[VariantBin; SURFACE_BINS as usize]>() as u64)?;
    let binned_tiles = buffers.get(graph, "binned tiles", 4 * u64::from(SURFACE_BINS * tile_count))?;
    let ground_bits = buffers.get(graph, "ground pixels", u64::from(has_landscapes) * 8 * u64::from(SHADING_TILE_HEIGHT * tile_count))?;
    let program = Classify {
        drawn_view, instances, materials, clusters, cluster_words, shapes, deformations, visible, visibility, composed_bits, binned_tiles,
        variant_bins, ground_bits, has_landscapes, scene_traits: scene.scene_traits & TRAIT_MARKS,
    };
    graph.dispatch(program, grid)?;
    Ok(SurfaceBins { variant_bins, binned_tiles, ground_bits, tile_count })
}

/// Runs each variant over its own tiles.
#[rustfmt::skip]
pub fn compose(graph: &mut Graph, inputs: &Inputs, sorted: SurfaceBins, visible: Buffer) -> Result<()> {
    let Inputs { views: drawn_view, shading_setup, visibility, texture_settings, wanted_pages, scene, surfaces, .. } = *inputs;
    let SurfaceBuffers { composing, dithers_mips, composed_bits, composed, composed_more, reliefs: new_reliefs, .. } = surfaces;
    let SceneBuffers { instances, meshes, materials, maps, recipes, paint: PaintBuffers { paints, paint_cells, .. }, .. } = scene;
    let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = scene.textures;
    let (clusters, cluster_words, shapes, deformations) = (scene.stream.clusters, scene.stream.clusters, inputs.shaping.shapes, scene.deformations);
    let SurfaceBins { variant_bins: bins, binned_tiles, tile_count, .. } = sorted;
    graph.pass(c"compose materials", Account::Shading);
    for (bin, Variant { traits, techniques, user_code }) in scene.needs.variants.into_iter().enumerate().filter(|(_, it)| it.techniques != 0) {
        let program = Compose {
            drawn_view, shading_setup, instances, meshes, materials, maps, recipes, paints, paint_cells, clusters, cluster_words, visible,
            visibility, tiles, tile_levels, directory, leaves, texture_settings, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool,
            wanted_pages, composed_bits, variant_bins: bins, binned_tiles, new_reliefs, composed, composed_more, composing, tile_count, techniques,
            user_code, shader_values: scene.shader_values, shapes, deformations, dithers_mips, new_visibility: visibility, scene_traits: traits | scene.scene_traits & TRAIT_MARKS,
        };
        graph.dispatch_indirect(program, (bins, bin * size_of::<VariantBin>()))?;
    }
    Ok(())
}
