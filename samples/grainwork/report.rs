//! A frame's figures as JSON, for `--stats` and `bench --json`. Scripts depend on these keys.

use grainwork::{PoolKind, Stats, TexturePoolStats};
use serde_json::{Map, Value, json};

use crate::stage::Stage;

/// The figures of a frame that `stage` drew with its present settings.
pub fn frame_json(stage: &Stage, stats: &Stats) -> Value {
    let Stats { gpu_ms, geometry, streaming, textures, runtime, shadows, .. } = stats;
    let passes: Map<_, _> = gpu_ms.passes.iter().map(|(name, time)| (name.clone(), json!(time))).collect();
    let kind = |is_sparse: bool| if is_sparse { PoolKind::Sparse } else { PoolKind::Fixed }.name();
    let format = |pool: &TexturePoolStats| {
        (pool.format, json!({ "pool_bytes": pool.bytes, "resident_bytes": pool.resident_bytes }))
    };
    let textures = json!({
        "pools": kind(textures.is_sparse),
        "budget_bytes": textures.budget_bytes,
        "pool_bytes": textures.pool_bytes,
        "resident_bytes": textures.resident_bytes,
        "wanted_bytes": textures.wanted_bytes,
        "mip_bias": textures.mip_bias,
        "requested_pages": textures.requested_pages,
        "resident_pages": textures.resident_pages,
        "pending_pages": textures.pending_pages,
        "uploaded_bytes": textures.uploaded_bytes,
        "total_uploaded_bytes": textures.total_uploaded_bytes,
        "evicted_pages": textures.evicted_pages,
        "failed_pages": textures.failed_pages,
        "formats": Value::from_iter(textures.pools.iter().map(format)),
    });
    let runtime = json!({
        "drawn_pages": runtime.drawn_pages,
        "total_drawn_pages": runtime.total_drawn_pages,
        "draw_ms": runtime.draw_ms,
        "invalidated_pages": runtime.invalidated_pages,
        "total_invalidated_pages": runtime.total_invalidated_pages,
        "pending_pages": runtime.pending_pages,
        "resident_pages": runtime.resident_pages,
        "resident_bytes": runtime.resident_bytes,
        "table_bytes": runtime.table_bytes,
        "sectors": runtime.sectors,
    });
    let shadows = json!({
        "budget_bytes": shadows.budget_bytes,
        "pool_bytes": shadows.pool_bytes,
        "cached_pages": shadows.cached_pages,
        "drawn_pages": shadows.drawn_pages,
        "pending_pages": shadows.pending_pages,
        "triangles": shadows.triangles,
        "coarsening": shadows.coarsening,
        "lights": shadows.lights,
        "lights_left_out": shadows.lights_left_out,
    });
    json!({
        "device": stage.renderer.device().name,
        "size": stage.settings.size.to_array(),
        "error": stage.settings.error,
        "frame": stats.frame,
        "settled": stats.settled,
        "cpu_ms": stats.cpu_ms,
        "device_bytes": stats.device_bytes,
        "gpu_ms": {
            "frame": gpu_ms.frame,
            "visibility": gpu_ms.visibility,
            "raster_compute": gpu_ms.raster_compute,
            "raster_hardware": gpu_ms.raster_hardware,
            "shadows": gpu_ms.shadows,
            "shading": gpu_ms.shading,
            "effects": gpu_ms.effects,
            "passes": passes,
        },
        "geometry": {
            "instances": geometry.instances,
            "source_triangles": geometry.source_triangles,
            "triangles": geometry.triangles,
            "clusters_compute": geometry.clusters_compute,
            "clusters_tiled": geometry.clusters_tiled,
            "clusters_hardware": geometry.clusters_hardware,
            "resident_bytes": geometry.resident_bytes,
            "pool_bytes": geometry.pool_bytes,
            "overflows": geometry.overflows,
            "deformed_clusters": geometry.deformed_clusters,
            "patches": geometry.patches,
            "coarser_dicing": geometry.coarser_dicing,
            "blended_fragments": geometry.blended_fragments,
            "dropped_fragments": geometry.dropped_fragments,
        },
        "streaming": {
            "pools": kind(streaming.is_sparse),
            "transfer_queue": stage.renderer.device().transfer_queue,
            "budget_bytes": streaming.budget_bytes,
            "wanted_bytes": streaming.wanted_bytes,
            "pool_error": streaming.pool_error,
            "resident_pages": streaming.resident_pages,
            "pending_pages": streaming.pending_pages,
            "uploaded_bytes": streaming.uploaded_bytes,
            "total_uploaded_bytes": streaming.total_uploaded_bytes,
            "evicted_pages": streaming.evicted_pages,
            "failed_pages": streaming.failed_pages,
        },
        "textures": textures,
        "runtime": runtime,
        "shadows": shadows,
        // JSON has no infinity, so "never" comes out as null.
        "crossover": stats.crossover.map(|at| json!({ "tiled": at.tiled, "hardware": at.hardware })),
        "load_seconds": stage.opening.load_seconds,
        "bake_seconds": stage.opening.bake_seconds,
        "meshes_baked": stage.opening.meshes_baked,
        "textures_baked": stage.opening.textures_baked,
        "first_frame_seconds": stage.opening.first_frame_seconds,
        "start_seconds": stage.opening.start_seconds,
    })
}
