//! Finds the texture pages that a frame needs, and lists them for the streamer.

use glam::{IVec2, UVec2};

use super::{Inputs, LayerBuffers, SurfaceBuffers, wanted_page_bytes};
use crate::foresight::Pace;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, PersistentBuffers, tiles_over};
use crate::scene::SceneBuffers;
use crate::shaders::feedback::{ReportPages, WantPages};
use crate::stream::TextureBuffers;
use crate::{Result, Settings};

/// A prime above any square's pixels, so that its multiples visit each of them once in a cycle.
const JITTER_STEP: u32 = 263;

/// Which pixels give feedback in a frame.
#[derive(Clone, Copy)]
pub struct Survey {
    /// One pixel in each square of this side.
    stride: u32,
    /// Counts frames.
    turn: u32,
    /// Whether it adds to what the frames before have noted.
    continues: bool,
    /// Of the directory, as `wanted_pages` has it.
    block_count: u32,
}

impl Survey {
    /// A moving view takes some pixels. One that is new or has come to rest takes all, and then keeps what they said.
    pub fn after(before: Option<Self>, pace: Pace, scene: &SceneBuffers, settings: &Settings) -> Self {
        let block_count = scene.textures.block_count;
        let is_known = |before: &Self| before.share() == 1.0 && before.block_count == block_count;
        // What a composed material samples depends on the heights and masks that have arrived.
        let has_changed = scene.stream.has_changed
            || (scene.textures.has_changed && scene.needs.composed.techniques | scene.needs.offsets != 0);
        let continues = pace == Pace::Resting && !has_changed && before.as_ref().is_some_and(is_known);
        let takes_all = !continues && (pace != Pace::Moving || before.is_none());
        let stride = if takes_all { 1 } else { settings.feedback.sqrt().recip().round() as u32 };
        Self { stride, turn: before.map_or(0, |before| before.turn.wrapping_add(1)), continues, block_count }
    }

    /// The share of the pixels for which the frame's reports speak.
    pub fn share(&self) -> f32 {
        if self.continues || self.block_count == 0 { 1.0 } else { 1.0 / self.stride.pow(2) as f32 }
    }

    /// The side of the squares, and the place in each that gives feedback in this frame.
    pub fn pattern(&self) -> (i32, IVec2) {
        let (stride, places) = (self.stride, self.stride.pow(2));
        let place = self.turn % places * JITTER_STEP % places;
        (stride as i32, UVec2::new(place % stride, place / stride).as_ivec2())
    }

    /// The buffer in which pages are noted, unless nothing streams.
    pub fn begin(&self, graph: &mut Graph, buffers: &mut PersistentBuffers) -> Result<Option<Buffer>> {
        let bytes = wanted_page_bytes(self.block_count);
        let wanted_pages = (bytes > 0).then(|| buffers.get(graph, "wanted texture pages", bytes)).transpose()?;
        Ok(wanted_pages.inspect(|&buffer| {
            if !self.continues {
                graph.clear(buffer, bytes)
            }
        }))
    }

    #[rustfmt::skip]
    pub fn note_pages(&self, graph: &mut Graph, inputs: &Inputs, visible: Buffer, wanted_pages: Buffer) -> Result<()> {
        let Inputs { views, visibility, view_ahead, texture_settings, scene, layers: LayerBuffers { has_layers, layer_heads, layers, .. }, .. } = *inputs;
        let SceneBuffers { instances, materials, maps, scene_traits, textures: TextureBuffers { tiles, tile_levels, .. }, .. } = scene;
        let (clusters, cluster_words, drawn_view, (stride, jitter)) = (scene.stream.clusters, scene.stream.clusters, views, self.pattern());
        let Inputs { shading_setup, surfaces: SurfaceBuffers { has_decals, decals, decal_tiles, .. }, .. } = *inputs;

        graph.pass(c"texture feedback", Account::Shading);
        let program = WantPages {
            views, drawn_view, instances, materials, clusters, cluster_words, visible, visibility, maps, scene_traits, tiles,
            tile_levels, texture_settings, wanted_pages, view_ahead, has_layers, layer_heads, layers,
            shading_setup, has_decals, decals, decal_tiles, jitter, stride, shapes: inputs.shaping.shapes, deformations: inputs.scene.deformations,
        };
        graph.dispatch_over(program, tiles_over(inputs.size, [self.stride; 2]))
    }

    /// `state` takes the number of reports.
    pub fn report(&self, graph: &mut Graph, inputs: &Inputs, wanted_pages: Buffer, state: Buffer) -> Result<()> {
        let (block_count, texture_reports) = (self.block_count, inputs.scene.textures.texture_reports);
        graph.pass(c"texture feedback", Account::Shading);
        graph.dispatch_over(
            ReportPages { wanted_pages, state, texture_reports, block_count },
            UVec2::new(block_count, 1),
        )?;
        graph.hand_to_host(texture_reports);
        Ok(())
    }
}
