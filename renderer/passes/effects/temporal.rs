//! Blends a drawn frame with those before it, and stores the picture.

use ash::vk::Format;

use super::{Blending, Sampling};
use crate::gpu::{Buffer, Image};
use crate::graph::{Account, Canvas, Graph, PersistentBuffers};
use crate::passes::Inputs;
use crate::scene::{MoveBuffers, SceneBuffers, Viewpoint};
use crate::shaders::TemporalSetup;
use crate::shaders::effects::{Accumulate, Resolve};
use crate::{Result, View};

#[derive(Default)]
pub struct Temporal {
    /// A frame reads one and writes the other.
    histories: [Canvas; 2],
    buffers: PersistentBuffers,
}

impl Temporal {
    /// Of this frame and of the last.
    pub fn setup(
        &mut self,
        graph: &mut Graph,
        view: &View,
        [now, before]: [(&Viewpoint, &Sampling); 2],
    ) -> Result<Buffer> {
        let previous_from_world = now.0.uv_in(before.0);
        let setup = TemporalSetup {
            previous_from_pixel: (previous_from_world * now.0.world_from_pixel()).as_mat4(),
            previous_from_world: previous_from_world.as_mat4(),
            picture_size: now.1.size.as_ivec2(),
            jitter: now.1.jitter + view.jitter,
            history_size: before.1.size.as_vec2(),
            share: now.1.share(),
            is_resting: (now.1.resting > 0).into(),
        };
        self.buffers.upload(graph, "temporal setup", &[setup])
    }

    #[rustfmt::skip]
    pub fn blend(&mut self, graph: &mut Graph, inputs: &Inputs, sampling: &Sampling, [temporal_settings, visible]: [Buffer; 2], [drawn, picture]: [Image; 2]) -> Result<()> {
        let Inputs { views: drawn_view, shading_setup, visibility, .. } = *inputs;
        let SceneBuffers { instances, moves: MoveBuffers { previous_instances, move_count, .. }, .. } = inputs.scene;
        let (turn, is_still) = (sampling.age as usize % 2, sampling.blending == Blending::Still);
        graph.pass(c"anti-aliasing", Account::Effects);
        let history = self.histories[1 - turn].image().filter(|_| sampling.age > 0).unwrap_or(drawn);
        let format = if is_still { &Format::R32G32B32A32_SFLOAT } else { &Format::R16G16B16A16_SFLOAT };
        let next_history = self.histories[turn].begin(graph, "history", picture.size, format)?;
        if is_still {
            let program = Accumulate { drawn_view, shading_setup, temporal_settings, drawn, history, next_history, picture };
            return graph.dispatch_over(program, picture.size);
        }
        let program = Resolve {
            drawn_view, shading_setup, temporal_settings, visibility, visible, instances, previous_instances,
            drawn, history, next_history, picture, has_moves: move_count > 0, materials: inputs.scene.materials,
            clusters: inputs.scene.stream.clusters, cluster_words: inputs.scene.stream.clusters, shapes: inputs.shaping.shapes, deformations: inputs.scene.deformations,
        };
        graph.dispatch_over(program, picture.size)
    }
}
