//! Baking a texture or a panorama from files, from the host's memory or from its function.

use std::ffi::{c_char, c_void};

use glam::UVec2;

use super::baking::{AnyThread, given};
use super::error::{call, gw_error, gw_result};
use super::input::{Out, choice, invalid, optional, or, path, sized, sized_array, slice};
use super::packs::gw_baked_texture;
use super::renderer::{gw_renderer, on};
use crate::{
    Alpha, BakedTexture, Channel, ChannelSource, Environment, ImageSource, Paging, Result, TexelRegion, Texture,
    TextureUsage,
};

/// What a texture's texels mean.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_usage {
    /// sRGB, with linear alpha.
    GW_USAGE_COLOR,
    /// Linear red, green and blue, such as glTF's occlusion, roughness and metal.
    GW_USAGE_DATA,
    /// Tangent-space normals with green up.
    GW_USAGE_NORMAL,
    /// One linear channel.
    GW_USAGE_MASK,
    /// The same in 16 bits.
    GW_USAGE_HEIGHT,
    /// Baked light. Floats are linear and may exceed 1, also those that a function makes. Integers are sRGB.
    GW_USAGE_LIGHTMAP,
}

/// One image: exactly one of a path, a file's bytes, or texels row by row from the top.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_image_desc {
    pub size: u32,
    /// 1001 to 1999 for a tile of a UDIM set.
    pub udim: u32,
    pub path: *const c_char,
    pub encoded: *const c_void,
    pub encoded_bytes: usize,
    pub rgba8: *const u8,
    pub rgba16: *const u16,
    pub width: u32,
    pub height: u32,
}

/// Where a channel of a texture is taken from. By default that is the same channel of the texture's own image. Values
/// are taken as they are stored.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_channel {
    /// Optional: other images, as a texture has them. All are stretched to the widest and the highest.
    pub images: *const gw_image_desc,
    pub image_count: u32,
    /// Of those: 0 is red and 3 is alpha.
    pub channel: u32,
    /// Or else one value, up to 1.
    pub constant: f32,
    /// Takes that also where it is zero.
    pub has_constant: bool,
    /// Takes the value from 1, which makes roughness of gloss, or turns the green of DirectX normals up.
    pub invert: bool,
    pub reserved: [u8; 2],
}

/// The texels that a generated texture asks for. They may reach outside their level, where one that repeats should wrap.
#[repr(C)]
pub struct gw_texel_region {
    pub level: u32,
    pub level_width: u32,
    pub level_height: u32,
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

/// Either images, or a function that makes each page when it is wanted.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_texture_desc {
    pub size: u32,
    /// A gw_usage.
    pub usage: u32,
    /// One image, or the tiles of a UDIM set in rising order.
    pub images: *const gw_image_desc,
    pub image_count: u32,
    /// For a mask or a height: 0 is red and 3 is alpha.
    pub channel: u32,
    /// 128 and 4 by default.
    pub page_size: u32,
    pub page_border: u32,
    /// For a colour whose alpha is its opacity. Mips keep the share of texels that reach the cutoff, if there is one.
    pub has_alpha: bool,
    pub alpha_cutoff: f32,
    /// Fills a region with four floats a texel, from 0 to 1 as they are stored. Renderers' workers call it, several at a
    /// time, until `release` is called.
    pub generate: Option<unsafe extern "C" fn(user: *mut c_void, region: *const gw_texel_region, texels: *mut f32)>,
    pub user: *mut c_void,
    /// Of a generated texture.
    pub width: u32,
    pub height: u32,
    /// For one of images: its red, green, blue and alpha, which are put together before all else.
    pub channels: [gw_channel; 4],
    /// Optional: called once, on any thread, when `generate` will not be called any more. That may be a while after the
    /// texture is removed and destroyed. It includes a texture that is refused.
    pub release: Option<unsafe extern "C" fn(user: *mut c_void)>,
}

/// A generated texture's `user`, and its `release`.
struct Lent(*mut c_void, Option<unsafe extern "C" fn(user: *mut c_void)>);

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: the host gave the function for this.
        self.1.inspect(|release| unsafe { release(self.0) });
    }
}

