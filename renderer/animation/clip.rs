//! Keys over time, and what lies between them, as glTF defines it.

use glam::{Quat, Vec4};
use serde::{Deserialize, Serialize};

use super::ArmatureNode;
use crate::named_enum::named_enum;

/// One animation of an armature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// Its name in the file.
    pub name: String,
    /// Of two that change the same thing, the later counts.
    pub tracks: Vec<Track>,
}

impl Clip {
    /// These tracks under this name.
    pub fn new(name: impl Into<String>, tracks: Vec<Track>) -> Self {
        Self { name: name.into(), tracks }
    }

    /// From 0 to its last key.
    pub fn seconds(&self) -> f64 {
        self.tracks.iter().filter_map(|track| track.times.last().copied()).fold(0.0, f32::max).into()
    }
}

named_enum! {
    /// What a track changes of a node.
    Property {
        /// Three numbers.
        Translation = "translation",
        /// Four: a quaternion's x, y, z and w.
        Rotation = "rotation",
        /// Three.
        Scale = "scale",
        /// As many as the node has.
        Weights = "weights",
    }
}

named_enum! {
    /// How a track gets from one key to the next.
    Interpolation {
        /// It jumps there when that key's time has come.
        Step = "step",
        /// At a steady pace. A rotation takes the shorter way.
        Linear = "linear",
        /// Along a Hermite spline. Each key has a slope before it, a value and a slope after it, in units a second.
        CubicSpline = "cubicspline",
    }
}

/// One property of one node over time. Before its first key and after its last, it has their values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Track {
    /// An index into [`Armature::nodes`](crate::Armature::nodes).
    pub node: usize,
    /// What it changes.
    pub property: Property,
    /// What lies between its keys.
    pub interpolation: Interpolation,
    /// Of its keys, in seconds. There is at least one, and they never fall.
    pub times: Vec<f32>,
    /// The numbers of one key after another.
    pub values: Vec<f32>,
}

impl Track {
    /// A linear one.
    pub fn new(node: usize, property: Property, times: Vec<f32>, values: Vec<f32>) -> Self {
        Self { node, property, interpolation: Interpolation::Linear, times, values }
    }

    pub(crate) fn check(&self, nodes: &[ArmatureNode]) -> Result<(), String> {
        let node = nodes.get(self.node).ok_or_else(|| format!("there is no node {}", self.node))?;
        let width = match self.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => node.weights.len(),
        };
        let (keys, in_key) = (self.times.len(), width * if self.is_spline() { 3 } else { 1 });
        if keys == 0 {
            Err("it has no keys".into())
        } else if !self.times.iter().chain(&self.values).all(|number| number.is_finite()) {
            Err("a time or a value is not finite".into())
        } else if let Some(key) = self.times.windows(2).position(|pair| pair[1] < pair[0]) {
            Err(format!("its times fall from {} to {} at key {}", self.times[key], self.times[key + 1], key + 1))
        } else if self.values.len() != keys * in_key {
            Err(format!("it has {} numbers, but each of its {keys} keys needs {in_key}", self.values.len()))
        } else if node.matrix.is_some() && self.property != Property::Weights {
            Err("its node has a matrix".into())
        } else {
            Ok(())
        }
    }

    /// Files round their quaternions. Doing this again changes no bit.
    pub(super) fn normalize(&mut self) {
        if self.property == Property::Rotation && !self.is_spline() {
            for key in self.values.as_chunks_mut().0 {
                if (Vec4::from(*key).length_squared() - 1.0).abs() > 1e-6 {
                    *key = Vec4::from(*key).normalize_or(Vec4::W).into();
                }
            }
        }
    }

    fn is_spline(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    /// Writes its value at `time`, for which `value` has just the room. A rotation may be off its unit length.
    ///
    /// `key` is a guess at the last key that has come, and is left right. The tracks of a clip mostly share their times.
    #[inline(always)]
    pub(super) fn sample(&self, time: f32, key: &mut usize, value: &mut [f32]) {
        let (times, width) = (&self.times[..], value.len());
        if !times.get(*key..*key + 2).is_some_and(|ends| ends[0] <= time && time < ends[1]) {
            *key = times.partition_point(|&start| start <= time).saturating_sub(1);
        }
        let row = |row: usize| &self.values[row * width..][..width];
        let (key, start) = (*key, times[*key]);
        let end = times.get(key + 1).filter(|_| start < time && self.interpolation != Interpolation::Step);
        let Some(span) = end.map(|end| end - start) else {
            return value.copy_from_slice(row(if self.is_spline() { 3 * key + 1 } else { key }));
        };
        let (done, left) = ((time - start) / span, 1.0 - (time - start) / span);
        if self.is_spline() {
            let [from, leaving, arriving, to] = [1, 2, 3, 4].map(|after| row(3 * key + after));
            let (share, bulge) = (done * done * (1.0 + 2.0 * left), span * done * left);
            for (at, value) in value.iter_mut().enumerate() {
                *value = from[at] + share * (to[at] - from[at]) + bulge * (left * leaving[at] - done * arriving[at]);
            }
        } else if self.property == Property::Rotation {
            Quat::from_slice(row(key)).slerp(Quat::from_slice(row(key + 1)), done).write_to_slice(value);
        } else {
            for ((value, from), to) in value.iter_mut().zip(row(key)).zip(row(key + 1)) {
                *value = from + done * (to - from);
            }
        }
    }
}
