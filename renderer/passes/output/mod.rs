//! All that an engine takes from a view besides its colour: depth, motion, instances, surfaces, shadow, and one pixel's pick.

mod occluder;
mod targets;

use glam::UVec3;

pub use self::occluder::Occluder;
pub use self::targets::{Kept, Targets};
use super::{Inputs, SurfaceBuffers};
use crate::gpu::Buffer;
use crate::graph::{Account, Graph, PersistentBuffers};
use crate::scene::{MoveBuffers, SceneBuffers, Viewpoint};
use crate::shaders::TRAIT_MARKS;
use crate::shaders::output::{Depth, InstanceIds, Motion, Pick, Shadow, Surfaces};
use crate::stream::TextureBuffers;
use crate::{Output, Result, View};

/// What the passes here share. Each records nothing unless the view asks for its output.
pub struct Outputs<'a> {
    pub view: &'a View,
    pub viewpoint: &'a Viewpoint,
    pub inputs: &'a Inputs,
    pub visible: Buffer,
    pub targets: &'a mut Targets,
}

impl Outputs<'_> {
    pub fn depth(
        &mut self,
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        occluder: Option<Occluder>,
    ) -> Result<()> {
        if !self.view.wants(Output::Depth) {
            return Ok(());
        }
        let (Inputs { visibility, size, .. }, image) = (*self.inputs, self.view.image(Output::Depth));
        graph.pass(c"depth output", Account::Output);
        let depths = buffers.get(graph, "depth output", 4 * u64::from(size.element_product()))?;
        let host = self.viewpoint.host_depth(image.is_some_and(|image| image.has_24_bits()));
        let Occluder { words, host: of_occluder } = occluder.unwrap_or(Occluder { words: visibility, host });
        let has_occluder = occluder.is_some().into();
        graph.dispatch_over(
            Depth { visibility, occluder: words, depths, host, of_occluder, size: size.as_ivec2(), has_occluder },
            size,
        )?;
        self.targets.kept[Output::Depth as usize] = image.is_none().then_some(Kept::Words(depths));
        if let Some(image) = image {
            graph.borrow_image(image);
            graph.copy_depth(image, size, depths, true);
            graph.return_image(image);
        }
        Ok(())
    }

    /// `previous` is the view's in the last frame.
    #[rustfmt::skip]
    pub fn motion(&mut self, graph: &mut Graph, previous: &Viewpoint) -> Result<()> {
        if !self.view.wants(Output::Motion) {
            return Ok(());
        }
        let Inputs { views: drawn_view, visibility, size, shading_setup, scene: SceneBuffers { instances, moves: MoveBuffers { previous_instances, .. }, stream, .. }, .. } = *self.inputs;
        graph.pass(c"motion output", Account::Output);
        let motion = self.targets.begin(graph, self.view, Output::Motion)?;
        let program = Motion {
            drawn_view, instances, previous_instances, visibility, shading_setup, motion, materials: self.inputs.scene.materials,
            visible: self.visible, clusters: stream.clusters, cluster_words: stream.clusters,
            shapes: self.inputs.shaping.shapes, deformations: self.inputs.scene.deformations,
            uv_from_world: self.viewpoint.uv_in(self.viewpoint).as_mat4(),
            previous_uv_from_world: self.viewpoint.uv_in(previous).as_mat4(),
        };
        graph.dispatch_over(program, size)?;
        self.targets.finish(graph, self.view, Output::Motion, motion);
        Ok(())
    }

    pub fn shadow(&mut self, graph: &mut Graph) -> Result<()> {
        if !self.view.wants(Output::Shadow) {
            return Ok(());
        }
        let Inputs { views: drawn_view, shading_setup, sun_mask, size, .. } = *self.inputs;
        graph.pass(c"shadow output", Account::Output);
        let shadow = self.targets.begin(graph, self.view, Output::Shadow)?;
        graph.dispatch_over(Shadow { drawn_view, shading_setup, sun_mask, shadow }, size)?;
        self.targets.finish(graph, self.view, Output::Shadow, shadow);
        Ok(())
    }

    pub fn instances(&mut self, graph: &mut Graph) -> Result<()> {
        if !self.view.wants(Output::Instance) {
            return Ok(());
        }
        let Inputs { views: drawn_view, visibility, size, .. } = *self.inputs;
        graph.pass(c"instance output", Account::Output);
        let ids = self.targets.begin(graph, self.view, Output::Instance)?;
        graph
            .dispatch_over(InstanceIds { drawn_view, visibility, visible: self.visible, ids, deformations: 0 }, size)?;
        self.targets.finish(graph, self.view, Output::Instance, ids);
        Ok(())
    }

    #[rustfmt::skip]
    pub fn surfaces(&mut self, graph: &mut Graph) -> Result<()> {
        let outputs = [Output::BaseColor, Output::Normal, Output::Emissive];
        let is_wanted = UVec3::from(outputs.map(|output| u32::from(self.view.wants(output))));
        if is_wanted == UVec3::ZERO {
            return Ok(());
        }
        let Inputs { views: drawn_view, visibility, size, texture_settings, shading_setup, scene, .. } = *self.inputs;
        let SceneBuffers { instances, materials, maps, scene_traits, stream, .. } = scene;
        let SurfaceBuffers { has_composed, composed_bits, composed, composed_more, reliefs, has_decals, decals, decal_tiles, .. } = self.inputs.surfaces;
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = scene.textures;
        graph.pass(c"surface output", Account::Shading);
        let [base_color, normal, emissive] = outputs.map(|output| self.targets.begin(graph, self.view, output));
        let images @ [base_color, normal, emissive] = [base_color?, normal?, emissive?];
        let program = Surfaces {
            drawn_view, instances, materials, visibility, maps, scene_traits, tiles, tile_levels, directory, leaves, texture_settings,
            bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, base_color, normal, emissive, is_wanted,
            shading_setup, has_composed, composed_bits, composed, composed_more, reliefs, has_decals, decals, decal_tiles, dithers_mips: false,
            visible: self.visible, clusters: stream.clusters, cluster_words: stream.clusters,
            shapes: self.inputs.shaping.shapes, deformations: self.inputs.scene.deformations,
        };
        graph.dispatch_over(program, size)?;
        outputs.into_iter().zip(images).for_each(|(output, image)| self.targets.finish(graph, self.view, output, image));
        Ok(())
    }

    /// Into the view's `CullState`.
    #[rustfmt::skip]
    pub fn pick(&self, graph: &mut Graph, state: Buffer) -> Result<()> {
        let Some(pixel) = self.view.pick else { return Ok(()) };
        let Inputs { views: drawn_view, visibility, scene: SceneBuffers { instances, materials, maps, stream, scene_traits, .. }, size, .. } = *self.inputs;
        graph.pass(c"pick", Account::Output);
        let pixel = (2 * pixel + 1) * size / (2 * self.view.settings.size);
        let program = Pick {
            drawn_view, instances, materials, maps, visibility, state, scene_traits: scene_traits & TRAIT_MARKS, pixel: pixel.as_ivec2(),
            visible: self.visible, clusters: stream.clusters, cluster_words: stream.clusters,
            shapes: self.inputs.shaping.shapes, deformations: self.inputs.scene.deformations,
        };
        graph.dispatch(program, glam::UVec2::ONE)
    }
}
