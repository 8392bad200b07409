//! `grainwork bench --suite`: the standard workloads, in one process and with one bake.

use grainwork::glam::{DVec3, UVec2};
use grainwork::{AntiAliasing, Stats};
use serde_json::json;

use super::measure;
use super::motion::Motion;
use crate::arguments::{BenchOptions, DrawOptions};
use crate::demo::Demo;
use crate::failure::Outcome;
use crate::input::Input;
use crate::stage::{Stage, Viewpoint};
use crate::{report, terminal};

const SIZE: UVec2 = UVec2::new(3840, 2160);
/// The dense workload draws this many triangles, or up to 2% more.
const DENSE_TRIANGLES: u64 = 25_000_000;
/// In pixels. Below this error, the search for the dense workload takes the source triangles.
const SMALLEST_ERROR: f32 = 1.0 / 4096.0;

struct Workload {
    side: u32,
    name: &'static str,
    eye: DVec3,
    target: DVec3,
    kind: Kind,
}

#[derive(PartialEq)]
enum Kind {
    Resting,
    Moving,
    Dense,
}

impl Workload {
    /// Low over the front edge of the field.
    const fn near(side: u32, name: &'static str, kind: Kind) -> Self {
        let edge = side as f64 / 2.0;
        Self { side, name, eye: DVec3::new(0.0, 0.8, edge + 1.0), target: DVec3::new(0.0, 0.0, edge - 3.0), kind }
    }

    /// High above it, looking at the middle.
    const fn far(side: u32) -> Self {
        let eye = DVec3::new(0.0, side as f64 * 0.35, side as f64 * 0.6);
        Self { side, name: "far", eye, target: DVec3::ZERO, kind: Kind::Resting }
    }
}

const WORKLOADS: [Workload; 7] = [
    Workload::near(23, "near", Kind::Resting),
    Workload::far(23),
    Workload::near(23, "near moving", Kind::Moving),
    Workload::near(23, "dense", Kind::Dense),
    Workload::near(1000, "near", Kind::Resting),
    Workload::far(1000),
    Workload::near(1000, "near moving", Kind::Moving),
];

pub fn run(input: &Input, bench: &BenchOptions, options: &DrawOptions) -> Outcome {
    // The suite makes its own fields, so of a demo it takes only the sculpture.
    let input = if let Input::Demo(_) = input { &Input::Demo(Demo::Sculpture) } else { input };
    let mut options = options.clone();
    options.grid = Some(WORKLOADS[0].side);
    options.picture.size.get_or_insert(SIZE);
    // It measures geometry and plain shading.
    (options.no_lights, options.picture.no_shadows, options.picture.no_ambient_occlusion) = (true, true, true);
    (options.no_decals, options.no_paint) = (true, true);
    options.picture.aa = Some(AntiAliasing::None);
    let mut stage = Stage::offscreen(input, &options, None)?;
    let mut grid = stage.grid.expect("a grid was asked for");

    if !bench.json {
        terminal::print(format_args!("{}\n\n{COLUMNS}", super::heading(&stage, bench.frames)))?;
    }
    let (error, mut results) = (stage.settings.error, Vec::new());
    for workload in &WORKLOADS {
        let name = format!("grid {} {}", workload.side, workload.name);
        let instances = u64::from(workload.side).pow(2) * stage.scenery.instance_count() as u64;
        if instances > stage.renderer.instance_limit().into() {
            terminal::warn(&[format!("{name} is left out: {instances} instances are past the device's limit")]);
            continue;
        }
        if grid.side != workload.side {
            grid.side = workload.side;
            stage.scenery.place(&mut stage.renderer, Some(&grid))?;
        }
        stage.viewpoint = Viewpoint::look_at(workload.eye, workload.target)?;
        let camera = &mut stage.viewpoint.camera;
        camera.projection = options.camera.projection().unwrap_or(camera.projection);
        camera.near = options.camera.near;
        stage.settings.error = error;
        if workload.kind == Kind::Dense {
            stage.settings.error = dense_error(&mut stage)?;
        }
        let motion = Motion { sways: workload.kind == Kind::Moving, ..Motion::default() };
        let medians = measure::medians(&mut stage, bench.frames, motion)?;
        if !bench.json {
            terminal::print(row(&name, stage.settings.error, &medians))?;
        }
        let mut figures = report::frame_json(&stage, &medians);
        figures["name"] = name.into();
        figures["frames"] = bench.frames.into();
        figures["posing_ms"] = measure::posing_ms(&stage).into();
        results.push(figures);
    }
    stage.finish()?;
    if bench.json { terminal::print(format_args!("{:#}", json!({ "workloads": results }))) } else { Ok(()) }
}

/// Lowers the error until [`DENSE_TRIANGLES`] are drawn: by halving, and then by bisection.
fn dense_error(stage: &mut Stage) -> Outcome<f32> {
    let (mut fine, mut coarse) = (stage.settings.error, stage.settings.error);
    let mut triangles_at = |error: f32| {
        stage.settings.error = error;
        measure::settle(stage).map(|stats| stats.geometry.triangles)
    };
    let mut triangles = triangles_at(fine)?;
    while triangles < DENSE_TRIANGLES {
        (fine, coarse) = (fine / 2.0, fine);
        if fine < SMALLEST_ERROR {
            return Ok(0.0);
        }
        triangles = triangles_at(fine)?;
    }
    while triangles > DENSE_TRIANGLES + DENSE_TRIANGLES / 50 && coarse > fine * 1.001 {
        let middle = fine.midpoint(coarse);
        match triangles_at(middle)? {
            enough @ DENSE_TRIANGLES.. => (fine, triangles) = (middle, enough),
            _ => coarse = middle,
        }
    }
    Ok(fine)
}

const COLUMNS: &str = concat!(
    "                              Triangles                   Milliseconds\n",
    "Workload                 source     drawn  error  visibility     frame   compute  hardware   shading       CPU",
);

fn row(name: &str, error: f32, stats: &Stats) -> String {
    let Stats { gpu_ms, geometry, .. } = stats;
    let [source, drawn] = [geometry.source_triangles, geometry.triangles].map(terminal::short_count);
    let times =
        [gpu_ms.visibility, gpu_ms.frame, gpu_ms.raster_compute, gpu_ms.raster_hardware, gpu_ms.shading, stats.cpu_ms];
    let times = times.map(|time| format!(" {time:>9.3}")).concat();
    let remark = match (geometry.overflows, stats.streaming.pool_error) {
        (0, 0.0) => "",
        (0, _) => "  coarser than asked: the pool was full",
        _ => "  coarser than asked: a list was full",
    };
    format!("{name:<22}{source:>9}{drawn:>10}{error:>7.3}  {times}{remark}")
}
