//! A host's depth, behind which nothing is drawn.

use super::Inputs;
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::scene::Viewpoint;
use crate::shaders::HostDepth;
use crate::shaders::output::Occlude;
use crate::{HostImage, Result};

#[derive(Clone, Copy)]
pub struct Occluder {
    pub words: Buffer,
    pub host: HostDepth,
}

impl Occluder {
    /// Copies it, since no shader can read every depth format as a storage image.
    pub fn take(
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        viewpoint: &Viewpoint,
        image: &HostImage,
    ) -> Result<Self> {
        let words = buffers.get(graph, "occluder depth", 4 * u64::from(viewpoint.size.element_product()))?;
        graph.borrow_image(image);
        graph.copy_depth(image, viewpoint.size, words, false);
        graph.return_image(image);
        Ok(Self { words, host: viewpoint.host_depth(image.has_24_bits()) })
    }

    /// Puts it into the visibility buffer, for the depth pyramid, blended layers and shadows.
    pub fn put_in(&self, graph: &mut Graph, inputs: &Inputs) -> Result<()> {
        self.apply(graph, inputs, false)
    }

    /// Empties the pixels that it hides.
    pub fn take_out(&self, graph: &mut Graph, inputs: &Inputs) -> Result<()> {
        self.apply(graph, inputs, true)
    }

    fn apply(&self, graph: &mut Graph, &Inputs { visibility, size, .. }: &Inputs, takes_out: bool) -> Result<()> {
        graph.pass(c"host's occluder", Account::Culling);
        let program = Occlude {
            occluder: self.words,
            visibility,
            host: self.host,
            size: size.as_ivec2(),
            takes_out: takes_out.into(),
        };
        graph.dispatch_over(program, size)
    }
}
