//! Runtime textures, their names, and how a material fades into one.

use std::ffi::c_char;

use glam::DVec2;

use super::error::{fixed_text, gw_error, gw_result};
use super::input::{Out, choice, invalid, object, or, sized, text};
use super::renderer::{gw_renderer, on};
use crate::{
    GroundBlend, MAX_RUNTIME_TEXTURES, Paging, Result, RuntimeContent, RuntimeTexture, RuntimeTextureId, TextureName,
};

/// The most runtime textures in one scene, counting one for each landscape.
pub const GW_MAX_RUNTIME_TEXTURES: usize = 16;
const _: () = assert!(GW_MAX_RUNTIME_TEXTURES == MAX_RUNTIME_TEXTURES);

/// Names a runtime texture of one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_runtime_texture {
    pub id: u64,
}

/// What materials, landscapes and imprints call a runtime texture: up to 32 ASCII letters, digits, `_` and `-`, whose
/// case does not count. An empty one is none. Where no texture has it, nothing is drawn or read.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_texture_name {
    pub text: [c_char; 40],
}

/// What a runtime texture holds.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_runtime_content {
    /// The base colour.
    GW_RUNTIME_COLOR,
    /// The same as luma and chroma, which takes half as much again and keeps more of each.
    GW_RUNTIME_YCOCG,
    /// The base colour, occlusion, normal, roughness and specular strength.
    GW_RUNTIME_SURFACE,
    /// The world's y.
    GW_RUNTIME_HEIGHT,
    /// One value from 0 to 1, such as puddles or snow.
    GW_RUNTIME_MASK,
}

/// A part of the world as it looks from above. Landscapes and imprints draw into it, and materials read it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_runtime_texture_desc {
    pub size: u32,
    /// A gw_runtime_content.
    pub content: u32,
    /// It has no default. Textures in different places may share one.
    pub name: gw_texture_name,
    /// Its least x and z, and its length along each, which has no default.
    pub corner: [f64; 2],
    pub extent: [f64; 2],
    /// The least and the greatest y that it can hold as a height; -256 and 256 if both are zero.
    pub heights: [f32; 2],
    /// Its finest pages along its longer side, up to 524288; 256 by default.
    pub tile_count: u32,
    /// 128 by default, or 256; and 4 by default, 8 or 16.
    pub page_size: u32,
    pub page_border: u32,
    pub reserved: u32,
}

/// Fades a material into what a runtime texture holds under it, near the height of the ground and below that.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_ground_blend {
    pub enabled: bool,
    /// Takes each number that can be zero as it is.
    pub literal: bool,
    pub reserved: [u8; 2],
    /// How far above the ground the fade ends; 0.3 by default.
    pub width: f32,
    /// How much of that it wavers by, and how far the normal fades too, up to 1; 0.5 and 1 by default.
    pub noise: f32,
    pub normal: f32,
    /// One with a colour or a surface; "ground" by default.
    pub texture: gw_texture_name,
    /// One with a height. By default the height is that of `texture`, which only a landscape's own has.
    pub height_texture: gw_texture_name,
}

impl Default for gw_texture_name {
    fn default() -> Self {
        Self { text: [0; _] }
    }
}

impl gw_texture_name {
    pub(super) fn of(name: Option<TextureName>) -> Self {
        name.map_or_else(Self::default, |name| Self { text: fixed_text(name.as_str()) })
    }

    pub(super) fn name(&self) -> Result<Option<TextureName>> {
        let bytes = Vec::from_iter(self.text.iter().map(|&byte| byte as u8).take_while(|&byte| byte != 0));
        (!bytes.is_empty()).then(|| String::from_utf8_lossy(&bytes).parse::<TextureName>()).transpose()
    }
}

/// Those that are not empty.
pub(super) fn names_in(list: &[gw_texture_name]) -> Result<Vec<TextureName>> {
    list.iter().filter_map(|entry| entry.name().transpose()).collect()
}

pub(super) fn paging_of(page_size: u32, page_border: u32) -> Result<Paging> {
    let plain = Paging::default();
    Paging::new(or(page_size, plain.size, false), or(page_border, plain.border, false))
}

impl gw_ground_blend {
    pub(super) fn of(blend: Option<GroundBlend>) -> Self {
        let GroundBlend { texture, height_texture, width, noise, normal } = blend.unwrap_or_default();
        let (texture, height_texture) = (gw_texture_name::of(Some(texture)), gw_texture_name::of(height_texture));
        Self {
            enabled: blend.is_some(),
            literal: true,
            reserved: [0; _],
            width,
            noise,
            normal,
            texture,
            height_texture,
        }
    }

    pub(super) fn ground_blend(&self) -> Result<Option<GroundBlend>> {
        let plain = GroundBlend::default();
        Ok(self.enabled.then_some(GroundBlend {
            texture: self.texture.name()?.unwrap_or(plain.texture),
            height_texture: self.height_texture.name()?,
            width: or(self.width, plain.width, false),
            noise: or(self.noise, plain.noise, self.literal),
            normal: or(self.normal, plain.normal, self.literal),
        }))
    }
}

impl gw_runtime_texture_desc {
    fn texture(&self) -> Result<RuntimeTexture> {
        let Some(name) = self.name.name()? else { return invalid("a runtime texture needs a name") };
        let content = choice(RuntimeContent::ALL, self.content, "gw_runtime_content")?;
        let plain = RuntimeTexture::new(name, content, self.corner.into(), self.extent.into());
        Ok(RuntimeTexture {
            heights: or(self.heights, plain.heights, false),
            tile_count: or(self.tile_count, plain.tile_count, false),
            paging: paging_of(self.page_size, self.page_border)?,
            ..plain
        })
    }
}

/// Its pages are drawn as frames ask for them, and then cached.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_add_runtime_texture(
    renderer: *mut gw_renderer,
    desc: *const gw_runtime_texture_desc,
    texture: *mut gw_runtime_texture,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let out = Out::new(texture, "texture")?;
        let id = host.renderer.add_runtime_texture(&sized(desc, "desc")?.texture()?)?;
        out.set(gw_runtime_texture { id: id.to_bits() });
        Ok(())
    })
}

/// What names it may stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_runtime_texture(
    renderer: *mut gw_renderer,
    texture: gw_runtime_texture,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| host.renderer.remove_runtime_texture(RuntimeTextureId::from_bits(texture.id)))
}

/// Has pages drawn again, as they are needed: those of the runtime textures with this name, or with null of all.
/// `region` has four numbers, the least x and z and then the greatest, or is null for everywhere. Edits, imprints and
/// materials see to this themselves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_invalidate_runtime_textures(
    renderer: *mut gw_renderer,
    name: *const c_char,
    region: *const f64,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let name = text(name, "the name")?.map(str::parse::<TextureName>).transpose()?;
        let region = match region.is_null() {
            true => [DVec2::NEG_INFINITY, DVec2::INFINITY],
            false => object(region.cast::<[[f64; 2]; 2]>(), "region")?.map(DVec2::from_array),
        };
        host.renderer.invalidate_runtime_textures(name, region)
    })
}