impl gw_image_desc {
    fn source(&self) -> Result<(Option<u32>, ImageSource)> {
        let (size, count) = (UVec2::new(self.width, self.height), self.width as usize * self.height as usize);
        let source = match [self.path.cast::<c_void>(), self.encoded, self.rgba8.cast(), self.rgba16.cast()]
            .map(|it| !it.is_null())
        {
            [true, false, false, false] => ImageSource::File(path(self.path)?),
            [false, true, false, false] => {
                ImageSource::Encoded(slice(self.encoded.cast::<u8>(), self.encoded_bytes, "encoded")?.into())
            }
            [false, false, ..] if count == 0 => return invalid(format!("an image of {size} has no texels")),
            [false, false, true, false] => {
                ImageSource::Rgba8(size, slice(self.rgba8.cast::<[u8; 4]>(), count, "rgba8")?.into())
            }
            [false, false, false, true] => {
                ImageSource::Rgba16(size, slice(self.rgba16.cast::<[u16; 4]>(), count, "rgba16")?.into())
            }
            _ => return invalid("an image needs exactly one of path, encoded, rgba8 and rgba16"),
        };
        Ok((given(self.udim), source))
    }
}

fn images(first: *const gw_image_desc, count: u32) -> Result<Vec<(Option<u32>, ImageSource)>> {
    sized_array(first, count as usize, "images")?.map(|image| image?.source()).collect()
}

impl gw_channel {
    fn channel(&self) -> Result<Channel> {
        let source = match (self.image_count, optional(self.constant, self.has_constant)) {
            (0, _) if self.channel != 0 => return invalid("a channel that is taken from another needs images"),
            (0, constant) => constant.map_or(ChannelSource::Own, ChannelSource::Constant),
            (count, None) => ChannelSource::Image(images(self.images, count)?, self.channel),
            _ => return invalid("a channel has either images or a constant, not both"),
        };
        Ok(Channel { source, invert: self.invert })
    }
}

/// The same for a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_texture(
    desc: *const gw_texture_desc,
    texture: *mut *mut gw_baked_texture,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let desc = sized(desc, "desc")?;
        let lent = AnyThread(Lent(desc.user, desc.release));
        let (out, plain) = (Out::new(texture, "texture")?, Paging::default());
        let usage = choice(TextureUsage::ALL, desc.usage, "gw_usage")?;
        let paging = Paging::new(or(desc.page_size, plain.size, false), or(desc.page_border, plain.border, false))?;
        let images = images(desc.images, desc.image_count)?;
        let [red, green, blue, alpha] = desc.channels.map(|channel| channel.channel());
        let channels = [red?, green?, blue?, alpha?];
        let alpha =
            if desc.has_alpha { given(desc.alpha_cutoff).map_or(Alpha::Blend, Alpha::Mask) } else { Alpha::Ignored };
        let baked = match (desc.generate, lent) {
            (Some(_), _) if !images.is_empty() => {
                return invalid("a texture has either images or a function, not both");
            }
            (Some(_), _) if channels != <[Channel; 4]>::default() => {
                return invalid("a texture that a function makes cannot have channels");
            }
            (Some(generate), user) => {
                BakedTexture::generated(UVec2::new(desc.width, desc.height), usage, paging, move |region, texels| {
                    let (TexelRegion { level, level_size, corner, size }, user) = (region, &user);
                    let region = gw_texel_region {
                        level,
                        level_width: level_size.x,
                        level_height: level_size.y,
                        x: corner.x,
                        y: corner.y,
                        width: size.x,
                        height: size.y,
                    };
                    // SAFETY: the host gave the function for this, and there is a texel for each of the region's.
                    unsafe { generate(user.0.0, &region, texels.as_mut_ptr().cast()) };
                })
            }
            (None, _) => {
                let channel = desc.channel;
                crate::bake_texture(&Texture { images, usage, channel, channels, alpha, roughening: None }, paging)
            }
        };
        out.give(gw_baked_texture(baked?));
        Ok(())
    })
}

/// Has an equirectangular image, such as an HDR or EXR file, light the scene and stand behind it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_panorama_file(
    renderer: *mut gw_renderer,
    utf8_path: *const c_char,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        Environment::load(path(utf8_path)?).and_then(|panorama| host.renderer.set_environment(Some(&panorama)))
    })
}

/// The same with three floats of radiance a texel, row by row from the top.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_panorama(
    renderer: *mut gw_renderer,
    width: u32,
    height: u32,
    rgb: *const f32,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let texels = slice(rgb.cast::<glam::Vec3>(), width as usize * height as usize, "rgb")?;
        Environment::from_radiance(UVec2::new(width, height), texels)
            .and_then(|panorama| host.renderer.set_environment(Some(&panorama)))
    })
}
