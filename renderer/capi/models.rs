//! Whole packs in a renderer.

use std::hash::{BuildHasher, RandomState};

use glam::DAffine3;

use super::decals::{gw_decal, gw_decal_desc};
use super::error::{gw_error, gw_result};
use super::input::{Out, choice, invalid, object, transform};
use super::instances::{gw_instance, gw_material_list, gw_transform};
use super::lights::gw_light;
use super::material::{gw_material, gw_mesh, gw_texture};
use super::packs::gw_pack;
use super::renderer::{gw_renderer, on};
use crate::{Error, Residency, Result};

/// Names a pack's textures, materials and meshes in one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_model {
    pub id: u64,
}

/// For gw_load_pack: reads and keeps all pages of its meshes, or of its textures, instead of streaming them.
pub const GW_RESIDENT_MESHES: u32 = 1;
pub const GW_RESIDENT_TEXTURES: u32 = 2;

pub(super) fn unknown() -> Error {
    Error::InvalidArgument("this model has been unloaded, or belongs to another renderer".into())
}

/// Null asks for no handles.
fn room_for<T>(handles: *mut T, count: usize, placed: usize, name: &str) -> Result<Out<T>> {
    let wanted = if handles.is_null() { 0 } else { placed };
    if count < wanted {
        return invalid(format!("there is room for {count} {name}, and the model has {wanted}"));
    }
    Out::array(handles, wanted, name)
}

/// Null is the identity.
pub(super) fn placement(given: *const gw_transform) -> Result<DAffine3> {
    Ok(if given.is_null() { DAffine3::IDENTITY } else { transform(&object(given, "world_from_model")?.columns) })
}

/// Adds all its parts or none. Nothing shows until it is placed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_load_pack(
    renderer: *mut gw_renderer,
    pack: *const gw_pack,
    flags: u32,
    model: *mut gw_model,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        if flags & !(GW_RESIDENT_MESHES | GW_RESIDENT_TEXTURES) != 0 {
            return invalid(format!("the flags {flags:#x} are not known"));
        }
        let (out, resident) = (
            Out::new(model, "model")?,
            Residency { meshes: flags & GW_RESIDENT_MESHES != 0, textures: flags & GW_RESIDENT_TEXTURES != 0 },
        );
        // Random, so that a stale handle or another renderer's does not fit.
        let id = RandomState::new().hash_one(host.models.len()) | 1;
        host.models.insert(id, host.renderer.load_model(&object(pack, "pack")?.0.model, resident)?);
        out.set(gw_model { id });
        Ok(())
    })
}

/// Places a copy of each of the pack's instances with its paint, or of none. `world_from_model` may be null. `instances`
/// has room for `count` handles, at least as many as gw_pack_info says; or it is null, for copies that stay for good.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_place_model(
    renderer: *mut gw_renderer,
    model: gw_model,
    world_from_model: *const gw_transform,
    instances: *mut gw_instance,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let loaded = host.models.get(&model.id).ok_or_else(unknown)?;
        let out = room_for(instances, count, loaded.instances.len(), "instances")?;
        let ids = host.renderer.place_model(loaded, placement(world_from_model)?)?;
        out.fill(ids.into_iter().map(Into::into));
        Ok(())
    })
}

/// The same for the pack's lights. Their ranges, sizes and intensities follow the scale, so the model looks as it did.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_place_model_lights(
    renderer: *mut gw_renderer,
    model: gw_model,
    world_from_model: *const gw_transform,
    lights: *mut gw_light,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let loaded = host.models.get(&model.id).ok_or_else(unknown)?;
        let out = room_for(lights, count, loaded.lights.len(), "lights")?;
        let ids = host.renderer.place_lights(loaded, placement(world_from_model)?)?;
        out.fill(ids.into_iter().map(Into::into));
        Ok(())
    })
}

/// The same for the pack's decals, which must be removed, or have ended, before the model is unloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_place_model_decals(
    renderer: *mut gw_renderer,
    model: gw_model,
    world_from_model: *const gw_transform,
    decals: *mut gw_decal,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let loaded = host.models.get(&model.id).ok_or_else(unknown)?;
        let out = room_for(decals, count, loaded.decals.len(), "decals")?;
        let ids = host.renderer.place_decals(loaded, placement(world_from_model)?)?;
        out.fill(ids.into_iter().map(Into::into));
        Ok(())
    })
}

/// One of those, in the model's space, to place on its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_decal(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    desc: *mut gw_decal_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let decal = choice(&host.models.get(&model.id).ok_or_else(unknown)?.decals, index, "decal of the model")?;
        Out::sized(desc, "desc").map(|(out, size)| out.set(gw_decal_desc::of(&decal, size)))
    })
}

/// One of the decals that its scene file offers for placing at run time, as with gw_decal_at_pick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_decal_kind(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    desc: *mut gw_decal_desc,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let found = host.models.get(&model.id).ok_or_else(unknown)?.decal_kinds.get(index as usize);
        let Some(kind) = found else { return invalid(format!("{index} is no kind of decal of the model")) };
        Out::sized(desc, "desc").map(|(out, size)| out.set(gw_decal_desc::of(&kind.decal, size)))
    })
}

/// The handle of one of its meshes, to place on its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_mesh(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    mesh: *mut gw_mesh,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id = choice(&host.models.get(&model.id).ok_or_else(unknown)?.meshes, index, "mesh of the model")?.to_bits();
        Out::new(mesh, "mesh").map(|out| out.set(gw_mesh { id }))
    })
}

/// The handle of one of its materials, to change or to use elsewhere.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_material(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    material: *mut gw_material,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id = choice(&host.models.get(&model.id).ok_or_else(unknown)?.materials, index, "material of the model")?
            .to_bits();
        Out::new(material, "material").map(|out| out.set(gw_material { id }))
    })
}

/// The same for a texture.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_texture(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    texture: *mut gw_texture,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id = choice(&host.models.get(&model.id).ok_or_else(unknown)?.textures, index, "texture of the model")?;
        Out::new(texture, "texture").map(|out| out.set(gw_texture { id: id.to_bits() }))
    })
}

/// The same for a list of materials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_model_get_material_list(
    renderer: *mut gw_renderer,
    model: gw_model,
    index: u32,
    list: *mut gw_material_list,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id = choice(&host.models.get(&model.id).ok_or_else(unknown)?.material_lists, index, "list of the model")?;
        Out::new(list, "list").map(|out| out.set(gw_material_list { id: id.to_bits() }))
    })
}

/// Removes its parts, once nothing uses them. After a failure it has those that are left, and can be unloaded again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_unload_model(
    renderer: *mut gw_renderer,
    model: gw_model,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        host.renderer.unload_model(host.models.get_mut(&model.id).ok_or_else(unknown)?)?;
        host.models.remove(&model.id);
        Ok(())
    })
}

/// Has a pack's panorama light the scene. With a null pack, or one without a panorama, the built-in sky and sun do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_panorama_of_pack(
    renderer: *mut gw_renderer,
    pack: *const gw_pack,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let pack = (!pack.is_null()).then(|| object(pack, "pack")).transpose()?;
        host.renderer.set_environment(pack.and_then(|pack| pack.0.model.environment.as_ref()))
    })
}
