//! What the materials in use ask of the shaders. Each pass is specialised for no more than that.

use std::collections::HashMap;

use super::user_shaders::ShaderNeeds;
use crate::AlphaMode;
use crate::shaders::{
    DEFORMS_BY_HEIGHT, FUNCTION_SURFACE, KIND_BLENDED, KIND_MASKED, KIND_OPAQUE, MAP_COUNT, OFFSET_FUNCTION,
    OFFSET_HEIGHT, TECHNIQUE_LANDSCAPE, TECHNIQUE_RUNTIME_MASK, VARIANT_COUNT,
};

/// Those of one material.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Needs {
    pub traits: u32,
    pub alpha_mode: AlphaMode,
    pub shader: ShaderNeeds,
    /// Zero if it is plain.
    pub techniques: u32,
    /// Its `DEFORMS_` flags, and its `OFFSET_` flags.
    pub deformations: u32,
    pub offsets: u32,
}

/// What a material is used for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Surface,
    Decal,
    /// As a coat of the ground, or as the material that such a one follows.
    Ground,
    Followed,
}

/// The constants of a shader that composes some materials. They are zero if there are none.
#[derive(Clone, Copy, Default)]
pub struct Variant {
    pub traits: u32,
    pub techniques: u32,
    pub user_code: u32,
}

/// Those of all materials together.
#[derive(Clone, Copy, Default)]
pub struct SceneNeeds {
    /// For the passes that sample plain materials and decals, or test alpha.
    pub traits: u32,
    /// A bit for each kind of bin.
    pub kinds: u32,
    pub has_plain_maps: bool,
    pub has_decals: bool,
    /// The `user_code` of the rasterisers that test alpha, and of the pass that offsets vertices.
    pub opacity_code: u32,
    pub offset_code: u32,
    /// By the bin of the composing pass.
    pub variants: [Variant; VARIANT_COUNT as usize],
    /// Of all composed materials, of those that are blended, and of those that are displaced.
    pub composed: Variant,
    pub blended: Variant,
    pub displaced: Variant,
    /// Of the ground's coats.
    pub ground: Variant,
    pub deformations: u32,
    pub offsets: u32,
    /// Of the materials whose offsets may sample a map.
    pub offset_traits: u32,
}

/// How many materials in use have each set of needs. There are few sets, however many materials.
#[derive(Default)]
pub struct Tally(HashMap<(Needs, Role), u32>);

impl Variant {
    fn join(&mut self, needs: &Needs) {
        self.traits |= needs.traits;
        self.techniques |= needs.techniques;
    }
}

impl Tally {
    pub fn count(&mut self, needs: Needs, role: Role, by: i32) {
        let count = self.0.entry((needs, role)).or_default();
        *count = count.wrapping_add_signed(by);
        if *count == 0 {
            self.0.remove(&(needs, role));
        }
    }

    pub fn of_surfaces(&self) -> impl Iterator<Item = &Needs> {
        self.0.keys().filter(|(_, role)| *role == Role::Surface).map(|(needs, _)| needs)
    }

    /// Whether any material's shader goes by the time.
    pub fn has_timed_shader(&self) -> bool {
        self.of_surfaces().any(|needs| needs.shader.timed != 0)
    }

    /// Whether any material's shadow may go by a runtime texture.
    pub fn has_shadow_from_ground(&self) -> bool {
        let is_displaced_by_mask =
            |it: &Needs| it.deformations & DEFORMS_BY_HEIGHT != 0 && it.techniques & TECHNIQUE_RUNTIME_MASK != 0;
        self.of_surfaces().any(|needs| needs.shader.grounded & !FUNCTION_SURFACE != 0 || is_displaced_by_mask(needs))
    }

    pub fn sum(&self) -> SceneNeeds {
        let mut sum = SceneNeeds { kinds: 1 << KIND_OPAQUE, ..SceneNeeds::default() };
        for (needs, role) in self.0.keys().filter(|(_, role)| *role != Role::Followed) {
            if *role == Role::Ground {
                sum.ground.join(needs);
                continue;
            }
            let (is_plain, is_cut_out) = (needs.techniques == 0, needs.alpha_mode != AlphaMode::Opaque);
            if *role == Role::Decal || is_plain || is_cut_out {
                sum.traits |= needs.traits;
            }
            if *role == Role::Decal {
                sum.has_decals = true;
                continue;
            }
            (sum.deformations, sum.offsets) = (sum.deformations | needs.deformations, sum.offsets | needs.offsets);
            if needs.offsets & (OFFSET_HEIGHT | OFFSET_FUNCTION) != 0 {
                sum.offset_traits |= needs.traits;
            }
            if needs.deformations & DEFORMS_BY_HEIGHT != 0 {
                sum.displaced.join(needs);
            }
            let is_blended = needs.alpha_mode == AlphaMode::Blend;
            sum.kinds |= u32::from(is_cut_out) << KIND_MASKED | u32::from(is_blended) << KIND_BLENDED;
            if is_plain {
                sum.has_plain_maps |= !needs.traits.is_multiple_of(1 << MAP_COUNT);
                continue;
            }
            if needs.techniques & TECHNIQUE_LANDSCAPE == 0 {
                sum.variants[(needs.techniques % VARIANT_COUNT) as usize].join(needs);
            }
            sum.composed.join(needs);
            if is_blended {
                sum.blended.join(needs);
            }
        }
        sum
    }
}
