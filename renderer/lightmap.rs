//! Light that another tool has baked for an instance.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::scene::Scene;
use crate::{BakedTexture, Error, InstanceId, Renderer, Result, TextureId, TextureUsage};

/// The most instances that have a lightmap at once.
pub const MAX_LIGHTMAPS: u32 = 1 << 20;

/// A rectangle of a texture, whose light replaces the sky's diffuse light on one instance.
///
/// It lies on the mesh's second UV set, or on the first where that is the only one. A white diffuse surface shows a
/// texel's value as its radiance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lightmap<T = TextureId> {
    /// One image of [`TextureUsage::Lightmap`]. Many instances may share it.
    pub texture: T,
    /// The rectangle's size in the texture's UVs, which are `uv * scale + offset`.
    pub scale: Vec2,
    /// Its top left corner.
    pub offset: Vec2,
    /// Multiplies the texels.
    pub intensity: f32,
}

impl<T> Lightmap<T> {
    /// The whole texture, as bright as it is.
    pub fn new(texture: T) -> Self {
        Self { texture, scale: Vec2::ONE, offset: Vec2::ZERO, intensity: 1.0 }
    }

    /// The same rectangle of a texture that is named in another way.
    pub(crate) fn with_texture<U>(&self, texture: U) -> Lightmap<U> {
        Lightmap { texture, scale: self.scale, offset: self.offset, intensity: self.intensity }
    }

    pub(crate) fn check_numbers(&self) -> Result<()> {
        let Self { scale, offset, intensity, .. } = self;
        if !(scale.is_finite() && offset.is_finite()) {
            return invalid(format!("scale and offset must be finite, not {scale} and {offset}"));
        }
        if !(0.0..=f32::MAX).contains(intensity) {
            return invalid(format!("intensity must be finite and zero or more, not {intensity}"));
        }
        Ok(())
    }

    /// `texture` is the one that it names.
    pub(crate) fn check(&self, texture: &BakedTexture) -> Result<()> {
        match texture.usage() {
            TextureUsage::Lightmap if texture.tiles()[0].udim.is_some() => {
                invalid("texture must be one image, not a UDIM set".into())
            }
            TextureUsage::Lightmap => self.check_numbers(),
            usage => invalid(format!("texture must be baked with the usage 'lightmap', not '{usage}'")),
        }
    }
}

fn invalid(cause: String) -> Result<()> {
    Err(Error::InvalidArgument(format!("a lightmap's {cause}")))
}

impl Renderer {
    /// Gives an instance a lightmap in place of the one that it has, or none. A failure changes nothing.
    pub fn set_lightmap(&mut self, id: InstanceId, lightmap: Option<&Lightmap>) -> Result<()> {
        let Scene { instances, materials, .. } = self.change()?;
        let index = instances.index_of(id)?;
        match lightmap {
            Some(lightmap) => instances.lightmaps.set(index, lightmap, &mut materials.textures)?,
            None => instances.lightmaps.clear(index, &mut materials.textures),
        }
        Ok(())
    }

    /// An instance's lightmap as it was last given.
    pub fn lightmap(&self, id: InstanceId) -> Result<Option<&Lightmap>> {
        Ok(self.scene.instances.lightmaps.get(self.scene.instances.index_of(id)?))
    }
}
