//! From the visibility buffer to the picture: the lit view, the inspection views and their legends.

mod legend;
mod lightmaps;

use glam::UVec2;

use super::{Inputs, LayerBuffers, ShadowBuffers, SurfaceBuffers};
use crate::environment::SkyImages;
use crate::gpu::{Buffer, Image};
use crate::graph::{Account, Graph, PersistentBuffers, tiles_over};
use crate::scene::{PaintBuffers, SceneBuffers};
use crate::shaders::shade::{BinLights, Forward, Inspect, Legend, Lit, LitTiles, Pools};
use crate::shaders::{self, LIGHT_SUMMARY_WORDS, LIGHT_TILE, LightRecord, Shading, TextureSetup};
use crate::stream::{StreamBuffers, TextureBuffers};
use crate::{Result, Settings, Show};

const OVERVIEW: [[Show; 3]; 3] = [
    [Show::Triangles, Show::Clusters, Show::Instances],
    [Show::Lod, Show::Lit, Show::Density],
    [Show::Raster, Show::Overdraw, Show::Depth],
];

/// A part of the picture that shows one view of the whole frame.
#[derive(Clone, Copy)]
struct Panel {
    corner: UVec2,
    size: UVec2,
    show: Show,
}

fn panels(show: Show, size: UVec2) -> Vec<Panel> {
    if show != Show::Overview {
        return vec![Panel { corner: UVec2::ZERO, size, show }];
    }
    let panel = |index: u32| {
        let place = UVec2::new(index % 3, index / 3);
        let corner = size * place / 3;
        Panel { corner, size: size * (place + 1) / 3 - corner, show: OVERVIEW[place.y as usize][place.x as usize] }
    };
    (0..9).map(panel).collect()
}

fn shader_constant(show: Show) -> u32 {
    match show {
        Show::Lit | Show::Overview | Show::Pools => shaders::SHOW_LIT,
        Show::BaseColor => shaders::SHOW_BASE_COLOR,
        Show::Normal => shaders::SHOW_NORMAL,
        Show::Depth => shaders::SHOW_DEPTH,
        Show::Uv => shaders::SHOW_UV,
        Show::Clusters => shaders::SHOW_CLUSTERS,
        Show::Triangles => shaders::SHOW_TRIANGLES,
        Show::Density => shaders::SHOW_DENSITY,
        Show::Instances => shaders::SHOW_INSTANCES,
        Show::Lod => shaders::SHOW_LOD,
        Show::Raster => shaders::SHOW_RASTER,
        Show::Overdraw => shaders::SHOW_OVERDRAW,
        Show::Residency => shaders::SHOW_RESIDENCY,
        Show::Roughness => shaders::SHOW_ROUGHNESS,
        Show::Metallic => shaders::SHOW_METALLIC,
        Show::Occlusion => shaders::SHOW_OCCLUSION,
        Show::Pages => shaders::SHOW_PAGES,
        Show::Shadow => shaders::SHOW_SHADOW,
        Show::ShadowPages => shaders::SHOW_SHADOW_PAGES,
        Show::AmbientOcclusion => shaders::SHOW_AMBIENT_OCCLUSION,
        Show::Lights => shaders::SHOW_LIGHTS,
        Show::Cost => shaders::SHOW_COST,
        Show::Mip => shaders::SHOW_MIP,
        Show::TexelDensity => shaders::SHOW_TEXEL_DENSITY,
        Show::TextureResidency => shaders::SHOW_TEXTURE_RESIDENCY,
    }
}

/// The side of the largest squares of which the picture holds one for each layer that is in use.
fn layer_pixels(setup: &TextureSetup, size: UVec2) -> i32 {
    let layers = setup.used_slots.iter().map(|slots| slots.div_ceil(setup.slots_across.pow(2))).sum::<u32>();
    (2..=size.min_element()).rfind(|&side| (size / side).element_product() >= layers).unwrap_or(2) as i32
}

/// What one frame's shading needs besides its inputs.
pub struct Shade {
    panels: Vec<Panel>,
    lights: Buffer,
    light_tiles: Buffer,
    light_count: u32,
    baked_light: Buffer,
    glyphs: Buffer,
    glyph_count: u32,
    glyph_scale: u32,
}

