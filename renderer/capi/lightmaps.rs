//! Light that another tool has baked for an instance.

use super::error::{gw_error, gw_result};
use super::input::{Out, or, sized};
use super::instances::gw_instance;
use super::material::gw_texture;
use super::renderer::{gw_renderer, on};
use crate::{InstanceId, Lightmap, TextureId};

/// A rectangle of a texture, whose light replaces the sky's diffuse light on one instance. It lies on the mesh's second
/// UV set, or on the only one. A white diffuse surface shows a texel's value as its radiance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_lightmap {
    pub size: u32,
    /// Multiplies the texels; 1 by default.
    pub intensity: f32,
    /// One image of GW_USAGE_LIGHTMAP.
    pub texture: gw_texture,
    /// The texture's UVs are the mesh's times the scale, plus the offset. The scale is 1, 1 by default.
    pub scale: [f32; 2],
    pub offset: [f32; 2],
    /// Takes the intensity and the scale as they are, also where they are zero.
    pub literal: bool,
    pub reserved: [u8; 7],
}

impl gw_lightmap {
    fn of(lightmap: Option<&Lightmap>, size: u32) -> Self {
        let none = Lightmap::new(0_u64);
        let Lightmap { texture, scale, offset, intensity } =
            lightmap.map_or(none, |it| it.with_texture(it.texture.to_bits()));
        let (texture, scale, offset) = (gw_texture { id: texture }, scale.to_array(), offset.to_array());
        Self { size, intensity, texture, scale, offset, literal: true, reserved: [0; _] }
    }

    fn lightmap(self) -> Lightmap {
        let plain = Lightmap::new(TextureId::from_bits(self.texture.id));
        Lightmap {
            scale: or(self.scale, plain.scale.to_array(), self.literal).into(),
            offset: self.offset.into(),
            intensity: or(self.intensity, plain.intensity, self.literal),
            ..plain
        }
    }
}

/// Gives an instance a lightmap in place of the one that it has, or with null none. gw_place_model does so itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_lightmap(
    renderer: *mut gw_renderer,
    instance: gw_instance,
    lightmap: *const gw_lightmap,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let given = (!lightmap.is_null()).then(|| sized(lightmap, "lightmap")).transpose()?;
        host.renderer.set_lightmap(InstanceId::from_bits(instance.id), given.map(gw_lightmap::lightmap).as_ref())
    })
}

/// Its texture is zero if the instance has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_lightmap(
    renderer: *mut gw_renderer,
    instance: gw_instance,
    lightmap: *mut gw_lightmap,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(lightmap, "lightmap")?;
        host.renderer.lightmap(InstanceId::from_bits(instance.id)).map(|found| out.set(gw_lightmap::of(found, size)))
    })
}
