//! What a material costs to draw.

use super::error::{call, gw_error, gw_result};
use super::input::{Out, index_of, object};
use super::material::gw_material;
use super::packs::gw_pack;
use super::renderer::{gw_renderer, on};
use crate::{MaterialCost, Result, Technique};

/// What a material can use beyond glTF's factors and maps.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_technique {
    GW_TECHNIQUE_TRIPLANAR,
    GW_TECHNIQUE_HEX_TILING,
    GW_TECHNIQUE_PARALLAX,
    GW_TECHNIQUE_DETAIL,
    GW_TECHNIQUE_VARIATION,
    GW_TECHNIQUE_LAYERS,
    /// A normal map in object or world space.
    GW_TECHNIQUE_NORMAL_SPACE,
    /// Its own GLSL, which the other figures leave out.
    GW_TECHNIQUE_SHADER,
    GW_TECHNIQUE_DISPLACEMENT,
    GW_TECHNIQUE_OFFSET,
    GW_TECHNIQUE_GROUND,
}

/// At high quality, as `grainwork info` gives it.
#[repr(C)]
pub struct gw_material_cost {
    pub size: u32,
    /// Bounds on the samples of textures that one of its pixels takes, which GW_SHOW_COST shows.
    pub least_samples: u32,
    pub most_samples: u32,
    /// 1 shifted left by each gw_technique that it uses.
    pub techniques: u32,
    /// The SPIR-V instructions that do work in the shaders that work out its surface and light it, once those are
    /// specialised for it alone.
    pub shader_instructions: u32,
}

fn write_cost(found: MaterialCost, cost: *mut gw_material_cost) -> Result<()> {
    let MaterialCost { least_samples, most_samples, techniques, shader_instructions } = found;
    let techniques = techniques.into_iter().map(|technique| 1 << index_of(Technique::ALL, technique)).sum();
    let (out, size) = Out::sized(cost, "cost")?;
    out.set(gw_material_cost { size, least_samples, most_samples, techniques, shader_instructions });
    Ok(())
}

/// It takes some milliseconds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_material_cost(
    renderer: *mut gw_renderer,
    material: gw_material,
    cost: *mut gw_material_cost,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| write_cost(host.renderer.material_cost(material.into())?, cost))
}

/// The same for one of a pack's, without a GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_material_cost(
    pack: *const gw_pack,
    index: u32,
    cost: *mut gw_material_cost,
    error: *mut gw_error,
) -> gw_result {
    call(error, || write_cost(object(pack, "pack")?.0.material_cost(index as usize)?, cost))
}
