//! Baking files into packs. The runtime-only library lacks this, and the other `*_baking` modules.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use super::error::{call, gw_error, gw_log, gw_result};
use super::input::{Out, choice, object, optional, path, sized_or_zero, text};
use super::packs::gw_pack;
use crate::{BakeSettings, Error, Model, Packed, Packer, PreserveArea, Result, UpAxis};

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

/// Whether a mesh is simplified as foliage, so that it does not thin out with distance (docs/reference/foliage.md).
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

/// What is zero is left to a scene file, or else to its default. docs/reference/baking.md explains each.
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

/// What the header says may be used from any thread.
pub(super) struct AnyThread<T>(pub T);

// SAFETY: the header says so of the functions in it, and nothing else of it is used.
unsafe impl<T> Send for AnyThread<T> {}
// SAFETY: the same.
unsafe impl<T> Sync for AnyThread<T> {}

pub(super) fn given<T: PartialEq + Default>(value: T) -> Option<T> {
    optional(value, false)
}

pub(super) fn preserve_area(code: u32) -> Result<Option<PreserveArea>> {
    given(code).map(|code| choice(PreserveArea::ALL, code - 1, "gw_preserve_area")).transpose()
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
