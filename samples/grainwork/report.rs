//! A frame's figures as JSON, for `--stats` and `bench --json`. Scripts depend on these keys.

use grainwork::Stats;
use serde_json::{Map, Value, json};

use crate::stage::Stage;

/// The figures of a frame that `stage` drew with its present settings.
pub fn frame_json(stage: &Stage, stats: &Stats) -> Value {
    let Stats { gpu_ms, geometry, .. } = stats;
    let passes: Map<_, _> = gpu_ms.passes.iter().map(|(name, time)| (name.clone(), json!(time))).collect();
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
            "shading": gpu_ms.shading,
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
        },
        // JSON has no infinity, so "never" comes out as null.
        "crossover": stats.crossover.map(|at| json!({ "tiled": at.tiled, "hardware": at.hardware })),
        "load_seconds": stage.load_seconds,
        "bake_seconds": stage.bake_seconds,
    })
}
