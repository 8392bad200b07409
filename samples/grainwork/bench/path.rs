//! `grainwork bench --path` and `--flight`: a camera that moves in real time while pages stream.

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use grainwork::glam::{DVec3, Vec3Swizzles};
use grainwork::{Bounds, Camera, CameraPath, Stats};
use serde_json::{Value, json};

use super::{measure, overland};
use crate::arguments::BenchOptions;
use crate::failure::Outcome;
use crate::stage::Stage;

const FLIGHT_SECONDS: f64 = 10.0;
/// How far below the horizon the flight looks, in degrees.
const FLIGHT_PITCH: f64 = 35.0;
const ANNOUNCING_SECONDS: f64 = 0.5;
/// A path that ends in a cut is followed for at most this much longer, to see it settle.
const MOST_SETTLING_SECONDS: f64 = 10.0;

/// What the frames along a path cost.
pub struct Journey {
    pub frames: Vec<Stats>,
    rate: u32,
    /// Each cut's time, and how many frames it took to settle, counting the first and the settled one.
    cuts: Vec<(f64, Option<usize>)>,
}

/// A circle around the middle of the scene, just above its top.
fn flight(bounds: &Bounds, time: f64) -> (DVec3, DVec3) {
    let (size, angle) = (bounds.size(), time / FLIGHT_SECONDS * TAU);
    let height = size.y.max(size.max_element() / 100.0);
    let radius = (0.35 * size.xz().min_element()).min(3.0 * height);
    let eye = bounds.center().with_y(bounds.max.y + 0.1 * height) + DVec3::new(angle.sin(), 0.0, angle.cos()) * radius;
    (eye, eye + DVec3::new(angle.cos(), -FLIGHT_PITCH.to_radians().tan(), -angle.sin()) * height)
}

/// Starts settled, and then draws each frame at its time without waiting for anything. Without a path, it flies.
pub fn follow(stage: &mut Stage, path: Option<&CameraPath>, options: &BenchOptions) -> Outcome<Journey> {
    let (lens, bounds, rate) = (stage.viewpoint.camera, stage.outline.bounds, f64::from(options.rate));
    let (tour, landscape) = (stage.tour, overland::landscape_of(stage).cloned());
    let built_in = |time: f64| match (tour, &landscape) {
        (Some(tour), _) => (tour.eye_and_target)(time),
        (None, Some(landscape)) => overland::flight(landscape, FLIGHT_SECONDS, FLIGHT_PITCH, time),
        (None, None) => flight(&bounds, time),
    };
    let camera_at = |time: f64| -> Outcome<Camera> {
        let (eye, target) = path.map_or_else(|| built_in(time), |path| path.at(time));
        let mut camera = Camera::look_at(eye, target)?;
        (camera.projection, camera.near) = (lens.projection, lens.near);
        Ok(camera)
    };
    let flight_seconds = tour.map_or(FLIGHT_SECONDS, |tour| tour.seconds);
    let (seconds, cuts) = path.map_or((flight_seconds, Vec::new()), |path| (path.seconds(), path.cuts()));
    // Before time 0, so that a cut may stand at the very start.
    stage.viewpoint.camera = camera_at(-1e-9)?;
    let (before, clock) = (measure::warm_up(stage)?, stage.renderer.time());

    let (mut frames, start) = (Vec::<Stats>::new(), Instant::now());
    let frame_of = |time: f64| (time * rate).ceil() as usize;
    let settling = |frames: &[Stats], cut: f64| frames.get(frame_of(cut)..)?.iter().position(|stats| stats.settled);
    let take_finished = |frames: &mut Vec<Stats>, stage: &Stage| {
        let newest = frames.last().map_or(before, |stats| stats.frame);
        frames.extend(stage.renderer.recent_stats().iter().filter(|stats| stats.frame > newest).cloned());
    };
    for frame in 0..=frame_of(seconds + MOST_SETTLING_SECONDS) {
        if frame > frame_of(seconds) && cuts.last().is_none_or(|&cut| settling(&frames, cut).is_some()) {
            break;
        }
        let time = frame as f64 / rate;
        std::thread::sleep(Duration::from_secs_f64(time).saturating_sub(start.elapsed()));
        let coming =
            cuts.iter().find(|&&cut| options.announce && frame < frame_of(cut) && cut <= time + ANNOUNCING_SECONDS);
        stage.renderer.announce_view(coming.map(|&cut| camera_at(cut)).transpose()?.as_ref())?;
        stage.is_cut = cuts.iter().any(|&cut| frame == frame_of(cut));
        measure::advance(stage, clock + time)?;
        stage.draw(&camera_at(time)?)?;
        take_finished(&mut frames, stage);
    }
    stage.renderer.wait()?;
    take_finished(&mut frames, stage);
    let cuts = cuts.iter().map(|&cut| (cut, settling(&frames, cut).map(|index| index + 1))).collect();
    Ok(Journey { frames, rate: options.rate, cuts })
}

impl Journey {
    /// The median, the 99th percentile and the greatest.
    fn spread(&self, figure: fn(&Stats) -> f64) -> [f64; 3] {
        let mut values: Vec<f64> = self.frames.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        [values.len() / 2, values.len() * 99 / 100, values.len() - 1].map(|index| values[index])
    }

    fn spreads(&self) -> [(&'static str, &'static str, [f64; 3]); 4] {
        [
            ("gpu_ms", "GPU frame, ms", self.spread(|stats| stats.gpu_ms.frame)),
            ("runtime_draw_ms", "Runtime pages, ms", self.spread(|stats| stats.runtime.draw_ms)),
            ("cpu_ms", "CPU, ms", self.spread(|stats| stats.cpu_ms)),
            (
                "uploaded_mib",
                "Uploaded, MiB",
                self.spread(|stats| {
                    (stats.streaming.uploaded_bytes + stats.textures.uploaded_bytes) as f64 / 1048576.0
                }),
            ),
        ]
    }

    pub fn json(&self) -> Value {
        let spreads = self
            .spreads()
            .map(|(key, _, [median, p99, worst])| (key, json!({ "median": median, "p99": p99, "worst": worst })));
        let mut figures = Value::from_iter(spreads);
        figures["rate"] = self.rate.into();
        figures["cuts"] =
            self.cuts.iter().map(|(time, frames)| json!({ "time": time, "frames_to_settle": frames })).collect();
        figures
    }

    pub fn table(&self) -> String {
        let mut lines = vec![format!(
            "{:<22}{:>9}{:>9}{:>9}",
            format!("At {} frames a second", self.rate),
            "median",
            "99%",
            "worst"
        )];
        lines.extend(
            self.spreads()
                .map(|(_, name, [median, p99, worst])| format!("{name:<22}{median:>9.3}{p99:>9.3}{worst:>9.3}")),
        );
        lines.extend(self.cuts.iter().map(|(time, frames)| match frames {
            Some(frames) => format!("The cut at {time} s settled in {frames} frames"),
            None => format!("The cut at {time} s never settled"),
        }));
        lines.join("\n")
    }
}
