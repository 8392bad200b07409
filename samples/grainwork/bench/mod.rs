//! `grainwork bench`: median frame times.

mod measure;
mod suite;

use grainwork::Stats;
use indicatif::{HumanBytes, HumanCount};

use crate::arguments::{BenchOptions, DrawOptions};
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::{Plan, Stage};
use crate::{report, terminal};

pub fn run(input: &Input, bench: &BenchOptions, options: &DrawOptions) -> Outcome {
    if bench.suite {
        return suite::run(input, bench, options);
    }
    let mut stage = Plan::load(input, options)?.stage_offscreen()?;
    let medians = measure::medians(&mut stage, bench.frames, bench.moving)?;
    let text = if bench.json {
        let mut figures = report::frame_json(&stage, &medians);
        figures["frames"] = bench.frames.into();
        format!("{figures:#}")
    } else {
        format!("{}\n\n{}", heading(&stage, bench.frames), table(&medians))
    };
    stage.finish()?;
    terminal::print(text)
}

fn heading(stage: &Stage, frames: u32) -> String {
    let Stage { renderer, settings, load_seconds, bake_seconds, .. } = stage;
    let (name, [width, height]) = (&renderer.device().name, settings.size.to_array());
    format!(
        "{name}, {width}x{height}, raster {}, medians of {frames} frames\n\
         Loaded in {load_seconds:.2} s, baked in {bake_seconds:.2} s",
        settings.raster
    )
}

fn table(stats: &Stats) -> String {
    let Stats { gpu_ms, geometry, .. } = stats;
    let time = |name: &str, time: f64| format!("{name:<28}{time:>18.3} ms");
    let count = |name: &str, count: u64| format!("{name:<28}{:>18}", HumanCount(count).to_string());
    let bytes = |name: &str, bytes: u64| format!("{name:<28}{:>18}", HumanBytes(bytes).to_string());
    let mut lines = vec![
        time("GPU frame", gpu_ms.frame),
        time("  visibility", gpu_ms.visibility),
        time("    compute raster", gpu_ms.raster_compute),
        time("    hardware raster", gpu_ms.raster_hardware),
        time("  shading", gpu_ms.shading),
        time("CPU", stats.cpu_ms),
        String::new(),
        count("Instances", geometry.instances),
        count("Source triangles", geometry.source_triangles),
        count("Triangles drawn", geometry.triangles),
        count("Clusters, compute", geometry.clusters_compute),
        count("  of them tiled", geometry.clusters_tiled),
        count("Clusters, hardware", geometry.clusters_hardware),
        count("Overflows", geometry.overflows.into()),
        bytes("Geometry on the device", geometry.resident_bytes),
        bytes("All device memory", stats.device_bytes),
        String::new(),
        "Passes".to_owned(),
    ];
    lines.extend(gpu_ms.passes.iter().map(|(name, pass_time)| time(&format!("  {name}"), *pass_time)));
    lines.join("\n")
}
