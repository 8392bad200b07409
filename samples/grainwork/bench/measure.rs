//! Times one workload: warm up, draw frames back to back as an application would, and take medians.

use std::time::{Duration, Instant};

use grainwork::Stats;

use super::motion::Motion;
use crate::failure::Outcome;
use crate::stage::Stage;

/// An idle GPU needs about this long under load to reach its working clocks.
const WARM_UP: Duration = Duration::from_millis(600);
/// What moves with time goes on by this many seconds in each frame of a fixed view.
const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// Sets the clock, if anything moves by it.
pub fn advance(stage: &mut Stage, seconds: f64) -> Outcome {
    if stage.scenery.moves_with_time {
        let start = Instant::now();
        stage.set_time(seconds)?;
        stage.posing_times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(())
}

/// Draws the stage's view until another frame would show no more, and returns the last frame's figures.
pub fn settle(stage: &mut Stage) -> Outcome<Stats> {
    // Nobody looks at this picture, so it need not be a clean still.
    let mut settings = stage.settings.clone();
    settings.still_samples = 1;
    stage.renderer.settle(&stage.viewpoint.camera, &settings)?;
    stage.check_streaming()?;
    Ok(stage.renderer.stats().cloned().unwrap_or_default())
}

/// Settles, and goes on drawing for a while. Returns the number of the last frame that it submitted.
pub fn warm_up(stage: &mut Stage) -> Outcome<u64> {
    let time = stage.renderer.time();
    stage.set_time(time)?;
    let (settled, start) = (settle(stage)?.frame, Instant::now());
    let mut submitted = settled;
    while start.elapsed() < WARM_UP {
        submitted += 1;
        advance(stage, time + (submitted - settled) as f64 * FRAME_SECONDS)?;
        stage.draw(&stage.viewpoint.camera.clone())?;
    }
    // However many frames that was, the measured ones show the same moments.
    stage.set_time(time)?;
    stage.posing_times.clear();
    Ok(submitted)
}

/// The median of each figure over `frames` frames, of which there is at least one.
pub fn medians(stage: &mut Stage, frames: u32, motion: Motion<'_>) -> Outcome<Stats> {
    let (submitted, sun, time) = (warm_up(stage)?, stage.settings.sun_direction, stage.renderer.time());
    // Figures arrive some frames late, so the first few still belong to the warm-up.
    let (mut samples, mut newest, mut step) = (Vec::new(), submitted, 0);
    while samples.len() < frames as usize {
        step += 1;
        stage.settings.sun_direction = motion.sun_direction(sun, step);
        advance(stage, time + f64::from(step) * FRAME_SECONDS)?;
        stage.draw(&motion.camera(&stage.viewpoint, step))?;
        if let Some(stats) = stage.renderer.stats().filter(|stats| stats.frame > newest) {
            newest = stats.frame;
            samples.push(stats.clone());
        }
    }
    stage.renderer.wait()?;
    stage.set_time(time)?;
    Ok(median_of_each(&samples))
}

/// The CPU's time for a frame's clock and poses, if anything moved with time.
pub fn posing_ms(stage: &Stage) -> Option<f64> {
    let (mut times, middle) = (stage.posing_times.clone(), stage.posing_times.len() / 2);
    (!times.is_empty()).then(|| *times.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// There is at least one sample.
pub fn median_of_each(samples: &[Stats]) -> Stats {
    let median = |figure: &dyn Fn(&Stats) -> f64| {
        let mut values: Vec<_> = samples.iter().map(figure).collect();
        *values.select_nth_unstable_by(samples.len() / 2, f64::total_cmp).1
    };
    let count = |figure: fn(&Stats) -> u64| median(&|stats| figure(stats) as f64) as u64;
    let mut result = samples[samples.len() - 1].clone();
    result.cpu_ms = median(&|stats| stats.cpu_ms);
    result.gpu_ms.frame = median(&|stats| stats.gpu_ms.frame);
    result.gpu_ms.visibility = median(&|stats| stats.gpu_ms.visibility);
    result.gpu_ms.raster_compute = median(&|stats| stats.gpu_ms.raster_compute);
    result.gpu_ms.raster_hardware = median(&|stats| stats.gpu_ms.raster_hardware);
    result.gpu_ms.shadows = median(&|stats| stats.gpu_ms.shadows);
    result.gpu_ms.effects = median(&|stats| stats.gpu_ms.effects);
    result.gpu_ms.shading = median(&|stats| stats.gpu_ms.shading);
    for (name, time) in &mut result.gpu_ms.passes {
        *time = median(&|stats| stats.gpu_ms.passes.iter().find(|pass| pass.0 == *name).map_or(0.0, |pass| pass.1));
    }
    result.geometry.triangles = count(|stats| stats.geometry.triangles);
    result.geometry.clusters_compute = count(|stats| stats.geometry.clusters_compute);
    result.geometry.clusters_tiled = count(|stats| stats.geometry.clusters_tiled);
    result.geometry.clusters_hardware = count(|stats| stats.geometry.clusters_hardware);
    result.geometry.deformed_clusters = count(|stats| stats.geometry.deformed_clusters);
    result.geometry.patches = count(|stats| stats.geometry.patches);
    result.geometry.blended_fragments = count(|stats| stats.geometry.blended_fragments);
    result.runtime.draw_ms = median(&|stats| stats.runtime.draw_ms);
    result.runtime.drawn_pages = count(|stats| stats.runtime.drawn_pages);
    result.runtime.invalidated_pages = count(|stats| stats.runtime.invalidated_pages);
    result.runtime.pending_pages = count(|stats| stats.runtime.pending_pages);
    result.shadows.cached_pages = count(|stats| stats.shadows.cached_pages);
    result.shadows.drawn_pages = count(|stats| stats.shadows.drawn_pages);
    result.shadows.pending_pages = count(|stats| stats.shadows.pending_pages);
    result.shadows.triangles = count(|stats| stats.shadows.triangles);
    // A median would hide the one frame that was drawn coarser.
    result.geometry.overflows = samples.iter().map(|stats| stats.geometry.overflows).fold(0, u32::max);
    result.geometry.coarser_dicing = samples.iter().map(|stats| stats.geometry.coarser_dicing).fold(0, u32::max);
    result.streaming.pool_error = samples.iter().map(|stats| stats.streaming.pool_error).fold(0.0, f32::max);
    result.textures.mip_bias = samples.iter().map(|stats| stats.textures.mip_bias).fold(0.0, f32::max);
    result.geometry.dropped_fragments = samples.iter().map(|stats| stats.geometry.dropped_fragments).fold(0, u64::max);
    result.shadows.coarsening = samples.iter().map(|stats| stats.shadows.coarsening).fold(0, u32::max);
    result.shadows.lights_left_out = samples.iter().map(|stats| stats.shadows.lights_left_out).fold(0, u32::max);
    result.settled = samples.iter().all(|stats| stats.settled);
    result
}
