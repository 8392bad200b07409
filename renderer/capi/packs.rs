//! Packs, and the baked meshes and textures in them. None of this needs a GPU.

use std::ffi::{c_char, c_void};
use std::io;

use super::camera::gw_camera;
use super::error::{call, gw_error, gw_result};
use super::input::{Out, choice, invalid, object, path, sized, take, text};
use super::settings::gw_settings;
use crate::{BakedMesh, BakedTexture, Pack, PackSource};

/// A whole baked model or scene. Its pages are read when a renderer needs them, also after it is destroyed.
pub struct gw_pack(pub(super) Pack);

/// A mesh at every level of detail. Any number of renderers can add it, and it may be destroyed once they have.
pub struct gw_baked_mesh(pub(super) BakedMesh);

/// The same for a texture with all its mips.
pub struct gw_baked_texture(pub(super) BakedTexture);

/// The bytes of a pack, wherever the host keeps them. They must not change.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_pack_source {
    pub size: u32,
    pub reserved: u32,
    /// Stands for it in messages.
    pub name: *const c_char,
    pub length: u64,
    /// Fills `buffer` with the bytes from `offset` on, which lie within the length, and returns whether it could.
    /// Renderers' workers call it, several at a time.
    pub read: Option<unsafe extern "C" fn(user: *mut c_void, offset: u64, buffer: *mut c_void, bytes: usize) -> bool>,
    /// Optional: called once, on any thread, when nothing will be read any more. That includes a pack that fails to open.
    pub close: Option<unsafe extern "C" fn(user: *mut c_void)>,
    pub user: *mut c_void,
}

#[repr(C)]
pub struct gw_pack_info {
    pub size: u32,
    pub meshes: u32,
    pub materials: u32,
    pub textures: u32,
    pub instances: u32,
    pub cameras: u32,
    pub lights: u32,
    pub material_lists: u32,
    pub decals: u32,
    pub decal_kinds: u32,
    pub actors: u32,
    pub landscapes: u32,
    pub runtime_textures: u32,
    pub imprints: u32,
    /// At full detail, counting instances.
    pub triangles: u64,
    /// The box around them, in the world.
    pub bounds_min: [f64; 3],
    pub bounds_max: [f64; 3],
}

struct Callbacks(gw_pack_source);

// SAFETY: the header says that its functions are called from any thread, and its name is not read again.
unsafe impl Send for Callbacks {}
// SAFETY: the same.
unsafe impl Sync for Callbacks {}

impl PackSource for Callbacks {
    fn length(&self) -> io::Result<u64> {
        Ok(self.0.length)
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if offset.checked_add(buffer.len() as u64).is_none_or(|end| end > self.0.length) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // SAFETY: the host gave the function for this, and the buffer has these bytes.
        let is_read = self
            .0
            .read
            .is_some_and(|read| unsafe { read(self.0.user, offset, buffer.as_mut_ptr().cast(), buffer.len()) });
        if is_read { Ok(()) } else { Err(io::Error::other("the host's read function failed")) }
    }
}

impl Drop for Callbacks {
    fn drop(&mut self) {
        // SAFETY: the host gave the function for this.
        self.0.close.inspect(|close| unsafe { close(self.0.user) });
    }
}

/// Opens a .grain file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_open(
    utf8_path: *const c_char,
    pack: *mut *mut gw_pack,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        Out::new(pack, "pack")?.give(gw_pack(Pack::open(path(utf8_path)?)?));
        Ok(())
    })
}

/// Opens one through the host's functions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_read(
    source: *const gw_pack_source,
    pack: *mut *mut gw_pack,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let source = Callbacks(sized(source, "source")?);
        let (out, name) = (Out::new(pack, "pack")?, text(source.0.name, "the name")?.unwrap_or("the host's pack"));
        source.0.read.map_or_else(|| invalid("the read function is null"), |_| Ok(()))?;
        out.give(gw_pack(Pack::read(name, source)?));
        Ok(())
    })
}

/// If that fails or is interrupted, what was there before is untouched.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_save(
    pack: *const gw_pack,
    utf8_path: *const c_char,
    error: *mut gw_error,
) -> gw_result {
    call(error, || object(pack, "pack")?.0.save(path(utf8_path)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_info(
    pack: *const gw_pack,
    info: *mut gw_pack_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (Pack { model, bounds }, (out, size)) = (&object(pack, "pack")?.0, Out::sized(info, "info")?);
        let counts = [
            model.meshes.len(),
            model.materials.len(),
            model.textures.len(),
            model.instances.len(),
            model.cameras.len(),
        ];
        let [meshes, materials, textures, instances, cameras] = counts.map(|count| count as u32);
        let triangles = model.instances.iter().map(|instance| model.meshes[instance.mesh].mesh.triangle_count()).sum();
        let (bounds_min, bounds_max) = (bounds.min.into(), bounds.max.into());
        out.set(gw_pack_info {
            size,
            meshes,
            materials,
            textures,
            instances,
            cameras,
            lights: model.lights.len() as u32,
            material_lists: model.material_lists.len() as u32,
            decals: model.decals.len() as u32,
            decal_kinds: model.decal_kinds.len() as u32,
            actors: model.actors.len() as u32,
            landscapes: model.landscapes.len() as u32,
            runtime_textures: model.runtime_textures.len() as u32,
            imprints: model.imprints.len() as u32,
            triangles,
            bounds_min,
            bounds_max,
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_camera(
    pack: *const gw_pack,
    index: u32,
    camera: *mut gw_camera,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (out, size) = Out::sized(camera, "camera")?;
        out.set(gw_camera::of(&choice(&object(pack, "pack")?.0.model.cameras, index, "camera of the pack")?, size));
        Ok(())
    })
}

/// The defaults, changed by what its scene file said.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_settings(
    pack: *const gw_pack,
    settings: *mut gw_settings,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (out, size) = Out::sized(settings, "settings")?;
        out.set(gw_settings::of(&object(pack, "pack")?.0.model.settings, size));
        Ok(())
    })
}

/// One of its meshes, to add with materials of the host's choice. The host destroys it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_mesh(
    pack: *const gw_pack,
    index: u32,
    mesh: *mut *mut gw_baked_mesh,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let found = object(pack, "pack")?.0.model.meshes.get(index as usize);
        let Some(part) = found else { return invalid(format!("the pack has no mesh {index}")) };
        Out::new(mesh, "mesh").map(|out| out.give(gw_baked_mesh(part.mesh.clone())))
    })
}

/// The same for a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_texture(
    pack: *const gw_pack,
    index: u32,
    texture: *mut *mut gw_baked_texture,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let found = object(pack, "pack")?.0.model.textures.get(index as usize);
        let Some(named) = found else { return invalid(format!("the pack has no texture {index}")) };
        Out::new(texture, "texture").map(|out| out.give(gw_baked_texture(named.texture.clone())))
    })
}

/// Null is ignored, here and in the next two.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_destroy(pack: *mut gw_pack) {
    take(pack);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_baked_mesh_destroy(mesh: *mut gw_baked_mesh) {
    take(mesh);
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_baked_texture_destroy(texture: *mut gw_baked_texture) {
    take(texture);
}
