//! Turns a finished frame's timers and counters into its [`Stats`].

use crate::frame::{Room, ShadowHistory, ViewHistory};
use crate::graph::{Account, PassTime};
use crate::passes::shadow::PAGE_BYTES;
use crate::shaders::{
    BIN_HARDWARE, BIN_SMALL, CullState, LIST_CLUSTERS, LIST_PATCHES, MAX_HARDWARE_CLUSTERS, PHASE_LATE, ShapeCounts,
};
use crate::{GeometryStats, GpuTimes, Stats};

pub fn gpu_times(passes: &[PassTime]) -> GpuTimes {
    let total = |accounts: &[Account]| -> f64 {
        passes.iter().filter(|pass| accounts.contains(&pass.account)).fold(0.0, |sum, pass| sum + pass.milliseconds)
    };
    let mut by_name: Vec<(String, f64)> = Vec::new();
    for pass in passes {
        let name = pass.name.to_string_lossy();
        match by_name.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += pass.milliseconds,
            None => by_name.push((name.into_owned(), pass.milliseconds)),
        }
    }
    GpuTimes {
        frame: passes.iter().map(|pass| pass.milliseconds).sum(),
        visibility: total(&[Account::Culling, Account::RasterCompute, Account::RasterHardware]),
        raster_compute: total(&[Account::RasterCompute]),
        raster_hardware: total(&[Account::RasterHardware]),
        shadows: total(&[Account::Shadows]),
        effects: total(&[Account::Effects]),
        shading: total(&[Account::Shading]),
        passes: by_name,
    }
}

/// Of all passes with this name.
pub fn time_of(passes: &[PassTime], name: &std::ffi::CStr) -> f64 {
    passes.iter().filter(|pass| pass.name == name).fold(0.0, |sum, pass| sum + pass.milliseconds)
}

/// Adds what the GPU counted for one view and for its shadows, and raises `room` to what they would have liked.
pub fn count_view(stats: &mut Stats, room: &mut Room, view: &ViewHistory, [state, of_shadows]: &[CullState; 2]) {
    count_drawn(&mut stats.geometry, state);
    room.has_overflowed = state.drawn_rung != 0;
    stats.settled &= !view.lists.adapt(&mut room.lists, state);
    stats.geometry.coarser_dicing = stats.geometry.coarser_dicing.max(view.lists.room.dicing_steps);

    let dropped = state.layer_count.saturating_sub(view.layer_capacity);
    stats.geometry.blended_fragments += u64::from(state.layer_count);
    stats.geometry.dropped_fragments += u64::from(dropped);
    stats.settled &= dropped == 0 || !view.layers_may_grow;
    if state.layer_count > view.layer_capacity / 4 * 3 {
        room.layers = room.layers.max(state.layer_count.saturating_mul(2));
    }

    room.awaits_shadows = false;
    let (Some(ShadowHistory { cache, lists, lights, .. }), pages) = (view.shadows, of_shadows.pages) else { return };
    let awaits_lists = lists.adapt(&mut room.shadow_lists, of_shadows);
    if pages.wanted[0] > cache.pool_pages / 8 * 7 {
        room.shadow_pages = room.shadow_pages.max(pages.wanted[0] + pages.wanted[0] / 2);
    }
    room.awaits_shadows =
        pages.pending > 0 || awaits_lists || (pages.step > 0 && cache.pool_pages < cache.budget_pages);
    stats.settled &= !room.awaits_shadows;
    stats.geometry.overflows = stats.geometry.overflows.max(of_shadows.drawn_rung);
    let shadows = &mut stats.shadows;
    shadows.budget_bytes = shadows.budget_bytes.max(u64::from(cache.budget_pages) * PAGE_BYTES);
    shadows.pool_bytes += u64::from(cache.pool_pages) * PAGE_BYTES;
    shadows.cached_pages += u64::from(pages.cached);
    shadows.drawn_pages += u64::from(pages.drawn_groups.x - pages.pending);
    shadows.pending_pages += u64::from(pages.pending);
    shadows.triangles += of_shadows.visible[of_shadows.recovery as usize] >> 32;
    shadows.coarsening = shadows.coarsening.max(pages.step);
    (shadows.lights, shadows.lights_left_out) = (shadows.lights.max(lights[0]), shadows.lights_left_out.max(lights[1]));
}

/// Gives `stats` the worse of each figure that says that a picture is not as it was asked for.
pub fn keep_worst(stats: &mut Stats, other: &Stats) {
    stats.geometry.overflows = stats.geometry.overflows.max(other.geometry.overflows);
    stats.geometry.coarser_dicing = stats.geometry.coarser_dicing.max(other.geometry.coarser_dicing);
    stats.geometry.dropped_fragments = stats.geometry.dropped_fragments.max(other.geometry.dropped_fragments);
    stats.streaming.pool_error = stats.streaming.pool_error.max(other.streaming.pool_error);
    stats.textures.mip_bias = stats.textures.mip_bias.max(other.textures.mip_bias);
    stats.shadows.coarsening = stats.shadows.coarsening.max(other.shadows.coarsening);
}

/// After a recovery, only that is in the picture, so only that counts.
fn count_drawn(geometry: &mut GeometryStats, state: &CullState) {
    let late = (PHASE_LATE + state.recovery) as usize;
    for bins in state.bins[if state.recovery == 0 { 0 } else { late }..=late].as_flattened() {
        let count = |bin: u32| u64::from(bins.others[bin as usize]);
        let tiled = u64::from(bins.tiled as u32);
        geometry.clusters_tiled += tiled;
        geometry.clusters_compute += tiled + (BIN_SMALL..BIN_HARDWARE).map(count).sum::<u64>();
        geometry.clusters_hardware += count(BIN_HARDWARE).min(MAX_HARDWARE_CLUSTERS.into());
    }
    for ShapeCounts { listed, swaying, .. } in &state.shaping[if state.recovery == 0 { 0 } else { late }..=late] {
        geometry.deformed_clusters += u64::from(listed[LIST_CLUSTERS as usize] + swaying);
        geometry.patches += u64::from(listed[LIST_PATCHES as usize] * (1 - state.is_undiced));
    }
    geometry.triangles += state.visible[state.recovery as usize] >> 32;
    geometry.overflows = geometry.overflows.max(state.drawn_rung);
}
