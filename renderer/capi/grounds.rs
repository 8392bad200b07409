//! Copies of a model's ground: its landscapes, runtime textures and imprints together.

use std::hash::{BuildHasher, RandomState};

use glam::DVec3;

use super::error::{gw_error, gw_result};
use super::imprints::gw_imprint;
use super::input::{Out, choice, object};
use super::landscapes::gw_landscape;
use super::models::{gw_model, unknown};
use super::renderer::{gw_renderer, on};
use crate::Error;

/// Names a copy of a model's ground in one renderer. Zero is none.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_ground {
    pub id: u64,
}

fn removed() -> Error {
    Error::InvalidArgument("this ground has been removed, or belongs to another renderer".into())
}

/// Places a copy of each of the pack's landscapes, runtime textures and imprints, or of none. They can be moved, by an
/// `offset` of three numbers that may be null, but not turned or scaled. Remove them before the model is unloaded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_place_model_ground(
    renderer: *mut gw_renderer,
    model: gw_model,
    offset: *const f64,
    ground: *mut gw_ground,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, loaded) = (Out::new(ground, "ground")?, host.models.get(&model.id).ok_or_else(unknown)?);
        let offset = if offset.is_null() { [0.0; 3] } else { *object(offset.cast::<[f64; 3]>(), "offset")? };
        // Random, so that a stale handle or another renderer's does not fit.
        let id = RandomState::new().hash_one(host.grounds.len()) | 1;
        host.grounds.insert(id, host.renderer.place_ground(loaded, DVec3::from_array(offset))?);
        out.set(gw_ground { id });
        Ok(())
    })
}

/// The handle of one of its landscapes, in the pack's order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_ground_get_landscape(
    renderer: *mut gw_renderer,
    ground: gw_ground,
    index: u32,
    landscape: *mut gw_landscape,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id =
            choice(&host.grounds.get(&ground.id).ok_or_else(removed)?.landscapes, index, "landscape of the ground")?;
        Out::new(landscape, "landscape").map(|out| out.set(gw_landscape { id: id.to_bits() }))
    })
}

/// The same for an imprint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_ground_get_imprint(
    renderer: *mut gw_renderer,
    ground: gw_ground,
    index: u32,
    imprint: *mut gw_imprint,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let id = choice(&host.grounds.get(&ground.id).ok_or_else(removed)?.imprints, index, "imprint of the ground")?;
        Out::new(imprint, "imprint").map(|out| out.set(gw_imprint { id: id.to_bits() }))
    })
}

/// Removes those of its parts that are still there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_remove_ground(
    renderer: *mut gw_renderer,
    ground: gw_ground,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let placed = host.grounds.remove(&ground.id).ok_or_else(removed)?;
        host.renderer.remove_ground(&placed)
    })
}
