//! Baking: files, and meshes and images from the host's memory. The runtime-only library lacks these functions.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use glam::{UVec2, Vec4};

use super::error::{call, gw_error, gw_log, gw_result};
use super::input::{Out, choice, invalid, object, optional, or, path, sized, sized_array, sized_or_zero, slice, text};
use super::morph_targets::{gw_morph_target, morph_targets};
use super::packs::{gw_baked_mesh, gw_baked_texture, gw_pack};
use super::renderer::{gw_renderer, on};
use crate::{
    Alpha, BakeSettings, BakedTexture, Channel, ChannelSource, Environment, Error, ImageSource, Mesh, MissingNormals,
    Model, Packed, Packer, Paging, PreserveArea, Result, TexelRegion, Texture, TextureUsage, Topology, UpAxis,
};

/// The axis that points up in a file.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_up {
    /// What a scene file says, or else Y.
    GW_UP_DEFAULT,
    GW_UP_X,
    GW_UP_Y,
    GW_UP_Z,
    GW_UP_NEGATIVE_X,
    GW_UP_NEGATIVE_Y,
    GW_UP_NEGATIVE_Z,
}

/// Whether a mesh is simplified as foliage, so that it does not thin out with distance. docs/foliage.md explains it.
#[repr(u32)]
#[allow(dead_code)]
pub enum gw_preserve_area {
    /// What a scene file says, or else as GW_PRESERVE_AREA_AUTO.
    GW_PRESERVE_AREA_DEFAULT,
    /// If it is made of small, thin pieces, or is a lattice.
    GW_PRESERVE_AREA_AUTO,
    GW_PRESERVE_AREA_ON,
    GW_PRESERVE_AREA_OFF,
}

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

/// What is zero is left to a scene file, or else to its default. docs/baking.md explains each.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_bake_desc {
    pub size: u32,
    /// A gw_up.
    pub up: u32,
    pub precision: f64,
    /// In percent.
    pub keep: f64,
    pub trim: f64,
    pub unit_scale: f64,
    pub page_size: u32,
    pub page_border: u32,
    pub threads: u32,
    /// Makes a bad image an error, and not a warning.
    pub strict: bool,
    pub no_cache: bool,
    /// Closes the seams of every mesh, and not only of those whose materials deform them.
    pub closes_seams: bool,
    pub memory_bytes: u64,
    pub cache_limit_bytes: u64,
    pub cache_folder: *const c_char,
    /// Called from any thread, one call at a time, with the work that is done and how much there is.
    pub progress: Option<unsafe extern "C" fn(user: *mut c_void, done: u64, total: u64)>,
    pub user: *mut c_void,
    pub log: gw_log,
    /// A gw_preserve_area.
    pub preserve_area: u32,
    pub reserved: u32,
}

/// Indexed triangles, or else points and lines, which need not be welded or clean. Each stream but the positions may be null.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_mesh_desc {
    pub size: u32,
    pub vertex_count: u32,
    pub triangle_count: u32,
    /// Where there are no normals, each triangle gets its own. By default they are smooth but for creases.
    pub flat: bool,
    /// Makes the missing tangents that a normal map needs, along this UV set.
    pub make_tangents: bool,
    pub tangent_uv_set: u8,
    /// Added to every position, so that a survey far from its origin keeps its precision.
    pub origin: [f64; 3],
    /// Three floats a vertex.
    pub positions: *const f32,
    pub normals: *const f32,
    /// Four, as in glTF.
    pub tangents: *const f32,
    /// Two, with V running down.
    pub uvs: [*const f32; 2],
    /// Four bytes: sRGB and linear alpha.
    pub colors: *const u8,
    /// Three a triangle, so that cross(b - a, c - a) points out of its front.
    pub indices: *const u32,
    /// One a triangle; or one a point, and then one a line.
    pub material_slots: *const u16,
    /// A mesh that has either has no triangles. They are lit only if they have normals.
    pub point_count: u32,
    pub line_count: u32,
    /// One a point. Null stands for 0, 1, 2 and so on.
    pub point_indices: *const u32,
    /// Two a line.
    pub line_indices: *const u32,
    /// Four a vertex in each of two sets, as in glTF. A joint is below 4,096.
    pub joints: [*const u16; 2],
    /// One for each of those. The baker makes a vertex's weights sum to one.
    pub weights: [*const f32; 2],
    pub morph_targets: *const gw_morph_target,
    /// At most 4,096.
    pub morph_target_count: u32,
    /// A gw_preserve_area.
    pub preserve_area: u32,
    /// Keeps UV seams, hard edges and the borders of materials shut under a material with displacement or an offset.
    pub closes_seams: bool,
    pub reserved: [u8; 7],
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
    /// time, for as long as any of them has the texture.
    pub generate: Option<unsafe extern "C" fn(user: *mut c_void, region: *const gw_texel_region, texels: *mut f32)>,
    pub user: *mut c_void,
    /// Of a generated texture.
    pub width: u32,
    pub height: u32,
    /// For one of images: its red, green, blue and alpha, which are put together before all else.
    pub channels: [gw_channel; 4],
}