/// The programs that light a surface all bind the same.
#[rustfmt::skip]
macro_rules! lighting {
    ($program:ident { $($more:tt)* }, $shade:expr, $inputs:expr, $visible:expr) => {{
        let Inputs { views: drawn_view, shading_setup, texture_settings, scene, shadows, .. } = *$inputs;
        let SceneBuffers { instances, materials, maps, stream: StreamBuffers { clusters, .. }, .. } = scene;
        let SkyImages { has_panorama, reflections, irradiance, .. } = scene.sky;
        let TextureBuffers { tiles, tile_levels, directory, leaves, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, .. } = scene.textures;
        let ShadowBuffers { shadow_faces, shadow_maps, shadow_table, shadow_pool, .. } = shadows;
        $program {
            drawn_view, instances, materials, clusters, cluster_words: clusters, visible: $visible, shading_setup,
            has_panorama, reflections, irradiance, maps, tiles, tile_levels, directory, leaves,
            texture_settings, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, shadow_faces, shadow_maps, shadow_table, shadow_pool,
            shapes: $inputs.shaping.shapes, deformations: scene.deformations,
            lights: $shade.lights, light_tiles: $shade.light_tiles, has_lights: $shade.light_count > 0, $($more)*
        }
    }};
}

/// Those that light the visibility buffer bind this too.
#[rustfmt::skip]
macro_rules! lighting_opaque {
    ($program:ident { $($more:tt)* }, $shade:expr, $inputs:expr, $visible:expr) => {{
        let Inputs { visibility, sun_mask, ambient, surfaces, scene: SceneBuffers { sky: SkyImages { panorama, .. }, .. }, .. } = *$inputs;
        let SurfaceBuffers { has_composed, composed_bits, composed, composed_more, reliefs, has_decals, decals, decal_tiles, .. } = surfaces;
        lighting!($program {
            visibility, sun_mask, ambient, panorama, has_composed, composed_bits, composed, composed_more, reliefs, has_decals, decals, decal_tiles,
            baked_light: $shade.baked_light, has_lightmaps: $inputs.scene.lightmaps.is_some(),
            dithers_mips: has_decals && surfaces.dithers_mips, $($more)*
        }, $shade, $inputs, $visible)
    }};
}

fn light_tiles(size: UVec2) -> UVec2 {
    tiles_over(size, [LIGHT_TILE; 2])
}

impl Shade {
    pub fn begin(
        graph: &mut Graph,
        buffers: &mut PersistentBuffers,
        inputs: &Inputs,
        settings: &Settings,
        shading: &Shading,
        lights: &[LightRecord],
    ) -> Result<Self> {
        let panels = panels(settings.show, inputs.size);
        let glyph_scale = legend::scale_for(panels[0].size);
        let labelled = panels.iter().filter(|_| settings.legend || settings.show == Show::Overview);
        let glyphs: Vec<_> = labelled.flat_map(|panel| legend::lay_out(panel, glyph_scale, shading)).collect();
        let light_count = lights.len() as u32;
        let tile_words = if lights.is_empty() { 0 } else { LIGHT_SUMMARY_WORDS + light_count.div_ceil(32) };
        let tile_bytes = 4 * u64::from(tile_words * light_tiles(inputs.size).element_product());
        Ok(Self {
            panels,
            lights: buffers.upload(graph, "lights", lights)?,
            light_tiles: buffers.get(graph, "light tiles", tile_bytes)?,
            light_count,
            baked_light: lightmaps::baked_light_buffer(graph, buffers, inputs)?,
            glyphs: buffers.upload(graph, "legend glyphs", &glyphs)?,
            glyph_count: glyphs.len() as u32,
            glyph_scale,
        })
    }

