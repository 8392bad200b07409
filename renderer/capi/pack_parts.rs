//! What a pack says of its meshes, materials, instances and kinds of decal, for a host that arranges them itself.

use std::ffi::c_char;

use super::error::{call, fixed_text, gw_error, gw_result};
use super::input::{Out, index_of, invalid, object, text};
use super::instances::gw_transform;
use super::packs::{gw_baked_mesh, gw_pack};
use crate::{BakedMesh, Casting, Result};

#[repr(C)]
pub struct gw_mesh_info {
    pub size: u32,
    /// How many materials gw_add_mesh needs for it.
    pub material_slots: u32,
    pub triangles: u64,
    /// In its own space.
    pub bounds_min: [f64; 3],
    pub bounds_max: [f64; 3],
    /// How many joints and weights a pose has for it.
    pub joint_count: u32,
    pub morph_target_count: u32,
    /// Cut short if need be.
    pub name: [c_char; 256],
}

#[repr(C)]
pub struct gw_instance_info {
    pub size: u32,
    /// Indices of the pack's. The material replaces all of the mesh's own, unless it is all ones.
    pub mesh: u32,
    pub material: u32,
    pub draw_distance: f32,
    /// From the mesh's space to the model's.
    pub transform: gw_transform,
    /// A gw_casting.
    pub shadow: u32,
    /// Where there is no `material`, the index of a list that replaces them slot by slot; or all ones.
    pub material_list: u32,
    pub no_decals: bool,
    pub reserved: [u8; 7],
}

#[repr(C)]
pub struct gw_decal_kind_info {
    pub size: u32,
    /// An index of the pack's.
    pub material: u32,
    /// Cut short if need be.
    pub name: [c_char; 256],
}

pub(super) fn part<'a, T>(all: &'a [T], index: u32, kind: &str) -> Result<&'a T> {
    all.get(index as usize).map_or_else(|| invalid(format!("the pack has no {kind} {index}")), Ok)
}

pub(super) fn find<'a>(
    mut names: impl Iterator<Item = &'a String>,
    name: *const c_char,
    kind: &str,
    index: *mut u32,
) -> Result<()> {
    let Some(name) = text(name, "the name")? else { return invalid("the name is null") };
    let Some(found) = names.position(|known| known == name) else {
        return invalid(format!("the pack has no {kind} '{name}'"));
    };
    Out::new(index, "index").map(|out| out.set(found as u32))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_mesh_info(
    pack: *const gw_pack,
    index: u32,
    info: *mut gw_mesh_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (part, (out, size)) =
            (part(&object(pack, "pack")?.0.model.meshes, index, "mesh")?, Out::sized(info, "info")?);
        out.set(gw_mesh_info {
            material_slots: part.materials.len() as u32,
            ..mesh_info(&part.mesh, &part.name, size)
        });
        Ok(())
    })
}

/// The same for a mesh on its own, which has no name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_baked_mesh_get_info(
    mesh: *const gw_baked_mesh,
    info: *mut gw_mesh_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (mesh, (out, size)) = (object(mesh, "mesh")?, Out::sized(info, "info")?);
        out.set(mesh_info(&mesh.0, "", size));
        Ok(())
    })
}

fn mesh_info(mesh: &BakedMesh, name: &str, size: u32) -> gw_mesh_info {
    gw_mesh_info {
        size,
        material_slots: mesh.tables().head.material_slots,
        triangles: mesh.triangle_count(),
        bounds_min: mesh.bounds().min.into(),
        bounds_max: mesh.bounds().max.into(),
        joint_count: mesh.joint_count() as u32,
        morph_target_count: mesh.morph_target_count() as u32,
        name: fixed_text(name),
    }
}

/// The index of the material in one of a mesh's slots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_slot(
    pack: *const gw_pack,
    mesh: u32,
    slot: u32,
    material: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let found = *part(&part(&object(pack, "pack")?.0.model.meshes, mesh, "mesh")?.materials, slot, "slot")?;
        Out::new(material, "material").map(|out| out.set(found as u32))
    })
}

/// The same in a list of materials.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_list_slot(
    pack: *const gw_pack,
    list: u32,
    slot: u32,
    material: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let found = *part(part(&object(pack, "pack")?.0.model.material_lists, list, "list")?, slot, "slot")?;
        Out::new(material, "material").map(|out| out.set(found as u32))
    })
}

/// They are in the order in which gw_place_model gives their handles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_instance_info(
    pack: *const gw_pack,
    index: u32,
    info: *mut gw_instance_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (instance, (out, size)) =
            (part(&object(pack, "pack")?.0.model.instances, index, "instance")?, Out::sized(info, "info")?);
        out.set(gw_instance_info {
            size,
            mesh: instance.mesh as u32,
            material: instance.material.map_or(u32::MAX, |material| material as u32),
            draw_distance: instance.draw_distance,
            transform: gw_transform { columns: instance.transform.to_cols_array() },
            shadow: index_of(Casting::ALL, instance.shadow),
            material_list: instance.material_list.map_or(u32::MAX, |list| list as u32),
            no_decals: !instance.receives_decals,
            reserved: [0; _],
        });
        Ok(())
    })
}

/// The index of the first material with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_find_material(
    pack: *const gw_pack,
    name: *const c_char,
    index: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let names = object(pack, "pack")?.0.model.materials.iter().map(|material| &material.name);
        find(names, name, "material", index)
    })
}

/// The same for a kind of decal, which gw_model_get_decal_kind then gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_find_decal_kind(
    pack: *const gw_pack,
    name: *const c_char,
    index: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let names = object(pack, "pack")?.0.model.decal_kinds.iter().map(|kind| &kind.name);
        find(names, name, "kind of decal", index)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_decal_kind_info(
    pack: *const gw_pack,
    index: u32,
    info: *mut gw_decal_kind_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (kind, (out, size)) =
            (part(&object(pack, "pack")?.0.model.decal_kinds, index, "kind of decal")?, Out::sized(info, "info")?);
        out.set(gw_decal_kind_info { size, material: kind.decal.material as u32, name: fixed_text(&kind.name) });
        Ok(())
    })
}