/// What the header says may be used from any thread.
struct AnyThread<T>(T);

// SAFETY: the header says so of the functions in it, and nothing else of it is used.
unsafe impl<T> Send for AnyThread<T> {}
// SAFETY: the same.
unsafe impl<T> Sync for AnyThread<T> {}

fn given<T: PartialEq + Default>(value: T) -> Option<T> {
    optional(value, false)
}

fn preserve_area(code: u32) -> Result<Option<PreserveArea>> {
    given(code).map(|code| choice(PreserveArea::ALL, code - 1, "gw_preserve_area")).transpose()
}

/// `count` entries of `N` values, or none for a null pointer.
pub(super) fn stream<T: Copy, U: From<[T; N]>, const N: usize>(
    first: *const T,
    count: usize,
    name: &str,
) -> Result<Vec<U>> {
    Ok(slice(first.cast::<[T; N]>(), if first.is_null() { 0 } else { count }, name)?
        .iter()
        .map(|&entry| entry.into())
        .collect())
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

fn bake_pack(
    desc: *const gw_bake_desc,
    pack: *mut *mut gw_pack,
    bake: impl FnOnce(&Packer, &BakeSettings, &(dyn Fn(u64, u64) + Sync)) -> Result<Packed>,
) -> Result<()> {
    let (desc, out, plain) = (sized_or_zero(desc, "desc")?, Out::new(pack, "pack")?, Packer::default());
    let settings = BakeSettings {
        precision: given(desc.precision),
        keep: given(desc.keep),
        trim: given(desc.trim),
        preserve_area: preserve_area(desc.preserve_area)?,
        up: given(desc.up).map(|up| choice(UpAxis::ALL, up - 1, "gw_up")).transpose()?,
        unit_scale: given(desc.unit_scale),
        page_size: given(desc.page_size),
        page_border: given(desc.page_border),
        strict: given(desc.strict),
        closes_seams: given(desc.closes_seams),
        ..BakeSettings::default()
    };
    let packer = Packer {
        cache_folder: text(desc.cache_folder, "the cache folder")?.map(Into::into).or(plain.cache_folder),
        uses_cache: !desc.no_cache,
        cache_limit: given(desc.cache_limit_bytes).unwrap_or(plain.cache_limit),
        memory: given(desc.memory_bytes),
        threads: given(desc.threads as usize),
    };
    let turns = Mutex::new(AnyThread(desc));
    let progress = |done: u64, total: u64| {
        if let Ok(AnyThread(gw_bake_desc { progress: Some(report), user, .. })) = turns.lock().as_deref() {
            // SAFETY: the host gave the function for this.
            unsafe { report(*user, done, total) };
        }
    };
    let packed = bake(&packer, &settings, &progress)?.pack;
    packed.model.warnings.iter().for_each(|warning| desc.log.send(warning));
    out.give(gw_pack(packed));
    Ok(())
}

/// Reads a model, an asset's folder, a scene file or a pack, and bakes what the cache lacks. `desc` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_file(
    utf8_path: *const c_char,
    desc: *const gw_bake_desc,
    pack: *mut *mut gw_pack,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        bake_pack(desc, pack, |packer, settings, progress| packer.pack_file(path(utf8_path)?, settings, progress))
    })
}

/// The same for a folder of maps as ambientCG, Poly Haven and Megascans name them. The pack has one material, its
/// textures, and nothing else, so gw_load_pack and gw_model_get_material with index 0 give a material for any mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_texture_set(
    utf8_folder: *const c_char,
    desc: *const gw_bake_desc,
    pack: *mut *mut gw_pack,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        bake_pack(desc, pack, |packer, settings, progress| {
            let folder = path(utf8_folder)?;
            packer.pack_model(&folder.to_string_lossy(), Model::load_texture_set(&folder)?, settings, progress)
        })
    })
}

