//! Poses: the host's own, and those of a pack's clips.

use std::ffi::c_char;

use glam::Affine3A;

use super::error::{call, fixed_text, gw_error, gw_result};
use super::input::{Out, invalid, object, or, sized, slice};
use super::instances::{gw_instance, gw_transform};
use super::models::{gw_model, placement, unknown};
use super::pack_parts::{find, part};
use super::packs::gw_pack;
use super::renderer::{gw_renderer, on};
use crate::animation::Cast;
use crate::{Actor, Armature, InstanceId, Playback, Pose, Result};

/// Three axes and then a translation. It takes the mesh's space at rest to that space in the pose, so it includes the
/// inverse bind matrix.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_joint {
    pub columns: [f32; 12],
}

/// For gw_playback: the default pose.
pub const GW_NO_CLIP: u32 = 0xffffffff;

/// How a clip follows a clock. By default the first one loops at its own pace.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_playback {
    pub size: u32,
    /// One of its actor's, or GW_NO_CLIP.
    pub clip: u32,
    /// The second of the clip at which the clock reads 0.
    pub start: f64,
    /// Seconds of the clip in one of the clock; 1 by default. A negative one plays backward.
    pub speed: f64,
    /// It holds its first and its last pose, instead of looping.
    pub once: bool,
    /// A speed of zero means that.
    pub literal: bool,
    pub reserved: [u8; 6],
}

/// A placed copy of a tree of nodes, which moves or deforms some of a pack's instances. A glTF file has one at most.
#[repr(C)]
pub struct gw_actor_info {
    pub size: u32,
    pub clips: u32,
    pub nodes: u32,
    /// None of its instances comes before this one of the pack's.
    pub first_instance: u32,
}

#[repr(C)]
pub struct gw_clip_info {
    pub size: u32,
    pub reserved: u32,
    /// From 0 to its last key.
    pub seconds: f64,
    pub name: [c_char; 256],
}

impl From<gw_instance> for InstanceId {
    fn from(instance: gw_instance) -> Self {
        Self::from_bits(instance.id)
    }
}

fn playback_of(given: *const gw_playback) -> Result<Playback> {
    let gw_playback { clip, start, speed, once, literal, .. } = sized(given, "playback")?;
    let clip = (clip != GW_NO_CLIP).then_some(clip as usize);
    Ok(Playback { clip, start, speed: or(speed, 1.0, literal), loops: !once })
}

fn actor_of<'a>(pack: *const gw_pack, index: u32) -> Result<(&'a Actor, &'a Armature)> {
    let model = &object(pack, "pack")?.0.model;
    part(&model.actors, index, "actor").map(|actor| (actor, &model.armatures[actor.armature]))
}

/// Gives an instance of a skinned or morphed mesh a pose, which it keeps until the next. There are at least as many
/// joints as the mesh has, or none, which leaves its skin at rest. Morph targets beyond `weights` have no weight.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_set_pose(
    renderer: *mut gw_renderer,
    instance: gw_instance,
    joints: *const gw_joint,
    joint_count: usize,
    weights: *const f32,
    weight_count: usize,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let joints = slice(joints, joint_count, "joints")?.iter().map(|it| Affine3A::from_cols_array(&it.columns));
        host.renderer.set_pose(instance.into(), &Vec::from_iter(joints), slice(weights, weight_count, "weights")?)
    })
}

/// Poses each actor of a placed model that has a clip, as its playback says when the clock reads `seconds`. The
/// arguments before that are those of gw_place_model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_animate_model(
    renderer: *mut gw_renderer,
    model: gw_model,
    world_from_model: *const gw_transform,
    instances: *const gw_instance,
    count: usize,
    seconds: f64,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (loaded, instances) =
            (host.models.get(&model.id).ok_or_else(unknown)?, slice(instances, count, "instances")?);
        Cast::new(loaded, instances, placement(world_from_model)?)?.animate(&mut host.renderer, seconds)
    })
}

/// The same for one actor, with another playback than its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_animate_actor(
    renderer: *mut gw_renderer,
    model: gw_model,
    world_from_model: *const gw_transform,
    instances: *const gw_instance,
    count: usize,
    actor: u32,
    playback: *const gw_playback,
    seconds: f64,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let loaded = host.models.get(&model.id).ok_or_else(unknown)?;
        let cast = Cast::new(loaded, slice(instances, count, "instances")?, placement(world_from_model)?)?;
        cast.animate_actor(&mut host.renderer, actor as usize, playback_of(playback)?, seconds)
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_actor_info(
    pack: *const gw_pack,
    actor: u32,
    info: *mut gw_actor_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let ((actor, armature), (out, size)) = (actor_of(pack, actor)?, Out::sized(info, "info")?);
        let [clips, nodes] = [armature.clips().len(), armature.nodes().len()].map(|count| count as u32);
        out.set(gw_actor_info { size, clips, nodes, first_instance: actor.first_instance as u32 });
        Ok(())
    })
}

/// What gw_animate_model has an actor play.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_playback(
    pack: *const gw_pack,
    actor: u32,
    playback: *mut gw_playback,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let Playback { clip, start, speed, loops } = actor_of(pack, actor)?.0.playback;
        let (clip, (out, size)) = (clip.map_or(GW_NO_CLIP, |clip| clip as u32), Out::sized(playback, "playback")?);
        out.set(gw_playback { size, clip, start, speed, once: !loops, literal: true, reserved: [0; _] });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_clip_info(
    pack: *const gw_pack,
    actor: u32,
    clip: u32,
    info: *mut gw_clip_info,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (clip, (out, size)) = (part(actor_of(pack, actor)?.1.clips(), clip, "clip")?, Out::sized(info, "info")?);
        out.set(gw_clip_info { size, reserved: 0, seconds: clip.seconds(), name: fixed_text(&clip.name) });
        Ok(())
    })
}

/// The index of an actor's first clip with this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_find_clip(
    pack: *const gw_pack,
    actor: u32,
    name: *const c_char,
    index: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || find(actor_of(pack, actor)?.1.clips().iter().map(|clip| &clip.name), name, "clip", index))
}

/// The same for a node.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_find_node(
    pack: *const gw_pack,
    actor: u32,
    name: *const c_char,
    index: *mut u32,
    error: *mut gw_error,
) -> gw_result {
    call(error, || find(actor_of(pack, actor)?.1.nodes().iter().map(|node| &node.name), name, "node", index))
}

/// For each of an actor's nodes, the transform from its space to the model's when the clock reads `seconds`. With
/// that a host has a light, a camera or a prop follow one. `nodes` has room for `count`, as many as there are or more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_pack_get_node_transforms(
    pack: *const gw_pack,
    actor: u32,
    playback: *const gw_playback,
    seconds: f64,
    nodes: *mut gw_transform,
    count: usize,
    error: *mut gw_error,
) -> gw_result {
    call(error, || {
        let (actor, armature) = actor_of(pack, actor)?;
        if count < armature.nodes().len() {
            return invalid(format!("there is room for {count} nodes, and the actor has {}", armature.nodes().len()));
        }
        let (out, pose) = (Out::array(nodes, count, "nodes")?, Pose::new(armature, &playback_of(playback)?, seconds)?);
        out.fill(pose.nodes().iter().map(|&node| gw_transform { columns: (actor.transform * node).to_cols_array() }));
        Ok(())
    })
}
