//! Reads a camera's path through a scene, for benchmarks. `docs/reference/command.md` lists the keys.

use std::path::Path;

use glam::DVec3;

use super::fault::{Fault, Parsed};
use super::scene_file::read_text;
use super::scene_file::value::{self, Value};
use crate::{Camera, Result};

/// In seconds.
const LONGEST: f64 = 3600.0;

/// Where a camera is and what it looks at, over time. Between keys, both move in a straight line.
#[derive(Clone, Debug, PartialEq)]
pub struct CameraPath {
    /// A time, an eye and a target. There is at least one, and times never fall.
    keys: Vec<(f64, DVec3, DVec3)>,
}

impl CameraPath {
    /// Reads a TOML file of `[[keys]]`, each with a `time` in seconds, an `eye` and a `target`.
    /// Two keys at the same time make a cut.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let text = read_text(path.as_ref())?;
        parse(&text).map_err(|fault| fault.in_file(path.as_ref(), text.as_bytes()))
    }

    /// The time of the last key.
    pub fn seconds(&self) -> f64 {
        self.keys[self.keys.len() - 1].0
    }

    /// The time of each cut.
    pub fn cuts(&self) -> Vec<f64> {
        self.keys.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1).map(|alike| alike[0].0).collect()
    }

    /// The eye and the target at a time. At the time of a cut, they are those after it.
    pub fn at(&self, time: f64) -> (DVec3, DVec3) {
        let next = self.keys.partition_point(|key| key.0 <= time);
        let (from, to) = (self.keys[next.saturating_sub(1)], self.keys[next.min(self.keys.len() - 1)]);
        let along = if to.0 > from.0 { (time - from.0) / (to.0 - from.0) } else { 0.0 };
        (from.1.lerp(to.1, along), from.2.lerp(to.2, along))
    }
}

fn parse(text: &str) -> Parsed<CameraPath> {
    let content = value::parse(text)?;
    let list = |value| Value::items(value).ok_or_else(|| value.must_be("a list of tables, as in [[keys]]"));
    let mut keys: Vec<(f64, DVec3, DVec3)> = Vec::new();
    for key in Value::root(&content).table(&["keys"])?.read("keys", list)?.unwrap_or_default() {
        let (table, earliest) = (key.table(&["time", "eye", "target"])?, keys.last().map_or(0.0, |last| last.0));
        let wanted = format!("{earliest} to {LONGEST} seconds");
        let time = table.require("time")?.number_if(&wanted, |time| (earliest..=LONGEST).contains(&time))?;
        let (eye, target) = (table.require("eye")?.point()?, table.require("target")?.point()?);
        Camera::look_at(eye, target).map_err(|error| key.fault(error.to_string()))?;
        keys.push((time, eye, target));
    }
    if keys.is_empty() {
        return Err(Fault::new("whole file", "there is no path; add [[keys]] tables with a time, an eye and a target"));
    }
    Ok(CameraPath { keys })
}
