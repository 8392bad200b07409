//! What comes back from finished frames: figures and picks. None of it waits.

use std::ffi::c_char;

use super::error::{fixed_text, gw_error, gw_result};
use super::input::{Out, invalid};
use super::instances::gw_instance;
use super::landscapes::gw_landscape;
use super::renderer::{gw_renderer, on};
use crate::{InstanceId, LandscapeId, Stats};

/// The state of one kind of streaming.
#[repr(C)]
pub struct gw_streaming_stats {
    /// The most that the pools may take, the memory that they have, and the pages in them.
    pub budget_bytes: u64,
    pub pool_bytes: u64,
    pub resident_bytes: u64,
    /// What the frame wanted, whether it fits or not.
    pub wanted_bytes: u64,
    /// In this frame.
    pub uploaded_bytes: u64,
    pub resident_pages: u64,
    pub pending_pages: u64,
    /// In all frames so far.
    pub evicted_pages: u64,
    pub failed_pages: u64,
}

/// The state of the shadow maps.
#[repr(C)]
pub struct gw_shadow_stats {
    /// The most that a view's pool may take, and the memory that the pools have.
    pub budget_bytes: u64,
    pub pool_bytes: u64,
    /// Pages that an earlier frame had drawn, that this one drew, and that it left for the next.
    pub cached_pages: u64,
    pub drawn_pages: u64,
    pub pending_pages: u64,
    /// Drawn into pages.
    pub triangles: u64,
    /// How many levels coarser than asked the shadows are so that they fit the pool.
    pub coarsening: u32,
    /// Lights that have shadows, counting the sun, and those in sight that are past the limit for that.
    pub lights: u32,
    pub lights_left_out: u32,
    pub reserved: u32,
}

/// The state of all runtime textures. A page counts once, however many formats it has.
#[repr(C)]
pub struct gw_runtime_stats {
    /// In this frame, and in all frames so far.
    pub drawn_pages: u64,
    pub total_drawn_pages: u64,
    /// The same for resident pages that went out of date.
    pub invalidated_pages: u64,
    pub total_invalidated_pages: u64,
    /// Wanted by this frame, and still to be drawn.
    pub pending_pages: u64,
    /// In the texture pools, whose figures include them.
    pub resident_pages: u64,
    pub resident_bytes: u64,
    pub table_bytes: u64,
    /// Those that have finer levels than the whole texture has.
    pub sectors: u64,
    /// The part of gpu_shading_ms that drew, compressed and copied pages.
    pub draw_ms: f64,
}

/// The figures of one finished frame, for all its views together. docs/reference/command.md explains each.
#[repr(C)]
pub struct gw_stats {
    pub size: u32,
    /// Whether another frame of the same views would show no more detail.
    pub settled: bool,
    /// Counts from 1. It is 0, like all else, until a frame has finished.
    pub frame: u64,
    pub cpu_ms: f64,
    pub gpu_frame_ms: f64,
    pub gpu_visibility_ms: f64,
    pub gpu_shadows_ms: f64,
    pub gpu_shading_ms: f64,
    pub gpu_effects_ms: f64,
    pub device_bytes: u64,
    pub instances: u64,
    pub source_triangles: u64,
    pub triangles: u64,
    pub clusters_compute: u64,
    pub clusters_hardware: u64,
    /// Pixels of blended surfaces, counting each layer, and those of them for which there was no room yet.
    pub blended_fragments: u64,
    pub dropped_fragments: u64,
    pub geometry: gw_streaming_stats,
    pub textures: gw_streaming_stats,
    pub shadows: gw_shadow_stats,
    /// These three are zero unless a full pool or a full list made the frame coarser than asked.
    pub pool_error: f32,
    pub mip_bias: f32,
    pub overflows: u32,
    /// For gw_get_pass.
    pub pass_count: u32,
    /// As in gw_settings, to spare a later run the measuring.
    pub crossover: [f32; 2],
    /// Clusters that were posed, offset or displaced, and parts of displaced triangles that were diced.
    pub deformed_clusters: u64,
    pub patches: u64,
    /// How often the diced triangles were halved in number so that they fit.
    pub coarser_dicing: u32,
    pub reserved: u32,
    pub runtime: gw_runtime_stats,
}

#[repr(C)]
pub struct gw_pass {
    pub size: u32,
    pub reserved: u32,
    pub gpu_ms: f64,
    /// Also its label in profilers.
    pub name: [c_char; 64],
}

/// The answer to a view's pick.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct gw_pick {
    pub size: u32,
    /// The view's place in its frame.
    pub view: u32,
    /// The frame that asked, or 0 if no answer was waiting.
    pub frame: u64,
    pub pixel: [u32; 2],
    /// None over the background or a landscape, and if it has been removed since.
    pub instance: gw_instance,
    /// In the world.
    pub position: [f64; 3],
    /// On the side that is seen, without its map.
    pub normal: [f32; 3],
    /// Whether there was a surface.
    pub hit: bool,
    pub reserved: [u8; 3],
    /// None unless it has met one that is still there.
    pub landscape: gw_landscape,
}

