//! Reads the instances' lightmaps into a buffer of each pixel's baked light.

use super::Shade;
use crate::Result;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::passes::Inputs;
use crate::scene::{LightmapBuffers, SceneBuffers};
use crate::shaders::shade::SampleLightmaps;
use crate::shaders::{Composing, SAMPLE_CLAMP_U, TRAIT_FLAGS_SHIFT, TRAIT_MARKS};
use crate::stream::TextureBuffers;

/// Four half floats.
const PIXEL_BYTES: u64 = 8;
/// Lightmaps clamp along both axes, and ask nothing else of sampling.
const SAMPLING_TRAITS: u32 = (SAMPLE_CLAMP_U | SAMPLE_CLAMP_U << 1) << TRAIT_FLAGS_SHIFT;

/// A scene without lightmaps gets the spare one.
pub fn baked_light_buffer(graph: &Graph, buffers: &mut PersistentBuffers, inputs: &Inputs) -> Result<Buffer> {
    match inputs.scene.lightmaps {
        Some(_) => buffers.get(graph, "baked light", PIXEL_BYTES * u64::from(inputs.pixel_count)),
        None => Ok(inputs.spare),
    }
}

impl Shade {
    /// Finds the baked light on the opaque surfaces, and notes the pages that it needs.
    #[rustfmt::skip]
    pub fn sample_lightmaps(&self, graph: &mut Graph, inputs: &Inputs, visible: Buffer) -> Result<()> {
        let Some(LightmapBuffers { lightmaps, maps, record_count }) = inputs.scene.lightmaps else { return Ok(()) };
        let Inputs { views: drawn_view, visibility, texture_settings, wanted_pages, scene, .. } = *inputs;
        let SceneBuffers { instances, materials, deformations, textures, .. } = scene;
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc6h_pool, .. } = textures;
        let (clusters, Composing { stride, jitter, .. }) = (scene.stream.clusters, inputs.surfaces.composing);

        graph.pass(c"lightmaps", Account::Shading);
        let program = SampleLightmaps {
            drawn_view, visibility, visible, instances, materials, clusters, cluster_words: clusters, shapes: inputs.shaping.shapes,
            lightmaps, maps, record_count, texture_settings, tiles, tile_levels, directory, leaves, bc6h_pool, wanted_pages, stride, jitter,
            deformations, scene_traits: SAMPLING_TRAITS | (scene.scene_traits & TRAIT_MARKS), baked_light: self.baked_light,
        };
        graph.dispatch_over(program, inputs.size)
    }
}