    /// Finds the lights that reach each tile.
    #[rustfmt::skip]
    pub fn bin_lights(&self, graph: &mut Graph, inputs: &Inputs) -> Result<()> {
        if self.light_count == 0 {
            return Ok(());
        }
        let Inputs { views: drawn_view, shading_setup, visibility, layers: LayerBuffers { has_layers, layer_heads, layers, .. }, .. } = *inputs;
        graph.pass(c"bin lights", Account::Shading);
        let program = BinLights { drawn_view, shading_setup, visibility, has_layers, layer_heads, layers, lights: self.lights, light_tiles: self.light_tiles };
        graph.dispatch(program, light_tiles(inputs.size))
    }

    /// Writes every pixel of `picture`. The lit view goes as far as `stage`, and any other is stored.
    #[rustfmt::skip]
    pub fn shade(&self, graph: &mut Graph, inputs: &Inputs, visible: Buffer, picture: Image, stage: u32) -> Result<()> {
        let Inputs { overdraw, size, texture_settings, scene: SceneBuffers { scene_traits, needs, textures, .. }, .. } = *inputs;
        graph.pass(c"shade", Account::Shading);
        match self.panels[..] {
            [Panel { show: Show::Lit, .. }] if !needs.has_plain_maps => {
                graph.dispatch_over(lighting_opaque!(Lit { scene_traits, picture, stage }, self, inputs, visible), size)
            }
            [Panel { show: Show::Lit, .. }] => {
                let tile = UVec2::new(shaders::SHADING_TILE_WIDTH, shaders::SHADING_TILE_HEIGHT);
                graph.dispatch(lighting_opaque!(LitTiles { scene_traits, picture, stage }, self, inputs, visible), tiles_over(size, tile))
            }
            [Panel { show: Show::Pools, .. }] => {
                let TextureBuffers { bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, bc6h_pool, .. } = textures;
                let program = Pools {
                    picture, scene_traits, texture_settings, bc7_pool, bc7_srgb_pool, bc5_pool, bc4_pool, r16_pool, bc6h_pool,
                    size: size.as_ivec2(), deformations: 0,
                    layer_pixels: layer_pixels(&textures.setup, size),
                };
                graph.dispatch_over(program, size)
            }
            _ => self.panels.iter().try_for_each(|panel| {
                let program = lighting_opaque!(Inspect {
                    picture, overdraw,
                    scene_traits: scene_traits | needs.composed.traits,
                    panel_corner: panel.corner.as_ivec2(),
                    panel_size: panel.size.as_ivec2(),
                    show: shader_constant(panel.show),
                    is_lit: panel.show == Show::Lit,
                    empty_alpha: f32::from(self.panels.len() > 1),
                }, self, inputs, visible);
                graph.dispatch_over(program, panel.size)
            }),
        }
    }

    /// Lays the blended surfaces over `opaque`, which holds radiance.
    #[rustfmt::skip]
    pub fn shade_layers(&self, graph: &mut Graph, inputs: &Inputs, visible: Buffer, [opaque, picture]: [Image; 2], stage: u32) -> Result<()> {
        let LayerBuffers { has_layers, layer_heads, layers, .. } = inputs.layers;
        graph.pass(c"shade blended", Account::Shading);
        let Inputs { wanted_pages, surfaces: SurfaceBuffers { composing, dithers_mips, .. }, .. } = *inputs;
        let SceneBuffers { scene_traits, needs, meshes, recipes, paint: PaintBuffers { paints, paint_cells, .. }, .. } = inputs.scene;
        let program = lighting!(Forward {
            has_layers, layer_heads, layers, opaque, picture, stage, scene_traits, meshes, recipes, paints, paint_cells, wanted_pages, composing,
            user_code: needs.blended.user_code, shader_values: inputs.scene.shader_values, techniques: needs.blended.techniques, dithers_mips: dithers_mips && needs.blended.techniques != 0,
        }, self, inputs, visible);
        graph.dispatch_over(program, inputs.size)
    }

    pub fn draw_legend(&self, graph: &mut Graph, picture: Image) -> Result<()> {
        if self.glyph_count == 0 {
            return Ok(());
        }
        graph.pass(c"legend", Account::Shading);
        graph.dispatch(
            Legend { glyphs: self.glyphs, picture, scale: self.glyph_scale as i32 },
            UVec2::new(self.glyph_count, 1),
        )
    }
}