/// Of the newest frame that is known to have finished: two or three back, or after gw_wait the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_stats(
    renderer: *mut gw_renderer,
    stats: *mut gw_stats,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let ((out, size), none) = (Out::sized(stats, "stats")?, Stats::default());
        let &Stats {
            frame,
            settled,
            cpu_ms,
            device_bytes,
            ref gpu_ms,
            ref geometry,
            ref streaming,
            ref textures,
            ref runtime,
            ref shadows,
            crossover,
        } = host.renderer.stats().unwrap_or(&none);
        macro_rules! figures {
            ($memory:ident, $pages:ident) => {
                gw_streaming_stats {
                    budget_bytes: $pages.budget_bytes,
                    pool_bytes: $memory.pool_bytes,
                    resident_bytes: $memory.resident_bytes,
                    wanted_bytes: $pages.wanted_bytes,
                    uploaded_bytes: $pages.uploaded_bytes,
                    resident_pages: $pages.resident_pages,
                    pending_pages: $pages.pending_pages,
                    evicted_pages: $pages.evicted_pages,
                    failed_pages: $pages.failed_pages,
                }
            };
        }
        out.set(gw_stats {
            size,
            settled,
            frame,
            cpu_ms,
            device_bytes,
            gpu_frame_ms: gpu_ms.frame,
            gpu_visibility_ms: gpu_ms.visibility,
            gpu_shadows_ms: gpu_ms.shadows,
            gpu_shading_ms: gpu_ms.shading,
            gpu_effects_ms: gpu_ms.effects,
            instances: geometry.instances,
            source_triangles: geometry.source_triangles,
            triangles: geometry.triangles,
            clusters_compute: geometry.clusters_compute,
            clusters_hardware: geometry.clusters_hardware,
            blended_fragments: geometry.blended_fragments,
            dropped_fragments: geometry.dropped_fragments,
            geometry: figures!(geometry, streaming),
            textures: figures!(textures, textures),
            shadows: gw_shadow_stats {
                budget_bytes: shadows.budget_bytes,
                pool_bytes: shadows.pool_bytes,
                cached_pages: shadows.cached_pages,
                drawn_pages: shadows.drawn_pages,
                pending_pages: shadows.pending_pages,
                triangles: shadows.triangles,
                coarsening: shadows.coarsening,
                lights: shadows.lights,
                lights_left_out: shadows.lights_left_out,
                reserved: 0,
            },
            runtime: gw_runtime_stats {
                drawn_pages: runtime.drawn_pages,
                invalidated_pages: runtime.invalidated_pages,
                total_drawn_pages: runtime.total_drawn_pages,
                total_invalidated_pages: runtime.total_invalidated_pages,
                pending_pages: runtime.pending_pages,
                resident_pages: runtime.resident_pages,
                resident_bytes: runtime.resident_bytes,
                table_bytes: runtime.table_bytes,
                sectors: runtime.sectors,
                draw_ms: runtime.draw_ms,
            },
            pool_error: streaming.pool_error,
            mip_bias: textures.mip_bias,
            overflows: geometry.overflows,
            deformed_clusters: geometry.deformed_clusters,
            patches: geometry.patches,
            coarser_dicing: geometry.coarser_dicing,
            reserved: 0,
            pass_count: gpu_ms.passes.len() as u32,
            crossover: crossover.map_or([0.0; 2], |at| [at.tiled, at.hardware]),
        });
        Ok(())
    })
}

/// One of the same frame's passes, in the order in which they first ran.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_get_pass(
    renderer: *mut gw_renderer,
    index: u32,
    pass: *mut gw_pass,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let found = host.renderer.stats().and_then(|stats| stats.gpu_ms.passes.get(index as usize));
        let Some((name, gpu_ms)) = found else { return invalid(format!("there is no pass {index}")) };
        Out::sized(pass, "pass")
            .map(|(out, size)| out.set(gw_pass { size, reserved: 0, gpu_ms: *gpu_ms, name: fixed_text(name) }))
    })
}

/// Takes the oldest answer whose frame has finished.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gw_take_pick(
    renderer: *mut gw_renderer,
    pick: *mut gw_pick,
    error: *mut gw_error,
) -> gw_result {
    on(renderer, error, |host| {
        let (out, size) = Out::sized(pick, "pick")?;
        host.picks.extend(host.renderer.take_picks()?);
        let answer = host.picks.pop_front();
        let hit = answer.and_then(|answer| answer.hit);
        out.set(gw_pick {
            size,
            view: answer.map_or(0, |answer| answer.view as u32),
            frame: answer.map_or(0, |answer| answer.frame),
            pixel: answer.map_or([0; 2], |answer| answer.pixel.into()),
            instance: gw_instance { id: hit.and_then(|hit| hit.instance).map_or(0, InstanceId::to_bits) },
            position: hit.map_or([0.0; 3], |hit| hit.position.into()),
            normal: hit.map_or([0.0; 3], |hit| hit.normal.into()),
            hit: hit.is_some(),
            reserved: [0; 3],
            landscape: gw_landscape { id: hit.and_then(|hit| hit.landscape).map_or(0, LandscapeId::to_bits) },
        });
        Ok(())
    })
}
