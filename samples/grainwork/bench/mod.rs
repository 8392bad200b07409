//! `grainwork bench`: median frame times.

mod measure;
mod motion;
mod overland;
mod path;
mod suite;

use grainwork::{CameraPath, Stats};
use indicatif::{HumanBytes, HumanCount};

use self::motion::Motion;
use self::overland::Hike;
use crate::arguments::{BenchOptions, DrawOptions};
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::{Opening, Stage};
use crate::{report, terminal};

pub fn run(input: &Input, bench: &BenchOptions, options: &DrawOptions) -> Outcome {
    if bench.suite {
        return suite::run(input, bench, options);
    }
    let path = bench.path.as_ref().map(CameraPath::load).transpose()?;
    let mut stage = Stage::offscreen(input, options, None)?;
    let journey =
        (path.is_some() || bench.flight).then(|| path::follow(&mut stage, path.as_ref(), bench)).transpose()?;
    let mut hike = None;
    if bench.on_foot {
        let refusal = || input.failure("it has no landscape for --on-foot; --walking needs none");
        let walk = Hike::new(&stage, overland::landscape_of(&stage).ok_or_else(refusal)?)?;
        (stage.viewpoint.camera, stage.is_cut) = (walk.camera(0), true);
        hike = Some(walk);
    }
    let motion = Motion { hike: hike.as_ref(), sways: bench.moving, walks: bench.walking, turns_sun: bench.moving_sun };
    let (medians, frames) = match &journey {
        Some(journey) => (measure::median_of_each(&journey.frames), journey.frames.len() as u32),
        None => (measure::medians(&mut stage, bench.frames, motion)?, bench.frames),
    };
    let text = if bench.json {
        let mut figures = report::frame_json(&stage, &medians);
        figures["frames"] = frames.into();
        figures["posing_ms"] = measure::posing_ms(&stage).into();
        if let Some(journey) = &journey {
            figures["path"] = journey.json();
        }
        format!("{figures:#}")
    } else {
        let parts = [
            Some(heading(&stage, frames)),
            journey.map(|journey| journey.table()),
            Some(table(&medians, measure::posing_ms(&stage))),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join("\n\n")
    };
    stage.finish()?;
    terminal::print(text)
}

fn heading(stage: &Stage, frames: u32) -> String {
    let Stage { renderer, settings, opening: Opening { load_seconds, bake_seconds, first_frame_seconds, .. }, .. } =
        stage;
    let (name, [width, height]) = (&renderer.device().name, settings.size.to_array());
    format!(
        "{name}, {width}x{height}, raster {}, medians of {frames} frames\n\
         Loaded in {load_seconds:.2} s, baked in {bake_seconds:.2} s, first frame after {first_frame_seconds:.3} s",
        settings.raster
    )
}

fn table(stats: &Stats, posing_ms: Option<f64>) -> String {
    let Stats { gpu_ms, geometry, streaming, textures, runtime, shadows, .. } = stats;
    let time = |name: &str, time: f64| format!("{name:<28}{time:>18.3} ms");
    let count = |name: &str, count: u64| format!("{name:<28}{:>18}", HumanCount(count).to_string());
    let bytes = |name: &str, bytes: u64| format!("{name:<28}{:>18}", HumanBytes(bytes).to_string());
    let mut lines = vec![
        time("GPU frame", gpu_ms.frame),
        time("  visibility", gpu_ms.visibility),
        time("    compute raster", gpu_ms.raster_compute),
        time("    hardware raster", gpu_ms.raster_hardware),
        time("  shadows", gpu_ms.shadows),
        time("  shading", gpu_ms.shading),
        time("    runtime pages", runtime.draw_ms),
        time("  effects", gpu_ms.effects),
        time("CPU", stats.cpu_ms),
        posing_ms.map_or(String::new(), |posing_ms| time("  and for poses", posing_ms) + "\n"),
        count("Instances", geometry.instances),
        count("Source triangles", geometry.source_triangles),
        count("Triangles drawn", geometry.triangles),
        count("Clusters, compute", geometry.clusters_compute),
        count("  of them tiled", geometry.clusters_tiled),
        count("Clusters, hardware", geometry.clusters_hardware),
        count("Deformed clusters", geometry.deformed_clusters),
        count("Diced patches", geometry.patches),
        count("Overflows", geometry.overflows.into()),
        count("Steps of coarser dicing", geometry.coarser_dicing.into()),
        count("Blended fragments", geometry.blended_fragments),
        count("  of them dropped", geometry.dropped_fragments),
        bytes("Geometry on the device", geometry.resident_bytes),
        bytes("  its pool", geometry.pool_bytes),
        bytes("  wanted by the view", streaming.wanted_bytes),
        format!("{:<28}{:>18.3} px", "  error forced by the pool", streaming.pool_error),
        count("  pages evicted", streaming.evicted_pages),
        bytes("Textures on the device", textures.resident_bytes),
        bytes("  their pools", textures.pool_bytes),
        bytes("  wanted by the view", textures.wanted_bytes),
        format!("{:<28}{:>18}", "  mip bias forced by them", textures.mip_bias),
        count("  pages requested", textures.requested_pages),
        count("  pages evicted", textures.evicted_pages),
        bytes("Runtime pages", runtime.resident_bytes),
        bytes("  their tables", runtime.table_bytes),
        count("  drawn in a frame", runtime.drawn_pages),
        count("  drawn in all", runtime.total_drawn_pages),
        count("  invalidated in all", runtime.total_invalidated_pages),
        count("Lights with shadows", shadows.lights.into()),
        count("  left out", shadows.lights_left_out.into()),
        count("Shadow pages, cached", shadows.cached_pages),
        count("Shadow pages, drawn", shadows.drawn_pages),
        count("  their triangles", shadows.triangles),
        bytes("Shadow pool", shadows.pool_bytes),
        count("  levels coarser for it", shadows.coarsening.into()),
        bytes("All device memory", stats.device_bytes),
        String::new(),
        "Passes".to_owned(),
    ];
    lines.extend(gpu_ms.passes.iter().map(|(name, pass_time)| time(&format!("  {name}"), *pass_time)));
    lines.join("\n")
}
