//! What a material costs to draw, worked out without a GPU.

mod instructions;
mod samples;

use std::collections::HashMap;

use bytemuck::Zeroable;
use glam::UVec2;

use crate::gpu::{Program, ProgramLayout};
use crate::named_enum::named_enum;
use crate::pack::PageFormat;
use crate::scene::{Compiled, Needs, Role, Tally, map_record};
use crate::shaders::TileRecord;
use crate::shaders::compose::Compose;
use crate::shaders::shade::{Forward, Lit, LitTiles};
use crate::{AlphaMode, BakedTexture, Error, Map, Material, MaterialId, Pack, Paging, Renderer, Result, TextureUsage};

named_enum! {
    /// What a material can use beyond glTF's factors and maps. Each has the name of its key in a scene file.
    Technique {
        /// In any of its layers.
        Triplanar = "triplanar",
        /// In any of its layers.
        HexTiling = "hex_tiling",
        /// In any mode.
        Parallax = "parallax",
        /// Detail maps.
        Detail = "detail",
        /// Macro variation.
        Variation = "variation",
        /// Any besides itself.
        Layers = "layers",
        /// A normal map in object or world space.
        NormalSpace = "normal_space",
        /// Its own GLSL, which the other figures leave out.
        Shader = "shader",
        /// The other figures leave out what it costs for each vertex.
        Displacement = "displacement",
        /// The same holds for this.
        Offset = "offset",
        /// A blend into the ground.
        Ground = "ground",
    }
}

/// What a material costs to draw, at high [quality](crate::Settings::material_quality).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MaterialCost {
    /// No pixel of it takes fewer samples: one axis, one hexagon and the cheapest layer show, and what can fade has faded.
    ///
    /// A sample is one filtered value of one texture, however many texels that reads, or one step of parallax.
    /// [`Show::Cost`](crate::Show::Cost) counts the same, and adds those of decals.
    pub least_samples: u32,
    /// No pixel takes more: all layers, axes and hexagons blend there, and parallax takes every step.
    pub most_samples: u32,
    /// Those that it uses.
    pub techniques: Vec<Technique>,
    /// The size of the shaders that work out its surface and light it, in a scene that has only it and the sun, with
    /// the default settings.
    ///
    /// This counts the SPIR-V instructions that compute, load, store or choose a branch, and that are left once the
    /// shaders' specialisation constants are folded, the branches that those decide are dropped, and so is what then
    /// has no use. All calls are inlined, and a loop counts once unless the build has unrolled it. Labels, jumps, phis,
    /// casts of bits and what only packs or unpacks vectors do not count. Nor do the passes that rasterise.
    pub shader_instructions: u32,
}

/// All of a texture that decides how shaders sample it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TextureShape {
    pub usage: TextureUsage,
    pub size: UVec2,
    pub paging: Paging,
    pub is_udim_set: bool,
}

impl TextureShape {
    pub fn of(texture: &BakedTexture) -> Self {
        let is_udim_set = texture.tiles()[0].udim.is_some();
        Self { usage: texture.usage(), size: texture.size(), paging: texture.paging(), is_udim_set }
    }

    /// That of a model's texture.
    pub fn at<T>(textures: &[T], index: usize, shape_of: impl Fn(&T) -> Self) -> Result<Self> {
        let lacking = || Error::InvalidArgument(format!("a material names texture {index}, which does not exist"));
        textures.get(index).map(shape_of).ok_or_else(lacking)
    }
}

/// Finds costs, and keeps the sizes of shaders, which many materials share.
#[derive(Default)]
pub(crate) struct Meter(HashMap<Needs, u32>);

impl Meter {
    pub fn cost<T: PartialEq>(
        &mut self,
        material: &Material<T>,
        shape_of: impl Fn(&T) -> Result<TextureShape>,
    ) -> Result<MaterialCost> {
        material.check()?;
        let record_of = |map: &Map<T>| {
            let TextureShape { usage, size, paging, is_udim_set } = shape_of(&map.texture)?;
            // Its paging is only compared with that of others.
            let tile =
                TileRecord { size: size.as_ivec2(), paging: paging.size << 8 | paging.border, ..TileRecord::zeroed() };
            Ok(map_record(map, PageFormat::of(usage), is_udim_set.into(), 0, tile))
        };
        let needs = Compiled::new(material, None, &record_of)?.needs;
        let [least_samples, most_samples] = samples::bounds(material);
        let techniques = Vec::from_iter(Technique::ALL.iter().copied().filter(|technique| technique.is_in(material)));
        let shader_instructions = *self.0.entry(needs).or_insert_with(|| shader_instructions(needs));
        Ok(MaterialCost { least_samples, most_samples, techniques, shader_instructions })
    }
}

impl Technique {
    fn is_in<T>(self, material: &Material<T>) -> bool {
        match self {
            Self::Triplanar => material.stack().any(|layer| layer.triplanar.is_some()),
            Self::HexTiling => material.stack().any(|layer| layer.hex_tiling.is_some()),
            Self::Parallax => material.parallax.is_some(),
            Self::Detail => material.detail.is_some(),
            Self::Variation => material.variation.is_some(),
            Self::Shader => material.shader.is_some(),
            Self::Displacement => material.displacement.is_some(),
            Self::Offset => material.offset.is_some(),
            Self::Ground => material.ground.is_some(),
            Self::Layers => !material.layers.is_empty(),
            Self::NormalSpace => material.stack().any(|layer| layer.direction_map().is_some()),
        }
    }
}

/// It chooses the programs and their constants as the passes do.
fn shader_instructions(needs: Needs) -> u32 {
    let mut tally = Tally::default();
    tally.count(needs, Role::Surface, 1);
    let (scene, is_composed) = (tally.sum(), needs.techniques != 0);
    let size = |program: &ProgramLayout, traits: u32| {
        let constants = [
            ("SCENE_TRAITS", traits),
            ("TECHNIQUES", needs.techniques),
            ("HAS_COMPOSED", is_composed.into()),
            ("DITHERS_MIPS", is_composed.into()),
        ];
        instructions::count(program.stages[0].1, &constants)
    };
    if needs.alpha_mode == AlphaMode::Blend {
        return size(Forward::layout(), scene.traits);
    }
    let lighting = size(if scene.has_plain_maps { LitTiles::layout() } else { Lit::layout() }, scene.traits);
    lighting + if is_composed { size(Compose::layout(), needs.traits) } else { 0 }
}

impl Renderer {
    /// What a material costs to draw. Finding that takes some milliseconds.
    pub fn material_cost(&self, id: MaterialId) -> Result<MaterialCost> {
        let textures = &self.scene.materials.textures;
        Meter::default().cost(self.material(id)?, |&texture| textures.get(texture).map(TextureShape::of))
    }
}

impl Pack {
    /// What one of its model's materials costs to draw.
    pub fn material_cost(&self, index: usize) -> Result<MaterialCost> {
        let lacking = || Error::InvalidArgument(format!("the pack has no material {index}"));
        let shape_of =
            |&index: &usize| TextureShape::at(&self.model.textures, index, |it| TextureShape::of(&it.texture));
        Meter::default().cost(&self.model.materials.get(index).ok_or_else(lacking)?.material, shape_of)
    }
}