/// Writes a .glb of the whole pack with at most `percent` of its triangles, for collision or for other renderers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_save_fallback(
    pack: *const gw_pack,
    percent: f64,
    utf8_path: *const c_char,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (path, bytes) = (path(utf8_path)?, object(pack, "pack")?.0.fallback_gltf(percent, true)?);
        crate::replace::replace_file(&path, |mut file| {
            std::io::Write::write_all(&mut file, &bytes).map_err(|cause| Error::Io { path: path.clone(), cause })
        })
    })
}

/// In memory, on all cores.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_mesh(
    desc: *const gw_mesh_desc,
    mesh: *mut *mut gw_baked_mesh,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (desc, out) = (sized(desc, "desc")?, Out::new(mesh, "mesh")?);
        let (vertices, triangles) = (desc.vertex_count as usize, desc.triangle_count as usize);
        let (points, lines) = (desc.point_count as usize, desc.line_count as usize);
        object(desc.positions, "positions")?;
        match (triangles, points + lines) {
            (_, 0) => object(desc.indices, "indices").map(drop)?,
            (0, _) => {}
            _ => return invalid("a mesh has either triangles, or points and lines; bake them as two meshes"),
        }
        let slots = triangles + points + lines;
        let joints = |set: usize| stream::<_, _, 4>(desc.joints[set], vertices, "joints");
        let weights = |set: usize| stream::<_, Vec4, 4>(desc.weights[set], vertices, "weights");
        let mut mesh = Mesh {
            origin: desc.origin.into(),
            positions: stream::<_, _, 3>(desc.positions, vertices, "positions")?,
            normals: stream::<_, _, 3>(desc.normals, vertices, "normals")?,
            missing_normals: if desc.flat { MissingNormals::Flat } else { MissingNormals::Smooth },
            uvs: [stream::<_, _, 2>(desc.uvs[0], vertices, "uvs")?, stream::<_, _, 2>(desc.uvs[1], vertices, "uvs")?],
            tangents: stream::<_, Vec4, 4>(desc.tangents, vertices, "tangents")?,
            tangent_uv_set: desc.make_tangents.then_some(desc.tangent_uv_set.into()),
            colors: stream::<_, _, 4>(desc.colors, vertices, "colors")?,
            joints: [joints(0)?, joints(1)?],
            weights: [weights(0)?, weights(1)?],
            morph_targets: morph_targets(desc.morph_targets, desc.morph_target_count, vertices)?,
            closes_seams: desc.closes_seams,
            preserve_area: preserve_area(desc.preserve_area)?.unwrap_or_default(),
            topology: Topology::Triangles,
            triangles: stream::<_, _, 3>(desc.indices, triangles, "indices")?,
            material_slots: stream::<_, [u16; 1], 1>(desc.material_slots, slots, "material_slots")?.into_flattened(),
        };
        if points + lines > 0 {
            match desc.point_indices.is_null() {
                true if points > vertices => {
                    return invalid(format!("{points} points need more than {vertices} vertices"));
                }
                true => mesh.push_points(0..desc.point_count),
                false => mesh.push_points(slice(desc.point_indices, points, "point_indices")?.iter().copied()),
            }
            mesh.push_lines(slice(desc.line_indices.cast::<[u32; 2]>(), lines, "line_indices")?.iter().copied());
        }
        out.give(gw_baked_mesh(crate::bake(&mesh, |_| {})?));
        Ok(())
    })
}

/// The same for a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_bake_texture(
    desc: *const gw_texture_desc,
    texture: *mut *mut gw_baked_texture,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (desc, out, plain) = (sized(desc, "desc")?, Out::new(texture, "texture")?, Paging::default());
        let usage = choice(TextureUsage::ALL, desc.usage, "gw_usage")?;
        let paging = Paging::new(or(desc.page_size, plain.size, false), or(desc.page_border, plain.border, false))?;
        let images = images(desc.images, desc.image_count)?;
        let [red, green, blue, alpha] = desc.channels.map(|channel| channel.channel());
        let channels = [red?, green?, blue?, alpha?];
        let alpha =
            if desc.has_alpha { given(desc.alpha_cutoff).map_or(Alpha::Blend, Alpha::Mask) } else { Alpha::Ignored };
        let baked = match (desc.generate, AnyThread(desc.user)) {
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
                    unsafe { generate(user.0, &region, texels.as_mut_ptr().cast()) };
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
        Environment::load(path(utf8_path)?).map(|panorama| host.renderer.set_environment(Some(&panorama)))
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
            .map(|panorama| host.renderer.set_environment(Some(&panorama)))
    })
}
